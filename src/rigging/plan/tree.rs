//! The tree that the mesh implies. The file's own links are kept unless the skin speaks against them: real rigs have
//! several roots, hang feet from the floor as IK targets, and put skin on twist bones beside the limb.

use glam::Vec3;

use super::skin::{Patch, Skin};
use crate::math::Bounds;
use crate::math::geometry::{along_segment, distance_to_segment};
use crate::rigging::names::{Label, Term};
use crate::skeleton::{JointId, Skeleton};

// Lengths are shares of the figure's size.
/// Two joints this near are at one place, and one this near a bone is on it.
const NEAR: f32 = 0.015;
/// Skin further than this from its parent's does not hang from it, if other skin is nearer by the second factor.
const FAR: f32 = 0.06;
const MUCH_NEARER: f32 = 0.3;
/// Nor is a gap far if it is under this share of the branch's own length. That tells a leg from a loose foot.
const FAR_FOR_ITS_LENGTH: f32 = 0.4;
/// A joint further than this from where its skin meets its new parent's does not turn there.
const MAX_PIVOT_ERROR: f32 = 0.08;
/// A root this near the lowest skin stands on the floor.
const ON_THE_FLOOR: f32 = 0.08;
/// A seam of under this share of a joint's skin is a stray weight.
const MIN_SEAM: f32 = 0.02;
/// A root with under this share of all skin has it by accident.
const STRAY_AREA: f32 = 0.03;
/// In choosing what a piece hangs from, beside the gap between their skins: the worth of sharing all its skin, of the
/// nearness of its joint, of the other's share of all skin, and the cost of having opposite sides in their names.
const SEAM_WORTH: f32 = 0.5;
const JOINT_WORTH: f32 = 0.5;
const BULK_WORTH: f32 = 0.05;
const CROSSING_COST: f32 = 0.2;
/// Two pieces of as many joints are left and right if the smaller has this share of the other's skin. They share skin
/// at the crotch, and one hangs from the other only at this cost.
const TWIN_AREA: f32 = 0.8;
const TWIN_COST: f32 = 1.0;
/// A limb starts with at most so many joints that have no skin.
const MAX_RUN: usize = 3;
/// Only so many of the largest joints, and of a joint's children, are compared with all others.
const MAX_CANDIDATES: usize = 256;
pub(super) const MAX_CHILDREN: usize = 32;

pub(super) struct Tree {
    pub labels: Vec<Label>,
    pub skin: Skin,
    pub root: JointId,
    /// For each node, as are all that follow. Only joints that move skin, and those between them, are in the tree.
    pub parents: Vec<Option<JointId>>,
    /// Where it turns on its parent.
    pub pivots: Vec<Vec3>,
    pub children: Vec<Vec<JointId>>,
    /// The skin of it and all below it, without props, and the length of the longest way to the end of that.
    pub below: Vec<Patch>,
    pub reaches: Vec<f32>,
    pub is_prop: Vec<bool>,
    /// Parents first.
    pub order: Vec<JointId>,
    /// The longest side of all skin.
    pub size: f32,
}

pub(super) fn gap(a: Bounds, b: Bounds) -> f32 {
    (a.min - b.max).max(b.min - a.max).max(Vec3::ZERO).length()
}

impl Tree {
    /// `moves_skin` is for each node. The root of a skeleton that moves nothing is its base.
    pub fn new(
        skeleton: &Skeleton,
        positions: Vec<Vec3>,
        mut skin: Skin,
        moves_skin: &[bool],
        labels: Vec<Label>,
        base: JointId,
    ) -> Self {
        let mut is_prop = vec![false; skeleton.len()];
        for joint in skeleton.joints() {
            is_prop[joint.index()] = labels[joint.index()].is(Term::Prop)
                || skeleton.parent(joint).is_some_and(|above| is_prop[above.index()]);
        }
        // A weapon that is a model of its own is the figure.
        if skeleton.joints().all(|joint| is_prop[joint.index()] || skin.patches[joint.index()].area == 0.0) {
            is_prop.fill(false);
        }
        let mut whole = Patch::EMPTY;
        skeleton
            .joints()
            .filter(|joint| !is_prop[joint.index()])
            .for_each(|joint| whole.merge(&skin.patches[joint.index()]));
        let size = whole.bounds().size();
        let owners = twist_owners(skeleton, &positions, &skin, (moves_skin, &labels), size);
        skin.regroup(&owners);
        let (count, empty) = (skeleton.len(), Vec::new());
        let mut tree = Self {
            labels,
            skin,
            root: base,
            parents: vec![None; count],
            pivots: positions,
            children: Vec::new(),
            below: Vec::new(),
            reaches: empty,
            is_prop,
            order: Vec::new(),
            size,
        };
        let is_moved = |joint: JointId| moves_skin[joint.index()] && owners[joint.index()] == joint;
        let tops = tree.link_as_the_file_does(skeleton, is_moved, &whole);
        tree.join_pieces(skeleton, tops, whole.area);
        tree.measure();
        tree
    }

