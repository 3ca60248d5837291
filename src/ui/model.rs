//! The open model, and where it came from.

use std::path::{Path, PathBuf};

use crate::document::Problem;
use crate::editor::{Editor, Filing};
use crate::error::plain;
use crate::formats::Opened;

pub(super) struct Model {
    pub editor: Editor,
    pub path: Option<PathBuf>,
    /// What had to be guessed or left out by the last job.
    pub notes: Vec<String>,
    /// As they were at this revision. Finding them takes time, so they are kept up only while they are shown.
    pub problems: (u64, Vec<Problem>),
}

impl Model {
    pub fn new(opened: Opened, path: Option<PathBuf>) -> Self {
        let unnamed = if opened.document.parts.is_empty() { Filing::New } else { Filing::Mannequin };
        let mut editor = Editor::new(opened.document);
        editor.log.note(&path.clone().map_or(unnamed, Filing::Open));
        Self { problems: (editor.revision(), editor.document().problems()), editor, path, notes: opened.warnings }
    }

    pub fn name(&self) -> String {
        let unnamed = if self.editor.document().source.is_some() { "mannequin" } else { "untitled" };
        self.path.as_deref().map_or(unnamed.into(), file_name)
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
