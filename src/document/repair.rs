//! The safe fixes for what is wrong with a rig.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use super::diagnose::{Fix, torn_seams};
use crate::error::Result;
use crate::mesh::{Weld, edges};
use crate::skeleton::Skeleton;
use crate::skin::{Part, Weights};

fn influences(weights: &Weights, vertex: usize) -> impl Iterator<Item = (u16, f32)> {
    weights.of(vertex).map(|(slot, weight)| (slot as u16, weight))
}

/// Weights spread along the surface. A piece that has none at all goes to its nearest joint.
fn fill(skeleton: &Skeleton, part: &Part, weights: &mut Weights) {
    let (empty, weld) = (std::mem::take(&mut weights.unweighted), Weld::new(&part.mesh.positions));
    let (is_empty, point): (HashSet<_>, _) =
        (empty.iter().copied().collect(), |vertex: u32| weld.of_vertex[vertex as usize] as usize);
    let (mut sources, mut links) = (vec![None; weld.positions.len()], vec![Vec::new(); weld.positions.len()]);
    for [a, b] in edges(&part.mesh.triangles).into_iter().map(|ends| ends.map(point)) {
        links[a].push(b);
        links[b].push(a);
    }
    (0..weld.of_vertex.len() as u32)
        .filter(|vertex| !is_empty.contains(vertex))
        .for_each(|vertex| sources[point(vertex)] = Some(vertex));
    let mut queue: VecDeque<_> = (0..sources.len()).filter(|&point| sources[point].is_some()).collect();
    while let Some(here) = queue.pop_front() {
        for &next in &links[here] {
            if sources[next].is_none() {
                sources[next] = sources[here];
                queue.push_back(next);
            }
        }
    }
    let palette = part.palette(skeleton.rest_model());
    let joints: Vec<_> = (0..palette.len())
        .map(|slot| part.slot_joint(skeleton, slot).map(|joint| skeleton.rest_model().position(joint)))
        .collect();
    for vertex in empty {
        let away = |&slot: &usize| {
            let position = palette[slot].transform_point3(part.mesh.positions[vertex as usize]);
            joints[slot].map_or(f32::MAX, |joint| joint.distance(position))
        };
        let mut found: Vec<_> = match sources[point(vertex)] {
            Some(source) => influences(weights, source as usize).collect(),
            None => (0..palette.len())
                .min_by(|a, b| away(a).total_cmp(&away(b)))
                .map(|slot| (slot as u16, 1.0))
                .into_iter()
                .collect(),
        };
        weights.set(vertex as usize, &mut found);
    }
}

/// Numbers the later joints of each name.
pub(super) fn number_namesakes(skeleton: &Skeleton) -> Result<Skeleton> {
    let mut joints = skeleton.to_joints();
    let (mut taken, mut seen): (HashSet<_>, _) =
        (joints.iter().map(|joint| joint.name.clone()).collect(), HashSet::new());
    for (at, joint) in joints.iter_mut().enumerate().filter(|(_, joint)| !joint.is_plain) {
        if !seen.insert(joint.name.clone()) {
            joint.name = (at..)
                .map(|number| format!("{}.{number}", joint.name))
                .find(|name| taken.insert(name.clone()))
                .unwrap_or_default();
        }
    }
    Skeleton::new(joints)
}

pub(super) fn fix_weights(skeleton: &Skeleton, part: &mut Part, fix: Fix) {
    let Some(mut weights) = part.binding.as_ref().map(|binding| (*binding.weights).clone()) else { return };
    match fix {
        Fix::Fill if !(weights.unweighted.is_empty() && weights.not_numbers.is_empty()) => {
            weights.not_numbers.clear();
            fill(skeleton, part, &mut weights);
        }
        Fix::Balance => weights.unbalanced.clear(),
        Fix::Seams => torn_seams(part).iter().for_each(|set| {
            let all: Vec<_> = set.iter().take(16).flat_map(|&vertex| influences(&weights, vertex)).collect();
            weights.make_room(4);
            set.iter().for_each(|&vertex| _ = weights.set(vertex, &mut all.clone()));
        }),
        _ => {}
    }
    part.binding
        .iter_mut()
        .filter(|binding| *binding.weights != weights)
        .for_each(|binding| binding.weights = Arc::new(weights.clone()));
}
