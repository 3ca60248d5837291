//! Choosing, playing and scrubbing clips.

use egui::{
    Align, Align2, Button, Color32, ComboBox, FontId, Layout, Painter, Pos2, Rect, RichText, Sense, Shape, Stroke, Ui,
    WidgetInfo, pos2, vec2,
};

use super::widgets::number;
use super::{Workbench, theme};
use crate::clip::Clip;
use crate::editor::{ClipId, Command, FRAME};
use crate::error::plain;

/// A stretch of time across a strip of the window.
pub(super) struct Ruler {
    pub rect: Rect,
    pub seconds: [f32; 2],
}

impl Ruler {
    pub fn x(&self, time: f32) -> f32 {
        egui::remap(time, self.seconds[0]..=self.seconds[1], self.rect.x_range().shrink(8.0))
    }

    pub fn time(&self, x: f32) -> f32 {
        egui::remap(x, self.rect.x_range().shrink(8.0), self.seconds[0]..=self.seconds[1])
    }

    /// The time of the nearest whole frame that is in sight.
    pub fn frame_at(&self, x: f32) -> f32 {
        ((self.time(x).max(self.seconds[0]) / FRAME).round() * FRAME).min(self.seconds[1])
    }

    /// A clip of `length` seconds, with ticks `height` points long.
    pub fn draw(&self, painter: &Painter, length: f32, height: f32) {
        let (rect, [from, to], painter) = (self.rect, self.seconds, painter.with_clip_rect(self.rect));
        painter.rect_filled(rect, 4, theme::WELL);
        painter.rect_filled(rect.with_max_x(self.x(length).max(rect.left())), 4, theme::LINE.gamma_multiply(0.35));
        let is_roomy = |every: &f32| self.x(*every) - self.x(0.0) > 48.0;
        let every = [0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 15.0, 60.0]
            .into_iter()
            .find(is_roomy)
            .unwrap_or((to - from).max(3000.0) / 5.0);
        for seconds in ((from / every) as usize..=(to / every) as usize).map(|tick| tick as f32 * every) {
            painter.vline(self.x(seconds), rect.top()..=rect.top() + height, Stroke::new(1.0, theme::LINE));
            let (place, text) =
                (pos2(self.x(seconds) + 4.0, rect.top() + 1.0), ((seconds * 100.0).round() / 100.0).to_string());
            let label = painter.layout_no_wrap(text, FontId::proportional(10.5), theme::FAINT);
            if place.x + label.size().x <= rect.right() {
                painter.galley(place, label, theme::FAINT);
            }
        }
    }
}

pub(super) fn diamond(centre: Pos2, radius: f32, colour: Color32) -> Shape {
    let corners =
        [(0.0, -1.0), (1.0, 0.0), (0.0, 1.0), (-1.0, 0.0)].map(|(across, down)| centre + vec2(across, down) * radius);
    Shape::convex_polygon(corners.to_vec(), colour, Stroke::NONE)
}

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
                    for (label, name, is_onward) in
                        [("›", "Next key (Shift+.)", true), ("‹", "Previous key (Shift+,)", false)]
                    {
                        let button = ui.add_sized([26.0, 28.0], Button::new(RichText::new(label).size(17.0)));
                        button.widget_info(|| WidgetInfo::labeled(egui::WidgetType::Button, true, name));
                        if button.on_hover_text(name).clicked() {
                            self.jump_to_key(is_onward);
                        }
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
            self.run(Command::ChooseClip(chosen.map(ClipId)));
        }
    }

    /// The seconds that the timeline shows. There is room after the last key to put the next.
    pub(super) fn timeline_span(&self) -> f32 {
        let (clip, length) = (self.editor.clip(), self.editor.clip().map_or(0.0, Clip::seconds));
        let room = if clip.is_some_and(|clip| clip.origin.is_some()) { 0.2 } else { 2.0 };
        (1.15 * length).max(length + room).max(self.editor.clock().time)
    }

    pub(super) fn scrub(&mut self, seconds: f32) {
        if self.editor.clock().is_playing {
            self.run(Command::Play(false));
        }
        self.run(Command::Seek(seconds));
    }

    fn scrubber(&mut self, ui: &mut Ui) {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 28.0), Sense::CLICK | Sense::DRAG);
        let (ruler, time, painter) =
            (Ruler { rect, seconds: [0.0, self.timeline_span()] }, self.editor.clock().time, ui.painter_at(rect));
        response.widget_info(|| WidgetInfo::slider(true, f64::from(time), "Timeline"));
        let Some(clip) = self.editor.clip() else {
            painter.rect_filled(rect, 4, theme::WELL);
            let hint = "Choose a clip, or press K to start one";
            painter.text(rect.center(), Align2::CENTER_CENTER, hint, FontId::proportional(12.5), theme::TEXT);
            return;
        };
        ruler.draw(&painter, clip.seconds(), 12.0);
        let mut last = f32::MIN;
        for key in self.key_times(clip).into_iter().map(|time| ruler.x(time)) {
            if key - last >= 4.0 {
                painter.add(diamond(pos2(key, rect.bottom() - 7.0), 3.5, theme::FAINT));
                last = key;
            }
        }
        painter.vline(ruler.x(time), rect.y_range(), Stroke::new(2.0, theme::ACCENT));
        if let Some(pointer) = response.interact_pointer_pos() {
            self.scrub(ruler.frame_at(pointer.x));
        }
    }

    /// The selected joint's, or else those of the track with the most, which stands for the rest.
    fn key_times(&self, clip: &Clip) -> Vec<f32> {
        let busiest = clip.tracks.iter().max_by_key(|track| track.times().len()).map(|track| track.joint());
        clip.key_times(self.editor.selected().or(busiest))
    }
}
