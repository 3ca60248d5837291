//! The selected joints' angles or positions as curves, with keys and handles to drag.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rangef, Rect, Response, Stroke, Ui, UiBuilder, pos2, remap, vec2};

use super::key_selection::KeySelection;
use super::window::{NAMES, REACH, ROW};
use crate::clip::{Clip, Property};
use crate::editor::Command;
use crate::error::plain;
use crate::keys::{Curve, Span};
use crate::ui::context::Context;
use crate::ui::ruler::Ruler;
use crate::ui::{actions, theme, widgets};

/// In points: between samples of a curve, between keys that are drawn, and from a key to its handle.
const SAMPLE_GAP: f32 = 3.0;
const KEY_GAP: f32 = 5.0;
const HANDLE: f32 = 38.0;
/// Handles are shown while no more keys than this are chosen and in sight.
const MAX_HANDLED: usize = 18;
/// The graph is this many degrees high at least, or the second share of the model's size.
const MIN_HEIGHTS: [f32; 2] = [20.0, 0.05];

#[derive(Default)]
pub(super) struct Graph {
    shows_positions: bool,
    /// Of the three curves of each joint.
    is_hidden: [bool; 3],
    /// The values at the bottom and the top. They follow the curves, except during a drag.
    range: [f32; 2],
    drag: Option<Drag>,
}

/// A key's point on one curve.
#[derive(Clone, Copy)]
struct Point {
    curve: usize,
    key: usize,
    part: usize,
}

#[derive(Clone, Copy)]
enum Drag {
    Time,
    Value(Point),
    /// On the arriving side (0) or the leaving one.
    Handle(Point, usize),
    /// Each from where it began.
    Keys(Pos2),
    Box(Pos2),
}

struct Plot<'a> {
    ruler: &'a Ruler,
    height: Rangef,
    range: [f32; 2],
    curves: Vec<Curve<'a>>,
    parts: Vec<usize>,
}

impl Plot<'_> {
    fn at(&self, time: f32, value: f32) -> Pos2 {
        pos2(self.ruler.x(time), remap(value, self.range[0]..=self.range[1], self.height.max..=self.height.min))
    }

    fn value(&self, y: f32) -> f32 {
        remap(y, self.height.max..=self.height.min, self.range[0]..=self.range[1])
    }

    fn span(&self, point: Point) -> Span {
        let track = self.curves[point.curve].track;
        Span { joint: Some(track.joint()), from: track.times()[point.key], to: track.times()[point.key] }
    }

    fn place(&self, point: Point) -> Pos2 {
        self.at(self.span(point).from, self.curves[point.curve].key(point.key)[point.part])
    }

    fn handle(&self, point: Point, side: usize) -> Pos2 {
        let slope = self.curves[point.curve].handles(point.key)[side][point.part];
        self.place(point) + (self.at(1.0, slope) - self.at(0.0, 0.0)).normalized() * [-HANDLE, HANDLE][side]
    }

    /// Those in sight.
    fn points(&self) -> impl Iterator<Item = Point> {
        let keys = self
            .curves
            .iter()
            .enumerate()
            .flat_map(|(curve, own)| self.ruler.visible(own.track.times(), KEY_GAP).map(move |key| (curve, key)));
        keys.flat_map(|(curve, key)| self.parts.iter().map(move |&part| Point { curve, key, part }))
    }

    /// The chosen ones, if they are few enough to have handles.
    fn handled(&self, chosen: &KeySelection) -> Vec<Point> {
        let points: Vec<_> =
            self.points().filter(|&point| chosen.contains(self.span(point).joint, self.span(point).from)).collect();
        if points.len() > MAX_HANDLED { Vec::new() } else { points }
    }

    fn colour(&self, point_curve: usize, part: usize) -> Color32 {
        let is_rotation = self.curves[point_curve].track.property() == Property::Rotation;
        theme::AXES[if is_rotation { part } else { [1, 0, 2][part] }].gamma_multiply(if point_curve == 0 {
            1.0
        } else {
            0.55
        })
    }
}

fn nearest<T: Copy>(things: impl Iterator<Item = (T, Pos2)>, pointer: Pos2) -> Option<T> {
    let near = things.map(|(thing, place)| (thing, place.distance(pointer))).filter(|own| own.1 <= REACH + 2.0);
    near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|own| own.0)
}

