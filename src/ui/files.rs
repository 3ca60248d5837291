//! Opening and saving, and asking first when work would be lost.

use std::path::{Path, PathBuf};
use std::time::Duration;

use web_time::Instant;

use super::context::{Context, Request};
use super::dialogs::{FileChanged, FilmBox, PathBox, RetargetBox, Unsaved};
use super::host::{Chooser, FileQuestion};
use super::model::{Model, saved};
use super::purpose::{Next, Purpose};
use super::reading;
use crate::document::Document;
use crate::editor::{Command, Done, Filing, Work};
use crate::error::{Error, ErrorKind, Result};
use crate::formats::bundle::models_in;
use crate::formats::film::FilmKind;
use crate::formats::{self, Format, Opened, Parcel};
use crate::platform::{Errand, disk, folder_of};
use crate::progress::Progress;
use crate::skeleton::Pose;
use crate::skin::Skinning;

pub(crate) const MODEL_ENDINGS: [&str; 11] =
    ["glb", "gltf", "vrm", "vrma", "fbx", "obj", "stl", "ply", "zip", "bvh", "toml"];
/// A system dialog that gives nothing sooner than this was never shown: there is none.
const QUICKEST_CANCEL: Duration = Duration::from_millis(600);

/// Goes on to `next`, after asking what to do with unsaved work.
pub(super) fn leave(cx: &mut Context, next: Next) {
    if cx.model.has_unsaved_work() { cx.open(Unsaved(next)) } else { go_on(cx, next) }
}

pub(super) fn go_on(cx: &mut Context, next: Next) {
    let replace = |opened, origin| Ok(vec![Request::Replace(Box::new(Model::new(opened, origin)), None)]);
    let ready = |document| Opened { document, warnings: Vec::new() };
    match next {
        Next::AskToOpen => cx.ask_for_path(Purpose::Open),
        Next::AskForFolder => cx.ask_for_path(Purpose::OpenFolder),
        Next::TypeToOpen => cx.open(PathBox::new(Purpose::Open, folder(cx), None)),
        // The open model stays as it is unless the new one can be read.
        Next::Open(path) => match model_at(path) {
            Ok(path) => {
                cx.start_job("Opening", reading::model(path.clone(), move |opened| replace(opened, Filing::Open(path))))
            }
            Err(error) => cx.send(Request::Complain(error)),
        },
        Next::Sample(sample) if let (false, Chooser::Page { fetch, .. }) = (sample.is_built_in(), cx.host.chooser) => {
            fetch(sample.name());
            cx.tell("Fetching it…");
            cx.send(Request::AwaitFiles(Purpose::Open));
        }
        Next::Sample(sample) => {
            cx.start_job("Opening", Errand::brief(move |_| replace(ready(sample.open()), Filing::Sample(sample))))
        }
        Next::Empty => {
            cx.start_job("Opening", Errand::brief(move |_| replace(ready(Document::default()), Filing::New)))
        }
        Next::Close => cx.send(Request::Close),
    }
}

/// The file itself, or the likeliest model in a folder.
fn model_at(path: PathBuf) -> Result<PathBuf> {
    if !disk::is_folder(&path) {
        return Ok(path);
    }
    models_in(&path)?.into_iter().next().ok_or_else(|| Error::new("the folder holds no model").in_file(&path))
}

/// Of several files, the one that is meant. A model often comes together with its textures and its skeleton file.
pub(super) fn main_file(paths: Vec<PathBuf>) -> Option<PathBuf> {
    paths.into_iter().min_by_key(|path| Format::of(path).map_or(2, |format| u8::from(format == Format::Rig)))
}

/// Whether it is a folder of several models, and so a library of clips. One model may be there in several formats.
pub(super) fn is_library(path: &Path) -> bool {
    models_in(path).is_ok_and(|all| all.iter().any(|own| own.file_stem() != all[0].file_stem()))
}

pub(super) fn take_drop(cx: &mut Context, paths: Vec<PathBuf>) {
    match main_file(paths) {
        Some(path) if !cx.is_guided && cx.editor.ragdoll_bodies().is_some() && is_library(&path) => {
            RetargetBox::read(cx, path)
        }
        Some(path) => leave(cx, Next::Open(path)),
        None => {}
    }
}

fn folder(cx: &Context) -> PathBuf {
    disk::absolute(cx.model.path.as_deref().map_or(Path::new("."), folder_of)).unwrap_or_default()
}

