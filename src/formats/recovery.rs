//! Unsaved work, kept where it outlives a crash.
//!
//! Each window has a folder with a lock file. The system frees the lock when the program ends,
//! however it ends, so a folder that can be locked belongs to no running window.

use std::fs::File;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{file, staging};
use crate::document::{Document, Fingerprint};
use crate::error::{Error, Result};

const MODEL: &str = "model.glb";
const NOTES: &str = "notes.json";

/// What a glTF does not hold.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Notes {
    /// The file that the model came from.
    pub path: Option<PathBuf>,
    /// What that file held then.
    pub fingerprint: Option<Fingerprint>,
    /// A pose that was not keyed, as it is pasted.
    pub pose: Option<String>,
}

/// One window's folder.
#[derive(Debug)]
pub(crate) struct Shelf {
    folder: PathBuf,
    _lock: File,
}

impl Shelf {
    pub fn new(root: &Path) -> Result<Self> {
        let make = || {
            std::fs::create_dir_all(root)?;
            Self::claim(tempfile::Builder::new().prefix("window-").tempdir_in(root)?.keep())
        };
        make().map_err(|error| error.in_file(root))
    }

    fn claim(folder: PathBuf) -> Result<Self> {
        let lock = File::create(folder.join("lock"))?;
        lock.try_lock().map_err(Error::new)?;
        Ok(Self { folder, _lock: lock })
    }

    /// The newest work that a window left behind.
    pub fn abandoned(root: &Path) -> Option<(Self, Notes)> {
        let folders = std::fs::read_dir(root).ok()?.flatten().map(|entry| entry.path());
        let mut kept: Vec<_> =
            folders.filter_map(|folder| Some((folder.join(MODEL).metadata().ok()?.modified().ok()?, folder))).collect();
        kept.sort();
        let shelf = kept.into_iter().rev().find_map(|(_, folder)| Self::claim(folder).ok())?;
        let notes = file::read(&shelf.folder.join(NOTES)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Some((shelf, notes.unwrap_or_default()))
    }

    pub fn model(&self) -> PathBuf {
        self.folder.join(MODEL)
    }

    pub fn keep(&self, document: &Document, notes: &Notes) -> Result<()> {
        staging::write(&self.model(), &super::save_bytes(document, MODEL)?)?;
        staging::write(&self.folder.join(NOTES), &serde_json::to_vec(notes).map_err(Error::new)?)
    }

    /// For work that has been saved or given up.
    pub fn discard(&self) {
        let _ = std::fs::remove_dir_all(&self.folder);
    }
}
