//! Giving a hand what it holds. A 3ds Max Biped, and many a game's rig, hangs its weapon from the root, and keys it
//! into the hand in every clip.

use crate::body::plan::{BodyPlan, Limb};
use crate::math::{rotation_of, safe_inverse};
use crate::settings::BodyPart;
use crate::skeleton::{JointId, Skeleton};

/// A prop is held if at rest it is within this share of an arm's length of the wrist or the fingertips.
const MAX_GRIP: f32 = 0.25;

/// From `prop` to the arm's hand at rest, in lengths of the arm.
fn grip(plan: &BodyPlan, skeleton: &Skeleton, arm: &Limb, prop: JointId) -> f32 {
    let (rest, hand) = (skeleton.rest_model(), arm.last());
    let tip = (rest[hand] * safe_inverse(&plan.reference_model[hand])).transform_point3(arm.tip);
    let wrist = arm.end.map_or(tip, |end| rest.position(end));
    crate::math::geometry::distance_to_segment(rest.position(prop), wrist, tip)
        / plan.pivots[arm.bones[0].index()].distance(arm.tip)
}

/// Hangs each loose prop from the hand that has it at rest, and puts it in that hand in the reference pose too.
pub(super) fn hand_over(plan: &mut BodyPlan, skeleton: &Skeleton) {
    for prop in skeleton.joints() {
        let is_loose = plan.part(prop) == BodyPart::Prop
            && skeleton.ancestry(prop).skip(1).all(|above| plan.part(above) == BodyPart::Helper);
        let grips = plan.arms.iter().filter(|_| is_loose).map(|arm| (grip(plan, skeleton, arm, prop), arm.last()));
        let Some((_, hand)) = grips.filter(|grip| grip.0 < MAX_GRIP).min_by(|a, b| a.0.total_cmp(&b.0)) else {
            continue;
        };
        let (rest, model) = (skeleton.rest_model(), &plan.reference_model);
        let held = model[hand] * safe_inverse(&rest[hand]) * rest[prop];
        let turn = rotation_of(&held) * rotation_of(&model[prop]).conjugate();
        skeleton.turn_by(&mut plan.reference, model, prop, turn);
        skeleton.move_to(&mut plan.reference, model, prop, held.translation.into());
        (plan.reference_model, plan.parents[prop.index()]) = (skeleton.model_pose(&plan.reference), Some(hand));
        for node in skeleton.joints().filter(|&node| skeleton.ancestry(node).any(|above| above == prop)) {
            plan.pivots[node.index()] = plan.reference_model.position(node);
        }
        // Parents come first.
        let (own, others): (Vec<_>, Vec<_>) =
            plan.order.iter().partition(|&&node| plan.ancestry(node).any(|above| above == prop));
        plan.order = [others, own].concat();
    }
}
