//! The window's contents: it owns the editor, lays out the parts, and carries out what they ask for.

use std::path::PathBuf;
use std::sync::Arc;

use egui::{CentralPanel, Event, Key, Modal, Panel, Sense, Ui, ViewportCommand, WidgetInfo, WidgetType};

use super::context::{Context, Dialog, Request};
use super::dialogs::{NameClip, Recover, Unsaved};
use super::export::{Export, RenderOffscreen};
use super::files::{self, SystemDialog};
use super::fonts::Fonts;
use super::inspector::Inspector;
use super::jobs::{self, RunningJob};
use super::model::Model;
use super::purpose::{Next, Purpose};
use super::recovery::Recovery;
use super::status::Status;
use super::tree::Tree;
use super::view_state::ViewState;
use super::viewport::{PaintCallback, Viewport};
use super::{keys, log, menu, problems, theme, timeline};
use crate::editor::{ClipId, Command, Done, Filing, Play, Work};
use crate::error::Result;
use crate::formats::Opened;
use crate::formats::preferences::Preferences;
use crate::formats::recovery::Shelf;
use crate::view::DrawList;

/// A longer frame is played as this many seconds.
const MAX_FRAME_SECONDS: f32 = 0.25;
/// In points.
const INSPECTOR_WIDTH: f32 = 324.0;

/// What only a real window can do.
#[derive(Default, Clone, Copy)]
pub(crate) struct Host {
    pub system_dialog: Option<SystemDialog>,
    pub render_offscreen: Option<RenderOffscreen>,
}

/// The parts of the window that have state. Each model starts with new ones.
#[derive(Default)]
struct Parts {
    inspector: Inspector,
    viewport: Viewport,
    tree: Tree,
    status: Status,
    /// Only the last is shown.
    dialogs: Vec<Box<dyn Dialog>>,
    job: Option<RunningJob>,
    export: Option<Export>,
    fonts: Fonts,
}

/// The open model and everything round it.
pub(crate) struct Workbench {
    model: Model,
    view: ViewState,
    parts: Parts,
    recovery: Option<Recovery>,
    is_closing: bool,
    /// Whether the model has yet to be shown.
    is_new: bool,
    /// Whether anything moved in the last frame. Time spent idle must not be played.
    was_moving: bool,
    /// Whether the pose has been changed, and auto-key has yet to key it.
    is_key_owed: bool,
    pub host: Host,
    pub preferences: Preferences,
}

/// For the window.
impl Workbench {
    pub fn new(opened: Opened, path: Option<PathBuf>) -> Self {
        let (model, (parts, recovery, is_closing, was_moving, is_key_owed, host, preferences)) =
            (Model::new(opened, path), Default::default());
        let view = ViewState::new(&model.editor);
        Self { model, view, parts, recovery, is_closing, is_new: true, was_moving, is_key_owed, host, preferences }
    }

    /// Notes in the log that the model was opened with this skeleton.
    pub fn note_skeleton(&mut self, path: PathBuf) {
        let done = Done(Some(Box::new(self.model.editor.document().clone())));
        self.run(Command::Work(Work::TakeSkeleton(path), done));
    }

    /// From now on unsaved work is kept under `root`. Any that is there already is offered.
    pub fn keep_work_in(&mut self, root: PathBuf) {
        if let Some((shelf, notes)) = Shelf::abandoned(&root) {
            self.parts.dialogs.push(Box::new(Recover { shelf: Arc::new(shelf), notes }));
        }
        self.recovery = Some(Recovery::new(root));
    }

    /// For when the system ends the program without asking, as the Dock's Quit does.
    pub fn keep_work_now(&mut self) {
        self.keep_work(Recovery::keep_now);
    }

    pub fn title(&self) -> String {
        let mode = if self.model.editor.session().is_some() { " (ragdoll)" } else { "" };
        format!("{}{}{mode} - Sinew", self.model.name(), if self.model.editor.is_unsaved() { "*" } else { "" })
    }

    /// One frame. `paint` turns the viewport's draw list into the window's kind of paint callback.
    pub fn show(&mut self, ui: &mut Ui, paint: impl FnOnce(DrawList) -> Option<PaintCallback>) {
        theme::apply(ui);
        let seconds = if self.was_moving { ui.input(|input| input.unstable_dt).min(MAX_FRAME_SECONDS) } else { 0.0 };
        self.model.editor.set_gesture(
            ui.input(|input| input.pointer.any_down() || input.pointer.any_released()) || keys::is_turning(ui),
        );
        self.poll_job(ui);
        self.take_input(ui);
        self.model.editor.tick(seconds);
        let is_camera_moving = self.lay_out(ui, seconds, paint);
        self.show_windows(ui);
        self.end_gesture(ui);
        self.work_in_background(ui);
        self.was_moving = self.model.editor.tick(0.0) || is_camera_moving;
        if self.was_moving {
            ui.request_repaint();
        }
    }
}

/// The stages of a frame.
impl Workbench {
    fn is_blocked(&self) -> bool {
        self.parts.job.as_ref().is_some_and(|job| job.is_blocking)
    }

