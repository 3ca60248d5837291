//! Joints, eight at a time: friction and damping, limits, the ball that holds the two bodies together, and motors.

use glam::{Quat, Vec3};

use super::Member;
use super::bodies::{Corrections, Rows, gather_orientation};
use crate::verlet::angles::{angles, gradients, swing};
use crate::verlet::group::Group;
use crate::verlet::joint::{Joint, MAX_SWING, Motor};
use crate::verlet::lanes::{Filled, Indices, Lanes, Mask, Quaternion, Symmetric, Vector, WIDTH, Wide, wide};
use crate::verlet::pull::Spring;

/// A joint that starts past a limit is brought back this fast, in radians a second.
const EASING_RATE: f32 = 90f32.to_radians();
/// No limp joint turns faster, in radians a second. A light hand would whip round in one frame.
const MAX_SPEED: f32 = 22.0;
/// A motor starts each substep with this share of its last impulse. From about 0.8 a body shakes.
const WARM_START: f32 = 0.6;
/// Friction undoes a slip of up to this many radians when it can. A load arrives through the later corrections of a
/// substep, and would otherwise make the joint creep.
const REMEMBERED_SLIP: f32 = 5e-4;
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
        motor_impulse: Vector<R>,
    } reads {
        anchors: [Vector<R>; 2],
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
    arms: [Vector<R>; 2],
    /// From the parent's anchor to the child's, and the impulse that closes each unit of that.
    gap: Vector<R>,
    mass: Symmetric<R>,
    /// The two bodies' inertia against each other.
    inertia: R,
    /// The child's rotation in this substep, less the parent's.
    spin: Vector<R>,
    /// The three angles and the whole swing, how a rotation changes each, and the rotation that changes it by one.
    angles: [R; 4],
    gradients: [Vector<R>; 4],
    steps: [Vector<R>; 4],
    /// How many of those can reach their limit.
    limited: usize,
    /// The rotation to the motor's target, and the target's own in this substep.
    motor_error: Vector<R>,
    motor_spin: Vector<R>,
}

#[derive(Clone)]
struct Batch<R> {
    /// The parents and the children.
    rows: [Indices; 2],
    joint: WideJoint<R>,
    now: Linearised<R>,
    has_motor: bool,
    has_limp: bool,
}

#[derive(Clone)]
pub(super) struct Joints<R> {
    batches: Vec<Batch<R>>,
    /// Each joint's group, and its index there.
    entries: Vec<(usize, usize)>,
    /// The batch and the lane of each entry.
    lanes: Vec<(usize, usize)>,
}

impl<R> Default for Joints<R> {
    fn default() -> Self {
        Self { batches: Vec::new(), entries: Vec::new(), lanes: Vec::new() }
    }
}

