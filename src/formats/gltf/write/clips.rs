//! Animations. A channel that the user has not changed keeps its accessors and extras.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::buffer::{UNSIGNED_BYTE, Usage};
use super::{nodes, remove};
use crate::clip::Event;
use crate::clip::{Clip, Interpolation, Property, Track};
use crate::document::Document;
use crate::formats::gltf::{PATHS, Source, Written, channel_target, index, list, number, stack};
use crate::keys::ClipSplines;
use crate::keys::TrackEased;
use crate::keys::TrackSplines;
use crate::skeleton::Skeleton;

/// A clip as it was opened, and its JSON.
type Original<'a> = (&'a Clip, &'a Value);

fn original<'a>(source: &'a Source, clip: &Clip) -> Option<Original<'a>> {
    let at = clip.origin.filter(|origin| origin.file == source.kept.id)?.animation;
    Some((&**source.opened.clips.get(at)?, &source.json["animations"][at]))
}

/// The clips as an engine gets them: with their layers and pins merged in, and with linear keys for each rotation spline
/// that Sinew made or changed. A spline that came with the file is saved as it came.
pub(super) fn playable(source: &Source, document: &Document) -> Document {
    let mut flat = document.clone();
    flat.clips.flatten(&document.skeleton);
    for at in 0..flat.clips.len() {
        let old = original(source, &flat.clips[at]);
        let came_with_file =
            |track: &Track| old.is_some_and(|old| old.0.tracks.iter().any(|own| own.has_keys_of(track)));
        let is_new = |track: &Track| track.is_rotation_spline() && !came_with_file(track);
        if old.is_none_or(|old| stack::has_room(old.1)) && flat.clips[at].tracks.iter().any(is_new) {
            flat.clips.edit(at, |clip| clip.linearise_splines(is_new));
        }
    }
    flat
}

/// Brings what `extras.sinew` says of an animation up to date. What has not changed since `old` keeps its spelling.
fn write_facts(animation: &mut Value, clip: &Clip, old: Option<&Clip>, skeleton: &Skeleton, nodes: &[usize]) {
    let event = |Event { name, time, joint, .. }: &Event| json!({ "name": &**name, "time": number(*time), "joint": skeleton[*joint].name, "node": nodes[joint.index()] });
    if !clip.events.is_empty() {
        animation["extras"]["sinew"]["events"] = clip.events.iter().map(event).collect();
    } else if old.is_some_and(|old| !old.events.is_empty()) {
        remove(&mut animation["extras"]["sinew"], "events");
    }
    let facts = |clip: &Clip| {
        [clip.has_springs.then_some(json!(true)), clip.ground_speed().map(number), clip.loops.map(Value::from)]
    };
    let before = old.map(facts).unwrap_or_default();
    for ((key, now), before) in ["springs", "groundSpeed", "loops"].into_iter().zip(facts(clip)).zip(before) {
        match now {
            _ if now == before => {}
            Some(value) => animation["extras"]["sinew"][key] = value,
            None => remove(&mut animation["extras"]["sinew"], key),
        }
    }
}

/// Returns the clip of each animation.
pub(super) fn write(out: &mut Written, source: &Source, document: &Document, nodes: &[usize]) -> Vec<usize> {
    let (mut animations, mut written) = (Vec::new(), Vec::new());
    for (at, clip) in document.clips().enumerate() {
        let old = original(source, clip);
        let mut animation = old.map_or(json!({}), |(_, raw)| raw.clone());
        if old.is_none_or(|(old, _)| old.name != clip.name) {
            animation["name"] = json!(clip.name);
        }
        if stack::has_room(&animation) {
            write_facts(&mut animation, clip, old.map(|old| old.0), &document.skeleton, nodes);
        }
        let mut channels = Channels { out, source, nodes, old, inputs: HashMap::new(), written: Vec::new() };
        if channels.add_all(document, clip) {
            let numbered = |(at, (mut channel, sampler)): (usize, (Value, Value))| {
                channel["sampler"] = json!(at);
                (channel, sampler)
            };
            let (channels, samplers): (Vec<_>, Vec<_>) = channels.written.into_iter().enumerate().map(numbered).unzip();
            (animation["channels"], animation["samplers"]) = (json!(channels), json!(samplers));
        }
        // An animation with no channel is not valid glTF.
        if !list(&animation["channels"]).is_empty() {
            animations.push(animation);
            written.push(at);
        }
    }
    if animations.is_empty() {
        remove(&mut out.json, "animations")
    } else {
        out.json["animations"] = json!(animations)
    }
    written
}

/// One animation's channels, as they are made.
struct Channels<'a> {
    out: &'a mut Written,
    source: &'a Source<'a>,
    nodes: &'a [usize],
    old: Option<Original<'a>>,
    /// The accessors of the key times written so far, which most tracks share.
    inputs: HashMap<Vec<u32>, usize>,
    /// Each with its sampler.
    written: Vec<(Value, Value)>,
}

