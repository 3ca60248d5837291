//! How the trunk, the head, the arms and the tail ride on the steps.
//!
//! Each motion is a sum of one wave for each leg, so what cancels in a walk adds up in a gallop, and paces blend.

use std::f32::consts::TAU;

use glam::{FloatExt, Quat, Vec3};

use super::Gait;
use super::foot::FULL_REACH;
use super::jump::Stage;
use super::manner::Manner;
use super::stepper::Stepper;
use crate::control::posing::{ArmAngles, Build, GRAVITY, Goals, Leg, Proportions, STEP, Spring, eased, rotation};
use crate::math::geometry::ramp;

// When each wave peaks, in cycles after its leg lands.
const ROLL_TIME: f32 = 0.15;
const ARM_TIME: f32 = 0.03;
const ELBOW_TIME: f32 = 0.09;
const FLEX_TIME: f32 = -0.06;
/// After the hips are lowest.
const NOD_DELAY: f32 = 0.07;
/// The trunk leans by this share of the angle that its acceleration asks for.
const BANKING: f32 = 0.45;
/// In a full crouch, a person's trunk leans by the first angle, and the hips go back by the second share of a leg.
const CROUCH: [f32; 2] = [0.62, 0.13];
/// A level trunk pitches by this much as it leaves the ground.
const LEAP_PITCH: f32 = 0.3;
/// A person's arms in a crouch, gathering for a jump, going up and coming down.
const CROUCHED_ARMS: ArmAngles = ArmAngles { flexion: 0.75, abduction: 0.15, twist: 0.3, elbow: 0.9, grip: 0.4 };
const GATHERED_ARMS: ArmAngles = ArmAngles { flexion: -0.75, abduction: 0.15, twist: 0.0, elbow: 0.35, grip: 0.5 };
const RISING_ARMS: ArmAngles = ArmAngles { flexion: 1.25, abduction: 0.3, twist: 0.0, elbow: 0.95, grip: 0.5 };
const FALLING_ARMS: ArmAngles = ArmAngles { flexion: 0.45, abduction: 0.7, twist: 0.0, elbow: 0.6, grip: 0.15 };
/// An arm with a prop in its hand lifts by only this share, or a sword would point back through the head.
const LADEN_LIFT: f32 = 0.4;
/// Each third of a tail follows the one before at this rate, in the figure's time units, and with this damping.
const TAIL_SPRING: [f32; 2] = [3.6, 0.4];
/// The hips' yaw and their bobbing, in units of the figure's speed, wag it by this much.
const TAIL_GAINS: [f32; 2] = [3.0, 0.5];
/// The share of its bend that each third shows, so that it leaves the back in a curve and not at a kink.
const TAIL_SHARES: [f32; 3] = [0.4, 0.85, 1.0];
/// A legless body's wave at speed and at rest, and a wing's beat, in radians.
const UNDULATION: [f32; 2] = [0.75, 0.45];
const WING_BEAT: f32 = 0.65;
/// The hips rise no faster than this, in units of the figure's speed, once a leg has held them down.
const MAX_RECOVERY: f32 = 0.35;

#[derive(Debug, Clone, Default)]
pub(crate) struct Carriage {
    /// The acceleration in figure space, smoothed, and the velocity that it was found from.
    surge: Spring<Vec3>,
    velocity: Vec3,
    /// How far the hips and the forelegs are held down by legs that would not reach.
    held: [f32; 2],
    /// The height that legs in full stride leave them.
    clearance: [Spring<f32>; 2],
    /// The arms in a jump, and how much of that they show.
    leap: (ArmAngles, f32),
    leap_pitch: f32,
    /// As rotation vectors.
    tail: [Spring<Vec3>; 3],
    hips_height: Option<f32>,
}

/// The waves of one pair of legs.
struct Girdle<'a> {
    figure: &'a Proportions,
    stepper: &'a Stepper,
    is_fore: bool,
}

