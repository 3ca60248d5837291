//! A change of place and heading, as root motion makes.

use glam::{Affine3A, Quat, Vec3};

/// A turn about the Y axis through the origin, and then a shift.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Travel {
    /// In radians.
    pub turn: f32,
    pub shift: Vec3,
}

impl Travel {
    /// What takes the point `from` to `to`, and turns all that is round it.
    pub fn between(from: Vec3, to: Vec3, turn: f32) -> Self {
        Self { turn, shift: to - Quat::from_rotation_y(turn) * from }
    }

    pub fn rotation(self) -> Quat {
        Quat::from_rotation_y(self.turn)
    }

    pub fn apply(self, point: Vec3) -> Vec3 {
        self.rotation() * point + self.shift
    }

    pub fn inverse(self) -> Self {
        Self::between(self.shift, Vec3::ZERO, -self.turn)
    }

    pub fn to_affine(self) -> Affine3A {
        Affine3A::from_rotation_translation(self.rotation(), self.shift)
    }

    /// This `share` of the way along the one arc that makes the whole travel at a steady speed and rate of turn.
    pub fn partway(self, share: f32) -> Self {
        let half = self.turn / 2.0;
        let chord = if half == 0.0 { share } else { (half * share).sin() / half.sin() };
        let level = Quat::from_rotation_y(half * (share - 1.0)) * self.shift * chord;
        Self { turn: self.turn * share, shift: level.with_y(self.shift.y * share) }
    }
}

/// The part of a rotation that is about Y, in radians from −π to π.
pub fn yaw_of(rotation: Quat) -> f32 {
    super::geometry::wrapped(2.0 * rotation.y.atan2(rotation.w))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_of_a_quarter_circle_lies_on_the_circle() {
        let (centre, start) = (Vec3::new(3.0, 0.0, -1.0), Vec3::new(1.0, 0.0, -1.0));
        let quarter = Travel::between(centre, centre, std::f32::consts::FRAC_PI_2);
        let wanted = centre + Vec3::new(-1.0, 0.0, 1.0) * 2f32.sqrt();
        assert!(quarter.partway(0.5).apply(start).distance(wanted) < 1e-5);
        assert!(quarter.inverse().apply(quarter.apply(start)).distance(start) < 1e-5);
    }
}
