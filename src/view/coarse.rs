//! Fewer triangles for figures that are small in the picture, so that a crowd can be drawn.

use meshoptimizer_rs::{Positions, Workspace, simplify_sloppy};

use crate::mesh::Mesh;

const MAX_TRIANGLES: usize = 2000;

/// It keeps every vertex, so the weights still fit.
pub(super) fn coarse(mesh: &Mesh) -> Mesh {
    let positions: Vec<_> = mesh.positions.iter().map(|position| position.to_array()).collect();
    let (corners, most) = (mesh.triangles.as_flattened(), 3 * MAX_TRIANGLES.min(mesh.triangles.len()));
    let fewer =
        simplify_sloppy(corners, Positions::from_packed(&positions), None, most, 1.0, &mut Workspace::default());
    let triangles =
        fewer.map(|fewer| fewer.indices.as_chunks().0.to_vec()).ok().filter(|triangles| !triangles.is_empty());
    Mesh { triangles: triangles.unwrap_or_else(|| mesh.triangles.clone()), ..mesh.clone() }
}
