//! A rigid body with a Verlet position and orientation.

use glam::{DMat3, DQuat, DVec3};

use super::H;

/// Air slows a spin by this share each second.
const SPIN_DRAG: f64 = 0.6;
/// No body carries on spinning faster, in radians a second.
const MOST_SPIN: f64 = 28.0;

/// A ball or a point on a body, which the fixed solids push on.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Probe {
    /// In the body's space.
    pub centre: DVec3,
    pub radius: f64,
    /// False for a filler, which only keeps edges from slipping between the others.
    pub meets_floor: bool,
}

/// A capsule in the body's space, which other bodies push on.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Shape {
    pub ends: [DVec3; 2],
    pub radius: f64,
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
    pub(super) fn turned(&self) -> DVec3 {
        2.0 * (self.orientation * self.previous_orientation.conjugate()).xyz()
    }

    /// Changes the motion, by rewriting where the body was.
    pub fn add_velocity(&mut self, linear: DVec3, angular: DVec3) {
        self.previous_position -= linear * H;
        self.previous_orientation = turned_by(self.previous_orientation, -angular * H);
    }

    pub(super) fn stop(&mut self) {
        (self.previous_position, self.previous_orientation) = (self.position, self.orientation);
    }

    /// `next = 2·x − previous + a·dt²`, with `keep` of the motion kept.
    pub(super) fn advance(&mut self, gravity: DVec3, keep: f64) {
        let (moved, turn) =
            (self.position - self.previous_position, self.orientation * self.previous_orientation.conjugate());
        self.stop();
        self.position += moved * keep + (gravity + self.lift) * (H * H);
        let half_turn = (turn.xyz() * (keep - SPIN_DRAG * H)).clamp_length_max(0.5 * MOST_SPIN * H);
        let turn = DQuat::from_vec4(half_turn.extend(turn.w));
        let turned = turn * self.orientation;
        // One step of Newton's method, since it is nearly unit.
        self.orientation = turned * (1.5 - 0.5 * turned.length_squared());
    }

    /// How far a unit impulse along `direction` moves the point that is `arm` from the centre.
    pub(super) fn give(&self, arm: DVec3, direction: DVec3) -> f64 {
        self.inverse_mass + self.inverse_inertia * arm.cross(direction).length_squared()
    }

    /// The same for every direction at once.
    pub(super) fn point_give(&self, arm: DVec3) -> DMat3 {
        let lever = arm * self.inverse_inertia;
        DMat3::from_diagonal(DVec3::splat(self.inverse_mass + arm.dot(lever)))
            - DMat3::from_cols(lever * arm.x, lever * arm.y, lever * arm.z)
    }

    /// Applies a positional impulse (mass × distance) at `arm` from the centre.
    pub(super) fn push(&mut self, arm: DVec3, impulse: DVec3) {
        self.position += impulse * self.inverse_mass;
        self.twist(arm.cross(impulse));
    }

    /// Applies an angular positional impulse (inertia × angle).
    pub(super) fn twist(&mut self, impulse: DVec3) {
        self.orientation = turned_by(self.orientation, impulse * self.inverse_inertia);
    }

    /// The world place of a point of the body.
    pub fn point(&self, local: DVec3) -> DVec3 {
        self.position + self.orientation * local
    }

    pub(super) fn previous_point(&self, local: DVec3) -> DVec3 {
        self.previous_position + self.previous_orientation * local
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

impl Shape {
    pub(super) fn reach(&self) -> f64 {
        self.ends[0].length().max(self.ends[1].length()) + self.radius
    }
}

/// `orientation` after a small rotation vector in world space.
fn turned_by(orientation: DQuat, turn: DVec3) -> DQuat {
    let (half, along) = (0.5 * turn, orientation.xyz());
    let turned =
        DQuat::from_vec4((along + half * orientation.w + half.cross(along)).extend(orientation.w - half.dot(along)));
    // A small turn leaves it as good as unit, and each substep starts by making it so.
    if half.length_squared() < 1e-5 { turned } else { turned.normalize() }
}
