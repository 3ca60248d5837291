//! Layers that Sinew fills: with part of another clip, and with what keeps the skin above the floor.

use crate::body::Rig;
use crate::clip::{Clip, Interpolation, Layer, Mix, Property, Track};
use crate::error::{Result, ensure};
use crate::keys::ensure_room_for;
use crate::keys::touched;
use crate::retarget::SampledClip;
use crate::skeleton::{JointId, Pose, Skeleton};

/// Keys a second.
const FPS: f32 = 30.0;
/// Seconds over which a clip on a layer takes over, and lets go.
const TAKEOVER: f32 = 0.25;
const ABOVE_THE_FLOOR: &str = "above the floor";

/// An overriding layer in which `clip` moves the joints at and below those of `mask`, from `start` seconds on.
pub(crate) fn layer_of_clip(skeleton: &Skeleton, clip: &Clip, mask: Vec<JointId>, start: f32) -> Result<Layer> {
    let mix = Mix { is_additive: false, weight: 1.0, falloff: Some(TAKEOVER), mask };
    mix.validate(skeleton).and(ensure_room_for(skeleton, clip.seconds() * FPS))?;
    let times = clip.sample_times(FPS, |_| true);
    let poses: Vec<_> = times.iter().map(|&time| clip.pose_at(skeleton, time)).collect();
    let is_turned =
        |(joint, property): (JointId, Property)| property == Property::Rotation && !skeleton[joint].is_plain;
    let mut keys = Clip::keying_at(&*clip.name, skeleton, &poses, |key| start + times[key], is_turned);
    keys.tracks.retain(|track| Layer::can_key(track.property) && mix.covers(skeleton, track.joint));
    // A joint that holds still does so for as long as the others move.
    for track in keys.tracks.iter_mut().filter(|track| track.times.len() == 1) {
        let first = track.value(0).to_vec();
        track.set_key(start + clip.seconds(), &first);
    }
    Ok(Layer { keys, mix })
}

/// Adds the layer that lifts the trunk, the feet and the hands out of the floor, in place of an earlier one. Returns
/// whether any was in it.
pub(crate) fn clear_floor(clip: &mut Clip, rig: &Rig) -> Result<bool> {
    let (skeleton, seconds) = (&*rig.skeleton, clip.seconds());
    ensure!(seconds > 0.0, "the clip is one pose; move it by its base joint");
    clip.layers.retain(|layer| layer.keys.name != ABOVE_THE_FLOOR);
    let mut sampled = SampledClip::of(rig, clip)?;
    let before = sampled.poses();
    sampled.clear();
    let after = sampled.poses();
    let times: Vec<_> = (0..after.len()).map(|frame| seconds * frame as f32 / (after.len() - 1) as f32).collect();

    let channels: std::collections::BTreeSet<_> =
        before.iter().zip(&after).flat_map(|(a, b)| touched(skeleton, [a, b])).collect();
    let track = |channel @ (joint, property): (JointId, Property)| {
        let offset = |(a, b): (&Pose, &Pose)| match property {
            Property::Rotation => (a[joint].rotation.conjugate() * b[joint].rotation).to_array().to_vec(),
            _ => (b[joint].translation - a[joint].translation).to_array().to_vec(),
        };
        Track::unchecked(
            channel,
            Interpolation::Linear,
            times.clone(),
            before.iter().zip(&after).flat_map(offset).collect(),
        )
    };
    let keys = Clip { tracks: channels.into_iter().map(track).collect(), ..Clip::new(ABOVE_THE_FLOOR) };
    let was_under = !keys.tracks.is_empty();
    clip.layers.extend(was_under.then(|| Layer { keys, mix: Mix { falloff: None, ..Mix::default() } }));
    Ok(was_under)
}
