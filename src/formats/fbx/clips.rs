//! Takes. Their curves, layers and rotation orders are baked down to linear keys.

use super::meshes::Morphs;
use super::{allocator, fault, rotation, vector};
use crate::clip::{Clip, Interpolation, LATEST_TIME, Property, Track};
use crate::error::{Result, ensure};
use crate::skeleton::{JointId, Skeleton};

/// The most keys from one file: about 1 GB.
const MAX_KEYS: usize = 50_000_000;

/// Keys before the take's start and after its end are dropped, but for one that gives the value there.
fn track(
    skeleton: &Skeleton,
    channel: (JointId, Property),
    seconds: f32,
    keys: Vec<(f64, Vec<f32>)>,
) -> Result<Option<Track>> {
    let (mut times, mut values, width) = (Vec::<f32>::new(), Vec::new(), keys.first().map_or(0, |key| key.1.len()));
    let rest = channel.1.read(skeleton, skeleton.rest(), channel.0);
    if keys.iter().all(|key| key.1.iter().zip(rest).all(|(a, b)| (a - b).abs() < 1e-7)) {
        return Ok(None);
    }
    for (time, value) in keys {
        let time = (time as f32).clamp(0.0, seconds);
        if times.last().is_some_and(|&last| time <= last) {
            if time == seconds && time > 0.0 {
                break;
            }
            times.pop();
            values.truncate(times.len() * width);
        }
        times.push(time);
        values.extend(value);
    }
    Track::new(skeleton, channel, Interpolation::Linear, times, values).map(Some)
}

fn clip(baked: &ufbx::BakedAnim, name: &str, skeleton: &Skeleton, morphs: &Morphs) -> Result<Clip> {
    let seconds = if baked.playback_duration > 0.0 { baked.playback_duration } else { baked.key_time_max } as f32;
    let (mut clip, seconds) = (Clip::new(name), Some(seconds).filter(|&seconds| seconds > 0.0).unwrap_or(0.0));
    let vectors =
        |keys: &[ufbx::BakedVec3]| keys.iter().map(|key| (key.time, vector(key.value).to_array().to_vec())).collect();
    for node in &baked.nodes {
        let turns = node.rotation_keys.iter().map(|key| (key.time, rotation(key.value).to_array().to_vec())).collect();
        for (property, keys) in
            Property::ALL.into_iter().zip([vectors(&node.translation_keys), turns, vectors(&node.scale_keys)])
        {
            clip.tracks.extend(track(skeleton, (JointId::new(node.typed_id as usize), property), seconds, keys)?);
        }
    }
    for (node, channels) in morphs {
        let curve = |element: &u32| {
            let own = baked.elements.iter().find(|baked| baked.element_id == *element)?;
            own.props
                .iter()
                .find(|prop| prop.name == "DeformPercent")
                .map(|prop| prop.keys.as_ref())
                .filter(|keys| !keys.is_empty())
        };
        let curves: Vec<_> = channels.iter().map(curve).collect();
        let mut times: Vec<_> = curves.iter().flatten().flat_map(|keys| keys.iter().map(|key| key.time)).collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        ensure!(times.len() * curves.len() <= MAX_KEYS, "it passes the limit of {MAX_KEYS} keys");
        let weight = |time: f64, (curve, rest): (&Option<&[ufbx::BakedVec3]>, &f32)| {
            curve.map_or(*rest, |keys| ufbx::evaluate_baked_vec3(keys, time).x as f32 / 100.0)
        };
        let key = |time| (time, curves.iter().zip(&skeleton[*node].morphs).map(|pair| weight(time, pair)).collect());
        clip.tracks.extend(track(skeleton, (*node, Property::Morphs), seconds, times.into_iter().map(key).collect())?);
    }
    Ok(clip)
}

/// Takes in which nothing moves are left out.
pub(super) fn read(scene: &ufbx::Scene, skeleton: &Skeleton, morphs: &Morphs, bytes: usize) -> Result<Vec<Clip>> {
    let (mut clips, mut keys) = (Vec::new(), 0);
    for take in &scene.anim_stacks {
        let mut read = || {
            ensure!(
                take.time_end - take.time_begin <= f64::from(LATEST_TIME),
                "it passes the limit of {LATEST_TIME} s"
            );
            let options = ufbx::BakeOpts {
                temp_allocator: allocator(bytes),
                result_allocator: allocator(bytes),
                trim_start_time: true,
                key_reduction_enabled: true,
                key_reduction_rotation: true,
                ..Default::default()
            };
            let clip = clip(
                &*ufbx::bake_anim(scene, &take.anim, options).map_err(fault)?,
                &take.element.name,
                skeleton,
                morphs,
            )?;
            keys += clip.key_count();
            ensure!(keys <= MAX_KEYS, "it passes the limit of {MAX_KEYS} keys");
            Ok(clip)
        };
        clips.push(read().map_err(|error: crate::error::Error| error.at(format!("take \"{}\"", take.element.name)))?);
    }
    clips.retain(|clip| !clip.tracks.is_empty());
    Ok(clips)
}
