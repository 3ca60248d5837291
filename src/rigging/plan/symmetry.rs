//! The plane that mirrors the figure, and the branches that mirror each other.

use glam::Vec3;

use super::tree::Tree;
use crate::math::Mirror;
use crate::settings::Corrections;
use crate::skeleton::JointId;

/// So many of the largest pairs of like siblings each offer a plane, and vote on the others'.
const MAX_VOTERS: usize = 40;
/// Siblings are alike if the smaller has this share of the other's skin and of its reach.
const MIN_LIKENESS: f32 = 0.4;
/// A vote fades when a mirror image misses by this share of the pair's distance apart.
const VOTE_WIDTH: f32 = 0.35;
/// Names that mirror each other multiply a vote by this, and so does X, across which glTF figures are meant to mirror.
const NAME_GAIN: f32 = 3.0;
const X_GAIN: f32 = 1.2;
/// Rigs are a little lopsided, but they face along an axis: the cosine within which they are taken to.
const AXIS_COSINE: f32 = 0.98;
/// A normal with less than this along Y is level.
const LEVEL: f32 = 0.4;
/// It has less than this along a given up or forward.
const MAX_SKEW: f32 = 0.75;
/// Two branches are twins if their cost is under this. Its terms: how far the mirror misses their roots and their
/// skin, and how unlike their areas and their reaches are. Mirrored names take the last off.
const MAX_COST: f32 = 0.9;
const ROOT_COST: f32 = 4.0;
const SKIN_COST: f32 = 0.6;
const AREA_COST: f32 = 0.2;
const REACH_COST: f32 = 0.4;
const NAME_REWARD: f32 = 0.7;
/// Twins lie at least this share of the figure's size apart across the plane.
const MIN_SEPARATION: f32 = 0.008;

/// The normal's sign means nothing. The plane holds the directions that the user has given.
fn mirror_plane(tree: &Tree, Corrections { up, forward, .. }: &Corrections) -> Mirror {
    let is_allowed =
        |normal: Vec3| up.iter().chain(forward).all(|given| given.normalize().dot(normal).abs() < MAX_SKEW);
    let mut voters = Vec::new();
    for &joint in &tree.order {
        for (rank, a) in tree.branches(joint).enumerate() {
            for b in tree.branches(joint).skip(rank + 1) {
                let [x, y] = [a, b].map(|side| tree.reaches[side.index()]);
                let likeness = (tree.share(b) / tree.share(a)).min(x.min(y) / x.max(y));
                let gain = if tree.label(a).mirrors(tree.label(b)) { NAME_GAIN } else { 1.0 };
                voters.extend(
                    (likeness * gain > MIN_LIKENESS).then(|| ([a, b], gain * likeness.powi(2) * tree.share(b).sqrt())),
                );
            }
        }
    }
    voters.sort_by(|a, b| b.1.total_cmp(&a.1));
    voters.truncate(MAX_VOTERS);
    // A posed limb's root still mirrors its twin's, and limbs that start at one point still end apart.
    let ends = |pair: [JointId; 2]| [pair.map(|side| tree.position(side)), pair.map(|side| tree.centre(side))];
    let spans = || {
        voters
            .iter()
            .flat_map(|&(pair, weight)| ends(pair).map(|ends| (ends, weight)))
            .filter(|([a, b], _)| a.distance(*b) > MIN_SEPARATION * tree.size)
    };
    let vote = |mirror: &Mirror, ([a, b], weight): ([Vec3; 2], f32)| {
        weight * (-mirror.point(a).distance_squared(b) / (VOTE_WIDTH * a.distance(b)).powi(2)).exp()
    };
    let middle = tree.centre(tree.root);
    let score = |mirror: &Mirror| {
        let balance = 1.0 - (mirror.side(middle).abs() / (VOTE_WIDTH * tree.size)).min(0.9);
        spans().map(|span| vote(mirror, span)).sum::<f32>() * balance * (1.0 + (X_GAIN - 1.0) * mirror.normal.x.abs())
    };
    let planes = spans()
        .map(|([a, b], _)| Mirror::through(a.midpoint(b), (a - b).normalize()))
        .filter(|plane| is_allowed(plane.normal));
    // A tail and a neck may be alike, but they lie along the figure, and limbs lie across it.
    let best = planes
        .map(|plane| (score(&plane), plane))
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .filter(|_| voters.iter().any(|voter| voter.1 > 0.0));
    let Some((_, rough)) = best.filter(|best| has_limbs_across(tree, &best.1)) else {
        let along = tree.whole().axes()[0].0;
        let across = Vec3::Y.cross(along).try_normalize().filter(|_| along.y.abs() < std::f32::consts::FRAC_1_SQRT_2);
        return Mirror::through(
            middle,
            snapped(
                across
                    .into_iter()
                    .chain([Vec3::X, Vec3::Z, Vec3::Y])
                    .find(|&normal| is_allowed(normal))
                    .unwrap_or(Vec3::X),
            ),
        );
    };
    let (mut normal, mut moment, mut total) = (Vec3::ZERO, Vec3::ZERO, 0.0);
    for span @ ([a, b], _) in spans() {
        let weight = vote(&rough, span);
        (normal, moment, total) = (
            normal + (a - b) * weight.copysign((a - b).dot(rough.normal)),
            moment + a.midpoint(b) * weight,
            total + weight,
        );
    }
    Mirror::through(moment / total, snapped(normal.normalize_or(rough.normal)))
}

