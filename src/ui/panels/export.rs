//! The guide's last step: a copy for an engine, which is shown beside a person before anything is written. Saving is here too.

use std::collections::BTreeSet;
use std::path::PathBuf;

use egui::{Align2, Painter, Pos2, Ui};
use glam::{Affine3A, Quat, Vec3};

use crate::document::{Document, Engine, Export};
use crate::editor::{Command, Editor};
use crate::error::{Result, counted, plain, rounded};
use crate::formats::film::FilmKind;
use crate::formats::{self, Parcel};
use crate::math::Bounds;
use crate::platform::Errand;
use crate::progress::Progress;
use crate::rigging::Naming;
use crate::ui::context::{Context, Request};
use crate::ui::model::saved;
use crate::ui::output::ROOT_MOTIONS;
use crate::ui::panel::Panel;
use crate::ui::purpose::Purpose;
use crate::ui::scene_view::SceneView;
use crate::ui::widgets::{
    self, buttons, choice_row, heading, hint, main_button, number, row, section, segments, sentence,
};
use crate::ui::{actions, theme};
use crate::view::Guest;

/// The person stands this many metres clear of the copy.
const GAP: f32 = 0.3;
/// Each with the ending of the file that it takes best.
const ENGINES: [(Engine, &str, &str); 4] = [
    (Engine::Godot, "Godot", "tscn"),
    (Engine::Unity, "Unity", "fbx"),
    (Engine::Unreal, "Unreal", "fbx"),
    (Engine::Three, "three.js", "glb"),
];
const FORMATS: [(&str, &str); 4] =
    [("glb", "glTF"), ("fbx", "FBX"), ("tscn", "Playable Godot scene"), ("vrma", "VRM animation")];

/// The copy as some options make it, and a person beside it.
struct Preview {
    /// Each with its bounds in metres, and its place in the editor's model space.
    figures: [(Document, Bounds, Affine3A); 2],
    notes: Vec<String>,
}

pub(super) struct ExportPanel {
    options: Export,
    ending: &'static str,
    /// The clips that are not ticked, of the model at this revision.
    omitted: BTreeSet<usize>,
    revision: u64,
    /// With the revision and the options that it was made for.
    preview: Option<((u64, Export), Result<Preview>)>,
}

impl Default for ExportPanel {
    fn default() -> Self {
        Self { options: Export::default(), ending: "glb", omitted: BTreeSet::new(), revision: 0, preview: None }
    }
}

impl Preview {
    fn new(editor: &Editor, options: &Export) -> Result<Self> {
        // Keys take longest, and show in no picture.
        let (ready, notes) = Document { clips: Default::default(), ..editor.document().clone() }
            .ready(&Export { clips: Vec::new(), ..options.clone() })?;
        let person = formats::mannequin();
        let [own, theirs] = [&ready, &person].map(|model| model.bounds(model.skeleton().rest()));
        let (stage, forward) =
            (editor.stage(), editor.ragdoll_bodies().map_or(Vec3::Z, |ragdoll| ragdoll.plan.facing * Vec3::Z));
        let placing = Affine3A::from_scale_rotation_translation(
            Vec3::splat(stage.metre),
            Quat::from_rotation_y(forward.x.atan2(forward.z)),
            stage.origin,
        );
        let beside = placing * Affine3A::from_translation(Vec3::X * (own.min.x - GAP - theirs.max.x));
        Ok(Self { figures: [(ready, own, placing), (person, theirs, beside)], notes })
    }
}

fn offer<const N: usize>(ui: &mut Ui, cx: &mut Context, entries: [(&str, &str, bool, Purpose); N]) {
    if let Some(pressed) = buttons(ui, &entries.each_ref().map(|entry| (entry.0, entry.1, entry.2))) {
        cx.ask_for_path(entries[pressed].3.clone());
    }
}

