//! The panels, keys and pointer. They know no window or GL, so they are tested with no screen.

mod animate_panel;
mod borrow;
mod dialogs;
mod dope_sheet;
mod export;
mod files;
mod gizmo;
mod jobs;
mod keys;
mod log;
mod menu;
mod physics_panel;
mod playground;
mod pointer;
mod pose_panel;
mod problems;
mod recovery;
mod rig_panel;
mod springs_panel;
mod status;
#[cfg(test)]
mod tests;
mod theme;
mod timeline;
mod tree;
mod viewport;
mod walk_panel;
mod widgets;

use std::any::Any;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{CentralPanel, Panel, Ui};

pub(crate) use files::MODEL_ENDINGS;

use crate::editor::Filing;
use crate::editor::{Command, Done, Editor, Work};
use crate::error::plain;
use crate::formats::Opened;
use crate::formats::preferences::Preferences;
use crate::view::DrawList;

/// What the right-hand panel shows, and so what the pointer does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Tab {
    Pose,
    Animate,
    Physics,
    Rig,
    Springs,
    Walk,
}

const TABS: [(Tab, &str); 6] = [
    (Tab::Pose, "Pose"),
    (Tab::Animate, "Animate"),
    (Tab::Physics, "Physics"),
    (Tab::Rig, "Rig"),
    (Tab::Springs, "Springs"),
    (Tab::Walk, "Walk"),
];

/// Blocks until the user has chosen a file. It is given a folder, and for saving a name.
type SystemDialog = fn(&Path, Option<&str>) -> Option<PathBuf>;

/// What only a real window can do.
#[derive(Default, Clone, Copy)]
pub(crate) struct Host {
    pub system_dialog: Option<SystemDialog>,
    pub photograph: Option<fn(&DrawList, glam::UVec2) -> image::RgbaImage>,
}

/// The open model and everything round it.
pub(crate) struct Workbench {
    editor: Editor,
    path: Option<PathBuf>,
    tab: Tab,
    view: viewport::View,
    tree: tree::Tree,
    physics: physics_panel::Choices,
    rig: rig_panel::Choices,
    toys: playground::Choices,
    walk: walk_panel::Choices,
    message: Option<status::Message>,
    /// What had to be guessed or left out when the model was opened or rigged.
    notes: Vec<String>,
    problems: problems::Problems,
    dialog: Option<dialogs::Dialog>,
    job: Option<jobs::Job>,
    is_closing: bool,
    /// Whether anything moved in the last frame. Time spent idle must not be played.
    was_moving: bool,
    /// Whether the pose has been changed, and auto-key has yet to key it.
    is_key_owed: bool,
    animate: animate_panel::Choices,
    sheet: dope_sheet::Sheet,
    shows_log: bool,
    export: Option<export::Export>,
    recovery: Option<recovery::Recovery>,
    pub host: Host,
    pub preferences: Preferences,
}

impl Workbench {
    pub fn new(opened: Opened, path: Option<PathBuf>) -> Self {
        let unnamed = if opened.document.parts.is_empty() { Filing::New } else { Filing::Mannequin };
        let mut editor = Editor::new(opened.document);
        editor.log.note(&path.clone().map_or(unnamed, Filing::Open));
        let mut made = Self {
            view: viewport::View::new(&editor),
            problems: problems::Problems { is_shown: false, found: (editor.revision(), editor.document().problems()) },
            editor,
            path,
            tab: Tab::Pose,
            tree: tree::Tree::default(),
            physics: physics_panel::Choices::default(),
            rig: rig_panel::Choices::default(),
            toys: playground::Choices::default(),
            walk: walk_panel::Choices::default(),
            message: None,
            notes: opened.warnings,
            dialog: None,
            job: None,
            is_closing: false,
            was_moving: false,
            is_key_owed: false,
            animate: animate_panel::Choices::default(),
            sheet: dope_sheet::Sheet::default(),
            shows_log: false,
            export: None,
            recovery: None,
            host: Host::default(),
            preferences: Preferences::default(),
        };
        made.suit_tab();
        made
    }

    /// Notes in the log that the model was opened with this skeleton.
    pub fn note_skeleton(&mut self, path: PathBuf) {
        self.run(Command::Work(Work::TakeSkeleton(path), Done(Some(Box::new(self.editor.document().clone())))));
    }

    /// Puts another model in this window.
    fn replace_with(&mut self, new: Self) {
        let old = std::mem::replace(self, new);
        (self.host, self.view.options, self.recovery, self.shows_log) =
            (old.host, old.view.options, old.recovery, old.shows_log);
        self.preferences = old.preferences;
        self.path.iter().for_each(|path| self.preferences.note(path));
    }

    fn name(&self) -> String {
        let unnamed = if self.editor.document().source.is_some() { "mannequin" } else { "untitled" };
        self.path.as_deref().and_then(Path::file_name).map_or(unnamed.into(), |name| plain(&name.to_string_lossy()))
    }

    pub fn title(&self) -> String {
        let mode = if self.editor.session().is_some() { " (ragdoll)" } else { "" };
        format!("{}{}{mode} - Sinew", self.name(), if self.editor.is_unsaved() { "*" } else { "" })
    }

