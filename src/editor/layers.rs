//! The chosen clip's layers and pins.

use super::state::State;
use super::text::ClipId;
use crate::clip::{Clip, Layer, Mix};
use crate::document::clip_edits::ClipEditor;
use crate::document::{layers, pins};
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::keys::Keying;
use crate::skeleton::JointId;

fn push(state: &mut State, layer: Layer) -> Result<()> {
    ensure!(!layer.keys.name.trim().is_empty(), "a layer needs a name");
    state.clock.layer = Some(state.edit_clip(|clip, _| {
        clip.layers.push(layer);
        Ok(clip.layers.len() - 1)
    })?);
    Ok(())
}

pub(super) fn add(state: &mut State, name: &str) -> Result<()> {
    push(state, Layer::new(name))
}

/// A loop under it is repeated for as long as the layer lasts.
pub(super) fn add_clip(state: &mut State, other: ClipId, mask: Vec<JointId>) -> Result<()> {
    let layer =
        layers::layer_of_clip(&state.document.skeleton, &state.document.clips[other.0], mask, state.clock.time)?;
    let (rig, seconds) = (state.rig()?, layer.keys.seconds() + layer.mix.falloff.unwrap_or(0.0));
    state.edit_clip(|clip, _| if clip.is_layered() { Ok(()) } else { ClipEditor::new(&rig).repeat(clip, seconds) })?;
    push(state, layer)
}

pub(super) fn choose(state: &mut State, layer: Option<usize>) -> Result<()> {
    let count = state.document.clips[state.chosen_clip()?].layers.len();
    ensure!(layer.is_none_or(|layer| layer < count), NotFound: "there is no such layer: the clip has {count}, counted from 0");
    state.clock.layer = layer;
    Ok(())
}

fn chosen(state: &State) -> Result<usize> {
    state.clock.layer.ok_or_else(|| Error::new("no layer is chosen"))
}

pub(super) fn set_mix(state: &mut State, mix: Mix) -> Result<()> {
    let at = chosen(state)?;
    state.edit_clip(|clip, skeleton| clip.set_mix(skeleton, at, mix))
}

pub(super) fn rename(state: &mut State, name: String) -> Result<()> {
    ensure!(!name.trim().is_empty(), "a layer needs a name");
    let at = chosen(state)?;
    state.edit_clip(|clip, _| {
        clip.layers[at].keys.name = name;
        Ok(())
    })
}

pub(super) fn delete(state: &mut State) -> Result<()> {
    let at = chosen(state)?;
    state.clock.layer = state.edit_clip(|clip, _| {
        clip.layers.remove(at);
        Ok(clip.layers.len().checked_sub(1))
    })?;
    Ok(())
}

/// Holds it where it is now, or where it is at the nearer end of the range.
pub(super) fn hold(state: &mut State, joint: JointId, from: f32, to: f32) -> Result<()> {
    let pose = state.pose_at(state.clock.time.min(to).max(from));
    let pin = pins::pin_in(&state.document.skeleton, state.plan()?, joint, &pose, [from, to])?;
    state.edit_clip(|clip, _| {
        clip.pins.push(pin);
        Ok(())
    })
}

pub(super) fn set_range(state: &mut State, number: usize, from: f32, to: f32) -> Result<()> {
    state.edit_clip(|clip, skeleton| {
        let pin = clip.pins.get_mut(number).ok_or_else(no_such_pin)?;
        (pin.position, pin.from, pin.to) = (pin.position_at(from), from, to);
        pin.validate(skeleton)
    })
}

fn no_such_pin() -> Error {
    Error::of(ErrorKind::NotFound, "the clip has no such pin")
}

pub(super) fn unhold(state: &mut State, number: Option<usize>) -> Result<()> {
    state.edit_clip(|Clip { pins, .. }, _| {
        match number {
            Some(number) if number >= pins.len() => return Err(no_such_pin()),
            Some(number) => drop(pins.remove(number)),
            None => pins.clear(),
        }
        Ok(())
    })
}

pub(super) fn lock_feet(state: &mut State) -> Result<String> {
    let rig = state.document.rig()?;
    state
        .edit_clip(|clip, _| crate::document::foot_lock::lock_feet(clip, &rig))
        .map(|count| format!("Locked {}", crate::error::counted(count, "foot contact")))
}

pub(super) fn clear_floor(state: &mut State) -> Result<Option<String>> {
    let rig = state.document.rig()?;
    let was_under = state.edit_clip(|clip, _| layers::clear_floor(clip, &rig))?;
    state.clock.layer = None;
    Ok((!was_under).then(|| "Nothing is under the floor".into()))
}
