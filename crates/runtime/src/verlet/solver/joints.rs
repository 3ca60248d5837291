//! Joints, eight at a time. Each holds its two bodies together exactly. Its motor, damping, friction and limits are
//! springs on its rotation, which are solved with the whole tree, so each bears all the load that reaches it.

use glam::{Quat, Vec3};

use super::Member;
use super::articulated::{Articulated, Correction, Response};
use super::bodies::{Rows, gather_orientation};
use crate::math::lanes::{Filled, Indices, Lanes, Mask, Quaternion, Vector, WIDTH, Wide, wide};
use crate::verlet::angles::{angles, gradients, swing};
use crate::verlet::group::Group;
use crate::verlet::joint::{Joint, MAX_SWING, Motor};
use crate::verlet::pull::Spring;

/// A joint that starts past a limit is brought back this fast, in radians a second.
const EASING_RATE: f32 = 90f32.to_radians();
/// No limp joint turns faster, in radians a second. A light hand would whip round in one frame.
const MAX_SPEED: f32 = 22.0;
/// Friction is a spring until the joint has slipped by this many radians, so that a small load does not make it creep.
const REMEMBERED_SLIP: f32 = 5e-4;
/// A limit resists a correction this many times as much as all that hangs from its joint does.
const LIMIT_STIFFNESS: f32 = 10.0;
/// The share of its excess past a limit that a joint keeps through a substep. Undone at once, it would rebound.
const EXCESS_LEFT: f32 = 0.5;
/// A joint resists a correction by this share of its load times its lever. A light bone under a heavy load would otherwise be
/// spun further in one substep than the linear solve holds for (geometric stiffness; Andrews et al. 2017).
const BRACING: f32 = 0.2;
/// The whole swing is looked at from this many radians short of its limit.
const SWING_MARGIN: f32 = 0.3;

wide! {
    struct WideSpring for Spring { stiffness: R, damping: R }
}

wide! {
    struct WideMotor for Motor { target: Quaternion<R>, target_spin: Vector<R>, spring: WideSpring<R> }
}

wide! {
    struct WideJoint for Joint {
        allowed: [[R; 2]; 3],
        allowed_swing: R,
        slip: Vector<R>,
        pressed: [R; 4],
    } reads {
        frames: [Quaternion<R>; 2],
        limits: [[R; 2]; 3],
        damping: R,
        friction: R,
        motor: WideMotor<R>,
    }
}

/// A batch's joints at the predicted pose. Vectors are in world space.
#[derive(Clone, Copy)]
struct Linearised<R> {
    /// From the parent's pivot to its anchor, and from there to the child's pivot.
    span: Vector<R>,
    gap: Vector<R>,
    /// The child's rotation in this substep, less the parent's.
    spin: Vector<R>,
    /// For the three angles and the whole swing: how a rotation changes it, and how far it is above where its limit wants it.
    gradients: [Vector<R>; 4],
    excesses: [R; 4],
    /// Whether any lane is at that limit.
    is_limited: [bool; 4],
    response: Response<R>,
}

#[derive(Clone)]
struct Batch<R> {
    /// The parents and the children.
    rows: [Indices; 2],
    joint: WideJoint<R>,
    /// From the parent's pivot to its anchor, in its own space.
    span: Vector<R>,
    /// 1 where physics moves the child, and 0 where it is kinematic.
    is_free: R,
    now: Linearised<R>,
    has_motor: bool,
}

#[derive(Clone)]
pub(super) struct Joints<R> {
    /// From the deepest to those at a root.
    batches: Vec<Batch<R>>,
    /// Each joint's group, its index there, and its lane, counted through all the batches.
    entries: Vec<(usize, usize, usize)>,
    /// For each depth, the lane of its next joint.
    next: Vec<usize>,
}

impl<R> Default for Joints<R> {
    fn default() -> Self {
        Self { batches: Vec::new(), entries: Vec::new(), next: Vec::new() }
    }
}

