//! The move set: one button, and a row to preview each clip.

use egui::{Button, Ui};

use crate::bake::{MoveSet, RootMotion};
use crate::editor::{ClipId, Command, Work};
use crate::error::plain;
use crate::ui::context::Context;
use crate::ui::panel::Panel;
use crate::ui::widgets::{heading, hint, main_button, name_field, row};
use crate::ui::{doubts, output, theme};

#[derive(Default)]
pub(super) struct MovesPanel {
    set: MoveSet,
    /// How many clips the model had before the last set was made.
    first: Option<usize>,
}

impl Panel for MovesPanel {
    fn show(&mut self, ui: &mut Ui, cx: &mut Context) {
        let document = cx.editor.document();
        heading(ui, "Move set");
        hint(
            ui,
            "Idle, walk, run, jump, hit, knockdown, get-up and death, which loop and join. A bare mesh is rigged first.",
        );
        doubts::banner(ui, cx);
        if let Some(prefix) = row(ui, "Name prefix", theme::TEXT, |ui| name_field(ui, "prefix", &self.set.prefix)) {
            self.set.prefix = prefix;
        }
        output::root_motion_row(ui, cx);
        if main_button(ui, "Make the move set").clicked() {
            let travels = matches!(cx.view.output.root_motion, Some(RootMotion::Root | RootMotion::Hips));
            self.first = Some(document.clips().len());
            cx.start_work(Work::Animate(MoveSet { travels, ..self.set.clone() }));
        }
        let Some(first) = self.first.filter(|&first| first < document.clips().len()) else { return };
        heading(ui, "Preview");
        for (at, clip) in document.clips().enumerate().skip(first) {
            let metre = cx.editor.anatomy().map_or(1.0, |anatomy| anatomy.metre);
            let speed = clip.ground_speed().map_or_else(String::new, |speed| format!("{:.2} m/s, ", speed / metre));
            let button = Button::selectable(cx.editor.clock().clip == Some(at), plain(&clip.name));
            if ui
                .add_sized([ui.available_width(), 22.0], button.right_text(format!("{speed}{:.1} s", clip.seconds())))
                .clicked()
            {
                [Command::ChooseClip(Some(ClipId(at))), Command::Seek(0.0), Command::Play(true)]
                    .into_iter()
                    .for_each(|command| cx.run(command));
            }
        }
        hint(ui, "Ctrl+Z takes them all away again.");
    }
}
