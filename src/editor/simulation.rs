//! Physics in real time: handing over to a session, stepping it, and easing back.

use std::sync::Arc;

use super::figures::Figures;
use super::playground::Playground;
use super::session::{Session, follow_clip};
use super::state::State;
use super::text::Outcome;
use super::walking::Walking;
use crate::bake::{Handover, Recording};
use crate::clip::Clip;
use crate::error::{Result, ensure};
use crate::math::geometry::smoothstep;
use crate::ragdoll::RagdollWorld;
use crate::skeleton::Pose;

/// Seconds to blend from where the body lies back to the keyed pose.
const RETURN_SECONDS: f32 = 0.7;
/// After a stall the simulation runs slow, and does not try to catch up.
const MAX_STEPS_A_TICK: f32 = 8.0;
/// A crowd that cannot keep up must still leave time to draw: a tick steps this many figures in all, or the crowd twice.
const MAX_FIGURE_STEPS_A_TICK: f32 = 400.0;
const MAX_CROWD: usize = 2000;
/// An hour.
const MAX_WAIT: u32 = 216_000;

/// None of it is in the document or its history.
#[derive(Debug, Default)]
pub(crate) struct Simulation {
    pub(super) session: Option<Session>,
    /// The first figure of the last session. Time asleep is left out.
    pub(super) recording: Recording,
    /// The clip and the time that it started from.
    pub(super) origin: Option<(Arc<Clip>, f32)>,
    /// Whether the recording is to be keyed onto the end of the chosen clip.
    pub(super) is_keying: bool,
    /// That of the next figure to stand up and walk.
    pub(super) energy: Option<f32>,
    /// Real time not yet simulated, in steps.
    owed: f32,
    /// The pose that physics ended in, and the seconds since.
    pub(super) returning: Option<(Pose, f32)>,
}

impl Simulation {
    /// How many steps are due once `seconds` more have passed.
    pub(super) fn steps_in(&mut self, seconds: f32) -> u32 {
        let (speed, figures) =
            self.session.as_ref().map_or((1.0, 1), |session| (session.speed, session.figures.ids.len()));
        let owed = self.owed
            + (seconds * speed / RagdollWorld::STEP)
                .min((MAX_FIGURE_STEPS_A_TICK / figures as f32).clamp(2.0, MAX_STEPS_A_TICK));
        self.owed = owed.fract();
        owed as u32
    }

    /// Whether more steps would change anything.
    pub(super) fn is_active(&self, state: &State) -> bool {
        self.session.as_ref().map_or(self.returning.is_some(), |session| session.is_active(state))
    }

    /// What is shown of each figure. There is always one.
    pub(super) fn poses(&self, state: &State) -> Vec<Pose> {
        let blended = |from: &Pose, to: &Pose, amount| {
            let mut pose = from.clone();
            pose.blend(to, amount);
            pose
        };
        match (&self.session, &self.returning) {
            (Some(Session { poses: [before, now], .. }), _) => {
                before.iter().zip(now).map(|(a, b)| blended(a, b, self.owed)).collect()
            }
            (None, Some((lying, since))) => {
                vec![blended(lying, &state.keyed_pose(), smoothstep(since / RETURN_SECONDS))]
            }
            (None, None) => vec![state.keyed_pose()],
        }
    }

    /// The first figure after the last whole step. What is kept must not depend on the display's rate.
    pub(super) fn exact_pose(&self, state: &State) -> Pose {
        self.session.as_ref().map_or_else(|| self.poses(state).swap_remove(0), |session| session.poses[1][0].clone())
    }

    /// The session, which is started from what is shown if there is none.
    pub(super) fn start(&mut self, state: &State) -> Result<&mut Session> {
        if let Some(session) = self.session.take() {
            return Ok(self.session.insert(session));
        }
        let handover = match self.returning {
            Some(_) => Handover { seed: Some(0), ..Handover::still(self.exact_pose(state)) },
            None => state.document.handover(&follow_clip(state), 0, None),
        };
        self.launch(state, handover)?;
        (self.origin, self.is_keying) =
            (state.clock.clip.map(|clip| (state.document.clips[clip].clone(), state.clock.time)), false);
        self.start(state)
    }

