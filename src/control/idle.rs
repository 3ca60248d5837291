//! Standing about: breathing, shifting the weight and looking round. Every wave is zero as a round starts.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};

use super::locomotion::Locomotion;
use super::posing::{Build, rotation};

/// A round lasts this many of a person's seconds, and has so many breaths.
const ROUND: f32 = 6.4;
const BREATHS: f32 = 2.0;
/// In leg lengths: how far the hips go to each side, and how far they sink as they do, and with each breath.
const SHIFT: f32 = 0.028;
const SINK: [f32; 2] = [0.008, 0.005];
// In radians.
/// The pelvis tips down toward the free leg, and turns.
const PELVIS: [f32; 2] = [0.04, 0.03];
/// A breath lifts the chest, and opens the arms.
const BREATH: [f32; 2] = [0.04, 0.03];
/// The head turns and nods.
const GLANCE: [f32; 2] = [0.14, 0.04];
const ARM_SWAY: f32 = 0.04;
const TAIL_SWAY: f32 = 0.12;
/// Each third of a tail is this far behind the one before it in its sway.
const TAIL_LAG: f32 = 0.9;
/// What an animal shows of the sway that a person has.
const ANIMAL_SWAY: f32 = 0.4;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Idle {
    /// From 0 to 1.
    pub phase: f32,
    /// How much of it shows.
    pub weight: f32,
}

impl Idle {
    /// How many steps a round has, for a body for which each is `tick` of a person's seconds.
    pub fn steps(tick: f32) -> usize {
        ((ROUND / tick).round() as usize).next_multiple_of(24)
    }

    /// From −1 to 1, `lag` radians late, and 0 as the round starts.
    fn wave(&self, harmonic: f32, lag: f32) -> f32 {
        self.weight * ((harmonic * TAU * self.phase - lag).sin() + lag.sin())
    }

    /// From 0 to 1 and back, so many times a round.
    fn swell(&self, harmonic: f32) -> f32 {
        self.weight * (1.0 - (harmonic * TAU * self.phase).cos()) / 2.0
    }

    /// It dwells on each leg.
    fn shift(&self, body: &Locomotion) -> f32 {
        (self.wave(1.0, 0.0) + self.wave(3.0, 0.0) / 8.0)
            * if body.figure.build == Build::Person { 1.0 } else { ANIMAL_SWAY }
    }

    /// Of the hips, in figure space.
    pub fn offset(&self, body: &Locomotion) -> Vec3 {
        let (shift, breath) = (self.shift(body), self.swell(BREATHS));
        Vec3::new(SHIFT * shift, -SINK[0] * shift * shift - SINK[1] * (self.swell(1.0) * 2.0 - breath).max(0.0), 0.0)
            * body.figure.leg
    }

    pub fn apply(&self, body: &mut Locomotion) {
        let (shift, breath, goals) = (self.shift(body), self.swell(BREATHS), &mut body.goals);
        let glance =
            rotation(GLANCE[0] * self.wave(1.0, 0.0) * self.swell(1.0), GLANCE[1] * self.wave(BREATHS, 0.6), 0.0);
        goals.pelvis *= rotation(PELVIS[1] * shift, 0.0, PELVIS[0] * shift);
        goals.chest *= rotation(-PELVIS[1] * shift / 2.0, -BREATH[0] * breath, -PELVIS[0] * shift / 2.0);
        goals.neck *= Quat::IDENTITY.slerp(glance, 0.5);
        goals.head *= glance;
        for (goal, arm) in goals.arms.iter_mut().zip(&body.figure.arms) {
            goal.angles.abduction += BREATH[1] * breath;
            goal.angles.flexion += ARM_SWAY * arm.side * self.wave(1.0, 0.5) - BREATH[0] * breath;
            goal.angles.elbow += ARM_SWAY * self.wave(BREATHS, 0.8);
        }
        for (at, third) in goals.tail.iter_mut().enumerate() {
            third.y += TAIL_SWAY * (at + 1) as f32 / 2.0 * self.wave(BREATHS, TAIL_LAG * at as f32);
        }
        goals.wave.z += TAIL_SWAY * self.wave(1.0, 0.0);
    }
}
