//! The keys of one property of one joint.

use std::sync::Arc;

use glam::{Quat, Vec3, Vec4};

use crate::error::{Result, ensure};
use crate::math::are_finite;
use crate::skeleton::{JointId, Pose, Skeleton};

/// Keys closer than this, in seconds, are the same key.
pub const SAME_TIME: f32 = 1e-4;

/// What a track animates.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub enum Property {
    /// Three numbers a key.
    Translation,
    /// Four numbers a key.
    Rotation,
    /// Three numbers a key.
    Scale,
    /// A number for each of the node's morph targets.
    Morphs,
}

impl Property {
    #[doc(hidden)]
    pub const ALL: [Self; 4] = [Self::Translation, Self::Rotation, Self::Scale, Self::Morphs];

    /// This property of `joint` in `pose`.
    #[doc(hidden)]
    pub fn read<'a>(self, skeleton: &Skeleton, pose: &'a Pose, joint: JointId) -> &'a [f32] {
        match self {
            Self::Translation => pose[joint].translation.as_ref(),
            Self::Rotation => pose[joint].rotation.as_ref(),
            Self::Scale => pose[joint].scale.as_ref(),
            Self::Morphs => &pose.morphs[skeleton.morph_range(joint)],
        }
    }
}

/// How values between keys are found.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Interpolation {
    /// Each key holds until the next.
    Step,
    /// Straight lines, and arcs for rotations.
    Linear,
    /// Hermite curves. Each key is an in-tangent, a value and an out-tangent.
    Cubic,
}

/// The keys of one property of one joint, in order of time. There is at least one.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Track {
    #[doc(hidden)]
    pub joint: JointId,
    #[doc(hidden)]
    pub property: Property,
    #[doc(hidden)]
    pub interpolation: Interpolation,
    /// Copies of a track share these until one changes them, which keeps undo small.
    #[doc(hidden)]
    pub times: Arc<Vec<f32>>,
    #[doc(hidden)]
    pub values: Arc<Vec<f32>>,
}

impl Track {
    /// Checks that the keys are finite, in order, and of the right width for `joint`.
    pub fn new(
        skeleton: &Skeleton,
        (joint, property): (JointId, Property),
        interpolation: Interpolation,
        times: Vec<f32>,
        values: Vec<f32>,
    ) -> Result<Self> {
        let track = Self::unchecked((joint, property), interpolation, times, values);
        track.validate(skeleton).map(|()| track)
    }

    #[doc(hidden)]
    pub fn unchecked(
        (joint, property): (JointId, Property),
        interpolation: Interpolation,
        times: Vec<f32>,
        values: Vec<f32>,
    ) -> Self {
        Self { joint, property, interpolation, times: Arc::new(times), values: Arc::new(values) }
    }

    /// Whether the two have the same keys, whichever joint they are on.
    #[doc(hidden)]
    pub fn has_keys_of(&self, other: &Self) -> bool {
        let is_same = |a: &Arc<Vec<f32>>, b: &Arc<Vec<f32>>| Arc::ptr_eq(a, b) || a == b;
        self.interpolation == other.interpolation
            && is_same(&self.times, &other.times)
            && is_same(&self.values, &other.values)
    }

    /// The same curve as engines demand it: rotations of unit length, times that rise, and no spline of one key.
    #[doc(hidden)]
    pub fn canonical(&self) -> Self {
        /// Of a quaternion's squared length. The Khronos validator allows about a hundred times this.
        const UNIT_TOLERANCE: f32 = 1e-4;
        let mut track = self.clone();
        if self.times.len() == 1 && self.interpolation == Interpolation::Cubic {
            (track.values, track.interpolation) = (Arc::new(self.value(0).to_vec()), Interpolation::Linear);
        }
        let rows = track.rows();
        for key in 0..track.times.len() {
            if key > 0 && track.times[key] <= track.times[key - 1] {
                Arc::make_mut(&mut track.times)[key] = track.times[key - 1].next_up();
            }
            let is_off = |value: &[f32]| (Vec4::from_slice(value).length_squared() - 1.0).abs() > UNIT_TOLERANCE;
            if self.property == Property::Rotation && is_off(track.value(key)) {
                let (length, rotation) = (Vec4::from_slice(track.value(key)).length(), unit(track.value(key)));
                let numbers = &mut Arc::make_mut(&mut track.values)[4 * rows * key..][..4 * rows];
                numbers.iter_mut().filter(|_| length.is_normal()).for_each(|number| *number /= length);
                rotation.write_to_slice(&mut numbers[rows / 2 * 4..]);
            }
        }
        track
    }

    /// Whether it can be sampled into a pose of `skeleton`.
    pub(crate) fn fits(&self, skeleton: &Skeleton) -> bool {
        self.joint.index() < skeleton.len()
            && self.width() == self.property.read(skeleton, skeleton.rest(), self.joint).len()
    }

    #[doc(hidden)]
    pub fn validate(&self, skeleton: &Skeleton) -> Result<()> {
        ensure!(self.joint.index() < skeleton.len(), "the track's joint is not in the skeleton");
        ensure!(!self.times.is_empty(), "the track has no keys");
        ensure!(are_finite(&self.times) && are_finite(&self.values), "a key is not a finite number");
        ensure!(self.times.is_sorted(), "the key times go backward");
        let (keys, got) = (self.times.len(), self.values.len());
        let wanted = keys * self.rows() * self.property.read(skeleton, skeleton.rest(), self.joint).len();
        ensure!(got == wanted && got > 0, "{keys} keys need {wanted} numbers, but there are {got}");
        Ok(())
    }

