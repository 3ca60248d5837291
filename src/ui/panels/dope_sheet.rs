//! The chosen clip's keys, a row for each joint.

use egui::{
    Align2, Color32, FontId, Painter, Pos2, Rect, Response, Sense, Stroke, Ui, WidgetInfo, WidgetType, pos2, vec2,
};

use super::key_selection::{KeySelection, first_key};
use crate::clip::{Clip, Interpolation, Span};
use crate::editor::{Command, FRAME};
use crate::error::plain;
use crate::skeleton::JointId;
use crate::ui::context::Context;
use crate::ui::ruler::{Ruler, diamond, timeline_span};
use crate::ui::{actions, theme, widgets};

/// In points.
const ROW: f32 = 18.0;
const NAMES: f32 = 195.0;
const REACH: f32 = 6.0;

#[derive(Default)]
pub(super) struct DopeSheet {
    /// The seconds that are shown, once the user has zoomed.
    window: Option<[f32; 2]>,
    /// In points.
    scroll: f32,
    drag: Option<Drag>,
    /// What the rows were worked out for: the revision and the clip.
    shown: Option<(u64, usize)>,
    rows: Vec<Row>,
    followed: Option<JointId>,
}

#[derive(Clone, Copy)]
enum Drag {
    Time,
    /// Each from where it began.
    Keys(Pos2),
    Box(Pos2),
}

struct Row {
    /// None is the row of all joints.
    joint: Option<JointId>,
    times: Vec<f32>,
    easing: Option<Interpolation>,
}

/// Where things are in this frame.
struct Layout {
    ruler: Ruler,
    /// Of the rows. The first of them stays at the top.
    body: Rect,
    scroll: f32,
}

impl Layout {
    fn y(&self, row: usize) -> f32 {
        self.body.top() + (row as f32 + 0.5) * ROW - if row == 0 { 0.0 } else { self.scroll }
    }

    fn row_at(&self, y: f32) -> usize {
        let down = y - self.body.top();
        if down < ROW { 0 } else { ((down + self.scroll) / ROW) as usize }
    }
}

