//! Arms and hands, and keeping them and what they hold out of the figure's own body.

use glam::{FloatExt, Quat, Vec3};

use crate::body::{Arm, FingerName, Hock, Posture, Prop, Rig};
use crate::math::geometry::ramp;
use crate::math::{Placement, angle_about, arc, rotation_vector, twist_about};
use crate::motion::goals::{ArmGoal, Goals, side_index};

/// The share of an arm's swing that its collar bone takes.
const COLLAR_SHARE: f32 = 0.16;
/// An arm stands out to clear the body while it swings by less than the first angle, and no longer at the second.
const HANGING_SWING_DEG: f32 = 25.0;
const RAISED_SWING_DEG: f32 = 70.0;
/// Each finger of a relaxed hand curls this share more than the one before it.
const FINGER_CASCADE: f32 = 0.22;
/// A hand is closed this far on what it holds.
const HOLDING_GRIP: f32 = 0.85;
/// A wrist rolls and bends no further to aim what it holds.
const MAX_WRIST_ROLL_RAD: f32 = 1.9;
const MAX_WRIST_BEND_RAD: f32 = 1.15;
/// An arm is pushed out of the body in so many passes, each of which turns it by at most this.
const AVOIDANCE_PASSES: usize = 2;
const MAX_AVOIDANCE_RAD: f32 = 0.35;
/// A prop is tried against the body at these shares of its length.
const PROP_PROBES: [f32; 3] = [0.35, 0.65, 0.95];
/// Two hands on one weapon are so many arm lengths apart.
const HAND_SPACING: f32 = 0.16;

/// From the reference pose to a hanging arm's rotation with these angles, against the chest.
fn upper_arm_rotation(arm: &Arm, goal: &ArmGoal) -> Quat {
    let clearing = arm.spread.to_degrees() * ramp(goal.swing.abs(), RAISED_SWING_DEG, HANGING_SWING_DEG);
    let spread =
        goal.spread + (clearing - goal.spread).max(0.0) * ramp(goal.swing.abs(), RAISED_SWING_DEG, HANGING_SWING_DEG);
    let swing = Vec3::new(-goal.swing, 0.0, arm.side * spread).map(f32::to_radians);
    // An arm with no elbow points where the hand would be.
    let forearm = Quat::from_rotation_x(-goal.elbow.to_radians() / 2.0 * f32::from(!arm.has_hinge()));
    Quat::from_scaled_axis(swing) * Quat::from_rotation_y(-arm.side * goal.twist.to_radians()) * forearm * arm.hanging
}

/// Radians from straight at which the `elbow` channel is 0.
pub(super) fn elbow_at_zero(rig: &Rig, arm: &Arm) -> f32 {
    arm.flexions.first().filter(|_| !rig.plan.is_upright).copied().unwrap_or(0.0)
}

/// How a collar bone follows its arm, whose wrist is at `span` from the shoulder in the chest's space.
pub(super) fn collar_rotation(arm: &Arm, span: Vec3) -> Quat {
    let moved = span - (arm.bottom() - arm.top());
    Quat::from_scaled_axis((Vec3::X * arm.side).cross(moved) / arm.length * COLLAR_SHARE)
}