impl<R: Wide> Joints<R> {
    pub fn load<'a>(&mut self, zero: R, members: impl Iterator<Item = (Member, &'a Group)> + Clone, spare: usize) {
        let joints = members.filter(|(_, group)| !(group.is_asleep() || group.is_inert)).flat_map(|(member, group)| {
            let is_free = |joint: &Joint| joint.bodies.iter().any(|&body| !group.bodies[body].is_kinematic());
            let free = group.joints.iter().enumerate().filter(move |(_, joint)| is_free(joint));
            free.map(move |(at, joint)| (member, group, at, joint))
        });
        self.next.clear();
        for (.., joint) in joints.clone() {
            self.next.resize(self.next.len().max(joint.depth + 1), 0);
            self.next[joint.depth] += 1;
        }
        // Each depth starts a batch of its own.
        let mut lanes = 0;
        for next in self.next.iter_mut().rev() {
            (*next, lanes) = (lanes, lanes + next.next_multiple_of(WIDTH));
        }
        self.entries.clear();
        self.batches.clear();
        self.batches.resize(lanes / WIDTH, Batch::idle(zero, spare));
        for (member, group, at, joint) in joints {
            let place = self.next[joint.depth];
            self.batches[place / WIDTH].load(place % WIDTH, member, group, joint);
            self.entries.push((member.group, at, place));
            self.next[joint.depth] += 1;
        }
    }

    pub fn store(&self, groups: &mut [Option<Group>]) {
        for &(group, at, place) in &self.entries {
            let joint = &self.batches[place / WIDTH].joint;
            groups[group].iter_mut().for_each(|group| joint.store(place % WIDTH, &mut group.joints[at]));
        }
    }

    /// Adds each child, with all that hangs from it, to its parent.
    #[inline(always)]
    pub fn eliminate(&mut self, zero: R, rows: &mut Rows, h: f32) {
        for batch in &mut self.batches {
            batch.eliminate(zero, rows, h);
        }
    }

    /// Corrects each child, once the roots have been.
    #[inline(always)]
    pub fn correct(&mut self, zero: R, rows: &mut Rows) {
        for Batch { rows: at, joint, is_free, now, .. } in self.batches.iter_mut().rev() {
            let parent = rows.correction(zero, &at[0]);
            let pivot = Correction { shift: parent.at(now.span), ..parent };
            let (turn, is_free, none) = (now.response.turn(&pivot), is_free.is_above(0.0), Vector::filled(zero));
            let (rotation, shift) =
                ((pivot.rotation + turn).or(is_free, none), (pivot.shift - now.gap).or(is_free, none));
            rows.set_correction(&Correction { rotation, shift }, &at[1]);

            let slip = joint.slip + now.spin + turn;
            joint.slip = slip * (slip.length().at_least(REMEMBERED_SLIP).recip() * REMEMBERED_SLIP);
            for i in 0..4 {
                if now.is_limited[i] {
                    // A limit that has pulled lets go.
                    let push = now.gradients[i].dot_plus(turn, now.excesses[i]) * joint.pressed[i];
                    joint.pressed[i] = joint.pressed[i].or(push.is_above(0.0), zero);
                }
            }
        }
    }
}

impl<R: Wide> Batch<R> {
    /// Every lane joins the spare row to itself.
    fn idle(zero: R, spare: usize) -> Self {
        let (mut joint, free) =
            (WideJoint::filled(zero), Joint::new([0; 2], [Vec3::ZERO; 2], [Quat::IDENTITY; 2], [[-1.0, 1.0]; 3]));
        (0..WIDTH).for_each(|lane| joint.load(lane, &free));
        let none = Vector::filled(zero);
        let now = Linearised {
            span: none,
            gap: none,
            spin: none,
            gradients: [none; 4],
            excesses: [zero; 4],
            is_limited: [false; 4],
            response: Response::filled(zero),
        };
        Self { rows: [Indices::all(spare); 2], joint, span: none, is_free: zero, now, has_motor: false }
    }

    fn load(&mut self, lane: usize, member: Member, group: &Group, joint: &Joint) {
        let [parent, child] = joint.bodies.map(|body| &group.bodies[body]);
        self.joint.load(lane, joint);
        self.joint.friction.lanes_mut()[lane] *= group.sleep.grip();
        (0..2).for_each(|side| self.rows[side].set(lane, member.first + joint.bodies[side]));
        self.span.load(lane, &(joint.anchors[0] - parent.pivot.unwrap_or_default()));
        self.is_free.load(lane, &f32::from(!child.is_kinematic()));
        self.has_motor |= joint.has_motor();
    }

    #[inline(always)]
    fn eliminate(&mut self, zero: R, rows: &mut Rows, h: f32) {
        let [above, below] = &self.rows.clone();
        let (parent, child) = (gather_orientation(zero, rows, above), gather_orientation(zero, rows, below));
        let (from, to) = (zero.gather_vector(&rows.pivots, above).0, zero.gather_vector(&rows.pivots, below).0);
        let (turned, own) = (zero.gather_vector(&rows.rotations, above), zero.gather_vector(&rows.rotations, below));
        self.now.span = parent * self.span;
        (self.now.gap, self.now.spin) = (to - from - self.now.span, own.0 - turned.0);
        let (stiffness, mut moment) = self.springs([parent, child], turned.1 + own.1, h);
        self.find_limits([parent, child], h);

        let (now, mut hanging) = (&mut self.now, Articulated::gather(zero, &rows.articulated, below));
        hanging.close(now.gap);
        let bracing = (hanging.impulse.length_squared() * now.span.length_squared()).sqrt() * BRACING;
        let (mut resistance, firmness) = (
            hanging.angular.plus_diagonal(stiffness + bracing),
            (hanging.angular.trace() + stiffness + bracing) * LIMIT_STIFFNESS,
        );
        for i in 0..4 {
            if now.is_limited[i] {
                let spring = now.gradients[i] * (firmness * self.joint.pressed[i] * self.joint.pressed[i]);
                (resistance, moment) =
                    (resistance.plus_outer(spring, now.gradients[i]), moment.plus(spring, -now.excesses[i]));
            }
        }
        now.response = hanging.eliminate(resistance, moment);
        hanging.seen_from(now.span).scatter_add(&mut rows.articulated, above);
    }

