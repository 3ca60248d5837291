//! Keys: sampling, editing, reducing and retargeting them.

mod keys;
mod reduce;
pub(crate) mod retarget;
#[cfg(test)]
mod tests;
mod track;

pub(crate) use keys::{LATEST_TIME, Span};
pub use track::{Interpolation, Property, Track};
pub(crate) use track::{SAME_TIME, unit};

use crate::skeleton::{JointId, Pose, Skeleton};

/// A named animation of one skeleton.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Clip {
    /// Not always unique.
    pub name: String,
    /// What has no track stays at rest.
    pub tracks: Vec<Track>,
    /// Which animation of the opened file this is.
    pub(crate) origin: Option<usize>,
    /// Whether springy chains are baked into it, so that they must not swing again.
    pub(crate) has_springs: bool,
}

impl Clip {
    /// A clip with no keys.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// A clip with a linear key for each pose, `fps` to the second. What never changes gets one key.
    ///
    /// All that `siblings` animate gets a track too, even if it stays at rest, because many
    /// engines leave an unkeyed joint as the last clip left it.
    pub fn from_poses<'a>(
        name: impl Into<String>,
        skeleton: &Skeleton,
        poses: &[Pose],
        fps: f32,
        siblings: impl IntoIterator<Item = &'a Clip>,
    ) -> Self {
        let mut clip = Self::new(name);
        let Some(first) = poses.first() else { return clip };
        let animated: std::collections::BTreeSet<_> =
            siblings.into_iter().flat_map(|clip| &clip.tracks).map(|track| (track.joint, track.property)).collect();
        let time = |key: usize| (key as f64 / f64::from(fps)) as f32;
        for (joint, property) in channels(skeleton) {
            let read = |pose| property.read(skeleton, pose, joint);
            let changes = poses.iter().any(|pose| read(pose) != read(first));
            if !changes && read(first) == read(skeleton.rest()) && !animated.contains(&(joint, property)) {
                continue;
            }
            let keys = if changes { poses } else { &poses[..1] };
            let mut values: Vec<f32> = keys.iter().flat_map(read).copied().collect();
            if property == Property::Rotation {
                keep_rotations_on_one_side(&mut values);
            }
            let times = (0..keys.len()).map(time).collect();
            clip.tracks.push(Track { joint, property, interpolation: Interpolation::Linear, times, values });
        }
        // A clip must have a track, and last as long as its poses even if nothing moves.
        if let Some(joint) = skeleton.base().or(skeleton.nodes().next()).filter(|_| clip.tracks.is_empty()) {
            clip.set_key(skeleton, (joint, Property::Rotation), 0.0, first);
        }
        let (end, is_short) = (time(poses.len() - 1), clip.seconds() < time(poses.len() - 1));
        if let Some(track) = clip.tracks.first_mut().filter(|_| is_short) {
            let held = track.value(0).to_vec();
            track.set_key(end, &held);
        }
        clip
    }

    /// The time of the last key.
    pub fn seconds(&self) -> f32 {
        self.tracks.iter().filter_map(|track| track.times.last().copied()).fold(0.0, f32::max)
    }

    /// How many keys all tracks have together.
    pub fn key_count(&self) -> usize {
        self.tracks.iter().map(|track| track.times.len()).sum()
    }

    /// The pose at `seconds`, which is clamped to the clip.
    pub fn pose_at(&self, skeleton: &Skeleton, seconds: f32) -> Pose {
        let mut pose = skeleton.rest().clone();
        self.sample(skeleton, seconds, &mut pose);
        pose
    }

    /// Writes what the clip animates into `pose`, and leaves the rest.
    pub fn sample(&self, skeleton: &Skeleton, seconds: f32, pose: &mut Pose) {
        let mut key = 0;
        self.tracks.iter().for_each(|track| track.apply_near(skeleton, seconds, pose, &mut key));
    }

    /// Makes the clip show `pose` at `seconds`. The poses at its other keys stay as they were.
    pub fn key_pose(&mut self, skeleton: &Skeleton, seconds: f32, pose: &Pose) {
        let keyed = self.key_times(None);
        // A new track holds the rest value until the keys on either side.
        let before = keyed.iter().rfind(|&&time| time < seconds - SAME_TIME);
        let after = keyed.iter().find(|&&time| time > seconds + SAME_TIME);
        let tracked: std::collections::BTreeSet<_> = self.tracks.iter().map(|t| (t.joint, t.property)).collect();
        for channel @ (joint, property) in channels(skeleton) {
            if !tracked.contains(&channel) {
                let is_at_rest =
                    property.read(skeleton, pose, joint) == property.read(skeleton, skeleton.rest(), joint);
                // The base always has a key, so that keying the rest pose marks its time.
                if is_at_rest && (Some(joint), property) != (skeleton.base(), Property::Rotation) {
                    continue;
                }
                before
                    .into_iter()
                    .chain(after)
                    .for_each(|&time| self.set_key(skeleton, channel, time, skeleton.rest()));
            }
            self.set_key(skeleton, channel, seconds, pose);
        }
    }

    /// The times at which `joint`, or any joint, has a key, in order.
    pub fn key_times(&self, joint: Option<JointId>) -> Vec<f32> {
        let tracks = self.tracks.iter().filter(|track| joint.is_none_or(|joint| track.joint == joint));
        let mut times: Vec<f32> = tracks.flat_map(|track| &track.times).copied().collect();
        times.sort_by(f32::total_cmp);
        times.dedup_by(|later, earlier| *later - *earlier < SAME_TIME);
        times
    }

    pub(crate) fn set_key(&mut self, skeleton: &Skeleton, channel: (JointId, Property), seconds: f32, pose: &Pose) {
        let (joint, property) = channel;
        let value = property.read(skeleton, pose, joint);
        match self.tracks.iter_mut().rfind(|track| (track.joint, track.property) == channel) {
            Some(track) => {
                let is_smooth = track.is_smooth();
                track.set_key(seconds, value);
                if is_smooth {
                    track.ease(Interpolation::Cubic);
                }
            }
            None => {
                let (times, values) = (vec![seconds], value.to_vec());
                let mut track = Track { joint, property, interpolation: Interpolation::Linear, times, values };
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
}

/// Everything in `skeleton` that can be animated.
fn channels(skeleton: &Skeleton) -> impl Iterator<Item = (JointId, Property)> {
    let all = skeleton.nodes().flat_map(|joint| Property::ALL.map(|property| (joint, property)));
    all.filter(|&(joint, property)| property != Property::Morphs || !skeleton[joint].morphs.is_empty())
}

/// Some engines blend quaternions by component, and would spin between `q` and `-q`.
fn keep_rotations_on_one_side(values: &mut [f32]) {
    for at in (4..values.len()).step_by(4) {
        if (0..4).map(|i| values[at + i] * values[at + i - 4]).sum::<f32>() < 0.0 {
            values[at..at + 4].iter_mut().for_each(|part| *part = -*part);
        }
    }
}
