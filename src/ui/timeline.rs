//! Choosing, playing and scrubbing clips.

use egui::{Align, Align2, Button, ComboBox, FontId, Layout, RichText, Sense, Stroke, Ui, WidgetInfo, pos2, vec2};

use super::widgets::number;
use super::{Workbench, theme};
use crate::clip::Clip;
use crate::editor::Command;
use crate::error::plain;

/// Scrubbing stops on frames of this length, in seconds.
const FRAME: f32 = 1.0 / 30.0;

impl Workbench {
    pub(super) fn timeline(&mut self, ui: &mut Ui) {
        let (clock, is_ragdoll) = (*self.editor.clock(), self.editor.session().is_some());
        ui.horizontal(|ui| {
            ui.spacing_mut().interact_size.y = 28.0;
            ui.set_min_height(28.0);
            self.clip_chooser(ui);
            let play = Button::new(if clock.is_playing { "Pause" } else { "Play" }).selected(clock.is_playing);
            if ui.add_sized([62.0, 28.0], play).on_hover_text("Space").clicked() {
                self.view.is_following = true;
                self.run(Command::Play(!clock.is_playing));
            }
            if ui.add(Button::new("Loop").selected(clock.is_looping)).clicked() {
                self.run(Command::Loop(!clock.is_looping));
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let ragdoll = Button::new(RichText::new("Ragdoll").color(egui::Color32::WHITE))
                    .fill(theme::PHYSICS.gamma_multiply(if is_ragdoll { 0.6 } else { 0.3 }));
                if ui.add_sized([84.0, 28.0], ragdoll).on_hover_text("Physics on or off (R)").clicked() {
                    self.toggle_ragdoll();
                }
                if ui
                    .add_sized([56.0, 28.0], Button::new("Key"))
                    .on_hover_text("Keys the pose at this time (K)")
                    .clicked()
                {
                    self.run(Command::Key);
                }
                ui.add_enabled_ui(clock.clip.is_some(), |ui| {
                    let mut time = clock.time;
                    if number(ui, "Time", 70.0, &mut time, |field| {
                        field.range(0.0..=3600.0).speed(0.01).suffix(" s").fixed_decimals(2)
                    })
                    .changed()
                    {
                        self.run(Command::Seek(time));
                    }
                    self.scrubber(ui);
                });
            });
        });
    }

    fn clip_chooser(&mut self, ui: &mut Ui) {
        const NONE: &str = "Rest pose";
        let (before, mut chosen) = (self.editor.clock().clip, self.editor.clock().clip);
        let chooser = ComboBox::from_id_salt("clip")
            .width(195.0)
            .truncate()
            .selected_text(self.editor.clip().map_or(NONE.into(), |clip| plain(&clip.name)));
        let list = |ui: &mut Ui| {
            ui.selectable_value(&mut chosen, None, NONE);
            for (at, clip) in self.editor.document().clips().enumerate() {
                ui.selectable_value(&mut chosen, Some(at), plain(&clip.name));
            }
        };
        let response = ui.allocate_ui(vec2(195.0, 28.0), |ui| chooser.show_ui(ui, list).response).inner;
        response.widget_info(|| WidgetInfo::labeled(egui::WidgetType::ComboBox, true, "Clip"));
        if chosen != before {
            self.run(Command::ChooseClip(chosen));
        }
    }

    fn scrubber(&mut self, ui: &mut Ui) {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 28.0), Sense::CLICK | Sense::DRAG);
        let (clip, time, painter) = (self.editor.clip(), self.editor.clock().time, ui.painter_at(rect));
        response.widget_info(|| WidgetInfo::slider(true, f64::from(time), "Timeline"));
        // There is room after the last key to put the next.
        let length = clip.map_or(0.0, Clip::seconds);
        let span = (1.15 * length)
            .max(length + if clip.is_some_and(|clip| clip.origin.is_some()) { 0.2 } else { 2.0 })
            .max(time);
        let x = |seconds: f32| egui::lerp(rect.left() + 8.0..=rect.right() - 8.0, seconds / span);
        painter.rect_filled(rect, 4, theme::WELL);
        let Some(clip) = clip else {
            painter.text(
                rect.center(),
                Align2::CENTER_CENTER,
                "Choose a clip, or press K to start one",
                FontId::proportional(12.5),
                theme::TEXT,
            );
            return;
        };
        painter.rect_filled(rect.with_max_x(x(length)), 4, theme::LINE.gamma_multiply(0.45));
        let every = [0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 15.0, 60.0]
            .into_iter()
            .find(|every| x(*every) - x(0.0) > 48.0)
            .unwrap_or(600.0);
        for seconds in (0..=(span / every) as usize).map(|tick| tick as f32 * every) {
            painter.vline(x(seconds), rect.top()..=rect.top() + 12.0, Stroke::new(1.0, theme::LINE));
            painter.text(
                pos2(x(seconds) + 4.0, rect.top() + 1.0),
                Align2::LEFT_TOP,
                format!("{}", (seconds * 100.0).round() / 100.0),
                FontId::proportional(10.5),
                theme::FAINT,
            );
        }
        let mut last = f32::MIN;
        for key in self.key_times(clip).into_iter().map(x) {
            if key - last >= 4.0 {
                let diamond = [(0.0, -3.5), (3.5, 0.0), (0.0, 3.5), (-3.5, 0.0)]
                    .map(|(across, down)| pos2(key + across, rect.bottom() - 7.0 + down));
                painter.add(egui::Shape::convex_polygon(diamond.to_vec(), theme::FAINT, Stroke::NONE));
                last = key;
            }
        }
        painter.vline(x(time), rect.y_range(), Stroke::new(2.0, theme::ACCENT));
        if let Some(pointer) = response.interact_pointer_pos() {
            let seconds = egui::remap_clamp(pointer.x, x(0.0)..=x(span), 0.0..=span);
            self.run(Command::Play(false));
            self.run(Command::Seek(((seconds / FRAME).round() * FRAME).min(span)));
        }
    }

    /// The selected joint's, or else those of the track with the most, which stands for the rest.
    fn key_times(&self, clip: &Clip) -> Vec<f32> {
        let busiest = clip.tracks.iter().max_by_key(|track| track.times().len()).map(|track| track.joint());
        clip.key_times(self.editor.selected().or(busiest))
    }
}
