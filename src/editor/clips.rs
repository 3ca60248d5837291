//! Choosing and playing clips, keying, and changing the list of them.

use super::state::State;
use super::text::ClipId;
use crate::clip::{Clip, Pin, Property, Track};
use crate::document::clip_edits::ClipEditor;
use crate::document::pins;
use crate::error::{Error, Result, ensure};
use crate::keys::ClipEdit;
use crate::keys::Keying;
use crate::keys::{Curve, LATEST_TIME, Span};
use crate::skeleton::{JointId, Overlay, Pose};

/// A pin has overruled a key if it moves its joint by this share of the skeleton's size.
const OVERRULED: f32 = 0.01;

pub(super) fn choose(state: &mut State, clip: Option<ClipId>) {
    state.clock.choose(clip.map(|clip| clip.0));
    state.clock.layer = state.clip().and_then(|clip| clip.layers.len().checked_sub(1));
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
        let (layer, pinned) = (state.clock.layer, state.pins.keys().copied().collect::<Vec<_>>());
        let plan = state.ragdoll.as_ref().map(|ragdoll| ragdoll.plan.clone());
        state.edit_clip(|clip, skeleton| {
            match layer {
                Some(layer) => clip.key_layer(skeleton, layer, time, &pose)?,
                None => clip.key_base(skeleton, time, &pose),
            }
            for (plan, &joint) in
                plan.iter().flat_map(|plan| pinned.iter().map(move |joint| (plan, joint))).filter(|_| layer.is_none())
            {
                pins::hold_between_keys(clip, skeleton, plan, joint, time);
            }
            Ok(())
        })?;
    } else {
        state.add_clip(state.document.clip_of_poses(name.unwrap_or("clip"), std::slice::from_ref(&pose), 1.0))?;
    }
    state.edits = Overlay::default();
    let (skeleton, Some(clip)) = (&state.document.skeleton, state.clip()) else { return Ok(String::new()) };
    let is_overruled = |pin: &&Pin| {
        let [wanted, got] =
            [&pose, &state.keyed_pose()].map(|pose| skeleton.model_transform(pose, Some(pin.joint)).translation);
        wanted.distance(got) > OVERRULED * skeleton.bounds().size()
    };
    let held = clip.pins.iter().filter(|pin| pin.holds_at(time)).find(is_overruled);
    let held = held.map_or_else(String::new, |pin| format!(", but a pin holds \"{}\" there", skeleton[pin.joint].name));
    let keys = state.clock.layer.map_or(clip, |layer| &clip.layers[layer].keys);
    Ok(format!("Keyed \"{}\" at {:.2} s{held}", keys.name, state.clock.time))
}

pub(super) fn rename(state: &mut State, name: String) -> Result<()> {
    state.edit_clip(|clip, _| {
        ensure!(!name.trim().is_empty(), "a clip needs a name");
        clip.name = name;
        Ok(())
    })
}

pub(super) fn mark_loop(state: &mut State, loops: bool) -> Result<()> {
    let clip = state.chosen_clip()?;
    state.edit().set_loops(clip, loops)
}

/// Takes out the event of this `number`, if one is given, and adds `event`, if one is.
pub(super) fn set_event(state: &mut State, number: Option<usize>, event: Option<crate::clip::Event>) -> Result<()> {
    let chosen = state.chosen_clip()?;
    let (count, seconds) = (state.document.clips[chosen].events.len(), state.document.clips[chosen].seconds());
    ensure!(number.is_none_or(|number| number < count), NotFound: "the clip has {}, counted from 0", crate::error::counted(count, "event"));
    if let Some(event) = &event {
        ensure!(!event.name.trim().is_empty(), "an event needs a name");
        crate::error::ensure_within("the event's time", event.time, 0.0, seconds)?;
    }
    state.edit().clips.edit(chosen, |clip| {
        number.into_iter().for_each(|number| _ = clip.events.remove(number));
        clip.add_events(event);
    });
    Ok(())
}

pub(super) fn find_footsteps(state: &mut State) -> Result<()> {
    let (chosen, rig) = (state.chosen_clip()?, state.document.rig()?);
    state.edit().clips.edit(chosen, |clip| ClipEditor::new(&rig).find_footsteps(clip))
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
    state.edit_merged(|clip, _| clip.trim(from, to))?;
    state.clock.time = (state.clock.time - from).clamp(0.0, to - from);
    Ok(())
}

pub(super) fn scale_keys(state: &mut State, keys: &[Span], about: f32, factor: f32) -> Result<()> {
    state.edit_keys(|clip, _| clip.retime(keys, factor, about * (1.0 - factor), false))
}

/// Replaces one track of the keys that are edited.
pub(super) fn edit_curve(
    state: &mut State,
    channel: (JointId, Property),
    change: impl FnOnce(Curve) -> Result<Track>,
) -> Result<()> {
    ensure!(channel.1 != Property::Morphs, "morph weights have no curves to drag");
    let is_offset = state.clip().zip(state.clock.layer).is_some_and(|(clip, layer)| clip.layers[layer].mix.is_additive);
    state.edit_keys(|keys, skeleton| {
        let track = keys.tracks.iter_mut().rfind(|track| (track.joint, track.property) == channel);
        let track = track.ok_or_else(|| Error::new("the joint has no such keys"))?;
        *track = change(Curve { skeleton, track, is_offset })?;
        Ok(())
    })
}

/// Changes the chosen clip as a whole.
pub(super) fn operate(state: &mut State, change: impl FnOnce(ClipEditor, &mut Clip) -> Result<()>) -> Result<()> {
    let rig = state.rig()?;
    state.edit_merged(|clip, _| change(ClipEditor::new(&rig), clip))?;
    state.clock.time = state.clock.time.min(state.clip().map_or(0.0, Clip::seconds));
    Ok(())
}

pub(super) fn join(state: &mut State, next: ClipId, blend: f32) -> Result<()> {
    let next = state.document.clips[next.0].flattened(&state.document.skeleton);
    operate(state, |edits, clip| edits.join(clip, &next, blend))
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
