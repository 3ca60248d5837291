//! The few vertices of each body's skin that meet the ground.

use glam::Vec3;

use super::anatomy::Anatomy;
use crate::math::geometry::{principal_axes, sphere_directions};
use crate::skeleton::{JointId, Skeleton};
use crate::skin::{Part, Skinning};

/// A body's hull is chosen from its skin's furthest points in twice this many directions.
const HULL_DIRECTIONS: usize = 150;
/// As a share of the figure's size.
const HULL_ERROR: f32 = 0.002;
const MAX_HULL_POINTS: usize = 72;

/// A vertex, in model space at rest.
#[derive(Debug, Clone, Copy)]
pub(crate) struct HullPoint {
    pub position: Vec3,
    /// The node that carries it, which may be a finger or a sword that rides on the body.
    pub owner: JointId,
}

/// For each body. One whose capsule meets the ground has none.
pub(super) fn hulls(skeleton: &Skeleton, parts: &[Part], anatomy: &Anatomy) -> Vec<Vec<HullPoint>> {
    let mut skins = vec![(Vec::new(), Vec::new()); anatomy.bodies.len()];
    for part in parts.iter().filter(|_| !anatomy.is_bare) {
        let positions = part.deform(skeleton, skeleton.rest(), skeleton.rest_model(), Skinning::Linear).positions;
        for (vertex, position) in positions.into_iter().enumerate() {
            let Some(joint) = part.owner(skeleton, vertex) else { continue };
            if let Some(body) = anatomy.body_of[joint.index()].filter(|&body| !anatomy.bodies[body].has_own_capsule) {
                skins[body].0.push(position);
                skins[body].1.push(part.node.filter(|_| part.binding.is_none()).unwrap_or(joint));
            }
        }
    }
    let hull = |((positions, owners), centre): (&(Vec<Vec3>, Vec<JointId>), Vec3)| {
        let chosen = if positions.is_empty() { Vec::new() } else { simplified(positions, centre, anatomy.size) };
        chosen.into_iter().map(|at| HullPoint { position: positions[at], owner: owners[at] }).collect()
    };
    skins.iter().zip(anatomy.bodies.iter().map(|body| body.centre)).map(hull).collect()
}

/// The indices of few points of `skin` whose hull is within a small error of its own.
fn simplified(skin: &[Vec3], centre: Vec3, size: f32) -> Vec<usize> {
    let axes = principal_axes(skin.iter().map(|&point| ((point - centre) / size, 1.0)));
    let [x, y, z] = axes.map(|(axis, mean_square)| axis / mean_square.sqrt().max(1e-3));
    // Half are spread over the skin's own proportions, or a long limb would get points at its ends alone.
    let both = |direction: Vec3| [direction, (x * direction.x + y * direction.y + z * direction.z).normalize()];
    let directions: Vec<_> = sphere_directions(HULL_DIRECTIONS).flat_map(both).collect();
    let furthest = directions
        .iter()
        .zip(furthest(skin, centre, &directions))
        .map(|(&direction, at)| (direction, at as usize, f32::INFINITY));
    // Each direction, its furthest point, and how far that is beyond the points chosen so far.
    let (mut missing, mut chosen): (Vec<_>, Vec<_>) = (furthest.collect(), Vec::new());
    while let Some(&(_, point, error)) = missing.iter().max_by(|a, b| a.2.total_cmp(&b.2)) {
        if error < HULL_ERROR * size || chosen.len() == MAX_HULL_POINTS {
            break;
        }
        chosen.push(point);
        missing.iter_mut().for_each(|(direction, furthest, error)| {
            *error = error.min((skin[*furthest] - skin[point]).dot(*direction))
        });
    }
    chosen
}

/// For each of `directions`, which of `points` is furthest along it. It is laid out for the compiler to vectorise.
fn furthest(points: &[Vec3], centre: Vec3, directions: &[Vec3]) -> Vec<u32> {
    let [xs, ys, zs] = [0, 1, 2].map(|axis| directions.iter().map(|direction| direction[axis]).collect::<Vec<_>>());
    let (mut reaches, mut found) = (vec![f32::MIN; directions.len()], vec![0; directions.len()]);
    for (at, point) in (0..).zip(points.iter().map(|&point| point - centre)) {
        for (((x, y), z), (most, found)) in xs.iter().zip(&ys).zip(&zs).zip(reaches.iter_mut().zip(&mut found)) {
            let reach = point.x * x + point.y * y + point.z * z;
            (*most, *found) = if reach >= *most { (reach, at) } else { (*most, *found) };
        }
    }
    found
}
