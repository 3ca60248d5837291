//! A ball joint with swing and twist limits, damping and a muscle.

mod angles;
mod solve;

use glam::{DQuat, DVec3};

pub(super) use solve::WideJoint;

use super::{Body, Spring};

/// The most that a bone swings from rest, whatever its limits: near 180° the twist is undefined.
const MAX_SWING: f64 = 150f64.to_radians();

/// How far past a limit a joint is shown, in radians.
const SHOWN_EXCESS: f64 = 2f64.to_radians();
/// How far a joint is shown to turn in one step, in radians.
const MAX_SHOWN_TURN: f64 = 36f64.to_radians();

/// Solving joints in one order alone gains energy where one body gives way to many. Summed over a body's
/// joints, its shares of their corrections can be this much; in random trees the gain starts near 2.9.
const MAX_GIVEN: f64 = 2.5;

/// Whether the joints must be closed again in the opposite order, which is stable with any masses.
pub(super) fn need_return_sweep(bodies: &[Body], joints: &[Joint]) -> bool {
    let mut given = vec![0.0; bodies.len()];
    for joint in joints {
        for (own, other) in [(0, 1), (1, 0)] {
            // At its worst: across its own lever, and along the other's.
            let body = &bodies[joint.bodies[own]];
            let give = body.inverse_mass + body.inverse_inertia * joint.anchors[own].length_squared();
            given[joint.bodies[own]] += give / (give + bodies[joint.bodies[other]].inverse_mass);
        }
    }
    given.into_iter().any(|shares| shares > MAX_GIVEN)
}

/// Pulls a joint toward a pose.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Muscle {
    /// The child's orientation in the parent's space.
    pub target: DQuat,
    /// How fast that turns in the next step, in the parent's space.
    pub target_spin: DVec3,
    pub spring: Spring,
}

#[derive(Debug, Clone)]
pub(crate) struct Joint {
    /// The parent and the child, counted from the first body of their group.
    pub bodies: [usize; 2],
    /// The pivot in the space of each.
    pub anchors: [DVec3; 2],
    /// The joint's frame in the space of each. They coincide where all angles are zero.
    pub frames: [DQuat; 2],
    /// Of the swing about X, the swing about Y and the twist.
    pub limits: [[f64; 2]; 3],
    /// The same, before any room was made for the muscle.
    own_limits: [[f64; 2]; 3],
    /// Torque for each radian a second.
    pub damping: f64,
    /// The torque that it takes to turn the joint at all.
    pub friction: f64,
    pub muscle: Muscle,
    /// The limits, widened to hold the starting pose and closing in from there.
    allowed: [[f64; 2]; 3],
    allowed_swing: f64,
    /// A relative orientation, near which no limit is reached.
    safe: DQuat,
    /// The cosine of half the turn that is still near it.
    safe_cosine: f64,
    /// The child's orientation in the parent's space that friction holds.
    held: DQuat,
    /// The muscle's impulse on the child in the last substep, in world space.
    effort: DVec3,
    /// The child's orientation in the parent's space, as it is shown.
    pub(super) shown: DQuat,
}

impl Joint {
    pub fn new(bodies: [usize; 2], anchors: [DVec3; 2], frames: [DQuat; 2], limits: [[f64; 2]; 3]) -> Self {
        let muscle = Muscle::default();
        Self {
            bodies,
            anchors,
            frames,
            limits,
            own_limits: limits,
            damping: 0.0,
            friction: 0.0,
            muscle,
            allowed: limits,
            allowed_swing: MAX_SWING,
            safe: DQuat::IDENTITY,
            safe_cosine: f64::INFINITY,
            held: DQuat::IDENTITY,
            effort: DVec3::ZERO,
            shown: DQuat::IDENTITY,
        }
    }

    /// Whether its muscle pulls, or has a pull to let go of.
    pub(super) fn is_working(&self) -> bool {
        self.muscle.spring.stiffness > 0.0 || self.effort != DVec3::ZERO
    }

    /// Tolerates the pose that the bodies are in.
    pub(super) fn admit(&mut self, bodies: &[Body]) {
        let angles = self.angles(bodies[self.bodies[0]].orientation, bodies[self.bodies[1]].orientation);
        self.allowed = std::array::from_fn(|i| [self.limits[i][0].min(angles[i]), self.limits[i][1].max(angles[i])]);
        self.allowed_swing = angles.truncate().length().max(MAX_SWING);
    }

    /// Widens the limits to hold the muscle's target, or puts them back.
    pub fn make_room(&mut self, is_on: bool) {
        const MARGIN: f64 = 0.1;
        (self.limits, self.safe_cosine) = (self.own_limits, f64::INFINITY);
        if is_on {
            let wanted = self.angles(DQuat::IDENTITY, self.muscle.target).to_array();
            for ([low, high], wanted) in self.limits.iter_mut().zip(wanted) {
                (*low, *high) = (low.min(wanted - MARGIN), high.max(wanted + MARGIN));
            }
        }
    }

    fn angles(&self, parent: DQuat, child: DQuat) -> DVec3 {
        angles::angles(((parent * self.frames[0]).conjugate() * child * self.frames[1]).into()).plain()
    }

    /// After each step, from the parent as it is shown: follows the child, but never far past the
    /// limits and never with a snap. Returns the child's orientation as it is shown.
    pub(super) fn show(&mut self, parent: DQuat, child: DQuat) -> DQuat {
        let now = self.angles(parent, child);
        let held = DVec3::from(std::array::from_fn(|i| {
            now[i].clamp(self.allowed[i][0] - SHOWN_EXCESS, self.allowed[i][1] + SHOWN_EXCESS)
        }));
        let wanted = match held == now {
            true => parent.conjugate() * child,
            false => {
                self.frames[0]
                    * DQuat::from_scaled_axis(held.with_z(0.0))
                    * DQuat::from_rotation_z(held.z)
                    * self.frames[1].conjugate()
            }
        };
        let is_snap = self.shown.dot(wanted).abs() < (MAX_SHOWN_TURN / 2.0).cos();
        self.shown = if is_snap { self.shown.rotate_towards(wanted, MAX_SHOWN_TURN) } else { wanted }.normalize();
        parent * self.shown
    }

    #[cfg(feature = "bench")]
    pub(super) fn errors(&self, bodies: &[Body]) -> [f64; 2] {
        let [parent, child] = self.bodies.map(|body| &bodies[body]);
        let now = self.angles(parent.orientation, child.orientation);
        let past = |i: usize| (self.limits[i][0] - now[i]).max(now[i] - self.limits[i][1]);
        [parent.point(self.anchors[0]).distance(child.point(self.anchors[1])), (0..3).map(past).fold(0.0, f64::max)]
    }
}
