//! Which bone each node of the surface belongs to, and how surely.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::bones::{Bone, MIN_TIP_LENGTH};
use super::graph::Graph;
use super::probes::{length_outside, run_inside, thickness};
use super::shell::Shell;
use crate::error::Result;
use crate::math::geometry::Ray;
use crate::mesh::RayTree;
use crate::progress::Progress;

/// How many of the nearest bones are tried for a path through the inside. Both hands' fingers may
/// be nearer to a big head's cheek than its own bone is.
const MAX_TRIES: usize = 48;
/// A tip's bone starts as this share of its way out to the skin.
const TIP_REACH: f32 = 0.8;
/// It stops where another bone is nearer than this share of the way that it has come, which is tried at so many steps.
const CLEARANCE: f32 = 0.4;
const CLEARANCE_STEPS: usize = 12;
/// Rounds of moving each tip's end to the middle of its claims, and claiming again.
const TIP_ROUNDS: usize = 2;
/// They look at so many nodes at most.
const TIP_SAMPLES: usize = 6000;
/// Distances are divided by this power of a bone's thickness, which counts as no less than
/// `MIN_THICKNESS` of the model's size.
const STOUTNESS: f32 = 0.44;
const MIN_THICKNESS: f32 = 0.07;
/// In its parent's thicknesses, the furthest that skin counts as being from a last bone.
const NECK_BLEND: f32 = 1.5;

// Each of these multiplies the distance to a bone.
/// For one that is across a gap of air.
const ACROSS_AIR: f32 = 4.0;
/// For one in another piece, such as a leg's bone seen from the trunk that the leg is pushed into.
const IN_ANOTHER_PIECE: f32 = 1.7;
/// For one that claims less than the second share as much of the point's piece as it does of another.
const FOREIGN: f32 = 3.0;
const FOREIGN_SHARE: f32 = 0.5;
/// For one that the point lies straight beyond the end of, as round the outside of a bend.
const BEYOND_THE_END: f32 = 1.4;
/// For one that lies along the skin and not under it.
const GRAZING: f32 = 1.7;

/// A path is inside the model if no more than this share of it is in the air.
const MAX_AIR_SHARE: f32 = 0.05;
/// One that is not also costs this many times its air, and this share of the model's size.
const AIR_COST: f32 = 4.0;
const GAP_COST: f32 = 0.05;
/// In model sizes. The diffusion squares it.
const MAX_DISTANCE: f32 = 1e6;

#[derive(Debug, Clone, Copy)]
pub(super) struct Claim {
    pub bone: usize,
    pub slot: u16,
    pub distance: f32,
    /// Whether the path to the bone lies inside the model.
    pub is_inside: bool,
    /// How squarely the surface faces away from the bone, from 0 to 1.
    pub facing: f32,
}

/// Also gives each tip its end.
pub(super) fn settle(
    shell: &Shell,
    graph: &Graph,
    tree: &RayTree,
    bones: &mut [Bone],
    progress: &Progress,
) -> Result<Vec<Claim>> {
    let claim_all = |bones: &mut [Bone], stride: usize| {
        let thicknesses: Vec<_> = bones.par_iter().map(|bone| thickness(tree, bone)).collect();
        let mut thinnest = std::collections::HashMap::new();
        for (bone, &own) in bones.iter().zip(&thicknesses).filter(|own| *own.1 > 0.0) {
            thinnest.entry(bone.slot).and_modify(|known: &mut f32| *known = known.min(own)).or_insert(own);
        }
        for (bone, own) in bones.iter_mut().zip(thicknesses) {
            bone.stoutness = (own / MIN_THICKNESS).max(1.0).powf(STOUTNESS);
            // A big head blends into its neck over the neck's width, and not over its own.
            let neck = bone.parent.and_then(|parent| thinnest.get(&parent)).filter(|_| bone.is_tip);
            bone.max_distance = neck.map_or(MAX_DISTANCE, |neck| neck * NECK_BLEND);
        }
        graph
            .points
            .par_iter()
            .step_by(stride)
            .map(|&point| claim(shell, tree, bones, point as usize, |_| 1.0))
            .collect::<Vec<_>>()
    };
    let inner: Vec<_> = bones.iter().filter(|bone| !bone.is_tip).copied().collect();
    for bone in bones.iter_mut().filter(|bone| bone.is_tip) {
        let ray = Ray { origin: bone.from, direction: (bone.to - bone.from).normalize_or(Vec3::Y) };
        bone.to =
            ray.at((TIP_REACH * run_clear(bone, &inner, &ray, run_inside(shell, tree, &ray))).max(MIN_TIP_LENGTH));
    }
    let stride = graph.len().div_ceil(TIP_SAMPLES).max(1);
    for round in 0..TIP_ROUNDS {
        progress.report("Finding bones", 0.3 + 0.3 * round as f32 / TIP_ROUNDS as f32)?;
        let mut sums = vec![Vec4::ZERO; bones.len()];
        for (claim, (&point, area)) in
            claim_all(bones, stride).iter().zip(graph.points.iter().zip(&graph.areas).step_by(stride))
        {
            sums[claim.bone] += shell.surface.points[point as usize].extend(1.0) * *area * f32::from(claim.is_inside);
        }
        for (bone, sum) in bones.iter_mut().zip(sums).filter(|(bone, sum)| bone.is_tip && sum.w > 0.0) {
            let (direction, run) = (sum.truncate() / sum.w - bone.from).normalize_and_length();
            let ray = Ray { origin: bone.from, direction };
            bone.to = ray.at(run_clear(bone, &inner, &ray, run).max(MIN_TIP_LENGTH));
        }
    }
    let mut claims = claim_all(bones, 1);
    keep_to_own_pieces(shell, graph, tree, bones, &mut claims);
    Ok(claims)
}

