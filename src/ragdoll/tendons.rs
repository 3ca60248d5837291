//! Tendons along the edges of the skin that several joints together could pull out of shape. Limits
//! narrow enough to prevent that would leave each joint alone too stiff.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3};

use super::launch::Builder;
use super::strands::Strand;
use crate::math::{Angles, Axis};
use crate::verlet::{Body, Tendon, Tie};

/// An edge may grow by this share of the figure's size from rest, or by the second from where it starts.
const SLACK: [f32; 2] = [0.06, 0.03];
/// How many extreme poses are tried.
const POSES: usize = 96;
const AT_A_SEAM: usize = 6;

impl Builder<'_> {
    pub fn tendons(&self, bodies: &[Body]) -> Vec<Tendon> {
        let mut random = fastrand::Rng::with_seed(0);
        let poses: Vec<_> = (0..POSES).map(|_| self.extreme_pose(&mut random)).collect();
        let at_risk = self.anatomy.strands.seams().flat_map(|seam| self.worst_of(seam, &poses));
        at_risk.filter_map(|strand| self.tendon(strand, bodies)).collect()
    }

    /// Each body's motion from rest, with each angle at one of its limits or at zero.
    fn extreme_pose(&self, random: &mut fastrand::Rng) -> Vec<Affine3A> {
        let mut motions = vec![Affine3A::IDENTITY; self.anatomy.bodies.len()];
        for &body in &self.anatomy.order {
            let plan = &self.anatomy.bodies[body];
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

    /// The strands that are most often the one furthest past the slack.
    fn worst_of<'a>(&self, seam: &'a [Strand], poses: &[Vec<Affine3A>]) -> Vec<&'a Strand> {
        let mut votes: Vec<_> = seam.iter().map(|strand| (strand, 0)).collect();
        for motions in poses {
            let growth = |strand: &Strand| {
                let [a, b] = strand.ends.each_ref().map(|(place, weights)| {
                    let bodies =
                        weights.iter().filter_map(|pair| Some((self.anatomy.body_of[pair.0.index()]?, pair.1)));
                    bodies.map(|(body, weight)| motions[body].transform_point3(*place) * weight).sum::<Vec3>()
                });
                a.distance(b) - strand.length()
            };
            let worst =
                votes.iter_mut().map(|(strand, votes)| (growth(strand), votes)).max_by(|a, b| a.0.total_cmp(&b.0));
            if let Some((_, votes)) = worst.filter(|worst| worst.0 > SLACK[0] * self.anatomy.size) {
                *votes += 1;
            }
        }
        votes.sort_by_key(|&(_, votes)| std::cmp::Reverse(votes));
        votes.into_iter().take(AT_A_SEAM).filter(|vote| vote.1 > 0).map(|vote| vote.0).collect()
    }

    /// None if an end moves with a joint that physics leaves behind.
    fn tendon(&self, strand: &Strand, bodies: &[Body]) -> Option<Tendon> {
        let mut ties = BTreeMap::new();
        for ((place, weights), sign) in strand.ends.iter().zip([-1.0, 1.0]) {
            // Shares must cancel exactly, or its length would depend on where the figure is.
            let total: f64 = weights.iter().map(|pair| f64::from(pair.1)).sum();
            for &(joint, weight) in weights {
                let (body, share) = (self.anatomy.body_of[joint.index()]?, sign * f64::from(weight) / total);
                let point = self.metres(self.skeleton.motion(self.model, joint).transform_point3(*place));
                let tie = ties.entry(body).or_insert(Tie { body, share: 0.0, arm: glam::DVec3::ZERO });
                (tie.share, tie.arm) = (tie.share + share, tie.arm + (point - bodies[body].position) * share);
            }
        }
        let metres = |length: f32| f64::from(length / self.anatomy.metre);
        let [from_rest, from_start] = SLACK.map(|share| metres(share * self.anatomy.size));
        let length = |start: f64| (metres(strand.length()) + from_rest).max(start + from_start);
        Some(Tendon::new(ties.into_values().collect(), bodies, length))
    }
}
