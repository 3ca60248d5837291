//! The ragdoll in real time: handing over to it, playing with it and easing back.

use std::sync::Arc;

use glam::{Quat, Vec3};
use rayon::prelude::*;

use super::{Editor, Simulate, State};
use crate::clip::Clip;
use crate::error::{Error, Result, ensure};
use crate::gait::Party;
use crate::math::geometry::smoothstep;
use crate::ragdoll::{Handle, Launch, Physics, Ragdoll, ensure_within};
use crate::skeleton::{JointId, Pose};

/// Seconds to blend from where the body lies back to the keyed pose.
const RETURN_SECONDS: f32 = 0.7;
const SLACKENING_SECONDS: f32 = 1.0;
/// After a stall the simulation runs slow, and does not try to catch up.
const MAX_STEPS_A_TICK: f32 = 8.0;
/// Two minutes.
const MAX_RECORDED_STEPS: usize = 7200;
/// A grab goes this share of its way to the pointer in each step, so that it glides between frames.
const GRAB_GLIDE: f32 = 0.5;
const MAX_FIGURES: usize = 24;
const MAX_CROWD: usize = 2000;

#[derive(Debug, Default)]
pub(super) struct Physical {
    pub session: Option<Session>,
    /// The first figure after each step of the last session. Time asleep is left out.
    pub recording: Vec<Pose>,
    /// The clip and the time that it started from.
    pub origin: Option<(Arc<Clip>, f32)>,
    /// Whether the recording is to be keyed onto the end of the chosen clip.
    pub is_keying: bool,
    /// Real time not yet simulated, in steps.
    owed: f32,
    /// The pose that physics ended in, and the seconds since.
    returning: Option<(Pose, f32)>,
}

#[derive(Debug)]
pub(crate) struct Session {
    pub ragdoll: Ragdoll,
    /// The strings on it, while it walks.
    pub(super) party: Option<Party>,
    launch: Launch,
    /// Each figure one step ago and now. What is shown lies between.
    poses: [Vec<Pose>; 2],
    pub is_paused: bool,
    pub speed: f32,
    /// The hold, where it is, and where the pointer wants it.
    grab: Option<(Handle, Vec3, Vec3)>,
    pins: Vec<Handle>,
    /// What is left of the muscles, while they go slack.
    tone: Option<f32>,
}

impl Physical {
    /// How many steps are due once `seconds` more have passed.
    pub fn steps_in(&mut self, seconds: f32) -> u32 {
        let speed = self.session.as_ref().map_or(1.0, |session| session.speed);
        // A crowd that cannot keep up must still leave time to draw.
        let most = (MAX_STEPS_A_TICK * 50.0
            / self.session.as_ref().map_or(1, |session| session.ragdoll.figures()) as f32)
            .clamp(2.0, MAX_STEPS_A_TICK);
        let owed = self.owed + (seconds * speed / Ragdoll::STEP).min(most);
        self.owed = owed.fract();
        owed as u32
    }
}

impl Session {
    pub fn is_asleep(&self) -> bool {
        self.ragdoll.is_asleep()
    }

    pub(super) fn pin(&mut self, figure: usize, joint: JointId, place: Vec3) -> Result<()> {
        self.ragdoll.pin(figure, joint, place).map(|pin| self.pins.push(pin))
    }

    pub fn pins(&self) -> impl Iterator<Item = Vec3> {
        self.pins.iter().filter_map(|&pin| self.ragdoll.held_point(pin))
    }

    /// The held point of the body, and where it is pulled to.
    pub fn grab(&self) -> Option<[Vec3; 2]> {
        self.grab.and_then(|(handle, _, wanted)| Some([self.ragdoll.held_point(handle)?, wanted]))
    }

    pub(super) fn read_poses(&mut self) {
        self.poses.swap(0, 1);
        self.poses[1] = (0..self.ragdoll.figures())
            .into_par_iter()
            .with_min_len(16)
            .map(|figure| self.ragdoll.pose(figure))
            .collect();
        let known = self.poses[0].len();
        let new = self.poses[1][known..].to_vec();
        self.poses[0].extend(new);
    }

    fn physics(&self, state: &State) -> Physics {
        let (mut physics, tone) = (state.document.physics.clone(), self.tone.unwrap_or(1.0));
        physics.strength *= tone;
        physics.bodies.values_mut().filter_map(|body| body.strength.as_mut()).for_each(|strength| *strength *= tone);
        physics
    }
}

impl Editor {
    /// What is shown of each figure. There is always one.
    pub fn poses(&self) -> Vec<Pose> {
        let mut poses = self.firm_poses();
        self.secondary.iter().for_each(|secondary| secondary.swing(&mut poses[0]));
        poses
    }

    /// The same, without the swing of springy chains.
    pub(super) fn firm_poses(&self) -> Vec<Pose> {
        let blended = |from: &Pose, to: &Pose, amount| {
            let mut pose = from.clone();
            pose.blend(to, amount);
            pose
        };
        match (&self.physical.session, &self.physical.returning) {
            (Some(Session { poses: [before, now], .. }), _) => {
                before.iter().zip(now).map(|(a, b)| blended(a, b, self.physical.owed)).collect()
            }
            (None, Some((lying, since))) => {
                vec![blended(lying, &self.keyed_pose(), smoothstep(since / RETURN_SECONDS))]
            }
            (None, None) => vec![self.keyed_pose()],
        }
    }

