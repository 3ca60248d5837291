//! One run of the ragdoll in the viewer or a script, and the ways to play with it.

use std::sync::Arc;

use glam::{EulerRot, Quat, Vec3};
use rayon::prelude::*;

use super::state::State;
use super::text::Touch;
use crate::bake::{Handover, Recording};
use crate::control::FollowClip;
use crate::error::{Result, ensure, ensure_within};
use crate::gait::WalkerGroup;
use crate::ragdoll::{Handle, Placement, Ragdoll, Spawn};
use crate::settings::Physics;
use crate::skeleton::Pose;

const SLACKENING_SECONDS: f32 = 1.0;
/// Two minutes.
const MAX_RECORDED_STEPS: usize = 7200;
/// A grab goes this share of its way to the pointer in each step, so that it glides between frames. It has arrived
/// within the second share of the model's size.
const GRAB_GLIDE: f32 = 0.5;
const GRAB_ARRIVAL: f32 = 1e-5;
const MAX_FIGURES: usize = 24;
/// An added figure starts this many figure lengths above the first, and within the second to any side.
const DROP_HEIGHT: f32 = 1.1;
const DROP_SCATTER: f32 = 0.2;
/// It spins at up to this many degrees a second about each axis.
const DROP_SPIN: f32 = 86.0;
/// In figure lengths.
const CROWD_SPACING: f32 = 1.1;

