//! The five steps from a file to an export: the bar that chooses one, and the way on from each.

use egui::{Button, Color32, RichText, Ui, vec2};

use super::context::Context;
use super::panel::Panel;
use super::panels::{GUIDE, PANELS};
use super::{actions, theme};

pub(super) const EDITOR: &str = "Pose and edit";
/// In points.
const STEP_WIDTH: f32 = 84.0;

pub(super) fn steps() -> impl Iterator<Item = (String, &'static str)> {
    PANELS.iter().filter(|row| row.0 == GUIDE).zip(1..).map(|(row, number)| (format!("{number}  {}", row.1), row.1))
}

/// `shown` is the label of the panel that is shown, and `edited` that of the editor's last.
pub(super) fn bar(ui: &mut Ui, cx: &mut Context, [shown, edited]: [&'static str; 2]) {
    let (mut wanted, height) = (None, ui.spacing().interact_size.y);
    ui.add_space((ui.max_rect().center().x - 3.2 * STEP_WIDTH - ui.cursor().left()).max(0.0));
    ui.spacing_mut().item_spacing.x = 2.0;
    let mut step = |ui: &mut Ui, text: &str, label: &'static str, is_shown: bool| {
        let button = Button::selectable(
            is_shown,
            RichText::new(text).color(if is_shown { Color32::WHITE } else { theme::TEXT }),
        );
        wanted = ui.add(button.min_size(vec2(STEP_WIDTH, height))).clicked().then_some(label).or(wanted);
    };
    steps().for_each(|(text, label)| step(ui, &text, label, cx.is_guided && label == shown));
    ui.separator();
    step(ui, EDITOR, if cx.editor.ragdoll_bodies().is_none() { "Bones" } else { edited }, !cx.is_guided);
    if let Some(label) = wanted {
        if cx.editor.playground().is_some() {
            actions::open_playground(cx, None);
        }
        cx.show_panel(label);
    }
}

pub(super) fn onward(ui: &mut Ui, cx: &mut Context, panel: &mut dyn Panel) {
    let foot = egui::Panel::bottom("onward").frame(egui::Frame::NONE).resizable(false).show_separator_line(false);
    foot.show_inside(ui, |ui| {
        ui.add_space(6.0);
        panel.footer(ui, cx);
    });
}
