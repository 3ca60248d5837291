//! Where a clip keeps its travel along the floor.

use glam::Vec3;

use crate::body::BodyPlan;
use crate::clip::{Clip, Interpolation, Property, Track};
use crate::math::{Frames, safe_inverse};
use crate::skeleton::{JointId, Pose, Skeleton};

/// The path of the hips is averaged over this many seconds on either side, so that the root does not sway with them.
const SWAY_SECONDS: f32 = 0.35;
/// Keys a second on the tracks that change.
const FPS: f32 = 30.0;
/// A root that moves less than this share of the skeleton's size is still.
const STILL: f32 = 1e-3;

/// What carries a clip's travel along the floor.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum RootMotion {
    /// The root bone, from which engines read root motion.
    Root,
    /// The hips, while the root stays at the origin.
    Hips,
    /// Nothing: the figure stays on the spot.
    None,
}

/// Whether `joint` goes wherever the body does, as a root that carries some skin must.
fn rides(plan: &BodyPlan, joint: JointId) -> bool {
    joint == plan.order[0] || plan.parents[joint.index()].is_some()
}

/// The one joint above all the figure, unless that is part of the figure itself.
pub(crate) fn root_bone(skeleton: &Skeleton, plan: &BodyPlan) -> Option<JointId> {
    let is_carried = |root: JointId| {
        plan.order.iter().all(|&node| skeleton[node].is_plain || skeleton.ancestry(node).last() == Some(root))
    };
    skeleton.ancestry(plan.order[0]).last().filter(|&root| !rides(plan, root) && is_carried(root))
}

/// The joint above the hips that carries the travel in `poses`, if one does.
pub(crate) fn travelling_root(skeleton: &Skeleton, plan: &BodyPlan, poses: &[Pose]) -> Option<JointId> {
    let position = |pose: &Pose, joint: JointId| Vec3::from(skeleton.model_transform(pose, Some(joint)).translation);
    let travels = |&joint: &JointId| {
        poses.iter().any(|pose| {
            (position(pose, joint) - position(&poses[0], joint)).with_y(0.0).length() > STILL * skeleton.bounds().size()
        })
    };
    let is_level = |&joint: &JointId| {
        poses.iter().all(|pose| {
            (position(pose, joint).y - position(&poses[0], joint).y).abs() < STILL * skeleton.bounds().size()
        })
    };
    skeleton.ancestry(plan.order[0]).skip(1).filter(travels).filter(is_level).last()
}

/// Moves `joint` by `shift` in model space. Unless `carries`, what hangs from it stays where it is.
pub(crate) fn shift_joint(skeleton: &Skeleton, pose: &mut Pose, joint: JointId, shift: Vec3, carries: bool) {
    let mut nudge = |joint: JointId, by: Vec3| {
        let local = safe_inverse(&skeleton.model_transform(pose, skeleton[joint].parent)).transform_vector3(by);
        pose[joint].translation += local;
    };
    nudge(joint, shift);
    skeleton.children(joint).iter().filter(|_| !carries).for_each(|&child| nudge(child, -shift));
}

/// How far the figure has gone along the floor in each pose, in model space.
fn path(skeleton: &Skeleton, plan: &BodyPlan, (poses, times): (&[Pose], &[f32]), is_loop: bool) -> Vec<Vec3> {
    let joint = travelling_root(skeleton, plan, poses);
    let position = |pose: &Pose| {
        Vec3::from(skeleton.model_transform(pose, Some(joint.unwrap_or(plan.hips()))).translation).with_y(0.0)
    };
    let raw: Vec<_> = poses.iter().map(|pose| position(pose) - position(&poses[0])).collect();
    if joint.is_some() || raw.len() < 2 {
        return raw;
    }
    let (last, seconds) = (raw.len() - 1, times[times.len() - 1]);
    let line = |frame: usize| raw[last] * times[frame] / seconds;
    let aside: Vec<_> = (0..=last).map(|frame| if is_loop { Vec3::ZERO } else { raw[frame] - line(frame) }).collect();
    let smooth = Frames { count: raw.len(), fps: last as f32 / seconds, is_loop }.smoothed(&aside, SWAY_SECONDS);
    // Near its ends the path is led back to where the hips are.
    let near = |seconds: f32| 1.0 - crate::math::geometry::smoothstep(seconds / SWAY_SECONDS.min(times[last]));
    (0..=last)
        .map(|frame| {
            line(frame) + smooth[frame] - smooth[0] * near(times[frame]) - smooth[last] * near(seconds - times[frame])
        })
        .collect()
}

/// Only translations of the topmost joints change. For [`RootMotion::Root`] the skeleton must have a [`root_bone`].
pub(crate) fn move_travel(skeleton: &Skeleton, plan: &BodyPlan, clip: &mut Clip, wanted: RootMotion) {
    let (root, seconds) = (root_bone(skeleton, plan), clip.seconds());
    let above: Vec<_> = skeleton.ancestry(plan.order[0]).filter(|&joint| !rides(plan, joint)).collect();
    let is_top = |joint: JointId| skeleton.parent(joint).is_none_or(|parent| above.contains(&parent));
    let frames = (seconds * FPS).round().max(1.0);
    let mut times: Vec<_> =
        clip.tracks.iter().filter(|track| is_top(track.joint)).flat_map(|track| track.times()).copied().collect();
    if times.len() < 2
        || clip.tracks.iter().any(|track| is_top(track.joint) && track.interpolation != Interpolation::Linear)
    {
        times.extend((0..=frames as usize).map(|frame| seconds * frame as f32 / frames));
    }
    times.extend([0.0, seconds]);
    times.sort_by(f32::total_cmp);
    times.dedup_by(|later, earlier| *later - *earlier < crate::clip::SAME_TIME);
    let before: Vec<_> = times.iter().map(|&time| clip.pose_at(skeleton, time)).collect();
    let (path, carrier) = (
        path(skeleton, plan, (&before, &times), clip.loop_travel(skeleton).is_some()),
        travelling_root(skeleton, plan, &before).filter(|joint| above.contains(joint)),
    );
    let mut poses = before.clone();
    for (pose, &gone) in poses.iter_mut().zip(&path) {
        carrier.into_iter().for_each(|joint| shift_joint(skeleton, pose, joint, -gone, wanted == RootMotion::None));
        match (wanted, root) {
            (RootMotion::Root, Some(root)) => shift_joint(skeleton, pose, root, gone, false),
            (RootMotion::None, _) if carrier.is_none() => {
                let is_moved = |&joint: &JointId| {
                    is_top(joint)
                        && !above.contains(&joint)
                        && plan.order.iter().any(|&node| skeleton.ancestry(node).any(|higher| higher == joint))
                };
                skeleton.joints().filter(is_moved).for_each(|joint| shift_joint(skeleton, pose, joint, -gone, true));
            }
            _ => {}
        }
    }
    for joint in skeleton.joints().filter(|&joint| {
        poses
            .iter()
            .zip(&before)
            .any(|(now, was)| !now[joint].translation.abs_diff_eq(was[joint].translation, f32::EPSILON))
    }) {
        let values = poses.iter().flat_map(|pose| pose[joint].translation.to_array()).collect();
        clip.tracks.retain(|track| (track.joint, track.property) != (joint, Property::Translation));
        clip.tracks.push(Track::unchecked(
            (joint, Property::Translation),
            Interpolation::Linear,
            times.clone(),
            values,
        ));
    }
}
