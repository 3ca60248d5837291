//! Options that mean the same in each command that has them.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use glam::Vec3;

use crate::bake::RootMotion;
use crate::body::{Kind, Prop};
use crate::cli::values::{choice, correction, direction, finite, within};
use crate::settings::Correction;

#[derive(Args)]
pub(in crate::cli) struct Model {
    /// A .glb, .gltf, .vrm, .fbx, .obj, .stl, .ply, .bvh or .rig.toml, or a .zip of one [default: the built-in mannequin]
    pub model: Option<PathBuf>,
    /// More models, each of which gets the same job. OUT then has `{}` where each one's name goes
    #[arg(value_name = "MORE")]
    pub more: Vec<PathBuf>,
    /// Skins the mesh to the skeleton in this .rig.toml, glTF or BVH
    #[arg(long, value_name = "FILE")]
    pub skeleton: Option<PathBuf>,
    /// Corrects the body plan: says which joint is hips, head, leftUpperLeg, rightHand and so on, or starts a leg, arm,
    /// wing, tail, appendage, prop or helper. It is saved with the model, and may be repeated
    #[arg(long, value_name = "LIMB=JOINT", value_parser = correction)]
    pub limb: Vec<(Correction, String)>,
    /// Corrects the direction that the figure faces: an axis such as -z, or X,Y,Z. It is saved with the model
    #[arg(long, value_name = "AXIS", allow_hyphen_values = true, value_parser = direction)]
    pub forward: Option<Vec3>,
    /// Corrects which axis of the file points to the sky. A bare mesh is stood up when it is rigged
    #[arg(long, value_name = "AXIS", allow_hyphen_values = true, value_parser = direction)]
    pub up: Option<Vec3>,
    /// Corrects what the figure is, which decides its moves. It is saved with the model
    #[arg(long, ignore_case = true, value_parser = choice!(Kind))]
    pub kind: Option<Kind>,
    /// Says what the left hand holds, or will be given by a game. It is saved with the model
    #[arg(long, value_name = "PROP", ignore_case = true, value_parser = choice!(Prop))]
    pub left_hand: Option<Prop>,
    /// The same for the right hand
    #[arg(long, value_name = "PROP", ignore_case = true, value_parser = choice!(Prop))]
    pub right_hand: Option<Prop>,
    /// In a file of several characters, works on the one that has this joint. It is saved with the model
    #[arg(long, value_name = "JOINT")]
    pub character: Option<String>,
    /// The files that the run reads besides, for this model or for another of its batch.
    #[arg(skip)]
    pub other_inputs: Vec<PathBuf>,
}

#[derive(Args)]
pub(in crate::cli) struct Moment {
    /// A clip's name, or its index from 0
    #[arg(long)]
    pub clip: Option<String>,
    /// Seconds into the clip, clamped to it
    #[arg(long, value_name = "S", requires = "clip", allow_negative_numbers = true, value_parser = finite)]
    pub time: Option<f32>,
}

#[derive(Args)]
pub(in crate::cli) struct Ground {
    /// How many metres the model's longest side really is
    #[arg(long, value_name = "M", value_parser = within(0.01, 1000.0))]
    pub size: Option<f32>,
    /// The floor's height in model units [default: the lowest point at rest]
    #[arg(long, value_name = "Y", value_parser = finite)]
    pub floor: Option<f32>,
}

#[derive(Args)]
pub(in crate::cli) struct ClipOutput {
    /// Where travel along the floor goes [default: on the hips, but `animate` keeps its gaits on the spot]
    #[arg(long, value_enum, value_name = "WHERE", ignore_case = true)]
    pub root_motion: Option<RootMotionName>,
    /// A .glb, .gltf, .vrm, .bvh or .move.toml; it may be the model itself
    #[arg(short = 'o', long = "output", value_name = "OUT")]
    pub path: PathBuf,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(in crate::cli) enum RootMotionName {
    /// On the root bone, which is added if there is none
    Root,
    /// On the hips
    Hips,
    /// It is taken out
    None,
}

impl From<RootMotionName> for RootMotion {
    fn from(name: RootMotionName) -> Self {
        match name {
            RootMotionName::Root => Self::Root,
            RootMotionName::Hips => Self::Hips,
            RootMotionName::None => Self::None,
        }
    }
}
