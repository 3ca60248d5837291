//! Making a person's skeleton the one that an engine expects: whole, and with that engine's names.

use std::collections::HashSet;

use glam::Vec3;

use super::Document;
use super::details::add;
use super::reshape::{Draft, drafts_of, reshape};
use crate::body::BodyPlan;
use crate::error::{Result, ensure};
use crate::rigging::{Naming, standard_names};
use crate::skeleton::JointId;

/// Mixamo, Unreal and Godot all have the hips and three joints of the spine.
const SPINE_JOINTS: usize = 4;
/// A new neck is this share of the way from the chest to the head, and a new collar bone from the chest to the shoulder.
const NECK_SHARE: f32 = 0.8;
const COLLAR_SHARE: f32 = 0.35;

fn position(drafts: &[Draft], joint: JointId) -> Vec3 {
    drafts[joint.index()].model.translation.into()
}

/// Puts a new joint above `children`, if they all hang from one node. It rides on that, so every clip looks as it did.
fn insert_above(drafts: &mut Vec<Draft>, children: &[JointId], position: Vec3) -> Option<JointId> {
    let parent = drafts[children.first()?.index()].parent?;
    children.iter().all(|child| drafts[child.index()].parent == Some(parent)).then(|| {
        let new = add(drafts, String::new(), parent, position);
        children.iter().for_each(|child| drafts[child.index()].parent = Some(new));
        JointId::new(new)
    })
}

/// Splits the longest bone of the spine. Its last bone reaches from the chest to the neck and the shoulders.
fn split_spine(drafts: &mut Vec<Draft>, plan: &mut BodyPlan) -> Option<()> {
    let neck = plan.neck.first().or(plan.head.as_ref()).copied();
    let upper: Vec<_> = neck.into_iter().chain(plan.arms.iter().map(|arm| arm.root())).collect();
    let ends = plan.spine[1..].iter().map(|&joint| vec![joint]).chain([upper]);
    let bone = |(at, children): (usize, Vec<JointId>)| {
        let end = children.iter().map(|&child| position(drafts, child)).sum::<Vec3>() / children.len() as f32;
        (at, children, [position(drafts, plan.spine[at]), end])
    };
    let mut bones: Vec<_> = ends.enumerate().map(bone).collect();
    bones.sort_by(|a, b| b.2[0].distance(b.2[1]).total_cmp(&a.2[0].distance(a.2[1])));
    let (at, joint) = bones
        .into_iter()
        .find_map(|(at, children, [from, to])| Some((at, insert_above(drafts, &children, from.midpoint(to))?)))?;
    plan.spine.insert(at + 1, joint);
    Some(())
}

/// Adds the spine joints, the neck and the collar bones that are missing, to the drafts and to `plan`.
fn fill_gaps(drafts: &mut Vec<Draft>, plan: &mut BodyPlan) {
    while plan.spine.len() < SPINE_JOINTS && split_spine(drafts, plan).is_some() {}
    let chest = position(drafts, plan.chest());
    if let Some(head) = plan.head.filter(|_| plan.neck.is_empty()) {
        let neck = chest.lerp(position(drafts, head), NECK_SHARE);
        plan.neck.extend(insert_above(drafts, &[head], neck));
    }
    for arm in plan.arms.iter_mut().take(2).filter(|arm| arm.girdle.is_empty() && arm.bones.len() > 1) {
        let shoulder = position(drafts, arm.bones[0]);
        let middle = chest + (shoulder - chest).project_onto_normalized(plan.up);
        arm.girdle.extend(insert_above(drafts, &arm.bones[..1], middle.lerp(shoulder, COLLAR_SHARE)));
    }
}

/// Any other node that has one of the new names gets "_old" after it.
pub(super) fn conform(document: &mut Document, naming: Naming) -> Result<()> {
    let is_person = document.body_plan()?.is_person();
    ensure!(is_person, "those names are for a person, and the figure does not stand upright on two legs");
    if naming.root().is_some() {
        document.ensure_root_bone()?;
    }
    let (mut plan, skeleton, mut drafts) =
        (document.body_plan()?, document.skeleton.clone(), drafts_of(&document.skeleton));
    let root = crate::bake::root_bone(&skeleton, &plan).zip(naming.root().map(String::from));
    if naming != Naming::Vrm {
        fill_gaps(&mut drafts, &mut plan);
    }
    let names: Vec<_> = standard_names(&skeleton, &plan, naming).into_iter().chain(root).collect();
    let mut taken: HashSet<_> = names.iter().map(|own| own.1.clone()).collect();
    let renamed: HashSet<_> = names.iter().map(|own| own.0.index()).collect();
    let clashing: Vec<_> =
        (0..drafts.len()).filter(|at| !renamed.contains(at) && taken.contains(&drafts[*at].joint.name)).collect();
    taken.extend(drafts.iter().map(|draft| draft.joint.name.clone()));
    for at in clashing {
        while !taken.insert(drafts[at].joint.name.clone()) {
            drafts[at].joint.name += "_old";
        }
    }
    names.into_iter().for_each(|(joint, name)| drafts[joint.index()].joint.name = name);
    let ids = reshape(document, drafts)?;
    ids[skeleton.len()..].iter().flatten().for_each(|&joint| document.bindings().list_joint(joint));
    Ok(())
}
