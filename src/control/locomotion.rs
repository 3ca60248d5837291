//! A figure on its feet: its steps, the goals that ride on them, and the posture that fits those.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::gait::{Carriage, Gait, Intent, Stepper, Terrain};
use super::posing::{Build, Goals, Poser, Proportions};
use crate::ragdoll::{Placement, Surroundings};
use crate::skeleton::Pose;

/// Its springs come to rest in this many of a person's seconds.
const SETTLING: f32 = 1.0;
/// At ease, a left foot is so many leg lengths further out and ahead, and is turned out by this angle.
const AT_EASE: [f32; 3] = [0.07, 0.07, 0.16];

#[derive(Debug, Clone)]
pub(crate) struct Locomotion {
    pub figure: Arc<Proportions>,
    pub gait: Gait,
    pub intent: Intent,
    pub stepper: Stepper,
    pub goals: Goals,
    pub poser: Poser,
    carriage: Carriage,
}

impl Locomotion {
    /// Standing square, with its hips above `position`.
    pub fn new(figure: Arc<Proportions>, surroundings: Surroundings, position: Vec3, heading: f32) -> Self {
        let stepper = Stepper::new(&figure, &Terrain::new(surroundings, &figure), position, heading);
        let (goals, poser, (gait, intent, carriage)) = (Goals::new(&figure), Poser::new(&figure), Default::default());
        let mut own = Self { figure, gait, intent, stepper, goals, poser, carriage };
        own.stand(surroundings, position, heading);
        own.fit();
        own
    }

    /// Says where its feet go when it stands: a person who `is_at_ease` has them apart, with the left one ahead.
    pub fn set_stances(&mut self, is_at_ease: bool) {
        let share = f32::from(is_at_ease && self.figure.build == Build::Person) * self.figure.lightness();
        for (stance, leg) in self.stepper.stances.iter_mut().zip(&self.figure.legs) {
            let [aside, ahead, turn] = AT_EASE.map(|own| own * share * leg.side * f32::from(leg.has_foot));
            *stance = (leg.stance + Vec3::new(aside, 0.0, ahead) * leg.length, turn);
        }
    }

    /// Sets the steps and the goals for standing still there.
    pub fn stand(&mut self, surroundings: Surroundings, position: Vec3, heading: f32) {
        self.stepper.stand(&self.figure, &Terrain::new(surroundings, &self.figure), position, heading);
        self.carriage = Carriage::default();
        for _ in 0..(SETTLING / self.stepper.tempo.tick()) as usize {
            self.carriage.step(&self.figure, &mut self.stepper, (&self.gait, Vec3::ZERO), &mut self.goals);
        }
    }

    /// Sets the goals for the next step. `offset` moves the hips, in figure space.
    pub fn step(&mut self, surroundings: Surroundings, offset: Vec3) {
        self.stepper.step(&self.figure, &Terrain::new(surroundings, &self.figure), &self.gait, &mut self.intent);
        self.carriage.step(&self.figure, &mut self.stepper, (&self.gait, offset), &mut self.goals);
    }

    pub fn fit(&mut self) {
        self.poser.fit(&self.figure, &self.goals);
    }

    /// The ground below its hips.
    pub fn position(&self) -> Vec3 {
        self.stepper.position(&self.figure)
    }

    /// The model space that goes with it.
    pub fn placement(&self) -> Placement {
        let rotation = Quat::from_rotation_y(self.stepper.heading - self.figure.rig.heading());
        Placement { position: self.position() - rotation * self.figure.rig.home, rotation }
    }

    /// Its posture, in a model space that is at `placement`.
    pub fn write(&self, placement: Placement, pose: &mut Pose) {
        self.poser.posture.write(&self.figure.rig, (placement.position, placement.rotation), pose);
    }
}
