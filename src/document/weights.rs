//! Changing weights in place: the brush, and what follows a joint being added or deleted.

use std::sync::Arc;

use glam::Vec3;

use super::Document;
use crate::error::{Result, ensure};
use crate::math::Mirror;
use crate::math::geometry::smoothstep;
use crate::skeleton::{JointId, Pose, Skeleton};
use crate::skin::{Binding, Part, Skin, Skinning};

/// Smoothing averages this many vertices at most.
const MAX_AVERAGED: usize = 400;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Brush {
    Add,
    Subtract,
    Smooth,
}

/// One touch of the weight brush.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Dab {
    pub joint: JointId,
    pub brush: Brush,
    /// On the posed mesh, in model space.
    pub centre: Vec3,
    pub radius: f32,
    /// From 0 to 1.
    pub strength: f32,
    pub is_mirrored: bool,
}

/// Gives `change` each chosen vertex's slots and weights, with the slots of `joints`, which the skin must have.
fn rewrite(
    part: &mut Part,
    joints: [JointId; 2],
    vertices: Vec<(usize, f32)>,
    change: impl Fn(&mut Vec<(u16, f32)>, [u16; 2], f32),
) {
    let Some(binding) = part.binding.as_mut().filter(|_| !vertices.is_empty()) else { return };
    let [Some(first), Some(second)] = joints.map(|joint| binding.skin.slot_of(joint)) else { return };
    let weights = Arc::make_mut(&mut binding.weights);
    weights.make_room(4);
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

fn weight_of(skeleton: &Skeleton, part: &Part, vertex: usize, joint: JointId) -> f32 {
    part.influences(skeleton, vertex).filter(|influence| influence.0 == joint).map(|influence| influence.1).sum()
}

impl Document {
    /// Of all parts, the shown ones first.
    fn positions(&self, pose: &Pose) -> Vec<Vec<Vec3>> {
        let model = self.skeleton.model_pose(pose);
        self.all_parts().map(|part| part.deform(&self.skeleton, pose, &model, Skinning::Linear).positions).collect()
    }

    /// Moves a `share`, by rest place, of each vertex's weight from one joint to another. No vertex moves at rest.
    pub(super) fn hand_over(&mut self, from: JointId, to: JointId, share: impl Fn(Vec3) -> f32) {
        let (skeleton, places) = (self.skeleton.clone(), self.positions(self.skeleton.rest()));
        self.change_skins(|skin| skin.with_joint(&skeleton, to, skin.slot_of(from)?));
        for (part, places) in self.all_parts_mut().zip(places) {
            let moved = |(vertex, place)| (vertex, slot_weight(part, vertex, from) * share(place));
            let moved: Vec<_> = places.into_iter().enumerate().map(moved).filter(|moved| moved.1 > 0.0).collect();
            if !moved.is_empty() {
                let before = part.clone();
                rewrite(part, [from, to], moved, |influences, [from, to], amount| {
                    influences.extend([(from, -amount), (to, amount)]);
                });
                part.keep_rest_shape(&before, &skeleton);
            }
        }
    }

    /// Gives all of a joint's weight to `heir`, and takes it out of every skin. With no heir the
    /// meshes are no longer skinned.
    pub(super) fn drop_from_skins(&mut self, joint: JointId, heir: Option<JointId>) {
        let skeleton = self.skeleton.clone();
        // A file may list a joint twice.
        while self.skins().any(|skin| skin.slot_of(joint).is_some()) {
            heir.into_iter().for_each(|heir| self.hand_over(joint, heir, |_| 1.0));
            for part in self.all_parts_mut() {
                let Some(slot) = part.binding.as_ref().and_then(|binding| binding.skin.slot_of(joint)) else {
                    continue;
                };
                let before = part.clone();
                part.binding.take_if(|_| heir.is_none());
                match &mut part.binding {
                    Some(binding) => Arc::make_mut(&mut binding.weights).remove_slot(slot),
                    None => part.keep_rest_shape(&before, &skeleton),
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

    /// Paints on the mesh as it is in `pose`.
    pub(crate) fn paint(&mut self, dab: &Dab, pose: &Pose, mirror: Option<&Mirror>) -> Result<()> {
        ensure!(
            dab.centre.is_finite() && dab.radius > 0.0 && (0.0..=1.0).contains(&dab.strength),
            "the brush needs a radius above 0 and a strength from 0 to 1"
        );
        ensure!(
            self.parts.iter().any(|part| part.binding.is_some()),
            "the mesh has no weights to paint yet: compute them first"
        );
        let (posed, rest) = (self.positions(pose), self.positions(self.skeleton.rest()));
        self.dab(dab, &posed);
        let pairs = posed[..self.parts.len()].iter().flatten().zip(rest.iter().flatten());
        let under = pairs.min_by(|a, b| a.0.distance_squared(dab.centre).total_cmp(&b.0.distance_squared(dab.centre)));
        if let Some((mirror, (posed, at_rest))) = mirror.zip(under) {
            // The pose may be lopsided, so the other side is found at rest.
            let centre = mirror.point(*at_rest + (dab.centre - *posed));
            if let Some(joint) = self.twin(dab.joint, mirror) {
                self.dab(&Dab { joint, centre, ..*dab }, &rest);
            }
        }
        self.has_automatic_weights = false;
        Ok(())
    }

    /// The result depends only on a vertex's place and weights, so seams never tear.
    fn dab(&mut self, dab: &Dab, places: &[Vec<Vec3>]) {
        let skeleton = &self.skeleton.clone();
        let under = |part: usize| {
            places[part].iter().copied().enumerate().filter(|(_, place)| place.distance(dab.centre) < dab.radius)
        };
        let mut around = Vec::new();
        for (at, part) in self.parts.iter().enumerate().filter(|_| dab.brush == Brush::Smooth) {
            around.extend(under(at).map(|(vertex, place)| (place, weight_of(skeleton, part, vertex, dab.joint))));
        }
        let goal = |place: Vec3| match dab.brush {
            Brush::Add => 1.0,
            Brush::Subtract => 0.0,
            Brush::Smooth => {
                let near = around.iter().step_by(around.len().div_ceil(MAX_AVERAGED).max(1));
                let near = near.map(|&(other, weight)| {
                    ((-6.0 * other.distance_squared(place) / dab.radius.powi(2)).exp(), weight)
                });
                let (sum, total) = near
                    .fold((0.0, 0.0), |(sum, total), (nearness, weight)| (sum + nearness * weight, total + nearness));
                if total > 0.0 { sum / total } else { 0.0 }
            }
        };
        // Weight that is taken from a vertex's only joint has to go somewhere.
        let heir = skeleton.parent(dab.joint).or(skeleton.children(dab.joint).first().copied()).unwrap_or(dab.joint);
        let is_ours = [vec![true; self.parts.len()], self.companions()].concat();
        for at in (0..places.len()).filter(|&at| is_ours[at]) {
            for joint in [dab.joint, heir] {
                let binding = self.all_parts().nth(at).and_then(|part| part.binding.clone());
                if let Some((binding, (vertex, _))) = binding.zip(under(at).next()) {
                    let like = binding.weights.of(vertex).next().map_or(0, |heaviest| heaviest.0);
                    let is_own = |skin: &Arc<Skin>| Arc::ptr_eq(skin, &binding.skin);
                    self.change_skins(|skin| is_own(skin).then(|| skin.with_joint(skeleton, joint, like))?);
                }
            }
            let Some(part) = self.all_parts_mut().nth(at) else { continue };
            let painted = |(vertex, place): (usize, Vec3)| {
                let weight = weight_of(skeleton, part, vertex, dab.joint);
                (
                    vertex,
                    weight
                        + (goal(place) - weight)
                            * dab.strength
                            * smoothstep(1.0 - place.distance(dab.centre) / dab.radius),
                )
            };
            let painted: Vec<_> = under(at).map(painted).collect();
            rewrite(part, [dab.joint, heir], painted, |influences, [own, heir], weight| {
                influences.retain(|influence| influence.0 != own);
                if influences.is_empty() {
                    influences.push((heir, 1.0));
                }
                let others: f32 = influences.iter().map(|influence| influence.1).sum();
                influences.iter_mut().for_each(|influence| influence.1 *= (1.0 - weight) / others);
                influences.push((own, weight));
            });
        }
    }
}
