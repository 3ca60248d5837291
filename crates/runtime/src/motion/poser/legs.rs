//! Legs: planted at a place, or free at angles against the trunk.

use glam::{Quat, Vec3};

use crate::body::{Hock, Leg, Posture, Rig};
use crate::math::geometry::{heading_of, ramp, wrapped};
use crate::math::{Placement, arc, rotation_vector};
use crate::motion::goals::{Goals, LegGoal};

/// A leg is this near to straight when the trunk must come down for it.
const FULL_REACH: f32 = 0.996;
/// The trunk comes down for a foot that is under this many leg lengths from its ground, and by at most the second number.
const BEARING_HEIGHT: f32 = 0.2;
const MAX_DROP: f32 = 0.5;
/// The share of a foreleg's swing that its shoulder blade takes.
const SHOULDER_BLADE_SHARE: f32 = 0.45;
/// The share of a foreleg's length by which its top slides up at most.
const MAX_SHOULDER_SLIDE: f32 = 0.09;
/// A foot's place and its shin's lean depend on each other, and settle in this many passes.
const FOOT_PASSES: usize = 3;
/// A foreleg's wrist folds this readily beside a hock, as it is locked under load.
const FORE_WRIST_SHARE: f32 = 0.12;
/// A planted knee points this share of the way from where the pelvis does to where the foot does.
const KNEE_FOLLOWS_FOOT: f32 = 0.75;
/// Toes stay bent until the foot is this many leg lengths off the ground.
const TOE_RELEASE: f32 = 0.08;

/// A leg as its place on the ground has it, in the world.
pub(super) struct Planted {
    /// Below the ankle of the flat foot.
    pub place: Vec3,
    pub flat: Quat,
    pub ankle: Vec3,
    pub foot: Quat,
}

impl Planted {
    pub fn new(rig: &Rig, leg: &Leg, goal: &LegGoal, anchor: Placement) -> Self {
        let (place, flat) = (anchor.to_world(goal.place(rig, leg)), anchor.rotation * goal.flat(leg.side));
        let pitch = goal.pitch.to_radians() * f32::from(leg.rolls());
        let foot = flat * Quat::from_rotation_x(pitch) * Quat::from_rotation_z(leg.side * goal.roll.to_radians());
        Self { place, flat, ankle: place + flat * leg.sole.ankle(pitch), foot }
    }
}

/// The joint of the trunk that a leg's angles are counted from.
pub(super) fn carrier(rig: &Rig, at: usize, posture: &Posture) -> Quat {
    posture.rotation(rig.plan.legs[at].attachment)
}

/// From a free leg's top to its ankle at angles of 0: straight down for a person, and as modelled for an animal.
pub(super) fn hanging_span(rig: &Rig, leg: &Leg) -> Vec3 {
    if rig.is_person() { Vec3::NEG_Y * leg.reach } else { leg.bottom() - leg.top() }
}

/// Degrees by which a free leg's line from top to ankle is behind its `swing`, which for a person is the thigh's.
pub(super) fn line_lag(rig: &Rig, knee: f32) -> f32 {
    if rig.is_person() { knee / 2.0 } else { 0.0 }
}

/// The rotation of a free leg's line against the trunk.
fn free_rotation(rig: &Rig, leg: &Leg, goal: &LegGoal) -> Quat {
    let [swing, spread] = [goal.swing - line_lag(rig, goal.knee), goal.spread].map(f32::to_radians);
    if leg.is_sprawling {
        // It swings about the body's vertical, and spreads by rising.
        let tangent = (leg.bottom() - leg.top()).cross(Vec3::Y).normalize_or_zero();
        return Quat::from_rotation_y(-leg.side * swing) * Quat::from_scaled_axis(tangent * spread);
    }
    Quat::from_scaled_axis(Vec3::new(-swing, 0.0, leg.side * spread))
}

