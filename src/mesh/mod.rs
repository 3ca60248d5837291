//! Geometry and materials.

mod material;
mod nearest;
mod polygon;
mod ray_tree;
mod weld;

use std::sync::Arc;

use glam::{Affine3A, Mat3A, Vec2, Vec3, Vec4};

pub use material::{Alpha, Image, Material, Texture, Wrap};
pub(crate) use nearest::Nearest;
pub(crate) use polygon::triangulate;
pub(crate) use ray_tree::RayTree;
pub(crate) use weld::Weld;

/// Triangles with one material. Each attribute is empty or has a value for every vertex.
#[derive(Debug, Clone, PartialEq, Default, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Mesh {
    /// In bind space.
    pub positions: Vec<Vec3>,
    /// Without them the faces are shaded flat.
    pub normals: Vec<Vec3>,
    /// With the handedness in `w`. They are not drawn, and are held so that they follow the normals.
    pub(crate) tangents: Vec<Vec4>,
    /// Two sets, each with its origin at the image's top left.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear RGBA, multiplied into the base colour.
    pub colors: Vec<Vec4>,
    /// Anticlockwise seen from outside.
    pub triangles: Vec<[u32; 3]>,
    /// Applied before skinning.
    pub morphs: Vec<Morph>,
    /// How it is shaded.
    #[serde(with = "crate::platform::sharing")]
    pub material: Arc<Material>,
}

/// A morph target: offsets that are empty or given for every vertex.
#[derive(Debug, Clone, PartialEq, Default, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Morph {
    /// What engines find it by. May be empty.
    pub name: String,
    /// Added to the positions.
    pub positions: Vec<Vec3>,
    /// Added to the normals.
    pub normals: Vec<Vec3>,
    pub(crate) tangents: Vec<Vec3>,
}

impl Mesh {
    /// A mesh with the default material and no other attribute.
    pub fn new(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        Self { positions, triangles, ..Self::default() }
    }

    /// Moves each vertex that `change` gives a transform for, with its normal, tangent and morph offsets.
    pub(crate) fn transform_vertices(&mut self, change: impl Fn(usize) -> Option<Affine3A>) {
        for (vertex, matrix) in (0..self.positions.len()).filter_map(|vertex| Some((vertex, change(vertex)?))) {
            self.positions[vertex] = matrix.transform_point3(self.positions[vertex]);
            // Offsets are scaled as what they are added to is, when that is brought back to unit length.
            let to_unit = |matrix: Mat3A, vector: Vec3| matrix * (matrix * vector).length().max(1e-20).recip();
            let normal = self.normals.get(vertex).copied().unwrap_or(Vec3::Y);
            let tangent = self.tangents.get(vertex).map_or(Vec3::X, |tangent| tangent.truncate());
            let (for_normals, for_tangents) =
                (to_unit(matrix.matrix3.inverse().transpose(), normal), to_unit(matrix.matrix3, tangent));
            let apply = |vectors: &mut Vec<Vec3>, matrix: Mat3A| {
                vectors.get_mut(vertex).into_iter().for_each(|vector| *vector = matrix * *vector);
            };
            apply(&mut self.normals, for_normals);
            self.tangents.get_mut(vertex).into_iter().for_each(|own| *own = (for_tangents * tangent).extend(own.w));
            for morph in &mut self.morphs {
                apply(&mut morph.positions, matrix.matrix3);
                apply(&mut morph.normals, for_normals);
                apply(&mut morph.tangents, for_tangents);
            }
        }
    }

    /// Sets normals that are smooth across seams: each is the area-weighted mean at its position.
    pub fn smooth_normals(&mut self) {
        let weld = Weld::new(&self.positions);
        let mut sums = vec![Vec3::ZERO; weld.positions.len()];
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|v| self.positions[v as usize]);
            triangle.iter().for_each(|&v| sums[weld.of_vertex[v as usize] as usize] += (b - a).cross(c - a));
        }
        self.normals = weld.of_vertex.iter().map(|&w| sums[w as usize].normalize_or(Vec3::Y)).collect();
    }
}

/// Each edge of `triangles` once, lower index first, in order.
pub(crate) fn edges(triangles: &[[u32; 3]]) -> Vec<[u32; 2]> {
    let sides = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let mut edges: Vec<_> = sides.filter(|[a, b]| a != b).map(|[a, b]| [a.min(b), a.max(b)]).collect();
    edges.sort_unstable();
    edges.dedup();
    edges
}

pub(crate) fn srgb_to_linear(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

pub(crate) fn linear_to_srgb(value: f32) -> f32 {
    if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
}
