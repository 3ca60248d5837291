//! The searchable joint tree.

use std::collections::BTreeSet;

use egui::{
    Align, Color32, Key, Rect, ScrollArea, Sense, Stroke, TextEdit, TextStyle, Ui, WidgetInfo, WidgetType, pos2, vec2,
};

use super::context::Context;
use super::{meshes, pointer, theme, widgets};
use crate::editor::Command;
use crate::error::plain;
use crate::skeleton::{JointId, Skeleton};

const ROW: f32 = 21.0;
const INDENT: f32 = 11.0;

#[derive(Default)]
pub(super) struct Tree {
    search: String,
    folded: BTreeSet<JointId>,
    /// The selection that was last scrolled to.
    shown: Option<JointId>,
}

impl Tree {
    /// Each row's joint and depth. A search gives a flat list.
    fn rows(&self, cx: &Context, skeleton: &Skeleton) -> Vec<(JointId, usize)> {
        let (mut rows, wanted) = (Vec::new(), self.search.trim().to_lowercase());
        skeleton.traverse((0, false), |joint, &(depth, is_hidden)| {
            if !cx.view.options.shows_joint(cx.editor, joint) {
                return (depth, is_hidden);
            }
            match wanted.is_empty() {
                true if !is_hidden => rows.push((joint, depth)),
                false if skeleton[joint].name.to_lowercase().contains(&wanted) => rows.push((joint, 0)),
                _ => {}
            }
            (depth + 1, is_hidden || self.folded.contains(&joint))
        });
        rows
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut Context) {
        let (skeleton, selected) = (cx.editor.document().skeleton.clone(), cx.editor.selected());
        egui::Panel::bottom("meshes").frame(egui::Frame::NONE).resizable(false).show_separator_line(false).show_inside(
            ui,
            |ui| {
                cx.checkbox(ui, |view| &mut view.options.shows_helpers, "Helpers and leaf bones")
                    .on_hover_text("Joints that move no skin (H)");
                meshes::show(ui, cx);
            },
        );
        let search = ui.add(
            TextEdit::singleline(&mut self.search)
                .hint_text("Search joints")
                .desired_width(f32::INFINITY)
                .margin(vec2(6.0, 5.0)),
        );
        search.widget_info(|| WidgetInfo::labeled(WidgetType::TextEdit, true, "Search joints"));
        if cx.view.wants_search {
            cx.adjust(|view| view.wants_search = false);
            search.request_focus();
        }
        let reveal = selected.filter(|_| std::mem::replace(&mut self.shown, selected) != selected);
        for above in reveal.into_iter().flat_map(|joint| skeleton.ancestry(joint).skip(1)) {
            self.folded.remove(&above);
        }
        let rows = self.rows(cx, &skeleton);
        if search.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) && !rows.is_empty() {
            cx.run(Command::Select(Some(rows[0].0)));
            self.search.clear();
        }
        if rows.is_empty() {
            widgets::hint(
                ui,
                if skeleton.base().is_none() {
                    "No joints yet. The Rig step makes a skeleton."
                } else {
                    "No joint matches."
                },
            );
        }
        // A deep tree is drawn tighter, so that its names stay readable.
        let deepest = rows.iter().map(|row| row.1).max().unwrap_or(0).max(1);
        let indent = (0.42 * ui.available_width() / deepest as f32).min(INDENT);
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW, rows.len(), |ui, range| {
            if let Some(at) = rows.iter().position(|row| Some(row.0) == reveal) {
                let top = ui.cursor().min + vec2(0.0, (at as f32 - range.start as f32) * ROW);
                ui.scroll_to_rect(Rect::from_min_size(top, vec2(1.0, ROW)).expand2(vec2(0.0, ROW)), None::<Align>);
            }
            rows[range].iter().for_each(|&(joint, depth)| self.row(ui, cx, &skeleton, joint, depth as f32 * indent));
        });
    }

    fn row(&mut self, ui: &mut Ui, cx: &mut Context, skeleton: &Skeleton, joint: JointId, indent: f32) {
        let (name, is_selected) = (plain(&skeleton[joint].name), cx.editor.selection().contains(&joint));
        // Tab passes over the rows: the brackets and the search are quicker.
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::CLICK);
        response.widget_info(|| WidgetInfo::selected(WidgetType::SelectableLabel, true, is_selected, &name));
        let fill = if is_selected {
            ui.visuals().selection.bg_fill
        } else if response.hovered() {
            theme::LINE
        } else {
            Color32::TRANSPARENT
        };
        let (painter, knob) = (ui.painter(), pos2(rect.left() + indent + 9.0, rect.center().y));
        painter.rect_filled(rect, 3, fill);
        let can_fold = skeleton.children(joint).len() > 1
            || self.folded.contains(&joint)
            || skeleton.parent(joint).is_some_and(|p| skeleton.children(p).len() > 1);
        let can_fold = can_fold && !skeleton.children(joint).is_empty() && self.search.is_empty();
        if can_fold {
            let corners = if self.folded.contains(&joint) {
                [(-2.0, -4.0), (3.5, 0.0), (-2.0, 4.0)]
            } else {
                [(-4.0, -2.0), (4.0, -2.0), (0.0, 3.5)]
            };
            painter.add(egui::Shape::convex_polygon(
                corners.map(|(x, y)| knob + vec2(x, y)).to_vec(),
                theme::FAINT,
                Stroke::NONE,
            ));
        } else {
            painter.circle_filled(knob, 1.5, theme::FAINT);
        }
        let colour = if cx.editor.is_edited(joint) {
            theme::ACCENT
        } else if is_selected {
            Color32::WHITE
        } else {
            theme::TEXT
        };
        // Exporters put one namespace before every name, such as "mixamorig:".
        let own = name.rsplit([':', '|']).next().filter(|own| !own.is_empty()).unwrap_or(&name);
        let text = egui::WidgetText::from(own).into_galley(
            ui,
            Some(egui::TextWrapMode::Truncate),
            rect.right() - knob.x - 12.0,
            TextStyle::Body,
        );
        painter.galley(pos2(knob.x + 9.0, knob.y - text.size().y / 2.0), text, colour);
        if response.clicked() {
            if !(can_fold && response.interact_pointer_pos().is_some_and(|at| (at.x - knob.x).abs() < 8.0)) {
                cx.run(pointer::selecting(Some(joint), ui.input(|input| input.modifiers)));
            } else if !self.folded.remove(&joint) {
                self.folded.insert(joint);
            }
        }
    }
}
