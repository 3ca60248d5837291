//! The options of `sinew export`.

use std::path::PathBuf;

use clap::Args;

use super::model::NamingName;
use super::shared::{Model, RootMotionName};
use crate::cli::values::{choice, within};
use crate::document::Engine;

#[derive(Args)]
pub(in crate::cli) struct Export {
    #[command(flatten)]
    pub model: Model,
    /// Sets the names of a person's bones, root motion and the marks of loops as this engine likes them
    #[arg(long, ignore_case = true, value_parser = choice!(Engine))]
    pub engine: Option<Engine>,
    /// How many metres the model's longest side is to be
    #[arg(long, value_name = "M", value_parser = within(0.01, 1000.0))]
    pub size: Option<f32>,
    /// A clip to take, by name or index; may be repeated [default: all]
    #[arg(long)]
    pub clip: Vec<String>,
    /// Names a person's bones as this does
    #[arg(long, value_enum, ignore_case = true)]
    pub names: Option<NamingName>,
    /// Where the travel of a gait goes [default: it stays where it is]
    #[arg(long, value_enum, value_name = "WHERE", ignore_case = true)]
    pub root_motion: Option<RootMotionName>,
    /// The most joints that move one vertex
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u8).range(1..=16))]
    pub influences: u8,
    /// How many metres the skin may stray when keys are thinned [default: 3 mm for each 1.8 m of the figure]
    #[arg(long, value_name = "M", value_parser = within(0.0, 1000.0))]
    pub error: Option<f32>,
    /// Keeps the joints that carry nothing, such as IK bones
    #[arg(long)]
    pub keep_joints: bool,
    /// Leaves out the meshes
    #[arg(long)]
    pub clips_only: bool,
    /// Writes each clip to a file of its own, NAME@CLIP, with no mesh
    #[arg(long)]
    pub split: bool,
    /// Writes a Godot project round a .tscn, with a floor, a camera and keys
    #[arg(long)]
    pub project: bool,
    /// A .glb, .gltf, .fbx or .vrma, or a .tscn for a playable character in Godot. It is never the model itself
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
}
