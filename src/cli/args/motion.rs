//! The options of the commands that make clips.

use std::path::PathBuf;

use clap::Args;
use glam::Vec3;

use super::shared::{ClipOutput, Ground, Model, Moment, RootMotionName};
use crate::bake::Direction;
use crate::cli::values::{chain, choice, pair, vector, within};
use crate::control::{Pace, Style};
use crate::settings::Springiness;

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub(in crate::cli) struct Ragdoll {
    #[command(flatten)]
    pub model: Model,
    #[command(flatten)]
    pub moment: Moment,
    #[command(flatten)]
    pub ground: Ground,
    /// Raises the model first, by metres
    #[arg(long, value_name = "M", default_value_t = 0.0, value_parser = within(-1e4, 1e4))]
    pub lift: f32,
    /// Adds a velocity, in m/s
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = vector)]
    pub push: Option<Vec3>,
    /// How fast a run that is keyed on the spot goes forward [default: as fast as its feet go back]
    #[arg(long, value_name = "M/S", value_parser = within(-100.0, 100.0))]
    pub speed: Option<f32>,
    /// Of the muscles, which chase the pose or the clip: 0 is limp, and 1 stiff
    #[arg(long, value_name = "0..1", value_parser = within(0.0, 1.0))]
    pub strength: Option<f32>,
    /// The clip's length [default: until the model is at rest, and 10 at most]
    #[arg(long, value_name = "S", value_parser = within(0.01, 600.0))]
    pub seconds: Option<f32>,
    /// Keys a second
    #[arg(long, value_name = "N", default_value_t = 30.0, value_parser = within(1.0, 1000.0))]
    pub fps: f32,
    /// Drops keys while no point strays by more than this many metres
    #[arg(long, value_name = "M", value_parser = within(0.0, 1000.0))]
    pub reduce: Option<f32>,
    /// The new clip's name. If it is taken, a number is added
    #[arg(long, value_name = "CLIP", default_value = "fall", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub name: String,
    /// Adds this many different falls, numbered from 1
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=100))]
    pub variations: Option<u16>,
    /// Chooses the falls
    #[arg(long, value_name = "S", default_value_t = 0)]
    pub seed: u64,
    #[command(flatten)]
    pub output: ClipOutput,
}

#[derive(Args)]
pub(in crate::cli) struct Retarget {
    #[command(flatten)]
    pub model: Model,
    /// The BVH or model whose motion is taken, or a folder of them
    #[arg(long, value_name = "FILE")]
    pub from: PathBuf,
    /// If that is a folder, its files as they were when the run began, without the models.
    #[arg(skip)]
    pub listing: Option<Vec<PathBuf>>,
    /// Its clip, by name or index [default: the first, and all those of a folder]
    #[arg(long)]
    pub clip: Option<String>,
    /// Takes every clip
    #[arg(long, conflicts_with_all = ["clip", "name"])]
    pub all: bool,
    /// The source stands in its T or A pose this many seconds into the clip [default: that is found]
    #[arg(long, value_name = "S", value_parser = within(0.0, 1e6))]
    pub reference_time: Option<f32>,
    /// This file has the source's skeleton in its T or A pose: at rest, or at --reference-time in its first clip
    #[arg(long, value_name = "FILE")]
    pub reference: Option<PathBuf>,
    /// Makes a joint of the model follow this one of the source, or with none ride along; may be repeated
    #[arg(long, value_name = "JOINT=[SOURCE]", value_parser = pair)]
    pub map: Vec<(String, String)>,
    /// Prints which joint follows which; with no output, does nothing else
    #[arg(long)]
    pub show_map: bool,
    /// The new clip's name [default: its name in the source]
    #[arg(long, value_name = "CLIP", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub name: Option<String>,
    /// Where travel along the floor goes [default: on the root if the source has it there, and else on the hips]
    #[arg(long, value_enum, value_name = "WHERE", ignore_case = true)]
    pub root_motion: Option<RootMotionName>,
    /// A .glb, .gltf, .vrm or .bvh; it may be the model itself
    #[arg(short, long, value_name = "OUT", required_unless_present = "show_map")]
    pub output: Option<PathBuf>,
}

#[derive(Args)]
pub(in crate::cli) struct Springs {
    #[command(flatten)]
    pub model: Model,
    /// A clip's name, or its index from 0 [default: every clip]
    #[arg(long)]
    pub clip: Option<String>,
    /// Makes this joint and all below it springy, with values from 0 to 1; may be repeated [default: the chains
    /// saved in the model, or a VRM's own]
    #[arg(long, value_name = "JOINT[=STIFFNESS,DAMPING,GRAVITY]", value_parser = chain)]
    pub chain: Vec<(String, Springiness)>,
    /// Keys a second on the chains
    #[arg(long, value_name = "N", default_value_t = 30.0, value_parser = within(1.0, 1000.0))]
    pub fps: f32,
    /// The new clip's name [default: the old one's, and "springy"]
    #[arg(long, value_name = "CLIP", requires = "clip", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub name: Option<String>,
    #[command(flatten)]
    pub output: ClipOutput,
}

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub(in crate::cli) struct Walk {
    #[command(flatten)]
    pub model: Model,
    #[command(flatten)]
    pub ground: Ground,
    /// A person runs from about 2.2 [default: what suits the gait and the legs]
    #[arg(long, value_name = "M/S", value_parser = within(0.0, 100.0))]
    pub speed: Option<f32>,
    /// The order of the footfalls. On two legs a trot is a jog, and a gallop a sprint [default: what suits the speed]
    #[arg(long, ignore_case = true, value_parser = choice!(Pace))]
    pub gait: Option<Pace>,
    /// The character of the gait
    #[arg(long, ignore_case = true, default_value = "plain", value_parser = choice!(Style))]
    pub style: Style,
    /// Which way it goes, while it faces forward; or which way it turns on the spot
    #[arg(long, ignore_case = true, default_value = "forward", value_parser = choice!(Direction))]
    pub direction: Direction,
    /// The clip's length, from a standing start
    #[arg(long, value_name = "S", default_value_t = 5.0, value_parser = within(0.01, 600.0))]
    pub seconds: f32,
    /// Makes one seamless cycle instead
    #[arg(long = "loop", conflicts_with = "seconds")]
    pub is_loop: bool,
    /// Stays on the spot, for an engine that moves the character itself
    #[arg(long)]
    pub in_place: bool,
    /// Multiplies the length of a step, and so the speed
    #[arg(long, value_name = "X", default_value_t = 1.0, value_parser = within(0.3, 1.5))]
    pub stride: f32,
    /// Multiplies the steps a second, and so the speed
    #[arg(long, value_name = "X", default_value_t = 1.0, value_parser = within(0.5, 2.0))]
    pub cadence: f32,
    /// Multiplies the rise and fall of the hips
    #[arg(long, value_name = "X", default_value_t = 1.0, value_parser = within(0.0, 3.0))]
    pub bounce: f32,
    /// Multiplies the swing of the arms
    #[arg(long, value_name = "X", default_value_t = 1.0, value_parser = within(0.0, 3.0))]
    pub arm_swing: f32,

    /// Keys a second
    #[arg(long, value_name = "N", default_value_t = 30.0, value_parser = within(1.0, 1000.0))]
    pub fps: f32,
    /// The new clip's name. If it is taken, a number is added
    #[arg(long, value_name = "CLIP", default_value = "walk", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub name: String,
    #[command(flatten)]
    pub output: ClipOutput,
}
