//! One foot: rolling over its foothold, or swinging to the next.

use std::f32::consts::PI;

use glam::{FloatExt, Quat, Vec3};

use super::terrain::Foothold;
use crate::body::{Leg, Rig};
use crate::math::Placement;
use crate::math::geometry::{heading_of, ramp, smoothstep};
use crate::motion::STEP;
use crate::motion::goals::LegGoal;
use crate::motion::moves::GaitParameters;

/// A landed foot is flat after this share of its time down.
const FOOT_FLAT: f32 = 0.2;
/// A planted foot pitches no further, and no faster.
const MAX_PITCH_RAD: f32 = 1.25;
const MAX_PITCH_RATE_RAD_S: f32 = 22.0;
/// A leg is this near to straight when its heel must rise, or its swinging foot must give way.
pub(super) const FULL_REACH: f32 = 0.992;
const BISECTIONS: usize = 10;
/// A swinging sole clears the ground by this share of the leg's length, or of the figure's size if that is more.
const CLEARANCE_OF_LEG: f32 = 0.03;
const CLEARANCE_OF_FIGURE: f32 = 0.024;
/// And by this share of the gait's `lift`, however the keys fold the leg.
const CLEARANCE_OF_LIFT: f32 = 0.5;
/// A step up or down lifts the foot by this share of its height more.
const STAIR_LIFT: f32 = 0.35;
/// A foot lands with this share of the velocity that it left with.
const LANDING_SPEED: f32 = 0.3;
/// How far a long foot on tiptoe leans with its leg.
const LEAN: f32 = 0.75;

/// A shuffle lifts and folds a leg by this share of what a full stride does.
const SHUFFLE_EFFORT: f32 = 0.45;
/// A heel that is pitched further back than this is still landing, and does not rise.
const LANDING_PITCH_RAD: f32 = -0.2;

/// The share of a swing's lift and fold that a stride of this size has.
pub(super) fn effort(size: f32) -> f32 {
    SHUFFLE_EFFORT.lerp(1.0, size)
}

#[derive(Debug, Clone, Copy)]
pub struct Swing {
    /// From 0 to 1.
    pub done: f32,
    from: Foothold,
    /// As the foot left the ground.
    ankle: Vec3,
    velocity: Vec3,
    pitch: f32,
}

#[derive(Debug, Clone, Copy)]
pub struct Foot {
    /// Where it stands, or is going.
    pub hold: Foothold,
    pub swing: Option<Swing>,
    pub ankle: Vec3,
    /// Its rotation without its pitch.
    flat: Quat,
    /// The sole stays above this height.
    floor: f32,
    /// The height of the ground that it is on or over.
    pub level: f32,
    /// In cycles since it landed, or would have.
    pub phase: f32,
    pub pitch: f32,
    velocity: Vec3,
    /// The pitch that it landed with, and the seconds since.
    landed: (f32, f32),
}

/// What one foot is asked to do in this step.
pub(super) struct Stride<'a> {
    pub parameters: &'a GaitParameters,
    /// Where the top of the leg is, and how the body is moving.
    pub top: Vec3,
    pub velocity: Vec3,
    /// Seconds in a cycle, and the share of them that it is down.
    pub cycle: f32,
    pub duty: f32,
    /// From 0 for a shuffle to 1 for a full stride, and from −1 for one backward to 1 for one forward.
    pub size: f32,
    /// From 0 at rest to 1 while the figure steps.
    pub activity: f32,
    pub forward: f32,
    /// Of the whole figure, in metres.
    pub figure_size: f32,
}

impl Stride<'_> {
    /// A foot's pitch as it lands and as it leaves. Going backward, the toes land first and the heel leaves last.
    pub fn pitches(&self, leg: &Leg) -> [f32; 2] {
        let [heel_strike, toe_off] = [self.parameters.heel_strike, self.parameters.toe_off].map(f32::to_radians);
        let share = self.size * f32::from(leg.rolls());
        // A boot as long as the leg cannot stand on its toe.
        let long = (0.3 * leg.height / leg.sole.print.max.z.max(f32::EPSILON)).min(1.0).sqrt();
        let (ahead, back) = ([heel_strike, toe_off], [toe_off / 2.0, heel_strike.min(0.0) / 2.0]);
        let aside = [toe_off / 5.0, toe_off / 3.0];
        [0, 1].map(|at| {
            aside[at].lerp(if self.forward < 0.0 { back[at] } else { ahead[at] }, self.forward.abs()) * share * long
        })
    }
}