    pub fn position(&self, joint: JointId) -> Vec3 {
        self.pivots[joint.index()]
    }

    pub fn label(&self, joint: JointId) -> &Label {
        &self.labels[joint.index()]
    }

    pub fn own(&self, joint: JointId) -> &Patch {
        &self.skin.patches[joint.index()]
    }

    /// The share of all skin that is at or below `joint`.
    pub fn share(&self, joint: JointId) -> f32 {
        self.below[joint.index()].area / self.whole().area.max(f32::MIN_POSITIVE)
    }

    pub fn whole(&self) -> &Patch {
        &self.below[self.root.index()]
    }

    /// Of the skin at and below `joint`.
    pub fn centre(&self, joint: JointId) -> Vec3 {
        self.below[joint.index()].centre().unwrap_or(self.position(joint))
    }

    pub fn contains(&self, joint: JointId) -> bool {
        joint == self.root || self.parents[joint.index()].is_some()
    }

    pub fn ancestry(&self, joint: JointId) -> impl Iterator<Item = JointId> + Clone {
        std::iter::successors(Some(joint), |below| self.parents[below.index()])
    }

    /// The largest first, without props.
    pub fn branches(&self, joint: JointId) -> impl Iterator<Item = JointId> + Clone {
        self.children[joint.index()].iter().copied().filter(|child| !self.is_prop[child.index()]).take(MAX_CHILDREN)
    }

    /// `top` and all below it, parents first.
    pub fn subtree(&self, top: JointId) -> Vec<JointId> {
        let (mut joints, mut at) = (vec![top], 0);
        while let Some(&joint) = joints.get(at) {
            joints.extend(&self.children[joint.index()]);
            at += 1;
        }
        joints
    }

    /// The joints from `from` to `to`, with both, up and then down.
    pub fn path(&self, from: JointId, to: JointId) -> Vec<JointId> {
        let [mut up, mut down] = [from, to].map(|end| self.ancestry(end).collect::<Vec<_>>());
        let shared = up.iter().rev().zip(down.iter().rev()).take_while(|(a, b)| a == b).count();
        up.truncate(up.len() + 1 - shared.max(1));
        up.extend(down.drain(..down.len() - shared).rev());
        up
    }

    /// Hangs `joint` from another. Call [`measure`](Self::measure) when all are moved.
    pub fn reattach(&mut self, joint: JointId, parent: JointId) {
        if self.ancestry(parent).all(|above| above != joint) {
            self.parents[joint.index()] = Some(parent);
        }
    }

    /// Works out all that follows from the parents.
    pub fn measure(&mut self) {
        self.children = vec![Vec::new(); self.parents.len()];
        for (at, parent) in self.parents.iter().enumerate() {
            parent.iter().for_each(|parent| self.children[parent.index()].push(JointId::new(at)));
        }
        (self.order, self.below, self.reaches) =
            (self.subtree(self.root), self.skin.patches.clone(), vec![0.0; self.parents.len()]);
        for &joint in self.order.iter().rev().filter(|joint| !self.is_prop[joint.index()]) {
            let (at, here) = (joint.index(), self.pivots[joint.index()]);
            self.reaches[at] =
                self.skin.patches[at].points().map(|point| point.distance(here)).fold(self.reaches[at], f32::max);
            if let Some(parent) = self.parents[at].map(JointId::index) {
                self.reaches[parent] = self.reaches[parent].max(self.reaches[at] + here.distance(self.pivots[parent]));
                let own = self.below[at];
                self.below[parent].merge(&own);
            }
        }
        let below = &self.below;
        self.children
            .iter_mut()
            .for_each(|own| own.sort_by(|a, b| below[b.index()].area.total_cmp(&below[a.index()].area)));
    }

