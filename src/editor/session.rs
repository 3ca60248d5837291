//! One run of the ragdoll in the viewer or a script: its world, its figures and their muscles.
//!
//! The world is in metres. What a session takes and gives is in model units.

use std::sync::Arc;

use glam::{EulerRot, Quat, Vec3};
use rayon::prelude::*;

use super::figures::Figures;
use super::handling::Handling;
use super::state::State;
use super::walking::Walking;
use crate::bake::{Handover, Recording};
use crate::control::FollowClip;
use crate::error::{Result, ensure, ensure_within};
use crate::ragdoll::{ColliderId, Placement, RagdollWorld, Spawn};
use crate::settings::{Physics, Stage};
use crate::skeleton::Pose;

const SLACKENING_SECONDS: f32 = 1.0;
/// Two minutes.
const MAX_RECORDED_STEPS: usize = 7200;
const MAX_FIGURES: usize = 24;
/// An added figure starts this many figure lengths above the first, and within that many to any side.
const DROP_HEIGHT: f32 = 1.1;
const DROP_SCATTER: f32 = 0.2;
const MAX_DROP_SPIN_DEG_S: f32 = 86.0;
// A crowd's figures are so many figure lengths apart, and drop from between these heights.
const CROWD_SPACING: f32 = 1.1;
const MIN_CROWD_HEIGHT: f32 = 0.3;
const MAX_CROWD_HEIGHT: f32 = 1.5;

#[derive(Debug)]
pub(crate) struct Session {
    pub figures: Figures,
    /// What directs the figures, while they walk.
    pub walking: Option<Walking>,
    pub handling: Handling,
    pub(super) handover: Handover,
    /// Each figure one step ago and now. What is shown lies between.
    pub(super) poses: [Vec<Pose>; 2],
    pub is_paused: bool,
    pub speed: f32,
    stage: Option<Stage>,
    colliders: Vec<ColliderId>,
    /// What is left of the muscles, while they go slack.
    tone: Option<f32>,
}

/// Plays what the editor shows, as the editor plays it.
pub(super) fn follow_clip(state: &State) -> FollowClip {
    let mut follow = state.document.follow_clip(state.clock.clip, state.clock.time);
    follow.overlay = state.edits.clone();
    follow
}

impl Session {
    pub(super) fn new(state: &State, handover: Handover) -> Result<Self> {
        ensure!(state.document.skeleton.base().is_some(), Unsupported: "the model has no skeleton to move: give it one under Rig");
        let (asset, physics) = (state.document.ragdoll_asset()?, &state.document.physics);
        let mut figures = Figures { world: RagdollWorld::new(), asset, ids: Vec::new(), muscles: physics.body.clone() };
        figures.world.set_parallel(true);
        let (walking, handling, poses, is_paused, stage, colliders, tone) = Default::default();
        let mut own =
            Self { figures, walking, handling, handover, poses, is_paused, speed: 1.0, stage, colliders, tone };
        own.set_ground(physics)?;
        let figure = own.figures.add(&own.handover.spawn())?;
        own.figures.world.set_controller(figure, follow_clip(state))?;
        own.read_poses();
        Ok(own)
    }

    pub fn is_asleep(&self) -> bool {
        self.figures.world.is_asleep()
    }

    /// Whether more steps would change anything.
    pub(super) fn is_active(&self, state: &State) -> bool {
        let is_chasing = state.clock.is_playing && state.document.physics.body.has_muscles();
        let is_driven =
            self.handling.is_grabbing() || self.walking.is_some() || self.tone.map_or(is_chasing, |tone| tone > 0.0);
        !self.is_paused && (!self.is_asleep() || self.poses[0] != self.poses[1] || is_driven)
    }

    pub(super) fn set_speed(&mut self, speed: f32) -> Result<()> {
        ensure_within("the speed", speed, 0.01, 4.0).map(|()| self.speed = speed)
    }

    /// Does something with the hand that holds and throws.
    pub(super) fn handle<T>(&mut self, action: impl FnOnce(&mut Handling, &mut Figures) -> T) -> T {
        action(&mut self.handling, &mut self.figures)
    }

    pub(super) fn go_slack(&mut self) {
        self.tone = self.tone.or(Some(1.0));
    }

    pub(super) fn add_figure(&mut self) -> Result<()> {
        let (seed, asset) = (self.figures.ids.len() as u64, self.figures.asset.clone());
        ensure!(self.figures.ids.len() < MAX_FIGURES, LimitExceeded: "the viewer holds {MAX_FIGURES} ragdolls at most");
        let mut random = fastrand::Rng::with_seed(seed);
        let mut any = || 2.0 * random.f32() - 1.0;
        let rotation = Quat::from_euler(EulerRot::YXZ, std::f32::consts::PI * any(), 0.5 * any(), 0.0);
        let trunk = asset.bodies()[asset.ragdoll.order[0]].joint;
        let pivot = asset.skeleton().model_pose(&self.handover.pose).position(trunk) / asset.units_per_metre();
        let position = pivot - rotation * pivot
            + Vec3::new(DROP_SCATTER * any(), DROP_HEIGHT, DROP_SCATTER * any()) * asset.size();
        let mut spawn = Spawn::new(&self.handover.pose).at(Placement { position, rotation }).toppling(seed);
        spawn.spin = Vec3::new(any(), any(), any()) * MAX_DROP_SPIN_DEG_S;
        self.figures.add(&spawn).map(|_| self.read_poses())
    }

