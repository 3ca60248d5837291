//! The step state machine: where the feet and the hips are wanted. Lengths are metres, and angles radians.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};

use super::build::Build;
use super::foot::{Foot, Manner};
use super::terrain::{Foothold, Terrain};
use super::{GRAVITY, Gait, STEP, State, eased, wrapped};

/// In m/s²: how it gains speed, and how it loses that of a blow.
const ACCELERATION: f32 = 3.2;
const RECOVERY: f32 = 1.7;
// In leg lengths.
const HIGHEST_STEP: f32 = 0.55;
/// It climbs about this much in a step, and slows down to do so.
const CLIMB: f32 = 0.21;
const CROUCH: f32 = 0.38;
const JUMP: f32 = 0.42;
/// A foot is under the body if it is within this of where it would stand.
const IN_PLACE: f32 = 0.1;
/// The body turns no further than this beyond a planted foot.
const MAX_TWIST: f32 = 0.62;

/// With no knee to bend, it tilts its pelvis by this much to lift a foot.
pub(crate) const HITCH: f32 = 0.2;

/// What is asked of a walker.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Intent {
    pub velocity: Vec3,
    pub is_crouching: bool,
    pub wants_jump: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Jump {
    /// With the seconds so far.
    Gathering(f32),
    Pushing,
    /// With the upward speed.
    Flying(f32),
}

#[derive(Debug, Clone)]
pub(crate) struct Stepper {
    /// The ground below the pelvis, or in a jump the level of the feet.
    pub root: Vec3,
    pub velocity: Vec3,
    /// What is left of the velocity of a blow.
    pub stagger: Vec3,
    pub heading: f32,
    pub feet: [Foot; 2],
    pub pelvis: Vec3,
    pub state: State,
    /// From 0 for a walk to 1 for a run, and from 0 for a shuffle to 1 for a full stride.
    pub run: f32,
    pub swing: f32,
    /// The acceleration, smoothed.
    pub surge: Vec3,
    /// How far the hips are lowered, and how fast that grows.
    pub sink: [f32; 2],
    /// The foot that was lifted last, the steps of the simulation since, and those between two lifts.
    pub last: usize,
    pub clock: u32,
    period: u32,
    /// How many steps it has taken on the spot since it last went anywhere.
    shuffles: u8,
    sway: f32,
    jump: Option<Jump>,
}

impl Stepper {
    /// Standing at `place`.
    pub fn new(build: &Build, terrain: &Terrain, place: Vec3, heading: f32) -> Self {
        let root = terrain.under(place).0;
        let feet = build.legs.each_ref().map(|leg| {
            Foot::new(
                leg,
                terrain.foothold(
                    leg,
                    root + Quat::from_rotation_y(heading) * leg.stance,
                    heading,
                    (root.y, HIGHEST_STEP * build.leg),
                ),
            )
        });
        Self {
            root,
            velocity: Vec3::ZERO,
            stagger: Vec3::ZERO,
            heading,
            pelvis: root.with_y(feet[0].level.min(feet[1].level) + build.height),
            feet,
            state: State::Standing,
            run: 0.0,
            swing: 0.0,
            surge: Vec3::ZERO,
            sink: [0.0; 2],
            last: 1,
            clock: u32::MAX,
            period: 1,
            shuffles: 0,
            sway: 0.0,
            jump: None,
        }
    }

    pub fn forward(&self) -> Vec3 {
        Quat::from_rotation_y(self.heading) * Vec3::Z
    }

    /// Midway between the feet.
    pub fn reference(&self) -> Vec3 {
        self.feet[0].ankle.midpoint(self.feet[1].ankle).with_y(self.root.y)
    }

    pub fn is_flying(&self) -> bool {
        matches!(self.jump, Some(Jump::Flying(_)))
    }

