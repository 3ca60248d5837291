//! The options of `sinew clip`.

use clap::Args;

use super::shared::{ClipOutput, Model};
use crate::cli::values::{finite, within};

/// The changes are made in the order in which they are listed.
#[derive(Args)]
pub(in crate::cli) struct Clip {
    #[command(flatten)]
    pub model: Model,
    /// The clip to copy, by name or index from 0
    #[arg(long)]
    pub clip: String,
    /// Keeps what lies between two times, in seconds
    #[arg(long, value_name = "FROM,TO", value_parser = range)]
    pub trim: Option<[f32; 2]>,
    /// Cuts the best single cycle out of a longer take, and closes it
    #[arg(long, conflicts_with = "is_loop")]
    pub find_loop: bool,
    /// Swaps left and right
    #[arg(long)]
    pub mirror: bool,
    /// Plays it backward
    #[arg(long)]
    pub reverse: bool,
    /// Makes it last this many times as long
    #[arg(long, value_name = "X", value_parser = within(0.01, 100.0))]
    pub retime: Option<f32>,
    /// Starts it over the origin, facing forward
    #[arg(long, alias = "recenter")]
    pub recentre: bool,
    /// Goes on into this clip, from where it is
    #[arg(long, value_name = "CLIP")]
    pub then: Option<String>,
    /// Fades its end into its start, so that it loops
    #[arg(long = "loop")]
    pub is_loop: bool,
    /// Seconds of crossfade, for --find-loop, --then and --loop
    #[arg(long, value_name = "S", default_value_t = 0.25, value_parser = within(0.0, 3600.0))]
    pub blend: f32,
    /// Lifts any skin that is under the floor
    #[arg(long)]
    pub clear_floor: bool,
    /// Finds the foot contacts, and pins them so that they do not slide
    #[arg(long)]
    pub lock_feet: bool,
    /// Marks a `footstep` event wherever a foot comes down
    #[arg(long)]
    pub find_footsteps: bool,
    /// The new clip's name. If it is taken, a number is added [default: the old one's, and "edited"]
    #[arg(long, value_name = "CLIP", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub name: Option<String>,
    #[command(flatten)]
    pub output: ClipOutput,
}

fn range(text: &str) -> Result<[f32; 2], String> {
    let (from, to) = text.split_once(',').ok_or("it takes two times, such as 0.2,1.5")?;
    Ok([finite(from.trim())?, finite(to.trim())?])
}
