//! The window that lists what was guessed or left out, and what is wrong with the rig.

use egui::{Align, Button, Label, Layout, RichText, ScrollArea, Ui, Window};

use super::context::Context;
use super::widgets::{hint, sentence};
use super::{doubts, theme};
use crate::document::Problem;
use crate::editor::{ClipId, Command};
use crate::error::{counted, plain};
use crate::view::Colouring;

/// For the status line.
pub(super) fn button(ui: &mut Ui, cx: &mut Context) {
    let count = cx.model.notes.len() + cx.model.problems.1.len() + doubts::of(cx.editor).len();
    let label = RichText::new(counted(count, "note"));
    if count > 0 && ui.button(label.color(theme::ACCENT)).clicked() {
        cx.adjust(|view| view.shows_problems ^= true);
    }
}

pub(super) fn show(ui: &Ui, cx: &mut Context) {
    let (mut is_open, model) = (cx.view.shows_problems, cx.model);
    let window = Window::new("Notes on the model")
        .open(&mut is_open)
        .collapsible(false)
        .default_width(400.0)
        .default_pos([235.0, 90.0]);
    window.show(ui, |ui| {
        ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
            model.notes.iter().for_each(|note| _ = ui.label(sentence(&plain(note))));
            for doubt in doubts::of(cx.editor) {
                if note_row(ui, &doubt, |ui| ui.button("Check").clicked()) {
                    cx.show_panel("Check");
                    cx.adjust(|view| view.shows_problems = false);
                }
            }
            model.problems.1.iter().for_each(|problem| problem_row(ui, cx, problem));
            if model.problems.1.is_empty() {
                hint(ui, "Nothing is wrong with the weights, seams, names, bones or loops.");
            }
        });
    });
    cx.bind(|view| &mut view.shows_problems, |shows| *shows = is_open);
}

/// Buttons from the right, and then the text.
fn note_row<R>(ui: &mut Ui, text: &str, buttons: impl FnOnce(&mut Ui) -> R) -> R {
    let row = |ui: &mut Ui| {
        let pressed = buttons(ui);
        ui.with_layout(Layout::top_down(Align::Min), |ui| ui.add(Label::new(sentence(&plain(text))).wrap()));
        pressed
    };
    ui.horizontal_top(|ui| ui.with_layout(Layout::right_to_left(Align::Min), row).inner).inner
}

fn problem_row(ui: &mut Ui, cx: &mut Context, problem: &Problem) {
    let can_fix = problem.fix.is_some() || problem.clip.is_some();
    let (is_fixed, is_shown) = note_row(ui, &problem.text, |ui| {
        (ui.add_enabled(can_fix, Button::new("Fix")).clicked(), ui.button("Show").clicked())
    });
    if let Some(clip) = problem.clip.filter(|_| is_fixed || is_shown) {
        cx.run(Command::ChooseClip(Some(ClipId(clip))));
        cx.run(if is_fixed { Command::CloseLoop(0.0) } else { Command::Play(true) });
    }
    if let Some(fix) = problem.fix.filter(|_| is_fixed) {
        cx.run(Command::Fix(fix));
    }
    if is_shown {
        let vertex = problem.vertex;
        cx.run(Command::Select(problem.joint));
        cx.show_panel("Pose");
        cx.adjust(move |view| {
            (view.vertex, view.options.colouring) =
                (vertex, vertex.map_or(view.options.colouring, |_| Colouring::Weights))
        });
        cx.frame(problem.clip.is_none());
    }
}