impl<R: Wide> Joints<R> {
    pub fn load<'a>(&mut self, zero: R, members: impl Iterator<Item = (Member, &'a Group)> + Clone, spare: usize) {
        self.entries.clear();
        self.lanes.clear();
        self.batches.clear();
        let awake = members.filter(|(_, group)| !group.is_asleep());
        let colours =
            awake.clone().flat_map(|(_, group)| &group.joints).map(|joint| joint.colour + 1).max().unwrap_or(0);
        let idle = Batch::idle(zero, spare);
        for colour in 0..colours {
            let mut lane = WIDTH;
            for (member, group) in awake.clone() {
                let is_free = |joint: &Joint| joint.bodies.iter().any(|&body| !group.bodies[body].is_kinematic());
                for (at, joint) in
                    group.joints.iter().enumerate().filter(|(_, joint)| joint.colour == colour && is_free(joint))
                {
                    if lane == WIDTH {
                        self.batches.push(idle.clone());
                        lane = 0;
                    }
                    let last = self.batches.len() - 1;
                    let batch = &mut self.batches[last];
                    batch.joint.load(lane, joint);
                    batch.joint.friction.lanes_mut()[lane] *= group.sleep.grip();
                    (0..2).for_each(|side| batch.rows[side].set(lane, member.first + joint.bodies[side]));
                    (batch.has_motor, batch.has_limp) =
                        (batch.has_motor | joint.has_motor(), batch.has_limp | !joint.has_motor());
                    self.entries.push((member.group, at));
                    self.lanes.push((last, lane));
                    lane += 1;
                }
            }
        }
    }

    pub fn store(&self, groups: &mut [Option<Group>]) {
        for (&(group, at), &(batch, lane)) in self.entries.iter().zip(&self.lanes) {
            groups[group].iter_mut().for_each(|group| self.batches[batch].joint.store(lane, &mut group.joints[at]));
        }
    }

    #[inline(always)]
    pub fn prepare(&mut self, zero: R, rows: &Rows, h: f32) {
        for batch in &mut self.batches {
            batch.prepare(zero, rows, h);
        }
    }

    #[inline(always)]
    pub fn solve(&mut self, zero: R, rows: &mut Rows, h: f32) {
        for batch in &mut self.batches {
            let mut both =
                [Corrections::gather(zero, rows, &batch.rows[0]), Corrections::gather(zero, rows, &batch.rows[1])];
            let before = both[1].twist - both[0].twist;
            let resisted = batch.resist(before, h);
            let impulse = (batch.keep_limits(resisted) - before) * batch.now.inertia;
            both[0].twist = both[0].twist.plus(-impulse, both[0].inverse_inertia);
            both[1].twist = both[1].twist.plus(impulse, both[1].inverse_inertia);
            batch.close(both, rows);
        }
    }

    /// In the opposite order. Solving in one order alone gains energy where one body gives way to many.
    #[inline(always)]
    pub fn close_again(&self, zero: R, rows: &mut Rows) {
        for batch in self.batches.iter().rev() {
            batch.close(
                [Corrections::gather(zero, rows, &batch.rows[0]), Corrections::gather(zero, rows, &batch.rows[1])],
                rows,
            );
        }
    }

    /// Last, when the load has arrived: each motor changes its impulse to suit. Solved afresh each substep, a motor
    /// between light bodies would be much softer than it is meant to be.
    #[inline(always)]
    pub fn solve_motors(&mut self, zero: R, rows: &mut Rows, h: f32) {
        for Batch { rows: at, joint, now, has_motor, .. } in &mut self.batches {
            if !*has_motor {
                continue;
            }
            let (parent, child) = (zero.gather_vector(&rows.twists, &at[0]), zero.gather_vector(&rows.twists, &at[1]));
            let (turned, spring) = (child.0 - parent.0, joint.motor.spring);
            let (stiffness, damping) = (spring.stiffness * (h * h), (spring.damping + joint.damping) * h);
            let wanted = ((now.motor_error - turned) * stiffness).plus(now.motor_spin - now.spin - turned, damping);
            let softness = ((parent.1 + child.1) * (stiffness + damping) + 1.0).recip();
            let change = (wanted - joint.motor_impulse) * softness.or(stiffness.is_above(0.0), zero);
            joint.motor_impulse = joint.motor_impulse + change;
            R::scatter_vector(parent.0.plus(-change, parent.1), parent.1, &mut rows.twists, &at[0]);
            R::scatter_vector(child.0.plus(change, child.1), child.1, &mut rows.twists, &at[1]);
        }
    }
}

impl<R: Wide> Batch<R> {
    /// Every lane joins the spare row to itself.
    fn idle(zero: R, spare: usize) -> Self {
        let (mut joint, free) =
            (WideJoint::filled(zero), Joint::new([0; 2], [Vec3::ZERO; 2], [Quat::IDENTITY; 2], [[-1.0, 1.0]; 3]));
        (0..WIDTH).for_each(|lane| joint.load(lane, &free));
        let (none, vectors) = (Vector::filled(zero), [Vector::filled(zero); 4]);
        let now = Linearised {
            arms: [none; 2],
            gap: none,
            mass: Symmetric::filled(zero),
            inertia: zero,
            spin: none,
            angles: [zero; 4],
            gradients: vectors,
            steps: vectors,
            limited: 0,
            motor_error: none,
            motor_spin: none,
        };
        Self { rows: [Indices::all(spare); 2], joint, now, has_motor: false, has_limp: false }
    }