impl Foot {
    pub fn new(leg: &Leg, hold: Foothold) -> Self {
        let mut foot = Self {
            hold,
            swing: None,
            ankle: Vec3::ZERO,
            flat: Quat::IDENTITY,
            floor: 0.0,
            level: 0.0,
            phase: 0.0,
            pitch: 0.0,
            velocity: Vec3::ZERO,
            landed: (0.0, 0.0),
        };
        foot.put(leg, 0.0);
        foot
    }

    /// Lays it on its foothold at this pitch.
    fn put(&mut self, leg: &Leg, pitch: f32) {
        (self.pitch, self.level, self.flat) = (pitch, self.hold.position.y, self.hold.orientation());
        self.ankle = self.hold.position + self.flat * leg.sole.ankle(pitch);
        self.floor = self.level - self.overhang(leg);
    }

    /// How far part of the sole is below its foothold, on a slope.
    fn overhang(&self, leg: &Leg) -> f32 {
        self.hold.normal.with_y(0.0).length() * leg.sole.print.extent().length()
    }

    /// As the goal of a figure whose anchor is at `anchor`.
    pub fn goal(&self, rig: &Rig, leg: &Leg, anchor: Placement) -> LegGoal {
        let (flat, place) =
            (anchor.rotation.conjugate() * self.flat, self.ankle - self.flat * leg.sole.ankle(self.pitch));
        let normal = flat * Vec3::Y;
        let mut goal = LegGoal {
            pitch: self.pitch.to_degrees(),
            turn: leg.side * heading_of(crate::math::arc(normal, Vec3::Y) * flat * Vec3::Z).to_degrees(),
            slope_x: normal.x,
            slope_z: normal.z,
            swinging: f32::from(self.swing.is_some()),
            margin: (self.floor - place.y) / rig.leg_length,
            ..LegGoal::default()
        };
        goal.set_place(rig, leg, anchor.to_local(place));
        goal
    }

    pub fn lift(&mut self) {
        self.swing =
            Some(Swing { done: 0.0, from: self.hold, ankle: self.ankle, velocity: self.velocity, pitch: self.pitch });
    }

    pub fn land(&mut self) {
        (self.swing, self.landed) = (None, (self.pitch, 0.0));
    }

    pub(super) fn advance(&mut self, leg: &Leg, stride: &Stride) {
        let before = self.ankle;
        match self.swing {
            Some(swing) => self.fly(leg, stride, &swing),
            None => self.roll(leg, stride),
        }
        self.velocity = (self.ankle - before) / STEP;
    }

    /// What a long foot's pitch gains from the lean of its leg.
    fn lean(&self, leg: &Leg, top: Vec3) -> f32 {
        let ahead = (self.hold.orientation().conjugate() * (self.hold.position - top)).z - (leg.stance.z - leg.top().z);
        -(ahead / leg.height).atan() * LEAN * leg.digitigrade * f32::from(leg.rolls())
    }

