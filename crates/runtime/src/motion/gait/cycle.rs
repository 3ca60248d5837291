//! Playing a gait's keys by the phase of its steps, and fitting the trunk to the ground, the turn and the reach of the legs.

use std::f32::consts::TAU;

use glam::{FloatExt, Vec3};

use super::Gait;
use super::foot::{FULL_REACH, effort};
use super::stepper::Stepper;
use crate::body::{BodyType, Leg, Rig};
use crate::math::EARTH_GRAVITY;
use crate::motion::goals::{Channels, Chest, Goals, Hips, LegGoal, Part};
use crate::motion::moves::GaitCycle;
use crate::motion::poser::pelvis_placement;
use crate::motion::spring::{Response, Spring};

/// The trunk leans by this share of the angle that its acceleration asks for.
const BANKING: f32 = 0.45;
const SURGE_RESPONSE: Response = Response { rate: 8.0, damping: 0.8 };
const HEADROOM_RESPONSE: Response = Response { rate: 16.0, damping: 1.0 };
// Degrees by which each part leads a turn of one radian in a time unit.
const CHEST_LEAD_DEG: f32 = 16.0;
const HEAD_LEAD_DEG: f32 = 26.0;
const SPINE_BEND_DEG: f32 = 17.0;
const WAVE_BEND_DEG: f32 = 170.0;
/// The share of a strafe's twist that the chest undoes. The head undoes the rest, but for a glance along its way.
const CHEST_UNTWIST: f32 = 0.5;
const HEAD_GLANCE: f32 = 0.25;
/// The left arm and the right swing by these shares of their keys, so that the two are not twins.
const ARM_SWINGS: [f32; 2] = [1.04, 0.94];
/// A figure that carries something twists by this share as it goes, and so holds that steady.
const LADEN_TWIST: f32 = 0.45;
/// A strafing figure leans into its way by this angle for each of its units of speed.
const STRAFING_LEAN_DEG: f32 = 14.0;
// On its lame leg a figure sinks by this share of its hips' height, and stoops and lists by this angle.
const LAME_DIP: f32 = 0.045;
const LAME_STOOP_DEG: f32 = 6.0;

#[derive(Debug, Clone)]
pub struct Cycle {
    /// The acceleration in figure space, smoothed, and the velocity that it was found from.
    surge: Spring<Vec3>,
    velocity: Vec3,
    /// How far the hips and the shoulders come down, for legs in full stride to reach.
    headroom: [Spring<f32>; 2],
    /// Room for the blend of the gaits' keys, for the blend of their mean poses, and for one gait's keys.
    keyed: Goals,
    mean: Goals,
    sampled: Goals,
}

/// Where in its keys a gait is. A run's keys keep to its flights, however long those are at this speed.
fn key_phase(rig: &Rig, stepper: &Stepper, cycle: &GaitCycle, phase: f32) -> f32 {
    let (phase, duty) = (phase.rem_euclid(1.0), stepper.duty);
    if rig.feet().len() != 2 || cycle.keyed_duty.max(duty) >= 0.5 {
        return phase;
    }
    let own = phase % 0.5;
    let flight = cycle.keyed_duty.lerp(0.5, (own - duty) / (0.5 - duty));
    phase - own + if own < duty { own / duty * cycle.keyed_duty } else { flight }
}

/// How far the keys have a leg's top above standing at this phase, in metres.
fn keyed_height(rig: &Rig, stepper: &Stepper, leg: &Leg, phase: f32) -> f32 {
    let of_gait = |(gait, cycle, weight): (&crate::motion::moves::Move, &GaitCycle, f32)| {
        let row = |part: Part| gait.curve(part).sample(key_phase(rig, stepper, cycle, phase));
        (Hips::from_row(&row(Part::Hips)).up + Chest::from_row(&row(Part::Chest)).up * f32::from(leg.is_fore)) * weight
    };
    stepper.paces.blend().map(of_gait).sum::<f32>() * rig.hip_height * stepper.stride
}

/// How far a leg's top must be below its keys, for the leg to reach as it lands and as it leaves. That is 0 or less.
fn headroom(rig: &Rig, stepper: &Stepper, at: usize) -> f32 {
    let leg = &rig.legs[at];
    let (stride, stance) =
        (stepper.stride_of(rig, leg, Vec3::ZERO), stepper.stance(rig, at) + Vec3::Z * rig.wheelbase / 2.0);
    let (travel, lead) = (stepper.own_velocity() * stride.cycle * stride.duty, stepper.parameters.lead);
    let standing = rig.hip_height + leg.top().y - rig.pelvis.y;
    let event = |share: f32, pitch: f32, time: f32| {
        let lean = (travel.z * share / leg.height).atan();
        // A person's leg with no foot joint tips onto an edge of its sole.
        let tipping = if leg.has_foot() { lean * leg.digitigrade / 2.0 } else { lean * f32::from(rig.is_person()) };
        let ankle = stance + travel * share + leg.sole.ankle(pitch - tipping) - leg.top().with_y(0.0);
        let level = ankle.with_y(0.0).length().min(0.8 * leg.extension);
        let highest = ankle.y + ((FULL_REACH * leg.extension).powi(2) - level * level).sqrt();
        highest - standing - keyed_height(rig, stepper, leg, stepper.timing(rig, leg).0 + time)
    };
    let [landing, leaving] = stride.pitches(leg);
    event(lead, landing, 0.0).min(event(lead - 1.0, leaving, stride.duty)).min(0.0)
}

