//! Running a script. `docs/scripts.md` describes the language.

use std::path::Path;

use super::log::{JOINED, VERSION};
use super::text::{Filing, Reader, forms, words};
use super::{Command, Done, Editor};
use crate::document::Document;
use crate::error::{Result, bail};
use crate::formats;
use crate::progress::Progress;
use crate::skin::Skinning;

/// Runs a script whose relative paths count from `folder`. It starts on the mannequin. `tell` gets
/// each line's number and what it has to say.
pub(crate) fn run(text: &str, folder: &Path, progress: &Progress, mut tell: impl FnMut(usize, &str)) -> Result<Editor> {
    let first = words::statements(text).map_while(Result::ok).find(|(_, words)| !words[0].is("version"));
    let is_replaced = first.is_some_and(|(_, words)| ["open", "new", "mannequin"].iter().any(|word| words[0].is(word)));
    let mut editor = Editor::new(if is_replaced { Document::default() } else { formats::mannequin() });
    let is_undo = |words: &[words::Token]| words.iter().take(2).any(|word| word.is("undo") || word.is("redo"));
    let last_undo = words::statements(text).map_while(Result::ok).filter(|(_, words)| is_undo(words)).last();
    for statement in words::statements(text) {
        let (line, words) = statement?;
        editor.keeps_history = last_undo.as_ref().is_some_and(|last| line <= last.0);
        let (is_joined, words) = match &words[..] {
            [first, rest @ ..] if first.is(JOINED.trim()) => (true, rest),
            all => (false, all),
        };
        let mut obey = || -> Result<Vec<String>> {
            if words.first().is_some_and(|word| forms::FILINGS.iter().any(|filing| word.is(filing))) {
                return file(Reader::whole(words, editor.document())?, &mut editor, folder, progress);
            }
            let mut command = Reader::whole(words, editor.document())?;
            if let Command::Work(work, _) = &mut command {
                work.resolve_paths(folder);
            }
            editor.history.set_joined(is_joined);
            Ok(editor.apply(command)?.into_iter().collect())
        };
        obey().map_err(|error| error.within(format!("line {line}")))?.iter().for_each(|note| tell(line, note));
    }
    Ok(editor)
}

fn file(filing: Filing, editor: &mut Editor, folder: &Path, progress: &Progress) -> Result<Vec<String>> {
    editor.set_gesture(false);
    if editor.owes_weights() {
        editor.apply(Command::Reweigh(Done::default()))?;
    }
    match filing {
        Filing::Version(..=VERSION) => {}
        Filing::Version(version) => {
            bail!("it has version {version}, from a newer Sinew; this one reads version {VERSION}")
        }
        Filing::Mannequin => *editor = Editor::new(formats::mannequin()),
        Filing::Sample(sample) => *editor = Editor::new(sample.open()),
        Filing::New => *editor = Editor::new(Document::default()),
        Filing::Open(path) => {
            let opened = formats::open_with(&formats::file::resolve(folder, &path), None, progress)?;
            *editor = Editor::new(opened.document);
            return Ok(opened.warnings);
        }
        Filing::Save(path) => {
            let notes =
                formats::save_clip(editor.document(), editor.clock().clip, &formats::file::resolve(folder, &path))?;
            editor.mark_saved(editor.revision());
            return Ok(notes);
        }
        Filing::ExportReady(path, options) => {
            return Ok(formats::export(editor.document(), &options, formats::file::resolve(folder, &path))?.notes);
        }
        Filing::Export(path) => {
            let path = formats::file::resolve(folder, &path);
            formats::save_posed(editor.document(), &editor.exact_pose(), Skinning::Linear, path)?
        }
    }
    Ok(Vec::new())
}
