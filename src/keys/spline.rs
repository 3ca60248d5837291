//! Rotation splines as linear keys. Godot's and Blender's importers ignore the tangents of such a spline.

use easy_ext::ext;

use crate::clip::{Clip, Interpolation, Property, Track, unit};
use crate::keys::TrackReduce;

/// A spline is sampled so many times a second, and then keeps the keys that it needs to stay within the angle.
const SAMPLES_A_SECOND: f32 = 60.0;
const MAX_ERROR_RADIANS: f32 = 1e-3;
/// However far apart two keys are, the curve between them gets no more samples than this.
const MAX_SAMPLES_A_SPAN: f32 = 120.0;

#[ext(TrackSplines)]
pub(crate) impl Track {
    fn is_rotation_spline(&self) -> bool {
        self.property == Property::Rotation && self.interpolation == Interpolation::Cubic && self.times.len() > 1
    }

    fn linearised(&self) -> Self {
        let span = |pair: &[f32]| {
            let (from, length) = (pair[0], pair[1] - pair[0]);
            let count = (length * SAMPLES_A_SECOND).ceil().clamp(1.0, MAX_SAMPLES_A_SPAN);
            (0..count as usize).map(move |sample| from + length * sample as f32 / count)
        };
        let times: Vec<_> = self.times.windows(2).flat_map(span).chain(self.times.last().copied()).collect();
        let value = |&time: &f32| {
            let mut parts = [0.0; 4];
            self.sample(time, &mut parts);
            unit(&parts).to_array()
        };
        let values = times.iter().flat_map(value).collect();
        let mut track = Self::unchecked((self.joint, self.property), Interpolation::Linear, times, values);
        track.thin_rotation(MAX_ERROR_RADIANS);
        track
    }
}

#[ext(ClipSplines)]
pub(crate) impl Clip {
    /// Replaces each rotation spline that `is_chosen` with linear keys along the same curve.
    fn linearise_splines(&mut self, is_chosen: impl Fn(&Track) -> bool) {
        for track in self.tracks.iter_mut().filter(|track| track.is_rotation_spline() && is_chosen(track)) {
            *track = track.linearised();
        }
    }
}
