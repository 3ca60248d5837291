//! Meshes in the new model space, on the new skeleton.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Affine3A;

use super::frames::Frames;
use crate::math::{Transform, safe_inverse};
use crate::skeleton::{Joint, JointId, Skeleton};
use crate::skin::{Binding, Part, Skin, Weights};

/// An inverse bind that is this near its joint's rest pose differs from it by rounding alone.
const SAME_BIND: f32 = 1e-4;

/// The new skin, which lists every joint, and the way from the old skin's bind space to its own.
fn new_skin(old: &Skin, frames: &Frames, count: usize) -> (Arc<Skin>, Affine3A) {
    let to_rest = |(joint, unbind): (&JointId, &Affine3A)| frames.old[joint.index()] * *unbind;
    let slots = || old.joints.iter().zip(&old.inverse_binds).filter(|slot| frames.id(*slot.0).is_some());
    // Of a mesh that was bound in another pose, the top joint has moved least.
    let moved = slots().min_by_key(|slot| slot.0).map_or(Affine3A::IDENTITY, to_rest);
    let kept = frames.new.iter().zip(&frames.ids).filter(|own| own.1.is_some());
    let mut inverse_binds: Vec<_> = kept.map(|own| safe_inverse(own.0)).collect();
    for (slot, id) in slots().filter_map(|slot| Some((slot, frames.id(*slot.0)?))) {
        let since_bind = to_rest(slot) * safe_inverse(&moved);
        if !since_bind.abs_diff_eq(Affine3A::IDENTITY, SAME_BIND) {
            inverse_binds[id.index()] *= since_bind;
        }
    }
    (Arc::new(Skin { joints: (0..count).map(JointId::new).collect(), inverse_binds, origin: None }), moved)
}

/// The heaviest `most` of each vertex, by the new skin's slots.
fn new_weights(Binding { skin, weights }: &Binding, frames: &Frames, most: usize) -> Arc<Weights> {
    let (mut new, mut own) = (Weights::new(weights.vertices(), most.min(weights.max_influences())), Vec::new());
    for vertex in 0..weights.vertices() {
        let slot = |(slot, weight): (usize, f32)| Some((frames.id(skin.joints[slot])?.index() as u16, weight));
        own.clear();
        own.extend(weights.of(vertex).filter_map(slot).take(most));
        new.set(vertex, &mut own);
    }
    Arc::new(new)
}

/// A part with morphs gets a plain node of its own to hold their weights, which is added to `frames`.
pub(super) fn convert(
    parts: &[Part],
    skeleton: &Skeleton,
    placing: Affine3A,
    frames: &mut Frames,
    influences: usize,
) -> Vec<Part> {
    let (mut skins, count) = (HashMap::new(), frames.joints.len());
    let convert = |old: &Part| {
        let (mut mesh, mut part) = ((*old.mesh).clone(), Part::new(&old.name, Default::default()));
        let moved = match &old.binding {
            Some(binding) => {
                let new = || new_skin(&binding.skin, frames, count);
                let (skin, moved) = skins.entry(Arc::as_ptr(&binding.skin)).or_insert_with(new).clone();
                part.binding = Some(Binding { skin, weights: new_weights(binding, frames, influences) });
                moved
            }
            None => {
                let carrier = old.node.and_then(|node| frames.carriers[node.index()]);
                part.node = carrier.and_then(|carrier| frames.id(carrier));
                carrier.map_or(Affine3A::IDENTITY, |carrier| safe_inverse(&frames.new[carrier.index()]))
                    * old.node.map_or(placing, |node| frames.old[node.index()])
            }
        };
        if moved != Affine3A::IDENTITY && moved.inverse().is_finite() {
            mesh.transform_vertices(|_| Some(moved));
        }
        if moved.matrix3.determinant() < 0.0 {
            mesh.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
            mesh.tangents.iter_mut().for_each(|tangent| tangent.w = -tangent.w);
        }
        if let Some(node) = old.node.filter(|_| !mesh.morphs.is_empty()) {
            let mut holder = Joint::new(&old.name, part.node, Transform::IDENTITY);
            (holder.is_plain, holder.morphs) = (true, skeleton[node].morphs.clone());
            part.node = Some(JointId::new(frames.joints.len()));
            frames.joints.push(holder);
        }
        Part { mesh: Arc::new(mesh), ..part }
    };
    parts.iter().map(convert).collect()
}

/// For each node, the farthest that any point which it carries can be from it.
pub(super) fn reaches(skeleton: &Skeleton, parts: &[Part]) -> Vec<f32> {
    let (rest, mut reaches) = (skeleton.rest_model(), vec![0.0f32; skeleton.len()]);
    for part in parts {
        let palette = part.palette(rest);
        for (vertex, &position) in part.mesh.positions.iter().enumerate() {
            for (slot, _) in part.slots(vertex) {
                let Some(joint) = part.slot_joint(skeleton, slot) else { continue };
                let distance = palette[slot].transform_point3(position).distance(rest.position(joint));
                reaches[joint.index()] = reaches[joint.index()].max(distance);
            }
        }
    }
    for (node, parent) in skeleton.nodes().rev().filter_map(|node| Some((node, skeleton[node].parent?))) {
        let through = reaches[node.index()] + rest.position(node).distance(rest.position(parent));
        reaches[parent.index()] = reaches[parent.index()].max(through);
    }
    reaches
}
