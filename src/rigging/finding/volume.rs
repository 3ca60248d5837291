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

/// From a cell to one of the 26 round it.
pub(super) struct Step {
    cells: IVec3,
    /// Between the two cells' indices.
    stride: isize,
    length: f32,
}

impl Step {
    /// `cell` must not be at the grid's edge. The margin keeps every solid cell from it.
    pub fn after(&self, cell: usize) -> usize {
        cell.wrapping_add_signed(self.stride)
    }
}

impl Volume {
    pub fn new(surface: &Surface) -> Self {
        Self::with_coarseness(surface, 1.0)
    }

    /// With a fifth as many cells, which is enough to count legs.
    pub fn coarse(surface: &Surface) -> Self {
        Self::with_coarseness(surface, 5f32.cbrt())
    }

    /// The share of the solid cells that have a mirror image across the middle.
    pub fn symmetry(&self, normal: Vec3) -> f32 {
        self.positions().filter(|position| self.is_solid(position.reflect(normal))).count() as f32
            / self.solid.len() as f32
    }

    fn with_coarseness(surface: &Surface, coarseness: f32) -> Self {
        let extent = surface.bounds().extent();
        let cell =
            ((extent + PADDING).element_product() / CELL_BUDGET).cbrt().clamp(CELLS[1].recip(), CELLS[0].recip());
        let cell = cell * coarseness;
        let half = (extent / (2.0 * cell)).ceil().as_ivec3() + MARGIN;
        let (count, mirror) = ((2 * half + 1).element_product() as usize, Mirror { normal: Vec3::X, offset: 0.0 });
        let mut volume = Self { cell, half, depths: vec![0.0; count], solid: Vec::new(), mirror, is_symmetric: false };
        let mut is_skin = vec![false; count];
        let cells: Vec<_> = surface.points.iter().map(|&point| volume.cell_at(point)).collect();
        for triangle in &surface.triangles {
            let [a, b, c] = surface.corners(triangle);
            let steps = (a.distance(b).max(b.distance(c)).max(c.distance(a)) / (SAMPLE_SPACING * cell)).ceil();
            if steps <= 1.0 {
                triangle.iter().for_each(|&point| is_skin[cells[point as usize]] = true);
                continue;
            }
            for (i, j) in (0..=steps as usize).flat_map(|i| (0..=steps as usize - i).map(move |j| (i as f32, j as f32)))
            {
                is_skin[volume.cell_at(a + (b - a) * (i / steps) + (c - a) * (j / steps))] = true;
            }
        }
        volume.fill(&is_skin);
        volume.measure_depths();
        let share = |normal: Vec3| (Mirror { normal, offset: 0.0 }, volume.symmetry(normal));
        let (x, z) = (share(Vec3::X), share(Vec3::Z));
        let (mirror, share) = if z.1 > x.1 + Z_PLANE_MARGIN { z } else { x };
        // Thin legs are little of the bulk, and much of the skin.
        let skin = || volume.solid.iter().filter(|&&own| volume.depths[own] < SKIN_DEPTH * cell);
        let has_image = |&&own: &&usize| {
            let image = mirror.point(volume.position(own));
            // The ball holds that cell too, but most skin is settled by it alone.
            volume.is_solid(image) || volume.ball(image, SKIN_MATCH * cell).any(|near| volume.depths[near] > 0.0)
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

    pub fn steps(&self) -> Vec<Step> {
        let around = (0..27).map(|i| IVec3::new(i % 3, i / 3 % 3, i / 9) - 1).filter(|&cells| cells != IVec3::ZERO);
        let stride = |cells| self.index(cells) as isize - self.index(IVec3::ZERO) as isize;
        around
            .map(|cells| Step { cells, stride: stride(cells), length: cells.as_vec3().length() * self.cell })
            .collect()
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
        let strides = [1, counts.x, counts.x * counts.y].map(|stride| stride as usize);
        for (count, stride) in counts.to_array().map(|count| count as usize).into_iter().zip(strides) {
            for start in (0..is_skin.len()).step_by(count * stride).flat_map(|first| first..first + stride) {
                let line = (0..count).map(|step| start + step * stride);
                line.clone().skip_while(|&cell| !is_skin[cell]).for_each(|cell| hidden[cell] += 1);
                line.rev().skip_while(|&cell| !is_skin[cell]).for_each(|cell| hidden[cell] += 1);
            }
        }
        // An armpit or the gap between two legs is hidden from five sides too. So air is let in
        // first, and five is trusted only where a leak has let it flood most of the model.
        // A stride off one side of the grid comes in at the other, which is harmless: the margin is all air.
        let (mut is_air, mut stack) = (vec![false; is_skin.len()], vec![0usize]);
        is_air[0] = true;
        while let Some(cell) = stack.pop() {
            for stride in strides {
                for next in [cell + stride, cell.wrapping_sub(stride)] {
                    if is_air.get(next) == Some(&false) && !is_skin[next] && hidden[next] < 6 {
                        is_air[next] = true;
                        stack.push(next);
                    }
                }
            }
        }
        let enclosed = is_air.iter().zip(is_skin).filter(|&(&is_air, &is_skin)| !is_air && !is_skin).count();
        let is_leaky = enclosed < is_air.iter().zip(&hidden).filter(|&(&is_air, &sides)| is_air && sides == 5).count();
        self.solid = (0..is_skin.len()).filter(|&cell| !is_air[cell] || (is_leaky && hidden[cell] == 5)).collect();
    }

    /// A chamfer distance, in two sweeps.
    fn measure_depths(&mut self) {
        self.solid.iter().for_each(|&cell| self.depths[cell] = f32::INFINITY);
        let steps = self.steps();
        for &cell in self.solid.iter().chain(self.solid.iter().rev()) {
            let through = |step: &Step| self.depths[step.after(cell)] + step.length;
            self.depths[cell] = steps.iter().map(through).fold(self.depths[cell], f32::min);
        }
    }

    /// Dijkstra's algorithm, with deep cells cheap so that paths keep to the middle (Sato et al. 2000).
    /// It keeps to the cells whose centres are `allowed`.
    pub fn paths_from(&self, start: usize, allowed: impl Fn(Vec3) -> bool) -> Paths {
        let count = self.depths.len();
        let mut paths = Paths { previous: (0..count as u32).collect(), lengths: vec![f32::INFINITY; count] };
        // The bits of floats that are not negative are in the floats' order.
        let entry = |cost: f32, cell: usize| Reverse(u64::from(cost.to_bits()) << u32::BITS | cell as u64);
        let (mut costs, mut heap) = (vec![f32::INFINITY; count], BinaryHeap::from([entry(0.0, start)]));
        (costs[start], paths.lengths[start]) = (0.0, 0.0);
        let (mut left, steps) = (self.positions().filter(|&position| allowed(position)).count(), self.steps());
        let mut prices = vec![AIR_COST; count];
        self.solid.iter().for_each(|&cell| prices[cell] = (self.cell / self.depths[cell]).powi(3));
        while let Some(cheapest) = heap.pop().filter(|_| left > 0) {
            let cell = cheapest.0 as u32 as usize;
            let so_far = costs[cell];
            if cheapest != entry(so_far, cell) {
                continue;
            }
            left -= usize::from(self.depths[cell] > 0.0);
            let at = self.coordinates(cell);
            let is_inner = at.abs().cmplt(self.half).all();
            for step in &steps {
                let next = if is_inner { step.after(cell) } else { self.index(at + step.cells) };
                let cost = so_far + step.length * prices[next];
                if cost < costs[next] && allowed((at + step.cells).as_vec3() * self.cell) {
                    (costs[next], paths.previous[next], paths.lengths[next]) =
                        (cost, cell as u32, paths.lengths[cell] + step.length);
                    heap.push(entry(cost, next));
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
