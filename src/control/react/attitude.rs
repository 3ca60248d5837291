//! The shape that a falling body's muscles aim for, in joint angles, so that it holds however the body lies.

use glam::{Quat, Vec3};

use crate::control::posing::{ArmAngles, ArmGoal, Build, Goals, LegGoal, Proportions};

/// How far a free foot points.
const DROOP: f32 = 0.45;
/// An arm with no elbow would be a stilt that the body hangs on, so it is thrown this far out to the side.
const FLUNG: f32 = 1.6;

/// The legs fly up for this long after the trunk lands, by these angles of the hip and the knee: on its back, and on its face.
const REBOUND: (f32, [Vec3; 2]) = (0.6, [Vec3::new(0.95, 0.0, -0.25), Vec3::new(-0.15, 0.0, 1.2)]);
/// The second leg flies up by this share of that, and comes down sooner by the same.
const LESSER_REBOUND: f32 = 0.6;

/// The first of each pair is on the side that the figure favours, and a positive yaw or roll is toward that side.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Attitude {
    /// Pitch, yaw and roll: of the chest against the pelvis, and of the head against that.
    pub spine: Vec3,
    pub head: Vec3,
    /// The hip's flexion and abduction, and the knee's flexion.
    pub legs: [Vec3; 2],
    pub arms: [ArmAngles; 2],
}

impl Attitude {
    pub fn lerp(&self, other: &Self, share: f32) -> Self {
        Self {
            spine: self.spine.lerp(other.spine, share),
            head: self.head.lerp(other.head, share),
            legs: [0, 1].map(|at| self.legs[at].lerp(other.legs[at], share)),
            arms: [0, 1].map(|at| self.arms[at].lerp(other.arms[at], share)),
        }
    }

    /// With its second limbs this share of the way from being like its first.
    pub fn lopsided(mut self, share: f32) -> Self {
        let (legs, arms) = (self.legs[0].midpoint(self.legs[1]), self.arms[0].lerp(self.arms[1], 0.5));
        (self.legs, self.arms) =
            (self.legs.map(|leg| legs.lerp(leg, share)), self.arms.map(|arm| arms.lerp(arm, share)));
        self
    }

    /// With the legs that a landing throws up, by `share` of the usual.
    pub fn rebounding(mut self, now: &Situation, share: f32) -> Self {
        let angles = match now.way {
            Way::Backward => REBOUND.1[0],
            Way::Forward => REBOUND.1[1],
            Way::Sideways | Way::Flat => Vec3::ZERO,
        };
        for (leg, own) in self.legs.iter_mut().zip([1.0, LESSER_REBOUND]) {
            let done = (now.down / (REBOUND.0 * own)).min(1.0);
            *leg += angles * share * own * (std::f32::consts::PI * done.sqrt()).sin();
        }
        self
    }

    /// Writes all of `goals`, for a pelvis that is at `hips` with this rotation.
    pub fn write(&self, figure: &Proportions, (hips, pelvis): (Vec3, Quat), side: f32, goals: &mut Goals) {
        let turn = |angles: Vec3| Quat::from_scaled_axis(angles * Vec3::new(1.0, side, -side));
        (goals.hips, goals.pelvis, goals.chest) = (hips, pelvis, pelvis * turn(self.spine));
        (goals.neck, goals.head) = (goals.chest * turn(self.head / 2.0), goals.chest * turn(self.head));
        (goals.tail, goals.wave, goals.floor) = ([Vec3::ZERO; 3], Vec3::Z * 4.0 * side * self.spine.y, f32::MIN);
        for ((goal, leg), chain) in goals.legs.iter_mut().zip(&figure.legs).zip(&figure.rig.legs) {
            let [flexion, abduction, knee] =
                self.legs[usize::from((leg.side == side) == (leg.pair % 2 == 1))].to_array();
            let (span, swing) = match figure.build {
                Build::Person => (Vec3::NEG_Y * chain.reach(), flexion - knee / 2.0),
                _ => (chain.bottom() - chain.top(), (flexion - knee / 2.0) * f32::from(!leg.is_sprawling)),
            };
            // A peg that stands under a wide body must lie right out to let it down.
            let splay = abduction * f32::from(chain.bones.len() == 1 && figure.build != Build::Person);
            let (swing, abduction) = (swing + if leg.is_fore { splay } else { -splay }, abduction + splay);
            let thigh = pelvis * Quat::from_rotation_x(-swing) * Quat::from_rotation_z(leg.side * abduction);
            let top = hips + pelvis * leg.top;
            let ankle = top + thigh * span * if chain.bones.len() > 1 { (knee / 2.0).cos() } else { 1.0 };
            *goal = LegGoal {
                ankle,
                foot: thigh,
                toe: 0.0,
                slack: 1.0,
                droop: DROOP,
                knee: thigh,
                curl: knee * f32::from(leg.is_fore),
                floor: f32::MIN,
            };
        }
        for ((goal, arm), chain) in goals.arms.iter_mut().zip(&figure.arms).zip(&figure.rig.arms) {
            let share = if figure.rig.plan.is_upright { 1.0 } else { 0.3 };
            let mut angles = ArmAngles::default().lerp(self.arms[usize::from(arm.side != side)], share);
            if chain.bones.len() == 1 && figure.rig.plan.is_upright {
                angles = angles.lerp(ArmAngles { abduction: FLUNG - arm.abduction, ..ArmAngles::default() }, 0.8);
            }
            *goal = ArmGoal { angles, ..ArmGoal::default() };
        }
    }
}

/// Which way a figure goes down.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    Forward,
    Backward,
    /// As an animal does, toward the side that it favours.
    Sideways,
    /// A body that is too wide to tip, or has no legs, sinks where it is.
    Flat,
}

/// How far a fall has got.
#[derive(Debug, Clone, Copy)]
pub(super) struct Situation {
    pub way: Way,
    pub age: f32,
    /// From 0 upright to 1 level.
    pub tilt: f32,
    /// Of the hips, from 0 on the ground to 1 standing.
    pub height: f32,
    /// Since the trunk came down.
    pub down: f32,
}

/// What a behaviour asks of a falling body.
#[derive(Debug, Clone, Copy)]
pub(super) struct Effort {
    pub attitude: Attitude,
    /// Of its muscles.
    pub strength: f32,
    /// The pitch and the roll that the pelvis is helped toward, and how firmly from 0 to 1.
    pub lean: [f32; 2],
    pub steering: f32,
    /// From 0 to 1: how much the legs slow the hips' landing, and the arms the chest's.
    pub cushions: [f32; 2],
    /// From 0 to 1: how far its ankles give, so that its knees go forward and its hips stay over them.
    pub kneeling: f32,
    /// From 0 to 1: how far the hands reach for the ground, and one stays on the wound.
    pub reach: f32,
    pub clutch: f32,
}
