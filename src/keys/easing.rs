//! Smooth curves, whose tangents pass through the keys with no overshoot and start and end at rest; and each key's own easing.

use std::ops::Range;
use std::sync::Arc;

use easy_ext::ext;

use crate::clip::{Interpolation, Property, SAME_TIME, Track};

/// A held key is repeated this many seconds before the next, since a spline cannot jump.
const HOLD_GAP: f32 = 0.002;
/// While keys move, these stand for a tangent that is smooth and one that is straight, to be worked out afresh.
const SMOOTH: f32 = f32::NAN;
const STRAIGHT: f32 = f32::INFINITY;

/// How the motion goes from one key to the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Easing {
    Hold,
    Linear,
    /// It flows through both keys.
    Smooth,
    /// It starts from rest and arrives at full speed, as a strike does.
    In,
    Out,
    InOut,
}

#[ext(TrackEased)]
pub(crate) impl Track {
    /// Of the straight line from a key to the one before (side 0) or after (side 1). It is 0 past an end.
    fn slope(&self, key: usize, side: usize, part: usize) -> f32 {
        let Some(from) = (key + side).checked_sub(1).filter(|from| from + 1 < self.times.len()) else { return 0.0 };
        let is_flipped = self.property == Property::Rotation
            && crate::clip::unit(self.value(from)).dot(crate::clip::unit(self.value(from + 1))) < 0.0;
        let near = |other: usize| self.value(other)[part] * if is_flipped && other != key { -1.0 } else { 1.0 };
        (near(from + 1) - near(from)) / (self.times[from + 1] - self.times[from]).max(SAME_TIME)
    }

    /// The curve's slope on that side of a key.
    fn tangent(&self, key: usize, side: usize, part: usize) -> f32 {
        match self.interpolation {
            Interpolation::Cubic => self.values[(3 * key + 2 * side) * self.width() + part],
            Interpolation::Linear => self.slope(key, side, part),
            Interpolation::Step => 0.0,
        }
    }

    fn set_tangent(&mut self, key: usize, side: usize, tangent: impl Fn(&Self, usize) -> f32) {
        let width = self.width();
        for part in 0..width {
            let value = tangent(self, part);
            Arc::make_mut(&mut self.values)[(3 * key + 2 * side) * width + part] = value;
        }
    }

    /// Repeats a key just before the next.
    fn hold(&mut self, key: usize) {
        let end = self.times[key + 1] - HOLD_GAP;
        if end > self.times[key] + HOLD_GAP {
            let held = self.value(key).to_vec();
            self.set_key(end, &held);
            self.set_tangent(key + 2, 0, |_, _| 0.0);
        }
        self.set_tangent(key, 1, |_, _| 0.0);
    }

    /// The same shape as a spline, in which each key can have tangents of its own.
    fn make_spline(&mut self) {
        let was = self.interpolation;
        self.ease(Interpolation::Cubic);
        for (key, side) in (0..self.times.len()).flat_map(|key| [(key, 0), (key, 1)]) {
            self.set_tangent(key, side, |track, part| {
                track.slope(key, side, part) * f32::from(was == Interpolation::Linear)
            });
        }
        (0..self.times.len() - 1).rev().filter(|_| was == Interpolation::Step).for_each(|key| self.hold(key));
    }

    /// Eases the way on from each key at these times.
    fn ease_keys(&mut self, times: &[f32], easing: Easing) {
        if self.interpolation != Interpolation::Cubic {
            self.make_spline();
        }
        for &time in times.iter().rev() {
            let Some(key) = self.key_near(time).filter(|key| key + 1 < self.times.len()) else { continue };
            // In multiples of the straight slope, as it leaves and as it arrives.
            let gains = match easing {
                Easing::Hold => {
                    self.hold(key);
                    continue;
                }
                Easing::Smooth => None,
                Easing::Linear => Some([1.0, 1.0]),
                Easing::In => Some([0.0, 2.5]),
                Easing::Out => Some([2.5, 0.0]),
                Easing::InOut => Some([0.0, 0.0]),
            };
            for (end, side) in [(0, 1), (1, 0)] {
                self.set_tangent(key + end, side, |track, part| {
                    gains.map_or_else(
                        || track.smooth_tangent(key + end, part),
                        |gains| gains[end] * track.slope(key + end, side, part),
                    )
                });
            }
        }
    }

