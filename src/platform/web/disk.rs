//! A browser's files. Those that the user has given are in memory. What is written is downloaded, or if it is under [`KEPT`]
//! stays in the browser's own storage.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use super::page;
use crate::error::{Error, ErrorKind, Result};

/// The folder that outlasts a reload.
pub(crate) const KEPT: &str = "kept";
/// More files than this are downloaded as one ZIP.
const MAX_LOOSE_FILES: usize = 2;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct File(pub PathBuf, #[serde(with = "serde_bytes")] pub Vec<u8>);

struct Disk {
    /// By [`real_path`], each with its [`stamp`].
    files: BTreeMap<PathBuf, (u128, Vec<u8>)>,
    added: u128,
    /// What has been written, and not yet delivered.
    written: Vec<File>,
}

fn disk() -> MutexGuard<'static, Disk> {
    static DISK: Mutex<Disk> = Mutex::new(Disk { files: BTreeMap::new(), added: 0, written: Vec::new() });
    DISK.lock().unwrap_or_else(PoisonError::into_inner)
}

fn plain(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for step in path.components() {
        match step {
            Component::Normal(name) => plain.push(name),
            Component::ParentDir => _ = plain.pop(),
            _ => {}
        }
    }
    plain
}

fn missing() -> Error {
    Error::of(ErrorKind::NotFound, "there is no such file")
}

/// The file at `path`, or all that are in that folder.
fn under(path: &Path) -> Vec<PathBuf> {
    let path = plain(path);
    disk().files.range(path.clone()..).map(|file| file.0).take_while(|own| own.starts_with(&path)).cloned().collect()
}

pub(crate) fn add(path: &Path, bytes: Vec<u8>) {
    let disk = &mut *disk();
    disk.added += 1;
    disk.files.insert(plain(path), (disk.added, bytes));
}

/// Frees the memory of a folder's files.
pub(crate) fn remove(folder: &Path) {
    under(folder).iter().for_each(|path| _ = disk().files.remove(path));
}

/// Copies of the files that came together with any of `paths`. Each lot that the user gives has a top folder of its own.
pub(super) fn lots_of(paths: &[PathBuf]) -> Vec<File> {
    let tops: std::collections::BTreeSet<PathBuf> =
        paths.iter().filter_map(|path| Some(plain(path).iter().next()?.into())).collect();
    tops.iter().flat_map(|top| under(top)).filter_map(|path| read(&path).ok().map(|bytes| File(path, bytes))).collect()
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    disk().files.get(&plain(path)).map(|file| file.1.clone()).ok_or_else(missing)
}

pub(crate) fn is_file(path: &Path) -> bool {
    stamp(path).is_some()
}

pub(crate) fn is_folder(path: &Path) -> bool {
    exists(path) && !is_file(path)
}

pub(crate) fn exists(path: &Path) -> bool {
    let path = plain(path);
    disk().files.range(path.clone()..).next().is_some_and(|file| file.0.starts_with(&path))
}

pub(crate) fn real_path(path: &Path) -> Result<PathBuf> {
    exists(path).then(|| plain(path)).ok_or_else(missing)
}

pub(crate) fn absolute(path: &Path) -> Result<PathBuf> {
    Ok(plain(path))
}

pub(crate) fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let depth = real_path(folder)?.iter().count();
    let mut paths: Vec<_> =
        under(folder).iter().filter_map(|path| Some(folder.join(path.iter().nth(depth)?))).collect();
    paths.dedup();
    Ok(paths)
}

pub(crate) fn stamp(path: &Path) -> Option<u128> {
    disk().files.get(&plain(path)).map(|file| file.0)
}

pub(crate) fn ensure_possible(_: &Path) -> Result<()> {
    Ok(())
}

pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    match path.starts_with(KEPT) {
        true if !super::IS_WORKER.get() => page::keep(&path.to_string_lossy(), bytes),
        _ => disk().written.push(File(path.to_owned(), bytes.to_vec())),
    }
    Ok(())
}

/// A download replaces nothing, so there is nothing to guard.
pub(crate) fn write_all(
    files: &[(PathBuf, Vec<u8>)],
    check: impl FnOnce() -> Result<()>,
    _guard: impl FnOnce(&Path) -> Result<()>,
) -> Result<()> {
    check()?;
    files.iter().try_for_each(|(path, bytes)| write(path, bytes))
}

pub(crate) fn take_written() -> Vec<File> {
    std::mem::take(&mut disk().written)
}

/// Downloads what has been written. The last file is the one that the user asked for.
pub(crate) fn deliver() -> Result<()> {
    let (files, name) =
        (take_written(), |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned());
    let Some(named) = files.last().filter(|_| files.len() > MAX_LOOSE_FILES) else {
        files.iter().rev().for_each(|File(path, bytes)| page::download(&name(path), bytes));
        return Ok(());
    };
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for File(path, bytes) in &files {
        archive.start_file(name(path), stored).map_err(Error::new)?;
        archive.write_all(bytes)?;
    }
    page::download(&name(&named.0.with_extension("zip")), archive.finish().map_err(Error::new)?.get_ref());
    Ok(())
}

/// A kept folder that is one tab's alone. The page loads no folder that another tab has.
#[derive(Debug)]
pub(crate) struct Claim {
    pub folder: PathBuf,
}

impl Claim {
    pub fn new_folder_in(root: &Path) -> Result<Self> {
        Self::of(root.join(page::new_folder_name()))
    }

    pub fn of(folder: PathBuf) -> Result<Self> {
        page::claim(&folder.to_string_lossy());
        Ok(Self { folder })
    }

    pub fn delete_folder(&self) {
        remove(&self.folder);
        page::forget(&self.folder.to_string_lossy());
    }
}
