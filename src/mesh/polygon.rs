//! Polygons into triangles.

use glam::Vec3;

/// A convex polygon is fanned, and any other has its ears clipped in its own plane.
pub(crate) fn triangulate(polygon: &[u32], positions: &[Vec3], normal: Vec3) -> Vec<[u32; 3]> {
    let count = polygon.len();
    let point = |at: usize| positions[polygon[at % count] as usize];
    let turn = |a, b, c| (point(b) - point(a)).cross(point(c) - point(b)).dot(normal);
    let fan = || (2..count).map(|at| [polygon[0], polygon[at - 1], polygon[at]]).collect();
    let is_concave = (0..count).any(|at| turn(at, at + 1, at + 2) < 0.0);
    let Some(axis) = normal.try_normalize().filter(|_| is_concave) else { return fan() };
    let (x, y) = axis.any_orthonormal_pair();
    let flat: Vec<f64> =
        (0..count).flat_map(|at| [x, y].map(|side| f64::from((point(at) - point(0)).dot(side)))).collect();
    match earcutr::earcut(&flat, &[], 2) {
        Ok(corners) if !corners.is_empty() => {
            let facing = |&[a, b, c]: &[usize; 3]| if turn(a, b, c) < 0.0 { [a, c, b] } else { [a, b, c] };
            corners.as_chunks().0.iter().map(|ear| facing(ear).map(|at| polygon[at])).collect()
        }
        _ => fan(),
    }
}
