//! Handing a model to the ragdoll, and baking the fall.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::Document;
use crate::clip::Clip;
use crate::error::{Result, ensure};
use crate::progress::Progress;
use crate::ragdoll::{Anatomy, Launch, Ragdoll, ensure_within, infer_limits};
use crate::skeleton::{JointId, Pose, Skeleton};

/// The most poses in one baked clip, times the skeleton's length: about 1 GB.
const MAX_BAKED_TRANSFORMS: f64 = 2e7;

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
    /// Chooses the small imbalance that it slumps with.
    pub seed: u64,
    /// The length of the baked clip. None ends it when the figure is at rest, or after 10 s.
    pub seconds: Option<f32>,
    /// Keys a second.
    pub fps: f32,
}

impl Default for Fall {
    fn default() -> Self {
        Self { clip: None, time: 0.0, lift: 0.0, push: Vec3::ZERO, spin: Vec3::ZERO, seed: 0, seconds: None, fps: 30.0 }
    }
}

impl Fall {
    /// The same fall with another seed, and a seeded stumble added to its push and spin.
    #[must_use]
    pub fn varied(&self, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let heading = Quat::from_rotation_y(random.f32() * std::f32::consts::TAU) * Vec3::Z;
        let push = self.push + heading * (0.3 + 0.9 * random.f32());
        // It topples the way that it stumbles, and twists.
        let spin = self.spin + Vec3::Y.cross(heading) * 70.0 * random.f32() + Vec3::Y * 240.0 * (random.f32() - 0.5);
        Self { push, spin, seed: random.u64(..), ..self.clone() }
    }

    fn validate(&self) -> Result<()> {
        ensure!(self.time.is_finite(), "the time is not a finite number");
        ensure_within("the lift in metres", self.lift, -1e4, 1e4)?;
        ensure_within("the push's speed in m/s", self.push.length(), 0.0, 1000.0)?;
        ensure_within("the spin in degrees a second", self.spin.length(), 0.0, 3600.0)?;
        self.seconds.map_or(Ok(()), |seconds| ensure_within("the length in seconds", seconds, 0.01, 600.0))?;
        ensure_within("the frame rate", self.fps, 1.0, 1000.0)
    }
}

impl Document {
    /// A ragdoll at the start of `fall`. Joints with no limits get inferred ones.
    pub fn ragdoll(&self, fall: &Fall) -> Result<Ragdoll> {
        fall.validate()?;
        ensure!(fall.clip.is_none_or(|clip| clip < self.clips.len()), "the fall's clip is not in the model");
        let anatomy = self.anatomy()?;
        let skeleton = self.limited(&anatomy);
        let lifted = |seconds| self.fall_pose(fall, seconds, anatomy.metre);
        let time = fall.clip.map_or(0.0, |clip| fall.time.clamp(0.0, self.clips[clip].seconds()));
        let after = time.max(Ragdoll::STEP);
        let motion = fall.clip.map(|_| [lifted(after - Ragdoll::STEP), lifted(after)]);
        let launch = Launch {
            pose: lifted(time),
            motion,
            push: fall.push,
            spin: fall.spin.map(f32::to_radians),
            seed: Some(fall.seed),
        };
        let mut ragdoll = Ragdoll::new(skeleton, self.parts.clone(), Arc::new(anatomy), &self.physics);
        ragdoll.add_figure(&launch);
        Ok(ragdoll)
    }

    /// The skeleton, with inferred limits unless it has been given them already.
    pub(super) fn limited(&self, anatomy: &Anatomy) -> Arc<Skeleton> {
        let mut skeleton = self.skeleton.clone();
        if skeleton.joints().all(|joint| !skeleton[joint].is_inferred) {
            infer_limits(Arc::make_mut(&mut skeleton), anatomy, &self.clips);
        }
        skeleton
    }

    fn fall_pose(&self, fall: &Fall, seconds: f32, metre: f32) -> Pose {
        let mut pose = fall
            .clip
            .map_or_else(|| self.skeleton.rest().clone(), |clip| self.clips[clip].pose_at(&self.skeleton, seconds));
        self.skeleton.place(&mut pose, Vec3::ZERO, Quat::IDENTITY, Vec3::Y * fall.lift * metre);
        pose
    }

    /// Simulates `fall`, and returns it as a clip for [`add_clip`](Self::add_clip).
    pub fn bake(&self, name: &str, fall: &Fall) -> Result<Clip> {
        self.bake_with(name, fall, &Progress::default())
    }

