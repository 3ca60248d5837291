//! Animations.

use std::sync::Arc;

use super::File;
use super::nodes::Tree;
use super::tables::{Animation, Channel, Sampler};
use crate::clip::Event;
use crate::clip::{Clip, ForeignTrack, Origin, Property, Track};
use crate::error::{Result, bail, counted};
use crate::keys::ClipList;
use crate::keys::LATEST_TIME;
use crate::skeleton::{JointId, Skeleton};

pub(super) fn clips(
    file: &File,
    id: u64,
    tree: &Tree,
    skeleton: &Skeleton,
    warnings: &mut Vec<String>,
) -> Result<ClipList> {
    let (mut clips, mut unplayed) = (Vec::new(), 0);
    for (at, raw) in file.tables.animations.iter().enumerate() {
        let name = raw.name.as_deref().filter(|name| !name.is_empty());
        let mut clip = Clip {
            origin: Some(Origin { file: id, animation: at }),
            ..Clip::new(name.map_or_else(|| format!("clip {at}"), String::from))
        };
        clip.has_springs = raw.extras["sinew"]["springs"] == true;
        clip.loops = raw.extras["sinew"]["loops"].as_bool();
        let events = raw.extras["sinew"]["events"].as_array().into_iter().flatten();
        clip.add_events(events.filter_map(|raw| event(raw, tree, skeleton)));
        clip.tracks.reserve_exact(raw.channels.len());
        for (number, channel) in raw.channels.iter().enumerate() {
            match track(file, tree, skeleton, raw, channel)
                .map_err(|e| e.at(format!("animations[{at}], channel {number}")))?
            {
                Some(track) => clip.tracks.push(track),
                None => {
                    unplayed += 1;
                    clip.foreign
                        .extend(foreign(file, raw, channel).map(|track| ForeignTrack { channel: number, track }));
                }
            }
        }
        clip.share_times();
        clip.stride = raw.extras["sinew"]["groundSpeed"].as_f64().map(|speed| speed as f32 * clip.seconds());
        clips.push(Arc::new(clip));
    }
    if unplayed > 0 {
        warnings.push(format!(
            "what moves no node or morph is kept but not played: {}",
            counted(unplayed, "animation channel")
        ));
    }
    Ok(clips.into_iter().collect())
}

/// Its joint is found by name if another tool has renumbered the nodes.
fn event(raw: &serde_json::Value, tree: &Tree, skeleton: &Skeleton) -> Option<Event> {
    let (name, node) = (raw["joint"].as_str()?, raw["node"].as_u64().and_then(|node| tree.id(node as usize).ok()));
    let joint = node.filter(|&joint| skeleton[joint].name == name).or_else(|| skeleton.find(name).ok()).or(node);
    let time = raw["time"].as_f64().map(|time| time as f32).filter(|time| (0.0..=LATEST_TIME).contains(time))?;
    Some(Event::new(raw["name"].as_str()?, time, joint?))
}

/// The clips of `opened`, with the layers and pins that were saved with them.
pub(super) fn with_stacks(file: &File, opened: &crate::document::Document, warnings: &mut Vec<String>) -> ClipList {
    let unstack = |(flat, raw): (&Arc<Clip>, &Animation)| {
        let stack = raw.extras["sinew"].get("stack");
        match stack.map(|stack| crate::formats::gltf::stack::read(stack, flat, &opened.skeleton)) {
            Some(Ok(clip)) => return Arc::new(clip),
            Some(Err(error)) => {
                warnings.push(format!("the layers and curves of \"{}\" stay merged into it: {error}", flat.name))
            }
            None => {}
        }
        flat.clone()
    };
    opened.clips.iter().zip(&file.tables.animations).map(unstack).collect()
}

/// The keys of a channel that is not played. One that cannot be read is saved as it came.
fn foreign(file: &File, animation: &Animation, channel: &Channel) -> Option<Track> {
    let sampler = animation.samplers.get(channel.sampler?)?;
    let (times, values) = (file.floats(sampler.input?).ok()?.0, file.floats(sampler.output?).ok()?.0);
    let track = Track::unchecked((JointId::new(0), Property::Morphs), sampler.interpolation(), times, values);
    let is_whole = !track.values.is_empty() && track.values.len().is_multiple_of(track.times.len() * track.rows());
    (is_whole && track.times.is_sorted()).then_some(track)
}

fn track(
    file: &File,
    tree: &Tree,
    skeleton: &Skeleton,
    animation: &Animation,
    channel: &Channel,
) -> Result<Option<Track>> {
    let Some((node, property)) = channel.target() else { return Ok(None) };
    let joint = tree.id(node)?;
    if property == Property::Morphs && skeleton[joint].morphs.is_empty() {
        return Ok(None);
    }
    let Some(sampler @ &Sampler { input: Some(input), output: Some(output), .. }) =
        channel.sampler.and_then(|at| animation.samplers.get(at))
    else {
        bail!("its sampler is missing");
    };
    Track::new(skeleton, (joint, property), sampler.interpolation(), file.floats(input)?.0, file.floats(output)?.0)
        .map(Some)
}
