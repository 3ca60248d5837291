//! One moving thumbnail, with its name and its tick.

use std::collections::HashMap;

use egui::{Align2, Color32, FontId, Rect, Sense, Stroke, StrokeKind, Ui, WidgetInfo, WidgetType, vec2};
use glam::{Vec2, Vec3};

use super::stock::Item;
use crate::clip::Clip;
use crate::editor::Editor;
use crate::error::{Error, plain};
use crate::math::Bounds;
use crate::skeleton::Pose;
use crate::ui::context::Context;
use crate::ui::theme;
use crate::view::{Camera, Options, Scene};

/// In points: the least width of a tile, the height of its two lines of text, and the side of its tick box.
pub(super) const MIN_WIDTH: f32 = 128.0;
const CAPTION: f32 = 36.0;
const TICK: f32 = 20.0;
/// A picture's height over its width.
const SHAPE: f32 = 0.9;
/// A clip that is no loop holds its last pose for this time, before it plays again.
const PAUSE_S: f32 = 0.5;
/// A stride or a blow reads best from further round than a face does.
const SIDEWAYS_RAD: f32 = 0.35;
/// The camera comes in to this share of its distance, since the box round a clip is loose.
const CLOSENESS: f32 = 0.85;
/// So many moments of a clip are framed.
const FRAMED_MOMENTS: usize = 8;

/// The time in a clip that has been showing for so many `seconds`.
pub(super) fn time_in(clip: &Clip, seconds: f32) -> f32 {
    seconds % (clip.seconds() + if clip.loops == Some(true) { 0.0 } else { PAUSE_S }).max(f32::EPSILON)
}

pub(super) struct Tile<'a> {
    pub item: &'a Item,
    pub name: &'a str,
    /// None while it is being made.
    pub clip: Option<Result<&'a Clip, &'a Error>>,
    /// Such as its length.
    pub detail: String,
    pub seconds: f32,
    /// None if it cannot be ticked.
    pub is_ticked: Option<bool>,
    pub is_chosen: bool,
}

#[derive(PartialEq)]
pub(super) enum Clicked {
    Picture,
    Tick,
}

#[derive(Default)]
pub(super) struct Tiles {
    scene: Scene,
    /// Round all of each clip, from below its hips, with the address of the clip that was measured.
    frames: HashMap<Item, (usize, Bounds)>,
}

/// On the floor, below the hips.
fn spot(editor: &Editor, pose: &Pose) -> Vec3 {
    let hips = editor.ragdoll_bodies().map(|ragdoll| ragdoll.plan.hips());
    hips.map_or(Vec3::ZERO, |hips| editor.document().skeleton().model_pose(pose).position(hips).with_y(0.0))
}

/// The end of a name that is wider than so many points. A pack's names start alike, and differ there.
fn shortened(ui: &Ui, name: &str, width: f32) -> String {
    let font = FontId::proportional(13.0);
    let mut room = width;
    let fits = |&(_, letter): &(usize, char)| {
        room -= ui.fonts_mut(|fonts| fonts.glyph_width(&font, letter));
        room > 0.0
    };
    match name.char_indices().rev().take_while(fits).last() {
        Some((start, _)) if start > 0 => format!("…{}", name[start..].chars().skip(2).collect::<String>()),
        _ => name.to_owned(),
    }
}

