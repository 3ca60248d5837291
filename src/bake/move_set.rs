//! The clips that a game needs. The loops close, and all the others start or end in the idle's first pose.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::{Quat, Vec3};
use rayon::prelude::*;

use super::clearance::clear_ground;
use super::fall::Handover;
use super::keys::{close_round, ease_into, keys_of_round};
use super::reaction::{Reaction, Take, bake_reaction, relaxed_stance};
use super::recording::Recording;
use super::springs::swing;
use super::touch_up::touch_up;
use super::walk::{Walk, walk_steps};
use crate::body::Posture;
use crate::control::{Build, Gait, Idle, Outcome, Pace, Proportions, State, Tempo, Walker};
use crate::error::{Result, ensure_within};
use crate::gait::Walkers;
use crate::math::geometry::{ramp, smoothstep};
use crate::math::{rotation_of, safe_inverse};
use crate::progress::Progress;
use crate::ragdoll::{Placement, Ragdoll, RagdollAsset};
use crate::secondary::Springs;
use crate::settings::Temperament;
use crate::skeleton::Pose;

/// The blows of the hit, the knockdown and the death, in the figure's units of speed.
const BLOWS: [f32; 3] = [0.4, 0.3, 0.45];
/// An animal is struck from this direction, in figure space, as it falls on its side.
const FLANK: Vec3 = Vec3::new(-0.9, 0.0, -0.43);
/// The knockdown's blow also lifts the figure, at this many of its units of speed, so that it takes no step.
const SWEEP_LIFT: f32 = 0.5;
/// A foot is clear of the floor from this share of the figure's size.
const FOOT_CLEARANCE: f32 = 0.03;
/// How much of the knockdown's travel a step with a foot down takes out, beside a step with none.
const GROUNDED_WEIGHT: f32 = 0.01;
/// A jump ends this many of a person's seconds after it lands, and lasts no more than the second number.
const LANDING: [f32; 2] = [0.6, 4.0];
/// A clip eases into the idle's first pose over so many steps.
const JOIN_STEPS: usize = 14;
/// A fall has landed once its hips have this share of their drop left.
const LANDED: f32 = 0.1;

/// How a figure's move set is made.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct MoveSet {
    /// Goes before each clip's name.
    pub prefix: String,
    /// Whether the walk and the run go along the floor, for an engine that reads root motion. The other clips join each
    /// other on the spot either way.
    pub travels: bool,
    /// Chooses the takes of the hit, the knockdown and the death.
    pub seed: u64,
    /// Keys a second.
    pub fps: f32,
}

impl Default for MoveSet {
    fn default() -> Self {
        Self { prefix: String::new(), travels: false, seed: 0, fps: 30.0 }
    }
}

/// One clip of it.
pub(crate) struct Move {
    pub name: &'static str,
    pub poses: Vec<Pose>,
    /// How many of those there are a second.
    pub fps: f32,
    /// Of a walk or a run, in model units a second.
    pub ground_speed: Option<f32>,
    pub has_springs: bool,
    pub loops: bool,
}

struct Studio<'a> {
    /// Level ground, with no figure on it.
    stage: &'a Ragdoll,
    set: &'a MoveSet,
    temperament: Temperament,
    springs: &'a (dyn Fn(&Pose) -> Springs + Sync),
    figure: Arc<Proportions>,
    tempo: Tempo,
    stance: Pose,
    /// The same, with its springs at rest.
    settled: Pose,
    /// The parts report to this, and no one watches.
    unwatched: Progress,
}

type Scene = fn(&Studio) -> Result<(Vec<Move>, Vec<String>)>;

/// The moves, and what the figure's body kept it from doing. `springs` makes its chains, at rest in a pose.
pub(crate) fn bake_move_set(
    stage: &Ragdoll,
    (set, temperament): (&MoveSet, Temperament),
    springs: &(dyn Fn(&Pose) -> Springs + Sync),
    progress: &Progress,
) -> Result<(Vec<Move>, Vec<String>)> {
    ensure_within("the frame rate", set.fps, 1.0, 1000.0)?;
    let (figure, stance) = (Arc::new(Proportions::new(stage.asset.rig.clone())), relaxed_stance(stage));
    let mut still = vec![stance.clone(); 2];
    swing(springs(&stance), &mut still, None);
    let (tempo, settled, unwatched) = (Tempo::new(&figure), still.remove(0), Progress::default());
    let studio = Studio { stage, set, temperament, springs, figure, tempo, stance, settled, unwatched };
    let scenes: [Scene; 7] = [
        |studio| Ok((vec![studio.idle()?], Vec::new())),
        |studio| Ok((vec![studio.gait("walk", Pace::Walk)?], Vec::new())),
        |studio| Ok((vec![studio.gait("run", Pace::Run)?], Vec::new())),
        |studio| Ok((vec![studio.jump()?], Vec::new())),
        |studio| Ok((vec![studio.hit()?], Vec::new())),
        |studio| studio.knockdown(),
        |studio| Ok((vec![studio.death()?], Vec::new())),
    ];
    let done = AtomicUsize::new(0);
    let shoot = |scene: &Scene| {
        progress.report("Animating", done.fetch_add(1, Ordering::Relaxed) as f32 / scenes.len() as f32)?;
        scene(&studio)
    };
    let (moves, notes): (Vec<_>, Vec<_>) = scenes.par_iter().map(shoot).collect::<Result<_>>()?;
    Ok((moves.into_iter().flatten().collect(), notes.concat()))
}

