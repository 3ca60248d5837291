//! A triangle mesh that bodies land on. It is solid behind its anticlockwise faces.

use crate::math::geometry::{Ray, along_segment};
use crate::math::{Bounds, BoxTree};
use glam::Vec3;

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
    triangles: Vec<Triangle>,
    tree: BoxTree,
    pub(super) bounds: Bounds,
}

impl TriangleMesh {
    /// Triangles with no area are left out.
    pub fn new(triangles: impl Iterator<Item = [Vec3; 3]>) -> Self {
        let triangle =
            |corners @ [a, b, c]: [Vec3; 3]| Some(Triangle { corners, normal: (b - a).cross(c - a).try_normalize()? });
        let triangles: Vec<_> = triangles.filter_map(triangle).collect();
        Self {
            tree: BoxTree::of_triangles(triangles.len(), |at| triangles[at].corners),
            bounds: triangles.iter().flat_map(|triangle| triangle.corners).collect(),
            triangles,
        }
    }

    /// Calls `found` with each triangle whose own box meets the box from `min` to `max`.
    pub(super) fn visit(&self, min: Vec3, max: Vec3, mut found: impl FnMut(&Triangle)) {
        self.tree.in_box(min, max, |at| {
            let [a, b, c] = self.triangles[at].corners;
            if a.min(b).min(c).cmple(max).all() && a.max(b).max(c).cmpge(min).all() {
                found(&self.triangles[at]);
            }
        });
    }

    /// How far along a ray, within `length`, its first front face is, and that face's normal.
    pub(super) fn hit(&self, ray: &Ray, length: f32) -> Option<(f32, Vec3)> {
        let mut nearest = None;
        self.tree.along_ray(ray, length, |length, at| {
            let Triangle { corners, normal } = self.triangles[at];
            let distance = ray.hit_triangle(corners).filter(|_| normal.dot(ray.direction) < 0.0);
            if let Some(distance) = distance.filter(|distance| distance < length) {
                (*length, nearest) = (distance, Some((distance, normal)));
            }
        });
        nearest
    }
}
