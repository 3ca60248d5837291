//! The chosen clip's events and its loop flag, on the timeline.

use egui::{Color32, Rect, Response, Sense, Shape, Stroke, Ui, WidgetInfo, WidgetType, pos2, vec2};

use super::context::Context;
use super::ruler::Ruler;
use super::theme;
use super::widgets::name_field;
use crate::clip::Event;
use crate::editor::Command;
use crate::error::plain;

const USUAL_NAMES: [&str; 5] = [Event::FOOTSTEP, Event::STRIKE, Event::RELEASE, Event::TAKE_OFF, Event::LAND];
/// A marker's width and height, in points.
const MARKER_SIZE: f32 = 11.0;

fn colour(name: &str) -> Color32 {
    match name {
        Event::FOOTSTEP => theme::PHYSICS,
        Event::STRIKE | Event::RELEASE => theme::ALARM,
        _ => theme::TEXT,
    }
}

/// A marker for each event, which can be dragged and has a menu. A right-click on the rest of the `strip` adds one.
pub(super) fn show(ui: &mut Ui, cx: &mut Context, ruler: &Ruler, strip: &Response) {
    let Some(clip) = cx.editor.clip() else { return };
    let (skeleton, loops) = (cx.editor.document().skeleton(), clip.loops == Some(true));
    if loops {
        let at = pos2(ruler.x(clip.seconds()) + 4.0, ruler.rect.bottom() - 1.0);
        ui.painter_at(ruler.rect).text(
            at,
            egui::Align2::LEFT_BOTTOM,
            "repeats",
            egui::FontId::proportional(10.5),
            theme::ACCENT,
        );
    }
    strip.context_menu(|ui| {
        let joint = cx.editor.selected().or(skeleton.base());
        for (name, joint) in USUAL_NAMES.into_iter().filter_map(|name| Some((name, joint?))) {
            if ui.button(format!("Add a {name} event at this time")).clicked() {
                cx.run(Command::AddEvent(name.into(), cx.editor.clock().time.min(clip.seconds()), joint));
            }
        }
        let mut loops = cx.editor.document().loops(clip);
        if ui.checkbox(&mut loops, "An engine repeats this clip").changed() {
            cx.run(Command::MarkLoop(loops));
        }
    });
    let times: Vec<_> = clip.events.iter().map(|event| event.time).collect();
    for number in ruler.visible(&times, 0.0) {
        let (Event { name, time, joint, .. }, top) = (&clip.events[number], ruler.rect.top());
        let area =
            Rect::from_center_size(pos2(ruler.x(*time), top + MARKER_SIZE / 2.0), vec2(MARKER_SIZE, MARKER_SIZE));
        let label = format!("{} at {time:.2} s, {}", plain(name), plain(&skeleton[*joint].name));
        let marker = ui.interact(area, strip.id.with(number), Sense::CLICK | Sense::DRAG).on_hover_text(&label);
        marker.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, &label));
        let dragged = marker.interact_pointer_pos().filter(|_| marker.dragged() || marker.drag_stopped());
        let moved = dragged.map(|pointer| ruler.frame_at(pointer.x, cx.view).min(clip.seconds()));
        let shown = area.translate(vec2(ruler.x(moved.unwrap_or(*time)) - ruler.x(*time), 0.0));
        let corners = vec![shown.left_top(), shown.right_top(), shown.center_bottom()];
        ui.painter().add(Shape::convex_polygon(corners, colour(name), Stroke::new(1.0, theme::WELL)));
        if let Some(time) = moved.filter(|_| marker.drag_stopped()) {
            cx.run(Command::SetEvent(number, name.to_string(), time, *joint));
        } else if marker.clicked() {
            cx.run(Command::Seek(*time));
        }
        egui::Popup::context_menu(&marker)
            .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside)
            .show(|ui| event_menu(ui, cx, number, &clip.events[number]));
    }
}

fn event_menu(ui: &mut Ui, cx: &mut Context, number: usize, event: &Event) {
    ui.set_width(180.0);
    if let Some(name) = name_field(ui, ("Event's name", ()), &event.name) {
        cx.run(Command::SetEvent(number, name, event.time, event.joint));
    }
    let selected = cx.editor.selected().filter(|&joint| joint != event.joint);
    if ui.add_enabled(selected.is_some(), egui::Button::new("Give it to the selected joint")).clicked() {
        selected
            .into_iter()
            .for_each(|joint| cx.run(Command::SetEvent(number, event.name.to_string(), event.time, joint)));
        ui.close();
    }
    if ui.button("Delete the event").clicked() {
        cx.run(Command::DeleteEvent(number));
        ui.close();
    }
}
