//! Keeping feet where they stand. Like any authored motion, this is not bound by the limits.

use glam::{Quat, Vec3};

use crate::math::geometry::smoothstep;
use crate::skeleton::{Limb, Pose, Skeleton};

/// Seconds over which a foot is led into and out of its place.
const EASING: f32 = 0.15;

/// Where a limb's end is, as its last bone carries it. `end` is that place at rest.
fn carried(skeleton: &Skeleton, pose: &Pose, limb: &Limb, end: Vec3) -> Vec3 {
    skeleton.motion(&skeleton.model_pose(pose), limb.middle.unwrap_or(limb.top)).transform_point3(end)
}

/// Brings the point of a limb that is at `end` at rest to `target`, by the law of cosines. The
/// middle joint bends about `hinge`, in model space at rest, and the end joint keeps its turn.
pub(crate) fn bend_to(skeleton: &Skeleton, pose: &mut Pose, limb: &Limb, (end, hinge): (Vec3, Vec3), target: Vec3) {
    let model = skeleton.model_pose(pose);
    let (top, end_turn) = (model.position(limb.top), limb.end.map(|joint| (joint, skeleton.turn(&model, joint))));
    if let Some(middle) = limb.middle {
        let (upper, lower) =
            (model.position(middle) - top, carried(skeleton, pose, limb, end) - model.position(middle));
        // A limb that is well bent keeps its own plane.
        let usual = skeleton.turn(&model, limb.top) * hinge * 0.1 * upper.length() * lower.length();
        let axis = (upper.cross(lower) + usual).reject_from(upper).normalize_or_zero();
        let (flat, lifted) = (lower.reject_from_normalized(axis), lower.dot(axis));
        let span = top.distance_squared(target) - lifted * lifted;
        let cosine = (span - upper.length_squared() - flat.length_squared()) / (2.0 * upper.length() * flat.length());
        let change = cosine.clamp(-0.95, 1.0).acos() - upper.cross(flat).dot(axis).atan2(upper.dot(flat));
        if change.is_finite() {
            skeleton.turn_by(pose, &model, middle, Quat::from_scaled_axis(axis * change));
        }
    }
    if let Some((now, wanted)) =
        (carried(skeleton, pose, limb, end) - top).try_normalize().zip((target - top).try_normalize())
    {
        skeleton.turn_by(pose, &model, limb.top, Quat::from_rotation_arc(now, wanted));
    }
    if let Some((joint, turn)) = end_turn {
        let model = skeleton.model_pose(pose);
        skeleton.turn_by(pose, &model, joint, turn * skeleton.turn(&model, joint).inverse());
    }
}

/// Makes an ankle keep to `path` wherever that says it is on the ground. Each stand is moved
/// level by as much as disturbs the leg least. The poses are `fps` to the second.
pub(crate) fn plant_feet(
    skeleton: &Skeleton,
    poses: &mut [Pose],
    (leg, hinge): (&Limb, Vec3),
    path: &[(Vec3, bool)],
    fps: f32,
) {
    let ankle = skeleton.rest_model().position(leg.last());
    let off: Vec<_> = poses.iter().zip(path).map(|(pose, step)| step.0 - carried(skeleton, pose, leg, ankle)).collect();
    let (mut fixes, mut start) = (vec![(Vec3::ZERO, 0.0); poses.len()], 0);
    for run in path.chunk_by(|a, b| a.1 == b.1) {
        let frames = start..start + run.len();
        start = frames.end;
        let mean = (off[frames.clone()].iter().sum::<Vec3>() / run.len() as f32).with_y(0.0);
        let easing = (EASING * fps).ceil() as usize;
        for frame in (frames.start.saturating_sub(easing)..(frames.end + easing).min(poses.len())).filter(|_| run[0].1)
        {
            let within = frame.clamp(frames.start, frames.end - 1);
            let share = smoothstep(1.0 - frame.abs_diff(within) as f32 / (easing + 1) as f32);
            if share > fixes[frame].1 {
                fixes[frame] = ((off[within] - mean) * share, share);
            }
        }
    }
    for (pose, (fix, _)) in poses.iter_mut().zip(fixes).filter(|(_, fix)| fix.1 > 0.0) {
        let target = carried(skeleton, pose, leg, ankle) + fix;
        bend_to(skeleton, pose, leg, (ankle, hinge), target);
    }
}
