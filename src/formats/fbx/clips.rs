//! Takes. Their curves, layers and rotation orders are baked down to linear keys.

use super::meshes::Morphs;
use super::shapes::Channel;
use super::{allocator, fault, rotation, vector};
use crate::clip::{Clip, Interpolation, Property, Track};
use crate::error::{Result, ensure};
use crate::keys::{Keying, LATEST_TIME};
use crate::skeleton::{JointId, Skeleton};

/// The most keys from one file: about 1 GB.
const MAX_KEYS: usize = 50_000_000;

/// The part of its curves that a take plays, in the file's seconds.
#[derive(Clone, Copy)]
struct Window {
    start: f64,
    end: f64,
}

impl Window {
    fn of(baked: &ufbx::BakedAnim) -> Self {
        match baked.playback_duration > 0.0 {
            true => Self { start: baked.playback_time_begin, end: baked.playback_time_end },
            false => Self { start: 0.0, end: baked.key_time_max.max(0.0) },
        }
    }

    /// A track with a key at each of `times` within it, and at both its ends: `ufbx` keeps a curve's keys outside the
    /// take, and adds none where that cuts it. None if it stays at rest.
    fn track(
        self,
        skeleton: &Skeleton,
        channel: (JointId, Property),
        times: impl Iterator<Item = f64>,
        value: impl Fn(f64) -> Vec<f32>,
    ) -> Result<Option<Track>> {
        let mut times = times.peekable();
        if times.peek().is_none() {
            return Ok(None);
        }
        let inner = times.filter(|&time| self.start < time && time < self.end);
        let mut keys: Vec<_> = [self.start].into_iter().chain(inner).chain([self.end]).collect();
        keys.dedup_by_key(|time| (*time - self.start) as f32);
        let values: Vec<f32> = keys.iter().flat_map(|&time| value(time)).collect();
        let rest = channel.1.read(skeleton, skeleton.rest(), channel.0);
        if values.iter().zip(rest.iter().cycle()).all(|(a, b)| (a - b).abs() < 1e-7) {
            return Ok(None);
        }
        let times = keys.iter().map(|time| (time - self.start) as f32).collect();
        Track::new(skeleton, channel, Interpolation::Linear, times, values).map(Some)
    }
}

/// The times of a blend channel's keys, and those at which it passes an in-between. Its keys are in per cent.
fn bends(keys: &[ufbx::BakedVec3], channel: &Channel) -> Vec<f64> {
    let stops: Vec<_> = channel.stops.iter().map(|&stop| 100.0 * f64::from(stop)).chain([0.0]).collect();
    let crossings = keys.windows(2).flat_map(|pair| {
        let shares = stops.iter().map(|stop| (stop - pair[0].value.x) / (pair[1].value.x - pair[0].value.x));
        shares
            .filter(|share| 0.0 < *share && *share < 1.0)
            .map(|share| pair[0].time + share * (pair[1].time - pair[0].time))
    });
    keys.iter().map(|key| key.time).chain(crossings).collect()
}

fn clip(baked: &ufbx::BakedAnim, name: &str, skeleton: &Skeleton, morphs: &Morphs) -> Result<Clip> {
    let (mut clip, window) = (Clip::new(name), Window::of(baked));
    ensure!(window.end - window.start <= f64::from(LATEST_TIME), LimitExceeded: "it passes the limit of {LATEST_TIME} s");
    for node in &baked.nodes {
        let joint = JointId::new(node.typed_id as usize);
        let vectors = |property, keys: &[ufbx::BakedVec3]| {
            let value = |time| vector(ufbx::evaluate_baked_vec3(keys, time)).to_array().to_vec();
            window.track(skeleton, (joint, property), keys.iter().map(|key| key.time), value)
        };
        let turn = |time| rotation(ufbx::evaluate_baked_quat(&node.rotation_keys, time)).to_array().to_vec();
        let turns =
            window.track(skeleton, (joint, Property::Rotation), node.rotation_keys.iter().map(|k| k.time), turn)?;
        clip.tracks.extend(vectors(Property::Translation, &node.translation_keys)?);
        clip.tracks.extend(turns);
        clip.tracks.extend(vectors(Property::Scale, &node.scale_keys)?);
    }
    for (node, channels) in morphs {
        let curve = |channel: &Channel| {
            let own = baked.elements.iter().find(|baked| baked.element_id == channel.element);
            let percent = own.and_then(|own| own.props.iter().find(|prop| prop.name == "DeformPercent"));
            percent.map_or(&[][..], |prop| prop.keys.as_ref())
        };
        let curves: Vec<_> = channels.iter().map(|channel| (curve(channel), channel)).collect();
        let mut times: Vec<_> = curves.iter().flat_map(|(keys, channel)| bends(keys, channel)).collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        ensure!(times.len() * skeleton[*node].morphs.len() <= MAX_KEYS, LimitExceeded: "it passes the limit of {MAX_KEYS} keys");
        let weights = |time: f64, &(keys, channel): &(&[ufbx::BakedVec3], &Channel)| match keys.is_empty() {
            true => channel.weights(channel.rest),
            false => channel.weights(ufbx::evaluate_baked_vec3(keys, time).x as f32 / 100.0),
        };
        let value = |time| curves.iter().flat_map(|curve| weights(time, curve)).collect();
        clip.tracks.extend(window.track(skeleton, (*node, Property::Morphs), times.into_iter(), value)?);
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
                LimitExceeded: "it passes the limit of {LATEST_TIME} s"
            );
            let options = ufbx::BakeOpts {
                temp_allocator: allocator(bytes),
                result_allocator: allocator(bytes),
                // With it, `ufbx` samples the children of a scale-compensated bone against keys that it has already moved.
                trim_start_time: false,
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
            ensure!(keys <= MAX_KEYS, LimitExceeded: "it passes the limit of {MAX_KEYS} keys");
            Ok(clip)
        };
        clips.push(read().map_err(|error: crate::error::Error| error.at(format!("take \"{}\"", take.element.name)))?);
    }
    clips.retain(|clip| !clip.tracks.is_empty());
    Ok(clips)
}
