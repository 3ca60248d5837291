//! Carrying out what the parts of the window ask for.

use std::path::PathBuf;
use std::sync::Arc;

use egui::{Ui, ViewportCommand};

use super::{Parts, Workbench};
use crate::editor::{ClipId, Command, Done, Filing, Play, Work};
use crate::error::Result;
use crate::formats::recovery::Shelf;
use crate::ui::context::{Context, Request};
use crate::ui::dialogs::NameClip;
use crate::ui::files;
use crate::ui::host::Chooser;
use crate::ui::jobs::{self, RunningJob};
use crate::ui::model::Model;
use crate::ui::purpose::Purpose;
use crate::ui::view_state::ViewState;

impl Workbench {
    /// Lends `part` a context, and then does what it asked for.
    pub(super) fn lend<R>(&mut self, ui: &mut Ui, part: impl FnOnce(&mut Ui, &mut Context, &mut Parts) -> R) -> R {
        let mut cx = Context::new(&self.model, &self.view);
        (cx.host, cx.is_guided) = (self.host, self.parts.inspector.is_guided(cx.editor));
        let result = part(ui, &mut cx, &mut self.parts);
        self.carry_out(ui, cx.into_requests());
        result
    }

    /// The same, for a request that is met by making others.
    pub(super) fn delegate(&mut self, ui: &Ui, part: impl FnOnce(&mut Context, &mut Parts)) {
        let mut cx = Context::new(&self.model, &self.view);
        (cx.host, cx.is_guided) = (self.host, self.parts.inspector.is_guided(cx.editor));
        part(&mut cx, &mut self.parts);
        self.carry_out(ui, cx.into_requests());
    }

    pub(super) fn carry_out(&mut self, ui: &Ui, requests: Vec<Request>) {
        for request in requests {
            // What was drawn before this request is out of date. The camera's own moves ask for their frames.
            if !matches!(request, Request::Adjust(_)) {
                ui.request_repaint();
            }
            if !self.meet(ui, request) {
                break;
            }
        }
    }

    /// Returns whether to go on to the next.
    fn meet(&mut self, ui: &Ui, request: Request) -> bool {
        match request {
            Request::Run(command) => {
                // To select a joint is to start posing, except in the step that asks what a joint is.
                let inspector = &self.parts.inspector;
                let is_selecting = matches!(command, Command::SelectNext(_) | Command::Select(Some(_)));
                if is_selecting
                    && inspector.is_guided(&self.model.editor)
                    && (inspector.label() != "Check" || matches!(command, Command::SelectNext(_)))
                {
                    self.meet(ui, Request::ShowPanel("Pose"));
                }
                return self.run(command);
            }
            Request::Paste(text) => {
                let outcome = self.model.editor.paste(&text);
                self.is_key_owed |= outcome.is_ok();
                return self.report(outcome);
            }
            Request::IfRevision(revision) => return self.model.editor.revision() == revision,
            Request::Work(work, then) => self.delegate(ui, |cx, _| jobs::start_work(cx, work, then)),
            Request::Job(title, job) => self.parts.job = Some(RunningJob::start(ui, title, job)),
            Request::Adjust(change) => change(&mut self.view),
            Request::ShowPanel(label) => self.delegate(ui, |cx, parts| parts.inspector.choose_by_label(cx, label)),
            Request::ShowStep(step) => self.delegate(ui, |cx, parts| parts.inspector.choose_step(cx, step)),
            Request::JoinNext => self.model.editor.join_next(),
            Request::Dialog(dialog) => self.parts.dialogs.push(dialog),
            Request::Tell(text) => self.parts.status.tell(&text),
            Request::Complain(error) => self.parts.status.complain(&error),
            Request::Notes(notes) => self.model.notes = notes,
            Request::Leave(next) => self.delegate(ui, |cx, _| files::leave(cx, next)),
            Request::GoOn(next) => self.delegate(ui, |cx, _| files::go_on(cx, next)),
            Request::Save(next) => self.delegate(ui, |cx, _| files::save(cx, next)),
            Request::AskForPath(purpose) => self.delegate(ui, |cx, _| files::ask_for_path(cx, purpose)),
            Request::AwaitFiles(purpose) => self.awaited = Some((purpose, self.model.editor.changes())),
            Request::UsePath(Purpose::ForDialog(_), path) => {
                self.parts.dialogs.last_mut().into_iter().for_each(|dialog| dialog.take_path(path.clone()))
            }
            Request::UsePath(
                purpose @ (Purpose::Export(_) | Purpose::OtherBody | Purpose::Library | Purpose::LibraryFolder),
                path,
            ) => {
                self.delegate(ui, |cx, parts| parts.inspector.panel(cx.editor).take_path(cx, purpose, path));
            }
            Request::UsePath(purpose, path) => self.delegate(ui, |cx, _| files::use_path(cx, purpose, path)),
            Request::ForgetSystemDialog => self.host.chooser = Chooser::Typed,
            Request::Saved(revision, path, weighted) => self.note_saved(revision, path, weighted),
            Request::Replace(model, shelf) => self.replace(*model, shelf),
            Request::Close => {
                self.is_closing = true;
                ui.send_viewport_cmd(ViewportCommand::Close);
            }
        }
        true
    }