impl Cycle {
    pub fn new(rig: &Rig) -> Self {
        let (surge, velocity, headroom) = Default::default();
        Self { surge, velocity, headroom, keyed: Goals::new(rig), mean: Goals::new(rig), sampled: Goals::new(rig) }
    }

    /// Turns the `goals` of standing into those of this step, so many `seconds` after the last that it wrote.
    pub fn write(&mut self, rig: &Rig, stepper: &mut Stepper, gait: &Gait, seconds: f32, goals: &mut Goals) {
        let shown = stepper.activity * stepper.stride.sqrt();
        if shown > 0.0 {
            self.sample(rig, stepper, gait);
            goals.blend(
                &self.keyed,
                |part| if matches!(part, Part::Leg(_)) && !rig.feet().is_empty() { 0.0 } else { shown },
            );
        }
        self.lean_into_turns(rig, stepper, seconds, goals);
        self.follow_ground(rig, stepper, seconds, goals);
        let anchor = stepper.anchor(rig);
        stepper.move_feet(rig, pelvis_placement(rig, goals, anchor));
        let forward = stepper.own_velocity().normalize_or_zero().z.max(0.0);
        for (at, (leg, foot)) in rig.legs.iter().zip(&stepper.feet).enumerate() {
            let (standing, own) = (goals.legs[at], foot.goal(rig, leg, anchor));
            let swing = foot.swing.map_or_else(LegGoal::default, |swing| {
                let keys =
                    stepper.paces.blend().map(|(_, cycle, weight)| (cycle.swings[at].sample(swing.done), weight));
                keys.fold(LegGoal::default(), |sum, (row, weight)| sum.plus(&LegGoal::from_row(&row), weight))
            });
            let (effort, resting) = (effort(stepper.stride), 1.0 - stepper.activity);
            goals.legs[at] = LegGoal {
                pitch: own.pitch + standing.pitch * resting,
                roll: standing.roll * resting,
                splay: swing.splay + standing.splay * resting + self.keyed.legs[at].splay * shown,
                curl: swing.curl * effort + standing.curl * resting,
                free: swing.free * forward * stepper.stride.powi(2),
                loose: swing.loose * effort,
                swing: swing.swing,
                spread: swing.spread,
                knee: swing.knee,
                ankle: swing.ankle,
                ..own
            };
        }
    }

    /// Blends the gaits' keys, and scales how far they swing by the stride, the direction and the user's tuning.
    fn sample(&mut self, rig: &Rig, stepper: &Stepper, gait: &Gait) {
        let Self { keyed, mean, sampled, .. } = self;
        for (number, (own, cycle, weight)) in stepper.paces.blend().enumerate() {
            let kept = f32::from(number > 0);
            own.sample(key_phase(rig, stepper, cycle, stepper.phase), sampled);
            keyed.combine(sampled, |_, sum, own| sum * kept + own * weight);
            mean.combine(&cycle.mean, |_, sum, own| sum * kept + own * weight);
        }
        let (forward, phase) = (stepper.own_velocity().normalize_or(Vec3::Z).z, keyed.wave.phase);
        let (size, steadiness) = (stepper.stride.sqrt(), gait.posture.sqrt().recip());
        let arms = gait.arm_swing * (0.25 + 0.75 * forward) * (1.0 - stepper.twist.abs() / 4.0);
        keyed.combine(mean, |part, own, mean| {
            (own - mean) * size * if let Part::Arm(side) = part { arms * ARM_SWINGS[side] } else { 1.0 }
        });
        let Goals { root, hips, chest, head, .. } = keyed;
        [&mut root.up, &mut hips.up, &mut chest.up].into_iter().for_each(|bounce| *bounce *= gait.bounce);
        let twist = forward * if rig.arms.iter().any(|arm| arm.is_holding()) { LADEN_TWIST } else { 1.0 };
        [&mut hips.turn, &mut chest.turn, &mut head.turn].into_iter().for_each(|turn| *turn *= twist);
        // A heavy head would whip about.
        let nod = if rig.is_person() { rig.lightness() } else { 1.0 };
        [&mut hips.pitch, &mut chest.pitch, &mut head.pitch, &mut chest.roll]
            .into_iter()
            .for_each(|swing| *swing *= nod);
        [&mut hips.left, &mut hips.roll, &mut chest.roll, &mut head.pitch]
            .into_iter()
            .for_each(|sway| *sway *= steadiness);
        if rig.is_person() {
            // A crouch needs its lean for balance, whichever way it goes.
            let lean = (0.25 + 0.75 * forward).max(-0.2).lerp(1.0, (-4.0 * mean.hips.up - 0.3).clamp(0.0, 1.0));
            let share = lean * rig.lightness().sqrt() * (1.0 - stepper.twist.abs() / 3.0);
            [&mut mean.hips.pitch, &mut mean.chest.pitch].into_iter().for_each(|pitch| *pitch *= share);
            [&mut mean.head.pitch, &mut mean.head.neck].into_iter().for_each(|pitch| *pitch *= nod * nod);
        }
        keyed.combine(mean, |_, swing, mean| mean + swing);
        keyed.wave.phase = phase;
        let on_lame_leg =
            (TAU * (stepper.phase - 0.5 - stepper.duty / 2.0)).cos().max(0.0).powi(2) * stepper.parameters.lameness;
        keyed.hips.up -= LAME_DIP * on_lame_leg;
        keyed.chest.pitch += LAME_STOOP_DEG * on_lame_leg;
        keyed.chest.roll -= LAME_STOOP_DEG * on_lame_leg;
    }

