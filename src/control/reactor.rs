//! One reaction, from whatever a figure was doing and back to it.

use std::sync::Arc;

use glam::Vec3;

use super::gait::State;
use super::locomotion::Locomotion;
use super::posing::{Build, Proportions, STEP, Spring};
use super::react::{Outcome, Reflexes, Start};
use crate::error::{Result, ensure};
use crate::math::geometry::smoothstep;
use crate::ragdoll::{Controller, Drive, FigureId, FigureState, RagdollWorld};
use crate::settings::Temperament;
use crate::skeleton::Pose;

/// It leaves its first pose, and comes back to it, at these rates in rad/s.
const RATES: [f32; 2] = [18.0, 8.0];
/// A hard shove takes away this share of that pose.
const UPSET: f32 = 0.75;
/// Whatever is left of a reaction at its end fades in this many of a person's seconds.
const ENDING: f32 = 0.3;
/// Above this many of its units of speed it is on the move, and its feet are not where it would stand.
const MOVING: f32 = 0.15;
/// One that stands firm sways at this many of those units at most.
const FIRM_DRIFT: f32 = 0.1;
/// No figure stays up under a blow of more of those units than this.
const MAX_STAGGER: f32 = 2.0;

/// Makes a figure take the blows that it is given as a living body would. Unless it dies, it ends in the pose that it
/// began in, and its [`placement`](RagdollWorld::placement) has moved to wherever it then stands.
///
/// ```
/// use sinew::control::{Outcome, Reactor};
/// use sinew::ragdoll::{RagdollWorld, Spawn};
/// use sinew::{formats, glam::Vec3, verlet::Solid};
///
/// let (asset, mut world) = (formats::mannequin().ragdoll_asset()?, RagdollWorld::new());
/// world.add_collider(Solid::floor(0.0));
/// let figure = world.spawn(&asset, &Spawn::new(asset.skeleton().rest()))?;
/// world.set_controller(figure, Reactor::new(&world, figure, Outcome::Knockdown, 7)?)?;
/// let chest = asset.plan().chest();
/// world.push(figure, chest, world.figure(figure)?.position(chest), Vec3::NEG_Z * 3.0 * asset.mass())?;
/// while !world.is_finished(figure)? {
///     world.step();
/// }
/// assert!(world.placement(figure)?.position.z < -0.3);
/// # Ok::<(), sinew::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Reactor {
    body: Locomotion,
    reflexes: Reflexes,
    start: Start,
    /// From 0 to 1: how much of its first pose it shows, and how far it has ended in exactly that.
    kept: Spring<f32>,
    ended: f32,
}

impl Reactor {
    /// From the pose and the speed that `figure` has now. Give it to the figure, and then
    /// [`push`](RagdollWorld::push) that. Each `seed` acts it differently.
    pub fn new(world: &RagdollWorld, figure: FigureId, outcome: Outcome, seed: u64) -> Result<Self> {
        let (state, placement, mut pose) = (world.figure(figure)?, world.placement(figure)?, Pose::default());
        let proportions = Arc::new(Proportions::new(state.asset().rig.clone()));
        let mut body = Locomotion::new(proportions, state.surroundings(), state.centre_of_mass(), 0.0);
        state.pose_into(placement, &mut pose);
        let start = Start::new(&mut body, state.surroundings(), pose, placement);
        ensure!(
            start.is_upright || outcome != Outcome::Stagger,
            "it cannot stagger, as it is not on its feet; try a knockdown or a death"
        );
        let (mut reflexes, velocity) = (Reflexes::new(&body, Some(outcome), seed), state.velocity().with_y(0.0));
        body.intent.heading = Some(body.stepper.heading);
        if !start.is_upright {
            reflexes.take_over(&mut body, &state);
        } else if velocity.length() > MOVING * body.stepper.tempo.speed_unit {
            body.stepper.velocity = velocity;
            body.stepper
                .stances
                .iter_mut()
                .zip(&body.figure.legs)
                .for_each(|(stance, leg)| *stance = (leg.stance, 0.0));
        }
        Ok(Self { body, reflexes, start, kept: Spring { value: 1.0, velocity: 0.0 }, ended: 0.0 })
    }

