//! Sparse keys that lie over a clip's own.

use glam::{Quat, Vec3};

use super::{Channel, Clip, Interpolation, Property, Track};
use crate::error::{Result, ensure, ensure_within};
use crate::math::geometry::ramp;
use crate::math::{Transform, rotation_vector};
use crate::skeleton::{JointId, Pose, Skeleton};

/// Seconds over which a new layer fades in before its first key, and out after its last.
const USUAL_FALLOFF: f32 = 0.4;
/// A joint that differs by less than this, in radians or as a share of its translation, is untouched.
const UNTOUCHED: f32 = 1e-4;
/// A layer with less weight cannot be keyed to give the pose that is shown.
const MIN_KEYED_WEIGHT: f32 = 0.05;

/// How a layer mixes with what is below it.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Mix {
    /// Whether its keys are offsets from that, and do not replace it.
    pub is_additive: bool,
    pub weight: f32,
    /// Seconds over which it fades on either side of each joint's keys. With none it lasts for the whole clip.
    pub falloff: Option<f32>,
    /// It moves only these joints and those below them. With none it moves all.
    pub mask: Vec<JointId>,
}

impl Default for Mix {
    fn default() -> Self {
        Self { is_additive: true, weight: 1.0, falloff: Some(USUAL_FALLOFF), mask: Vec::new() }
    }
}

impl Mix {
    pub fn validate(&self, skeleton: &Skeleton) -> Result<()> {
        ensure!(
            self.mask.iter().all(|joint| joint.index() < skeleton.len()),
            "the mask's joint is not in the skeleton"
        );
        self.falloff.map_or(Ok(()), |falloff| ensure_within("the falloff in seconds", falloff, 0.01, 60.0))?;
        ensure_within("a layer's weight", self.weight, 0.0, 1.0)
    }

    pub fn covers(&self, skeleton: &Skeleton, joint: JointId) -> bool {
        self.mask.is_empty() || skeleton.ancestry(joint).any(|above| self.mask.contains(&above))
    }

    /// The key that takes `below` to `wanted`, at this `weight`.
    fn key_for(&self, below: &Transform, wanted: &Transform, weight: f32) -> Transform {
        let turn = Quat::from_scaled_axis(rotation_vector(below.rotation.conjugate() * wanted.rotation) / weight);
        let from = if self.is_additive { Transform::IDENTITY } else { *below };
        let translation = from.translation + (wanted.translation - below.translation) / weight;
        Transform { rotation: (from.rotation * turn).normalize(), translation, ..from }
    }
}

#[derive(Debug, Clone, PartialEq, Default)]
pub(crate) struct Layer {
    /// Its name, and its rotations and translations. It has no layers of its own.
    pub keys: Clip,
    pub mix: Mix,
}

/// Of a layer, which keys nothing else.
fn part_of(local: &Transform, property: Property) -> &[f32] {
    if property == Property::Rotation { local.rotation.as_ref() } else { local.translation.as_ref() }
}

impl Layer {
    pub fn new(name: &str) -> Self {
        Self { keys: Clip::new(name), mix: Mix::default() }
    }

    pub fn can_key(property: Property) -> bool {
        matches!(property, Property::Rotation | Property::Translation)
    }

    /// How much of `track` shows at this time.
    fn share(&self, track: &Track, seconds: f32) -> f32 {
        let outside = (track.times[0] - seconds).max(seconds - track.times[track.times.len() - 1]);
        self.mix.weight * self.mix.falloff.map_or(1.0, |falloff| 1.0 - ramp(outside, 0.0, falloff))
    }

    fn mix_in(&self, track: &Track, seconds: f32, share: f32, local: &mut Transform) {
        let mut parts = [0.0; 4];
        track.sample(seconds, &mut parts[..track.width()]);
        match (track.property, self.mix.is_additive) {
            (Property::Rotation, true) => {
                local.rotation = (local.rotation * Quat::IDENTITY.slerp(super::unit(&parts), share)).normalize()
            }
            (Property::Rotation, false) => {
                local.rotation = local.rotation.slerp(super::unit(&parts), share).normalize()
            }
            (_, true) => local.translation += Vec3::from_slice(&parts) * share,
            (_, false) => local.translation = local.translation.lerp(Vec3::from_slice(&parts), share),
        }
    }

