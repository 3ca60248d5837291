//! `sinew export`.

use super::args;
use super::terminal::{self, tell};
use crate::document::Export;
use crate::error::Result;
use crate::formats;

pub(super) fn export(given: &args::Export) -> Result<()> {
    let options = Export {
        engine: given.engine,
        size: given.size,
        clips: given.clip.clone(),
        names: given.names.map(Into::into),
        root_motion: given.root_motion.map(Into::into),
        influences: given.influences.into(),
        error: given.error,
        keeps_joints: given.keep_joints,
        is_clips_only: given.clips_only,
        splits_clips: given.split,
        has_project: given.project,
    };
    let exported = formats::export(&given.model.open_figure_for(&given.output)?, &options, &given.output)?;
    exported.notes.iter().for_each(|note| tell("note", note));
    let line = |path: &std::path::PathBuf| format!("wrote {}\n", crate::error::plain(&path.display().to_string()));
    terminal::print(&exported.files.iter().map(line).collect::<String>())
}
