//! Keeping what a figure holds, and what dangles from it, out of the ground. Neither has a body that would meet it.

use glam::{Quat, Vec3};

use crate::body::{BodyPart, Posture, Rig};
use crate::math::geometry::ramp;
use crate::math::{rotation_of, rotation_vector};
use crate::ragdoll::Surroundings;
use crate::skeleton::{JointId, Pose};

/// What is under the ground by less than this share of the figure's size is left there.
const TOLERANCE: f32 = 0.012;
/// Ground is looked for from this share of that above a point.
const HEADROOM: f32 = 0.5;
/// A turn is spread over so many steps on either side.
const SPREAD: usize = 3;

/// Turns hands, ears and the tail in `steps`. The first stays as it is, and so does the last if the figure `returns`.
pub(super) fn clear_ground(rig: &Rig, surroundings: Surroundings, steps: &mut [Pose], returns: bool) {
    let (plan, skeleton, headroom) = (&*rig.plan, &*rig.skeleton, Vec3::Y * HEADROOM * rig.size());
    let ground = |point: Vec3| {
        surroundings
            .cast_ray(point + headroom, -headroom)
            .map_or(f32::MIN, |hit| hit.position.y - TOLERANCE * rig.size())
    };
    let dangling =
        rig.segments.iter().filter(|segment| segment.part == BodyPart::Appendage).map(|segment| segment.joint);
    let tail = plan.tail.first().copied().filter(|_| !plan.legs.is_empty());
    let hands = || rig.arms.iter().filter_map(|arm| arm.end);
    // A weapon that hangs from the root in the file would not turn with the hand.
    let is_loose = |&joint: &JointId| {
        plan.part(joint) == BodyPart::Prop && !skeleton.ancestry(joint).any(|above| hands().any(|hand| hand == above))
    };
    let loose = rig.segments.iter().map(|segment| segment.joint).filter(is_loose);
    let tops: Vec<_> = loose.chain(hands()).chain(dangling).chain(tail).collect();
    let (mut posture, mut model) = (Posture::new(rig), skeleton.rest_model().clone());
    // For each step and each top, a rotation vector in the space of its parent.
    let turns_of = |pose: &Pose| {
        skeleton.model_pose_into(pose, &mut model);
        posture.read(rig, &model);
        let turn = |&top: &JointId| {
            let before = posture.rotation(top);
            posture.turn_clear(rig, ground, top, 1.0);
            let axes = rotation_of(&model.or_identity(skeleton[top].parent));
            let has_turned = posture.rotation(top) != before;
            axes.conjugate() * rotation_vector(posture.rotation(top) * before.conjugate()) * f32::from(has_turned)
        };
        tops.iter().map(turn).collect::<Vec<_>>()
    };
    let turns: Vec<_> = steps.iter().map(turns_of).collect();
    let (count, around) =
        (steps.len(), |step: usize| step.saturating_sub(SPREAD)..(step + SPREAD + 1).min(turns.len()));
    for (at, &top) in tops.iter().enumerate() {
        let larger = |a: Vec3, b: Vec3| if a.length_squared() < b.length_squared() { b } else { a };
        let widest: Vec<_> =
            (0..count).map(|step| around(step).map(|near| turns[near][at]).fold(Vec3::ZERO, larger)).collect();
        for (step, pose) in steps.iter_mut().enumerate() {
            let from_an_end = if returns { step.min(count - 1 - step) } else { step };
            let turn = widest[around(step)].iter().sum::<Vec3>() / around(step).len() as f32;
            pose[top].rotation =
                Quat::from_scaled_axis(turn * ramp(from_an_end as f32, 0.0, 2.0 * SPREAD as f32)) * pose[top].rotation;
        }
    }
}
