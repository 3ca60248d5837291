//! Applying commands, undo and the clock. Nothing else changes an open document.

mod clock;
mod command;
mod history;
mod posing;
mod rig;
mod session;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub(crate) use clock::Clock;
pub(crate) use command::{Command, Rig, Simulate, Touch};
use history::History;
use posing::Edits;
use session::{Physical, Session};

use crate::clip::Clip;
use crate::document::Document;
use crate::error::{Error, Result, ensure};
use crate::math::Bounds;
use crate::ragdoll::{Anatomy, ensure_within};
use crate::skeleton::{JointId, Pose};

/// The longest clip that can be keyed, in seconds.
const LATEST_TIME: f32 = 3600.0;

/// All that undo restores. Copies share their meshes and clips.
#[derive(Debug, Clone)]
struct State {
    document: Document,
    /// Each different document has its own.
    revision: u64,
    /// What is worked out from the document, and kept until the skeleton or the meshes change.
    anatomy: Option<Arc<Anatomy>>,
    bounds: Bounds,
    /// Whether automatic weights are owed since the skeleton changed.
    are_weights_stale: bool,
    edits: Edits,
    clock: Clock,
    selected: Option<JointId>,
}

#[derive(Debug)]
pub(crate) struct Editor {
    state: State,
    history: History<State>,
    revisions: u64,
    saved_revision: u64,
    physical: Physical,
}

impl State {
    /// Works out the bodies, and the limits that follow from them.
    fn derive(&mut self) {
        let document = &mut self.document;
        self.bounds = document.bounds(document.skeleton.rest());
        self.anatomy = document.anatomy().ok().map(Arc::new);
        if let Some(anatomy) = &self.anatomy {
            crate::ragdoll::infer_limits(Arc::make_mut(&mut document.skeleton), anatomy, &document.clips);
        }
    }

    fn clip(&self) -> Option<&Clip> {
        self.clock.clip.map(|clip| &*self.document.clips[clip])
    }

    /// The clip at `seconds`, with the user's edits on top.
    fn pose_at(&self, seconds: f32) -> Pose {
        let skeleton = &self.document.skeleton;
        let mut pose = self.clip().map_or_else(|| skeleton.rest().clone(), |clip| clip.pose_at(skeleton, seconds));
        self.edits.apply(skeleton, &mut pose);
        pose
    }
}

impl Editor {
    /// An editor that leaves the document's limits as they are.
    pub fn plain(document: Document) -> Self {
        let bounds = document.bounds(document.skeleton.rest());
        let (edits, clock) = (Edits::default(), Clock::default());
        let state = State {
            document,
            revision: 0,
            anatomy: None,
            bounds,
            are_weights_stale: false,
            edits,
            clock,
            selected: None,
        };
        Self { state, history: History::default(), revisions: 0, saved_revision: 0, physical: Physical::default() }
    }

    /// An editor in which every joint has limits, and the ragdoll is ready.
    pub fn new(document: Document) -> Self {
        let mut editor = Self::plain(document);
        // Saved guesses are kept: the clips that they came from may since have been joined by falls.
        let skeleton = editor.state.document.skeleton.clone();
        editor.state.derive();
        if skeleton.joints().any(|joint| skeleton[joint].is_inferred) {
            editor.state.document.skeleton = skeleton;
        }
        editor
    }

    pub fn document(&self) -> &Document {
        &self.state.document
    }

    pub fn revision(&self) -> u64 {
        self.state.revision
    }

    pub fn anatomy(&self) -> Option<&Anatomy> {
        self.state.anatomy.as_deref()
    }

    /// Around the model at rest.
    pub fn rest_bounds(&self) -> Bounds {
        self.state.bounds
    }

    pub fn selected(&self) -> Option<JointId> {
        self.state.selected
    }

    pub fn clock(&self) -> &Clock {
        &self.state.clock
    }

    pub fn clip(&self) -> Option<&Clip> {
        self.state.clip()
    }

    pub fn can_undo(&self) -> bool {
        self.history.can_undo()
    }

    pub fn can_redo(&self) -> bool {
        self.history.can_redo()
    }

    pub fn is_unsaved(&self) -> bool {
        self.state.revision != self.saved_revision
    }

    /// Notes that the document of that revision is on disk.
    pub fn mark_saved(&mut self, revision: u64) {
        self.saved_revision = revision;
    }

    /// While this is set, all changes make one undo step. It is set for the length of a drag.
    pub fn set_gesture(&mut self, is_on: bool) {
        self.history.set_gesture(is_on);
    }

    /// The pose of the clip and the edits, without physics.
    pub fn keyed_pose(&self) -> Pose {
        self.state.pose_at(self.state.clock.time)
    }