impl Girdle<'_> {
    fn legs(&self) -> impl Iterator<Item = (usize, &Leg)> {
        let is_fore = self.is_fore && self.figure.wheelbase > 0.0;
        self.figure.legs.iter().enumerate().filter(move |(_, leg)| if is_fore { leg.is_fore } else { leg.pair == 0 })
    }

    fn mean(&self, value: impl Fn(usize, &Leg) -> f32) -> f32 {
        self.legs().map(|(at, leg)| value(at, leg)).sum::<f32>() / self.legs().count().max(1) as f32
    }

    /// 1 at `peak` in each leg's cycle. `harmonic` 2 is once a step.
    fn wave(&self, harmonic: f32, peak: f32) -> f32 {
        self.mean(|at, _| (harmonic * TAU * (self.stepper.feet[at].phase - peak)).cos())
    }

    /// 1 at `peak` in the left leg's cycle, and −1 in the right's.
    fn alternation(&self, peak: f32) -> f32 {
        self.mean(|at, leg| leg.side * (TAU * (self.stepper.feet[at].phase - peak)).cos())
    }

    /// How far below its highest it is, so many cycles from now.
    fn dip(&self, ahead: f32) -> f32 {
        let (stepper, manner) = (self.stepper, &self.stepper.manner);
        let lame =
            manner.lameness * 0.025 * (1.0 - self.alternation(stepper.duty / 2.0 - ahead)) * f32::from(!self.is_fore);
        let waves = manner.bounce * (1.0 + self.wave(2.0, manner.low_time - ahead)) / 2.0
            + manner.bound * self.wave(1.0, stepper.duty / 2.0 - ahead)
            + lame;
        waves * self.figure.leg * stepper.stride
    }

    /// A person's leg with no foot joint tips onto an edge of its sole when it stands so far `ahead`, and is that much longer.
    fn rise(&self, leg: &Leg, ahead: f32) -> f32 {
        let rise = leg.sole.ankle(-(ahead / leg.length).atan()).y - leg.sole.ankle(0.0).y;
        rise * f32::from(!leg.has_foot && self.figure.build == Build::Person)
    }

    /// How much higher than standing its highest may be, for the legs to reach as they land and as they leave.
    fn clearance(&self) -> f32 {
        let (figure, stepper) = (self.figure, self.stepper);
        let of_leg = |(at, leg): (usize, &Leg)| {
            let (stride, stance) = (
                stepper.stride_of(figure, leg, Vec3::ZERO),
                stepper.stance(figure, at) + Vec3::Z * figure.wheelbase / 2.0,
            );
            let (travel, lead) = (stepper.own_velocity() * stride.cycle * stride.duty, stepper.manner.lead);
            let event = |share: f32, pitch: f32, time: f32| {
                let ankle = stance
                    + travel * share
                    + leg.sole.ankle(pitch - (travel.z * share / leg.length).atan() * leg.digitigrade / 2.0)
                    - leg.top.with_y(0.0);
                let level = ankle.with_y(0.0).length().min(0.8 * leg.reach);
                ankle.y
                    + self.rise(leg, travel.z * share)
                    + ((FULL_REACH * leg.reach).powi(2) - level * level).sqrt()
                    + self.dip(time - stepper.feet[at].phase)
            };
            let [landing, leaving] = stride.pitches(leg);
            event(lead, landing, 0.0).min(event(lead - 1.0, leaving, stride.duty)) - figure.height - leg.top.y
        };
        // A run's flight carries it above where it stands.
        let flight = stepper.manner.bounce * figure.leg * stepper.stride * ramp(stepper.duty, 0.55, 0.4) / 2.0;
        self.legs().filter(|pair| !pair.1.is_sprawling).map(of_leg).fold(flight, f32::min)
    }

    /// How far it must come down for its legs to reach their feet.
    fn shortfall(&self, top: impl Fn(&Leg) -> Vec3) -> f32 {
        let of_leg = |(at, leg): (usize, &Leg)| {
            let (foot, reach) = (&self.stepper.feet[at], FULL_REACH.midpoint(1.0) * leg.reach);
            let span = top(leg) - foot.goal.ankle;
            let room = (reach * reach - span.with_y(0.0).length().min(0.75 * reach).powi(2)).sqrt();
            let ahead = -(self.stepper.facing().conjugate() * span).z;
            (span.y - room - self.rise(leg, ahead)) * f32::from(!leg.is_sprawling)
        };
        self.legs().map(of_leg).fold(0.0, f32::max)
    }
}

