//! Moving, copying, scaling, deleting and easing keys; trimming a clip and closing its loop.

use glam::{Quat, Vec3};

use super::track::unit;
use super::{Clip, Interpolation, Property, SAME_TIME, Track};
use crate::error::{Result, ensure};
use crate::math::geometry::smoothstep;
use crate::skeleton::{JointId, Skeleton};

/// The latest time that a key can have, in seconds.
pub(crate) const LATEST_TIME: f32 = 3600.0;
/// A loop is closed over this share of its length.
const LOOP_BLEND: f32 = 0.3;
/// A joint that ends this share of the skeleton's size from its start is travelling, and goes on.
const TRAVEL: f32 = 0.2;

/// The keys of one joint, or of all, between two times in seconds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Span {
    pub joint: Option<JointId>,
    pub from: f32,
    pub to: f32,
}

impl Span {
    pub fn holds(&self, joint: JointId, time: f32) -> bool {
        self.joint.is_none_or(|own| own == joint) && self.from - SAME_TIME <= time && time <= self.to + SAME_TIME
    }
}

/// A time, and its rows of numbers.
type Key = (f32, Vec<f32>);

impl Track {
    fn keys(&self) -> Vec<Key> {
        self.times.iter().copied().zip(self.values.chunks(self.rows() * self.width()).map(<[f32]>::to_vec)).collect()
    }

    /// Of two keys at one time, the later in `keys` stays. Smooth curves stay smooth.
    fn set_keys(&mut self, mut keys: Vec<Key>) {
        let is_smooth = self.is_smooth();
        keys.reverse();
        let mut kept = Vec::<Key>::new();
        for key in keys {
            let at = kept.partition_point(|other| other.0 > key.0 + SAME_TIME);
            if kept.get(at).is_none_or(|other| other.0 < key.0 - SAME_TIME) {
                kept.insert(at, key);
            }
        }
        self.times = kept.iter().rev().map(|key| key.0).collect();
        self.values = kept.into_iter().rev().flat_map(|key| key.1).collect();
        if is_smooth && !self.times.is_empty() {
            self.ease(Interpolation::Cubic);
        }
    }

    /// Whether its tangents are those that [`ease`](Self::ease) gives, and not an artist's.
    pub(super) fn is_smooth(&self) -> bool {
        self.interpolation == Interpolation::Cubic && {
            let mut eased = self.clone();
            eased.ease(Interpolation::Cubic);
            eased == *self
        }
    }

    /// Cubic curves pass through the keys with no overshoot, and start and end at rest.
    pub(super) fn ease(&mut self, easing: Interpolation) {
        let (width, count) = (self.width(), self.times.len());
        let mut values: Vec<f32> = (0..count).flat_map(|key| self.value(key)).copied().collect();
        if self.property == Property::Rotation {
            super::keep_rotations_on_one_side(&mut values);
        }
        let slope = |key: usize, part: usize| {
            let rise = values[(key + 1) * width + part] - values[key * width + part];
            rise / (self.times[key + 1] - self.times[key]).max(SAME_TIME)
        };
        // The harmonic mean of the slopes on either side (Fritsch and Butland 1984).
        let tangent =
            |key: usize, part| match (key > 0 && key + 1 < count).then(|| (slope(key - 1, part), slope(key, part))) {
                Some((before, after)) if before * after > 0.0 => 2.0 * before * after / (before + after),
                _ => 0.0,
            };
        let rows = |key: usize| {
            let tangents = || (0..width).map(move |part| tangent(key, part));
            tangents().chain(values[key * width..][..width].iter().copied()).chain(tangents()).collect::<Vec<_>>()
        };
        self.values = if easing == Interpolation::Cubic { (0..count).flat_map(rows).collect() } else { values.clone() };
        self.interpolation = easing;
    }

    /// A key that would leave the curve as it is.
    fn key_at(&self, seconds: f32) -> Key {
        const SLIVER: f32 = 1e-3;
        let [before, value, after] = [-SLIVER, 0.0, SLIVER].map(|offset| {
            let mut value = vec![0.0; self.width()];
            self.sample(seconds + offset, &mut value);
            value
        });
        let slope = |from: &[f32], to: &[f32]| from.iter().zip(to).map(|(a, b)| (b - a) / SLIVER).collect();
        match self.interpolation {
            Interpolation::Cubic => (seconds, [slope(&before, &value), value.clone(), slope(&value, &after)].concat()),
            _ => (seconds, value),
        }
    }
}

