//! What only a real window, or a page, can do.

use std::any::Any;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::UVec2;
use image::RgbaImage;

use crate::view::DrawList;

/// The window's kind of paint callback.
pub(crate) type PaintCallback = Arc<dyn Any + Send + Sync>;

/// What a file dialog asks for.
pub(crate) enum FileQuestion<'a> {
    Open,
    OpenFolder,
    /// With a name to suggest.
    Save(&'a str),
}

/// How the user chooses a file.
#[derive(Default, Clone, Copy)]
pub(crate) enum Chooser {
    /// In a box of our own.
    #[default]
    Typed,
    /// It starts in a folder, and blocks until the user has chosen.
    System(fn(&Path, FileQuestion) -> Option<PathBuf>),
    /// Files arrive later: those that `pick` asks the user for, or if given true a folder; or the sample that `fetch` names.
    /// What is written is downloaded under its own name.
    #[cfg_attr(not(target_family = "wasm"), expect(dead_code))]
    Page { pick: fn(bool), fetch: fn(&str) },
}

#[derive(Default, Clone, Copy)]
pub(crate) struct Host {
    pub chooser: Chooser,
    pub paint: Option<fn(DrawList) -> PaintCallback>,
    /// Draws off the screen, at this many pixels.
    pub render_offscreen: Option<fn(&DrawList, UVec2) -> RgbaImage>,
}

impl Host {
    /// Draws a picture in `rect`, if there is OpenGL.
    pub(super) fn draw(&self, painter: &egui::Painter, rect: egui::Rect, list: DrawList) {
        if let Some(paint) = self.paint {
            painter.add(egui::PaintCallback { rect, callback: paint(list) });
        }
    }
}
