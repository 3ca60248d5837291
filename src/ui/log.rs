//! The window that lists what has been done.

use egui::{Label, RichText, ScrollArea, TextStyle, Ui, Window};

use super::context::Context;
use super::purpose::Purpose;
use super::widgets::{buttons, hint};

/// A longer line, such as a pasted clip, is cut short.
const MAX_LETTERS: usize = 200;

pub(super) fn show(ui: &Ui, cx: &mut Context) {
    let mut is_open = cx.view.shows_log;
    let window = Window::new("Log")
        .open(&mut is_open)
        .collapsible(false)
        .default_size([400.0, 260.0])
        .default_pos([235.0, 90.0]);
    window.show(ui, |ui| {
        hint(ui, "The command \"sinew run\" does all of this again, to the same saved bytes.");
        match buttons(ui, &[("Copy the log", "As a script", true), ("Save as a script…", "For \"sinew run\"", true)])
        {
            Some(0) => ui.copy_text(cx.editor.log.script()),
            Some(_) => cx.ask_for_path(Purpose::Script),
            None => {}
        }
        let (lines, height) = (cx.editor.log.lines(), ui.text_style_height(&TextStyle::Monospace));
        ui.spacing_mut().item_spacing.y = 2.0;
        ScrollArea::vertical().auto_shrink(false).stick_to_bottom(true).show_rows(
            ui,
            height,
            lines.len(),
            |ui, range| {
                for line in &lines[range] {
                    ui.add(
                        Label::new(RichText::new(line.chars().take(MAX_LETTERS).collect::<String>()).monospace())
                            .truncate(),
                    );
                }
            },
        );
    });
    cx.bind(|view| &mut view.shows_log, |shows| *shows = is_open);
}
