//! Clips: their keys, layers, pins and events, and sampling those.

mod event;
#[doc(hidden)]
mod layer;
#[doc(hidden)]
mod pin;
mod sampling;
mod seam;
mod track;

pub use event::Event;
pub use track::{Interpolation, Property, Track};
#[doc(hidden)]
pub use {
    layer::{Layer, Mix, part_of},
    pin::{Pin, Pivot},
    track::{SAME_TIME, interpolate, unit},
};

use crate::math::lanes::InLanes;
use crate::skeleton::{JointId, Pose, Skeleton};

/// What a track animates.
#[doc(hidden)]
pub type Channel = (JointId, Property);

/// Which animation of which opened file a clip is, or is a copy of.
#[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize)]
#[doc(hidden)]
pub struct Origin {
    /// Tells apart the files that this process has opened.
    pub file: u64,
    pub animation: usize,
}

/// Two openings of one file give equal clips.
impl PartialEq for Origin {
    fn eq(&self, other: &Self) -> bool {
        self.animation == other.animation
    }
}

/// Keys that drive something that Sinew does not show, such as a material. They are trimmed and retimed with the rest.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[doc(hidden)]
pub struct ForeignTrack {
    /// Which channel of the clip's [`Origin`] it is.
    pub channel: usize,
    /// Its joint means nothing.
    pub track: Track,
}

