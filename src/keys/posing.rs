//! Keying poses into a clip, and into its layers.

use easy_ext::ext;
use glam::Quat;

use crate::clip::{Channel, Clip, Interpolation, Layer, Mix, Property, SAME_TIME, Track, channels, part_of, times_of};
use crate::error::{Result, ensure};
use crate::keys::TrackEased;
use crate::math::{Transform, rotation_vector};
use crate::skeleton::{JointId, Pose, Skeleton};

/// A joint that differs by less than this, in radians or as a share of its translation, is untouched.
const UNTOUCHED: f32 = 1e-4;
/// A layer with less weight cannot be keyed to give the pose that is shown.
const MIN_KEYED_WEIGHT: f32 = 0.05;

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

#[ext]
impl Mix {
    /// The key that takes `below` to `wanted`, at this `weight`.
    fn key_for(&self, below: &Transform, wanted: &Transform, weight: f32) -> Transform {
        let turn = Quat::from_scaled_axis(rotation_vector(below.rotation.conjugate() * wanted.rotation) / weight);
        let from = if self.is_additive { Transform::IDENTITY } else { *below };
        let translation = from.translation + (wanted.translation - below.translation) / weight;
        Transform { rotation: (from.rotation * turn).normalize(), translation, ..from }
    }
}

#[ext]
impl Layer {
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

#[ext(Keying)]
pub(crate) impl Clip {
    /// Every joint that its keys, its layers and its pins name.
    fn joints(&self) -> impl Iterator<Item = JointId> {
        let masks = self.layers.iter().flat_map(|layer| &layer.mix.mask).copied();
        let layered = self.layered_channels().into_iter().map(|channel| channel.0);
        self.tracks.iter().map(|track| track.joint).chain(layered).chain(masks)
    }

    /// The times of the nearest keys before and after `seconds`, on any track.
    fn keys_around(&self, seconds: f32) -> [Option<f32>; 2] {
        let times = || self.tracks.iter().map(Track::times);
        let before = times().filter_map(|times| times[..times.partition_point(|&t| t < seconds - SAME_TIME)].last());
        let after = times().filter_map(|times| times.get(times.partition_point(|&t| t <= seconds + SAME_TIME)));
        [before.copied().reduce(f32::max), after.copied().reduce(f32::min)]
    }

    /// How many keys all tracks have together.
    fn key_count(&self) -> usize {
        self.tracks.iter().map(|track| track.times.len()).sum()
    }

    /// Makes the clip show `pose` at `seconds`. The poses at its other keys stay as they were.
    fn key_pose(&mut self, skeleton: &Skeleton, seconds: f32, pose: &Pose) {
        let around = self.keys_around(seconds);
        let tracked: std::collections::BTreeMap<_, _> =
            self.tracks.iter().enumerate().map(|(at, track)| ((track.joint, track.property), at)).collect();
        for channel @ (joint, property) in channels(skeleton) {
            let value = property.read(skeleton, pose, joint);
            if let Some(&at) = tracked.get(&channel) {
                self.tracks[at].set_eased_key(seconds, value);
                continue;
            }
            // The base always has a key, so that keying the rest pose marks its time.
            let is_marker = (Some(joint), property) == (skeleton.base(), Property::Rotation);
            if is_marker || value != property.read(skeleton, skeleton.rest(), joint) {
                // A new track holds the rest value until the keys on either side.
                around.into_iter().flatten().for_each(|time| self.set_key(skeleton, channel, time, skeleton.rest()));
                self.set_key(skeleton, channel, seconds, pose);
            }
        }
    }

    /// The times at which `joint`, or any joint, has a key, in order.
    fn key_times(&self, joint: Option<JointId>) -> Vec<f32> {
        times_of(self.tracks.iter().filter(|track| joint.is_none_or(|joint| track.joint == joint)))
    }

    fn set_key(&mut self, skeleton: &Skeleton, channel: (JointId, Property), seconds: f32, pose: &Pose) {
        let (joint, property) = channel;
        let value = property.read(skeleton, pose, joint);
        match self.tracks.iter_mut().rfind(|track| (track.joint, track.property) == channel) {
            Some(track) => track.set_eased_key(seconds, value),
            None => {
                let mut track = Track::unchecked(channel, Interpolation::Linear, vec![seconds], value.to_vec());
                // A new track eases as the others do, if they agree.
                if let Some(first) = self
                    .tracks
                    .first()
                    .filter(|first| self.tracks.iter().all(|t| t.interpolation == first.interpolation))
                {
                    track.ease(first.interpolation);
                }
                self.tracks.push(track);
            }
        }
    }

    /// Its own keys, under its first `layers`.
    fn pose_under(&self, skeleton: &Skeleton, seconds: f32, layers: usize) -> Pose {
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
    fn key_base(&mut self, skeleton: &Skeleton, seconds: f32, wanted: &Pose) {
        if self.layers.is_empty() {
            return self.key_pose(skeleton, seconds, wanted);
        }
        self.key_pose(skeleton, seconds, &self.wanted_under(skeleton, seconds, wanted, 0));
    }

    /// Keys on one layer what `wanted` changes. If that is nothing, it keys all that the layer moves as it is now.
    fn key_layer(&mut self, skeleton: &Skeleton, at: usize, seconds: f32, wanted: &Pose) -> Result<()> {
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
    fn set_mix(&mut self, skeleton: &Skeleton, at: usize, mix: Mix) -> Result<()> {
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
}

/// Gives `clip` one key at rest for each of `channels` that it has no track for.
pub(crate) fn hold_at_rest(clip: &mut Clip, skeleton: &Skeleton, channels: &std::collections::BTreeSet<Channel>) {
    let keyed: std::collections::BTreeSet<_> = clip.tracks.iter().map(|track| (track.joint, track.property)).collect();
    for &(joint, property) in channels.difference(&keyed) {
        let rest = property.read(skeleton, skeleton.rest(), joint).to_vec();
        clip.tracks.push(Track::unchecked((joint, property), Interpolation::Linear, vec![0.0], rest));
    }
    clip.tracks.sort_by_key(|track| (track.joint, track.property));
}
