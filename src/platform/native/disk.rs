//! The system's files.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub(crate) use super::staging::{ensure_possible, write, write_all};
use crate::error::{Error, Result, ensure};

/// The largest file that is read. It is about the most that a GLB can hold.
const MAX_BYTES: u64 = 4 << 30;

/// The bytes of an ordinary file. Devices and pipes are refused, since reading one may never end.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    let about = std::fs::metadata(path)?;
    ensure!(!about.is_dir(), "this is a folder, not a file");
    ensure!(about.is_file(), "this is not an ordinary file");
    ensure!(about.len() <= MAX_BYTES, LimitExceeded: "the file is larger than the limit of {} GiB", MAX_BYTES >> 30);
    Ok(std::fs::read(path)?)
}

pub(crate) fn is_file(path: &Path) -> bool {
    path.is_file()
}

pub(crate) fn is_folder(path: &Path) -> bool {
    path.is_dir()
}

pub(crate) fn exists(path: &Path) -> bool {
    path.exists()
}

/// The one path of a file or a folder that exists, with no link or `..` in it.
pub(crate) fn real_path(path: &Path) -> Result<PathBuf> {
    Ok(path.canonicalize()?)
}

/// A path that means the same from any folder.
pub(crate) fn absolute(path: &Path) -> Result<PathBuf> {
    Ok(std::path::absolute(path)?)
}

/// The files and folders in a folder, in order.
pub(crate) fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// A number that is larger each time that the file has been written.
pub(crate) fn stamp(path: &Path) -> Option<u128> {
    Some(path.metadata().ok()?.modified().ok()?.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_nanos())
}

/// A folder that is one window's alone. The system frees its lock when the program ends, however it ends.
#[derive(Debug)]
pub(crate) struct Claim {
    pub folder: PathBuf,
    _lock: File,
}

impl Claim {
    pub fn new_folder_in(root: &Path) -> Result<Self> {
        std::fs::create_dir_all(root)?;
        Self::of(tempfile::Builder::new().prefix("window-").tempdir_in(root)?.keep())
    }

    /// Fails if a running window has it.
    pub fn of(folder: PathBuf) -> Result<Self> {
        let lock = File::create(folder.join("lock"))?;
        lock.try_lock().map_err(Error::new)?;
        Ok(Self { folder, _lock: lock })
    }

    pub fn delete_folder(&self) {
        let _ = std::fs::remove_dir_all(&self.folder);
    }
}
