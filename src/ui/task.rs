//! Work that goes on while the window stays alive.

use std::time::Duration;

use egui::Ui;

use crate::error::Result;
use crate::platform::{Errand, Running};
use crate::progress::Progress;

/// How often its progress is shown.
const REFRESH: Duration = Duration::from_millis(100);

/// Dropping it cancels it.
pub(super) struct Task<T> {
    pub progress: Progress,
    running: Running<T>,
}

impl<T: Send + 'static> Task<T> {
    pub fn start(ui: &Ui, errand: Errand<T>) -> Self {
        let (progress, context) = (Progress::default(), ui.ctx().clone());
        ui.request_repaint_after(REFRESH);
        Self { running: errand.start(progress.clone(), move || context.request_repaint()), progress }
    }

    /// For work of a few frames at most.
    pub fn brief(ui: &Ui, work: impl FnOnce(&Progress) -> Result<T> + Send + 'static) -> Self {
        Self::start(ui, Errand::brief(work))
    }

    /// Its result, once. Until then it keeps frames coming.
    pub fn poll(&self, ui: &Ui) -> Option<Result<T>> {
        let outcome = self.running.poll();
        if outcome.is_none() {
            ui.request_repaint_after(REFRESH);
        }
        outcome
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}
