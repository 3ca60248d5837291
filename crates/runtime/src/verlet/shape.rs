//! The capsule of a body, which other bodies push on.

use glam::Vec3;

use crate::math::lanes::{Real, Vector, single, wide};

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Shape {
    pub ends: [Vec3; 2],
    pub radius: f32,
}

wide! {
    pub(super) struct WideShape for Shape { pub ends: [Vector<R>; 2], pub radius: R }
}

impl Shape {
    /// No point of it is further from the origin.
    pub(super) fn reach(&self) -> f32 {
        self.ends[0].length_squared().max(self.ends[1].length_squared()).sqrt() + self.radius
    }

    /// How deep two capsules in one space are in each other.
    pub fn overlap(&self, other: &Self) -> f32 {
        single::<_, WideShape<f32>>(self).overlap(&single(other)).0
    }
}

impl<R: Real> WideShape<R> {
    /// How deep two capsules in one space are in each other, the direction that parts `other` from this
    /// one, and the middle of the overlap.
    #[inline(always)]
    pub fn overlap(&self, other: &Self) -> (R, Vector<R>, Vector<R>) {
        let (u, v, apart) = (self.ends[1] - self.ends[0], other.ends[1] - other.ends[0], self.ends[0] - other.ends[0]);
        let (uu, vv, uv) = (u.length_squared(), v.length_squared(), u.dot(v));
        // The nearest points of the two lines, then of each segment to the other's point.
        let s = share(uv * v.dot(apart) - vv * u.dot(apart), uu * vv - uv * uv);
        let t = share(uv * s + v.dot(apart), vv);
        let s = share(uv * t - u.dot(apart), uu);
        let (mine, theirs) = (self.ends[0].plus(u, s), other.ends[0].plus(v, t));
        let (normal, distance) = (theirs - mine).direction_and_length();
        let depth = self.radius + other.radius - distance;
        (depth, normal, mine.plus(normal, self.radius - depth * 0.5))
    }
}

#[inline(always)]
fn share<R: Real>(above: R, below: R) -> R {
    (above / below).at_least(0.0).at_most(1.0).or(below.is_above(1e-18), above.with(0.5))
}
