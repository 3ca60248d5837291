//! The skeleton file, `.rig.toml`. `docs/skeleton-file.md` describes it.

mod read;
mod write;

use super::Encoded;
use crate::document::Document;
use crate::error::{Result, ensure};
pub(super) use read::read;

const VERSION: i64 = 1;

pub(super) fn encode(document: &Document) -> Result<Encoded<'_>> {
    let check = |bytes: &[u8]| {
        let (ours, theirs) = (document.skeleton(), read(&String::from_utf8_lossy(bytes))?.skeleton);
        let (rows, saved, near) = (ours.outline(), theirs.outline(), 1e-4 * ours.bounds().size());
        ensure!(rows.len() == saved.len(), "it has {} joints of {}", saved.len(), rows.len());
        for ((joint, depth), (other, saved_depth)) in rows.into_iter().zip(saved) {
            let [was, is] = [ours.rest_model().position(joint), theirs.rest_model().position(other)];
            let is_same = depth == saved_depth && was.distance(is) <= near.max(1e-5 * was.length());
            ensure!(is_same, "joint \"{}\" has moved", ours[joint].name);
        }
        Ok(())
    };
    Ok(Encoded { bytes: write::write(document)?.into_bytes(), notes: Vec::new(), check: Box::new(check) })
}
