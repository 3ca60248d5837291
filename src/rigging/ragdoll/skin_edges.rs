//! The edges of the skin that turning a joint stretches most, so that inferred limits and tendons can spare them.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};

use crate::ragdoll::RagdollBodies;
use crate::skeleton::{JointId, Skeleton};
use crate::skin::Part;

/// How many edges are kept where the skin passes from one joint to another.
const AT_A_SEAM: usize = 24;

/// An edge in model space at rest, with the weights at each end.
#[derive(Debug, Clone)]
pub(crate) struct SkinEdge {
    pub ends: [(Vec3, Vec<(JointId, f32)>); 2],
    /// About how far a turn of a radian parts its ends.
    leverage: f32,
}

impl SkinEdge {
    pub fn length(&self) -> f32 {
        self.ends[0].0.distance(self.ends[1].0)
    }

    /// How many joints move its two ends by different shares.
    fn joints_across(&self, ragdoll: &RagdollBodies) -> usize {
        let mut gaps = BTreeMap::<usize, f32>::new();
        for ((_, weights), sign) in self.ends.iter().zip([1.0, -1.0]) {
            for (body, weight) in weights.iter().filter_map(|pair| Some((ragdoll.body_of[pair.0.index()]?, pair.1))) {
                ragdoll.ancestry(body).for_each(|above| *gaps.entry(above).or_default() += sign * weight);
            }
        }
        gaps.values().filter(|gap| gap.abs() > 0.2).count()
    }
}

/// By the joints that own their two ends, the lower first.
#[derive(Debug, Clone, Default)]
pub(crate) struct SkinEdges(BTreeMap<[JointId; 2], Vec<SkinEdge>>);

impl SkinEdges {
    pub(super) fn seams(&self) -> impl Iterator<Item = &[SkinEdge]> {
        self.0.values().map(Vec::as_slice)
    }

    /// Keeps an edge between `owners`, if it is among the worst there. Each end is a vertex and its place.
    pub fn offer(&mut self, skeleton: &Skeleton, part: &Part, owners: [JointId; 2], ends: [(usize, Vec3); 2]) {
        let weights = |end: usize| part.influences(skeleton, ends[end].0);
        let other = |joint| weights(1).find(|pair| pair.0 == joint).map_or(0.0, |pair| pair.1);
        let shared: f32 = weights(0).map(|(joint, weight)| weight.min(other(joint))).sum();
        let lever = skeleton.rest_model().position(owners[1]).distance(ends[0].1.midpoint(ends[1].1));
        let leverage = (1.0 - shared) * lever + 0.5 * ends[0].1.distance(ends[1].1);
        let kept = self.0.entry(owners).or_default();
        let rank = kept.partition_point(|edge| edge.leverage > leverage);
        // Two triangles offer each edge.
        if rank < AT_A_SEAM && kept.get(rank).is_none_or(|edge| edge.leverage != leverage) {
            kept.insert(rank, SkinEdge { ends: [0, 1].map(|end| (ends[end].1, weights(end).collect())), leverage });
            kept.truncate(AT_A_SEAM);
        }
    }

    /// Returns what tells the most that any edge grows, when `body` and all below it turn about its pivot.
    /// An edge across several joints counts for more, since the others will be stretching it too.
    pub fn growth(&self, ragdoll: &RagdollBodies, body: usize) -> impl Fn(Quat) -> f32 {
        let mut is_below = vec![false; ragdoll.bodies.len()];
        for &at in &ragdoll.order {
            is_below[at] = at == body || ragdoll.bodies[at].parent.is_some_and(|parent| is_below[parent]);
        }
        let end = |(place, weights): &(Vec3, Vec<(JointId, f32)>)| {
            let moved = weights.iter().filter(|pair| ragdoll.body_of[pair.0.index()].is_some_and(|at| is_below[at]));
            (*place - ragdoll.bodies[body].pivot, moved.map(|pair| pair.1).sum::<f32>())
        };
        let edges = self.0.values().flatten().map(|edge| (edge.ends.each_ref().map(end), edge));
        let edges = edges.filter(|([a, b], _)| (a.1 - b.1).abs() > 0.01);
        let edges: Vec<_> =
            edges.map(|(ends, edge)| (ends, (edge.joints_across(ragdoll).max(1) as f32).sqrt())).collect();
        move |turn| {
            let moved = |(arm, share): (Vec3, f32)| arm.lerp(turn * arm, share);
            edges
                .iter()
                .map(|&([a, b], times)| times * (moved(a).distance(moved(b)) - a.0.distance(b.0)))
                .fold(0.0, f32::max)
        }
    }
}