impl Graph {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut Context,
        (response, ruler): (&Response, &Ruler),
        (keys, chosen): (&Clip, &mut KeySelection),
    ) {
        let (skeleton, is_offset) =
            (cx.editor.document().skeleton(), cx.editor.layer().is_some_and(|layer| layer.mix.is_additive));
        let property = if self.shows_positions { Property::Translation } else { Property::Rotation };
        let track_of = |joint| keys.tracks.iter().rfind(|track| (track.joint(), track.property()) == (joint, property));
        let curves: Vec<_> = cx
            .editor
            .selection()
            .into_iter()
            .filter_map(track_of)
            .map(|track| Curve { skeleton, track, is_offset })
            .collect();
        let (body, parts) = (
            ruler.rect.with_min_y(ruler.rect.top() + ROW),
            (0..3).filter(|&part| !self.is_hidden[part]).collect::<Vec<_>>(),
        );
        self.legend(ui, response.rect, &curves);

        let end = cx.editor.clip().map_or(0.0, Clip::seconds);
        let times = (0..=(body.width() / SAMPLE_GAP) as usize)
            .map(|at| ruler.time(body.left() + at as f32 * SAMPLE_GAP).clamp(0.0, end));
        let samples: Vec<Vec<_>> =
            curves.iter().map(|curve| times.clone().map(|time| (time, curve.at(time))).collect()).collect();
        let values = samples.iter().flatten().flat_map(|sample| parts.iter().map(|&part| sample.1[part]));
        let Some([low, high]) = values.map(|value| [value; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]) else {
            let hint = if cx.editor.selected().is_some() {
                "The selected joints have no such keys here"
            } else {
                "Select a joint to see its curves"
            };
            ui.painter().text(body.center(), Align2::CENTER_CENTER, hint, FontId::proportional(13.0), theme::FAINT);
            return;
        };
        if self.drag.is_none() {
            let least = if self.shows_positions {
                MIN_HEIGHTS[1] * skeleton[curves[0].track.joint()].rest.translation.length().max(1e-3)
            } else {
                MIN_HEIGHTS[0]
            };
            let half = (high - low).max(least) / 2.0;
            self.range = [low.midpoint(high) - half, low.midpoint(high) + half];
        }
        let plot = Plot { ruler, height: body.y_range().shrink(16.0), range: self.range, curves, parts };
        let shift = self.handle_pointer(ui, cx, response, &plot, chosen);

        let painter = ui.painter_at(body);
        self.draw_scale(&painter, &plot);
        for (curve, samples) in samples.iter().enumerate() {
            for &part in &plot.parts {
                painter.line(
                    samples.iter().map(|&(time, value)| plot.at(time, value[part])).collect(),
                    Stroke::new(1.6, plot.colour(curve, part)),
                );
            }
        }
        for (point, side) in plot.handled(chosen).into_iter().flat_map(|point| [(point, 0), (point, 1)]) {
            painter.line_segment([plot.place(point), plot.handle(point, side)], Stroke::new(1.0, theme::FAINT));
            painter.circle(
                plot.handle(point, side),
                3.5,
                theme::WELL,
                Stroke::new(1.5, plot.colour(point.curve, point.part)),
            );
        }
        for point in plot.points() {
            match chosen.contains(plot.span(point).joint, plot.span(point).from) {
                true => painter.circle_filled(
                    plot.place(point) + vec2(ruler.x(shift) - ruler.x(0.0), 0.0),
                    4.0,
                    theme::ACCENT,
                ),
                false => painter.circle_filled(plot.place(point), 2.6, plot.colour(point.curve, point.part)),
            };
        }
        if let Some((Drag::Box(origin), pointer)) = self.drag.zip(response.interact_pointer_pos()) {
            painter.rect_filled(Rect::from_two_pos(origin, pointer), 0, theme::ACCENT.gamma_multiply(0.15));
        }
    }

    fn legend(&mut self, ui: &mut Ui, rect: Rect, curves: &[Curve]) {
        let area = Rect::from_min_size(rect.min + vec2(0.0, ROW + 8.0), vec2(NAMES, rect.height() - ROW - 8.0));
        let mut ui = ui.new_child(UiBuilder::new().max_rect(area));
        ui.set_clip_rect(area);
        ui.spacing_mut().item_spacing.y = 1.0;
        widgets::segments(&mut ui, &mut self.shows_positions, &[(false, "Angles"), (true, "Positions")]);
        let labels = if self.shows_positions {
            [("X", 1), ("Y", 0), ("Z", 2)]
        } else {
            [("Horizontal", 0), ("Vertical", 1), ("Twist", 2)]
        };
        for (is_hidden, (label, axis)) in self.is_hidden.iter_mut().zip(labels) {
            *is_hidden ^= ui.checkbox(&mut !*is_hidden, egui::RichText::new(label).color(theme::AXES[axis])).changed();
        }
        let names: Vec<_> = curves.iter().map(|curve| plain(&curve.skeleton[curve.track.joint()].name)).collect();
        widgets::hint(&mut ui, &names.join(", "));
    }

    /// Level lines at round values.
    fn draw_scale(&self, painter: &Painter, plot: &Plot) {
        let rough = (self.range[1] - self.range[0]) / 5.0;
        let decade = 10f32.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0]
            .into_iter()
            .map(|factor| factor * decade)
            .find(|&step| step >= rough)
            .unwrap_or(10.0 * decade);
        for value in (0..7).map(|line| ((self.range[0] / step).floor() + line as f32) * step + 0.0) {
            let (y, decimals) = (plot.at(0.0, value).y, (-decade.log10()).round().max(0.0) as usize);
            painter.hline(
                plot.ruler.rect.x_range(),
                y,
                Stroke::new(1.0, theme::LINE.gamma_multiply(if value == 0.0 { 1.0 } else { 0.5 })),
            );
            let text = format!("{value:.decimals$}{}", if self.shows_positions { "" } else { "°" });
            painter.text(
                pos2(plot.ruler.rect.right() - 4.0, y),
                Align2::RIGHT_BOTTOM,
                text,
                FontId::proportional(10.5),
                theme::FAINT,
            );
        }
    }

    /// A key that is dragged up or down changes its value, and one that is dragged sideways its time.
    fn start_drag(ui: &Ui, plot: &Plot, chosen: &mut KeySelection, [origin, pointer]: [Pos2; 2]) -> Drag {
        let handles = plot
            .handled(chosen)
            .into_iter()
            .flat_map(|point| [0, 1].map(|side| ((point, side), plot.handle(point, side))));
        match (nearest(handles, origin), nearest(plot.points().map(|point| (point, plot.place(point))), origin)) {
            _ if origin.y < plot.ruler.rect.top() + ROW => Drag::Time,
            (Some((point, side)), _) => Drag::Handle(point, side),
            (None, Some(point)) => {
                if !chosen.contains(plot.span(point).joint, plot.span(point).from) {
                    chosen.choose(ui, [plot.span(point)]);
                }
                if (pointer.x - origin.x).abs() > (pointer.y - origin.y).abs() {
                    Drag::Keys(origin)
                } else {
                    Drag::Value(point)
                }
            }
            (None, None) => Drag::Box(origin),
        }
    }

    /// Returns the seconds by which the chosen keys are being dragged.
    fn handle_pointer(
        &mut self,
        ui: &Ui,
        cx: &mut Context,
        response: &Response,
        plot: &Plot,
        chosen: &mut KeySelection,
    ) -> f32 {
        let (Some(pointer), ruler) = (response.interact_pointer_pos(), plot.ruler) else { return 0.0 };
        let origin = ui.input(|input| input.pointer.press_origin()).filter(|origin| ruler.rect.contains(*origin));
        if let Some(origin) = origin.filter(|_| response.drag_started()) {
            self.drag = Some(Self::start_drag(ui, plot, chosen, [origin, pointer]));
        }
        if response.clicked() && ruler.rect.contains(pointer) {
            let key = nearest(plot.points().map(|point| (plot.span(point), plot.place(point))), pointer);
            actions::scrub(cx, key.map_or(ruler.frame_at(pointer.x, cx.view), |key| key.from));
            chosen.choose(ui, key);
        }
        // An undo in mid-drag may have taken the key away.
        let curve_of = |point: Point| {
            plot.curves
                .get(point.curve)
                .filter(|curve| point.key < curve.track.times().len() && response.drag_delta() != vec2(0.0, 0.0))
        };
        match if response.dragged() { self.drag } else { self.drag.take() } {
            Some(Drag::Time) => actions::scrub(cx, ruler.frame_at(pointer.x, cx.view)),
            Some(Drag::Keys(origin)) => {
                return chosen.drag(ui, cx, ruler.time(pointer.x) - ruler.time(origin.x), response.dragged());
            }
            Some(Drag::Value(point)) if let Some(curve) = curve_of(point) => {
                let mut value = curve.key(point.key);
                value[point.part] = plot.value(pointer.y);
                cx.run(Command::SetKey(curve.track.joint(), curve.track.property(), plot.span(point).from, value));
            }
            Some(Drag::Handle(point, side)) if let Some(curve) = curve_of(point) => {
                let (mut slopes, place) = (curve.handles(point.key), plot.place(point));
                let x = if side == 0 { pointer.x.min(place.x - 1.0) } else { pointer.x.max(place.x + 1.0) };
                let slope = (plot.value(pointer.y) - plot.value(place.y)) / (ruler.time(x) - ruler.time(place.x));
                // With Alt the two sides part.
                let is_free = ui.input(|input| input.modifiers.alt);
                (0..2).filter(|&own| own == side || !is_free).for_each(|own| slopes[own][point.part] = slope);
                cx.run(Command::SetHandles(
                    curve.track.joint(),
                    curve.track.property(),
                    plot.span(point).from,
                    slopes[0],
                    slopes[1],
                ));
            }
            Some(Drag::Box(origin)) if !response.dragged() => {
                let [from, to] = [origin.x.min(pointer.x), origin.x.max(pointer.x)].map(|x| ruler.time(x));
                chosen.choose(ui, plot.curves.iter().map(|curve| Span { joint: Some(curve.track.joint()), from, to }));
            }
            _ => {}
        }
        0.0
    }
}
