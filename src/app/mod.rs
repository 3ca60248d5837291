//! The window: it joins the panels to the renderer and to the system's file dialog.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui_glow::CallbackFn;

use crate::error::{Error, Result};
use crate::formats::Opened;
use crate::render::Renderer;
use crate::ui::{Host, MODEL_ENDINGS, Workbench};
use crate::view::DrawList;

thread_local! {
    /// A paint callback must be `Send`, and GL objects are not. Only the window's thread paints.
    static RENDERER: RefCell<Option<Renderer>> = const { RefCell::new(None) };
}

struct Window {
    workbench: Workbench,
    title: String,
}

/// Shows `opened` until the window is closed.
pub(crate) fn run(opened: Opened, path: Option<PathBuf>, skeleton: Option<PathBuf>) -> Result<()> {
    let viewport = egui::ViewportBuilder::default()
        .with_title("Sinew")
        .with_app_id("sinew")
        .with_inner_size([1280.0, 800.0])
        .with_min_inner_size([900.0, 560.0])
        .with_drag_and_drop(true);
    let create = |creation: &eframe::CreationContext| {
        RENDERER.set(Some(Renderer::new(creation.gl.clone().ok_or("there is no OpenGL context")?)?));
        let mut workbench = Workbench::new(opened, path);
        workbench.host = Host { system_dialog: Some(system_dialog), photograph: Some(photograph) };
        skeleton.into_iter().for_each(|path| workbench.note_skeleton(path));
        if let Some(folder) = dirs::data_local_dir() {
            workbench.keep_work_in(folder.join("sinew").join("recovery"));
        }
        Ok(Box::new(Window { workbench, title: String::new() }) as Box<dyn eframe::App>)
    };
    eframe::run_native("Sinew", eframe::NativeOptions { viewport, ..Default::default() }, Box::new(create)).map_err(
        |error| match error {
            eframe::Error::WinitEventLoop(_) | eframe::Error::Winit(_) => {
                Error::new("there is no display to open the viewer on")
            }
            other => Error::new(format!("the viewer cannot start: {other}")),
        },
    )
}

fn photograph(list: &DrawList, pixels: glam::UVec2) -> image::RgbaImage {
    RENDERER
        .with_borrow_mut(|renderer| renderer.as_mut().map(|renderer| renderer.photograph(list, pixels)))
        .unwrap_or_default()
}

/// Asks where to save if there is a `name` to suggest, and else what to open.
fn system_dialog(folder: &std::path::Path, name: Option<&str>) -> Option<PathBuf> {
    let dialog = rfd::FileDialog::new().set_directory(folder);
    match name {
        Some(name) => dialog.set_file_name(name).save_file(),
        None => dialog.add_filter("Models", &MODEL_ENDINGS).add_filter("All files", &["*"]).pick_file(),
    }
}

impl eframe::App for Window {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.workbench.show(ui, |list| {
            Some(Arc::new(CallbackFn::new(move |info, _| {
                let at = info.viewport_in_pixels();
                let viewport = three_d::Viewport {
                    x: at.left_px,
                    y: at.from_bottom_px,
                    width: at.width_px as u32,
                    height: at.height_px as u32,
                };
                RENDERER.with_borrow_mut(|renderer| {
                    renderer.iter_mut().for_each(|r| r.draw_on_screen(&list, viewport, info.screen_size_px))
                });
            })))
        });
        if self.title != self.workbench.title() {
            self.title = self.workbench.title();
            ui.send_viewport_cmd(egui::ViewportCommand::Title(self.title.clone()));
        }
    }

    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        RENDERER.set(None);
    }
}
