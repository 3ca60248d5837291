//! The command line's grammar.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use glam::Vec3;

use super::values::{chain, finite, goal, limb, pair, pixels, setting, vector, within};
use crate::math::Angles;
use crate::ragdoll::Springiness;
use crate::skeleton::Role;
use crate::skin::Skinning;

/// Pose, animate and ragdoll any rig. With no command it opens the viewer.
#[derive(Parser)]
#[command(name = "sinew", version, args_conflicts_with_subcommands = true)]
#[command(
    after_help = "Examples:\n  sinew knight.glb\n  sinew ragdoll knight.glb --push 0,0,-2 --name death -o knight.glb"
)]
pub(super) struct Arguments {
    #[command(flatten)]
    pub model: Model,
    #[command(subcommand)]
    pub job: Option<Job>,
}

#[derive(Args)]
pub(super) struct Model {
    /// A .glb, .gltf, .vrm, .fbx, .obj, .bvh or .rig.toml [default: the built-in mannequin]
    pub model: Option<PathBuf>,
    /// Skins the mesh to the skeleton in this .rig.toml, glTF or BVH
    #[arg(long, value_name = "FILE")]
    pub skeleton: Option<PathBuf>,
}

#[derive(Args)]
pub(super) struct Moment {
    /// A clip's name, or its index from 0
    #[arg(long)]
    pub clip: Option<String>,
    /// Seconds into the clip, clamped to it
    #[arg(long, value_name = "S", requires = "clip", allow_negative_numbers = true, value_parser = finite)]
    pub time: Option<f32>,
}

#[derive(Args)]
pub(super) struct Ground {
    /// How many metres the model's longest side really is
    #[arg(long, value_name = "M", value_parser = within(0.01, 1000.0))]
    pub size: Option<f32>,
    /// The floor's height in model units [default: the lowest point at rest]
    #[arg(long, value_name = "Y", value_parser = finite)]
    pub floor: Option<f32>,
}

#[derive(Subcommand)]
pub(super) enum Job {
    /// Lists the joints, limits, clips, counts and problems
    #[command(after_help = "Example:\n  sinew info knight.glb --json")]
    Info {
        #[command(flatten)]
        model: Model,
        /// Prints JSON
        #[arg(long)]
        json: bool,
    },
    /// Saves one pose as a mesh, a picture or a clip
    #[command(after_help = "Example:\n  sinew pose --clip walk --time 0.3 --set head=30,0 -o pose.png")]
    Pose(Pose),
    /// Saves a model in another format
    #[command(after_help = "Example:\n  sinew convert flower.obj -o flower.glb")]
    Convert {
        #[command(flatten)]
        model: Model,
        /// The clip that a .bvh holds, by name or index [default: the first]
        #[arg(long)]
        clip: Option<String>,
        /// Repairs the weights and names that `info` finds fault with
        #[arg(long)]
        fix: bool,
        /// A .glb, .gltf, .obj, .bvh or .rig.toml
        #[arg(short, long, value_name = "OUT")]
        output: PathBuf,
    },
    /// Lets the model fall, and adds the fall as a new clip
    #[command(
        after_help = "Example:\n  sinew ragdoll knight.glb --clip Run --time 0.4 --push 0,0,-2 --name death -o out.glb"
    )]
    Ragdoll(Ragdoll),
    /// Skins a bare mesh, finding a skeleton if none is given, or grows a mesh on a bare skeleton
    #[command(
        after_help = "Examples:\n  sinew rig scan.obj --template biped -o scan.glb\n  sinew rig sticks.rig.toml -o body.glb"
    )]
    Rig(Rig),
    /// Adds another skeleton's motion as a new clip
    #[command(after_help = "Example:\n  sinew retarget knight.glb --from dance.bvh --map head=Neck1 -o knight.glb")]
    Retarget(Retarget),
    /// Adds a copy of a clip in which tails, ears or hair swing
    #[command(after_help = "Example:\n  sinew springs fox.glb --clip Run --chain tail=0.4,0.3,0.2 -o fox.glb")]
    Springs(Springs),
    /// Adds a walk or a run as a new clip. The model must be a biped, and needs no clips of its own
    #[command(
        after_help = "Examples:\n  sinew walk knight.glb --loop --in-place -o knight.glb\n  sinew walk --speed 3 --seconds 5 --name run -o out.glb"
    )]
    Walk(Walk),
    /// Draws a clip as a GIF, a contact sheet or numbered pictures
    #[command(
        after_help = "Examples:\n  sinew render --clip walk -o walk.gif\n  sinew render knight.glb --clip Run -o 'run-###.png'"
    )]
    Render(Render),
    /// Runs editor commands from a text file, such as the viewer's log
    #[command(after_help = "Example:\n  sinew run wave.sinew")]
    Run {
        /// One command a line. Relative paths in it count from its folder
        script: PathBuf,
    },
    /// Prints a completion script for a shell
    #[command(after_help = "Example:\n  sinew completions bash > ~/.local/share/bash-completion/completions/sinew")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub(super) struct Pose {
    #[command(flatten)]
    pub model: Model,
    #[command(flatten)]
    pub moment: Moment,
    /// Turns a joint to these degrees from rest, within its limits; may be repeated
    #[arg(long, value_name = "JOINT=H,V[,TWIST]", value_parser = setting)]
    pub set: Vec<(String, Angles)>,
    /// Brings a joint to this place in model space, as near as the limits allow; may be repeated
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
#[command(allow_negative_numbers = true)]
pub(super) struct Ragdoll {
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
    /// A .glb, .gltf, .vrm or .bvh; it may be the model itself
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
}