impl DopeSheet {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut Context, chosen: &mut KeySelection) {
        chosen.follow(cx.editor);
        let Some((at, clip)) = cx.editor.clock().clip.zip(cx.editor.clip()) else {
            ui.set_min_height(ui.available_height());
            return widgets::hint(
                ui,
                "Pose the figure and press K to start a clip, or choose one below. Its keys show here.",
            );
        };
        let (whole, now) = ([0.0, timeline_span(cx.editor)], Some((cx.editor.revision(), at)));
        if self.shown != now {
            self.rows = rows_of(cx, clip);
            if std::mem::replace(&mut self.shown, now).is_none_or(|(_, before)| before != at) {
                (self.window, self.scroll, chosen.keys) = (None, 0.0, Vec::new());
            }
        }
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, "Dope sheet"));
        let ruler = Ruler { rect: rect.with_min_x(rect.left() + NAMES + 6.0), seconds: self.window.unwrap_or(whole) };
        let mut layout = Layout { ruler, body: rect.with_min_y(rect.top() + ROW), scroll: self.scroll };
        self.scroll(ui, cx, &response, &mut layout);
        let shift = self.handle_pointer(ui, cx, &response, &layout, chosen);
        self.draw(cx, &ui.painter_at(rect), &layout, chosen, shift, response.interact_pointer_pos());
    }

    fn scroll(&mut self, ui: &Ui, cx: &Context, response: &Response, layout: &mut Layout) {
        let selected = cx.editor.selected();
        if let Some(pointer) = response.hover_pos() {
            let ((zoom, wheel), ruler) =
                (ui.input(|input| (input.zoom_delta(), input.smooth_scroll_delta)), &mut layout.ruler);
            self.scroll -= wheel.y;
            if zoom != 1.0 || wheel.x != 0.0 {
                let (pivot, [from, to]) = (ruler.time(pointer.x), ruler.seconds);
                let width = ((to - from) / zoom).clamp(0.1, 4000.0);
                let from =
                    (pivot - (pivot - from) * width / (to - from) - wheel.x * width / ruler.rect.width()).max(0.0);
                ruler.seconds = [from, from + width];
                self.window = Some(ruler.seconds);
            }
        }
        let is_new = std::mem::replace(&mut self.followed, selected) != selected && selected.is_some();
        if let Some(row) = self.rows.iter().position(|row| row.joint == selected).filter(|_| is_new) {
            self.scroll = self.scroll.min((row - 1) as f32 * ROW).max((row + 1) as f32 * ROW - layout.body.height());
        }
        self.scroll = self.scroll.min(self.rows.len() as f32 * ROW - layout.body.height()).max(0.0);
        layout.scroll = self.scroll;
    }

    fn key_at(&self, layout: &Layout, pointer: Pos2) -> Option<Span> {
        let row = self.rows.get(layout.row_at(pointer.y)).filter(|_| layout.body.contains(pointer))?;
        let away = |time: &f32| (layout.ruler.x(*time) - pointer.x).abs();
        let &time = row.times.iter().min_by(|a, b| away(a).total_cmp(&away(b))).filter(|time| away(time) <= REACH)?;
        Some(Span { joint: row.joint, from: time, to: time })
    }

    /// Returns the seconds by which the chosen keys are being dragged.
    fn handle_pointer(
        &mut self,
        ui: &Ui,
        cx: &mut Context,
        response: &Response,
        layout: &Layout,
        chosen: &mut KeySelection,
    ) -> f32 {
        let (Some(pointer), ruler) = (response.interact_pointer_pos(), &layout.ruler) else { return 0.0 };
        if let Some(origin) = ui.input(|input| input.pointer.press_origin()).filter(|_| response.drag_started()) {
            let key = self.key_at(layout, origin);
            if key.is_some_and(|key| !chosen.contains(key.joint, key.from)) {
                chosen.choose(ui, key);
            }
            let in_body = if key.is_some() { Drag::Keys(origin) } else { Drag::Box(origin) };
            self.drag = Some(if origin.y < layout.body.top() { Drag::Time } else { in_body });
        }
        if response.clicked() {
            let (key, row) =
                (self.key_at(layout, pointer), self.rows.get(layout.row_at(pointer.y)).and_then(|row| row.joint));
            if pointer.x < ruler.rect.left() {
                cx.run(Command::Select(row.and_then(|node| cx.editor.document().skeleton().carrier(node))));
            } else {
                if pointer.y >= layout.body.top() {
                    chosen.choose(ui, key);
                }
                actions::scrub(cx, key.map_or(ruler.frame_at(pointer.x), |key| key.from));
            }
        }
        let drag = if response.dragged() { self.drag } else { self.drag.take() };
        match drag {
            Some(Drag::Time) => actions::scrub(cx, ruler.frame_at(pointer.x)),
            Some(Drag::Keys(origin)) => {
                let keys = chosen.keys.clone();
                let by = (((ruler.time(pointer.x) - ruler.time(origin.x)) / FRAME).round() * FRAME)
                    .max(-first_key(cx.editor, &keys));
                if response.dragged() || by == 0.0 {
                    return by;
                }
                let is_copy = ui.input(|input| input.modifiers.command);
                chosen.edit(cx, if is_copy { Command::CopyKeys(keys, by) } else { Command::MoveKeys(keys, by) });
            }
            Some(Drag::Box(origin)) if !response.dragged() => {
                let area = Rect::from_two_pos(origin, pointer);
                let (rows, seconds) = (
                    layout.row_at(area.top())..=layout.row_at(area.bottom()),
                    ruler.time(area.left())..=ruler.time(area.right()),
                );
                let span = |row: &Row| {
                    let mut inside = row.times.iter().copied().filter(|time| seconds.contains(time));
                    inside.next().map(|from| Span { joint: row.joint, from, to: inside.next_back().unwrap_or(from) })
                };
                let count = if *rows.start() == 0 { 1 } else { rows.clone().count() };
                let keys: Vec<_> = self.rows.iter().skip(*rows.start()).take(count).filter_map(span).collect();
                chosen.choose(ui, keys);
            }
            _ => {}
        }
        0.0
    }

    fn draw(
        &self,
        cx: &Context,
        painter: &Painter,
        layout: &Layout,
        chosen: &KeySelection,
        shift: f32,
        pointer: Option<Pos2>,
    ) {
        let (ruler, body, skeleton) = (&layout.ruler, layout.body, cx.editor.document().skeleton());
        ruler.draw(painter, cx.editor.clip().map_or(0.0, Clip::seconds), ruler.rect.height());
        for (at, row) in
            self.rows.iter().enumerate().filter(|(at, _)| body.y_range().expand(ROW).contains(layout.y(*at)))
        {
            let strip = Rect::from_center_size(pos2(body.center().x, layout.y(at)), vec2(body.width(), ROW));
            let painter = painter.with_clip_rect(if at == 0 { body } else { body.with_min_y(body.top() + ROW) });
            let is_selected = row.joint.is_some() && row.joint == cx.editor.selected();
            let fill = if is_selected {
                theme::ACCENT.gamma_multiply(0.16)
            } else {
                Color32::from_white_alpha([3, 0][at % 2] + 6 * u8::from(at == 0))
            };
            painter.rect_filled(strip, 0, fill);
            let name = row.joint.map_or("All joints".to_owned(), |joint| plain(&skeleton[joint].name));
            let (names, indent) =
                (painter.with_clip_rect(strip.with_max_x(body.left() + NAMES)), if at == 0 { 6.0 } else { 16.0 });
            names.text(
                strip.left_center() + vec2(indent, 0.0),
                Align2::LEFT_CENTER,
                name,
                FontId::proportional(12.5),
                theme::TEXT,
            );
            let (keys, mut last) = (painter.with_clip_rect(ruler.rect), f32::MIN);
            for &time in &row.times {
                // Dense keys merge into a bar, and are not drawn over each other.
                if ruler.x(time) - last < 2.5 || !ruler.rect.x_range().contains(ruler.x(time)) {
                    continue;
                }
                last = ruler.x(time);
                let (x, colour) = if chosen.contains(row.joint, time) {
                    (ruler.x(time + shift), theme::ACCENT)
                } else {
                    (last, theme::FAINT)
                };
                let centre = pos2(x, strip.center().y);
                match row.easing {
                    Some(Interpolation::Step) => {
                        keys.rect_filled(Rect::from_center_size(centre, vec2(7.0, 7.0)), 0, colour)
                    }
                    Some(Interpolation::Cubic) => keys.circle_filled(centre, 4.0, colour),
                    _ => keys.add(diamond(centre, 4.5, colour)),
                };
            }
        }
        painter.with_clip_rect(ruler.rect).vline(
            ruler.x(cx.editor.clock().time),
            ruler.rect.y_range(),
            Stroke::new(2.0, theme::ACCENT),
        );
        if let Some((Drag::Box(origin), pointer)) = self.drag.zip(pointer) {
            let outline = Stroke::new(1.0, theme::ACCENT);
            painter.rect(
                Rect::from_two_pos(origin, pointer),
                0,
                theme::ACCENT.gamma_multiply(0.12),
                outline,
                egui::StrokeKind::Inside,
            );
        }
    }
}

fn rows_of(cx: &Context, clip: &Clip) -> Vec<Row> {
    let skeleton = cx.editor.document().skeleton();
    let nodes =
        skeleton.outline().into_iter().map(|row| row.0).chain(skeleton.nodes().filter(|&node| skeleton[node].is_plain));
    let row = |joint: Option<JointId>| {
        let own =
            clip.tracks.iter().filter(|track| Some(track.joint()) == joint).max_by_key(|track| track.times().len());
        Row { joint, times: clip.key_times(joint), easing: own.map(|track| track.interpolation) }
    };
    std::iter::once(None)
        .chain(nodes.map(Some))
        .map(row)
        .filter(|row| row.joint.is_none() || !row.times.is_empty())
        .collect()
}
