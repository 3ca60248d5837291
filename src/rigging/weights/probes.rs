//! Measuring the model's inside with rays. It need not be closed.

use glam::Vec3;

use super::bones::Bone;
use super::shell::Shell;
use crate::math::geometry::Ray;
use crate::mesh::RayTree;

/// Radians from one ray round a bone to the next, which spreads them evenly.
const GOLDEN_ANGLE: f32 = 2.4;
/// A point this share of the model's size outside a box is in it.
const BOX_TOLERANCE: f32 = 1e-3;

/// How much of the way from a point of the surface lies in no piece of the model. Each piece is
/// followed on its own, so that armour over an arm does not hide the arm's bone. Also whether the
/// way ends in another piece that it had to enter.
pub(super) fn length_outside(shell: &Shell, tree: &RayTree, point: usize, direction: Vec3, length: f32) -> (f32, bool) {
    let origin = shell.surface.points[point];
    let crossings = crossings(shell, tree, &Ray { origin, direction }, length, Some(point as u32));
    // How many times over the ray is inside each piece. It began in one that it first
    // leaves, unless it came in from afar through a hole.
    let mut depths = vec![(shell.piece_of[point], i32::from(direction.dot(shell.normals[point]) < 0.0))];
    for &(_, piece, enters) in &crossings {
        if depths.iter().all(|known| known.0 != piece) {
            depths.push((piece, i32::from(!enters && is_around(shell, piece, origin))));
        }
    }
    let (mut outside, mut reached, at_first) = (0.0, 0.0, depths.clone());
    for (distance, piece, enters) in crossings.into_iter().chain([(length, u32::MAX, true)]) {
        // A ray can slip out of an open piece with no crossing.
        let holds = |known: &(u32, i32)| known.1 > 0 && is_around(shell, known.0, origin + direction * distance);
        outside += (distance - reached) * f32::from(!depths.iter().any(holds));
        reached = distance;
        depths
            .iter_mut()
            .filter(|known| known.0 == piece)
            .for_each(|known| known.1 = (known.1 + if enters { 1 } else { -1 }).max(0));
    }
    (outside, depths.iter().zip(at_first).skip(1).any(|(now, then)| now.1 > then.1))
}

/// The median distance from a bone straight out to the skin.
pub(super) fn thickness(tree: &RayTree, bone: &Bone) -> f32 {
    const RAYS: usize = 32;
    let (u, v) = (bone.to - bone.from).normalize_or(Vec3::Y).any_orthonormal_pair();
    let reach = |ray: usize| {
        let (origin, (sin, cos)) =
            (bone.from.lerp(bone.to, (ray as f32 + 0.5) / RAYS as f32), (ray as f32 * GOLDEN_ANGLE).sin_cos());
        tree.nearest(&Ray { origin, direction: u * cos + v * sin }, 1.0).unwrap_or(0.0)
    };
    let mut reaches: [f32; RAYS] = std::array::from_fn(reach);
    reaches.sort_by(f32::total_cmp);
    reaches[RAYS / 2]
}

/// How far a ray goes before it leaves the model for more than a crack.
pub(super) fn run_inside(shell: &Shell, tree: &RayTree, ray: &Ray) -> f32 {
    const CRACK: f32 = 0.02;
    let (crossings, mut reached) = (crossings(shell, tree, ray, 1.0, None), 0.0);
    for (at, &(distance, piece, _)) in crossings.iter().enumerate().filter(|(_, crossing)| !crossing.2) {
        let entry = crossings[..at].iter().rfind(|crossing| crossing.1 == piece).map(|crossing| crossing.0);
        if entry.map_or(is_around(shell, piece, ray.origin), |entry| entry <= reached + CRACK) {
            reached = distance;
        }
    }
    reached
}

/// In order: the distance, the piece, and whether the ray goes in. Faces at the point `from` are left out.
fn crossings(shell: &Shell, tree: &RayTree, ray: &Ray, length: f32, from: Option<u32>) -> Vec<(f32, u32, bool)> {
    let mut found = Vec::new();
    tree.crossings(ray, length, |face, distance| {
        let triangle = &shell.surface.triangles[face];
        if from.is_none_or(|point| !triangle.contains(&point)) {
            let [a, b, c] = shell.surface.corners(triangle);
            found.push((distance, shell.piece_of[triangle[0] as usize], (b - a).cross(c - a).dot(ray.direction) < 0.0));
        }
    });
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    found
}

/// Whether the box of `piece` holds `position`.
fn is_around(shell: &Shell, piece: u32, position: Vec3) -> bool {
    let bounds = shell.pieces[piece as usize];
    position.clamp(bounds.min, bounds.max).distance(position) < BOX_TOLERANCE
}
