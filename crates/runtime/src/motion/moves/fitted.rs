//! A move as it is on one body, ready to play.

use std::sync::Arc;

use super::curve::Curve;
use crate::clip::Event;
use crate::motion::STEP;
use crate::motion::goals::{Goals, Part, channels};

channels! {
    /// How a gait's feet move. Lengths are in leg lengths, angles in degrees, and times in cycles of a leg from its landing.
    GaitParameters {
        /// Its usual speed, in units of √(g·leg), and the share by which a style hurries it.
        speed,
        haste,
        /// Which way it goes, from straight ahead toward the left.
        direction lateral,
        /// The share of the cycle that a foot is down, at most and at least.
        duty,
        min_duty,
        /// The share by which the cycle is longer than the legs' length gives.
        slowness,
        /// With no legs: how far a cycle goes, in lengths of the figure.
        stride,
        /// The share of a foot's travel under the body that lies ahead of where it would stand.
        lead,
        /// How far outside its stance a foot lands.
        width,
        /// A foot's pitch as it lands and as it leaves, and the share of its time down at which the heel starts to rise.
        heel_strike,
        toe_off,
        heel_off,
        /// How high an ankle swings, and at what share of its swing.
        lift,
        lift_peak,
        /// The share of the body's speed with which a foot leaves the ground.
        follow_through,
        /// When the other feet land, after the left hind one.
        right_hind,
        left_fore,
        right_fore,
        /// From 0 to 1: how lame the right hind leg is.
        lameness,
        /// From 0 to 1: how much energy adds to its bounce and its flight.
        cartoon,
    }
}

/// What makes a move a gait. Its keys are then over one cycle, from the landing of the left hind foot.
#[derive(Debug)]
pub struct GaitCycle {
    pub parameters: GaitParameters,
    /// The `duty` that the keys were written for.
    pub keyed_duty: f32,
    /// The pose that its keys swing about.
    pub mean: Goals,
    /// For each leg, its channels from its lifting at 0 to its landing at 1.
    pub swings: Vec<Curve>,
}

#[derive(Debug)]
pub struct Move {
    pub name: String,
    pub loops: bool,
    /// Its length in steps of the world, which is even, so that it ends on a key at 30 frames a second.
    pub steps: u32,
    pub(super) curves: Vec<Curve>,
    /// Whether the file keys each part.
    pub(super) is_keyed: Vec<bool>,
    /// In order of time.
    pub events: Vec<Event>,
    /// The loop that it ends in. With none it holds its last pose.
    pub to: Option<Arc<Move>>,
    /// The move whose first pose, or for one that is no loop whose last pose, it starts in.
    pub from: Option<Arc<Move>>,
    /// Whether its root's way along the floor is root motion, which the figure keeps.
    pub travels: bool,
    /// Whether it is a loop whose feet stay planted, so that a gait can take over from it.
    pub is_standing: bool,
    /// Whether it is how the figure takes a blow.
    pub is_reaction: bool,
    /// How many times the wave runs down the body.
    pub(super) cycles: f32,
    /// Of a loop that is no gait, such as swimming, in m/s.
    pub speed: f32,
    /// How loosely the parts follow.
    pub overlap: f32,
    pub gait: Option<GaitCycle>,
}

impl Move {
    /// A gait's is 1, for one cycle.
    pub fn seconds(&self) -> f32 {
        self.steps as f32 * STEP
    }

    pub fn curve(&self, part: Part) -> &Curve {
        &self.curves[part.index()]
    }

    pub fn sample(&self, time: f32, goals: &mut Goals) {
        for (part, curve) in goals.parts().zip(&self.curves) {
            goals.set_row(part, &curve.sample(time));
        }
        goals.wave.phase = self.cycles * time / self.seconds();
    }

    pub fn pose_at(&self, time: f32) -> Goals {
        let legs = vec![Default::default(); self.curves.len() - Part::Leg(0).index()];
        let mut goals = Goals { legs, ..Goals::default() };
        self.sample(time, &mut goals);
        goals
    }

    /// The move's first event of this name.
    pub fn event(&self, name: &str) -> Option<&Event> {
        self.events.iter().find(|event| &*event.name == name)
    }
}

impl GaitParameters {
    /// Within the ranges in which a stepper can follow them, whatever a file and a style add up to.
    pub(super) fn usable(self) -> Self {
        let duty = self.duty.clamp(0.1, 0.9);
        Self {
            speed: self.speed.clamp(0.02, 3.0),
            haste: self.haste.clamp(-0.9, 2.0),
            min_duty: if self.min_duty > 0.0 { self.min_duty.clamp(0.1, duty) } else { duty },
            slowness: self.slowness.clamp(-0.8, 3.0),
            heel_off: self.heel_off.clamp(0.0, 0.95),
            lift_peak: if self.lift_peak > 0.0 { self.lift_peak.clamp(0.1, 0.9) } else { 0.5 },
            cartoon: self.cartoon.clamp(0.0, 1.0),
            duty,
            ..self
        }
    }
}
