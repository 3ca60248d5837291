//! Changing skins. Parts that share a skin go on sharing it: a glTF gives all primitives of a node one skin.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use glam::{Affine3A, Vec3};

use crate::error::Result;
use crate::math::safe_inverse;
use crate::mesh::Nearest;
use crate::progress::Progress;
use crate::rigging;
use crate::skeleton::{JointId, Pose, Skeleton};
use crate::skin::{Binding, Part, Skin, Skinning, Weights};

/// What every engine plays.
const MAX_INFLUENCES: usize = 4;

impl Skin {
    pub(super) fn slot_of(&self, joint: JointId) -> Option<usize> {
        self.joints.iter().position(|&known| known == joint)
    }

    /// A copy with `joint` in it, bound so that at rest it leaves vertices where the joint in slot `like` does.
    pub(super) fn with_joint(&self, skeleton: &Skeleton, joint: JointId, like: usize) -> Option<Self> {
        let (rest, mut skin) = (skeleton.rest_model(), self.slot_of(joint).is_none().then(|| self.clone())?);
        skin.joints.push(joint);
        skin.inverse_binds.push(safe_inverse(&rest[joint]) * rest[self.joints[like]] * self.inverse_binds[like]);
        Some(skin)
    }
}

pub(super) fn rest_positions(skeleton: &Skeleton, part: &Part) -> Vec<Vec3> {
    part.deform(skeleton, skeleton.rest(), skeleton.rest_model(), Skinning::Linear).positions
}

/// A document's meshes and skins, lent out with a skeleton that cannot change.
pub(super) struct Bindings<'a> {
    pub skeleton: &'a Skeleton,
    pub parts: &'a mut [Part],
    pub unshown: &'a mut [Part],
    pub spare_skins: &'a mut Vec<Arc<Skin>>,
}

