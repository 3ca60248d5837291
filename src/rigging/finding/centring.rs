//! Moving a joint to the middle of its limb, more finely than voxels can.

use glam::Vec3;

use crate::math::geometry::{Ray, sphere_directions};
use crate::mesh::RayTree;

const SPOKES: usize = 12;
/// A point outside a thin limb is tried again at these multiples of the slack, in so many directions each.
const NUDGES: [f32; 4] = [0.3, 0.6, 1.0, 1.6];
const NUDGE_DIRECTIONS: usize = 20;
/// A limb is thin if its radius is under this many times the slack.
const THIN: f32 = 2.5;
/// Radians from one spoke to the next.
const SPOKE_ANGLE: f32 = 1.3;
/// A spoke looks for the skin within this many radii.
const SPOKE_REACH: f32 = 2.5;
/// The share of the way to a spoke's middle that the joint moves.
const RELAXATION: f32 = 0.5;

/// Whether most rays from `position` cross the surface an odd number of times.
fn is_enclosed(tree: &RayTree, position: Vec3) -> bool {
    let is_odd = |direction: Vec3| {
        let mut crossings = 0;
        tree.crossings(&Ray { origin: position, direction }, 2.0, |_, _| crossings += 1);
        crossings % 2 == 1
    };
    2 * sphere_directions(SPOKES + 1).filter(|&direction| is_odd(direction)).count() > SPOKES
}

/// The middle of the section across `axis` near `position`. The limb is about `radius` thick, and
/// `position` may be up to `slack` outside it.
pub(super) fn centre(tree: &RayTree, position: Vec3, axis: Vec3, radius: f32, slack: f32) -> Vec3 {
    let nudges = NUDGES
        .into_iter()
        .flat_map(|reach| sphere_directions(NUDGE_DIRECTIONS).map(move |direction| direction * reach * slack));
    let is_thin = radius < THIN * slack;
    let inside = std::iter::once(Vec3::ZERO)
        .chain(nudges)
        .map(|nudge| position + nudge)
        .find(|&near| !is_thin || is_enclosed(tree, near));
    let (mut position, (u, v)) = (inside.unwrap_or(position), axis.any_orthonormal_pair());
    for spoke in 0..2 * SPOKES {
        let (sin, cos) = (spoke as f32 * SPOKE_ANGLE).sin_cos();
        let reach = |direction: Vec3| tree.nearest(&Ray { origin: position, direction }, SPOKE_REACH * radius);
        let direction = u * cos + v * sin;
        if let (Some(ahead), Some(behind)) = (reach(direction), reach(-direction)) {
            position += direction * RELAXATION * (ahead - behind) / 2.0;
        }
    }
    position
}
