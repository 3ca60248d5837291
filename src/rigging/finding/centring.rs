//! Moving a joint to the middle of its limb, more finely than voxels can.

use glam::Vec3;

use crate::math::geometry::{Ray, sphere_directions};
use crate::mesh::RayTree;

const SPOKES: usize = 12;

/// Whether most rays from `place` cross the surface an odd number of times.
fn is_enclosed(tree: &RayTree, place: Vec3) -> bool {
    let is_odd = |direction: Vec3| {
        let mut crossings = 0;
        tree.crossings(&Ray { origin: place, direction }, 2.0, |_, _| crossings += 1);
        crossings % 2 == 1
    };
    2 * sphere_directions(SPOKES + 1).filter(|&direction| is_odd(direction)).count() > SPOKES
}

/// The middle of the section across `axis` near `place`. The limb is about `radius` thick, and
/// `place` may be up to `slack` outside it.
pub(super) fn centre(tree: &RayTree, place: Vec3, axis: Vec3, radius: f32, slack: f32) -> Vec3 {
    let nudges =
        [0.3, 0.6, 1.0, 1.6].into_iter().flat_map(|reach| sphere_directions(20).map(move |way| way * reach * slack));
    let is_thin = radius < 2.5 * slack;
    let inside = std::iter::once(Vec3::ZERO)
        .chain(nudges)
        .map(|nudge| place + nudge)
        .find(|&near| !is_thin || is_enclosed(tree, near));
    let (mut place, (u, v)) = (inside.unwrap_or(place), axis.any_orthonormal_pair());
    for spoke in 0..2 * SPOKES {
        let (sin, cos) = (spoke as f32 * 1.3).sin_cos();
        let reach = |way: Vec3| tree.nearest(&Ray { origin: place, direction: way }, 2.5 * radius);
        let way = u * cos + v * sin;
        if let (Some(ahead), Some(behind)) = (reach(way), reach(-way)) {
            place += way * 0.25 * (ahead - behind);
        }
    }
    place
}
