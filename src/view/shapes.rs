//! Meshes for obstacles and markers.

use std::f32::consts::{PI, TAU};

use glam::Vec3;

use crate::mesh::Mesh;

/// Radius 1, with an even number of `rings` from the top down. The equator is doubled, so that the
/// halves can be pulled apart into a capsule: the first half of the vertices are the upper.
pub(super) fn ball(rings: u32, sides: u32) -> Mesh {
    let point = |ring: u32, side: u32| {
        let (down, round) =
            ((ring - u32::from(ring > rings / 2)) as f32 * PI / rings as f32, side as f32 * TAU / sides as f32);
        Vec3::new(down.sin() * round.cos(), down.cos(), down.sin() * round.sin())
    };
    let positions: Vec<_> = (0..rings + 2).flat_map(|ring| (0..sides).map(move |side| point(ring, side))).collect();
    let quad = |at: u32| {
        let beside = at - at % sides + (at + 1) % sides;
        [[at, beside, beside + sides], [at, beside + sides, at + sides]]
    };
    Mesh { normals: positions.clone(), ..Mesh::new(positions, (0..(rings + 1) * sides).flat_map(quad).collect()) }
}

/// From −1 to 1, shaded flat.
pub(super) fn cube() -> Mesh {
    let corners = crate::math::Bounds { min: Vec3::NEG_ONE, max: Vec3::ONE }.corners();
    let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    Mesh::new(corners.to_vec(), faces.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect())
}
