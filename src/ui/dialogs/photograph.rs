//! A still picture of some models.

use egui::{ColorImage, TextureHandle, Ui};
use glam::Vec2;

use crate::document::Document;
use crate::editor::Editor;
use crate::math::Bounds;
use crate::ui::context::Context;
use crate::view::{Camera, Guest, Options, Scene};

/// It frames `bounds` from so many degrees to the side of the front, and is `size` points large. There is none without OpenGL.
pub(super) fn photograph(
    ui: &Ui,
    cx: &Context,
    guests: &[Guest],
    bounds: Bounds,
    (degrees, size): (f32, Vec2),
) -> Option<TextureHandle> {
    let (render, pixels) = (cx.host.render_offscreen?, (size * ui.pixels_per_point()).as_uvec2());
    let (mut camera, mut scene) = (Camera::from_side(degrees), Scene::default());
    camera.frame(bounds, size.x / size.y);
    let mut list = scene.draw(&Editor::plain(Document::default()), &[], &camera, pixels.as_vec2(), &Options::default());
    (list.stage.origin, list.stage.metre) = (bounds.centre().with_y(bounds.min.y), bounds.size());
    scene.add_guests(guests, &mut list);
    let image = ColorImage::from_rgba_unmultiplied(pixels.to_array().map(|side| side as usize), &render(&list, pixels));
    Some(ui.load_texture("photograph", image, Default::default()))
}
