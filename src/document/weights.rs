//! Changing weights in place: the brush, and what follows a joint being added or deleted.

use std::sync::Arc;

use glam::Vec3;

use super::Document;
use crate::error::{Result, ensure};
use crate::math::geometry::smoothstep;
use crate::math::{Mirror, safe_inverse};
use crate::skeleton::{JointId, Pose, Skeleton};
use crate::skin::{Part, Skinning};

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

/// Gives `change` each chosen vertex's slots and weights, with the slots of `joints`, which are
/// added to the skin if it lacks them.
fn rewrite<const N: usize>(
    skeleton: &Skeleton,
    part: &mut Part,
    joints: [JointId; N],
    vertices: impl Iterator<Item = (usize, f32)>,
    change: impl Fn(&mut Vec<(u16, f32)>, [u16; N], f32),
) {
    let mut vertices = vertices.peekable();
    let (Some(binding), Some(&(first, _))) = (&mut part.binding, vertices.peek()) else { return };
    // A new joint is bound so that, at rest, it leaves these vertices where their own joints do.
    let near = binding.weights.of(first).next().map_or(0, |heaviest| heaviest.0);
    let to_model = skeleton.rest_model()[binding.skin.joints[near]] * binding.skin.inverse_binds[near];
    let slots = joints.map(|joint| {
        binding.skin.joints.iter().position(|&known| known == joint).unwrap_or_else(|| {
            let skin = Arc::make_mut(&mut binding.skin);
            skin.joints.push(joint);
            skin.inverse_binds.push(safe_inverse(&skeleton.rest_model()[joint]) * to_model);
            skin.joints.len() - 1
        }) as u16
    });
    let weights = Arc::make_mut(&mut binding.weights);
    weights.make_room(4);
    // All of them are saved afresh, and so scaled.
    weights.unbalanced.clear();
    for (vertex, amount) in vertices {
        let mut influences: Vec<_> = weights.of(vertex).map(|(slot, weight)| (slot as u16, weight)).collect();
        change(&mut influences, slots, amount);
        weights.set(vertex, &mut influences);
    }
}

fn weight_of(skeleton: &Skeleton, part: &Part, vertex: usize, joint: JointId) -> f32 {
    part.influences(skeleton, vertex).filter(|influence| influence.0 == joint).map(|influence| influence.1).sum()
}

impl Document {
    fn positions(&self, pose: &Pose) -> Vec<Vec<Vec3>> {
        let model = self.skeleton.model_pose(pose);
        self.parts.iter().map(|part| part.deform(&self.skeleton, pose, &model, Skinning::Linear).positions).collect()
    }

    /// Moves a `share`, by rest place, of each vertex's weight from one joint to another.
    pub(super) fn hand_over(&mut self, from: JointId, to: JointId, share: impl Fn(Vec3) -> f32) {
        let places = self.positions(self.skeleton.rest());
        for (part, places) in self.parts.iter_mut().zip(places) {
            let moved = |(vertex, place)| (vertex, weight_of(&self.skeleton, part, vertex, from) * share(place));
            let moved: Vec<_> = places.into_iter().enumerate().map(moved).filter(|moved| moved.1 > 0.0).collect();
            rewrite(&self.skeleton, part, [from, to], moved.into_iter(), |influences, [from, to], amount| {
                influences.extend([(from, -amount), (to, amount)]);
            });
        }
    }

    /// Gives all of a joint's weight to `heir`, and takes it out of every skin. With no heir the
    /// meshes are no longer skinned.
    pub(super) fn drop_from_skins(&mut self, joint: JointId, heir: Option<JointId>) -> Result<()> {
        let Some(heir) = heir else {
            let is_in_place = |part: &Part| {
                let held = self.skeleton.rest_model().or_identity(part.node);
                part.bind_to_rest(&self.skeleton).is_ok_and(|bound| bound.abs_diff_eq(held, 1e-4))
            };
            ensure!(self.parts.iter().all(is_in_place), "the mesh is held in place by its last joint, which must stay");
            self.parts.iter_mut().for_each(|part| part.binding = None);
            return Ok(());
        };
        self.hand_over(joint, heir, |_| 1.0);
        for binding in self.parts.iter_mut().filter_map(|part| part.binding.as_mut()) {
            while let Some(slot) = binding.skin.joints.iter().position(|&known| known == joint) {
                let skin = Arc::make_mut(&mut binding.skin);
                skin.joints.remove(slot);
                skin.inverse_binds.remove(slot);
                Arc::make_mut(&mut binding.weights).remove_slot(slot);
            }
        }
        Ok(())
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
        let pairs = posed.iter().flatten().zip(rest.iter().flatten());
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
        let skeleton = &self.skeleton;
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
                let near = around.iter().step_by(around.len().div_ceil(MAX_AVERAGED));
                let near = near.map(|&(other, weight)| {
                    ((-6.0 * other.distance_squared(place) / dab.radius.powi(2)).exp(), weight)
                });
                let (sum, total) = near
                    .fold((0.0, 0.0), |(sum, total), (nearness, weight)| (sum + nearness * weight, total + nearness));
                sum / total
            }
        };
        // Weight that is taken from a vertex's only joint has to go somewhere.
        let heir = skeleton.parent(dab.joint).or(skeleton.children(dab.joint).first().copied()).unwrap_or(dab.joint);
        for (at, part) in self.parts.iter_mut().enumerate() {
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
            rewrite(skeleton, part, [dab.joint, heir], painted.into_iter(), |influences, [own, heir], weight| {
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
