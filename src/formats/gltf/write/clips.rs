//! Animations. A channel that the user has not changed keeps its accessors and extras.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::buffer::Usage;
use super::{nodes, remove};
use crate::clip::{Clip, Interpolation, Property, Track};
use crate::document::Document;
use crate::formats::gltf::{PATHS, Source, Written, channel_target, index, list};

pub(super) fn write(out: &mut Written, source: &Source, document: &Document, nodes: &[usize]) {
    let mut animations = Vec::new();
    for clip in &document.clips {
        let old = clip.origin.and_then(|at| Some((source.opened.clips.get(at)?, &source.json["animations"][at])));
        let mut animation = old.map_or(json!({}), |(_, raw)| raw.clone());
        if old.is_none_or(|(old, _)| old.name != clip.name) {
            animation["name"] = json!(clip.name);
        }
        if clip.has_springs && old.is_none() {
            animation["extras"] = json!({ "sinew": { "springs": true } });
        }
        let node_before = |track: &Track| source.opened.skeleton[track.joint].origin;
        let before: HashMap<_, _> =
            old.iter().flat_map(|(old, _)| &old.tracks).map(|t| ((node_before(t), t.property), t)).collect();
        let is_kept = |track: &Track| {
            let old = before.get(&(Some(nodes[track.joint.index()]), track.property));
            old.is_some_and(|old| {
                (old.interpolation, &old.times, &old.values) == (track.interpolation, &track.times, &track.values)
            })
        };
        if old.is_none_or(|(old, _)| old.tracks.len() != clip.tracks.len()) || !clip.tracks.iter().all(is_kept) {
            let was_played = |node, property| before.contains_key(&(Some(node), property));
            set_channels(out, &mut animation, (document, clip), nodes, is_kept, was_played);
        }
        // An animation with no channel is not valid glTF.
        if !list(&animation["channels"]).is_empty() {
            animations.push(animation);
        }
    }
    if animations.is_empty() { remove(&mut out.json, "animations") } else { out.json["animations"] = json!(animations) }
}

fn set_channels(
    out: &mut Written,
    animation: &mut Value,
    (document, clip): (&Document, &Clip),
    nodes: &[usize],
    is_kept: impl Fn(&Track) -> bool,
    was_played: impl Fn(usize, Property) -> bool,
) {
    let (mut channels, mut samplers, mut inputs) = (Vec::new(), Vec::new(), HashMap::new());
    let mut add = |mut channel: Value, sampler: Value| {
        channel["sampler"] = json!(samplers.len());
        channels.push(channel);
        samplers.push(sampler);
    };
    let sampler_of = |channel: &Value| index(&channel["sampler"]).map(|at| animation["samplers"][at].clone());
    let mut played = HashMap::new();
    for channel in list(&animation["channels"]) {
        match channel_target(channel).filter(|&(node, property)| was_played(node, property)) {
            Some(target) => drop(played.insert(target, channel)),
            None => sampler_of(channel).into_iter().for_each(|sampler| add(channel.clone(), sampler)),
        }
    }
    for track in &clip.tracks {
        let node = nodes[track.joint.index()];
        let path = PATHS.iter().find(|(property, _)| *property == track.property).map(|(_, path)| path);
        let old = played.get(&(node, track.property)).copied();
        let kept = old.filter(|_| is_kept(track)).and_then(sampler_of);
        let channel = old.cloned().unwrap_or_else(|| json!({ "target": { "node": node, "path": path } }));
        add(channel, kept.unwrap_or_else(|| sampler(out, track, &mut inputs)));
        // A node with a matrix may not be animated.
        if out.json["nodes"][node].get("matrix").is_some() {
            nodes::set_transform(&mut out.json["nodes"][node], &document.skeleton[track.joint].rest);
        }
    }
    (animation["channels"], animation["samplers"]) = (json!(channels), json!(samplers));
}

/// `inputs` holds the accessors of the key times written so far, which most tracks share.
fn sampler(out: &mut Written, track: &Track, inputs: &mut HashMap<Vec<u32>, usize>) -> Value {
    let times = track.times.iter().map(|time| time.to_bits()).collect();
    let input = *inputs.entry(times).or_insert_with(|| out.add_floats(&track.times, 1, Usage::Times));
    let output =
        out.add_floats(&track.values, if track.property == Property::Morphs { 1 } else { track.width() }, Usage::Other);
    let interpolation = match track.interpolation {
        Interpolation::Step => "STEP",
        Interpolation::Linear => "LINEAR",
        Interpolation::Cubic => "CUBICSPLINE",
    };
    json!({ "input": input, "output": output, "interpolation": interpolation })
}
