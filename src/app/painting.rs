//! The renderer and the fonts, as the panels reach them.

use std::cell::RefCell;
use std::sync::Arc;

use eframe::egui_glow::CallbackFn;
use egui::epaint::ViewportInPixels;

use crate::error::{Error, Result};
use crate::render::Renderer;
use crate::ui::{Chooser, Host, PaintCallback};
use crate::view::DrawList;

thread_local! {
    /// A paint callback must be `Send`, and GL objects are not. Only the window's thread paints.
    static RENDERER: RefCell<Option<Renderer>> = const { RefCell::new(None) };
}

pub(super) fn start(creation: &eframe::CreationContext, chooser: Chooser) -> Result<Host> {
    creation.egui_ctx.set_fonts(crate::ui::built_in_fonts());
    RENDERER.set(Some(Renderer::new(creation.gl.clone().ok_or_else(|| Error::new("there is no OpenGL context"))?)?));
    Ok(Host { chooser, paint: Some(paint), render_offscreen: Some(render_offscreen) })
}

/// While the context is still there.
pub(super) fn stop() {
    RENDERER.set(None);
}

fn paint(list: DrawList) -> PaintCallback {
    Arc::new(CallbackFn::new(move |info, _| {
        let viewport = |at: ViewportInPixels| three_d::Viewport {
            x: at.left_px,
            y: at.from_bottom_px,
            width: at.width_px as u32,
            height: at.height_px as u32,
        };
        // A picture that is partly scrolled out of the window keeps its size.
        let (rect, [_, height]) = (info.viewport * info.pixels_per_point, info.screen_size_px);
        let [left, top, right, bottom] =
            [rect.left(), rect.top(), rect.right(), rect.bottom()].map(|edge| edge.round() as i32);
        let whole = ViewportInPixels {
            left_px: left,
            top_px: top,
            from_bottom_px: height as i32 - bottom,
            width_px: right - left,
            height_px: bottom - top,
        };
        let areas = [whole, info.clip_rect_in_pixels()].map(viewport);
        RENDERER.with_borrow_mut(|renderer| {
            renderer.iter_mut().for_each(|own| own.draw_on_screen(&list, areas, info.screen_size_px))
        });
    }))
}

fn render_offscreen(list: &DrawList, pixels: glam::UVec2) -> image::RgbaImage {
    RENDERER
        .with_borrow_mut(|renderer| renderer.as_mut().map(|renderer| renderer.photograph(list, pixels)))
        .unwrap_or_default()
}
