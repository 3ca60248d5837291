//! The files that a model was made from, which a save must not harm. `formats` fills this record in and consults it.

use crate::platform::{disk, sharing};
use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

/// A hash of a file's bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Fingerprint(u64);

impl Fingerprint {
    pub fn of(bytes: &[u8]) -> Self {
        Self(foldhash::quality::FixedState::default().hash_one(bytes))
    }

    /// Enough of it to tell a few files apart by name.
    pub fn short(self) -> u32 {
        self.0 as u32
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum FileRole {
    /// The model was opened from this file or saved to it, and the file then held these bytes.
    Own(Fingerprint),
    /// It was only read: a texture, a skeleton or a source of motion.
    Input,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Record {
    is_built_in: bool,
    /// By canonical path.
    files: BTreeMap<PathBuf, FileRole>,
}

/// All copies of a model share one record, because undo does not take back what was read or saved.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Provenance(#[serde(with = "sharing")] Arc<Mutex<Record>>);

impl Provenance {
    /// For the mannequin, which has no file of its own.
    pub fn built_in() -> Self {
        Self(Arc::new(Mutex::new(Record { is_built_in: true, ..Record::default() })))
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_built_in(&self) -> bool {
        self.record().is_built_in
    }

    /// None for a file that has nothing to do with the model, or does not exist.
    pub fn role(&self, path: &Path) -> Option<FileRole> {
        self.record().files.get(&disk::real_path(path).ok()?).copied()
    }

    pub fn is_own(&self, path: &Path) -> bool {
        matches!(self.role(path), Some(FileRole::Own(_)))
    }

    pub fn add_own(&self, path: &Path, fingerprint: Fingerprint) {
        self.record().files.extend(disk::real_path(path).map(|path| (path, FileRole::Own(fingerprint))));
    }

    /// One of the model's own files stays so.
    pub fn add_input(&self, path: &Path) {
        if let Ok(path) = disk::real_path(path) {
            self.record().files.entry(path).or_insert(FileRole::Input);
        }
    }

    /// Every file that is on record.
    pub fn files(&self) -> Vec<PathBuf> {
        self.record().files.keys().cloned().collect()
    }

    /// Notes that the model has drawn on `other`, and so on all the files of `other`.
    pub fn add_inputs_of(&self, other: &Self) {
        other.files().iter().for_each(|path| self.add_input(path));
    }
}
