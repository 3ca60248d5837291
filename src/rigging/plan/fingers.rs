//! A hand's fingers, and which way its palm faces.

use glam::Vec3;

use super::hinges::Axes;
use super::tree::Tree;
use crate::body::{Finger, FingerName, Limb};
use crate::rigging::names::Term;
use crate::skeleton::JointId;

const FINGER_JOINTS: usize = 3;
/// A thumb ends at under this share of the longest finger's distance from the wrist, or points this many radians aside.
const THUMB_REACH: f32 = 0.8;
const THUMB_ANGLE: f32 = 0.4;
/// What hangs from a hand and is longer than this many times its arm is held.
const MAX_FINGER: f32 = 0.6;

/// Each run of joints from a fork below `hand` to a tip, and where it ends.
fn digits(tree: &Tree, hand: JointId, is_bare: bool, max_length: f32) -> Vec<(Vec<JointId>, Vec3)> {
    let is_flesh = |joint: JointId| {
        !tree.is_prop[joint.index()]
            && !matches!(tree.label(joint).term, Some(Term::Twist | Term::Appendage | Term::Hand))
    };
    let leaves = tree
        .subtree(hand)
        .into_iter()
        .skip(1)
        .filter(|&joint| is_flesh(joint) && tree.branches(joint).next().is_none());
    let digit = |leaf: JointId| {
        let is_own = |&joint: &JointId| joint == leaf || (joint != hand && tree.branches(joint).count() == 1);
        let mut joints: Vec<_> = tree.ancestry(leaf).take_while(is_own).collect();
        let before = tree.parents[leaf.index()].map_or(Vec3::ZERO, |parent| tree.position(parent));
        let onward = (tree.position(leaf) - before) * f32::from(joints.len() > 1) * 0.7;
        let mut tip = tree.position(leaf)
            + tree
                .own(leaf)
                .centre()
                .filter(|_| !is_bare)
                .map_or(onward, |centre| 2.0 * (centre - tree.position(leaf)));
        // With no skin to tell, a fourth joint is the tip, unless the first is a bone of the palm.
        let is_palm = joints
            .last()
            .is_some_and(|&first| tree.label(first).is(Term::Finger(None)) && !tree.label(leaf).is(Term::Finger(None)));
        if joints.len() > 1
            && (tree.label(leaf).is_tip || (is_bare && joints.len() > FINGER_JOINTS + usize::from(is_palm)))
        {
            tip = tree.position(joints.remove(0));
        }
        joints.truncate(FINGER_JOINTS);
        joints.reverse();
        (joints, tip)
    };
    leaves.map(digit).filter(|(joints, tip)| tip.distance(tree.position(joints[0])) < max_length).take(8).collect()
}

/// Sets an arm's fingers and palm.
pub(super) fn find(tree: &Tree, arm: &mut Limb, axes: Axes, is_bare: bool) {
    let (hand, wrist) = (arm.last(), tree.position(arm.last()));
    let length = tree.position(arm.bones[0]).distance(arm.tip);
    let mut digits = digits(tree, hand, is_bare, MAX_FINGER * length);
    let along = digits
        .iter()
        .map(|digit| digit.1 - wrist)
        .sum::<Vec3>()
        .try_normalize()
        .unwrap_or((arm.tip - wrist).normalize_or(-axes.up));
    let named = |digit: &(Vec<JointId>, Vec3)| {
        let labels = || digit.0.iter().map(|&joint| tree.label(joint));
        labels()
            .filter(|label| label.is_certain)
            .chain(labels())
            .find_map(|label| if let Some(Term::Finger(name)) = label.term { name } else { None })
    };
    let (reach, aside) = (
        |digit: &(Vec<JointId>, Vec3)| (digit.1 - wrist).dot(along),
        |digit: &(Vec<JointId>, Vec3)| (digit.1 - tree.position(digit.0[0])).angle_between(along),
    );
    let longest = digits.iter().map(reach).fold(0.0, f32::max);
    let knuckle = |digit: &(Vec<JointId>, Vec3)| (tree.position(digit.0[0]) - wrist).dot(along);
    let inmost = (0..digits.len()).min_by(|&a, &b| {
        (knuckle(&digits[a]) + reach(&digits[a])).total_cmp(&(knuckle(&digits[b]) + reach(&digits[b])))
    });
    let is_thumb = |&at: &usize| {
        digits.len() > 1
            && named(&digits[at]).is_none()
            && (digits.len() > 4 || reach(&digits[at]) < THUMB_REACH * longest || aside(&digits[at]) > THUMB_ANGLE)
    };
    let thumb = digits
        .iter()
        .position(|digit| named(digit) == Some(FingerName::Thumb))
        .or(inmost.filter(is_thumb))
        .map(|at| digits.remove(at));

    // A hand with no thumb is taken to have it in front.
    let count = digits.len();
    let middle = digits.iter().map(|digit| tree.position(digit.0[0])).sum::<Vec3>() / count.max(1) as f32;
    let to_thumb = thumb.as_ref().map(|thumb| thumb.1 - if count > 0 { middle } else { wrist });
    let to_thumb = to_thumb.and_then(|to| to.reject_from_normalized(along).try_normalize()).unwrap_or(
        (axes.forward + axes.up * along.dot(axes.forward).max(0.0)).reject_from_normalized(along).normalize_or(axes.up),
    );
    digits.sort_by(|a, b| {
        named(a).zip(named(b)).map_or_else(
            || tree.position(b.0[0]).dot(to_thumb).total_cmp(&tree.position(a.0[0]).dot(to_thumb)),
            |(a, b)| a.cmp(&b),
        )
    });
    let knuckles =
        digits.first().zip(digits.last()).map(|(first, last)| tree.position(first.0[0]) - tree.position(last.0[0]));
    let across = knuckles
        .and_then(|line| line.reject_from_normalized(along).try_normalize())
        .filter(|line| line.dot(to_thumb) > 0.0)
        .unwrap_or(to_thumb);
    arm.palm = along.cross(across) * arm.side.sign();

    use FingerName::{Index, Little, Middle, Ring, Thumb};
    let usual = [&[Middle][..], &[Index, Ring], &[Index, Middle, Little], &[Index, Middle, Ring, Little]]
        [count.clamp(1, 4) - 1];
    let are_named = digits.windows(2).all(|pair| named(&pair[0]).is_some() && named(&pair[0]) < named(&pair[1]));
    let finger = |name, (joints, tip)| Finger { name, joints, tip };
    let others = digits
        .iter()
        .zip(usual)
        .map(|(digit, &usual)| finger(named(digit).filter(|_| are_named).unwrap_or(usual), digit.clone()));
    arm.fingers = thumb.map(|thumb| finger(Thumb, thumb)).into_iter().chain(others).collect();
}
