//! Telling a two-legged figure's hips, legs, arms and head from the shape of its skeleton.
//! Names only settle which joint of a limb is which, where they are plain enough.

use glam::{Mat3, Quat, Vec3};

use super::{JointId, Skeleton};
use crate::error::{Error, Result, ensure};

/// Two limbs are a pair if the shorter is this share of the longer.
const ALIKE: f32 = 0.8;
/// The cosine of the angle from straight down within which a bone is a thigh or a shin.
const STEEP: f32 = 0.75;
/// Along the arm from the middle of the chest to the wrist.
const SHOULDER: f32 = 0.26;
/// The hand is no more than this share of the whole arm.
const HAND: f32 = 0.28;
/// Pairs are looked for among this many children of a joint at most.
const MAX_CHILDREN: usize = 32;

/// An arm or a leg.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Limb {
    /// The shoulder or the hip.
    pub top: JointId,
    /// The elbow or the knee.
    pub middle: Option<JointId>,
    /// The wrist or the ankle. A foot may hang from the floor, and not from its leg.
    pub end: Option<JointId>,
}

impl Limb {
    pub fn joints(&self) -> impl DoubleEndedIterator<Item = JointId> + use<> {
        [Some(self.top), self.middle, self.end].into_iter().flatten()
    }

    pub fn last(&self) -> JointId {
        self.end.or(self.middle).unwrap_or(self.top)
    }
}

/// Pairs are left first.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Biped {
    /// What the legs hang from.
    pub hips: JointId,
    pub legs: [Limb; 2],
    pub arms: Option<[Limb; 2]>,
    pub head: Option<JointId>,
    /// Turns a figure that faces +Z with Y up into this one.
    pub facing: Quat,
}

/// The joints that matter, with the longest way on from each.
pub(crate) struct Outline<'a> {
    pub skeleton: &'a Skeleton,
    is_real: Vec<bool>,
    next: Vec<Option<JointId>>,
    /// From the parent, through the joint, to the end of that way.
    spans: Vec<f32>,
}

impl<'a> Outline<'a> {
    /// `moves_mesh` is for each node. Where it is all false, every joint matters.
    pub fn new(skeleton: &'a Skeleton, moves_mesh: &[bool]) -> Self {
        let mut is_real = if moves_mesh.contains(&true) { moves_mesh.to_vec() } else { vec![true; skeleton.len()] };
        let (mut next, mut spans) = (vec![None::<JointId>; skeleton.len()], vec![0.0; skeleton.len()]);
        let place = |joint| skeleton.rest_model().position(joint);
        for joint in skeleton.joints().rev() {
            let (at, Some(parent)) = (joint.index(), skeleton.parent(joint)) else { continue };
            spans[at] = place(joint).distance(place(parent)) + next[at].map_or(0.0, |next| spans[next.index()]);
            // A tip that doubles back along its parent's bone is a marker, and no part of the limb.
            let onward = skeleton.parent(parent).map(|above| (place(parent) - place(above)).normalize_or_zero());
            let is_marker = next[at].is_none()
                && onward.is_some_and(|onward| onward.dot(place(joint) - place(parent)) < -0.9 * spans[at]);
            spans[at] *= f32::from(!is_marker);
            if is_real[at] && next[parent.index()].is_none_or(|other| spans[at] >= spans[other.index()]) {
                (is_real[parent.index()], next[parent.index()]) = (true, Some(joint));
            }
        }
        Self { skeleton, is_real, next, spans }
    }

    pub fn place(&self, joint: JointId) -> Vec3 {
        self.skeleton.rest_model().position(joint)
    }

    pub fn joints(&self) -> impl Iterator<Item = JointId> {
        self.skeleton.joints().filter(|joint| self.is_real[joint.index()])
    }

    pub fn children(&self, joint: JointId) -> impl Iterator<Item = JointId> + Clone {
        self.skeleton.children(joint).iter().copied().filter(|child| self.is_real[child.index()]).take(MAX_CHILDREN)
    }

    pub fn span(&self, joint: JointId) -> f32 {
        self.spans[joint.index()]
    }

    /// The longest way from `joint` to a tip.
    pub fn way(&self, joint: JointId) -> Vec<JointId> {
        std::iter::successors(Some(joint), |above| self.next[above.index()]).collect()
    }

    /// How far along `way` each of its joints is.
    pub fn distances(&self, way: &[JointId]) -> Vec<f32> {
        let steps = way.windows(2).map(|pair| self.place(pair[0]).distance(self.place(pair[1])));
        let sum = |so_far: &mut f32, step| {
            *so_far += step;
            Some(*so_far)
        };
        std::iter::once(0.0).chain(steps.scan(0.0, sum)).collect()
    }

    /// The first place in `way` whose joint has one of `words` in its name.
    fn named(&self, way: &[JointId], words: &[&str]) -> Option<usize> {
        let plain = |joint: &JointId| self.skeleton[*joint].name.to_lowercase().replace(['_', ' ', '.', '-'], "");
        way.iter().map(plain).position(|name| words.iter().any(|word| name.contains(word)))
    }

