//! The welded surface, split into its pieces and turned the right way out.

use std::f32::consts::PI;

use glam::Vec3;
use rayon::prelude::*;

use crate::math::{Bounds, Pieces};
use crate::skin::Surface;

/// A patch is flat if it encloses less than this share of its area to the power 1.5.
const FLAT_VOLUME: f32 = 0.05;

pub(super) struct Shell {
    pub surface: Surface,
    /// Outward, for each point.
    pub normals: Vec<Vec3>,
    pub areas: Vec<f32>,
    /// Each point's connected piece.
    pub piece_of: Vec<u32>,
    pub pieces: Vec<Bounds>,
}

impl Shell {
    pub fn new(mut surface: Surface) -> Self {
        orient(&mut surface);
        let (normals, (areas, (piece_of, count))) =
            rayon::join(|| normals(&surface), || (surface.areas(), surface.pieces().into_numbers()));
        let mut pieces = vec![Bounds::EMPTY; count];
        surface.points.iter().zip(&piece_of).for_each(|(&point, &piece)| pieces[piece as usize].include(point));
        Self { areas, surface, normals, piece_of, pieces }
    }
}

/// Weighted by angle, so that how a corner happens to be triangulated does not tilt its normal.
fn normals(surface: &Surface) -> Vec<Vec3> {
    let mut normals = vec![Vec3::ZERO; surface.points.len()];
    for triangle in &surface.triangles {
        let [a, b, c] = surface.corners(triangle);
        let (normal, twice_area) = (b - a).cross(c - a).normalize_and_length();
        let [at_a, at_b] = [twice_area.atan2((b - a).dot(c - a)), twice_area.atan2((c - b).dot(a - b))];
        for (&point, angle) in triangle.iter().zip([at_a, at_b, PI - at_a - at_b]).filter(|_| twice_area > 0.0) {
            normals[point as usize] += normal * angle;
        }
    }
    normals.into_iter().map(Vec3::normalize_or_zero).collect()
}

/// Makes neighbouring triangles wind alike, and each patch enclose a positive volume.
fn orient(surface: &mut Surface) {
    let sides =
        surface.triangles.iter().zip(0u32..).flat_map(|(&[a, b, c], face)| [(a, b, face), (b, c, face), (c, a, face)]);
    let mut sides: Vec<_> = sides.map(|(a, b, face)| (a.min(b), a.max(b), face, a < b)).collect();
    sides.par_sort_unstable_by_key(|side| u64::from(side.0) << 32 | u64::from(side.1));
    // Face f as it is and turned over are items 2f and 2f + 1. Those that agree are joined.
    let mut agreeing = Pieces::new(2 * surface.triangles.len());
    for edge in sides.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        if let [(_, _, a, a_rises), (_, _, b, b_rises)] = *edge {
            let flip = u32::from(a_rises == b_rises);
            agreeing.join(2 * a, 2 * b + flip);
            agreeing.join(2 * a + 1, 2 * b + 1 - flip);
        }
    }
    drop(sides);
    let (patch_of, count) = agreeing.into_numbers();
    let (mut centres, mut volumes) = (vec![glam::Vec4::ZERO; count], vec![(0.0, 0.0); count]);
    let faces = || {
        surface
            .triangles
            .iter()
            .zip(patch_of.chunks(2))
            .map(|(triangle, windings)| (surface.corners(triangle), windings))
    };
    faces().for_each(|(corners, windings)| {
        windings.iter().for_each(|&winding| centres[winding as usize] += corners[0].extend(1.0))
    });
    for ([a, b, c], windings) in faces() {
        let (centre, normal) = (centres[windings[0] as usize], (b - a).cross(c - a));
        let (volume, area) = ((a - centre.truncate() / centre.w).dot(normal), normal.length());
        for (&winding, sign) in windings.iter().zip([1.0, -1.0]) {
            volumes[winding as usize].0 += sign * volume;
            volumes[winding as usize].1 += sign * area;
        }
    }
    for (triangle, windings) in surface.triangles.iter_mut().zip(patch_of.chunks(2)) {
        // A flat patch encloses nothing, and keeps the way that most of it was drawn.
        let (volume, as_drawn): (f32, f32) = volumes[windings[0] as usize];
        if volume + FLAT_VOLUME * as_drawn * as_drawn.abs().sqrt() < 0.0 {
            triangle.swap(1, 2);
        }
    }
}