#[derive(Debug)]
pub(crate) struct Session {
    pub ragdoll: Ragdoll,
    /// What directs its figures, while they walk.
    pub walkers: Option<WalkerGroup>,
    pub(super) handover: Handover,
    /// Each figure one step ago and now. What is shown lies between.
    pub(super) poses: [Vec<Pose>; 2],
    pub is_paused: bool,
    pub speed: f32,
    /// The hold, where it is, and where the pointer wants it.
    grab: Option<(Handle, Vec3, Vec3)>,
    nails: Vec<Handle>,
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
        let mut ragdoll = state.document.empty_ragdoll()?;
        let figure = ragdoll.add_figure(&handover.spawn())?;
        ragdoll.world.set_controller(figure, follow_clip(state))?;
        let (poses, (walkers, is_paused, grab, nails, tone)) =
            ([0; 2].map(|_| vec![ragdoll.pose(0)]), Default::default());
        Ok(Self { ragdoll, walkers, handover, poses, is_paused, speed: 1.0, grab, nails, tone })
    }

    pub fn is_asleep(&self) -> bool {
        self.ragdoll.is_asleep()
    }

    /// Whether more steps would change anything.
    pub(super) fn is_active(&self, state: &State) -> bool {
        let is_chasing = state.clock.is_playing && state.document.physics.body().has_muscles();
        let is_driven =
            self.grab.is_some() || self.walkers.is_some() || self.tone.map_or(is_chasing, |tone| tone > 0.0);
        !self.is_paused && (!self.is_asleep() || self.poses[0] != self.poses[1] || is_driven)
    }

    pub(super) fn set_speed(&mut self, speed: f32) -> Result<()> {
        ensure_within("the speed", speed, 0.01, 4.0).map(|()| self.speed = speed)
    }

    /// Nails a part where it is, or ties it to a `hook`.
    pub(super) fn nail(&mut self, Touch { figure, joint, place }: Touch, hook: Option<Vec3>) -> Result<()> {
        match hook {
            Some(hook) => self.ragdoll.hang(figure, joint, place, hook),
            None => self.ragdoll.pin(figure, joint, place),
        }
        .map(|nail| self.nails.push(nail))
    }

    pub(super) fn unnail(&mut self, number: Option<usize>) -> Result<()> {
        let count = self.nails.len();
        let chosen = number.map_or(0..count, |number| number..number.saturating_add(1));
        ensure!(chosen.end <= count, NotFound: "there is no nail {}: the figure has {count}, counted from 0", chosen.start);
        self.nails.drain(chosen).for_each(|nail| self.ragdoll.release(nail));
        Ok(())
    }

    pub fn pins(&self) -> impl Iterator<Item = Vec3> {
        self.nails.iter().filter_map(|&nail| self.ragdoll.held_point(nail))
    }

    pub(super) fn take_hold(&mut self, at: Touch) -> Result<()> {
        let handle = self.ragdoll.grab(at.figure, at.joint, at.place)?;
        self.let_go();
        self.grab = Some((handle, at.place, at.place));
        Ok(())
    }

    pub(super) fn drag_to(&mut self, position: Vec3) {
        self.grab.iter_mut().filter(|_| position.is_finite()).for_each(|grab| grab.2 = position);
    }

    pub(super) fn let_go(&mut self) {
        self.grab.take().into_iter().for_each(|(handle, ..)| self.ragdoll.release(handle));
    }

    /// The held point of the body, and where it is pulled to.
    pub fn grab(&self) -> Option<[Vec3; 2]> {
        self.grab.and_then(|(handle, _, wanted)| Some([self.ragdoll.held_point(handle)?, wanted]))
    }

    pub(super) fn go_slack(&mut self) {
        self.tone = self.tone.or(Some(1.0));
    }

    pub(super) fn add_figure(&mut self) -> Result<()> {
        let (seed, asset) = (self.ragdoll.figures() as u64, self.ragdoll.asset.clone());
        ensure!(self.ragdoll.figures() < MAX_FIGURES, LimitExceeded: "the viewer holds {MAX_FIGURES} ragdolls at most");
        let mut random = fastrand::Rng::with_seed(seed);
        let mut any = || 2.0 * random.f32() - 1.0;
        let rotation = Quat::from_euler(EulerRot::YXZ, std::f32::consts::PI * any(), 0.5 * any(), 0.0);
        let trunk = asset.bodies()[asset.anatomy.order[0]].joint;
        let pivot = asset.skeleton.model_pose(&self.handover.pose).position(trunk) / asset.units_per_metre();
        let position = pivot - rotation * pivot
            + Vec3::new(DROP_SCATTER * any(), DROP_HEIGHT, DROP_SCATTER * any()) * asset.size();
        let mut spawn = Spawn::new(&self.handover.pose).at(Placement { position, rotation }).toppling(seed);
        spawn.spin = Vec3::new(any(), any(), any()) * DROP_SPIN;
        self.ragdoll.add_figure(&spawn).map(|_| self.read_poses())
    }

    pub(super) fn add_crowd(&mut self, count: usize) -> Result<()> {
        self.ragdoll.add_crowd(&self.handover.spawn(), count, CROWD_SPACING).map(|()| self.read_poses())
    }

    pub(super) fn read_poses(&mut self) {
        const MIN_FIGURES_A_THREAD: usize = 16;
        self.poses.swap(0, 1);
        let figures = (0..self.ragdoll.figures()).into_par_iter().with_min_len(MIN_FIGURES_A_THREAD);
        self.poses[1] = figures.map(|figure| self.ragdoll.pose(figure)).collect();
        let new = self.poses[1][self.poses[0].len()..].to_vec();
        self.poses[0].extend(new);
    }

    /// Brings it into line with settings that were `before`.
    pub(super) fn follow_physics(&mut self, state: &State, before: &Physics) -> Result<()> {
        let mut physics = state.document.physics.clone();
        self.tone = self.tone.filter(|_| before.strength == physics.strength);
        let tone = self.tone.unwrap_or(1.0);
        physics.strength *= tone;
        physics.bodies.values_mut().filter_map(|body| body.strength.as_mut()).for_each(|strength| *strength *= tone);
        let follow = self.ragdoll.world.controller_mut::<FollowClip>(self.ragdoll.ids[0]);
        follow.into_iter().for_each(|follow| follow.use_muscles(&state.document.skeleton, &physics.body()));
        self.ragdoll.set_physics(&physics)
    }

    /// Hands the editor's clip, clock and edits to the muscles.
    fn cue(&mut self, state: &State) -> Result<()> {
        let clip = state.clock.clip.map(|clip| &state.document.clips[clip]);
        let Some(follow) = self.ragdoll.world.controller_mut::<FollowClip>(self.ragdoll.ids[0]) else { return Ok(()) };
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
            *tone = (*tone - Ragdoll::STEP / SLACKENING_SECONDS).max(0.0);
            self.follow_physics(state, &state.document.physics)?;
        }
        self.cue(state)?;
        self.walkers.iter_mut().try_for_each(|walkers| walkers.prepare_step(&mut self.ragdoll))?;
        if let Some((handle, at, wanted)) = &mut self.grab {
            *at = if at.abs_diff_eq(*wanted, GRAB_ARRIVAL * state.bounds.size()) {
                *wanted
            } else {
                at.lerp(*wanted, GRAB_GLIDE)
            };
            self.ragdoll.drag(*handle, *at);
        }
        let (figure, was_asleep) = (self.ragdoll.ids[0], self.is_asleep());
        recording.step(&mut self.ragdoll.world, figure)?;
        if (was_asleep && self.is_asleep()) || recording.steps.len() > MAX_RECORDED_STEPS {
            recording.steps.pop();
        }
        self.ragdoll.step_ropes();
        self.read_poses();
        if let Some(follow) = self.ragdoll.world.controller::<FollowClip>(figure).filter(|follow| follow.rate > 0.0) {
            (state.clock.time, state.clock.is_playing) = (follow.time, follow.time < follow.seconds());
        }
        Ok(())
    }
}
