//! Keeping on its feet: it steps after its weight, bends against the fall and throws out its arms.
//!
//! The steps are the gait's own, under a body that drifts with the blow.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};

use super::blow::Blow;
use super::character::Character;
use crate::control::locomotion::Locomotion;
use crate::control::posing::{ArmAngles, Build, STEP, Spring};
use crate::settings::BodyPart;

/// It is fully alarmed while it drifts at this many of its units of speed.
const ALARMING_SPEED: f32 = 0.28;
/// Rates in rad/s and dampings: of its alarm, of the lean of its trunk, and of its arms.
const ALARM_SPRING: [f32; 2] = [8.0, 0.9];
const LEAN_SPRING: [f32; 2] = [7.0, 0.7];
const ARM_SPRING: [f32; 2] = [9.0, 0.5];
/// It bends forward, and against a push from the side, by these angles, and sinks by the third number of leg lengths.
const BRACE: [f32; 3] = [0.26, 0.16, 0.06];
/// Its flexion, abduction and elbow while it fights for balance: the middle of their circle, and its radius.
const THROWN: [Vec3; 2] = [Vec3::new(0.4, 0.6, 0.55), Vec3::new(0.45, 0.22, 0.25)];
/// Circles a second.
const WINDMILL: f32 = 1.3;
/// A blow leaves the arms behind at this many rad/s, and one that lands on an arm throws it at the second.
const ARM_KICK: [f32; 2] = [7.0, 12.0];
/// No arm is thrown further, or comes closer.
const ARM_RANGE: [Vec3; 2] = [Vec3::new(-0.9, -0.02, -0.15), Vec3::new(1.9, 1.3, 1.4)];
/// A figure that has lost leans toward its fall by this angle, and sinks by the second number of leg lengths.
const TOPPLE: [f32; 2] = [0.55, 0.12];
/// What a level trunk shows of a lean, and what its arms or one that holds a weapon show of a throw.
const LEVEL_SHARE: f32 = 0.45;

#[derive(Debug, Clone, Default)]
pub(super) struct Stagger {
    alarm: Spring<f32>,
    /// A rotation vector in figure space.
    lean: Spring<Vec3>,
    /// What the left and the right gain in flexion, abduction and elbow.
    arms: [Spring<Vec3>; 2],
    age: f32,
    /// From 0 to 1: how far it has lost the fight.
    pub losing: f32,
}

impl Stagger {
    pub fn strike(&mut self, blow: &Blow, body: &mut Locomotion, character: &Character) {
        let force =
            blow.force.sqrt() * blow.force.min(1.0) / character.toughness().sqrt() * body.stepper.tempo.tick() / STEP;
        body.stepper.drift += blow.velocity.with_y(0.0) / character.toughness().sqrt();
        body.stepper.jump.sink.velocity -= blow.velocity.y.min(0.0);
        for (arm, side) in self.arms.iter_mut().zip([1.0, -1.0]) {
            let along = Vec3::new(blow.direction.z, side * blow.direction.x, 0.0);
            let is_struck = matches!(blow.part, BodyPart::Arm | BodyPart::Finger) && side * blow.point.x > 0.0;
            let flung = Vec3::new(0.0, 0.4, 0.6) - along;
            arm.velocity += force
                * character.drama()
                * if is_struck {
                    along * ARM_KICK[1]
                } else {
                    flung * ARM_KICK[0] * (1.0 + 0.4 * side * character.side * character.asymmetry)
                };
        }
        self.age *= f32::from(!self.is_calm());
    }

    pub fn is_calm(&self) -> bool {
        self.alarm.value < 0.05
    }

    /// Of the hips, in figure space.
    pub fn offset(&self, body: &Locomotion) -> Vec3 {
        Vec3::NEG_Y * (BRACE[2] * self.alarm.value + TOPPLE[1] * self.losing) * body.figure.leg
    }

    pub fn apply(&mut self, body: &mut Locomotion, character: &Character) {
        let (stepper, goals, pace) = (&body.stepper, &mut body.goals, body.stepper.tempo.tick() / STEP);
        let (toward, speed) = (stepper.facing().conjugate() * stepper.drift).normalize_and_length();
        let alarm = (speed / (ALARMING_SPEED * stepper.tempo.speed_unit)).min(1.0);
        let alarm = self.alarm.follow(alarm, ALARM_SPRING[0] * pace, ALARM_SPRING[1]);
        self.age += stepper.tempo.tick();

        let toward = toward * f32::from(speed > 0.0);
        let is_person = body.figure.build == Build::Person;
        let bracing =
            Vec3::new(BRACE[0] * toward.z.abs().max(0.4) * f32::from(is_person), 0.0, BRACE[1] * toward.x) * alarm;
        let wanted = bracing.lerp(Vec3::Y.cross(toward) * TOPPLE[0], self.losing)
            * if is_person { body.figure.lightness() } else { LEVEL_SHARE };
        let lean = self.lean.follow(wanted, LEAN_SPRING[0] * pace, LEAN_SPRING[1]);
        let turn = |share: f32| Quat::from_scaled_axis(stepper.facing() * lean * share);
        let pitches = f32::from(body.figure.wheelbase <= 0.0);
        let whole = Quat::from_scaled_axis(stepper.facing() * lean.with_x(lean.x * pitches) * 0.75);
        (goals.pelvis, goals.chest) = (whole * goals.pelvis, turn(1.1) * goals.chest);
        (goals.neck, goals.head) = (turn(0.8) * goals.neck, turn(0.4) * goals.head);

        for (at, (arm, side)) in self.arms.iter_mut().zip([1.0, -1.0]).enumerate() {
            let (sin, cos) = (TAU * (WINDMILL * self.age + character.phases[at] / 2.0 + at as f32 / 3.0)).sin_cos();
            let thrown = THROWN[0] * (1.0 + 0.45 * side * character.side * character.asymmetry)
                + THROWN[1] * Vec3::new(sin, cos, -cos)
                - Vec3::X * toward.z * THROWN[0].x;
            arm.follow(thrown * alarm * character.drama(), ARM_SPRING[0] * pace, ARM_SPRING[1]);
        }
        for (goal, arm) in goals.arms.iter_mut().zip(&body.figure.arms) {
            let more = self.arms[usize::from(arm.side < 0.0)].value.clamp(ARM_RANGE[0], ARM_RANGE[1])
                * if is_person && !arm.is_holding { 1.0 } else { LEVEL_SHARE };
            let ArmAngles { flexion, abduction, twist, elbow, grip } = goal.angles;
            goal.angles =
                ArmAngles::new(flexion + more.x, abduction + more.y, twist, elbow + more.z, grip * (1.0 - 0.7 * alarm));
        }
        goals.fold *= 1.0 - alarm.clamp(0.0, 1.0) / 2.0;
    }
}
