//! Commands as lines of text: the log of what was done, scripts, and what is copied and pasted.
//! `docs/scripts.md` describes them.

mod forms;
mod values;
mod words;

use std::path::{Path, PathBuf};

use words::{Reader, Word, Writer};

use super::{Command, Done, Editor, Setting, Work};
use crate::clip::Clip;
use crate::document::Document;
use crate::error::{Error, Result, bail, ensure};
use crate::formats;
use crate::progress::Progress;
use crate::skeleton::{Pose, Skeleton};
use crate::skin::Skinning;

const VERSION: u32 = 1;
/// Starts a line that is part of the same undo step as the change before it.
const JOINED: &str = "and ";

/// A line of a script that is about files, and not about the open model.
#[derive(Debug, Clone)]
pub(crate) enum Filing {
    Version(u32),
    Open(PathBuf),
    Mannequin,
    New,
    Save(PathBuf),
    Export(PathBuf),
}

fn line_of(value: &impl Word, document: &Document) -> String {
    let mut out = Writer { document, text: String::new() };
    value.write(&mut out);
    out.text
}

impl Command {
    /// Its line, to be applied to `document`.
    pub fn text(&self, document: &Document) -> String {
        line_of(self, document)
    }

    /// Whether doing it again with other numbers leaves no trace of the first time.
    fn is_absolute(&self, editor: &Editor) -> bool {
        match self {
            Self::SetAngles(..) | Self::SetShift(_) => editor.pins().next().is_none(),
            Self::SetPhysics(_) => editor.session().is_none(),
            _ => matches!(self, Self::Seek(_) | Self::Select(_)),
        }
    }
}

/// What has been done to a model since it was opened.
#[derive(Debug, Default)]
pub(crate) struct Log {
    lines: Vec<String>,
}

impl Log {
    pub fn lines(&self) -> &[String] {
        &self.lines
    }

    /// A script that does it all again.
    pub fn script(&self) -> String {
        format!("version {VERSION}\n{}\n", self.lines.join("\n"))
    }

    pub fn note(&mut self, filing: &Filing) {
        self.lines.push(line_of(filing, &Document::default()));
    }

    /// A drag leaves one line where only its end matters, and waits add up.
    pub(super) fn add(&mut self, line: String, is_joined: bool, is_absolute: bool) {
        let steps = |line: &str| line.strip_prefix("wait ")?.parse::<u32>().ok();
        let subject =
            |line: &str| line.trim_start_matches(JOINED).rsplit_once(' ').map(|(subject, _)| subject.to_owned());
        let is_change = !line.starts_with("seek") && !line.starts_with("select");
        match self.lines.last_mut() {
            Some(last) if let Some((before, more)) = steps(last).zip(steps(&line)).filter(|sum| sum.0 < 3600) => {
                *last = format!("wait {}", before + more);
            }
            Some(last)
                if is_absolute
                    && is_joined == is_change
                    && subject(last).is_some()
                    && subject(last) == subject(&line) =>
            {
                *last = format!("{}{line}", if last.starts_with(JOINED) { JOINED } else { "" });
            }
            _ => self.lines.push(format!("{}{line}", if is_joined { JOINED } else { "" })),
        }
    }
}

impl Editor {
    /// Applies `command` whole or not at all, and logs it. Returns a sentence if the user should be told something.
    pub fn apply(&mut self, command: Command) -> Result<Option<String>> {
        // Playing moves the clock in real time, which a script cannot do.
        let (now, logged) = (self.state.clock, self.logged_clock);
        if !matches!(command, Command::Wait(_)) {
            let catching_up = [
                (now.is_playing != logged.is_playing).then_some(Command::Play(now.is_playing)),
                (now.time != logged.time).then_some(Command::Seek(now.time)),
            ];
            for command in catching_up.into_iter().flatten() {
                self.log.add(command.text(&self.state.document), false, command.is_absolute(self));
            }
            self.logged_clock = now;
        }
        let (line, is_absolute) = (command.text(&self.state.document), command.is_absolute(self));
        let is_in_step = self.state.clock == self.logged_clock;
        let (note, is_joined) = self.apply_unlogged(command)?;
        self.log.add(line, is_joined, is_absolute);
        if is_in_step {
            self.logged_clock = self.state.clock;
        }
        Ok(note)
    }

    /// The shown pose, as text to paste.
    pub fn pose_text(&self) -> String {
        let command = Command::SetPose(settings(&self.state.document.skeleton, &self.exact_pose()));
        words::unfold(&command.text(&self.state.document), 3)
    }

    pub fn clip_text(&self, clip: &Clip) -> String {
        words::unfold(&Command::AddClip(clip.clone()).text(&self.state.document), 4)
    }

    /// Applies copied text. Text from the clipboard may hold a pose or a clip, and nothing else.
    pub fn paste(&mut self, text: &str) -> Result<Option<String>> {
        let refusal = || Error::new("the pasted text is not a pose or a clip");
        let (_, words) = words::statements(text).next().and_then(Result::ok).ok_or_else(refusal)?;
        ensure!(words[0].is("pose") || words[0].is("clip"), "{}", refusal());
        let command = Reader::whole(&words, &self.state.document)?;
        self.apply(command)
    }
}

/// All in which `pose` differs from rest.
pub(super) fn settings(skeleton: &Skeleton, pose: &Pose) -> Vec<(crate::skeleton::JointId, Setting)> {
    let of_node = |node| {
        let (now, rest, morphs) = (pose[node], skeleton[node].rest, &pose.morphs[skeleton.morph_range(node)]);
        [
            (now.rotation != rest.rotation).then(|| Setting::Angles(skeleton.angles(pose, node))),
            (now.translation != rest.translation).then_some(Setting::Translation(now.translation)),
            (now.scale != rest.scale).then_some(Setting::Scale(now.scale)),
            (morphs != skeleton[node].morphs).then(|| Setting::Morphs(morphs.to_vec())),
        ]
        .into_iter()
        .flatten()
        .map(move |setting| (node, setting))
    };
    skeleton.nodes().flat_map(of_node).collect()
}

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
            if let Command::Work(Work::TakeSkeleton(path) | Work::Retarget { from: path, .. }, _) = &mut command {
                *path = formats::file::resolve(folder, path);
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
        Filing::Export(path) => {
            let path = formats::file::resolve(folder, &path);
            formats::save_posed(editor.document(), &editor.exact_pose(), Skinning::Linear, path)?
        }
    }
    Ok(Vec::new())
}
