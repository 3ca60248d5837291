//! Files that are held in memory with their folders: what a ZIP holds. Nothing is unpacked to disk.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use unicode_normalization::UnicodeNormalization;

use crate::error::{Error, ErrorKind, Result, ensure};
use crate::platform::disk;

/// The most that is unpacked from one archive, and the most files that it may list.
const MAX_UNPACKED_BYTES: u64 = 2 << 30;
const MAX_ENTRIES: usize = 100_000;
/// A folder is searched to this depth.
const MAX_DEPTH: usize = 4;
/// The endings of models, with those that hold most first.
const MODELS: [&str; 8] = ["glb", "vrm", "gltf", "fbx", "obj", "ply", "stl", "bvh"];
const IMAGES: [&str; 8] = ["png", "jpg", "jpeg", "webp", "gif", "bmp", "tga", "ktx2"];
const SIDE_FILES: [&str; 5] = ["bin", "glbin", "glbuf", "mtl", "toml"];

#[derive(Debug, Default, Clone)]
pub(crate) struct Bundle(pub BTreeMap<PathBuf, Arc<[u8]>>);

pub(crate) fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A name without its letter case. macOS writes an accent as a character of its own, and other systems as part of its letter.
pub(super) fn folded(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}

fn steps(path: &str) -> Vec<String> {
    path.split(['/', '\\']).filter(|step| !["", ".", ".."].contains(step)).map(folded).collect()
}

/// The models in a folder and in those within it, with the richest formats first.
pub(crate) fn models_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let rank = |path: &PathBuf| MODELS.iter().chain(&["zip"]).position(|known| *known == ending(path));
    let mut models = files_within(folder, &|path| rank(path).is_some())?;
    models.sort_by_key(rank);
    Ok(models)
}

/// The files that are `wanted` in a folder and in those within it, in order.
pub(super) fn files_within(folder: &Path, wanted: &dyn Fn(&PathBuf) -> bool) -> Result<Vec<PathBuf>> {
    fn search(folder: &Path, depth: usize, wanted: &dyn Fn(&PathBuf) -> bool, found: &mut Vec<PathBuf>) -> Result<()> {
        for path in disk::entries(folder).map_err(|error| error.in_file(folder))? {
            match disk::is_folder(&path) {
                true if depth > 0 => search(&path, depth - 1, wanted, found)?,
                _ => found.extend(Some(path).filter(wanted)),
            }
        }
        Ok(())
    }
    let mut found = Vec::new();
    search(folder, MAX_DEPTH, wanted, &mut found).map(|()| found)
}

impl Bundle {
    /// The files of a ZIP that a model could use. Sites put the artist's own ZIP inside theirs, so that is opened too.
    pub fn of_zip(bytes: &[u8]) -> Result<Self> {
        let (mut bundle, mut room) = (Self::default(), MAX_UNPACKED_BYTES);
        bundle.unpack(bytes, Path::new(""), &mut room)?;
        for (path, inner) in bundle.0.extract_if(.., |path, _| ending(path) == "zip").collect::<Vec<_>>() {
            if bundle.models().is_empty() {
                bundle
                    .unpack(&inner, &path.with_extension(""), &mut room)
                    .map_err(|error| error.at(path.display().to_string()))?;
            }
        }
        Ok(bundle)
    }

    fn unpack(&mut self, bytes: &[u8], folder: &Path, room: &mut u64) -> Result<()> {
        let fault = |error: zip::result::ZipError| Error::new(format!("the ZIP cannot be unpacked: {error}"));
        let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(fault)?;
        ensure!(archive.len() <= MAX_ENTRIES, LimitExceeded: "it passes the limit of {MAX_ENTRIES} files");
        let mut wanted = Vec::new();
        for at in 0..archive.len() {
            let entry = archive.by_index_raw(at).map_err(fault)?;
            let path = folder.join(entry.name().map_err(fault)?.replace('\\', "/").trim_start_matches('/'));
            let is_fork = path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("._"));
            if MODELS.iter().chain(&IMAGES).chain(&SIDE_FILES).chain(&["zip"]).any(|known| *known == ending(&path))
                && !is_fork
            {
                ensure!(entry.size() <= *room, LimitExceeded: "it unpacks to more than the limit of {} GiB", MAX_UNPACKED_BYTES >> 30);
                *room -= entry.size();
                wanted.push((at, path, entry.size()));
            }
        }
        for (at, path, size) in wanted {
            let mut content = Vec::new();
            archive
                .by_index(at)
                .map_err(fault)?
                .take(size + 1)
                .read_to_end(&mut content)
                .map_err(|error| fault(error.into()))?;
            ensure!(
                content.len() as u64 == size,
                "the ZIP is damaged: \"{}\" is not as long as it says",
                path.display()
            );
            self.0.insert(path, content.into());
        }
        Ok(())
    }

    /// The likeliest first: the richest format, and of those the largest file.
    pub fn models(&self) -> Vec<&Path> {
        let rank = |(path, bytes): (&'_ PathBuf, &Arc<[u8]>)| {
            Some((MODELS.iter().position(|known| *known == ending(path))?, std::cmp::Reverse(bytes.len())))
        };
        let mut models: Vec<_> = self.0.iter().filter_map(|file| Some((rank(file)?, file.0.as_path()))).collect();
        models.sort();
        models.into_iter().map(|model| model.1).collect()
    }

    /// The file that one in `folder` means by `name`. Sites move textures to a folder of their own, and change their format, so
    /// the one whose path ends most like the name is taken, and then the nearest.
    pub fn find(&self, folder: &Path, name: &str) -> Result<PathBuf> {
        let (wanted, here) = (steps(name), steps(&folder.to_string_lossy()));
        let image = |step: Option<&String>| {
            step?.rsplit_once('.').filter(|parts| IMAGES.contains(&parts.1)).map(|parts| parts.0.to_owned())
        };
        let likeness = |path: &PathBuf| {
            let own = steps(&path.to_string_lossy());
            let shared = own.iter().rev().zip(wanted.iter().rev()).take_while(|(a, b)| a == b).count();
            let is_converted = image(own.last()).is_some_and(|stem| Some(stem) == image(wanted.last()));
            (shared > 0 || is_converted).then(|| (shared, own.iter().zip(&here).take_while(|(a, b)| a == b).count()))
        };
        let found = self.0.keys().filter_map(|path| Some((likeness(path)?, path))).max_by_key(|found| found.0);
        found
            .map(|found| found.1.clone())
            .ok_or_else(|| Error::of(ErrorKind::NotFound, format!("the file \"{name}\" is missing")))
    }

    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        self.0
            .get(path)
            .map(|bytes| bytes.to_vec())
            .ok_or_else(|| Error::of(ErrorKind::NotFound, "there is no such file"))
    }
}
