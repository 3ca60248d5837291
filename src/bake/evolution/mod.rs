//! Learning to walk: each generation of pattern generators is tried on the real ragdoll, and the best are bred.

mod pattern;
mod search;

use std::sync::Arc;

use glam::Vec3;
use pattern::{GENES, PatternGenerator, Stance};
use rayon::prelude::*;
use search::Search;

use super::recording::{Recording, Space};
use super::walk::stand_at_home;
use crate::body::BodyPart;
use crate::control::Repertoire;
use crate::error::{Result, ensure, ensure_within};
use crate::keys::ensure_room_for;
use crate::math::EARTH_GRAVITY;
use crate::progress::Progress;
use crate::ragdoll::{FigureId, FigureState, RagdollAsset, RagdollWorld, Spawn};
use crate::skeleton::Pose;

/// The legs' bodies turn as if the figure's mass were so many figure lengths from their axes. The solver passes a torque through
/// a slender body too slowly for its muscles to bear the figure's weight.
const ARMATURE: f32 = 0.028;
const POPULATION: usize = 16;
/// A trial lasts as long as the clip, within these.
const MIN_TRIAL_S: f32 = 4.0;
const MAX_TRIAL_S: f32 = 12.0;
/// It has fallen if its centre of mass is below this share of its height at first, or its hips tilt by that angle.
const FALLEN_HEIGHT: f32 = 0.75;
const FALLEN_TILT_RAD: f32 = 0.7;
/// A trial that lasts scores 1, and up to this much more for keeping pace.
const PACE_REWARD: f32 = 3.0;
// What it loses, for each unit of the mean.
/// Of the speed at which it slips, in its units of speed.
const SLIP_COST: f32 = 6.0;
/// Of its bodies' accelerations, which is the effort of its muscles and its landings, in gravities.
const EFFORT_COST: f32 = 0.8;
/// Of its hips' tilt in radians, of how far it has sunk as a share of its height, and of its shins and trunk touching.
const TILT_COST: f32 = 2.0;
const CROUCH_COST: f32 = 4.0;
const SCRAPE_COST: f32 = 2.0;
/// Of how far it ends to one side, as a share of the way that it should go.
const VEER_COST: f32 = 1.5;
/// The race keeps one pose in so many steps.
const RACE_STRIDE: usize = 4;

/// How a gait is learned and baked.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Evolve {
    /// The clip's length.
    pub seconds: f32,
    /// How long it learns for.
    pub generations: u32,
    /// The same seed learns the same gait, on any number of cores.
    pub seed: u64,
    /// Keys a second.
    pub fps: f32,
}

impl Default for Evolve {
    fn default() -> Self {
        Self { seconds: 6.0, generations: 50, seed: 0, fps: 30.0 }
    }
}

#[derive(Debug, Clone)]
struct Trial {
    genome: Vec<f32>,
    score: f32,
    /// Forward, in metres.
    distance: f32,
    has_fallen: bool,
    poses: Vec<Pose>,
}

/// A figure that is learning to walk.
#[derive(Debug, Clone)]
pub struct Evolution {
    /// With the figure standing at ease on level ground.
    world: RagdollWorld,
    figure: FigureId,
    stance: Stance,
    seconds: f32,
    search: Search,
    /// The last generation, best first, and the best of all.
    generation: Vec<Trial>,
    best: Option<Trial>,
    scores: Vec<f32>,
}

impl Evolution {
    /// `world` has level ground, and no figure yet.
    pub(crate) fn new(
        mut world: RagdollWorld,
        asset: &Arc<RagdollAsset>,
        moves: &Arc<Repertoire>,
        wanted: &Evolve,
    ) -> Result<Self> {
        ensure_within("the length in seconds", wanted.seconds, 0.1, 60.0)?;
        ensure_within("the number of generations", wanted.generations as f32, 1.0, 10_000.0)?;
        crate::keys::ensure_frame_rate(wanted.fps)?;
        ensure_room_for(asset.skeleton(), MAX_TRIAL_S / RagdollWorld::STEP * (POPULATION / RACE_STRIDE) as f32)?;
        ensure!(
            !asset.rig.feet().is_empty(),
            "it has no legs to learn to walk on; `sinew walk` makes it slither, swim or fly"
        );
        world.set_parallel(false);
        let (walker, mut relaxed) = (stand_at_home(moves, &world)?, world.clone());
        let weighed = relaxed.spawn(asset, &Spawn::new(&walker.pose()).at(walker.placement()))?;
        let stance = Stance::new(&walker.animator, relaxed.figure(weighed)?.centre_of_mass());
        let figure = world.spawn(asset, &Spawn::new(&stance.pose()))?;
        world.add_armature(figure, ARMATURE)?;
        let search = Search::new(GENES, POPULATION, wanted.seed);
        Ok(Self {
            world,
            figure,
            stance,
            seconds: wanted.seconds,
            search,
            generation: Vec::new(),
            best: None,
            scores: Vec::new(),
        })
    }

    /// Tries one generation, on all cores. Each figure has a world to itself, so that its trial can be repeated exactly.
    pub fn advance(&mut self) -> Result<()> {
        let mut genomes: Vec<_> = (0..POPULATION).map(|_| self.search.sample()).collect();
        genomes[0].clone_from(&self.search.mean);
        let seconds = self.seconds.clamp(MIN_TRIAL_S, MAX_TRIAL_S);
        let mut trials: Vec<_> =
            genomes.into_par_iter().map(|genome| self.run(genome, seconds, RACE_STRIDE)).collect::<Result<_>>()?;
        trials.sort_by(|a, b| b.score.total_cmp(&a.score));
        self.search.learn(&trials.iter().map(|trial| &trial.genome[..]).collect::<Vec<_>>());
        let best = self.best.take().filter(|best| best.score >= trials[0].score).unwrap_or_else(|| trials[0].clone());
        self.scores.push(best.score);
        (self.best, self.generation) = (Some(best), trials);
        Ok(())
    }