impl Panel for ExportPanel {
    fn show(&mut self, ui: &mut Ui, cx: &mut Context) {
        widgets::title(ui, "A copy for your engine");
        match self.preview.as_ref().map(|own| &own.1) {
            Some(Ok(Preview { figures: [(_, bounds, _), _], notes })) => {
                let clips = cx.editor.document().clips().len() - self.omitted.len();
                hint(
                    ui,
                    &format!(
                        "It is {} m tall, stands on the origin, faces +Z, and has {}.",
                        rounded(bounds.extent().y),
                        counted(clips, "clip")
                    ),
                );
                notes.iter().filter(|note| !note.contains("--")).for_each(|note| hint(ui, &sentence(&plain(note))));
                self.option_rows(ui, bounds.size());
                section(ui, "Choose clips", |ui| self.clip_rows(ui, cx.editor.document()));
                section(ui, "More options", |ui| self.more_rows(ui));
            }
            Some(Err(_)) if cx.editor.ragdoll_bodies().is_none() => {
                hint(ui, "It needs a skeleton first, which the Check step gives it.")
            }
            Some(Err(error)) => {
                ui.colored_label(theme::ALARM, sentence(&plain(&error.to_string())));
                self.more_rows(ui);
            }
            None => {}
        }
        other_rows(ui, cx);
    }

    fn footer(&mut self, ui: &mut Ui, cx: &mut Context) {
        if ui.add_enabled_ui(self.hides_model(), |ui| main_button(ui, "Export…")).inner.clicked() {
            cx.ask_for_path(Purpose::Export(self.ending));
        }
    }

    fn update(&mut self, ui: &Ui, cx: &mut Context) {
        let inputs = (cx.editor.revision(), self.options.clone());
        if self.preview.as_ref().is_none_or(|own| own.0 != inputs && !ui.input(|input| input.pointer.any_down())) {
            if std::mem::replace(&mut self.revision, inputs.0) != inputs.0 {
                (self.omitted, self.options.clips) = Default::default();
            }
            let was = self.preview.replace(((inputs.0, self.options.clone()), Preview::new(cx.editor, &self.options)));
            if was.is_none_or(|was| was.0.1.size != self.options.size) {
                cx.frame(false);
            }
        }
    }

    fn enter(&mut self, cx: &mut Context) {
        if cx.editor.clock().is_playing {
            cx.run(Command::Play(false));
        }
        // From the side, the nearer figure would look the taller.
        let forward = actions::facing(cx) * Vec3::Z;
        cx.adjust(move |view| (view.camera.yaw, view.camera.pitch) = (forward.x.atan2(forward.z), 0.1));
    }

    fn leave(&mut self, cx: &mut Context) {
        self.preview = None;
        cx.frame(false);
    }

    fn mode(&self) -> &'static str {
        "Export"
    }

    fn advice(&self, _: &Editor) -> Option<&'static str> {
        Some("If it looks too large or too small beside the person, set its longest side.")
    }

    fn hides_model(&self) -> bool {
        matches!(self.preview, Some((_, Ok(_))))
    }

    fn guests(&self, _: &Editor) -> Vec<Guest<'_>> {
        let guests = self.figures().iter().map(|(document, _, placement)| Guest {
            document,
            pose: document.skeleton().rest().clone(),
            placement: *placement,
        });
        guests.collect()
    }

    fn draw(&self, painter: &Painter, _: &Context, scene: &SceneView) {
        for ((_, bounds, placement), what) in self.figures().iter().zip(["Yours", "A person"]) {
            if let Some(top) = scene.project(placement.transform_point3(bounds.centre().with_y(bounds.max.y))) {
                let text = format!("{what}, {} m", rounded(bounds.extent().y));
                widgets::tag(painter, top - egui::vec2(0.0, 8.0), Align2::CENTER_BOTTOM, &text, theme::TEXT);
            }
        }
    }

    fn press(&mut self, _: &mut Context, _: &SceneView, _: Pos2) -> Option<crate::ui::pointer::Drag> {
        None
    }

    fn click(&mut self, _: &mut Context, _: &SceneView, _: Pos2) {}

    fn take_path(&mut self, cx: &mut Context, _: Purpose, path: PathBuf) {
        let mut options = self.options.clone();
        match self.ending {
            "tscn" => (options.is_clips_only, options.splits_clips) = (false, false),
            _ => options.has_project = false,
        }
        let input = (Parcel(cx.editor.document().clone()), cx.editor.owes_weights(), options, path.clone());
        let then = move |notes: Result<Vec<String>>| {
            let notes = notes?;
            let is_noted = !notes.is_empty();
            let show = Request::Adjust(Box::new(move |view| view.shows_problems |= is_noted));
            Ok(vec![Request::Tell(saved("Exported", &path)), Request::Notes(notes), show])
        };
        cx.start_job("Exporting", Errand::long((input, Vec::new()), export, then));
    }
}

