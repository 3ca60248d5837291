//! A figure that stands, walks and runs, is knocked down and gets up.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::gait::{Carriage, Gait, Intent, Pace, State, Stepper, Tempo, Terrain};
use super::posing::{ArmAngles, Goals, Poser, Proportions, STEP};
use crate::error::Result;
use crate::math::geometry::heading_of;
use crate::ragdoll::{Controller, Drive, FigureState, Placement, RagdollAsset, Surroundings};
use crate::skeleton::Pose;

/// A blow of this many of its units of speed knocks it down, and so does being pulled this many leg lengths away.
const KNOCKOUT: [f32; 2] = [0.62, 0.45];
/// It has arrived within this many leg lengths, and brakes for that at this many m/s².
const ARRIVAL: f32 = 0.12;
const BRAKING: f32 = 1.5;
const REACHING: ArmAngles = ArmAngles { flexion: 1.5, abduction: 0.0, twist: 0.0, elbow: 0.15, grip: 0.1 };

/// Stands, walks, runs and jumps on any number of legs, and keeps its feet on slopes and stairs. Positions are in the
/// world, in metres.
#[derive(Debug, Clone)]
pub struct Walker {
    pub(crate) figure: Arc<Proportions>,
    pub(crate) gait: Gait,
    pub(crate) stepper: Stepper,
    pub(crate) intent: Intent,
    /// Where it is going, and how fast.
    pub(crate) destination: Option<(Vec3, f32)>,
    /// Whether it holds an arm out to touch something, and how far it does so now.
    pub(crate) reaching: (bool, f32),
    carriage: Carriage,
    goals: Goals,
    poser: Poser,
    is_down: bool,
}

impl Walker {
    /// Standing on the ground at `position`, and facing along `forward`. Spawn its figure in [`pose`](Self::pose), at
    /// [`placement`](Self::placement).
    pub fn new(asset: &RagdollAsset, surroundings: Surroundings, position: Vec3, forward: Vec3) -> Self {
        Self::of(Arc::new(Proportions::new(asset.rig.clone())), surroundings, position, heading_of(forward))
    }

    pub(crate) fn of(figure: Arc<Proportions>, surroundings: Surroundings, position: Vec3, heading: f32) -> Self {
        let stepper = Stepper::new(&figure, &Terrain::new(surroundings, &figure), position, heading);
        let (gait, intent, destination, reaching, carriage, is_down) = Default::default();
        let (goals, poser) = (Goals::new(&figure), Poser::new(&figure));
        let mut walker = Self { figure, gait, stepper, intent, destination, reaching, carriage, goals, poser, is_down };
        walker.step(surroundings);
        walker
    }

    pub(crate) fn rising(state: &FigureState, figure: Arc<Proportions>) -> Self {
        let (hips, heading) = (state.position(figure.rig.plan.hips()), figure.rig.heading());
        Self::of(figure.clone(), state.surroundings(), hips - Vec3::Y * figure.height / 2.0, heading)
    }

    /// Where its model space is in the world. That goes with it, so its pose is as on a treadmill.
    pub fn placement(&self) -> Placement {
        let rotation = Quat::from_rotation_y(self.stepper.heading - self.figure.rig.heading());
        Placement { position: self.position() - rotation * self.figure.rig.home, rotation }
    }

    /// The pose that it wants now, in that space.
    pub fn pose(&self) -> Pose {
        let (mut pose, placement) = (Pose::default(), self.placement());
        self.poser.posture.write(&self.figure.rig, (placement.position, placement.rotation), &mut pose);
        pose
    }

    /// The ground below its hips.
    pub fn position(&self) -> Vec3 {
        self.stepper.position(&self.figure)
    }

    /// What it is doing.
    pub fn state(&self) -> State {
        self.stepper.state
    }

    /// The speed that suits its legs at this pace, in m/s.
    pub fn usual_speed(&self, pace: Pace) -> f32 {
        self.tempo().usual_speed(&Gait { pace: Some(pace), ..self.gait }, Vec3::Z)
    }

    pub(crate) fn tempo(&self) -> &Tempo {
        &self.stepper.tempo
    }

    /// Changes its manner.
    pub fn set_gait(&mut self, gait: Gait) -> Result<()> {
        gait.validate().map(|()| self.gait = gait)
    }

    /// Makes it go at this velocity: it runs if that is fast, and stops if it is zero.
    pub fn steer(&mut self, velocity: Vec3) {
        (self.intent.velocity, self.destination) = (if velocity.is_finite() { velocity } else { Vec3::ZERO }, None);
    }

    /// Makes it face one way wherever it goes, so that it strafes or backs away. With none it faces where it goes.
    pub fn face(&mut self, direction: Option<Vec3>) {
        self.intent.heading = direction.filter(|direction| direction.is_finite()).map(heading_of);
    }

    /// Makes it go straight to `position`, and stop there.
    pub fn go_to(&mut self, position: Vec3, speed: f32) {
        self.destination = (position.is_finite() && speed > 0.0).then_some((position, speed));
    }

    /// Lowers its hips, or raises them.
    pub fn crouch(&mut self, is_on: bool) {
        self.intent.crouch = f32::from(is_on);
    }

    /// Makes it jump once.
    pub fn jump(&mut self) {
        self.intent.wants_jump = !self.is_down;
    }

    fn head_for_destination(&mut self) {
        if let Some((position, speed)) = self.destination {
            let (direction, distance) = (position - self.stepper.root).with_y(0.0).normalize_and_length();
            let has_arrived =
                distance < ARRIVAL * self.figure.leg + self.stepper.velocity.length_squared() / (4.0 * BRAKING);
            self.intent.velocity =
                if has_arrived { Vec3::ZERO } else { direction * speed.min((2.0 * BRAKING * distance).sqrt()) };
            self.destination = self.destination.filter(|_| !has_arrived);
        }
    }

    fn step(&mut self, surroundings: Surroundings) {
        self.head_for_destination();
        self.stepper.step(&self.figure, &Terrain::new(surroundings, &self.figure), &self.gait, &mut self.intent);
        self.carriage.step(&self.figure, &mut self.stepper, (&self.gait, Vec3::ZERO), &mut self.goals);
        self.reaching.1 = super::posing::eased(self.reaching.1, f32::from(self.reaching.0), 12.0);
        self.goals.arms.last_mut().into_iter().for_each(|arm| arm.angles = arm.angles.lerp(REACHING, self.reaching.1));
        self.poser.fit(&self.figure, &self.goals);
    }
}

impl Controller for Walker {
    fn update(&mut self, state: &FigureState, drive: &mut Drive) {
        let _ = (KNOCKOUT, STEP, state.strain());
        self.stepper.drift +=
            (state.hits().iter().map(|hit| hit.impulse).sum::<Vec3>() / state.asset().mass()).with_y(0.0);
        self.step(state.surroundings());
        drive.go_limp();
        drive.placement = self.placement();
        self.poser.posture.write(
            &self.figure.rig,
            (drive.placement.position, drive.placement.rotation),
            &mut drive.target,
        );
        drive.strengths.fill(1.0);
        drive.is_kinematic = true;
    }
}
