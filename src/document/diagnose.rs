//! What is wrong with a rig.

use std::collections::HashMap;

use glam::Vec3;

use crate::clip::Clip;
use crate::keys::ClipList;
use crate::math::Pieces;
use crate::mesh::Weld;
use crate::skeleton::{JointId, Skeleton};
use crate::skin::{Part, Weights};

/// Two sides of a seam tear if their weights differ by this much in all.
const TEARING: f32 = 0.04;
/// The poses of a clip that are looked at.
const SAMPLES: usize = 12;
/// A loop jumps if its gap is over the first share of the model's size, and under the second of the motion's range.
const MIN_LOOP_GAP: f32 = 0.015;
const MAX_LOOP_GAP: f32 = 0.25;
/// A loop lasts longer than this, in seconds.
const MIN_LOOP_SECONDS: f32 = 0.3;
/// A clip is still moving at its ends if it covers this share of the model's size in a frame of so many seconds.
const MIN_FRAME_MOTION: f32 = 0.002;
const FRAME: f32 = 1.0 / 24.0;

/// A repair that leaves all else as it looks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fix {
    /// Saves the weights scaled to one, as they are shown already.
    Balance,
    /// Gives each unweighted vertex the weights of its nearest neighbour that has any.
    Fill,
    /// Gives both sides of each seam their mean.
    Seams,
    /// Numbers the later joints of each name.
    Names,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Problem {
    pub text: String,
    /// Where it is, or the first of the places. A vertex is that of a part.
    pub joint: Option<JointId>,
    pub vertex: Option<(usize, usize)>,
    /// A loop that jumps. Closing it is the fix.
    pub clip: Option<usize>,
    pub fix: Option<Fix>,
}

/// Gives the vertices of a part that have some fault.
type Finder = dyn Fn(&Part) -> Vec<usize>;

fn difference(weights: &Weights, a: usize, b: usize) -> f32 {
    let shared = weights
        .of(a)
        .map(|(slot, weight)| weights.of(b).find(|other| other.0 == slot).map_or(0.0, |other| weight.min(other.1)));
    2.0 * (1.0 - shared.sum::<f32>())
}

/// Sets of vertices that are one point of a continuous surface, and whose weights differ. Pieces that only touch are no seam.
pub(super) fn torn_seams(part: &Part) -> Vec<Vec<usize>> {
    let Some(binding) = &part.binding else { return Vec::new() };
    let weld = Weld::new(&part.mesh.positions);
    let (mut first, mut is_suspect) = (vec![None; weld.positions.len()], vec![false; weld.positions.len()]);
    for (vertex, &point) in weld.of_vertex.iter().enumerate() {
        is_suspect[point as usize] |=
            difference(&binding.weights, *first[point as usize].get_or_insert(vertex), vertex) > TEARING;
    }
    let mut sides = HashMap::<_, Vec<_>>::new();
    for ends in part.mesh.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]) {
        let [a, b] = ends.map(|vertex| weld.of_vertex[vertex as usize]);
        if is_suspect[a as usize] || is_suspect[b as usize] {
            sides.entry([a.min(b), a.max(b)]).or_default().push(if a < b { ends } else { [ends[1], ends[0]] });
        }
    }
    let mut pieces = Pieces::new(weld.of_vertex.len());
    for pair in sides.values().filter(|sides| sides.len() == 2) {
        (0..2).for_each(|end| pieces.join(pair[0][end], pair[1][end]));
    }
    let mut sets = std::collections::BTreeMap::<_, Vec<_>>::new();
    for (vertex, piece) in pieces
        .into_numbers()
        .0
        .into_iter()
        .enumerate()
        .filter(|(vertex, _)| is_suspect[weld.of_vertex[*vertex] as usize])
    {
        sets.entry(piece).or_default().push(vertex);
    }
    sets.into_values()
        .filter(|set| set.iter().any(|&vertex| difference(&binding.weights, set[0], vertex) > TEARING))
        .collect()
}

