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
    /// The parent and the child.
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
        self.limits = self.own_limits;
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

    pub(super) fn solve(&mut self, bodies: &mut [Body], grip: f64) {
        let Ok([parent, child]) = bodies.get_disjoint_mut(self.bodies) else { return };
        // A working muscle does its own damping.
        if self.muscle.spring.stiffness == 0.0 {
            self.resist(parent, child);
            self.stick(parent, child, grip);
        }
        self.keep_limits(parent, child);
        self.close_gap(parent, child);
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

    /// Damping, solved implicitly so that it cannot overshoot.
    fn resist(&self, parent: &mut Body, child: &mut Body) {
        let give = parent.inverse_inertia + child.inverse_inertia;
        let (axis, angle) = (child.turned() - parent.turned()).normalize_and_length();
        let damped = angle * self.damping * H / (1.0 + give * self.damping * H);
        let impulse = axis * damped.max((angle - MOST_SPEED * H) / give);
        parent.twist(impulse);
        child.twist(-impulse);
    }

    /// Dry friction, `grip` times the joint's own. It turns the joint back to where it last held,
    /// because a load arrives through the later corrections, and would make it creep.
    fn stick(&mut self, parent: &mut Body, child: &mut Body, grip: f64) {
        let give = parent.inverse_inertia + child.inverse_inertia;
        let (axis, angle) = way_to(self.held, parent, child).normalize_and_length();
        let undone = angle.min(grip * self.friction * H * H * give);
        parent.twist(axis * (-undone / give));
        child.twist(axis * (undone / give));
        if angle - undone > REMEMBERED_SLIP {
            let back = DQuat::from_vec4((0.5 * REMEMBERED_SLIP * axis).extend(1.0));
            self.held = (parent.orientation.conjugate() * back * child.orientation).normalize();
        }
    }

    fn keep_limits(&mut self, parent: &mut Body, child: &mut Body) {
        let mut relative = self.relative(parent.orientation, child.orientation);
        let mut now = angles(relative);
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
    let scale = if sine > 1e-9 { 2.0 * (sine / cosine).atan() / (sine * cosine) } else { 2.0 };
    DVec3::new((q.x * q.w - q.y * q.z) * scale, (q.y * q.w + q.x * q.z) * scale, 2.0 * q.z.atan2(q.w))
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
        assert!(now.abs_diff_eq(DVec3::new(1.1, -0.7, 0.6), 1e-12));
        for axis in DVec3::AXES {
            let change = (angles(DQuat::from_scaled_axis(axis * 1e-6) * relative) - now) / 1e-6;
            (0..3).for_each(|i| assert!((change[i] - gradient(relative, now, i).dot(axis)).abs() < 1e-4));
        }
    }
}
