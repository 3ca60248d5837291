//! One foot: rolling over its foothold, or swinging to the next.

use std::f32::consts::PI;

use glam::{FloatExt, Quat, Vec3};

use super::manner::Manner;
use super::terrain::Foothold;
use crate::control::posing::{Leg, LegGoal, STEP};
use crate::math::geometry::{ramp, smoothstep, wrapped};

/// A landed foot is flat after this share of its time down.
const FOOT_FLAT: f32 = 0.2;
/// A planted foot pitches no further, and no faster in rad/s.
const MAX_PITCH: f32 = 1.25;
const MAX_PITCH_RATE: f32 = 22.0;
/// A leg is this near to straight when its heel must rise, or its swinging foot must give way.
pub(super) const FULL_REACH: f32 = 0.992;
const BISECTIONS: usize = 10;
/// A swinging sole clears the ground by this share of the leg's length, and of the figure's size.
const CLEARANCE: [f32; 2] = [0.03, 0.024];
/// A step up or down lifts the foot by this share of its height more.
const STAIR_LIFT: f32 = 0.35;
/// A foot lands with this share of the velocity that it left with.
const LANDING_SPEED: f32 = 0.3;
/// How far a long foot on tiptoe leans with its leg.
const LEAN: f32 = 0.75;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Swing {
    /// From 0 to 1.
    pub done: f32,
    from: Foothold,
    /// As the foot left the ground.
    ankle: Vec3,
    velocity: Vec3,
    pitch: f32,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Foot {
    /// Where it stands, or is going.
    pub hold: Foothold,
    pub swing: Option<Swing>,
    pub goal: LegGoal,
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
    pub manner: &'a Manner,
    /// Where the top of the leg is, and how the body is turned and moving.
    pub top: Vec3,
    pub heading: f32,
    pub velocity: Vec3,
    /// Seconds in a cycle, and the share of them that it is down.
    pub cycle: f32,
    pub duty: f32,
    /// From 0 for a shuffle to 1 for a full stride, and from −1 for one backward to 1 for one forward.
    pub size: f32,
    pub forward: f32,
    /// Of the whole figure, in metres.
    pub figure_size: f32,
}

impl Stride<'_> {
    /// A foot's pitch as it lands and as it leaves. Going backward, the toes land first and the heel leaves last.
    pub fn pitches(&self, leg: &Leg) -> [f32; 2] {
        let (manner, share) = (self.manner, self.size * f32::from(leg.has_foot && !leg.is_sprawling));
        // A boot as long as the leg cannot stand on its toe.
        let long = (0.3 * leg.length / leg.sole.print.max.z.max(f32::EPSILON)).min(1.0).sqrt();
        let (ahead, back) =
            ([manner.heel_strike, manner.toe_off], [manner.toe_off / 2.0, manner.heel_strike.min(0.0) / 2.0]);
        let aside = [manner.toe_off / 5.0, manner.toe_off / 3.0];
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
            goal: LegGoal::default(),
            level: 0.0,
            phase: 0.0,
            pitch: 0.0,
            velocity: Vec3::ZERO,
            landed: (0.0, 0.0),
        };
        foot.put(leg, 0.0, hold.heading);
        foot
    }

    /// Lays it on its foothold at this pitch, under a body with this heading.
    pub fn put(&mut self, leg: &Leg, pitch: f32, heading: f32) {
        let orientation = self.hold.orientation();
        (self.pitch, self.level) = (pitch, self.hold.position.y);
        self.goal = LegGoal {
            ankle: self.hold.position + orientation * leg.sole.ankle(pitch),
            foot: orientation * Quat::from_rotation_x(pitch),
            toe: leg.sole.toe_bend(pitch),
            knee: knee(heading, self.hold.heading),
            floor: self.floor(leg),
            ..LegGoal::default()
        };
    }

    /// On a slope part of the sole is below its foothold.
    fn floor(&self, leg: &Leg) -> f32 {
        self.level - self.hold.normal.with_y(0.0).length() * leg.sole.print.extent().length()
    }

    pub fn lift(&mut self) {
        self.swing = Some(Swing {
            done: 0.0,
            from: self.hold,
            ankle: self.goal.ankle,
            velocity: self.velocity,
            pitch: self.pitch,
        });
    }

    pub fn land(&mut self) {
        (self.swing, self.landed) = (None, (self.pitch, 0.0));
    }

    pub(super) fn advance(&mut self, leg: &Leg, stride: &Stride) {
        let before = self.goal.ankle;
        match self.swing {
            Some(swing) => self.fly(leg, stride, &swing),
            None => self.roll(leg, stride),
        }
        self.velocity = (self.goal.ankle - before) / STEP;
    }

    /// What a long foot's pitch gains from the lean of its leg.
    fn lean(&self, leg: &Leg, top: Vec3) -> f32 {
        let ahead = (self.hold.orientation().conjugate() * (self.hold.position - top)).z - (leg.stance.z - leg.top.z);
        -(ahead / leg.length).atan() * LEAN * leg.digitigrade * f32::from(!leg.is_sprawling)
    }

    fn roll(&mut self, leg: &Leg, stride: &Stride) {
        self.landed.1 += STEP;
        let (flat, lean) =
            (smoothstep(self.landed.1 / (FOOT_FLAT * stride.duty * stride.cycle)), self.lean(leg, stride.top));
        let rise =
            ((self.phase / stride.duty - stride.manner.heel_off) / (1.0 - stride.manner.heel_off)).clamp(0.0, 1.0);
        let mut pitch = self.landed.0.lerp(lean, flat) + stride.pitches(leg)[1] * rise.powi(2) * flat;
        // The heel rises, if that is the only way for the leg to reach.
        let orientation = self.hold.orientation();
        let gap = |pitch: f32| {
            (self.hold.position + orientation * leg.sole.ankle(pitch)).distance(stride.top) - FULL_REACH * leg.reach
        };
        let is_behind = (orientation.conjugate() * (self.hold.position - stride.top)).z < leg.sole.print.max.z / 2.0;
        if leg.has_foot && !leg.is_sprawling && is_behind && gap(pitch) > 0.0 && pitch > -FOOT_FLAT {
            let (mut low, mut high) = (pitch, MAX_PITCH);
            for _ in 0..BISECTIONS {
                let middle = low.midpoint(high);
                *(if gap(middle) > 0.0 && gap(middle + 0.05) < gap(middle) { &mut low } else { &mut high }) = middle;
            }
            pitch = pitch.lerp(low, flat);
        }
        self.put(
            leg,
            self.pitch + (pitch - self.pitch).clamp(-MAX_PITCH_RATE * STEP, MAX_PITCH_RATE * STEP),
            stride.heading,
        );
    }

    fn fly(&mut self, leg: &Leg, stride: &Stride, swing: &Swing) {
        let (manner, done, seconds) = (stride.manner, swing.done, (1.0 - stride.duty) * stride.cycle);
        let landing_top = stride.top + stride.velocity * (1.0 - done) * seconds;
        let (landing_pitch, orientation) =
            (stride.pitches(leg)[0] + self.lean(leg, landing_top), self.hold.orientation());
        let (to, climb) = (
            self.hold.position + orientation * leg.sole.ankle(landing_pitch),
            self.hold.position.y - swing.from.position.y,
        );
        // A cubic Hermite curve along the ground. Up a stair it rises first, and down one it drops last.
        let carried = stride.velocity * manner.follow_through;
        let leaving = (swing.velocity.with_y(0.0).clamp_length_max(stride.velocity.length()) / 2.0 + carried) * seconds;
        let mut ankle = swing.ankle.lerp(to, smoothstep(done)) + leaving * done * (1.0 - done).powi(2)
            - carried * LANDING_SPEED * seconds * done * done * (1.0 - done);
        let climbed = if climb > 0.0 { ramp(done, 0.0, 0.55) } else { ramp(done, 0.35, 1.0) };
        self.level = swing.from.position.y + climb * smoothstep(done);
        let (arch, effort) = ((PI * done).sin().max(0.0), 0.45 + 0.55 * stride.size);
        let skewed =
            done * (1.0 - manner.lift_peak) / (done * (1.0 - manner.lift_peak) + manner.lift_peak * (1.0 - done));
        let lift =
            (manner.lift * leg.length * effort + STAIR_LIFT * climb.abs()) * (PI * skewed).sin().max(0.0).powf(1.3);
        ankle.y = (swing.ankle.y - swing.from.position.y).lerp(to.y - self.hold.position.y, ramp(done, 0.1, 0.85))
            + swing.from.position.y
            + climb * climbed
            + lift;
        // A foot that is out of reach rises, and does not pull the leg straight.
        let (span, reach) = (ankle - stride.top, leg.reach * (FULL_REACH - 0.04 * arch));
        let level = span.with_y(0.0).clamp_length_max(0.9 * reach);
        if span.length() > reach && !leg.is_sprawling {
            ankle = ankle.lerp(
                stride.top + level.with_y(-(reach * reach - level.length_squared()).sqrt()),
                (3.0 * arch).min(1.0),
            );
        }
        let heading = swing.from.heading + wrapped(self.hold.heading - swing.from.heading) * smoothstep(done);
        let clearance = (CLEARANCE[0] * leg.length).max(CLEARANCE[1] * stride.figure_size).min(0.3 * leg.length)
            * effort
            * arch.powf(0.6);
        let folded = (PI * ramp(done, -0.15, 0.95)).sin()
            * ramp(done, 0.0, 0.15)
            * effort
            * f32::from(leg.is_fore && !leg.is_sprawling);
        self.pitch = swing.pitch.lerp(landing_pitch, ramp(done, 0.15, 0.9));
        self.goal = LegGoal {
            ankle,
            foot: swing.from.orientation().slerp(orientation, smoothstep(done)) * Quat::from_rotation_x(self.pitch),
            toe: leg.sole.toe_bend(swing.pitch) * (1.0 - ramp(done, 0.0, 0.3))
                + leg.sole.toe_bend(landing_pitch) * ramp(done, 0.85, 1.0),
            slack: ramp(done, 0.0, 0.3) * (1.0 - ramp(done, 0.55, 0.97)) * effort * f32::from(leg.has_foot),
            droop: manner.droop * (1.0 - ramp(done, 0.3, 0.9)) + manner.curl * folded * 0.6,
            knee: knee(stride.heading, heading),
            curl: manner.curl * folded,
            floor: self.floor(leg) - self.level + swing.from.position.y + climb * climbed + clearance,
        };
    }
}

/// A knee points most of the way to where its foot does.
fn knee(body: f32, foot: f32) -> Quat {
    Quat::from_rotation_y(body + 0.8 * wrapped(foot - body))
}