    /// Starts a new session.
    pub(super) fn launch(&mut self, state: &State, handover: Handover) -> Result<&mut Session> {
        let session = Session::new(state, handover)?;
        self.recording = Recording::start(&session.figures.world, session.figures.ids[0], Default::default())?;
        (self.returning, self.owed) = (None, 0.0);
        Ok(self.session.insert(session))
    }

    pub(super) fn switch(&mut self, state: &State, is_on: bool) -> Result<()> {
        if is_on {
            self.start(state)?;
        } else if self.session.is_some() {
            (self.returning, self.session) = (Some((self.exact_pose(state), 0.0)), None);
        }
        Ok(())
    }

    pub(super) fn restart(&mut self, state: &State) -> Result<()> {
        let old = self.start(state)?;
        let (handover, pace) = (old.handover.clone(), (old.is_paused, old.speed));
        self.launch(state, handover).map(|new| (new.is_paused, new.speed) = pace)
    }

    pub(super) fn crowd(&mut self, state: &State, count: usize) -> Result<()> {
        ensure!((1..=MAX_CROWD).contains(&count), "a crowd has from 1 to {MAX_CROWD} figures");
        let handover = self.start(state)?.handover.clone();
        self.launch(state, handover)?.add_crowd(count)
    }

    /// Gives an order to the walking figures, and starts them walking if they are not.
    pub(super) fn direct<T: Outcome>(
        &mut self,
        state: &mut State,
        order: impl FnOnce(&mut Walking, &mut Figures) -> T,
    ) -> Result<()> {
        let energy = self.energy;
        let session = self.start(state)?;
        state.clock.is_playing &= session.walking.is_some();
        let walking = match &mut session.walking {
            Some(walking) => walking,
            none => none.insert(Walking::new(state.document.repertoire_with(
                &session.figures.asset,
                crate::control::Style::Plain,
                energy,
            )?)),
        };
        walking.enlist(&mut session.figures)?;
        order(walking, &mut session.figures).outcome()?;
        if session.poses[1].len() < session.figures.ids.len() {
            session.read_poses();
        }
        Ok(())
    }

    pub(super) fn single_step(&mut self, state: &mut State) -> Result<()> {
        self.start(state)?.is_paused = true;
        self.owed = 1.0;
        self.step(state)
    }

    pub(super) fn step(&mut self, state: &mut State) -> Result<()> {
        self.returning.take_if(|(_, since)| {
            *since += RagdollWorld::STEP;
            *since >= RETURN_SECONDS
        });
        self.session.iter_mut().try_for_each(|session| session.step(state, &mut self.recording))
    }

    pub(super) fn wait(&mut self, state: &mut State, toys: &mut Option<Playground>, steps: u32) -> Result<()> {
        ensure!(steps <= MAX_WAIT, LimitExceeded: "a wait is {MAX_WAIT} steps at most");
        for _ in 0..steps {
            self.step(state)?;
            toys.iter_mut()
                .filter(|toys| !toys.is_paused)
                .for_each(|toys| toys.step(state, || self.poses(state).swap_remove(0)));
        }
        Ok(())
    }

    /// Brings it into line with a document that was as in `before`.
    pub(super) fn follow_document(&mut self, before: &State, state: &State) -> Result<()> {
        let (old, new) = (&before.document, &state.document);
        let (was, is) = (&old.skeleton, &new.skeleton);
        if was.rest() != is.rest()
            || !was.nodes().map(|node| was[node].parent).eq(is.nodes().map(|node| is[node].parent))
        {
            *self = Self::default();
        }
        self.session
            .iter_mut()
            .filter(|_| old.physics != new.physics)
            .try_for_each(|session| session.follow_physics(state, &old.physics))
    }
}
