//! What one picture shows, as plain data for the renderer.

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, Vec3, Vec4};

use super::{Lens, Marker};
use crate::math::Bounds;
use crate::mesh::Mesh;
use crate::settings::Stage;
use crate::skin::{Skinning, Weights};

/// A part's triangles in groups of one colour.
#[derive(Debug)]
pub(crate) struct FaceGroups {
    pub corners: Vec<u32>,
    /// Ranges of `corners`, each with a linear colour.
    pub groups: Vec<(Range<u32>, Vec3)>,
}

impl FaceGroups {
    /// From each colour's faces.
    pub(super) fn new<'a>(mesh: &Mesh, groups: impl Iterator<Item = (Vec3, &'a [u32])>) -> Arc<Self> {
        let mut made = Self { corners: Vec::new(), groups: Vec::new() };
        for (colour, faces) in groups {
            let start = made.corners.len() as u32;
            made.corners.extend(faces.iter().flat_map(|&face| mesh.triangles[face as usize]));
            made.groups.push((start..made.corners.len() as u32, colour));
        }
        Arc::new(made)
    }
}

#[derive(Debug, Clone)]
pub(crate) enum Tint {
    Material,
    Faces(Arc<FaceGroups>),
    /// The weight of this slot; none has no weight anywhere.
    Weight(Option<usize>),
    /// One see-through colour.
    Ghost(Vec4),
}

/// A mesh to skin and draw.
#[derive(Debug, Clone)]
pub(crate) struct Item {
    pub mesh: Arc<Mesh>,
    pub weights: Option<Arc<Weights>>,
    pub palette: Vec<Affine3A>,
    pub morphs: Vec<(usize, f32)>,
    pub tint: Tint,
    pub bounds: Bounds,
    pub has_wireframe: bool,
}

impl Item {
    /// A mesh with `bounds` round it, placed as a whole.
    pub(super) fn rigid(mesh: Arc<Mesh>, bounds: Bounds, matrix: Affine3A) -> Self {
        let bounds = bounds.corners().into_iter().map(|corner| matrix.transform_point3(corner)).collect();
        Self {
            mesh,
            weights: None,
            palette: vec![matrix],
            morphs: Vec::new(),
            tint: Tint::Material,
            bounds,
            has_wireframe: false,
        }
    }
}

/// All that one picture shows.
#[derive(Debug, Clone)]
pub(crate) struct DrawList {
    pub lens: Lens,
    /// What the camera looks at. The floor fades out round it.
    pub focus: Vec3,
    pub stage: Stage,
    pub skinning: Skinning,
    pub items: Vec<Item>,
    /// Figures that are drawn behind all else, each over those before it.
    pub ghosts: Vec<Vec<Item>>,
    /// Layers of triangles, each drawn over all before it.
    pub markers: [Vec<Marker>; 2],
    /// Around all that casts a shadow.
    pub bounds: Bounds,
}
