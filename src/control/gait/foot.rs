//! One foot: how it rolls while it is planted, and its way to the next foothold. Lengths are
//! metres, and angles radians.

use std::f32::consts::PI;

use glam::{Quat, Vec3};

use super::build::Leg;
use super::terrain::Foothold;
use super::{eased, wrapped};
use crate::math::geometry::smoothstep;

/// A shin leans this far over a flat foot. Beyond it the heel lifts.
const ANKLE_BEND: f32 = 0.42;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Swing {
    from: Foothold,
    ankle: Vec3,
    pitch: f32,
    /// In steps of the simulation.
    pub done: u32,
    pub length: u32,
}

#[derive(Debug, Clone)]
pub(crate) struct Foot {
    /// Where it is, or in a swing where it is going.
    pub hold: Foothold,
    pub swing: Option<Swing>,
    pub ankle: Vec3,
    /// Without the pitch, which is positive when the heel is up.
    pub bearing: Quat,
    pub heading: f32,
    pub pitch: f32,
    /// The height of the ground that it is over, as far as the hips care.
    pub level: f32,
    /// How far the shin leans forward over the sole.
    pub lean: f32,
}

/// How a foot moves at this speed.
pub(crate) struct Manner {
    /// The pitch as it lands and as it leaves.
    pub heel: f32,
    pub toe: f32,
    /// How high it is lifted, and how much earlier than halfway that peaks.
    pub lift: f32,
    pub kick: f32,
    /// How far the lowest point of the sole is off the ground halfway.
    pub clearance: f32,
    /// The length of a step, and of the leg.
    pub stride: f32,
    pub leg: f32,
    /// Steps a second.
    pub rate: f32,
}

impl Swing {
    pub fn share(&self) -> f32 {
        self.done as f32 / self.length as f32
    }
}

impl Foot {
    pub fn new(leg: &Leg, hold: Foothold) -> Self {
        let (bearing, level) = (hold.orientation(), hold.place.y);
        Self {
            hold,
            swing: None,
            ankle: hold.place + bearing * leg.ankle(0.0),
            bearing,
            heading: hold.heading,
            pitch: 0.0,
            level,
            lean: 0.0,
        }
    }

    /// From 0 while it is planted to 1 in mid-swing.
    pub fn lifted(&self) -> f32 {
        self.swing.map_or(0.0, |swing| (PI * swing.share()).sin())
    }

    pub fn lift(&mut self, length: u32) {
        self.swing =
            Some(Swing { from: self.hold, ankle: self.ankle, pitch: self.pitch, done: 0, length: length.max(3) });
    }

    /// Moves on one step. `root` is the ground below the pelvis.
    pub fn advance(&mut self, leg: &Leg, root: Vec3, manner: &Manner) {
        let Some(swing) = &mut self.swing else { return self.roll(leg, root, manner) };
        swing.done += 1;
        let (swing, share, to) = (*swing, swing.share(), self.hold);
        let heel = if leg.limb.end.is_some() { -manner.heel } else { self.lean };
        let (end, rise) = (to.place + to.orientation() * leg.ankle(heel), to.place.y - swing.from.place.y);
        // Off a slope's line it must clear an edge: it rises first and moves after, or the other way round.
        let edge = ((to.place - swing.from.place).dot(to.normal) / (0.15 * manner.leg)).clamp(-1.0, 1.0);
        let (up, down) = (edge.max(0.0), (-edge).max(0.0));
        let along = smoothstep((share - 0.02 - 0.13 * up) / (0.92 - 0.13 * up - 0.06 * down));
        let climbed = smoothstep((share - 0.45 * down) / (1.0 - 0.42 * up - 0.45 * down));
        let hump = (PI * share.powf(1.0 - manner.kick)).sin().max(0.0).powf(1.0 + 1.5 * manner.kick);
        self.ankle =
            swing.ankle.lerp(end, along).with_y(swing.ankle.y + (end.y - swing.ankle.y) * climbed + manner.lift * hump);
        self.level = swing.from.place.y + rise * smoothstep(share);
        self.heading = swing.from.heading + wrapped(to.heading - swing.from.heading) * along;
        self.bearing =
            Foothold { normal: swing.from.normal.lerp(to.normal, along).normalize(), heading: self.heading, ..to }
                .orientation();
        // In the air it hangs from the shin, and is turned to meet the ground only toward the end.
        let hanging = swing.pitch.max(self.lean.min(leg.most_pitch) * smoothstep(4.0 * share) * (1.0 - edge.abs()));
        self.pitch = hanging + (heel - hanging) * smoothstep((share - 0.25) / 0.65);
        // The sole never dips below the line from one foothold to the other.
        let line = swing.from.place.y + rise * climbed;
        self.ankle.y = self.ankle.y.max(
            line + (self.bearing * leg.ankle(self.pitch)).y + manner.clearance * (PI * share).sin().max(0.0).powf(0.8),
        );
        if swing.done >= swing.length {
            self.swing = None;
        }
    }

    fn roll(&mut self, leg: &Leg, root: Vec3, manner: &Manner) {
        let behind = (root - self.hold.place).dot(Quat::from_rotation_y(self.hold.heading) * Vec3::Z)
            / manner.stride.max(0.3 * manner.leg);
        let wanted = (manner.toe * smoothstep((behind - 0.16) / 0.68)).max(self.lean - ANKLE_BEND).min(leg.most_pitch);
        self.pitch = match leg.limb.end {
            Some(_) => eased(self.pitch, wanted, 13.0 * manner.rate),
            None => eased(self.pitch, self.lean, 40.0),
        };
        (self.bearing, self.level, self.heading) = (self.hold.orientation(), self.hold.place.y, self.hold.heading);
        self.ankle = self.hold.place + self.bearing * leg.ankle(self.pitch);
    }
}
