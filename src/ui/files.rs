//! Opening and saving, and asking first when work would be lost.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use egui::{Ui, ViewportCommand};

use super::Workbench;
use super::dialogs::{Dialog, PathBox};
use super::rig_panel::Tool;
use crate::document::Document;
use crate::editor::Filing;
use crate::editor::{Command, Done, Work};
use crate::formats::film::FilmKind;
use crate::formats::{self, Format, Opened};
use crate::progress::Progress;

pub(crate) const MODEL_ENDINGS: [&str; 8] = ["glb", "gltf", "vrm", "vrma", "fbx", "obj", "bvh", "toml"];
/// A system dialog that gives nothing sooner than this was never shown: there is none.
const QUICKEST_CANCEL: Duration = Duration::from_millis(600);

/// What takes the place of the open model.
#[derive(Debug, Clone)]
pub(super) enum Next {
    AskToOpen,
    TypeToOpen,
    Open(PathBuf),
    Mannequin,
    Empty,
    Close,
}

/// What a path is being asked for.
#[derive(Debug, Clone)]
pub(super) enum Purpose {
    Open,
    Skeleton,
    /// With what to do once it is saved.
    Save(Option<Next>),
    ExportSkeleton,
    ExportPose,
    ExportClip,
    /// A file to borrow a clip from.
    Motion,
    Script,
    Film(FilmKind),
}

impl Purpose {
    pub fn title(&self) -> &'static str {
        match self {
            Self::Open => "Open a model",
            Self::Skeleton => "Take a skeleton from a file",
            Self::Save(_) => "Save as glTF",
            Self::ExportSkeleton => "Export the skeleton",
            Self::ExportPose => "Export the posed mesh",
            Self::ExportClip => "Export the clip as BVH",
            Self::Motion => "Borrow a clip from a file",
            Self::Script => "Save the log as a script",
            Self::Film(_) => "Export the clip as pictures",
        }
    }

    /// That of the file to be written; none for one to be read.
    pub fn ending(&self) -> Option<&'static str> {
        match self {
            Self::Open | Self::Skeleton | Self::Motion => None,
            Self::ExportClip => Some("bvh"),
            Self::Script => Some("sinew"),
            Self::Film(FilmKind::Gif) => Some("gif"),
            Self::Film(_) => Some("png"),
            Self::Save(_) => Some("glb"),
            Self::ExportSkeleton => Some("rig.toml"),
            Self::ExportPose => Some("obj"),
        }
    }

    /// `path`, with the ending added unless it has one that suits.
    pub fn complete(&self, path: PathBuf) -> PathBuf {
        match (self, Format::of(&path), self.ending()) {
            (Self::Save(_), Ok(Format::Glb | Format::Gltf), _)
            | (Self::ExportSkeleton, Ok(Format::Rig), _)
            | (Self::ExportPose, Ok(Format::Obj), _)
            | (.., None) => path,
            (.., Some(ending)) if path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending)) => path,
            (.., Some(ending)) => path.with_added_extension(ending),
        }
    }
}

impl Workbench {
    pub(super) fn has_unsaved_work(&self) -> bool {
        self.editor.is_unsaved() || self.editor.has_unkeyed_edits()
    }

    /// Goes on to `next`, after asking what to do with unsaved work.
    pub(super) fn leave(&mut self, ui: &Ui, next: Next) {
        if self.has_unsaved_work() { self.dialog = Some(Dialog::Unsaved(next)) } else { self.go_on(ui, next) }
    }

    pub(super) fn go_on(&mut self, ui: &Ui, next: Next) {
        let ready = |document| move |_: &Progress| Ok(Opened { document, warnings: Vec::new() });
        match next {
            Next::AskToOpen => self.ask_for_path(ui, Purpose::Open),
            Next::TypeToOpen => self.dialog = Some(Dialog::Path(PathBox::new(Purpose::Open, self.folder(), None))),
            Next::Open(path) => {
                self.open(ui, Some(path.clone()), move |progress| formats::open_with(&path, None, progress))
            }
            Next::Mannequin => self.open(ui, None, ready(formats::mannequin())),
            Next::Empty => self.open(ui, None, ready(Document::default())),
            Next::Close => {
                self.is_closing = true;
                ui.send_viewport_cmd(ViewportCommand::Close);
            }
        }
    }

    pub(super) fn guard_closing(&mut self, ui: &Ui) {
        if ui.input(|input| input.viewport().close_requested()) && !self.is_closing && self.has_unsaved_work() {
            ui.send_viewport_cmd(ViewportCommand::CancelClose);
            self.dialog = Some(Dialog::Unsaved(Next::Close));
        }
    }

    pub(super) fn take_dropped_file(&mut self, ui: &Ui) {
        let dropped: Vec<_> =
            ui.input(|input| input.raw.dropped_files.iter().filter_map(|file| file.path.clone()).collect());
        // A model is often dropped together with its textures and its skeleton file.
        let rank = |path: &&PathBuf| Format::of(path).map_or(2, |format| u8::from(format == Format::Rig));
        if let Some(path) = dropped.iter().min_by_key(rank).filter(|_| !self.is_blocked()) {
            self.leave(ui, Next::Open(path.clone()));
        }
    }