/// How much of `run` a tip's ray goes before it follows another bone, as a breast's would along an arm.
fn run_clear(tip: &Bone, inner: &[Bone], ray: &Ray, run: f32) -> f32 {
    let is_clear = |&way: &f32| {
        let mut others = inner.iter().filter(|other| other.slot != tip.slot && Some(other.slot) != tip.parent);
        others.all(|other| other.nearest(ray.at(way)).distance(ray.at(way)) > CLEARANCE * way)
    };
    (1..=CLEARANCE_STEPS)
        .map(|step| run * step as f32 / CLEARANCE_STEPS as f32)
        .take_while(is_clear)
        .last()
        .unwrap_or(0.0)
}

/// A limb that is a piece of its own takes none of the trunk that it is set into, if the trunk has a bone to go to.
fn keep_to_own_pieces(shell: &Shell, graph: &Graph, tree: &RayTree, bones: &[Bone], claims: &mut [Claim]) {
    let piece_of = |node: usize| shell.piece_of[graph.points[node] as usize];
    let mut areas = BTreeMap::<(u16, u32), f32>::new();
    for (node, claim) in claims.iter().enumerate().filter(|own| own.1.is_inside) {
        *areas.entry((claim.slot, piece_of(node))).or_default() += graph.areas[node];
    }
    // For each joint, its largest claim and the piece that has it.
    let mut homes = BTreeMap::<u16, (f32, u32)>::new();
    for (&(slot, piece), &area) in &areas {
        homes
            .entry(slot)
            .and_modify(|home| *home = if area > home.0 { (area, piece) } else { *home })
            .or_insert((area, piece));
    }
    let hosts: BTreeSet<_> = homes.values().map(|home| home.1).collect();
    let is_foreign = |slot: u16, piece: u32| {
        homes.get(&slot).is_some_and(|home| *areas.get(&(slot, piece)).unwrap_or(&0.0) < FOREIGN_SHARE * home.0)
    };
    claims.par_iter_mut().enumerate().for_each(|(node, own)| {
        let piece = piece_of(node);
        if hosts.contains(&piece) && is_foreign(own.slot, piece) {
            let handicap = |bone: &Bone| if is_foreign(bone.slot, piece) { FOREIGN } else { 1.0 };
            *own = claim(shell, tree, bones, graph.points[node] as usize, handicap);
        }
    });
}

fn claim(shell: &Shell, tree: &RayTree, bones: &[Bone], point: usize, handicap: impl Fn(&Bone) -> f32) -> Claim {
    let (position, normal) = (shell.surface.points[point], shell.normals[point]);

    let cost = |bone: &Bone| {
        let nearest = bone.nearest(position);
        let (direction, distance) = (position - nearest).normalize_and_length();
        let is_at_open_end = bone.is_tip && nearest != bone.from;
        let beyond = if is_at_open_end { 0.0 } else { direction.dot((bone.to - bone.from).normalize_or_zero()).abs() };
        let aslant = 1.0 - direction.dot(normal);
        handicap(bone) * distance / bone.stoutness
            * (1.0 + (BEYOND_THE_END - 1.0) * beyond)
            * (1.0 + (GRAZING - 1.0) * aslant)
    };
    let mut ranked: Vec<(f32, usize)> = bones.iter().map(cost).zip(0..).collect();
    if ranked.len() > MAX_TRIES {
        ranked.select_nth_unstable_by(MAX_TRIES, |a, b| a.0.total_cmp(&b.0));
        ranked.truncate(MAX_TRIES);
    }
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut best =
        (f32::INFINITY, Claim { bone: 0, slot: bones[0].slot, distance: 1.0, is_inside: false, facing: 0.0 });
    for (cost, at) in ranked {
        if cost >= best.0 {
            break;
        }
        let (direction, distance) = (bones[at].nearest(position) - position).normalize_and_length();
        let (air, is_nested) = length_outside(shell, tree, point, direction, distance);

        let is_inside = air <= MAX_AIR_SHARE * distance;
        // Any gap at all counts for much: a hand may rest a hair from a thigh.
        let cost = match (is_inside, is_nested) {
            (true, false) => cost,
            (true, true) => cost * IN_ANOTHER_PIECE,
            (false, _) => cost * ACROSS_AIR + AIR_COST * air + GAP_COST,
        };
        if cost < best.0 {
            let facing = (-direction.dot(normal)).max(0.0);
            best = (
                cost,
                Claim {
                    bone: at,
                    slot: bones[at].slot,
                    distance: distance.min(bones[at].max_distance),
                    is_inside,
                    facing,
                },
            );
        }
    }
    best.1
}
