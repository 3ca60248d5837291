//! The window's contents: it owns the editor, lays out the parts, and carries out what they ask for.

mod requests;

use std::path::PathBuf;
use std::sync::Arc;

use egui::{CentralPanel, Event, Key, Modal, Panel, Sense, Ui, ViewportCommand, WidgetInfo, WidgetType};

use super::context::{Context, Dialog, Request};
use super::dialogs::{Recover, Unsaved};
use super::files;
use super::fonts::Fonts;
use super::host::Host;
use super::inspector::Inspector;
use super::jobs::RunningJob;
use super::model::Model;
use super::purpose::{Next, Purpose};
use super::recovery::Recovery;
use super::status::Status;
use super::tree::Tree;
use super::view_state::ViewState;
use super::viewport::Viewport;
use super::{keys, log, menu, problems, theme, timeline};
use crate::editor::{Command, Done, Filing, Work};
use crate::error::Result;
use crate::formats::Opened;
use crate::formats::preferences::Preferences;
use crate::formats::recovery::Shelf;
use crate::platform::IS_WEB;

/// A longer frame is played as this many seconds.
const MAX_FRAME_SECONDS: f32 = 0.25;
/// In points.
const INSPECTOR_WIDTH: f32 = 324.0;
/// A panel's side takes this share of the width that the inspector leaves.
const SIDE_SHARE: f32 = 0.62;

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
    /// What the page is asking for, with the count of changes then, and the files that it has been given: those that were asked for, or a drop.
    awaited: Option<(Purpose, u64)>,
    offered: Vec<(Vec<PathBuf>, bool)>,
    pub host: Host,
    pub preferences: Preferences,
}

/// For the window.
impl Workbench {
    pub fn new(opened: Opened, path: Option<PathBuf>) -> Self {
        let unnamed = if opened.document.parts.is_empty() { Filing::New } else { Filing::Mannequin };
        let model = Model::new(opened, path.map_or(unnamed, Filing::Open));
        let (parts, recovery, is_closing, was_moving, is_key_owed, awaited, offered, host, preferences) =
            Default::default();
        let view = ViewState::new(&model.editor);
        Self {
            model,
            view,
            parts,
            recovery,
            is_closing,
            is_new: true,
            was_moving,
            is_key_owed,
            awaited,
            offered,
            host,
            preferences,
        }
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

    /// One frame.
    pub fn show(&mut self, ui: &mut Ui) {
        theme::apply(ui);
        let seconds = if self.was_moving { ui.input(|input| input.unstable_dt).min(MAX_FRAME_SECONDS) } else { 0.0 };
        self.model.editor.set_gesture(
            ui.input(|input| input.pointer.any_down() || input.pointer.any_released()) || keys::is_turning(ui),
        );
        self.poll_job(ui);
        self.take_input(ui);
        self.model.editor.tick(seconds);
        let is_camera_moving = self.lay_out(ui, seconds);
        self.show_windows(ui);
        self.end_gesture(ui);
        self.work_in_background(ui);
        self.was_moving = self.model.editor.tick(0.0) || is_camera_moving;
        if self.was_moving {
            ui.request_repaint();
        }
    }
}

/// For a page.
#[cfg(target_family = "wasm")]
impl Workbench {
    pub fn offer(&mut self, paths: Vec<PathBuf>, is_asked_for: bool) {
        self.offered.push((paths, is_asked_for));
    }

    pub fn path(&self) -> Option<&std::path::Path> {
        self.model.path.as_deref()
    }

    pub fn has_unsaved_work(&self) -> bool {
        self.model.has_unsaved_work()
    }

    /// Whether more files may yet be written for what the user last asked.
    pub fn is_busy(&self) -> bool {
        self.is_blocked() || !self.parts.dialogs.is_empty()
    }

