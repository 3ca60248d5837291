//! Applying commands, undo and the clock. Nothing else changes an open document.
//!
//! [`Editor`] owns the parts and lends them out: to the world read-only, and to each row of [`Command`] those that it
//! names. No other file sees the whole.

mod baking;
mod clips;
mod clock;
mod command;
mod figures;
mod handling;
mod history;
mod layers;
mod log;
mod playground;
mod posing;
mod reaching;
mod retargeting;
mod rig;
pub(crate) mod script;
mod secondary;
mod session;
mod simulation;
mod state;
mod tag;
#[cfg(test)]
mod tests;
mod text;
mod walking;
mod work;

pub(crate) use clock::Clock;
pub(crate) use command::Command;
use glam::{Affine3A, Vec3};
use history::History;
pub(crate) use playground::{Play, Playground, Toy};
use secondary::Secondary;
pub(crate) use session::Session;
use simulation::Simulation;
use state::State;
pub(crate) use text::{ClipId, Done, Filing, Touch};
use text::{Reader, Word, words};
pub(crate) use work::Work;

use crate::clip::Clip;
use crate::document::{Document, unshared_bytes};
use crate::error::{Error, Result, ensure};
use crate::keys::Keying;
use crate::math::{Angles, Bounds};
use crate::ragdoll::RagdollBodies;
use crate::settings::Stage;
use crate::skeleton::{JointId, Pose};
use crate::verlet::Web;
pub(crate) use figures::Figures;
pub(crate) use retargeting::{RetargetOptions, motion_files, reference_pose, retarget_folder};
use walking::Walking;

#[derive(Debug)]
pub(crate) struct Editor {
    state: State,
    history: History<State>,
    /// Off where nothing can be undone and an error ends the run, as in most scripts. Keys then change in position.
    keeps_history: bool,
    saved_revision: u64,
    simulation: Simulation,
    secondary: Option<Secondary>,
    playground: Option<Playground>,
    pub log: log::Log,
    /// Where a replay of the log would have the clock.
    logged_clock: Clock,
    changes: u64,
}

