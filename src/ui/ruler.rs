//! A strip of time, for the timeline and the dope sheet.

use egui::{Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, pos2, vec2};

use super::theme;
use crate::clip::Clip;
use crate::editor::{Editor, FRAME};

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

/// The seconds that the timeline shows. There is room after the last key to put the next.
pub(super) fn timeline_span(editor: &Editor) -> f32 {
    let (clip, length) = (editor.clip(), editor.clip().map_or(0.0, Clip::seconds));
    let room = if clip.is_some_and(|clip| clip.origin.is_some()) { 0.2 } else { 2.0 };
    (1.15 * length).max(length + room).max(editor.clock().time)
}
