//! A figure that stands, walks and runs, is knocked down and gets up.

use std::sync::Arc;

use glam::Vec3;

use super::gait::{Gait, Pace, State, Tempo};
use super::idle::Idle;
use super::locomotion::Locomotion;
use super::posing::{ArmAngles, Proportions, STEP, blend, eased};
use super::react::Reflexes;
use crate::body::Posture;
use crate::error::Result;
use crate::math::geometry::{heading_of, ramp};
use crate::ragdoll::{Controller, Drive, FigureState, Placement, RagdollAsset, Surroundings};
use crate::settings::Temperament;
use crate::skeleton::Pose;

/// It starts and stops idling, and reaching, at these shares a second.
const IDLE_RATE: f32 = 3.0;
const REACH_RATE: f32 = 12.0;
/// It has arrived within this many leg lengths, and brakes for that at this many m/s².
const ARRIVAL: f32 = 0.12;
const BRAKING: f32 = 1.5;
/// A figure is on its feet if its hips' up rises this much, and they are within so many leg lengths of standing height.
const ON_ITS_FEET: [f32; 2] = [0.8, 0.35];
/// It leaves the pose that it was found standing in over so many seconds.
const ENTRY: f32 = 0.35;
const REACHING: ArmAngles = ArmAngles { flexion: 1.5, abduction: 0.0, twist: 0.0, elbow: 0.15, grip: 0.1 };

/// Stands, walks, runs and jumps on any number of legs, and keeps its feet on slopes and stairs. A blow staggers it, and
/// after a hard one it falls and gets up. Positions are in the world, in metres.
#[derive(Debug, Clone)]
pub struct Walker {
    pub(crate) body: Locomotion,
    /// Where it is going, and how fast.
    pub(crate) destination: Option<(Vec3, f32)>,
    /// Whether it holds an arm out to touch something, and how far it does so now.
    pub(crate) reaching: (bool, f32),
    /// With none it stands stock still.
    pub(crate) idle: Option<Idle>,
    reflexes: Reflexes,
    /// The posture that it stood in before it was a walker, and the seconds since.
    entry: Option<(Posture, f32)>,
}

impl Walker {
    /// Standing on the ground at `position`, and facing along `forward`. Spawn its figure in [`pose`](Self::pose), at
    /// [`placement`](Self::placement).
    pub fn new(asset: &RagdollAsset, surroundings: Surroundings, position: Vec3, forward: Vec3) -> Self {
        Self::of(Arc::new(Proportions::new(asset.rig.clone())), surroundings, position, heading_of(forward))
    }

    pub(crate) fn of(figure: Arc<Proportions>, surroundings: Surroundings, position: Vec3, heading: f32) -> Self {
        let mut body = Locomotion::new(figure, surroundings, position, heading);
        body.set_stances(true);
        body.stand(surroundings, position, heading);
        body.fit();
        let reflexes = Reflexes::new(&body, None, 0);
        Self { body, destination: None, reaching: (false, 0.0), idle: Some(Idle::default()), reflexes, entry: None }
    }

    /// For a figure in any pose. One that is not on its feet gets up when it has come to rest.
    pub(crate) fn rising(state: &FigureState, figure: Arc<Proportions>) -> Self {
        let (rig, mut pose, mut posture) = (&*figure.rig, Pose::default(), Posture::new(&figure.rig));
        state.pose_into(Placement::IDENTITY, &mut pose);
        posture.read(rig, &rig.skeleton.model_pose(&pose));
        let (hips, pelvis) = (posture.pelvis(rig), posture.rotation(rig.plan.hips()));
        let heading = heading_of((pelvis * Vec3::X).cross(Vec3::Y));
        let mut walker = Self::of(figure.clone(), state.surroundings(), hips - Vec3::Y * figure.height / 2.0, heading);
        if (pelvis * Vec3::Y).y > ON_ITS_FEET[0]
            && (hips.y - walker.body.goals.hips.y).abs() < ON_ITS_FEET[1] * figure.leg
        {
            walker.entry = Some((posture, 0.0));
        } else {
            walker.reflexes.take_over(&mut walker.body, state);
        }
        walker
    }

    /// Where its model space is in the world. That goes with it, so its pose is as on a treadmill.
    pub fn placement(&self) -> Placement {
        self.body.placement()
    }

