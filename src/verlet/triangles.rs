//! A triangle mesh that bodies land on. It is solid behind its anticlockwise faces.

use glam::Vec3;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use crate::math::Bounds;
use crate::math::geometry::{Ray, along_segment};

#[derive(Debug, Clone, Copy)]
pub(super) struct Triangle {
    corners: [Vec3; 3],
    pub normal: Vec3,
}

impl Triangle {
    /// How far in front of its plane a point is.
    pub fn height(&self, point: Vec3) -> f32 {
        (point - self.corners[0]).dot(self.normal)
    }

    /// The distance from it, negative behind its face, and the way out. None behind and beside it.
    pub fn distance(&self, point: Vec3) -> Option<(f32, Vec3)> {
        let ([a, b, c], height) = (self.corners, self.height(point));
        let beside = [[a, b], [b, c], [c, a]]
            .into_iter()
            .filter(|&[from, to]| (to - from).cross(point - from).dot(self.normal) < 0.0);
        let away = beside.map(|[from, to]| point - from.lerp(to, along_segment(point, from, to)));
        match away.min_by(|x, y| x.length_squared().total_cmp(&y.length_squared())) {
            None => Some((height, self.normal)),
            Some(away) => (height >= 0.0).then(|| (away.length(), away.normalize_or(self.normal))),
        }
    }

    /// Which of the six directions along the axes it most nearly faces. A point has a contact for each, so that a
    /// floor does not hide the wall beside it.
    pub fn facing(&self) -> usize {
        let axis = self.normal.abs().max_position();
        2 * axis + usize::from(self.normal[axis] < 0.0)
    }
}

#[derive(Debug)]
pub(crate) struct TriangleMesh {
    tree: RTree<GeomWithData<Rectangle<[f32; 3]>, Triangle>>,
    pub(super) bounds: Bounds,
}

impl TriangleMesh {
    /// Triangles with no area are left out.
    pub fn new(triangles: impl Iterator<Item = [Vec3; 3]>) -> Self {
        let mut bounds = Bounds::EMPTY;
        let entry = |corners @ [a, b, c]: [Vec3; 3]| {
            let (normal, own) = ((b - a).cross(c - a).try_normalize()?, Bounds::from_iter(corners));
            corners.into_iter().for_each(|corner| bounds.include(corner));
            Some(GeomWithData::new(
                Rectangle::from_corners(own.min.into(), own.max.into()),
                Triangle { corners, normal },
            ))
        };
        Self { tree: RTree::bulk_load(triangles.filter_map(entry).collect()), bounds }
    }

    /// Calls `found` with each triangle that may be in a box.
    pub(super) fn visit(&self, min: Vec3, max: Vec3, mut found: impl FnMut(&Triangle)) {
        let _ = self.tree.locate_in_envelope_intersecting_int(AABB::from_corners(min.into(), max.into()), |entry| {
            found(&entry.data);
            std::ops::ControlFlow::<()>::Continue(())
        });
    }

    /// How far along a ray, within `length`, its first front face is, and that face's normal.
    pub(super) fn hit(&self, ray: &Ray, length: f32) -> Option<(f32, Vec3)> {
        let (end, mut nearest) = (ray.at(length), None::<(f32, Vec3)>);
        self.visit(ray.origin.min(end), ray.origin.max(end), |triangle| {
            let distance = ray.hit_triangle(triangle.corners).filter(|_| triangle.normal.dot(ray.direction) < 0.0);
            if let Some(distance) = distance.filter(|&distance| distance < nearest.map_or(length, |known| known.0)) {
                nearest = Some((distance, triangle.normal));
            }
        });
        nearest
    }
}
