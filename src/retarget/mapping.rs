//! Which joint of the source each joint of the target follows.

use std::collections::HashMap;

use crate::body::{BodyPart, BodyPlan, Finger, FingerName, Limb};
use crate::skeleton::{JointId, Skeleton};

/// If this share of the target's joints have namesakes, the rigs are taken to be of one family.
const SAME_RIG: f32 = 0.8;

#[derive(Debug, Clone)]
pub(crate) struct Mapping {
    /// For each node of the target.
    pub sources: Vec<Option<JointId>>,
    /// For each of its legs and arms, which of the source's it follows.
    pub(super) legs: Vec<Option<usize>>,
    pub(super) arms: Vec<Option<usize>>,
    /// The joints that the user has chosen for.
    pub(super) corrected: Vec<JointId>,
}

/// For each node of `target`, the one of `source` that has its name, without case, punctuation or an exporter's prefix.
/// None unless nearly all that matter have one.
pub(crate) fn namesakes(source: &Skeleton, (target, plan): (&Skeleton, &BodyPlan)) -> Option<Vec<Option<JointId>>> {
    let plain = |skeleton: &Skeleton, joint: JointId| -> String {
        let name = skeleton[joint].name.rsplit([':', '|']).next().unwrap_or_default();
        name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
    };
    let mut named = HashMap::new();
    source.joints().for_each(|joint| {
        _ = named.entry(plain(source, joint)).and_modify(|known| *known = None).or_insert(Some(joint))
    });
    let found: Vec<_> = target
        .nodes()
        .map(|node| named.get(&plain(target, node)).copied().flatten().filter(|_| !target[node].is_plain))
        .collect();
    // Numbered bones have the same names in any two rigs, but not the same tree.
    let agrees = |joint: &JointId| {
        found[joint.index()].is_some_and(|other| {
            target
                .parent(*joint)
                .and_then(|parent| found[parent.index()])
                .is_none_or(|above| source.parent(other) == Some(above))
        })
    };
    let matter = || target.joints().filter(|&joint| plan.part(joint) != BodyPart::Helper);
    (matter().filter(agrees).count() as f32 >= SAME_RIG * matter().count() as f32).then_some(found)
}

/// Which of `theirs` limb number `at` of `ours` follows. Pairs are counted from the hindmost.
fn like_limb(theirs: &[Limb], ours: &[Limb], at: usize) -> Option<usize> {
    let on_side =
        |limbs: &[Limb]| (0..limbs.len()).rev().filter(|&other| limbs[other].side == ours[at].side).collect::<Vec<_>>();
    let (others, rank) = (on_side(theirs), on_side(ours).iter().position(|&own| own == at)?);
    match (others.len(), on_side(ours).len()) {
        (1, _) => others.get(rank).copied(),
        (count, 2) if rank == 1 => others.get(count.checked_sub(1)?).copied(),
        (count, _) => others.get(rank % count.max(1)).copied(),
    }
}

impl Mapping {
    pub fn find((their_skeleton, source): (&Skeleton, &BodyPlan), (skeleton, target): (&Skeleton, &BodyPlan)) -> Self {
        let like =
            |theirs: &[Limb], ours: &[Limb]| (0..ours.len()).map(|at| like_limb(theirs, ours, at)).collect::<Vec<_>>();
        let (legs, arms) = (like(&source.legs, &target.legs), like(&source.arms, &target.arms));
        let mut mapping =
            Self { sources: vec![None; skeleton.len()], legs: legs.clone(), arms: arms.clone(), corrected: Vec::new() };
        mapping.line(&source.spine, &target.spine[1..]);
        mapping.line(&source.spine[1..], &target.spine[1..]);
        mapping.line(&source.neck, &target.neck);
        mapping.line(source.head.as_slice(), target.head.as_slice());
        mapping.line(&source.tail, &target.tail);
        // A figure that is all one piece above its legs turns as a chest does.
        mapping.line(
            &source.spine[..if target.spine.len() > 1 { 1 } else { source.spine.len().div_ceil(2) }],
            &target.spine[..1],
        );
        let wings = like(&source.wings, &target.wings);
        for (theirs, ours, likes) in [
            (&source.legs, &target.legs, legs),
            (&source.arms, &target.arms, arms),
            (&source.wings, &target.wings, wings),
        ] {
            ours.iter()
                .zip(likes)
                .filter_map(|(own, like)| Some((&theirs[like?], own)))
                .for_each(|(theirs, ours)| mapping.limb(theirs, ours));
        }
        // Ears, jaws and hair follow their namesakes.
        let is_feature =
            |joint: JointId| !matches!(target.part(joint), BodyPart::Helper | BodyPart::Trunk | BodyPart::Head);
        for (joint, namesake) in skeleton.nodes().zip(namesakes(their_skeleton, (skeleton, target)).unwrap_or_default())
        {
            let (own, is_alike) =
                (&mut mapping.sources[joint.index()], |other: &JointId| source.part(*other) == target.part(joint));
            *own =
                if is_feature(joint) { own.or(namesake.filter(is_alike)) } else { namesake.filter(is_alike).or(*own) };
        }
        mapping
    }

    /// A user's choice. With none the joint rides on its parent.
    pub fn correct(&mut self, joint: JointId, source: Option<JointId>) {
        if std::mem::replace(&mut self.sources[joint.index()], source) != source {
            self.corrected.push(joint);
        }
    }

    /// Each of `ours` follows the one of `theirs` that is as far along. The last follows the last.
    fn line(&mut self, theirs: &[JointId], ours: &[JointId]) {
        for (at, joint) in ours.iter().enumerate().filter(|_| !theirs.is_empty()) {
            self.sources[joint.index()] = Some(theirs[((at + 1) * theirs.len()).div_ceil(ours.len()) - 1]);
        }
    }

    fn limb(&mut self, theirs: &Limb, ours: &Limb) {
        let mut pair = |theirs: &[JointId], ours: &[JointId]| {
            ours.iter().zip(theirs).for_each(|(own, &other)| self.sources[own.index()] = Some(other))
        };
        pair(&theirs.girdle[..theirs.girdle.len().min(1)], &ours.girdle);
        pair(&theirs.bones, &ours.bones);
        pair(theirs.end.as_slice(), ours.end.as_slice());
        pair(theirs.toe.as_slice(), ours.toe.as_slice());
        for own in &ours.fingers {
            let is_thumb = |finger: &Finger| finger.name == FingerName::Thumb;
            let likes = theirs.fingers.iter().filter(|other| is_thumb(other) == is_thumb(own));
            let Some(like) = likes.min_by_key(|other| (other.name as usize).abs_diff(own.name as usize)) else {
                continue;
            };
            // A short thumb lacks its first joint, and a short finger its last.
            let skipped = if is_thumb(own) { like.joints.len().saturating_sub(own.joints.len()) } else { 0 };
            pair(&like.joints[skipped..], &own.joints);
        }
    }
}
