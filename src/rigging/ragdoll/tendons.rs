//! Tendons along the edges of the skin that several joints together could pull out of shape. Limits
//! narrow enough to prevent that would leave each joint alone too stiff.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3};

use super::skin_edges::{SkinEdge, SkinEdges};
use crate::math::{Angles, Axis};
use crate::ragdoll::RagdollBodies;
use crate::skeleton::Skeleton;
use crate::verlet::Tie;

/// An edge may grow by this share of the figure's size from rest.
const SLACK: f32 = 0.06;
/// How many extreme poses are tried.
const POSES: usize = 96;
const MAX_TENDONS_AT_A_SEAM: usize = 6;

pub(super) fn tendons(skeleton: &Skeleton, ragdoll: &RagdollBodies, edges: &SkinEdges) -> Vec<(Vec<Tie>, f32)> {
    let (search, mut random) = (Search { skeleton, ragdoll }, fastrand::Rng::with_seed(0));
    let poses: Vec<_> = (0..POSES).map(|_| search.extreme_pose(&mut random)).collect();
    edges.seams().flat_map(|seam| search.worst_of(seam, &poses)).filter_map(|edge| search.tendon(edge)).collect()
}

struct Search<'a> {
    skeleton: &'a Skeleton,
    ragdoll: &'a RagdollBodies,
}

impl Search<'_> {
    /// Each body's motion from rest, with each angle at one of its limits or at zero.
    fn extreme_pose(&self, random: &mut fastrand::Rng) -> Vec<Affine3A> {
        let mut motions = vec![Affine3A::IDENTITY; self.ragdoll.bodies.len()];
        for &body in &self.ragdoll.order {
            let plan = &self.ragdoll.bodies[body];
            let Some(parent) = plan.parent else { continue };
            let (frame, limits) = (self.skeleton.frame(plan.joint), self.skeleton.limits(plan.joint));
            let mut angles = Angles::default();
            for axis in Axis::ALL {
                let [low, high] = limits[axis];
                angles[axis] = [low, high, low, high, 0.0][random.u32(..5) as usize];
            }
            let turn = frame * angles.to_rotation() * frame.inverse();
            motions[body] = motions[parent] * Affine3A::from_rotation_translation(turn, plan.pivot - turn * plan.pivot);
        }
        motions
    }

    /// The edges that are most often the one furthest past the slack.
    fn worst_of<'a>(&self, seam: &'a [SkinEdge], poses: &[Vec<Affine3A>]) -> Vec<&'a SkinEdge> {
        let mut votes: Vec<_> = seam.iter().map(|edge| (edge, 0)).collect();
        for motions in poses {
            let growth = |edge: &SkinEdge| {
                let [a, b] = edge.ends.each_ref().map(|(place, weights)| {
                    let bodies =
                        weights.iter().filter_map(|pair| Some((self.ragdoll.body_of[pair.0.index()]?, pair.1)));
                    bodies.map(|(body, weight)| motions[body].transform_point3(*place) * weight).sum::<Vec3>()
                });
                a.distance(b) - edge.length()
            };
            let worst = votes.iter_mut().map(|(edge, votes)| (growth(edge), votes)).max_by(|a, b| a.0.total_cmp(&b.0));
            if let Some((_, votes)) = worst.filter(|worst| worst.0 > SLACK * self.ragdoll.size) {
                *votes += 1;
            }
        }
        votes.sort_by_key(|&(_, votes)| std::cmp::Reverse(votes));
        votes.into_iter().take(MAX_TENDONS_AT_A_SEAM).filter(|vote| vote.1 > 0).map(|vote| vote.0).collect()
    }

    /// None if an end moves with a joint that physics leaves behind.
    fn tendon(&self, edge: &SkinEdge) -> Option<(Vec<Tie>, f32)> {
        let (mut ties, RagdollBodies { bodies, body_of, metre, size, .. }) = (BTreeMap::new(), self.ragdoll);
        for ((position, weights), sign) in edge.ends.iter().zip([-1.0, 1.0]) {
            // Shares must cancel, or its length would depend on where the figure is.
            let total: f32 = weights.iter().map(|pair| pair.1).sum();
            for &(joint, weight) in weights {
                let (body, share) = (body_of[joint.index()]?, sign * weight / total);
                let tie = ties.entry(body).or_insert(Tie { body, share: 0.0, arm: Vec3::ZERO });
                (tie.share, tie.arm) = (tie.share + share, tie.arm + (position - bodies[body].centre) / metre * share);
            }
        }
        Some((ties.into_values().collect(), (edge.length() + SLACK * size) / metre))
    }
}
