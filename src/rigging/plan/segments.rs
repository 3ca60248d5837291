//! Which joints of a limb are its girdle, its long bones and its end.

use glam::Vec3;

use super::branches::main_chain;
use super::tree::Tree;
use crate::body::{Limb, Side};
use crate::rigging::names::Term;
use crate::skeleton::JointId;

// Lengths are shares of the limb's, and heights of its top's.
/// A shorter bone is folded into the one before.
const MIN_BONE: f32 = 0.1;
/// The cosine from straight down within which a bone is a thigh, and not a hip bone.
const STEEP: f32 = 0.55;
/// A joint is an ankle below the first height, or below the second if the rest lies flat or it is the last.
const ANKLE_HEIGHTS: [f32; 2] = [0.17, 0.36];
/// A leg's first bone stands on the floor itself if its skin is within this height of it.
const PEG_GAP: f32 = 0.12;
/// Above this height it is a hock, whatever its name.
const HOCK_HEIGHT: f32 = 0.42;
/// A leg sprawls if its foot is further to the side than this many times its top's height.
const SPRAWL: f32 = 0.6;
/// A bend of this many radians makes a hock, on a figure that stands upright.
const HOCK_BEND: f32 = 0.45;
/// In a bent leg, a joint that bends by fewer radians than this is a twist bone.
const STRAIGHT: f32 = 0.002;
/// A person's upper arm, forearm and hand, and those of an arm whose forearm is its hand too.
const ARM_SHARES: [f32; 3] = [0.4, 0.35, 0.25];
const TWO_BONE_SHARES: [f32; 2] = [0.42, 0.58];
/// In choosing an arm's joints, beside errors in those shares: the worth of a fitting name, of a fork into fingers, and
/// the cost of each bone that it lacks and of starting at the middle of the chest.
const NAME_WORTH: f32 = 0.5;
const FORK_WORTH: f32 = 0.25;
const MISSING_BONE_COST: f32 = 0.25;
const CENTRAL_COST: f32 = 0.5;
/// A twist bone lies on its bone, past this share of it. The cost of passing over a joint that is nearer the shoulder,
/// and of each bone's length in detours.
const FIRST_TWIST: f32 = 0.3;
const EARLY_JOINT_COST: f32 = 0.3;
const DETOUR_COST: f32 = 2.0;
/// A collar bone is at most this long beside the arm.
const MAX_GIRDLE: f32 = 0.35;
/// Joints past so many in one chain are not looked at.
const MAX_CHAIN: usize = 24;

/// A limb's main chain without twist bones, and where each of its joints is. The last point is the end of its skin.
struct Chain<'a> {
    tree: &'a Tree,
    joints: Vec<JointId>,
    points: Vec<Vec3>,
}

impl<'a> Chain<'a> {
    fn new(tree: &'a Tree, root: JointId) -> Self {
        let mut joints = main_chain(tree, root);
        // Some rigs name a whole bone for its twist, and a tip with no skin is only a marker.
        let is_spare = |joint: JointId| {
            joint != root && (tree.label(joint).is(Term::Twist) || tree.below[joint.index()].area == 0.0)
        };
        joints.retain(|&joint| tree.label(joint).is_certain || !is_spare(joint));
        joints.truncate(MAX_CHAIN);
        let mut points: Vec<_> = joints.iter().map(|&joint| tree.position(joint)).collect();
        let (last, skin) = (points[points.len() - 1], &tree.below[joints[joints.len() - 1].index()]);
        let along = (skin.centre().unwrap_or(last) - last).normalize_or_zero();
        points.push(last + along * (skin.furthest(along) - last.dot(along)).max(0.0));
        Self { tree, joints, points }
    }

    fn length(&self, from: usize, to: usize) -> f32 {
        self.points[from..=to].windows(2).map(|pair| pair[0].distance(pair[1])).sum()
    }

    fn tip(&self) -> usize {
        self.joints.len()
    }

    fn named(&self, term: Term, is_certain: bool) -> Option<usize> {
        self.joints
            .iter()
            .map(|&joint| self.tree.label(joint))
            .position(|label| label.is(term) && label.is_certain >= is_certain)
    }

    /// The rotation vector from the bone before `at` to the one after it.
    fn bend(&self, [before, at, after]: [usize; 3]) -> Vec3 {
        let (upper, lower) = (self.points[at] - self.points[before], self.points[after] - self.points[at]);
        upper.cross(lower).try_normalize().map_or(Vec3::ZERO, |axis| axis * upper.angle_between(lower))
    }

    fn limb(&self, bones: &[usize], end: Option<usize>, attachment: JointId) -> Limb {
        let girdle = self.tree.path(attachment, self.joints[bones[0]]);
        Limb {
            side: Side::Left,
            girdle: girdle[1..girdle.len().max(2) - 1].to_vec(),
            bones: bones.iter().map(|&at| self.joints[at]).collect(),
            end: end.map(|at| self.joints[at]),
            toe: None,
            fingers: Vec::new(),
            attachment,
            tip: self.points[self.tip()],
            hinges: Vec::new(),
            palm: Vec3::ZERO,
            is_sprawling: false,
        }
    }
}

