//! Making a biped walk, and baking that.

use std::sync::Arc;

use glam::Vec3;

use super::Document;
use super::fall::{close_round, keys_of_round};
use crate::clip::Clip;
use crate::error::{Result, bail, ensure};
use crate::gait::{Build, Gait, State, Walkers};
use crate::progress::Progress;
use crate::ragdoll::{Anatomy, Physics, Ragdoll, ensure_within};

/// Seconds that it stands before the clip starts, and that it walks before a loop does.
const SETTLING: [f32; 2] = [0.5, 6.0];

/// A walk or a run to bake.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Walk {
    /// Straight ahead, in m/s. It runs if that is fast.
    pub speed: f32,
    /// The clip's length, from a standing start. None gives one seamless round of two steps, on level ground.
    pub seconds: Option<f32>,
    /// Whether it stays on the spot, as on a treadmill.
    pub is_in_place: bool,
    /// Keys a second.
    pub fps: f32,
    /// Its manner.
    pub gait: Gait,
}

impl Default for Walk {
    fn default() -> Self {
        Self { speed: 1.2, seconds: None, is_in_place: false, fps: 30.0, gait: Gait::default() }
    }
}

impl Document {
    pub(crate) fn build(&self, anatomy: &Anatomy) -> Result<Build> {
        Build::new(&self.skeleton, &self.parts, anatomy, self.biped()?)
    }

    /// The model, standing and ready to walk. It fails if the model is no biped.
    pub fn walkers(&self) -> Result<Walkers> {
        let anatomy = self.anatomy()?;
        let (build, skeleton) = (self.build(&anatomy)?, self.limited(&anatomy));
        Walkers::new(Ragdoll::new(skeleton, self.parts.clone(), Arc::new(anatomy), &self.physics), build)
    }

    /// Simulates `walk`, and returns it as a clip for [`add_clip`](Self::add_clip).
    pub fn bake_walk(&self, name: &str, walk: &Walk) -> Result<Clip> {
        self.bake_walk_with(name, walk, &Progress::default())
    }

    pub(crate) fn bake_walk_with(&self, name: &str, walk: &Walk, progress: &Progress) -> Result<Clip> {
        ensure_within("the speed in m/s", walk.speed, 0.0, 100.0)?;
        ensure_within("the frame rate", walk.fps, 1.0, 1000.0)?;
        let seconds = walk.seconds.unwrap_or(SETTLING[1] + 10.0);
        ensure_within("the length in seconds", seconds, 0.01, 600.0)?;
        ensure!(walk.speed > 0.0 || walk.seconds.is_some(), "a loop needs a speed above 0");
        self.ensure_room_for(f64::from(seconds * walk.fps.max(60.0)))?;
        let level =
            Self { physics: Physics { slope: 0.0, obstacles: Vec::new(), ..self.physics.clone() }, ..self.clone() };
        let mut walkers = if walk.seconds.is_some() { self } else { &level }.walkers()?;
        walkers.set_gait(walk.gait)?;
        let top_speed = walkers.party.build.top_speed();
        ensure!(walk.speed <= top_speed, "its legs go no faster than {top_speed:.1} m/s");
        (0..(SETTLING[0] / Ragdoll::STEP) as usize).for_each(|_| walkers.step());
        walkers.steer(0, self.biped()?.facing * Vec3::Z * walk.speed);

        let (mut steps, mut starts) = (vec![(walkers.pose(0), walkers.place(0))], Vec::new());
        let count = (seconds / Ragdoll::STEP - 1e-3).ceil() as usize;
        while steps.len() <= count && starts.len() < 2 {
            progress.report("Walking", steps.len() as f32 / count as f32)?;
            walkers.step();
            ensure!(
                walkers.state(0) != State::Limp,
                "it fell over after {:.1} s; try a lower speed",
                steps.len() as f32 * Ragdoll::STEP
            );
            let is_steady = walk.seconds.is_none() && steps.len() as f32 * Ragdoll::STEP > SETTLING[1];
            starts.extend((is_steady && walkers.party.is_round_starting()).then_some(steps.len()));
            steps.push((walkers.pose(0), walkers.place(0)));
        }
        let (origin, first) = (steps[0].1, starts.first().copied().unwrap_or(0));
        let start = steps[first].1;
        let back = |(pose, place): (_, Vec3)| {
            let by = origin - if walk.is_in_place { place } else { start };
            if by == Vec3::ZERO { pose } else { walkers.ragdoll.anatomy.shifted(&self.skeleton, pose, by) }
        };
        let mut poses: Vec<_> = steps.drain(first..).map(back).collect();
        match starts.len() {
            _ if walk.seconds.is_some() => self.clip_of_steps(name, &poses, walk.fps),
            2 => {
                close_round(&mut poses, self.skeleton.joints());
                if walk.is_in_place {
                    poses[starts[1] - starts[0]] = poses[0].clone();
                }
                let (keys, fps) = keys_of_round(&poses, (poses.len() - 1) as f32 * Ragdoll::STEP, walk.fps)?;
                Ok(self.clip_of_poses(name, &keys, fps))
            }
            _ => bail!("it takes no steps at that speed"),
        }
    }

    /// A clip of the poses that a [`Ragdoll`] or [`Walkers`] had after each step, with `fps` keys a second.
    pub fn record(&self, name: &str, steps: &[crate::skeleton::Pose], fps: f32) -> Result<Clip> {
        ensure_within("the frame rate", fps, 1.0, 1000.0)?;
        ensure!(steps.iter().all(|pose| pose.locals.len() == self.skeleton.len()), "a pose is of another skeleton");
        self.clip_of_steps(name, steps, fps)
    }
}
