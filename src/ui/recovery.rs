//! Keeping unsaved work safe as it goes, and offering it after a crash.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use web_time::Instant;

use super::model::Model;
use crate::document::FileRole;
use crate::error::Result;
use crate::formats::Parcel;
use crate::formats::recovery::{self, Notes, Shelf};
use crate::platform::{Errand, Running, disk};
use crate::progress::Progress;

/// Work is kept this long after it changes, and no oftener.
const DELAY: Duration = Duration::from_secs(1);
/// How often a copy that is being written is looked at.
const POLL: Duration = Duration::from_millis(100);

pub(super) struct Recovery {
    root: PathBuf,
    shelf: Option<Arc<Shelf>>,
    /// The editor's count of changes when the work was last kept.
    kept: u64,
    changed: Option<Instant>,
    writing: Option<Running<()>>,
}

impl Recovery {
    pub fn new(root: PathBuf) -> Self {
        Self { root, shelf: None, kept: 0, changed: None, writing: None }
    }

    /// Takes over the folder of recovered work, so that the work is safe until it is kept again.
    pub fn adopt(&mut self, shelf: Arc<Shelf>) {
        self.shelf = Some(shelf);
    }

    fn finish(&mut self) -> Result<()> {
        self.writing.take().and_then(Running::finish).unwrap_or(Ok(()))
    }

    /// For work that has been saved or given up.
    pub fn clear(&mut self) {
        if let Some(shelf) = self.shelf.take() {
            let _ = self.finish();
            shelf.discard();
        }
        (self.kept, self.changed) = (0, None);
    }

    /// Keeps the model a moment after it has changed. `call_again` is told how long to wait, if that is not yet due.
    pub fn keep(&mut self, model: &Model, call_again: impl Fn(Duration)) -> Result<()> {
        self.keep_after(model, DELAY, call_again)
    }

    /// Returns once it is on disk.
    pub fn keep_now(&mut self, model: &Model) -> Result<()> {
        self.finish().and(self.keep_after(model, Duration::ZERO, |_| ())).and(self.finish())
    }

    fn keep_after(&mut self, model: &Model, delay: Duration, call_again: impl Fn(Duration)) -> Result<()> {
        let editor = &model.editor;
        match self.writing.as_ref().map(Running::poll) {
            Some(Some(outcome)) => {
                self.writing = None;
                outcome?;
            }
            Some(None) => call_again(POLL),
            None => {}
        }
        if self.kept == editor.changes() {
            return Ok(());
        }
        let waited = self.changed.get_or_insert_with(Instant::now).elapsed();
        call_again(delay.checked_sub(waited).unwrap_or(delay));
        if waited >= delay && self.writing.is_none() {
            (self.kept, self.changed) = (editor.changes(), None);
            let shelf = self.shelf.clone().map_or_else(|| Shelf::new(&self.root).map(Arc::new), Ok)?;
            let path = model.path.as_ref().and_then(|path| disk::absolute(path).ok());
            let fingerprint = match path.as_ref().and_then(|path| editor.document().provenance.role(path)) {
                Some(FileRole::Own(fingerprint)) => Some(fingerprint),
                _ => None,
            };
            let notes = Notes { path, fingerprint, pose: editor.has_unkeyed_edits().then(|| editor.pose_text()) };
            let input = (shelf.model(), Parcel(editor.document().clone()), notes);
            let keep = |(path, Parcel(document), notes): (PathBuf, _, _), _: &Progress| {
                recovery::keep(&path, &document, &notes)
            };
            self.shelf = Some(shelf);
            self.writing = Some(Errand::long((input, Vec::new()), keep, |kept| kept).start(Progress::default(), || ()));
            call_again(POLL);
        }
        Ok(())
    }
}