    /// Changes how it takes a blow.
    pub fn set_temperament(&mut self, temperament: Temperament) -> Result<()> {
        temperament.validate().map(|()| self.reflexes.set_temperament(temperament))
    }

    /// Makes it take blows with its feet where they are.
    pub(crate) fn stand_firm(&mut self) {
        self.reflexes.max_drift = FIRM_DRIFT;
    }

    /// What it is doing.
    pub fn state(&self) -> State {
        self.reflexes.state(&self.body)
    }

    /// The hardest blow that it can take on its feet, in m/s.
    pub(crate) fn max_stagger(&self) -> f32 {
        MAX_STAGGER * self.body.stepper.tempo.speed_unit
    }

    /// What its body keeps it from doing, as sentences.
    pub fn shortcomings(&self) -> Vec<String> {
        let (figure, rig) = (&self.body.figure, &self.body.figure.rig);
        let is_stiff =
            |limbs: &[crate::body::LimbChain]| !limbs.is_empty() && limbs.iter().all(|limb| limb.bones.len() == 1);
        let is_person = figure.build == Build::Person;
        let cases = [
            (figure.build == Build::Legless, "it has no legs to stand on, so it sways and sinks, and takes no steps"),
            (
                !is_person && is_stiff(&rig.legs),
                "its legs have no knees, so it steps, falls and rises with them straight",
            ),
            (
                is_person && is_stiff(&rig.legs),
                "its legs have no knees, so it steps and falls with them straight, and hops to its feet",
            ),
            (
                is_person && rig.arms.is_empty(),
                "it has no arms, so it cannot break a fall with its hands or hold a wound",
            ),
            (
                is_person && is_stiff(&rig.arms),
                "its arms have no elbows, so it cannot break a fall with them or hold a wound",
            ),
        ];
        cases.into_iter().filter(|case| case.0).map(|case| case.1.to_owned()).collect()
    }
}

impl Controller for Reactor {
    fn update(&mut self, state: &FigureState, drive: &mut Drive) {
        let Self { body, reflexes, start, kept, ended } = self;
        let (tick, was_upright) = (body.stepper.tempo.tick(), reflexes.is_upright());
        if body.stepper.velocity == Vec3::ZERO && start.is_upright && (reflexes.is_calm() || !was_upright) {
            body.stepper.stances.clone_from(&start.stances);
        }
        reflexes.step(body, (state, drive), Vec3::ZERO, |_| ());
        if reflexes.is_upright() && start.is_upright {
            let is_calm = reflexes.is_calm() && body.stepper.velocity == Vec3::ZERO;
            let upset = UPSET * reflexes.force() + body.stepper.velocity.length() / body.stepper.tempo.speed_unit;
            kept.follow(
                if is_calm { 1.0 } else { (1.0 - upset).max(0.0) },
                RATES[usize::from(is_calm)] * tick / STEP,
                1.0,
            );
            start.apply(body, kept.value, reflexes.busy_arm());
        } else {
            (*kept, body.stepper.velocity, body.intent.heading) = (Spring::default(), Vec3::ZERO, None);
        }
        let is_over = reflexes.has_recovered() && body.stepper.is_settled() && (kept.value > 0.9 || !start.is_upright);
        *ended = (*ended + tick / ENDING * if is_over { 1.0 } else { -4.0 }).clamp(0.0, 1.0);
        drive.placement = start.placement(body);
        start.write(body, kept.value, &mut drive.target);
        drive.target.blend(&start.pose, smoothstep(*ended) * f32::from(start.is_upright));
    }

    fn is_finished(&self, figure: &FigureState) -> bool {
        if self.reflexes.is_dead() { figure.is_asleep() } else { self.ended >= 1.0 }
    }
}
