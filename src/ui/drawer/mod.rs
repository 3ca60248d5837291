//! The keys that are being edited, above the timeline: as a dope sheet, or as curves.

mod dope_sheet;
mod graph;
mod key_selection;
mod rows;
mod window;

use dope_sheet::DopeSheet;
use egui::{Key, Rect, Sense, Ui, UiBuilder, WidgetInfo, WidgetType, vec2};
use graph::Graph;
use key_selection::KeySelection;
pub(super) use key_selection::first_key;
use window::{NAMES, ROW, Window};

use super::context::Context;
use super::widgets;
use crate::editor::Command;

#[derive(Default)]
pub(super) struct Drawer {
    pub chosen: KeySelection,
    shows_curves: bool,
    window: Window,
    sheet: DopeSheet,
    graph: Graph,
    /// The clip and the layer that were last shown.
    shown: (Option<usize>, Option<usize>),
}

impl Drawer {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut Context) {
        self.chosen.follow(cx.editor);
        let Some(keys) = cx.editor.keys() else {
            ui.set_min_height(ui.available_height());
            return widgets::hint(
                ui,
                "Pose the figure and press K to start a clip, or choose one below. Its keys show here.",
            );
        };
        let now = (cx.editor.clock().clip, cx.editor.clock().layer);
        if self.shown != now {
            if self.shown.0 != now.0 {
                self.window = Window::default();
            }
            (self.shown, self.sheet, self.graph, self.chosen) =
                (now, Default::default(), Default::default(), Default::default());
        }
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| {
            WidgetInfo::labeled(WidgetType::Other, true, if self.shows_curves { "Graph" } else { "Dope sheet" })
        });
        let ruler = self.window.ruler(ui, cx, &response);
        ruler.draw_track(ui.painter(), cx.editor.clip().map_or(0.0, |clip| clip.seconds()));
        ruler.draw_ticks(ui.painter(), rect.height(), cx.view.fps);
        match self.shows_curves {
            true => self.graph.show(ui, cx, (&response, &ruler), (keys, &mut self.chosen)),
            false => self.sheet.show(ui, cx, (&response, &ruler), (keys, &mut self.chosen)),
        }
        let playhead = egui::Stroke::new(2.0, super::theme::ACCENT);
        ui.painter_at(ruler.rect).vline(ruler.x(cx.editor.clock().time), ruler.rect.y_range(), playhead);
        let mut corner = ui.new_child(UiBuilder::new().max_rect(Rect::from_min_size(rect.min, vec2(NAMES, ROW))));
        (corner.spacing_mut().interact_size.y, corner.spacing_mut().button_padding.y) = (ROW - 3.0, 0.0);
        widgets::segments(&mut corner, &mut self.shows_curves, &[(false, "Sheet"), (true, "Curves")]);
    }

    /// Returns whether it took the key.
    pub fn key(&mut self, cx: &mut Context, key: Key) -> bool {
        let is_deleting = key == Key::Delete && !self.chosen.keys.is_empty();
        if is_deleting {
            self.chosen.edit(cx, Command::DeleteKeys(self.chosen.keys.clone()));
        }
        is_deleting
    }
}

/// For [`probe::drawer_frame`](crate::probe::drawer_frame).
#[cfg(feature = "bench")]
pub(crate) fn drawer_frame(document: crate::document::Document, shows_curves: bool) -> impl FnMut() -> usize {
    let (clip, joint) = (crate::editor::ClipId(document.clips().len() - 1), document.skeleton().base());
    let mut model =
        super::model::Model::new(crate::formats::Opened { document, warnings: Vec::new() }, crate::editor::Filing::New);
    [Command::ChooseClip(Some(clip)), Command::Select(joint)]
        .into_iter()
        .for_each(|command| _ = model.editor.apply(command));
    let (view, window) = (super::view_state::ViewState::new(&model.editor), egui::Context::default());
    window.set_fonts(super::fonts::built_in_fonts());
    let mut drawer =
        Drawer { shows_curves, window: Window(Some([0.0, 3.0])), shown: (Some(clip.0), None), ..Drawer::default() };
    move || {
        let input = egui::RawInput {
            screen_rect: Some(Rect::from_min_size(egui::Pos2::ZERO, vec2(1280.0, 240.0))),
            ..Default::default()
        };
        window.run_ui(input, |ui| drawer.show(ui, &mut Context::new(&model, &view))).shapes.len()
    }
}