/// Its side and its hinges are left for later, as are an arm's.
pub(super) fn leg(tree: &Tree, root: JointId, attachment: JointId, [up, across]: [Vec3; 2], is_person: bool) -> Limb {
    let chain = Chain::new(tree, root);
    let (tip, floor, points) = (chain.tip(), -tree.below[root.index()].furthest(-up), &chain.points);
    let (height, whole) = (|at: usize| points[at].dot(up) - floor, chain.length(0, tip));
    let is_long = |at: usize| chain.length(at, at + 1) > MIN_BONE * whole;
    let is_steep = |at: usize| height(at) - height(at + 1) > STEEP * chain.length(at, at + 1);
    let first_long = (0..tip).find(|&at| is_long(at)).unwrap_or(0);
    let is_sprawling = !is_person
        && (points[tip] - points[(first_long + 1).min(tip - 1)])
            .dot(across)
            .abs()
            .max((points[tip] - points[0]).reject_from(up).length() - whole / 2.0)
            > SPRAWL * height(first_long)
        && !is_steep(first_long);
    let by_name = |term: Term| chain.named(term, !is_person);
    let from_middle = |at: usize| (points[at] - tree.position(attachment)).dot(across).abs();
    let is_hip_bone = |at: usize| tip - at > 2 && from_middle(at) < MIN_BONE * from_middle(at + 1);
    let is_top = |at: usize| {
        is_long(at)
            && if is_sprawling {
                !is_hip_bone(at)
            } else {
                is_steep(at)
                    || (!is_person
                        && tip - at < 4
                        && !is_hip_bone(at)
                        && height(at) > height(at + 1) + chain.length(at, at + 1) / 4.0)
            }
    };
    let above_knee = by_name(Term::LowerLeg).unwrap_or(tip);
    let top = by_name(Term::UpperLeg)
        .or((0..above_knee).find(|&at| is_top(at)))
        .unwrap_or(first_long.min(above_knee.max(1) - 1));
    let is_ankle = |&at: &usize| {
        let (share, is_flat) = (height(at) / height(top), height(at) < STEEP * chain.length(at, tip) || !is_steep(at));
        match is_sprawling {
            true => height(at) < MIN_BONE * whole / 2.0 && at > top + 1,
            false => {
                share < ANKLE_HEIGHTS[0]
                    || (share < ANKLE_HEIGHTS[1]
                        && (is_flat || at + 1 == tip)
                        && (at > top + 1 || at + 1 < tip || share < ANKLE_HEIGHTS[1] - MIN_BONE))
            }
        }
    };
    // A hock is often named an ankle too.
    let is_named_foot = |&at: &usize| {
        let label = tree.label(chain.joints[at]);
        label.is(Term::Foot)
            && (label.is_certain || (is_person && (at + 1 == tip || height(at) < HOCK_HEIGHT * height(top))))
    };
    let end = (top + 1..tip)
        .find(is_named_foot)
        .or((top + 1..tip).find(|at| is_ankle(at) && by_name(Term::LowerLeg) != Some(*at)));
    // A peg that reaches the floor itself has claws, and no ankle.
    let is_peg = -tree.own(chain.joints[top]).furthest(-up) - floor < PEG_GAP * height(top) && !tree.skin.is_bare;
    let end = end.filter(|&at| !(is_peg && at == top + 1) || is_person || tree.label(chain.joints[at]).is_certain);
    let (bottom, mut bones) = (end.unwrap_or(tip), vec![top]);
    let span = chain.length(top, bottom);
    let inner: Vec<_> = (top + 1..bottom)
        .filter(|&at| !(is_peg && end.is_none() && !is_sprawling && height(at) < ANKLE_HEIGHTS[0] * height(top)))
        .filter(|&at| {
            chain.length(at, bottom).min(chain.length(top, at)) > MIN_BONE * span
                && chain.length(at, at + 1) > MIN_BONE * span / 2.0
        })
        .collect();
    let bend = |at: usize| chain.bend([at - 1, at, at + 1]);
    if is_person {
        let worth = |at: usize| bend(at).length().min(HOCK_BEND) / 2.0 - (chain.length(top, at) / span - 0.45).abs();
        let knee = by_name(Term::LowerLeg)
            .filter(|at| (top + 1..bottom).contains(at))
            .or(inner.iter().copied().max_by(|&a, &b| worth(a).total_cmp(&worth(b))));
        let is_hock = |&at: &usize| {
            knee.is_some_and(|knee| at != knee && bend(at).length() > HOCK_BEND && bend(at).dot(bend(knee)) < 0.0)
        };
        bones.extend(knee.into_iter().chain(inner.iter().copied().find(is_hock)));
        bones.sort_unstable();
    } else {
        let is_bent = |&at: &usize| bend(at).length() > STRAIGHT;
        let has_bend = inner.iter().any(is_bent);
        bones.extend(inner.into_iter().filter(|at| is_bent(at) || !has_bend));
        // Of four bones the first is a shoulder blade or a hip bone, and of more the straightest joint is a twist.
        while bones.len() > 3 {
            let straightest = (1..bones.len())
                .min_by(|&a, &b| bend(bones[a]).length().total_cmp(&bend(bones[b]).length()))
                .unwrap_or(0);
            bones.remove(if bones.len() == 4 && !is_sprawling && by_name(Term::UpperLeg).is_none() {
                0
            } else {
                straightest
            });
        }
    }
    let mut limb = Limb { is_sprawling, ..chain.limb(&bones, end, attachment) };
    limb.toe = end.and_then(|end| chain.joints.get(end + 1).copied());
    limb
}

