//! Long jobs, a row each. They work on a copy of the document, so the viewer can give them a thread.

use std::path::{Path, PathBuf};

use super::state::State;
use super::text::{Done, commands};
use crate::bake::Walk;
use crate::document::Document;
use crate::error::{Error, Result, ensure};
use crate::formats::{self, Opened};
use crate::progress::Progress;
use crate::rigging::Template;
use crate::skeleton::JointId;

commands! {
    enum Work(document: &mut Document, progress: &Progress) -> Vec<String>, or &[];

    "find-skeleton" FindSkeleton(template: Option<Template>) => document.find_skeleton(template, progress);
    "take-skeleton" TakeSkeleton(path: PathBuf) => take_skeleton(document, &path, progress);
    "grow-mesh" GrowMesh => document.grow_mesh(progress);
    "weigh" Weigh => document.weigh(progress);
    "bake-walk" Walk(walk: Walk) => bake_walk(document, &walk, progress);
    /// Each correction is a joint, and the name of the one that it should follow.
    "retarget" Retarget(from: PathBuf, clip: Option<String>, corrections: Vec<(JointId, Option<String>)>) =>
        retarget(document, &from, clip, &corrections, progress);
}

impl Work {
    pub fn is_rigging(&self) -> bool {
        matches!(self, Self::FindSkeleton(_) | Self::TakeSkeleton(_) | Self::GrowMesh | Self::Weigh)
    }

    /// The files that it reads.
    pub(super) fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        if let Self::TakeSkeleton(path) | Self::Retarget(path, ..) = self { Some(path) } else { None }.into_iter()
    }
}

fn take_skeleton(document: &mut Document, path: &Path, progress: &Progress) -> Result<Vec<String>> {
    let mut opened = Opened { document: document.clone(), warnings: Vec::new() };
    formats::add_skeleton(&mut opened, path, progress)?;
    *document = opened.document;
    Ok(opened.warnings)
}

fn bake_walk(document: &mut Document, walk: &Walk, progress: &Progress) -> Result<()> {
    let name = if walk.speed > document.build(&document.anatomy()?)?.running_speed() { "run" } else { "walk" };
    document.add_clip(document.bake_walk_with(name, walk, progress)?).map(drop)
}

fn retarget(
    document: &mut Document,
    from: &Path,
    clip: Option<String>,
    corrections: &[(JointId, Option<String>)],
    progress: &Progress,
) -> Result<Vec<String>> {
    let Opened { document: source, mut warnings } = formats::open_with(from, None, progress)?;
    let look_up = || {
        ensure!(!source.clips.is_empty(), "it has no motion to borrow");
        let find = |name: &Option<String>| name.as_ref().map(|name| source.skeleton.find(name)).transpose();
        let corrections = corrections.iter().map(|(joint, name)| Ok((*joint, find(name)?)));
        Ok((clip.as_ref().map_or(Ok(0), |name| source.find_clip(name))?, corrections.collect::<Result<Vec<_>>>()?))
    };
    let (clip, corrections) = look_up().map_err(|error: Error| error.in_file(from))?;
    document.add_clip(document.retarget(&source, clip, &corrections)?)?;
    warnings.extend(document.unmatched_limbs(&source, &corrections));
    Ok(warnings)
}

/// Takes the result of `work`, and does it first if it is not `done`.
pub(super) fn finish(state: &mut State, work: Work, done: Done) -> Result<Vec<String>> {
    let (mut document, mut notes, is_rigging) = (state.document.clone(), Vec::new(), work.is_rigging());
    match done.0 {
        Some(result) => document = *result,
        None => notes = work.run(&mut document, &Progress::default())?,
    }
    let newest = document.clips.len().checked_sub(1).filter(|_| !is_rigging);
    let is_same_rig = document.skeleton.rest() == state.document.skeleton.rest();
    *state.edit() = document;
    state.clock.choose(newest);
    state.forget_pose();
    state.selected = state.selected.filter(|_| is_same_rig);
    if is_rigging {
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
            None if document.weigh(&Progress::default()).is_ok() => *state.edit() = document,
            None => {}
        }
        state.derive();
    }
}
