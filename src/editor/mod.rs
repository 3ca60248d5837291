//! Applying commands, undo and the clock. Nothing else changes an open document.

mod baking;
mod clips;
mod clock;
mod command;
mod history;
mod playground;
mod posing;
mod reaching;
mod rig;
pub(crate) mod script;
mod secondary;
mod session;
#[cfg(test)]
mod tests;
mod walking;
mod work;

use std::collections::BTreeMap;
use std::sync::Arc;

pub(crate) use baking::FRAME;
pub(crate) use clock::Clock;
pub(crate) use command::{ClipEdit, ClipId, Command, Done, Rig, Setting, Simulate, Touch, Work};
use glam::{Quat, Vec3};
use history::History;
pub(crate) use playground::{Play, Playground, Toy};
use posing::Edits;
use session::{Physical, Session};
pub(crate) use walking::Direction;

use crate::clip::{Clip, LATEST_TIME};
use crate::document::Document;
use crate::error::{Result, ensure};
use crate::math::Bounds;
use crate::ragdoll::Anatomy;
use crate::skeleton::{JointId, Pose};

/// An hour of physics.
const MAX_STEPS: u32 = 216_000;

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
    pins: BTreeMap<JointId, reaching::Pin>,
    clock: Clock,
    selected: Option<JointId>,
}

#[derive(Debug)]
pub(crate) struct Editor {
    state: State,
    history: History<State>,
    /// Off where nothing can be undone and an error ends the run, as in most scripts. Keys then change in place.
    keeps_history: bool,
    revisions: u64,
    saved_revision: u64,
    physical: Physical,
    secondary: Option<secondary::Secondary>,
    playground: Option<Playground>,
    pub log: script::Log,
    /// Where a replay of the log would have the clock.
    logged_clock: Clock,
    changes: u64,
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

    fn unplaced_pose_at(&self, seconds: f32) -> Pose {
        let skeleton = &self.document.skeleton;
        let mut pose = self.clip().map_or_else(|| skeleton.rest().clone(), |clip| clip.pose_at(skeleton, seconds));
        self.edits.apply_to_joints(skeleton, &mut pose);
        pose
    }

    /// The clip at `seconds`, with the user's edits on top.
    fn pose_at(&self, seconds: f32) -> Pose {
        let mut pose = self.unplaced_pose_at(seconds);
        self.edits.place(&self.document.skeleton, &mut pose);
        pose
    }

    fn forget_pose(&mut self) {
        (self.edits, self.pins) = Default::default();
    }

    fn keep_above_floor(&self, pose: &mut Pose) {
        let depth = self.document.physics.floor.unwrap_or(self.bounds.min.y) - self.document.bounds(pose).min.y;
        self.document.skeleton.place(pose, Vec3::ZERO, Quat::IDENTITY, Vec3::Y * depth.max(0.0));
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
            pins: BTreeMap::new(),
            clock,
            selected: None,
        };
        Self {
            state,
            history: History::default(),
            keeps_history: true,
            revisions: 0,
            saved_revision: 0,
            physical: Physical::default(),
            secondary: None,
            playground: None,
            log: script::Log::default(),
            logged_clock: clock,
            changes: 0,
        }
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

    pub fn mark_unsaved(&mut self) {
        self.edit();
    }

    /// Grows whenever the document or the pose changes.
    pub fn changes(&self) -> u64 {
        self.changes
    }

    /// Makes the next change part of the last undo step.
    pub fn join_next(&mut self) {
        self.history.set_joined(true);
    }

    /// While this is set, all changes make one undo step. It is set for the length of a drag.
    pub fn set_gesture(&mut self, is_on: bool) {
        self.history.set_gesture(is_on);
    }

    /// The pose of the clip and the edits, without physics.
    pub fn keyed_pose(&self) -> Pose {
        self.state.pose_at(self.state.clock.time)
    }

    /// The same at another time.
    pub fn pose_at(&self, seconds: f32) -> Pose {
        self.state.pose_at(seconds)
    }

