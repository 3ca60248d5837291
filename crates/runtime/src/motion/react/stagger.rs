//! Keeping on its feet: it steps after its weight, bends against the fall and throws out its arms.
//!
//! The steps are the gait's own, under a body that drifts with the blow. The arms are the move file `flail`.

use std::sync::Arc;

use glam::Vec3;

use super::blow::Blow;
use super::variation::Variation;
use crate::body::BodyPart;
use crate::motion::STEP;
use crate::motion::animator::Animator;
use crate::motion::goals::{ArmGoal, Channels, Part, side_index};
use crate::motion::moves::Move;
use crate::motion::spring::{Response, Spring};

/// It is fully alarmed while it drifts at this many of its units of speed.
const ALARMING_SPEED: f32 = 0.28;
const ALARM_RESPONSE: Response = Response { rate: 9.0, damping: 0.9 };
const LEAN_RESPONSE: Response = Response { rate: 7.0, damping: 0.7 };
const SINK_RESPONSE: Response = Response { rate: 10.5, damping: 0.8 };
// While it is alarmed it bends forward, bends against a push from the side, and sinks by a share of its hips' height.
const BRACING_PITCH_DEG: f32 = 15.0;
const BRACING_ROLL_DEG: f32 = 9.0;
const BRACING_SINK: f32 = 0.06;
// A figure that has lost leans toward its fall, and sinks further.
const TOPPLING_LEAN_DEG: f32 = 31.0;
const TOPPLING_SINK: f32 = 0.12;
const MAX_SINK: f32 = 0.45;
// Its knees give at so many of its units of speed, under a blow to a leg and to any other part.
const STRUCK_LEG_BUCKLING: f32 = 0.5;
const BUCKLING: f32 = 0.18;
/// What a level trunk shows of a lean, and what an arm that holds a weapon shows of its flailing.
const LESSER_SHARE: f32 = 0.45;
// The shares of a lean that the hips and the chest take, and that the head undoes.
const HIP_SHARE: f32 = 0.75;
const CHEST_SHARE: f32 = 0.35;
const HEAD_SHARE: f32 = 0.4;

#[derive(Debug, Clone, Default)]
pub(super) struct Stagger {
    alarm: Spring<f32>,
    /// Degrees, toward a direction of figure space.
    lean: Spring<Vec3>,
    /// As a share of its hips' height.
    sink: Spring<f32>,
    flail: Option<Arc<Move>>,
    age: f32,
    /// From 0 to 1: how far it has lost the fight.
    pub losing: f32,
}

impl Stagger {
    pub fn strike(&mut self, blow: &Blow, animator: &mut Animator, variation: &Variation) {
        let rig = &*animator.poser.rig;
        animator.stepper.drift += blow.velocity.with_y(0.0) / variation.toughness().sqrt();
        let buckling = if blow.part == BodyPart::Leg { STRUCK_LEG_BUCKLING } else { BUCKLING };
        self.sink.velocity +=
            (buckling * rig.speed_unit * blow.force.min(1.0) - blow.velocity.y.min(0.0)) / rig.leg_length;
        let throw = blow.velocity.normalize_or_zero() * blow.jolt(variation);
        animator.overlap.kick(rig, &animator.poser.posture, blow.joint, throw);
        if self.is_calm() {
            (self.age, self.flail) = (variation.phase, animator.moves.get("flail", variation.side < 0.0).ok());
        }
    }

    pub fn is_calm(&self) -> bool {
        self.alarm.value < 0.05
    }

    pub fn apply(&mut self, animator: &mut Animator, variation: &Variation) {
        let (rig, stepper, goals) = (&*animator.poser.rig, &animator.stepper, &mut animator.goals);
        let drift = stepper.facing().conjugate() * stepper.drift;
        let (toward, quickness) = (drift.normalize_or_zero(), rig.quickness());
        let alarm =
            self.alarm.follow((drift.length() / (ALARMING_SPEED * rig.speed_unit)).min(1.0), ALARM_RESPONSE, quickness);
        self.age += STEP;

        let pitch = BRACING_PITCH_DEG * toward.z.abs().max(0.4) * f32::from(rig.is_person());
        let bracing = Vec3::new(-BRACING_ROLL_DEG * toward.x, 0.0, pitch) * alarm;
        let share = if rig.is_person() { rig.lightness() } else { LESSER_SHARE };
        let lean =
            self.lean.follow(bracing.lerp(toward * TOPPLING_LEAN_DEG, self.losing) * share, LEAN_RESPONSE, quickness);
        let sink = self.sink.follow(BRACING_SINK * alarm + TOPPLING_SINK * self.losing, SINK_RESPONSE, quickness);
        goals.hips.up -= sink.min(MAX_SINK) * f32::from(!rig.feet().is_empty());
        goals.hips.pitch += HIP_SHARE * lean.z * f32::from(rig.wheelbase <= 0.0);
        goals.hips.roll += HIP_SHARE * lean.x;
        (goals.chest.pitch, goals.chest.roll) =
            (goals.chest.pitch + CHEST_SHARE * lean.z, goals.chest.roll + CHEST_SHARE * lean.x);
        (goals.head.pitch, goals.head.roll) =
            (goals.head.pitch - HEAD_SHARE * lean.z, goals.head.roll - HEAD_SHARE * lean.x);
        goals.wings.iter_mut().for_each(|wing| wing.open = wing.open.max(alarm.min(1.0) / 2.0));
        let Some(flail) = &self.flail else { return };
        for arm in rig.arms.iter().take(2) {
            let side = side_index(arm.side);
            let thrown = ArmGoal::from_row(&flail.curve(Part::Arm(side)).sample(self.age % flail.seconds()));
            let share = (alarm * variation.drama()).clamp(0.0, 1.0) * if arm.is_holding() { LESSER_SHARE } else { 1.0 };
            goals.arms[side] = goals.arms[side].lerp(&thrown, share);
        }
    }
}
