//! Exporting a clip as pictures. The window draws them, a few in each frame, and a thread writes them.

use std::path::PathBuf;
use std::sync::mpsc::{SyncSender, TrySendError, sync_channel};

use egui::Ui;
use glam::UVec2;
use image::RgbaImage;

use super::Workbench;
use crate::error::Error;
use crate::formats::film::{FilmKind, write_film};
use crate::view::{Film, Pace};

const FPS: f32 = 25.0;

pub(super) struct Export {
    film: Film,
    next: usize,
    /// A picture that the writer was not ready for.
    waiting: Option<RgbaImage>,
    pictures: SyncSender<RgbaImage>,
}

impl Workbench {
    pub(super) fn export_film(&mut self, ui: &Ui, path: PathBuf) {
        let film = FilmKind::of(&path).and_then(|kind| {
            let (pace, pixels) = match kind {
                FilmKind::Sheet => (Pace::InAll(12), UVec2::new(480, 360)),
                FilmKind::Gif => (Pace::PerSecond(FPS), UVec2::new(640, 480)),
                FilmKind::Sequence => (Pace::PerSecond(FPS), UVec2::new(1280, 960)),
            };
            Film::new(&self.editor, pace, pixels, Some(self.view.camera), self.view.options)
        });
        let film = match film {
            Ok(film) => film,
            Err(error) => return self.complain(&error),
        };
        let (count, (pictures, drawn)) = (film.times.len(), sync_channel(4));
        self.start_job(ui, "Exporting", move |progress| {
            let frame = |at: usize| {
                progress.report("Drawing", at as f32 / count as f32).and_then(|()| drawn.recv().map_err(Error::new))
            };
            write_film((0..count).map(frame), (count, FPS), &path)?;
            Ok(Box::new(move |bench: &mut Self, _: &Ui| bench.tell(&format!("Saved {}", path.display()))))
        });
        self.export = Some(Export { film, next: 0, waiting: None, pictures });
    }

    pub(super) fn draw_export(&mut self, ui: &Ui) {
        let (Some(mut export), Some(photograph)) = (self.export.take(), self.host.photograph) else { return };
        let picture = export
            .waiting
            .take()
            .unwrap_or_else(|| photograph(&export.film.frame(&self.editor, export.next), export.film.pixels));
        match export.pictures.try_send(picture) {
            Ok(()) => export.next += 1,
            Err(TrySendError::Full(picture)) => export.waiting = Some(picture),
            Err(TrySendError::Disconnected(_)) => return,
        }
        self.export = Some(export).filter(|export| export.next < export.film.times.len());
        ui.request_repaint();
    }
}
