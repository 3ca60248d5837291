//! Keys as marks in rows, which fold by limb.

use std::collections::BTreeSet;

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Response, Shape, Stroke, Ui, pos2, vec2};

use super::key_selection::KeySelection;
use super::rows::{Kind, Row, rows_of};
use super::window::{NAMES, REACH, ROW};
use crate::clip::{Clip, Interpolation};
use crate::keys::Span;
use crate::skeleton::JointId;
use crate::ui::context::Context;
use crate::ui::ruler::{Ruler, diamond};
use crate::ui::{actions, pointer, theme};

/// With more rows than this the limbs start folded.
const MAX_OPEN_ROWS: usize = 12;
/// Keys nearer than this many points merge into a bar.
const MIN_GAP: f32 = 2.5;

#[derive(Default)]
pub(super) struct DopeSheet {
    /// In points.
    scroll: f32,
    drag: Option<Drag>,
    /// The revision that the rows were worked out for.
    revision: Option<u64>,
    rows: Vec<Row>,
    folded: BTreeSet<String>,
    followed: Option<JointId>,
}

#[derive(Clone, Copy)]
enum Drag {
    Time,
    /// Each from where it began.
    Keys(Pos2),
    Box(Pos2),
}

/// Where things are in this frame.
struct Layout<'a> {
    ruler: &'a Ruler,
    /// Those that are not folded away. The first stays at the top.
    rows: Vec<&'a Row>,
    body: Rect,
    scroll: f32,
}

impl Layout<'_> {
    fn y(&self, row: usize) -> f32 {
        self.body.top() + (row as f32 + 0.5) * ROW - if row == 0 { 0.0 } else { self.scroll }
    }

    fn row_at(&self, y: f32) -> usize {
        let down = y - self.body.top();
        if down < ROW { 0 } else { ((down + self.scroll) / ROW) as usize }
    }

    fn keys_at(&self, pointer: Pos2) -> Vec<Span> {
        let row = self.rows.get(self.row_at(pointer.y)).filter(|_| self.body.contains(pointer));
        let nearest = row.and_then(|row| Some((row, self.ruler.nearest(&row.times, pointer.x, REACH)?)));
        nearest.map_or_else(Vec::new, |(row, key)| row.spans(row.times[key], row.times[key]))
    }

    fn keys_in(&self, area: Rect) -> Vec<Span> {
        let ([first, last], [from, to]) = (
            [area.top(), area.bottom()].map(|y| self.row_at(y)),
            [area.left(), area.right()].map(|x| self.ruler.time(x)),
        );
        let spans = |row: &&Row| {
            let inside = &row.times
                [row.times.partition_point(|&time| time < from)..row.times.partition_point(|&time| time <= to)];
            inside.first().zip(inside.last()).map_or_else(Vec::new, |(&from, &to)| row.spans(from, to))
        };
        self.rows.iter().skip(first).take(if first == 0 { 1 } else { last + 1 - first }).flat_map(spans).collect()
    }
}

impl DopeSheet {
    pub fn show(
        &mut self,
        ui: &Ui,
        cx: &mut Context,
        (response, ruler): (&Response, &Ruler),
        (keys, chosen): (&Clip, &mut KeySelection),
    ) {
        let before = self.revision.replace(cx.editor.revision());
        if before != self.revision {
            self.rows = rows_of(cx.editor, keys);
            let is_crowded = before.is_none() && self.rows.len() > MAX_OPEN_ROWS;
            self.folded.extend(self.rows.iter().filter(|_| is_crowded).map(|row| row.limb.clone()));
        }
        let selected = cx.editor.selected().filter(|_| self.followed != cx.editor.selected());
        let is_selected = |row: &Row| row.kind == Kind::Joint && Some(row.joints[0]) == selected;
        self.followed = cx.editor.selected();
        self.rows.iter().filter(|row| is_selected(row)).for_each(|row| _ = self.folded.remove(&row.limb));

        let all = std::mem::take(&mut self.rows);
        let rows: Vec<_> =
            all.iter().filter(|row| row.kind != Kind::Joint || !self.folded.contains(&row.limb)).collect();
        let body = response.rect.with_min_y(response.rect.top() + ROW);
        self.scroll -= ui.input(|input| input.smooth_scroll_delta.y) * f32::from(response.hovered());
        if let Some(row) = rows.iter().position(|row| is_selected(row)) {
            self.scroll = self.scroll.min((row - 1) as f32 * ROW).max((row + 1) as f32 * ROW - body.height());
        }
        self.scroll = self.scroll.min(rows.len() as f32 * ROW - body.height()).max(0.0);
        let layout = Layout { ruler, rows, body, scroll: self.scroll };
        let shift = self.handle_pointer(ui, cx, response, &layout, chosen);
        self.draw(cx, &ui.painter_at(body), &layout, chosen, shift);
        if let Some((Drag::Box(origin), pointer)) = self.drag.zip(response.interact_pointer_pos()) {
            let (fill, outline) = (theme::ACCENT.gamma_multiply(0.12), Stroke::new(1.0, theme::ACCENT));
            ui.painter_at(body).rect(Rect::from_two_pos(origin, pointer), 0, fill, outline, egui::StrokeKind::Inside);
        }
        self.rows = all;
    }