    /// Returns what the user should be told, and whether the change joined the last undo step.
    fn apply_unlogged(&mut self, command: Command) -> Result<(Option<String>, bool)> {
        let withheld = (!self.keeps_history).then(|| std::mem::take(&mut self.state.document.clips));
        let (before, had_session) = (self.state.clone(), self.session().is_some());
        withheld.into_iter().for_each(|clips| self.state.document.clips = clips);
        let is_own_step = !matches!(command, Command::Undo | Command::Redo | Command::Reweigh(_));
        // The log keeps only the end of such a drag, which may be where it began.
        let is_setting = matches!(command, Command::SetAngles(..) | Command::SetShift(_));
        let note = self.change(command).and_then(|note| {
            ensure!(
                self.state.edits == before.edits || self.keyed_pose().is_finite(),
                "the pose would leave the range of finite numbers"
            );
            Ok(note)
        });
        let note = note.inspect_err(|_| {
            self.state = before.clone();
            self.physical.session.take_if(|_| !had_session);
        })?;
        let now = &self.state;
        let is_change =
            is_setting || now.revision != before.revision || now.edits != before.edits || now.pins != before.pins;
        self.changes += u64::from(is_change);
        self.follow_document(&before);
        let bytes = |earlier: &State| earlier.document.bytes_apart_from(&self.state.document);
        Ok((note, is_change && is_own_step && self.keeps_history && self.history.record(before, bytes)))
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
                self.state.hold_pins(None);
            }
            Command::Reach(joint, place) => return self.reach(self.joint(joint)?, place, false),
            Command::Drag(joint, place) => return self.reach(self.joint(joint)?, place, true),
            Command::Pin(joint, is_on) => self.pin(self.joint(joint)?, is_on)?,
            Command::SetPose(settings) => self.paste_pose(settings)?,
            Command::MirrorPose => self.mirror_pose()?,
            Command::ResetJoint(joint) => self.reset_joint(self.joint(joint)?),
            Command::ResetPose => self.state.forget_pose(),
            Command::SetLimits(joint, limits) => self.set_limits(self.joint(joint)?, limits)?,
            Command::InferLimits(joint) => self.infer_limits(joint.map(|joint| self.joint(joint)).transpose()?),
            Command::ChooseClip(chosen) => {
                ensure!(chosen.is_none_or(|clip| clip.0 < self.state.document.clips.len()), "there is no such clip");
                self.state.clock.choose(chosen.map(|clip| clip.0));
                self.state.pins.clear();
            }
            Command::Play(is_on) => self.play(is_on)?,
            Command::Loop(is_on) => self.state.clock.is_looping = is_on,
            Command::Seek(seconds) => {
                ensure!(seconds.is_finite(), "the time is not a finite number");
                self.state.clock.time = seconds.clamp(0.0, LATEST_TIME);
            }
            Command::Key => return self.key(None).map(Some),
            Command::KeyInNewClip(name) => return self.key(Some(&name)).map(Some),
            Command::AddClip(clip) => self.add_clip(clip)?,
            Command::Edit(change) => self.edit_clip(change)?,
            Command::AddFrame => self.add_frame()?,
            Command::Record(is_on) => self.record(is_on)?,
            Command::SetPhysics(physics) => self.set_physics(physics)?,
            Command::Ragdoll(true) => self.start_ragdoll().map(drop)?,
            Command::Ragdoll(false) => self.stop_ragdoll(),
            Command::Simulate(action) => self.simulate(action)?,
            Command::Wait(steps) => {
                ensure!(steps <= MAX_STEPS, "a wait is {MAX_STEPS} steps at most");
                self.wait(steps);
            }
            Command::Bake { fps, error } => return self.bake(fps, error).map(Some),
            Command::Splice { fps, error, resume } => return self.splice(fps, error, resume).map(Some),
            Command::BakeSprings { fps } => {
                let clip = self.state.document.bake_springs(self.chosen_clip()?, fps)?;
                self.add_clip(clip)?;
                return Ok(self.clip().map(|clip| format!("Baked the springs into \"{}\"", clip.name)));
            }
            Command::Toy(action) => self.play_with(action)?,
            Command::Direct(direction) => self.direct(direction)?,
            Command::Fix(fix) => {
                self.edit().fix(fix)?;
                self.state.derive();
            }
            Command::Rig(change) => {
                let humanoid = self.state.document.humanoid.clone();
                return self.rig(change).map(|()| self.state.document.humanoid.loss_since(&humanoid));
            }
            Command::Work(work, done) => return self.work(&work, done),
            Command::Reweigh(done) => self.reweigh(done),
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
        if self.session().is_none() {
            let length = self.clip().map_or(0.0, Clip::seconds);
            self.state.clock.advance(seconds, length);
        }
        let steps = if self.is_stepping() { self.physical.steps_in(seconds) } else { 0 };
        if steps > 0 {
            let _ = self.apply(Command::Wait(steps));
        }
        self.tick_secondary(seconds) | self.is_stepping() || (self.session().is_none() && self.state.clock.is_playing)
    }

    fn is_stepping(&self) -> bool {
        let is_stirring = self.state.clock.is_playing;
        self.is_simulating()
            || self.playground().is_some_and(|toys| toys.is_moving() || (toys.shows_model() && is_stirring))
    }

    pub fn session(&self) -> Option<&Session> {
        self.physical.session.as_ref()
    }
}
