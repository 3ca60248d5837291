//! Stepping a world and keeping one figure's poses and events. Nothing changes them afterward: a baked clip is the live figure, recorded.

use crate::clip::Event;
use crate::error::{Result, ensure_within};
use crate::keys::ensure_room_for;
use crate::progress::Progress;
use crate::ragdoll::{FigureId, Placement, RagdollWorld};
use crate::skeleton::Pose;

pub(super) const MAX_SECONDS: f32 = 600.0;
/// The longest bake that waits for its controller to finish.
const MAX_SECONDS_UNTIL_FINISHED: f32 = 10.0;
/// A length this many steps over a whole number is that number.
const ROUNDING: f32 = 1e-3;

/// The model space that poses are kept in.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Space {
    /// It is at this placement in the world.
    Fixed(Placement),
    /// It goes with the figure's own, from which it is at this placement, so the figure stays on the spot.
    Following(Placement),
}

impl Default for Space {
    fn default() -> Self {
        Self::Fixed(Placement::IDENTITY)
    }
}

/// A figure at the start and after each step.
#[derive(Debug, Clone, Default)]
pub(crate) struct Recording {
    pub steps: Vec<Pose>,
    /// With their times in the recording.
    pub events: Vec<Event>,
    space: Space,
}

impl Recording {
    pub fn start(world: &RagdollWorld, figure: FigureId, space: Space) -> Result<Self> {
        let mut recording = Self { space, ..Self::default() };
        recording.keep(world, figure).map(|()| recording)
    }

    /// Records for `seconds`, or until `is_over` says so after a step. `label` names the job in the progress.
    pub fn run(
        (world, figure): (&mut RagdollWorld, FigureId),
        space: Space,
        seconds: f32,
        (label, progress): (&'static str, &Progress),
        mut is_over: impl FnMut(&RagdollWorld) -> Result<bool>,
    ) -> Result<Self> {
        let count = (seconds / RagdollWorld::STEP - ROUNDING).ceil();
        ensure_room_for(world.figure(figure)?.asset().skeleton(), count)?;
        let mut recording = Self::start(world, figure, space)?;
        for step in 0..count as usize {
            progress.report(label, step as f32 / count)?;
            recording.step(world, figure)?;
            if is_over(world)? {
                break;
            }
        }
        Ok(recording)
    }

    pub fn step(&mut self, world: &mut RagdollWorld, figure: FigureId) -> Result<()> {
        world.step();
        self.keep(world, figure)?;
        for (_, event) in world.events().filter(|(own, _)| *own == figure) {
            self.events.push(Event::new(&event.name, self.seconds(), event.joint));
        }
        Ok(())
    }

    pub fn drop_last_step(&mut self) {
        self.steps.pop();
        let end = self.seconds();
        self.events.truncate(self.events.partition_point(|event| event.time <= end));
    }

    fn keep(&mut self, world: &RagdollWorld, figure: FigureId) -> Result<()> {
        let space = match self.space {
            Space::Fixed(placement) => placement,
            Space::Following(offset) => world.placement(figure)? * offset,
        };
        let mut pose = Pose::default();
        world.figure(figure)?.pose_into(space, &mut pose);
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
    let is_over = |world: &RagdollWorld| Ok(seconds.is_none() && world.is_finished(figure)?);
    Recording::run((world, figure), Space::default(), length, ("Simulating", progress), is_over)
        .map(|recording| recording.steps)
}
