//! Long jobs, a row each. They work on a copy of the document, so the viewer can do them away from its window.

use std::path::{Path, PathBuf};

use super::retargeting::{RetargetOptions, retarget};
use super::state::State;
use super::text::{ClipId, Done, Reader, commands, line_of, words};
use crate::bake::{Evolve, MoveSet, Reaction, Walk};
use crate::control::Pace;
use crate::document::{Document, Prepared};
use crate::error::{Error, Result};
use crate::formats::{self, Opened, Parcel};
use crate::platform::Errand;
use crate::progress::Progress;
use crate::rigging::Template;
use crate::skeleton::JointId;

commands! {
    enum Work(document: &mut Document, progress: &Progress) -> Vec<String>, or &[];

    "find-skeleton" FindSkeleton(template: Option<Template>) => document.find_skeleton(template, progress);
    /// Rigs a bare mesh or completes half a rig, and tests the result.
    "prepare" Prepare => document.prepare(progress).map(sentences);
    "take-skeleton" TakeSkeleton(path: PathBuf) => take_skeleton(document, &path, progress);
    "grow-mesh" GrowMesh => document.grow_mesh(progress);
    "add-fingers" AddFingers => document.add_fingers(progress);
    "add-twist-bones" AddTwistBones => document.add_twist_bones();
    "weigh" Weigh => document.auto_weight(progress);
    "bake-walk" Walk(walk: Walk) => bake_walk(document, &walk, progress);
    /// Adds what the figure does when it is struck in this clip, or as it stands at ease.
    "react" React(clip: Option<ClipId>, reaction: Reaction) => react(document, clip, &reaction, progress);
    /// Adds the clips that a game needs. A bare mesh is rigged first.
    "animate" Animate(set: MoveSet) => animate(document, &set, progress).map(sentences);
    "evolve" Evolve(wanted: Evolve) => evolve(document, &wanted, progress);
    /// Each correction is a joint, and the name of the one that it should follow.
    "retarget" Retarget(from: PathBuf, clip: Option<String>, corrections: Vec<(JointId, Option<String>)>, options: RetargetOptions) =>
        retarget(document, &from, (clip.as_deref(), &corrections, &options), progress);
}

impl Work {
    /// The same as [`run`](Self::run), with the faults of a trial apart from the notes.
    fn run_with_trial(self, document: &mut Document, progress: &Progress) -> Result<Prepared> {
        match self {
            Self::Prepare => document.prepare(progress),
            Self::Animate(set) => animate(document, &set, progress),
            other => other.run(document, progress).map(|notes| Prepared { notes, ..Prepared::default() }),
        }
    }

    pub fn is_rigging(&self) -> bool {
        matches!(
            self,
            Self::FindSkeleton(_)
                | Self::Prepare
                | Self::TakeSkeleton(_)
                | Self::GrowMesh
                | Self::Weigh
                | Self::AddFingers
                | Self::AddTwistBones
        )
    }

    /// Calls `change` with the path of each file or folder that it reads.
    fn visit_paths(&mut self, mut change: impl FnMut(&mut PathBuf)) {
        match self {
            Self::TakeSkeleton(path) => change(path),
            Self::Retarget(path, .., options) => options.reference.iter_mut().chain([path]).for_each(change),
            Self::Animate(set) => {
                set.libraries.iter_mut().for_each(&mut change);
                for name in
                    set.moves.iter_mut().chain([&mut set.set]).filter(|name| formats::is_library_file(name.as_ref()))
                {
                    let mut path = PathBuf::from(&name);
                    change(&mut path);
                    *name = path.to_string_lossy().into_owned();
                }
            }
            _ => {}
        }
    }

    /// Makes those paths start from `folder`.
    pub(super) fn resolve_paths(&mut self, folder: &Path) {
        self.visit_paths(|path| *path = formats::file::resolve(folder, path));
    }

    /// Does it on a copy of `document`, away from the window, and gives `then` the result.
    pub fn errand<T: Send + 'static>(
        mut self,
        document: &Document,
        then: impl FnOnce(Result<(Document, Prepared)>) -> Result<T> + Send + 'static,
    ) -> Errand<T> {
        let mut reads = Vec::new();
        self.visit_paths(|path| reads.push(path.clone()));
        let work = |Order(mut document, work), progress: &Progress| {
            work.run_with_trial(&mut document, progress).map(|report| (Parcel(document), report))
        };
        Errand::long((Order(document.clone(), self), reads), work, |done| {
            then(done.map(|(Parcel(made), report)| (made, report)))
        })
    }
}

