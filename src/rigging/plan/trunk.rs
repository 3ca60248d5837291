//! The line through the middle of the figure: its tail, hips, spine, neck and head.

use glam::Vec3;

use super::branches::{MIN_HEAD_SHARE, Pair};
use super::symmetry::Symmetry;
use super::tree::Tree;
use crate::body::BodyPart;
use crate::rigging::names::Term;
use crate::skeleton::JointId;

/// A limb moves to another joint of the trunk if that shares this many times as much skin with it, and is this much nearer.
const MUCH_MORE_SKIN: f32 = 2.0;
const MUCH_NEARER: f32 = 0.7;
/// With no arms to mark it, the chest is this far from the hips to the head.
const CHEST_SHARE: f32 = 0.6;
/// What has no name is a tail if it reaches this share of the figure's size behind the hips.
const MIN_TAIL: f32 = 0.04;

pub(super) struct Trunk {
    pub spine: Vec<JointId>,
    pub neck: Vec<JointId>,
    pub head: Option<JointId>,
    pub tail: Vec<JointId>,
}

/// Hangs each limb from the joint of the trunk that it grows from. 3ds Max hangs thighs from the spine and collar bones
/// from the neck, and many rigs hang every limb from one hub.
pub(super) fn attach_limbs(tree: &mut Tree, symmetry: &Symmetry, pairs: &mut [Pair]) {
    let is_trunk = |joint: JointId| symmetry.is_central[joint.index()] && tree.own(joint).area > 0.0;
    let mut moves = Vec::new();
    for pair in pairs.iter_mut().filter(|pair| matches!(pair.part, BodyPart::Leg | BodyPart::Arm)) {
        let (now, start) = (pair.attachment, pair.start(tree));
        let above = tree.ancestry(now).skip(1).find(|&above| is_trunk(above));
        let joints: Vec<_> = pair.roots.iter().flat_map(|&root| tree.subtree(root).into_iter().take(3)).collect();
        let shared = |trunk: JointId| joints.iter().map(|&joint| tree.skin.seam(joint, trunk).area).sum::<f32>();
        let away = |trunk: JointId| {
            tree.position(trunk)
                .distance(start)
                .min(tree.own(trunk).centre().map_or(f32::MAX, |centre| centre.distance(start)))
        };
        let richest = tree
            .order
            .iter()
            .copied()
            .filter(|&joint| is_trunk(joint) && !matches!(tree.label(joint).term, Some(Term::Tail | Term::Appendage)))
            .max_by(|&a, &b| shared(a).total_cmp(&shared(b)));
        let is_pelvis = |&above: &JointId| {
            let is_nearer = tree.position(above).distance(start) < MUCH_NEARER * tree.position(now).distance(start);
            pair.part == BodyPart::Leg
                && pair.named != Some(BodyPart::Arm)
                && !tree.label(now).is(Term::Hips)
                && is_nearer
                && tree.branches(above).count() < 3
        };
        let better = above.filter(|above| is_pelvis(above) || tree.label(now).is(Term::Neck));
        let better = better.or(richest.filter(|other| is_pelvis(other) && shared(*other) > shared(now)));
        let better = better.or(richest
            .filter(|&other| shared(other) > MUCH_MORE_SKIN * shared(now) && away(other) < MUCH_NEARER * away(now)));
        if let Some(better) = better.filter(|_| !tree.label(now).is_certain) {
            pair.attachment = better;
            moves.extend(
                pair.roots
                    .into_iter()
                    .filter(|root| tree.parents[root.index()] == Some(now))
                    .map(|root| (root, better)),
            );
        }
    }
    moves.into_iter().for_each(|(root, parent)| tree.reattach(root, parent));
    tree.measure();
}

/// From `start` along the central branch with most skin that `is_open`, and never back.
fn onward(
    tree: &Tree,
    symmetry: &Symmetry,
    start: JointId,
    taken: &[JointId],
    is_open: impl Fn(JointId, Vec3) -> bool,
) -> Vec<JointId> {
    let (mut path, mut is_taken) = (vec![start], vec![false; tree.parents.len()]);
    taken.iter().for_each(|joint| is_taken[joint.index()] = true);
    loop {
        let here = path[path.len() - 1];
        is_taken[here.index()] = true;
        let down = tree.branches(here).map(|child| (child, tree.share(child), tree.centre(child)));
        // What lies beyond the parent is all that is not below here.
        let rest = 1.0 - tree.share(here);
        let up = tree.parents[here.index()]
            .map(|parent| (parent, rest, (tree.centre(tree.root) - tree.centre(here) * tree.share(here)) / rest));
        let open = down.chain(up).filter(|&(next, _, centre)| {
            symmetry.is_central[next.index()] && !is_taken[next.index()] && (path.len() > 1 || is_open(next, centre))
        });
        let worth = |&(next, share, _): &(JointId, f32, Vec3)| {
            share * if tree.label(next).is(Term::Appendage) { 0.01 } else { 1.0 }
        };
        match open.max_by(|a, b| worth(a).total_cmp(&worth(b))) {
            Some((next, ..)) => path.push(next),
            None => return path.split_off(1),
        }
    }
}