impl Bindings<'_> {
    /// The shown parts, and then the others.
    pub fn all_parts(&self) -> impl Iterator<Item = &Part> {
        self.parts.iter().chain(&*self.unshown)
    }

    pub fn all_parts_mut(&mut self) -> impl Iterator<Item = &mut Part> {
        self.parts.iter_mut().chain(&mut *self.unshown)
    }

    fn is_bound(&self, joint: JointId) -> bool {
        let skins = self.all_parts().flat_map(|part| &part.binding).map(|binding| &binding.skin);
        skins.chain(&*self.spare_skins).any(|skin| skin.slot_of(joint).is_some())
    }

    /// Of all parts, the shown ones first.
    pub fn positions(&self, pose: &Pose) -> Vec<Vec<Vec3>> {
        let model = self.skeleton.model_pose(pose);
        self.all_parts().map(|part| part.deform(self.skeleton, pose, &model, Skinning::Linear).positions).collect()
    }

    /// Moves a `share`, by rest position, of each vertex's weight from one joint to another. No vertex moves at rest.
    pub fn hand_over(&mut self, from: JointId, to: JointId, share: impl Fn(Vec3) -> f32) {
        let (skeleton, positions) = (self.skeleton, self.positions(self.skeleton.rest()));
        self.change_skins(|skin| skin.with_joint(skeleton, to, skin.slot_of(from)?));
        for (part, positions) in self.all_parts_mut().zip(positions) {
            // A fifth influence would push out one of the artist's, so a full vertex gives all of the weight or none.
            let fitted =
                |vertex, share: f32| if part.slots(vertex).count() < MAX_INFLUENCES { share } else { share.round() };
            let moved =
                |(vertex, position)| (vertex, slot_weight(part, vertex, from) * fitted(vertex, share(position)));
            let moved: Vec<_> = positions.into_iter().enumerate().map(moved).filter(|moved| moved.1 > 0.0).collect();
            if !moved.is_empty() {
                let before = part.clone();
                rewrite(part, [from, to], moved, |influences, [from, to], amount| {
                    influences.extend([(from, -amount), (to, amount)]);
                });
                part.keep_rest_shape(&before, skeleton);
            }
        }
    }

    /// Lists `joint` in every skin that has a joint above it, or for a root one below it. No vertex follows it yet.
    pub fn list_joint(&mut self, joint: JointId) {
        let skeleton = self.skeleton;
        self.change_skins(|skin| {
            let above = skeleton.ancestry(joint).skip(1).find_map(|above| skin.slot_of(above));
            let below = || skin.joints.iter().position(|&own| skeleton.ancestry(own).any(|above| above == joint));
            skin.with_joint(skeleton, joint, above.or_else(below)?)
        });
    }

    /// Gives the joints that `is_taken` the weights that they have in `donors`, which are the same meshes on the same
    /// skeleton. Each vertex's other weights shrink to make room.
    pub fn take_weights(&mut self, donors: &[Part], is_taken: &[bool]) {
        let skeleton = self.skeleton;
        skeleton.joints().filter(|joint| is_taken[joint.index()]).for_each(|joint| self.list_joint(joint));
        for (part, donor) in self.all_parts_mut().zip(donors).filter(|pair| pair.1.binding.is_some()) {
            let before = part.clone();
            let Some(Binding { skin, weights }) = &mut part.binding else { continue };
            for vertex in 0..weights.vertices() {
                let taken = donor.influences(skeleton, vertex).filter(|own| is_taken[own.0.index()]);
                let mut influences: Vec<_> =
                    taken.filter_map(|(joint, weight)| Some((skin.slot_of(joint)? as u16, weight))).collect();
                let left = 1.0 - influences.iter().map(|own| own.1).sum::<f32>();
                if !influences.is_empty() {
                    influences.extend(weights.of(vertex).map(|(slot, weight)| (slot as u16, weight * left)));
                    Arc::make_mut(weights).make_room(MAX_INFLUENCES);
                    Arc::make_mut(weights).set(vertex, &mut influences);
                }
            }
            part.keep_rest_shape(&before, skeleton);
        }
    }

    /// Gives all of a joint's weight to `heir`, and takes it out of every skin. With no heir the
    /// meshes are no longer skinned.
    pub fn drop_joint(&mut self, joint: JointId, heir: Option<JointId>) {
        let skeleton = self.skeleton;
        // A file may list a joint twice.
        while self.is_bound(joint) {
            heir.into_iter().for_each(|heir| self.hand_over(joint, heir, |_| 1.0));
            for part in self.all_parts_mut() {
                let Some(slot) = part.binding.as_ref().and_then(|binding| binding.skin.slot_of(joint)) else {
                    continue;
                };
                let before = part.clone();
                part.binding.take_if(|_| heir.is_none());
                match &mut part.binding {
                    Some(binding) => Arc::make_mut(&mut binding.weights).remove_slot(slot),
                    None => part.keep_rest_shape(&before, skeleton),
                }
            }
            self.change_skins(|skin| {
                let (slot, mut skin) = (skin.slot_of(joint)?, (**skin).clone());
                skin.joints.remove(slot);
                skin.inverse_binds.remove(slot);
                Some(skin)
            });
        }
    }

    /// Replaces each skin that `change` gives another for. It is asked once about each.
    pub fn change_skins(&mut self, mut change: impl FnMut(&Arc<Skin>) -> Option<Skin>) {
        let mut changed = HashMap::new();
        let bindings = self.parts.iter_mut().chain(&mut *self.unshown).flat_map(|part| &mut part.binding);
        for skin in bindings.map(|binding| &mut binding.skin).chain(&mut *self.spare_skins) {
            // The old skin is held too, so that no new one gets its address.
            let (_, new) =
                changed.entry(Arc::as_ptr(skin)).or_insert_with(|| (skin.clone(), change(skin).map(Arc::new)));
            new.iter().for_each(|new| *skin = new.clone());
        }
        self.spare_skins.retain(|skin| !skin.joints.is_empty());
    }

    /// For each unshown part, whether it belongs to this figure, and not to scenery or to another in the same file.
    pub fn companions(&self) -> Vec<bool> {
        let nodes: BTreeSet<_> = self.parts.iter().filter_map(|part| part.node).collect();
        let bound: BTreeSet<_> =
            self.parts.iter().flat_map(|part| &part.binding).flat_map(|b| &b.skin.joints).collect();
        let is_ours = |joint: &JointId| bound.contains(joint) || !self.skeleton[*joint].is_plain;
        let belongs = |part: &Part| {
            part.lod_of.or(part.node).is_some_and(|node| nodes.contains(&node))
                || part.binding.as_ref().is_some_and(|binding| binding.skin.joints.iter().any(is_ours))
        };
        self.unshown.iter().map(belongs).collect()
    }

    /// Skins every mesh to the skeleton with automatic weights, in place of any that it had.
    /// The meshes stay where they are. Returns what had to be guessed.
    pub fn auto_weight(&mut self, is_helper: &[bool], progress: &Progress) -> Result<Vec<String>> {
        let (mut weights, notes) = rigging::auto_weight(self.skeleton, is_helper, self.parts, progress)?;
        let (skeleton, companions) = (self.skeleton, self.companions());
        let unshown = self.unshown.iter_mut().zip(companions).filter_map(|(part, belongs)| belongs.then_some(part));
        let mut unshown: Vec<_> = unshown.collect();
        // A level of detail stands where the node that it replaces hangs.
        for part in unshown.iter_mut().filter(|part| part.binding.is_none()) {
            if let Some(parent) = part.lod_of.and_then(|node| skeleton[node].parent) {
                let inverse_binds = vec![part.bind_to_rest(skeleton)];
                let skin = Arc::new(Skin { joints: vec![parent], inverse_binds, origin: None });
                part.binding = Some(Binding { skin, weights: Arc::new(Weights::new(part.mesh.positions.len(), 1)) });
            }
        }
        let transferred = transfer_weights(skeleton, self.parts, &weights, &unshown);
        weights.extend(transferred);

        let (mut of_old, mut of_rigid) = (HashMap::new(), HashMap::new());
        for (part, weights) in self.parts.iter_mut().chain(unshown).zip(weights) {
            let (before, to_model) = (part.clone(), part.bind_to_rest(skeleton));
            let new = |origin| Arc::new(Skin { origin, ..Skin::at_rest(skeleton, to_model) });
            let skin = match before.binding.as_ref().map(|old| &old.skin).filter(|old| old.origin.is_some()) {
                Some(old) => of_old.entry(old.origin).or_insert_with(|| new(old.origin)),
                None => of_rigid.entry(grouping(&before, to_model)).or_insert_with(|| new(None)),
            };
            part.binding = Some(Binding { skin: skin.clone(), weights: Arc::new(weights) });
            part.keep_rest_shape(&before, skeleton);
        }
        Ok(notes)
    }
}

