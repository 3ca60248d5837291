//! Which bone each node of the surface belongs to, and how surely.

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::bones::Bone;
use super::graph::Graph;
use super::shell::Shell;
use super::tune;
use crate::error::Result;
use crate::math::geometry::Ray;
use crate::mesh::RayTree;
use crate::progress::Progress;

/// How many of the nearest bones are tried for a way through the inside.
const MOST_TRIES: usize = 10;
/// Rounds of finding the tips' ends from the claims, and the claims from the ends.
const TIP_ROUNDS: usize = 3;

#[derive(Debug, Clone, Copy)]
pub(super) struct Claim {
    pub bone: usize,
    pub slot: u16,
    pub distance: f32,
    /// Whether the way to the bone lies inside the model.
    pub is_inside: bool,
    /// How squarely the surface faces away from the bone, from 0 to 1.
    pub facing: f32,
}

/// Also gives each tip its end.
pub(super) fn settle(shell: &Shell, graph: &Graph, bones: &mut [Bone], progress: &Progress) -> Result<Vec<Claim>> {
    let tree = RayTree::new(&shell.surface.points, &shell.surface.triangles);
    let knobs = [tune("AIR", 3.0), tune("BRANCH", 1.0), tune("END", 0.0), tune("GRAZE", 0.0)];
    let claim_all = |bones: &[Bone]| {
        graph.points.par_iter().map(|&point| claim(shell, &tree, bones, point as usize, knobs)).collect::<Vec<_>>()
    };
    let mut claims = claim_all(bones);
    for round in 0..TIP_ROUNDS {
        progress.report("Finding bones", 0.3 + 0.3 * round as f32 / TIP_ROUNDS as f32)?;
        let mut sums = vec![Vec4::ZERO; bones.len()];
        for ((claim, &point), area) in claims.iter().zip(&graph.points).zip(&graph.areas) {
            sums[claim.bone] += shell.surface.points[point as usize].extend(1.0) * *area;
        }
        for (bone, sum) in bones.iter_mut().zip(sums).filter(|(bone, sum)| bone.is_tip && sum.w > 0.0) {
            bone.to = bone.from.lerp(sum.truncate() / sum.w, tune("TIP", 1.4));
        }
        claims = claim_all(bones);
    }
    Ok(claims)
}

fn claim(shell: &Shell, tree: &RayTree, bones: &[Bone], point: usize, knobs: [f32; 4]) -> Claim {
    let (place, normal) = (shell.surface.points[point], shell.normals[point]);
    let cost = |bone: &Bone| {
        let nearest = bone.nearest(place);
        let (way, distance) = (place - nearest).normalize_and_length();
        // Round the outside of a bend both bones are nearest at the joint. The one that the point
        // lies further beyond the end of has the weaker claim.
        let beyond = if bone.is_tip && nearest != bone.from {
            0.0
        } else {
            way.dot((bone.to - bone.from).normalize_or_zero()).abs()
        };
        distance
            * (1.0 + (0.01 + knobs[2]) * beyond)
            * if bone.is_branch { knobs[1] } else { 1.0 }
            * (1.0 + knobs[3] * (1.0 - way.dot(normal)))
    };
    let mut ranked: Vec<(f32, usize)> = bones.iter().map(cost).zip(0..).collect();
    if ranked.len() > MOST_TRIES {
        ranked.select_nth_unstable_by(MOST_TRIES, |a, b| a.0.total_cmp(&b.0));
        ranked.truncate(MOST_TRIES);
    }
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut best =
        (f32::INFINITY, Claim { bone: 0, slot: bones[0].slot, distance: 1.0, is_inside: false, facing: 0.0 });
    for (cost, at) in ranked {
        if cost >= best.0 {
            break;
        }
        let (direction, distance) = (bones[at].nearest(place) - place).normalize_and_length();
        let air = length_outside(shell, tree, point, direction, distance);
        let is_inside = air <= 0.05 * distance;
        // Any gap at all counts for much: a hand may rest a hair from a thigh.
        let cost = if is_inside { cost } else { cost * knobs[0] + 4.0 * air + 0.05 };
        if cost < best.0 {
            let facing = (-direction.dot(normal)).max(0.0);
            best = (cost, Claim { bone: at, slot: bones[at].slot, distance: distance.min(1e6), is_inside, facing });
        }
    }
    best.1
}

/// How much of the way from a point of the surface lies in no piece of the model. Each piece is
/// followed on its own, so that armour over an arm does not hide the arm's bone.
fn length_outside(shell: &Shell, tree: &RayTree, point: usize, direction: Vec3, length: f32) -> f32 {
    let (surface, mut crossings) = (&shell.surface, Vec::new());
    tree.crossings(&Ray { origin: surface.points[point], direction }, length, |face, distance| {
        let triangle = &surface.triangles[face];
        if !triangle.contains(&(point as u32)) {
            let [a, b, c] = surface.corners(triangle);
            crossings.push((distance, shell.piece_of[triangle[0] as usize], (b - a).cross(c - a).dot(direction) < 0.0));
        }
    });
    crossings.sort_by(|a, b| a.0.total_cmp(&b.0));
    // How many times over the ray is inside each piece. One that it first leaves, it began in.
    let mut depths = vec![(shell.piece_of[point], i32::from(direction.dot(shell.normals[point]) < 0.0))];
    for &(_, piece, enters) in &crossings {
        if depths.iter().all(|known| known.0 != piece) {
            depths.push((piece, i32::from(!enters)));
        }
    }
    let (mut outside, mut reached) = (0.0, 0.0);
    for (distance, piece, enters) in crossings.into_iter().chain([(length, u32::MAX, true)]) {
        outside += (distance - reached) * f32::from(depths.iter().all(|known| known.1 <= 0));
        reached = distance;
        depths
            .iter_mut()
            .filter(|known| known.0 == piece)
            .for_each(|known| known.1 = (known.1 + if enters { 1 } else { -1 }).max(0));
    }
    outside
}