    /// Adds figures until there are `count`. They tumble through the air round the first.
    pub(super) fn add_crowd(&mut self, count: usize) -> Result<()> {
        /// A sunflower's spiral spreads them evenly: its angle, and the radius at which seeds are 1 apart.
        const GOLDEN_ANGLE_RAD: f32 = 2.399_963;
        const SEED_RADIUS: f32 = 0.62;
        let (spawn, asset) = (self.handover.spawn(), self.figures.asset.clone());
        let centre = asset.ragdoll.dimensions.figure.centre() / asset.units_per_metre();
        for number in self.figures.ids.len()..count {
            let mut random = fastrand::Rng::with_seed(number as u64);
            let mut any = || random.f64() as f32 - 0.5;
            let out = Quat::from_rotation_y(GOLDEN_ANGLE_RAD * number as f32)
                * Vec3::Z
                * SEED_RADIUS
                * CROWD_SPACING
                * (number as f32).sqrt();
            let rotation = Quat::from_euler(EulerRot::YXZ, std::f32::consts::TAU * any(), 2.0 * any(), any());
            let height = MIN_CROWD_HEIGHT + (MAX_CROWD_HEIGHT - MIN_CROWD_HEIGHT) * (any() + 0.5);
            let position = centre + (out + Vec3::Y * height) * asset.size() - rotation * centre;
            self.figures.add(&spawn.at(Placement { position, rotation }).moving(rotation * spawn.velocity))?;
        }
        self.read_poses();
        Ok(())
    }

    pub(super) fn read_poses(&mut self) {
        const MIN_FIGURES_A_THREAD: usize = 16;
        self.poses.swap(0, 1);
        let figures = (0..self.figures.ids.len()).into_par_iter().with_min_len(MIN_FIGURES_A_THREAD);
        self.poses[1] = figures.map(|figure| self.figures.pose(figure)).collect();
        let new = self.poses[1][self.poses[0].len()..].to_vec();
        self.poses[0].extend(new);
    }

    fn set_ground(&mut self, physics: &Physics) -> Result<()> {
        let (world, stage) =
            (&mut self.figures.world, Stage::new(&physics.world, &self.figures.asset.ragdoll.dimensions));
        self.handling.set_ground(stage.solids(), physics.world.gravity);
        if self.stage.as_ref() != Some(&stage) {
            self.colliders.drain(..).try_for_each(|collider| world.remove_collider(collider))?;
            self.colliders.extend(self.stage.insert(stage).solids().into_iter().map(|solid| world.add_collider(solid)));
        }
        physics.world.set_forces(world)
    }

    /// Brings it into line with settings that were `before`. Sizes, masses and shapes stay as they were at the start.
    pub(super) fn follow_physics(&mut self, state: &State, before: &Physics) -> Result<()> {
        let (physics, mut muscles) = (&state.document.physics, state.document.physics.body.clone());
        self.tone = self.tone.filter(|_| before.body.strength == muscles.strength);
        let tone = self.tone.unwrap_or(1.0);
        muscles.strength *= tone;
        muscles.edits.values_mut().filter_map(|body| body.strength.as_mut()).for_each(|strength| *strength *= tone);
        let Figures { world, asset, ids, muscles: given } = &mut self.figures;
        world
            .controller_mut::<FollowClip>(ids[0])
            .into_iter()
            .for_each(|follow| muscles.give_muscles(asset.skeleton(), follow));
        if muscles != *given {
            ids.iter().try_for_each(|&id| muscles.set_muscles(world, asset, id))?;
            *given = muscles;
        }
        if before.world != physics.world { self.set_ground(physics) } else { Ok(()) }
    }

    /// Hands the editor's clip, clock and edits to the muscles.
    fn cue(&mut self, state: &State) -> Result<()> {
        let clip = state.clock.clip.map(|clip| &state.document.clips[clip]);
        let Some(follow) = self.figures.world.controller_mut::<FollowClip>(self.figures.ids[0]) else { return Ok(()) };
        let is_other_clip = follow.clip.as_ref().map(Arc::as_ptr) != clip.map(Arc::as_ptr);
        if is_other_clip {
            *follow = follow_clip(state);
        }
        let is_playing = state.clock.is_playing && follow.strengths.0.iter().any(|&strength| strength > 0.0);
        (follow.time, follow.rate, follow.is_looping) =
            (state.clock.time, f32::from(is_playing), state.clock.is_looping);
        follow.overlay.clone_from(&state.edits);
        if is_other_clip { self.follow_physics(state, &state.document.physics) } else { Ok(()) }
    }

    /// One step, which goes into `recording` unless all sleeps through it. Muscles move the editor's clock on.
    pub(super) fn step(&mut self, state: &mut State, recording: &mut Recording) -> Result<()> {
        if let Some(tone) = self.tone.as_mut().filter(|tone| **tone > 0.0) {
            *tone = (*tone - RagdollWorld::STEP / SLACKENING_SECONDS).max(0.0);
            self.follow_physics(state, &state.document.physics)?;
        }
        self.cue(state)?;
        self.walking.iter_mut().try_for_each(|walking| walking.prepare_step(&mut self.figures))?;
        self.handling.prepare_step(&mut self.figures)?;
        let (figure, was_asleep) = (self.figures.ids[0], self.is_asleep());
        recording.step(&mut self.figures.world, figure)?;
        if (was_asleep && self.is_asleep()) || recording.steps.len() > MAX_RECORDED_STEPS {
            recording.drop_last_step();
        }
        self.handling.step_ropes(&self.figures);
        self.read_poses();
        if let Some(follow) = self.figures.world.controller::<FollowClip>(figure).filter(|follow| follow.rate > 0.0) {
            (state.clock.time, state.clock.is_playing) = (follow.time, follow.time < follow.seconds());
        }
        Ok(())
    }
}