    pub fn step(&mut self, build: &Build, terrain: &Terrain, gait: &Gait, intent: &mut Intent) {
        let is_crouching = intent.is_crouching && self.jump.is_none();
        let asked = intent.velocity.with_y(0.0).clamp_length_max(if is_crouching {
            0.25 * build.natural_speed()
        } else {
            build.top_speed()
        });
        let turn = if asked == Vec3::ZERO { 0.0 } else { wrapped(asked.x.atan2(asked.z) - self.heading) };
        let pace = self.velocity.length() / (gait.stride * gait.cadence);
        let seconds = step_seconds(build, pace) / gait.cadence;
        let (wanted, slope) =
            self.look_ahead(build, terrain, asked.length() * gait.stride * gait.cadence * turn.cos().max(0.0), seconds);
        self.run = eased(self.run, f32::from(pace > build.running_speed()), 6.0);
        self.swing = eased(self.swing, (self.velocity.length() * seconds / (0.7 * build.leg)).min(1.15), 8.0);

        let before = self.velocity;
        self.velocity = self
            .velocity
            .move_towards(wanted, if self.is_flying() { 0.0 } else { ACCELERATION * STEP * (1.0 + self.run) });
        self.surge = self.surge.lerp((self.velocity - before) / STEP, 5.0 * STEP);
        self.stagger = self.stagger.move_towards(Vec3::ZERO, (RECOVERY * gait.balance + self.stagger.length()) * STEP);
        self.root += (self.velocity + self.stagger) * STEP;
        self.turn(turn, seconds);

        self.work_jump(build, terrain, intent, is_crouching);
        if !self.is_flying() {
            self.lift_if_due(build, wanted, turn, seconds);
            self.move_feet(build, terrain, (wanted, turn), slope);
        }
        self.place_hips(build, gait);
        let is_stepping = self.clock < self.period || self.feet.iter().any(|foot| foot.swing.is_some());
        if !is_stepping && !self.is_flying() && self.stagger == Vec3::ZERO {
            let stance = Quat::from_rotation_y(self.heading) * build.legs[0].stance.midpoint(build.legs[1].stance);
            let middle = self.feet[0].hold.place.midpoint(self.feet[1].hold.place) - stance;
            self.root = self.root.lerp(middle.with_y(self.root.y), 5.0 * STEP);
        }
        self.state = match () {
            () if self.jump.is_some() => State::Jumping,
            () if self.stagger.length() > 0.03 * build.natural_speed() => State::Recovering,
            () if !is_stepping => [State::Standing, State::Crouching][usize::from(is_crouching)],
            () if self.run > 0.5 => State::Running,
            () if asked == Vec3::ZERO || (wanted == Vec3::ZERO && turn.abs() < 0.3) => State::Stopping,
            () if turn.abs() > 1.0 => State::Turning,
            () => State::Walking,
        };
    }

    /// The velocity that the ground ahead allows, and how steep that is.
    fn look_ahead(&self, build: &Build, terrain: &Terrain, speed: f32, seconds: f32) -> (Vec3, f32) {
        let (forward, gap) = (self.forward(), 0.25 * build.leg);
        let range = 0.45 * build.leg + build.legs[0].sole[1] + self.velocity.length_squared() / (2.0 * ACCELERATION);
        let (mut place, mut heights) = (terrain.under(self.root).0, Vec::new());
        for _ in 0..((range / gap).ceil() as usize).clamp(3, 40) {
            let next = terrain.under(place + forward * gap).0;
            let is_wall =
                terrain.surroundings.cast_ray(place + Vec3::Y * HIGHEST_STEP * build.leg, forward * gap).is_some();
            if (is_wall || (next.y - place.y).abs() > HIGHEST_STEP * build.leg) && !self.is_flying() {
                return (Vec3::ZERO, 0.0);
            }
            heights.push(place.y);
            place = next;
        }
        let slope = (heights.get(3).unwrap_or(&place.y) - heights[0]) / (3.0 * gap);
        let steepest =
            slope.abs().max((self.feet[0].hold.place.y - self.feet[1].hold.place.y).abs() / (2.0 * build.leg));
        (forward * speed.min(CLIMB * build.leg / (steepest.max(1e-3) * seconds)), slope)
    }

    fn turn(&mut self, turn: f32, seconds: f32) {
        let most = (1.3 * MAX_TWIST / seconds * STEP).min(6.0 * turn.abs() * STEP);
        let heading = self.heading + turn.clamp(-most, most);
        let is_held = |foot: &Foot| {
            let [now, next] = [self.heading, heading].map(|heading| wrapped(heading - foot.hold.heading).abs());
            foot.swing.is_none() && next > MAX_TWIST && next > now
        };
        if self.is_flying() || !self.feet.iter().any(is_held) {
            self.heading = heading;
        }
    }