/// It goes to a worker as its line of a script.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
#[serde(into = "(Parcel, String)", try_from = "(Parcel, String)")]
struct Order(Document, Work);

impl From<Order> for (Parcel, String) {
    fn from(Order(document, work): Order) -> Self {
        let line = line_of(&work, &document);
        (Parcel(document), line)
    }
}

impl TryFrom<(Parcel, String)> for Order {
    type Error = Error;

    fn try_from((Parcel(document), line): (Parcel, String)) -> Result<Self> {
        let (_, tokens) =
            words::statements(&line).next().and_then(Result::ok).ok_or_else(|| Error::new("the job has no command"))?;
        Reader::whole(&tokens, &document).map(|work| Self(document.clone(), work))
    }
}

fn take_skeleton(document: &mut Document, path: &Path, progress: &Progress) -> Result<Vec<String>> {
    let mut opened = Opened { document: document.clone(), warnings: Vec::new() };
    formats::add_skeleton(&mut opened, path, progress)?;
    *document = opened.document;
    Ok(opened.warnings)
}

fn bake_walk(document: &mut Document, walk: &Walk, progress: &Progress) -> Result<()> {
    let is_running = match walk.gait.pace {
        Some(pace) => pace != Pace::Walk,
        None => walk.speed > crate::control::running_speed(&document.rig()?),
    };
    document.add_clip(document.bake_walk(if is_running { "run" } else { "walk" }, walk, progress)?).map(drop)
}

fn react(
    document: &mut Document,
    clip: Option<ClipId>,
    reaction: &Reaction,
    progress: &Progress,
) -> Result<Vec<String>> {
    let (clip, notes) = document.react(reaction.outcome.name(), clip.map(|clip| clip.0), reaction, progress)?;
    document.add_clip(clip).map(|_| notes)
}

fn sentences(report: Prepared) -> Vec<String> {
    report.faults.iter().map(ToString::to_string).chain(report.notes).collect()
}

fn animate(document: &mut Document, set: &MoveSet, progress: &Progress) -> Result<Prepared> {
    let mut report = document.prepare(progress)?;
    formats::files_of(set)?.iter().for_each(|path| document.provenance.add_input(path));
    let (library, set) = formats::open_library(set)?;
    let clips = document.move_set(&set, &library, progress)?;
    let nothing = clips.is_empty().then(|| "the model has a clip for each of those moves already".to_owned());
    clips.into_iter().try_for_each(|clip| document.add_clip(clip).map(drop))?;
    report.notes.extend(nothing);
    Ok(report)
}

fn evolve(document: &mut Document, wanted: &Evolve, progress: &Progress) -> Result<Vec<String>> {
    let (clip, report) = document.evolve("evolved", wanted, progress)?;
    document.add_clip(clip).map(|_| vec![report])
}

/// Takes the result of `work`, and does it first if it is not `done`.
pub(super) fn finish(state: &mut State, work: Work, done: Done) -> Result<Vec<String>> {
    let (mut document, mut notes, is_rigging) = (state.document.clone(), Vec::new(), work.is_rigging());
    let is_set = matches!(work, Work::Animate(_));
    match done.0 {
        Some(result) => document = *result,
        None => notes = work.run(&mut document, &Progress::default())?,
    }
    let newest = if is_set {
        Some(state.document.clips.len()).filter(|&first| first < document.clips.len())
    } else {
        document.clips.len().checked_sub(1)
    };
    let newest = newest.filter(|_| !is_rigging);
    let is_same_rig = document.skeleton.rest() == state.document.skeleton.rest();
    *state.edit() = document;
    state.clock.choose(newest);
    state.forget_pose();
    state.selected = state.selected.filter(|_| is_same_rig);
    if is_rigging || !is_same_rig {
        state.are_weights_stale = false;
        state.derive();
    }
    Ok(notes)
}

/// Weights that cannot be made stay as they are, and are owed no longer.
pub(super) fn auto_weight(state: &mut State, done: Done) {
    if std::mem::take(&mut state.are_weights_stale) {
        let mut document = state.document.clone();
        match done.0 {
            Some(result) => *state.edit() = *result,
            None if document.auto_weight(&Progress::default()).is_ok() => *state.edit() = document,
            None => {}
        }
        state.derive();
    }
}
