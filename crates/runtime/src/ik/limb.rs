//! The limb solver: two bones and a hinge, by formula. The hinge sets how far the limb's end is from its top, and the
//! top joint aims it. Dragging, pins, retargeting and every generated move bend their limbs here.

use std::ops::RangeInclusive;

use glam::{Quat, Vec3};

/// No knee or elbow folds further from straight.
pub const MAX_FLEXION_RAD: f32 = 2.7;
/// A limb that is bent by less than this bends about its anatomical hinge, and not the way that it happens to lean.
const NEARLY_STRAIGHT_RAD: f32 = 0.1;

/// A limb as it lies now. All three vectors are in one space.
#[derive(Debug, Clone, Copy)]
pub struct TwoBones {
    /// From the top joint to the hinge.
    pub upper: Vec3,
    /// From the hinge to the limb's end.
    pub lower: Vec3,
    /// The unit axis about which the lower bone flexes.
    pub hinge: Vec3,
}

impl TwoBones {
    /// A limb that goes on bending in the plane that it is in, so that an artist's roll of either bone is kept.
    pub fn in_own_plane(upper: Vec3, lower: Vec3, anatomical_hinge: Vec3) -> Self {
        let bias = anatomical_hinge * upper.length() * lower.length() * NEARLY_STRAIGHT_RAD;
        Self { upper, lower, hinge: (upper.cross(lower) + bias).reject_from(upper).normalize_or(anatomical_hinge) }
    }

    /// Radians from straight, about the hinge.
    pub fn flexion(&self) -> f32 {
        let [upper, lower] = [self.upper, self.lower].map(|bone| bone.reject_from_normalized(self.hinge));
        upper.cross(lower).dot(self.hinge).atan2(upper.dot(lower))
    }

    /// The flexion at which the end is `distance` from the top, or as near that as the bones allow: the law of cosines,
    /// in the hinge's plane.
    pub fn flexion_for(&self, distance: f32) -> f32 {
        let [upper, lower] = [self.upper, self.lower].map(|bone| bone.reject_from_normalized(self.hinge).length());
        let out_of_plane = (self.upper + self.lower).dot(self.hinge);
        let cosine = (distance.powi(2) - out_of_plane.powi(2) - upper.powi(2) - lower.powi(2)) / (2.0 * upper * lower);
        if cosine.is_nan() { 0.0 } else { cosine.clamp(-1.0, 1.0).acos() }
    }

    /// The rotation of the lower bone that brings the end `distance` from the top, with its flexion within `limits`.
    pub fn bend(&self, distance: f32, limits: RangeInclusive<f32>) -> Quat {
        let flexion = self.flexion_for(distance).max(*limits.start()).min(*limits.end());
        Quat::from_axis_angle(self.hinge, flexion - self.flexion())
    }

    /// The rotations to add to the upper and to the lower bone, so that the end is at `span` from the top. The limb's
    /// plane turns as little as it can.
    pub fn reach(&self, span: Vec3, limits: RangeInclusive<f32>) -> [Quat; 2] {
        let bend = self.bend(span.length(), limits);
        let aim = crate::math::arc(self.upper + bend * self.lower, span);
        [aim, aim * bend]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_three_four_five_limb_bends_at_a_right_angle() {
        let limb = TwoBones { upper: Vec3::NEG_Y * 3.0, lower: Vec3::NEG_Y * 4.0, hinge: Vec3::X };
        let target = Vec3::new(0.0, -3.0, 4.0);
        let [upper, lower] = limb.reach(target, 0.0..=MAX_FLEXION_RAD);
        assert!((upper * limb.upper + lower * limb.lower).distance(target) < 1e-5);
        assert!((upper * limb.upper).dot(lower * limb.lower).abs() < 1e-4);
    }

    #[test]
    fn a_hinge_stops_at_its_limit_and_the_limb_still_points_at_the_target() {
        let limb = TwoBones { upper: Vec3::NEG_Y, lower: Vec3::NEG_Y, hinge: Vec3::X };
        let [upper, lower] = limb.reach(Vec3::Z * 0.1, 0.0..=std::f32::consts::FRAC_PI_2);
        assert!((upper * limb.upper + lower * limb.lower).distance(Vec3::Z * 2f32.sqrt()) < 1e-5);
    }

    #[test]
    fn bones_of_no_length_give_finite_rotations() {
        let limb = TwoBones::in_own_plane(Vec3::ZERO, Vec3::ZERO, Vec3::X);
        assert!(limb.reach(Vec3::ZERO, 0.0..=1.0).iter().all(|rotation| rotation.is_finite()));
    }
}
