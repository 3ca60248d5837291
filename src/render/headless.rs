//! Pictures with no window or display.

use std::sync::Arc;

use glam::{UVec2, Vec3};

use super::Renderer;
use crate::editor::Editor;
use crate::error::{Error, Result};
use crate::skin::Skinning;
use crate::view::{Camera, Options, Scene};

const PIXELS: UVec2 = UVec2::new(1200, 900);

/// Runs `draw` with an OpenGL context of its own, from the first EGL device that gives one.
#[cfg(not(target_vendor = "apple"))]
pub(super) fn with_context<T>(draw: impl FnOnce(Arc<three_d::context::Context>) -> Result<T>) -> Result<T> {
    use glutin::api::egl::{device::Device, display::Display};
    use glutin::config::{ConfigSurfaceTypes, ConfigTemplateBuilder};
    use glutin::context::{ContextApi, ContextAttributesBuilder, Version};
    use glutin::prelude::GlDisplay;

    let open = |device: Device| {
        // SAFETY: no native display or window is given, so there is no handle that could dangle.
        unsafe {
            let display = Display::with_device(&device, None).ok()?;
            let config = display
                .find_configs(ConfigTemplateBuilder::new().with_surface_type(ConfigSurfaceTypes::empty()).build())
                .ok()?
                .next()?;
            let attributes = ContextAttributesBuilder::new()
                .with_context_api(ContextApi::OpenGl(Some(Version::new(3, 3))))
                .build(None);
            let current = display.create_context(&config, &attributes).ok()?.make_current_surfaceless().ok()?;
            Some((three_d::context::Context::from_loader_function_cstr(|name| display.get_proc_address(name)), current))
        }
    };
    let missing = || {
        Error::new(
            "pictures need OpenGL through EGL; on Debian or Ubuntu install libegl1, libegl-mesa0 and libgl1-mesa-dri",
        )
    };
    let (gl, _current) =
        Device::query_devices().ok().and_then(|mut devices| devices.find_map(open)).ok_or_else(missing)?;
    draw(Arc::new(gl))
}

#[cfg(target_vendor = "apple")]
pub(super) fn with_context<T>(_: impl FnOnce(Arc<three_d::context::Context>) -> Result<T>) -> Result<T> {
    Err(Error::new("pictures need OpenGL through EGL, which macOS does not have"))
}

pub(crate) fn with_renderer<T>(draw: impl FnOnce(&mut Renderer) -> Result<T>) -> Result<T> {
    with_context(|gl| draw(&mut Renderer::new(gl)?))
}

/// Of the editor's pose.
pub(crate) fn picture(editor: &Editor, skinning: Skinning) -> Result<image::RgbaImage> {
    let (document, poses) = (editor.document(), editor.poses());
    let forward = document.anatomy().map_or(Vec3::Z, |anatomy| anatomy.forward());
    let mut camera = Camera::facing(editor.rest_bounds(), forward);
    camera.frame(document.bounds(&poses[0]), PIXELS.x as f32 / PIXELS.y as f32);
    let options = Options { skinning, shows_skeleton: false, ..Options::default() };
    let list = Scene::default().draw(editor, &poses, &camera, PIXELS.as_vec2(), &options);
    with_renderer(|renderer| Ok(renderer.photograph(&list, PIXELS)))
}
