//! The shapes that bodies and points land on.

use glam::{DQuat, DVec3, Vec3};

/// Something that cannot be pushed. Lengths are metres.
#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub enum Solid {
    /// Everything below a plane.
    Floor { point: DVec3, normal: DVec3 },
    /// `half` is from its centre to a corner, along its own axes.
    Box { centre: DVec3, orientation: DQuat, half: DVec3 },
    /// A ball.
    Sphere { centre: DVec3, radius: f64 },
    /// All within `radius` of a segment.
    Capsule { ends: [DVec3; 2], radius: f64 },
}

impl Solid {
    /// Level ground.
    pub fn floor(height: f32) -> Self {
        Self::Floor { point: DVec3::Y * f64::from(height), normal: DVec3::Y }
    }

    /// A box along the axes.
    pub fn block(centre: Vec3, size: Vec3) -> Self {
        Self::Box { centre: centre.as_dvec3(), orientation: DQuat::IDENTITY, half: size.as_dvec3() / 2.0 }
    }

    /// A ball.
    pub fn sphere(centre: Vec3, radius: f32) -> Self {
        Self::Sphere { centre: centre.as_dvec3(), radius: f64::from(radius) }
    }

    /// A rod with round ends.
    pub fn capsule(from: Vec3, to: Vec3, radius: f32) -> Self {
        Self::Capsule { ends: [from.as_dvec3(), to.as_dvec3()], radius: f64::from(radius) }
    }

    /// The distance from the surface, negative inside, and the way out.
    #[doc(hidden)]
    pub fn distance(&self, point: DVec3) -> (f64, DVec3) {
        let round =
            |centre: DVec3, radius: f64| (point.distance(centre) - radius, (point - centre).normalize_or(DVec3::Y));
        match *self {
            Self::Floor { point: on, normal } => ((point - on).dot(normal), normal),
            Self::Sphere { centre, radius } => round(centre, radius),
            Self::Capsule { ends: [from, to], radius } => {
                let along = (point - from).dot(to - from) / from.distance_squared(to).max(1e-18);
                round(from.lerp(to, along.clamp(0.0, 1.0)), radius)
            }
            Self::Box { centre, orientation, half } => {
                let local = orientation.conjugate() * (point - centre);
                let beyond = local.abs() - half;
                let (outside, face) = (beyond.max(DVec3::ZERO), beyond.max_position());
                let (distance, normal) = match outside.try_normalize() {
                    Some(normal) => (outside.length(), normal),
                    None => (beyond[face], DVec3::AXES[face]),
                };
                (distance, orientation * (normal * local.signum()))
            }
        }
    }

    /// No point of it is further from its centre.
    pub(super) fn reach(&self) -> f64 {
        match *self {
            Self::Floor { .. } => f64::INFINITY,
            Self::Box { half, .. } => half.length(),
            Self::Sphere { radius, .. } => radius,
            Self::Capsule { ends, radius } => ends[0].distance(ends[1]) / 2.0 + radius,
        }
    }

    fn ends(&self) -> [DVec3; 2] {
        match *self {
            Self::Floor { point: centre, .. } | Self::Box { centre, .. } | Self::Sphere { centre, .. } => [centre; 2],
            Self::Capsule { ends, .. } => ends,
        }
    }

    #[doc(hidden)]
    pub fn centre(&self) -> DVec3 {
        self.ends()[0].midpoint(self.ends()[1])
    }

    /// No point of it has moved further than this since it was `before`, if it has not turned.
    pub(super) fn travel_from(&self, before: &Self) -> f64 {
        (0..2).map(|end| self.ends()[end].distance(before.ends()[end])).fold(0.0, f64::max)
    }

    /// `other`, when it has come `share` of the way from here.
    pub(super) fn toward(&self, other: &Self, share: f64) -> Self {
        let (now, mut between) = ([0, 1].map(|end| self.ends()[end].lerp(other.ends()[end], share)), *other);
        match &mut between {
            Self::Floor { point: centre, .. } | Self::Box { centre, .. } | Self::Sphere { centre, .. } => {
                *centre = now[0]
            }
            Self::Capsule { ends, .. } => *ends = now,
        }
        between
    }
}