    pub(crate) fn run_for(&mut self, generations: u32, progress: &Progress) -> Result<()> {
        (0..generations).try_for_each(|done| {
            progress.report("Evolving", done as f32 / generations as f32).and_then(|()| self.advance())
        })
    }

    /// The best score so far, after each generation. A walk that keeps pace with no slip and no effort would get 4.
    pub fn scores(&self) -> &[f32] {
        &self.scores
    }

    /// The pose of each figure of the last generation at this time, best first. One that fell stays as it was then.
    pub fn race(&self, seconds: f32) -> impl Iterator<Item = Pose> {
        self.generation.iter().map(move |trial| {
            let (at, last) = (seconds.max(0.0) / RagdollWorld::STEP / RACE_STRIDE as f32, trial.poses.len() - 1);
            let mut pose = trial.poses[(at as usize).min(last)].clone();
            pose.blend(&trial.poses[(at as usize).saturating_add(1).min(last)], at.fract());
            pose
        })
    }

    /// The best gait so far: its pose at the start and after each step, and a sentence on how it did. It ends early if the
    /// figure falls.
    pub fn best(&self) -> Result<(Vec<Pose>, String)> {
        let genome = self.best.as_ref().map_or(&self.search.mean, |best| &best.genome).clone();
        let Trial { distance, has_fallen, poses, .. } = self.run(genome, self.seconds, 1)?;
        let (seconds, generations) = ((poses.len() - 1) as f32 * RagdollWorld::STEP, self.scores.len());
        let ending = if has_fallen { ", and then falls; try more generations or another seed" } else { "" };
        let generations = crate::error::counted(generations, "generation");
        Ok((poses, format!("after {generations} it walks {distance:.1} m in {seconds:.1} s{ending}")))
    }

    /// Keeps one pose in every `stride` steps.
    fn run(&self, genome: Vec<f32>, seconds: f32, stride: usize) -> Result<Trial> {
        let (mut world, id, rig) = (self.world.clone(), self.figure, &*self.stance.poser.rig);
        world.set_controller(id, PatternGenerator::new(self.stance.clone(), &genome))?;
        let (asset, plan, floor) = (world.figure(id)?.asset().clone(), &*rig.plan, self.stance.anchor.position.y);
        let (origin, bodies) = (world.figure(id)?.centre_of_mass(), asset.bodies());
        let upright = world.figure(id)?.body(plan.hips()).rotation.conjugate() * Vec3::Y;
        let (mut velocities, mut cost, mut has_fallen) = (vec![Vec3::ZERO; bodies.len()], 0.0, false);
        let recording =
            Recording::run((&mut world, id), Space::default(), seconds, ("", &Progress::default()), |world| {
                let state = world.figure(id)?;
                let height = (state.centre_of_mass().y - floor) / (origin.y - floor);
                let tilt = (state.body(plan.hips()).rotation * upright).angle_between(Vec3::Y);
                let change = |(body, before): (&crate::ragdoll::RagdollBody, &mut Vec3)| {
                    let now = state.body(body.joint).velocity;
                    body.mass * now.distance(std::mem::replace(before, now))
                };
                let effort = bodies.iter().zip(&mut velocities).map(change).sum::<f32>()
                    / (state.asset().mass() * RagdollWorld::STEP * EARTH_GRAVITY);
                let [slip, scrape] = footing(&state);
                cost += SLIP_COST * slip / rig.speed_unit
                    + EFFORT_COST * effort
                    + TILT_COST * tilt
                    + CROUCH_COST * (1.0 - height).max(0.0)
                    + SCRAPE_COST * scrape;
                has_fallen = !(height > FALLEN_HEIGHT && tilt < FALLEN_TILT_RAD);
                Ok(has_fallen)
            })?;
        let (gone, wanted) =
            (world.figure(id)?.centre_of_mass() - origin, self.stance.usual_speed * recording.seconds());
        let (done, (distance, aside)) =
            (recording.steps.len() - 1, (gone.dot(plan.forward), gone.dot(plan.forward.cross(Vec3::Y)).abs()));
        let merit =
            PACE_REWARD * (1.0 - (distance / wanted - 1.0).abs()) - cost / done as f32 - VEER_COST * aside / wanted;
        // Any that stays up beats any that falls, however it lunges.
        let score = if has_fallen { recording.seconds() / seconds - 2.0 } else { (1.0 + merit).max(-1.0) };
        Ok(Trial { genome, score, distance, has_fallen, poses: recording.steps.into_iter().step_by(stride).collect() })
    }
}

/// The mean speed in m/s at which what it stands on slides, and the share of its weight that is not on its feet.
fn footing(state: &FigureState) -> [f32; 2] {
    let (plan, mut sums) = (state.asset().plan(), [0.0; 3]);
    for contact in state.contacts() {
        let body = state.body(contact.joint);
        let slip = (body.velocity + body.angular_velocity.cross(contact.position - body.position)).with_y(0.0).length();
        let is_scrape = plan.part(contact.joint) != BodyPart::Leg;
        sums = [
            sums[0] + contact.impulse * slip,
            sums[1] + contact.impulse * f32::from(is_scrape),
            sums[2] + contact.impulse,
        ];
    }
    [sums[0], sums[1]].map(|sum| sum / sums[2].max(f32::MIN_POSITIVE))
}
