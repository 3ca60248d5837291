//! One closed, smooth surface round soft shapes: their distance field, meshed by surface nets
//! (Gibson 1998).

use glam::{IVec3, Vec3, Vec4};

use crate::error::{Result, ensure};
use crate::math::Bounds;
use crate::mesh::Mesh;
use crate::skeleton::Skeleton;

/// The most cells in the grid: 128 MB of distances.
const MAX_CELLS: f32 = 3.2e7;

/// Straight pieces in each span of a curved limb.
const PIECES: usize = 8;
/// The most that a cone's radius grows for each unit of its length.
const MAX_TAPER: f32 = 0.95;
/// In cells: half the step that the field's gradient is taken over, and the most that a vertex moves along it at once.
const GRADIENT_STEP: f32 = 0.6;
const MAX_PROJECTION: f32 = 0.4;
/// A guessed radius is this share of the bones at its joint, within these shares of the skeleton's size.
const GUESSED_RADIUS: f32 = 0.22;
const MIN_GUESSED_RADIUS: f32 = 0.008;
const MAX_GUESSED_RADIUS: f32 = 0.035;
/// It is multiplied by these where 0, 1, 2 or more bones meet: tips are thin, and forks thick.
const STOUTNESS: [f32; 4] = [1.0, 0.7, 1.0, 1.5];
/// In cells. A thinner limb would have holes.
const MIN_RADIUS: f32 = 1.3;
/// Bones melt together over these shares of their radius, at a fork and along a chain.
const FORK_BLEND: f32 = 0.7;
const CHAIN_BLEND: f32 = 0.1;

/// A limb, squashed along the model's axes.
#[derive(Debug, Clone)]
struct Shape {
    /// Positions along it, each with its radius in `w`. There are at least two.
    spine: Vec<Vec4>,
    squash: Vec3,
    blend: f32,
}

impl Shape {
    fn distance(&self, point: Vec3) -> f32 {
        let to_piece = |ends: &[Vec4]| {
            let [from, to, point] =
                [ends[0].truncate(), ends[1].truncate(), point].map(|position| position / self.squash);
            let length = from.distance(to);
            // On a cone the nearest ball is toward the thick end.
            let taper =
                if length > 0.0 { ((ends[1].w - ends[0].w) / length).clamp(-MAX_TAPER, MAX_TAPER) } else { 0.0 };
            let aside = (point - from).reject_from_normalized((to - from).normalize_or_zero()).length();
            let along = (point - from).dot(to - from) / length + aside * taper / (1.0 - taper * taper).sqrt();
            let t = if length > 0.0 { (along / length).clamp(0.0, 1.0) } else { 0.0 };
            let out = point - from.lerp(to, t);
            // Divided by the slope of the squashed field, to be a true distance near the surface.
            (out.length() - ends[0].lerp(ends[1], t).w) / (out.normalize_or(Vec3::Y) / self.squash).length()
        };
        self.spine.windows(2).map(to_piece).fold(f32::INFINITY, f32::min)
    }

    fn bounds(&self, margin: f32) -> Bounds {
        let reach = |ball: &Vec4| self.squash * ball.w + margin;
        self.spine.iter().flat_map(|ball| [ball.truncate() - reach(ball), ball.truncate() + reach(ball)]).collect()
    }

    /// The smooth minimum of this shape's distance and `others`.
    fn melt(&self, others: f32, point: Vec3) -> f32 {
        let own = self.distance(point);
        let overlap = (self.blend - (own - others).abs()).max(0.0);
        own.min(others) - overlap * overlap / (4.0 * self.blend).max(f32::MIN_POSITIVE)
    }
}

/// Soft shapes that melt into one surface, like lumps of clay.
#[derive(Debug, Clone, Default)]
pub struct Sculpt {
    shapes: Vec<Shape>,
}

impl Sculpt {
    /// Adds a limb that curves smoothly through `balls`, each a position and a radius. The radii are
    /// multiplied by `squash` along X, Y and Z. It melts into the shapes before it over a distance
    /// of about `blend`.
    pub fn limb(&mut self, balls: &[(Vec3, f32)], squash: Vec3, blend: f32) {
        let Some(last) = balls.len().checked_sub(1) else { return };
        let ball = |at: usize| balls[at.min(last)].0.extend(balls[at.min(last)].1);
        // A Catmull-Rom spline.
        let curve = |step: usize| {
            let (span, t) = (step / PIECES, (step % PIECES) as f32 / PIECES as f32);
            let [a, b, c, d] = [span.saturating_sub(1), span, span + 1, span + 2].map(ball);
            b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
        };
        let spine = if last < 2 { vec![ball(0), ball(1)] } else { (0..=last * PIECES).map(curve).collect() };
        self.shapes.push(Shape { spine, squash, blend });
    }

