//! The widget in the corner that shows the figure's axes. A click on one looks along it.

use egui::{Align2, Color32, FontId, Rect, Sense, Stroke, Ui, WidgetInfo, WidgetType, vec2};

use crate::ui::context::Context;
use crate::ui::{actions, theme};

/// In points: from the viewport's corner to its middle, from that to a knob, and a knob's radius.
const MARGIN: f32 = 52.0;
const ARM: f32 = 30.0;
const KNOB: f32 = 9.0;

pub(super) fn show(ui: &Ui, cx: &mut Context, viewport: Rect) {
    let (centre, to_view) = (
        viewport.right_bottom() - vec2(MARGIN, MARGIN),
        cx.view.camera.orientation().conjugate() * actions::facing(cx),
    );
    let mut knobs: Vec<_> =
        actions::VIEWS.into_iter().enumerate().map(|(at, view)| (at, view, to_view * view.2)).collect();
    knobs.sort_by(|a, b| a.2.z.total_cmp(&b.2.z));
    let painter = ui.painter_at(viewport);
    painter.circle_filled(centre, ARM + KNOB + 3.0, theme::WELL.gamma_multiply(0.45));
    for (at, (name, keys, direction), seen) in knobs {
        let (place, colour) = (centre + vec2(seen.x, -seen.y) * ARM, theme::AXES[[2, 1, 0][at % 3]]);
        let response =
            ui.interact(Rect::from_center_size(place, vec2(2.0, 2.0) * KNOB), ui.id().with(name), Sense::CLICK);
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, format!("{name} view")));
        let rim = Stroke::new(1.5, if response.hovered() { Color32::WHITE } else { colour });
        if at < 3 {
            painter.line_segment([centre, place], Stroke::new(2.0, colour));
            painter.circle(place, KNOB, colour, rim);
            painter.text(place, Align2::CENTER_CENTER, &name[..1], FontId::proportional(12.0), Color32::BLACK);
        } else {
            painter.circle(place, KNOB - 2.0, theme::WELL, rim);
        }
        if response.on_hover_text(format!("{name} ({keys})")).clicked() {
            // The one that points at the eye is looked along already.
            actions::look_from(cx, if seen.z > 0.999 { -direction } else { direction });
        }
    }
}
