//! The commands that bake physics into clips.

use rayon::prelude::*;

use super::args;
use super::jobs::{ensure_clip_output, find_joint, save_with_clips};
use super::terminal::{tell, with_progress};
use crate::bake::{Fall, Walk};
use crate::document::Document;
use crate::error::{Result, ensure};

use crate::control::Gait;

/// A copy with options that are for this run alone, and are not saved.
pub(super) fn staged(document: &Document, &args::Ground { size, floor }: &args::Ground) -> Document {
    let mut staged = document.clone();
    let physics = &mut staged.physics;
    (physics.body.size, physics.world.floor) = (size.or(physics.body.size), floor.or(physics.world.floor));
    let bounds = document.bounds(document.skeleton.rest());
    if let Some(floor) = floor.filter(|&floor| floor > bounds.min.y + 0.1 * bounds.size()) {
        tell("warning", &format!("--floor {floor} is above the model's lowest point, which is at {:.4}", bounds.min.y));
    }
    let crate::body::Dimensions { figure, metre, .. } = staged.dimensions();
    if staged.physics.body.size.is_none() && metre != 1.0 {
        let (units, metres) = (figure.size(), figure.size() / metre);
        tell(
            "note",
            &format!("the model is {units:.4} units long, and is taken to be {metres:.1} m; --size says otherwise"),
        );
    }
    staged
}

pub(super) fn ragdoll(options: &args::Ragdoll) -> Result<()> {
    ensure_clip_output(&options.output.path)?;
    let mut document = options.model.open_figure_for(&options.output.path)?;
    if document.skeleton.joints().all(|joint| !document.skeleton[joint].is_inferred) {
        document.derive_bodies();
    }
    let mut falling = staged(&document, &options.ground);
    falling.physics.body.strength = options.strength.unwrap_or(falling.physics.body.strength);
    let (clip, time) = options.moment.find(&document)?;
    let (push, seconds) = (options.push.unwrap_or_default(), options.seconds);
    let fall = Fall {
        clip,
        time,
        lift: options.lift,
        push,
        seconds,
        fps: options.fps,
        seed: options.seed,
        speed: options.speed,
        ..Fall::default()
    };
    let mut seeds = fastrand::Rng::with_seed(options.seed);
    let falls: Vec<_> = match options.variations {
        Some(count) => {
            (1..=count).map(|number| (format!("{} {number}", options.name), fall.varied(seeds.u64(..)))).collect()
        }
        None => vec![(options.name.clone(), fall)],
    };
    let mut clips = with_progress(|progress| {
        falls.par_iter().map(|(name, fall)| falling.bake_with(name, fall, progress)).collect::<Result<Vec<_>>>()
    })?;
    if let Some(error) = options.reduce {
        clips.iter_mut().try_for_each(|clip| falling.reduce_keys(clip, error))?;
    }
    save_with_clips(&mut document, clips, &options.output)
}

pub(super) fn springs(options: &args::Springs) -> Result<()> {
    ensure_clip_output(&options.output.path)?;
    let mut document = options.model.open_for(&options.output.path)?;
    let mut staged = document.clone();
    for (name, spring) in &options.chain {
        staged.physics.secondary.springs.insert(find_joint(&document, name)?, *spring);
    }
    ensure!(!staged.physics.secondary.springs.is_empty(), "no chain is springy: name its first joint with --chain");
    let is_open = |&clip: &usize| !document.clips[clip].has_springs && document.clips[clip].seconds() > 0.0;
    let clips: Vec<_> = match &options.clip {
        Some(name) => vec![document.find_clip(name)?],
        None => (0..document.clips.len()).filter(is_open).collect(),
    };
    ensure!(!clips.is_empty(), "the model has no clip for the chains to swing in");
    let mut clips =
        clips.into_par_iter().map(|clip| staged.bake_springs(clip, options.fps)).collect::<Result<Vec<_>>>()?;
    options.name.iter().for_each(|name| clips[0].name.clone_from(name));
    save_with_clips(&mut document, clips, &options.output)
}

pub(super) fn walk(options: &args::Walk) -> Result<()> {
    ensure_clip_output(&options.output.path)?;
    let mut document = options.model.open_figure_for(&options.output.path)?;
    let (staged, &args::Walk { stride, cadence, bounce, arm_swing, fps, .. }) =
        (staged(&document, &options.ground), options);
    let gait = Gait { stride, cadence, bounce, arm_swing, pace: options.gait, style: options.style, ..Gait::default() };
    let (seconds, direction) = ((!options.is_loop).then_some(options.seconds), options.direction);
    let mut walk = Walk { speed: 0.0, seconds, is_in_place: options.in_place, fps, gait, direction };
    walk.speed = options.speed.map_or_else(|| staged.usual_speed(&walk), Ok)?;
    let clip = with_progress(|progress| staged.bake_walk(&options.name, &walk, progress))?;
    save_with_clips(&mut document, vec![clip], &options.output)
}
