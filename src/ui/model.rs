//! The open model, and where it came from.

use std::path::{Path, PathBuf};

use crate::document::Problem;
use crate::editor::{Editor, Filing};
use crate::error::plain;
use crate::formats::Opened;
use crate::platform::IS_WEB;

pub(super) struct Model {
    pub editor: Editor,
    pub path: Option<PathBuf>,
    /// What it is called while it has no file.
    pub unnamed: &'static str,
    /// What had to be guessed or left out by the last job.
    pub notes: Vec<String>,
    /// As they were at this revision. Finding them takes time, so they are kept up only while they are shown.
    pub problems: (u64, Vec<Problem>),
}

impl Model {
    /// `origin` is the line of a script that would open it.
    pub fn new(opened: Opened, origin: Filing) -> Self {
        let mut editor = Editor::new(opened.document);
        editor.log.note(&origin);
        let (path, unnamed) = match origin {
            Filing::Open(path) => (Some(path), "untitled"),
            Filing::Mannequin => (None, "mannequin"),
            Filing::Sample(sample) => (None, sample.name()),
            _ => (None, "untitled"),
        };
        Self {
            problems: (editor.revision(), editor.document().problems()),
            editor,
            path,
            unnamed,
            notes: opened.warnings,
        }
    }

    pub fn name(&self) -> String {
        self.path.as_deref().map_or(self.unnamed.into(), file_name)
    }

    pub fn has_unsaved_work(&self) -> bool {
        self.editor.is_unsaved() || self.editor.has_unkeyed_edits()
    }

    pub fn update_problems(&mut self) {
        if self.problems.0 != self.editor.revision() {
            self.problems = (self.editor.revision(), self.editor.document().problems());
        }
    }
}

/// As plain text.
pub(super) fn file_name(path: &Path) -> String {
    plain(&path.file_name().unwrap_or_default().to_string_lossy())
}

/// Tells the user where a file has gone.
pub(super) fn saved(verb: &str, path: &Path) -> String {
    if IS_WEB { format!("Downloaded {}", file_name(path)) } else { format!("{verb} {}", path.display()) }
}
