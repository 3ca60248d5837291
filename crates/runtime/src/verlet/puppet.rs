//! A human figure of points and sticks, and strings to dance it on.

use std::f32::consts::TAU;

use glam::Vec3;

use super::{PointId, StickId, Web};

/// Lengths are in heads, of which the figure is this many tall.
const HEADS: f32 = 7.5;
const NECK: f32 = 1.25;
const ARM: [f32; 2] = [1.5, 2.0];
const LEG: [f32; 2] = [2.0, 2.0];
const TORSO: f32 = HEADS - 0.5 - NECK - LEG[0] - LEG[1];
/// The head's width over its length.
const HEAD_WIDTH: f32 = 0.75;
const MUSCLE_STIFFNESS: f32 = 0.15;
/// The radii of the trunk's points and of the limbs', in heads.
const TRUNK_RADIUS: f32 = 0.3;
const LIMB_RADIUS: f32 = 0.17;
/// The directions of the left limbs. They start a little bent, since a straight one would not know which way to fold.
const THIGH: Vec3 = Vec3::new(0.16, -1.0, 0.1);
const SHIN: Vec3 = Vec3::new(0.06, -1.0, -0.1);
const UPPER_ARM: Vec3 = Vec3::new(0.75, -1.0, 0.0);
const FOREARM: Vec3 = Vec3::new(0.25, -1.0, 0.3);
/// In kilograms.
const PELVIS_MASS: f32 = 15.0;
const SHOULDER_MASS: f32 = 26.0;
const HEAD_MASS: f32 = 4.0;
const ELBOW_MASS: f32 = 2.0;
const HAND_MASS: f32 = 2.0;
const KNEE_MASS: f32 = 10.0;
const FOOT_MASS: f32 = 5.0;
/// Of the weak springs that keep the head up, and the body from folding double.
const NECK_STIFFNESS: f32 = 0.02;
const POSTURE_STIFFNESS: f32 = 0.001;
/// A muscle's length over its limb's.
const FLEXED: f32 = 0.42;
const EXTENDED: f32 = 0.99;

// A marionette's lengths are shares of its height.
/// The tops of the strings to the head, the hands and the knees. Each is out to its side, which keeps the limbs apart.
const STRING_TOPS: [Vec3; 5] = [
    Vec3::new(0.0, 1.5, 0.0),
    Vec3::new(0.75, 1.5, 0.1),
    Vec3::new(-0.75, 1.5, 0.1),
    Vec3::new(0.3, 1.5, 0.35),
    Vec3::new(-0.3, 1.5, 0.35),
];
const PEG_RADIUS: f32 = 0.012;
const STRING_RADIUS: f32 = 0.0015;
/// How far the dance bobs the head, holds the hands up, swings them, lifts the knees and sways the whole.
const HEAD_BOB: f32 = 0.02;
const HAND_HEIGHT: f32 = 0.3;
const HAND_LIFT: f32 = 0.22;
const KNEE_LIFT: f32 = 0.2;
const SWAY: f32 = 0.08;
const BARS_A_SWAY: f32 = 4.0;

/// One of a [`Puppet`]'s limbs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Limb {
    LeftArm,
    RightArm,
    LeftLeg,
    RightLeg,
}

impl Limb {
    /// Arms first, and left before right.
    pub const ALL: [Self; 4] = [Self::LeftArm, Self::RightArm, Self::LeftLeg, Self::RightLeg];
}

/// What a muscle does. It is an unseen stick across an elbow or a knee.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// It is short, and folds the limb.
    Flex,
    /// It is long, and straightens the limb.
    Extend,
    /// It has no stiffness.
    Relax,
}

/// A stick figure with human proportions and masses. Pairs are left first.
#[derive(Debug, Clone)]
#[allow(missing_docs)]
pub struct Puppet {
    pub head: PointId,
    pub shoulder: PointId,
    pub pelvis: PointId,
    pub elbows: [PointId; 2],
    pub hands: [PointId; 2],
    pub knees: [PointId; 2],
    pub feet: [PointId; 2],
    muscles: [StickId; 4],
    /// A head's length in metres.
    unit: f32,
}

