//! The mesh as solid voxels, with each one's depth, and paths along the middles of limbs.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{IVec3, Vec3};

use crate::math::Mirror;
use crate::skin::Surface;

/// The fewest and the most cells along the longest side. A slim model can afford more.
const CELLS: [f32; 2] = [96.0, 200.0];
const CELL_BUDGET: f32 = 1.6e6;
/// Empty cells round the model.
const MARGIN: i32 = 4;
/// A path may leave the model to reach a separate piece, at this many times the cost of skin.
const AIR_COST: f32 = 6.0;
/// The share of cells that must have a mirror image for the model to count as symmetric.
const SYMMETRIC: f32 = 0.88;
/// The share of the skin that must have one within a cell.
const SYMMETRIC_SKIN: f32 = 0.96;
/// Each side counts as longer by this share of the model's size, so that a flat model has a volume.
const PADDING: f32 = 0.05;
/// A triangle is sampled at this spacing, in cells, which misses none that it crosses.
const SAMPLE_SPACING: f32 = 0.45;
/// The plane across Z is chosen only if this share more of the cells match across it.
const Z_PLANE_MARGIN: f32 = 0.05;
/// In cells: how deep the skin is, and how near to its mirror image.
const SKIN_DEPTH: f32 = 1.5;
const SKIN_MATCH: f32 = 1.1;
const SMOOTHING_PASSES: usize = 8;

/// The model is one unit long and centred on the origin, where a cell's centre is too.
pub(super) struct Volume {
    pub cell: f32,
    half: IVec3,
    /// From each cell's centre to the outside; zero for a cell of air.
    pub depths: Vec<f32>,
    /// The solid cells.
    pub solid: Vec<usize>,
    /// The best plane of symmetry, and whether it is a good one.
    pub mirror: Mirror,
    pub is_symmetric: bool,
}

/// The cheapest paths from one cell to all others.
pub(super) struct Paths {
    previous: Vec<u32>,
    /// Along the path; infinite where there is none.
    pub lengths: Vec<f32>,
}

impl Paths {
    /// The cells from `cell` back to the start.
    pub fn back_from(&self, cell: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(cell), |&cell| {
            Some(self.previous[cell] as usize).filter(|&previous| previous != cell)
        })
    }
}

fn around() -> impl Iterator<Item = IVec3> {
    (0..27).map(|i| IVec3::new(i % 3, i / 3 % 3, i / 9) - 1).filter(|&step| step != IVec3::ZERO)
}

impl Volume {
    pub fn new(surface: &Surface) -> Self {
        let extent = surface.bounds().extent();
        let cell =
            ((extent + PADDING).element_product() / CELL_BUDGET).cbrt().clamp(CELLS[1].recip(), CELLS[0].recip());
        let half = (extent / (2.0 * cell)).ceil().as_ivec3() + MARGIN;
        let (count, mirror) = ((2 * half + 1).element_product() as usize, Mirror { normal: Vec3::X, offset: 0.0 });
        let mut volume = Self { cell, half, depths: vec![0.0; count], solid: Vec::new(), mirror, is_symmetric: false };
        let mut is_skin = vec![false; count];
        for triangle in &surface.triangles {
            let [a, b, c] = surface.corners(triangle);
            let steps = (a.distance(b).max(b.distance(c)).max(c.distance(a)) / (SAMPLE_SPACING * cell)).ceil().max(1.0);
            for (i, j) in (0..=steps as usize).flat_map(|i| (0..=steps as usize - i).map(move |j| (i as f32, j as f32)))
            {
                is_skin[volume.cell_at(a + (b - a) * (i / steps) + (c - a) * (j / steps))] = true;
            }
        }
        volume.fill(&is_skin);
        volume.measure_depths();
        let share = |normal: Vec3| {
            let mirror = Mirror { normal, offset: 0.0 };
            let matched =
                volume.solid.iter().filter(|&&cell| volume.is_solid(mirror.point(volume.position(cell)))).count();
            (mirror, matched as f32 / volume.solid.len() as f32)
        };
        let (x, z) = (share(Vec3::X), share(Vec3::Z));
        let (mirror, share) = if z.1 > x.1 + Z_PLANE_MARGIN { z } else { x };
        // Thin legs are little of the bulk, and much of the skin.
        let skin = || volume.positions().filter(|&position| volume.depth(position) < SKIN_DEPTH * cell);
        let has_image = |&position: &Vec3| {
            volume.ball(mirror.point(position), SKIN_MATCH * cell).any(|near| volume.depths[near] > 0.0)
        };
        let is_skin_alike = skin().filter(has_image).count() as f32 >= SYMMETRIC_SKIN * skin().count() as f32;
        Self { mirror, is_symmetric: share >= SYMMETRIC && is_skin_alike, ..volume }
    }

