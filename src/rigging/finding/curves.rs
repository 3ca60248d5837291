//! The curve skeleton: from the thickest middle of the model, a way to each limb's end in turn,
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
const LONGEST_BONE: f32 = 0.17;
const SHORTEST_BONE: f32 = 0.045;
/// A limb gets a joint where it strays this far from straight.
const BEND: f32 = 0.016;
const MAX_LIMBS: usize = 24;
const MAX_TRIES: usize = 300;

/// A point of the skeleton's tree.
#[derive(Clone, Copy)]
struct Node {
    place: Vec3,
    parent: Option<usize>,
    depth: f32,
}

pub(super) fn extract(volume: &Volume, tree: &RayTree, progress: &Progress) -> Result<Sketch> {
    let nodes = trace(volume, progress)?;
    let mut children = vec![Vec::new(); nodes.len()];
    (0..nodes.len()).for_each(|node| nodes[node].parent.into_iter().for_each(|parent| children[parent].push(node)));
    let mirror = volume.is_symmetric.then_some(volume.mirror);
    let is_central =
        |node: &Node| mirror.is_none_or(|mirror| mirror.side(node.place) <= (0.5 * node.depth).max(0.6 * volume.cell));
    let settle = |place: Vec3, axis: Vec3, is_central: bool| {
        let place = mirror.filter(|_| is_central).map_or(place, |mirror| mirror.onto(place));
        let place = centring::centre(
            tree,
            place,
            axis.normalize_or(Vec3::Y),
            volume.depth(place).max(volume.cell),
            volume.cell,
        );
        mirror.filter(|_| is_central).map_or(place, |mirror| mirror.onto(place))
    };

    let mut sketch = Sketch::default();
    let root = sketch.add("root", None, mirror.map_or(nodes[0].place, |mirror| mirror.onto(nodes[0].place)));
    // Each run from a fork to the next fork or tip, with the joints that it and its twin hang from.
    let mut runs: Vec<_> = children[0].iter().map(|&child| (child, [root; 2])).collect();
    let mut limbs = 0;
    while let Some((first, mut above)) = runs.pop() {
        let mut run: Vec<_> =
            std::iter::successors(Some(first), |&node| (children[node].len() == 1).then(|| children[node][0]))
                .collect();
        let fork = nodes[first].parent.map_or(nodes[0], |parent| nodes[parent]);
        // A neck is one limb even if its way ends at an ear. It forks where the way leaves the plane.
        let central = run.iter().rposition(|&node| is_central(&nodes[node])).filter(|_| above[0] == above[1]);
        let mut is_paired = central != Some(run.len() - 1);
        if let Some(at) = central.filter(|&at| is_paired && nodes[run[at]].place.distance(fork.place) > fork.depth) {
            let (parting, end) = (nodes[run[at]], run[run.len() - 1]);
            let is_blunt = children[end].is_empty() && nodes[end].place.distance(parting.place) < 1.5 * parting.depth;
            is_paired = false;
            if !is_blunt {
                run.truncate(at + 1);
            }
        }
        let last = run[run.len() - 1];
        let path =
            Path { points: std::iter::once(fork.place).chain(run.iter().map(|&node| nodes[node].place)).collect() };

        let is_tip = children[last].is_empty();
        let stops =
            stops(volume, &path, fork.depth, is_tip, path.points[path.points.len() - 1].distance(sketch.0[above[0]].2));
        limbs += usize::from(!stops.is_empty());
        for (number, distance) in (1..).zip(stops) {
            let axis = path.at(distance + 2.0 * volume.cell) - path.at(distance - 2.0 * volume.cell);
            let place = settle(path.at(distance), axis, !is_paired);
            let name = format!("{}{limbs}_{number}", if mirror.is_some() && !is_paired { "spine" } else { "limb" });
            above = match mirror.filter(|_| is_paired) {
                Some(mirror) => [
                    sketch.add(format!("{name}.L"), Some(above[0]), place),
                    sketch.add(format!("{name}.R"), Some(above[1]), mirror.point(place)),
                ],
                None => [sketch.add(name, Some(above[0]), place); 2],
            };
        }
        runs.extend(children[last].iter().map(|&child| (child, above)));
    }
    Ok(sketch)
}

