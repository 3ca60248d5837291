//! One substep's corrections of a joint.

use super::angles::{angles, gradient, swing};
use super::{Joint, MAX_SWING, Muscle};
use crate::verlet::H;
use crate::verlet::body::WideBody;
use crate::verlet::lanes::{Mask, Real, Turn, Vector, wide};
use crate::verlet::pull::WideSpring;

/// A joint that starts past a limit is brought back this fast, in radians a second.
const EASING_RATE: f64 = 90f64.to_radians();
/// No joint turns faster, in radians a second. A light hand would whip round in one frame.
const MAX_SPEED: f64 = 22.0;
/// A muscle starts each substep with this share of its last pull. From about 0.8 a body shakes.
const KEPT_EFFORT: f64 = 0.5;
/// Friction undoes a slip of up to this many radians when it can.
const REMEMBERED_SLIP: f64 = 5e-4;

wide! {
    struct WideMuscle for Muscle { target: Turn<R>, target_spin: Vector<R>, spring: WideSpring<R> }
}

wide! {
    pub(in crate::verlet) struct WideJoint for Joint {
        allowed: [[R; 2]; 3],
        allowed_swing: R,
        safe: Turn<R>,
        safe_cosine: R,
        held: Turn<R>,
        effort: Vector<R>,
    } reads {
        anchors: [Vector<R>; 2],
        frames: [Turn<R>; 2],
        limits: [[R; 2]; 3],
        damping: R,
        friction: R,
        muscle: WideMuscle<R>,
    }
}

impl<R: Real> WideJoint<R> {
    #[inline(always)]
    fn has_muscle(&self) -> R::Mask {
        self.muscle.spring.stiffness.is_above(0.0)
    }

    /// Before a substep's other corrections: the muscle goes on pulling.
    #[inline(always)]
    pub fn keep_effort(&mut self, [parent, child]: [&mut WideBody<R>; 2]) {
        let mask = self.has_muscle();
        self.effort = self.effort.scaled(KEPT_EFFORT).or(mask, Vector::all(self.damping, glam::DVec3::ZERO));
        if mask.any() {
            twist_apart(mask, parent, child, self.effort);
        }
    }

    /// After them, when the load has arrived: the muscle changes its pull to suit. Solved afresh
    /// each substep, a muscle between light bodies would be much softer than it is meant to be.
    #[inline(always)]
    pub fn adjust_effort(&mut self, [parent, child]: [&mut WideBody<R>; 2]) {
        let mask = self.has_muscle();
        if mask.any() {
            let lag = (parent.orientation * self.muscle.target_spin).scaled(H) - (child.turned() - parent.turned());
            let (error, give) =
                (way_to(self.muscle.target, parent, child), parent.inverse_inertia + child.inverse_inertia);
            let spring = WideSpring { damping: self.muscle.spring.damping + self.damping, ..self.muscle.spring };
            let change = spring.change(self.effort, error, lag, give);
            self.effort = (self.effort + change).or(mask, self.effort);
            self.held = (parent.orientation.conjugate() * child.orientation).or(mask, self.held);
            twist_apart(mask, parent, child, change);
        }
    }

    /// Its friction is `grip` times its own.
    #[inline(always)]
    pub fn solve(&mut self, [parent, child]: [&mut WideBody<R>; 2], grip: R) {
        self.resist(parent, child, grip);
        self.keep_limits(parent, child);
        self.close([parent, child]);
    }

    /// Brings the anchors together, in all three directions at once: one at a time leaves long limbs springy.
    #[inline(always)]
    pub fn close(&self, [parent, child]: [&mut WideBody<R>; 2]) {
        let (a, b) = (parent.orientation * self.anchors[0], child.orientation * self.anchors[1]);
        let impulse = (parent.point_give(a) + child.point_give(b)).solve(child.position - parent.position + b - a);
        parent.push(a, impulse);
        child.push(b, -impulse);
    }

