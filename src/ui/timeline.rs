//! Choosing, playing and scrubbing clips.

use egui::{Align, Align2, Button, ComboBox, FontId, Layout, RichText, Sense, Stroke, Ui, WidgetInfo, pos2, vec2};

use super::context::Context;
use super::ruler::{Ruler, diamond, timeline_span};
use super::widgets::number;
use super::{actions, theme};

use crate::editor::{ClipId, Command};
use crate::error::plain;

/// A longer list of clips has a search field.
const MAX_UNSEARCHED: usize = 10;

/// Under a drawer, which has a ruler of its own, the scrubber has none.
pub(super) fn show(ui: &mut Ui, cx: &mut Context, has_ruler: bool) {
    let (clock, is_ragdoll) = (*cx.editor.clock(), cx.editor.session().is_some());
    ui.horizontal(|ui| {
        ui.spacing_mut().interact_size.y = 28.0;
        ui.set_min_height(28.0);
        clip_chooser(ui, cx);
        let play = Button::new(if clock.is_playing { "Pause" } else { "Play" }).selected(clock.is_playing);
        if ui.add_sized([62.0, 28.0], play).on_hover_text("Space").clicked() {
            cx.adjust(|view| view.is_following = true);
            cx.run(Command::Play(!clock.is_playing));
        }
        if ui.add(Button::new("Loop").selected(clock.is_looping)).clicked() {
            cx.run(Command::Loop(!clock.is_looping));
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let ragdoll = Button::new(RichText::new("Ragdoll").color(egui::Color32::WHITE))
                .fill(theme::PHYSICS.gamma_multiply(if is_ragdoll { 0.6 } else { 0.3 }));
            if ui.add_sized([84.0, 28.0], ragdoll).on_hover_text("Physics on or off (R)").clicked() {
                actions::toggle_ragdoll(cx);
            }
            if ui.add_sized([56.0, 28.0], Button::new("Key")).on_hover_text("Keys the pose at this time (K)").clicked()
            {
                cx.run(Command::Key);
            }
            ui.add_enabled_ui(clock.clip.is_some(), |ui| {
                let mut time = clock.time;
                if number(ui, "Time", 70.0, &mut time, |field| {
                    field.range(0.0..=3600.0).speed(0.01).suffix(" s").fixed_decimals(2)
                })
                .changed()
                {
                    cx.run(Command::Seek(time));
                }
                let mut frame = clock.time * cx.view.fps;
                let field = number(ui, "Frame", 52.0, &mut frame, |field| {
                    field.range(0.0..=f32::INFINITY).speed(0.2).fixed_decimals(0)
                });
                if field.on_hover_text(format!("The frame, at {} a second", cx.view.fps)).changed() {
                    cx.run(Command::Seek(frame.round() / cx.view.fps));
                }
                for (label, name, is_onward) in
                    [("›", "Next key (Shift+.)", true), ("‹", "Previous key (Shift+,)", false)]
                {
                    let button = ui.add_sized([26.0, 28.0], Button::new(RichText::new(label).size(17.0)));
                    button.widget_info(|| WidgetInfo::labeled(egui::WidgetType::Button, true, name));
                    if button.on_hover_text(name).clicked() {
                        actions::jump_to_key(cx, is_onward);
                    }
                }
                scrubber(ui, cx, has_ruler);
            });
        });
    });
}

/// Returns what has been typed, in lower case. It starts empty each time that the list opens.
fn search_field(ui: &mut Ui) -> String {
    let (id, pass) = (egui::Id::new("clip search"), ui.cumulative_pass_nr());
    let (_, mut text) =
        ui.data(|data| data.get_temp::<(u64, String)>(id)).filter(|last| last.0 + 1 >= pass).unwrap_or_default();
    let field = ui.add(egui::TextEdit::singleline(&mut text).hint_text("Search clips").desired_width(f32::INFINITY));
    field.widget_info(|| WidgetInfo::labeled(egui::WidgetType::TextEdit, true, "Search clips"));
    if text.is_empty() {
        field.request_focus();
    }
    ui.data_mut(|data| data.insert_temp(id, (pass, text.clone())));
    text.trim().to_lowercase()
}

