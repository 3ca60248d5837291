//! The commands in which a figure acts by itself.

use rayon::prelude::*;

use super::args;
use super::jobs::{ensure_clip_output, find_joint, save_with_clips};
use super::simulate::staged;
use super::terminal::{tell, with_progress};
use crate::bake::Reaction;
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
    let mut document = options.model.open_figure()?;
    let (staged, (clip, time)) =
        (cast(&document, &options.ground, &options.temperament), options.moment.find(&document)?);
    let &args::React { push, speed, seed, fps, .. } = options;
    let outcome = [Outcome::Stagger, Outcome::Knockdown, Outcome::Death][options.outcome as usize];
    let joint = options.at.as_ref().map(|name| find_joint(&document, name)).transpose()?;
    let reaction = Reaction { outcome, push, time, joint, position: None, speed, seed, fps };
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
