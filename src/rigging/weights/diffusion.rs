//! Spreading the claims along the surface: `(L + H) w = H p` for each joint, where L is the
//! surface's Laplacian, H says how surely each node is claimed, and p is 1 where this joint claims it.

use glam::{DVec4, Vec4};
use rayon::prelude::*;

use super::claims::Claim;
use super::graph::Graph;
use super::{Influences, MAX_INFLUENCES, add_influence};
use crate::error::Result;
use crate::progress::Progress;

/// Bones nearer to the skin than this share of the model's size count as this near.
const MIN_DISTANCE: f32 = 0.002;
/// The firmer the claims hold, the narrower the blend at a joint.
const GRIP: f32 = 2.1;
/// They weaken by this power of a bone's distance, beside a limb's of the second share of the model's size. Under 2, a
/// trunk blends over less than its own width.
const FALLOFF: f32 = 1.8;
const LIMB: f32 = 0.03;
/// How sure a claim across air is, beside one straight through the inside.
const UNSEEN: f32 = 0.05;
/// This much is taken off every weight, so that a joint's reach ends smoothly.
const CUT: f32 = 0.06;
const MAX_ITERATIONS: usize = 600;
/// The solver stops when no weight is off by about this much.
const TOLERANCE: f32 = 1e-4;
/// Skin that faces along its bone counts as facing away by this cosine.
const MIN_FACING: f32 = 0.1;
/// So many joints are solved together, one in each vector lane.
const LANES: usize = 4;

pub(super) fn solve(graph: &Graph, claims: &[Claim], slots: usize, progress: &Progress) -> Result<Vec<Influences>> {
    let hold = |(claim, area): (&Claim, &f32)| {
        let sureness = if claim.is_inside { claim.facing.max(MIN_FACING).powi(2) } else { UNSEEN };
        GRIP * sureness * area / LIMB.powi(2) / (claim.distance.max(MIN_DISTANCE) / LIMB).powf(FALLOFF)
    };
    let holds: Vec<f32> = claims.iter().zip(&graph.areas).map(hold).collect();
    let done = std::sync::atomic::AtomicUsize::new(0);
    let of_slots = |first: usize| {
        let count = done.fetch_add(LANES, std::sync::atomic::Ordering::Relaxed);
        progress.report("Spreading weights", 0.6 + 0.35 * count as f32 / slots as f32)?;
        let claimed = |claim: &Claim| std::array::from_fn(|lane| f32::from(usize::from(claim.slot) == first + lane));
        let weights = conjugate_gradients(graph, &holds, claims.iter().map(claimed).map(Vec4::from_array).collect());
        let column = |lane| weights.iter().map(|all| all[lane]).zip(0u32..).filter(|own| own.0 > CUT).collect();
        Ok(std::array::from_fn(column))
    };
    let columns: Vec<[Vec<_>; LANES]> =
        (0..slots).into_par_iter().step_by(LANES).map(of_slots).collect::<Result<_>>()?;
    let mut shares = vec![[(0, 0.0); MAX_INFLUENCES + 1]; graph.len()];
    for (column, slot) in columns.as_flattened().iter().zip(0..=u16::MAX) {
        column.iter().for_each(|&(weight, node)| add_influence(&mut shares[node as usize], slot, weight - CUT));
    }
    let finish = |(found, claim): (&[(u16, f32); MAX_INFLUENCES + 1], &Claim)| {
        // Taking off the first weight that does not fit keeps the rest continuous across the surface.
        let mut kept: Influences = std::array::from_fn(|at| (found[at].0, found[at].1 - found[MAX_INFLUENCES].1));
        if kept[0].1 <= 0.0 {
            kept[0] = (claim.slot, 1.0);
        }
        let total: f32 = kept.iter().map(|influence| influence.1).sum();
        kept.map(|(slot, weight)| (slot, weight / total))
    };
    Ok(shares.iter().zip(claims).map(finish).collect())
}

/// Starts from the claims themselves, with the diagonal as preconditioner.
fn conjugate_gradients(graph: &Graph, holds: &[f32], mut weights: Vec<Vec4>) -> Vec<Vec4> {
    let nodes = 0..graph.len();
    let flow = |values: &[Vec4], node: usize| {
        let own = values[node];
        graph.neighbours(node).iter().map(|&(other, c)| c * (own - values[other as usize])).sum::<Vec4>()
    };
    let scales: Vec<f32> = nodes
        .clone()
        .map(|n| (holds[n] + graph.neighbours(n).iter().map(|link| link.1).sum::<f32>()).max(1e-20).recip())
        .collect();
    let mut residual: Vec<Vec4> = nodes.clone().map(|node| -flow(&weights, node)).collect();
    let (mut direction, mut pushed, mut before) =
        (vec![Vec4::ZERO; graph.len()], vec![Vec4::ZERO; graph.len()], DVec4::ONE);
    for _ in 0..MAX_ITERATIONS {
        let (mut error, mut now, mut curvature) = (Vec4::ZERO, DVec4::ZERO, DVec4::ZERO);
        for (&residual, &scale) in residual.iter().zip(&scales) {
            error = error.max((residual * scale).abs());
            now += (residual * scale * residual).as_dvec4();
        }
        let is_unsolved = error.cmpge(Vec4::splat(TOLERANCE));
        if !is_unsolved.any() {
            break;
        }
        // A lane that is solved stands still.
        let ratio = |above: DVec4, below: DVec4| {
            let ratio = (above / below).as_vec4();
            Vec4::select(is_unsolved & ratio.is_finite_mask(), ratio, Vec4::ZERO)
        };
        let beta = ratio(now, std::mem::replace(&mut before, now));
        for ((direction, &residual), &scale) in direction.iter_mut().zip(&residual).zip(&scales) {
            *direction = residual * scale + beta * *direction;
        }
        for (node, pushed) in pushed.iter_mut().enumerate() {
            *pushed = holds[node] * direction[node] + flow(&direction, node);
            curvature += (direction[node] * *pushed).as_dvec4();
        }
        let step = ratio(now, curvature);
        weights.iter_mut().zip(&direction).for_each(|(weight, &direction)| *weight += step * direction);
        residual.iter_mut().zip(&pushed).for_each(|(residual, &pushed)| *residual -= step * pushed);
    }
    weights
}
