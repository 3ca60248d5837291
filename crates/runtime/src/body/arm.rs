//! An arm's measurements, in figure space.

use std::ops::Deref;

use glam::{Quat, Vec3};

use super::anatomy::Anatomy;
use super::chain::LimbChain;
use super::plan::{BodyPart, FingerName, Limb};
use super::survey::{Held, Prop};
use crate::math::{angle_about, frame};
use crate::skeleton::JointId;

// A hanging arm stands out from the body by so much at least and at most.
const MIN_SPREAD_RAD: f32 = 0.1;
const MAX_SPREAD_RAD: f32 = 1.0;
/// It need not clear the skin above this share of its length from the shoulder.
const ARMPIT: f32 = 0.4;
/// The fingertips are about this many arm lengths from the shoulder.
const FINGERTIPS: f32 = 1.2;
/// For each joint of a finger, and of a thumb, from the knuckle outward: its flexion in a fist.
const FINGER_FIST_RAD: [f32; 3] = [1.4, 1.6, 1.0];
const THUMB_FIST_RAD: [f32; 3] = [-0.4, 0.55, 0.6];
/// With no joint for the hand, a finger's first bone is part of the palm.
const HANDLESS_FIST_RAD: [f32; 3] = [0.25, 1.3, 1.3];
/// A thumb closes toward a point this many lengths of a finger off the palm, from that finger's knuckle. Its first joint turns
/// by the angle to there as well.
const FIST_DEPTH: f32 = 0.45;

/// One joint of a finger.
#[derive(Debug, Clone, Copy)]
pub struct Knuckle {
    pub joint: JointId,
    pub finger: FingerName,
    /// The rotation vector that takes it from straight to a fist.
    pub fist: Vec3,
    /// The share of that which it has in the reference pose.
    pub modelled: f32,
}

#[derive(Debug, Clone)]
pub struct Arm {
    pub chain: LimbChain,
    /// Takes the upper arm from the reference pose to where angles start from: hanging, if the figure is upright.
    pub hanging: Quat,
    /// The same for the forearm, whatever the figure. Angles of the wrist are counted in this frame.
    pub forearm_hanging: Quat,
    /// Radians by which it must stand out from hanging, to clear the body.
    pub spread: f32,
    /// Lines the hand up with the forearm, with the palm toward the thigh.
    pub wrist: Quat,
    /// Lays the hand palm down, with its fingers along +Z.
    pub flat: Quat,
    /// The wrist's height then.
    pub palm_depth: f32,
    /// From the wrist to the middle of the hand.
    pub palm: Vec3,
    /// About how thick the forearm is, from its middle.
    pub radius: f32,
    pub knuckles: Vec<Knuckle>,
    pub prop: Prop,
    /// A unit vector along what it holds, or would hold, and that prop's length.
    pub prop_axis: Vec3,
    pub prop_length: f32,
}

impl Deref for Arm {
    type Target = LimbChain;

    fn deref(&self) -> &LimbChain {
        &self.chain
    }
}

fn knuckles(anatomy: &Anatomy, limb: &Limb) -> Vec<Knuckle> {
    let (palm, mut found) = (anatomy.direction(limb.palm), Vec::new());
    let gripped = limb.fingers.iter().filter(|finger| finger.name != FingerName::Thumb).take(2).last().map(|finger| {
        let knuckle = anatomy.points[finger.joints[0].index()];
        knuckle + palm * FIST_DEPTH * knuckle.distance(anatomy.point(finger.tip))
    });
    for finger in &limb.fingers {
        let points: Vec<_> = finger
            .joints
            .iter()
            .map(|joint| anatomy.points[joint.index()])
            .chain([anatomy.point(finger.tip)])
            .collect();
        let (mut axis, mut fist) = ((points[1] - points[0]).cross(palm).normalize_or_zero(), FINGER_FIST_RAD);
        if limb.end.is_none() {
            fist = HANDLESS_FIST_RAD;
        }
        if let Some(gripped) = gripped.filter(|_| finger.name == FingerName::Thumb) {
            let (along, toward) = (points[points.len() - 1] - points[0], gripped - points[0]);
            (axis, fist) = (along.cross(toward).normalize_or_zero(), THUMB_FIST_RAD);
            fist[0] = (fist[0] + along.angle_between(toward)).max(THUMB_FIST_RAD[1] / 2.0);
        }
        for ((at, &joint), flexion) in finger.joints.iter().enumerate().zip(fist) {
            let (before, own) = (points[at.max(1)] - points[at.max(1) - 1], points[at + 1] - points[at]);
            let modelled = if axis == Vec3::ZERO { 0.0 } else { angle_about(before, own, axis) / flexion };
            found.push(Knuckle { joint, finger: finger.name, fist: axis * flexion, modelled: modelled.max(0.0) });
        }
    }
    found
}

