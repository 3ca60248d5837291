//! Rebuilding the skeleton, with the meshes, skins, clips and settings following.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Affine3A;

use super::Document;
use super::rekey::Change;
use crate::error::{Result, ensure};
use crate::keys::Keying;
use crate::math::{Transform, safe_inverse};
use crate::skeleton::{Joint, JointId, Skeleton};
use crate::skin::{Binding, Skin, Weights};

/// Positions within this share of the skeleton's size differ only by rounding.
const SAME_POSITION: f32 = 1e-5;

/// A node of the skeleton to be. Those of the present skeleton come first, each at its own index.
#[derive(Debug, Clone)]
pub(super) struct Draft {
    /// Its parent and rest transform are ignored.
    pub joint: Joint,
    /// An index into the drafts.
    pub parent: Option<usize>,
    /// Its rest transform in model space.
    pub model: Affine3A,
    /// Whether unskinned meshes on it go where it goes. Otherwise every mesh stays put.
    pub carries_meshes: bool,
    /// Its keys go with it. No mesh or skin may refer to it.
    pub is_removed: bool,
}

impl Draft {
    pub fn new(joint: Joint, parent: Option<usize>, model: Affine3A) -> Self {
        Self { joint, parent, model, carries_meshes: false, is_removed: false }
    }
}

pub(super) fn drafts_of(skeleton: &Skeleton) -> Vec<Draft> {
    skeleton
        .nodes()
        .map(|n| Draft::new(skeleton[n].clone(), skeleton[n].parent.map(JointId::index), skeleton.rest_model()[n]))
        .collect()
}

/// Returns where each draft is in the new skeleton. Layers and pins follow their joints.
pub(super) fn reshape(document: &mut Document, drafts: Vec<Draft>) -> Result<Vec<Option<JointId>>> {
    ensure!(drafts.len() <= usize::from(u16::MAX), LimitExceeded: "the skeleton would pass the limit of {} joints", u16::MAX);
    let (old, order) = (document.skeleton.clone(), parents_first(&drafts)?);
    let mut ids = vec![None; drafts.len()];
    order.iter().enumerate().for_each(|(at, &draft)| ids[draft] = Some(JointId::new(at)));
    let above = |draft: &Draft| draft.parent.map_or(Affine3A::IDENTITY, |parent| drafts[parent].model);
    // For each old node whose local transform changes, the way from its old parent's space to its new one's.
    let mut changes = vec![None; old.len()];
    let mut joints = Vec::new();
    for &at in &order {
        let (draft, was) = (&drafts[at], (at < old.len()).then(|| JointId::new(at)));
        let mut joint = Joint { parent: draft.parent.and_then(|parent| ids[parent]), ..draft.joint.clone() };
        let local = safe_inverse(&above(draft)) * draft.model;
        let is_same =
            |was: JointId| old[was].rest.to_affine().abs_diff_eq(local, 1e-6 * (1.0 + local.translation.length()));
        if !was.is_some_and(is_same) {
            joint.rest = Transform::from_affine(local);
            if let Some(was) = was {
                changes[at] = Some(safe_inverse(&above(draft)) * old.rest_model().or_identity(old[was].parent));
                // Moved alone, it keeps its own axes exactly.
                if old[was].rest.to_affine().matrix3.abs_diff_eq(local.matrix3, 1e-6) {
                    joint.rest = Transform { translation: joint.rest.translation, ..old[was].rest };
                }
            }
        }
        joints.push(joint);
    }
    let new = Skeleton::new(joints)?;
    let id = |joint: JointId| ids[joint.index()].unwrap_or(JointId::new(0));
    // Rounding is no move. Shear is, where a local transform cannot hold it.
    let near = SAME_POSITION * old.bounds().size().max(new.bounds().size());
    let has_moved = |joint: JointId| {
        let (was, is) = (old.rest_model()[joint], new.rest_model()[id(joint)]);
        drafts[joint.index()].model != was
            || !was.translation.abs_diff_eq(is.translation, near)
            || !was.matrix3.abs_diff_eq(is.matrix3, SAME_POSITION * was.matrix3.x_axis.length())
    };
    let mut rigid_skins = HashMap::new();
    for part in document.all_parts_mut() {
        let is_left_behind = |&node: &JointId| has_moved(node) && !drafts[node.index()].carries_meshes;
        if let Some(node) = part.node.filter(|_| part.binding.is_none()).filter(is_left_behind) {
            let skin = rigid_skins.entry(node).or_insert_with(|| Arc::new(rigid_skin(&old, node, &ids))).clone();
            part.binding = Some(Binding { skin, weights: Arc::new(Weights::new(part.mesh.positions.len(), 1)) });
        }
        (part.node, part.lod_of) = (part.node.map(id), part.lod_of.map(id));
    }
    document.bindings().change_skins(|skin| {
        let rebound = |(&joint, &unbind): (&JointId, &Affine3A)| match has_moved(joint) {
            true => (id(joint), safe_inverse(&new.rest_model()[id(joint)]) * old.rest_model()[joint] * unbind),
            false => (id(joint), unbind),
        };
        let (joints, inverse_binds) = skin.joints.iter().zip(&skin.inverse_binds).map(rebound).unzip();
        Some(Skin { joints, inverse_binds, origin: skin.origin })
    });
    let change = Change { old: &old, new: &new, ids: &ids, spaces: &changes };
    let is_affected = |joint: JointId| ids[joint.index()] != Some(joint) || changes[joint.index()].is_some();
    for at in 0..document.clips.len() {
        if document.clips[at].is_layered() || document.clips[at].joints().any(is_affected) {
            document.clips.edit(at, |clip| change.carry(clip))?;
        }
    }
    document.physics.renumber(|joint| ids[joint.index()]);
    document.humanoid.renumber(|joint| ids[joint.index()]);
    document.skeleton = Arc::new(new);
    Ok(ids)
}

/// A skin that holds a mesh where `node` has it. It lists the other joints of that tree too, since engines take a
/// skin's joints for the whole skeleton.
fn rigid_skin(skeleton: &Skeleton, node: JointId, ids: &[Option<JointId>]) -> Skin {
    let mut tops = Vec::<JointId>::new();
    skeleton.nodes().for_each(|own| tops.push(skeleton[own].parent.map_or(own, |parent| tops[parent.index()])));
    let is_other =
        |&joint: &JointId| joint != node && tops[joint.index()] == tops[node.index()] && ids[joint.index()].is_some();
    let rest = skeleton.rest_model();
    let others = skeleton.joints().filter(is_other).map(|joint| (joint, safe_inverse(&rest[joint]) * rest[node]));
    let (joints, inverse_binds) = std::iter::once((node, Affine3A::IDENTITY)).chain(others).unzip();
    Skin { joints, inverse_binds, origin: None }
}

/// The drafts that stay, in their own order as far as that puts parents first.
fn parents_first(drafts: &[Draft]) -> Result<Vec<usize>> {
    let (mut order, mut is_placed) = (Vec::new(), vec![false; drafts.len()]);
    for at in (0..drafts.len()).filter(|&at| !drafts[at].is_removed) {
        let upward = std::iter::successors(Some(at), |&below| drafts[below].parent);
        let waiting: Vec<_> = upward.take_while(|&above| !is_placed[above]).take(drafts.len() + 1).collect();
        ensure!(waiting.len() <= drafts.len(), "a joint cannot hang from itself or from a joint below it");
        waiting.iter().for_each(|&node| is_placed[node] = true);
        order.extend(waiting.into_iter().rev());
    }
    Ok(order)
}
