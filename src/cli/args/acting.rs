//! The options of the commands in which a figure acts by itself.

use clap::Args;
use glam::Vec3;

use super::shared::{ClipOutput, Ground, Model, Moment};
use crate::cli::values::{choice, vector, within};
use crate::control::{Outcome, Style};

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
    /// What the blow does: after a stagger or a knockdown it ends in the pose that it began in, and after a death lying still
    #[arg(long, ignore_case = true, value_parser = choice!(Outcome))]
    pub outcome: Outcome,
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
    /// Adds this many variations, numbered from 1
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=100))]
    pub variations: Option<u16>,
    /// Chooses the variations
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

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub(in crate::cli) struct Animate {
    #[command(flatten)]
    pub model: Model,
    #[command(flatten)]
    pub ground: Ground,
    #[command(flatten)]
    pub temperament: Temperament,
    /// Which moves: basic, enemy, player, all, or a .set.toml file
    #[arg(long, value_name = "NAME", default_value = "basic")]
    pub set: String,
    /// These moves alone, in this order. One that ends in .move.toml is a file. `sinew moves` lists the names
    #[arg(long, value_name = "A,B,…", value_delimiter = ',', conflicts_with = "set")]
    pub moves: Vec<String>,
    /// A folder of move files and sets, which add to the built-in ones or replace them by name; may be repeated
    #[arg(long, value_name = "FOLDER")]
    pub library: Vec<std::path::PathBuf>,
    /// Adds only what the model has no clip for, starting from its own idle
    #[arg(long)]
    pub missing: bool,
    /// Deletes a plinth, a sheet of ground or a stray object from a bare mesh
    #[arg(long)]
    pub delete_scenery: bool,
    /// A posture and a tempo for the whole set
    #[arg(long, ignore_case = true, default_value = "plain", value_parser = choice!(Style))]
    pub style: Style,
    /// From life-like to cartoon [default: what suits the proportions]
    #[arg(long, value_name = "0..1", value_parser = within(0.0, 1.0))]
    pub energy: Option<f32>,
    /// How many times as fast as usual the clips play
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0, value_parser = within(crate::bake::MoveSet::TEMPOS[0], crate::bake::MoveSet::TEMPOS[1]))]
    pub tempo: f32,
    /// Goes before each clip's name. If a name is taken, a number is added
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    pub prefix: String,
    /// Chooses the variations of the hits, the knockdown and the deaths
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

#[derive(Args)]
pub(in crate::cli) struct Moves {
    #[command(flatten)]
    pub model: Model,
    /// Lists only the moves of this set
    #[arg(long, value_name = "NAME", default_value = "all")]
    pub set: String,
    /// A folder of move files and sets, which add to the built-in ones or replace them by name; may be repeated
    #[arg(long, value_name = "FOLDER")]
    pub library: Vec<std::path::PathBuf>,
    /// Prints the file of a move or a set, to copy and change
    #[arg(long, value_name = "NAME", conflicts_with_all = ["model", "json"])]
    pub show: Option<String>,
    /// Prints JSON
    #[arg(long)]
    pub json: bool,
}
