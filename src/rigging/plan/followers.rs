//! Joints that the file hangs from the root, and that belong with a hand, a foot or another joint of the figure.
//!
//! A 3ds Max Biped, and many a game's rig, keys its weapon into the hand in every clip. Unreal's `ik_` bones are keyed
//! onto the hands and feet in the same way.

use crate::body::{BodyPart, BodyPlan, Limb};
use crate::math::{rotation_of, safe_inverse};
use crate::skeleton::{JointId, Skeleton};

/// A prop is held if at rest it is within this share of an arm's length of the wrist or the fingertips.
const MAX_GRIP: f32 = 0.25;
/// An IK bone rests within this share of a limb's length of the ankle or the wrist.
const MAX_IK_GAP: f32 = 0.04;

/// From `prop` to the arm's hand at rest, in lengths of the arm.
fn grip(plan: &BodyPlan, skeleton: &Skeleton, arm: &Limb, prop: JointId) -> f32 {
    let (rest, hand) = (skeleton.rest_model(), arm.last());
    let tip = (rest[hand] * safe_inverse(&plan.reference_model[hand])).transform_point3(arm.tip);
    let wrist = arm.end.map_or(tip, |end| rest.position(end));
    crate::math::geometry::distance_to_segment(rest.position(prop), wrist, tip)
        / plan.pivots[arm.bones[0].index()].distance(arm.tip)
}

/// The hand that has a loose prop at rest.
fn holder(plan: &BodyPlan, skeleton: &Skeleton, prop: JointId) -> Option<JointId> {
    let is_loose = plan.part(prop) == BodyPart::Prop
        && skeleton.ancestry(prop).skip(1).all(|above| plan.part(above) == BodyPart::Helper);
    let grips = plan.arms.iter().filter(|_| is_loose).map(|arm| (grip(plan, skeleton, arm, prop), arm.last()));
    grips.filter(|grip| grip.0 < MAX_GRIP).min_by(|a, b| a.0.total_cmp(&b.0)).map(|grip| grip.1)
}

/// The hand or foot that a helper rests on, unless the helper is part of that limb already.
fn limb_end(plan: &BodyPlan, skeleton: &Skeleton, helper: JointId) -> Option<JointId> {
    let rest = skeleton.rest_model();
    let rests_on = |limb: &&Limb| {
        let length = plan.pivots[limb.bones[0].index()].distance(limb.tip);
        limb.end.is_some_and(|end| rest.position(end).distance(rest.position(helper)) < MAX_IK_GAP * length)
            && plan.ancestry(helper).all(|above| above != limb.bones[0])
    };
    plan.limbs().find(rests_on).and_then(|limb| limb.end)
}

/// Makes `joint` and all below it go with `leader`, and lie to it in the reference pose as they do at rest.
fn attach(plan: &mut BodyPlan, skeleton: &Skeleton, joint: JointId, leader: JointId) {
    let (rest, model) = (skeleton.rest_model(), &plan.reference_model);
    let wanted = model[leader] * safe_inverse(&rest[leader]) * rest[joint];
    if wanted != model[joint] {
        skeleton.turn_by(
            &mut plan.reference,
            model,
            joint,
            rotation_of(&wanted) * rotation_of(&model[joint]).conjugate(),
        );
        skeleton.move_to(&mut plan.reference, model, joint, wanted.translation.into());
        plan.reference_model = skeleton.model_pose(&plan.reference);
    }
    let mut is_below = vec![false; skeleton.len()];
    for node in skeleton.nodes().skip(joint.index()) {
        if node == joint || skeleton[node].parent.is_some_and(|parent| is_below[parent.index()]) {
            let parent = if node == joint { Some(leader) } else { skeleton[node].parent };
            (is_below[node.index()], plan.parents[node.index()]) = (true, parent);
            plan.pivots[node.index()] = plan.reference_model.position(node);
        }
    }
    // Parents come first.
    plan.order.retain(|node| !is_below[node.index()]);
    plan.order.extend(skeleton.nodes().filter(|node| is_below[node.index()]));
}

/// `copies` has each joint of a copy of the figure's skeleton, with its original.
pub(super) fn attach_all(plan: &mut BodyPlan, skeleton: &Skeleton, moves_skin: &[bool], copies: &[(JointId, JointId)]) {
    let mut bears_skin = moves_skin.to_vec();
    for joint in skeleton.joints().rev() {
        bears_skin[joint.index()] |= plan.part(joint) != BodyPart::Helper || plan.bystanders[joint.index()];
        let bears = bears_skin[joint.index()];
        skeleton.parent(joint).into_iter().for_each(|parent| bears_skin[parent.index()] |= bears);
    }
    for joint in skeleton.joints() {
        let end = || (!bears_skin[joint.index()]).then(|| limb_end(plan, skeleton, joint)).flatten();
        if let Some(leader) = holder(plan, skeleton, joint).or_else(end) {
            attach(plan, skeleton, joint, leader);
            plan.followers.push(joint);
        }
    }
    for &(copy, original) in copies {
        if plan.carries(original) {
            attach(plan, skeleton, copy, original);
            plan.followers.push(copy);
        }
    }
}