    /// Sibling limbs of one length that end side by side, and are not part of another such pair.
    fn pairs(&self, up: Vec3) -> Vec<[Vec<JointId>; 2]> {
        let (mut pairs, mut is_paired) = (Vec::new(), vec![false; self.skeleton.len()]);
        for joint in self.joints() {
            is_paired[joint.index()] |= self.skeleton.parent(joint).is_some_and(|parent| is_paired[parent.index()]);
            let children = self.children(joint).filter(|_| !is_paired[joint.index()]);
            for a in children.clone().collect::<Vec<_>>() {
                let (ends, span) =
                    (|child| self.way(child).last().map_or(Vec3::ZERO, |&tip| self.place(tip)), self.span(a));
                let unlike = |b| (ends(a) - ends(b)).dot(up).abs() + (span - self.span(b)).abs();
                let is_twin = |&b: &JointId| {
                    let is_apart = || ends(a).distance(ends(b)) > 0.05 * span;
                    b > a && !is_paired[b.index()] && is_apart() && unlike(b) < (1.0 - ALIKE) * span
                };
                let twin = self.children(joint).filter(is_twin).min_by(|&x, &y| unlike(x).total_cmp(&unlike(y)));
                if let Some(b) = twin.filter(|_| !is_paired[a.index()]) {
                    (is_paired[a.index()], is_paired[b.index()]) = (true, true);
                    pairs.push([self.way(a), self.way(b)]);
                }
            }
        }
        pairs
    }

    /// The joint strictly between two places of `way` that is nearest halfway.
    fn middle(&self, way: &[JointId], [top, end]: [usize; 2], words: &[&str]) -> Option<JointId> {
        let along = self.distances(way);
        let off = |at: usize| (along[at] - along[top].midpoint(along[end])).abs();
        let named = self.named(way, words).filter(|at| (top + 1..end).contains(at));
        named.or((top + 1..end).min_by(|&a, &b| off(a).total_cmp(&off(b)))).map(|at| way[at])
    }

    fn leg(&self, way: &[JointId], up: Vec3) -> Limb {
        let step = |at: usize| self.place(way[at]) - self.place(way[at + 1]);
        let is_steep = |at: usize| step(at).dot(up) > STEEP * step(at).length();
        let drop = (self.place(way[0]) - self.place(way[way.len() - 1])).dot(up);
        let top = (0..way.len() - 1).find(|&at| is_steep(at)).unwrap_or(0);
        let shin = (top..way.len() - 1).rfind(|&at| is_steep(at) && step(at).length() > 0.17 * drop);
        let end = self.named(way, &["foot", "ankle"]).filter(|&at| at > top).or(shin.map(|at| at + 1)).unwrap_or(top);
        match self.middle(way, [top, end], &["knee", "shin", "calf", "lowerleg"]) {
            Some(knee) => Limb { top: way[top], middle: Some(knee), end: Some(way[end]) },
            None if end == top => Limb { top: way[top], middle: None, end: None },
            None => {
                let (knee, reach) = (self.place(way[end]), self.place(way[end]).distance(self.place(way[top])));
                let aside = |foot: JointId| (self.place(foot) - knee).reject_from_normalized(up).length();
                let is_under =
                    |&foot: &JointId| (knee - self.place(foot)).dot(up) > 0.4 * reach && aside(foot) < 0.6 * reach;
                let foot = self.joints().filter(is_under).min_by(|&a, &b| aside(a).total_cmp(&aside(b)));
                Limb { top: way[top], middle: Some(way[end]), end: foot }
            }
        }
    }

    /// `offset` is how far the way starts from the middle of the chest.
    fn arm(&self, way: &[JointId], offset: f32) -> Limb {
        let along: Vec<_> = self.distances(way).into_iter().map(|distance| distance + offset).collect();
        let by_length = along.iter().position(|&distance| distance >= (1.0 - HAND) * along[along.len() - 1]);
        let end = self.named(way, &["hand", "wrist"]).or(by_length).unwrap_or(0);
        if end < 2 {
            return Limb { top: way[0], middle: way.get(1).copied(), end: None };
        }
        let off = |at: usize| (along[at] - SHOULDER * along[end]).abs();
        let top = (0..end - 1).min_by(|&a, &b| off(a).total_cmp(&off(b))).unwrap_or(0);
        Limb {
            top: way[top],
            middle: self.middle(way, [top, end], &["elbow", "forearm", "lowerarm"]),
            end: Some(way[end]),
        }
    }

    /// The top of the way that rises furthest from `chest`, short of the face's own joints.
    fn head(&self, chest: JointId, taken: &[JointId], up: Vec3) -> Option<JointId> {
        let height = |way: &Vec<JointId>| way.iter().map(|&joint| self.place(joint).dot(up)).fold(f32::MIN, f32::max);
        let ways = self.children(chest).filter(|child| !taken.contains(child)).map(|child| self.way(child));
        let way = ways
            .max_by(|a, b| height(a).total_cmp(&height(b)))
            .filter(|way| height(way) > self.place(chest).dot(up))?;
        let fork = way.iter().position(|&joint| self.children(joint).count() > 1);
        Some(way[self.named(&way, &["head"]).or(fork).unwrap_or(way.len() - 1)])
    }
}