/// Equal for the parts that get one new skin: those that shared one, and unskinned ones in one space.
fn grouping(part: &Part, to_model: Affine3A) -> (usize, [u32; 12]) {
    match &part.binding {
        Some(binding) => (Arc::as_ptr(&binding.skin).addr(), [0; 12]),
        None => (0, to_model.to_cols_array().map(f32::to_bits)),
    }
}

/// Gives each vertex of `others` the `weights` of the nearest vertex of `parts`.
fn transfer_weights(skeleton: &Skeleton, parts: &[Part], weights: &[Weights], others: &[&mut Part]) -> Vec<Weights> {
    if others.is_empty() {
        return Vec::new();
    }
    let nearest = Nearest::new(parts.iter().flat_map(|part| rest_positions(skeleton, part)));
    let sources: Vec<_> = weights.iter().flat_map(|own| (0..own.vertices()).map(move |vertex| (own, vertex))).collect();
    let transfer = |part: &&mut Part| {
        let mut weights = Weights::new(part.mesh.positions.len(), MAX_INFLUENCES);
        for (vertex, position) in rest_positions(skeleton, part).into_iter().enumerate() {
            let (source, at) = sources[nearest.to(position).unwrap_or(0)];
            weights.set(vertex, &mut source.of(at).map(|(slot, share)| (slot as u16, share)).collect::<Vec<_>>());
        }
        weights
    };
    others.iter().map(transfer).collect()
}

/// Gives `change` each chosen vertex's slots and weights, with the slots of `joints`, which the skin must have.
pub(super) fn rewrite(
    part: &mut Part,
    joints: [JointId; 2],
    vertices: Vec<(usize, f32)>,
    change: impl Fn(&mut Vec<(u16, f32)>, [u16; 2], f32),
) {
    let Some(binding) = part.binding.as_mut().filter(|_| !vertices.is_empty()) else { return };
    let [Some(first), Some(second)] = joints.map(|joint| binding.skin.slot_of(joint)) else { return };
    let weights = Arc::make_mut(&mut binding.weights);
    weights.make_room(MAX_INFLUENCES);
    // All of them are saved afresh, and so scaled.
    weights.unbalanced.clear();
    weights.not_numbers.clear();
    for (vertex, amount) in vertices {
        let mut influences: Vec<_> = weights.of(vertex).map(|(slot, weight)| (slot as u16, weight)).collect();
        change(&mut influences, [first as u16, second as u16], amount);
        weights.set(vertex, &mut influences);
    }
}

/// The weight of the slot that holds `joint` itself.
fn slot_weight(part: &Part, vertex: usize, joint: JointId) -> f32 {
    let own = |binding: &Binding| -> f32 {
        binding.weights.of(vertex).filter(|pair| binding.skin.joints[pair.0] == joint).map(|pair| pair.1).sum()
    };
    part.binding.as_ref().map_or(0.0, own)
}
