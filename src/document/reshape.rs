//! Rebuilding the skeleton, with the meshes, skins, clips and settings following.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};

use super::Document;
use crate::clip::{Property, Track};
use crate::error::{Result, ensure};
use crate::math::{Transform, safe_inverse};
use crate::skeleton::{Joint, JointId, Skeleton};
use crate::skin::{Binding, Skin, Weights};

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
    /// Nothing may refer to a removed node.
    pub is_removed: bool,
}

impl Draft {
    pub fn new(joint: Joint, parent: Option<usize>, model: Affine3A) -> Self {
        Self { joint, parent, model, carries_meshes: false, is_removed: false }
    }
}

impl Document {
    pub(super) fn drafts(&self) -> Vec<Draft> {
        let skeleton = &self.skeleton;
        skeleton
            .nodes()
            .map(|n| Draft::new(skeleton[n].clone(), skeleton[n].parent.map(JointId::index), skeleton.rest_model()[n]))
            .collect()
    }

    /// Returns where each draft is in the new skeleton.
    pub(super) fn reshape(&mut self, drafts: Vec<Draft>) -> Result<Vec<Option<JointId>>> {
        ensure!(drafts.len() <= usize::from(u16::MAX), "the skeleton would pass the limit of {} joints", u16::MAX);
        let (old, order) = (self.skeleton.clone(), parents_first(&drafts)?);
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
        let has_moved = |joint: JointId| drafts[joint.index()].model != old.rest_model()[joint];
        let rebound = |joint: JointId, unbind: Affine3A| match has_moved(joint) {
            true => safe_inverse(&new.rest_model()[id(joint)]) * old.rest_model()[joint] * unbind,
            false => unbind,
        };
        for part in &mut self.parts {
            if let Some(node) =
                part.node.filter(|&n| part.binding.is_none() && has_moved(n) && !drafts[n.index()].carries_meshes)
            {
                let skin = Arc::new(Skin { joints: vec![node], inverse_binds: vec![Affine3A::IDENTITY] });
                part.binding = Some(Binding { skin, weights: Arc::new(Weights::new(part.mesh.positions.len(), 1)) });
            }
            part.node = part.node.map(id);
            if let Some(Binding { skin, .. }) = &mut part.binding {
                let slots = skin.joints.iter().zip(&skin.inverse_binds);
                let (joints, inverse_binds) =
                    slots.map(|(&joint, &unbind)| (id(joint), rebound(joint, unbind))).unzip();
                *skin = Arc::new(Skin { joints, inverse_binds });
            }
        }
        for clip in &mut self.clips {
            if clip.tracks.iter().any(|track| id(track.joint) != track.joint || changes[track.joint.index()].is_some())
            {
                for track in &mut Arc::make_mut(clip).tracks {
                    let (before, after) = (&old[track.joint].rest, &new[id(track.joint)].rest);
                    changes[track.joint.index()].iter().for_each(|change| follow(track, change, before, after));
                    track.joint = id(track.joint);
                }
            }
        }
        self.physics.renumber(|joint| ids[joint.index()]);
        self.skeleton = Arc::new(new);
        Ok(ids)
    }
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

/// Keeps each key as far from the new rest transform as it was from the old.
fn follow(track: &mut Track, change: &Affine3A, before: &Transform, after: &Transform) {
    let (rows, width) = (track.rows(), track.width());
    for (row, value) in track.values.chunks_exact_mut(width).enumerate() {
        match track.property {
            Property::Translation if row % rows == rows / 2 => {
                (change.transform_vector3(Vec3::from_slice(value) - before.translation) + after.translation)
                    .write_to_slice(value);
            }
            Property::Translation => change.transform_vector3(Vec3::from_slice(value)).write_to_slice(value),
            Property::Rotation if before.rotation != after.rotation => {
                (after.rotation * before.rotation.inverse() * Quat::from_slice(value)).write_to_slice(value);
            }
            Property::Scale if before.scale.abs().min_element() > 0.0 => {
                (Vec3::from_slice(value) * after.scale / before.scale).write_to_slice(value)
            }
            _ => {}
        }
    }
}
