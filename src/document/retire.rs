//! Taking out the old skeleton, once a new one moves the meshes.

use super::Document;
use super::reshape::{drafts_of, reshape};
use crate::clip::Property;
use crate::error::Result;
use crate::rigging::{Label, Term};
use crate::skeleton::{JointId, Skeleton};

/// For each node, whether it is a joint or has one below it.
pub(super) fn skeletal_nodes(skeleton: &Skeleton) -> Vec<bool> {
    let mut is_skeletal = vec![false; skeleton.len()];
    for node in skeleton.nodes().rev() {
        is_skeletal[node.index()] |= !skeleton[node].is_plain;
        if let Some(parent) = skeleton[node].parent.filter(|_| is_skeletal[node.index()]) {
            is_skeletal[parent.index()] = true;
        }
    }
    is_skeletal
}

/// For each old node, whether it stays a joint: a VRM's fingers, eyes and jaw, and springy chains, where the new
/// skeleton has nothing in their place.
fn kept_joints(old: &Document, heirs: &[Option<JointId>]) -> Vec<bool> {
    let (was, mut is_kept) = (&old.skeleton, vec![false; old.skeleton.len()]);
    let details =
        old.humanoid.0.iter().filter(|(bone, _)| matches!(Label::of(bone).term, Some(Term::Finger(_) | Term::Face)));
    details.map(|own| own.1).chain(old.physics.secondary.springs.keys()).for_each(|top| is_kept[top.index()] = true);
    for joint in was.joints() {
        let is_below_kept = was.parent(joint).is_some_and(|parent| is_kept[parent.index()]);
        is_kept[joint.index()] = (is_kept[joint.index()] || is_below_kept) && heirs[joint.index()].is_none();
    }
    is_kept
}

/// Removes the joints of `old`, which are plain nodes here at the same indices. What hung from them, such as a
/// socket, a camera or a collider, hangs from the joint that takes their place. So do the [`kept_joints`], with their
/// weights and their keys.
pub(super) fn retire_joints(document: &mut Document, old: &Document) -> Result<()> {
    let was = &old.skeleton;
    if was.base().is_none() {
        return Ok(());
    }
    let mut heirs = vec![None; was.len()];
    for (joint, source) in document.match_joints(old) {
        source.into_iter().for_each(|source| _ = heirs[source.index()].get_or_insert(joint));
    }
    let is_kept = kept_joints(old, &heirs);
    was.joints().filter(|joint| is_kept[joint.index()]).for_each(|joint| heirs[joint.index()] = Some(joint));
    let named = |bone: &str| document.skeleton.joints().find(|&joint| document.skeleton[joint].name == bone);
    let mut table: Vec<_> = old.humanoid.0.keys().filter_map(|bone| Some((bone.clone(), named(bone)?))).collect();
    for (bone, joint) in old.humanoid.0.iter().filter(|(bone, _)| named(bone).is_none()) {
        let heir = heirs[joint.index()].filter(|heir| table.iter().all(|known| known.1 != *heir));
        table.extend(heir.map(|heir| (bone.clone(), heir)));
    }
    document.humanoid.0 = table.into_iter().collect();
    for joint in was.joints() {
        let above = was.parent(joint).map_or(document.skeleton.base(), |parent| heirs[parent.index()]);
        heirs[joint.index()] = heirs[joint.index()].or(above);
    }

    document.spare_skins.retain(|skin| skin.joints.iter().all(|joint| was[*joint].is_plain));
    let (is_skeletal, mut drafts) = (skeletal_nodes(was), drafts_of(&document.skeleton));
    let (mut holds_mesh, mut is_bound) = (vec![false; drafts.len()], vec![false; drafts.len()]);
    document.all_parts().filter_map(|part| part.node).for_each(|node| holds_mesh[node.index()] = true);
    document.skins().flat_map(|skin| &skin.joints).for_each(|joint| is_bound[joint.index()] = true);
    let mut has_child = vec![false; drafts.len()];
    for node in was.nodes().rev() {
        if is_kept[node.index()] {
            drafts[node.index()].parent = was.parent(node).and_then(|parent| heirs[parent.index()]).map(JointId::index);
            continue;
        }
        let (at, draft) = (node.index(), &mut drafts[node.index()]);
        let is_needed = was[node].is_pinned || holds_mesh[at] || is_bound[at] || has_child[at];
        // A tip that only gave a bone its length goes with the bone.
        let is_tip = was[node].origin.is_none() && was.parent(node).is_some();
        draft.is_removed = !is_needed && (is_skeletal[at] || is_tip);
        let hangs_on_old = is_skeletal[at] || was[node].parent.is_some_and(|parent| is_skeletal[parent.index()]);
        if let Some(carrier) = was.carrier(node).filter(|_| hangs_on_old && !draft.is_removed) {
            draft.parent = heirs[carrier.index()].map(JointId::index).filter(|_| !holds_mesh[at]);
        }
        draft.parent.filter(|_| !draft.is_removed).into_iter().for_each(|parent| has_child[parent] = true);
    }
    // The new joints do what the old ones' keys did.
    for at in 0..document.clips.len() {
        let is_old = |joint: JointId| {
            is_skeletal.get(joint.index()) == Some(&true) && was.carrier(joint).is_some() && !is_kept[joint.index()]
        };
        document.clips.edit(at, |clip| {
            let seconds = clip.seconds();
            clip.tracks.retain(|track| track.property == Property::Morphs || !is_old(track.joint));
            clip.hold_until(&document.skeleton, seconds);
        });
    }
    was.joints()
        .filter(|joint| is_kept[joint.index()])
        .for_each(|joint| drafts[joint.index()].joint = was[joint].clone());
    let mut springs = old.physics.clone();
    springs.secondary.springs.retain(|top, _| is_kept[top.index()]);
    springs.secondary.spring_rigs.retain(|top, _| is_kept[top.index()]);
    (document.physics.secondary.springs, document.physics.secondary.spring_rigs) =
        (springs.secondary.springs, springs.secondary.spring_rigs);
    let ids = reshape(document, drafts)?;
    document.take_weights_of(old, |joint| ids[joint.index()].filter(|_| is_kept[joint.index()]));
    Ok(())
}