    /// How far a foot is from where it would stand.
    fn lag(&self, build: &Build, side: usize) -> Vec3 {
        (self.root + Quat::from_rotation_y(self.heading) * build.legs[side].stance - self.feet[side].hold.place)
            .with_y(0.0)
    }

    fn lift_if_due(&mut self, build: &Build, wanted: Vec3, turn: f32, seconds: f32) {
        self.clock = self.clock.saturating_add(1);
        let lags = [0, 1].map(|side| self.lag(build, side));
        let is_going = wanted != Vec3::ZERO || self.velocity.length() > 0.1 * build.natural_speed() || turn.abs() > 0.3;
        // A sway needs no step. Where the blow would carry it past its feet, it does.
        let carried = self.stagger * self.stagger.length() / (2.0 * RECOVERY);
        let is_toppling =
            self.stagger != Vec3::ZERO && (lags[0].midpoint(lags[1]) + carried).length() > 1.6 * IN_PLACE * build.leg;
        let is_astray = |side: usize| {
            let is_off = lags[side].length() > IN_PLACE * build.leg
                || wrapped(self.heading - self.feet[side].hold.heading).abs() > 0.25;
            is_off && self.stagger == Vec3::ZERO && self.shuffles < 3
        };
        let is_fresh = self.clock > self.period.saturating_add(2);
        let next = match is_fresh {
            // The rear leg, or the one on the side that it is going to.
            true => {
                let way = (wanted + self.stagger).normalize_or_zero();
                let outward = |side: usize| (Quat::from_rotation_y(self.heading) * build.legs[side].stance).dot(way);
                let need = |side: usize| {
                    lags[side].dot(way) + lags[side].length() + outward(side) + turn * build.legs[side].stance.x
                };
                usize::from(need(1) > need(0))
            }
            false if !is_going && !is_toppling && !is_astray(1 - self.last) => self.last,
            false => 1 - self.last,
        };
        let is_dragging =
            lags[next].length() > 0.72 * build.leg && (self.run > 0.5 || self.feet[1 - next].swing.is_none());
        let is_due = self.clock >= self.period || is_dragging;
        if is_due
            && self.jump.is_none()
            && self.feet[next].swing.is_none()
            && (is_going || is_toppling || is_astray(next))
        {
            let hurry = 1.0 / (1.0 + 5.0 * self.stagger.length() / build.natural_speed()).min(2.0);
            self.period = (seconds * hurry / STEP).round().max(6.0) as u32;
            self.feet[next]
                .lift((self.period as f32 * (if build.has_knees() { 0.8 } else { 0.97 } + 0.52 * self.run)).round()
                    as u32);
            (self.last, self.clock, self.shuffles) =
                (next, 0, if is_going || is_toppling { 0 } else { self.shuffles + 1 });
        }
    }

