//! A spring from a point of a body to a moving target: a grab, a pin, a rope or a controller's hold.

use glam::{DVec3, Quat, Vec3};

/// A damped spring, along a line or about an axis.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Spring {
    pub stiffness: f32,
    pub damping: f32,
}

impl Spring {
    /// Brings `inertia` to its target at `rate` radians a second, with no overshoot.
    pub fn critical(inertia: f32, rate: f32) -> Self {
        Self { stiffness: inertia * rate * rate, damping: 2.0 * inertia * rate }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Pull {
    pub body: usize,
    /// In the body's space.
    pub anchor: Vec3,
    /// Where the anchor is wanted at the end of the next step.
    pub target: DVec3,
    /// The target of the step before. The substeps glide from there.
    pub previous_target: DVec3,
    pub spring: Spring,
    /// In newtons, so that a drag cannot pull a figure apart or through the floor.
    pub max_force: f32,
    /// It does not pull within this distance of the target, as a rope of this length would not.
    pub slack: f32,
    /// An orientation to hold as well.
    pub orientation: Option<(Quat, Spring)>,
    /// In newton-metres.
    pub max_torque: f32,
}

impl Pull {
    pub fn new(body: usize, anchor: Vec3, target: DVec3, spring: Spring) -> Self {
        let (max_force, max_torque) = (f32::INFINITY, f32::INFINITY);
        Self {
            body,
            anchor,
            target,
            previous_target: target,
            spring,
            max_force,
            slack: 0.0,
            orientation: None,
            max_torque,
        }
    }
}
