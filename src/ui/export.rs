//! Exporting a clip as pictures. The window draws them, a few in each frame, and a thread writes them.

use std::path::PathBuf;
use std::sync::mpsc::{SyncSender, TrySendError, sync_channel};

use egui::Ui;
use glam::UVec2;
use image::RgbaImage;

use super::context::{Context, Request};
use crate::editor::Editor;
use crate::error::{Error, Result};
use crate::formats::film::{FilmKind, write_film};
use crate::view::{DrawList, Film, Pace};

/// Draws off the screen, at this many pixels.
pub(super) type RenderOffscreen = fn(&DrawList, UVec2) -> RgbaImage;

const FPS: f32 = 25.0;

pub(super) struct Export {
    film: Film,
    next: usize,
    /// A picture that the writer was not ready for.
    waiting: Option<RgbaImage>,
    pictures: SyncSender<RgbaImage>,
}

impl Export {
    /// Starts the job that writes them.
    pub fn start(cx: &mut Context, path: PathBuf) -> Result<Self> {
        let (pace, pixels) = match FilmKind::of(&path)? {
            FilmKind::Sheet => (Pace::InAll(12), UVec2::new(480, 360)),
            FilmKind::Gif => (Pace::PerSecond(FPS), UVec2::new(640, 480)),
            FilmKind::Sequence => (Pace::PerSecond(FPS), UVec2::new(1280, 960)),
        };
        let film = Film::new(cx.editor, pace, pixels, Some(cx.view.camera), cx.view.options)?;
        let (count, (pictures, drawn)) = (film.times.len(), sync_channel(4));
        let document = cx.editor.document().clone();
        cx.start_job("Exporting", move |progress| {
            let frame = |at: usize| {
                progress.report("Drawing", at as f32 / count as f32).and_then(|()| drawn.recv().map_err(Error::new))
            };
            write_film(&document, (0..count).map(frame), (count, FPS), &path)?;
            Ok(vec![Request::Tell(format!("Saved {}", path.display()))])
        });
        Ok(Self { film, next: 0, waiting: None, pictures })
    }

    /// Draws the next picture. Returns whether that was the last, or the writer has stopped.
    pub fn advance(&mut self, ui: &Ui, editor: &Editor, render: RenderOffscreen) -> bool {
        let picture =
            self.waiting.take().unwrap_or_else(|| render(&self.film.frame(editor, self.next), self.film.pixels));
        match self.pictures.try_send(picture) {
            Ok(()) => self.next += 1,
            Err(TrySendError::Full(picture)) => self.waiting = Some(picture),
            Err(TrySendError::Disconnected(_)) => return true,
        }
        ui.request_repaint();
        self.next == self.film.times.len()
    }
}
