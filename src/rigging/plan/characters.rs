//! Telling apart the characters of a file that holds several, so that they do not become one beast.

use std::collections::BTreeSet;

use crate::math::Bounds;
use crate::skeleton::{JointId, Skeleton};
use crate::skin::Part;

/// A character has at least so many joints, and so many chains that end. A bow, a cape or a foot on an IK bone has fewer.
const MIN_JOINTS: usize = 6;
const MIN_ENDS: usize = 3;
/// The top joints of two characters that share a skin are at least this share of the larger one's size apart.
const MIN_SPACING: f32 = 0.5;
/// No more candidates than this are compared with each other.
const MAX_CHARACTERS: usize = 64;
/// A skeleton is a copy of another if this share of its joints lie on the other's, to within a share of that one's size.
const MIN_COPIED: f32 = 0.8;
const SAME_PLACE: f32 = 0.002;

/// A branch of joints that move skin, with none such above it.
struct Branch {
    joints: Vec<JointId>,
    ends: usize,
    bounds: Bounds,
    /// The skins that list its top joint, by their address.
    skins: BTreeSet<usize>,
}

#[derive(Default)]
pub(super) struct Cast {
    /// The top joint of each character. It is empty unless there are several.
    pub tops: Vec<JointId>,
    pub chosen: Option<JointId>,
    /// For each node, whether it is outside the chosen character's own skeleton: another's, or a copy's.
    pub is_outside: Vec<bool>,
    /// Each joint of a copy of the chosen skeleton, and the joint that it lies on.
    pub copies: Vec<(JointId, JointId)>,
}

fn branches(skeleton: &Skeleton, parts: &[Part], moves_skin: &[bool]) -> Vec<Branch> {
    let (mut branches, mut owners) = (Vec::<Branch>::new(), vec![None; skeleton.len()]);
    for joint in skeleton.joints() {
        let inherited = skeleton.parent(joint).and_then(|parent| owners[parent.index()]);
        if inherited.is_none() && moves_skin[joint.index()] {
            branches.push(Branch { joints: Vec::new(), ends: 0, bounds: Bounds::EMPTY, skins: BTreeSet::new() });
        }
        owners[joint.index()] = inherited.or(moves_skin[joint.index()].then(|| branches.len() - 1));
        if let Some(branch) = owners[joint.index()].map(|at| &mut branches[at]) {
            branch.joints.push(joint);
            branch.ends += usize::from(skeleton.children(joint).is_empty());
            branch.bounds.include(skeleton.rest_model().position(joint));
        }
    }
    let skinned = if branches.len() > 1 { parts } else { &[] };
    for skin in skinned.iter().flat_map(|part| &part.binding).map(|binding| &binding.skin) {
        let listed: BTreeSet<_> = skin.joints.iter().filter_map(|joint| owners[joint.index()]).collect();
        listed.into_iter().for_each(|at| _ = branches[at].skins.insert(std::sync::Arc::as_ptr(skin).addr()));
    }
    branches
}

impl Branch {
    /// The halves of one body share a skin or a root, and their top joints are near each other.
    fn is_apart_from(&self, other: &Self, skeleton: &Skeleton) -> bool {
        let root = |branch: &Self| skeleton.ancestry(branch.joints[0]).last();
        let has_own_skin = !self.skins.is_empty() && self.skins.is_disjoint(&other.skins) && root(self) != root(other);
        let gap = (self.bounds.min - other.bounds.max).max(other.bounds.min - self.bounds.max);
        let [from, to] = [self, other].map(|branch| skeleton.rest_model().position(branch.joints[0]));
        let is_far = from.distance(to) > MIN_SPACING * self.bounds.size().max(other.bounds.size());
        has_own_skin || gap.x.max(gap.z) > 0.0 && is_far && self.is_beside(other)
    }

    /// Whether the lowest joints of the two are about level, as on one floor.
    fn is_beside(&self, other: &Self) -> bool {
        (self.bounds.min.y - other.bounds.min.y).abs() < self.bounds.extent().y.min(other.bounds.extent().y) / 4.0
    }

    /// Each of its joints that lies on one of `other`'s, with that one, if nearly all do.
    fn as_copy_of(&self, other: &Self, skeleton: &Skeleton) -> Option<Vec<(JointId, JointId)>> {
        let (position, near) = (|joint| skeleton.rest_model().position(joint), SAME_PLACE * other.bounds.size());
        let original = |&joint: &JointId| {
            let there = other.joints.iter().copied().filter(|&own| position(own).distance(position(joint)) < near);
            Some((joint, there.max_by_key(|&own| skeleton[joint].name.starts_with(&skeleton[own].name))?))
        };
        original(&self.joints[0])?;
        let pairs: Vec<_> = self.joints.iter().filter_map(original).collect();
        (pairs.len() as f32 >= MIN_COPIED * self.joints.len() as f32).then_some(pairs)
    }
}

/// `wanted` is any joint of the character that the user has chosen. With none, the one with most joints is taken.
pub(super) fn find(skeleton: &Skeleton, parts: &[Part], moves_skin: &[bool], wanted: Option<JointId>) -> Cast {
    let (branches, mut cast) = (branches(skeleton, parts, moves_skin), Cast::default());
    cast.is_outside = vec![false; skeleton.len()];
    let mut large: Vec<_> =
        branches.iter().filter(|own| own.joints.len() >= MIN_JOINTS && own.ends >= MIN_ENDS).collect();
    large.sort_by_key(|branch| std::cmp::Reverse(branch.joints.len()));
    let mut skeletons = Vec::<&Branch>::new();
    for branch in large.into_iter().take(MAX_CHARACTERS) {
        skeletons.extend(skeletons.iter().all(|other| branch.is_apart_from(other, skeleton)).then_some(branch));
    }
    if skeletons.len() < 2 {
        return cast;
    }

    // Any other joint goes with the skeleton that is nearest in the tree, and then in space.
    let owner = |joint: JointId| {
        let distance = |at: &usize| {
            let top = skeletons[*at].joints[0];
            let steps = skeleton.ancestry(joint).position(|above| skeleton.ancestry(top).any(|own| own == above));
            let rest = skeleton.rest_model();
            (steps.unwrap_or(usize::MAX), rest.position(joint).distance(rest.position(top)).to_bits())
        };
        (0..skeletons.len()).min_by_key(distance).unwrap_or(0)
    };
    let chosen = wanted.map_or(0, owner);
    let top = skeletons[chosen].joints[0];
    for joint in skeleton.joints() {
        let is_inside_branch = skeleton.parent(joint).filter(|parent| moves_skin[parent.index()]);
        cast.is_outside[joint.index()] = match is_inside_branch {
            Some(parent) => cast.is_outside[parent.index()],
            None => owner(joint) != chosen && skeleton.ancestry(top).all(|above| above != joint),
        };
    }
    for (at, branch) in skeletons.iter().enumerate() {
        match (at != chosen).then(|| branch.as_copy_of(skeletons[chosen], skeleton)).flatten() {
            Some(pairs) => cast.copies.extend(pairs),
            None => cast.tops.push(branch.joints[0]),
        }
    }
    if cast.tops.len() < 2 {
        cast.tops.clear();
    }
    cast.tops.sort();
    Cast { chosen: Some(top), ..cast }
}
