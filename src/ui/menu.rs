//! The menu bar.

use egui::{Button, MenuBar, Ui};

use super::dialogs::Dialog;
use super::files::{Next, Purpose};
use super::viewport::{COLOURINGS, SKINNINGS};
use super::{Tab, Workbench};
use crate::editor::{Command, Play, Toy};
use crate::error::plain;
use crate::formats::film::FilmKind;

fn item(ui: &mut Ui, label: &str, keys: &str, is_enabled: bool) -> bool {
    ui.add_enabled(is_enabled, Button::new(label).shortcut_text(keys)).clicked()
}

impl Workbench {
    pub(super) fn menu(&mut self, ui: &mut Ui) {
        MenuBar::new().ui(ui, |ui| {
            ui.spacing_mut().button_padding.x = 8.0;
            ui.menu_button("File", |ui| self.file_menu(ui));
            ui.menu_button("Edit", |ui| self.edit_menu(ui));
            ui.menu_button("View", |ui| self.view_menu(ui));
            ui.menu_button("Scenes", |ui| self.scenes_menu(ui));
            ui.menu_button("Help", |ui| {
                if item(ui, "Keys", "F1", true) {
                    self.dialog = Some(Dialog::Keys);
                }
                ui.weak(concat!("Sinew ", env!("CARGO_PKG_VERSION")));
            });
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                ui.weak(format!("{}{}", self.name(), if self.editor.is_unsaved() { " (unsaved)" } else { "" }));
            });
        });
    }

    fn file_menu(&mut self, ui: &mut Ui) {
        let (has_mesh, has_joints) =
            (!self.editor.document().parts().is_empty(), self.editor.document().skeleton().base().is_some());
        let starts = [
            ("Open…", "Ctrl+O", Next::AskToOpen),
            ("Open a typed path…", "", Next::TypeToOpen),
            ("Mannequin", "", Next::Mannequin),
            ("New stick figure", "", Next::Empty),
        ];
        for (label, keys, next) in starts {
            if item(ui, label, keys, true) {
                self.leave(ui, next);
            }
        }
        ui.add_enabled_ui(!self.preferences.recent.is_empty(), |ui| {
            ui.menu_button("Open recent", |ui| {
                for path in self.preferences.recent.clone() {
                    let name = plain(&path.file_name().unwrap_or_default().to_string_lossy());
                    if ui.button(name).on_hover_text(plain(&path.to_string_lossy())).clicked() {
                        self.leave(ui, Next::Open(path));
                    }
                }
            })
        });
        if item(ui, "Take a skeleton from…", "", has_mesh) {
            self.ask_for_path(ui, Purpose::Skeleton);
        }
        if item(ui, "Borrow a clip from…", "", has_joints) {
            self.ask_for_path(ui, Purpose::Motion);
        }
        ui.separator();
        let has_clip = self.editor.clip().is_some();
        if item(ui, "Save", "Ctrl+S", true) {
            self.save(ui, None);
        }
        let saves = [
            ("Save as…", "Ctrl+Shift+S", true, Purpose::Save(None)),
            ("Export the skeleton…", "", has_joints, Purpose::ExportSkeleton),
            ("Export the posed mesh…", "", has_mesh, Purpose::ExportPose),
            ("Export the clip as BVH…", "", has_clip, Purpose::ExportClip),
            ("Export the clip as a GIF…", "", has_clip, Purpose::Film(FilmKind::Gif)),
            ("Export it as numbered PNGs…", "", has_clip, Purpose::Film(FilmKind::Sequence)),
            ("Export a contact sheet…", "", has_clip, Purpose::Film(FilmKind::Sheet)),
        ];
        for (label, keys, is_enabled, purpose) in saves {
            if item(ui, label, keys, is_enabled) {
                self.ask_for_path(ui, purpose);
            }
        }
        ui.separator();
        if item(ui, "Quit", "Ctrl+Q", true) {
            self.leave(ui, Next::Close);
        }
    }

    fn edit_menu(&mut self, ui: &mut Ui) {
        let (editor, clip) = (&self.editor, self.editor.clock().clip);
        let entries = [
            ("Undo", "Ctrl+Z", editor.can_undo().then_some(Command::Undo)),
            ("Redo", "Ctrl+Shift+Z", editor.can_redo().then_some(Command::Redo)),
            ("Reset the joint", "Backspace", editor.selected().map(Command::ResetJoint)),
            ("Reset the pose", "Shift+Backspace", editor.has_unkeyed_edits().then_some(Command::ResetPose)),
            ("Mirror the pose", "M", Some(Command::MirrorPose)),
            ("Key the pose", "K", Some(Command::Key)),
            ("Key it in a new clip", "", Some(Command::KeyInNewClip("clip".into()))),
            ("Delete the clip", "", clip.map(|_| Command::DeleteClip)),
            ("Infer all limits again", "", Some(Command::InferLimits(None))),
        ];
        for (at, (label, keys, command)) in entries.into_iter().enumerate() {
            if matches!(at, 2 | 5 | 8) {
                ui.separator();
            }
            if let Some(command) = command.clone().filter(|_| item(ui, label, keys, true)) {
                self.run(command);
            } else if command.is_none() {
                item(ui, label, keys, false);
            }
        }
        ui.separator();
        for (label, keys, is_clip) in [("Copy the pose", "Ctrl+C", false), ("Copy the clip", "Ctrl+Shift+C", true)] {
            if item(ui, label, keys, !is_clip || clip.is_some()) {
                self.copy(ui, is_clip);
            }
        }
        if item(ui, "Paste", "Ctrl+V", true) {
            ui.send_viewport_cmd(egui::ViewportCommand::RequestPaste);
        }
    }

    fn scenes_menu(&mut self, ui: &mut Ui) {
        for (toy, label) in Toy::ALL {
            if item(ui, label, "", true) {
                self.open_playground(Some(toy));
            }
        }
        if item(ui, "Game of tag", "", true) {
            self.start_tag();
        }
        if item(ui, "Crowd of 500", "", self.editor.anatomy().is_some()) {
            self.run(Command::Toy(Play::Open(None)));
            if self.run(Command::Crowd(500)) {
                let (bounds, camera) = (self.editor.rest_bounds(), &mut self.view.camera);
                (camera.target, camera.distance, camera.pitch) = (bounds.centre(), 26.0 * bounds.size(), 0.4);
                (self.tab, self.view.is_following) = (Tab::Physics, false);
            }
        }
        ui.separator();
        if item(ui, "Back to the model", "", self.editor.playground().is_some()) {
            self.open_playground(None);
        }
    }

    fn view_menu(&mut self, ui: &mut Ui) {
        let options = &mut self.view.options;
        ui.checkbox(&mut options.shows_skeleton, "Show the skeleton");
        ui.checkbox(&mut options.shows_wireframe, "Show the wireframe");
        ui.checkbox(&mut options.shows_bodies, "Show the ragdoll's bodies");
        ui.checkbox(&mut self.shows_log, "Show the log");
        ui.checkbox(&mut self.problems.is_shown, "Show what is wrong with the rig");
        ui.separator();
        COLOURINGS
            .into_iter()
            .for_each(|(colouring, label)| drop(ui.radio_value(&mut options.colouring, colouring, label)));
        ui.separator();
        SKINNINGS
            .into_iter()
            .for_each(|(skinning, label)| drop(ui.radio_value(&mut options.skinning, skinning, label)));
        ui.separator();
        for (label, keys, is_selection) in [("Frame the selection", "F", true), ("Frame everything", "Home", false)] {
            if item(ui, label, keys, true) {
                self.view.frame(is_selection);
            }
        }
    }
}