    #[inline(always)]
    fn prepare(&mut self, zero: R, rows: &Rows, h: f32) {
        let (joint, now, [above, below]) = (&mut self.joint, &mut self.now, &self.rows);
        let (parent, child) = (gather_orientation(zero, rows, above), gather_orientation(zero, rows, below));
        let (from, to) = (zero.gather_vector(&rows.positions, above), zero.gather_vector(&rows.positions, below));
        let (turned, own) = (zero.gather_vector(&rows.rotations, above), zero.gather_vector(&rows.rotations, below));
        now.arms = [parent * joint.anchors[0], child * joint.anchors[1]];
        now.gap = (to.0 - from.0) + (now.arms[1] - now.arms[0]);
        let parents = Symmetric::point_inverse_mass(now.arms[0], from.1, turned.1);
        now.mass = (parents + Symmetric::point_inverse_mass(now.arms[1], to.1, own.1)).inverse();
        now.inertia = (turned.1 + own.1).recip().or((turned.1 + own.1).is_above(0.0), zero);
        now.spin = own.0 - turned.0;

        let frame = parent * joint.frames[0];
        let relative = frame.conjugate() * (child * joint.frames[1]);
        let (values, axes, easing) = (angles(relative), frame.to_matrix(), EASING_RATE * h);
        now.angles = [values.x, values.y, values.z, swing(values)];
        now.limited = 3 + usize::from(now.angles[3].is_above(MAX_SWING - SWING_MARGIN).any());
        let local = gradients(relative, values);
        #[allow(clippy::needless_range_loop)]
        for i in 0..4 {
            if i < now.limited {
                now.gradients[i] = axes * local[i];
                now.steps[i] = now.gradients[i] * local[i].length_squared().recip();
            }
            // What is allowed closes in on the limits.
            if let Some([lowest, highest]) = joint.allowed.get_mut(i) {
                *lowest = (*lowest + easing).max(now.angles[i]).min(joint.limits[i][0]);
                *highest = (*highest - easing).min(now.angles[i]).max(joint.limits[i][1]);
            }
        }
        joint.allowed_swing = (joint.allowed_swing - easing).min(now.angles[3]).at_least(MAX_SWING);
        if self.has_motor {
            now.motor_error = (parent * joint.motor.target * child.conjugate()).shortest().axis.scaled(2.0);
            now.motor_spin = (parent * joint.motor.target_spin).scaled(h);
        }
    }

    /// Takes the child's correction less the parent's, and returns it after a motor's warm start, or else after dry
    /// friction and damping, which is implicit so that it cannot overshoot.
    #[inline(always)]
    fn resist(&mut self, mut turned: Vector<R>, h: f32) -> Vector<R> {
        let (joint, now) = (&mut self.joint, &self.now);
        let (is_driven, zero) = (joint.motor.spring.stiffness.is_above(0.0), now.inertia.with(0.0));
        let (none, inverse_inertia) = (Vector::filled(zero), now.inertia.at_least(1e-30).recip());
        joint.motor_impulse = joint.motor_impulse.scaled(WARM_START).or(is_driven, none);
        if self.has_motor {
            turned = turned.plus(joint.motor_impulse, inverse_inertia);
        }
        if !self.has_limp {
            joint.slip = none;
            return turned;
        }
        let (spin, drag) = (now.spin + turned, joint.damping * h);
        let mut damped = drag / (drag + now.inertia).at_least(1e-30);
        let is_fast = spin.length_squared().is_above((MAX_SPEED * h).powi(2));
        if is_fast.any() {
            damped = damped.max(spin.length().recip() * -(MAX_SPEED * h) + 1.0).or(is_fast, damped);
        }
        // The predicted spin is that of the last substep, which has now been slipped.
        joint.slip = joint.slip + now.spin;
        let slip = joint.slip.plus(spin, -damped + 1.0);
        let angle = slip.length().at_least(1e-15);
        let (undone, direction) = (angle.min(joint.friction * (h * h) * inverse_inertia), slip * angle.recip());
        joint.slip = none.or(is_driven, joint.slip.plus(direction, -(angle - undone - REMEMBERED_SLIP).at_least(0.0)));
        turned.or(is_driven, turned.plus(spin, -damped).plus(direction, -undone))
    }

    /// The same, for the limits.
    #[inline(always)]
    fn keep_limits(&self, mut turned: Vector<R>) -> Vector<R> {
        let (joint, now) = (&self.joint, &self.now);
        for i in 0..3 {
            let angle = now.angles[i] + now.gradients[i].dot(turned);
            turned = turned.plus(now.steps[i], angle.max(joint.allowed[i][0]).min(joint.allowed[i][1]) - angle);
        }
        if now.limited > 3 {
            let room = (joint.allowed_swing - now.angles[3] - now.gradients[3].dot(turned)).at_most(0.0);
            turned =
                turned.plus(now.steps[3], room.or(now.angles[3].is_above(MAX_SWING - SWING_MARGIN), room.with(0.0)));
        }
        turned
    }

    /// Brings the anchors together, in all three directions at once: one at a time leaves long limbs springy.
    #[inline(always)]
    fn close(&self, [mut parent, mut child]: [Corrections<R>; 2], rows: &mut Rows) {
        let now = &self.now;
        let impulse = now.mass * (now.gap + child.at(now.arms[1]) - parent.at(now.arms[0]));
        parent.push(now.arms[0], impulse);
        child.push(now.arms[1], -impulse);
        parent.scatter(rows, &self.rows[0]);
        child.scatter(rows, &self.rows[1]);
    }
}
