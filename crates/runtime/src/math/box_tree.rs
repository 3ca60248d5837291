//! A bounding volume hierarchy, to find the triangles near a ray or in a box.

use glam::Vec3;

use super::Bounds;
use super::geometry::Ray;

const LEAF_ITEMS: usize = 6;

#[derive(Debug)]
struct Node {
    bounds: Bounds,
    /// A leaf's items in `order`.
    first: u32,
    count: u32,
    /// The node to go on to when this one and all below it are done with.
    skip: u32,
}

/// Items are known by their index.
#[derive(Debug, Default)]
pub struct BoxTree {
    order: Vec<u32>,
    /// Depth first.
    nodes: Vec<Node>,
}

/// Orders the items' centres so that each half, quarter and so on lies together. Halving by count keeps the depth
/// logarithmic whatever the mesh.
fn arrange(items: &mut [(Vec3, u32)]) {
    if items.len() <= LEAF_ITEMS {
        return;
    }
    let (axis, middle) = (items.iter().map(|item| item.0).collect::<Bounds>().extent().max_position(), items.len() / 2);
    items.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (low, high) = items.split_at_mut(middle);
    #[cfg(feature = "parallel")]
    {
        const MIN_ITEMS_A_THREAD: usize = 4096;
        if middle >= MIN_ITEMS_A_THREAD {
            rayon::join(|| arrange(low), || arrange(high));
            return;
        }
    }
    [low, high].into_iter().for_each(arrange);
}

impl BoxTree {
    /// Around `count` triangles, whose `corners` are given by index.
    pub fn of_triangles(count: usize, corners: impl Fn(usize) -> [Vec3; 3]) -> Self {
        let mut items: Vec<_> = (0..count).map(|at| (corners(at).iter().sum::<Vec3>() / 3.0, at as u32)).collect();
        let mut tree = Self::default();
        arrange(&mut items);
        tree.split(&items, &corners);
        tree
    }

    fn split(&mut self, items: &[(Vec3, u32)], corners: &impl Fn(usize) -> [Vec3; 3]) -> Bounds {
        let at = self.nodes.len();
        self.nodes.push(Node { bounds: Bounds::EMPTY, first: self.order.len() as u32, count: 0, skip: 0 });
        let bounds: Bounds = if items.len() <= LEAF_ITEMS {
            self.order.extend(items.iter().map(|item| item.1));
            self.nodes[at].count = items.len() as u32;
            items.iter().flat_map(|item| corners(item.1 as usize)).collect()
        } else {
            let (low, high) = items.split_at(items.len() / 2);
            let halves = [self.split(low, corners), self.split(high, corners)];
            halves.iter().flat_map(|half| [half.min, half.max]).collect()
        };
        (self.nodes[at].bounds, self.nodes[at].skip) = (bounds, self.nodes.len() as u32);
        bounds
    }

    /// Calls `found` with each item of every leaf whose box `is_near`. Both see `state`.
    fn search<S>(&self, state: &mut S, is_near: impl Fn(&S, &Bounds) -> bool, mut found: impl FnMut(&mut S, usize)) {
        let mut at = 0;
        while let Some(node) = self.nodes.get(at) {
            if is_near(state, &node.bounds) {
                let items = &self.order[node.first as usize..][..node.count as usize];
                items.iter().for_each(|&item| found(state, item as usize));
                at += 1;
            } else {
                at = node.skip as usize;
            }
        }
    }

    /// Calls `found` with each item that may be in the box from `min` to `max`.
    pub fn in_box(&self, min: Vec3, max: Vec3, mut found: impl FnMut(usize)) {
        let overlaps = |_: &(), bounds: &Bounds| bounds.min.cmple(max).all() && bounds.max.cmpge(min).all();
        self.search(&mut (), overlaps, |(), item| found(item));
    }

    /// Calls `found` with each item that `ray` may cross within `length`. `found` may shorten that length.
    pub fn along_ray(&self, ray: &Ray, mut length: f32, found: impl FnMut(&mut f32, usize)) {
        /// Rounding must not let a ray slip between a box and the triangle on its face.
        const SLACK: f32 = 1.000_01;
        let inverse = ray.direction.map(|part| if part == 0.0 { 1e30 } else { part.recip() });
        let is_crossed = |length: &f32, bounds: &Bounds| {
            let (a, b) = ((bounds.min - ray.origin) * inverse, (bounds.max - ray.origin) * inverse);
            a.min(b).max_element().max(0.0) <= a.max(b).min_element().min(*length) * SLACK
        };
        self.search(&mut length, is_crossed, found);
    }
}
