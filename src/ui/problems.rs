//! The window that lists what was guessed or left out, and what is wrong with the rig.

use egui::{Align, Label, Layout, RichText, ScrollArea, Ui, Window};

use super::status::sentence;
use super::widgets::hint;
use super::{Tab, Workbench, theme};
use crate::document::Problem;
use crate::editor::{ClipId, Command};
use crate::error::plain;
use crate::view::Colouring;

#[derive(Default)]
pub(super) struct Problems {
    pub is_shown: bool,
    /// As they were at this revision. Finding them takes time, so they are kept up only while they are shown.
    pub found: (u64, Vec<Problem>),
}

impl Workbench {
    pub(super) fn problems_button(&mut self, ui: &mut Ui) {
        let count = self.notes.len() + self.problems.found.1.len();
        let label = RichText::new(if count == 1 { "1 note".to_owned() } else { format!("{count} notes") });
        self.problems.is_shown ^= count > 0 && ui.button(label.color(theme::ACCENT)).clicked();
    }

    pub(super) fn problems_window(&mut self, ui: &Ui) {
        let mut is_open = self.problems.is_shown;
        if is_open && self.problems.found.0 != self.editor.revision() && !ui.input(|input| input.pointer.any_down()) {
            self.problems.found = (self.editor.revision(), self.editor.document().problems());
        }
        let window = Window::new("Notes on the model")
            .open(&mut is_open)
            .collapsible(false)
            .default_width(400.0)
            .default_pos([235.0, 90.0]);
        window.show(ui, |ui| {
            ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
                self.notes.iter().for_each(|note| _ = ui.label(sentence(&plain(note))));
                self.problems.found.1.clone().iter().for_each(|problem| self.problem_row(ui, problem));
                if self.problems.found.1.is_empty() {
                    hint(ui, "Nothing is wrong with the weights, seams, names, bones or loops.");
                }
            });
        });
        self.problems.is_shown = is_open;
    }

    fn problem_row(&mut self, ui: &mut Ui, problem: &Problem) {
        let row = |ui: &mut Ui| {
            let is_fixed =
                ui.add_enabled(problem.fix.is_some() || problem.clip.is_some(), egui::Button::new("Fix")).clicked();
            let is_shown = ui.button("Show").clicked();
            ui.with_layout(Layout::top_down(Align::Min), |ui| {
                ui.add(Label::new(sentence(&plain(&problem.text))).wrap())
            });
            (is_fixed, is_shown)
        };
        let (is_fixed, is_shown) =
            ui.horizontal_top(|ui| ui.with_layout(Layout::right_to_left(Align::Min), row).inner).inner;
        if let Some(clip) = problem.clip.filter(|_| is_fixed || is_shown) {
            self.run(Command::ChooseClip(Some(ClipId(clip))));
            self.run(if is_fixed { Command::CloseLoop(0.0) } else { Command::Play(true) });
        }
        if let Some(fix) = problem.fix.filter(|_| is_fixed) {
            self.run(Command::Fix(fix));
        }
        if is_shown {
            self.run(Command::Select(problem.joint));
            (self.tab, self.view.vertex) = (Tab::Pose, problem.vertex);
            self.view.options.colouring =
                if problem.vertex.is_some() { Colouring::Weights } else { self.view.options.colouring };
            self.view.frame(problem.clip.is_none());
        }
    }
}
