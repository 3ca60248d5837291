//! The constraints that are few and unlike each other, solved one at a time: tendons and pulls.

use glam::{DVec3, Mat3, Quat, Vec3, Vec4Swizzles};

use super::Member;
use super::bodies::Rows;
use crate::verlet::group::Group;
use crate::verlet::pull::Pull;
use crate::verlet::tendon::{Tendon, Tie};

pub(super) fn has_any(group: &Group) -> bool {
    !(group.pulls.is_empty() && group.holds.is_empty()) || group.tendons.iter().any(|tendon| tendon.is_near_taut)
}

#[inline(never)]
pub(super) fn solve_tendons<'a>(members: impl Iterator<Item = (Member, &'a Group)>, rows: &mut Rows) {
    for (member, group) in members.filter(|(_, group)| !group.is_asleep()) {
        group.tendons.iter().filter(|tendon| tendon.is_near_taut).for_each(|own| tendon(own, member.first, rows));
    }
}

/// After the joints, when the load has arrived. `done` is the share of the step that has passed at the end of this substep.
#[inline(never)]
pub(super) fn solve_pulls<'a>(members: impl Iterator<Item = (Member, &'a Group)>, rows: &mut Rows, h: f32, done: f32) {
    for (member, group) in members.filter(|(_, group)| !group.is_asleep()) {
        for own in group.pulls.iter().chain(&group.holds).filter(|own| !group.bodies[own.body].is_kinematic()) {
            pull(own, member.first + own.body, group.origin(), rows, h, done);
        }
    }
}

impl Rows {
    /// A vector of the body in `row`, in world space at the predicted pose.
    fn arm(&self, row: usize, local: Vec3) -> Vec3 {
        Quat::from_vec4(self.orientations[row]) * local
    }

    /// Adds a linear and an angular positional impulse.
    fn push(&mut self, row: usize, linear: Vec3, angular: Vec3) {
        let (shift, twist) = (self.shifts[row], self.twists[row]);
        (self.shifts[row], self.twists[row]) =
            (shift + linear.extend(0.0) * shift.w, twist + angular.extend(0.0) * twist.w);
    }
}

fn tendon(tendon: &Tendon, first: usize, rows: &mut Rows) {
    let term = |tie: &Tie| {
        let (row, arm) = (first + tie.body, rows.arm(first + tie.body, tie.arm));
        (rows.positions[row] + rows.shifts[row]).xyz() * tie.share + arm + rows.twists[row].xyz().cross(arm)
    };
    let (direction, length) = tendon.ties.iter().map(term).sum::<Vec3>().normalize_and_length();
    if length <= tendon.allowed {
        return;
    }
    let lever = |rows: &Rows, tie: &Tie| rows.arm(first + tie.body, tie.arm).cross(direction);
    let inverse_mass = |tie: &Tie| {
        rows.shifts[first + tie.body].w * tie.share * tie.share
            + rows.twists[first + tie.body].w * lever(rows, tie).length_squared()
    };
    let impulse = (tendon.allowed - length) / tendon.ties.iter().map(inverse_mass).sum::<f32>().max(1e-20);
    tendon
        .ties
        .iter()
        .for_each(|tie| rows.push(first + tie.body, direction * impulse * tie.share, lever(rows, tie) * impulse));
}

/// Springs are implicit, so that no stiffness can overshoot.
fn pull(pull: &Pull, row: usize, origin: DVec3, rows: &mut Rows, h: f32, done: f32) {
    let (inverse_mass, inverse_inertia) = (rows.shifts[row].w, rows.twists[row].w);
    if let Some((target, spring)) = pull.orientation {
        let (to_target, twist) = (target * Quat::from_vec4(rows.orientations[row]).conjugate(), rows.twists[row].xyz());
        let (error, lag) = (2.0 * to_target.xyz() * to_target.w.signum() - twist, -rows.rotations[row].xyz() - twist);
        let (stiffness, damping) = (spring.stiffness * h * h, spring.damping * h);
        let impulse = (error * stiffness + lag * damping) / (inverse_inertia * (stiffness + damping) + 1.0);
        rows.push(row, Vec3::ZERO, impulse.clamp_length_max(pull.max_torque * h * h));
    }
    let (arm, glide) = (rows.arm(row, pull.anchor), (pull.target - pull.previous_target).as_vec3());
    let corrected = rows.shifts[row].xyz() + rows.twists[row].xyz().cross(arm);
    let error =
        (pull.previous_target - origin).as_vec3() + glide * done - (rows.positions[row].xyz() + arm + corrected);
    let impulse = if pull.slack > 0.0 {
        let (direction, distance) = error.normalize_and_length();
        direction * (distance - pull.slack).max(0.0)
            / (inverse_mass + inverse_inertia * arm.cross(direction).length_squared())
    } else {
        let moved = rows.moves[row].xyz() + rows.rotations[row].xyz().cross(arm) + corrected;
        let (stiffness, damping) = (pull.spring.stiffness * h * h, pull.spring.damping * h);
        let across = Mat3::IDENTITY * arm.length_squared() - Mat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z);
        let implicit =
            Mat3::IDENTITY + (Mat3::IDENTITY * inverse_mass + across * inverse_inertia) * (stiffness + damping);
        let lag = glide * h / crate::verlet::DT - moved;
        (implicit.inverse() * (error * stiffness + lag * damping)).clamp_length_max(pull.max_force * h * h)
    };
    rows.push(row, impulse, arm.cross(impulse));
}
