//! Choosing and playing clips, keying, and changing the list of them.

use super::state::State;
use super::text::ClipId;
use crate::clip::{LATEST_TIME, Span};
use crate::error::{Result, ensure};
use crate::skeleton::{Overlay, Pose};

pub(super) fn choose(state: &mut State, clip: Option<ClipId>) {
    state.clock.choose(clip.map(|clip| clip.0));
    state.pins.clear();
}

pub(super) fn play(state: &mut State, is_on: bool) -> Result<()> {
    if is_on && state.clock.clip.is_none() {
        ensure!(!state.document.clips.is_empty(), "there is no clip to play: press K to key a pose");
        state.clock.choose(Some(0));
    }
    if is_on && state.clip().is_some_and(|clip| state.clock.time >= clip.seconds()) {
        state.clock.time = 0.0;
    }
    state.clock.is_playing = is_on;
    Ok(())
}

pub(super) fn seek(state: &mut State, seconds: f32) -> Result<()> {
    ensure!(seconds.is_finite(), "the time is not a finite number");
    state.clock.time = seconds.clamp(0.0, LATEST_TIME);
    Ok(())
}

/// Keys `pose` in a new clip called `name`, or in the chosen one.
pub(super) fn key(state: &mut State, pose: Pose, name: Option<&str>) -> Result<String> {
    ensure!(state.document.skeleton.base().is_some(), "the model has no joints to key");
    let time = state.clock.time;
    if state.clock.clip.is_some() && name.is_none() {
        state.edit_clip(|clip, skeleton| {
            clip.key_pose(skeleton, time, &pose);
            Ok(())
        })?;
    } else {
        state.add_clip(state.document.clip_of_poses(name.unwrap_or("clip"), &[pose], 1.0))?;
    }
    state.edits = Overlay::default();
    Ok(format!("Keyed \"{}\" at {:.2} s", state.clip().map_or("", |clip| &clip.name), state.clock.time))
}

pub(super) fn rename(state: &mut State, name: String) -> Result<()> {
    state.edit_clip(|clip, _| {
        ensure!(!name.trim().is_empty(), "a clip needs a name");
        clip.name = name;
        Ok(())
    })
}

pub(super) fn duplicate(state: &mut State) -> Result<()> {
    state.add_clip((*state.document.clips[state.chosen_clip()?]).clone())
}

pub(super) fn delete(state: &mut State) -> Result<()> {
    let at = state.chosen_clip()?;
    state.edit().clips.remove(at);
    state.clock.choose(None);
    Ok(())
}

pub(super) fn trim(state: &mut State, from: f32, to: f32) -> Result<()> {
    state.edit_clip(|clip, _| clip.trim(from, to))?;
    state.clock.time = (state.clock.time - from).clamp(0.0, to - from);
    Ok(())
}

pub(super) fn scale_keys(state: &mut State, keys: &[Span], about: f32, factor: f32) -> Result<()> {
    state.edit_clip(|clip, _| clip.retime(keys, factor, about * (1.0 - factor), false))
}

pub(super) fn set_root_motion(state: &mut State, wanted: crate::bake::RootMotion) -> Result<()> {
    let (clip, joints) = (state.chosen_clip()?, state.document.skeleton.len());
    state.edit().set_root_motion(clip, wanted)?;
    if state.document.skeleton.len() != joints {
        state.selected = None;
        state.forget_pose();
        state.derive();
    }
    Ok(())
}
