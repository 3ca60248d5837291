//! Getting up from wherever the body lies, through key poses in which something planted bears its weight.

mod animal;
mod floor;
mod keys;
mod person;
mod stage;
mod stiff;

use glam::Vec3;

use super::character::Character;
use crate::body::Posture;
use crate::control::gait::Terrain;
use crate::control::locomotion::Locomotion;
use crate::control::posing::{Build, Proportions, blend};
use crate::math::geometry::ramp;
use crate::ragdoll::Surroundings;
use keys::Keys;

/// Nothing is left of the pose that it lay in by this many times the time of the first key.
const OVERLAP: f32 = 1.25;

#[derive(Debug, Clone)]
pub(super) struct GetUp {
    keys: Keys,
    lying: Posture,
    age: f32,
    /// How much faster than usual it goes.
    haste: f32,
    /// Room for the place of each ankle and wrist.
    ends: Vec<Vec3>,
}

impl GetUp {
    pub fn new(figure: &Proportions) -> Self {
        let ends = vec![Vec3::ZERO; figure.legs.len() + figure.arms.len()];
        Self { keys: Keys::new(figure), lying: Posture::new(&figure.rig), age: 0.0, haste: 1.0, ends }
    }

    /// Plans the keys, and leaves `body`'s steps where it will stand.
    pub fn start(&mut self, body: &mut Locomotion, surroundings: Surroundings, lying: &Posture, character: &Character) {
        self.lying.clone_from(lying);
        (self.age, self.haste) = (0.0, character.toughness().powf(0.4) * (1.1 - 0.2 * character.delay));
        self.keys.clear();
        match body.figure.build {
            Build::Person => person::plan(body, surroundings, (lying, character), &mut self.keys),
            _ => animal::plan(body, surroundings, lying, &mut self.keys),
        }
    }

    /// Sets the body's posture. Returns whether it is up.
    pub fn step(&mut self, body: &mut Locomotion, surroundings: Surroundings) -> bool {
        self.age += body.stepper.tempo.tick() * self.haste;
        self.keys.sample(&body.figure, self.age, &mut body.goals);
        body.fit();
        let (figure, posture) = (&*body.figure, &mut body.poser.posture);
        blend(&figure.rig, posture, &self.lying, 1.0 - ramp(self.age, 0.0, OVERLAP * self.keys.span()[0]));
        let [first, last] = self.keys.span();
        let share = ramp(self.age, 0.0, first / 3.0) * ramp(self.age, last, last - first / 3.0);
        let terrain = Terrain::new(surroundings, figure);
        floor::clear(figure, &terrain, posture, share, &mut self.ends);
        floor::plant_hands(figure, &terrain, (posture, &body.goals), ramp(self.age, first / 2.0, first));
        self.age >= last
    }
}
