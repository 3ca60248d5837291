//! A ball joint with swing and twist limits, damping and a muscle.
//!
//! Let R be the child's frame seen from the parent's, d = R·Z the bone, θ its angle from Z, and u
//! the swing's axis. The swing's rotation vector is θ·u. Turning the child by a small vector δ
//! changes component i of it by δ·(uᵢ u + (θ / sin θ) wᵢ e), where w = Z × u and
//! e = sin θ Z + cos θ w, and changes the twist by δ·(Z + d) / (1 + Z·d). Correcting along these
//! exact gradients does no work on the other angles, so limits never add energy.

use glam::{DQuat, DVec3};

use super::{Body, H, Spring};

/// The most that a bone swings from rest, whatever its limits: near 180° the twist is undefined.
const MOST_SWING: f64 = 150f64.to_radians();
/// A joint that starts past a limit is brought back this fast, in radians a second.
const EASING_RATE: f64 = 90f64.to_radians();
/// No joint turns faster, in radians a second. A light hand would whip round in one frame.
const MOST_SPEED: f64 = 22.0;
/// A muscle starts each substep with this share of its last pull. From about 0.8 a body shakes.
const KEPT_EFFORT: f64 = 0.5;
/// Friction undoes a slip of up to this many radians when it can.
const REMEMBERED_SLIP: f64 = 5e-4;
/// How far past a limit a joint is shown, in radians.
const SHOWN_EXCESS: f64 = 2f64.to_radians();
/// How far a joint is shown to turn in one step, in radians.
const MOST_SHOWN_TURN: f64 = 36f64.to_radians();

