//! Stepping a world and keeping one figure's poses.

use super::keys::ensure_room_for;
use crate::error::{Result, ensure_within};
use crate::progress::Progress;
use crate::ragdoll::{FigureId, Placement, RagdollWorld};
use crate::skeleton::Pose;

/// In seconds: the longest bake, and the longest that waits for its controller to finish.
pub(super) const MAX_SECONDS: f32 = 600.0;
const MAX_SECONDS_UNTIL_FINISHED: f32 = 10.0;
/// A length this many steps over a whole number is that number.
const ROUNDING: f32 = 1e-3;

/// A figure at the start and after each step.
#[derive(Debug, Clone, Default)]
pub(crate) struct Recording {
    pub steps: Vec<Pose>,
    /// Where the poses' model space is in the world.
    pub space: Placement,
}

impl Recording {
    pub fn start(world: &RagdollWorld, figure: FigureId) -> Result<Self> {
        let mut recording = Self::default();
        recording.keep(world, figure).map(|()| recording)
    }

    pub fn step(&mut self, world: &mut RagdollWorld, figure: FigureId) -> Result<()> {
        world.step();
        self.keep(world, figure)
    }

    pub fn keep(&mut self, world: &RagdollWorld, figure: FigureId) -> Result<()> {
        let mut pose = Pose::default();
        world.figure(figure)?.pose_into(self.space, &mut pose);
        self.steps.push(pose);
        Ok(())
    }

    pub fn seconds(&self) -> f32 {
        self.steps.len().saturating_sub(1) as f32 * RagdollWorld::STEP
    }
}

/// Steps `world` for `seconds`, or with none until the figure's controller is finished, which may take 10 s. Returns
/// the figure's pose at the start and after each step, for [`Document::record`](crate::Document::record).
pub fn record(
    world: &mut RagdollWorld,
    figure: FigureId,
    seconds: Option<f32>,
    progress: &Progress,
) -> Result<Vec<Pose>> {
    let length = seconds.unwrap_or(MAX_SECONDS_UNTIL_FINISHED);
    ensure_within("the length in seconds", length, 0.0, MAX_SECONDS)?;
    let count = (length / RagdollWorld::STEP - ROUNDING).ceil();
    ensure_room_for(world.figure(figure)?.asset().skeleton(), count)?;
    let mut recording = Recording::start(world, figure)?;
    for step in 0..count as usize {
        if seconds.is_none() && world.is_finished(figure)? {
            break;
        }
        progress.report("Simulating", step as f32 / count)?;
        recording.step(world, figure)?;
    }
    Ok(recording.steps)
}
