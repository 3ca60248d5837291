//! How fast a figure goes, how long its cycle is, and when each foot lands. Speeds here are in units of √(g·leg), which is the
//! root of the Froude number, and times in units of √(leg / g), unless they say otherwise.

use glam::{FloatExt, Vec3};

use super::Gait;
use crate::body::{BodyType, Leg, Rig};
use crate::motion::moves::GaitParameters;

const RUNNING_SPEED: f32 = 0.76;
const TOP_SPEED: f32 = 3.2;
/// Speeds, each with the length of a cycle there.
const CYCLES: [(f32, f32); 7] =
    [(0.0, 3.3), (0.2, 4.0), (0.42, 3.6), (0.7, 2.85), (1.1, 2.35), (1.9, 1.95), (3.2, 1.6)];
const MIN_CYCLE_S: f32 = 0.2;
/// At its usual speed a foot uses this share of its sweep at most.
const COMFORT: f32 = 0.88;
/// The share of its sweep that a foot has sideways, and backward.
const SIDEWAYS_ROOM: f32 = 0.42;
const BACKWARD_ROOM: f32 = 0.75;
/// A biped turns its hips to strafe, and so keeps this share of its speed.
const STRAFING_SPEED: f32 = 0.82;
/// Each of many pairs lands this share of a cycle after the alternate one behind it, so that a ripple runs along the body.
const RIPPLE: f32 = 0.025;

/// The speed from which it runs, in m/s. A person's very short legs patter, well past where long ones would run.
pub fn running_speed(rig: &Rig) -> f32 {
    (RUNNING_SPEED * rig.speed_unit).max(if rig.is_person() { rig.size().sqrt() } else { 0.0 })
}

/// In m/s.
pub fn top_speed(rig: &Rig) -> f32 {
    (TOP_SPEED * rig.speed_unit).max(3.0 * running_speed(rig))
}

/// How far a planted foot travels under the body at most, in metres.
pub(super) fn sweep(rig: &Rig) -> f32 {
    rig.feet().iter().map(|leg| leg.sweep).reduce(f32::min).unwrap_or(rig.size())
}

/// The share of that sweep which a foot has in a direction of figure space.
fn room(rig: &Rig, direction: Vec3) -> f32 {
    let unit = direction.normalize_or(Vec3::Z);
    let sideways = if rig.body_type == BodyType::ManyLegged { BACKWARD_ROOM } else { SIDEWAYS_ROOM };
    (unit.x / sideways).hypot(unit.z / if unit.z < 0.0 { BACKWARD_ROOM } else { 1.0 }).recip()
}

/// The seconds of a cycle at `speed` in m/s, if the legs were long enough for any.
fn free_cycle(rig: &Rig, parameters: &GaitParameters, speed: f32) -> f32 {
    let speed = (speed / rig.speed_unit).min(TOP_SPEED);
    let next = CYCLES.partition_point(|row| row.0 < speed).clamp(1, CYCLES.len() - 1);
    let ((from, slow), (to, quick)) = (CYCLES[next - 1], CYCLES[next]);
    slow.lerp(quick, (speed - from) / (to - from)) * rig.time_unit * (1.0 + parameters.slowness)
}

/// The speed in m/s that suits the legs, the gait, and a direction in figure space.
pub fn usual_speed(rig: &Rig, parameters: &GaitParameters, direction: Vec3) -> f32 {
    let speed =
        parameters.speed * rig.speed_unit * (1.0 + parameters.haste * if parameters.duty > 0.5 { 1.0 } else { 0.5 });
    let comfortable = COMFORT * sweep(rig) / (parameters.min_duty * free_cycle(rig, parameters, speed));
    let unit = direction.normalize_or(Vec3::Z);
    let straight = if unit.z < 0.0 { BACKWARD_ROOM } else { 1.0 };
    let share = if rig.feet().len() == 2 { straight.lerp(STRAFING_SPEED, unit.x * unit.x) } else { room(rig, unit) };
    speed.min(comfortable) * share
}

/// A cycle's seconds, and the share of them that a foot is down, at a velocity in figure space.
pub(super) fn cycle(rig: &Rig, parameters: &GaitParameters, gait: &Gait, velocity: Vec3) -> (f32, f32) {
    /// Below this a legless body's wave is no slower.
    const MIN_GLIDING_SPEED: f32 = 0.1;
    let (speed, room) = (velocity.length(), room(rig, velocity));
    if parameters.stride > 0.0 && rig.feet().is_empty() {
        let seconds = parameters.stride * gait.stride * rig.size() / speed.max(MIN_GLIDING_SPEED * rig.speed_unit);
        return (seconds.max(MIN_CYCLE_S), parameters.duty);
    }
    let down = sweep(rig) * room * gait.stride.max(1.0).sqrt() / speed.max(f32::EPSILON);
    let free = free_cycle(rig, parameters, speed / (room * gait.stride * gait.cadence)) / gait.cadence;
    let seconds = free.min(down / parameters.min_duty).max(MIN_CYCLE_S);
    (seconds, parameters.duty.min(down / seconds))
}

/// When a leg lands, in cycles after the left hind one.
pub(super) fn footfall(rig: &Rig, parameters: &GaitParameters, leg: &Leg) -> f32 {
    match (rig.body_type, leg.pair, leg.side < 0.0) {
        (BodyType::ManyLegged, pair, is_right) => 0.5 * (f32::from(is_right) + pair as f32) + RIPPLE * pair as f32,
        (_, 0, false) => 0.0,
        (_, 0, true) => parameters.right_hind,
        (_, _, false) => parameters.left_fore,
        (_, _, true) => parameters.right_fore,
    }
}
