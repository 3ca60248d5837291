//! Which end of the figure is its front. Each clue has a vote, from −1 to 1, times its worth.

use glam::Vec3;

use super::branches::Pair;
use super::symmetry::Symmetry;
use super::tree::Tree;
use crate::body::{BodyPart, Limb};
use crate::rigging::names::Term;
use crate::skeleton::JointId;

const NAMED_HEAD: f32 = 4.0;
const ARMS_AHEAD: f32 = 3.0;
const NAMED_FACE: f32 = 2.0;
const NAMED_TAIL: f32 = 2.0;
/// A blob's bones may be named for its front and its back.
const NAMED_ENDS: f32 = 2.0;
const TOES: f32 = 2.0;
/// Some artists name the sides as they see them.
const NAMED_SIDES: f32 = 1.5;
/// On four legs, the end with the head is the higher, the bulkier, and has the ears.
const ANIMAL_END: f32 = 0.7;
/// On a figure that is lower than this share of its size, the end that reaches further is the tail.
const LIZARD_HEIGHT: f32 = 0.25;
const LONG_TAIL: f32 = 2.5;
const KNEES: f32 = 0.7;
/// An insect or a spider has its abdomen behind its legs.
const ABDOMEN: f32 = 1.5;
/// glTF figures are meant to face +Z.
const CONVENTION: f32 = 0.8;
const CERTAIN: f32 = 1000.0;
/// A sum under this is in doubt.
pub(super) const MIN_MARGIN: f32 = 1.0;

// An offset of this share of the figure's size is a full vote.
const FAR_AHEAD: f32 = 0.25;
const JUST_AHEAD: f32 = 0.02;

/// Above 0 if the figure faces along `ahead`, which is square to the mirror's normal and to `up`.
pub(super) fn vote(tree: &Tree, symmetry: &Symmetry, pairs: &[Pair], legs: &[Limb], [up, ahead]: [Vec3; 2]) -> f32 {
    let lead = |offset: Vec3, full: f32| (offset.dot(ahead) / (full * tree.size)).clamp(-1.0, 1.0);
    let named = |term: Term| tree.order.iter().copied().filter(move |&joint| tree.label(joint).is(term));
    let of = |part: BodyPart| pairs.iter().filter(move |pair| pair.part == part);
    let mean = |votes: &mut dyn Iterator<Item = f32>| {
        let (sum, count) = votes.fold((0.0, 0.0f32), |(sum, count), vote| (sum + vote, count + 1.0));
        sum / count.max(1.0)
    };
    let stance: Vec<_> = of(BodyPart::Leg).map(|pair| pair.start(tree)).collect();
    let middle =
        if stance.is_empty() { tree.centre(tree.root) } else { stance.iter().sum::<Vec3>() / stance.len() as f32 };
    let (head, left) = (named(Term::Head).next(), up.cross(ahead));

    let side = |&joint: &JointId| {
        let label = tree.label(joint);
        let worth = if label.is_certain { CERTAIN } else { NAMED_SIDES };
        Some(worth * label.side?.sign() * (tree.centre(joint) - tree.centre(symmetry.twin(joint))).dot(left).signum())
            .filter(|_| symmetry.twin(joint) != joint)
    };
    let mut sum = CONVENTION * ahead.z + mean(&mut tree.order.iter().filter_map(side));
    sum += head.map_or(0.0, |head| {
        NAMED_HEAD * lead(tree.own(head).centre().unwrap_or(tree.position(head)) - middle, FAR_AHEAD)
    });
    let end = |&joint: &JointId| {
        let sign = [("front", 1.0), ("back", -1.0)].into_iter().find(|end| end.0 == tree.label(joint).stem)?.1;
        Some(sign * lead(tree.centre(joint) - tree.centre(tree.root), FAR_AHEAD / 2.0)).filter(|_| legs.is_empty())
    };
    sum += NAMED_ENDS * mean(&mut tree.order.iter().filter_map(end));
    sum -= NAMED_TAIL * mean(&mut named(Term::Tail).map(|joint| lead(tree.centre(joint) - middle, FAR_AHEAD)));
    let face = |joint: JointId| Some(lead(tree.centre(joint) - tree.position(head?), JUST_AHEAD));
    sum += NAMED_FACE * mean(&mut named(Term::Face).filter_map(face));
    sum += ARMS_AHEAD
        * mean(&mut of(BodyPart::Arm).chain(of(BodyPart::Wing)).map(|pair| lead(pair.start(tree) - middle, FAR_AHEAD)));

    let upright = || legs.iter().filter(|leg| !leg.is_sprawling);
    let toes = |leg: &Limb| {
        let (skin, ankle) = (&tree.below[leg.last().index()], tree.position(leg.last()));
        let sole = -skin.furthest(-up) + (tree.position(leg.bones[0]).dot(up) + skin.furthest(-up)) / 5.0;
        let along = skin.points().filter(|point| point.dot(up) < sole).map(|point| (point - ankle).dot(ahead));
        lead(ahead * along.clone().fold(0.0, f32::max).midpoint(along.fold(0.0, f32::min)), JUST_AHEAD)
    };
    sum += TOES * mean(&mut upright().map(toes)) * if legs.len() > 2 { 0.5 } else { 1.0 };
    if let [leg, _] = legs
        && let [hip, knee, ..] = leg.bones[..]
    {
        let ankle = leg.joints().nth(2).map_or(leg.tip, |joint| tree.position(joint));
        sum += KNEES * lead(tree.position(knee) - tree.position(hip).midpoint(ankle), JUST_AHEAD);
    }
    if stance.len() > 2 {
        let central =
            tree.order.iter().filter(|joint| symmetry.is_central[joint.index()]).map(|&joint| tree.own(joint));
        let (moment, area) = central.fold((Vec3::ZERO, f32::MIN_POSITIVE), |(moment, area), patch| {
            (moment + (patch.centre().unwrap_or(middle) - middle) * patch.area, area + patch.area)
        });
        sum -= ABDOMEN * lead(moment / area, FAR_AHEAD / 4.0);
    }
    if let [a, b] = stance[..] {
        let (half, central) =
            ((a - b).dot(ahead).abs() / 2.0, || tree.order.iter().filter(|joint| symmetry.is_central[joint.index()]));
        let end = |sign: f32| {
            let beyond = central()
                .map(|&joint| tree.own(joint))
                .filter(|patch| patch.centre().is_some_and(|centre| sign * (centre - middle).dot(ahead) > 1.2 * half));
            beyond.fold((0.0, middle.dot(up)), |(area, top), patch| {
                (area + patch.area, f32::max(top, patch.furthest(up)))
            })
        };
        let (front, back) = (end(1.0), end(-1.0));
        // A lizard's tail is far longer than its head and neck, and has as much skin.
        let overhang = |sign: f32| tree.whole().furthest(sign * ahead) - sign * middle.dot(ahead);
        let is_low = tree.whole().furthest(up) + tree.whole().furthest(-up) < LIZARD_HEIGHT * tree.size;
        sum -= LONG_TAIL * lead(ahead * (overhang(1.0) - overhang(-1.0)), FAR_AHEAD / 2.0) * f32::from(is_low);
        let ears = mean(&mut of(BodyPart::Appendage).map(|pair| lead(pair.start(tree) - middle, FAR_AHEAD)));
        sum += ANIMAL_END
            * (2.0 * (front.0 - back.0) / (front.0 + back.0).max(f32::MIN_POSITIVE)
                + lead(ahead * (front.1 - back.1), FAR_AHEAD / 2.0)
                + ears);
    }
    sum
}