impl Puppet {
    /// Adds one that is `height` metres tall, standing at `position` and facing +Z, with its muscles relaxed.
    pub fn new(web: &mut Web, position: Vec3, height: f32) -> Self {
        let unit = height / HEADS;
        let (thigh, shin) = (THIGH.normalize() * LEG[0], SHIN.normalize() * LEG[1]);
        let (upper, lower) = (UPPER_ARM.normalize() * ARM[0], FOREARM.normalize() * ARM[1]);
        let mut grow = |from: Option<PointId>, direction: Vec3, mass: f32, radius: f32| {
            let start = from.map_or(position, |from| web.position(from));
            let point = web.add_point(start + direction * unit, mass, radius * unit);
            if let Some(from) = from {
                web.add_stick(from, point);
            }
            point
        };
        let pelvis = grow(None, Vec3::Y * (LIMB_RADIUS - thigh.y - shin.y), PELVIS_MASS, TRUNK_RADIUS);
        let shoulder = grow(Some(pelvis), Vec3::Y * TORSO, SHOULDER_MASS, TRUNK_RADIUS);
        let head = grow(Some(shoulder), Vec3::Y * NECK, HEAD_MASS, 0.5 * HEAD_WIDTH);
        let mut pair = |from: [PointId; 2], direction: Vec3, mass: f32| {
            [0, 1].map(|side| {
                grow(Some(from[side]), direction * Vec3::new(1.0 - 2.0 * side as f32, 1.0, 1.0), mass, LIMB_RADIUS)
            })
        };
        let (elbows, knees) = (pair([shoulder; 2], upper, ELBOW_MASS), pair([pelvis; 2], thigh, KNEE_MASS));
        let (hands, feet) = (pair(elbows, lower, HAND_MASS), pair(knees, shin, FOOT_MASS));

        web.add_spring(head, pelvis, NECK_STIFFNESS);
        for foot in feet {
            let posture = web.add_spring(shoulder, foot, POSTURE_STIFFNESS);
            web.stick_mut(posture).length = (TORSO + LEG[0] + LEG[1]) * unit;
        }
        let spans = [(shoulder, hands[0]), (shoulder, hands[1]), (pelvis, feet[0]), (pelvis, feet[1])];
        let muscles = spans.map(|(top, end)| web.add_spring(top, end, 0.0));
        Self { head, shoulder, pelvis, elbows, hands, knees, feet, muscles, unit }
    }

    /// Sets the muscle of one limb.
    pub fn work(&self, web: &mut Web, limb: Limb, effort: Effort) {
        let full: f32 = if matches!(limb, Limb::LeftArm | Limb::RightArm) { ARM } else { LEG }.iter().sum();
        let muscle = web.stick_mut(self.muscles[limb as usize]);
        muscle.length = self.unit * full * if effort == Effort::Flex { FLEXED } else { EXTENDED };
        (muscle.stiffness, muscle.damping) = (if effort == Effort::Relax { 0.0 } else { MUSCLE_STIFFNESS }, 1.0);
    }

    /// The head's half width and half length, in metres.
    pub fn head_radii(&self) -> [f32; 2] {
        [0.5 * HEAD_WIDTH * self.unit, 0.5 * self.unit]
    }
}

/// A puppet with strings on its head, hands and knees.
#[derive(Debug, Clone)]
pub struct Marionette {
    /// The figure.
    pub puppet: Puppet,
    /// The top of each string, and its position at rest.
    tops: [(PointId, Vec3); 5],
}

impl Marionette {
    /// As [`Puppet::new`].
    pub fn new(web: &mut Web, position: Vec3, height: f32) -> Self {
        let puppet = Puppet::new(web, position, height);
        let ends = [puppet.head, puppet.hands[0], puppet.hands[1], puppet.knees[0], puppet.knees[1]];
        let tops = std::array::from_fn(|at| {
            let above = position + STRING_TOPS[at] * height;
            let top = web.add_point(above, 1.0, PEG_RADIUS * height);
            let string = web.add_stick(top, ends[at]);
            (web.stick_mut(string).is_string, web.stick_mut(string).radius) = (true, STRING_RADIUS * height);
            web.pin(top);
            (top, above)
        });
        Self { puppet, tops }
    }

    /// Moves the strings for the next step of a jig.
    pub fn dance(&self, web: &mut Web) {
        /// Seconds for a step with each leg.
        const BAR: f32 = 1.2;
        let (seconds, height) = (web.seconds(), self.puppet.unit * HEADS);
        let (beat, amount) = (TAU * seconds / BAR, crate::math::geometry::smoothstep(seconds) * height);
        let lift = |phase: f32| phase.sin().max(0.0).powi(2);
        let (left, right) = (lift(beat), lift(beat + TAU / 2.0));
        let lifts = [
            HEAD_BOB * ((2.0 * beat).cos() - 0.5),
            HAND_HEIGHT + HAND_LIFT * right,
            HAND_HEIGHT + HAND_LIFT * left,
            KNEE_LIFT * left,
            KNEE_LIFT * right,
        ];
        for (&(top, rest), lift) in self.tops.iter().zip(lifts) {
            web.pin_at(top, rest + Vec3::new(SWAY * (beat / BARS_A_SWAY).sin(), lift, 0.0) * amount);
        }
    }
}