pub(super) fn pose(rig: &Rig, at: usize, goal: &ArmGoal, anchor: Placement, posture: &mut Posture) {
    let (arm, limb) = (&rig.arms[at], &rig.plan.arms[at]);
    let chest = posture.rotation(limb.attachment);
    let upper = chest * upper_arm_rotation(arm, goal);
    let flexion = (elbow_at_zero(rig, arm) + goal.elbow.to_radians()).clamp(0.0, crate::ik::MAX_FLEXION_RAD);
    let free = upper * arm.flexed(flexion);
    let span =
        |posture: &Posture| free.lerp(anchor.to_world(goal.wrist()) - posture.position(arm.bones[0]), goal.reach);
    if let Some(&collar) = limb.girdle.last() {
        let shrug = Vec3::new(0.0, -goal.hunch, goal.shrug).map(f32::to_radians) * arm.side;
        posture.bend(collar, Quat::from_scaled_axis(shrug) * collar_rotation(arm, chest.conjugate() * span(posture)));
        posture.solve_branch(rig, collar);
    }
    let span = span(posture);
    let rotations = match goal.reach > 0.0 {
        true => arm.solve(span, arc(free, span) * upper * arm.hinges[0], Hock::LOCKED),
        false => arm.bent(flexion - arm.flexions.first().unwrap_or(&flexion), 0.0).map(|own| upper * own),
    };
    arm.bones.iter().zip(rotations).for_each(|(&bone, rotation)| posture.set(bone, rotation));
    if let Some(end) = arm.end {
        let wrist = Quat::from_rotation_y(-arm.side * goal.roll.to_radians())
            * Quat::from_scaled_axis(Vec3::new(-goal.tilt, 0.0, -arm.side * goal.bend).map(f32::to_radians));
        let hand =
            rotations[arm.bones.len() - 1] * arm.forearm_hanging.conjugate() * wrist * arm.forearm_hanging * arm.wrist;
        let press = goal.press * f32::from(!arm.is_holding());
        posture.set(end, hand.slerp(anchor.rotation * goal.palm() * arm.flat, press));
    } else if arm.has_hinge() {
        // With no joint for the hand, the forearm turns the palm inward.
        posture.set(arm.last_bone(), rotations[arm.bones.len() - 1] * arm.wrist);
    }
    pose_fingers(arm, goal, posture);
    posture.solve_branch(rig, arm.bones[0]);
    keep_out_of_body(rig, arm, 1.0 - goal.reach * ramp(goal.press, 0.0, 0.5), posture);
}

fn pose_fingers(arm: &Arm, goal: &ArmGoal, posture: &mut Posture) {
    let grip = if arm.is_holding() { goal.grip.max(HOLDING_GRIP) } else { goal.grip.lerp(0.0, goal.press) };
    for knuckle in &arm.knuckles {
        let rank = (knuckle.finger as usize).max(1) as f32 - FingerName::Middle as usize as f32;
        let straightness = goal.point * f32::from(knuckle.finger == FingerName::Index && !arm.is_holding());
        let curl = grip * (1.0 + FINGER_CASCADE * rank * (1.0 - grip)) * (1.0 - straightness);
        posture.bend(knuckle.joint, Quat::from_scaled_axis(knuckle.fist * (curl - knuckle.modelled)));
    }
}

/// The way out of the trunk and the head, for a ball of this `radius`.
fn way_out(rig: &Rig, posture: &Posture, point: Vec3, radius: f32) -> Vec3 {
    let ways = rig.obstacles.iter().map(|obstacle| {
        let (rotation, radii) = (posture.rotation(obstacle.joint), obstacle.radii + radius);
        let offset = rotation.conjugate() * (point - posture.point(rig, obstacle.joint, obstacle.centre));
        let depth = 1.0 - (offset / radii).length();
        if depth <= 0.0 {
            return Vec3::ZERO;
        }
        let normal = (offset / (radii * radii)).normalize_or(Vec3::Z);
        rotation * normal * depth * (normal * radii).length()
    });
    ways.fold(Vec3::ZERO, |longest, way| if way.length_squared() > longest.length_squared() { way } else { longest })
}

