//! How a fall starts.

use glam::{Quat, Vec3};

use crate::control::FollowClip;
use crate::error::{Result, ensure, ensure_within};
use crate::ragdoll::{RagdollWorld, Spawn};
use crate::skeleton::{Pose, Skeleton};

/// A varied fall stumbles at between these speeds, in m/s.
const STUMBLE_SPEEDS: [f32; 2] = [0.3, 1.2];
/// It topples that way, and twists either way, at up to these many degrees a second.
const MAX_TOPPLE: f32 = 70.0;
const MAX_TWIST: f32 = 120.0;

/// How a fall starts, and how it is baked.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Fall {
    /// The clip whose pose and motion it starts in, and which muscles chase. None is the rest pose.
    pub clip: Option<usize>,
    /// Seconds into that clip.
    pub time: f32,
    /// Metres by which the figure is raised first.
    pub lift: f32,
    /// A velocity added to the figure, in m/s.
    pub push: Vec3,
    /// A spin added to it, in degrees a second about each axis.
    pub spin: Vec3,
    /// How fast a clip that is keyed on the spot goes forward, in m/s. None takes that from its feet.
    pub speed: Option<f32>,
    /// Chooses the small imbalance that it slumps with.
    pub seed: u64,
    /// The length of the baked clip. None ends it when the figure is at rest, or after 10 s.
    pub seconds: Option<f32>,
    /// Keys a second.
    pub fps: f32,
}

impl Default for Fall {
    fn default() -> Self {
        Self {
            clip: None,
            time: 0.0,
            lift: 0.0,
            push: Vec3::ZERO,
            spin: Vec3::ZERO,
            speed: None,
            seed: 0,
            seconds: None,
            fps: 30.0,
        }
    }
}

impl Fall {
    /// The same fall with another seed, and a seeded stumble added to its push and spin.
    #[must_use]
    pub fn varied(&self, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let heading = Quat::from_rotation_y(random.f32() * std::f32::consts::TAU) * Vec3::Z;
        let push = self.push + heading * (STUMBLE_SPEEDS[0] + (STUMBLE_SPEEDS[1] - STUMBLE_SPEEDS[0]) * random.f32());
        let spin = self.spin
            + Vec3::Y.cross(heading) * MAX_TOPPLE * random.f32()
            + Vec3::Y * MAX_TWIST * (2.0 * random.f32() - 1.0);
        Self { push, spin, seed: random.u64(..), ..self.clone() }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        ensure!(self.time.is_finite(), "the time is not a finite number");
        ensure_within("the lift in metres", self.lift, -1e4, 1e4)?;
        ensure_within("the push's speed in m/s", self.push.length(), 0.0, 1000.0)?;
        ensure_within("the spin in degrees a second", self.spin.length(), 0.0, 3600.0)?;
        self.speed.map_or(Ok(()), |speed| ensure_within("the speed in m/s", speed, -100.0, 100.0))?;
        self.seconds.map_or(Ok(()), |seconds| ensure_within("the length in seconds", seconds, 0.01, 600.0))?;
        crate::keys::ensure_frame_rate(self.fps)
    }
}

/// The moment at which physics takes over: a [`Spawn`] that owns its poses.
#[derive(Debug, Clone)]
pub(crate) struct Handover {
    pub pose: Pose,
    pub previous: Option<(Pose, f32)>,
    pub velocity: Vec3,
    pub spin: Vec3,
    pub seed: Option<u64>,
}

impl Handover {
    /// At rest in `pose`, and in balance.
    pub fn still(pose: Pose) -> Self {
        Self { pose, previous: None, velocity: Vec3::ZERO, spin: Vec3::ZERO, seed: None }
    }

    /// With the pose and the motion that a playing clip has now.
    pub fn from_clip(skeleton: &Skeleton, playing: &FollowClip, seed: u64) -> Self {
        let time = playing.time.clamp(0.0, playing.seconds());
        // The first moment has no past, so its motion is that of the step after.
        let before = if time < RagdollWorld::STEP { -RagdollWorld::STEP } else { RagdollWorld::STEP };
        let previous = Some((playing.pose_at(skeleton, time - before), before));
        Self { previous, seed: Some(seed), ..Self::still(playing.pose_at(skeleton, time)) }
    }

    pub fn spawn(&self) -> Spawn<'_> {
        let mut spawn = Spawn::new(&self.pose).moving(self.velocity);
        spawn.previous = self.previous.as_ref().map(|(pose, seconds)| (pose, *seconds));
        (spawn.spin, spawn.seed) = (self.spin, self.seed);
        spawn
    }
}
