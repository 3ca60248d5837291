//! Saving, and writing for other programs.

use egui::Ui;

use crate::formats::film::FilmKind;
use crate::ui::context::{Context, Request};
use crate::ui::panel::Panel;
use crate::ui::purpose::Purpose;
use crate::ui::widgets::{buttons, heading, hint, main_button};

#[derive(Default)]
pub(super) struct ExportPanel;

fn offer<const N: usize>(ui: &mut Ui, cx: &mut Context, entries: [(&str, &str, bool, Purpose); N]) {
    if let Some(pressed) = buttons(ui, &entries.each_ref().map(|entry| (entry.0, entry.1, entry.2))) {
        cx.ask_for_path(entries[pressed].3.clone());
    }
}

impl Panel for ExportPanel {
    fn show(&mut self, ui: &mut Ui, cx: &mut Context) {
        let (document, has_clip) = (cx.editor.document(), cx.editor.clip().is_some());
        let (has_joints, has_mesh) = (document.skeleton().base().is_some(), !document.parts().is_empty());
        heading(ui, "For any engine");
        hint(
            ui,
            "A glTF with the model and all its clips. Layers and pins stay editable, and engines see them merged.",
        );
        if main_button(ui, "Save the glTF").on_hover_text("Ctrl+S").clicked() {
            cx.send(Request::Save(None));
        }
        offer(
            ui,
            cx,
            [
                ("Another name…", "Ctrl+Shift+S", true, Purpose::Save(None)),
                ("Godot scene…", "With a live ragdoll", has_joints, Purpose::ExportScene),
            ],
        );
        offer(ui, cx, [("Runtime data…", "For a Rust game, with sinew-runtime", has_joints, Purpose::ExportRagdoll)]);
        heading(ui, "The chosen clip");
        offer(
            ui,
            cx,
            [
                ("BVH…", "The skeleton and this motion", has_clip, Purpose::ExportClip),
                ("Move…", "A file that plays it on other bodies", has_clip, Purpose::ExportMove),
            ],
        );
        offer(
            ui,
            cx,
            [
                ("GIF…", "From this camera", has_clip, Purpose::Film(FilmKind::Gif)),
                ("PNGs…", "One a frame", has_clip, Purpose::Film(FilmKind::Sequence)),
                ("Sheet…", "A contact sheet", has_clip, Purpose::Film(FilmKind::Sheet)),
            ],
        );
        heading(ui, "Parts");
        offer(
            ui,
            cx,
            [
                ("Posed mesh…", "As an OBJ", has_mesh, Purpose::ExportPose),
                ("Skeleton…", "As a .rig.toml", has_joints, Purpose::ExportSkeleton),
            ],
        );
    }
}