    /// The first figure after the last whole step. What is kept must not depend on the display's rate.
    pub fn exact_pose(&self) -> Pose {
        self.session().map_or_else(|| self.firm_poses().swap_remove(0), |session| session.poses[1][0].clone())
    }

    pub fn is_returning(&self) -> bool {
        self.physical.returning.is_some()
    }

    /// The length of what [`Command::Bake`](super::Command::Bake) would make.
    pub fn recorded_seconds(&self) -> f32 {
        self.physical.recording.len().saturating_sub(1) as f32 * Ragdoll::STEP
    }

    pub(super) fn start_ragdoll(&mut self) -> Result<&mut Session> {
        let session = match self.physical.session.take() {
            Some(session) => session,
            None => {
                let length = self.clip().map_or(0.0, Clip::seconds);
                let after = self.state.clock.time.clamp(Ragdoll::STEP, length.max(Ragdoll::STEP));
                let motion =
                    (!self.is_returning()).then(|| [after - Ragdoll::STEP, after].map(|time| self.state.pose_at(time)));
                let session = self.launch(Launch {
                    pose: self.exact_pose(),
                    motion,
                    push: Vec3::ZERO,
                    spin: Vec3::ZERO,
                    seed: Some(0),
                })?;
                let clock = self.state.clock;
                (self.physical.origin, self.physical.is_keying) =
                    (clock.clip.map(|clip| (self.state.document.clips[clip].clone(), clock.time)), false);
                session
            }
        };
        Ok(self.physical.session.insert(session))
    }

    pub(super) fn launch(&mut self, launch: Launch) -> Result<Session> {
        let (document, no_skeleton) =
            (&self.state.document, || Error::new("the model has no skeleton to fall with: give it one under Rig"));
        let anatomy = self.state.anatomy.clone().ok_or_else(|| {
            document.anatomy().err().filter(|_| document.skeleton.base().is_some()).unwrap_or_else(no_skeleton)
        })?;
        let mut ragdoll = Ragdoll::new(document.skeleton.clone(), document.parts.clone(), anatomy, &document.physics);
        ragdoll.add_figure(&launch);
        let first = vec![ragdoll.pose(0)];
        (self.physical.recording, self.physical.returning, self.physical.owed) = (first.clone(), None, 0.0);
        Ok(Session {
            ragdoll,
            party: None,
            launch,
            poses: [first.clone(), first],
            is_paused: false,
            speed: 1.0,
            grab: None,
            pins: Vec::new(),
            tone: None,
        })
    }

    pub(super) fn stop_ragdoll(&mut self) {
        if self.physical.session.is_some() {
            self.physical.returning = Some((self.exact_pose(), 0.0));
            self.physical.session = None;
        }
    }

    pub(super) fn simulate(&mut self, action: Simulate) -> Result<()> {
        if self.session().is_none() && matches!(action, Simulate::DragTo(_) | Simulate::Release) {
            return Ok(());
        }
        let (skeleton, size) = (self.state.document.skeleton.clone(), self.state.bounds.size());
        let session = self.start_ragdoll()?;
        match action {
            Simulate::Pause(is_on) => session.is_paused = is_on,
            Simulate::Step => {
                session.is_paused = true;
                self.physical.owed = 1.0;
                self.step_session();
            }
            Simulate::Speed(speed) => ensure_within("the speed", speed, 0.01, 4.0).map(|()| session.speed = speed)?,
            Simulate::Restart => {
                let (launch, is_paused, speed) = (session.launch.clone(), session.is_paused, session.speed);
                self.physical.session = Some(Session { is_paused, speed, ..self.launch(launch)? });
            }
            Simulate::Shove(at, velocity) => session.ragdoll.shove(at.figure, at.joint, at.place, velocity)?,
            Simulate::Grab(at) => {
                let handle = session.ragdoll.grab(at.figure, at.joint, at.place)?;
                if let Some((old, ..)) = session.grab.replace((handle, at.place, at.place)) {
                    session.ragdoll.release(old);
                }
            }
            Simulate::DragTo(place) => {
                session.grab.iter_mut().filter(|_| place.is_finite()).for_each(|grab| grab.2 = place)
            }
            Simulate::Release => {
                session.grab.take().into_iter().for_each(|(handle, ..)| session.ragdoll.release(handle))
            }
            Simulate::Pin(at) => session.pin(at.figure, at.joint, at.place)?,
            Simulate::Hang(at, hook) => session.pins.push(session.ragdoll.hang(at.figure, at.joint, at.place, hook)?),
            Simulate::Throw { from, to, mass, speed } => session.ragdoll.throw(from, to, mass, speed)?,
            Simulate::Unpin(only) => {
                let all = 0..session.pins.len();
                session
                    .pins
                    .drain(only.filter(|at| all.contains(at)).map_or(all, |at| at..at + 1))
                    .for_each(|pin| session.ragdoll.release(pin));
            }
            Simulate::AddFigure => {
                let seed = session.ragdoll.figures() as u64;
                ensure!(session.ragdoll.figures() < MAX_FIGURES, "the viewer holds {MAX_FIGURES} ragdolls at most");
                let (mut random, mut pose) = (fastrand::Rng::with_seed(seed), session.launch.pose.clone());
                let mut any = || random.f32() - 0.5;
                let turn = Quat::from_rotation_y(6.0 * any()) * Quat::from_rotation_x(any());
                let pivot = skeleton.base().map_or(Vec3::ZERO, |base| skeleton.model_pose(&pose).position(base));
                skeleton.place(&mut pose, pivot, turn, Vec3::new(0.4 * any(), 1.1, 0.4 * any()) * size);
                session.ragdoll.add_figure(&Launch {
                    pose,
                    motion: None,
                    push: Vec3::ZERO,
                    spin: Vec3::new(any(), any(), any()) * 3.0,
                    seed: Some(seed),
                });
                session.read_poses();
            }
            Simulate::Crowd(count) => {
                ensure!((1..=MAX_CROWD).contains(&count), "a crowd has from 1 to {MAX_CROWD} figures");
                let launch = session.launch.clone();
                let mut session = self.launch(launch)?;
                session.ragdoll.add_crowd(count, 1.1);
                session.read_poses();
                self.physical.session = Some(session);
            }
            Simulate::GoSlack => session.tone = session.tone.or(Some(1.0)),
        }
        Ok(())
    }