impl Biped {
    /// For a figure that stands along `up` at rest.
    pub fn find(outline: &Outline, up: Vec3) -> Result<Self> {
        let (skeleton, pairs) = (outline.skeleton, outline.pairs(up));
        let height = |joint: JointId| outline.place(joint).dot(up);
        let tip = |pair: &[Vec<JointId>; 2]| height(pair[0][pair[0].len() - 1]);
        let drop = |pair: &[Vec<JointId>; 2]| height(pair[0][0]) - tip(pair);
        let hangs = |pair: &&[Vec<JointId>; 2]| drop(pair) > 0.4 * outline.span(pair[0][0]);
        // Failing that, each leg may be one bone with no joint at its end.
        let legs = pairs.iter().filter(hangs).min_by(|a, b| (tip(a) - drop(a)).total_cmp(&(tip(b) - drop(b))));
        let legs = legs.or(pairs.iter().filter(|_| pairs.len() > 1).min_by(|a, b| tip(a).total_cmp(&tip(b))));
        let legs = legs.ok_or_else(|| Error::new("it is no biped: it has no pair of legs"))?;
        let (hip_height, hips) = (height(legs[0][0]), skeleton.parent(legs[0][0]).unwrap_or(legs[0][0]));

        let others = || pairs.iter().filter(|pair| *pair != legs);
        let is_standing =
            |pair: &[Vec<JointId>; 2]| drop(pair) > 0.6 * drop(legs) && tip(pair) < tip(legs) + 0.2 * drop(legs);
        ensure!(drop(legs) <= 0.0 || !others().any(is_standing), "it is no biped: it stands on more than two legs");
        let above = others().filter(|pair| height(pair[0][0]) > hip_height);
        let arms = above.max_by(|a, b| outline.span(a[0][0]).total_cmp(&outline.span(b[0][0])));
        let chest = arms.and_then(|arms| skeleton.parent(arms[0][0])).unwrap_or(hips);
        let taken: Vec<_> = arms.into_iter().chain([legs]).flatten().map(|way| way[0]).collect();

        let limbs = legs.each_ref().map(|way| outline.leg(way, up));
        let across = (outline.place(limbs[0].top) - outline.place(limbs[1].top)).reject_from_normalized(up);
        let across =
            across.try_normalize().ok_or_else(|| Error::new("it is no biped: its legs are not side by side"))?;
        let toes: f32 = (legs.iter().zip(limbs))
            .map(|(way, leg)| (outline.place(way[way.len() - 1]) - outline.place(leg.last())).dot(across.cross(up)))
            .sum();
        let has_toes = limbs[0].end.is_some_and(|end| legs[0].contains(&end)) && toes.abs() > 0.04 * drop(legs);
        let is_left_first = match side(&skeleton[limbs[0].top].name) {
            _ if has_toes => toes > 0.0,
            Some(is_left) => is_left,
            None => across.x >= 0.0,
        };
        let left = if is_left_first { across } else { -across };
        // Rigs are a little lopsided, but they face along an axis.
        let left = Some(left.round()).filter(|axis| axis.length() == 1.0 && axis.dot(left) > 0.95).unwrap_or(left);
        let left_first = |[a, b]: [Limb; 2]| {
            if (outline.place(a.last()) - outline.place(b.last())).dot(left) >= 0.0 { [a, b] } else { [b, a] }
        };
        let arms = arms.map(|ways| {
            let offset = outline.place(ways[0][0]).distance(outline.place(ways[1][0])) / 2.0;
            left_first(ways.each_ref().map(|way| outline.arm(way, offset)))
        });
        let facing = Quat::from_mat3(&Mat3::from_cols(left, up, left.cross(up))).normalize();
        Ok(Self { hips, legs: left_first(limbs), arms, head: outline.head(chest, &taken, up), facing })
    }

    pub fn limbs(&self) -> impl Iterator<Item = Limb> + use<> {
        self.legs.into_iter().chain(self.arms.into_iter().flatten())
    }

    /// Along the bones of a leg at rest.
    pub fn leg_length(&self, skeleton: &Skeleton) -> f32 {
        let places: Vec<_> = self.legs[0].joints().map(|joint| skeleton.rest_model().position(joint)).collect();
        let length: f32 = places.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        if self.legs[0].end.is_some() { length } else { (places[0].y - skeleton.bounds().min.y).max(length) }
    }
}

/// Whether a name says left, if it says either side.
fn side(name: &str) -> Option<bool> {
    let name = name.to_lowercase();
    let says =
        |word: &str| name.contains(word) || name.split(|c: char| !c.is_alphabetic()).any(|part| part == &word[..1]);
    (says("left") != says("right")).then(|| says("left"))
}
