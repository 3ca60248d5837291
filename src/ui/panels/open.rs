//! The guide's first step: a file of the user's, or one of the samples.

use egui::{Button, ColorImage, Image, Pos2, TextureHandle, Ui, WidgetInfo, WidgetType, vec2};

use crate::bake;
use crate::control::MoveLibrary;
use crate::editor::{ClipId, Command, Editor};
use crate::error::{counted, plain};
use crate::formats::Sample;
use crate::platform::IS_WEB;
use crate::ui::context::{Context, Request};
use crate::ui::panel::Panel;
use crate::ui::purpose::Next;
use crate::ui::scene_view::SceneView;
use crate::ui::widgets::{self, buttons, heading, hint, main_button, sentence};
use crate::ui::{pointer, theme};

/// What each sample is, and its picture, which `docs/pictures/make` makes.
const SAMPLES: [(&str, &[u8]); Sample::ALL.len()] = [
    ("A person", include_bytes!("../../../models/pictures/mannequin.jpg")),
    ("An animal", include_bytes!("../../../models/pictures/dog.jpg")),
    ("A flier", include_bytes!("../../../models/pictures/bird.jpg")),
    ("A bare mesh", include_bytes!("../../../models/pictures/troll.jpg")),
];
/// A sample's picture, in points.
const PICTURE: egui::Vec2 = vec2(143.0, 104.0);

#[derive(Default)]
pub(super) struct OpenPanel {
    pictures: Vec<TextureHandle>,
    /// The clip that was started to greet the user.
    greeting: Option<usize>,
}

impl Panel for OpenPanel {
    fn show(&mut self, ui: &mut Ui, cx: &mut Context) {
        widgets::title(ui, "Give a character its moves");
        hint(
            ui,
            "Drop a glTF, VRM, FBX, OBJ, STL or PLY anywhere here, with its textures, or as a ZIP or a folder. It needs no skeleton.",
        );
        if IS_WEB {
            hint(ui, "Your files never leave this computer.");
        }
        if let Some(pressed) =
            buttons(ui, &[("Open a file…", "Ctrl+O", true), ("A folder…", "A download that you have unpacked", true)])
        {
            cx.send(Request::Leave(if pressed == 0 { Next::AskToOpen } else { Next::AskForFolder }));
        }
        heading(ui, "Or start with one of ours");
        self.sample_rows(ui, cx);
        heading(ui, "Open now");
        let document = cx.editor.document();
        widgets::title(ui, &cx.model.name());
        let counts = [
            (document.triangle_count(), "triangle"),
            (document.skeleton().joints().count(), "joint"),
            (document.clips().len(), "clip"),
        ];
        hint(ui, &counts.map(|(count, what)| counted(count, what)).join(", "));
        cx.model.notes.iter().for_each(|note| _ = ui.colored_label(theme::ACCENT, sentence(&plain(note))));
    }

    fn footer(&mut self, ui: &mut Ui, cx: &mut Context) {
        if main_button(ui, "Next: check its body").clicked() {
            cx.show_panel("Check");
        }
    }

    fn enter(&mut self, cx: &mut Context) {
        let clips = &cx.editor.document().clips;
        let is_at_rest = cx.editor.clip().is_none() && cx.editor.session().is_none() && !cx.editor.has_unkeyed_edits();
        let idle = bake::own_idle(clips, &MoveLibrary::default()).ok().flatten();
        self.greeting = idle.or((!clips.is_empty()).then_some(0)).filter(|_| is_at_rest);
        if let Some(clip) = self.greeting {
            [Command::ChooseClip(Some(ClipId(clip))), Command::Play(true)]
                .into_iter()
                .for_each(|command| cx.run(command));
        }
    }

    /// Posing starts from rest, so that a first key starts a clip of its own.
    fn leave(&mut self, cx: &mut Context) {
        let clock = cx.editor.clock();
        if self.greeting.take().is_some_and(|clip| clock.clip == Some(clip) && clock.is_playing) {
            [Command::Play(false), Command::ChooseClip(None)].into_iter().for_each(|command| cx.run(command));
        }
    }

    fn mode(&self) -> &'static str {
        "Open"
    }

    fn advice(&self, _: &Editor) -> Option<&'static str> {
        Some("Drag to look round it. Press R to let it fall, or click it to pose it. ? lists the keys.")
    }

    fn press(&mut self, _: &mut Context, _: &SceneView, _: Pos2) -> Option<pointer::Drag> {
        None
    }
}

impl OpenPanel {
    fn sample_rows(&mut self, ui: &mut Ui, cx: &mut Context) {
        for (name, bytes) in SAMPLES.into_iter().skip(self.pictures.len()) {
            let pixels = image::load_from_memory(bytes).unwrap_or_default().into_rgb8();
            let picture = ColorImage::from_rgb([pixels.width() as usize, pixels.height() as usize], &pixels);
            self.pictures.push(ui.load_texture(name, picture, Default::default()));
        }
        for pair in Sample::ALL.chunks(2) {
            ui.horizontal(|ui| {
                ui.spacing_mut().button_padding = vec2(3.0, 3.0);
                for &sample in pair {
                    let (label, picture) = (SAMPLES[sample as usize].0, Image::new(&self.pictures[sample as usize]));
                    let response = ui.add(Button::image(picture.fit_to_exact_size(PICTURE).corner_radius(3)));
                    response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, label));
                    widgets::tag(
                        ui.painter(),
                        response.rect.left_bottom() + vec2(6.0, -6.0),
                        egui::Align2::LEFT_BOTTOM,
                        label,
                        theme::TEXT,
                    );
                    if response.clicked() {
                        cx.send(Request::Leave(Next::Sample(sample)));
                    }
                }
            });
        }
    }
}
