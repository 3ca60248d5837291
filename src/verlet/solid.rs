//! The fixed shapes that bodies land on.

use glam::{DQuat, DVec3};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Solid {
    /// Everything below a plane.
    Floor {
        point: DVec3,
        normal: DVec3,
    },
    Box {
        centre: DVec3,
        orientation: DQuat,
        half: DVec3,
    },
    Sphere {
        centre: DVec3,
        radius: f64,
    },
}

impl Solid {
    /// The distance from the surface, negative inside, and the way out.
    pub fn distance(&self, point: DVec3) -> (f64, DVec3) {
        match *self {
            Self::Floor { point: on, normal } => ((point - on).dot(normal), normal),
            Self::Sphere { centre, radius } => {
                (point.distance(centre) - radius, (point - centre).normalize_or(DVec3::Y))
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
}
