//! What finishes a rig: fingers, twist bones, and the names that an engine expects.

use std::collections::HashSet;
use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::Document;
use super::reshape::{Draft, drafts_of, reshape};
use crate::body::{Limb, Naming, is_twist, standard_names};
use crate::error::{Result, ensure};
use crate::math::Transform;
use crate::math::geometry::along_segment;
use crate::rigging::find_fingers;
use crate::skeleton::{Joint, JointId, Skeleton};
use crate::skin::Surface;

/// A hand is looked for from this share of the way along the forearm, in case the wrist is too far out.
const HAND_START: f32 = 0.85;
/// How far along its bone a twist bone is: on an upper arm or a thigh, and on a forearm.
const TWIST_SHARES: [f32; 2] = [0.25, 0.75];

/// Returns its index. It has its parent's axes.
fn add(drafts: &mut Vec<Draft>, name: String, parent: usize, position: Vec3) -> usize {
    let model = Affine3A { translation: position.into(), ..drafts[parent].model };
    drafts.push(Draft::new(Joint::new(name, None, Transform::IDENTITY), Some(parent), model));
    drafts.len() - 1
}

/// Returns a warning for each hand in which it found few.
pub(super) fn add_fingers(document: &mut Document) -> Result<Vec<String>> {
    let (plan, skeleton, parts) = (document.body_plan()?, document.skeleton.clone(), document.visible_parts());
    let hands: Vec<_> =
        plan.arms.iter().filter(|arm| arm.fingers.is_empty()).filter_map(|arm| Some((arm, arm.end?))).collect();
    ensure!(!hands.is_empty() && !parts.is_empty(), "the figure has no hand that lacks fingers");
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
        let count = fingers.len();
        notes.extend(
            (count < 3).then(|| format!("the {} hand is taken for a mitten, and gets {count} chains", arm.side.name())),
        );
        for (finger, joints) in fingers {
            let name = |at: usize| Naming::Vrm.finger(arm.side, finger, at);
            joints
                .into_iter()
                .enumerate()
                .fold(hand.index(), |parent, (at, position)| add(&mut drafts, name(at), parent, position));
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
    for ((bone, next), share) in bones {
        let is_plain = skeleton.parent(next) == Some(bone)
            && !skeleton.children(bone).iter().any(|&child| is_twist(&skeleton[child].name));
        if is_plain {
            let position = skeleton.rest_model().position(bone).lerp(skeleton.rest_model().position(next), share);
            add(&mut drafts, format!("{}Twist", skeleton[bone].name), bone.index(), position);
        }
    }
    ensure!(drafts.len() > skeleton.len(), "the figure has no long bone that lacks a twist bone");
    reshape(document, drafts).map(drop)
}

/// Any other node that has one of the new names gets "_old" after it.
pub(super) fn rename(document: &mut Document, naming: Naming) -> Result<()> {
    let plan = document.body_plan()?;
    ensure!(plan.is_person(), "those names are for a person, and the figure does not stand upright on two legs");
    let (names, mut joints) = (standard_names(&document.skeleton, &plan, naming), document.skeleton.to_joints());
    let mut taken: HashSet<_> = names.iter().map(|own| own.1.clone()).collect();
    let renamed: HashSet<_> = names.iter().map(|own| own.0.index()).collect();
    let clashing: Vec<_> =
        (0..joints.len()).filter(|at| !renamed.contains(at) && taken.contains(&joints[*at].name)).collect();
    taken.extend(joints.iter().map(|joint| joint.name.clone()));
    for at in clashing {
        while !taken.insert(joints[at].name.clone()) {
            joints[at].name += "_old";
        }
    }
    names.into_iter().for_each(|(joint, name)| joints[joint.index()].name = name);
    document.skeleton = Arc::new(Skeleton::new(joints)?);
    Ok(())
}