/// Pulls a joint toward a pose.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Muscle {
    /// The child's orientation in the parent's space.
    pub target: DQuat,
    /// How fast that turns, in the parent's space.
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
    /// A relative orientation, and the cosine of half the turn from it within which no limit is reached.
    safe: (DQuat, f64),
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
            allowed_swing: MOST_SWING,
            safe: (DQuat::IDENTITY, f64::INFINITY),
            held: DQuat::IDENTITY,
            effort: DVec3::ZERO,
            shown: DQuat::IDENTITY,
        }
    }

    /// Tolerates the pose that the bodies are in.
    pub(super) fn admit(&mut self, bodies: &[Body]) {
        let angles = angles(self.relative(bodies[self.bodies[0]].orientation, bodies[self.bodies[1]].orientation));
        self.allowed = std::array::from_fn(|i| [self.limits[i][0].min(angles[i]), self.limits[i][1].max(angles[i])]);
        self.allowed_swing = angles.truncate().length().max(MOST_SWING);
    }

    /// Widens the limits to hold the muscle's target, or puts them back.
    pub fn make_room(&mut self, is_on: bool) {
        const MARGIN: f64 = 0.1;
        (self.limits, self.safe.1) = (self.own_limits, f64::INFINITY);
        if is_on {
            let wanted = angles(self.relative(DQuat::IDENTITY, self.muscle.target)).to_array();
            for ([low, high], wanted) in self.limits.iter_mut().zip(wanted) {
                (*low, *high) = (low.min(wanted - MARGIN), high.max(wanted + MARGIN));
            }
        }
    }

    fn relative(&self, parent: DQuat, child: DQuat) -> DQuat {
        (parent * self.frames[0]).conjugate() * child * self.frames[1]
    }

    /// After each step, from the parent as it is shown: follows the child, but never far past the
    /// limits and never with a snap. Returns the child's orientation as it is shown.
    pub(super) fn show(&mut self, parent: DQuat, child: DQuat) -> DQuat {
        let now = angles(self.relative(parent, child));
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
        let is_snap = self.shown.dot(wanted).abs() < (MOST_SHOWN_TURN / 2.0).cos();
        self.shown = if is_snap { self.shown.rotate_towards(wanted, MOST_SHOWN_TURN) } else { wanted }.normalize();
        parent * self.shown
    }

    #[cfg(feature = "bench")]
    pub(super) fn errors(&self, bodies: &[Body]) -> [f64; 2] {
        let [parent, child] = self.bodies.map(|body| &bodies[body]);
        let now = angles(self.relative(parent.orientation, child.orientation));
        let past = |i: usize| (self.limits[i][0] - now[i]).max(now[i] - self.limits[i][1]);
        [parent.point(self.anchors[0]).distance(child.point(self.anchors[1])), (0..3).map(past).fold(0.0, f64::max)]
    }

    /// Before a substep's other corrections: the muscle goes on pulling.
    pub(super) fn keep_effort(&mut self, bodies: &mut [Body]) {
        if self.muscle.spring.stiffness == 0.0 {
            self.effort = DVec3::ZERO;
        } else if let Ok([parent, child]) = bodies.get_disjoint_mut(self.bodies) {
            self.effort *= KEPT_EFFORT;
            parent.twist(-self.effort);
            child.twist(self.effort);
        }
    }

    /// After them, when the load has arrived: the muscle changes its pull to suit. Solved afresh
    /// each substep, a muscle between light bodies would be much softer than it is meant to be.
    pub(super) fn adjust_effort(&mut self, bodies: &mut [Body]) {
        let Ok([parent, child]) = bodies.get_disjoint_mut(self.bodies) else { return };
        if self.muscle.spring.stiffness > 0.0 {
            let lag = parent.orientation * self.muscle.target_spin * H - (child.turned() - parent.turned());
            let (error, give) =
                (way_to(self.muscle.target, parent, child), parent.inverse_inertia + child.inverse_inertia);
            let spring = Spring { damping: self.muscle.spring.damping + self.damping, ..self.muscle.spring };
            let change = spring.change(self.effort, error, lag, give);
            self.effort += change;
            self.held = parent.orientation.conjugate() * child.orientation;
            parent.twist(-change);
            child.twist(change);
        }
    }

    /// Damping, solved implicitly so that it cannot overshoot, and dry friction, `grip` times the joint's
    /// own. Friction turns the joint back to where it last held, because a load arrives through the later
    /// corrections, and would make it creep.
    fn resist(&mut self, parent: &mut Body, child: &mut Body, grip: f64) {
        let (give, spin) = (parent.inverse_inertia + child.inverse_inertia, child.turned() - parent.turned());
        let mut damped = give * self.damping * H / (1.0 + give * self.damping * H);
        if spin.length_squared() > (MOST_SPEED * H).powi(2) {
            damped = damped.max(1.0 - MOST_SPEED * H / spin.length());
        }
        let slip = way_to(self.held, parent, child) + spin * damped;
        let angle = slip.length().max(1e-30);
        let undone = angle.min(grip * self.friction * H * H * give);
        let impulse = (spin * damped - slip * (undone / angle)) / give;
        parent.twist(impulse);
        child.twist(-impulse);
        if angle - undone > REMEMBERED_SLIP {
            let back = DQuat::from_vec4((slip * (0.5 * REMEMBERED_SLIP / angle)).extend(1.0));
            self.held = parent.orientation.conjugate() * back * child.orientation;
        }
    }

    fn keep_limits(&mut self, parent: &mut Body, child: &mut Body) {
        let mut relative = self.relative(parent.orientation, child.orientation);
        // No angle changes faster than a few times the turn, so a joint that was well within its limits still is.
        if relative.dot(self.safe.0).abs() > self.safe.1 {
            return;
        }
        let mut now = angles(relative);
        let room = (0..3).map(|i| (now[i] - self.limits[i][0]).min(self.limits[i][1] - now[i])).fold(0.3, f64::min);
        let turn = if now.truncate().length_squared() < 2.0 { room.max(0.0) / 2.0 } else { 0.0 };
        self.safe = (relative, if turn > 0.01 { 1.0 - turn * turn / 8.0 + 1e-5 } else { f64::INFINITY });
        // The three angles, and then the whole swing.
        for i in 0..4 {
            let excess = if i < 3 {
                let ([low, high], [lowest, highest]) = (self.limits[i], &mut self.allowed[i]);
                *lowest = (*lowest + EASING_RATE * H).max(now[i]).min(low);
                *highest = (*highest - EASING_RATE * H).min(now[i]).max(high);
                now[i] - now[i].clamp(*lowest, *highest)
            } else {
                let swing = now.truncate().length();
                self.allowed_swing = (self.allowed_swing - EASING_RATE * H).min(swing).max(MOST_SWING);
                (swing - self.allowed_swing).max(0.0)
            };
            if excess != 0.0 {
                let gradient = parent.orientation * self.frames[0] * gradient(relative, now, i);
                let impulse = gradient
                    * (excess / (gradient.length_squared() * (parent.inverse_inertia + child.inverse_inertia)));
                parent.twist(impulse);
                child.twist(-impulse);
                relative = self.relative(parent.orientation, child.orientation);
                now = angles(relative);
            }
        }
    }

    /// All three directions at once: one at a time leaves long limbs springy.
    fn close_gap(&self, parent: &mut Body, child: &mut Body) {
        let (a, b) = (parent.orientation * self.anchors[0], child.orientation * self.anchors[1]);
        let impulse =
            (parent.point_give(a) + child.point_give(b)).inverse() * (child.position + b - parent.position - a);
        parent.push(a, impulse);
        child.push(b, -impulse);
    }
}

