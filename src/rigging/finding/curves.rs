//! The curve skeleton: from the thickest middle of the model, a path to each limb's end in turn,
//! longest first. A symmetric model is done on one side, and mirrored.

use glam::Vec3;

use super::volume::{Path, Volume, best, mean};
use super::{Sketch, centring};
use crate::error::Result;
use crate::math::geometry::distance_to_segment;
use crate::mesh::RayTree;
use crate::progress::Progress;

/// A limb sticks out of the rest by at least this share of the model's size.
const MIN_LIMB: f32 = 0.055;
/// What is this far from every bone gets one, however stout it is.
const REMOTE: f32 = 0.22;
/// A limb accounts for the cells within this many times its own thickness.
const COVER: f32 = 1.5;
/// Bones are no longer and, where there is a choice, no shorter than these shares of the model's size.
const MAX_BONE: f32 = 0.17;
const MIN_BONE: f32 = 0.045;
/// A limb gets a joint where it strays this far from straight.
const BEND: f32 = 0.016;
/// A path that is less than so many cells deep may be one of many across a wing or a cape, which need only the first.
const SHEET: f32 = 2.5;
/// It is if a way that leaves it at an angle with less than this cosine stays within the second number of cells of skin.
const WEB: [f32; 2] = [0.75, 0.9];
const MAX_LIMBS: usize = 24;
const MAX_TRIES: usize = 300;
/// A node is on the plane of symmetry if it is within half its own depth of it, or this many cells.
const CENTRAL_CELLS: f32 = 0.6;
/// Cells that are this share of a cell across that plane still count as on it.
const PLANE_TOLERANCE: f32 = 0.1;
/// A limb that ends within this many depths of where it leaves the plane is a blunt end, and no pair.
const BLUNT_END: f32 = 1.5;
/// The depth that the root gives up for each unit that it is off the model's middle.
const OFF_CENTRE_PENALTY: f32 = 0.4;
/// A limb is longer than the first multiple of its own depth, and the second of the depth where it joins.
const MIN_SLENDERNESS: f32 = 2.2;
const MIN_PROTRUSION: f32 = 0.7;
/// The last joint is inside the tip by this many of the depths found at the second share of the limb's length.
const TIP_INSET: f32 = 1.5;
const TIP_SAMPLE: f32 = 0.85;
/// That is at least so many cells, and at most a share of the limb, which counts as no shorter than so many cells.
const MIN_TIP_INSET: f32 = 2.5;
const MAX_TIP_INSET: f32 = 0.4;
const MIN_TIP_LIMB: f32 = 7.0;
/// A limb's first joint is this many of the trunk's depths from its middle, and leaves this share of the shortest bone.
const LIMB_ROOT: f32 = 0.9;
const MIN_ROOT_BONE: f32 = 0.6;
/// It gets one if, at this multiple of that distance, it is thinner than the second share of the trunk.
const THIN_LIMB_SAMPLE: f32 = 1.6;
const THIN_LIMB: f32 = 0.8;
/// A bend is looked for at so many steps along a bone, and this share of the depth there is no bend.
const BEND_SAMPLES: usize = 20;
const BEND_ALLOWANCE: f32 = 0.25;

/// A point of the skeleton's tree.
#[derive(Clone, Copy)]
struct Node {
    position: Vec3,
    parent: Option<usize>,
    depth: f32,
}