#[derive(Args)]
pub(super) struct Rig {
    #[command(flatten)]
    pub model: Model,
    /// Fits this skeleton to a mesh that stands upright in a T or A pose
    #[arg(long, value_enum, conflicts_with = "skeleton")]
    pub template: Option<TemplateName>,
    /// Stands a bare mesh up first, if this axis of its file is the one that points to the sky
    #[arg(long, value_enum, value_name = "AXIS", conflicts_with = "skeleton", allow_hyphen_values = true)]
    pub up: Option<UpAxis>,
    /// A .glb or .gltf, or a .rig.toml for the skeleton alone
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
}

#[derive(Args)]
pub(super) struct Retarget {
    #[command(flatten)]
    pub model: Model,
    /// The BVH or model whose motion is borrowed
    #[arg(long, value_name = "FILE")]
    pub from: PathBuf,
    /// Its clip, by name or index [default: the first]
    #[arg(long)]
    pub clip: Option<String>,
    /// Makes a joint of the model follow this one of the source, or with none ride along; may be repeated
    #[arg(long, value_name = "JOINT=[SOURCE]", value_parser = pair)]
    pub map: Vec<(String, String)>,
    /// Prints which joint follows which; with no output, does nothing else
    #[arg(long)]
    pub show_map: bool,
    /// The new clip's name [default: its name in the source]
    #[arg(long, value_name = "CLIP", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub name: Option<String>,
    /// A .glb, .gltf, .vrm or .bvh; it may be the model itself
    #[arg(short, long, value_name = "OUT", required_unless_present = "show_map")]
    pub output: Option<PathBuf>,
}

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub(super) struct Render {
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

#[derive(Args)]
pub(super) struct Springs {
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
    /// A .glb, .gltf, .vrm or .bvh; it may be the model itself
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
}

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub(super) struct Walk {
    #[command(flatten)]
    pub model: Model,
    #[command(flatten)]
    pub ground: Ground,
    /// Straight ahead. A person runs from about 2.2
    #[arg(long, value_name = "M/S", default_value_t = 1.2, value_parser = within(0.0, 100.0))]
    pub speed: f32,
    /// The clip's length, from a standing start
    #[arg(long, value_name = "S", default_value_t = 5.0, value_parser = within(0.01, 600.0))]
    pub seconds: f32,
    /// Makes one seamless round of two steps instead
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
    /// Says which joint is hips, head, leftUpperLeg, rightHand and so on, where it is found wrongly; may be repeated
    #[arg(long, value_name = "LIMB=JOINT", value_parser = limb)]
    pub limb: Vec<(Role, String)>,
    /// Keys a second
    #[arg(long, value_name = "N", default_value_t = 30.0, value_parser = within(1.0, 1000.0))]
    pub fps: f32,
    /// The new clip's name. If it is taken, a number is added
    #[arg(long, value_name = "CLIP", default_value = "walk", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub name: String,
    /// A .glb, .gltf, .vrm or .bvh; it may be the model itself
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum TemplateName {
    Biped,
    Quadruped,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum UpAxis {
    X,
    Y,
    Z,
    #[value(name = "-x")]
    MinusX,
    #[value(name = "-y")]
    MinusY,
    #[value(name = "-z")]
    MinusZ,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum SkinningName {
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
