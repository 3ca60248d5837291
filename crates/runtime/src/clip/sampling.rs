//! Sampling a clip's tracks into a pose. The usual kind, linear between two keys, is made quick: rotations go eight at a time.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::track::{Interpolation, Property, Track, unit};
use crate::math::Transform;
use crate::math::lanes::{InLanes, Mask, Quad, Quaternion, Vector, WIDTH, Wide};
use crate::skeleton::{Pose, Skeleton};

/// The series below holds, to 1e-6, for keys whose cosine is this near to 1.
const NEAR: f32 = 0.02;
/// Its result counts as of unit length if the square of that is this near to 1.
const UNIT: f32 = 4e-6;

pub(super) struct Sampling<'a> {
    pub tracks: &'a [Track],
    pub skeleton: &'a Skeleton,
    pub seconds: f32,
    pub pose: &'a mut Pose,
}

/// So many rotations are listed before any is worked out. Lanes that are loaded straight after being written one by one stall.
const LISTED: usize = 4 * WIDTH;

/// Rotations that wait to be worked out.
struct Arcs<'a> {
    joints: [u32; LISTED],
    /// The two keys, and the share of the way from one to the other.
    ends: [&'a [f32; 8]; LISTED],
    shares: [f32; LISTED],
}

/// The key before a time, and the share of the way from there to the next.
#[derive(Clone, Copy)]
struct Span {
    key: usize,
    share: f32,
}

impl Span {
    #[inline(never)]
    fn around(times: &[f32], seconds: f32) -> Option<Self> {
        let key = times.partition_point(|&time| time <= seconds).checked_sub(1)?;
        let &[from, to] = times[key..].first_chunk()?;
        Some(Self { key, share: (seconds - from) / (to - from) })
    }
}

impl InLanes for Sampling<'_> {
    #[inline(always)]
    fn run_with<R: Wide>(self, zero: R) {
        let Self { tracks, skeleton, seconds, pose } = self;
        let still = &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0];
        let (mut arcs, mut count) = (Arcs { joints: [0; LISTED], ends: [still; LISTED], shares: [0.0; LISTED] }, 0);
        // Most tracks of a clip share one list of times, and so one span.
        let (mut times, mut span) = (std::ptr::null(), Span { key: 0, share: 0.0 });
        for track in tracks {
            if Arc::as_ptr(&track.times) != times {
                let Some(own) = Span::around(&track.times, seconds) else {
                    track.apply(skeleton, seconds, pose);
                    continue;
                };
                (times, span) = (Arc::as_ptr(&track.times), own);
            }
            if (track.property, track.interpolation) != (Property::Rotation, Interpolation::Linear) {
                apply_alone(track, span, skeleton, seconds, pose);
                continue;
            }
            let (at, ends) = (count % LISTED, track.values[4 * span.key..].first_chunk().unwrap_or(still));
            (arcs.joints[at], arcs.ends[at], arcs.shares[at], count) =
                (track.joint.index() as u32, ends, span.share, at + 1);
            if count == LISTED {
                arcs.write(zero, std::mem::take(&mut count), &mut pose.locals);
            }
        }
        arcs.write(zero, count, &mut pose.locals);
    }
}

/// Any track but a linear rotation.
#[inline(never)]
fn apply_alone(track: &Track, Span { key, share }: Span, skeleton: &Skeleton, seconds: f32, pose: &mut Pose) {
    let between = || {
        let keys = &track.values[3 * key..][..6];
        Vec3::from_slice(keys).lerp(Vec3::from_slice(&keys[3..]), share)
    };
    match (track.property, track.interpolation) {
        (Property::Translation, Interpolation::Linear) => pose[track.joint].translation = between(),
        (Property::Scale, Interpolation::Linear) => pose[track.joint].scale = between(),
        _ => track.apply(skeleton, seconds, pose),
    }
}