    /// A click on a limb's name folds it, and one on a joint's selects that.
    fn click_name(&mut self, ui: &Ui, cx: &mut Context, row: &Row) {
        match row.kind {
            Kind::Limb if !self.folded.remove(&row.limb) => _ = self.folded.insert(row.limb.clone()),
            Kind::Joint => cx.run(pointer::selecting(
                cx.editor.document().skeleton().carrier(row.joints[0]),
                ui.input(|input| input.modifiers),
            )),
            _ => {}
        }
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
        let (Some(pointer), ruler) = (response.interact_pointer_pos(), layout.ruler) else { return 0.0 };
        if let Some(origin) = ui.input(|input| input.pointer.press_origin()).filter(|_| response.drag_started()) {
            let keys = layout.keys_at(origin);
            let in_body = if keys.is_empty() { Drag::Box(origin) } else { Drag::Keys(origin) };
            if keys.iter().any(|key| !chosen.contains(key.joint, key.from)) {
                chosen.choose(ui, keys);
            }
            self.drag = Some(if origin.y < layout.body.top() { Drag::Time } else { in_body });
        }
        if response.clicked() && pointer.x < ruler.rect.left() {
            layout.rows.get(layout.row_at(pointer.y)).into_iter().for_each(|row| self.click_name(ui, cx, row));
        } else if response.clicked() {
            let keys = layout.keys_at(pointer);
            actions::scrub(cx, keys.first().map_or(ruler.frame_at(pointer.x, cx.view), |key| key.from));
            if pointer.y >= layout.body.top() {
                chosen.choose(ui, keys);
            }
        }
        match if response.dragged() { self.drag } else { self.drag.take() } {
            Some(Drag::Time) => actions::scrub(cx, ruler.frame_at(pointer.x, cx.view)),
            Some(Drag::Keys(origin)) => {
                return chosen.drag(ui, cx, ruler.time(pointer.x) - ruler.time(origin.x), response.dragged());
            }
            Some(Drag::Box(origin)) if !response.dragged() => {
                chosen.choose(ui, layout.keys_in(Rect::from_two_pos(origin, pointer)))
            }
            _ => {}
        }
        0.0
    }

    fn draw(&self, cx: &Context, painter: &Painter, layout: &Layout, chosen: &KeySelection, shift: f32) {
        let (ruler, body, selection) = (layout.ruler, layout.body, cx.editor.selection());
        for (at, row) in
            layout.rows.iter().enumerate().filter(|(at, _)| body.y_range().expand(ROW).contains(layout.y(*at)))
        {
            let strip = Rect::from_center_size(pos2(body.center().x, layout.y(at)), vec2(body.width(), ROW));
            let painter = painter.with_clip_rect(if at == 0 { body } else { body.with_min_y(body.top() + ROW) });
            let fill = match row.kind {
                Kind::Joint if selection.contains(&row.joints[0]) => theme::ACCENT.gamma_multiply(0.16),
                kind => Color32::from_white_alpha([9, 4, 0][kind as usize]),
            };
            painter.rect_filled(strip.shrink2(vec2(0.0, 0.5)), 0, fill);
            let (names, start) = (painter.with_clip_rect(strip.with_max_x(body.left() + NAMES)), strip.left_center());
            names.text(
                start + vec2([6.0, 18.0, 26.0][row.kind as usize], 0.0),
                Align2::LEFT_CENTER,
                &row.label,
                FontId::proportional(12.5),
                theme::TEXT,
            );
            if row.kind == Kind::Limb {
                let corners = if self.folded.contains(&row.limb) {
                    [(7.0, -4.0), (12.5, 0.0), (7.0, 4.0)]
                } else {
                    [(5.0, -2.0), (13.0, -2.0), (9.0, 3.5)]
                };
                names.add(Shape::convex_polygon(
                    corners.map(|(x, y)| start + vec2(x, y)).to_vec(),
                    theme::FAINT,
                    Stroke::NONE,
                ));
            }
            let marks = painter.with_clip_rect(ruler.rect);
            for pin in
                cx.editor.clip().into_iter().flat_map(|clip| &clip.pins).filter(|pin| row.joints.contains(&pin.joint))
            {
                marks.hline(ruler.x(pin.from)..=ruler.x(pin.to), strip.bottom() - 2.0, Stroke::new(3.0, theme::ALARM));
            }
            for time in ruler.visible(&row.times, MIN_GAP).map(|key| row.times[key]) {
                let is_chosen = chosen.contains(row.joints.first().copied(), time);
                let (x, colour) =
                    if is_chosen { (ruler.x(time + shift), theme::ACCENT) } else { (ruler.x(time), theme::FAINT) };
                let centre = pos2(x, strip.center().y);
                match row.easing {
                    Some(Interpolation::Step) => {
                        marks.rect_filled(Rect::from_center_size(centre, vec2(7.0, 7.0)), 0, colour)
                    }
                    Some(Interpolation::Cubic) => marks.circle_filled(centre, 4.0, colour),
                    _ => marks.add(diamond(centre, 4.5, colour)),
                };
            }
        }
    }
}
