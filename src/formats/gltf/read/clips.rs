//! Animations.

use std::sync::Arc;

use super::File;
use super::nodes::Tree;
use super::tables::{Animation, Channel, Sampler};
use crate::clip::{Clip, Property, Track};
use crate::error::{Result, bail};

use crate::skeleton::Skeleton;

pub(super) fn clips(
    file: &File,
    tree: &Tree,
    skeleton: &Skeleton,
    warnings: &mut Vec<String>,
) -> Result<Vec<Arc<Clip>>> {
    let (mut clips, mut unplayed) = (Vec::new(), 0);
    for (at, raw) in file.tables.animations.iter().enumerate() {
        let name = raw.name.as_deref().filter(|name| !name.is_empty());
        let mut clip = Clip { origin: Some(at), ..Clip::new(name.map_or_else(|| format!("clip {at}"), String::from)) };
        clip.has_springs = raw.extras["sinew"]["springs"] == true;
        clip.tracks.reserve_exact(raw.channels.len());
        for (number, channel) in raw.channels.iter().enumerate() {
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