/// The tree of ways, a node for each cell. The first is the root.
fn trace(volume: &Volume, progress: &Progress) -> Result<Vec<Node>> {
    let allowed = |place: Vec3| !volume.is_symmetric || volume.mirror.side(place) > -0.1 * volume.cell;
    let cells = || volume.solid.iter().copied().filter(|&cell| allowed(volume.place(cell)));
    let middle = mean(volume.places()).unwrap_or_default();
    let root = best(cells(), |cell| volume.depths[cell] - 0.4 * volume.place(cell).distance(middle)).unwrap_or(0);
    let ways = volume.ways_from(root, allowed);
    let mut farthest_first: Vec<_> = cells().filter(|&cell| ways.lengths[cell].is_finite()).collect();
    farthest_first.sort_by(|&a, &b| ways.lengths[b].total_cmp(&ways.lengths[a]));

    let mut nodes = vec![Node { place: volume.place(root), parent: None, depth: volume.depths[root] }];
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
        let new: Vec<_> = ways.back_from(tip).take_while(|cell| !node_of.contains_key(cell)).collect();
        let joined = ways.back_from(tip).nth(new.len()).unwrap_or(root);
        let clearance = |place: Vec3| {
            nodes.iter().map(|node| node.place.distance(place) - node.depth).fold(f32::INFINITY, f32::min)
        };
        // The edge of a flat belly sticks out too, but a limb is longer than it is thick.
        let outside: Vec<_> = new.iter().copied().take_while(|&cell| clearance(volume.place(cell)) > 0.0).collect();
        let thickness = outside.iter().map(|&cell| volume.depths[cell]).sum::<f32>() / outside.len().max(1) as f32;
        let length = outside.last().map_or(0.0, |&cell| ways.lengths[tip] - ways.lengths[cell]);
        let is_slender = length > 2.2 * thickness && length > 0.7 * volume.depths[joined];
        let is_remote = nodes.iter().all(|node| node.place.distance(volume.place(tip)) > REMOTE);
        if limbs < 2 || (length > MIN_LIMB && (is_slender || is_remote)) {
            limbs += 1;
            let path = Path::through(volume, new.iter().copied().chain([joined]));
            let mut parent = node_of[&joined];
            for (&cell, &place) in new.iter().zip(&path.points).rev() {
                nodes.push(Node { place, parent: Some(parent), depth: volume.depths[cell] });
                parent = nodes.len() - 1;
                node_of.insert(cell, parent);
            }
        }
        for &cell in new.iter().step_by(2) {
            volume
                .ball(volume.place(cell), COVER * volume.depths[cell] + 2.0 * volume.cell)
                .for_each(|near| is_covered[near] = true);
        }
    }
    Ok(nodes)
}

/// How far along a run its joints are. It starts inside a fork that is `fork_depth` thick, and
/// ends `span` from the joint that it hangs from.
fn stops(volume: &Volume, path: &Path, fork_depth: f32, is_tip: bool, span: f32) -> Vec<f32> {
    let length = path.length();
    // A way ends on the skin, but the last joint must be inside.
    let end = if is_tip {
        length
            - (1.5 * volume.depth(path.at(0.85 * length))).clamp(2.5 * volume.cell, 0.4 * length.max(7.0 * volume.cell))
    } else {
        length
    };
    if end <= 0.0 || (!is_tip && span < SHORTEST_BONE.max(0.5 * fork_depth)) {
        return Vec::new();
    }
    // A thin limb turns where it leaves the trunk, not at the trunk's middle.
    let leaves = Some(0.9 * fork_depth).filter(|&at| {
        end - at > 0.6 * SHORTEST_BONE && at > 0.5 * SHORTEST_BONE && volume.depth(path.at(1.6 * at)) < 0.8 * fork_depth
    });
    let (mut stops, mut spans) =
        (leaves.into_iter().chain([end]).collect::<Vec<_>>(), vec![(leaves.unwrap_or(0.0), end)]);
    while let Some((from, to)) = spans.pop() {
        let between = (0..=20)
            .map(|step| from + (to - from) * step as f32 / 20.0)
            .filter(|at| (at - from).min(to - at) >= SHORTEST_BONE);
        let stray =
            |at: f32| distance_to_segment(path.at(at), path.at(from), path.at(to)) - 0.25 * volume.depth(path.at(at));
        match best(between, stray).filter(|&at| stray(at) > BEND) {
            Some(at) => {
                stops.push(at);
                spans.extend([(from, at), (at, to)]);
            }
            None => {
                let bones = ((to - from) / LONGEST_BONE).ceil();
                stops.extend((1..bones as usize).map(|bone| from + (to - from) * bone as f32 / bones));
            }
        }
    }
    stops.sort_by(f32::total_cmp);
    stops
}