    /// The open model stays as it is unless `read` succeeds.
    fn open(
        &mut self,
        ui: &Ui,
        path: Option<PathBuf>,
        read: impl FnOnce(&Progress) -> crate::error::Result<Opened> + Send + 'static,
    ) {
        self.start_job(ui, "Opening", move |progress| {
            let mut new = Self::new(read(progress)?, path);
            if new.editor.rest_bounds().is_empty() {
                new.rig.tool = Tool::Add;
            }
            Ok(Box::new(move |bench: &mut Self, _: &Ui| bench.replace_with(new)))
        });
    }

    fn folder(&self) -> PathBuf {
        std::path::absolute(self.path.as_deref().map_or(Path::new("."), formats::file::folder_of)).unwrap_or_default()
    }

    /// With the system's dialog, or with our own where the system has none.
    pub(super) fn ask_for_path(&mut self, ui: &Ui, purpose: Purpose) {
        let (name, folder) = (self.name(), self.folder());
        let stem = name.strip_suffix(".rig.toml").or(name.rsplit_once('.').map(|(stem, _)| stem)).unwrap_or(&name);
        let stem = match purpose {
            Purpose::ExportPose => format!("{stem}-posed"),
            Purpose::Film(FilmKind::Sheet) => format!("{stem}-sheet"),
            Purpose::Film(FilmKind::Sequence) => format!("{stem}-####"),
            _ => stem.to_owned(),
        };
        let name = purpose.ending().map(|ending| format!("{stem}.{ending}"));
        let Some(system_dialog) = self.host.system_dialog else {
            return self.dialog = Some(Dialog::Path(PathBox::new(purpose, folder, name)));
        };
        self.start_job(ui, "Choosing a file", move |_| {
            let asked = Instant::now();
            let chosen = system_dialog(&folder, name.as_deref());
            let is_missing = asked.elapsed() < QUICKEST_CANCEL;
            Ok(Box::new(move |bench: &mut Self, ui: &Ui| {
                match chosen.map(|path| (purpose.complete(path.clone()), path)) {
                    // The system asked about replacing the name that was typed, not the completed one.
                    Some((full, typed)) if full != typed && full.exists() => {
                        bench.dialog = Some(Dialog::Path(PathBox::new(
                            purpose,
                            PathBuf::new(),
                            Some(full.to_string_lossy().into()),
                        )));
                    }
                    Some((path, _)) => bench.use_path(ui, purpose, path),
                    None if is_missing => {
                        bench.host.system_dialog = None;
                        bench.dialog = Some(Dialog::Path(PathBox::new(purpose, folder, name)));
                    }
                    None => {}
                }
            }))
        });
    }

    pub(super) fn use_path(&mut self, ui: &Ui, purpose: Purpose, path: PathBuf) {
        match purpose {
            Purpose::Open => self.go_on(ui, Next::Open(path)),
            Purpose::Skeleton => self.start_work(ui, Work::TakeSkeleton(path)),
            Purpose::Motion => self.start_borrowing(ui, path),
            Purpose::Film(_) => self.export_film(ui, path),
            _ => self.write(ui, purpose, path),
        }
    }

    /// A `.glb` is saved in place, and anything else asks for a name.
    pub(super) fn save(&mut self, ui: &Ui, next: Option<Next>) {
        match self.path.clone().filter(|path| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("glb")))
        {
            Some(path) => self.write(ui, Purpose::Save(next), path),
            None => self.ask_for_path(ui, Purpose::Save(next)),
        }
    }

    fn write(&mut self, ui: &Ui, purpose: Purpose, path: PathBuf) {
        // A file holds only what is keyed, and there is no coming back for this pose.
        if matches!(purpose, Purpose::Save(Some(_))) && self.editor.has_unkeyed_edits() {
            self.run(Command::KeyInNewClip("pose".into()));
        }
        let (mut document, revision, owes_weights) =
            (self.editor.document().clone(), self.editor.revision(), self.editor.owes_weights());
        let (pose, skinning) = (self.editor.exact_pose(), self.view.options.skinning);
        let (script, clip) = (self.editor.log.script(), self.editor.clock().clip);
        self.start_job(ui, "Saving", move |progress| {
            if owes_weights {
                document.weigh(progress)?;
            }
            let mut notes = Vec::new();
            match purpose {
                Purpose::ExportPose => formats::save_posed(&document, &pose, skinning, &path)?,
                Purpose::Script => formats::staging::write(&path, script.as_bytes())?,
                _ => notes = formats::save_clip(&document, clip, &path)?,
            }
            Ok(Box::new(move |bench: &mut Self, ui: &Ui| {
                let is_model = matches!(purpose, Purpose::Save(_));
                let unkeyed =
                    if is_model && bench.editor.has_unkeyed_edits() { ", without the pose: K keys it" } else { "" };
                bench.tell(&format!("Saved {}{unkeyed}", path.display()));
                bench.notes.extend(notes);
                if let Purpose::Save(next) = purpose {
                    let is_current = bench.editor.revision() == revision;
                    if is_current && owes_weights {
                        bench.run(Command::Reweigh(Done(Some(Box::new(document)))));
                    }
                    bench.editor.log.note(&Filing::Save(path.clone()));
                    bench.editor.mark_saved(if is_current { bench.editor.revision() } else { revision });
                    bench.preferences.note(&path);
                    bench.path = Some(path);
                    if let Some(next) = next {
                        bench.go_on(ui, next);
                    }
                }
            }))
        });
    }
}