/// The knee's axis in the world with no splay, for a planted leg that reaches along `span`.
pub(super) fn planted_hinge(leg: &Leg, carrier: Quat, flat: Quat, span: Vec3) -> Vec3 {
    if leg.is_sprawling {
        let swing = wrapped(heading_of(carrier.conjugate() * span) - heading_of(leg.bottom() - leg.top()));
        return carrier * Quat::from_rotation_y(swing) * leg.hinges[0];
    }
    (carrier * leg.hinges[0]).lerp(flat * leg.hinges[0], KNEE_FOLLOWS_FOOT)
}

/// Brings each end of the trunk down until its planted legs reach their feet.
pub(super) fn lower_trunk_to_feet(rig: &Rig, goals: &Goals, anchor: Placement, posture: &mut Posture) {
    let [mut hind, mut fore] = [0f32; 2];
    for (leg, goal) in rig.feet().iter().zip(&goals.legs).filter(|(leg, _)| !leg.is_sprawling) {
        let planted = Planted::new(rig, leg, goal, anchor);
        let (span, reach) = (posture.position(leg.bones[0]) - planted.ankle, FULL_REACH * leg.extension);
        let room = (reach.powi(2) - span.with_y(0.0).length().min(0.8 * reach).powi(2)).sqrt();
        // A leg with no foot joint tips onto an edge of its sole, and is that much longer.
        let tipping =
            leg.sole.ankle(((planted.flat.conjugate() * span).z / leg.height).atan()).y - leg.sole.ankle(0.0).y;
        let height = if goal.swinging > 0.0 { goal.loose * BEARING_HEIGHT } else { goal.up };
        let bearing = (1.0 - goal.free) * ramp(height, BEARING_HEIGHT, 0.0);
        let drop = (span.y - room - tipping * f32::from(!leg.has_foot())).min(MAX_DROP * rig.leg_length) * bearing;
        let end = if leg.is_fore { &mut fore } else { &mut hind };
        *end = end.max(drop);
    }
    let pelvis = posture.pelvis(rig);
    if fore != hind && rig.wheelbase > 0.0 {
        let pitch = ((fore - hind) / rig.wheelbase).clamp(-0.5, 0.5).asin();
        let across = (posture.rotation(rig.plan.order[0]) * Vec3::X).with_y(0.0);
        posture.rotate_branch(rig, rig.plan.order[0], Quat::from_scaled_axis(across * pitch));
    }
    posture.translate(rig, pelvis - Vec3::Y * hind - posture.pelvis(rig));
}

/// A foreleg's shoulder blade swings with the leg.
fn swing_shoulder_blade(rig: &Rig, at: usize, ankle: Vec3, posture: &mut Posture) {
    let leg = &rig.legs[at];
    let is_blade = |blade: &&crate::skeleton::JointId| {
        leg.is_fore && !leg.is_sprawling && rig.points[blade.index()].y > leg.top().y
    };
    let Some(&blade) = rig.plan.legs[at].girdle.last().filter(is_blade) else { return };
    let now = posture.rotation(blade).conjugate() * (ankle - posture.position(blade));
    let modelled = leg.bottom() - rig.points[blade.index()];
    let swing = (modelled.z.atan2(-modelled.y) - now.z.atan2(-now.y)).clamp(-1.0, 1.0);
    posture.bend(blade, Quat::from_rotation_x(SHOULDER_BLADE_SHARE * swing));
    posture.solve_branch(rig, blade);
}