/// Radians by which a hanging arm of this `radius` must stand out to clear the trunk and the legs.
fn needed_spread(anatomy: &Anatomy, chain: &LimbChain, radius: f32) -> f32 {
    let flanks = anatomy.segments.iter().filter(|segment| matches!(segment.part, BodyPart::Trunk | BodyPart::Leg));
    let offsets = flanks.flat_map(|segment| &segment.hull).map(|point| point.position - chain.top());
    let beside = offsets.filter(|offset| (ARMPIT..FINGERTIPS).contains(&(-offset.y / chain.length)));
    let needed = beside.map(|offset| (chain.side * offset.x + radius).atan2(-offset.y)).fold(MIN_SPREAD_RAD, f32::max);
    let modelled = (chain.side * chain.bone(0).x).atan2(-chain.bone(0).y);
    needed.min(MAX_SPREAD_RAD).min(modelled.max(MIN_SPREAD_RAD))
}

impl Arm {
    pub(super) fn new(anatomy: &Anatomy, limb: &Limb, chain: LimbChain, held: Held) -> Self {
        let (last, palm, is_upright) = (chain.last_bone(), anatomy.direction(limb.palm), anatomy.plan.is_upright);
        let forearm = chain.bone(chain.bones.len() - 1).normalize_or(Vec3::X);
        let offsets = anatomy.hull(last).iter().map(|point| point.position - anatomy.points[last.index()]);
        let radius = offsets.map(|offset| offset.reject_from_normalized(forearm).length()).sum::<f32>()
            / anatomy.hull(last).len().max(1) as f32;
        let hand = (anatomy.point(limb.tip) - chain.bottom()) * f32::from(limb.end.is_some());
        let fingers = hand.normalize_or(forearm);
        let flat = frame(Vec3::Z, Vec3::NEG_Y) * frame(fingers, palm).conjugate();
        let hang = |bone: Vec3| frame(Vec3::NEG_Y, Vec3::NEG_X) * frame(bone, chain.hinges[0]).conjugate();
        let depth = |end| anatomy.hull(end).iter().map(|point| -(flat * (point.position - chain.bottom())).y);
        let has_palm = is_upright && !limb.fingers.is_empty();
        let inward = chain.hinges[0] * chain.side;
        let thumb = fingers.cross(if has_palm { palm } else { inward }) * -chain.side;
        Self {
            hanging: if is_upright { hang(chain.bone(0)) } else { Quat::IDENTITY },
            forearm_hanging: hang(forearm),
            spread: if is_upright { needed_spread(anatomy, &chain, radius) } else { 0.0 },
            wrist: if has_palm { frame(forearm, inward) * frame(forearm, palm).conjugate() } else { Quat::IDENTITY },
            palm_depth: limb.end.map_or(radius, |end| depth(end).fold(0.0, f32::max)),
            palm: hand / 2.0,
            knuckles: knuckles(anatomy, limb),
            prop: held.prop,
            prop_axis: held.axis.unwrap_or(thumb.normalize_or(Vec3::Z)),
            prop_length: held.length,
            flat,
            radius,
            chain,
        }
    }

    pub fn is_holding(&self) -> bool {
        self.prop != Prop::Nothing
    }
}
