//! What figures land on.

use std::sync::Arc;

use glam::Vec3;

use crate::error::{Result, ensure};
use crate::math::is_in_range;
use crate::verlet::{Geometry, Solid, TriangleMesh};

/// A shape that bodies cannot push, in metres. Copies share a mesh.
#[derive(Debug, Clone)]
pub struct Collider(pub(super) Geometry);

impl Collider {
    /// A triangle mesh, such as a level. It is solid behind its anticlockwise faces.
    pub fn mesh(positions: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self> {
        ensure!(positions.iter().all(|&position| is_in_range(position)), "a collider's position is out of range");
        let is_known = |&corner: &u32| (corner as usize) < positions.len();
        ensure!(triangles.as_flattened().iter().all(is_known), "a triangle's corner is out of range");
        let corners = triangles.iter().map(|triangle| triangle.map(|corner| positions[corner as usize]));
        Ok(Self(Geometry::Mesh(Arc::new(TriangleMesh::new(corners)))))
    }
}

impl From<Solid> for Collider {
    fn from(solid: Solid) -> Self {
        Self(Geometry::Solid(solid))
    }
}
