//! What bodies land on and cannot push. It may be moved.

use std::sync::Arc;

use glam::{DQuat, DVec3, Vec3};

use super::solid::Solid;
use super::triangles::TriangleMesh;
use crate::math::geometry::Ray;

/// A ray that grazes a surface counts as meeting it at this sine.
const MIN_INCIDENCE: f64 = 0.1;

/// A rotation, and then a translation.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Isometry {
    pub position: DVec3,
    pub rotation: DQuat,
}

impl Isometry {
    pub fn to_world(self, local: DVec3) -> DVec3 {
        self.position + self.rotation * local
    }

    /// `share` of the way to `other`.
    pub fn toward(&self, other: &Self, share: f64) -> Self {
        match self == other || share >= 1.0 {
            true => *other,
            false => Self {
                position: self.position.lerp(other.position, share),
                rotation: self.rotation.slerp(other.rotation, share),
            },
        }
    }

    pub fn to_local(self, world: DVec3) -> DVec3 {
        self.rotation.conjugate() * (world - self.position)
    }
}

#[derive(Debug, Clone)]
pub(crate) enum Geometry {
    Solid(Solid),
    Mesh(Arc<TriangleMesh>),
}

#[derive(Debug, Clone)]
pub(crate) struct Collider {
    /// In its own space.
    pub geometry: Geometry,
    pub now: Isometry,
    /// Where it is after the next step.
    pub next: Isometry,
    /// Whether rays pass through it.
    pub is_loose: bool,
}

impl Collider {
    pub fn new(geometry: Geometry) -> Self {
        Self { geometry, now: Isometry::default(), next: Isometry::default(), is_loose: false }
    }

    pub(super) fn is_moving(&self) -> bool {
        self.now != self.next
    }

    /// How far the next step carries the point of it that is at `point`.
    pub(super) fn displacement(&self, point: DVec3) -> Vec3 {
        if self.is_moving() { (self.next.to_world(self.now.to_local(point)) - point).as_vec3() } else { Vec3::ZERO }
    }

    /// No more than the distance from `point` to it.
    pub(super) fn clearance(&self, point: DVec3) -> f64 {
        let local = self.now.to_local(point);
        match &self.geometry {
            Geometry::Solid(solid) => solid.distance(local).0,
            Geometry::Mesh(mesh) => {
                local.distance(local.max(mesh.bounds.min.as_dvec3()).min(mesh.bounds.max.as_dvec3()))
            }
        }
    }

    /// How far along a unit `direction`, within `length`, its surface is, and the normal there.
    pub fn cast_ray(&self, origin: DVec3, direction: Vec3, length: f32) -> Option<(f32, Vec3)> {
        /// Steps of sphere tracing, and the distance in metres that counts as a hit.
        const MAX_STEPS: usize = 48;
        const TOUCHING: f64 = 1e-4;
        let (origin, direction) = (self.now.to_local(origin), self.now.rotation.conjugate() * direction.as_dvec3());
        let (distance, normal) = match &self.geometry {
            Geometry::Mesh(mesh) => {
                mesh.hit(&Ray { origin: origin.as_vec3(), direction: direction.as_vec3() }, length)?
            }
            Geometry::Solid(solid) => {
                // A convex solid lies behind the plane of its nearest point, so the ray can go straight to that.
                let mut along = 0.0;
                (0..MAX_STEPS).find_map(|_| {
                    let (gap, normal) = solid.distance(origin + direction * along);
                    let closing = -normal.dot(direction);
                    if gap < TOUCHING {
                        let is_inside = along == 0.0 && gap < -TOUCHING && solid.reach().is_finite();
                        return Some(
                            (!is_inside)
                                .then_some(((along + gap / closing.max(MIN_INCIDENCE)) as f32, normal.as_vec3())),
                        );
                    }
                    along += gap / closing;
                    (closing <= 0.0 || along > f64::from(length)).then_some(None)
                })??
            }
        };
        Some((distance, self.now.rotation.as_quat() * normal))
    }
}

impl From<crate::math::Placement> for Isometry {
    fn from(placement: crate::math::Placement) -> Self {
        Self { position: placement.position.as_dvec3(), rotation: placement.rotation.as_dquat().normalize() }
    }
}