    /// Damping, solved implicitly so that it cannot overshoot, and dry friction. Friction turns the joint back to
    /// where it last held, because a load arrives through the later corrections, and would make it creep.
    #[inline(always)]
    fn resist(&mut self, parent: &mut WideBody<R>, child: &mut WideBody<R>, grip: R) {
        // A working muscle does its own damping.
        let mask = !self.has_muscle();
        if !mask.any() {
            return;
        }
        let (give, spin) = (parent.inverse_inertia + child.inverse_inertia, child.turned() - parent.turned());
        let drag = give * self.damping * H;
        let (mut damped, is_fast) = (drag / (drag + 1.0), spin.length_squared().is_above((MAX_SPEED * H).powi(2)));
        if is_fast.any() {
            damped = damped.max(spin.length().recip() * -(MAX_SPEED * H) + 1.0).or(is_fast, damped);
        }
        let slip = way_to(self.held, parent, child) + spin * damped;
        let angle = slip.length().at_least(1e-30);
        let (undone, way) = (angle.min(grip * self.friction * (H * H) * give), slip * angle.recip());
        twist_apart(mask, parent, child, (way * undone - spin * damped) * give.recip());
        let has_slipped = mask & (angle - undone).is_above(REMEMBERED_SLIP);
        if has_slipped.any() {
            let back = Turn { axis: way.scaled(0.5 * REMEMBERED_SLIP), w: give.with(1.0) };
            self.held = (parent.orientation.conjugate() * back * child.orientation).or(has_slipped, self.held);
        }
    }

    #[inline(always)]
    fn relative(&self, parent: &WideBody<R>, child: &WideBody<R>) -> Turn<R> {
        (parent.orientation * self.frames[0]).conjugate() * (child.orientation * self.frames[1])
    }

    #[inline(always)]
    fn keep_limits(&mut self, parent: &mut WideBody<R>, child: &mut WideBody<R>) {
        let mut relative = self.relative(parent, child);
        // No angle changes faster than a few times the turn, so a joint that was well within its limits still is.
        let mask = !relative.dot(self.safe).abs().exceeds(self.safe_cosine);
        if !mask.any() {
            return;
        }
        let (mut now, mut room) = (angles(relative), relative.w.with(0.3));
        for (angle, [low, high]) in now.to_array().into_iter().zip(self.limits) {
            room = room.min((angle - low).min(high - angle));
        }
        let is_roomy = room.is_above(0.02) & !(now.x * now.x + now.y * now.y).is_above(2.0);
        let cosine = (room * room * (-1.0 / 32.0) + (1.0 + 1e-5)).or(is_roomy, room.with(f64::INFINITY));
        (self.safe, self.safe_cosine) = (relative.or(mask, self.safe), cosine.or(mask, self.safe_cosine));
        for i in 0..4 {
            let excess = self.excess(mask, now, i);
            let is_past = mask & excess.abs().is_above(0.0);
            if is_past.any() {
                let gradient = parent.orientation * self.frames[0] * gradient(relative, now, i);
                let give = gradient.length_squared() * (parent.inverse_inertia + child.inverse_inertia);
                twist_apart(is_past, parent, child, gradient * (-excess / give));
                // Only the whole swing comes after the twist, which hardly changes it.
                if i < 2 {
                    relative = self.relative(parent, child);
                    now = angles(relative);
                }
            }
        }
    }

    /// How far angle `i`, or for 3 the whole swing, is past what is allowed, after closing that in on the limits.
    #[inline(always)]
    fn excess(&mut self, mask: R::Mask, now: Vector<R>, i: usize) -> R {
        const EASING: f64 = EASING_RATE * H;
        if i == 3 {
            let swing = swing(now);
            self.allowed_swing =
                (self.allowed_swing - EASING).min(swing).at_least(MAX_SWING).or(mask, self.allowed_swing);
            return (swing - self.allowed_swing).at_least(0.0);
        }
        let (angle, [low, high], [lowest, highest]) = (now.to_array()[i], self.limits[i], &mut self.allowed[i]);
        *lowest = (*lowest + EASING).max(angle).min(low).or(mask, *lowest);
        *highest = (*highest - EASING).min(angle).max(high).or(mask, *highest);
        angle - angle.max(*lowest).min(*highest)
    }
}

/// Gives the child an angular impulse, and the parent its opposite.
#[inline(always)]
fn twist_apart<R: Real>(mask: R::Mask, parent: &mut WideBody<R>, child: &mut WideBody<R>, impulse: Vector<R>) {
    parent.twist_if(mask, -impulse);
    child.twist_if(mask, impulse);
}

/// The rotation vector, in world space, that gives the child the `relative` orientation.
#[inline(always)]
fn way_to<R: Real>(relative: Turn<R>, parent: &WideBody<R>, child: &WideBody<R>) -> Vector<R> {
    (parent.orientation * relative * child.orientation.conjugate()).shortest().axis.scaled(2.0)
}