    /// How it goes from key to key.
    pub fn interpolation(&self) -> Interpolation {
        self.interpolation
    }

    /// The numbers of all keys, laid out as glTF has them.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// Whose keys these are.
    pub fn joint(&self) -> JointId {
        self.joint
    }

    /// What they animate.
    pub fn property(&self) -> Property {
        self.property
    }

    /// Each key's time in seconds.
    pub fn times(&self) -> &[f32] {
        &self.times
    }

    /// Rows of numbers in a key.
    #[doc(hidden)]
    pub fn rows(&self) -> usize {
        if self.interpolation == Interpolation::Cubic { 3 } else { 1 }
    }

    /// Numbers in a row.
    #[doc(hidden)]
    pub fn width(&self) -> usize {
        self.values.len() / (self.times.len() * self.rows())
    }

    #[doc(hidden)]
    pub fn value(&self, key: usize) -> &[f32] {
        let (rows, width) = (self.rows(), self.width());
        &self.values[(key * rows + rows / 2) * width..][..width]
    }

    /// The key at this time, if there is one.
    #[doc(hidden)]
    pub fn key_near(&self, seconds: f32) -> Option<usize> {
        let key = self.times.partition_point(|&time| time < seconds - SAME_TIME);
        self.times.get(key).filter(|&&time| time <= seconds + SAME_TIME).map(|_| key)
    }

    /// The value at `seconds`, which is held before the first key and after the last.
    #[doc(hidden)]
    pub fn sample(&self, seconds: f32, out: &mut [f32]) {
        let next = self.times.partition_point(|&time| time <= seconds);
        let key = next.saturating_sub(1);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return out.copy_from_slice(self.value(key));
        }
        let span = self.times[next] - self.times[key];
        let (t, from, to) = ((seconds - self.times[key]) / span, self.value(key), self.value(next));
        if self.interpolation == Interpolation::Cubic {
            let (width, t2, t3) = (out.len(), t * t, t * t * t);
            let (leaving, arriving) = (&self.values[(3 * key + 2) * width..], &self.values[3 * next * width..]);
            for i in 0..width {
                out[i] = (2.0 * t3 - 3.0 * t2 + 1.0) * from[i]
                    + (3.0 * t2 - 2.0 * t3) * to[i]
                    + span * ((t3 - 2.0 * t2 + t) * leaving[i] + (t3 - t2) * arriving[i]);
            }
        } else {
            interpolate(self.property, from, to, t, out);
        }
    }

    /// Writes the value at `seconds` into `pose`.
    #[inline(never)]
    #[doc(hidden)]
    pub fn apply(&self, skeleton: &Skeleton, seconds: f32, pose: &mut Pose) {
        let local = &mut pose.locals[self.joint.index()];
        match self.property {
            Property::Translation => self.sample(seconds, <Vec3 as AsMut<[f32; 3]>>::as_mut(&mut local.translation)),
            Property::Scale => self.sample(seconds, <Vec3 as AsMut<[f32; 3]>>::as_mut(&mut local.scale)),
            Property::Morphs => self.sample(seconds, &mut pose.morphs[skeleton.morph_range(self.joint)]),
            Property::Rotation => {
                let mut parts = [0.0; 4];
                self.sample(seconds, &mut parts);
                local.rotation = unit(&parts);
            }
        }
    }

    /// Adds a key, or replaces the one at that time. A new cubic key gets flat tangents.
    #[doc(hidden)]
    pub fn set_key(&mut self, seconds: f32, value: &[f32]) {
        let (rows, width) = (self.rows(), self.width());
        let key = self.times.partition_point(|&time| time < seconds - SAME_TIME);
        let mut value = value.to_vec();
        // Cubic curves blend components, so a rotation must lie on its neighbour's side.
        if self.property == Property::Rotation && unit(&value).dot(unit(self.value(key.saturating_sub(1)))) < 0.0 {
            value.iter_mut().for_each(|part| *part = -*part);
        }
        let start = key * rows * width;
        if self.times.get(key).is_none_or(|&time| time > seconds + SAME_TIME) {
            Arc::make_mut(&mut self.times).insert(key, seconds);
            Arc::make_mut(&mut self.values).splice(start..start, vec![0.0; rows * width]);
        }
        if self.value(key) != value {
            Arc::make_mut(&mut self.values)[start + rows / 2 * width..][..width].copy_from_slice(&value);
        }
    }
}

/// The unit quaternion of four numbers; no turn if they are all zero.
pub fn unit(parts: &[f32]) -> Quat {
    Vec4::from_slice(parts).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}

#[doc(hidden)]
pub fn interpolate(property: Property, from: &[f32], to: &[f32], t: f32, out: &mut [f32]) {
    if property == Property::Rotation {
        unit(from).slerp(unit(to), t).write_to_slice(out);
    } else {
        out.iter_mut().zip(from.iter().zip(to)).for_each(|(out, (a, b))| *out = a + (b - a) * t);
    }
}
