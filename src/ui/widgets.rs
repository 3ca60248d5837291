//! The rows that the panels are made of.

use std::ops::RangeInclusive;

use egui::{
    Align, Button, CollapsingHeader, Color32, ComboBox, DragValue, Key, Label, Layout, ProgressBar, Response, RichText,
    Slider, Ui, WidgetInfo, WidgetType, vec2,
};
use glam::Vec3;

use super::theme;
use crate::error::plain;
use crate::progress::Progress;

const LABEL_WIDTH: f32 = 78.0;
const NUMBER_WIDTH: f32 = 62.0;

pub(super) fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(8.0);
    ui.label(RichText::new(text.to_uppercase()).size(11.0).extra_letter_spacing(0.8).color(theme::FAINT));
}

pub(super) fn hint(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text).size(12.5).color(theme::FAINT));
}

/// The width of each of `count` things that share what is left of the row.
fn share(ui: &Ui, count: usize) -> f32 {
    ((ui.available_width() - ui.spacing().item_spacing.x * (count as f32 - 1.0)) / count as f32).floor()
}

/// A row of buttons of one width, each with its label, its tip and whether it is enabled.
/// Returns the one that was pressed.
pub(super) fn buttons(ui: &mut Ui, entries: &[(&str, &str, bool)]) -> Option<usize> {
    let mut pressed = None;
    ui.horizontal(|ui| {
        ui.spacing_mut().button_padding.x = 2.0;
        let size = vec2(share(ui, entries.len()), ui.spacing().interact_size.y);
        for (at, &(label, tip, is_enabled)) in entries.iter().enumerate() {
            let button = ui.add_enabled_ui(is_enabled, |ui| ui.add_sized(size, Button::new(label))).inner;
            pressed = button.on_hover_text(tip).on_disabled_hover_text(tip).clicked().then_some(at).or(pressed);
        }
    });
    pressed
}

/// One choice among several, across the row. Returns whether one was pressed.
pub(super) fn segments<T: PartialEq + Copy>(ui: &mut Ui, value: &mut T, choices: &[(T, &str)]) -> bool {
    let mut is_pressed = false;
    ui.horizontal(|ui| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (2.0, 2.0);
        let size = vec2(share(ui, choices.len()), ui.spacing().interact_size.y + 2.0);
        for &(choice, label) in choices {
            if ui.add_sized(size, Button::new(label).selected(*value == choice)).clicked() {
                (*value, is_pressed) = (choice, true);
            }
        }
    });
    is_pressed
}

/// A label in a column of its own, and then `add`.
pub(super) fn row<R>(ui: &mut Ui, label: &str, colour: Color32, add: impl FnOnce(&mut Ui) -> R) -> R {
    let fill = |ui: &mut Ui| {
        ui.allocate_ui_with_layout(
            vec2(LABEL_WIDTH, ui.spacing().interact_size.y),
            Layout::left_to_right(Align::Center),
            |ui| {
                ui.set_min_width(LABEL_WIDTH);
                ui.colored_label(colour, label);
            },
        );
        add(ui)
    };
    ui.horizontal(fill).inner
}

/// A number to drag or type. `name` is what a screen reader calls it.
pub(super) fn number(
    ui: &mut Ui,
    name: &str,
    width: f32,
    value: &mut f32,
    style: impl FnOnce(DragValue) -> DragValue,
) -> Response {
    let field = style(DragValue::new(value).update_while_editing(false)).clamp_existing_to_range(false);
    let response = ui.add_sized([width, ui.spacing().interact_size.y], field);
    response
        .widget_info(|| WidgetInfo { label: Some(name.to_owned()), ..WidgetInfo::drag_value(true, f64::from(*value)) });
    response
}

/// A slider with its number. Returns whether either changed it.
pub(super) fn slider(
    ui: &mut Ui,
    (label, colour): (&str, Color32),
    value: &mut f32,
    range: RangeInclusive<f32>,
    unit: &str,
) -> bool {
    let span = range.end() - range.start();
    let decimals = if unit == "°" { 0 } else { 1 + usize::from(span < 15.0) };
    row(ui, label, colour, |ui| {
        ui.spacing_mut().slider_width = ui.available_width() - NUMBER_WIDTH - ui.spacing().item_spacing.x;
        let rail = Slider::new(value, range.clone()).show_value(false).clamping(egui::SliderClamping::Edits);
        let is_slid = ui.add_enabled(span > 0.0, rail).changed();
        let typed = number(ui, &format!("{label} value"), NUMBER_WIDTH, value, |field| {
            field.range(range).speed(span.max(0.01) / 200.0).suffix(unit).fixed_decimals(decimals)
        });
        is_slid | typed.changed()
    })
}

/// Three numbers that change by about `speed` for each point dragged.
pub(super) fn vector(ui: &mut Ui, label: &str, value: &mut Vec3, speed: f32) -> bool {
    row(ui, label, theme::TEXT, |ui| {
        ui.spacing_mut().button_padding.x = 2.0;
        let (width, decimals) = (share(ui, 3), (-speed.log10()).round().clamp(0.0, 5.0) as usize);
        let mut part = |(at, axis)| {
            number(ui, &format!("{label} {axis}"), width, &mut value[at], |field| {
                field.speed(speed).fixed_decimals(decimals)
            })
            .changed()
        };
        ["X", "Y", "Z"].into_iter().enumerate().fold(false, |is_changed, axis| part(axis) | is_changed)
    })
}