    /// A model with no skeleton can only be rigged.
    fn suit_tab(&mut self) {
        self.tab = if self.editor.document().skeleton().base().is_none() { Tab::Rig } else { Tab::Pose };
    }

    /// Applies a command, and shows what it has to say. Returns whether it worked.
    fn run(&mut self, command: Command) -> bool {
        use Command::{Drag, MirrorPose, Reach, ResetJoint, SetAngles, SetShift, Turn};
        self.is_key_owed |= matches!(
            command,
            SetAngles(..) | Turn(..) | SetShift(_) | Reach(..) | Drag(..) | MirrorPose | ResetJoint(_)
        );
        let outcome = self.editor.apply(command);
        self.report(outcome)
    }

    fn report(&mut self, outcome: crate::error::Result<Option<String>>) -> bool {
        match &outcome {
            Ok(Some(note)) => self.tell(note),
            Ok(None) => {}
            Err(error) => self.complain(error),
        }
        outcome.is_ok()
    }

    /// One frame. `paint` turns the viewport's draw list into the window's kind of paint callback.
    pub fn show(&mut self, ui: &mut Ui, paint: impl FnOnce(DrawList) -> Option<Arc<dyn Any + Send + Sync>>) {
        theme::apply(ui);
        let seconds = if self.was_moving { ui.input(|input| input.unstable_dt).min(0.25) } else { 0.0 };
        self.editor.set_gesture(
            ui.input(|input| input.pointer.any_down() || input.pointer.any_released()) || keys::is_turning(ui),
        );
        self.poll_job(ui);
        self.take_dropped_file(ui);
        self.guard_closing(ui);
        if self.dialog.is_none() && !self.is_blocked() {
            self.handle_keys(ui);
            self.steer_by_keys(ui);
        }
        self.editor.tick(seconds);

        Panel::top("menu").frame(theme::bar()).show_inside(ui, |ui| self.menu(ui));
        Panel::bottom("status").frame(theme::bar()).show_inside(ui, |ui| self.status_line(ui));
        let is_playground = self.editor.playground().is_some();
        if self.editor.playground().is_none_or(|playground| playground.shows_model()) {
            Panel::bottom("timeline").frame(theme::panel()).show_inside(ui, |ui| self.timeline(ui));
        }
        if self.tab == Tab::Animate && !is_playground {
            let sheet = Panel::bottom("sheet")
                .frame(theme::sheet())
                .resizable(true)
                .default_size(self.preferences.sheet)
                .size_range(80.0..=480.0);
            self.preferences.sheet = sheet.show_inside(ui, |ui| self.dope_sheet(ui)).response.rect.height().round();
        }
        if !is_playground {
            let tree = Panel::left("joints")
                .frame(theme::panel())
                .default_size(self.preferences.tree)
                .size_range(150.0..=420.0);
            self.preferences.tree = tree.show_inside(ui, |ui| self.joint_tree(ui)).response.rect.width().round();
        }
        Panel::right("inspector")
            .frame(theme::panel())
            .resizable(false)
            .exact_size(324.0)
            .show_inside(ui, |ui| self.inspector(ui));
        let is_following = CentralPanel::default()
            .frame(egui::Frame::NONE)
            .show_inside(ui, |ui| self.viewport(ui, seconds, paint))
            .inner;
        self.log_window(ui);
        self.problems_window(ui);
        self.show_dialog(ui);
        let is_in_gesture = ui.input(|input| input.pointer.any_down()) || keys::is_turning(ui);
        if !is_in_gesture
            && std::mem::take(&mut self.is_key_owed)
            && self.animate.is_auto_keying
            && self.editor.has_unkeyed_edits()
        {
            self.editor.join_next();
            self.run(Command::Key);
        }
        self.editor.set_gesture(is_in_gesture);
        self.start_owed_weights(ui);
        self.draw_export(ui);
        self.keep_work(ui);
        self.was_moving = self.editor.tick(0.0) || is_following;
        if self.was_moving {
            ui.request_repaint();
        }
    }

    fn set_tab(&mut self, tab: Tab) {
        self.tab = tab;
        // Joints are placed on the mesh at rest.
        if tab == Tab::Rig {
            self.run(Command::Ragdoll(false));
            self.run(Command::Play(false));
        }
    }

    fn inspector(&mut self, ui: &mut Ui) {
        if self.editor.playground().is_some() {
            return self.playground_panel(ui);
        }
        let mut tab = self.tab;
        let rows = |ui: &mut Ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            TABS.chunks(3).fold(false, |is_pressed, row| widgets::segments(ui, &mut tab, row) | is_pressed)
        };
        if ui.scope(rows).inner {
            self.set_tab(tab);
        }
        egui::ScrollArea::vertical().id_salt(self.tab as u8).auto_shrink(false).show(ui, |ui| match self.tab {
            Tab::Pose => self.pose_panel(ui),
            Tab::Animate => self.animate_panel(ui),
            Tab::Physics => self.physics_panel(ui),
            Tab::Rig => self.rig_panel(ui),
            Tab::Springs => self.springs_panel(ui),
            Tab::Walk => self.walk_panel(ui),
        });
    }
}
