//! Opening and saving, and asking first when work would be lost.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use egui::Ui;

use super::context::{Context, Request};
use super::dialogs::{FileChanged, PathBox, RetargetBox, Unsaved};
use super::model::Model;
use super::purpose::{Next, Purpose};
use crate::document::Document;
use crate::editor::{Command, Done, Work};
use crate::error::{ErrorKind, Result};
use crate::formats::film::FilmKind;
use crate::formats::{self, Format, Opened};
use crate::progress::Progress;

pub(crate) const MODEL_ENDINGS: [&str; 8] = ["glb", "gltf", "vrm", "vrma", "fbx", "obj", "bvh", "toml"];
/// A system dialog that gives nothing sooner than this was never shown: there is none.
const QUICKEST_CANCEL: Duration = Duration::from_millis(600);

/// What a file dialog asks for.
pub(crate) enum FileQuestion<'a> {
    Open,
    OpenFolder,
    /// With a name to suggest.
    Save(&'a str),
}

/// Starts in a folder, and blocks until the user has chosen.
pub(super) type SystemDialog = fn(&Path, FileQuestion) -> Option<PathBuf>;

/// Goes on to `next`, after asking what to do with unsaved work.
pub(super) fn leave(cx: &mut Context, next: Next) {
    if cx.model.has_unsaved_work() { cx.open(Unsaved(next)) } else { go_on(cx, next) }
}

pub(super) fn go_on(cx: &mut Context, next: Next) {
    let ready = |document| move |_: &Progress| Ok(Opened { document, warnings: Vec::new() });
    match next {
        Next::AskToOpen => cx.ask_for_path(Purpose::Open),
        Next::TypeToOpen => cx.open(PathBox::new(Purpose::Open, folder(cx), None)),
        Next::Open(path) => open(cx, Some(path.clone()), move |progress| formats::open_with(&path, None, progress)),
        Next::Mannequin => open(cx, None, ready(formats::mannequin())),
        Next::Empty => open(cx, None, ready(Document::default())),
        Next::Close => cx.send(Request::Close),
    }
}

pub(super) fn take_dropped_file(ui: &Ui, cx: &mut Context) {
    let dropped: Vec<_> =
        ui.input(|input| input.raw.dropped_files.iter().filter_map(|file| file.path.clone()).collect());
    // A model is often dropped together with its textures and its skeleton file.
    let rank = |path: &PathBuf| Format::of(path).map_or(2, |format| u8::from(format == Format::Rig));
    match dropped.into_iter().min_by_key(rank) {
        Some(path) if path.is_dir() && cx.editor.ragdoll_bodies().is_some() => RetargetBox::read(cx, path),
        Some(path) => leave(cx, Next::Open(path)),
        None => {}
    }
}

/// The open model stays as it is unless `read` succeeds.
fn open(cx: &mut Context, path: Option<PathBuf>, read: impl FnOnce(&Progress) -> Result<Opened> + Send + 'static) {
    cx.start_job("Opening", move |progress| {
        Ok(vec![Request::Replace(Box::new(Model::new(read(progress)?, path)), None)])
    });
}

fn folder(cx: &Context) -> PathBuf {
    std::path::absolute(cx.model.path.as_deref().map_or(Path::new("."), formats::file::folder_of)).unwrap_or_default()
}

