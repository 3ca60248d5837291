//! The rows that say how new clips are made. Every panel that makes one shows the same choices.

use egui::Ui;

use super::context::Context;
use super::theme;
use super::widgets::{number, row, segments};
use crate::bake::RootMotion;

pub(super) const ROOT_MOTIONS: [(RootMotion, &str, &str); 3] = [
    (RootMotion::Root, "Root", "Travel along the floor goes on the root bone, which is added if there is none"),
    (RootMotion::Hips, "Hips", "Travel stays on the hips, and the root at the origin"),
    (RootMotion::None, "None", "Travel is taken out, for an engine that moves the character itself"),
];

pub(super) fn root_motion_row(ui: &mut Ui, cx: &mut Context) {
    let choices: Vec<_> =
        std::iter::once((None, "Auto")).chain(ROOT_MOTIONS.map(|(value, label, _)| (Some(value), label))).collect();
    let tips = ROOT_MOTIONS.map(|(_, label, tip)| format!("\n{label}: {tip}.")).concat();
    ui.scope(|ui| {
        row(ui, "Root motion", theme::TEXT, |ui| {
            cx.bind(|view| &mut view.output.root_motion, |value| segments(ui, value, &choices))
        })
    })
    .response
    .on_hover_text(format!("Auto: As the clip is made.{tips}"));
}

/// For a baked simulation.
pub(super) fn key_rows(ui: &mut Ui, cx: &mut Context) {
    cx.bind(
        |view| &mut view.output,
        |output| {
            ui.horizontal(|ui| {
                number(ui, "Keys a second", 72.0, &mut output.fps, |field| {
                    field.range(1.0..=240.0).suffix(" fps").fixed_decimals(0)
                });
                ui.checkbox(&mut output.is_reduced, "Drop keys within")
                    .on_hover_text("No point of the model strays further than this");
                ui.add_enabled_ui(output.is_reduced, |ui| {
                    number(ui, "Allowed error", ui.available_width(), &mut output.error_millimetres, |field| {
                        field.range(0.0..=200.0).suffix(" mm").fixed_decimals(0)
                    })
                });
            })
        },
    );
    root_motion_row(ui, cx);
}
