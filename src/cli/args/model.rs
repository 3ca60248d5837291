//! The options of the commands that pose, rig and draw.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use glam::Vec3;

use super::shared::{Model, Moment};
use crate::cli::values::{finite, goal, pixels, setting, within};
use crate::math::Angles;
use crate::skin::Skinning;

#[derive(Args)]
pub(in crate::cli) struct Pose {
    #[command(flatten)]
    pub model: Model,
    #[command(flatten)]
    pub moment: Moment,
    /// Turns a joint to these degrees from rest, within its limits; may be repeated
    #[arg(long, value_name = "JOINT=H,V[,TWIST]", value_parser = setting)]
    pub set: Vec<(String, Angles)>,
    /// Brings a joint to this position in model space, as near as the limits allow; may be repeated
    #[arg(long, value_name = "JOINT=X,Y,Z", value_parser = goal)]
    pub reach: Vec<(String, Vec3)>,
    /// How joints move vertices
    #[arg(long, value_enum, default_value = "linear")]
    pub skinning: SkinningName,
    /// A .obj (the posed triangles), a .png, or a .glb or .gltf (the model with a one-key clip named "pose")
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
}

#[derive(Args)]
pub(in crate::cli) struct Convert {
    #[command(flatten)]
    pub model: Model,
    /// The clip that a .bvh holds, by name or index [default: the first]
    #[arg(long)]
    pub clip: Option<String>,
    /// Repairs the weights and names that `info` finds fault with
    #[arg(long)]
    pub fix: bool,
    /// How many metres the model's longest side really is. It is saved with the model, and sizes a Godot scene
    #[arg(long, value_name = "M", value_parser = within(0.01, 1000.0))]
    pub size: Option<f32>,
    /// Marks a clip as one that an engine should repeat; may be repeated
    #[arg(long, value_name = "CLIP")]
    pub mark_loop: Vec<String>,
    /// Marks a clip as one that plays once; may be repeated
    #[arg(long, value_name = "CLIP")]
    pub mark_once: Vec<String>,
    /// A .glb, .gltf, .vrm, .vrma, .obj, .bvh, .rig.toml or .move.toml; a .tscn for a Godot scene with a live ragdoll; or a
    /// .ragdoll for the runtime
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
}

#[derive(Args)]
pub(in crate::cli) struct Rig {
    #[command(flatten)]
    pub model: Model,
    /// Fits this skeleton to a mesh that stands upright [default: the one that suits it]
    #[arg(long, value_enum, conflicts_with = "skeleton")]
    pub template: Option<TemplateName>,
    /// Corrects a person's chin, groin, left-wrist, left-elbow or left-knee, and the joints between follow. The right side
    /// mirrors the left unless it is given too
    #[arg(long, value_name = "NAME=X,Y,Z", value_parser = goal)]
    pub marker: Vec<(String, Vec3)>,
    /// Finds each finger, and gives it three joints
    #[arg(long)]
    pub fingers: bool,
    /// Adds twist bones to the forearms, the upper arms and the thighs
    #[arg(long)]
    pub twist: bool,
    /// Names a person's joints as this does, and keeps the weights. It adds the root, spine joints, neck and collar bones that the engine expects
    #[arg(long, value_enum, ignore_case = true)]
    pub names: Option<NamingName>,
    /// Deletes a plinth, a sheet of ground or a stray object
    #[arg(long)]
    pub delete_scenery: bool,
    /// A .glb or .gltf, or a .rig.toml for the skeleton alone
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
}

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub(in crate::cli) struct Render {
    #[command(flatten)]
    pub model: Model,
    /// A clip's name, or its index from 0 [default: the first]
    #[arg(long)]
    pub clip: Option<String>,
    /// Pictures a second, in a GIF or a numbered run
    #[arg(long, value_name = "N", default_value_t = 25.0, value_parser = within(1.0, 50.0))]
    pub fps: f32,
    /// Pictures on a contact sheet
    #[arg(long, value_name = "N", default_value_t = 12, value_parser = clap::value_parser!(u8).range(1..=64))]
    pub frames: u8,
    /// Of each picture [default: 640x480, and 480x360 on a sheet]
    #[arg(long, value_name = "WxH", value_parser = pixels)]
    pub pixels: Option<[u32; 2]>,
    /// Looks from this far round from +Z [default: three quarters from the front]
    #[arg(long, value_name = "DEGREES", value_parser = finite)]
    pub from: Option<f32>,
    /// Draws the skeleton over the mesh
    #[arg(long)]
    pub show_skeleton: bool,
    /// A .gif; a .png for a contact sheet; or a .png with ### in its name for a picture a frame
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
pub(in crate::cli) enum TemplateName {
    /// A person in a T or A pose
    Biped,
    /// An animal on all fours
    Quadruped,
    /// Any shape: a chain along each of the mesh's own limbs
    Curves,
}

#[derive(Clone, Copy, ValueEnum)]
pub(in crate::cli) enum NamingName {
    Vrm,
    Mixamo,
    Unreal,
    Godot,
}

impl From<NamingName> for crate::rigging::Naming {
    fn from(name: NamingName) -> Self {
        [Self::Vrm, Self::Mixamo, Self::Unreal, Self::Godot][name as usize]
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub(in crate::cli) enum SkinningName {
    Linear,
    DualQuaternion,
    Rigid,
}

impl From<SkinningName> for Skinning {
    fn from(name: SkinningName) -> Self {
        match name {
            SkinningName::Linear => Self::Linear,
            SkinningName::DualQuaternion => Self::DualQuaternion,
            SkinningName::Rigid => Self::Rigid,
        }
    }
}