    /// The pose that it wants now, in that space.
    pub fn pose(&self) -> Pose {
        let mut pose = Pose::default();
        self.body.write(self.placement(), &mut pose);
        pose
    }

    /// The ground below its hips.
    pub fn position(&self) -> Vec3 {
        self.body.position()
    }

    /// Changes how it takes a blow.
    pub fn set_temperament(&mut self, temperament: Temperament) -> Result<()> {
        temperament.validate().map(|()| self.reflexes.set_temperament(temperament))
    }

    /// What it is doing.
    pub fn state(&self) -> State {
        self.reflexes.state(&self.body)
    }

    /// The speed that suits its legs at this pace, in m/s.
    pub fn usual_speed(&self, pace: Pace) -> f32 {
        self.tempo().usual_speed(&Gait { pace: Some(pace), ..self.body.gait }, Vec3::Z)
    }

    pub(crate) fn tempo(&self) -> &Tempo {
        &self.body.stepper.tempo
    }

    /// Changes its manner.
    pub fn set_gait(&mut self, gait: Gait) -> Result<()> {
        gait.validate().map(|()| self.body.gait = gait)
    }

    /// Makes it go at this velocity: it runs if that is fast, and stops if it is zero.
    pub fn steer(&mut self, velocity: Vec3) {
        (self.body.intent.velocity, self.destination) =
            (if velocity.is_finite() { velocity } else { Vec3::ZERO }, None);
    }

    /// Makes it face one way wherever it goes, so that it strafes or backs away. With none it faces where it goes.
    pub fn face(&mut self, direction: Option<Vec3>) {
        self.body.intent.heading = direction.filter(|direction| direction.is_finite()).map(heading_of);
    }

    /// Makes it go straight to `position`, and stop there.
    pub fn go_to(&mut self, position: Vec3, speed: f32) {
        self.destination = (position.is_finite() && speed > 0.0).then_some((position, speed));
    }

    /// Lowers its hips, or raises them.
    pub fn crouch(&mut self, is_on: bool) {
        self.body.intent.crouch = f32::from(is_on);
    }

    /// Makes it jump once.
    pub fn jump(&mut self) {
        self.body.intent.wants_jump = self.reflexes.is_upright();
    }

    fn head_for_destination(&mut self) {
        if let Some((position, speed)) = self.destination {
            let (direction, distance) = (position - self.body.stepper.root).with_y(0.0).normalize_and_length();
            let has_arrived = distance
                < ARRIVAL * self.body.figure.leg + self.body.stepper.velocity.length_squared() / (4.0 * BRAKING);
            self.body.intent.velocity =
                if has_arrived { Vec3::ZERO } else { direction * speed.min((2.0 * BRAKING * distance).sqrt()) };
            self.destination = self.destination.filter(|_| !has_arrived);
        }
    }

    /// How it idles in the next step.
    fn idle(&mut self) -> Idle {
        let (is_standing, steps) = (self.state() == State::Standing, Idle::steps(self.tempo().tick()));
        self.idle.as_mut().map_or_else(Idle::default, |idle| {
            idle.weight = eased(idle.weight, f32::from(is_standing), IDLE_RATE);
            idle.phase = (idle.phase + (steps as f32).recip()).fract();
            *idle
        })
    }
}

impl Controller for Walker {
    fn update(&mut self, state: &FigureState, drive: &mut Drive) {
        self.head_for_destination();
        self.body.set_stances(self.body.intent.velocity == Vec3::ZERO && self.body.intent.spin == 0.0);
        self.reaching.1 = eased(self.reaching.1, f32::from(self.reaching.0), REACH_RATE);
        let (idle, reach) = (self.idle(), self.reaching.1);
        let offset = idle.offset(&self.body);
        self.reflexes.step(&mut self.body, (state, drive), offset, |body| {
            idle.apply(body);
            body.goals.arms.last_mut().into_iter().for_each(|arm| arm.angles = arm.angles.lerp(REACHING, reach));
        });
        self.entry.take_if(|entry| entry.1 >= ENTRY || !self.reflexes.is_upright());
        if let Some((posture, age)) = &mut self.entry {
            *age += STEP;
            blend(&self.body.figure.rig, &mut self.body.poser.posture, posture, 1.0 - ramp(*age, 0.0, ENTRY));
        }
        drive.placement = self.placement();
        self.body.write(drive.placement, &mut drive.target);
    }
}
