//! The box that exports a clip as pictures. Only the window can draw them, so it does one in each frame.

use std::path::PathBuf;

use egui::{ProgressBar, Ui};
use glam::UVec2;

use crate::error::Result;
use crate::formats::film::{FilmKind, FilmWriter};
use crate::ui::context::{Context, Dialog, Request};
use crate::ui::model::saved;
use crate::view::{Film, Pace};

const FPS: f32 = 25.0;

pub(in crate::ui) struct FilmBox {
    film: Film,
    writer: FilmWriter,
    next: usize,
    path: PathBuf,
}

impl FilmBox {
    pub fn new(cx: &Context, path: PathBuf) -> Result<Self> {
        let (pace, pixels) = match FilmKind::of(&path)? {
            FilmKind::Sheet => (Pace::InAll(12), UVec2::new(480, 360)),
            FilmKind::Gif => (Pace::PerSecond(FPS), UVec2::new(640, 480)),
            FilmKind::Sequence => (Pace::PerSecond(FPS), UVec2::new(1280, 960)),
        };
        let film = Film::new(cx.editor, pace, pixels, Some(cx.view.camera), cx.view.options)?;
        Ok(Self { writer: FilmWriter::new(cx.editor.document(), (film.times.len(), FPS), &path)?, film, next: 0, path })
    }
}

impl Dialog for FilmBox {
    fn width(&self) -> f32 {
        320.0
    }

    fn show(&mut self, ui: &mut Ui, cx: &mut Context) -> bool {
        let Some(render) = cx.host.render_offscreen else { return true };
        if let Err(error) = self.writer.add(render(&self.film.frame(cx.editor, self.next), self.film.pixels)) {
            cx.send(Request::Complain(error));
            return true;
        }
        self.next += 1;
        if self.next == self.film.times.len() {
            cx.tell(&saved("Saved", &self.path));
            return true;
        }
        ui.request_repaint();
        ui.heading("Exporting…");
        ui.add(ProgressBar::new(self.next as f32 / self.film.times.len() as f32).text("Drawing").corner_radius(3));
        ui.button("Cancel").clicked()
    }
}