    /// The largest joints that have skin.
    fn candidates(&self, skeleton: &Skeleton) -> Vec<(JointId, Bounds)> {
        let mut joints: Vec<_> =
            skeleton.joints().filter(|&joint| self.own(joint).area > 0.0 && !self.is_prop[joint.index()]).collect();
        joints.sort_by(|&a, &b| self.own(b).area.total_cmp(&self.own(a).area));
        joints.into_iter().take(MAX_CANDIDATES).map(|joint| (joint, self.own(joint).bounds())).collect()
    }

    /// Returns the top of each piece that has no believable parent.
    fn link_as_the_file_does(
        &mut self,
        skeleton: &Skeleton,
        is_moved: impl Fn(JointId) -> bool,
        whole: &Patch,
    ) -> Vec<JointId> {
        for joint in skeleton
            .joints()
            .filter(|&joint| skeleton.parent(joint).is_none_or(|above| skeleton.parent(above).is_none()))
        {
            let is_low = self.position(joint).y + whole.furthest(Vec3::NEG_Y) < ON_THE_FLOOR * self.size;
            let is_far = |&child: &JointId| gap(self.own(child).bounds(), self.own(joint).bounds()) > FAR * self.size;
            let children = skeleton.children(joint);
            let is_hub = children
                .iter()
                .any(|&child| self.position(child).distance(self.position(joint)) > 2.0 * ON_THE_FLOOR * self.size);
            let is_stand = children.iter().any(|&child| self.own(child).area > 0.0) && children.iter().all(is_far);
            let is_root = is_hub
                && (self.own(joint).area < STRAY_AREA * whole.area || is_stand)
                && self.own(joint).area < whole.area / 2.0;
            // A plinth, or a sword that lies on the floor.
            let lies_apart = self.is_prop[joint.index()]
                && skeleton.parent(joint).is_none()
                && children.is_empty()
                && (self.own(joint).bounds().max.y + whole.furthest(Vec3::NEG_Y) < ON_THE_FLOOR * self.size
                    || crate::rigging::stand::joint(skeleton) == Some(joint));
            if lies_apart || (is_low && is_root) {
                self.skin.patches[joint.index()] = Patch::EMPTY;
            }
        }
        let (candidates, mut carriers, mut tops) = (self.candidates(skeleton), vec![None; skeleton.len()], Vec::new());
        // For each joint, how many of its children lead to skin.
        let mut forks = vec![0; skeleton.len()];
        // And the skin at and below it.
        let mut branches = self.skin.patches.clone();
        for joint in skeleton.joints().rev() {
            let branch = branches[joint.index()];
            skeleton.parent(joint).into_iter().for_each(|parent| branches[parent.index()].merge(&branch));
            let leads_to_skin = forks[joint.index()] > 0 || self.own(joint).area > 0.0;
            skeleton.parent(joint).into_iter().for_each(|parent| forks[parent.index()] += usize::from(leads_to_skin));
        }
        for joint in skeleton.joints() {
            let (above, own) = (skeleton.parent(joint).and_then(|parent| carriers[parent.index()]), *self.own(joint));
            carriers[joint.index()] = if own.area > 0.0 { Some(joint) } else { above };
            if own.area == 0.0 && !(is_moved(joint) && above.is_some()) {
                continue;
            }
            let is_believable = |&above: &JointId| {
                let (bounds, is_below) = (own.bounds(), |other| skeleton.ancestry(other).any(|higher| higher == joint));
                let apart = if own.area > 0.0 { gap(bounds, self.own(above).bounds()) } else { 0.0 };
                // A bone of a limb may have little skin or none, so the limb is judged by where it starts.
                let is_in_run = |&higher: &JointId| forks[higher.index()] == 1;
                let run = || skeleton.ancestry(joint).skip(1).take(MAX_RUN).take_while(is_in_run);
                let far = (FAR * self.size).max(FAR_FOR_ITS_LENGTH * branches[joint.index()].bounds().size());
                let starts_near =
                    |start: JointId| gap([self.position(start)].into_iter().collect(), self.own(above).bounds()) < far;
                apart < far
                    || run().any(|higher| higher == above || starts_near(higher))
                    || self.skin.seam(joint, above).area > MIN_SEAM * own.area
                    || !candidates
                        .iter()
                        .any(|&(other, around)| gap(bounds, around) < MUCH_NEARER * apart && !is_below(other))
            };
            let Some(above) = above.filter(is_believable) else {
                tops.push(joint);
                continue;
            };
            for below in skeleton.ancestry(joint).take_while(|&below| below != above) {
                if self.parents[below.index()].replace(skeleton.parent(below).unwrap_or(above)).is_some() {
                    break;
                }
            }
        }
        tops
    }

