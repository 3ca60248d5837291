//! Arms and legs by formula: the hinge sets how far the end is, the ball joint above it aims, and
//! what freedom is left swings the hinge round toward the pole.

use glam::{Quat, Vec3};

use super::linkage::Linkage;
use crate::math::{Angles, Axis, rotation_of};
use crate::skeleton::Limits;

/// In degrees: a hinge has at least this range one way, and at most the second the other way.
const HINGE_RANGES: [f32; 2] = [60.0, 20.0];
/// Degrees between the swivels that are tried.
const SWIVEL_STEP: f32 = 1.0;

fn hinge_axis(limits: Limits) -> Option<Axis> {
    let range = |axis: Axis| limits[axis][1] - limits[axis][0];
    let ways = [(Axis::Vertical, Axis::Horizontal), (Axis::Horizontal, Axis::Vertical)];
    ways.into_iter()
        .find(|&(bend, other)| range(bend) >= HINGE_RANGES[0] && range(other) <= HINGE_RANGES[1])
        .map(|way| way.0)
}

impl Linkage<'_> {
    /// Returns false if the chain has no hinge below another joint.
    pub fn bend_as_limb(&mut self, target: Vec3, pole: Option<Vec3>, most_swivel: f32) -> bool {
        let (skeleton, joints) = (self.skeleton, self.joints);
        let found = (1..joints.len()).find_map(|at| Some((at, hinge_axis(skeleton.limits(joints[at]))?)));
        let Some((hinge, axis)) = found else { return false };
        // Twist bones may lie between the two. The ball joint is the one that swings most.
        let freedom = |at: usize| {
            let limits = skeleton.limits(joints[at]);
            (limits.horizontal[1] - limits.horizontal[0]) * (limits.vertical[1] - limits.vertical[0])
        };
        let ball = (0..hinge).rev().max_by(|&a, &b| freedom(a).total_cmp(&freedom(b))).unwrap_or(0);
        let origin = self.pivot(ball);
        self.set_span(hinge, axis, origin, origin.distance(target));

        let (Some(now), Some(wanted)) = ((self.end() - origin).try_normalize(), (target - origin).try_normalize())
        else {
            return true;
        };
        let (aim, axes) = (Quat::from_rotation_arc(now, wanted), rotation_of(&self.above(ball)));
        let (elbow, joint) = ((aim * (self.pivot(hinge) - origin)).reject_from_normalized(wanted), joints[ball]);
        let toward = pole.map_or(elbow, |pole| (pole - origin).reject_from_normalized(wanted));
        let best = elbow.cross(toward).dot(wanted).atan2(elbow.dot(toward));
        let (rotation, limits) = (skeleton.rotation_for(joint, self.angles[ball]), skeleton.limits(joint));
        let angles = |step: i32| -> Angles {
            let swivel = Quat::from_axis_angle(wanted, best + (step as f32 * SWIVEL_STEP).to_radians());
            skeleton.angles_of(joint, axes.inverse() * swivel * aim * axes * rotation)
        };
        let tried = (0..=(most_swivel / SWIVEL_STEP) as i32).flat_map(|step| [step, -step]).map(angles);
        let nearest = || tried.clone().min_by(|a, b| limits.excess(*a).total_cmp(&limits.excess(*b)));
        let chosen = tried.clone().find(|&angles| limits.excess(angles) == 0.0).or_else(nearest);
        self.angles[ball] = limits.clamp(chosen.unwrap_or_default());
        true
    }

    /// Bends the hinge until the end is `span` from `origin`. The square of that distance is
    /// `mean + a cos θ + b sin θ`, which three angles fix.
    fn set_span(&mut self, hinge: usize, axis: Axis, origin: Vec3, span: f32) {
        let [back, straight, on] = [-90.0, 0.0, 90.0].map(|degrees| {
            self.angles[hinge][axis] = degrees;
            ((self.end() - origin) / self.length).length_squared()
        });
        let (mean, [low, high]) = (back.midpoint(on), self.skeleton.limits(self.joints[hinge])[axis]);
        let (a, b) = (straight - mean, on - mean);
        let bend = (((span / self.length).powi(2) - mean) / a.hypot(b).max(1e-12)).clamp(-1.0, 1.0).acos().to_degrees();
        // Of the two answers, the one on the side that the hinge folds to.
        let longest = b.atan2(a).to_degrees();
        self.angles[hinge][axis] = (longest + bend.copysign(low.midpoint(high) - longest)).clamp(low, high);
    }
}
