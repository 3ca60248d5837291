//! Pictures with no window or display.

use glam::{UVec2, Vec3};

use super::Renderer;
use super::context::with_context;
use crate::editor::Editor;
use crate::error::Result;
use crate::skin::Skinning;
use crate::view::{Camera, Options, Scene};

const PIXELS: UVec2 = UVec2::new(1200, 900);

pub(crate) fn with_renderer<T>(draw: impl FnOnce(&mut Renderer) -> Result<T>) -> Result<T> {
    with_context(|gl| draw(&mut Renderer::new(gl)?))
}

/// Of the editor's pose.
pub(crate) fn picture(editor: &Editor, skinning: Skinning) -> Result<image::RgbaImage> {
    let (document, poses) = (editor.document(), editor.poses());
    let forward = document.ragdoll_bodies().map_or(Vec3::Z, |ragdoll| ragdoll.plan.facing * glam::Vec3::Z);
    let mut camera = Camera::facing(editor.rest_bounds(), forward);
    camera.frame(document.bounds(&poses[0]), PIXELS.x as f32 / PIXELS.y as f32);
    let options = Options { skinning, shows_skeleton: false, ..Options::default() };
    let list = Scene::default().draw(editor, &poses, &camera, PIXELS.as_vec2(), &options);
    with_renderer(|renderer| Ok(renderer.photograph(&list, PIXELS)))
}
