//! Moving, copying, scaling, deleting and easing keys; trimming a clip and closing its loop.

use std::sync::Arc;

use glam::{Quat, Vec3, Vec4};

use easy_ext::ext;

use crate::clip::{Clip, Interpolation, Property, SAME_TIME, Track, interpolate, unit};
use crate::error::{Result, ensure};
use crate::keys::Easing;
use crate::keys::TrackEased;
use crate::keys::TrackReduce;
use crate::math::are_finite;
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

#[ext(TrackEdit)]
pub(crate) impl Track {
    fn keys(&self) -> Vec<Key> {
        self.times.iter().copied().zip(self.values.chunks(self.rows() * self.width()).map(<[f32]>::to_vec)).collect()
    }

    /// Of two keys at one time, the later in `keys` stays. Smooth curves stay smooth.
    fn set_keys(&mut self, keys: Vec<Key>) {
        let is_smooth = self.is_smooth();
        let mut keys: Vec<_> = keys.into_iter().enumerate().collect();
        keys.sort_by(|a, b| a.1.0.total_cmp(&b.1.0));
        keys.dedup_by(|later, kept| {
            let is_same = later.1.0 - kept.1.0 <= SAME_TIME;
            if is_same && later.0 > kept.0 {
                std::mem::swap(later, kept);
            }
            is_same
        });
        self.times = Arc::new(keys.iter().map(|(_, key)| key.0).collect());
        self.values = Arc::new(keys.into_iter().flat_map(|(_, key)| key.1).collect());
        if is_smooth && !self.times.is_empty() {
            self.ease(Interpolation::Cubic);
        }
    }

    /// A key that would leave the curve as it is.
    fn key_at(&self, seconds: f32) -> Key {
        let (width, next) = (self.width(), self.times.partition_point(|&time| time <= seconds));
        let (mut value, mut slope) = (vec![0.0; width], vec![0.0; width]);
        self.sample(seconds, &mut value);
        if self.interpolation != Interpolation::Cubic {
            return (seconds, value);
        }
        if (1..self.times.len()).contains(&next) {
            // The derivative of the Hermite curve.
            let (span, rows) = (self.times[next] - self.times[next - 1], &self.values[(3 * next - 2) * width..]);
            let t = (seconds - self.times[next - 1]) / span;
            for (part, slope) in slope.iter_mut().enumerate() {
                let [from, leaving, arriving, to] = [0, 1, 2, 3].map(|row| rows[row * width + part]);
                *slope = 6.0 * t * (1.0 - t) * (to - from) / span
                    + (3.0 * t * t - 4.0 * t + 1.0) * leaving
                    + (3.0 * t * t - 2.0 * t) * arriving;
            }
        }
        // Between keys a spline of quaternions leaves the unit sphere, and a key may not.
        if self.property == Property::Rotation {
            let length = Vec4::from_slice(&value).length();
            slope.iter_mut().filter(|_| length.is_normal()).for_each(|part| *part /= length);
            unit(&value).write_to_slice(&mut value);
        }
        (seconds, [&slope[..], &value, &slope].concat())
    }
}

#[ext(ClipEdit)]
pub(crate) impl Clip {
    /// Every track, with its joint. A foreign track has none.
    fn all_tracks_mut(&mut self) -> impl Iterator<Item = (Option<JointId>, &mut Track)> {
        let foreign = self.foreign.iter_mut().map(|foreign| (None, &mut foreign.track));
        self.tracks.iter_mut().map(|track| (Some(track.joint), track)).chain(foreign)
    }

    fn ensure_finite(&self) -> Result<()> {
        ensure!(
            self.all_tracks().all(|track| are_finite(&track.values)),
            "a key would leave the range of finite numbers"
        );
        Ok(())
    }

    /// Gives `change` the other keys and the chosen ones of each track that has any chosen.
    fn change_keys(&mut self, spans: &[Span], change: impl Fn(&mut Track, Vec<Key>, Vec<Key>)) -> Result<()> {
        let mut is_changed = false;
        for (joint, track) in self.all_tracks_mut() {
            let own = spans.iter().filter(|span| span.joint.is_none() || span.joint == joint);
            let mut own: Vec<_> = own.map(|span| (span.from - SAME_TIME, span.to + SAME_TIME)).collect();
            if own.is_empty() {
                continue;
            }
            // By start, each with the latest end so far, so that one search tells whether any holds a time.
            own.sort_by(|a, b| a.0.total_cmp(&b.0));
            (1..own.len()).for_each(|at| own[at].1 = own[at].1.max(own[at - 1].1));
            let is_chosen = |key: &Key| {
                own[..own.partition_point(|span| span.0 <= key.0)].last().is_some_and(|span| key.0 <= span.1)
            };
            let mut marked = track.clone();
            if !track.is_smooth() {
                marked.mark_tangents();
            }
            let (chosen, others): (Vec<_>, _) = marked.keys().into_iter().partition(is_chosen);
            if !chosen.is_empty() {
                change(track, others, chosen);
                track.resolve_tangents();
                is_changed = true;
            }
        }
        self.tracks.retain(|track| !track.times.is_empty());
        self.foreign.retain(|foreign| !foreign.track.times.is_empty());
        ensure!(is_changed, "there are no keys there");
        ensure!(self.all_tracks().next().is_some(), "a clip or a layer needs a key: delete all of it instead");
        let is_in_range = |time: &f32| (0.0..=LATEST_TIME).contains(time);
        ensure!(self.all_tracks().flat_map(Track::times).all(is_in_range), "keys must stay from 0 to {LATEST_TIME} s");
        self.ensure_finite()
    }

