//! The list of keys that F1 shows.

use egui::{Grid, Ui};

use crate::platform::IS_WEB;
use crate::ui::context::{Context, Dialog};
use crate::ui::{theme, widgets};

const HELP: [(&str, &[(&str, &str)]); 4] = [
    (
        "Pose",
        &[
            ("] and [", "Next and previous joint, as PageDown and PageUp"),
            ("Left, Right", "Horizontal angle"),
            ("Up, Down", "Vertical angle"),
            ("Q, E", "Twist"),
            ("Shift", "Fine steps"),
            ("Backspace", "Reset the joint; with Shift, the pose"),
            ("P", "Pin the joint in place, or free it"),
            ("M", "Mirror the pose"),
            ("Ctrl+C, Ctrl+V", "Copy and paste it; with Shift, copy the clip"),
            ("Shift+click", "Select several joints"),
            ("/", "Search the joints"),
        ],
    ),
    (
        "Clips and physics",
        &[
            ("Space", "Play or pause"),
            ("C", "Next clip; with Shift, the previous"),
            (", and .", "A frame back and on; with Shift, a key"),
            ("K", "Key the pose"),
            ("N", "Add a predicted frame; held, record"),
            ("R", "Ragdoll on or off"),
            ("B", "Bake the last fall into a clip"),
            ("Arrows", "In Try and Walk, steer; with Shift, run"),
            ("J, V", "There, jump and crouch"),
        ],
    ),
    (
        "View",
        &[
            ("Drag", "Orbit; with Shift, pan. On a joint, move it"),
            ("Wheel, + and -", "Zoom"),
            ("W, A, S, D", "Orbit"),
            ("F, Home", "Frame the selection, or everything"),
            ("X", "Show or hide the skeleton"),
            ("H", "Show or hide helpers and leaf bones"),
            ("1, 3, 7", if IS_WEB { "Front, side and top" } else { "Front, side and top; with Ctrl, the opposite" }),
            ("5, 9, 0", "Orthographic or not; from behind; reset"),
            ("F2 to F6", "The steps; again, a step's next panel"),
        ],
    ),
    (
        "General",
        &[
            ("Ctrl+O, Ctrl+S", "Open, save"),
            ("Ctrl+Shift+S", "Save as"),
            ("Ctrl+Z", "Undo; with Shift, redo"),
            ("Delete", "Delete the chosen keys, or in Rig the joint"),
            ("L", "The log"),
            ("Tab", "Move through the controls"),
            ("Escape", "Leave the controls, or select nothing"),
            ("?", "This list"),
        ],
    ),
];

pub(in crate::ui) struct KeyList;

impl Dialog for KeyList {
    fn width(&self) -> f32 {
        850.0
    }

    fn show(&mut self, ui: &mut Ui, _: &mut Context) -> bool {
        ui.heading("Keys");
        ui.columns(2, |columns| {
            for (at, (title, rows)) in HELP.into_iter().enumerate() {
                widgets::heading(&mut columns[at % 2], title);
                Grid::new(title).min_col_width(96.0).min_row_height(16.0).spacing([8.0, 4.0]).show(
                    &mut columns[at % 2],
                    |ui| {
                        // A browser keeps the function keys.
                        for (keys, action) in rows.iter().filter(|row| !(IS_WEB && row.0.starts_with("F2"))) {
                            ui.colored_label(theme::ACCENT, *keys);
                            ui.label(*action);
                            ui.end_row();
                        }
                    },
                );
            }
        });
        widgets::choices(ui, &["Close"]).is_some()
    }
}
