//! The commands in which a figure acts by itself.

use rayon::prelude::*;

use super::args::{self, RootMotionName};
use super::jobs::{ensure_clip_output, find_joint, save_added, save_with_clips};
use super::simulate::staged;
use super::terminal::{tell, with_progress};
use crate::bake::{Evolve, MoveSet, Reaction, RootMotion};
use crate::document::{Document, Prepared};
use crate::error::{Result, plain};
use crate::formats;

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
    let outcome = options.outcome;
    let joint = options.at.as_ref().map(|name| find_joint(&document, name)).transpose()?;
    let reaction = Reaction { outcome, push, time, joint, position: None, speed, stands_firm, seed, fps };
    let name = options.name.as_deref().unwrap_or(outcome.name());
    let reactions: Vec<_> = match options.variations {
        Some(count) => (1..=count).map(|number| (format!("{name} {number}"), reaction.varied(number.into()))).collect(),
        None => vec![(name.to_owned(), reaction)],
    };
    let (clips, notes): (Vec<_>, Vec<_>) = with_progress(|progress| {
        reactions.par_iter().map(|(name, reaction)| staged.react(name, clip, reaction, progress)).collect::<Result<_>>()
    })?;
    notes[0].iter().for_each(|note| tell("note", note));
    save_with_clips(&mut document, clips, &options.output)
}
pub(super) fn animate(options: &args::Animate) -> Result<()> {
    ensure_clip_output(&options.output.path)?;
    let &args::Animate { missing: only_missing, style, energy, tempo, seed, fps, .. } = options;
    let travels = matches!(options.output.root_motion, Some(RootMotionName::Root | RootMotionName::Hips));
    let (set, moves, libraries, prefix) =
        (options.set.clone(), options.moves.clone(), options.library.clone(), options.prefix.clone());
    let wanted = MoveSet { set, moves, libraries, only_missing, style, energy, tempo, prefix, travels, seed, fps };
    let (library, set) = formats::open_library(&wanted)?;
    let mut document = options.model.open()?;
    formats::files_of(&wanted)?.iter().for_each(|path| document.provenance.add_input(path));
    formats::ensure_writable(&document, &options.output.path)?;
    let Prepared { mut notes, faults, .. } = with_progress(|progress| document.prepare(progress))?;
    if options.delete_scenery {
        document.delete_scenery();
        notes.retain(|note| !note.contains("--delete-scenery"));
    }
    notes.iter().for_each(|note| tell("note", note));
    faults.iter().for_each(|fault| tell("warning", &fault.to_string()));
    let doubts = document.body_plan().map(|plan| plan.doubts).unwrap_or_default();
    doubts
        .iter()
        .filter(|doubt| !doubt.contains("`--forward") || document.parts.is_empty())
        .for_each(|doubt| tell("warning", doubt));
    let staged = cast(&document, &options.ground, &options.temperament);
    let clips = with_progress(|progress| staged.move_set(&set, &library, progress))?;
    if clips.is_empty() {
        tell("note", "the model has a clip for each of those moves already");
    }
    let added = clips.into_iter().map(|clip| document.add_clip(clip)).collect::<Result<Vec<_>>>()?;
    if let Some(&first) = added.first().filter(|_| options.output.root_motion == Some(RootMotionName::Root)) {
        document.gaits_from(first).into_iter().try_for_each(|gait| document.set_root_motion(gait, RootMotion::Root))?;
    }
    save_added(&mut document, added, &args::ClipOutput { root_motion: None, path: options.output.path.clone() })?;
    faults
        .iter()
        .try_for_each(|fault| super::terminal::print(&format!("look at the result: {}\n", plain(&fault.symptom()))))
}

/// Lists the moves that a body can do, or with no model all that there are; or prints one's file.
pub(super) fn moves(options: &args::Moves) -> Result<()> {
    let wanted = MoveSet { set: options.set.clone(), libraries: options.library.clone(), ..MoveSet::default() };
    let (library, set) = formats::open_library(&wanted)?;
    if let Some(name) = &options.show {
        return super::terminal::print(library.text(name)?);
    }
    let rig = options.model.model.is_some().then(|| options.model.open()?.rig()).transpose()?;
    let names = library.set(&set.set, rig.as_ref())?;
    let rows =
        names.iter().map(|name| Ok((name, library.loops(name)?, library.about(name)?))).collect::<Result<Vec<_>>>()?;
    if options.json {
        let row = |(name, loops, about)| serde_json::json!({ "name": name, "loops": loops, "about": about });
        return super::terminal::print(&super::info::json_text(&rows.into_iter().map(row).collect()));
    }
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
    let line = |(name, loops, about): (&String, bool, &str)| {
        format!("{:width$}  {:4}  {}\n", plain(name), if loops { "loop" } else { "" }, plain(about))
    };
    super::terminal::print(&rows.into_iter().map(line).collect::<String>())
}

pub(super) fn evolve(options: &args::Evolve) -> Result<()> {
    ensure_clip_output(&options.output.path)?;
    let mut document = options.model.open_figure_for(&options.output.path)?;
    let (staged, &args::Evolve { seconds, generations, seed, fps, .. }) = (staged(&document, &options.ground), options);
    let wanted = Evolve { seconds, generations, seed, fps };
    let (clip, report) = with_progress(|progress| staged.evolve(&options.name, &wanted, progress))?;
    tell("note", &report);
    save_with_clips(&mut document, vec![clip], &options.output)
}