    fn poll_job(&mut self, ui: &Ui) {
        if let Some(requests) = self.parts.job.as_ref().and_then(|job| job.poll(ui)) {
            self.parts.job = None;
            self.carry_out(ui, requests);
        }
        // A model with no skeleton can only be rigged.
        if std::mem::take(&mut self.is_new) && self.model.editor.document().skeleton().base().is_none() {
            self.carry_out(ui, vec![Request::ShowPanel("Bones")]);
        }
    }

    fn take_input(&mut self, ui: &mut Ui) {
        if ui.input(|input| input.viewport().close_requested()) && !self.is_closing && self.model.has_unsaved_work() {
            ui.send_viewport_cmd(ViewportCommand::CancelClose);
            self.parts.dialogs = vec![Box::new(Unsaved(Next::Close))];
        }
        if self.model.editor.is_recording() && !ui.input(|input| input.key_down(Key::N)) {
            self.run(Command::Record(false));
        }
        if !self.is_blocked() && self.parts.dialogs.is_empty() {
            self.lend(ui, |ui, cx, _| files::take_dropped_file(ui, cx));
        }
        // Each key sees what the one before it did.
        for event in ui.input(|input| input.events.clone()) {
            if matches!(event, Event::Key { .. } | Event::Copy | Event::Paste(_))
                && !self.is_blocked()
                && self.parts.dialogs.is_empty()
            {
                self.lend(ui, |ui, cx, parts| keys::handle(ui, cx, parts.inspector.panel(cx.editor), event));
            }
        }
        self.lend(ui, |ui, cx, parts| parts.inspector.panel(cx.editor).update(ui, cx));
    }

    /// Returns whether the camera is still moving.
    fn lay_out(&mut self, ui: &mut Ui, seconds: f32, paint: impl FnOnce(DrawList) -> Option<PaintCallback>) -> bool {
        let Preferences { recent, sheet, tree, .. } = self.preferences.clone();
        self.area(ui, Panel::top("menu").frame(theme::bar()), |ui, cx, _| menu::show(ui, cx, &recent));
        self.area(ui, Panel::bottom("status").frame(theme::bar()), |ui, cx, parts| {
            parts.status.show(ui, cx, parts.inspector.panel(cx.editor), parts.job.as_ref());
        });
        if self.model.editor.playground().is_none_or(|playground| playground.shows_model()) {
            self.area(ui, Panel::bottom("timeline").frame(theme::panel()), |ui, cx, _| timeline::show(ui, cx));
        }
        if self.parts.inspector.panel(&self.model.editor).has_drawer() {
            let drawer = Panel::bottom("drawer")
                .frame(theme::sheet())
                .resizable(true)
                .default_size(sheet)
                .size_range(80.0..=(0.6 * ui.available_height()).max(80.0));
            self.preferences.sheet =
                self.area(ui, drawer, |ui, cx, parts| parts.inspector.panel(cx.editor).drawer(ui, cx)).y;
        }
        if self.model.editor.playground().is_none() {
            let column = Panel::left("joints").frame(theme::panel()).default_size(tree).size_range(150.0..=420.0);
            self.preferences.tree = self.area(ui, column, |ui, cx, parts| parts.tree.show(ui, cx)).x;
        }
        let column = Panel::right("inspector").frame(theme::panel()).resizable(false).exact_size(INSPECTOR_WIDTH);
        self.area(ui, column, |ui, cx, parts| parts.inspector.show(ui, cx));
        let viewport = |ui: &mut Ui| {
            let response = ui.allocate_response(ui.available_size(), Sense::CLICK | Sense::DRAG);
            response.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, "Viewport"));
            self.lend(ui, |ui, cx, parts| {
                parts.viewport.handle_pointer(ui, cx, parts.inspector.panel(cx.editor), &response)
            });
            self.lend(ui, |ui, cx, parts| {
                parts.viewport.draw(ui, cx, parts.inspector.panel(cx.editor), (&response, seconds), paint)
            })
        };
        CentralPanel::default().frame(egui::Frame::NONE).show_inside(ui, viewport).inner
    }

    /// Shows one part along an edge, and returns its size in whole points.
    fn area(&mut self, ui: &mut Ui, panel: Panel, part: impl FnOnce(&mut Ui, &mut Context, &mut Parts)) -> egui::Vec2 {
        panel.show_inside(ui, |ui| self.lend(ui, part)).response.rect.size().round()
    }

    fn show_windows(&mut self, ui: &mut Ui) {
        if self.view.shows_problems && !ui.input(|input| input.pointer.any_down()) {
            self.model.update_problems();
        }
        self.lend(ui, |ui, cx, _| log::show(ui, cx));
        self.lend(ui, |ui, cx, _| problems::show(ui, cx));
        if self.is_blocked() {
            return;
        }
        self.lend(ui, |ui, cx, parts| {
            let (depth, Some(dialog)) = (parts.dialogs.len(), parts.dialogs.last_mut()) else { return };
            let modal = Modal::new(egui::Id::new(("dialog", depth, dialog.width().to_bits()))).frame(theme::dialog(ui));
            let shown = modal.show(ui, |ui| {
                ui.set_width(dialog.width());
                dialog.show(ui, cx)
            });
            if shown.inner || shown.should_close() {
                parts.dialogs.pop();
                ui.request_repaint();
            }
        });
    }

    /// Once a drag or a held key is over, auto-key keys what it did, in the same undo step.
    fn end_gesture(&mut self, ui: &Ui) {
        let is_in_gesture = ui.input(|input| input.pointer.any_down()) || keys::is_turning(ui);
        if !is_in_gesture
            && std::mem::take(&mut self.is_key_owed)
            && self.view.is_auto_keying
            && self.model.editor.has_unkeyed_edits()
        {
            self.model.editor.join_next();
            self.run(Command::Key);
        }
        self.model.editor.set_gesture(is_in_gesture);
    }

    fn work_in_background(&mut self, ui: &Ui) {
        let editor = &self.model.editor;
        if self.parts.job.is_none() && editor.owes_weights() {
            self.parts.job = Some(RunningJob::reweigh(ui, editor));
        }
        self.parts
            .export
            .take_if(|export| self.host.render_offscreen.is_none_or(|render| export.advance(ui, editor, render)));
        self.parts.fonts.update(ui, editor);
        self.keep_work(|recovery, model| recovery.keep(model, |wait| ui.request_repaint_after(wait)));
    }

    fn keep_work(&mut self, keep: impl FnOnce(&mut Recovery, &Model) -> Result<()>) {
        let Some(recovery) = &mut self.recovery else { return };
        if self.is_closing || !self.model.has_unsaved_work() {
            recovery.clear();
        } else if let Err(error) = keep(recovery, &self.model) {
            self.parts.status.complain(&error.within("unsaved work cannot be kept safe"));
        }
    }
}