impl Arcs<'_> {
    /// For near rotations, as keys nearly always are, the weights of the arc are a short series in the cosine (Eberly 2011).
    #[inline(always)]
    fn write<R: Wide>(&self, zero: R, count: usize, locals: &mut [Transform]) {
        for first in (0..count.min(LISTED)).step_by(WIDTH) {
            let (ends, mut share) = (&self.ends.as_chunks().0[first / WIDTH], zero);
            let (from, to) = (gather(zero, ends, 0), gather(zero, ends, 1));
            share.lanes_mut().copy_from_slice(&self.shares[first..first + WIDTH]);
            let off = from.dot(to) - 1.0;
            let (early, late) = (weight(-share + 1.0, off), weight(share, off));
            let (axis, w) = ((from.axis * early).plus(to.axis, late), to.w.mul_add(late, from.w * early));
            let rotations = R::quads([axis.x, axis.y, axis.z, w]);
            let joints = &self.joints.as_chunks::<WIDTH>().0[first / WIDTH];
            if first + WIDTH <= count {
                set_rotations(joints, rotations, locals);
            } else {
                set_rotations(&joints[..count - first], rotations, locals);
            }
            let error = axis.dot_plus(axis, w.mul_add(w, zero.with(-1.0)));
            let is_good = off.is_above(-NEAR) & zero.with(UNIT * UNIT).exceeds(error * error);
            if (!is_good).any() {
                self.mend(first..count, zero.with(1.0).or(is_good, zero).lanes(), locals);
            }
        }
    }

    /// Keys that are far apart, or not of unit length, take the slow way.
    #[inline(never)]
    fn mend(&self, listed: std::ops::Range<usize>, are_good: &[f32], locals: &mut [Transform]) {
        for (at, _) in listed.zip(are_good).filter(|pair| *pair.1 == 0.0) {
            let (from, to) = self.ends[at].split_at(4);
            locals[self.joints[at] as usize].rotation = unit(from).slerp(unit(to), self.shares[at]).normalize();
        }
    }
}

#[inline(always)]
fn set_rotations(joints: &[u32], rotations: [Quad; WIDTH], locals: &mut [Transform]) {
    for (&joint, rotation) in joints.iter().zip(rotations) {
        locals[joint as usize].rotation = Quat::from_vec4(rotation);
    }
}

#[inline(always)]
fn gather<R: Wide>(zero: R, ends: &[&[f32; 8]; WIDTH], end: usize) -> Quaternion<R> {
    let [x, y, z, w] = zero.columns(&ends.map(|own| Quad::from_slice(&own[4 * end..])));
    Quaternion { axis: Vector::new(x, y, z), w }
}

/// sin(share · θ) / sin θ, where cos θ = 1 + `off`.
#[inline(always)]
fn weight<R: Wide>(share: R, off: R) -> R {
    let square = share * share;
    let series = ((square - 4.0) * (1.0 / 30.0)).mul_add(off, off.with(1.0 / 3.0));
    (share * (square - 1.0) * off).mul_add(series, share)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::skeleton::{Joint, JointId};

    #[test]
    fn it_agrees_with_each_track_sampled_alone() {
        let mut random = fastrand::Rng::with_seed(1);
        let skeleton =
            Skeleton::new((0..45).map(|at| Joint::new(at.to_string(), None, Transform::IDENTITY)).collect()).unwrap();
        let mut track = |joint: JointId, property: Property| {
            let times = if random.bool() { vec![0.0, 0.5, 1.0] } else { vec![0.2, 0.3 + random.f32(), 1.4] };
            // Some keys are far apart, and some not of unit length.
            let (spread, length) = ([0.1, 0.1, 6.0][random.usize(..3)], [1.0, 1.0, -1.1][random.usize(..3)]);
            let mut key = || Vec3::from([0; 3].map(|_| spread * random.f32()));
            let values = match property {
                Property::Rotation => [0; 3].map(|_| (Quat::from_scaled_axis(key()) * length).to_array()).concat(),
                _ => [0; 3].map(|_| key().to_array()).concat(),
            };
            let interpolation = if random.u8(..8) == 0 { Interpolation::Step } else { Interpolation::Linear };
            Track::new(&skeleton, (joint, property), interpolation, times, values).unwrap()
        };
        let properties = [Property::Rotation, Property::Translation, Property::Scale];
        let tracks = skeleton.nodes().flat_map(|joint| properties.map(|own| track(joint, own))).collect();
        let mut clip = crate::clip::Clip { tracks, ..Default::default() };
        clip.share_times();
        let tracks = clip.tracks;
        for seconds in [-1.0, 0.0, 0.1, 0.25, 0.5, 0.9, 1.0, 2.0] {
            let (mut pose, mut plain) = (skeleton.rest().clone(), skeleton.rest().clone());
            Sampling { tracks: &tracks, skeleton: &skeleton, seconds, pose: &mut pose }.run();
            tracks.iter().for_each(|track| track.apply(&skeleton, seconds, &mut plain));
            for (own, plain) in pose.locals.iter().zip(&plain.locals) {
                assert!(own.to_affine().abs_diff_eq(plain.to_affine(), 2e-5), "{own:?} and {plain:?} at {seconds} s");
            }
        }
    }
}
