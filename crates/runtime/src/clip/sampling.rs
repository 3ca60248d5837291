//! Sampling a clip's tracks into a pose. The usual kind, linear between two keys, is made quick: rotations go eight at a time.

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

/// Two keys in a row, their times, and the share of the way from one to the other.
#[derive(Clone, Copy)]
struct Span {
    key: usize,
    times: [f32; 2],
    share: f32,
}

impl Span {
    #[inline(never)]
    fn around(times: &[f32], seconds: f32) -> Option<Self> {
        let key = times.partition_point(|&time| time <= seconds).checked_sub(1)?;
        let &times @ [from, to] = times[key..].first_chunk()?;
        Some(Self { key, times, share: (seconds - from) / (to - from) })
    }

    /// Most tracks of a clip share their times, so one's span is usually the next one's too.
    #[inline(always)]
    fn is_in(&self, times: &[f32]) -> bool {
        let bits = |[from, to]: [f32; 2]| u64::from(from.to_bits()) | u64::from(to.to_bits()) << 32;
        times.get(self.key..self.key + 2).is_some_and(|own| bits([own[0], own[1]]) == bits(self.times))
    }
}

impl InLanes for Sampling<'_> {
    #[inline(always)]
    fn run_with<R: Wide>(self, zero: R) {
        let Self { tracks, skeleton, seconds, pose } = self;
        let still = &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0];
        let (mut arcs, mut count) = (Arcs { joints: [0; LISTED], ends: [still; LISTED], shares: [0.0; LISTED] }, 0);
        let mut span = Span { key: 0, times: [f32::NAN; 2], share: 0.0 };
        for track in tracks {
            let is_linear = track.interpolation == Interpolation::Linear;
            if !(is_linear && span.is_in(&track.times)) {
                let Some(own) = Span::around(&track.times, seconds).filter(|_| is_linear) else {
                    track.apply(skeleton, seconds, pose);
                    continue;
                };
                span = own;
            }
            let (Span { key, share, .. }, joint) = (span, track.joint.index());
            let between = || {
                let keys = &track.values[3 * key..][..6];
                Vec3::from_slice(keys).lerp(Vec3::from_slice(&keys[3..]), share)
            };
            if track.property == Property::Rotation
                && let Some(ends) =
                    track.values.as_chunks::<4>().0.get(key..key + 2).and_then(|own| own.as_flattened().first_chunk())
            {
                let at = count % LISTED;
                (arcs.joints[at], arcs.ends[at], arcs.shares[at], count) = (joint as u32, ends, share, at + 1);
                if count == LISTED {
                    arcs.write(zero, std::mem::take(&mut count), &mut pose.locals);
                }
            } else if track.property == Property::Translation {
                pose.locals[joint].translation = between();
            } else if track.property == Property::Scale {
                pose.locals[joint].scale = between();
            } else {
                track.apply(skeleton, seconds, pose);
            }
        }
        arcs.write(zero, count, &mut pose.locals);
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
            for (lane, rotation) in rotations.into_iter().enumerate() {
                if first + lane < count {
                    locals[self.joints[first + lane] as usize].rotation = Quat::from_vec4(rotation);
                }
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
        let tracks: Vec<_> = skeleton.nodes().flat_map(|joint| properties.map(|own| track(joint, own))).collect();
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
