//! Merging the vertices that a file splits at seams.

use foldhash::{HashMap, HashMapExt};
use glam::Vec3;

use crate::math::Bounds;

/// Vertices are snapped to a grid with this many cells along the longest side. Seam copies
/// are equal or differ by rounding; real neighbours are much further apart.
const CELLS: f32 = 200_000.0;

/// One point for each position that has vertices, numbered in order of first use.
pub(crate) struct Weld {
    pub positions: Vec<Vec3>,
    pub of_vertex: Vec<u32>,
}

impl Weld {
    pub fn new(vertices: &[Vec3]) -> Self {
        let bounds: Bounds = vertices.iter().copied().collect();
        let scale = CELLS / bounds.size();
        let (mut seen, mut positions) = (HashMap::with_capacity(vertices.len()), Vec::new());
        let mut number = |&vertex: &Vec3| {
            let cell = ((vertex - bounds.min) * scale).round().as_u64vec3();
            *seen.entry(cell.x << 42 | cell.y << 21 | cell.z).or_insert_with(|| {
                positions.push(vertex);
                positions.len() as u32 - 1
            })
        };
        let of_vertex = vertices.iter().map(&mut number).collect();
        Self { positions, of_vertex }
    }
}
