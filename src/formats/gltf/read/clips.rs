//! Animations.

use std::sync::Arc;

use serde_json::Value;

use super::File;
use super::nodes::Tree;
use crate::clip::{Clip, Interpolation, Property, Track};
use crate::error::{Result, bail};
use crate::formats::gltf::{channel_target, index, list};
use crate::skeleton::Skeleton;

pub(super) fn clips(
    file: &File,
    tree: &Tree,
    skeleton: &Skeleton,
    warnings: &mut Vec<String>,
) -> Result<Vec<Arc<Clip>>> {
    let (mut clips, mut unplayed) = (Vec::new(), 0);
    for (at, raw) in list(&file.json["animations"]).iter().enumerate() {
        let name = raw["name"].as_str().filter(|name| !name.is_empty());
        let mut clip = Clip { origin: Some(at), ..Clip::new(name.map_or_else(|| format!("clip {at}"), String::from)) };
        clip.has_springs = raw["extras"]["sinew"]["springs"] == true;
        for (number, channel) in list(&raw["channels"]).iter().enumerate() {
            match track(file, tree, skeleton, raw, channel)
                .map_err(|e| e.at(format!("animations[{at}], channel {number}")))?
            {
                Some(track) => clip.tracks.push(track),
                None => unplayed += 1,
            }
        }
        clips.push(Arc::new(clip));
    }
    if unplayed > 0 {
        warnings.push(format!("{unplayed} animation channels move no node or morph: they are kept but not played"));
    }
    Ok(clips)
}

fn track(file: &File, tree: &Tree, skeleton: &Skeleton, animation: &Value, channel: &Value) -> Result<Option<Track>> {
    let Some((node, property)) = channel_target(channel) else { return Ok(None) };
    let joint = tree.id(node)?;
    if property == Property::Morphs && skeleton[joint].morphs.is_empty() {
        return Ok(None);
    }
    let sampler = index(&channel["sampler"]).map_or(&Value::Null, |sampler| &animation["samplers"][sampler]);
    let (Some(input), Some(output)) = (index(&sampler["input"]), index(&sampler["output"])) else {
        bail!("its sampler is missing");
    };
    let interpolation = match sampler["interpolation"].as_str() {
        Some("STEP") => Interpolation::Step,
        Some("CUBICSPLINE") => Interpolation::Cubic,
        _ => Interpolation::Linear,
    };
    Track::new(skeleton, (joint, property), interpolation, file.floats(input)?.0, file.floats(output)?.0).map(Some)
}
