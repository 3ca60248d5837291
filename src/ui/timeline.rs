//! Choosing, playing and scrubbing clips.

use egui::{Align, Align2, Button, ComboBox, FontId, Layout, RichText, Sense, Stroke, Ui, WidgetInfo, pos2, vec2};

use super::context::Context;
use super::ruler::{Ruler, diamond, timeline_span};
use super::widgets::number;
use super::{actions, theme};
use crate::clip::Clip;
use crate::editor::{ClipId, Command};
use crate::error::plain;

pub(super) fn show(ui: &mut Ui, cx: &mut Context) {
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
                for (label, name, is_onward) in
                    [("›", "Next key (Shift+.)", true), ("‹", "Previous key (Shift+,)", false)]
                {
                    let button = ui.add_sized([26.0, 28.0], Button::new(RichText::new(label).size(17.0)));
                    button.widget_info(|| WidgetInfo::labeled(egui::WidgetType::Button, true, name));
                    if button.on_hover_text(name).clicked() {
                        actions::jump_to_key(cx, is_onward);
                    }
                }
                scrubber(ui, cx);
            });
        });
    });
}

fn clip_chooser(ui: &mut Ui, cx: &mut Context) {
    const NONE: &str = "Rest pose";
    let (before, mut chosen) = (cx.editor.clock().clip, cx.editor.clock().clip);
    let chooser = ComboBox::from_id_salt("clip")
        .width(195.0)
        .truncate()
        .selected_text(cx.editor.clip().map_or(NONE.into(), |clip| plain(&clip.name)));
    let list = |ui: &mut Ui| {
        ui.selectable_value(&mut chosen, None, NONE);
        for (at, clip) in cx.editor.document().clips().enumerate() {
            ui.selectable_value(&mut chosen, Some(at), plain(&clip.name));
        }
    };
    let response = ui.allocate_ui(vec2(195.0, 28.0), |ui| chooser.show_ui(ui, list).response).inner;
    response.widget_info(|| WidgetInfo::labeled(egui::WidgetType::ComboBox, true, "Clip"));
    if chosen != before {
        cx.run(Command::ChooseClip(chosen.map(ClipId)));
    }
}

fn scrubber(ui: &mut Ui, cx: &mut Context) {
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
    ruler.draw(&painter, clip.seconds(), 12.0);
    let mut last = f32::MIN;
    for key in key_times(cx, clip).into_iter().map(|time| ruler.x(time)) {
        if key - last >= 4.0 {
            painter.add(diamond(pos2(key, rect.bottom() - 7.0), 3.5, theme::FAINT));
            last = key;
        }
    }
    painter.vline(ruler.x(time), rect.y_range(), Stroke::new(2.0, theme::ACCENT));
    if let Some(pointer) = response.interact_pointer_pos() {
        actions::scrub(cx, ruler.frame_at(pointer.x));
    }
}

/// The selected joint's, or else those of the track with the most, which stands for the rest.
fn key_times(cx: &Context, clip: &Clip) -> Vec<f32> {
    let busiest = clip.tracks.iter().max_by_key(|track| track.times().len()).map(|track| track.joint());
    clip.key_times(cx.editor.selected().or(busiest))
}
