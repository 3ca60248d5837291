//! A bounding-volume tree, to find the triangles that a ray crosses.

use glam::Vec3;

use crate::math::Bounds;
use crate::math::geometry::Ray;

const LEAF_TRIANGLES: usize = 6;
/// Fewer triangles than this are not worth a second thread.
const MIN_PARALLEL: usize = 4096;

struct Node {
    bounds: Bounds,
    /// A leaf's triangles in `order`.
    first: u32,
    count: u32,
    /// The node to go on to when this one and all below it are done with.
    skip: u32,
}

pub(crate) struct RayTree<'a> {
    points: &'a [Vec3],
    triangles: &'a [[u32; 3]],
    order: Vec<u32>,
    /// Depth first.
    nodes: Vec<Node>,
}

/// Orders the triangles' centres so that each half, quarter and so on lies together. Halving by count keeps the depth
/// logarithmic whatever the mesh.
fn arrange(items: &mut [(Vec3, u32)]) {
    if items.len() <= LEAF_TRIANGLES {
        return;
    }
    let (axis, middle) = (items.iter().map(|item| item.0).collect::<Bounds>().extent().max_position(), items.len() / 2);
    items.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (low, high) = items.split_at_mut(middle);
    if middle < MIN_PARALLEL {
        [low, high].into_iter().for_each(arrange);
    } else {
        rayon::join(|| arrange(low), || arrange(high));
    }
}

impl<'a> RayTree<'a> {
    pub fn new(points: &'a [Vec3], triangles: &'a [[u32; 3]]) -> Self {
        let centre = |triangle: &[u32; 3]| triangle.iter().map(|&point| points[point as usize]).sum::<Vec3>() / 3.0;
        let mut items: Vec<(Vec3, u32)> = triangles.iter().map(centre).zip(0..).collect();
        let mut tree = Self { points, triangles, order: Vec::new(), nodes: Vec::new() };
        arrange(&mut items);
        tree.split(&items);
        tree
    }

    fn corners(&self, triangle: u32) -> [Vec3; 3] {
        let [a, b, c] = self.triangles[triangle as usize];
        [self.points[a as usize], self.points[b as usize], self.points[c as usize]]
    }

    fn split(&mut self, items: &[(Vec3, u32)]) -> Bounds {
        let at = self.nodes.len();
        self.nodes.push(Node { bounds: Bounds::EMPTY, first: self.order.len() as u32, count: 0, skip: 0 });
        let bounds: Bounds = if items.len() <= LEAF_TRIANGLES {
            self.order.extend(items.iter().map(|item| item.1));
            self.nodes[at].count = items.len() as u32;
            items.iter().flat_map(|item| self.corners(item.1)).collect()
        } else {
            let (low, high) = items.split_at(items.len() / 2);
            [self.split(low), self.split(high)].iter().flat_map(|half| [half.min, half.max]).collect()
        };
        (self.nodes[at].bounds, self.nodes[at].skip) = (bounds, self.nodes.len() as u32);
        bounds
    }

    /// Calls `found` with each triangle that the ray crosses within `length`, and its distance, in no order.
    pub fn crossings(&self, ray: &Ray, length: f32, mut found: impl FnMut(usize, f32)) {
        self.search(ray, length, |triangle, distance| {
            found(triangle, distance);
            length
        });
    }

    /// `found` returns how far to search from then on.
    fn search(&self, ray: &Ray, mut length: f32, mut found: impl FnMut(usize, f32) -> f32) {
        let inverse = ray.direction.map(|part| if part == 0.0 { 1e30 } else { part.recip() });
        let mut at = 0;
        while let Some(node) = self.nodes.get(at) {
            let (a, b) = ((node.bounds.min - ray.origin) * inverse, (node.bounds.max - ray.origin) * inverse);
            if a.min(b).max_element().max(0.0) > a.max(b).min_element().min(length) * 1.000_01 {
                at = node.skip as usize;
                continue;
            }
            for &triangle in &self.order[node.first as usize..][..node.count as usize] {
                if let Some(distance) = ray.hit_triangle(self.corners(triangle)).filter(|&distance| distance < length) {
                    length = found(triangle as usize, distance);
                }
            }
            at += 1;
        }
    }

    /// The distance to the first triangle within `length`.
    pub fn nearest(&self, ray: &Ray, length: f32) -> Option<f32> {
        let mut nearest = None;
        self.search(ray, length, |_, distance| *nearest.insert(distance));
        nearest
    }
}