    /// Moves keys, or copies of them, to `scale` times their time plus `shift`. They replace any that they land on.
    fn retime(&mut self, spans: &[Span], scale: f32, shift: f32, is_copy: bool) -> Result<()> {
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

    fn delete_keys(&mut self, spans: &[Span]) -> Result<()> {
        self.change_keys(spans, |track, others, _| track.set_keys(others))
    }

    /// A glTF has one easing for all keys of a track, so this eases the whole of each that has a chosen key.
    fn ease(&mut self, spans: &[Span], easing: Interpolation) -> Result<()> {
        self.change_keys(spans, |track, _, _| track.ease(easing))
    }

    /// Eases the way from each chosen key to the next.
    fn ease_keys(&mut self, spans: &[Span], easing: Easing) -> Result<()> {
        self.change_keys(spans, |track, _, chosen| {
            track.ease_keys(&chosen.iter().map(|key| key.0).collect::<Vec<_>>(), easing)
        })
    }

    /// Takes the jitter out of the chosen keys. The first and the last of each joint's stay.
    fn smooth_keys(&mut self, spans: &[Span]) -> Result<()> {
        /// Each takes a key halfway to the line between its neighbours.
        const PASSES: usize = 3;
        self.change_keys(spans, |track, others, mut chosen| {
            let (width, skip, property) = (track.width(), track.rows() / 2 * track.width(), track.property);
            let mut between = vec![0.0; width];
            for _ in 0..PASSES {
                for (three, key) in chosen.clone().windows(3).zip(chosen.iter_mut().skip(1)) {
                    let [before, own, after] = [0, 1, 2].map(|at| &three[at].1[skip..][..width]);
                    interpolate(
                        property,
                        before,
                        after,
                        (three[1].0 - three[0].0) / (three[2].0 - three[0].0).max(SAME_TIME),
                        &mut between,
                    );
                    interpolate(property, own, &between, 0.5, &mut key.1[skip..][..width]);
                }
            }
            track.set_keys(others.into_iter().chain(chosen).collect());
        })
    }

    /// Drops chosen keys while no joint turns by more than `degrees` from what it did, or moves as far as that takes a
    /// point a quarter of the skeleton's size away.
    fn reduce_keys(&mut self, skeleton: &Skeleton, spans: &[Span], degrees: f32) -> Result<()> {
        crate::error::ensure_within("the allowed error in degrees", degrees, 0.0, 90.0)?;
        self.change_keys(spans, |track, others, mut chosen| {
            let mut part = track.clone();
            part.set_keys(chosen.clone());
            part.thin(skeleton, degrees.to_radians());
            chosen.retain(|key| part.key_near(key.0).is_some());
            track.set_keys(others.into_iter().chain(chosen).collect());
        })
    }

    /// Keeps what lies between two times, and moves it to start at 0.
    fn trim(&mut self, from: f32, to: f32) -> Result<()> {
        let to = to.min(self.seconds());
        ensure!(0.0 <= from && from < to - SAME_TIME, "the part to keep must start before it ends, within the clip");
        self.stride = self.ground_speed().map(|speed| speed * (to - from));
        self.retime_events(|time| (from..=to).contains(&time).then_some(time - from));
        if to - from < self.seconds() - SAME_TIME {
            self.loops = self.loops.and(Some(false));
        }
        for (_, track) in self.all_tracks_mut() {
            let inner = track.keys().into_iter().filter(|key| (from..=to).contains(&key.0));
            let keys =
                [track.key_at(from), track.key_at(to)].into_iter().chain(inner).map(|(time, rows)| (time - from, rows));
            // The cut ends keep their slopes, which smoothing would flatten.
            let easing = std::mem::replace(&mut track.interpolation, Interpolation::Linear);
            track.set_keys(keys.collect());
            track.interpolation = easing;
        }
        self.ensure_finite()
    }

    /// Makes the clip end at `end` in its first pose. Root motion is kept.
    fn close_loop(&mut self, skeleton: &Skeleton, end: f32) -> Result<()> {
        let end = end.max(self.seconds());
        ensure!(end > SAME_TIME && end <= LATEST_TIME, "move to the time at which the loop should end first");
        (self.stride, self.loops) = (self.ground_speed().map(|speed| speed * end), Some(true));
        for (_, track) in self.all_tracks_mut() {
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
        self.ensure_finite()
    }
}