impl Carriage {
    /// Writes all of `goals`. `offset` moves the hips, in figure space.
    pub fn step(
        &mut self,
        figure: &Proportions,
        stepper: &mut Stepper,
        (gait, offset): (&Gait, Vec3),
        goals: &mut Goals,
    ) {
        let rate = 2.5 / stepper.tempo.time_unit;
        let surge = stepper.facing().conjugate()
            * (stepper.velocity - std::mem::replace(&mut self.velocity, stepper.velocity))
            / STEP;
        self.surge.follow(surge, rate, 0.8);
        let manner = stepper.manner.easing_in(figure.build, gait.style, stepper.activity * stepper.stride.sqrt());
        if figure.build == Build::Legless {
            return self.glide(figure, stepper, offset, goals);
        }
        let mut heights = [0, 1].map(|end| {
            let girdle = Girdle { figure, stepper, is_fore: end == 1 };
            let level = if stepper.jump.rising().is_some() {
                stepper.root.y
            } else {
                girdle.mean(|at, _| stepper.feet[at].level)
            };
            let top = self.clearance[end].follow(girdle.clearance(), 2.0 * rate, 1.0).min(if manner.crouch > 0.0 {
                -manner.crouch * figure.leg
            } else {
                f32::MAX
            });
            level + top - girdle.dip(0.0) * stepper.activity - stepper.jump.sink.value + offset.y
        });
        let wanted = stepper.jump.rising().map_or(0.0, |rising| {
            -LEAP_PITCH * (rising / stepper.jump.speed) * ramp(rising / stepper.jump.speed, -1.1, -0.6)
        });
        self.leap_pitch = eased(self.leap_pitch, wanted * f32::from(figure.build != Build::Person), rate);
        self.set_trunk(figure, stepper, (&manner, heights, offset), goals);
        let top = |goals: &Goals, heights: [f32; 2], leg: &Leg| {
            let carrier = if leg.pair == 0 { goals.pelvis } else { goals.pelvis.slerp(goals.chest, 0.5) };
            let position = goals.hips + carrier * leg.top;
            if leg.is_fore { position.with_y(heights[1] + figure.height + leg.top.y) } else { position }
        };
        stepper.move_feet(figure, |leg| top(goals, heights, leg));
        for end in [0, 1] {
            let needed = Girdle { figure, stepper, is_fore: end == 1 }.shortfall(|leg| top(goals, heights, leg));
            self.held[end] = needed.max(self.held[end] - MAX_RECOVERY * stepper.tempo.speed_unit * STEP)
                * f32::from(stepper.jump.rising().is_none());
        }
        [0, 1].into_iter().for_each(|end| heights[end] -= self.held[end]);
        self.set_trunk(figure, stepper, (&manner, heights, offset), goals);
        goals.legs.iter_mut().zip(&stepper.feet).for_each(|(goal, foot)| *goal = foot.goal);
        self.set_arms(figure, stepper, &manner, goals);
        self.set_tail(figure, stepper, &manner, goals);
        (goals.fold, goals.flap, goals.floor) = (1.0, [0.0; 2], stepper.root.y);
    }