pub(super) fn arm(tree: &Tree, root: JointId, attachment: JointId, across: Vec3) -> Limb {
    let chain = Chain::new(tree, root);
    let (tip, label) = (chain.tip(), |at: usize| tree.label(chain.joints[at]));
    let name = |at: usize, terms: &[Term]| match label(at).term {
        Some(term) if terms.contains(&term) => NAME_WORTH * if label(at).is_certain { 100.0 } else { 1.0 },
        Some(Term::Finger(_)) => -NAME_WORTH,
        _ => 0.0,
    };
    let from_middle = |at: usize| (chain.points[at] - tree.position(attachment)).dot(across).abs();
    let cost = |joints: &[usize]| {
        let (top, shares) = (joints[0], [&[1.0][..], &TWO_BONE_SHARES, &ARM_SHARES][joints.len() - 1]);
        // A hand that holds a sword is no longer than its forearm.
        let mut lengths: Vec<_> = joints
            .iter()
            .zip(joints[1..].iter().chain([&tip]))
            .map(|(&from, &to)| chain.points[from].distance(chain.points[to]))
            .collect();
        if let [_, forearm, hand] = &mut lengths[..] {
            // With no mesh, nothing shows where a last joint's bone ends.
            let is_unknown = tree.skin.is_bare && joints[2] + 1 == tip;
            *hand = if is_unknown { *forearm / 2.0 } else { hand.min(*forearm * 1.5) };
        }
        let whole = lengths.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        let terms = [&[Term::UpperArm, Term::Arm][..], &[Term::LowerArm], &[Term::Hand]];
        let detour = |bone: &[usize]| {
            (chain.length(bone[0], bone[1]) - chain.points[bone[0]].distance(chain.points[bone[1]])) / whole
        };
        let is_early = joints.get(1).is_some_and(|&elbow| {
            let share = chain.length(top, top + 1) / chain.length(top, elbow);
            share > MIN_BONE / 2.0 && share < FIRST_TWIST && !label(top).is(Term::UpperArm)
        });
        let is_fork = joints.get(2).is_some_and(|&at| tree.branches(chain.joints[at]).count() > 1);
        lengths.iter().zip(shares).map(|(length, share)| (length / whole - share).abs()).sum::<f32>()
            + MISSING_BONE_COST * (3 - joints.len()) as f32
            + DETOUR_COST * joints.windows(2).map(detour).sum::<f32>()
            + EARLY_JOINT_COST * f32::from(is_early)
            + (chain.length(0, top) / whole - MAX_GIRDLE).max(0.0)
            + CENTRAL_COST
                * f32::from(
                    top + 1 < tip
                        && from_middle(top) < 0.4 * from_middle(top + 1)
                        && from_middle(top) < MIN_BONE * whole,
                )
            - FORK_WORTH * f32::from(is_fork)
            - joints.iter().zip(terms).map(|(&at, terms)| name(at, terms)).sum::<f32>()
    };
    let longer = |joints: &Vec<usize>| {
        (joints.last().map_or(0, |last| last + 1)..tip).map(|next| [&joints[..], &[next]].concat()).collect::<Vec<_>>()
    };
    let mut choices = longer(&Vec::new());
    for bones in 1..3 {
        choices.extend(choices.iter().filter(|joints| joints.len() == bones).flat_map(longer).collect::<Vec<_>>());
    }
    let best = choices
        .into_iter()
        .map(|joints| (cost(&joints), joints))
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map_or(vec![0], |best| best.1);
    chain.limb(&best[..best.len().min(2)], best.get(2).copied(), attachment)
}

/// Its first three long bones.
pub(super) fn wing(tree: &Tree, root: JointId, attachment: JointId) -> Limb {
    let chain = Chain::new(tree, root);
    let long = (0..chain.tip()).filter(|&at| chain.length(at, at + 1) > MIN_BONE * chain.length(0, chain.tip()));
    let bones: Vec<_> = long.take(3).collect();
    chain.limb(if bones.is_empty() { &[0] } else { &bones }, None, attachment)
}
