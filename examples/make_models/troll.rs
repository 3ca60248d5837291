//! A stout figure 1.5 m tall with no skeleton, facing +Z.

use sinew::glam::{Vec3, vec3};
use sinew::rigging::Sculpt;
use sinew::skeleton::Skeleton;
use sinew::{Document, Result};

use crate::{painted, within};

// Linear RGB.
const MOSS: Vec3 = vec3(0.16, 0.3, 0.08);
const BELLY: Vec3 = vec3(0.42, 0.46, 0.2);
const LEATHER: Vec3 = vec3(0.12, 0.05, 0.02);

fn colour(point: Vec3) -> Vec3 {
    let point = point.with_x(point.x.abs());
    let breeches = ((0.13 - (point.y - 0.55).abs()) / 0.02).min((0.32 - point.x) / 0.02).clamp(0.0, 1.0);
    MOSS.lerp(BELLY, within(point, vec3(0.0, 0.86, 0.2), 0.13)).lerp(LEATHER, breeches)
        * (1.0 - within(point, vec3(0.065, 1.385, 0.17), 0.026))
}

pub fn make() -> Result<Document> {
    let mut clay = Sculpt::default();
    clay.limb(
        &[(vec3(0.0, 0.7, 0.0), 0.17), (vec3(0.0, 0.86, 0.03), 0.21), (vec3(0.0, 1.04, 0.0), 0.19)],
        vec3(1.05, 1.0, 0.88),
        0.03,
    );
    clay.limb(&[(vec3(0.0, 1.15, 0.0), 0.085), (vec3(0.0, 1.3, 0.03), 0.075)], Vec3::ONE, 0.03);
    // The skull, the jaw and the nose.
    clay.lump(vec3(0.0, 1.37, 0.05), vec3(0.135, 0.13, 0.135), 0.02);
    clay.lump(vec3(0.0, 1.29, 0.1), vec3(0.11, 0.06, 0.1), 0.03);
    clay.lump(vec3(0.0, 1.34, 0.2), vec3(0.04, 0.04, 0.05), 0.015);
    for side in [Vec3::ONE, vec3(-1.0, 1.0, 1.0)] {
        let mut limb = |balls: &[(Vec3, f32)]| {
            clay.limb(&balls.iter().map(|ball| (ball.0 * side, ball.1)).collect::<Vec<_>>(), Vec3::ONE, 0.025)
        };
        limb(&[(vec3(0.12, 1.38, 0.03), 0.036), (vec3(0.21, 1.43, 0.0), 0.02)]);
        limb(&[(vec3(0.21, 1.11, 0.0), 0.095), (vec3(0.41, 0.94, -0.02), 0.064), (vec3(0.57, 0.78, 0.03), 0.054)]);
        limb(&[(vec3(0.6, 0.75, 0.035), 0.064), (vec3(0.65, 0.69, 0.05), 0.056)]);
        limb(&[(vec3(0.11, 0.62, 0.0), 0.105), (vec3(0.145, 0.35, 0.025), 0.076), (vec3(0.16, 0.09, -0.01), 0.06)]);
        limb(&[(vec3(0.16, 0.055, -0.015), 0.055), (vec3(0.175, 0.05, 0.13), 0.05)]);
    }
    let mut mesh = clay.mesh(0.024)?;
    mesh.colors = mesh.positions.iter().map(|&point| colour(point).extend(1.0)).collect();
    Document::new(Skeleton::default(), painted("troll", mesh, Vec3::ONE))
}
