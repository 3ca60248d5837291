//! A chain that has a knee or an elbow. The limb solver bends the hinge, and the hinge then swivels toward the pole as far as
//! the limits of the joint above it allow.

use glam::{Quat, Vec3};

use super::limb::TwoBones;
use super::linkage::Linkage;
use crate::math::{Angles, Axis, rotation_of};
use crate::skeleton::Limits;

/// A joint is a hinge if one of its angles has a wide range and the other a narrow one.
const MIN_HINGE_RANGE_DEG: f32 = 60.0;
const MAX_HINGE_PLAY_DEG: f32 = 20.0;
/// Degrees between the swivels that are tried.
const SWIVEL_STEP: f32 = 1.0;

fn hinge_axis(limits: Limits) -> Option<Axis> {
    let range = |axis: Axis| limits[axis][1] - limits[axis][0];
    let ways = [(Axis::Vertical, Axis::Horizontal), (Axis::Horizontal, Axis::Vertical)];
    ways.into_iter()
        .find(|&(bend, other)| range(bend) >= MIN_HINGE_RANGE_DEG && range(other) <= MAX_HINGE_PLAY_DEG)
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

    /// Bends the hinge until the end is `span` from `origin`, within the hinge's limits.
    fn set_span(&mut self, hinge: usize, axis: Axis, origin: Vec3, span: f32) {
        let (joint, pivot) = (self.joints[hinge], self.pivot(hinge));
        let [low, high] = self.skeleton.limits(joint)[axis];
        let mut lower_at = |degrees: f32| {
            self.angles[hinge][axis] = degrees;
            self.end() - pivot
        };
        // Three places of the end show which way the hinge's axis points, whatever the file's own axes are.
        let [behind, lower, ahead] = [-90.0, 0.0, 90.0].map(&mut lower_at);
        let turning_axis = (lower - behind).cross(ahead - lower).normalize_or(Vec3::X);
        let limb = TwoBones { upper: pivot - origin, lower, hinge: turning_axis };
        let straight = -limb.flexion().to_degrees();
        // Of the two ways to bend, take the one that the limits leave room for.
        let flexion = limb.flexion_for(span).to_degrees().copysign(low.midpoint(high) - straight);
        self.angles[hinge][axis] = (straight + flexion).clamp(low, high);
    }
}
