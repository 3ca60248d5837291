//! Unsaved work, kept where it outlives a crash.
//!
//! Each window claims a folder, so one that can be claimed belongs to no running window.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::document::{Document, Fingerprint};
use crate::error::{Error, Result};
use crate::platform::disk::{self, Claim};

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
pub(crate) struct Shelf(Claim);

impl Shelf {
    pub fn new(root: &Path) -> Result<Self> {
        Claim::new_folder_in(root).map(Self).map_err(|error| error.in_file(root))
    }

    /// The newest work that a window left behind.
    pub fn abandoned(root: &Path) -> Option<(Self, Notes)> {
        let folders = disk::entries(root).ok()?.into_iter();
        let mut kept: Vec<_> = folders.filter_map(|folder| Some((disk::stamp(&folder.join(MODEL))?, folder))).collect();
        kept.sort();
        let claim = kept.into_iter().rev().find_map(|(_, folder)| Claim::of(folder).ok())?;
        let notes = disk::read(&claim.folder.join(NOTES)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Some((Self(claim), notes.unwrap_or_default()))
    }

    pub fn model(&self) -> PathBuf {
        self.0.folder.join(MODEL)
    }

    /// For work that has been saved or given up.
    pub fn discard(&self) {
        self.0.delete_folder();
    }
}

/// Writes the work to a shelf's [`model`](Shelf::model).
pub(crate) fn keep(model: &Path, document: &Document, notes: &Notes) -> Result<()> {
    disk::write(model, &super::save_bytes(document, MODEL)?)?;
    disk::write(&model.with_file_name(NOTES), &serde_json::to_vec(notes).map_err(Error::new)?)
}