    fn move_feet(&mut self, build: &Build, terrain: &Terrain, (wanted, turn): (Vec3, f32), slope: f32) {
        let (period, level) = (self.period as f32 * STEP, 1.0 - (2.5 * slope.abs()).min(1.0));
        for (side, leg) in build.legs.iter().enumerate() {
            if let Some(swing) = self.feet[side].swing.filter(|swing| swing.done == 0 || swing.share() < 0.6) {
                let (left, other) = ((swing.length - swing.done) as f32 * STEP, self.feet[1 - side].hold);
                let landing = self.velocity.move_towards(wanted, ACCELERATION * left * (1.0 + self.run));
                let stagger = self.stagger * self.stagger.length() / (2.0 * RECOVERY + 1.4 * self.stagger.length());
                let planted = 2.0 * period - swing.length as f32 * STEP;
                let lead = (landing * planted * (0.41 - 0.06 * self.run)).clamp_length_max(0.45 * build.leg);
                let heading = other.heading
                    + wrapped(self.heading + turn - other.heading).clamp(-1.1 * MAX_TWIST, 1.1 * MAX_TWIST);
                let stance =
                    Quat::from_rotation_y(heading) * (leg.stance - Vec3::X * leg.narrowing * self.swing.min(1.0));
                let place = self.root
                    + self.velocity.midpoint(landing) * left
                    + stagger.clamp_length_max(self.stagger.length() * left + 0.2 * build.leg);
                let mut place = place + lead + stance;
                // The legs never cross.
                let outward = Quat::from_rotation_y(self.heading) * Vec3::X * leg.stance.x.signum();
                place += outward * (1.4 * leg.stance.x.abs() - (place - other.place).dot(outward)).max(0.0);
                let hold = terrain.foothold(leg, place, heading, (other.place.y, HIGHEST_STEP * build.leg));
                // Once it is well on its way, it does not change its mind about which stair.
                let known = &mut self.feet[side].hold;
                *known = if swing.done == 0 || (hold.place - known.place).dot(hold.normal).abs() < 0.02 * build.leg {
                    hold
                } else {
                    *known
                };
            }
            let (toe, stride) = (0.72 * leg.most_pitch, self.velocity.length() * period);
            let manner = Manner {
                heel: (0.26 - 0.22 * self.run) * self.swing * level * (1.5 * leg.most_pitch).min(1.0),
                toe: toe * self.swing.min(1.0),
                lift: build.leg * (0.05 + 0.03 * self.swing + 0.3 * self.run + 0.06 * (1.0 - level)),
                clearance: (0.06 * build.leg).max(0.019 * build.size),
                kick: 0.25 * self.swing.min(1.0) + 0.05 * self.run,
                stride: stride * (1.0 - 0.45 * self.run),
                leg: build.leg,
                rate: 1.0 / period.max(0.15),
            };
            self.feet[side].advance(leg, self.root, &manner);
        }
        self.root.y = self.feet[0].level.midpoint(self.feet[1].level);
    }

    /// Lowering the hips crouches, and lowering and then raising them jumps.
    fn work_jump(&mut self, build: &Build, terrain: &Terrain, intent: &mut Intent, is_crouching: bool) {
        let (rate, speed) = (2.6 * (GRAVITY / build.leg).sqrt(), (2.0 * GRAVITY * JUMP * build.leg).sqrt());
        if std::mem::take(&mut intent.wants_jump) && self.jump.is_none() {
            // On the move there is no time to gather.
            self.jump = Some(if self.swing > 0.4 { Jump::Flying(speed) } else { Jump::Gathering(0.0) });
        }
        let [depth, sinking] = &mut self.sink;
        let low = if is_crouching || matches!(self.jump, Some(Jump::Gathering(_))) { CROUCH * build.leg } else { 0.0 };
        *sinking += STEP
            * if self.jump == Some(Jump::Pushing) {
                -speed * speed / (1.5 * CROUCH * build.leg)
            } else {
                rate * (rate * (low - *depth) - 2.0 * *sinking)
            };
        *depth = (*depth + *sinking * STEP).clamp(0.0, 0.6 * build.leg);
        self.jump = match self.jump {
            Some(Jump::Gathering(seconds)) if seconds * rate > 2.8 => Some(Jump::Pushing),
            Some(Jump::Gathering(seconds)) => Some(Jump::Gathering(seconds + STEP)),
            Some(Jump::Pushing) if *depth == 0.0 => Some(Jump::Flying(-std::mem::take(sinking))),
            Some(Jump::Flying(rising)) => self.fly(build, terrain, rising - GRAVITY * STEP),
            other => other,
        };
    }

