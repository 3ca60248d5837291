//! A strip of time, for the timeline and the dope sheet.

use egui::{Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, pos2, vec2};

use super::theme;
use super::view_state::ViewState;
use crate::clip::Clip;
use crate::editor::Editor;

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

    /// The time there that is in sight, on a whole frame if the view snaps.
    pub fn frame_at(&self, x: f32, view: &ViewState) -> f32 {
        view.snapped(self.time(x).max(self.seconds[0])).min(self.seconds[1])
    }

    /// Which of `times` are in sight, and `gap` points apart at least. The others cost nothing.
    pub fn visible<'a>(&'a self, times: &'a [f32], gap: f32) -> impl Iterator<Item = usize> + 'a {
        let from = move |x: f32, least: usize| {
            Some(times.partition_point(|&time| self.x(time) < x).max(least)).filter(|&key| key < times.len())
        };
        std::iter::successors(from(self.rect.left(), 0), move |&key| from(self.x(times[key]) + gap, key + 1))
            .take_while(move |&key| self.x(times[key]) <= self.rect.right())
    }

    /// Which of `times` is nearest to `x`, if that is within `reach` points.
    pub fn nearest(&self, times: &[f32], x: f32, reach: f32) -> Option<usize> {
        let (next, away) =
            (times.partition_point(|&time| self.x(time) < x), |key: usize| (self.x(times[key]) - x).abs());
        (next.saturating_sub(1)..times.len().min(next + 1))
            .filter(|&key| away(key) <= reach)
            .min_by(|&a, &b| away(a).total_cmp(&away(b)))
    }

    /// The strip itself, lighter for as long as a clip of `length` seconds.
    pub fn draw_track(&self, painter: &Painter, length: f32) {
        let (rect, painter) = (self.rect, painter.with_clip_rect(self.rect));
        painter.rect_filled(rect, 4, theme::WELL);
        painter.rect_filled(rect.with_max_x(self.x(length).max(rect.left())), 4, theme::LINE.gamma_multiply(0.35));
    }

    /// They are `height` points long, and count frames at `fps`.
    pub fn draw_ticks(&self, painter: &Painter, height: f32, fps: f32) {
        let (rect, [from, to], painter) = (self.rect, self.seconds, painter.with_clip_rect(self.rect));
        let is_roomy = |every: &f32| self.x(*every) - self.x(0.0) > 48.0;
        let frames = [1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0, 500.0, 2000.0];
        let steps = frames.map(|count| count / fps);
        let every = steps.into_iter().find(is_roomy).unwrap_or((to - from).max(steps[9]) / 4.0);
        for seconds in ((from / every) as usize..=(to / every) as usize).map(|tick| tick as f32 * every) {
            painter.vline(self.x(seconds), rect.top()..=rect.top() + height, Stroke::new(1.0, theme::LINE));
            let (place, text) = (pos2(self.x(seconds) + 4.0, rect.top() + 1.0), (seconds * fps).round().to_string());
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