    /// Applies a command, and shows what it has to say. Returns whether it worked.
    pub(super) fn run(&mut self, command: Command) -> bool {
        use Command::{Drag, MirrorPose, Reach, ResetJoint, SetAngles, SetShift, Turn};
        self.is_key_owed |= matches!(
            command,
            SetAngles(..)
                | Turn(..)
                | SetShift(_)
                | Command::Place(..)
                | Reach(..)
                | Drag(..)
                | MirrorPose
                | ResetJoint(_)
        );
        if matches!(command, Command::Toy(Play::Open(_))) {
            self.parts.inspector.reset_playground();
        }
        if matches!(command, Command::Key)
            && self.model.editor.needs_layer()
            && self.run(Command::AddLayer("correction".into()))
        {
            self.model.editor.join_next();
        }
        let is_bake = matches!(command, Command::Bake(..) | Command::Splice(..));
        let makes_motion = is_bake || matches!(command, Command::Work(..));
        let is_move_set = matches!(command, Command::Work(Work::Animate(_), _));
        let clips = self.model.editor.document().clips().len();
        let outcome = self.model.editor.apply(command);
        let has_worked = self.report(outcome) && (!makes_motion || self.place_root_motion(clips, is_move_set));
        if let Some(clip) = self.model.editor.clip().filter(|_| is_bake && has_worked) {
            self.parts.dialogs.push(Box::new(NameClip::new(&clip.name)));
        }
        has_worked
    }

    /// Gives the clips from the `first` on the root motion that the user wants, in the undo step that made them.
    fn place_root_motion(&mut self, first: usize, is_move_set: bool) -> bool {
        let (editor, Some(wanted)) = (&mut self.model.editor, self.view.output.root_motion) else { return true };
        let (chosen, count) = (editor.clock().clip, editor.document().clips().len());
        let clips = if is_move_set { editor.document().gaits_from(first) } else { (first..count).collect() };
        let outcome = clips.into_iter().try_for_each(|clip| {
            if editor.clock().clip != Some(clip) {
                editor.apply(Command::ChooseClip(Some(ClipId(clip))))?;
            }
            editor.join_next();
            editor.apply(Command::SetRootMotion(wanted)).map(drop)
        });
        editor.set_gesture(false);
        let is_elsewhere = editor.clock().clip != chosen;
        self.report(outcome.map(|()| None)) && (!is_elsewhere || self.run(Command::ChooseClip(chosen.map(ClipId))))
    }

    fn report(&mut self, outcome: Result<Option<String>>) -> bool {
        match &outcome {
            Ok(Some(note)) => self.parts.status.tell(note),
            Ok(None) => {}
            Err(error) => self.parts.status.complain(error),
        }
        outcome.is_ok()
    }

    fn note_saved(&mut self, mut revision: u64, path: PathBuf, weighted: Done) {
        if weighted.0.is_some() && self.model.editor.revision() == revision {
            self.run(Command::Reweigh(weighted));
            revision = self.model.editor.revision();
        }
        self.model.editor.log.note(&Filing::Save(path.clone()));
        self.model.editor.mark_saved(revision);
        self.preferences.note(&path);
        self.model.path = Some(path);
    }

    fn replace(&mut self, model: Model, shelf: Option<Arc<Shelf>>) {
        let ViewState { options, shows_log, output, fps, snaps, manner, .. } = self.view;
        self.view = ViewState { fps, snaps, options, shows_log, output, manner, ..ViewState::new(&model.editor) };
        model.path.iter().for_each(|path| self.preferences.note(path));
        (self.model, self.parts, self.is_new, self.is_key_owed) = (model, Parts::default(), true, false);
        self.recovery.iter_mut().zip(shelf).for_each(|(recovery, shelf)| recovery.adopt(shelf));
    }
}
