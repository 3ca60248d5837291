//! Completing half a rig: weights for a skeleton that has none, bones for limbs that have none, and a joint for a mesh that
//! hangs from none. The artist's joints, weights and clips stay.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;

use super::Document;
use super::details::add;
use super::reshape::{drafts_of, reshape};
use super::skins::rest_positions;
use crate::body::{BodyPart, BodyPlan, Limb};
use crate::error::{Result, counted};
use crate::keys::Keying;
use crate::math::Bounds;
use crate::math::geometry::along_segment;
use crate::mesh::{Mesh, Nearest};
use crate::progress::Progress;
use crate::rigging::{self, skinned_joints};
use crate::settings::Correction;
use crate::skeleton::{JointId, Skeleton};
use crate::skin::{Binding, Part, Skin, Surface, Weights};

/// A skeleton of at least so many joints has no weights if no more than the second number carry the body.
const MIN_JOINTS: usize = 6;
const MAX_CARRIERS: usize = 2;
/// The body is the meshes that have this share of the size of all.
const BODY_SIZE: f32 = 0.6;
/// A skeleton is the mesh's own if this share of its joints are in the mesh's box.
const MIN_INSIDE: f32 = 0.7;
/// A loose mesh is worn or held if it is within this share of the figure's size of the figure's skin, and further than that from the floor.
const TOUCHING: f32 = 0.03;
/// Only so many vertices of a mesh are compared.
const SAMPLES: usize = 2000;
/// Limbs are taken from a fresh skeleton only if it scores this much.
const MIN_FIT: f32 = 0.8;
/// A joint is a limb's own if this share of its vertices are that limb's.
const MIN_DEVOTION: f32 = 0.6;
/// A real limb's skin lies all round its bones: its mean offset from them is under this share of its mean distance.
const MAX_LOPSIDEDNESS: f32 = 0.45;

fn sampled<T>(items: Vec<T>) -> impl Iterator<Item = T> {
    let stride = items.len().div_ceil(SAMPLES).max(1);
    items.into_iter().step_by(stride)
}

/// What the rig has in the place of a limb that a fresh skeleton has.
enum Counterpart {
    /// Joints that the body plan has passed over, from this one down.
    Overlooked(JointId),
    /// No joint of its own. This one carries its skin.
    Missing(JointId),
}

impl Document {
    /// Weights the mesh if its skeleton moves none of it, or only the whole. Returns what it has to say.
    pub(super) fn weight_idle_skeleton(&mut self, progress: &Progress) -> Result<Vec<String>> {
        let (skeleton, whole) = (self.skeleton.clone(), self.bounds(self.skeleton.rest()));
        let is_body = |part: &Part| {
            rest_positions(&skeleton, part).into_iter().collect::<Bounds>().size() > BODY_SIZE * whole.size()
        };
        let body: Vec<_> = self.visible_parts().into_iter().filter(is_body).collect();
        let mut carries = skinned_joints(&skeleton, &self.parts);
        self.parts.iter().filter_map(|part| part.owner(&skeleton, 0)).for_each(|joint| carries[joint.index()] = true);
        let is_idle = |joint: &JointId| !carries[joint.index()];
        let position = |joint: JointId| skeleton.rest_model().position(joint);
        let inside = skeleton
            .joints()
            .filter(is_idle)
            .filter(|&joint| position(joint).clamp(whole.min, whole.max) == position(joint));
        let (inside, idle) = (inside.count(), skeleton.joints().filter(is_idle).count());
        let is_unweighted = skeleton.joints().count() - idle <= MAX_CARRIERS && !body.is_empty();
        if !(is_unweighted && idle >= MIN_JOINTS && inside as f32 > MIN_INSIDE * idle as f32) {
            return Ok(Vec::new());
        }
        let is_apart = |node: JointId| {
            !skeleton[node].is_plain && skeleton.parent(node).is_none() && skeleton.children(node).is_empty()
        };
        let bare = Self { parts: Vec::new(), ..self.clone() };
        let is_helper: Vec<_> =
            skeleton.nodes().zip(bare.helpers()).map(|(node, helps)| helps || is_apart(node)).collect();
        let notes = self.bindings().auto_weight(&is_helper, progress)?;
        self.has_automatic_weights = true;
        Ok(["its skeleton had no weights, so the mesh has been weighted to it".to_owned()]
            .into_iter()
            .chain(notes)
            .collect())
    }