impl Clip {
    /// Gives `change` the other keys and the chosen ones of each track that has any chosen.
    fn change_keys(&mut self, spans: &[Span], change: impl Fn(&mut Track, Vec<Key>, Vec<Key>)) -> Result<()> {
        let mut is_changed = false;
        for track in &mut self.tracks {
            let own: Vec<_> = spans.iter().filter(|span| span.joint.is_none_or(|joint| joint == track.joint)).collect();
            let is_chosen = |key: &Key| own.iter().any(|span| span.holds(track.joint, key.0));
            let (chosen, others): (Vec<_>, _) = track.keys().into_iter().partition(is_chosen);
            if !chosen.is_empty() {
                change(track, others, chosen);
                is_changed = true;
            }
        }
        self.tracks.retain(|track| !track.times.is_empty());
        ensure!(is_changed, "there are no keys there");
        ensure!(!self.tracks.is_empty(), "a clip needs a key: delete the clip instead");
        let is_in_range = |time: &f32| (0.0..=LATEST_TIME).contains(time);
        ensure!(
            self.tracks.iter().flat_map(|track| &track.times).all(is_in_range),
            "keys must stay from 0 to {LATEST_TIME} s"
        );
        Ok(())
    }

    /// Moves keys, or copies of them, to `scale` times their time plus `shift`. They replace any that they land on.
    pub(crate) fn retime(&mut self, spans: &[Span], scale: f32, shift: f32, is_copy: bool) -> Result<()> {
        ensure!(
            (1e-3..=1e3).contains(&scale.abs()) && shift.is_finite(),
            "the scale must be from 0.001 to 1000, or minus that"
        );
        self.change_keys(spans, |track, others, chosen| {
            let (width, is_cubic) = (track.width(), track.rows() == 3);
            let moved = |(time, mut rows): Key| {
                if is_cubic {
                    let (arriving, leaving) = rows.split_at_mut(2 * width);
                    arriving[..width].iter_mut().chain(&mut *leaving).for_each(|slope| *slope /= scale);
                    if scale < 0.0 {
                        arriving[..width].swap_with_slice(leaving);
                    }
                }
                let time = time * scale + shift;
                (if time.abs() < SAME_TIME { 0.0 } else { time }, rows)
            };
            let staying = if is_copy { track.keys() } else { others };
            track.set_keys(staying.into_iter().chain(chosen.into_iter().map(moved)).collect());
        })
    }

    pub(crate) fn delete_keys(&mut self, spans: &[Span]) -> Result<()> {
        self.change_keys(spans, |track, others, _| track.set_keys(others))
    }

    /// A glTF has one easing for all keys of a track, so this eases the whole of each that has a chosen key.
    pub(crate) fn ease(&mut self, spans: &[Span], easing: Interpolation) -> Result<()> {
        self.change_keys(spans, |track, _, _| track.ease(easing))
    }

    /// Keeps what lies between two times, and moves it to start at 0.
    pub(crate) fn trim(&mut self, from: f32, to: f32) -> Result<()> {
        let to = to.min(self.seconds());
        ensure!(0.0 <= from && from < to - SAME_TIME, "the part to keep must start before it ends, within the clip");
        for track in &mut self.tracks {
            let inner = track.keys().into_iter().filter(|key| (from..=to).contains(&key.0));
            let keys =
                [track.key_at(from), track.key_at(to)].into_iter().chain(inner).map(|(time, rows)| (time - from, rows));
            // The cut ends keep their slopes, which smoothing would flatten.
            let easing = std::mem::replace(&mut track.interpolation, Interpolation::Linear);
            track.set_keys(keys.collect());
            track.interpolation = easing;
        }
        Ok(())
    }

    /// Makes the clip end at `end` in its first pose. Root motion is kept.
    pub(crate) fn close_loop(&mut self, skeleton: &Skeleton, end: f32) -> Result<()> {
        let end = end.max(self.seconds());
        ensure!(end > SAME_TIME && end <= LATEST_TIME, "move to the time at which the loop should end first");
        for track in &mut self.tracks {
            let (width, skip) = (track.width(), track.rows() / 2 * track.width());
            let mut keys: Vec<_> = [track.key_at(0.0), track.key_at(end)].into_iter().chain(track.keys()).collect();
            let [mut first, last] = [0, 1].map(|key| keys[key].1[skip..][..width].to_vec());
            if track.property == Property::Translation {
                let above = skeleton.rest_model().or_identity(skeleton[track.joint].parent);
                let travel = above.transform_vector3(Vec3::from_slice(&last) - Vec3::from_slice(&first)).with_y(0.0);
                if travel.length() > TRAVEL * skeleton.bounds().size() {
                    let onward = Vec3::from_slice(&first) + crate::math::safe_inverse(&above).transform_vector3(travel);
                    onward.write_to_slice(&mut first);
                }
            }
            for (time, rows) in &mut keys {
                let (share, value) = (smoothstep(1.0 - (end - *time) / (LOOP_BLEND * end)), &mut rows[skip..][..width]);
                if share > 0.0 && track.property == Property::Rotation {
                    (Quat::IDENTITY.slerp(unit(&first) * unit(&last).inverse(), share) * unit(value))
                        .write_to_slice(value);
                } else if share > 0.0 {
                    (0..width).for_each(|part| value[part] += (first[part] - last[part]) * share);
                }
            }
            track.set_keys(keys);
        }
        Ok(())
    }
}