    /// From the largest piece outward, hangs each other from the joint that it best meets (Prim's algorithm).
    fn join_pieces(&mut self, skeleton: &Skeleton, mut tops: Vec<JointId>, total: f32) {
        let (mut top_of, mut areas) = (vec![self.root; skeleton.len()], vec![0.0; skeleton.len()]);
        let mut counts = vec![0; skeleton.len()];
        for joint in skeleton.joints() {
            top_of[joint.index()] = self.parents[joint.index()].map_or(joint, |parent| top_of[parent.index()]);
            counts[top_of[joint.index()].index()] += usize::from(self.own(joint).area > 0.0);
            areas[top_of[joint.index()].index()] += self.own(joint).area * f32::from(!self.is_prop[joint.index()]);
        }
        // A big head or a long limb is no trunk: the root's piece starts near the middle of all skin.
        let middle =
            skeleton.joints().filter_map(|joint| Some(self.own(joint).centre()? * self.own(joint).area)).sum::<Vec3>()
                / total;
        let worth = |top: JointId| {
            let is_trunk =
                matches!(self.label(top).term, Some(Term::Hips | Term::Spine)) && self.label(top).side.is_none();
            let is_outer =
                self.label(top).side.is_some() || self.label(top).is(Term::Head) || self.is_prop[top.index()];
            areas[top.index()] / total - self.position(top).distance(middle) / self.size + f32::from(is_trunk) / 2.0
                - f32::from(is_outer)
        };
        self.root = tops.iter().copied().max_by(|&a, &b| worth(a).total_cmp(&worth(b))).unwrap_or(self.root);
        tops.retain(|&top| top != self.root);
        let candidates = self.candidates(skeleton);
        let mut loose: Vec<_> =
            tops.into_iter().map(|top| (top, self.own(top).bounds(), f32::MAX, self.root)).collect();
        // A control that has two children, and stands where one does, parts the pelvis from the chest.
        let (pivots, near) = (self.pivots.clone(), NEAR * self.size);
        let is_split_trunk = |a: JointId, b: JointId| {
            let control = skeleton
                .parent(a)
                .filter(|&control| skeleton.parent(b) == Some(control) && skeleton.children(control).len() == 2);
            control.is_some_and(|control| {
                [a, b].iter().any(|own| pivots[own.index()].distance(pivots[control.index()]) < near)
            })
        };
        let mut newest = self.root;
        for round in 0.. {
            for &(onto, around) in candidates.iter().filter(|candidate| top_of[candidate.0.index()] == newest) {
                for (top, bounds, best, parent) in &mut loose {
                    let (position, labels) = (self.position(*top), [*top, onto].map(|joint| self.label(joint).side));
                    let apart =
                        gap(*bounds, around) + JOINT_WORTH * position.distance(position.clamp(around.min, around.max));
                    let shared = (self.skin.seam(*top, onto).area / self.own(*top).area).min(1.0).sqrt();
                    let is_crossing = labels[1].is_some() && labels[0] != labels[1] && !self.is_prop[top.index()];
                    let [own, other] = [*top, newest].map(|piece| areas[piece.index()]);
                    let is_twin = newest != self.root
                        && counts[top.index()] == counts[newest.index()]
                        && own.min(other) > TWIN_AREA * own.max(other)
                        && (labels[0].is_none() || labels[0] != labels[1])
                        && (counts[top.index()] > 1 || (position.y - self.position(newest).y).abs() < NEAR * self.size);
                    let cost = apart / self.size - SEAM_WORTH * shared - BULK_WORTH * self.own(onto).area / total
                        + CROSSING_COST * f32::from(is_crossing)
                        + TWIN_COST * f32::from(is_twin)
                        - SEAM_WORTH * f32::from(is_split_trunk(*top, onto));
                    (*best, *parent) = if cost < *best { (cost, onto) } else { (*best, *parent) };
                }
            }
            let cheapest = || (0..loose.len()).min_by(|&a, &b| loose[a].2.total_cmp(&loose[b].2));
            let Some(next) = (if round < MAX_CANDIDATES { cheapest() } else { loose.len().checked_sub(1) }) else {
                break;
            };
            let (top, bounds, _, parent) = loose.swap_remove(next);
            let (seam, other) = (self.skin.seam(top, parent), self.own(parent).bounds());
            let meeting = if seam.area > 0.0 {
                seam.moment / seam.area
            } else {
                self.position(top).clamp(other.min, other.max).clamp(bounds.min, bounds.max)
            };
            if meeting.distance(self.position(top)) > MAX_PIVOT_ERROR * self.size
                && gap(bounds, [self.position(top)].into_iter().collect()) > NEAR * self.size
            {
                self.pivots[top.index()] = meeting;
            }
            (self.parents[top.index()], newest) = (Some(parent), top);
        }
    }
}