    /// Applies `command` whole or not at all. Returns a sentence if the user should be told something.
    pub fn apply(&mut self, command: Command) -> Result<Option<String>> {
        let before = self.state.clone();
        let is_history = matches!(command, Command::Undo | Command::Redo);
        let note = self.change(command).inspect_err(|_| self.state = before.clone())?;
        if !is_history && (self.state.revision != before.revision || self.state.edits != before.edits) {
            self.history.record(before.clone());
        }
        self.follow_document(&before);
        Ok(note)
    }

    /// The document, to be changed.
    fn edit(&mut self) -> &mut Document {
        self.revisions += 1;
        self.state.revision = self.revisions;
        &mut self.state.document
    }

    fn joint(&self, joint: JointId) -> Result<JointId> {
        let skeleton = &self.state.document.skeleton;
        ensure!(joint.index() < skeleton.len() && !skeleton[joint].is_plain, "there is no such joint");
        Ok(joint)
    }

    fn change(&mut self, command: Command) -> Result<Option<String>> {
        let clips = self.state.document.clips.len();
        let clip = |clip: usize| if clip < clips { Ok(clip) } else { Err(Error::new("there is no such clip")) };
        match command {
            Command::Undo => {
                ensure!(self.history.undo(&mut self.state), "there is nothing to undo");
            }
            Command::Redo => {
                ensure!(self.history.redo(&mut self.state), "there is nothing to redo");
            }
            Command::Select(joint) => self.state.selected = joint.map(|joint| self.joint(joint)).transpose()?,
            Command::SelectNext(step) => self.select_next(step),
            Command::SetAngles(joint, angles) => return self.set_angles(self.joint(joint)?, angles),
            Command::Turn(joint, axis, degrees) => return self.turn(self.joint(joint)?, axis, degrees),
            Command::SetShift(shift) => {
                ensure!(shift.is_finite(), "the place is not a finite number");
                self.state.edits.shift = shift;
            }
            Command::ResetJoint(joint) => self.reset_joint(self.joint(joint)?),
            Command::ResetPose => self.state.edits = Edits::default(),
            Command::SetLimits(joint, limits) => self.set_limits(self.joint(joint)?, limits)?,
            Command::InferLimits(joint) => self.infer_limits(joint.map(|joint| self.joint(joint)).transpose()?),
            Command::ChooseClip(chosen) => self.state.clock.choose(chosen.map(clip).transpose()?),
            Command::Play(is_on) => self.play(is_on)?,
            Command::Loop(is_on) => self.state.clock.is_looping = is_on,
            Command::Seek(seconds) => {
                ensure!(seconds.is_finite(), "the time is not a finite number");
                self.state.clock.time = seconds.clamp(0.0, LATEST_TIME);
            }
            Command::Key => return self.key(None).map(Some),
            Command::KeyInNewClip(name) => return self.key(Some(&name)).map(Some),
            Command::RenameClip(at, name) => {
                ensure!(!name.trim().is_empty(), "a clip needs a name");
                Arc::make_mut(&mut self.edit().clips[clip(at)?]).name = name;
            }
            Command::DeleteClip(at) => {
                self.edit().clips.remove(clip(at)?);
                self.state.clock.choose(None);
            }
            Command::SetPhysics(physics) => self.set_physics(physics)?,
            Command::Ragdoll(true) => self.start_ragdoll().map(drop)?,
            Command::Ragdoll(false) => self.stop_ragdoll(),
            Command::Simulate(action) => self.simulate(action)?,
            Command::Bake { fps, error } => {
                ensure_within("the frame rate", fps, 1.0, 1000.0)?;
                return self.bake(fps, error).map(Some);
            }
            Command::Rig(change) => self.rig(change)?,
            Command::Adopt(document) => self.adopt(*document),
        }
        Ok(None)
    }

    fn select_next(&mut self, step: isize) {
        let rows = self.state.document.skeleton.outline();
        let now = rows.iter().position(|row| Some(row.0) == self.state.selected);
        let next = now.map_or(step.min(0), |now| now as isize + step);
        self.state.selected = rows.get(next.rem_euclid(rows.len().max(1) as isize) as usize).map(|row| row.0);
    }

    /// Lets `seconds` of real time pass. Returns whether anything is still moving.
    pub fn tick(&mut self, seconds: f32) -> bool {
        if self.session().is_some() {
            return self.run_session(seconds);
        }
        let length = self.clip().map_or(0.0, Clip::seconds);
        self.state.clock.advance(seconds, length);
        self.physical.ease_back(seconds) | self.state.clock.is_playing
    }

    pub fn session(&self) -> Option<&Session> {
        self.physical.session.as_ref()
    }
}
