//! A rigid body with a Verlet position and orientation.

use glam::{DQuat, DVec3};

use super::H;
use super::lanes::{Mask, Real, Symmetric, Turn, Vector, wide};
use super::shape::{Shape, WideShape};

/// Air slows a spin by this share each second.
const SPIN_DRAG: f64 = 0.6;
/// No body carries on spinning faster, in radians a second.
const MAX_SPIN: f64 = 28.0;

/// A ball or a point on a body, which the fixed solids push on.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Probe {
    /// In the body's space.
    pub centre: DVec3,
    pub radius: f64,
    /// False for a filler, which only keeps edges from slipping between the others.
    pub meets_floor: bool,
}

/// Its inertia is the same about every axis, which keeps thin limbs steady and free spin exact.
#[derive(Debug, Clone)]
pub(crate) struct Body {
    /// Of the centre of mass.
    pub position: DVec3,
    pub orientation: DQuat,
    pub(super) previous_position: DVec3,
    pub(super) previous_orientation: DQuat,
    pub(super) inverse_mass: f64,
    pub(super) inverse_inertia: f64,
    pub shape: Shape,
    pub(super) probes: Vec<Probe>,
    /// No probe reaches further from the centre.
    pub(super) reach: f64,
    pub(super) group: usize,
    /// Whether anything has pushed on it in this step.
    pub(super) is_touched: bool,
    /// The momentum that other figures and shoves have given it, since that was last taken.
    pub blow: DVec3,
    /// An acceleration on top of gravity: strings that bear its weight.
    pub lift: DVec3,
}

impl Body {
    /// At rest, with its own axes along the world's.
    pub fn new(position: DVec3, mass: f64, inertia: f64, shape: Shape, probes: Vec<Probe>) -> Self {
        let reach = probes.iter().map(|probe| probe.centre.length() + probe.radius).fold(shape.reach(), f64::max);
        Self {
            position,
            orientation: DQuat::IDENTITY,
            previous_position: position,
            previous_orientation: DQuat::IDENTITY,
            inverse_mass: mass.recip(),
            inverse_inertia: inertia.recip(),
            shape,
            probes,
            reach,
            group: 0,
            is_touched: false,
            blow: DVec3::ZERO,
            lift: DVec3::ZERO,
        }
    }

    pub fn mass(&self) -> f64 {
        self.inverse_mass.recip()
    }

    pub fn inertia(&self) -> f64 {
        self.inverse_inertia.recip()
    }

    pub fn velocity(&self) -> DVec3 {
        (self.position - self.previous_position) / H
    }

    /// The rotation vector of the last substep, in world space.
    fn turned(&self) -> DVec3 {
        2.0 * (self.orientation * self.previous_orientation.conjugate()).xyz()
    }

    /// Changes the motion, by rewriting where the body was.
    pub fn add_velocity(&mut self, linear: DVec3, angular: DVec3) {
        self.previous_position -= linear * H;
        self.previous_orientation = Turn::from(self.previous_orientation).turned_by((-angular * H).into()).plain();
    }

    pub(super) fn stop(&mut self) {
        (self.previous_position, self.previous_orientation) = (self.position, self.orientation);
    }

    /// The world place of a point of the body.
    pub fn point(&self, local: DVec3) -> DVec3 {
        self.position + self.orientation * local
    }

    /// No point of it has moved further in the last substep.
    pub(super) fn travel(&self) -> f64 {
        self.position.distance(self.previous_position) + self.turned().length() * self.reach
    }

    pub(super) fn energy(&self, gravity: DVec3) -> f64 {
        // The difference of places is the velocity half a substep ago, so the height is taken there too.
        let height = -gravity.dot(self.position.midpoint(self.previous_position));
        self.mass() * (0.5 * self.velocity().length_squared() + height)
            + 0.5 * self.inertia() * (self.turned() / H).length_squared()
    }
}

wide! {
    pub(super) struct WideBody for Body {
        pub position: Vector<R>,
        pub orientation: Turn<R>,
        pub previous_position: Vector<R>,
        pub previous_orientation: Turn<R>,
        pub is_touched: R,
    } reads {
        pub inverse_mass: R,
        pub inverse_inertia: R,
        pub shape: WideShape<R>,
        pub reach: R,
        lift: Vector<R>,
    }
}