    pub(super) fn apply(&self, skeleton: &Skeleton, seconds: f32, pose: &mut Pose) {
        for track in self.keys.tracks.iter().filter(|track| self.mix.covers(skeleton, track.joint)) {
            let share = self.share(track, seconds);
            if share > 0.0 {
                self.mix_in(track, seconds, share, &mut pose[track.joint]);
            }
        }
    }

    fn set_key(&mut self, channel: Channel, seconds: f32, key: &Transform) {
        let (tracks, value) = (&mut self.keys.tracks, part_of(key, channel.1));
        match tracks.iter_mut().find(|track| (track.joint, track.property) == channel) {
            Some(track) => track.set_eased_key(seconds, value),
            None => {
                let mut track = Track::unchecked(channel, Interpolation::Linear, vec![seconds], value.to_vec());
                track.ease(Interpolation::Cubic);
                tracks.push(track);
            }
        }
    }
}

/// The rotations and translations in which two poses differ.
pub(crate) fn touched<'a>(skeleton: &Skeleton, [a, b]: [&'a Pose; 2]) -> impl Iterator<Item = Channel> + use<'a> {
    skeleton.nodes().flat_map(move |node| {
        let is_turned = rotation_vector(a[node].rotation.conjugate() * b[node].rotation).length() > UNTOUCHED;
        let is_moved = a[node].translation.distance(b[node].translation) > UNTOUCHED * a[node].translation.length();
        [is_turned.then_some((node, Property::Rotation)), is_moved.then_some((node, Property::Translation))]
            .into_iter()
            .flatten()
    })
}

impl Clip {
    /// Its own keys, under its first `layers`.
    pub(crate) fn pose_under(&self, skeleton: &Skeleton, seconds: f32, layers: usize) -> Pose {
        let mut pose = skeleton.rest().clone();
        self.tracks.iter().for_each(|track| track.apply(skeleton, seconds, &mut pose));
        self.layers[..layers].iter().for_each(|layer| layer.apply(skeleton, seconds, &mut pose));
        pose
    }

    /// What its first `layers` must give for the clip to show `wanted`. What is untouched stays as they have it.
    fn wanted_under(&self, skeleton: &Skeleton, seconds: f32, wanted: &Pose, layers: usize) -> Pose {
        let (mut pose, whole) =
            (self.pose_under(skeleton, seconds, layers), self.pose_under(skeleton, seconds, self.layers.len()));
        for (joint, property) in touched(skeleton, [&self.pose_at(skeleton, seconds), wanted]) {
            let local = &mut pose[joint];
            match property {
                Property::Rotation => {
                    local.rotation =
                        (wanted[joint].rotation * whole[joint].rotation.conjugate() * local.rotation).normalize()
                }
                _ => local.translation += wanted[joint].translation - whole[joint].translation,
            }
        }
        pose
    }

    /// Keys the clip's own tracks so that it shows `wanted`, whatever lies over them.
    pub(crate) fn key_base(&mut self, skeleton: &Skeleton, seconds: f32, wanted: &Pose) {
        if self.layers.is_empty() {
            return self.key_pose(skeleton, seconds, wanted);
        }
        self.key_pose(skeleton, seconds, &self.wanted_under(skeleton, seconds, wanted, 0));
    }

