//! Long jobs on a copy of the document, and taking their results.

use super::{Done, Editor, Work};
use crate::document::Document;
use crate::error::{Error, Result, ensure};
use crate::formats::{self, Opened};
use crate::progress::Progress;

impl Work {
    pub fn is_rigging(&self) -> bool {
        matches!(self, Self::FindSkeleton(_) | Self::TakeSkeleton(_) | Self::GrowMesh | Self::Weigh)
    }

    /// Returns what had to be guessed.
    pub fn run(&self, document: &mut Document, progress: &Progress) -> Result<Vec<String>> {
        match self {
            Self::FindSkeleton(template) => document.find_skeleton(*template, progress),
            Self::GrowMesh => document.grow_mesh(progress),
            Self::Weigh => document.weigh(progress),
            Self::Walk(walk) => {
                let name =
                    if walk.speed > document.build(&document.anatomy()?)?.running_speed() { "run" } else { "walk" };
                document.add_clip(document.bake_walk_with(name, walk, progress)?).map(|_| Vec::new())
            }
            Self::TakeSkeleton(path) => {
                let mut opened = Opened { document: document.clone(), warnings: Vec::new() };
                formats::add_skeleton(&mut opened, path, progress)?;
                *document = opened.document;
                Ok(opened.warnings)
            }
            Self::Retarget { from, clip, corrections } => {
                let Opened { document: source, mut warnings } = formats::open_with(from, None, progress)?;
                let look_up = || {
                    ensure!(!source.clips.is_empty(), "it has no motion to borrow");
                    let find = |name: &Option<String>| name.as_ref().map(|name| source.skeleton.find(name)).transpose();
                    let corrections = corrections.iter().map(|(joint, name)| Ok((*joint, find(name)?)));
                    Ok((
                        clip.as_ref().map_or(Ok(0), |name| source.find_clip(name))?,
                        corrections.collect::<Result<Vec<_>>>()?,
                    ))
                };
                let (clip, corrections) = look_up().map_err(|error: Error| error.in_file(from))?;
                document.add_clip(document.retarget(&source, clip, &corrections)?)?;
                warnings.extend(document.unmatched_limbs(&source, &corrections));
                Ok(warnings)
            }
        }
    }
}

impl Editor {
    pub(super) fn work(&mut self, work: &Work, done: Done) -> Result<Option<String>> {
        let (mut document, mut notes) = (self.state.document.clone(), Vec::new());
        match done.0 {
            Some(result) => document = *result,
            None => notes = work.run(&mut document, &Progress::default())?,
        }
        let newest = document.clips.len().checked_sub(1).filter(|_| !work.is_rigging());
        let is_same_rig = document.skeleton.rest() == self.state.document.skeleton.rest();
        *self.edit() = document;
        self.state.clock.choose(newest);
        self.state.forget_pose();
        self.state.selected = self.state.selected.filter(|_| is_same_rig);
        if work.is_rigging() {
            self.state.are_weights_stale = false;
            self.state.derive();
        }
        Ok((!notes.is_empty()).then(|| notes.join("; ")))
    }

    /// Whether the skeleton has changed under automatic weights, and the user has let go of it.
    pub fn owes_weights(&self) -> bool {
        self.state.are_weights_stale && !self.history.is_in_gesture()
    }

    /// Weights that cannot be made stay as they are, and are owed no longer.
    pub(super) fn reweigh(&mut self, done: Done) {
        if std::mem::take(&mut self.state.are_weights_stale) {
            let mut document = self.state.document.clone();
            match done.0 {
                Some(result) => *self.edit() = *result,
                None if document.weigh(&Progress::default()).is_ok() => *self.edit() = document,
                None => {}
            }
            self.state.derive();
        }
    }
}
