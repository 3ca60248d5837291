//! A rotation seen as swing × twist.

use std::ops::{Index, IndexMut};

use glam::{Quat, Vec3};

use super::rotation_vector;

/// One of a joint's three angles.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Axis {
    /// Swing about the frame's Y.
    Horizontal,
    /// Swing about the frame's X.
    Vertical,
    /// Turn about the bone, the frame's Z.
    Twist,
}

impl Axis {
    /// In the order in which users give them.
    pub const ALL: [Self; 3] = [Self::Horizontal, Self::Vertical, Self::Twist];

    /// The word for it in files and messages.
    pub fn name(self) -> &'static str {
        ["horizontal", "vertical", "twist"][self as usize]
    }
}

/// Degrees from rest in a joint's frame, by the right-hand rule.
///
/// Horizontal and vertical are the Y and X parts of the swing's rotation vector, so there is
/// no gimbal lock below 180° of swing.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Angles {
    /// About Y.
    pub horizontal: f32,
    /// About X.
    pub vertical: f32,
    /// About Z, applied before the swing.
    pub twist: f32,
}

impl Angles {
    /// From degrees.
    pub const fn new(horizontal: f32, vertical: f32, twist: f32) -> Self {
        Self { horizontal, vertical, twist }
    }

    /// The angles of a rotation given in the joint's frame.
    pub fn from_rotation(rotation: Quat) -> Self {
        let q = if rotation.w < 0.0 { -rotation } else { rotation };
        // At a half-turn of swing the twist is undefined: take none.
        let twist = if q.z.hypot(q.w) < 1e-6 { 0.0 } else { 2.0 * q.z.atan2(q.w) };
        let swing = rotation_vector(q * Quat::from_rotation_z(-twist));
        Self::new(swing.y.to_degrees(), swing.x.to_degrees(), twist.to_degrees())
    }

    /// The rotation in the joint's frame.
    pub fn to_rotation(self) -> Quat {
        let swing = Vec3::new(self.vertical.to_radians(), self.horizontal.to_radians(), 0.0);
        Quat::from_scaled_axis(swing) * Quat::from_rotation_z(self.twist.to_radians())
    }

    /// Degrees between the bone and its rest direction.
    pub fn swing(self) -> f32 {
        self.horizontal.hypot(self.vertical)
    }
}

impl Index<Axis> for Angles {
    type Output = f32;
    fn index(&self, axis: Axis) -> &f32 {
        [&self.horizontal, &self.vertical, &self.twist][axis as usize]
    }
}

impl IndexMut<Axis> for Angles {
    fn index_mut(&mut self, axis: Axis) -> &mut f32 {
        match axis {
            Axis::Horizontal => &mut self.horizontal,
            Axis::Vertical => &mut self.vertical,
            Axis::Twist => &mut self.twist,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn angles_survive_a_trip_through_a_quaternion() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let [h, v, t] = [120.0, 120.0, 179.0].map(|range| (random.f32() * 2.0 - 1.0) * range);
            let angles = Angles::new(h, v, t);
            let back = Angles::from_rotation(-angles.to_rotation());
            assert!(Axis::ALL.iter().all(|&a| (back[a] - angles[a]).abs() < 0.01), "{angles:?} became {back:?}");
        }
    }

    #[test]
    fn twist_leaves_the_bone_where_the_swing_put_it() {
        let bone = Angles::new(90.0, 0.0, 40.0).to_rotation() * Vec3::Z;
        assert!(bone.abs_diff_eq(Vec3::X, 1e-6));
    }
}