pub(super) fn extract(volume: &Volume, tree: &RayTree, progress: &Progress) -> Result<Sketch> {
    let nodes = trace(volume, progress)?;
    let mut children = vec![Vec::new(); nodes.len()];
    (0..nodes.len()).for_each(|node| nodes[node].parent.into_iter().for_each(|parent| children[parent].push(node)));
    let mirror = volume.is_symmetric.then_some(volume.mirror);
    let is_central = |node: &Node| {
        mirror.is_none_or(|mirror| mirror.side(node.position) <= (0.5 * node.depth).max(CENTRAL_CELLS * volume.cell))
    };
    let settle = |position: Vec3, axis: Vec3, is_central: bool| {
        let position = mirror.filter(|_| is_central).map_or(position, |mirror| mirror.onto(position));
        let position = centring::centre(
            tree,
            position,
            axis.normalize_or(Vec3::Y),
            volume.depth(position).max(volume.cell),
            volume.cell,
        );
        mirror.filter(|_| is_central).map_or(position, |mirror| mirror.onto(position))
    };

    let mut sketch = Sketch::default();
    let root = sketch.add("root", None, mirror.map_or(nodes[0].position, |mirror| mirror.onto(nodes[0].position)));
    // Each run from a fork to the next fork or tip, with the joints that it and its twin hang from.
    let mut runs: Vec<_> = children[0].iter().map(|&child| (child, [root; 2])).collect();
    let mut limbs = 0;
    while let Some((first, mut above)) = runs.pop() {
        let mut run: Vec<_> =
            std::iter::successors(Some(first), |&node| (children[node].len() == 1).then(|| children[node][0]))
                .collect();
        let fork = nodes[first].parent.map_or(nodes[0], |parent| nodes[parent]);
        // A neck is one limb even if its path ends at an ear. It forks where the path leaves the plane.
        let central = run.iter().rposition(|&node| is_central(&nodes[node])).filter(|_| above[0] == above[1]);
        let mut is_paired = central != Some(run.len() - 1);
        if let Some(at) =
            central.filter(|&at| is_paired && nodes[run[at]].position.distance(fork.position) > fork.depth)
        {
            let (parting, end) = (nodes[run[at]], run[run.len() - 1]);
            let is_blunt =
                children[end].is_empty() && nodes[end].position.distance(parting.position) < BLUNT_END * parting.depth;
            is_paired = false;
            if !is_blunt {
                run.truncate(at + 1);
            }
        }
        let last = run[run.len() - 1];
        let path = Path {
            points: std::iter::once(fork.position).chain(run.iter().map(|&node| nodes[node].position)).collect(),
        };

        let is_tip = children[last].is_empty();
        let stops =
            stops(volume, &path, fork.depth, is_tip, path.points[path.points.len() - 1].distance(sketch.0[above[0]].2));
        limbs += usize::from(!stops.is_empty());
        for (number, distance) in (1..).zip(stops) {
            let axis = path.at(distance + 2.0 * volume.cell) - path.at(distance - 2.0 * volume.cell);
            let position = settle(path.at(distance), axis, !is_paired);
            let name = format!("{}{limbs}_{number}", if mirror.is_some() && !is_paired { "spine" } else { "limb" });
            above = match mirror.filter(|_| is_paired) {
                Some(mirror) => [
                    sketch.add(format!("{name}.L"), Some(above[0]), position),
                    sketch.add(format!("{name}.R"), Some(above[1]), mirror.point(position)),
                ],
                None => [sketch.add(name, Some(above[0]), position); 2],
            };
        }
        runs.extend(children[last].iter().map(|&child| (child, above)));
    }
    Ok(sketch)
}

/// Whether skin joins the middle of a path, which starts at its tip, straight across to the nearest of `nodes`.
fn is_webbed(volume: &Volume, nodes: &[Node], path: &[usize]) -> bool {
    let Some(middle) = path.get(path.len() / 3).map(|&cell| volume.position(cell)) else { return false };
    let Some(nearest) = best(nodes.iter().map(|node| node.position), |position| -position.distance(middle)) else {
        return false;
    };
    let (along, (across, gap)) = (volume.position(path[0]) - middle, (nearest - middle).normalize_and_length());
    let is_skin = |step: usize| {
        volume
            .ball(middle + across * step as f32 * volume.cell, WEB[1] * volume.cell)
            .any(|cell| volume.depths[cell] > 0.0)
    };
    across.dot(along.normalize_or_zero()).abs() < WEB[0] && (0..(gap / volume.cell) as usize).all(is_skin)
}