impl Tiles {
    /// Returns whether it is in view, and what of it was clicked.
    pub fn show(&mut self, ui: &mut Ui, cx: &Context, width: f32, tile: Tile) -> (bool, Option<Clicked>) {
        let (rect, response) = ui.allocate_exact_size(vec2(width, (SHAPE * width).round() + CAPTION), Sense::CLICK);
        response.widget_info(|| WidgetInfo::selected(WidgetType::SelectableLabel, true, tile.is_chosen, tile.name));
        let (picture, painter) = (rect.with_max_y(rect.bottom() - CAPTION).shrink(2.0), ui.painter_at(rect));
        let square = Rect::from_min_size(picture.min + vec2(5.0, 5.0), egui::Vec2::splat(TICK));
        let tick = tile.is_ticked.map(|is_ticked| {
            let tick = ui.interact(square.expand(7.0), response.id.with("tick"), Sense::click());
            tick.widget_info(|| {
                WidgetInfo::selected(WidgetType::Checkbox, true, is_ticked, format!("Tick {}", tile.name))
            });
            tick
        });
        let is_ticking =
            tick.as_ref().is_some_and(egui::Response::clicked) || (tick.is_some() && response.double_clicked());
        let clicked = is_ticking.then_some(Clicked::Tick).or(response.clicked().then_some(Clicked::Picture));
        if !ui.is_rect_visible(rect) {
            return (false, clicked);
        }
        painter.rect_filled(rect, 5, if response.hovered() { theme::LINE } else { theme::WELL });
        let note = |text: &str| {
            painter.text(picture.center(), Align2::CENTER_CENTER, text, FontId::proportional(12.5), theme::FAINT)
        };
        match tile.clip {
            Some(Ok(clip)) => self.draw(cx, (&painter, picture), &tile, clip),
            Some(Err(_)) => _ = note("It cannot be made"),
            None => _ = note("…"),
        }
        response.on_hover_text(
            tile.clip.and_then(Result::err).map_or(tile.name.to_owned(), |error| plain(&error.to_string())),
        );
        let (name, colour) =
            (shortened(ui, tile.name, width - 14.0), if tile.is_chosen { Color32::WHITE } else { theme::TEXT });
        painter.text(
            picture.left_bottom() + vec2(5.0, 3.0),
            Align2::LEFT_TOP,
            name,
            FontId::proportional(13.0),
            colour,
        );
        painter.text(
            picture.left_bottom() + vec2(5.0, 20.0),
            Align2::LEFT_TOP,
            &tile.detail,
            FontId::proportional(11.5),
            theme::FAINT,
        );
        if let Some((tick, is_ticked)) = tick.zip(tile.is_ticked) {
            let edge = if tick.hovered() || tick.has_focus() { Color32::WHITE } else { theme::FAINT };
            painter.rect(
                square,
                4,
                if is_ticked { theme::PHYSICS } else { theme::WELL },
                Stroke::new(1.0, edge),
                StrokeKind::Inside,
            );
            if is_ticked {
                let corners = [(0.22, 0.52), (0.42, 0.72), (0.78, 0.3)]
                    .map(|(across, down)| square.min + vec2(across, down) * TICK);
                painter.line(corners.into(), Stroke::new(2.5, theme::WELL));
            }
        }
        if tile.is_chosen || tile.is_ticked == Some(true) {
            let colour = if tile.is_chosen { theme::ACCENT } else { theme::PHYSICS.gamma_multiply(0.6) };
            painter.rect_stroke(rect, 5, Stroke::new(2.0, colour), StrokeKind::Inside);
        }
        (true, clicked)
    }

    fn draw(&mut self, cx: &Context, (painter, rect): (&egui::Painter, Rect), tile: &Tile, clip: &Clip) {
        let (editor, document, address) = (cx.editor, cx.editor.document(), std::ptr::from_ref(clip).addr());
        let (skeleton, Some(ragdoll)) = (document.skeleton(), editor.ragdoll_bodies()) else { return };
        if self.frames.get(tile.item).is_none_or(|frame| frame.0 != address) {
            let poses = (0..=FRAMED_MOMENTS)
                .map(|moment| clip.pose_at(skeleton, clip.seconds() * moment as f32 / FRAMED_MOMENTS as f32));
            let corners = poses.flat_map(|pose| {
                let (bounds, spot) = (self.scene.bounds(document, &pose), spot(editor, &pose));
                [bounds.min - spot, bounds.max - spot]
            });
            let bounds = corners.collect();
            self.frames.insert(tile.item.clone(), (address, bounds));
        }
        let pose = clip.pose_at(skeleton, time_in(clip, tile.seconds));
        let mut camera = Camera::facing(ragdoll.dimensions.figure, ragdoll.plan.facing * Vec3::Z);
        camera.yaw += SIDEWAYS_RAD * f32::from(ragdoll.plan.is_upright);
        camera.frame(self.frames[tile.item].1, rect.aspect_ratio());
        (camera.target, camera.distance) = (camera.target + spot(editor, &pose), camera.distance * CLOSENESS);
        let options = Options { shows_skeleton: false, shows_drapes: false, is_thumbnail: true, ..Options::default() };
        cx.host.draw(
            painter,
            rect,
            self.scene.draw(editor, &[pose], &camera, Vec2::new(rect.width(), rect.height()), &options),
        );
    }
}
