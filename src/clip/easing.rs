//! Smooth curves: tangents that pass through the keys with no overshoot, and start and end at rest.

use std::ops::Range;
use std::sync::Arc;

use super::{Interpolation, Property, SAME_TIME, Track};

impl Track {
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

    pub(super) fn is_smooth(&self) -> bool {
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

    pub(crate) fn ease(&mut self, easing: Interpolation) {
        let (width, count) = (self.width(), self.times.len());
        let mut values: Vec<f32> = (0..count).flat_map(|key| self.value(key)).copied().collect();
        if self.property == Property::Rotation {
            super::keep_rotations_on_one_side(&mut values);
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
    pub(super) fn set_eased_key(&mut self, seconds: f32, value: &[f32]) {
        let key = self.times.partition_point(|&time| time < seconds - SAME_TIME);
        let around = |track: &Self| key.saturating_sub(1)..track.times.len().min(key + 2);
        let was_smooth = self.is_smooth_at(around(self));
        self.set_key(seconds, value);
        if was_smooth {
            self.smooth(around(self));
        }
    }
}