/// The tree of paths, a node for each cell. The first is the root.
fn trace(volume: &Volume, progress: &Progress) -> Result<Vec<Node>> {
    let allowed =
        |position: Vec3| !volume.is_symmetric || volume.mirror.side(position) > -PLANE_TOLERANCE * volume.cell;
    let cells = || volume.solid.iter().copied().filter(|&cell| allowed(volume.position(cell)));
    let middle = mean(volume.positions()).unwrap_or_default();
    let root = best(cells(), |cell| volume.depths[cell] - OFF_CENTRE_PENALTY * volume.position(cell).distance(middle))
        .unwrap_or(0);
    let paths = volume.paths_from(root, allowed);
    let mut farthest_first: Vec<_> = cells().filter(|&cell| paths.lengths[cell].is_finite()).collect();
    farthest_first.sort_by(|&a, &b| paths.lengths[b].total_cmp(&paths.lengths[a]));

    let mut nodes = vec![Node { position: volume.position(root), parent: None, depth: volume.depths[root] }];
    let (mut node_of, mut is_covered) =
        (std::collections::HashMap::from([(root, 0)]), vec![false; volume.depths.len()]);
    let (mut limbs, mut tries) = (0, 0);
    for tip in farthest_first {
        if is_covered[tip] || node_of.contains_key(&tip) {
            continue;
        }
        tries += 1;
        if tries > MAX_TRIES || limbs >= MAX_LIMBS / (1 + usize::from(volume.is_symmetric)) {
            break;
        }
        progress.report("Finding limbs", 0.6 + 0.4 * tries as f32 / MAX_TRIES as f32)?;
        let new: Vec<_> = paths.back_from(tip).take_while(|cell| !node_of.contains_key(cell)).collect();
        let joined = paths.back_from(tip).nth(new.len()).unwrap_or(root);
        let clearance = |position: Vec3| {
            nodes.iter().map(|node| node.position.distance(position) - node.depth).fold(f32::INFINITY, f32::min)
        };
        // The edge of a flat belly sticks out too, but a limb is longer than it is thick.
        let outside: Vec<_> = new.iter().copied().take_while(|&cell| clearance(volume.position(cell)) > 0.0).collect();
        let thickness = outside.iter().map(|&cell| volume.depths[cell]).sum::<f32>() / outside.len().max(1) as f32;
        let length = outside.last().map_or(0.0, |&cell| paths.lengths[tip] - paths.lengths[cell]);
        let is_slender = length > MIN_SLENDERNESS * thickness && length > MIN_PROTRUSION * volume.depths[joined];
        let is_remote = nodes.iter().all(|node| node.position.distance(volume.position(tip)) > REMOTE);
        let is_spur = thickness < SHEET * volume.cell && is_webbed(volume, &nodes, &outside);
        if limbs < 2 || (length > MIN_LIMB && (is_slender || is_remote) && !is_spur) {
            limbs += 1;
            let path = Path::through(volume, new.iter().copied().chain([joined]));
            let mut parent = node_of[&joined];
            for (&cell, &position) in new.iter().zip(&path.points).rev() {
                nodes.push(Node { position, parent: Some(parent), depth: volume.depths[cell] });
                parent = nodes.len() - 1;
                node_of.insert(cell, parent);
            }
        }
        for &cell in new.iter().step_by(2) {
            volume
                .ball(volume.position(cell), COVER * volume.depths[cell] + 2.0 * volume.cell)
                .for_each(|near| is_covered[near] = true);
        }
    }
    Ok(nodes)
}

/// How far along a run its joints are. It starts inside a fork that is `fork_depth` thick, and
/// ends `span` from the joint that it hangs from.
fn stops(volume: &Volume, path: &Path, fork_depth: f32, is_tip: bool, span: f32) -> Vec<f32> {
    let length = path.length();
    // A path ends on the skin, but the last joint must be inside.
    let end = if is_tip {
        length
            - (TIP_INSET * volume.depth(path.at(TIP_SAMPLE * length)))
                .clamp(MIN_TIP_INSET * volume.cell, MAX_TIP_INSET * length.max(MIN_TIP_LIMB * volume.cell))
    } else {
        length
    };
    if end <= 0.0 || (!is_tip && span < MIN_BONE.max(0.5 * fork_depth)) {
        return Vec::new();
    }
    // A thin limb turns where it leaves the trunk, not at the trunk's middle.
    let leaves = Some(LIMB_ROOT * fork_depth).filter(|&at| {
        end - at > MIN_ROOT_BONE * MIN_BONE
            && at > 0.5 * MIN_BONE
            && volume.depth(path.at(THIN_LIMB_SAMPLE * at)) < THIN_LIMB * fork_depth
    });
    let (mut stops, mut spans) =
        (leaves.into_iter().chain([end]).collect::<Vec<_>>(), vec![(leaves.unwrap_or(0.0), end)]);
    while let Some((from, to)) = spans.pop() {
        let between = (0..=BEND_SAMPLES)
            .map(|step| from + (to - from) * step as f32 / BEND_SAMPLES as f32)
            .filter(|at| (at - from).min(to - at) >= MIN_BONE);
        let stray = |at: f32| {
            distance_to_segment(path.at(at), path.at(from), path.at(to)) - BEND_ALLOWANCE * volume.depth(path.at(at))
        };
        match best(between, stray).filter(|&at| stray(at) > BEND) {
            Some(at) => {
                stops.push(at);
                spans.extend([(from, at), (at, to)]);
            }
            None => {
                let bones = ((to - from) / MAX_BONE).ceil();
                stops.extend((1..bones as usize).map(|bone| from + (to - from) * bone as f32 / bones));
            }
        }
    }
    stops.sort_by(f32::total_cmp);
    stops
}