    fn fly(&mut self, build: &Build, terrain: &Terrain, rising: f32) -> Option<Jump> {
        self.root.y += rising * STEP;
        let (facing, ground) = (Quat::from_rotation_y(self.heading), terrain.under(self.root).0.y);
        let has_landed = rising < 0.0 && self.root.y <= ground;
        for (foot, leg) in self.feet.iter_mut().zip(&build.legs) {
            // The feet gather under the body, and tuck up toward the top of the flight.
            let tuck = 0.35 * (self.root.y - ground).clamp(0.0, 0.6 * build.leg);
            let under = self.root
                + facing * (leg.stance + leg.ankle(0.0))
                + Vec3::Y * tuck
                + (self.velocity * 0.08).clamp_length_max(0.3 * build.leg);
            foot.ankle =
                (foot.ankle + (self.velocity + self.stagger + Vec3::Y * rising) * STEP).lerp(under, 14.0 * STEP);
            (foot.swing, foot.bearing, foot.heading) = (None, facing, self.heading);
            foot.pitch = eased(foot.pitch, if rising > 0.0 { 0.45 } else { 0.0 }, 12.0);
            foot.hold = Foothold { place: foot.ankle, normal: Vec3::Y, heading: self.heading };
            if has_landed {
                *foot =
                    Foot::new(leg, terrain.foothold(leg, foot.ankle, self.heading, (ground, HIGHEST_STEP * build.leg)));
            }
        }
        if has_landed {
            (self.sink[1], self.clock, self.shuffles) = (-rising, u32::MAX, 0);
        }
        (!has_landed).then_some(Jump::Flying(rising))
    }

    fn place_hips(&mut self, build: &Build, gait: &Gait) {
        let (phase, facing) = ((self.clock as f32 / self.period as f32).min(1.0), Quat::from_rotation_y(self.heading));
        // The hips go over the foot that bears them.
        let over = if phase < 1.0 { build.legs[1 - self.last].stance.x * (PI * (phase + 0.1)).sin() } else { 0.0 };
        self.sway = eased(self.sway, over * (0.3 - 0.1 * self.swing.min(1.0)) * (1.0 - 0.7 * self.run), 14.0);
        let pelvis = self.root + facing * Vec3::new(self.sway, 0.0, -0.3 * self.sink[0]);

        // A walk is highest over the planted foot, and a run in flight.
        let high = 0.5 + 0.5 * (TAU * (phase - 0.4 + 0.25 * self.run)).cos();
        let dip = build.leg * (0.04 * self.swing * self.swing * (1.0 - self.run) + 0.075 * self.run);
        let mut height = self.root.y + build.height
            - self.sink[0]
            - dip * (gait.bounce.max(1.0) - gait.bounce * high)
            - 0.01 * build.leg * self.run;
        if !build.has_knees() && !self.is_flying() {
            // It vaults over the planted leg, with its other hip hitched.
            let side = usize::from(self.feet[0].swing.is_some());
            let (foot, socket, hitch) =
                (&self.feet[side], build.legs[side].socket, self.feet[1 - side].lifted() * HITCH);
            let aside = (pelvis + facing * socket - foot.ankle).with_y(0.0).length().min(0.75 * build.leg);
            height = foot.ankle.y - socket.y + (build.leg * build.leg - aside * aside).sqrt() + hitch * socket.x.abs();
        } else if !self.is_flying() {
            height = height.min(self.pelvis.y + 1.3 * STEP * build.natural_speed().max(-self.sink[1]));
            // Neither leg may be left short of its foot.
            for (foot, leg) in self.feet.iter().zip(&build.legs) {
                let aside = (pelvis + facing * leg.socket - foot.ankle).with_y(0.0).length().min(0.75 * build.leg);
                let slack = (0.06 + 0.6 * self.run) * build.leg * foot.lifted();
                height = height.min(foot.ankle.y - leg.socket.y + (build.reach.powi(2) - aside * aside).sqrt() + slack);
            }
        }
        self.pelvis = pelvis.with_y(height);
    }
}

/// The time between two steps. It follows a human's, in units of the leg's own pendulum.
fn step_seconds(build: &Build, speed: f32) -> f32 {
    /// Speed and time.
    const TABLE: [(f32, f32); 6] = [(0.0, 1.55), (0.2, 2.0), (0.35, 1.95), (0.7, 1.45), (1.05, 1.2), (2.2, 0.98)];
    let pace = (speed / build.natural_speed()).min(2.2);
    let next = TABLE.partition_point(|row| row.0 < pace).clamp(1, TABLE.len() - 1);
    let ((from, slow), (to, quick)) = (TABLE[next - 1], TABLE[next]);
    let seconds = (slow + (quick - slow) * (pace - from) / (to - from)) * (build.leg / GRAVITY).sqrt();
    // A walking leg spans only so much.
    if speed > build.running_speed() { seconds } else { seconds.min(0.92 * build.leg / speed.max(1e-3)) }
}