    pub(crate) fn bake_with(&self, name: &str, fall: &Fall, progress: &Progress) -> Result<Clip> {
        const LONGEST_UNTIL_REST: f32 = 10.0;
        let mut ragdoll = self.ragdoll(fall)?;
        let seconds = fall.seconds.unwrap_or(LONGEST_UNTIL_REST);
        self.ensure_room_for(f64::from(seconds * fall.fps.max(60.0)))?;
        let steps = (seconds / Ragdoll::STEP - 1e-3).ceil() as usize;
        let size = self.bounds(self.skeleton.rest()).size();
        let chased = fall.clip.filter(|_| self.physics.has_muscles());
        let mut poses = vec![ragdoll.pose(0)];
        while poses.len() <= steps && (fall.seconds.is_some() || !ragdoll.is_asleep()) {
            progress.report("Simulating", poses.len() as f32 / steps as f32)?;
            if let Some(clip) = chased {
                let time = fall.time.clamp(0.0, self.clips[clip].seconds()) + poses.len() as f32 * Ragdoll::STEP;
                ragdoll.chase(&self.fall_pose(fall, time, size / self.physics.real_size(size)));
            }
            ragdoll.step();
            poses.push(ragdoll.pose(0));
        }
        self.clip_of_steps(name, &poses, fall.fps)
    }

    /// Refuses a clip of so many poses before any is made.
    pub(crate) fn ensure_room_for(&self, poses: f64) -> Result<()> {
        let fits = poses * self.skeleton.len() as f64 <= MAX_BAKED_TRANSFORMS;
        ensure!(fits, "the clip would pass the limit of {MAX_BAKED_TRANSFORMS} joint keys; shorten it");
        Ok(())
    }

    /// A clip from the pose after each step of a simulation.
    pub(crate) fn clip_of_steps(&self, name: &str, steps: &[Pose], fps: f32) -> Result<Clip> {
        self.ensure_room_for(steps.len() as f64 * crate::verlet::STEP * f64::from(fps))?;
        Ok(self.clip_of_poses(name, &poses_of_steps(steps, fps)?, fps))
    }

    /// Drops keys of `clip` while no point of the model strays by more than `error` metres.
    pub fn reduce_keys(&self, clip: &mut Clip, error: f32) -> Result<()> {
        ensure_within("the allowed error in metres", error, 0.0, 1000.0)?;
        let bounds = self.bounds(self.skeleton.rest());
        let metre = bounds.size() / self.physics.real_size(bounds.size());
        clip.reduce(&self.skeleton, error * metre, bounds.extent().length());
        Ok(())
    }
}

/// The frame rate only chooses which moments are keyed, so the motion is the same at any.
pub(crate) fn poses_of_steps(steps: &[Pose], fps: f32) -> Result<Vec<Pose>> {
    ensure!(steps.iter().all(Pose::is_finite), "the simulation left the range of finite numbers");
    let (steps_a_key, Some(last)) = (crate::verlet::STEP.recip() / f64::from(fps), steps.len().checked_sub(1)) else {
        return Ok(Vec::new());
    };
    let key = |key: usize| {
        let at = (key as f64 * steps_a_key + 1e-9).min(last as f64);
        let mut pose = steps[at as usize].clone();
        if at.fract() > 1e-6 {
            pose.blend(&steps[at as usize + 1], at.fract() as f32);
        }
        pose
    };
    Ok((0..=(last as f64 / steps_a_key - 1e-6).ceil() as usize).map(key).collect())
}

/// Makes the steps of a loop end as they begin, by spreading what is left between the two ends
/// of each of `joints` over the round.
pub(super) fn close_round(steps: &mut [Pose], joints: impl Iterator<Item = JointId>) {
    let last = steps.len() - 1;
    for joint in joints {
        let gap = steps[0][joint].rotation * steps[last][joint].rotation.inverse();
        for (step, pose) in steps.iter_mut().enumerate().filter(|_| gap != Quat::IDENTITY) {
            pose[joint].rotation =
                (Quat::IDENTITY.slerp(gap, step as f32 / last as f32) * pose[joint].rotation).normalize();
        }
    }
}

/// About `fps` keys a second, of which the first and the last are exactly those of `steps`, and their true rate.
pub(super) fn keys_of_round(steps: &[Pose], seconds: f32, fps: f32) -> Result<(Vec<Pose>, f32)> {
    let frames = (seconds * fps).round().max(1.0);
    let mut keys = poses_of_steps(steps, frames / ((steps.len() - 1) as f32 * Ragdoll::STEP))?;
    keys.truncate(frames as usize);
    keys.extend(steps.last().cloned());
    Ok((keys, frames / seconds))
}