impl Channels<'_> {
    fn old_sampler(&self, channel: &Value) -> Option<Value> {
        self.old.zip(index(&channel["sampler"])).map(|((_, raw), at)| raw["samplers"][at].clone())
    }

    /// Returns whether they differ from the original's.
    fn add_all(&mut self, document: &Document, clip: &Clip) -> bool {
        let (opened, old) = (self.source.opened.skeleton(), self.old);
        let old_tracks = old.iter().flat_map(|(old, _)| &old.tracks);
        let before: HashMap<_, _> =
            old_tracks.filter_map(|t| Some(((opened[t.joint].origin?, t.property), t))).collect();
        // Of two tracks for one thing, the later is played.
        let target = |track: &Track| (self.nodes[track.joint.index()], track.property);
        let last: HashMap<_, _> = clip.tracks.iter().enumerate().map(|(at, track)| (target(track), at)).collect();
        let tracks: Vec<_> =
            clip.tracks.iter().enumerate().filter(|(at, t)| last[&target(t)] == *at).map(|own| own.1).collect();
        let is_kept = |track: &Track| before.get(&target(track)).is_some_and(|old| old.has_keys_of(track));
        let kept: Vec<_> = tracks.iter().map(|track| is_kept(track)).collect();
        if old.is_some_and(|(old, _)| old.foreign == clip.foreign)
            && before.len() == kept.len()
            && !kept.contains(&false)
        {
            return false;
        }
        let mut played = HashMap::new();
        for (number, channel) in old.iter().flat_map(|(_, raw)| list(&raw["channels"])).enumerate() {
            match channel_target(channel).filter(|target| before.contains_key(target)) {
                Some(target) => drop(played.insert(target, channel)),
                None => self.add_foreign(clip, number, channel),
            }
        }
        for (track, is_kept) in tracks.into_iter().zip(kept) {
            let node = self.nodes[track.joint.index()];
            let path = PATHS.iter().find(|(property, _)| *property == track.property).map(|(_, path)| path);
            let old = played.get(&(node, track.property)).copied();
            let sampler = match old.and_then(|old| self.old_sampler(old)) {
                Some(sampler) if is_kept => sampler,
                sampler => {
                    let (track, width) =
                        (track.canonical(), if track.property == Property::Morphs { 1 } else { track.width() });
                    let output = self.out.add_floats(&track.values, width, Usage::Other);
                    self.sampler(sampler, &track, output)
                }
            };
            self.written
                .push((old.cloned().unwrap_or_else(|| json!({ "target": { "node": node, "path": path } })), sampler));
            // A node with a matrix may not be animated.
            if self.out.json["nodes"][node].get("matrix").is_some() {
                nodes::set_transform(&mut self.out.json["nodes"][node], &document.skeleton[track.joint].rest);
            }
        }
        true
    }

    /// Channel `number` of the original, which Sinew does not play, with the keys that `clip` now has for it.
    fn add_foreign(&mut self, clip: &Clip, number: usize, channel: &Value) {
        fn keys(clip: &Clip, number: usize) -> Option<&Track> {
            clip.foreign.binary_search_by_key(&number, |own| own.channel).ok().map(|at| &clip.foreign[at].track)
        }
        let Some(sampler) = self.old_sampler(channel) else { return };
        let sampler = match (self.old.and_then(|(old, _)| keys(old, number)), keys(clip, number)) {
            (Some(_), None) => return,
            (Some(old), Some(track)) if !old.has_keys_of(track) => {
                let accessor = &self.source.json["accessors"][index(&sampler["output"]).unwrap_or(0)];
                let mut track = track.canonical();
                // A switch is a byte, and can only step.
                let output = if index(&accessor["componentType"]) == Some(UNSIGNED_BYTE as usize)
                    && accessor["normalized"] != true
                {
                    track.ease(Interpolation::Step);
                    self.out.add_bytes(&track.values.iter().map(|value| value.round() as u8).collect::<Vec<_>>())
                } else {
                    let width = accessor["type"].as_str().and_then(|kind| kind.strip_prefix("VEC")?.parse().ok());
                    self.out.add_floats(&track.values, width.unwrap_or(1), Usage::Other)
                };
                self.sampler(Some(sampler), &track, output)
            }
            _ => sampler,
        };
        self.written.push((channel.clone(), sampler));
    }

    /// `old`, or a new one, with the times and easing of `track`.
    fn sampler(&mut self, old: Option<Value>, track: &Track, output: usize) -> Value {
        let times = track.times.iter().map(|time| time.to_bits()).collect();
        let input = *self.inputs.entry(times).or_insert_with(|| self.out.add_floats(&track.times, 1, Usage::Times));
        let mut sampler = old.filter(Value::is_object).unwrap_or(json!({}));
        (sampler["input"], sampler["output"]) = (json!(input), json!(output));
        sampler["interpolation"] = json!(match track.interpolation {
            Interpolation::Step => "STEP",
            Interpolation::Linear => "LINEAR",
            Interpolation::Cubic => "CUBICSPLINE",
        });
        sampler
    }
}