pub(super) fn ask_for_path(cx: &mut Context, purpose: Purpose) {
    let (name, folder) = (cx.model.name(), folder(cx));
    let stem = name.strip_suffix(".rig.toml").or(name.rsplit_once('.').map(|(stem, _)| stem)).unwrap_or(&name);
    let clip = cx.editor.clip().filter(|_| matches!(purpose, Purpose::ExportMove));
    let clip = clip.map(|clip| crate::rigging::words(&clip.name).join("-"));
    let stem = clip.as_deref().unwrap_or(stem);
    let suffix = match purpose {
        Purpose::ExportPose => "-posed",
        Purpose::Export("glb" | "fbx") => "-ready",
        Purpose::Film(FilmKind::Sheet) => "-sheet",
        Purpose::Film(FilmKind::Sequence) => "-####",
        _ => "",
    };
    let name = purpose.ending().map(|ending| format!("{stem}{suffix}.{ending}"));
    let system_dialog = match (cx.host.chooser, &name) {
        (Chooser::System(dialog), _) => dialog,
        (Chooser::Typed, _) => return cx.open(PathBox::new(purpose, folder, name)),
        (Chooser::Page { .. }, Some(name)) => return cx.send(Request::UsePath(purpose, name.into())),
        (Chooser::Page { pick, .. }, None) => {
            pick(purpose.is_folder());
            return cx.send(Request::AwaitFiles(purpose));
        }
    };
    let choose = move |_: &Progress| {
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
    };
    cx.start_job("Choosing a file", Errand::brief(choose));
}

/// For every purpose but a dialog's and a panel's.
pub(super) fn use_path(cx: &mut Context, purpose: Purpose, path: PathBuf) {
    match purpose {
        Purpose::Film(_) => {
            cx.send(FilmBox::new(cx, path).map_or_else(Request::Complain, |film| Request::Dialog(Box::new(film))))
        }
        Purpose::Open | Purpose::OpenFolder => go_on(cx, Next::Open(path)),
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

#[derive(serde::Serialize, serde::Deserialize)]
enum Output {
    Model { clip: Option<usize> },
    Posed(Pose, Skinning),
    Script(String),
}

/// Returns the model, with the automatic weights that it owed, and what the format had no room for.
fn write_file(
    (Parcel(mut document), owes_weights, output, path): (Parcel, bool, Output, PathBuf),
    progress: &Progress,
) -> Result<(Parcel, Vec<String>)> {
    if owes_weights {
        document.auto_weight(progress)?;
    }
    let notes = match output {
        Output::Model { clip } => formats::save_clip(&document, clip, &path),
        Output::Posed(pose, skinning) => formats::save_posed(&document, &pose, skinning, &path).map(|()| Vec::new()),
        Output::Script(text) => disk::write(&path, text.as_bytes()).map(|()| Vec::new()),
    };
    Ok((Parcel(document), notes?))
}

fn write(cx: &mut Context, purpose: Purpose, path: PathBuf) {
    let (editor, notes) = (cx.editor, cx.model.notes.clone());
    let (revision, owes_weights) = (editor.revision(), editor.owes_weights());
    let output = match purpose {
        Purpose::ExportPose => Output::Posed(editor.exact_pose(), cx.view.options.skinning),
        Purpose::Script => Output::Script(editor.log.script()),
        _ => Output::Model { clip: editor.clock().clip },
    };
    let is_pose_lost = matches!(purpose, Purpose::Save(_)) && editor.has_unkeyed_edits();
    let input = (Parcel(editor.document().clone()), owes_weights, output, path.clone());
    let job = Errand::long((input, Vec::new()), write_file, move |written| {
        if written.as_ref().is_err_and(|error| error.kind() == ErrorKind::FileChanged) {
            return Ok(vec![Request::Dialog(Box::new(FileChanged { purpose, path }))]);
        }
        let (Parcel(document), more) = written?;
        let unkeyed = if is_pose_lost { ", without the pose: K keys it" } else { "" };
        let mut requests = vec![Request::Tell(saved("Saved", &path) + unkeyed), Request::Notes([notes, more].concat())];
        if let Purpose::Save(next) = purpose {
            requests.push(Request::Saved(revision, path, Done(owes_weights.then(|| Box::new(document)))));
            requests.extend(next.map(Request::GoOn));
        }
        Ok(requests)
    });
    cx.start_job("Saving", job);
}
