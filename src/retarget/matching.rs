//! Which joint of the source each joint of the target follows.

use std::collections::HashMap;

use glam::{Quat, Vec3};

use super::{Rig, pointed};
use crate::skeleton::{Biped, JointId, Outline};

/// If this share of the target's joints have namesakes, the rigs are taken to be one.
const SAME_RIG: f32 = 0.8;
/// Limbs that differ by more than this, in lengths of what they grow from, are not matched: on a
/// hand or a foot, and between animals, which carry their heads and tails very differently.
const MAX_UNLIKE: [f32; 2] = [0.8, 1.2];
/// What having wholly different names adds to that.
const NAME_WORTH: f32 = 0.25;
/// Branches of branches are followed this deep.
const MAX_DEPTH: usize = 6;

#[derive(Debug, Clone)]
pub(crate) struct Mapping {
    /// For each node of the target.
    pub sources: Vec<Option<JointId>>,
    /// Matched joints that only mark a place, and are not turned: one finger that stands for a whole hand.
    pub(super) is_held: Vec<bool>,
    /// Each collarbone or hip bone, with the joint of the source that its match hangs from.
    pub(super) girdles: Vec<[JointId; 2]>,
    /// Turns the source to face as the target does.
    pub facing: Quat,
}

/// Without case, punctuation or an exporter's prefix.
fn plain_name(outline: &Outline, joint: JointId) -> String {
    let name = outline.skeleton[joint].name.rsplit([':', '|']).next().unwrap_or_default();
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

struct Matcher<'a> {
    source: &'a Outline<'a>,
    target: &'a Outline<'a>,
    mapping: Mapping,
    /// Grows with each limb that finds its like.
    score: f32,
    most_unlike: f32,
}

impl Mapping {
    pub fn find(source: &Rig, target: &Rig) -> Self {
        let (theirs, ours, count) = (&source.outline, &target.outline, target.outline.skeleton.len());
        let start = |facing| {
            let mapping = Self { sources: vec![None; count], is_held: vec![false; count], girdles: Vec::new(), facing };
            Matcher { source: theirs, target: ours, mapping, score: 0.0, most_unlike: MAX_UNLIKE[0] }
        };
        let mut mapping = match source.biped.as_ref().zip(target.biped.as_ref()) {
            Some((from, to)) => start(to.facing * from.facing.inverse()).bipeds(from, to).mapping,
            None => {
                let ways = [3.0, 1.0, 2.0, 0.0]
                    .map(|quarters| start(Quat::from_rotation_y(quarters * std::f32::consts::FRAC_PI_2)));
                let best = ways.into_iter().map(Matcher::creatures).max_by(|a, b| a.score.total_cmp(&b.score));
                best.map_or_else(|| start(Quat::IDENTITY).mapping, |best| best.mapping)
            }
        };
        let named: HashMap<_, _> =
            theirs.skeleton.joints().rev().map(|joint| (plain_name(theirs, joint), joint)).collect();
        let namesake = |joint| named.get(&plain_name(ours, joint)).copied();
        let are_unique = named.len() == theirs.skeleton.joints().count();
        if are_unique && ours.joints().filter_map(namesake).count() as f32 >= SAME_RIG * ours.joints().count() as f32 {
            mapping.girdles.clear();
            for joint in ours.skeleton.joints() {
                mapping.set(joint, namesake(joint).or(mapping.sources[joint.index()]));
            }
        }
        mapping
    }

    pub fn set(&mut self, joint: JointId, source: Option<JointId>) {
        (self.sources[joint.index()], self.is_held[joint.index()]) = (source, false);
    }
}

/// The joints below `top`, down to `bottom`.
fn between(outline: &Outline, top: JointId, bottom: JointId) -> Vec<JointId> {
    let mut way: Vec<_> = outline.skeleton.ancestry(bottom).take_while(|&joint| joint != top).collect();
    way.reverse();
    way
}

/// The first joint from the base that has more than one real limb.
fn trunk(outline: &Outline) -> Option<JointId> {
    let way = outline.way(outline.skeleton.base()?);
    let forks = |&&joint: &&JointId| outline.children(joint).filter(|&child| outline.way(child).len() > 1).count() > 1;
    way.iter().find(forks).or(way.first()).copied()
}

/// The way from `start` along the spine: to the head or the tail, even where a leg reaches further.
fn spine(outline: &Outline, start: JointId) -> Vec<JointId> {
    let onward = |&joint: &JointId| {
        let is_twin =
            |a: JointId, b: JointId| a != b && (outline.span(a) - outline.span(b)).abs() < 0.02 * outline.span(a);
        let single =
            outline.children(joint).filter(|&child| !outline.children(joint).any(|other| is_twin(child, other)));
        single.max_by(|&a, &b| outline.span(a).total_cmp(&outline.span(b)))
    };
    std::iter::successors(Some(start), onward).collect()
}

