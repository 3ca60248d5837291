//! How fast a figure goes, how long its cycle is, and when each foot lands.

use glam::Vec3;

use super::manner::Manner;
use super::{Gait, Pace};
use crate::control::posing::{Build, GRAVITY, Leg, Proportions, STEP};

/// Speeds here are in units of √(g·leg), which is the root of the Froude number. For the slow, the middle and the fast
/// pace: the usual speed, and the one from which the pace is taken.
const USUAL_SPEEDS: [f32; 3] = [0.43, 1.1, 1.9];
const LOWEST_SPEEDS: [f32; 3] = [0.0, 0.76, 1.55];
const TOP_SPEED: f32 = 3.2;
/// A speed, and a cycle's length there in units of √(leg / g).
const CYCLES: [(f32, f32); 7] =
    [(0.0, 3.3), (0.2, 4.0), (0.42, 3.6), (0.7, 2.85), (1.1, 2.35), (1.9, 1.95), (3.2, 1.6)];
/// Short legs read better at the tempo of longer ones: those of this share of the figure's height. No time unit is less
/// than the second number of seconds.
const CARTOON_LEGS: f32 = 0.45;
const MIN_TIME_UNIT: f32 = 0.19;
const PERSON_TIME_UNIT: f32 = 0.3;
/// In seconds.
const MIN_CYCLE: f32 = 0.2;
/// At its usual speed a foot uses this share of its sweep at most.
const COMFORT: f32 = 0.88;
/// The share of its sweep that a foot has sideways, and backward.
const SIDEWAYS: f32 = 0.42;
const BACKWARD: f32 = 0.75;
/// Many legs patter: their cycle is this share of what their length gives.
const PATTER: f32 = 0.62;
/// When four feet land, in each pace: the left hind, the right hind, the left fore and the right fore.
const FOOTFALLS: [[f32; 4]; 3] = [[0.0, 0.5, 0.22, 0.72], [0.0, 0.5, 0.48, 0.98], [0.0, 0.12, 0.42, 0.54]];
/// Each of many pairs lands this much after the alternate one behind it, so that a ripple runs along the body.
const RIPPLE: f32 = 0.025;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Tempo {
    build: Build,
    sweep: f32,
    size: f32,
    /// In m/s, and in seconds.
    pub speed_unit: f32,
    pub time_unit: f32,
}

impl Tempo {
    pub fn new(figure: &Proportions) -> Self {
        let (build, leg) = (figure.build, figure.leg);
        let apparent = leg.max((leg * CARTOON_LEGS * figure.rig.bounds.max.y).sqrt());
        let time_unit = (apparent / GRAVITY).sqrt().max(MIN_TIME_UNIT);
        Self { build, sweep: figure.sweep, size: figure.rig.size(), speed_unit: (GRAVITY * leg).sqrt(), time_unit }
    }

    /// How many of a person's seconds pass for it in one step. A larger body takes longer over everything.
    pub fn tick(&self) -> f32 {
        STEP * PERSON_TIME_UNIT / self.time_unit
    }

    /// 0, 1 or 2.
    pub(super) fn rank(&self, pace: Pace) -> usize {
        match pace {
            Pace::Walk => 0,
            Pace::Gallop => 2,
            Pace::Run if self.build == Build::Quadruped => 2,
            Pace::Trot | Pace::Run => 1,
        }
    }

    pub(super) fn rank_at(&self, speed: f32) -> usize {
        usize::from(speed > self.running_speed())
            + usize::from(speed > (LOWEST_SPEEDS[2] * self.speed_unit).max(1.5 * self.running_speed()))
    }

    /// The speed from which it runs. A person's very short legs patter, well past where long ones would run.
    pub fn running_speed(&self) -> f32 {
        (LOWEST_SPEEDS[1] * self.speed_unit).max(if self.build == Build::Person { self.size.sqrt() } else { 0.0 })
    }

    pub fn top_speed(&self) -> f32 {
        (TOP_SPEED * self.speed_unit).max(3.0 * self.running_speed())
    }

    /// The speed that suits the legs, the gait, and a direction in figure space.
    pub fn usual_speed(&self, gait: &Gait, direction: Vec3) -> f32 {
        let rank = self.rank(gait.pace.unwrap_or(Pace::Walk));
        let manner = Manner::of(self.build, std::array::from_fn(|at| f32::from(at == rank)), gait);
        let (speed, room) = (USUAL_SPEEDS[rank] * self.speed_unit, self.room(direction));
        let comfortable = COMFORT * self.sweep / (manner.min_duty * self.free_cycle(speed));
        speed.min(comfortable) * room * (1.0 + manner.haste * if rank == 0 { 1.0 } else { 0.5 })
    }

    fn room(&self, direction: Vec3) -> f32 {
        let unit = direction.normalize_or(Vec3::Z);
        let sideways = if self.build == Build::ManyLegged { BACKWARD } else { SIDEWAYS };
        (unit.x / sideways).hypot(unit.z / if unit.z < 0.0 { BACKWARD } else { 1.0 }).recip()
    }

    fn free_cycle(&self, speed: f32) -> f32 {
        let speed = (speed / self.speed_unit).min(TOP_SPEED);
        let next = CYCLES.partition_point(|row| row.0 < speed).clamp(1, CYCLES.len() - 1);
        let ((from, slow), (to, quick)) = (CYCLES[next - 1], CYCLES[next]);
        (slow + (quick - slow) * (speed - from) / (to - from))
            * self.time_unit
            * if self.build == Build::ManyLegged { PATTER } else { 1.0 }
    }

    /// A cycle's seconds, and the share of them that a foot is down, at a velocity in figure space.
    pub(super) fn cycle(&self, velocity: Vec3, manner: &Manner, gait: &Gait) -> (f32, f32) {
        let (speed, room) = (velocity.length(), self.room(velocity));
        let down = self.sweep * room * gait.stride.max(1.0).sqrt() / speed.max(f32::EPSILON);
        let free =
            self.free_cycle(speed / (room * gait.stride * gait.cadence)) * (1.0 + manner.slowness) / gait.cadence;
        let seconds = free.min(down / manner.min_duty).max(MIN_CYCLE);
        (seconds, manner.duty.min(down / seconds))
    }

    /// When a leg lands, in cycles after the left hind one.
    pub(super) fn footfall(&self, leg: &Leg, weights: [f32; 3]) -> f32 {
        let (is_right, pair) = (leg.side < 0.0, leg.pair as f32);
        match self.build {
            Build::Quadruped => FOOTFALLS
                .iter()
                .zip(weights)
                .map(|(row, weight)| weight * row[usize::from(is_right) + 2 * leg.pair.min(1)])
                .sum(),
            _ => 0.5 * (f32::from(is_right) + pair) + RIPPLE * pair,
        }
    }
}