    /// Replaces each smooth or straight tangent of a spline with a mark, for [`resolve_tangents`](Self::resolve_tangents).
    fn mark_tangents(&mut self) {
        let (old, count) = (self.clone(), self.times.len() * usize::from(self.interpolation == Interpolation::Cubic));
        for (key, side) in (0..count).flat_map(|key| [(key, 0), (key, 1)]) {
            let is = |wanted: &dyn Fn(usize) -> f32| {
                (0..old.width()).all(|part| old.tangent(key, side, part) == wanted(part))
            };
            let is_smooth = is(&|part| old.smooth_tangent(key, part));
            let mark = is_smooth.then_some(SMOOTH).or(is(&|part| old.slope(key, side, part)).then_some(STRAIGHT));
            mark.into_iter().for_each(|mark| self.set_tangent(key, side, |_, _| mark));
        }
    }

    fn resolve_tangents(&mut self) {
        let count = self.times.len() * usize::from(self.interpolation == Interpolation::Cubic);
        for (key, side) in (0..count).flat_map(|key| [(key, 0), (key, 1)]) {
            self.set_tangent(key, side, |track, part| match track.tangent(key, side, part) {
                own if own.is_nan() => track.smooth_tangent(key, part),
                own if own.is_infinite() => track.slope(key, side, part),
                own => own,
            });
        }
    }

    /// The harmonic mean of the slopes on either side of a key (Fritsch and Butland 1984), in units a second.
    fn smooth_tangent(&self, key: usize, part: usize) -> f32 {
        let slope = |from: usize| {
            (self.value(from + 1)[part] - self.value(from)[part])
                / (self.times[from + 1] - self.times[from]).max(SAME_TIME)
        };
        match (key > 0 && key + 1 < self.times.len()).then(|| (slope(key - 1), slope(key))) {
            Some((before, after)) if before * after > 0.0 => 2.0 * before * after / (before + after),
            _ => 0.0,
        }
    }

    /// Whether these keys have the tangents that [`ease`](Self::ease) gives, and not an artist's.
    fn is_smooth_at(&self, mut keys: Range<usize>) -> bool {
        let width = self.width();
        let is_smooth = |key: usize, part: usize| {
            [0, 2].iter().all(|row| self.values[(3 * key + row) * width + part] == self.smooth_tangent(key, part))
        };
        self.interpolation == Interpolation::Cubic && keys.all(|key| (0..width).all(|part| is_smooth(key, part)))
    }

    fn is_smooth(&self) -> bool {
        self.is_smooth_at(0..self.times.len())
    }

    fn smooth(&mut self, keys: Range<usize>) {
        let width = self.width();
        for (key, part) in keys.flat_map(|key| (0..width).map(move |part| (key, part))) {
            let tangent = self.smooth_tangent(key, part);
            let values = Arc::make_mut(&mut self.values);
            (values[3 * key * width + part], values[(3 * key + 2) * width + part]) = (tangent, tangent);
        }
    }

    fn ease(&mut self, easing: Interpolation) {
        let (width, count) = (self.width(), self.times.len());
        let mut values: Vec<f32> = (0..count).flat_map(|key| self.value(key)).copied().collect();
        if self.property == Property::Rotation {
            crate::clip::keep_rotations_on_one_side(&mut values);
        }
        if easing == Interpolation::Cubic {
            values = values.chunks(width).flat_map(|value| value.repeat(3)).collect();
        }
        (self.values, self.interpolation) = (Arc::new(values), easing);
        if easing == Interpolation::Cubic {
            self.smooth(0..count);
        }
    }

    /// Sets a key, and keeps the curve smooth there if it was. Only its neighbours are looked at.
    fn set_eased_key(&mut self, seconds: f32, value: &[f32]) {
        let key = self.times.partition_point(|&time| time < seconds - SAME_TIME);
        let around = |track: &Self| key.saturating_sub(1)..track.times.len().min(key + 2);
        let was_smooth = self.is_smooth_at(around(self));
        self.set_key(seconds, value);
        if was_smooth {
            self.smooth(around(self));
        }
    }
}
