//! Dropping the keys that their neighbours already imply.

use std::sync::Arc;

use glam::Vec3;

use easy_ext::ext;

use crate::clip::{Clip, Interpolation, Property, Track, interpolate, unit};
use crate::keys::TrackEased;
use crate::math::rotation_vector;
use crate::skeleton::{JointId, Skeleton};

/// A longer span is halved. The worst key of a long, repeating take is near one end, and splitting there takes quadratic time.
const MAX_SEARCHED_KEYS: usize = 256;

#[ext(ClipReduce)]
pub(crate) impl Clip {
    /// Drops linear rotation and translation keys while no point of the figure strays more than
    /// `error` from where it was. `reach` gives the farthest that a point lies from a joint
    /// which carries it. Both are in model units.
    fn reduce(&mut self, skeleton: &Skeleton, error: f32, reach: impl Fn(JointId) -> f32) {
        let is_reducible = |track: &Track| {
            track.interpolation == Interpolation::Linear
                && track.times.len() > 2
                && matches!(track.property, Property::Rotation | Property::Translation)
        };
        // Errors add up along a chain, so the tracks of the longest chain share the allowance.
        let mut depths = vec![0u32; skeleton.len()];
        self.tracks.iter().filter(|track| is_reducible(track)).for_each(|track| depths[track.joint.index()] += 1);
        for node in skeleton.nodes() {
            depths[node.index()] += skeleton[node].parent.map_or(0, |parent| depths[parent.index()]);
        }
        let share = error / depths.into_iter().max().unwrap_or(1).max(1) as f32;
        for track in self.tracks.iter_mut().filter(|track| is_reducible(track)) {
            let (above, property) = (skeleton.rest_model().or_identity(skeleton[track.joint].parent), track.property);
            let reach = reach(track.joint);
            keep_needed(track, share, |a, b| match property {
                Property::Rotation => reach * angle_between(a, b),
                _ => above.transform_vector3(Vec3::from_slice(a) - Vec3::from_slice(b)).length(),
            });
        }
    }
}

#[ext(TrackReduce)]
pub(crate) impl Track {
    /// Drops keys of a linear rotation track that are within `radians` of the arc between those that stay.
    fn thin_rotation(&mut self, radians: f32) {
        keep_needed(self, radians, angle_between);
    }
    /// Drops keys that are within `radians` of the line between those that stay. It is left linear.
    fn thin(&mut self, skeleton: &Skeleton, radians: f32) {
        /// A move counts as the turn of a lever this share of the skeleton's size.
        const LEVER: f32 = 0.25;
        self.ease(Interpolation::Linear);
        let (property, node) = (self.property, skeleton.nodes().nth(self.joint.index()));
        let above = skeleton.rest_model().or_identity(node.and_then(|node| skeleton[node].parent));
        let lever = LEVER * skeleton.bounds().size() / above.matrix3.x_axis.length();
        if self.times.len() > 2 {
            keep_needed(self, radians, |a, b| match property {
                Property::Rotation => angle_between(a, b),
                Property::Translation => Vec3::from_slice(a).distance(Vec3::from_slice(b)) / lever,
                _ => a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max),
            });
        }
    }
}

fn angle_between(a: &[f32], b: &[f32]) -> f32 {
    rotation_vector(unit(a) * unit(b).inverse()).length()
}

/// Douglas–Peucker: keeps the worst key of a span until none is more than `allowed` away.
fn keep_needed(track: &mut Track, allowed: f32, apart: impl Fn(&[f32], &[f32]) -> f32) {
    let (last, times) = (track.times.len() - 1, &track.times);
    let (mut kept, mut spans, mut guess) = (vec![0, last], vec![(0, last)], vec![0.0; track.width()]);
    while let Some((from, to)) = spans.pop() {
        let mut errors = (from + 1..to).map(|key| {
            let t = (times[key] - times[from]) / (times[to] - times[from]).max(f32::MIN_POSITIVE);
            interpolate(track.property, track.value(from), track.value(to), t, &mut guess);
            (apart(&guess, track.value(key)), key)
        });
        let needed = match to - from > MAX_SEARCHED_KEYS {
            true => errors.any(|error| error.0 > allowed).then_some(from.midpoint(to)),
            false => errors.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|worst| worst.0 > allowed).map(|worst| worst.1),
        };
        if let Some(key) = needed {
            kept.push(key);
            spans.extend([(from, key), (key, to)]);
        }
    }
    kept.sort_unstable();
    track.values = Arc::new(kept.iter().flat_map(|&key| track.value(key)).copied().collect());
    track.times = Arc::new(kept.iter().map(|&key| track.times[key]).collect());
}