    /// The motor, the damping and the friction as one spring: how it resists a correction, and its moment with none.
    #[inline(always)]
    fn springs(&self, [parent, child]: [Quaternion<R>; 2], inverse_inertia: R, h: f32) -> (R, Vector<R>) {
        let (joint, spin, zero) = (&self.joint, self.now.spin, inverse_inertia.with(0.0));
        let (spring, slip) = (joint.motor.spring, joint.slip + spin);
        let is_driven = spring.stiffness.is_above(0.0);
        let mut damping = joint.damping * h;
        let is_fast = spin.length_squared().is_above((MAX_SPEED * h).powi(2)) & !is_driven;
        if is_fast.any() {
            let brake = (spin.length() * (MAX_SPEED * h).recip() - 1.0) / inverse_inertia;
            damping = damping.max(brake).or(is_fast, damping);
        }
        let grip = joint.friction * (h * h) / slip.length().at_least(REMEMBERED_SLIP);
        let (stiffness, moment) = (damping + grip, -(spin * damping).plus(slip, grip));
        if !self.has_motor {
            return (stiffness, moment);
        }
        let error = (parent * joint.motor.target * child.conjugate()).shortest().axis.scaled(2.0);
        let lag = (-spin).plus(parent * joint.motor.target_spin, zero.with(h));
        let (pull, damping) = (spring.stiffness * (h * h), (spring.damping + joint.damping) * h);
        ((pull + damping).or(is_driven, stiffness), (error * pull).plus(lag, damping).or(is_driven, moment))
    }

    /// A limit acts if the prediction passes it, and goes on acting for as long as it pushes.
    #[inline(always)]
    fn find_limits(&mut self, [parent, child]: [Quaternion<R>; 2], h: f32) {
        let (frame, joint, now) = (parent * self.joint.frames[0], &mut self.joint, &mut self.now);
        let relative = frame.conjugate() * (child * joint.frames[1]);
        let (values, axes, easing, zero) = (angles(relative), frame.to_matrix(), EASING_RATE * h, parent.w.with(0.0));
        let (angles, local) = ([values.x, values.y, values.z, swing(values)], gradients(relative, values));
        // What is allowed closes in on the limits.
        for ((allowed, limits), angle) in joint.allowed.iter_mut().zip(&joint.limits).zip(angles) {
            *allowed =
                [(allowed[0] + easing).max(angle).min(limits[0]), (allowed[1] - easing).min(angle).max(limits[1])];
        }
        joint.allowed_swing = (joint.allowed_swing - easing).min(angles[3]).at_least(MAX_SWING);
        let [x, y, z] = joint.allowed;
        now.hold(0, &mut joint.pressed[0], angles[0], x, axes * local[0]);
        now.hold(1, &mut joint.pressed[1], angles[1], y, axes * local[1]);
        now.hold(2, &mut joint.pressed[2], angles[2], z, axes * local[2]);
        let is_far = angles[3].is_above(MAX_SWING - SWING_MARGIN);
        if is_far.any() {
            now.hold(
                3,
                &mut joint.pressed[3],
                angles[3],
                [zero.with(-MAX_SWING), joint.allowed_swing],
                axes * local[3],
            );
        }
        (joint.pressed[3], now.is_limited[3]) = (joint.pressed[3].or(is_far, zero), now.is_limited[3] && is_far.any());
    }
}

impl<R: Wide> Linearised<R> {
    /// Decides which end of its range holds the `i`th angle, if either does.
    #[inline(always)]
    fn hold(&mut self, i: usize, pressed: &mut R, angle: R, [lowest, highest]: [R; 2], gradient: Vector<R>) {
        let (before, zero) = (gradient.dot_plus(-self.spin, angle), angle.with(0.0));
        let left = (before - before.max(lowest).min(highest)) * EXCESS_LEFT;
        let (lowest, highest) = (lowest + left.min(zero), highest + left.max(zero));
        *pressed = zero.with(1.0).or(angle.exceeds(highest), zero.with(-1.0).or(lowest.exceeds(angle), *pressed));
        (self.gradients[i], self.excesses[i]) = (gradient, angle - highest.or(pressed.is_above(0.0), lowest));
        self.is_limited[i] = (*pressed * *pressed).is_above(0.0).any();
    }
}