/// One pass over a group's joints. A working muscle does its own damping.
pub(super) fn solve_all(joints: &mut [Joint], bodies: &mut [Body], grip: f64) {
    for joint in joints {
        let Ok([parent, child]) = bodies.get_disjoint_mut(joint.bodies) else { continue };
        if joint.muscle.spring.stiffness == 0.0 {
            joint.resist(parent, child, grip);
        }
        joint.keep_limits(parent, child);
        joint.close_gap(parent, child);
    }
}

/// The angle whose sine and cosine these are, for a cosine above 0, to within 3e-7 radians.
fn arc(sine: f64, cosine: f64) -> f64 {
    // The tangent of half the angle is within ±1, where this odd polynomial fits.
    const TERMS: [f64; 8] = [
        0.999_999_249,
        -0.333_295_375,
        0.199_430_748,
        -0.138_920_078,
        0.096_015_674,
        -0.055_380_435,
        0.021_508_348,
        -0.003_959_998,
    ];
    let tangent = sine / (1.0 + cosine);
    let (square, fourth) = (tangent * tangent, tangent.powi(4));
    let pair = |at: usize| TERMS[at] + TERMS[at + 1] * square;
    2.0 * tangent * (pair(0) + pair(2) * fourth + (pair(4) + pair(6) * fourth) * (fourth * fourth))
}

/// The rotation vector, in world space, that gives the child the `relative` orientation.
fn way_to(relative: DQuat, parent: &Body, child: &Body) -> DVec3 {
    let error = parent.orientation * relative * child.orientation.conjugate();
    2.0 * error.xyz() * error.w.signum()
}

/// The swing about X, the swing about Y and the twist.
fn angles(relative: DQuat) -> DVec3 {
    let q = if relative.w < 0.0 { -relative } else { relative };
    // The sine and cosine of half the swing.
    let (sine, cosine) = ((q.x * q.x + q.y * q.y).sqrt(), (q.z * q.z + q.w * q.w).sqrt().max(1e-9));
    let scale = if sine > 1e-9 { 2.0 * arc(sine, cosine) / (sine * cosine) } else { 2.0 };
    DVec3::new((q.x * q.w - q.y * q.z) * scale, (q.y * q.w + q.x * q.z) * scale, 2.0 * arc(q.z / cosine, q.w / cosine))
}

/// Of angle `i`, or for 3 of the whole swing, in the parent's frame.
fn gradient(relative: DQuat, angles: DVec3, i: usize) -> DVec3 {
    const LEAST_DIVISOR: f64 = 0.05;
    let (bone, swing) = (relative * DVec3::Z, angles.truncate().length());
    let u = angles.with_z(0.0).normalize_or(DVec3::X);
    match i {
        2 => (DVec3::Z + bone).try_normalize().map_or(u, |_| (DVec3::Z + bone) / (1.0 + bone.z).max(LEAST_DIVISOR)),
        3 => u,
        _ => {
            let (w, sine) = (DVec3::Z.cross(u), bone.truncate().length());
            let stretch = if swing > 0.1 { swing / sine.max(LEAST_DIVISOR) } else { 1.0 };
            u[i] * u + stretch * w[i] * (sine * DVec3::Z + bone.z * w)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gradients_match_finite_differences() {
        let relative = DQuat::from_scaled_axis(DVec3::new(1.1, -0.7, 0.0)) * DQuat::from_rotation_z(0.6);
        let now = angles(relative);
        assert!(now.abs_diff_eq(DVec3::new(1.1, -0.7, 0.6), 1e-6), "within what `arc` promises");
        for axis in DVec3::AXES {
            let change = (angles(DQuat::from_scaled_axis(axis * 1e-6) * relative) - now) / 1e-6;
            (0..3).for_each(|i| assert!((change[i] - gradient(relative, now, i).dot(axis)).abs() < 1e-4));
        }
    }
}