    pub fn complain(&mut self, error: &crate::error::Error) {
        self.parts.status.complain(error);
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
        if std::mem::take(&mut self.is_new) {
            self.delegate(ui, |cx, parts| parts.inspector.panel(cx.editor).enter(cx));
            // A model with no skeleton can only be rigged.
            let document = self.model.editor.document();
            if document.skeleton().base().is_none() {
                let panel = if document.parts().is_empty() { "Bones" } else { "Check" };
                self.carry_out(ui, vec![Request::ShowPanel(panel)]);
            }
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
        self.take_files(ui);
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

    fn take_files(&mut self, ui: &Ui) {
        let dropped = ui.input(|input| input.raw.dropped_files.iter().filter_map(|file| file.path.clone()).collect());
        for (paths, is_asked_for) in std::mem::take(&mut self.offered).into_iter().chain([(dropped, false)]) {
            // A sample may take a while to come. If work has been done meanwhile, it is as if it had been dropped.
            let (awaited, changes) = (self.awaited.take_if(|_| is_asked_for), self.model.editor.changes());
            if let Some((purpose, _)) = awaited.filter(|awaited| awaited.1 == changes && !self.is_blocked()) {
                self.carry_out(
                    ui,
                    files::main_file(paths).map(|path| Request::UsePath(purpose, path)).into_iter().collect(),
                );
            } else if !paths.is_empty() && !self.is_blocked() && self.parts.dialogs.is_empty() {
                self.delegate(ui, |cx, parts| {
                    if !parts.inspector.panel(cx.editor).take_drop(cx, &paths) {
                        files::take_drop(cx, paths);
                    }
                });
            }
        }
    }

    /// Returns whether the camera is still moving.
    fn lay_out(&mut self, ui: &mut Ui, seconds: f32) -> bool {
        let Preferences { recent, sheet, tree, .. } = self.preferences.clone();
        self.area(ui, Panel::top("menu").frame(theme::bar()), |ui, cx, parts| {
            // A page forgets the files that it was given.
            menu::show(
                ui,
                cx,
                if IS_WEB { &[] } else { &recent },
                [parts.inspector.label(), parts.inspector.last_edited()],
            );
        });
        self.area(ui, Panel::bottom("status").frame(theme::bar()), |ui, cx, parts| {
            parts.status.show(ui, cx, parts.inspector.panel(cx.editor), parts.job.as_ref());
        });
        if self.model.editor.playground().is_none_or(|playground| playground.shows_model())
            && self.parts.inspector.panel(&self.model.editor).has_timeline()
        {
            self.area(ui, Panel::bottom("timeline").frame(theme::panel()), |ui, cx, parts| {
                timeline::show(ui, cx, !parts.inspector.panel(cx.editor).has_drawer())
            });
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
        if self.model.editor.playground().is_none() && !self.parts.inspector.is_guided(&self.model.editor) {
            let column = Panel::left("joints").frame(theme::panel()).default_size(tree).size_range(150.0..=420.0);
            self.preferences.tree = self.area(ui, column, |ui, cx, parts| parts.tree.show(ui, cx)).x;
        }
        let column = Panel::right("inspector").frame(theme::panel()).resizable(false).exact_size(INSPECTOR_WIDTH);
        self.area(ui, column, |ui, cx, parts| parts.inspector.show(ui, cx));
        if self.parts.inspector.panel(&self.model.editor).has_side() {
            let side = Panel::left("side")
                .frame(theme::panel())
                .resizable(false)
                .exact_size((SIDE_SHARE * ui.available_width()).round());
            self.area(ui, side, |ui, cx, parts| parts.inspector.panel(cx.editor).side(ui, cx));
        }
        let viewport = |ui: &mut Ui| {
            let response = ui.allocate_response(ui.available_size(), Sense::CLICK | Sense::DRAG);
            response.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, "Viewport"));
            self.lend(ui, |ui, cx, parts| {
                parts.viewport.handle_pointer(ui, cx, parts.inspector.panel(cx.editor), &response)
            });
            self.lend(ui, |ui, cx, parts| {
                parts.viewport.draw(ui, cx, parts.inspector.panel(cx.editor), (&response, seconds))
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