    /// Binds each mesh that no joint carries, but that the figure wears or holds, to the joint whose skin it touches.
    pub(super) fn bind_loose_meshes(&mut self, plan: &BodyPlan) -> Vec<String> {
        let skeleton = self.skeleton.clone();
        let is_loose =
            |part: &Part| part.binding.is_none() && part.owner(&skeleton, 0).is_none() && !self.is_hidden(part);
        let loose: Vec<_> = (0..self.parts.len()).filter(|&at| is_loose(&self.parts[at])).collect();
        if loose.is_empty() {
            return Vec::new();
        }
        let owned = |part: &Part| {
            let vertices = sampled(rest_positions(&skeleton, part).into_iter().enumerate().collect());
            vertices
                .filter_map(|(vertex, position)| Some((position, part.owner(&skeleton, vertex)?)))
                .collect::<Vec<_>>()
        };
        let skin: Vec<_> = self.figure_parts(plan).iter().flat_map(owned).filter(|own| plan.carries(own.1)).collect();
        let (nearest, figure) =
            (Nearest::new(skin.iter().map(|own| own.0)), skin.iter().map(|own| own.0).collect::<Bounds>());
        let lowest =
            |bounds: Bounds| bounds.corners().map(|corner| corner.dot(plan.up)).into_iter().fold(f32::MAX, f32::min);
        // All primitives of a glTF node have one skin.
        let (mut by_node, mut notes) = (BTreeMap::<_, Vec<usize>>::new(), Vec::new());
        loose.into_iter().for_each(|at| by_node.entry(self.parts[at].node.ok_or(at)).or_default().push(at));
        for parts in by_node.into_values() {
            let points: Vec<_> =
                parts.iter().flat_map(|&at| sampled(rest_positions(&skeleton, &self.parts[at]))).collect();
            let touches =
                points.iter().filter_map(|&point| nearest.to(point).map(|at| (skin[at].0.distance(point), skin[at].1)));
            let (near, around) = (TOUCHING * figure.size(), points.iter().copied().collect::<Bounds>());
            let is_carried = lowest(around) > lowest(figure) + near && around.size() < figure.size();
            let is_moved = |node: JointId| self.clips().any(|clip| clip.joints().any(|joint| joint == node));
            let is_still =
                !std::iter::successors(self.parts[parts[0]].node, |&node| skeleton[node].parent).any(is_moved);
            let Some((_, joint)) =
                touches.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|touch| touch.0 < near && is_carried && is_still)
            else {
                continue;
            };
            let own = Arc::new(Skin::at_rest(&skeleton, self.parts[parts[0]].bind_to_rest(&skeleton)));
            for &at in &parts {
                let mut weights = Weights::new(self.parts[at].mesh.positions.len(), 1);
                let slot = own.slot_of(joint).unwrap_or(0) as u16;
                (0..weights.vertices()).for_each(|vertex| _ = weights.set(vertex, &mut [(slot, 1.0)]));
                self.parts[at].binding = Some(Binding { skin: own.clone(), weights: Arc::new(weights) });
            }
            notes.push(format!(
                "\"{}\" hung from no joint, and now goes with \"{}\"",
                self.label_of(&self.parts[parts[0]]),
                skeleton[joint].name
            ));
        }
        notes
    }

    /// The same meshes as they are at rest, on a skeleton that is found afresh, if a good one is.
    fn second_opinion(&self, surface: Surface, progress: &Progress) -> Result<Option<(Self, BodyPlan)>> {
        let Ok(found) = rigging::find_skeleton(surface, None, self.physics.corrections.forward, progress) else {
            return Ok(None);
        };
        if found.score < MIN_FIT {
            return Ok(None);
        }
        let still =
            |part: &Part| Part::new("", Mesh::new(rest_positions(&self.skeleton, part), part.mesh.triangles.clone()));
        let mut fresh = Self::new(found.skeleton, self.parts.iter().map(still).collect())?;
        fresh.auto_weight(progress)?;
        Ok(fresh.body_plan().ok().filter(|plan| plan.up == Vec3::Y).map(|plan| (fresh, plan)))
    }

    /// None if the rig has that limb already, or if it is no limb after all.
    fn counterpart(
        &self,
        plan: &BodyPlan,
        (fresh, fresh_plan): (&Self, &BodyPlan),
        limb: &Limb,
    ) -> Option<Counterpart> {
        let (tops, line) = (
            fresh_plan.nearest_above(|joint| joint == limb.bones[0]),
            limb.joints().map(|joint| fresh_plan.pivots[joint.index()]),
        );
        let line: Vec<_> = line.chain([limb.tip]).collect();
        // For each of the rig's joints: how many vertices it has in the limb, and in all.
        let (mut counts, mut offsets) = (vec![(0.0f32, 0.0f32); self.skeleton.len()], Vec::new());
        for (own, theirs) in self.parts.iter().zip(&fresh.parts) {
            for (vertex, &position) in theirs.mesh.positions.iter().enumerate() {
                let is_in_limb =
                    theirs.owner(&fresh.skeleton, vertex).is_some_and(|owner| tops[owner.index()].is_some());
                let Some(count) = own.owner(&self.skeleton, vertex).map(|owner| &mut counts[owner.index()]) else {
                    continue;
                };
                *count = (count.0 + f32::from(is_in_limb), count.1 + 1.0);
                let from_bones = line
                    .windows(2)
                    .map(|bone| position - bone[0].lerp(bone[1], along_segment(position, bone[0], bone[1])));
                offsets.extend(
                    from_bones.filter(|_| is_in_limb).min_by(|a, b| a.length_squared().total_cmp(&b.length_squared())),
                );
            }
        }
        let is_round = offsets.iter().sum::<Vec3>().length()
            < MAX_LOPSIDEDNESS * offsets.iter().map(|offset| offset.length()).sum::<f32>();
        let main = self.skeleton.joints().max_by_key(|joint| counts[joint.index()].0 as usize).filter(|_| is_round)?;
        let is_devoted = |joint: &JointId| counts[joint.index()].0 >= MIN_DEVOTION * counts[joint.index()].1;
        match plan.part(main) {
            BodyPart::Leg | BodyPart::Arm | BodyPart::Finger | BodyPart::Wing | BodyPart::Prop => None,
            _ if is_devoted(&main) => plan
                .ancestry(main)
                .take_while(|joint| is_devoted(joint) && plan.part(*joint) != BodyPart::Trunk)
                .last()
                .map(Counterpart::Overlooked),
            _ => Some(Counterpart::Missing(main)),
        }
    }

    /// Finds the mesh's legs and arms afresh. Where the rig has joints for one that its plan lacks, the plan is corrected, and where
    /// it has none they are added.
    pub(super) fn add_missing_limbs(
        &mut self,
        plan: &BodyPlan,
        surface: Surface,
        progress: &Progress,
    ) -> Result<Vec<String>> {
        let Some((fresh, fresh_plan)) = self.second_opinion(surface, progress)? else { return Ok(Vec::new()) };
        let (mut drafts, mut places, mut notes) =
            (drafts_of(&self.skeleton), vec![None; fresh.skeleton.len()], Vec::new());
        let mut corrections = self.physics.corrections.clone();
        let arms = if fresh_plan.is_person() { &fresh_plan.arms[..] } else { &[] };
        for (part, limbs) in [(BodyPart::Leg, &fresh_plan.legs[..]), (BodyPart::Arm, arms)] {
            let mut added = 0;
            for limb in limbs {
                match self.counterpart(plan, (&fresh, &fresh_plan), limb) {
                    Some(Counterpart::Overlooked(top)) => corrections.correct(top, Correction::Start(part)),
                    Some(Counterpart::Missing(carrier)) => {
                        let tops = fresh_plan.nearest_above(|joint| joint == limb.bones[0]);
                        for joint in fresh.skeleton.joints().filter(|joint| tops[joint.index()].is_some()) {
                            let parent = fresh
                                .skeleton
                                .parent(joint)
                                .and_then(|parent| places[parent.index()])
                                .unwrap_or(carrier.index());
                            let name = unused_name(&self.skeleton, &fresh.skeleton[joint].name);
                            places[joint.index()] =
                                Some(add(&mut drafts, name, parent, fresh.skeleton.rest_model().position(joint)));
                        }
                        added += 1;
                    }
                    None => {}
                }
            }
            notes.extend(
                (added > 0).then(|| {
                    format!("its rig had no bones for {}, so they have been added", counted(added, part.name()))
                }),
            );
        }
        self.physics.corrections = corrections;
        if !notes.is_empty() {
            let ids = reshape(self, drafts)?;
            self.take_weights_of(&fresh, |joint| places[joint.index()].and_then(|at| ids[at]));
        }
        Ok(notes)
    }
}

fn unused_name(skeleton: &Skeleton, name: &str) -> String {
    let mut names = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name}.{number}")));
    names.find(|name| skeleton.joints().all(|joint| skeleton[joint].name != *name)).unwrap_or_default()
}