/// For each node, the joint that its skin counts for: itself, or for a twist bone beside a limb, that limb's bone.
fn twist_owners(
    skeleton: &Skeleton,
    positions: &[Vec3],
    skin: &Skin,
    (moves_skin, labels): (&[bool], &[Label]),
    size: f32,
) -> Vec<JointId> {
    let (mut leads_to_skin, mut run_ends) = (moves_skin.to_vec(), vec![None; skeleton.len()]);
    // Where each run of joints with no fork ends, if it has no fork below.
    for joint in skeleton.joints().rev() {
        let mut onward = skeleton.children(joint).iter().filter(|child| leads_to_skin[child.index()]);
        run_ends[joint.index()] = match (onward.next(), onward.next()) {
            (None, _) => Some(joint),
            (Some(only), None) => run_ends[only.index()],
            _ => None,
        };
        leads_to_skin[joint.index()] |= run_ends[joint.index()] != Some(joint);
    }
    let mut owners: Vec<_> = skeleton.nodes().collect();
    for (joint, parent) in skeleton.joints().filter_map(|joint| Some((joint, skeleton.parent(joint)?))) {
        if owners[parent.index()] != parent {
            owners[joint.index()] = owners[parent.index()];
            continue;
        }
        let Some(last) = run_ends[joint.index()].filter(|_| leads_to_skin[joint.index()]) else { continue };
        let (start, ends) = (positions[parent.index()], [joint, last].map(|end| positions[end.index()]));
        let middle = skin.patches[last.index()].centre().unwrap_or(ends[1]);
        let siblings = || {
            skeleton
                .children(parent)
                .iter()
                .take(MAX_CHILDREN)
                .filter(|&&other| other != joint && leads_to_skin[other.index()])
        };
        let is_along = |other: &JointId| {
            let end = positions[other.index()];
            end.distance(start) > 2.0 * NEAR * size
                && ends.iter().all(|&point| {
                    along_segment(point, start, end) < 0.95 && distance_to_segment(point, start, end) < NEAR * size
                })
                && distance_to_segment(middle, start, end) < 2.0 * NEAR * size
        };
        let stands_for_parent = !moves_skin[parent.index()]
            && skeleton.parent(parent).is_some()
            && last == joint
            && ends[0].distance(start) < 0.1 * NEAR * size;
        let is_named =
            labels[joint.index()].is_certain || matches!(labels[joint.index()].term, Some(Term::Finger(Some(_))));
        if !is_named && (siblings().any(is_along) || (stands_for_parent && siblings().next().is_some())) {
            owners[joint.index()] = parent;
        }
    }
    owners
}
