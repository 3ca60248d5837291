//! What finishes a rig: fingers and twist bones.

use glam::{Affine3A, Vec3};

use super::Document;
use super::reshape::{Draft, drafts_of, reshape};
use crate::body::Limb;
use crate::error::{Result, counted, ensure};
use crate::math::Transform;
use crate::math::geometry::along_segment;
use crate::rigging::{Naming, find_fingers, is_twist, twist_share};
use crate::skeleton::{Joint, JointId};
use crate::skin::Surface;

/// A hand is looked for from this share of the way along the forearm, in case the wrist is too far out.
const HAND_START: f32 = 0.85;
/// How far along its bone a twist bone is: on an upper arm or a thigh, and on a forearm.
const TWIST_SHARES: [f32; 2] = [0.25, 0.75];

/// Returns its index. It has its parent's axes.
pub(super) fn add(drafts: &mut Vec<Draft>, name: String, parent: usize, position: Vec3) -> usize {
    let model = Affine3A { translation: position.into(), ..drafts[parent].model };
    drafts.push(Draft::new(Joint::new(name, None, Transform::IDENTITY), Some(parent), model));
    drafts.len() - 1
}

/// The new joints come last, and no other is renumbered. Returns a warning for each hand in which it found few.
pub(super) fn add_fingers(document: &mut Document) -> Result<Vec<String>> {
    let (plan, skeleton, parts) = (document.body_plan()?, document.skeleton.clone(), document.visible_parts());
    let hands: Vec<_> =
        plan.arms.iter().filter(|arm| arm.fingers.is_empty()).filter_map(|arm| Some((arm, arm.end?))).collect();
    ensure!(
        plan.arms.iter().any(|arm| arm.end.is_some()) && !parts.is_empty(),
        "the figure has no hand to find fingers in"
    );
    if hands.is_empty() {
        return Ok(vec!["its hands have fingers already, and keep those".to_owned()]);
    }
    let (surface, mut drafts, mut notes) = (Surface::new(&skeleton, &parts), drafts_of(&skeleton), Vec::new());
    let mut owners = vec![None; surface.points.len()];
    for (part, points) in parts.iter().zip(&surface.point_of).filter(|own| own.0.binding.is_some()) {
        points.iter().enumerate().for_each(|(vertex, &point)| owners[point as usize] = part.owner(&skeleton, vertex));
    }
    for (arm, hand) in hands {
        let forearm = arm.bones[arm.bones.len() - 1];
        let ([elbow, wrist], below) = (
            [forearm, hand].map(|joint| skeleton.rest_model().position(joint)),
            plan.nearest_above(|joint| joint == forearm),
        );
        let is_hand = |point: usize| {
            owners[point].is_some_and(|owner: JointId| below[owner.index()].is_some())
                && along_segment(surface.points[point], elbow, wrist) > HAND_START
        };
        let fingers = find_fingers(surface.part(is_hand), elbow.lerp(wrist, HAND_START));
        if fingers.len() < 3 {
            let chains = counted(fingers.len(), "chain");
            notes.push(format!("the {} hand is taken for a mitten, and gets {chains} of joints", arm.side.name()));
        }
        for (finger, joints) in fingers {
            let mut parent = hand.index();
            for (at, position) in joints.into_iter().enumerate() {
                let name = Naming::Vrm.finger(arm.side, finger, at);
                parent = add(&mut drafts, name.clone(), parent, position);
                document.humanoid.enter(&name, JointId::new(parent));
            }
        }
    }
    reshape(document, drafts).map(|_| notes)
}

pub(super) fn add_twists(document: &mut Document) -> Result<()> {
    let (plan, skeleton, mut drafts) =
        (document.body_plan()?, document.skeleton.clone(), drafts_of(&document.skeleton));
    let long_bones = |limb: &Limb, count: usize| {
        limb.joints().zip(limb.joints().skip(1)).zip(TWIST_SHARES).take(count).collect::<Vec<_>>()
    };
    let bones =
        plan.arms.iter().flat_map(|arm| long_bones(arm, 2)).chain(plan.legs.iter().flat_map(|leg| long_bones(leg, 1)));
    let mut added = Vec::new();
    for ((bone, next), share) in bones {
        let is_plain = skeleton.parent(next) == Some(bone)
            && !skeleton.children(bone).iter().any(|&child| is_twist(&skeleton[child].name));
        if is_plain {
            let ends = [bone, next].map(|joint| skeleton.rest_model().position(joint));
            let position = ends[0].lerp(ends[1], share);
            let twist = add(&mut drafts, format!("{}Twist", skeleton[bone].name), bone.index(), position);
            added.push((bone, JointId::new(twist), position, ends));
        }
    }
    ensure!(!added.is_empty(), "the figure has no long bone that lacks a twist bone");
    reshape(document, drafts)?;
    for (bone, twist, position, ends) in added {
        document.bindings().hand_over(bone, twist, |point| twist_share(point, position, ends));
    }
    Ok(())
}
