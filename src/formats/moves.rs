//! Move files and sets on disk.

use std::path::{Path, PathBuf};

use super::bundle::files_within;
use super::{Encoded, file};
use crate::bake::MoveSet;
use crate::control::MoveLibrary;
use crate::document::Document;
use crate::error::{Error, Result, ensure};
use crate::platform::disk;

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub(super) fn is_move_file(path: &Path) -> bool {
    MoveLibrary::move_name(&file_name(path)).is_some()
}

/// Whether it is a move or a set.
pub(crate) fn is_library_file(path: &Path) -> bool {
    is_move_file(path) || MoveLibrary::set_name(&file_name(path)).is_some()
}

/// A clip of `document`, or with none its first, as a move.
pub(super) fn encode(document: &Document, clip: Option<usize>) -> Result<Encoded<'static>> {
    let clip =
        document.clips.get(clip.unwrap_or(0)).ok_or_else(|| Error::new("the model has no clip to save as a move"))?;
    let check = Box::new(|bytes: &[u8]| MoveLibrary::default().add("saved.move.toml", &file::decode_text(bytes)));
    Ok(Encoded { bytes: document.clip_as_move(clip)?.into_bytes(), notes: Vec::new(), check })
}

/// The files that `set` reads: those of its libraries, and then those that it names itself.
pub(crate) fn files_of(set: &MoveSet) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for folder in &set.libraries {
        let before = found.len();
        found.extend(files_within(folder, &|path| is_library_file(path))?);
        if found.len() == before {
            return Err(Error::new("the folder has no .move.toml or .set.toml file").in_file(folder));
        }
    }
    let named = set.moves.iter().chain([&set.set]).map(PathBuf::from);
    Ok(found.into_iter().chain(named.filter(|path| is_library_file(path))).collect())
}

/// The built-in moves with the files of `set`, and the same set with those files' moves named in their place.
pub fn open_library(set: &MoveSet) -> Result<(MoveLibrary, MoveSet)> {
    let mut library = MoveLibrary::default();
    for path in files_of(set)? {
        let text = disk::read(&path).map(|bytes| file::decode_text(&bytes));
        text.and_then(|text| library.add(&file_name(&path), &text)).map_err(|error| error.in_file(&path))?;
    }
    let name_of = |own: &String| {
        let file = file_name(Path::new(own));
        MoveLibrary::move_name(&file).or(MoveLibrary::set_name(&file)).map_or(own.trim().to_lowercase(), str::to_owned)
    };
    let moves: Vec<_> = set.moves.iter().map(name_of).filter(|name| !name.is_empty()).collect();
    ensure!(moves.is_empty() == set.moves.is_empty(), "the list of moves names none");
    Ok((library, MoveSet { set: name_of(&set.set), moves, ..set.clone() }))
}