/// With the system's dialog, or with our own where the system has none.
pub(super) fn ask_for_path(cx: &mut Context, purpose: Purpose, system_dialog: Option<SystemDialog>) {
    let (name, folder) = (cx.model.name(), folder(cx));
    let stem = name.strip_suffix(".rig.toml").or(name.rsplit_once('.').map(|(stem, _)| stem)).unwrap_or(&name);
    let clip = cx.editor.clip().filter(|_| matches!(purpose, Purpose::ExportMove));
    let clip = clip.map(|clip| crate::rigging::words(&clip.name).join("-"));
    let stem = clip.as_deref().unwrap_or(stem);
    let suffix = match purpose {
        Purpose::ExportPose => "-posed",
        Purpose::Film(FilmKind::Sheet) => "-sheet",
        Purpose::Film(FilmKind::Sequence) => "-####",
        _ => "",
    };
    let name = purpose.ending().map(|ending| format!("{stem}{suffix}.{ending}"));
    let Some(system_dialog) = system_dialog else { return cx.open(PathBox::new(purpose, folder, name)) };
    cx.start_job("Choosing a file", move |_| {
        let to_read = if purpose.is_folder() { FileQuestion::OpenFolder } else { FileQuestion::Open };
        let asked = Instant::now();
        let chosen = system_dialog(&folder, name.as_deref().map_or(to_read, FileQuestion::Save));
        let own_dialog = |folder, name| Request::Dialog(Box::new(PathBox::new(purpose.clone(), folder, name)));
        Ok(match chosen.map(|path| (purpose.complete(path.clone()), path)) {
            // The system asked about replacing the name that was typed, not the completed one.
            Some((full, typed)) if full != typed && full.exists() => {
                vec![own_dialog(PathBuf::new(), Some(full.to_string_lossy().into()))]
            }
            Some((path, _)) => vec![Request::UsePath(purpose, path)],
            None if asked.elapsed() < QUICKEST_CANCEL => vec![Request::ForgetSystemDialog, own_dialog(folder, name)],
            None => Vec::new(),
        })
    });
}

/// For every purpose but a film's and a dialog's.
pub(super) fn use_path(cx: &mut Context, purpose: Purpose, path: PathBuf) {
    match purpose {
        Purpose::Open => go_on(cx, Next::Open(path)),
        Purpose::Skeleton => cx.start_work(Work::TakeSkeleton(path)),
        Purpose::Motion | Purpose::MotionFolder => RetargetBox::read(cx, path),
        // A file holds only what is keyed, and there is no coming back for this pose.
        Purpose::Save(Some(_)) if cx.editor.has_unkeyed_edits() => {
            cx.run(Command::KeyInNewClip("pose".into()));
            cx.send(Request::UsePath(purpose, path));
        }
        _ => write(cx, purpose, path),
    }
}

/// A `.glb` is saved in place, and anything else asks for a name.
pub(super) fn save(cx: &mut Context, next: Option<Next>) {
    match cx.model.path.clone().filter(|path| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("glb")))
    {
        Some(path) => use_path(cx, Purpose::Save(next), path),
        None => cx.ask_for_path(Purpose::Save(next)),
    }
}

fn write(cx: &mut Context, purpose: Purpose, path: PathBuf) {
    let editor = cx.editor;
    let (mut document, revision, owes_weights) = (editor.document().clone(), editor.revision(), editor.owes_weights());
    let (pose, skinning, mut notes) = (editor.exact_pose(), cx.view.options.skinning, cx.model.notes.clone());
    let (script, clip) = (editor.log.script(), editor.clock().clip);
    let is_pose_lost = matches!(purpose, Purpose::Save(_)) && editor.has_unkeyed_edits();
    cx.start_job("Saving", move |progress| {
        if owes_weights {
            document.auto_weight(progress)?;
        }
        let written = match purpose {
            Purpose::ExportPose => formats::save_posed(&document, &pose, skinning, &path),
            Purpose::Script => formats::staging::write(&path, script.as_bytes()),
            _ => formats::save_clip(&document, clip, &path).map(|more| notes.extend(more)),
        };
        if written.as_ref().is_err_and(|error| error.kind() == ErrorKind::FileChanged) {
            return Ok(vec![Request::Dialog(Box::new(FileChanged { purpose, path }))]);
        }
        written?;
        let unkeyed = if is_pose_lost { ", without the pose: K keys it" } else { "" };
        let mut requests = vec![Request::Tell(format!("Saved {}{unkeyed}", path.display())), Request::Notes(notes)];
        if let Purpose::Save(next) = purpose {
            requests.push(Request::Saved(revision, path, Done(owes_weights.then(|| Box::new(document)))));
            requests.extend(next.map(Request::GoOn));
        }
        Ok(requests)
    });
}