    /// `heights` are those of the hips and of the forelegs, above where they stand on ground at 0.
    fn set_trunk(
        &self,
        figure: &Proportions,
        stepper: &Stepper,
        (manner, heights, offset): (&Manner, [f32; 2], Vec3),
        goals: &mut Goals,
    ) {
        let [hind, fore] = [false, true].map(|is_fore| Girdle { figure, stepper, is_fore });
        let (swing, forward, moving) =
            (stepper.activity * stepper.stride, stepper.own_velocity().normalize_or_zero().z, &stepper.manner);
        let (is_person, is_biped, depth) =
            (figure.build == Build::Person, figure.wheelbase <= 0.0, stepper.jump.depth());
        let (bank, turning) = (self.surge.value * BANKING / GRAVITY, stepper.spin * stepper.tempo.time_unit);
        let (support, limp) = (hind.alternation(stepper.duty / 2.0) * stepper.activity, moving.lameness * swing);
        let lame_stance = (-support).max(0.0).powi(2) * limp;
        let sway = hind.mean(|at, _| stepper.stance(figure, at).x.abs())
            * moving.sway
            * support
            * (1.0 - stepper.own_velocity().normalize_or_zero().x.abs());
        let yaw = |girdle: &Girdle| -moving.yaw * swing * forward * girdle.alternation(0.0);
        let roll = |girdle: &Girdle| moving.roll * swing * girdle.alternation(ROLL_TIME) - bank.x;
        let nod = moving.nod * swing * fore.wave(2.0, moving.low_time + NOD_DELAY) + 0.1 * lame_stance;
        let behind = figure.wheelbase / 2.0 + CROUCH[1] * figure.leg * (depth + manner.crouch) * f32::from(is_person);
        goals.hips = (stepper.root + stepper.facing() * (Vec3::new(sway, 0.0, -behind) + offset))
            .with_y(heights[0] + figure.height);
        let (heading, list) = (stepper.heading, -moving.list * support + 0.1 * lame_stance - bank.x);
        if is_biped {
            let share = figure.lightness();
            let lean = (manner.lean * (0.25 + 0.75 * forward).max(-0.3).lerp(1.0, 1.0 - swing)
                + bank.z
                + CROUCH[0] * depth * if is_person { 1.0 } else { 0.3 })
                * share
                + self.leap_pitch;
            let twist = moving.twist * swing * forward * hind.alternation(ARM_TIME) * share;
            goals.pelvis = rotation(heading + yaw(&hind), 0.75 * lean, roll(&hind) * share);
            goals.chest =
                rotation(heading + twist + 0.25 * turning, 1.1 * lean + (manner.hunch + nod) * share, list * share);
            goals.head = rotation(
                heading + 0.1 * twist + 0.55 * turning,
                0.3 * lean + manner.look_down + nod / 2.0,
                list * share / 2.0,
            );
        } else {
            let pitch = ((heights[0] - heights[1]) / figure.wheelbase).clamp(-0.7, 0.7).asin() + self.leap_pitch;
            let (flex, bend) = (moving.flex * swing * hind.wave(1.0, FLEX_TIME), 0.3 * turning);
            goals.pelvis = rotation(heading + yaw(&hind) - bend, pitch - flex, roll(&hind));
            goals.chest = rotation(heading + yaw(&fore) + bend, pitch + flex, roll(&fore) / 2.0 + list);
            goals.head = rotation(heading + 2.5 * bend, 0.35 * pitch + manner.look_down + nod / 2.0, 0.0);
        }
        goals.neck = goals.chest.slerp(goals.head, 0.55)
            * Quat::from_rotation_x(manner.neck + if is_person { 0.0 } else { nod + 0.3 * depth });
    }

    fn set_arms(&mut self, figure: &Proportions, stepper: &Stepper, manner: &Manner, goals: &mut Goals) {
        let (hind, moving) = (Girdle { figure, stepper, is_fore: false }, &stepper.manner);
        let swing = stepper.activity * stepper.stride * (0.3 + 0.7 * stepper.own_velocity().normalize_or_zero().z);
        let (pose, rate) = match stepper.jump.stage {
            Some(Stage::Gathering(_)) => (GATHERED_ARMS, 3.0),
            Some(Stage::Pushing) => (RISING_ARMS, 4.5),
            Some(Stage::Flying(rising)) => {
                (RISING_ARMS.lerp(FALLING_ARMS, ramp(rising / stepper.jump.speed, 0.4, -0.8)), 4.5)
            }
            None => (CROUCHED_ARMS, 2.5),
        };
        let (shown, share) = (
            stepper.jump.stage.map_or(stepper.jump.depth().min(1.0), |_| 1.0),
            (rate / stepper.tempo.time_unit * STEP).min(1.0),
        );
        self.leap =
            (if self.leap.1 < 0.01 { pose } else { self.leap.0.lerp(pose, share) }, self.leap.1.lerp(shown, share));
        let pitch =
            (stepper.facing().conjugate() * goals.chest * Vec3::Y).z.asin() * f32::from(figure.build == Build::Person);
        for (goal, arm) in goals.arms.iter_mut().zip(&figure.arms) {
            // Each goes with the opposite leg, and hangs from the shoulder whatever the chest's lean.
            let [shoulder, elbow] = [ARM_TIME, ELBOW_TIME].map(|time| -arm.side * swing * hind.alternation(time));
            let walking = ArmAngles {
                flexion: manner.arm_flexion + moving.arm_swing * shoulder + 0.5 * pitch,
                abduction: manner.abduction - 0.1 * moving.arm_swing * shoulder.min(0.0),
                twist: manner.arm_twist + 0.25 * moving.arm_swing * shoulder,
                elbow: manner.elbow + moving.elbow_swing * elbow,
                grip: manner.grip,
            };
            goal.angles = walking.lerp(self.leap.0, self.leap.1 * if figure.rig.plan.is_upright { 1.0 } else { 0.3 });
            if arm.is_holding {
                goal.angles.flexion *= LADEN_LIFT;
                goal.angles.elbow *= LADEN_LIFT;
            }
            (goal.reach, goal.press) = (0.0, 0.0);
        }
    }

