//! Long work, on a thread of its own so that the window stays alive.

use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::time::Duration;

use egui::Ui;

use crate::error::{Error, Result};
use crate::progress::Progress;

/// How often its progress is shown.
const REFRESH: Duration = Duration::from_millis(100);

/// Dropping it cancels it.
pub(super) struct Task<T> {
    pub progress: Progress,
    outcome: Receiver<Result<T>>,
}

impl<T: Send + 'static> Task<T> {
    pub fn start(ui: &Ui, work: impl FnOnce(&Progress) -> Result<T> + Send + 'static) -> Self {
        let (progress, (sender, outcome), context) = (Progress::default(), channel(), ui.ctx().clone());
        let task = Self { progress: progress.clone(), outcome };
        std::thread::spawn(move || {
            // Nobody is listening if it was cancelled.
            let _ = sender.send(work(&progress));
            context.request_repaint();
        });
        ui.request_repaint_after(REFRESH);
        task
    }

    /// Its result, once. Until then it keeps frames coming.
    pub fn poll(&self, ui: &Ui) -> Option<Result<T>> {
        match self.outcome.try_recv() {
            Ok(outcome) => Some(outcome),
            Err(TryRecvError::Disconnected) => Some(Err(Error::new("the work stopped unexpectedly"))),
            Err(TryRecvError::Empty) => {
                ui.request_repaint_after(REFRESH);
                None
            }
        }
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}
