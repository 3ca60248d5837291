//! Rope, cloth and rigid shapes.

use std::collections::HashMap;

use glam::{Vec2, Vec3};

use super::{PointId, Web};

/// In metres.
const ROPE_RADIUS: f32 = 0.014;
const CLOTH_RADIUS: f32 = 0.02;
const CORNER_RADIUS: f32 = 0.028;
/// Cloth gives along its diagonals, which is what lets it drape.
const SHEAR_STIFFNESS: f32 = 0.5;
/// A shape's sticks are drawn thin from the first multiple of its shortest, and not at all from the second.
const BRACE_LENGTHS: [f32; 2] = [1.2, 1.5];
/// As a share of a stick's radius.
const THIN_BRACE: f32 = 0.4;

impl Web {
    /// Adds a rope of `mass` in all, with a point at each of `positions`.
    pub fn add_rope(&mut self, positions: impl IntoIterator<Item = Vec3>, mass: f32) -> Vec<PointId> {
        let positions: Vec<_> = positions.into_iter().collect();
        let each = mass / positions.len() as f32;
        let points: Vec<_> =
            positions.into_iter().map(|position| self.add_point(position, each, ROPE_RADIUS)).collect();
        for pair in points.windows(2) {
            let stick = self.add_stick(pair[0], pair[1]);
            self.stick_mut(stick).radius = ROPE_RADIUS;
        }
        points
    }

    /// Adds a cloth of `mass` in all, and returns its points row by row. `position` is given how far
    /// across and down each is, from 0 to 1.
    pub fn add_cloth(
        &mut self,
        columns: usize,
        rows: usize,
        mass: f32,
        position: impl Fn(Vec2) -> Vec3,
    ) -> Vec<PointId> {
        let (columns, rows, first) = (columns.max(2), rows.max(2), self.points.len());
        for at in 0..columns * rows {
            let share =
                Vec2::new((at % columns) as f32 / (columns - 1) as f32, (at / columns) as f32 / (rows - 1) as f32);
            self.add_point(position(share), mass / (columns * rows) as f32, CLOTH_RADIUS);
            self.points[first + at].is_cloth = true;
        }
        let mut sides = HashMap::new();
        for (row, column) in (0..rows - 1).flat_map(|row| (0..columns - 1).map(move |column| (row, column))) {
            let [a, b, c, d] = [0, columns, columns + 1, 1].map(|offset| first + row * columns + column + offset);
            // Diagonals alternate, or the cloth would hang askew. Each triangle's last side is its diagonal.
            for corners in if (row + column) % 2 == 0 { [[a, b, c], [c, d, a]] } else { [[d, a, b], [b, c, d]] } {
                let ids = [0, 1, 2].map(|side| {
                    let (from, to) = (corners[side], corners[(side + 1) % 3]);
                    let stiffness = if side == 2 { SHEAR_STIFFNESS } else { 1.0 };
                    let add = || self.add_spring(PointId(from), PointId(to), stiffness);
                    *sides.entry([from.min(to), from.max(to)]).or_insert_with(add)
                });
                self.faces.push((corners.map(PointId), ids));
            }
        }
        (first..self.points.len()).map(PointId).collect()
    }

    /// Adds a rigid shape of `mass` in all: each of `corners` is joined to every other. The long braces are unseen.
    pub fn add_shape(&mut self, corners: impl IntoIterator<Item = Vec3>, mass: f32) -> Vec<PointId> {
        let (corners, first): (Vec<_>, _) = (corners.into_iter().collect(), self.sticks.len());
        let each = mass / corners.len() as f32;
        let points: Vec<_> =
            corners.into_iter().map(|position| self.add_point(position, each, CORNER_RADIUS)).collect();
        for (a, b) in (0..points.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
            self.add_stick(points[a], points[b]);
        }
        let shortest = self.sticks[first..].iter().map(|stick| stick.length).fold(f32::INFINITY, f32::min);
        for stick in &mut self.sticks[first..] {
            stick.radius *=
                [1.0, THIN_BRACE, 0.0][BRACE_LENGTHS.iter().filter(|&&ratio| stick.length > ratio * shortest).count()];
        }
        points
    }
}