    /// Whether more steps would change anything.
    pub(super) fn is_simulating(&self) -> bool {
        let is_chasing = self.state.clock.is_playing && self.state.document.physics.has_muscles();
        let is_active = |session: &Session| {
            let is_driven =
                session.grab.is_some() || session.party.is_some() || session.tone.map_or(is_chasing, |tone| tone > 0.0);
            !session.is_paused && (!session.is_asleep() || session.poses[0] != session.poses[1] || is_driven)
        };
        self.session().map_or(self.is_returning(), is_active)
    }

    pub(super) fn wait(&mut self, steps: u32) {
        for _ in 0..steps {
            self.step_session();
            self.step_playground();
            self.physical.returning.take_if(|(_, since)| {
                *since += Ragdoll::STEP;
                *since >= RETURN_SECONDS
            });
        }
    }

    fn step_session(&mut self) {
        let Some(session) = &mut self.physical.session else { return };
        if let Some(tone) = session.tone.as_mut().filter(|tone| **tone > 0.0) {
            *tone = (*tone - Ragdoll::STEP / SLACKENING_SECONDS).max(0.0);
            let _ = session.ragdoll.set_physics(&session.physics(&self.state));
        }
        if let Some(party) = &mut session.party {
            party.drive(&mut session.ragdoll);
        } else if self.state.document.physics.has_muscles() && session.tone != Some(0.0) {
            let length = self.state.clip().map_or(0.0, Clip::seconds);
            self.state.clock.advance(Ragdoll::STEP, length);
            session.ragdoll.chase(&self.state.pose_at(self.state.clock.time));
        }
        if let Some((handle, at, wanted)) = &mut session.grab {
            *at = if at.abs_diff_eq(*wanted, 1e-5 * self.state.bounds.size()) {
                *wanted
            } else {
                at.lerp(*wanted, GRAB_GLIDE)
            };
            session.ragdoll.drag(*handle, *at);
        }
        let is_moving = !session.is_asleep();
        session.ragdoll.step();
        session.read_poses();
        if is_moving && self.physical.recording.len() <= MAX_RECORDED_STEPS {
            self.physical.recording.push(session.poses[1][0].clone());
        }
    }

    pub(super) fn set_physics(&mut self, physics: Physics) -> Result<()> {
        let shapes = |physics: &Physics| {
            let edits = physics.bodies.iter().map(|(&joint, body)| (joint, body.is_body, body.mass, body.capsule));
            (physics.size, edits.filter(|edit| (edit.1, edit.2, edit.3) != (None, None, None)).collect::<Vec<_>>())
        };
        let is_reshaped = shapes(&physics) != shapes(&self.state.document.physics);
        self.edit().set_physics(physics)?;
        if is_reshaped {
            self.state.derive();
        }
        Ok(())
    }

    /// Brings the simulation into line with a document that was `before`.
    pub(super) fn follow_document(&mut self, before: &State) {
        let (old, new) = (&before.document, &self.state.document);
        let (was, is) = (&old.skeleton, &new.skeleton);
        if was.rest() != is.rest()
            || !was.nodes().map(|node| was[node].parent).eq(is.nodes().map(|node| is[node].parent))
        {
            self.physical = Physical::default();
        } else if let Some(session) = self.physical.session.as_mut().filter(|_| old.physics != new.physics) {
            session.tone = session.tone.filter(|_| old.physics.strength == new.physics.strength);
            let _ = session.ragdoll.set_physics(&session.physics(&self.state));
        }
    }
}
