//! Reading models away from the window.

use std::path::{Path, PathBuf};

use crate::document::Document;
use crate::editor::motion_files;
use crate::error::{Error, Result};
use crate::formats::{self, Opened, Parcel};
use crate::platform::{Errand, disk};
use crate::progress::Progress;

pub(super) fn model<T: Send + 'static>(
    path: PathBuf,
    then: impl FnOnce(Opened) -> Result<T> + Send + 'static,
) -> Errand<T> {
    let open = |path: PathBuf, progress: &Progress| {
        formats::open_with(&path, None, progress).map(|opened| (Parcel(opened.document), opened.warnings))
    };
    Errand::long((path.clone(), vec![path]), open, |read| {
        read.and_then(|(Parcel(document), warnings)| then(Opened { document, warnings }))
    })
}

/// The file at `path`, or those of that folder which could hold clips and are not `model`'s own.
pub(super) fn motion_paths(path: &Path, model: &Document) -> Result<Vec<PathBuf>> {
    if disk::is_folder(path) {
        motion_files(path, |file| model.provenance.is_own(file))
    } else {
        Ok(vec![path.to_owned()])
    }
}

/// The first `most` of these files that have clips. It is an error if none has.
pub(super) fn motions<T: Send + 'static>(
    paths: Vec<PathBuf>,
    most: usize,
    then: impl FnOnce(Vec<(PathBuf, Document)>) -> Result<T> + Send + 'static,
) -> Errand<T> {
    let open = |(paths, most): (Vec<PathBuf>, usize), progress: &Progress| {
        let (mut found, mut fault) = (Vec::new(), Error::new("the folder has no glTF, FBX or BVH file"));
        for (done, path) in paths.iter().enumerate() {
            progress.report("Reading", done as f32 / paths.len() as f32)?;
            match formats::open_with(path, None, &Progress::default()).map(|opened| opened.document) {
                Ok(source) if source.clips.is_empty() => {
                    fault = Error::new("it has no motion to retarget").in_file(path)
                }
                // What is kept of a file is for saving it, and is most of its size.
                Ok(source) => found.push((path.clone(), Parcel(Document { source: None, ..source }))),
                Err(error) => fault = error,
            }
            if found.len() == most {
                break;
            }
        }
        if found.is_empty() { Err(fault) } else { Ok(found) }
    };
    Errand::long(((paths.clone(), most), paths), open, |found| {
        then(found?.into_iter().map(|(path, Parcel(source))| (path, source)).collect())
    })
}