/// Moves the figure in `pose` from the world into the model space at `placement`. Helpers that carry no body stay.
fn rebase(asset: &RagdollAsset, pose: &mut Pose, placement: Placement) {
    let (skeleton, metre) = (asset.skeleton(), asset.units_per_metre());
    let is_carried = |joint| asset.body_of(joint).is_some();
    for top in skeleton.joints().filter(|&joint| is_carried(joint) && !skeleton.ancestry(joint).skip(1).any(is_carried))
    {
        let parent = skeleton.model_transform(pose, skeleton[top].parent);
        let (axes, position) = (rotation_of(&parent), parent.transform_point3(pose[top].translation));
        pose[top].translation = safe_inverse(&parent).transform_point3(placement.to_local(position / metre) * metre);
        pose[top].rotation =
            (axes.conjugate() * placement.rotation.conjugate() * axes * pose[top].rotation).normalize();
    }
}

/// Part of the way from the world's own space to `placement`, turning about the figure's `home`.
fn share_of(placement: Placement, home: Vec3, share: f32) -> Placement {
    let rotation = Quat::IDENTITY.slerp(placement.rotation, share);
    Placement { position: home.lerp(placement.to_world(home), share) - rotation * home, rotation }
}

impl Studio<'_> {
    /// Its first and last keys are exactly those of `steps`.
    fn cut(&self, name: &'static str, steps: &[Pose]) -> Result<Move> {
        let (poses, fps) = keys_of_round(steps, (steps.len() - 1) as f32 * Ragdoll::STEP, self.set.fps)?;
        let has_springs = (self.springs)(&self.stance).joints().next().is_some();
        Ok(Move { name, poses, fps, ground_speed: None, has_springs, loops: false })
    }

    /// Swings the springs through steps that start in the stance, and ends them there if it `returns`.
    fn finish(&self, steps: &mut [Pose], returns: bool) {
        steps[0].clone_from(&self.stance);
        swing((self.springs)(&self.stance), steps, None);
        clear_ground(&self.figure.rig, self.stage.world.surroundings(), steps, returns);
        touch_up(&self.stage.asset, self.stage.world.surroundings(), steps, Some(&self.settled));
        ease_into(steps, &self.settled, JOIN_STEPS * usize::from(returns));
    }

    fn spawn(&self) -> Result<Ragdoll> {
        let mut ragdoll = self.stage.clone();
        ragdoll.add_figure(&Handover::still(self.stance.clone()).spawn()).map(|_| ragdoll)
    }

    /// Records a walker that `direct` has set up, until `is_over`.
    fn perform(
        &self,
        direct: impl FnOnce(&mut Walker),
        mut is_over: impl FnMut(usize, &Walker) -> bool,
    ) -> Result<Vec<Pose>> {
        let (Ragdoll { mut world, ids, .. }, rig) = (self.spawn()?, &self.figure.rig);
        let mut walker = Walker::of(self.figure.clone(), world.surroundings(), rig.home, rig.heading());
        direct(&mut walker);
        world.set_controller(ids[0], walker)?;
        let mut recording = Recording::start(&world, ids[0])?;
        while world.controller(ids[0]).is_some_and(|walker| !is_over(recording.steps.len() - 1, walker)) {
            recording.step(&mut world, ids[0])?;
        }
        Ok(recording.steps)
    }

    fn idle(&self) -> Result<Move> {
        let count = Idle::steps(self.tempo.tick());
        let direct = |walker: &mut Walker| {
            walker.idle = Some(Idle { phase: 0.0, weight: 1.0 });
            // One that hovers beats its wings a whole number of times.
            walker.body.intent.beat = Some(count as u32 / 12);
        };
        let mut steps = self.perform(direct, |step, _| step == count)?;
        steps[0].clone_from(&self.stance);
        close_round(&mut steps, self.stage.asset.skeleton().joints());
        self.finish(&mut steps, true);
        Ok(Move { loops: true, ..self.cut("idle", &steps)? })
    }

    fn gait(&self, name: &'static str, pace: Pace) -> Result<Move> {
        let gait = Gait { pace: Some(pace), ..Gait::default() };
        let (speed, is_in_place) = (self.tempo.usual_speed(&gait, Vec3::Z), !self.set.travels);
        let walk = Walk { speed, is_in_place, fps: self.set.fps, gait, ..Walk::default() };
        let mut steps = walk_steps(Walkers::new(self.stage.clone())?, &walk, &self.unwatched)?;
        let (asset, seconds) = (&self.stage.asset, (steps.len() - 1) as f32 * Ragdoll::STEP);
        let ground_speed = speed * asset.units_per_metre();
        let travel = asset.plan().forward * ground_speed * seconds * f32::from(self.set.travels);
        swing((self.springs)(&steps[0]), &mut steps, Some(travel));
        Ok(Move { ground_speed: Some(ground_speed), loops: true, ..self.cut(name, &steps)? })
    }

    fn jump(&self) -> Result<Move> {
        let (mut landed, tick) = (0.0, self.tempo.tick());
        let direct = |walker: &mut Walker| {
            walker.idle = None;
            walker.jump();
        };
        let mut steps = self.perform(direct, |step, walker| {
            landed = (landed + tick) * f32::from(walker.state() != State::Jumping);
            landed > LANDING[0] || step as f32 * tick > LANDING[1]
        })?;
        self.finish(&mut steps, true);
        self.cut("jump", &steps)
    }

    fn strike(&self, outcome: Outcome) -> Result<Take> {
        let direction = if self.figure.build == Build::Person { Vec3::NEG_Z } else { FLANK };
        let lift = Vec3::Y * SWEEP_LIFT * f32::from(outcome == Outcome::Knockdown);
        let push =
            self.stage.asset.plan().facing * (direction * BLOWS[outcome as usize] + lift) * self.tempo.speed_unit;
        let reaction = Reaction { outcome, push, stands_firm: true, seed: self.set.seed, ..Reaction::default() };
        bake_reaction(self.spawn()?, &reaction, self.temperament, &self.unwatched)
    }

    fn hit(&self) -> Result<Move> {
        let Take { mut steps, placement, .. } = self.strike(Outcome::Stagger)?;
        let last = steps.len() as f32 - 1.0;
        for (step, pose) in steps.iter_mut().enumerate() {
            rebase(&self.stage.asset, pose, share_of(placement, self.figure.rig.home, smoothstep(step as f32 / last)));
        }
        self.finish(&mut steps, true);
        self.cut("hit", &steps)
    }

    /// From 0 with a foot on the floor to 1 with all of them clear of it.
    fn airborne(&self, pose: &Pose) -> f32 {
        let (rig, mut posture) = (&*self.figure.rig, Posture::new(&self.figure.rig));
        posture.read(rig, &rig.skeleton.model_pose(pose));
        let soles = rig.legs.iter().filter_map(|leg| posture.lowest(rig, rig.hull(leg.last())));
        ramp(soles.map(|low| low.1.y - rig.home.y).fold(f32::MAX, f32::min), 0.0, FOOT_CLEARANCE * rig.size())
    }

    /// And the get-up, which ends where the idle stands. The way between the two places is taken out of the fall while
    /// the figure is in the air, so that nothing slides.
    fn knockdown(&self) -> Result<(Vec<Move>, Vec<String>)> {
        let (Take { mut steps, down, placement, notes }, asset) =
            (self.strike(Outcome::Knockdown)?, &*self.stage.asset);
        let lying = down.end.clamp(2, steps.len() - 1) - 1;
        let height = |step: usize| asset.skeleton().model_pose(&steps[step]).position(asset.plan().hips()).y;
        let low = height(lying) + LANDED * (height(0) - height(lying));
        let landed = down.clone().find(|&step| height(step) < low).unwrap_or(lying).max(1);
        let weight = |step: usize| {
            let bell = (std::f32::consts::PI * (step as f32 - 0.5) / landed as f32).sin();
            bell * (GROUNDED_WEIGHT + self.airborne(&steps[step - 1]).min(self.airborne(&steps[step])))
        };
        let weights: Vec<_> = (1..=landed).map(weight).collect();
        let (whole, mut done) = (weights.iter().sum::<f32>(), 0.0);
        for (step, pose) in steps.iter_mut().enumerate().skip(1) {
            done += weights.get(step - 1).copied().unwrap_or(0.0);
            rebase(asset, pose, share_of(placement, asset.rig.home, done / whole));
        }
        self.finish(&mut steps, true);
        Ok((vec![self.cut("knockdown", &steps[..=lying])?, self.cut("get-up", &steps[lying..])?], notes))
    }

    fn death(&self) -> Result<Move> {
        let mut steps = self.strike(Outcome::Death)?.steps;
        self.finish(&mut steps, false);
        self.cut("death", &steps)
    }
}
