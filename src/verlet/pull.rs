//! A spring from a point of a body to a moving place: a grab, a pin or a puppet's string.

use glam::{DMat3, DQuat, DVec3};

use super::{Body, H, SUBSTEPS};

/// A damped spring, along a line or about an axis.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Spring {
    pub stiffness: f64,
    pub damping: f64,
}

impl Spring {
    /// Brings `inertia` to its target at `rate` radians a second, with no overshoot.
    pub fn critical(inertia: f64, rate: f64) -> Self {
        Self { stiffness: inertia * rate * rate, damping: 2.0 * inertia * rate }
    }

    /// One implicit substep. `error` is the way to the target, `lag` how much further the target
    /// moved in this substep, and `give` how far a unit impulse moves the end.
    pub(super) fn impulse(&self, error: DVec3, lag: DVec3, give: f64) -> DVec3 {
        self.change(DVec3::ZERO, error, lag, give)
    }

    /// The same, when `applied` has been applied in this substep already.
    pub(super) fn change(&self, applied: DVec3, error: DVec3, lag: DVec3, give: f64) -> DVec3 {
        let (stiffness, damping) = (self.stiffness * H * H, self.damping * H);
        (error * stiffness + lag * damping - applied) / (1.0 + give * (stiffness + damping))
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Pull {
    pub body: usize,
    /// In the body's space.
    pub anchor: DVec3,
    /// Where the anchor is wanted at the end of the next step.
    pub target: DVec3,
    pub spring: Spring,
    /// In newtons, so that a drag cannot pull a figure apart or through the floor.
    pub most_force: f64,
    /// It does not pull within this distance of the target, as a rope of this length would not.
    pub slack: f64,

    /// An orientation to hold as well.
    pub turn: Option<(DQuat, Spring)>,
    /// In newton-metres.
    pub most_torque: f64,
    /// The target of the step before. The substeps glide from there.
    previous_target: DVec3,
}

impl Pull {
    pub fn new(body: usize, anchor: DVec3, target: DVec3, spring: Spring) -> Self {
        Self {
            body,
            anchor,
            target,
            spring,
            most_force: f64::INFINITY,
            slack: 0.0,

            turn: None,
            most_torque: f64::INFINITY,
            previous_target: target,
        }
    }

    /// `done` is the share of the step that has passed.
    pub(super) fn solve(&self, body: &mut Body, done: f64) {
        if let Some((target, spring)) = self.turn {
            let error = target * body.orientation.conjugate();
            let impulse = spring.impulse(2.0 * error.xyz() * error.w.signum(), -body.turned(), body.inverse_inertia);
            body.twist(impulse.clamp_length_max(self.most_torque * H * H));
        }
        let arm = body.orientation * self.anchor;
        let error = self.previous_target.lerp(self.target, done) - (body.position + arm);
        if self.slack > 0.0 {
            let (way, distance) = error.normalize_and_length();
            body.push(arm, way * ((distance - self.slack).max(0.0) / body.give(arm, way)));
            body.is_touched |= distance > self.slack;
            return;
        }
        let lag = (self.target - self.previous_target) / SUBSTEPS as f64
            - (body.position + arm - body.previous_point(self.anchor));
        let (stiffness, damping) = (self.spring.stiffness * H * H, self.spring.damping * H);
        let impulse = (DMat3::IDENTITY + body.point_give(arm) * (stiffness + damping)).inverse()
            * (error * stiffness + lag * damping);
        body.push(arm, impulse.clamp_length_max(self.most_force * H * H));
        body.is_touched = true;
    }

    /// Stops it gliding to its target.
    pub fn arrive(&mut self) {
        self.previous_target = self.target;
    }
}