/// Returns what the user should know, but for the guess at its size, which the panel has shown.
fn export(
    (Parcel(mut document), owes_weights, options, path): (Parcel, bool, Export, PathBuf),
    progress: &Progress,
) -> Result<Vec<String>> {
    if owes_weights {
        document.auto_weight(progress)?;
    }
    Ok(formats::export(&document, &options, &path)?.notes.into_iter().filter(|note| !note.contains("--size")).collect())
}

fn other_rows(ui: &mut Ui, cx: &mut Context) {
    let (document, has_clip) = (cx.editor.document(), cx.editor.clip().is_some());
    let (has_joints, has_mesh) = (document.skeleton().base().is_some(), !document.parts().is_empty());
    ui.separator();
    heading(ui, "Your work");
    hint(ui, "A glTF with all that the model had. Layers and pins stay editable, and engines see them merged.");
    match buttons(ui, &[("Save the glTF", "Ctrl+S", true), ("Another name…", "Ctrl+Shift+S", true)]) {
        Some(0) => cx.send(Request::Save(None)),
        Some(_) => cx.ask_for_path(Purpose::Save(None)),
        None => {}
    }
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
    offer(ui, cx, [("Runtime data…", "For a Rust game, with sinew-runtime", has_joints, Purpose::ExportRagdoll)]);
    offer(
        ui,
        cx,
        [
            ("Posed mesh…", "As an OBJ", has_mesh, Purpose::ExportPose),
            ("Skeleton…", "As a .rig.toml", has_joints, Purpose::ExportSkeleton),
        ],
    );
}

impl ExportPanel {
    fn figures(&self) -> &[(Document, Bounds, Affine3A)] {
        if let Some((_, Ok(preview))) = &self.preview { &preview.figures } else { &[] }
    }

    fn option_rows(&mut self, ui: &mut Ui, shown_size: f32) {
        let engines: Vec<_> = [(None, "Any")].into_iter().chain(ENGINES.map(|own| (Some(own.0), own.1))).collect();
        if segments(ui, &mut self.options.engine, &engines) {
            self.ending = ENGINES.iter().find(|own| Some(own.0) == self.options.engine).map_or("glb", |own| own.2);
        }
        choice_row(ui, "Format", &mut self.ending, &FORMATS);
        let mut size = self.options.size.unwrap_or(shown_size);
        if row(ui, "Longest side", theme::TEXT, |ui| {
            number(ui, "Longest side value", 90.0, &mut size, |field| {
                field.range(0.01..=1000.0).speed(0.01).max_decimals(2).suffix(" m")
            })
        })
        .changed()
        {
            self.options.size = Some(size);
        }
        if self.ending == "tscn" {
            ui.checkbox(&mut self.options.has_project, "With a project to steer it in");
        }
    }

    fn more_rows(&mut self, ui: &mut Ui) {
        let names = [
            (None, "As the engine likes"),
            (Some(Naming::Vrm), "VRM"),
            (Some(Naming::Mixamo), "Mixamo"),
            (Some(Naming::Unreal), "Unreal"),
            (Some(Naming::Godot), "Godot"),
        ];
        choice_row(ui, "Bone names", &mut self.options.names, &names);
        let places: Vec<_> =
            [(None, "As the engine likes")].into_iter().chain(ROOT_MOTIONS.map(|own| (Some(own.0), own.1))).collect();
        choice_row(ui, "Root motion", &mut self.options.root_motion, &places);
        choice_row(ui, "Influences", &mut self.options.influences, &[(4, "4 a vertex"), (8, "8 a vertex")]);
        ui.checkbox(&mut self.options.keeps_joints, "Keep joints that carry nothing");
        if self.ending != "tscn" {
            ui.checkbox(&mut self.options.is_clips_only, "Leave out the meshes");
            ui.checkbox(&mut self.options.splits_clips, "A file for each clip");
        }
    }

    fn clip_rows(&mut self, ui: &mut Ui, document: &Document) {
        for (at, clip) in document.clips().enumerate() {
            // The last one stays, since no clip named means all of them.
            if ui.checkbox(&mut !self.omitted.contains(&at), plain(&clip.name)).clicked()
                && !self.omitted.remove(&at)
                && self.omitted.len() + 1 < document.clips.len()
            {
                self.omitted.insert(at);
            }
        }
        let chosen = (0..document.clips.len()).filter(|at| !self.omitted.is_empty() && !self.omitted.contains(at));
        self.options.clips = chosen.map(|at| document.clip_key(at)).collect();
    }
}
