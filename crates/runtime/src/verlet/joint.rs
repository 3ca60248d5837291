//! A ball joint with swing and twist limits, damping, friction and a motor.

use glam::{Quat, Vec3};

use super::angles::angles;
use super::pull::Spring;

/// The most that a bone swings from rest, whatever its limits: near 180° the twist is undefined.
pub(super) const MAX_SWING: f32 = 150f32.to_radians();
/// How far past a limit a joint is shown, in radians.
const SHOWN_EXCESS: f32 = 2f32.to_radians();
/// How far a joint is shown to turn in one step, in radians.
const MAX_SHOWN_ROTATION: f32 = 36f32.to_radians();

/// Pulls a joint toward a pose. With no stiffness it is off.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Motor {
    /// The child's orientation in the parent's space.
    pub target: Quat,
    /// How fast that turns in the next step, in the parent's space.
    pub target_spin: Vec3,
    pub spring: Spring,
}

#[derive(Debug, Clone)]
pub(crate) struct Joint {
    /// The parent and the child, in their group.
    pub bodies: [usize; 2],
    /// The pivot in the space of each.
    pub anchors: [Vec3; 2],
    /// The joint's frame in the space of each. They coincide where all angles are zero.
    pub frames: [Quat; 2],
    /// Of the swing about X, the swing about Y and the twist.
    pub limits: [[f32; 2]; 3],
    /// Torque for each radian a second.
    pub damping: f32,
    /// The torque that it takes to turn the joint at all.
    pub friction: f32,
    pub motor: Motor,
    /// The limits, widened to hold a pose that it was put in, and closing in from there.
    pub(super) allowed: [[f32; 2]; 3],
    pub(super) allowed_swing: f32,
    /// The rotation, in world space, that friction has not yet undone.
    pub(super) slip: Vec3,
    /// For each angle and the whole swing: 1 if its upper limit pushed in the last substep, −1 if its lower did, or else 0.
    pub(super) pressed: [f32; 4],
    /// The child's orientation in the parent's space, as it is shown.
    pub(super) shown: Quat,
    /// How many joints are between it and the root. Those of one depth are solved together.
    pub(super) depth: usize,
}

impl Joint {
    pub fn new(bodies: [usize; 2], anchors: [Vec3; 2], frames: [Quat; 2], limits: [[f32; 2]; 3]) -> Self {
        Self {
            bodies,
            anchors,
            frames,
            limits,
            damping: 0.0,
            friction: 0.0,
            motor: Motor::default(),
            allowed: limits,
            allowed_swing: MAX_SWING,
            slip: Vec3::ZERO,
            pressed: [0.0; 4],
            shown: Quat::IDENTITY,
            depth: 0,
        }
    }

    pub fn has_motor(&self) -> bool {
        self.motor.spring.stiffness > 0.0
    }

    /// The swing about X, the swing about Y and the twist, with the child at `relative` in the parent's space.
    pub fn angles(&self, relative: Quat) -> Vec3 {
        angles((self.frames[0].conjugate() * relative * self.frames[1]).into()).plain()
    }

    /// Tolerates that orientation, and shows it.
    pub(super) fn admit(&mut self, relative: Quat) {
        let angles = self.angles(relative);
        self.allowed = std::array::from_fn(|i| [self.limits[i][0].min(angles[i]), self.limits[i][1].max(angles[i])]);
        (self.allowed_swing, self.shown) = (angles.truncate().length().max(MAX_SWING), relative);
        self.pressed = [0.0; 4];
    }

    /// After each step: follows `relative`, but never far past the limits and never with a snap.
    pub(super) fn show(&mut self, relative: Quat) {
        let now = self.angles(relative);
        let held = Vec3::from(std::array::from_fn(|i| {
            now[i].max(self.allowed[i][0] - SHOWN_EXCESS).min(self.allowed[i][1] + SHOWN_EXCESS)
        }));
        let wanted = match held == now {
            true => relative,
            false => {
                let rotation = Quat::from_scaled_axis(held.with_z(0.0)) * Quat::from_rotation_z(held.z);
                self.frames[0] * rotation * self.frames[1].conjugate()
            }
        };
        let is_snap = self.shown.dot(wanted).abs() < (MAX_SHOWN_ROTATION / 2.0).cos();
        self.shown = if is_snap { self.shown.rotate_towards(wanted, MAX_SHOWN_ROTATION) } else { wanted }.normalize();
    }
}