    /// Adds an ellipsoid.
    pub fn lump(&mut self, centre: Vec3, radii: Vec3, blend: f32) {
        let radius = radii.max_element();
        self.limb(&[(centre, radius)], radii / radius, blend);
    }

    /// The surface, with edges about `cell` long.
    pub fn mesh(&self, cell: f32) -> Result<Mesh> {
        let is_sound = |s: &Shape| {
            crate::math::is_in_range(s.bounds(s.blend).extent() / 8.0) && s.squash.min_element() > 0.0 && s.blend >= 0.0
        };
        ensure!(
            cell > 0.0 && !self.shapes.is_empty() && self.shapes.iter().all(is_sound),
            "a sculpt needs shapes whose sizes are above 0 and in range"
        );
        let margin = 2.0 * cell + self.shapes.iter().map(|shape| shape.blend).fold(0.0, f32::max);
        let boxes: Vec<_> = self.shapes.iter().map(|shape| shape.bounds(margin)).collect();
        let bounds: Bounds = boxes.iter().flat_map(|shape| [shape.min, shape.max]).collect();
        ensure!(
            (bounds.extent() / cell).element_product() <= MAX_CELLS,
            "the cells are too small: the limit is {MAX_CELLS} of them"
        );
        // Centred, so that a symmetric sculpt gives a symmetric mesh.
        let counts = (bounds.extent() / (2.0 * cell)).ceil().as_ivec3() * 2 + 1;
        let grid = Grid { origin: bounds.centre() - (counts / 2).as_vec3() * cell, cell, counts };
        let mut field = vec![margin; counts.element_product() as usize];
        for (shape, around) in self.shapes.iter().zip(&boxes) {
            for at in cells(grid.cell_of(around.min), grid.cell_of(around.max) + 1) {
                field[grid.index(at)] = shape.melt(field[grid.index(at)], grid.position(at));
            }
        }
        let mut mesh = grid.net(&field);
        ensure!(!mesh.triangles.is_empty(), "the shapes are thinner than a cell");
        // The net's vertices are only near the surface, and its normals would show the grid.
        for position in &mut mesh.positions {
            let near: Vec<_> =
                self.shapes.iter().zip(&boxes).filter(|(_, b)| position.clamp(b.min, b.max) == *position).collect();
            let distance = |point| near.iter().fold(margin, |others, (shape, _)| shape.melt(others, point));
            let slope =
                |p: Vec3| {
                    Vec3::from(Vec3::AXES.map(|axis| {
                        distance(p + axis * GRADIENT_STEP * cell) - distance(p - axis * GRADIENT_STEP * cell)
                    }))
                };
            for _ in 0..2 {
                *position -= slope(*position).normalize_or_zero()
                    * distance(*position).clamp(-MAX_PROJECTION * cell, MAX_PROJECTION * cell);
            }
            mesh.normals.push(slope(*position).normalize_or(Vec3::Y));
        }
        Ok(mesh)
    }
}

fn cells(from: IVec3, to: IVec3) -> impl Iterator<Item = IVec3> {
    (from.z..to.z).flat_map(move |z| (from.y..to.y).flat_map(move |y| (from.x..to.x).map(move |x| IVec3::new(x, y, z))))
}

struct Grid {
    origin: Vec3,
    cell: f32,
    counts: IVec3,
}

impl Grid {
    fn cell_of(&self, position: Vec3) -> IVec3 {
        ((position - self.origin) / self.cell).round().as_ivec3().clamp(IVec3::ZERO, self.counts - 1)
    }

    fn position(&self, at: IVec3) -> Vec3 {
        self.origin + at.as_vec3() * self.cell
    }

    fn index(&self, at: IVec3) -> usize {
        ((at.z * self.counts.y + at.y) * self.counts.x + at.x) as usize
    }

