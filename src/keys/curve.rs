//! A track as three curves to draw and drag: a joint's angles in degrees, or its position in its parent's space.

use std::sync::Arc;

use glam::{Quat, Vec3, Vec4};

use crate::clip::{Interpolation, Property, Track, unit};
use crate::error::{Error, Result};
use crate::keys::TrackEased;
use crate::math::Angles;
use crate::skeleton::Skeleton;

/// A rotation's slope is measured over this share of a radian, or so many degrees.
const PROBE: [f32; 2] = [0.01, 1.0];

#[derive(Clone, Copy)]
pub(crate) struct Curve<'a> {
    pub skeleton: &'a Skeleton,
    pub track: &'a Track,
    /// Whether its keys are offsets, as an additive layer's are.
    pub is_offset: bool,
}

impl Curve<'_> {
    /// What a key's rotation is on top of.
    fn under(&self) -> Quat {
        if self.is_offset { self.skeleton[self.track.joint].rest.rotation } else { Quat::IDENTITY }
    }

    fn coordinates(&self, value: &[f32]) -> Vec3 {
        if self.track.property != Property::Rotation {
            return Vec3::from_slice(value);
        }
        let Angles { horizontal, vertical, twist } =
            self.skeleton.angles_of(self.track.joint, self.under() * unit(value));
        Vec3::new(horizontal, vertical, twist)
    }

    /// The numbers of a key at these coordinates. A rotation is on the side of key `near`.
    fn numbers(&self, at: Vec3, near: usize) -> Vec4 {
        if self.track.property != Property::Rotation {
            return at.extend(0.0);
        }
        let rotation =
            self.under().conjugate() * self.skeleton.rotation_for(self.track.joint, Angles::new(at.x, at.y, at.z));
        Vec4::from(rotation) * 1f32.copysign(rotation.dot(unit(self.track.value(near))))
    }

    pub fn at(&self, seconds: f32) -> Vec3 {
        let mut parts = [0.0; 4];
        self.track.sample(seconds, &mut parts[..self.track.width()]);
        self.coordinates(&parts)
    }

    pub fn key(&self, key: usize) -> Vec3 {
        self.coordinates(self.track.value(key))
    }

    /// Its slopes as it arrives at a key and as it leaves, in units a second.
    pub fn handles(&self, key: usize) -> [Vec3; 2] {
        [0, 1].map(|side| {
            let mut slope = Vec4::ZERO;
            (0..self.track.width()).for_each(|part| slope[part] = self.track.tangent(key, side, part));
            if self.track.property != Property::Rotation || slope == Vec4::ZERO {
                return slope.truncate();
            }
            let (value, step) = (Vec4::from_slice(self.track.value(key)), PROBE[0] / slope.length());
            let [before, after] = [-step, step].map(|by| self.coordinates(&(value + slope * by).to_array()));
            (after - before) / (2.0 * step)
        })
    }

    fn find(&self, seconds: f32) -> Result<usize> {
        self.track.key_near(seconds).ok_or_else(|| Error::new("there is no key there"))
    }

    /// The track, with the key at this time moved to these coordinates.
    pub fn with_key(&self, seconds: f32, at: Vec3) -> Result<Track> {
        let (mut track, numbers) = (self.track.clone(), self.numbers(at, self.find(seconds)?));
        track.set_eased_key(seconds, &numbers.to_array()[..self.track.width()]);
        Ok(track)
    }

    /// The track as a spline, with these slopes at that key.
    pub fn with_handles(&self, seconds: f32, slopes: [Vec3; 2]) -> Result<Track> {
        let (key, width, mut track) = (self.find(seconds)?, self.track.width(), self.track.clone());
        if track.interpolation != Interpolation::Cubic {
            track.make_spline();
        }
        let curve = Curve { track: &track, ..*self };
        let tangents = slopes.map(|slope| {
            let step = PROBE[1] / slope.length().max(PROBE[1]);
            let [before, after] = [-step, step].map(|by| curve.numbers(curve.key(key) + slope * by, key));
            (after - before) / (2.0 * step)
        });
        for (side, tangent) in tangents.into_iter().enumerate() {
            Arc::make_mut(&mut track.values)[(3 * key + 2 * side) * width..][..width]
                .copy_from_slice(&tangent.to_array()[..width]);
        }
        Ok(track)
    }
}