/// A text field that gives its text once, when the user has finished changing it. `label` is what a screen reader calls it.
pub(super) fn name_field(ui: &mut Ui, (label, id): (&str, impl std::hash::Hash), current: &str) -> Option<String> {
    let id = egui::Id::new((label, id));
    let mut text = ui.data(|data| data.get_temp(id)).unwrap_or_else(|| current.to_owned());
    let response =
        ui.add(egui::TextEdit::singleline(&mut text).id(id).desired_width(f32::INFINITY).margin(vec2(6.0, 4.0)));
    response.widget_info(|| WidgetInfo::labeled(WidgetType::TextEdit, true, label));
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text.clone()));
    } else {
        ui.data_mut(|data| data.remove::<String>(id));
    }
    (response.lost_focus() && text != current && !ui.input(|input| input.key_pressed(egui::Key::Escape)))
        .then_some(text)
}

/// Buttons at the right, given from right to left. Enter presses the first.
pub(super) fn choices(ui: &mut Ui, labels: &[&str]) -> Option<usize> {
    ui.add_space(8.0);
    let mut pressed = None;
    ui.allocate_ui_with_layout(vec2(ui.available_width(), 26.0), Layout::right_to_left(Align::Center), |ui| {
        for (at, label) in labels.iter().enumerate() {
            pressed = ui
                .add_sized([88.0, 26.0], egui::Button::new(*label).selected(at == 0))
                .clicked()
                .then_some(at)
                .or(pressed);
        }
    });
    pressed.or(ui.input(|input| input.key_pressed(Key::Enter)).then_some(0))
}

/// With a capital letter.
pub(super) fn sentence(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A name from the file, as a title.
pub(super) fn title(ui: &mut Ui, name: &str) {
    ui.add(Label::new(RichText::new(plain(name)).size(16.0).color(Color32::WHITE)).truncate());
}

/// Rows that are folded away at first.
pub(super) fn section(ui: &mut Ui, title: &str, add: impl FnOnce(&mut Ui)) {
    CollapsingHeader::new(title).show_unindented(ui, add);
}

/// The one that a panel is about, across the row.
pub(super) fn main_button(ui: &mut Ui, label: &str) -> Response {
    let button = Button::new(RichText::new(label).color(Color32::WHITE)).fill(theme::PHYSICS.gamma_multiply(0.42));
    ui.add_sized([ui.available_width(), 30.0], button)
}

/// A drop-down list. `name` is what a screen reader calls it.
pub(super) fn choice<T: PartialEq + Copy>(
    ui: &mut Ui,
    name: &str,
    width: f32,
    value: &mut T,
    choices: &[(T, &str)],
) -> Response {
    let current = choices.iter().find(|choice| choice.0 == *value).map_or("", |choice| choice.1);
    let list = |ui: &mut Ui| choices.iter().for_each(|&(choice, label)| _ = ui.selectable_value(value, choice, label));
    let response = ComboBox::from_id_salt(name).width(width).selected_text(current).show_ui(ui, list).response;
    response.widget_info(|| WidgetInfo::labeled(WidgetType::ComboBox, true, name));
    response
}

/// The same after its name, across the row.
pub(super) fn choice_row<T: PartialEq + Copy>(ui: &mut Ui, name: &str, value: &mut T, choices: &[(T, &str)]) {
    row(ui, name, theme::TEXT, |ui| choice(ui, &format!("{name} choice"), ui.available_width(), value, choices));
}

/// The same for choices that have a `name`. Returns the one that is chosen in place of `shown`.
pub(super) fn named_row<T: PartialEq + Copy>(
    ui: &mut Ui,
    label: &str,
    shown: T,
    all: &[T],
    name: fn(T) -> &'static str,
) -> Option<T> {
    let (mut chosen, names) =
        (shown, all.iter().map(|&own| sentence(&name(own).replace('-', " "))).collect::<Vec<_>>());
    choice_row(ui, label, &mut chosen, &all.iter().copied().zip(names.iter().map(String::as_str)).collect::<Vec<_>>());
    Some(chosen).filter(|&chosen| chosen != shown)
}

/// How far a job is, and what it is doing.
pub(super) fn progress_bar(ui: &mut Ui, progress: &Progress) {
    let (stage, done) = progress.stage();
    ui.add(ProgressBar::new(done).text(stage).corner_radius(3));
}

/// Text on a dark ground, over the picture.
pub(super) fn tag(painter: &egui::Painter, at: egui::Pos2, anchor: egui::Align2, text: &str, colour: Color32) {
    let galley = painter.layout_no_wrap(text.to_owned(), egui::FontId::proportional(13.0), colour);
    let rect = anchor.anchor_size(at, galley.size() + vec2(10.0, 4.0));
    painter.rect_filled(rect, 4, theme::WELL.gamma_multiply(0.85));
    painter.galley(rect.min + vec2(5.0, 2.0), galley, colour);
}
