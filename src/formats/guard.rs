//! Which existing files a save may replace.

use std::path::{Path, PathBuf};

use super::{Format, mannequin};
use crate::document::{Document, FileRole, Fingerprint};
use crate::error::{Error, Result, bail, ensure};
use crate::platform::disk;
use crate::skeleton::Skeleton;

/// Two bones are as long as each other to within this share of their length.
const SAME_LENGTH: f32 = 2e-3;
/// A skeleton is the built-in figure's if this share of the built-in bones have their length in it.
const MIN_SHARED_BONES: f32 = 0.8;

/// Refuses an output that cannot be written, or that would replace someone's work. Call it before a long job: the save
/// itself makes the same tests.
pub(crate) fn ensure_writable(document: &Document, path: &Path) -> Result<()> {
    disk::ensure_possible(path).and_then(|()| ensure_replaceable(document, path))
}

/// Writes the files of one of `document`'s outputs, of which the last is the one that the user named. `check` may refuse them.
pub(super) fn write_output(
    document: &Document,
    files: &[(PathBuf, Vec<u8>)],
    check: impl FnOnce() -> Result<()>,
) -> Result<()> {
    disk::write_all(files, check, |path| ensure_replaceable(document, path))
}

fn ensure_replaceable(document: &Document, path: &Path) -> Result<()> {
    let test = || {
        match document.provenance.role(path) {
            Some(FileRole::Input) => bail!("this run reads the file, so it is not replaced; choose another output"),
            Some(FileRole::Own(known)) => ensure!(
                Fingerprint::of(&disk::read(path)?) == known,
                FileChanged: "the file has changed since it was opened, and a save would undo that change; nothing was saved"
            ),
            None => ensure!(
                !(document.provenance.is_built_in() && holds_another_character(path)),
                "no model was opened, and the built-in mannequin does not replace another character; name the model \
                 first, or choose another output"
            ),
        }
        Ok(())
    };
    test().map_err(|error: Error| error.in_file(path))
}

/// Lets the next save replace `path`, whatever has been done to that file. The user must have agreed.
pub(crate) fn accept_change(document: &Document, path: &Path) -> Result<()> {
    disk::read(path).map(|bytes| document.provenance.add_own(path, Fingerprint::of(&bytes)))
}

/// A model that cannot be read counts as one, since it may still be of use to its owner.
fn holds_another_character(path: &Path) -> bool {
    let path = if super::Format::of(path).is_ok_and(|format| format == super::Format::GodotScene) {
        &super::godot_model_path(path)
    } else {
        path
    };
    if Format::of(path).is_err() || !path.metadata().is_ok_and(|about| about.len() > 0) {
        return false;
    }
    let (Ok(super::Opened { document: theirs, .. }), ours) = (super::open_alone(path), mannequin()) else {
        return true;
    };
    match theirs.parts.is_empty() {
        true => !has_bones_of(&theirs.skeleton, &ours.skeleton),
        false => theirs.triangle_count() != ours.triangle_count(),
    }
}

/// By their lengths, which outlast a pose, a change of names and every format.
fn has_bones_of(skeleton: &Skeleton, built_in: &Skeleton) -> bool {
    let lengths = |skeleton: &Skeleton| -> Vec<f32> {
        let position = |joint| skeleton.rest_model().position(joint);
        skeleton
            .joints()
            .filter_map(|joint| Some(position(joint).distance(position(skeleton.parent(joint)?))))
            .collect()
    };
    let (theirs, ours) = (lengths(skeleton), lengths(built_in));
    let is_shared = |&&length: &&f32| theirs.iter().any(|other| (other - length).abs() <= SAME_LENGTH * length);
    ours.iter().filter(is_shared).count() as f32 >= MIN_SHARED_BONES * ours.len() as f32
}

/// Whether an earlier export left a file there. Any other file is an error.
pub(super) fn is_replaced(path: &Path, is_ours: impl FnOnce(Vec<u8>) -> bool) -> Result<bool> {
    if !disk::exists(path) {
        return Ok(false);
    }
    match is_ours(disk::read(path).map_err(|error| error.in_file(path))?) {
        true => Ok(true),
        false => Err(Error::new(
            "no export from Sinew made this file, so it is not replaced; move it or choose another name",
        )
        .in_file(path)),
    }
}