impl Matcher<'_> {
    fn bipeds(mut self, from: &Biped, to: &Biped) -> Self {
        self.mapping.set(to.hips, Some(from.hips));
        let chest = |outline: &Outline, biped: &Biped| {
            let [left, right] = biped.arms?;
            outline
                .skeleton
                .ancestry(left.top)
                .find(|&above| outline.skeleton.ancestry(right.top).any(|other| other == above))
        };
        let chests = chest(self.source, from).zip(chest(self.target, to)).unwrap_or((from.hips, to.hips));
        self.line(&between(self.source, from.hips, chests.0), &between(self.target, to.hips, chests.1));
        if let Some((theirs, ours)) = from.head.zip(to.head) {
            self.line(&between(self.source, chests.0, theirs), &between(self.target, chests.1, ours));
        }
        for (at, (theirs, ours)) in from.limbs().zip(to.limbs()).enumerate() {
            let (above_theirs, above_ours) = if at < 2 { (from.hips, to.hips) } else { chests };
            let girdles = (between(self.source, above_theirs, theirs.top), between(self.target, above_ours, ours.top));
            if let ([first, _, ..], [own, _, ..]) = (&girdles.0[..], &girdles.1[..]) {
                self.mapping.set(*own, Some(*first));
                self.mapping.girdles.push([*own, above_theirs]);
            }
            theirs.joints().zip(ours.joints()).for_each(|(theirs, ours)| self.mapping.set(ours, Some(theirs)));
            let (Some(middles), Some(ends)) = (theirs.middle.zip(ours.middle), theirs.end.zip(ours.end)) else {
                continue;
            };
            let is_finger = |&child: &JointId| self.target.span(child) > 0.8 * self.target.span(ends.1);
            self.mapping.is_held[ends.1.index()] =
                at >= 2 && self.target.children(middles.1).filter(is_finger).count() > 1;
            let bone = |outline: &Outline, middle, end| outline.place(end) - outline.place(middle);
            let wanted = self.mapping.facing * bone(self.source, middles.0, ends.0);
            let fix = if at < 2 {
                Quat::IDENTITY
            } else {
                pointed(Quat::IDENTITY, bone(self.target, middles.1, ends.1), wanted)
            };
            if !self.mapping.is_held[ends.1.index()] {
                self.branches(&[ends.0], &[ends.1], fix, 0);
            }
        }
        self
    }

    fn creatures(mut self) -> Self {
        self.most_unlike = MAX_UNLIKE[1];
        if let Some((theirs, ours)) = trunk(self.source).zip(trunk(self.target)) {
            self.mapping.set(ours, Some(theirs));
            self.branches(&[theirs], &[ours], Quat::IDENTITY, 0);
        }
        self
    }

    /// Each of `ours` follows the one of `theirs` that is as far along. The last follows the last.
    fn line(&mut self, theirs: &[JointId], ours: &[JointId]) {
        for (at, &joint) in ours.iter().enumerate().filter(|_| !theirs.is_empty()) {
            self.mapping.set(joint, Some(theirs[((at + 1) * theirs.len()).div_ceil(ours.len()) - 1]));
        }
    }

    /// Matches what branches off two matched ways, most alike first. `fix` turns ours to lie as theirs.
    fn branches(&mut self, theirs: &[JointId], ours: &[JointId], fix: Quat, depth: usize) {
        // Each branch, with its start and its tip in lengths of the longest.
        let shapes = |outline: &Outline, way: &[JointId], turn: Quat| {
            let starts = way.iter().flat_map(|&joint| outline.children(joint)).filter(|child| !way.contains(child));
            let ways: Vec<_> =
                starts.filter(|&start| outline.span(start) > 0.0).map(|start| spine(outline, start)).collect();
            let offset = |joint: JointId| turn * (outline.place(joint) - outline.place(way[0]));
            let size = ways.iter().map(|way| offset(way[way.len() - 1]).length()).fold(f32::MIN_POSITIVE, f32::max);
            ways.into_iter()
                .map(|way| ([way[0], way[way.len() - 1]].map(|end| offset(end) / size), way))
                .collect::<Vec<([Vec3; 2], _)>>()
        };
        let (mut theirs, mut ours) = (shapes(self.source, theirs, self.mapping.facing), shapes(self.target, ours, fix));
        while !theirs.is_empty() && depth < MAX_DEPTH {
            let unlike = |(a, b): (usize, usize)| {
                let names = strsim::sorensen_dice(
                    &plain_name(self.source, theirs[a].1[0]),
                    &plain_name(self.target, ours[b].1[0]),
                );
                let [start, tip] = [0, 1].map(|end| theirs[a].0[end].distance(ours[b].0[end]));
                (0.5 * start + tip + NAME_WORTH * (1.0 - names as f32), a, b)
            };
            let pairs = (0..theirs.len()).flat_map(|a| (0..ours.len()).map(move |b| (a, b)));
            let Some((cost, a, b)) =
                pairs.map(unlike).min_by(|x, y| x.0.total_cmp(&y.0)).filter(|best| best.0 < self.most_unlike)
            else {
                return;
            };
            let (from, to) = (theirs.swap_remove(a).1, ours.swap_remove(b).1);
            self.score += self.most_unlike - cost;
            // A rig may or may not have a joint at the very tip, so these are counted from the start.
            if from.len().abs_diff(to.len()) <= 1 {
                from.iter().zip(&to).for_each(|(&theirs, &ours)| self.mapping.set(ours, Some(theirs)));
            } else {
                self.line(&from, &to);
            }
            self.branches(&from, &to, fix, depth + 1);
        }
    }
}
