//! The command line's grammar.

mod acting;
mod clip;
mod export;
mod model;
mod motion;
mod shared;

use std::path::PathBuf;

pub(super) use acting::*;
use clap::{Parser, Subcommand};
pub(super) use clip::*;
pub(super) use export::*;
pub(super) use model::*;
pub(super) use motion::*;
pub(super) use shared::*;

/// Pose, animate and ragdoll any rig. With no command it opens the viewer.
#[derive(Parser)]
#[command(name = "sinew", version, args_conflicts_with_subcommands = true)]
#[command(
    after_help = "Examples:\n  sinew knight.glb\n  sinew animate wolf.glb -o wolf.glb\n  sinew animate enemies/*.glb -o \"ready/{}.glb\""
)]
pub(super) struct Arguments {
    #[command(flatten)]
    pub model: Model,
    #[command(subcommand)]
    pub job: Option<Job>,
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
    Convert(Convert),
    /// Writes a copy that is ready for an engine: on the origin, facing +Z and in metres
    #[command(
        after_help = "Examples:\n  sinew export knight.glb --engine unity -o ready/knight.fbx\n  sinew export knight.glb --project -o game/knight.tscn"
    )]
    Export(Export),
    /// Lets the model fall, and adds the fall as a new clip
    #[command(
        after_help = "Example:\n  sinew ragdoll knight.glb --clip Run --time 0.4 --push 0,0,-2 --name death -o out.glb"
    )]
    Ragdoll(Ragdoll),
    /// Adds a living reaction to a blow: it staggers, or falls and gets up, or dies
    #[command(
        after_help = "Examples:\n  sinew react knight.glb --outcome stagger --push 0,0,-1.2 -o knight.glb\n  sinew react knight.glb --clip Run --time 0.4 --at head --push 0,0,-2 --outcome death --variations 3 -o out.glb"
    )]
    React(React),
    /// Adds the clips that a game needs: idle, walk, run, jump, attack, hit, death and more. A bare mesh is rigged first
    #[command(
        after_help = "Examples:\n  sinew animate wolf.glb -o wolf.glb\n  sinew animate knight.glb --set player --missing -o knight.glb"
    )]
    Animate(Animate),
    /// Lists the moves that a body can do, or with no model all that there are
    #[command(after_help = "Examples:\n  sinew moves wolf.glb\n  sinew moves --show wave > salute.move.toml")]
    Moves(Moves),
    /// Lets the figure learn to walk on its own muscles, and adds that as a clip. It takes a minute or more
    #[command(after_help = "Example:\n  sinew evolve raptor.glb --seconds 6 --seed 1 -o raptor.glb")]
    Evolve(Evolve),
    /// Skins a bare mesh, finding a skeleton if none is given, or grows a mesh on a bare skeleton
    #[command(
        after_help = "Examples:\n  sinew rig scan.obj --fingers --names mixamo -o scan.glb\n  sinew rig sticks.rig.toml -o body.glb"
    )]
    Rig(Rig),
    /// Adds another skeleton's motion: one clip, a whole library or a folder of files
    #[command(after_help = "Example:\n  sinew retarget knight.glb --from dance.bvh --map head=Neck1 -o knight.glb")]
    Retarget(Retarget),
    /// Adds an edited copy of a clip: trimmed, mirrored, reversed, retimed, joined to another, looped or with its feet locked
    #[command(
        after_help = "Example:\n  sinew clip knight.glb --clip Dance --trim 1.2,4 --recentre --loop --lock-feet -o knight.glb"
    )]
    Clip(Clip),
    /// Adds a copy of a clip in which tails, ears or hair swing
    #[command(after_help = "Example:\n  sinew springs fox.glb --clip Run --chain tail=0.4,0.3,0.2 -o fox.glb")]
    Springs(Springs),
    /// Adds a walk, a trot or a run as a new clip, on any number of legs. The model needs no clips of its own
    #[command(
        after_help = "Examples:\n  sinew walk knight.glb --loop --in-place -o knight.glb\n  sinew walk wolf.glb --gait gallop --loop --name run -o out.glb"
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

impl Job {
    /// Its model, and where its result goes.
    pub fn files(&mut self) -> Option<(&mut Model, Option<&mut PathBuf>)> {
        Some(match self {
            Self::Info { model, .. } | Self::Moves(Moves { model, .. }) => (model, None),
            Self::Retarget(Retarget { model, output, .. }) => (model, output.as_mut()),
            Self::Convert(Convert { model, output, .. })
            | Self::Export(Export { model, output, .. })
            | Self::Pose(Pose { model, output, .. })
            | Self::Rig(Rig { model, output, .. })
            | Self::Render(Render { model, output, .. }) => (model, Some(output)),
            Self::Ragdoll(Ragdoll { model, output, .. })
            | Self::React(React { model, output, .. })
            | Self::Animate(Animate { model, output, .. })
            | Self::Evolve(Evolve { model, output, .. })
            | Self::Clip(Clip { model, output, .. })
            | Self::Springs(Springs { model, output, .. })
            | Self::Walk(Walk { model, output, .. }) => (model, Some(&mut output.path)),
            Self::Run { .. } | Self::Completions { .. } => return None,
        })
    }
}