/// Turns the arm until its elbow and its hand are clear of the trunk and the head, and then the hand until its prop is.
fn keep_out_of_body(rig: &Rig, arm: &Arm, share: f32, posture: &mut Posture) {
    if rig.obstacles.is_empty() || share <= 0.0 {
        return;
    }
    let turn_out = |posture: &mut Posture, top, probe: Vec3, radius: f32| {
        let (lever, way) = (probe - posture.position(top), way_out(rig, posture, probe, radius));
        if way != Vec3::ZERO {
            let turn = lever.cross(way) / lever.length_squared().max(f32::MIN_POSITIVE);
            posture.rotate_branch(rig, top, Quat::from_scaled_axis(turn.clamp_length_max(MAX_AVOIDANCE_RAD) * share));
        }
    };
    let hand = |posture: &Posture| posture.point(rig, arm.last(), arm.bottom() + arm.palm);
    for _ in 0..AVOIDANCE_PASSES {
        if let Some(&elbow) = arm.bones.get(1) {
            turn_out(posture, arm.bones[0], posture.position(elbow), 0.0);
            let way = way_out(rig, posture, hand(posture), arm.radius / 2.0);
            if way != Vec3::ZERO {
                posture.move_end(rig, arm, posture.bottom(rig, arm) + way * share);
            }
        } else {
            turn_out(posture, arm.bones[0], hand(posture), 0.0);
        }
        // A shield is broad, so all of its outline is tried, and the hand gives way as well as turning.
        if arm.prop == Prop::Shield {
            let outline = rig.load(arm.last()).map(|point| posture.point(rig, point.owner, point.position));
            let grip = hand(posture);
            let ways = outline
                .flat_map(|point| [point, point.midpoint(grip)])
                .map(|point| (point, way_out(rig, posture, point, 0.0)));
            let deepest = ways.max_by(|a, b| a.1.length_squared().total_cmp(&b.1.length_squared()));
            if let Some((point, way)) = deepest.filter(|deepest| deepest.1 != Vec3::ZERO) {
                posture.move_end(rig, arm, posture.bottom(rig, arm) + way * share / 2.0);
                turn_out(posture, arm.last(), point + way * share / 2.0, 0.0);
            }
        }
        for along in PROP_PROBES.into_iter().filter(|_| arm.prop_length > 0.0) {
            let probe = hand(posture) + posture.rotation(arm.last()) * arm.prop_axis * arm.prop_length * along;
            turn_out(posture, arm.last(), probe, arm.radius);
        }
    }
}

/// Brings a hand that should `hold` to the other hand's weapon, just below that hand.
pub(super) fn join_hands(rig: &Rig, goals: &Goals, posture: &mut Posture) {
    let [left, right, ..] = &rig.arms[..] else { return };
    for (arm, other) in [(left, right), (right, left)] {
        let share = goals.arms[side_index(arm.side)].hold;
        if share > 0.0 {
            let along = posture.rotation(other.last()) * other.prop_axis;
            let hilt =
                posture.point(rig, other.last(), other.bottom() + other.palm) - along * HAND_SPACING * arm.length;
            aim_hand(
                rig,
                arm,
                arm.prop_axis,
                (posture.rotation(arm.last()) * arm.prop_axis).lerp(along, share),
                posture,
            );
            let wrist = hilt - posture.rotation(arm.last()) * arm.palm;
            posture.move_end(rig, arm, posture.bottom(rig, arm).lerp(wrist, share));
        }
    }
}

/// Turns a hand, as far as a wrist can, so that its `axis` in figure space points along `direction` in the world.
pub fn aim_hand(rig: &Rig, arm: &Arm, axis: Vec3, direction: Vec3, posture: &mut Posture) {
    let (Some(hand), Some(direction)) = (arm.end, direction.try_normalize()) else { return };
    let neutral = posture.rotation(arm.last_bone()) * arm.wrist;
    let forearm = (posture.bottom(rig, arm) - posture.position(arm.last_bone())).normalize_or(Vec3::NEG_Y);
    let now = posture.rotation(hand);
    // Rolling does nothing for a direction along the forearm, so the roll that the hand has is kept then.
    let leverage = ramp(direction.cross(forearm).length() * (neutral * axis).cross(forearm).length(), 0.1, 0.5);
    let roll =
        twist_about(now * neutral.conjugate(), forearm).lerp(angle_about(neutral * axis, direction, forearm), leverage);
    let rolled = Quat::from_axis_angle(forearm, roll.clamp(-MAX_WRIST_ROLL_RAD, MAX_WRIST_ROLL_RAD)) * neutral;
    let bend = rotation_vector(arc(rolled * axis, direction)).clamp_length_max(MAX_WRIST_BEND_RAD);
    posture.orient(rig, hand, Quat::from_scaled_axis(bend) * rolled);
}