    fn index(&self, at: IVec3) -> usize {
        let (at, counts) = (at.clamp(-self.half, self.half) + self.half, 2 * self.half + 1);
        ((at.z * counts.y + at.y) * counts.x + at.x) as usize
    }

    fn coordinates(&self, cell: usize) -> IVec3 {
        let (cell, counts) = (cell as i32, 2 * self.half + 1);
        IVec3::new(cell % counts.x, cell / counts.x % counts.y, cell / (counts.x * counts.y)) - self.half
    }

    pub fn cell_at(&self, position: Vec3) -> usize {
        self.index((position / self.cell).round().as_ivec3())
    }

    pub fn position(&self, cell: usize) -> Vec3 {
        self.coordinates(cell).as_vec3() * self.cell
    }

    pub fn depth(&self, position: Vec3) -> f32 {
        self.depths[self.cell_at(position)]
    }

    pub fn is_solid(&self, position: Vec3) -> bool {
        self.depth(position) > 0.0
    }

    /// The centres of the solid cells.
    pub fn positions(&self) -> impl Iterator<Item = Vec3> + Clone {
        self.solid.iter().map(|&cell| self.position(cell))
    }

    /// How far one can go from `position` along a unit `direction` without leaving the model.
    pub fn run(&self, position: Vec3, direction: Vec3) -> f32 {
        let steps = (1..2 * CELLS[1] as usize).map(|step| step as f32 * 0.5 * self.cell);
        steps.take_while(|&distance| self.is_solid(position + direction * distance)).last().unwrap_or(0.0)
    }

    /// A cell is inside if skin hides it from at least five of the six sides. That needs no
    /// closed surface, and fills a limb that is open at one end.
    fn fill(&mut self, is_skin: &[bool]) {
        let (mut hidden, counts) = (vec![0u8; is_skin.len()], 2 * self.half + 1);
        for (axis, stride) in [1, counts.x, counts.x * counts.y].into_iter().enumerate() {
            for start in (0..is_skin.len()).filter(|&cell| self.coordinates(cell)[axis] == -self.half[axis]) {
                let line = (0..counts[axis]).map(|step| start + (step * stride) as usize);
                line.clone().skip_while(|&cell| !is_skin[cell]).for_each(|cell| hidden[cell] += 1);
                line.rev().skip_while(|&cell| !is_skin[cell]).for_each(|cell| hidden[cell] += 1);
            }
        }
        // An armpit or the gap between two legs is hidden from five sides too. So air is let in
        // first, and five is trusted only where a leak has let it flood most of the model.
        let (mut is_air, mut stack) = (vec![false; is_skin.len()], vec![0]);
        while let Some(cell) = stack.pop() {
            if !is_skin[cell] && hidden[cell] < 6 && !std::mem::replace(&mut is_air[cell], true) {
                let at = self.coordinates(cell);
                stack.extend(
                    IVec3::AXES
                        .iter()
                        .flat_map(|&axis| [at + axis, at - axis])
                        .map(|at| self.index(at))
                        .filter(|&next| !is_air[next]),
                );
            }
        }
        let count =
            |test: &dyn Fn(usize) -> bool| (0..is_skin.len()).filter(|&cell| !is_skin[cell] && test(cell)).count();
        let is_leaky = count(&|cell| !is_air[cell]) < count(&|cell| is_air[cell] && hidden[cell] == 5);
        self.solid = (0..is_skin.len()).filter(|&cell| !is_air[cell] || (is_leaky && hidden[cell] == 5)).collect();
    }

