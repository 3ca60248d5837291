//! The list in which meshes are shown and hidden.

use egui::{ScrollArea, Ui};

use super::context::Context;
use super::widgets::section;
use crate::editor::Command;
use crate::error::plain;

/// In points.
const MAX_HEIGHT: f32 = 230.0;

pub(super) fn show(ui: &mut Ui, cx: &mut Context) {
    let document = cx.editor.document();
    let mut labels: Vec<_> = document.parts().iter().map(|part| document.label_of(part)).collect();
    labels.sort_unstable();
    labels.dedup();
    if labels.len() < 2 && document.physics.hidden.is_empty() {
        return;
    }
    let row = |ui: &mut Ui, cx: &mut Context, label: &str| {
        let mut is_shown = document.physics.hidden.iter().all(|hidden| hidden != label);
        if ui
            .checkbox(&mut is_shown, plain(label))
            .on_hover_text("What is hidden is still saved, and does not shape the ragdoll")
            .changed()
        {
            let mut physics = document.physics.clone();
            physics.hidden.retain(|hidden| hidden != label);
            physics.hidden.extend((!is_shown).then(|| label.to_owned()));
            cx.run(Command::SetPhysics(physics));
        }
    };
    section(ui, "Meshes", |ui| {
        (ui.style_mut().wrap_mode, ui.spacing_mut().item_spacing.y) = (Some(egui::TextWrapMode::Truncate), 0.0);
        let height = ui.spacing().interact_size.y;
        let list = ScrollArea::vertical()
            .id_salt("meshes")
            .min_scrolled_height(MAX_HEIGHT)
            .max_height(MAX_HEIGHT)
            .auto_shrink([false, true]);
        list.show_rows(ui, height, labels.len(), |ui, range| labels[range].iter().for_each(|label| row(ui, cx, label)));
    });
}
