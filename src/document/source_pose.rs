//! How a source of motion stands: which way is up in its clips, and what its reference pose is.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};

use super::Document;
use crate::body::Rig;
use crate::clip::{Clip, Property};
use crate::error::Result;
use crate::keys::Keying;
use crate::math::Transform;
use crate::retarget::namesakes;
use crate::rigging::{is_standing, t_pose};
use crate::skeleton::{JointId, Pose, Skeleton};

/// A capture has at least so many frames, evenly spaced and no further apart than this.
const MIN_CAPTURE_FRAMES: usize = 10;
const MAX_CAPTURE_INTERVAL_S: f32 = 0.07;
/// From a calibration frame at least two limbs jump by over this many radians, and this many times their next move.
const CALIBRATION_JUMP_RADIANS: f32 = 0.35;
const CALIBRATION_JUMP_RATIO: f32 = 5.0;
/// So many poses of a clip are looked at to make a reference pose.
const SAMPLES: usize = 60;
/// So many clips are looked at to tell which way is up in them.
const MAX_VOTERS: usize = 16;

/// The time of a capture's second frame, if its first is a T pose that is no part of the motion.
pub(super) fn calibration(source: &Document, clip: &Clip) -> Option<f32> {
    let (skeleton, times) = (&*source.skeleton, clip.key_times(None));
    let (frames, second) = (times.get(..MIN_CAPTURE_FRAMES)?, *times.get(1)?);
    let is_even = frames.windows(2).all(|pair| (pair[1] - pair[0] - second).abs() < second / 10.0);
    if !is_even || second > MAX_CAPTURE_INTERVAL_S {
        return None;
    }
    let [a, b, c] = [0, 1, 2].map(|frame| clip.pose_at(skeleton, frames[frame]));
    let turn = |from: &Pose, to: &Pose, joint: JointId| from[joint].rotation.angle_between(to[joint].rotation);
    let next_move = skeleton.joints().map(|joint| turn(&b, &c, joint)).fold(0.0, f32::max);
    let jumps = |joint| turn(&a, &b, joint) > CALIBRATION_JUMP_RADIANS.max(CALIBRATION_JUMP_RATIO * next_move);
    let plan = skeleton.joints().any(jumps).then(|| source.plan_in(Some(&a)).ok()).flatten()?;
    let jumping = plan.limbs().filter(|limb| limb.girdle.iter().copied().chain(limb.joints()).any(jumps)).count();
    (jumping >= 2 && is_standing(&plan)).then_some(second)
}

/// A copy of a source whose clips stand along another axis than Y, turned so that they stand along Y. Returns the turn too.
pub(super) fn stood_up(source: &Document) -> Result<Option<(Document, Quat)>> {
    let (plan, skeleton) = (source.plan_in(None)?, &*source.skeleton);
    let first_poses = source.clips().take(MAX_VOTERS).map(|clip| skeleton.model_pose(&clip.pose_at(skeleton, 0.0)));
    let up: Vec3 = first_poses.map(|model| skeleton.turn(&model, plan.hips()) * plan.up).sum();
    if plan.up == Vec3::Y || up.y > up.dot(plan.up) {
        return Ok(None);
    }
    let (turn, mut joints, mut stood) =
        (Quat::from_rotation_arc(plan.up, Vec3::Y), skeleton.to_joints(), source.clone());
    joints.iter_mut().filter(|joint| joint.parent.is_none()).for_each(|top| top.rest = turned(top.rest, turn));
    stood.clips.flatten(skeleton);
    for at in 0..stood.clips.len() {
        stood.clips.edit(at, |clip| {
            for track in clip.tracks.iter_mut().filter(|track| skeleton[track.joint].parent.is_none()) {
                let width = track.width();
                for row in Arc::make_mut(&mut track.values).chunks_exact_mut(width) {
                    match track.property {
                        Property::Translation => (turn * Vec3::from_slice(row)).write_to_slice(row),
                        Property::Rotation => (turn * Quat::from_slice(row)).write_to_slice(row),
                        Property::Scale | Property::Morphs => {}
                    }
                }
            }
        });
    }
    stood.physics.corrections.up = None;
    stood.physics.corrections.forward = source.physics.corrections.forward.map(|forward| turn * forward);
    Ok(Some((Document { skeleton: Arc::new(Skeleton::new(joints)?), ..stood }, turn)))
}

pub(super) fn turned(top: Transform, turn: Quat) -> Transform {
    Transform {
        translation: Affine3A::from_quat(turn).transform_point3(top.translation),
        rotation: turn * top.rotation,
        ..top
    }
}

/// The true reference pose of a source that has no skin to remember it, if that is not its rest pose.
pub(super) fn bare_reference(source: &Document, clip: &Clip, target: &Rig) -> Option<Pose> {
    let (skeleton, rest) = (&source.skeleton, source.skeleton.rest());
    let is_as_long = |joint: JointId, other: JointId| {
        let [ours, theirs] = [target.plan.reference[joint].translation, rest[other].translation];
        target.skeleton.ancestry(target.plan.hips()).any(|above| above == joint)
            || ours.distance(theirs) <= ours.length() / 100.0
    };
    let own = namesakes(skeleton, (&target.skeleton, &target.plan)).unwrap_or_default();
    let pairs = || target.skeleton.nodes().zip(&own).filter_map(|(joint, other)| Some((joint, (*other)?)));
    if !own.is_empty()
        && target
            .plan
            .limbs()
            .flat_map(|limb| &limb.bones)
            .all(|&bone| own[bone.index()].is_some_and(|other| is_as_long(bone, other)))
    {
        let mut pose = rest.clone();
        pairs().for_each(|(joint, other)| pose[other] = target.plan.reference[joint]);
        return Some(pose);
    }
    // The T pose is stood where the rest pose is, which is where the motion starts.
    if calibration(source, clip).is_some() {
        let (mut pose, plan) = (clip.pose_at(skeleton, 0.0), source.plan_in(None).ok()?);
        let (own, ankle) = (source.plan_in(Some(&pose)).ok()?, plan.legs.first()?.last());
        let shift = (skeleton.rest_model().position(plan.hips()) - own.reference_model.position(plan.hips()))
            .with_y(skeleton.rest_model().position(ankle).y - own.reference_model.position(ankle).y);
        skeleton.place(
            &mut pose,
            own.reference_model.position(plan.hips()),
            plan.facing * own.facing.conjugate(),
            shift,
        );
        return Some(pose);
    }
    let plan = source.plan_in(None).ok().filter(|plan| plan.is_person() && !is_standing(plan))?;
    let frames: Vec<_> =
        (0..SAMPLES).map(|at| clip.pose_at(skeleton, clip.seconds() * at as f32 / SAMPLES as f32)).collect();
    Some(t_pose(skeleton, &plan, &frames))
}