/// Whether a plane parts limbs, and not the two halves of a snake or a fish that is rigged from its middle.
fn has_limbs_across(tree: &Tree, mirror: &Mirror) -> bool {
    let [(along, length), (_, width), _] = tree.whole().axes();
    let halves = || tree.branches(tree.root).take(2);
    let is_halved = along.dot(mirror.normal).abs() > AXIS_COSINE
        && halves().map(|half| tree.share(half)).sum::<f32>() > 0.6
        && halves().map(|half| mirror.side(tree.centre(half))).product::<f32>() < -(length / 2.0).powi(2)
        && length > 2.0 * width;
    !is_halved || halves().any(|half| tree.label(half).side.is_some())
}

fn snapped(normal: Vec3) -> Vec3 {
    let level = if normal.y.abs() < LEVEL { normal.with_y(0.0).normalize() } else { normal };
    let axis = Vec3::AXES[level.abs().max_position()];
    if level.dot(axis).abs() > AXIS_COSINE { axis } else { level }
}

fn cost(tree: &Tree, mirror: &Mirror, [a, b]: [JointId; 2]) -> f32 {
    let [x, y] = [a, b].map(|side| tree.reaches[side.index()] + MIN_SEPARATION * tree.size);
    let areas = [a, b].map(|side| tree.share(side) + MIN_SEPARATION.powi(2));
    let is_said = [a, b].iter().all(|&side| tree.label(side).is_certain) && tree.label(a).mirrors(tree.label(b));
    ROOT_COST * mirror.point(tree.position(a)).distance(tree.position(b)) / tree.size
        + SKIN_COST * mirror.point(tree.centre(a)).distance(tree.centre(b)) / x.min(y)
        + AREA_COST * (areas[0] / areas[1]).ln().abs()
        + REACH_COST * (x / y).ln().abs()
        - NAME_REWARD * (f32::from(tree.label(a).mirrors(tree.label(b))) + f32::from(is_said) * 10.0)
}

/// The cheapest first, with each joint in one at most.
fn cheapest_pairs(mut costs: Vec<(f32, [JointId; 2])>) -> Vec<[JointId; 2]> {
    costs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut pairs = Vec::<[JointId; 2]>::new();
    for (_, pair) in costs {
        pairs.extend(Some(pair).filter(|pair| pairs.as_flattened().iter().all(|taken| !pair.contains(taken))));
    }
    pairs
}

pub(super) struct Symmetry {
    pub mirror: Mirror,
    /// The roots of the branches that leave the middle in pairs. The first of each is in front of the mirror.
    pub pairs: Vec<[JointId; 2]>,
    /// For each node.
    pub twins: Vec<JointId>,
    /// Whether it is in the tree, and in no such branch.
    pub is_central: Vec<bool>,
}

impl Symmetry {
    pub fn find(tree: &Tree, corrections: &Corrections) -> Self {
        let (mirror, count) = (mirror_plane(tree, corrections), tree.parents.len());
        let mut found = Self {
            mirror,
            pairs: Vec::new(),
            twins: (0..count).map(JointId::new).collect(),
            is_central: vec![false; count],
        };
        // A limb is judged by its root and its skin together, since one of the two may lie on the plane.
        let side = |joint: JointId| mirror.side(tree.position(joint).midpoint(tree.centre(joint)));
        let are_apart = |a: JointId, b: JointId| {
            let across = side(a) - side(b);
            side(a) > 0.0
                && side(b) < 0.0
                && across > MIN_SEPARATION * tree.size
                && side(a).min(-side(b)) > across / 10.0
        };
        let mut middle = vec![tree.root];
        while let Some(joint) = middle.pop() {
            found.is_central[joint.index()] = true;
            // One limb of a pair may hang a joint further along the trunk than the other.
            let is_aside = |&other: &JointId| tree.label(other).side.is_some();
            let nieces = tree
                .branches(joint)
                .filter(|child| !is_aside(child))
                .flat_map(|child| tree.branches(child).filter(is_aside));
            let near: Vec<_> = tree.branches(joint).chain(nieces).filter(|near| found.twin(*near) == *near).collect();
            let is_child = |other: JointId| tree.parents[other.index()] == Some(joint);
            let may_pair = |[a, b]: [JointId; 2]| {
                (is_child(a) && is_child(b)) || (is_child(a) != is_child(b) && tree.label(a).mirrors(tree.label(b)))
            };
            let offers = near
                .iter()
                .flat_map(|&a| near.iter().map(move |&b| [a, b]))
                .filter(|&pair| may_pair(pair) && are_apart(pair[0], pair[1]));
            for pair in cheapest_pairs(
                offers.map(|pair| (cost(tree, &mirror, pair), pair)).filter(|offer| offer.0 < MAX_COST).collect(),
            ) {
                found.pairs.push(pair);
                found.pair_up(tree, pair);
            }
            middle.extend(
                tree.children[joint.index()]
                    .iter()
                    .filter(|&&child| found.twin(child) == child && !tree.is_prop[child.index()]),
            );
        }
        found
    }

    pub fn twin(&self, joint: JointId) -> JointId {
        self.twins[joint.index()]
    }

    fn pair_up(&mut self, tree: &Tree, roots: [JointId; 2]) {
        let mut open = vec![roots];
        while let Some([a, b]) = open.pop() {
            (self.twins[a.index()], self.twins[b.index()]) = (b, a);
            let offers = tree.branches(a).flat_map(|x| tree.branches(b).map(move |y| [x, y]));
            open.extend(cheapest_pairs(offers.map(|pair| (cost(tree, &self.mirror, pair), pair)).collect()));
        }
    }
}
