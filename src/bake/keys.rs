//! From the pose after each step to the poses of a clip's keys.

use glam::Quat;

use crate::error::{Result, ensure};
use crate::ragdoll::RagdollWorld;
use crate::skeleton::{JointId, Pose, Skeleton};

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

/// Puts back at rest each rotation and translation that never leaves it by more than rounding, so that it gets no track.
pub(crate) fn drop_rounding(skeleton: &Skeleton, poses: &mut [Pose]) {
    /// Of a quaternion's parts, and as a share of a translation's length.
    const ROUNDING: f32 = 3e-4;
    for (node, rest) in skeleton.nodes().map(|node| (node, skeleton.rest()[node])) {
        let is_near =
            |rotation: Quat| rotation.abs_diff_eq(rest.rotation * rotation.dot(rest.rotation).signum(), ROUNDING);
        if poses.iter().all(|pose| is_near(pose[node].rotation)) {
            poses.iter_mut().for_each(|pose| pose[node].rotation = rest.rotation);
        }
        if poses
            .iter()
            .all(|pose| pose[node].translation.abs_diff_eq(rest.translation, ROUNDING * rest.translation.length()))
        {
            poses.iter_mut().for_each(|pose| pose[node].translation = rest.translation);
        }
    }
}

/// A baked clip, before it has tracks.
#[derive(Debug, Clone, Default)]
pub(crate) struct Keys {
    pub poses: Vec<Pose>,
    /// How many of those there are a second.
    pub fps: f32,
    pub events: Vec<crate::clip::Event>,
    pub loops: bool,
    /// Of a loop that goes somewhere, in model units a second.
    pub ground_speed: Option<f32>,
}

impl Keys {
    /// About `fps` a second, of which the first and the last are exactly those of `recording`.
    pub fn of(recording: super::Recording, fps: f32) -> Result<Self> {
        let (poses, fps) = keys_of_round(&recording.steps, recording.seconds(), fps)?;
        Ok(Self { poses, fps, events: recording.events, ..Self::default() })
    }
}

/// Makes the steps of a loop end as they begin, by spreading what is left between the two ends
/// of each of `joints` over the round.
pub(crate) fn close_round(steps: &mut [Pose], joints: impl Iterator<Item = JointId>) {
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
pub(crate) fn keys_of_round(steps: &[Pose], seconds: f32, fps: f32) -> Result<(Vec<Pose>, f32)> {
    let frames = (seconds * fps).round().max(1.0);
    let mut keys = poses_of_steps(steps, frames / ((steps.len() - 1) as f32 * RagdollWorld::STEP))?;
    keys.truncate(frames as usize);
    keys.extend(steps.last().cloned());
    Ok((keys, frames / seconds))
}