impl Trunk {
    pub fn find(tree: &Tree, symmetry: &Symmetry, pairs: &[Pair], up: Vec3, forward: Vec3) -> Self {
        let of = |part: BodyPart| pairs.iter().filter(move |pair| pair.part == part);
        let by_lead = |a: &&Pair, b: &&Pair| a.start(tree).dot(forward).total_cmp(&b.start(tree).dot(forward));
        let named = |term: Term, is_certain: bool| {
            let fits = |&joint: &JointId| tree.label(joint).is(term) && tree.label(joint).is_certain >= is_certain;
            tree.order.iter().copied().find(|joint| fits(joint) && (is_certain || symmetry.is_central[joint.index()]))
        };
        let central = || tree.order.iter().copied().filter(|joint| symmetry.is_central[joint.index()]);
        let nearest_middle = || {
            central().min_by(|&a, &b| {
                tree.position(a)
                    .distance(tree.centre(tree.root))
                    .total_cmp(&tree.position(b).distance(tree.centre(tree.root)))
            })
        };
        let is_level = tree.whole().axes()[0].0.dot(up).abs() < std::f32::consts::FRAC_1_SQRT_2;
        let hips = of(BodyPart::Leg).min_by(by_lead).map(|pair| pair.attachment);
        let hips = named(Term::Hips, true)
            .or(hips)
            .or(named(Term::Hips, false))
            .or(nearest_middle().filter(|_| is_level))
            .unwrap_or(tree.root);
        let front = of(BodyPart::Arm)
            .max_by(by_lead)
            .or(of(BodyPart::Leg).max_by(by_lead).filter(|_| of(BodyPart::Leg).count() > 1))
            .or(of(BodyPart::Wing).max_by(by_lead));
        let chest = front.map_or(hips, |pair| pair.attachment);
        let mut spine = tree.path(hips, chest);

        let is_ahead = |next: JointId, centre: Vec3| {
            (centre - tree.position(hips)).dot(up + forward) > 0.0 && !tree.label(next).is(Term::Tail)
        };
        let beyond = onward(tree, symmetry, chest, &spine, is_ahead);
        let bulk = |joint: JointId| {
            let features = tree
                .branches(joint)
                .filter(|child| !beyond.contains(child))
                .map(|child| tree.below[child.index()].area);
            (tree.own(joint).area + features.sum::<f32>()) / tree.whole().area
        };
        // A long neck has more skin than its head, so a joint counts for more the further along it is.
        let worth = |at: usize| {
            bulk(beyond[at]) * if tree.branches(beyond[at]).count() > 1 { 3.0 } else { 1.0 } * (1 + at) as f32
        };
        let bulkiest = (0..beyond.len()).max_by(|&a, &b| worth(a).total_cmp(&worth(b))).map(|at| beyond[at]);
        let is_big =
            |&joint: &JointId| tree.share(joint) > MIN_HEAD_SHARE / 2.0 && !tree.label(joint).is(Term::Appendage);
        let by_name = named(Term::Head, true).or(named(Term::Head, false).filter(|&head| head != hips));
        // With no mesh, two joints beyond the chest are a neck and a head.
        let second = beyond.get(1).copied().filter(|_| tree.skin.is_bare && beyond.len() == 2);
        let head = by_name.or(second).or(bulkiest.filter(is_big));
        let mut neck = head.map_or(Vec::new(), |head| tree.path(chest, head));
        neck.retain(|joint| !spine.contains(joint) && Some(*joint) != head);
        spine.retain(|&joint| Some(joint) != head || joint == hips);
        // What is named for the spine is no neck, and with no limbs in front some of the way to the head is spine.
        let named_spine =
            neck.iter().take_while(|&&joint| tree.label(joint).is(Term::Spine) && front.is_none()).count();
        let unmarked =
            if front.is_none() || chest == hips { (neck.len() as f32 * CHEST_SHARE).ceil() as usize } else { 0 };
        spine.extend(
            neck.drain(
                ..named_spine
                    .max(unmarked)
                    .min(neck.iter().position(|&joint| tree.label(joint).is(Term::Neck)).unwrap_or(neck.len())),
            ),
        );

        let taken = [&spine[..], &neck, head.as_slice()].concat();
        let is_behind = |next: JointId, centre: Vec3| {
            (tree.position(hips) - centre).dot(forward) > MIN_TAIL * tree.size && !tree.label(next).is(Term::Appendage)
        };
        let start = named(Term::Tail, true)
            .or(central().find(|&joint| tree.label(joint).is(Term::Tail) && !taken.contains(&joint)));
        let tail = match start.filter(|&start| tree.ancestry(hips).all(|above| above != start)) {
            Some(start) => {
                let above: Vec<_> = tree.ancestry(start).collect();
                // Where the spine hangs from the chest, as a whale's does, its bones behind the hips are the tail's too.
                let is_spare = |joint: &JointId| !taken.contains(joint) && tree.label(*joint).is(Term::Spine);
                let mut root: Vec<_> = above.iter().skip(1).copied().take_while(is_spare).collect();
                root.reverse();
                [root, vec![start], onward(tree, symmetry, start, &above, |_, _| true)].concat()
            }
            None => onward(tree, symmetry, hips, &taken, is_behind),
        };
        Self { spine, neck, head, tail }
    }
}