    fn lean_into_turns(&mut self, rig: &Rig, stepper: &Stepper, seconds: f32, goals: &mut Goals) {
        let change = stepper.velocity - std::mem::replace(&mut self.velocity, stepper.velocity);
        let acceleration = (stepper.facing().conjugate() * change / seconds).clamp_length_max(EARTH_GRAVITY);
        let bank = (self.surge.follow_for(seconds, acceleration, SURGE_RESPONSE, rig.quickness()) * BANKING
            / EARTH_GRAVITY)
            .map(f32::to_degrees);
        let (turning, twist) = (stepper.spin * rig.time_unit, stepper.twist.to_degrees());
        let lies_flat = rig.feet().is_empty() && rig.has(crate::body::Feature::Slender);
        goals.hips.roll += bank.x * rig.lightness() * f32::from(!lies_flat);
        goals.hips.pitch += bank.z * rig.lightness() * f32::from(rig.plan.is_upright);
        let spine = SPINE_BEND_DEG * turning * f32::from(rig.wheelbase > 0.0);
        // The hips have turned toward the way, so that lean is their pitch.
        let strafing = stepper.twist.sin().abs() * (stepper.velocity.length() / rig.speed_unit).min(1.0);
        goals.hips.pitch += STRAFING_LEAN_DEG * strafing * stepper.own_velocity().z.signum();
        goals.hips.turn -= spine;
        goals.chest.turn += CHEST_LEAD_DEG * turning + spine - CHEST_UNTWIST * twist;
        goals.head.turn +=
            HEAD_LEAD_DEG * turning - ((1.0 - CHEST_UNTWIST).lerp(1.0, goals.head.steady) - HEAD_GLANCE) * twist;
        goals.wave.bend += WAVE_BEND_DEG * turning * f32::from(rig.body_type == BodyType::Legless);
    }

    /// Sets each end of the trunk over its own feet, and low enough for its legs to reach.
    fn follow_ground(&mut self, rig: &Rig, stepper: &Stepper, seconds: f32, goals: &mut Goals) {
        let mut heights = [0.0; 2];
        for (end, (height, spring)) in heights.iter_mut().zip(&mut self.headroom).enumerate() {
            let is_own = |&at: &usize| {
                if end == 1 && rig.wheelbase > 0.0 { rig.legs[at].is_fore } else { rig.legs[at].pair == 0 }
            };
            let legs = || (0..stepper.feet.len()).filter(is_own);
            let level =
                legs().map(|at| stepper.feet[at].level - stepper.root.y).sum::<f32>() / legs().count().max(1) as f32;
            let striding = legs().filter(|&at| !rig.legs[at].is_sprawling && stepper.activity > 0.0);
            let room = striding.map(|at| headroom(rig, stepper, at)).fold(0.0, f32::min)
                * stepper.activity
                * stepper.stride.sqrt();
            *height = (level + spring.follow_for(seconds, room, HEADROOM_RESPONSE, rig.quickness()))
                / rig.hip_height.max(f32::MIN_POSITIVE);
        }
        goals.hips.up += heights[0];
        goals.chest.up += heights[1] - heights[0];
    }
}
