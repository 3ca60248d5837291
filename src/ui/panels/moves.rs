//! Making a set of moves, and trying any one of them first.

use std::path::PathBuf;

use egui::{Button, Ui};
use glam::Vec3;

use super::move_preview::Preview;
use crate::bake::{MoveSet, RootMotion};
use crate::control::Style;
use crate::editor::{Editor, Work};
use crate::error::plain;
use crate::skeleton::Pose;
use crate::ui::context::Context;
use crate::ui::panel::Panel;
use crate::ui::purpose::Purpose;
use crate::ui::widgets::{
    buttons, choice_row, heading, hint, main_button, name_field, named_row, row, section, sentence, slider,
};
use crate::ui::{doubts, output, theme};
use crate::view::{Guest, Options};

/// What the slider starts at, when the user first sets the energy.
const MIDDLE_ENERGY: f32 = 0.5;

#[derive(Default)]
pub(super) struct MovesPanel {
    set: MoveSet,
    preview: Preview,
}

impl Panel for MovesPanel {
    fn show(&mut self, ui: &mut Ui, cx: &mut Context) {
        heading(ui, "Move set");
        doubts::banner(ui, cx);
        let sets: Vec<_> = self.preview.sets.iter().map(|name| sentence(&plain(name))).collect();
        let choices: Vec<_> =
            self.preview.sets.iter().map(String::as_str).zip(sets.iter().map(String::as_str)).collect();
        let mut chosen = &*self.set.set;
        choice_row(ui, "Set", &mut chosen, &choices);
        self.set.set = chosen.to_owned();
        self.set.style = named_row(ui, "Style", self.set.style, Style::ALL, Style::name).unwrap_or(self.set.style);
        ui.checkbox(&mut self.set.only_missing, "Only what the model lacks")
            .on_hover_text("Keeps its own clips, and starts from its own idle");
        section(ui, "More options", |ui| self.option_rows(ui, cx));
        if main_button(ui, "Make the move set").on_hover_text("A bare mesh is rigged first").clicked() {
            self.make(cx, Vec::new());
        }
        self.move_rows(ui, cx);
    }

    fn update(&mut self, ui: &Ui, cx: &mut Context) {
        self.preview.update(ui, cx, &self.set);
    }

    fn leave(&mut self, _: &mut Context) {
        self.preview.chosen = None;
    }

    fn mode(&self) -> &'static str {
        if self.preview.chosen.is_some() { "Trying a move" } else { "Posing" }
    }

    fn options(&self, options: Options) -> Options {
        Options { shows_skeleton: options.shows_skeleton && self.preview.chosen.is_none(), ..options }
    }

    fn poses(&self, editor: &Editor) -> Option<Vec<Pose>> {
        self.preview.pose(editor).map(|pose| vec![pose])
    }

    fn guests(&self, editor: &Editor) -> Vec<Guest<'_>> {
        self.preview.guests(editor)
    }

    fn row(&self, editor: &Editor) -> Option<Vec3> {
        self.preview.row(editor)
    }

    fn take_path(&mut self, cx: &mut Context, path: PathBuf) {
        if path.is_dir() { self.set.libraries.push(path) } else { self.preview.open_body(cx, &path) }
    }
}

impl MovesPanel {
    /// Adds these moves as clips, or with none the whole set.
    fn make(&mut self, cx: &mut Context, moves: Vec<String>) {
        let travels = matches!(cx.view.output.root_motion, Some(RootMotion::Root | RootMotion::Hips));
        let only_missing = self.set.only_missing && moves.is_empty();
        self.preview.chosen = None;
        cx.start_work(Work::Animate(MoveSet { travels, moves, only_missing, ..self.set.clone() }));
    }

    fn option_rows(&mut self, ui: &mut Ui, cx: &mut Context) {
        let mut is_automatic = self.set.energy.is_none();
        ui.checkbox(&mut is_automatic, "Energy suits the proportions");
        self.set.energy = (!is_automatic).then(|| self.set.energy.unwrap_or(MIDDLE_ENERGY));
        self.set.energy.iter_mut().for_each(|energy| _ = slider(ui, ("Energy", theme::TEXT), energy, 0.0..=1.0, ""));
        if let Some(prefix) = row(ui, "Name prefix", theme::TEXT, |ui| name_field(ui, "prefix", &self.set.prefix)) {
            self.set.prefix = prefix;
        }
        output::root_motion_row(ui, cx);
        self.set.libraries.retain(|folder| {
            let name = egui::Label::new(plain(&folder.display().to_string())).truncate();
            !ui.horizontal(|ui| (ui.small_button("Remove").clicked(), ui.add(name)).0).inner
        });
        if buttons(ui, &[("Your own moves…", "A folder of move files, which reload as you save them", true)]).is_some()
        {
            cx.ask_for_path(Purpose::MoveFolder);
        }
    }

    fn move_rows(&mut self, ui: &mut Ui, cx: &mut Context) {
        heading(ui, "Try a move");
        if let Some(error) = &self.preview.error {
            ui.colored_label(theme::ALARM, sentence(&error.to_string()));
        }
        ui.checkbox(&mut self.preview.shows_others, "On other bodies too");
        let entries = [
            ("Add this one", "As a clip of the model", self.preview.chosen.is_some()),
            ("Another body…", "A model to show beside this one", true),
        ];
        match buttons(ui, &entries) {
            Some(0) => self.make(cx, self.preview.chosen.clone().into_iter().collect()),
            Some(_) => cx.ask_for_path(Purpose::ForPanel("Show the moves on another model too")),
            None => {}
        }
        if self.preview.listed.is_empty() {
            hint(ui, "Moves are listed here once the model has a skeleton.");
        }
        ui.horizontal_wrapped(|ui| {
            for (name, about) in &self.preview.listed {
                let is_chosen = self.preview.chosen.as_ref() == Some(name);
                if ui.add(Button::selectable(is_chosen, plain(name))).on_hover_text(plain(about)).clicked() {
                    self.preview.chosen = (!is_chosen).then(|| name.clone());
                    cx.follow();
                }
            }
        });
    }
}