/// A named animation of one skeleton.
#[derive(Debug, Clone, PartialEq, Default, serde::Serialize, serde::Deserialize)]
pub struct Clip {
    /// Not always unique.
    pub name: String,
    /// What has no track stays at rest. The viewer's layers and pins lie over these, and [`flattened`](Self::flattened)
    /// merges them in.
    pub tracks: Vec<Track>,
    /// In order of time.
    pub events: Vec<Event>,
    /// From the lowest up. Pins come after all of them.
    #[doc(hidden)]
    pub layers: Vec<Layer>,
    #[doc(hidden)]
    pub pins: Vec<Pin>,
    #[doc(hidden)]
    pub origin: Option<Origin>,
    #[doc(hidden)]
    pub foreign: Vec<ForeignTrack>,
    /// Whether springy chains are baked into it, so that they must not swing again.
    #[doc(hidden)]
    pub has_springs: bool,
    /// How far a loop would go over the ground in one round, in model units. Unlike a speed, it holds when it is retimed.
    #[doc(hidden)]
    pub stride: Option<f32>,
    /// Whether an engine should repeat it. It is none for a clip from elsewhere, until the user says.
    #[doc(hidden)]
    pub loops: Option<bool>,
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
        let animated: std::collections::BTreeSet<_> =
            siblings.into_iter().flat_map(|clip| &clip.tracks).map(|track| (track.joint, track.property)).collect();
        Self::keying(name, skeleton, poses, fps, |channel| animated.contains(&channel))
    }

    /// The same, with a track for each channel that `is_required`.
    #[doc(hidden)]
    pub fn keying(
        name: impl Into<String>,
        skeleton: &Skeleton,
        poses: &[Pose],
        fps: f32,
        is_required: impl Fn(Channel) -> bool,
    ) -> Self {
        Self::keying_at(name, skeleton, poses, |key| (key as f64 / f64::from(fps)) as f32, is_required)
    }

    /// The same, with the `time` of each key.
    #[doc(hidden)]
    pub fn keying_at(
        name: impl Into<String>,
        skeleton: &Skeleton,
        poses: &[Pose],
        time: impl Fn(usize) -> f32 + Copy,
        is_required: impl Fn(Channel) -> bool,
    ) -> Self {
        let mut clip = Self::new(name);
        let Some(first) = poses.first() else { return clip };
        for (joint, property) in channels(skeleton) {
            let read = |pose| property.read(skeleton, pose, joint);
            let near = rounding(skeleton, (joint, property), read(first));
            let is_same = |a, b| is_same(property, [a, b], near);
            let changes = poses.iter().any(|pose| !is_same(read(pose), read(first)));
            if !changes && is_same(read(first), read(skeleton.rest())) && !is_required((joint, property)) {
                continue;
            }
            let keys = if changes { poses } else { &poses[..1] };
            let mut values: Vec<f32> = keys.iter().flat_map(read).copied().collect();
            if property == Property::Rotation {
                keep_rotations_on_one_side(&mut values);
            }
            let times = (0..keys.len()).map(time).collect();
            clip.tracks.push(Track::unchecked((joint, property), Interpolation::Linear, times, values));
        }
        clip.hold_until(skeleton, time(poses.len() - 1));
        clip.share_times();
        clip
    }

    /// Makes tracks whose times are equal hold one list of them, which is smaller and quicker to sample.
    #[doc(hidden)]
    pub fn share_times(&mut self) {
        let mut by_length = std::collections::BTreeMap::new();
        for track in &mut self.tracks {
            let known = by_length.entry(track.times.len()).or_insert_with(|| track.times.clone());
            match *known == track.times {
                true => track.times = known.clone(),
                false => *known = track.times.clone(),
            }
        }
    }

    /// Makes sure that it has a track and lasts `seconds`, even if nothing moves.
    #[doc(hidden)]
    pub fn hold_until(&mut self, skeleton: &Skeleton, seconds: f32) {
        if let Some(joint) = skeleton.base().or(skeleton.nodes().next()).filter(|_| self.tracks.is_empty()) {
            let rest = skeleton[joint].rest.rotation.to_array().to_vec();
            self.tracks.push(Track::unchecked((joint, Property::Rotation), Interpolation::Linear, vec![0.0], rest));
        }
        let is_short = self.tracks.iter().all(|track| track.times.last() < Some(&seconds));
        if let Some(track) = self.tracks.first_mut().filter(|_| is_short) {
            let held = track.value(track.times.len() - 1).to_vec();
            track.set_key(seconds, &held);
        }
    }

    /// The time of the last key.
    pub fn seconds(&self) -> f32 {
        self.all_tracks().filter_map(|track| track.times.last().copied()).fold(0.0, f32::max)
    }

    /// For a walk or a run that Sinew made or retargeted: how fast to move the figure so that its feet do not slide, in model units a second.
    pub fn ground_speed(&self) -> Option<f32> {
        self.stride.map(|stride| stride / self.seconds()).filter(|speed| speed.is_finite())
    }

    #[doc(hidden)]
    pub fn set_ground_speed(&mut self, speed: Option<f32>) {
        self.stride = speed.map(|speed| speed * self.seconds());
    }

    /// Its own tracks, its layers', and the foreign ones.
    #[doc(hidden)]
    pub fn all_tracks(&self) -> impl Iterator<Item = &Track> {
        let layered = self.layers.iter().flat_map(|layer| &layer.keys.tracks);
        self.tracks.iter().chain(layered).chain(self.foreign.iter().map(|foreign| &foreign.track))
    }

    /// The times of the keys of the tracks that `is_chosen`, and more so that there are `fps` a second, from start to end.
    #[doc(hidden)]
    pub fn sample_times(&self, fps: f32, is_chosen: impl Fn(&Track) -> bool) -> Vec<f32> {
        let (seconds, mut times) = (self.seconds(), times_of(self.all_tracks().filter(|track| is_chosen(track))));
        times.retain(|&time| time > SAME_TIME && time < seconds - SAME_TIME);
        let (mut filled, ends) = (vec![0.0], times.into_iter().chain((seconds > 0.0).then_some(seconds)));
        for end in ends {
            let start = filled[filled.len() - 1];
            let count = ((end - start) * fps - 0.01).ceil().max(1.0) as usize;
            filled.extend((1..count).map(|at| start + (end - start) * at as f32 / count as f32).chain([end]));
        }
        filled
    }

    /// The pose at `seconds`, which is clamped to the clip.
    pub fn pose_at(&self, skeleton: &Skeleton, seconds: f32) -> Pose {
        let mut pose = skeleton.rest().clone();
        self.sample(skeleton, seconds, &mut pose);
        pose
    }

    /// Writes what the clip animates into `pose`, and leaves the rest.
    pub fn sample(&self, skeleton: &Skeleton, seconds: f32, pose: &mut Pose) {
        sampling::Sampling { tracks: &self.tracks, skeleton, seconds, pose }.run();
        if self.is_layered() {
            self.sample_layers(skeleton, seconds, pose);
        }
    }

    #[inline(never)]
    fn sample_layers(&self, skeleton: &Skeleton, seconds: f32, pose: &mut Pose) {
        // What only they move starts from rest, whatever `pose` had.
        let is_keyed = |channel: Channel| self.tracks.iter().any(|track| (track.joint, track.property) == channel);
        let keyed = self.layers.iter().flat_map(|layer| &layer.keys.tracks).map(|track| (track.joint, track.property));
        for (joint, property) in
            keyed.chain(self.pins.iter().flat_map(Pin::channels)).filter(|&channel| !is_keyed(channel))
        {
            match property {
                Property::Rotation => pose[joint].rotation = skeleton[joint].rest.rotation,
                _ => pose[joint].translation = skeleton[joint].rest.translation,
            }
        }
        let seconds = seconds.clamp(0.0, self.seconds());
        self.layers.iter().for_each(|layer| layer.apply(skeleton, seconds, pose));
        self.pins.iter().for_each(|pin| pin.apply(skeleton, seconds, pose));
    }
}