    fn roll(&mut self, leg: &Leg, stride: &Stride) {
        self.landed.1 += STEP;
        let (flat, lean) = (
            smoothstep(self.landed.1 / (FOOT_FLAT * stride.duty * stride.cycle)),
            self.lean(leg, stride.top) * stride.activity,
        );
        let heel_off = stride.parameters.heel_off;
        let rise = ((self.phase / stride.duty - heel_off) / (1.0 - heel_off)).clamp(0.0, 1.0);
        let mut pitch = self.landed.0.lerp(lean, flat) + stride.pitches(leg)[1] * rise.powi(2) * flat;
        // The heel rises, if that is the only way for the leg to reach.
        let orientation = self.hold.orientation();
        let gap = |pitch: f32| {
            (self.hold.position + orientation * leg.sole.ankle(pitch)).distance(stride.top) - FULL_REACH * leg.extension
        };
        let is_behind = (orientation.conjugate() * (self.hold.position - stride.top)).z < leg.sole.print.max.z / 2.0;
        if leg.rolls() && is_behind && gap(pitch) > 0.0 && pitch > LANDING_PITCH_RAD {
            let (mut low, mut high) = (pitch, MAX_PITCH_RAD);
            for _ in 0..BISECTIONS {
                let middle = low.midpoint(high);
                *(if gap(middle) > 0.0 && gap(middle + 0.05) < gap(middle) { &mut low } else { &mut high }) = middle;
            }
            pitch = pitch.lerp(low, flat * stride.activity);
        }
        let most = MAX_PITCH_RATE_RAD_S * STEP;
        self.put(leg, self.pitch + (pitch - self.pitch).clamp(-most, most));
    }

    fn fly(&mut self, leg: &Leg, stride: &Stride, swing: &Swing) {
        let (parameters, done, seconds) = (stride.parameters, swing.done, (1.0 - stride.duty) * stride.cycle);
        let landing_top = stride.top + stride.velocity * (1.0 - done) * seconds;
        let (landing_pitch, orientation) =
            (stride.pitches(leg)[0] + self.lean(leg, landing_top), self.hold.orientation());
        let (to, climb) = (
            self.hold.position + orientation * leg.sole.ankle(landing_pitch),
            self.hold.position.y - swing.from.position.y,
        );
        // A cubic Hermite curve along the ground. Up a stair it rises first, and down one it drops last.
        let carried = stride.velocity * parameters.follow_through;
        let leaving = (swing.velocity.with_y(0.0).clamp_length_max(stride.velocity.length()) / 2.0 + carried) * seconds;
        let mut ankle = swing.ankle.lerp(to, smoothstep(done)) + leaving * done * (1.0 - done).powi(2)
            - carried * LANDING_SPEED * seconds * done * done * (1.0 - done);
        let climbed = if climb > 0.0 { ramp(done, 0.0, 0.55) } else { ramp(done, 0.35, 1.0) };
        self.level = swing.from.position.y + climb * smoothstep(done);
        let (arch, effort) = ((PI * done).sin().max(0.0), effort(stride.size));
        let skewed = done * (1.0 - parameters.lift_peak)
            / (done * (1.0 - parameters.lift_peak) + parameters.lift_peak * (1.0 - done));
        let lift =
            (parameters.lift * leg.height * effort + STAIR_LIFT * climb.abs()) * (PI * skewed).sin().max(0.0).powf(1.3);
        ankle.y = (swing.ankle.y - swing.from.position.y).lerp(to.y - self.hold.position.y, ramp(done, 0.1, 0.85))
            + swing.from.position.y
            + climb * climbed
            + lift;
        // A foot that is out of reach rises, and does not pull the leg straight.
        let (span, reach) = (ankle - stride.top, leg.extension * (FULL_REACH - 0.04 * arch));
        let level = span.with_y(0.0).clamp_length_max(0.9 * reach);
        if span.length() > reach && !leg.is_sprawling {
            ankle = ankle.lerp(
                stride.top + level.with_y(-(reach * reach - level.length_squared()).sqrt()),
                (3.0 * arch).min(1.0),
            );
        }
        let least = (CLEARANCE_OF_LEG * leg.height).max(CLEARANCE_OF_FIGURE * stride.figure_size).min(0.3 * leg.height);
        let clearance = least.max(CLEARANCE_OF_LIFT * parameters.lift * leg.height);
        (self.ankle, self.pitch) = (ankle, swing.pitch.lerp(landing_pitch, ramp(done, 0.15, 0.9)));
        self.flat = swing.from.orientation().slerp(orientation, smoothstep(done));
        self.floor = swing.from.position.y + climb * climbed + clearance * effort * arch.powf(0.6) - self.overhang(leg);
    }
}