fn clip_chooser(ui: &mut Ui, cx: &mut Context) {
    const NONE: &str = "Rest pose";
    let (before, mut chosen) = (cx.editor.clock().clip, cx.editor.clock().clip);
    let chooser = ComboBox::from_id_salt("clip")
        .width(195.0)
        .truncate()
        .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside)
        .selected_text(cx.editor.clip().map_or(NONE.into(), |clip| plain(&clip.name)));
    let list = |ui: &mut Ui| {
        let wanted = if cx.editor.document().clips().len() > MAX_UNSEARCHED { search_field(ui) } else { String::new() };
        let names = cx.editor.document().clips().enumerate().map(|(at, clip)| (Some(at), plain(&clip.name)));
        let found: Vec<_> = std::iter::once((None, NONE.to_owned()))
            .chain(names)
            .filter(|row| row.1.to_lowercase().contains(&wanted))
            .collect();
        if let Some(first) =
            found.first().filter(|_| !wanted.is_empty() && ui.input(|input| input.key_pressed(egui::Key::Enter)))
        {
            chosen = first.0;
            ui.close();
        }
        // A list that a search had made short would stay so: egui remembers a popup's size.
        let rows = cx.editor.document().clips().len().min(MAX_UNSEARCHED) as f32;
        ui.set_min_height(rows * (ui.spacing().interact_size.y + ui.spacing().item_spacing.y));
        for (at, name) in found {
            if ui.selectable_value(&mut chosen, at, name).clicked() {
                ui.close();
            }
        }
    };
    let response = ui.allocate_ui(vec2(195.0, 28.0), |ui| chooser.show_ui(ui, list).response).inner;
    response.widget_info(|| WidgetInfo::labeled(egui::WidgetType::ComboBox, true, "Clip choice"));
    if chosen != before {
        cx.run(Command::ChooseClip(chosen.map(ClipId)));
    }
}

fn scrubber(ui: &mut Ui, cx: &mut Context, has_ruler: bool) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 28.0), Sense::CLICK | Sense::DRAG);
    let (ruler, time, painter) =
        (Ruler { rect, seconds: [0.0, timeline_span(cx.editor)] }, cx.editor.clock().time, ui.painter_at(rect));
    response.widget_info(|| WidgetInfo::slider(true, f64::from(time), "Timeline"));
    let Some(clip) = cx.editor.clip() else {
        painter.rect_filled(rect, 4, theme::WELL);
        let hint = "Choose a clip, or press K to start one";
        painter.text(rect.center(), Align2::CENTER_CENTER, hint, FontId::proportional(12.5), theme::TEXT);
        return;
    };
    ruler.draw_track(&painter, clip.seconds());
    if has_ruler {
        ruler.draw_ticks(&painter, 12.0, cx.view.fps);
    }
    // Of the selected joint's tracks, or else of all, the one with most keys stands for the rest.
    let is_shown = |track: &&crate::clip::Track| cx.editor.selected().is_none_or(|joint| track.joint() == joint);
    let tracks = cx.editor.keys().into_iter().flat_map(|keys| &keys.tracks).filter(is_shown);
    let times = tracks.map(|track| track.times()).max_by_key(|times| times.len()).unwrap_or_default();
    for key in ruler.visible(times, 4.0) {
        painter.add(diamond(pos2(ruler.x(times[key]), rect.bottom() - 7.0), 3.5, theme::FAINT));
    }
    super::events::show(ui, cx, &ruler, &response);
    painter.vline(ruler.x(time), rect.y_range(), Stroke::new(2.0, theme::ACCENT));
    if let Some(pointer) = response.interact_pointer_pos().filter(|_| !response.secondary_clicked()) {
        actions::scrub(cx, ruler.frame_at(pointer.x, cx.view));
    }
}