/// The times at which any of `tracks` has a key, in order.
#[doc(hidden)]
pub fn times_of<'a>(tracks: impl Iterator<Item = &'a Track>) -> Vec<f32> {
    // Most tracks of a baked clip have the same times.
    let mut lists: Vec<_> = tracks.map(Track::times).collect();
    lists.sort_by_key(|times| times.len());
    lists.dedup();
    let mut times = lists.concat();
    times.sort_by(f32::total_cmp);
    times.dedup_by(|later, earlier| *later - *earlier < SAME_TIME);
    times
}

/// How much the numbers of a channel near `value` may change by rounding alone, which is no reason for a key on every frame.
fn rounding(skeleton: &Skeleton, (joint, property): Channel, value: &[f32]) -> f32 {
    /// Of a quaternion's parts, and as a share of the skeleton's size.
    const UNSEEN: f32 = 2e-5;
    /// As a share of a number: a few of its last bits.
    const PRECISION: f32 = 1e-6;
    let largest = value.iter().fold(0.0, |most: f32, part| most.max(part.abs()));
    if property != Property::Translation {
        return UNSEEN * largest;
    }
    let parent_scale = skeleton.rest_model().or_identity(skeleton[joint].parent).matrix3.x_axis.length();
    let unseen = Some(UNSEEN * skeleton.bounds().size() / parent_scale).filter(|unseen| unseen.is_finite());
    unseen.unwrap_or(0.0).max(PRECISION * largest)
}

fn is_same(property: Property, [a, b]: [&[f32]; 2], near: f32) -> bool {
    let is_near = |sign: f32| a.iter().zip(b).all(|(a, b)| (a - sign * b).abs() <= near);
    is_near(1.0) || property == Property::Rotation && is_near(-1.0)
}

/// Everything in `skeleton` that can be animated.
#[doc(hidden)]
pub fn channels(skeleton: &Skeleton) -> impl Iterator<Item = (JointId, Property)> {
    let all = skeleton.nodes().flat_map(|joint| Property::ALL.map(|property| (joint, property)));
    all.filter(|&(joint, property)| property != Property::Morphs || !skeleton[joint].morphs.is_empty())
}

/// Some engines blend quaternions by component, and would spin between `q` and `-q`.
#[doc(hidden)]
pub fn keep_rotations_on_one_side(values: &mut [f32]) {
    for at in (4..values.len()).step_by(4) {
        if (0..4).map(|i| values[at + i] * values[at + i - 4]).sum::<f32>() < 0.0 {
            values[at..at + 4].iter_mut().for_each(|part| *part = -*part);
        }
    }
}
