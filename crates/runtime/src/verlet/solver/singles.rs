//! The constraints that are few and unlike each other, solved one at a time: tendons and pulls.

use glam::{Quat, Vec3, Vec4Swizzles};

use super::Member;
use super::articulated::Articulated;
use super::bodies::Rows;
use crate::math::lanes::Filled;
use crate::verlet::group::Group;
use crate::verlet::pull::{Pull, Spring};
use crate::verlet::tendon::{Tendon, Tie};

/// A taut rope is a spring that adds this share of its figure's mass over a substep. A stiffer one would also push.
const ROPE_STIFFNESS: f32 = 0.5;

pub(super) fn has_any(group: &Group) -> bool {
    let has_pulls = !(group.pulls.is_empty() && group.holds.is_empty());
    !group.is_inert && (has_pulls || group.tendons.iter().any(|tendon| tendon.is_near_taut))
}

#[inline(never)]
pub(super) fn solve_tendons<'a>(members: impl Iterator<Item = (Member, &'a Group)>, rows: &mut Rows) {
    for (member, group) in members.filter(|(_, group)| !group.is_asleep()) {
        group.tendons.iter().filter(|tendon| tendon.is_near_taut).for_each(|own| tendon(own, member.first, rows));
    }
}

/// Adds their springs to the bodies. `done` is the share of the step that has passed at the end of this substep.
#[inline(never)]
pub(super) fn add_pulls<'a>(members: impl Iterator<Item = (Member, &'a Group)>, rows: &mut Rows, h: f32, done: f32) {
    for (member, group) in members.filter(|(_, group)| !group.is_asleep()) {
        for own in group.pulls.iter().chain(&group.holds).filter(|own| !group.bodies[own.body].is_kinematic()) {
            pull(own, member.first + own.body, group, rows, h, done);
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

/// A spring that would pass its most force is softened until it does not.
fn pull(pull: &Pull, row: usize, group: &Group, rows: &mut Rows, h: f32, done: f32) {
    let (mut springs, rotation) = (Articulated::filled(0.0), rows.rotations[row].xyz());
    let spring = |spring: Spring, error: Vec3, lag: Vec3, most: f32| {
        let (stiffness, damping) = (spring.stiffness * h * h, spring.damping * h);
        let impulse = error * stiffness + lag * damping;
        let share = (most * h * h / impulse.length().max(f32::MIN_POSITIVE)).min(1.0);
        ((stiffness + damping) * share, impulse * share)
    };
    if let Some((target, own)) = pull.orientation {
        let to_target = target * Quat::from_vec4(rows.orientations[row]).conjugate();
        let (stiffness, moment) = spring(own, 2.0 * to_target.xyz() * to_target.w.signum(), -rotation, pull.max_torque);
        springs.add_rotor(stiffness, moment.into());
    }
    let (lever, glide) = (rows.arm(row, pull.anchor), (pull.target - pull.previous_target).as_vec3());
    let (point, moved) = (rows.positions[row].xyz() + lever, rows.moves[row].xyz() + rotation.cross(lever));
    let (arm, lag) = ((point - rows.pivots[row].xyz()).into(), glide * h / crate::verlet::DT - moved);
    let error = (pull.previous_target - group.origin()).as_vec3() + glide * done - point;
    if pull.slack > 0.0 {
        let (direction, distance) = error.normalize_and_length();
        let stiffness = if distance > pull.slack { ROPE_STIFFNESS * group.mass() } else { 0.0 };
        springs.add_mass_along(arm, direction.into(), stiffness);
        springs.push(arm, (direction * (distance - pull.slack) * stiffness).into());
    } else {
        let (stiffness, impulse) = spring(pull.spring, error, lag, pull.max_force);
        springs.add_mass(arm, stiffness);
        springs.push(arm, impulse.into());
    }
    springs.add_to(&mut rows.articulated[row]);
}