    /// A chamfer distance, in two sweeps.
    fn measure_depths(&mut self) {
        self.solid.iter().for_each(|&cell| self.depths[cell] = f32::INFINITY);
        for &cell in self.solid.iter().chain(self.solid.iter().rev()) {
            let at = self.coordinates(cell);
            let through = |step: IVec3| self.depths[self.index(at + step)] + step.as_vec3().length() * self.cell;
            self.depths[cell] = around().map(through).fold(self.depths[cell], f32::min);
        }
    }

    /// Dijkstra's algorithm, with deep cells cheap so that paths keep to the middle (Sato et al. 2000).
    /// It keeps to the cells whose centres are `allowed`.
    pub fn paths_from(&self, start: usize, allowed: impl Fn(Vec3) -> bool) -> Paths {
        let count = self.depths.len();
        let mut paths = Paths { previous: (0..count as u32).collect(), lengths: vec![f32::INFINITY; count] };
        let (mut costs, mut heap) = (vec![f32::INFINITY; count], BinaryHeap::from([Reverse((0, start))]));
        (costs[start], paths.lengths[start]) = (0.0, 0.0);
        let mut left = self.positions().filter(|&position| allowed(position)).count();
        // The bits of floats that are not negative are in the floats' order.
        while let Some(Reverse((cost, cell))) = heap.pop().filter(|_| left > 0) {
            if cost != costs[cell].to_bits() {
                continue;
            }
            left -= usize::from(self.depths[cell] > 0.0);
            let at = self.coordinates(cell);
            for step in around().filter(|&step| allowed((at + step).as_vec3() * self.cell)) {
                let (next, length) = (self.index(at + step), step.as_vec3().length() * self.cell);
                let price = if self.depths[next] > 0.0 { (self.cell / self.depths[next]).powi(3) } else { AIR_COST };
                let cost = costs[cell] + length * price;
                if cost < costs[next] {
                    (costs[next], paths.previous[next], paths.lengths[next]) =
                        (cost, cell as u32, paths.lengths[cell] + length);
                    heap.push(Reverse((cost.to_bits(), next)));
                }
            }
        }
        paths
    }

    /// The cells whose centres are within `radius` of `centre`.
    pub fn ball(&self, centre: Vec3, radius: f32) -> impl Iterator<Item = usize> {
        let [low, high] = [-radius, radius]
            .map(|reach| ((centre + reach) / self.cell).round().as_ivec3().clamp(-self.half, self.half));
        let cube = (low.z..=high.z)
            .flat_map(move |z| (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| IVec3::new(x, y, z))));
        cube.filter(move |at| (at.as_vec3() * self.cell).distance_squared(centre) <= radius * radius)
            .map(|at| self.index(at))
    }
}

/// A line through points, measured along its length.
#[derive(Clone)]
pub(super) struct Path {
    pub points: Vec<Vec3>,
}

impl Path {
    /// Through cells' centres, with the grid's steps smoothed out.
    pub fn through(volume: &Volume, cells: impl Iterator<Item = usize>) -> Self {
        let mut points: Vec<_> = cells.map(|cell| volume.position(cell)).collect();
        for _ in 0..SMOOTHING_PASSES {
            let old = points.clone();
            old.windows(3)
                .zip(points.iter_mut().skip(1))
                .for_each(|(near, point)| *point = (near[0] + 2.0 * near[1] + near[2]) / 4.0);
        }
        Self { points }
    }

    pub fn length(&self) -> f32 {
        self.points.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
    }

    /// The point `distance` from the start, or the nearer end.
    pub fn at(&self, mut distance: f32) -> Vec3 {
        for pair in self.points.windows(2) {
            let length = pair[0].distance(pair[1]);
            if distance < length {
                return pair[0].lerp(pair[1], distance.max(0.0) / length);
            }
            distance -= length;
        }
        self.points[self.points.len() - 1]
    }
}

/// The item with the highest score.
pub(super) fn best<T: Copy>(items: impl Iterator<Item = T>, score: impl Fn(T) -> f32) -> Option<T> {
    items.map(|item| (score(item), item)).max_by(|a, b| a.0.total_cmp(&b.0)).map(|scored| scored.1)
}

/// The mean of some positions.
pub(super) fn mean(positions: impl Iterator<Item = Vec3>) -> Option<Vec3> {
    let sum: glam::DVec4 = positions.map(|position| position.as_dvec3().extend(1.0)).sum();
    (sum.w > 0.0).then(|| (sum.truncate() / sum.w).as_vec3())
}