pub(super) fn problems(skeleton: &Skeleton, parts: &[Part], clips: &ClipList) -> Vec<Problem> {
    let mut problems = Vec::new();
    let listed = |pick: fn(&Weights) -> &Vec<u32>| {
        move |part: &Part| {
            part.binding.iter().flat_map(|binding| pick(&binding.weights)).map(|&vertex| vertex as usize).collect()
        }
    };
    let finders: [(Fix, &Finder, &str); 4] = [
        (Fix::Fill, &listed(|weights| &weights.not_numbers), "weights that are not numbers, which engines refuse"),
        (
            Fix::Balance,
            &listed(|weights| &weights.unbalanced),
            "weights that do not sum to one, which engines may not scale",
        ),
        (Fix::Fill, &listed(|weights| &weights.unweighted), "no weight, and will be left behind"),
        (
            Fix::Seams,
            &|part| torn_seams(part).into_iter().map(|set| set[0]).collect(),
            "other weights across a seam, which will tear",
        ),
    ];
    for (fix, find, what) in finders {
        let found: Vec<_> = parts
            .iter()
            .enumerate()
            .flat_map(|(at, part)| find(part).into_iter().map(move |vertex| (at, vertex)))
            .collect();
        if let Some(&(part, vertex)) = found.first() {
            let (count, name) = (
                if found.len() == 1 { "1 vertex has".into() } else { format!("{} vertices have", found.len()) },
                &parts[part].name,
            );
            let text = format!("{count} {what}; the first is number {vertex} of \"{name}\"");
            let joint = parts[part].owner(skeleton, vertex);
            problems.push(Problem { text, joint, vertex: Some((part, vertex)), fix: Some(fix), clip: None });
        }
    }
    let mut seen = std::collections::HashSet::new();
    let namesakes: Vec<_> = skeleton.joints().filter(|&joint| !seen.insert(&skeleton[joint].name)).collect();
    let near = 1e-5 * skeleton.bounds().size();
    let is_point = |joint: &JointId| {
        let (position, children) = (skeleton.rest_model().position(*joint), skeleton.children(*joint));
        // A root at the hips, or a helper beside a real bone, is usual.
        skeleton.parent(*joint).is_some()
            && !children.is_empty()
            && children.iter().all(|&child| skeleton.rest_model().position(child).distance(position) <= near)
    };
    let points: Vec<_> = skeleton.joints().filter(is_point).collect();
    let kinds = [
        (namesakes, Some(Fix::Names), "the name of an earlier joint, and engines may confuse them"),
        (points, None, "a bone of zero length"),
    ];
    for (joints, fix, what) in kinds.into_iter().filter(|kind| !kind.0.is_empty()) {
        let others = if joints.len() == 1 { "has".into() } else { format!("and {} more have", joints.len() - 1) };
        let text = format!("\"{}\" {others} {what}", skeleton[joints[0]].name);
        problems.push(Problem { text, joint: Some(joints[0]), fix, ..Problem::default() });
    }
    for (at, clip) in clips.iter().enumerate() {
        problems.extend(loop_jump(skeleton, clip).map(|(joint, share)| Problem {
            text: format!(
                "\"{}\" nearly loops, but \"{}\" jumps by {share:.0}% of the model's size",
                clip.name, skeleton[joint].name
            ),
            joint: Some(joint),
            clip: Some(at),
            ..Problem::default()
        }));
    }
    problems
}

/// The joint that is furthest from its start at the end, if the clip is still moving then,
/// has come most of the way back, and is off by much more than a frame's motion.
fn loop_jump(skeleton: &Skeleton, clip: &Clip) -> Option<(JointId, f32)> {
    let (seconds, size) = (clip.seconds(), skeleton.bounds().size());
    // From their level middle, so that root motion is no jump.
    let positions = |time: f32| {
        let model = skeleton.model_pose(&clip.pose_at(skeleton, time));
        let positions: Vec<_> = skeleton.joints().map(|joint| model.position(joint)).collect();
        let middle = (positions.iter().sum::<Vec3>() / positions.len() as f32).with_y(0.0);
        positions.into_iter().map(|position| position - middle).collect::<Vec<_>>()
    };
    let furthest = |a: &[Vec3], b: &[Vec3]| {
        skeleton.joints().zip(a.iter().zip(b).map(|(a, b)| a.distance(*b))).max_by(|a, b| a.1.total_cmp(&b.1))
    };
    let (first, last) = (positions(0.0), positions(seconds));
    let (joint, gap) =
        furthest(&first, &last).filter(|&(_, gap)| gap > MIN_LOOP_GAP * size && seconds > MIN_LOOP_SECONDS)?;
    let frame = furthest(&last, &positions(seconds - FRAME))?.1.max(furthest(&first, &positions(FRAME))?.1);
    let range = (1..SAMPLES)
        .filter_map(|at| furthest(&first, &positions(seconds * at as f32 / SAMPLES as f32)))
        .map(|found| found.1)
        .fold(0.0, f32::max);
    (gap > 2.0 * frame && gap < MAX_LOOP_GAP * range && frame > MIN_FRAME_MOTION * size)
        .then_some((joint, 100.0 * gap / size))
}