/// Changing it.
impl Editor {
    /// An editor that leaves the document's limits as they are.
    pub fn plain(document: Document) -> Self {
        let (history, saved_revision, simulation, secondary, playground, log, logged_clock, changes) =
            Default::default();
        let state = State::new(document);
        Self {
            state,
            history,
            keeps_history: true,
            saved_revision,
            simulation,
            secondary,
            playground,
            log,
            logged_clock,
            changes,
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

    /// Applies `command` whole or not at all, and logs it. Returns a sentence if the user should be told something.
    pub fn apply(&mut self, command: Command) -> Result<Option<String>> {
        // Playing moves the clock in real time, which a script cannot do.
        let (now, logged) = (self.state.clock, self.logged_clock);
        if !matches!(command, Command::Wait(_)) {
            let catching_up = [
                (now.is_playing != logged.is_playing).then_some(Command::Play(now.is_playing)),
                (now.time != logged.time).then_some(Command::Seek(now.time)),
            ];
            for command in catching_up.into_iter().flatten() {
                self.log.add(command.text(&self.state.document), false, self.is_absolute(&command));
            }
            self.logged_clock = now;
        }
        let (line, is_absolute) = (command.text(&self.state.document), self.is_absolute(&command));
        let is_in_step = self.state.clock == self.logged_clock;
        let (notes, is_joined) = self.apply_unlogged(command)?;
        self.log.add(line, is_joined, is_absolute);
        if is_in_step {
            self.logged_clock = self.state.clock;
        }
        Ok((!notes.is_empty()).then(|| notes.join("; ")))
    }

    /// Whether doing `command` again with other numbers leaves no trace of the first time.
    fn is_absolute(&self, command: &Command) -> bool {
        match command {
            Command::SetAngles(..) | Command::SetShift(_) => self.state.pins.is_empty(),
            Command::SetPhysics(_) => self.session().is_none(),
            _ => matches!(command, Command::Seek(_) | Command::Select(_)),
        }
    }

    /// Returns what the user should be told, and whether the change joined the last undo step.
    fn apply_unlogged(&mut self, command: Command) -> Result<(Vec<String>, bool)> {
        command.check(&self.state.document)?;
        let withheld = (!self.keeps_history).then(|| std::mem::take(&mut self.state.document.clips));
        let (before, had_session) = (self.state.clone(), self.session().is_some());
        withheld.into_iter().for_each(|clips| self.state.document.clips = clips);
        let is_own_step = !matches!(command, Command::Undo | Command::Redo | Command::Reweigh(_));
        // The log keeps only the end of such a drag, which may be where it began.
        let is_setting = matches!(command, Command::SetAngles(..) | Command::SetShift(_));
        let notes = command
            .run(&mut self.state, &mut self.history, &mut self.simulation, &mut self.playground)
            .and_then(|notes| {
                let is_sound = self.state.edits == before.edits || self.keyed_pose().is_finite();
                ensure!(is_sound, "the pose would leave the range of finite numbers");
                self.simulation.follow_document(&before, &self.state).map(|()| notes)
            });
        let notes = notes.inspect_err(|_| {
            self.state = before.clone();
            self.simulation.session.take_if(|_| !had_session);
        })?;
        self.state.settle_layer();
        let now = &self.state;
        let is_change =
            is_setting || now.revision != before.revision || now.edits != before.edits || now.pins != before.pins;
        self.changes += u64::from(is_change);
        let bytes = |earlier: &State| unshared_bytes(&earlier.document, &self.state.document);
        Ok((notes, is_change && is_own_step && self.keeps_history && self.history.record(before, bytes)))
    }

    /// Applies copied text. Text from the clipboard may hold a pose or a clip, and nothing else.
    pub fn paste(&mut self, text: &str) -> Result<Option<String>> {
        let refusal = || Error::new("the pasted text is not a pose or a clip");
        let (_, words) = words::statements(text).next().and_then(Result::ok).ok_or_else(refusal)?;
        ensure!(words[0].is("pose") || words[0].is("clip"), "{}", refusal());
        self.apply(Reader::whole(&words, &self.state.document)?)
    }

    /// Lets `seconds` of real time pass. Returns whether anything is still moving.
    pub fn tick(&mut self, seconds: f32) -> bool {
        let is_simulated = self.session().is_some();
        if !is_simulated {
            let length = self.clip().map_or(0.0, Clip::seconds);
            self.state.clock.advance(seconds, length);
        }
        let steps = if self.is_stepping() { self.simulation.steps_in(seconds) } else { 0 };
        if steps > 0 {
            let _ = self.apply(Command::Wait(steps));
        }
        let pose = || self.simulation.poses(&self.state).swap_remove(0);
        let is_swinging = Secondary::tick(&mut self.secondary, &self.state, pose, is_simulated, seconds);
        is_swinging || self.is_stepping() || (!is_simulated && self.state.clock.is_playing)
    }

    fn is_stepping(&self) -> bool {
        let is_stirred = |toys: &Playground| toys.is_moving() || (toys.shows_model() && self.state.clock.is_playing);
        self.simulation.is_active(&self.state) || self.playground().is_some_and(is_stirred)
    }

    /// Notes that the document of that revision is on disk.
    pub fn mark_saved(&mut self, revision: u64) {
        self.saved_revision = revision;
    }

    pub fn mark_unsaved(&mut self) {
        self.state.edit();
    }

    /// Makes the next change part of the last undo step.
    pub fn join_next(&mut self) {
        self.history.set_joined(true);
    }

    /// While this is set, all changes make one undo step. It is set for the length of a drag.
    pub fn set_gesture(&mut self, is_on: bool) {
        self.history.set_gesture(is_on);
    }
}

/// Looking at it.
impl Editor {
    pub fn document(&self) -> &Document {
        &self.state.document
    }

    pub fn revision(&self) -> u64 {
        self.state.revision
    }

    /// Grows whenever the document or the pose changes.
    pub fn changes(&self) -> u64 {
        self.changes
    }

    pub fn is_unsaved(&self) -> bool {
        self.state.revision != self.saved_revision
    }

    pub fn can_undo(&self) -> bool {
        self.history.can_undo()
    }

    pub fn can_redo(&self) -> bool {
        self.history.can_redo()
    }

    /// Whether the skeleton has changed under automatic weights, and the user has let go of it.
    pub fn owes_weights(&self) -> bool {
        self.state.are_weights_stale && !self.history.is_in_gesture()
    }

    pub fn ragdoll_bodies(&self) -> Option<&RagdollBodies> {
        self.state.ragdoll.as_deref()
    }

    /// Around the model at rest.
    pub fn rest_bounds(&self) -> Bounds {
        self.state.bounds
    }

    /// The floor and the obstacles.
    pub fn stage(&self) -> Stage {
        Stage::new(&self.state.document.physics.world, &self.state.dimensions())
    }

    pub fn selected(&self) -> Option<JointId> {
        self.state.selected
    }

    /// The selected joint, and then those that are selected with it.
    pub fn selection(&self) -> Vec<JointId> {
        self.state.selection()
    }

    /// The keys that are edited: the chosen layer's, or else the clip's own.
    pub fn keys(&self) -> Option<&Clip> {
        self.layer().map(|layer| &layer.keys).or(self.clip())
    }

    pub fn layer(&self) -> Option<&crate::clip::Layer> {
        self.clip()?.layers.get(self.state.clock.layer?)
    }

    /// Whether a key here and now would be one frame's pop among many, which a layer would spread.
    pub fn needs_layer(&self) -> bool {
        /// In seconds.
        const DENSE: f32 = 0.11;
        let is_dense = |clip: &Clip| match clip.keys_around(self.state.clock.time) {
            [Some(before), Some(after)] => clip.layers.is_empty() && after - before < DENSE,
            _ => false,
        };
        self.session().is_none() && self.has_unkeyed_edits() && self.clip().is_some_and(is_dense)
    }

    pub fn clock(&self) -> &Clock {
        &self.state.clock
    }

    pub fn clip(&self) -> Option<&Clip> {
        self.state.clip()
    }

    /// As the user sees them. For the base joint, the rotation of the whole figure.
    pub fn angles(&self, joint: JointId) -> Angles {
        self.state.angles(joint)
    }

    pub fn is_edited(&self, joint: JointId) -> bool {
        self.state.edits.angles.contains_key(&joint)
    }

    pub fn has_unkeyed_edits(&self) -> bool {
        self.state.has_unkeyed_edits()
    }

    pub fn pins(&self) -> impl Iterator<Item = (JointId, Vec3)> {
        self.state.pins.iter().map(|(&joint, pin)| (joint, pin.position))
    }

    /// The pose of the clip and the edits, without physics.
    pub fn keyed_pose(&self) -> Pose {
        self.state.keyed_pose()
    }

    /// The same at another time.
    pub fn pose_at(&self, seconds: f32) -> Pose {
        self.state.pose_at(seconds)
    }

    /// What is shown of each figure. There is always one.
    pub fn poses(&self) -> Vec<Pose> {
        let mut poses = self.simulation.poses(&self.state);
        self.secondary.iter().for_each(|secondary| secondary.swing(&mut poses[0]));
        poses
    }

    /// The first figure after the last whole step, without the swing of springy chains.
    pub fn exact_pose(&self) -> Pose {
        self.simulation.exact_pose(&self.state)
    }

    /// That pose, as text to paste.
    pub fn pose_text(&self) -> String {
        let command = Command::SetPose(posing::settings(&self.state.document.skeleton, &self.exact_pose()));
        words::unfold(&command.text(&self.state.document), 3)
    }

    pub fn clip_text(&self, clip: &Clip) -> String {
        words::unfold(&Command::AddClip(clip.flattened(&self.state.document.skeleton)).text(&self.state.document), 4)
    }

    pub fn session(&self) -> Option<&Session> {
        self.simulation.session.as_ref()
    }

    /// While the figures walk.
    pub fn walkers(&self) -> Option<(&Walking, &Figures)> {
        self.session().and_then(|session| Some((session.walking.as_ref()?, &session.figures)))
    }

    pub fn is_returning(&self) -> bool {
        self.simulation.returning.is_some()
    }

    pub fn is_recording(&self) -> bool {
        self.simulation.is_keying
    }

    /// The length of what [`Command::Bake`] would make.
    pub fn recorded_seconds(&self) -> f32 {
        self.simulation.recording.seconds()
    }

    /// The clip and the time that the last simulation started from.
    pub fn fall_origin(&self) -> Option<(&Clip, f32)> {
        self.simulation.origin.as_ref().map(|(clip, time)| (&**clip, *time))
    }

    /// The ropes and capes on the figure, and those that it hangs from: in model space, scaled to metres.
    pub fn webs(&self) -> impl Iterator<Item = &Web> {
        self.secondary
            .iter()
            .map(Secondary::web)
            .chain(self.session().into_iter().flat_map(|session| session.handling.ropes()))
    }

    pub fn playground(&self) -> Option<&Playground> {
        self.playground.as_ref()
    }

    /// From the playground's metres to model space.
    pub fn playground_to_model(&self) -> Affine3A {
        playground::to_model(&self.state)
    }
}