impl<R: Real> WideBody<R> {
    #[inline(always)]
    pub fn moved(&self) -> Vector<R> {
        self.position - self.previous_position
    }

    /// The rotation vector of the last substep, in world space.
    #[inline(always)]
    pub fn turned(&self) -> Vector<R> {
        (self.orientation * self.previous_orientation.conjugate()).axis.scaled(2.0)
    }

    #[inline(always)]
    pub fn point(&self, local: Vector<R>) -> Vector<R> {
        self.position + self.orientation * local
    }

    #[inline(always)]
    pub fn previous_point(&self, local: Vector<R>) -> Vector<R> {
        self.previous_position + self.previous_orientation * local
    }

    #[inline(always)]
    pub fn placed_shape(&self) -> WideShape<R> {
        WideShape { ends: [self.point(self.shape.ends[0]), self.point(self.shape.ends[1])], radius: self.shape.radius }
    }

    /// `next = 2·x − previous + a·dt²`, with `keep` of the motion kept.
    #[inline(always)]
    pub fn advance(&mut self, gravity: DVec3, keep: R) {
        const MAX_HALF_TURN: f64 = 0.5 * MAX_SPIN * H;
        let (moved, mut turn) = (self.moved(), self.orientation * self.previous_orientation.conjugate());
        (self.previous_position, self.previous_orientation) = (self.position, self.orientation);
        self.position = self.position + (moved * keep + (Vector::all(keep, gravity) + self.lift).scaled(H * H));
        turn.axis = turn.axis * (keep - SPIN_DRAG * H);
        let is_fast = turn.axis.length_squared().is_above(MAX_HALF_TURN * MAX_HALF_TURN);
        if is_fast.any() {
            turn.axis = (turn.axis * (keep.with(MAX_HALF_TURN) / turn.axis.length())).or(is_fast, turn.axis);
        }
        let turned = turn * self.orientation;
        // One step of Newton's method, since it is nearly unit.
        self.orientation = turned.times(turned.dot(turned) * -0.5 + 1.5);
    }

    /// How far a unit impulse along `direction` moves the point that is `arm` from the centre.
    #[inline(always)]
    pub fn give(&self, arm: Vector<R>, direction: Vector<R>) -> R {
        self.inverse_inertia.mul_add(arm.cross(direction).length_squared(), self.inverse_mass)
    }

    /// The same for every direction at once.
    #[inline(always)]
    pub fn point_give(&self, arm: Vector<R>) -> Symmetric<R> {
        let (lever, linear) = (arm * self.inverse_inertia, self.inverse_mass);
        let [x, y, z] = [lever.x * arm.x, lever.y * arm.y, lever.z * arm.z];
        Symmetric {
            diagonal: Vector::new(linear + y + z, linear + z + x, linear + x + y),
            rest: -Vector::new(lever.y * arm.z, lever.z * arm.x, lever.x * arm.y),
        }
    }

    /// Applies a positional impulse (mass × distance) at `arm` from the centre.
    #[inline(always)]
    pub fn push(&mut self, arm: Vector<R>, impulse: Vector<R>) {
        self.position = self.position.plus(impulse, self.inverse_mass);
        self.orientation = self.orientation.turned_by(arm.cross(impulse) * self.inverse_inertia);
    }

    /// The same, in the lanes of `mask`.
    #[inline(always)]
    pub fn push_if(&mut self, mask: R::Mask, arm: Vector<R>, impulse: Vector<R>) {
        self.position = self.position.plus(impulse, self.inverse_mass).or(mask, self.position);
        self.twist_if(mask, arm.cross(impulse));
    }

    /// Applies an angular positional impulse (inertia × angle), in the lanes of `mask`.
    #[inline(always)]
    pub fn twist_if(&mut self, mask: R::Mask, impulse: Vector<R>) {
        // The other lanes turn by nothing, so that they do not send all down the slow way of a large turn.
        let turn = (impulse * self.inverse_inertia).or(mask, Vector::all(self.reach, DVec3::ZERO));
        self.orientation = self.orientation.turned_by(turn).or(mask, self.orientation);
    }
}
