//! The menu bar.

use std::path::PathBuf;

use egui::{Button, MenuBar, Ui};

use super::context::{Context, Request};
use super::dialogs::KeyList;
use super::purpose::{Next, Purpose};
use super::view_state::{COLOURINGS, SKINNINGS};
use super::{actions, guide};
use crate::editor::{Command, Play, Toy};
use crate::error::plain;
use crate::formats::Sample;
use crate::formats::film::FilmKind;
use crate::platform::IS_WEB;

fn item(ui: &mut Ui, label: &str, keys: &str, is_enabled: bool) -> bool {
    ui.add_enabled(is_enabled, Button::new(label).shortcut_text(keys)).clicked()
}

fn radios<T: PartialEq + Copy>(ui: &mut Ui, value: &mut T, choices: &[(T, &str)]) {
    choices.iter().for_each(|&(choice, label)| _ = ui.radio_value(value, choice, label));
}

pub(super) fn show(ui: &mut Ui, cx: &mut Context, recent: &[PathBuf], panels: [&'static str; 2]) {
    MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 8.0;
        ui.menu_button("File", |ui| file_menu(ui, cx, recent));
        ui.menu_button("Edit", |ui| edit_menu(ui, cx));
        ui.menu_button("View", |ui| view_menu(ui, cx));
        ui.menu_button("Extras", |ui| extras_menu(ui, cx));
        ui.menu_button("Help", |ui| {
            if item(ui, "Keys", "?", true) {
                cx.open(KeyList);
            }
            ui.weak(concat!("Sinew ", env!("CARGO_PKG_VERSION")));
        });
        guide::bar(ui, cx, panels);
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            ui.add(
                egui::Label::new(
                    egui::RichText::new(format!(
                        "{}{}",
                        cx.model.name(),
                        if cx.editor.is_unsaved() { " (unsaved)" } else { "" }
                    ))
                    .weak(),
                )
                .truncate(),
            );
        });
    });
}

fn file_menu(ui: &mut Ui, cx: &mut Context, recent: &[PathBuf]) {
    let (has_mesh, has_joints) =
        (!cx.editor.document().parts().is_empty(), cx.editor.document().skeleton().base().is_some());
    let starts = [
        ("Open…", "Ctrl+O", Next::AskToOpen),
        ("Open a folder…", "", Next::AskForFolder),
        ("Open a typed path…", "", Next::TypeToOpen),
        ("Mannequin", "", Next::Sample(Sample::Mannequin)),
        ("New stick figure", "", Next::Empty),
    ];
    for (label, keys, next) in starts.into_iter().filter(|own| !(IS_WEB && matches!(own.2, Next::TypeToOpen))) {
        if item(ui, label, keys, true) {
            cx.send(Request::Leave(next));
        }
    }
    if !recent.is_empty() {
        ui.menu_button("Open recent", |ui| {
            for path in recent.iter().cloned() {
                let name = plain(&path.file_name().unwrap_or_default().to_string_lossy());
                if ui.button(name).on_hover_text(plain(&path.to_string_lossy())).clicked() {
                    cx.send(Request::Leave(Next::Open(path)));
                }
            }
        });
    }
    if item(ui, "Take a skeleton from…", "", has_mesh) {
        cx.ask_for_path(Purpose::Skeleton);
    }
    for (label, purpose) in
        [("Retarget clips from a file…", Purpose::Motion), ("Retarget clips from a folder…", Purpose::MotionFolder)]
    {
        if item(ui, label, "", has_joints) {
            cx.ask_for_path(purpose);
        }
    }
    ui.separator();
    let has_clip = cx.editor.clip().is_some();
    if item(ui, "Save", "Ctrl+S", true) {
        cx.send(Request::Save(None));
    }
    if item(ui, "Save as…", "Ctrl+Shift+S", true) {
        cx.ask_for_path(Purpose::Save(None));
    }
    if item(ui, "Export for an engine…", "", has_joints) {
        cx.show_panel("Export");
    }
    let saves = [
        ("Export the skeleton…", "", has_joints, Purpose::ExportSkeleton),
        ("Export the posed mesh…", "", has_mesh, Purpose::ExportPose),
        ("Export the clip as BVH…", "", has_clip, Purpose::ExportClip),
        ("Export the clip as a GIF…", "", has_clip, Purpose::Film(FilmKind::Gif)),
        ("Export it as numbered PNGs…", "", has_clip, Purpose::Film(FilmKind::Sequence)),
        ("Export a contact sheet…", "", has_clip, Purpose::Film(FilmKind::Sheet)),
    ];
    for (label, keys, is_enabled, purpose) in saves {
        if item(ui, label, keys, is_enabled) {
            cx.ask_for_path(purpose);
        }
    }
    if IS_WEB {
        return;
    }
    ui.separator();
    if item(ui, "Quit", "Ctrl+Q", true) {
        cx.send(Request::Leave(Next::Close));
    }
}

