//! Casting rays at a mesh.

use glam::Vec3;

use crate::math::BoxTree;
use crate::math::geometry::Ray;

pub(crate) struct RayTree<'a> {
    points: &'a [Vec3],
    triangles: &'a [[u32; 3]],
    tree: BoxTree,
}

impl<'a> RayTree<'a> {
    pub fn new(points: &'a [Vec3], triangles: &'a [[u32; 3]]) -> Self {
        let tree = BoxTree::of_triangles(triangles.len(), |at| triangles[at].map(|point| points[point as usize]));
        Self { points, triangles, tree }
    }

    fn hit(&self, ray: &Ray, triangle: usize, length: f32) -> Option<f32> {
        let [a, b, c] = self.triangles[triangle];
        let corners = [self.points[a as usize], self.points[b as usize], self.points[c as usize]];
        ray.hit_triangle(corners).filter(|&distance| distance < length)
    }

    /// Calls `found` with each triangle that the ray crosses within `length`, and its distance, in no order.
    pub fn crossings(&self, ray: &Ray, length: f32, mut found: impl FnMut(usize, f32)) {
        self.tree.along_ray(ray, length, |_, triangle| {
            self.hit(ray, triangle, length).into_iter().for_each(|distance| found(triangle, distance));
        });
    }

    /// The distance to the first triangle within `length`.
    pub fn nearest(&self, ray: &Ray, length: f32) -> Option<f32> {
        let mut nearest = None;
        self.tree.along_ray(ray, length, |length, triangle| {
            if let Some(distance) = self.hit(ray, triangle, *length) {
                (*length, nearest) = (distance, Some(distance));
            }
        });
        nearest
    }
}