pub(super) fn pose(rig: &Rig, at: usize, goal: &LegGoal, anchor: Placement, posture: &mut Posture) {
    let (leg, carrier) = (&rig.legs[at], carrier(rig, at, posture));
    let free = if rig.feet().is_empty() { 1.0 } else { goal.free };
    let (planted, thigh) = (Planted::new(rig, leg, goal, anchor), carrier * free_rotation(rig, leg, goal));
    let shortening = if leg.has_hinge() { (goal.knee.to_radians() / 2.0).cos() } else { 1.0 };
    let hanging = posture.position(leg.bones[0]) + thigh * hanging_span(rig, leg) * shortening;
    let wanted = planted.ankle.lerp(hanging, free);
    swing_shoulder_blade(rig, at, wanted, posture);

    let top = posture.position(leg.bones[0]);
    let hinge = planted_hinge(leg, carrier, planted.flat, wanted - top).lerp(thigh * leg.hinges[0], free);
    let hinge = Quat::from_scaled_axis((top - wanted).normalize_or_zero() * leg.side * goal.splay.to_radians()) * hinge;
    let is_locked = leg.is_fore && !leg.is_sprawling;
    let hock = Hock { share: if is_locked { FORE_WRIST_SHARE } else { 1.0 }, curl: goal.curl.to_radians() };
    let loose = if leg.has_foot() { goal.loose.max(free) } else { 1.0 };
    // A sprawling leg's foot swings round with it.
    let swivel = if leg.is_sprawling { arc(planted.flat * leg.hinges[0], hinge) } else { Quat::IDENTITY };
    let toe_bend = leg.sole.toe_bend(goal.pitch.to_radians())
        * (1.0 - loose)
        * if goal.swinging > 0.0 { 1.0 } else { ramp(goal.up, TOE_RELEASE, 0.0) };
    let (floor, firmness) = (planted.place.y + goal.margin * rig.leg_length, goal.swinging.max(1.0 - free));
    let (mut ankle, mut foot) = (wanted, swivel * planted.foot);
    for pass in 0..if loose > 0.0 { FOOT_PASSES } else { 0 } {
        let shin = leg.solve(ankle - top, hinge, hock)[leg.bones.len() - 1];
        let dangling = shin * Quat::from_rotation_x(goal.ankle.to_radians() * f32::from(leg.has_foot()));
        foot = (swivel * planted.foot).slerp(dangling, loose);
        let mut next = wanted;
        if !leg.has_foot() && !leg.is_sprawling {
            // The end of the shin rolls over the ground.
            let pitch = rotation_vector(planted.flat.conjugate() * foot).x;
            next += planted.flat * (leg.sole.ankle(pitch) - leg.sole.ankle(0.0)) * (1.0 - goal.loose.max(free));
        }
        next.y += (floor + leg.sole.depth(foot, toe_bend) - next.y).max(0.0) * firmness;
        ankle = ankle.lerp(next, if pass == 0 { 1.0 } else { 0.8 });
    }
    // A foreleg that bears weight stays straight, and its shoulder blade rides up the ribs.
    let (upward, length) = (top - ankle).normalize_and_length();
    let bearing =
        (1.0 - goal.loose.max(free)) * ramp(goal.up, BEARING_HEIGHT, 0.0) * f32::from(is_locked && leg.has_hinge());
    let shortfall = (leg.bottom().distance(leg.top()) - length).max(0.0) / (MAX_SHOULDER_SLIDE * leg.length);
    let stretch = (length.min(leg.extension) - leg.reach).max(0.0) * f32::from(leg.has_hinge());
    let slide = upward * (shortfall.tanh() * MAX_SHOULDER_SLIDE * leg.length * bearing - stretch);
    if let Some(parent) = rig.plan.parents[leg.bones[0].index()].filter(|_| is_locked && leg.has_hinge()) {
        posture.slide(leg.bones[0], posture.rotation(parent).conjugate() * slide);
    }
    posture.reach(rig, leg, ankle, hinge, hock);
    leg.end.into_iter().for_each(|end| posture.set(end, foot));
    if let Some(toe) = rig.plan.legs[at].toe.filter(|_| toe_bend != 0.0) {
        posture.bend(toe, Quat::from_rotation_x(-toe_bend));
    }
    posture.solve_branch(rig, leg.bones[0]);
}