    /// A quad across each edge of the grid that the surface cuts, with a vertex in each cell round it.
    fn net(&self, field: &[f32]) -> Mesh {
        let (mut numbers, mut sums, mut quads) = (std::collections::HashMap::new(), Vec::<Vec4>::new(), Vec::new());
        for (at, axis) in cells(IVec3::ONE, self.counts - 1).flat_map(|at| (0..3).map(move |axis| (at, axis))) {
            let [along, u, v] = [0, 1, 2].map(|turn| IVec3::AXES[(axis + turn) % 3]);
            let (here, there) = (field[self.index(at)], field[self.index(at + along)]);
            if (here < 0.0) != (there < 0.0) {
                let cut = self.position(at).lerp(self.position(at + along), here / (here - there));
                let around =
                    if here < 0.0 { [at, at - u, at - u - v, at - v] } else { [at, at - v, at - u - v, at - u] };
                quads.push(around.map(|cell| {
                    let vertex = *numbers.entry(self.index(cell)).or_insert(sums.len());
                    sums.resize(sums.len().max(vertex + 1), Vec4::ZERO);
                    sums[vertex] += cut.extend(1.0);
                    vertex as u32
                }));
            }
        }
        let positions: Vec<_> = sums.iter().map(|sum| sum.truncate() / sum.w).collect();
        let length = |a: u32, b: u32| positions[a as usize].distance(positions[b as usize]);
        let halves = |&[a, b, c, d]: &[u32; 4]| {
            if length(a, c) < length(b, d) { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] }
        };
        let triangles = quads.iter().flat_map(halves).collect();
        Mesh::new(positions, triangles)
    }
}

/// A body for a bare skeleton. A joint with no radius gets one from the bones that meet at it.
pub(crate) fn grow(skeleton: &Skeleton) -> Result<Mesh> {
    /// The fewest and the most cells along the skeleton's longest side.
    const CELLS: [f32; 2] = [70.0, 220.0];
    ensure!(skeleton.base().is_some(), "there is no skeleton to grow a mesh around");
    let (size, position) = (skeleton.bounds().size(), |joint| skeleton.rest_model().position(joint));
    let guess = |joint| {
        let others: Vec<_> = skeleton.children(joint).iter().copied().chain(skeleton.parent(joint)).collect();
        let mean = others.iter().map(|&other| position(other).distance(position(joint))).sum::<f32>()
            / others.len().max(1) as f32;
        let stoutness = STOUTNESS[others.len().min(3)];
        (GUESSED_RADIUS * mean).clamp(MIN_GUESSED_RADIUS * size, MAX_GUESSED_RADIUS * size) * stoutness
    };
    let wanted = |joint| skeleton[joint].radius.unwrap_or_else(|| guess(joint));
    let (thinnest, thickest) =
        skeleton.joints().map(wanted).fold((f32::INFINITY, 0.0f32), |(a, b), r| (a.min(r), b.max(r)));
    let whole = skeleton.bounds().extent().max_element() + 2.0 * thickest;
    let cell = (thinnest / 2.0).clamp(whole / CELLS[1], whole / CELLS[0]);
    let ball = |joint| (position(joint), wanted(joint).max(MIN_RADIUS * cell));
    let mut sculpt = Sculpt::default();
    for joint in skeleton.joints() {
        // Several roots are one body too.
        let above = skeleton.parent(joint).or(skeleton.base()).unwrap_or(joint);
        let (from, to) = (ball(above), ball(joint));
        let is_fork = skeleton.children(above).len() > 1;
        sculpt.limb(&[from, to], Vec3::ONE, from.1.min(to.1) * if is_fork { FORK_BLEND } else { CHAIN_BLEND });
    }
    sculpt.mesh(cell)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grown_limb_is_closed_and_has_a_capsules_volume() {
        let mut sculpt = Sculpt::default();
        sculpt.limb(&[(Vec3::ZERO, 0.5), (Vec3::new(1.0, 2.0, 2.0), 0.5)], Vec3::ONE, 0.0);
        let mesh = sculpt.mesh(0.08).unwrap();
        let sides: std::collections::HashSet<_> =
            mesh.triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
        assert!(sides.iter().all(|&(a, b)| sides.contains(&(b, a))));
        let corners = mesh.triangles.iter().map(|triangle| triangle.map(|v| mesh.positions[v as usize]));
        let volume: f32 = corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
        let expected = std::f32::consts::PI * 0.25 * (3.0 + 4.0 / 3.0 * 0.5);
        assert!((volume / expected - 1.0).abs() < 0.02, "{volume} is not {expected}");
    }
}
