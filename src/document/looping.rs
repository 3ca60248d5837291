//! Which clips an engine should repeat.

use super::Document;
use crate::clip::Clip;
use crate::error::{Result, ensure};
use crate::rigging::words;
use crate::skeleton::Skeleton;

/// Whole words of a clip's name: those that say that it loops, those of a cycle, and those of something that happens once.
const MARK_WORDS: &[&str] = &["loop", "looped", "looping", "cycle"];
const CYCLE_WORDS: &[&str] = &[
    "idle",
    "walk",
    "walking",
    "run",
    "running",
    "sprint",
    "sprinting",
    "jog",
    "jogging",
    "trot",
    "gallop",
    "swim",
    "swimming",
    "fly",
    "flying",
    "hover",
    "glide",
    "crawl",
    "crawling",
];
const ONCE_WORDS: &[&str] =
    &["attack", "hit", "hurt", "death", "die", "start", "stop", "end", "enter", "exit", "land", "to"];
/// A clip whose name says nothing must go through its seam with this share of its mean speed, in one direction.
const SEAM_SPEED: f32 = 0.3;
const SEAM_SAMPLES: usize = 30;

impl Document {
    /// Whether an engine should repeat `clip`. Sinew's own clips say so themselves, as do those that the user has marked.
    /// For any other it is a guess, from the clip's two ends and the words of its name.
    pub fn loops(&self, clip: &Clip) -> bool {
        clip.loops.unwrap_or_else(|| seems_to_loop(&self.skeleton, clip))
    }

    /// Says whether an engine should repeat a clip. That is saved with the model.
    pub fn set_loops(&mut self, clip: usize, loops: bool) -> Result<()> {
        ensure!(clip < self.clips.len(), NotFound: "there is no such clip");
        self.clips.edit(clip, |clip| clip.loops = Some(loops));
        Ok(())
    }
}

fn seems_to_loop(skeleton: &Skeleton, clip: &Clip) -> bool {
    let words = words(&clip.name);
    let has_word = |known: &[&str]| words.iter().any(|word| known.contains(&word.as_str()));
    let is_closed = || clip.seconds() > 0.0 && clip.cycle(skeleton).is_some();
    has_word(MARK_WORDS)
        || !has_word(ONCE_WORDS) && is_closed() && (has_word(CYCLE_WORDS) || moves_through_seam(skeleton, clip))
}

/// A hit or a jump ends as it begins too, but at rest.
fn moves_through_seam(skeleton: &Skeleton, clip: &Clip) -> bool {
    let pose = |sample: usize| {
        skeleton.model_pose(&clip.pose_at(skeleton, clip.seconds() * sample as f32 / SEAM_SAMPLES as f32))
    };
    let poses: Vec<_> = (0..=SEAM_SAMPLES).map(pose).collect();
    let shift = |at: usize, joint| poses[at + 1].position(joint) - poses[at].position(joint);
    let agreement =
        |a: usize, b: usize| skeleton.joints().map(|joint| shift(a, joint).dot(shift(b, joint))).sum::<f32>();
    let mean = (0..SEAM_SAMPLES).map(|at| agreement(at, at)).sum::<f32>() / SEAM_SAMPLES as f32;
    agreement(0, SEAM_SAMPLES - 1) > SEAM_SPEED * SEAM_SPEED * mean
}
