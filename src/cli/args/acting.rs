//! The options of the commands in which a figure acts by itself.

use clap::{Args, ValueEnum};
use glam::Vec3;

use super::shared::{ClipOutput, Ground, Model, Moment};
use crate::cli::values::{vector, within};

#[derive(Args)]
pub(in crate::cli) struct Temperament {
    /// From dazed to fighting and writhing [default: as saved in the model, or 0.5]
    #[arg(long, value_name = "0..1", value_parser = within(0.0, 1.0))]
    pub alive: Option<f32>,
    /// How little a blow moves it, and how soon it is up again [default: as saved in the model, or 0.5]
    #[arg(long, value_name = "0..1", value_parser = within(0.0, 1.0))]
    pub tough: Option<f32>,
    /// How far it throws its arms, twists and sprawls [default: as saved in the model, or 0.5]
    #[arg(long, value_name = "0..1", value_parser = within(0.0, 1.0))]
    pub dramatic: Option<f32>,
}

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub(in crate::cli) struct React {
    #[command(flatten)]
    pub model: Model,
    /// What the blow does to it
    #[arg(long, value_enum, ignore_case = true)]
    pub outcome: OutcomeName,
    /// The velocity that the blow gives the body, in m/s: 1 is a shove, 3 a tackle and 5 a blast
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = vector)]
    pub push: Vec3,
    /// The part that is struck [default: the chest]
    #[arg(long, value_name = "JOINT")]
    pub at: Option<String>,
    #[command(flatten)]
    pub moment: Moment,
    /// How fast a run that is keyed on the spot goes forward [default: as fast as its feet go back]
    #[arg(long, value_name = "M/S", value_parser = within(-100.0, 100.0))]
    pub speed: Option<f32>,
    #[command(flatten)]
    pub ground: Ground,
    #[command(flatten)]
    pub temperament: Temperament,
    /// A stagger keeps its feet where they are, as a flinch does
    #[arg(long = "firm")]
    pub stands_firm: bool,
    /// Adds this many different takes, numbered from 1
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=100))]
    pub variations: Option<u16>,
    /// Chooses the takes
    #[arg(long, value_name = "S", default_value_t = 0)]
    pub seed: u64,
    /// Keys a second
    #[arg(long, value_name = "N", default_value_t = 30.0, value_parser = within(1.0, 1000.0))]
    pub fps: f32,
    /// The new clip's name. If it is taken, a number is added [default: the outcome]
    #[arg(long, value_name = "CLIP", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub name: Option<String>,
    #[command(flatten)]
    pub output: ClipOutput,
}

#[derive(Clone, Copy, ValueEnum)]
pub(in crate::cli) enum OutcomeName {
    /// It stays up, and ends in the pose that it began in
    Stagger,
    /// It goes down, gets up, and ends in that pose too
    Knockdown,
    /// It ends lying still
    Death,
}

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub(in crate::cli) struct Animate {
    #[command(flatten)]
    pub model: Model,
    #[command(flatten)]
    pub ground: Ground,
    #[command(flatten)]
    pub temperament: Temperament,
    /// Goes before each clip's name. If a name is taken, a number is added
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    pub prefix: String,
    /// Chooses the takes of the hit, the knockdown and the death
    #[arg(long, value_name = "S", default_value_t = 0)]
    pub seed: u64,
    /// Keys a second
    #[arg(long, value_name = "N", default_value_t = 30.0, value_parser = within(1.0, 1000.0))]
    pub fps: f32,
    #[command(flatten)]
    pub output: ClipOutput,
}

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub(in crate::cli) struct Evolve {
    #[command(flatten)]
    pub model: Model,
    #[command(flatten)]
    pub ground: Ground,
    /// The clip's length
    #[arg(long, value_name = "S", default_value_t = 6.0, value_parser = within(0.1, 60.0))]
    pub seconds: f32,
    /// How long it learns for
    #[arg(long, value_name = "N", default_value_t = crate::bake::Evolve::default().generations)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=10_000))]
    pub generations: u32,
    /// The same seed learns the same gait
    #[arg(long, value_name = "S", default_value_t = 0)]
    pub seed: u64,
    /// Keys a second
    #[arg(long, value_name = "N", default_value_t = 30.0, value_parser = within(1.0, 1000.0))]
    pub fps: f32,
    /// The new clip's name. If it is taken, a number is added
    #[arg(long, value_name = "CLIP", default_value = "evolved", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub name: String,
    #[command(flatten)]
    pub output: ClipOutput,
}
