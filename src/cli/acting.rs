//! The commands in which a figure acts by itself.

use rayon::prelude::*;

use super::args::{self, RootMotionName};
use super::jobs::{ensure_clip_output, find_joint, save_added, save_with_clips};
use super::simulate::staged;
use super::terminal::{tell, with_progress};
use crate::bake::{Evolve, MoveSet, Reaction, RootMotion};
use crate::control::Outcome;
use crate::document::Document;
use crate::error::Result;

/// A copy with options that are for this run alone, and are not saved.
fn cast(document: &Document, ground: &args::Ground, options: &args::Temperament) -> Document {
    let mut staged = staged(document, ground);
    let own = &mut staged.physics.temperament;
    own.alive = options.alive.unwrap_or(own.alive);
    own.tough = options.tough.unwrap_or(own.tough);
    own.dramatic = options.dramatic.unwrap_or(own.dramatic);
    staged
}

pub(super) fn react(options: &args::React) -> Result<()> {
    ensure_clip_output(&options.output.path)?;
    let mut document = options.model.open_figure_for(&options.output.path)?;
    let (staged, (clip, time)) =
        (cast(&document, &options.ground, &options.temperament), options.moment.find(&document)?);
    let &args::React { push, speed, stands_firm, seed, fps, .. } = options;
    let outcome = [Outcome::Stagger, Outcome::Knockdown, Outcome::Death][options.outcome as usize];
    let joint = options.at.as_ref().map(|name| find_joint(&document, name)).transpose()?;
    let reaction = Reaction { outcome, push, time, joint, position: None, speed, stands_firm, seed, fps };
    let name = options.name.as_deref().unwrap_or(outcome.name());
    let reactions: Vec<_> = match options.variations {
        Some(count) => (1..=count).map(|number| (format!("{name} {number}"), reaction.varied(number.into()))).collect(),
        None => vec![(name.to_owned(), reaction)],
    };
    let (clips, notes): (Vec<_>, Vec<_>) = with_progress(|progress| {
        let bake = |(name, reaction): &(String, Reaction)| {
            let take = staged.react_with(clip, reaction, progress)?;
            Ok((staged.record(name, &take.steps, fps)?, take.notes))
        };
        reactions.par_iter().map(bake).collect::<Result<_>>()
    })?;
    notes[0].iter().for_each(|note| tell("note", note));
    save_with_clips(&mut document, clips, &options.output)
}
pub(super) fn animate(options: &args::Animate) -> Result<()> {
    ensure_clip_output(&options.output.path)?;
    let mut document = options.model.open_for(&options.output.path)?;
    if document.skeleton.base().is_none() {
        with_progress(|progress| document.find_skeleton(None, progress))?.iter().for_each(|note| tell("warning", note));
        tell("note", "the mesh had no skeleton, so it has been rigged");
    }
    super::jobs::tell_doubts(&document);
    let staged = cast(&document, &options.ground, &options.temperament);
    let travels = matches!(options.output.root_motion, Some(RootMotionName::Root | RootMotionName::Hips));
    let set = MoveSet { prefix: options.prefix.clone(), travels, seed: options.seed, fps: options.fps };
    let (clips, notes) = with_progress(|progress| staged.move_set_with_notes(&set, progress))?;
    notes.iter().for_each(|note| tell("note", note));
    let added = clips.into_iter().map(|clip| document.add_clip(clip)).collect::<Result<Vec<_>>>()?;
    if options.output.root_motion == Some(RootMotionName::Root) {
        document
            .gaits_from(added[0])
            .into_iter()
            .try_for_each(|gait| document.set_root_motion(gait, RootMotion::Root))?;
    }
    save_added(&mut document, added, &args::ClipOutput { root_motion: None, path: options.output.path.clone() })
}

pub(super) fn evolve(options: &args::Evolve) -> Result<()> {
    ensure_clip_output(&options.output.path)?;
    let mut document = options.model.open_figure_for(&options.output.path)?;
    let (staged, &args::Evolve { seconds, generations, seed, fps, .. }) = (staged(&document, &options.ground), options);
    let wanted = Evolve { seconds, generations, seed, fps };
    let (clip, notes) = with_progress(|progress| staged.evolve_with_notes(&options.name, &wanted, progress))?;
    notes.iter().for_each(|note| tell("note", note));
    save_with_clips(&mut document, vec![clip], &options.output)
}
