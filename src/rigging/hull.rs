//! The few vertices of each piece of skin that can meet the ground.

use glam::Vec3;

use crate::body::HullPoint;
use crate::math::Bounds;
use crate::math::geometry::{principal_axes, sphere_directions};
use crate::skeleton::{JointId, Pose, Skeleton};
use crate::skin::{Part, Skinning};

/// A hull is chosen from its skin's furthest points in twice this many directions.
const HULL_DIRECTIONS: usize = 150;
/// As a share of the figure's size.
const HULL_ERROR: f32 = 0.002;
const MAX_HULL_POINTS: usize = 72;

/// The hull of each of `count` pieces of skin, in model space in `pose`. `piece_of` tells where a joint's vertices of a
/// part belong, and `size` is the figure's.
pub(crate) fn hulls(
    (skeleton, parts, pose): (&Skeleton, &[Part], &Pose),
    (count, piece_of): (usize, impl Fn(usize, JointId) -> Option<usize>),
    size: f32,
) -> Vec<Vec<HullPoint>> {
    let (mut skins, model) = (vec![(Vec::new(), Vec::new()); count], skeleton.model_pose(pose));
    for (number, part) in parts.iter().enumerate() {
        let owner = part.owners(skeleton);
        for (vertex, position) in
            part.deform(skeleton, pose, &model, Skinning::Linear).positions.into_iter().enumerate()
        {
            if let Some((joint, piece)) = owner(vertex).and_then(|joint| Some((joint, piece_of(number, joint)?))) {
                skins[piece].0.push(position);
                skins[piece].1.push(part.node.filter(|_| part.binding.is_none()).unwrap_or(joint));
            }
        }
    }
    let hull = |(positions, owners): &(Vec<Vec3>, Vec<JointId>)| {
        let centre = positions.iter().copied().collect::<Bounds>().centre();
        let mut chosen = if positions.is_empty() { Vec::new() } else { simplified(positions, centre, size) };
        // Finding the lowest point is quickest with each owner's together.
        chosen.sort_by_key(|&at| owners[at]);
        chosen.into_iter().map(|at| HullPoint { position: positions[at], owner: owners[at] }).collect()
    };
    skins.iter().map(hull).collect()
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
