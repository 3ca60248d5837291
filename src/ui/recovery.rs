//! Keeping unsaved work safe as it goes, and offering it after a crash.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use egui::Ui;

use super::Workbench;
use super::dialogs::Dialog;
use crate::error::Result;
use crate::formats;
use crate::formats::recovery::{Notes, Shelf};

/// Work is kept this long after it changes, and no oftener.
const DELAY: Duration = Duration::from_secs(2);

pub(super) struct Recovery {
    root: PathBuf,
    shelf: Option<Arc<Shelf>>,
    /// The editor's count of changes when the work was last kept.
    kept: u64,
    changed: Option<Instant>,
    writing: Option<JoinHandle<Result<()>>>,
}

impl Recovery {
    fn finish(&mut self) -> Result<()> {
        self.writing.take().and_then(|writing| writing.join().ok()).unwrap_or(Ok(()))
    }

    /// For work that has been saved or given up.
    pub fn clear(&mut self) {
        if let Some(shelf) = self.shelf.take() {
            let _ = self.finish();
            shelf.discard();
        }
        (self.kept, self.changed) = (0, None);
    }
}

impl Workbench {
    /// From now on unsaved work is kept under `root`. Any that is there already is offered.
    pub fn keep_work_in(&mut self, root: PathBuf) {
        self.dialog = Shelf::abandoned(&root).map(|(shelf, notes)| Dialog::Recover(Arc::new(shelf), notes));
        self.recovery = Some(Recovery { root, shelf: None, kept: 0, changed: None, writing: None });
    }

    /// For when the system ends the program without asking, as the Dock's Quit does.
    pub fn keep_work_now(&mut self) {
        self.recovery.iter_mut().for_each(|recovery| _ = recovery.finish());
        self.keep_work_after(Duration::ZERO, |_| ());
        self.recovery.iter_mut().for_each(|recovery| _ = recovery.finish());
    }

    pub(super) fn keep_work(&mut self, ui: &Ui) {
        self.keep_work_after(DELAY, |wait| ui.request_repaint_after(wait));
    }

    /// `call_again` is told how long to wait, if the work is not yet due to be kept.
    fn keep_work_after(&mut self, delay: Duration, call_again: impl Fn(Duration)) {
        let is_at_risk = self.has_unsaved_work() && !self.is_closing;
        let Some(recovery) = &mut self.recovery else { return };
        if !is_at_risk {
            return recovery.clear();
        }
        let mut outcome =
            if recovery.writing.as_ref().is_some_and(JoinHandle::is_finished) { recovery.finish() } else { Ok(()) };
        if recovery.kept != self.editor.changes() {
            let waited = recovery.changed.get_or_insert_with(Instant::now).elapsed();
            call_again(delay.checked_sub(waited).unwrap_or(delay));
            if waited >= delay && recovery.writing.is_none() {
                (recovery.kept, recovery.changed) = (self.editor.changes(), None);
                let shelf = recovery.shelf.clone().map_or_else(|| Shelf::new(&recovery.root).map(Arc::new), Ok);
                outcome = shelf.map(|shelf| {
                    let path = self.path.as_ref().and_then(|path| std::path::absolute(path).ok());
                    let notes = Notes { path, pose: self.editor.has_unkeyed_edits().then(|| self.editor.pose_text()) };
                    let document = self.editor.document().clone();
                    recovery.shelf = Some(shelf.clone());
                    recovery.writing = Some(std::thread::spawn(move || shelf.keep(&document, &notes)));
                });
            }
        }
        if let Err(error) = outcome {
            self.complain(&error.within("unsaved work cannot be kept safe"));
        }
    }

    pub(super) fn recover(&mut self, ui: &Ui, shelf: Arc<Shelf>, notes: Notes) {
        self.start_job(ui, "Recovering", move |_| {
            let mut new = Self { path: notes.path, ..Self::new(formats::open(shelf.model())?, Some(shelf.model())) };
            new.editor.mark_unsaved();
            notes.pose.iter().try_for_each(|pose| new.editor.paste(pose).map(drop))?;
            Ok(Box::new(move |bench: &mut Self, _: &Ui| {
                bench.replace_with(new);
                // Its folder is now this window's, so the work is safe until it is kept again.
                bench.recovery.iter_mut().for_each(|recovery| recovery.shelf = Some(shelf.clone()));
            }))
        });
    }
}