    fn set_tail(&mut self, figure: &Proportions, stepper: &Stepper, manner: &Manner, goals: &mut Goals) {
        let (tempo, own) = (stepper.tempo, crate::math::rotation_vector(stepper.facing().conjugate() * goals.pelvis));
        let rising =
            (goals.hips.y - self.hips_height.replace(goals.hips.y).unwrap_or(goals.hips.y)) / STEP / tempo.speed_unit;
        let mut ahead = Vec3::new(
            own.x + manner.tail + manner.streaming * figure.tail_droop() - TAIL_GAINS[1] * rising.clamp(-0.6, 0.6),
            TAIL_GAINS[0] * own.y - 0.6 * stepper.spin * tempo.time_unit,
            own.z,
        );
        for ((spring, goal), share) in self.tail.iter_mut().zip(&mut goals.tail).zip(TAIL_SHARES) {
            ahead = spring.follow(ahead, TAIL_SPRING[0] / tempo.time_unit, TAIL_SPRING[1]);
            *goal = (ahead - own) * share;
        }
    }

    /// With no legs it undulates, or beats its wings, or bobs along.
    fn glide(&self, figure: &Proportions, stepper: &Stepper, offset: Vec3, goals: &mut Goals) {
        let (rig, speed) = (&*figure.rig, stepper.own_velocity().length());
        let (is_snake, effort) = (figure.is_snake(), (speed / (0.3 * stepper.tempo.speed_unit)).min(1.0));
        let is_flier = !rig.wings.is_empty() && rig.bounds.extent().x > 0.8 * rig.bounds.extent().z;

        let phase = TAU * stepper.phase;
        let amplitude =
            if is_snake { UNDULATION[0] } else { UNDULATION[1] * (0.35 + 0.65 * effort) * f32::from(!is_flier) };
        let aside = -amplitude * figure.wavelength() / TAU * phase.cos() * if is_snake { 0.93 } else { 0.05 };
        let bob = if is_snake {
            0.0
        } else {
            0.02 * rig.size() * (1.0 - phase.sin()) + WING_BEAT / 4.0 * rig.bounds.extent().x * f32::from(is_flier)
        };
        goals.hips = stepper.root
            + stepper.facing()
                * (Vec3::new(aside, figure.height + bob - stepper.jump.sink.value.min(bob), 0.0) + offset);
        let lean = (0.2 * effort + self.surge.value.z * BANKING / GRAVITY) * f32::from(rig.plan.is_upright);
        goals.pelvis = rotation(stepper.heading, lean, -self.surge.value.x * BANKING / GRAVITY * f32::from(!is_snake));
        (goals.chest, goals.neck, goals.head) = (goals.pelvis, goals.pelvis, stepper.facing());
        goals.wave = Vec3::new(amplitude, phase, 3.0 * stepper.spin * stepper.tempo.time_unit);
        let beat = |lag: f32| WING_BEAT * (phase - lag).cos() * if is_flier { 1.0 } else { 0.25 };
        (goals.fold, goals.flap, goals.floor) = (0.0, [beat(0.0), 1.4 * beat(0.9)], stepper.root.y);
        let standing = stepper.manner.easing_in(Build::Person, super::Style::Plain, 0.0);
        goals.arms.iter_mut().for_each(|goal| {
            goal.angles =
                ArmAngles { flexion: -lean, elbow: standing.elbow, grip: standing.grip, ..ArmAngles::default() }
        });
    }
}
