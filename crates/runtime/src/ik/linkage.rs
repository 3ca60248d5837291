//! A chain taken out of its pose, and the iterative solver: damped least squares on the angles
//! (Buss 2004), with each angle that is at a limit left out.

use glam::{Affine3A, Mat3, Vec3};

use super::Chain;
use crate::math::{Angles, Axis, Transform, safe_inverse};
use crate::skeleton::{JointId, Pose, Skeleton};

/// A target is reached within this share of the chain's length.
const NEAR: f32 = 1e-4;
const MAX_ROUNDS: usize = 80;
/// In degrees: the change that slopes are measured over, and the most in one round.
const NUDGE: f32 = 0.25;
const MAX_TURN: f32 = 12.0;

#[derive(Clone)]
pub(super) struct Linkage<'a> {
    pub skeleton: &'a Skeleton,
    pub joints: &'a [JointId],
    pub angles: Vec<Angles>,
    /// For each joint: from its parent's space to that of the joint before it, or to the model's; and its own transform.
    links: Vec<(Affine3A, Transform)>,
    /// The end, in the last joint's space.
    tail: Vec3,
    pub length: f32,
}

impl<'a> Linkage<'a> {
    pub fn new(chain: &'a Chain, skeleton: &'a Skeleton, pose: &Pose) -> Self {
        let (model, joints) = (skeleton.model_pose(pose), &chain.joints[..]);
        let into = |at: usize| safe_inverse(&model.or_identity(at.checked_sub(1).map(|before| joints[before])));
        let link =
            |(at, &joint): (usize, &JointId)| (into(at) * model.or_identity(skeleton[joint].parent), pose[joint]);
        let end = model[chain.end].transform_point3(chain.point);
        let places: Vec<_> = joints.iter().map(|&joint| model.position(joint)).chain([end]).collect();
        Self {
            skeleton,
            joints,
            angles: joints.iter().map(|&joint| skeleton.limits(joint).clamp(skeleton.angles(pose, joint))).collect(),
            links: joints.iter().enumerate().map(link).collect(),
            tail: into(joints.len()).transform_point3(end),
            length: places.windows(2).map(|pair| pair[0].distance(pair[1])).sum::<f32>().max(1e-20),
        }
    }

    fn local(&self, at: usize, angles: Angles) -> Affine3A {
        Transform { rotation: self.skeleton.rotation_for(self.joints[at], angles), ..self.links[at].1 }.to_affine()
    }

    /// From the space of the parent of joint `at` to the model's.
    pub fn above(&self, at: usize) -> Affine3A {
        (0..at).fold(self.links[0].0, |so_far, at| so_far * self.local(at, self.angles[at]) * self.links[at + 1].0)
    }

    pub fn pivot(&self, at: usize) -> Vec3 {
        self.above(at).transform_point3(self.links[at].1.translation)
    }

    pub fn end(&self) -> Vec3 {
        let outward = |point, at: usize| (self.links[at].0 * self.local(at, self.angles[at])).transform_point3(point);
        (0..self.joints.len()).rev().fold(self.tail, outward)
    }

    pub fn miss(&self, target: Vec3) -> f32 {
        self.end().distance(target)
    }

    pub fn has_reached(&self, target: Vec3) -> bool {
        self.miss(target) <= NEAR * self.length + 4.0 * f32::EPSILON * target.length()
    }

    pub fn write(&self, pose: &mut Pose) {
        for (&joint, &angles) in self.joints.iter().zip(&self.angles) {
            self.skeleton.set_angles(pose, joint, angles);
        }
    }

    /// By formula if it is an arm or a leg, and by iteration for what that leaves.
    pub fn approach(&mut self, target: Vec3, pole: Option<Vec3>, most_swivel: f32) {
        let mut limb = self.clone();
        if !limb.bend_as_limb(target, pole, most_swivel) {
            self.iterate(target);
            // A straight chain has no slope toward a target along itself.
            if !self.has_reached(target) && self.angles.iter().all(|angles| angles.swing() < 1.0) {
                limb.angles.iter_mut().for_each(|angles| angles.vertical += 2.0);
                limb.iterate(target);
                *self = if limb.miss(target) < 0.9 * self.miss(target) { limb } else { self.clone() };
            }
            return;
        }
        limb.iterate(target);
        if !limb.has_reached(target) {
            self.iterate(target);
        }
        if limb.has_reached(target) || limb.miss(target) < self.miss(target) {
            *self = limb;
        }
    }

    /// How far the end moves for each degree of each angle, in chain lengths.
    fn slopes(&self) -> Vec<[Vec3; 3]> {
        let mut beyond = vec![self.tail; self.joints.len()];
        for at in (1..self.joints.len()).rev() {
            beyond[at - 1] = (self.links[at].0 * self.local(at, self.angles[at])).transform_point3(beyond[at]);
        }
        let mut above = Affine3A::IDENTITY;
        let slope = |at: usize| {
            let (axes, local) = (above * self.links[at].0, self.local(at, self.angles[at]));
            above = axes * local;
            Axis::ALL.map(|axis| {
                let mut nudged = self.angles[at];
                nudged[axis] += NUDGE;
                let moved = self.local(at, nudged).transform_vector3(beyond[at]) - local.transform_vector3(beyond[at]);
                axes.transform_vector3(moved) / (NUDGE * self.length)
            })
        };
        (0..self.joints.len()).map(slope).collect()
    }

    fn iterate(&mut self, target: Vec3) {
        let (limits, mut damping): (Vec<_>, _) =
            (self.joints.iter().map(|&joint| self.skeleton.limits(joint)).collect(), 1e-6);
        self.angles.iter_mut().zip(&limits).for_each(|(angles, limits)| *angles = limits.clamp(*angles));
        for _ in 0..MAX_ROUNDS {
            if self.has_reached(target) || damping > 1.0 || self.joints.is_empty() {
                return;
            }
            let (error, mut slopes) = ((target - self.end()) / self.length, self.slopes());
            let mut pull = error;
            // Each pass drops the angles that the last one would push past a limit.
            for _ in 0..3 {
                for ((slopes, angles), limits) in slopes.iter_mut().zip(&self.angles).zip(&limits) {
                    for (slope, axis) in slopes.iter_mut().zip(Axis::ALL) {
                        if angles[axis] == limits[axis][usize::from(slope.dot(pull) > 0.0)] {
                            *slope = Vec3::ZERO;
                        }
                    }
                }
                let outer = |&slope: &Vec3| Mat3::from_cols(slope * slope.x, slope * slope.y, slope * slope.z);
                pull = (slopes.iter().flatten().map(outer).sum::<Mat3>() + Mat3::IDENTITY * damping).inverse() * error;
            }
            let largest = slopes.iter().flatten().map(|slope| slope.dot(pull).abs()).fold(MAX_TURN, f32::max);
            let before = self.angles.clone();
            for ((angles, slopes), limits) in self.angles.iter_mut().zip(slopes).zip(&limits) {
                Axis::ALL
                    .into_iter()
                    .zip(slopes)
                    .for_each(|(axis, slope)| angles[axis] += slope.dot(pull) * MAX_TURN / largest);
                *angles = limits.clamp(*angles);
            }
            if self.miss(target) < error.length() * self.length {
                damping = (damping / 3.0).max(1e-8);
            } else {
                (self.angles, damping) = (before, damping * 8.0);
            }
        }
    }
}