    /// Keys on one layer what `wanted` changes. If that is nothing, it keys all that the layer moves as it is now.
    pub(crate) fn key_layer(&mut self, skeleton: &Skeleton, at: usize, seconds: f32, wanted: &Pose) -> Result<()> {
        let Layer { keys, mix } = &self.layers[at];
        ensure!(mix.weight >= MIN_KEYED_WEIGHT, "the layer has almost no weight, so a key on it would not show");
        let mut channels: Vec<_> = touched(skeleton, [&self.pose_at(skeleton, seconds), wanted]).collect();
        if let Some(masked) = channels.iter().find(|channel| !mix.covers(skeleton, channel.0)) {
            crate::error::bail!("\"{}\" is outside the layer's mask", skeleton[masked.0].name);
        }
        if channels.is_empty() {
            channels.extend(keys.tracks.iter().map(|track| (track.joint, track.property)));
        }
        ensure!(!channels.is_empty(), "the layer has nothing to key yet: change the pose first");
        let (below, wanted) =
            (self.pose_under(skeleton, seconds, at), self.wanted_under(skeleton, seconds, wanted, at + 1));
        let layer = &mut self.layers[at];
        for channel in channels {
            layer.set_key(
                channel,
                seconds,
                &layer.mix.key_for(&below[channel.0], &wanted[channel.0], layer.mix.weight),
            );
        }
        Ok(())
    }

    /// A layer that changes between adding and overriding keeps the pose at each of its keys.
    pub(crate) fn set_mix(&mut self, skeleton: &Skeleton, at: usize, mix: Mix) -> Result<()> {
        mix.validate(skeleton)?;
        let old = self.layers[at].clone();
        let mut new = Layer { keys: old.keys.clone(), mix };
        for time in old
            .keys
            .key_times(None)
            .into_iter()
            .filter(|_| old.mix.is_additive != new.mix.is_additive)
            .collect::<Vec<_>>()
        {
            let below = self.pose_under(skeleton, time, at);
            for track in old.keys.tracks.iter().filter(|track| track.key_near(time).is_some()) {
                let mut wanted = below[track.joint];
                old.mix_in(track, time, 1.0, &mut wanted);
                new.set_key((track.joint, track.property), time, &new.mix.key_for(&below[track.joint], &wanted, 1.0));
            }
        }
        self.layers[at] = new;
        Ok(())
    }

    /// Whether it has layers or pins over its own [`tracks`](Self::tracks).
    pub fn is_layered(&self) -> bool {
        !(self.layers.is_empty() && self.pins.is_empty())
    }

    /// What its layers and pins move, in order.
    pub(crate) fn layered_channels(&self) -> Vec<Channel> {
        let keyed = self.layers.iter().flat_map(|layer| &layer.keys.tracks).map(|track| (track.joint, track.property));
        let mut channels: Vec<_> = keyed.chain(self.pins.iter().flat_map(super::Pin::channels)).collect();
        channels.sort_unstable();
        channels.dedup();
        channels
    }

    /// The same motion in plain [`tracks`](Self::tracks), with no layers or pins, as an engine gets it.
    #[must_use]
    pub fn flattened(&self, skeleton: &Skeleton) -> Self {
        /// Keys a second on what they move.
        const FPS: f32 = 60.0;
        let (channels, mut flat) =
            (self.layered_channels(), Self { layers: Vec::new(), pins: Vec::new(), ..self.clone() });
        let is_moved = |track: &Track| channels.binary_search(&(track.joint, track.property)).is_ok();
        if channels.is_empty() {
            return flat;
        }
        let (times, mut pose) = (self.sample_times(FPS, is_moved), skeleton.rest().clone());
        let mut values = vec![Vec::new(); channels.len()];
        for &time in &times {
            pose.clone_from(skeleton.rest());
            self.sample(skeleton, time, &mut pose);
            values
                .iter_mut()
                .zip(&channels)
                .for_each(|(own, &(joint, property))| own.extend(part_of(&pose[joint], property)));
        }
        flat.tracks.retain(|track| !is_moved(track));
        for (channel, values) in channels.iter().copied().zip(values) {
            let mut track = Track::unchecked(channel, Interpolation::Linear, times.clone(), values);
            track.ease(Interpolation::Linear);
            flat.tracks.push(track);
        }
        flat
    }
}