/// Carrying out requests.
impl Workbench {
    /// Lends `part` a context, and then does what it asked for.
    fn lend<R>(&mut self, ui: &mut Ui, part: impl FnOnce(&mut Ui, &mut Context, &mut Parts) -> R) -> R {
        let mut cx = Context::new(&self.model, &self.view);
        let result = part(ui, &mut cx, &mut self.parts);
        self.carry_out(ui, cx.into_requests());
        result
    }

    /// The same, for a request that is met by making others.
    fn delegate(&mut self, ui: &Ui, part: impl FnOnce(&mut Context, &mut Parts)) {
        let mut cx = Context::new(&self.model, &self.view);
        part(&mut cx, &mut self.parts);
        self.carry_out(ui, cx.into_requests());
    }

    fn carry_out(&mut self, ui: &Ui, requests: Vec<Request>) {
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
            Request::Run(command) => return self.run(command),
            Request::Paste(text) => {
                let outcome = self.model.editor.paste(&text);
                self.is_key_owed |= outcome.is_ok();
                return self.report(outcome);
            }
            Request::IfRevision(revision) => return self.model.editor.revision() == revision,
            Request::Work(work) => self.delegate(ui, |cx, _| jobs::start_work(cx, work)),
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
            Request::AskForPath(purpose) => {
                let system_dialog = self.host.system_dialog;
                self.delegate(ui, |cx, _| files::ask_for_path(cx, purpose, system_dialog));
            }
            Request::UsePath(Purpose::ForDialog(_), path) => {
                self.parts.dialogs.last_mut().into_iter().for_each(|dialog| dialog.take_path(path.clone()))
            }
            Request::UsePath(Purpose::ForPanel(_) | Purpose::MoveFolder, path) => {
                self.delegate(ui, |cx, parts| parts.inspector.panel(cx.editor).take_path(cx, path));
            }
            Request::UsePath(Purpose::Film(_), path) => self.delegate(ui, |cx, parts| {
                parts.export = Export::start(cx, path).map_err(|error| cx.send(Request::Complain(error))).ok();
            }),
            Request::UsePath(purpose, path) => self.delegate(ui, |cx, _| files::use_path(cx, purpose, path)),
            Request::ForgetSystemDialog => self.host.system_dialog = None,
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
    fn run(&mut self, command: Command) -> bool {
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
        let ViewState { options, shows_log, output, fps, snaps, .. } = self.view;
        self.view = ViewState { fps, snaps, options, shows_log, output, ..ViewState::new(&model.editor) };
        model.path.iter().for_each(|path| self.preferences.note(path));
        (self.model, self.parts, self.is_new, self.is_key_owed) = (model, Parts::default(), true, false);
        self.recovery.iter_mut().zip(shelf).for_each(|(recovery, shelf)| recovery.adopt(shelf));
    }
}

#[cfg(test)]
impl Workbench {
    pub(super) fn context(&self) -> Context<'_> {
        Context::new(&self.model, &self.view)
    }

    pub(super) fn has_job(&self) -> bool {
        self.parts.job.is_some()
    }

    pub(super) fn has_dialog(&self) -> bool {
        !self.parts.dialogs.is_empty()
    }

    pub(super) fn is_closing(&self) -> bool {
        self.is_closing
    }
}
