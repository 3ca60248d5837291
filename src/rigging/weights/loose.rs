//! Separate pieces that should not bend: eyes, teeth, buckles, plates of armour.

use rayon::prelude::*;

use super::claims::Claim;
use super::graph::Graph;
use super::shell::Shell;
use super::{Influences, MAX_INFLUENCES, add_influence};

/// A piece under this share of the model's size is too small to bend.
const SMALL: f32 = 0.06;
/// It must also have less than this share of the largest piece's area.
const SMALL_AREA: f32 = 0.2;
/// A piece with this share of its weight on one joint is that joint's alone.
const DOMINANT: f32 = 0.7;
/// A piece has a bone of its own if this share of its skin finds one inside.
const BONED: f32 = 0.6;
/// A piece with more than this share of all skin is the body itself.
const MAX_RIGID: f32 = 0.7;
/// A piece is a weapon, and goes with the bone that is nearest to it, if less than this share of it has a bone inside
/// and its area is under the second share of its length squared.
const HELD: [f32; 2] = [0.3, 0.25];
/// A small piece looks for what it sits on among this many nodes at most.
const MAX_SEARCHED: usize = 20_000;

/// Only so many held pieces are compared with each other.
const MAX_HELD: usize = 64;

pub(super) struct Rigid {
    /// For each piece of the shell.
    pub pieces: Vec<bool>,
    pub count: usize,
}

#[derive(Clone, Default)]
struct Piece {
    area: f32,
    /// The area that has a bone inside it.
    boned: f32,
    sum: [(u16, f32); 2 * MAX_INFLUENCES],
}

/// Gives all nodes of each such piece the same weights.
pub(super) fn stiffen(shell: &Shell, graph: &Graph, claims: &[Claim], shares: &mut [Influences]) -> Rigid {
    let piece_of = |node: usize| shell.piece_of[graph.points[node] as usize] as usize;
    let mut pieces = vec![Piece::default(); shell.pieces.len()];
    for (node, &area) in graph.areas.iter().enumerate() {
        let piece = &mut pieces[piece_of(node)];
        piece.area += area;
        piece.boned += area * f32::from(claims[node].is_inside);
        shares[node].iter().for_each(|&(slot, share)| add_influence(&mut piece.sum, slot, share * area));
    }
    let largest = pieces.iter().map(|piece| piece.area).fold(0.0, f32::max);
    let whole: f32 = pieces.iter().map(|piece| piece.area).sum();
    let is_rod = |at: usize| pieces[at].area < HELD[1] * shell.pieces[at].extent().length_squared();
    let is_small =
        |at: usize| shell.pieces[at].extent().max_element() < SMALL && pieces[at].area < SMALL_AREA * largest;
    let is_held = |at: usize| {
        pieces[at].boned < HELD[0] * pieces[at].area && pieces[at].area < largest && !is_small(at) && is_rod(at)
    };
    let hosts: Vec<_> = (0..graph.len()).filter(|&node| !is_small(piece_of(node))).collect();
    let hosts: Vec<_> = hosts.iter().copied().step_by(hosts.len().div_ceil(MAX_SEARCHED).max(1)).collect();
    let weights_of = |(at, piece): (usize, &Piece)| -> Option<Influences> {
        let alone = std::array::from_fn(|rank| (piece.sum[0].0, f32::from(rank == 0)));
        if piece.sum[0].1 > DOMINANT * piece.area && piece.area < MAX_RIGID * whole && piece.boned > BONED * piece.area
        {
            return Some(alone);
        }
        if is_held(at) {
            let nodes = (0..graph.len()).filter(|&node| piece_of(node) == at);
            let grip = nodes.min_by(|&a, &b| claims[a].distance.total_cmp(&claims[b].distance))?;
            return Some(alone.map(|(_, weight)| (claims[grip].slot, weight)));
        }
        if !is_small(at) {
            return None;
        }
        if piece.boned > BONED * piece.area {
            return Some(std::array::from_fn(|rank| (piece.sum[rank].0, piece.sum[rank].1 / piece.area)));
        }
        let centre = shell.pieces[at].centre();
        let away = |node: usize| shell.surface.points[graph.points[node] as usize].distance_squared(centre);
        Some(hosts.iter().copied().min_by(|&a, &b| away(a).total_cmp(&away(b))).map_or(alone, |host| shares[host]))
    };
    let mut rigid: Vec<_> = pieces.par_iter().enumerate().map(weights_of).collect();
    // A bowstring passes nearer to the body than its bow's grip may, and goes with the bow all the same.
    let held: Vec<_> = (0..pieces.len()).filter(|&at| is_held(at) && rigid[at].is_some()).take(MAX_HELD).collect();
    let holds = |outer: usize, inner: usize| {
        let [outer_box, inner_box] = [outer, inner].map(|at| shell.pieces[at]);
        let sticks_out = (outer_box.min - inner_box.min).max(inner_box.max - outer_box.max).max_element();
        pieces[outer].area > pieces[inner].area && sticks_out < SMALL / 2.0
    };
    for &inner in &held {
        rigid[inner] = held.iter().find(|&&outer| holds(outer, inner)).map_or(rigid[inner], |&outer| rigid[outer]);
    }
    // A nose or a visor stays on the largest rigid piece of its main joint, if it is set into that.
    let mut bases = std::collections::HashMap::new();
    for at in (0..pieces.len()).filter(|&at| rigid[at].is_some_and(|weights| weights[1].1 == 0.0)) {
        let base: &mut usize = bases.entry(pieces[at].sum[0].0).or_insert(at);
        *base = if pieces[at].area > pieces[*base].area { at } else { *base };
    }
    for (at, piece) in pieces.iter().enumerate() {
        let is_set_in = |&&base: &&usize| {
            let (centre, around) = (shell.pieces[at].centre(), shell.pieces[base]);
            piece.area < SMALL_AREA * pieces[base].area && centre.clamp(around.min, around.max) == centre
        };
        if let Some(&base) = bases.get(&piece.sum[0].0).filter(is_set_in) {
            rigid[at] = rigid[base];
        }
    }
    (0..graph.len()).for_each(|node| shares[node] = rigid[piece_of(node)].unwrap_or(shares[node]));
    let count = rigid
        .iter()
        .zip(&shell.pieces)
        .filter(|(weights, bounds)| weights.is_some() && bounds.extent() != glam::Vec3::ZERO)
        .count();
    Rigid { pieces: rigid.iter().map(Option::is_some).collect(), count }
}