fn edit_menu(ui: &mut Ui, cx: &mut Context) {
    let (editor, clip) = (&cx.editor, cx.editor.clock().clip);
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
            cx.run(command);
        } else if command.is_none() {
            item(ui, label, keys, false);
        }
    }
    ui.separator();
    for (label, keys, is_clip) in [("Copy the pose", "Ctrl+C", false), ("Copy the clip", "Ctrl+Shift+C", true)] {
        if item(ui, label, keys, !is_clip || clip.is_some()) {
            actions::copy(ui, cx, is_clip);
        }
    }
    // A page may read the clipboard only when its keys are pressed.
    if item(ui, "Paste", "Ctrl+V", !IS_WEB) {
        ui.send_viewport_cmd(egui::ViewportCommand::RequestPaste);
    }
}

fn extras_menu(ui: &mut Ui, cx: &mut Context) {
    for (toy, label) in Toy::ALL {
        if item(ui, label, "", true) {
            actions::open_playground(cx, Some(toy));
        }
    }
    if item(ui, "Game of tag", "", true) {
        actions::start_tag(cx);
    }
    if item(ui, "Let it learn to walk", "", cx.editor.ragdoll_bodies().is_some()) {
        cx.run(Command::Toy(Play::Open(None)));
        cx.show_panel("Evolve");
    }
    if item(ui, "Crowd of 500", "", cx.editor.ragdoll_bodies().is_some()) {
        cx.run(Command::Toy(Play::Open(None)));
        cx.run(Command::Crowd(500));
        let bounds = cx.editor.rest_bounds();
        cx.adjust(move |view| {
            (view.camera.target, view.camera.distance, view.camera.pitch) =
                (bounds.centre(), 26.0 * bounds.size(), 0.4);
            view.is_following = false;
        });
        cx.show_panel("Physics");
    }
    ui.separator();
    if item(ui, "Back to the model", "", cx.editor.playground().is_some()) {
        actions::open_playground(cx, None);
    }
}

fn view_menu(ui: &mut Ui, cx: &mut Context) {
    cx.checkbox(ui, |view| &mut view.options.shows_skeleton, "Show the skeleton");
    cx.checkbox(ui, |view| &mut view.options.shows_helpers, "Show helpers and leaf bones");
    cx.checkbox(ui, |view| &mut view.options.shows_wireframe, "Show the wireframe");
    cx.checkbox(ui, |view| &mut view.options.shows_bodies, "Show the ragdoll's bodies");
    cx.checkbox(ui, |view| &mut view.shows_log, "Show the log");
    cx.checkbox(ui, |view| &mut view.shows_problems, "Show what is wrong with the rig");
    ui.separator();
    cx.bind(|view| &mut view.options.colouring, |value| radios(ui, value, &COLOURINGS));
    ui.separator();
    cx.bind(|view| &mut view.options.skinning, |value| radios(ui, value, &SKINNINGS));
    ui.separator();
    ui.menu_button("Look from", |ui| {
        for (label, keys, direction) in actions::VIEWS {
            if item(ui, label, if IS_WEB && keys.starts_with("Ctrl") { "" } else { keys }, true) {
                actions::look_from(cx, direction);
            }
        }
    });
    cx.checkbox(ui, |view| &mut view.camera.is_orthographic, "Orthographic");
    cx.checkbox(ui, |view| &mut view.is_following, "Follow the figure");
    if item(ui, "Reset the view", "0", true) {
        actions::reset_view(cx);
    }
    for (label, keys, is_selection) in [("Frame the selection", "F", true), ("Frame everything", "Home", false)] {
        if item(ui, label, keys, true) {
            cx.frame(is_selection);
        }
    }
}
