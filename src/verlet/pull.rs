//! A spring from a point of a body to a moving place: a grab, a pin or a puppet's string.

use glam::{DQuat, DVec3};

use super::body::WideBody;
use super::lanes::{Real, Symmetric, Turn, Vector, single, wide};
use super::{H, SUBSTEPS};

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
}

wide! {
    pub(super) struct WideSpring for Spring { pub stiffness: R, pub damping: R }
}

impl<R: Real> WideSpring<R> {
    /// The impulse of one implicit substep, less what has been `applied` already. `error` is the way to the target,
    /// `lag` how much further the target moved in this substep, and `give` how far a unit impulse moves the end.
    #[inline(always)]
    pub fn change(&self, applied: Vector<R>, error: Vector<R>, lag: Vector<R>, give: R) -> Vector<R> {
        let (stiffness, damping) = (self.stiffness * (H * H), self.damping * H);
        (error * stiffness + lag * damping - applied) * (give * (stiffness + damping) + 1.0).recip()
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
    pub(super) fn solve(&self, body: &mut WideBody<f64>, done: f64) {
        let capped = |impulse: Vector<f64>, most: f64| impulse.plain().clamp_length_max(most * H * H).into();
        if let Some((target, spring)) = self.turn {
            let error = (Turn::from(target) * body.orientation.conjugate()).shortest().axis * 2.0;
            let spring: WideSpring<f64> = single(&spring);
            let impulse = spring.change(DVec3::ZERO.into(), error, -body.turned(), body.inverse_inertia);
            body.twist_if(true, capped(impulse, self.most_torque));
        }
        let arm = body.orientation * Vector::from(self.anchor);
        let error = Vector::from(self.previous_target.lerp(self.target, done)) - (body.position + arm);
        if self.slack > 0.0 {
            let (way, distance) = error.direction_and_length();
            if distance > self.slack {
                body.push(arm, way * ((distance - self.slack) / body.give(arm, way)));
                body.is_touched = 1.0;
            }
            return;
        }
        let lag = Vector::from((self.target - self.previous_target) / SUBSTEPS as f64)
            - (body.position + arm - body.previous_point(self.anchor.into()));
        let (stiffness, damping, give) = (self.spring.stiffness * H * H, self.spring.damping * H, body.point_give(arm));
        let firmness = stiffness + damping;
        let implicit = Symmetric { diagonal: give.diagonal * firmness + DVec3::ONE.into(), rest: give.rest * firmness };
        body.push(arm, capped(implicit.solve(error * stiffness + lag * damping), self.most_force));
        body.is_touched = 1.0;
    }

    /// Stops it gliding to its target.
    pub fn arrive(&mut self) {
        self.previous_target = self.target;
    }
}
