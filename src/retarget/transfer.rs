//! One pose of the source as a pose of the target, before anything is planted.
//!
//! Each joint takes its match's rotation from the reference pose, so neither rig's own axes matter. On people the bones
//! of limbs then point exactly as the source's do, and bend in the same plane, which takes up the difference between a T
//! pose and an A pose. Animals' legs differ too much for that, and reach for where the source's feet are.

use glam::{Quat, Vec3};

use super::grip::keep_hands_together;
use super::mapping::Mapping;
use crate::body::{Arm, FingerName, Hock, Limb, LimbChain, Posture, Rig};
use crate::math::frame;
use crate::skeleton::JointId;

/// In radians. Some rigs swing a stub of a collar bone with the arm, which would cave in a real shoulder.
const MAX_SHRUG: f32 = 0.35;
/// A limb of one bone points this far from the source's upper bone toward its hand or foot.
const TOWARD_THE_END: f32 = 0.35;
/// Twist bones, and a forearm with none, take this share of the hand's roll at most.
const ROLL_SHARE: f32 = 0.65;

/// What one joint of the target follows.
#[derive(Debug, Clone, Copy)]
struct Link {
    joint: JointId,
    source: JointId,
    /// Lays it in the target's reference pose as its match lies in the source's.
    fix: Quat,
    /// For a collar bone or a hip bone, the joint of the source's trunk that it stays near.
    trunk: Option<JointId>,
}

pub(super) struct Transfer<'a> {
    pub source: &'a Rig,
    pub target: &'a Rig,
    pub mapping: &'a Mapping,
    links: Vec<Link>,
    /// From the source's model space to the target's.
    pub rotation: Quat,
    /// The target's metres in one of the source's.
    pub scale: f32,
}

fn bone_frame(limb: &LimbChain, at: usize) -> Quat {
    frame(limb.bone(at), limb.hinges[at.saturating_sub(1)])
}

/// Along the fingers, and out of the palm.
fn hand_frame(rig: &Rig, arm: &Limb, chain: &LimbChain) -> Option<Quat> {
    let knuckles = || {
        arm.fingers
            .iter()
            .filter(|finger| finger.name != FingerName::Thumb)
            .map(|finger| rig.points[finger.joints[0].index()])
    };
    let along = (knuckles().sum::<Vec3>() / knuckles().count() as f32 - chain.bottom()).try_normalize()?;
    (arm.fingers.len() > 2).then(|| frame(along, rig.direction(arm.palm)))
}

/// `rotation`, and then the least that points `bone` along `wanted`.
fn pointed(rotation: Quat, bone: Vec3, wanted: Vec3) -> Quat {
    let directions = (rotation * bone).try_normalize().zip(wanted.try_normalize());
    directions.map_or(rotation, |(now, wanted)| (Quat::from_rotation_arc(now, wanted) * rotation).normalize())
}

impl<'a> Transfer<'a> {
    pub fn new(source: &'a Rig, target: &'a Rig, mapping: &'a Mapping) -> Self {
        let hind = |rig: &'a Rig| rig.legs.last().map(|leg| (leg.length, leg.top().y));
        let scale = match hind(source).zip(hind(target)) {
            Some((theirs, ours))
                if source.plan.is_upright
                    && target.plan.is_upright
                    && [source, target].iter().all(|rig| rig.legs[0].end.is_some()) =>
            {
                ours.0 / theirs.0
            }
            Some((theirs, ours)) => ours.1 / theirs.1,
            None => target.size() / source.size(),
        };
        let rotation = target.plan.facing * source.plan.facing.conjugate();
        let mut made = Self {
            source,
            target,
            mapping,
            links: Vec::new(),
            rotation,
            scale: if scale.is_normal() { scale.abs() } else { 1.0 },
        };
        let mut fixes = vec![None; target.points.len()];
        made.limbs().filter(|limb| limb.is_pointed).for_each(|limb| limb.fix(source, target, &mut fixes));
        let mut inherited = vec![Quat::IDENTITY; fixes.len()];
        for &joint in &target.plan.order {
            let above = target.plan.parents[joint.index()].map_or(Quat::IDENTITY, |parent| inherited[parent.index()]);
            inherited[joint.index()] = fixes[joint.index()].unwrap_or(above);
            let Some(other) = mapping.sources[joint.index()] else { continue };
            let trunk = source.plan.limbs().find(|limb| limb.girdle.contains(&other)).map(|limb| limb.attachment);
            made.links.push(Link { joint, source: other, fix: inherited[joint.index()], trunk });
        }
        made
    }

    /// The legs and then the arms that follow one of the source's.
    pub fn limbs(&self) -> impl Iterator<Item = Matched<'a>> + use<'a> {
        let Self { source, target, mapping, .. } = *self;
        let matched = move |is_leg: bool, at: usize, like: usize| {
            let of = |rig: &'a Rig, at: usize| {
                if is_leg {
                    (&rig.plan.legs[at], &rig.legs[at].chain)
                } else {
                    (&rig.plan.arms[at], &rig.arms[at].chain)
                }
            };
            let (theirs, ours) = (of(source, like), of(target, at));
            let is_alike = !is_leg
                || (source.plan.is_upright
                    && target.plan.is_upright
                    && ours.1.bones.len() <= theirs.1.bones.len()
                    && theirs.1.bones.len() < 3);
            Matched {
                theirs,
                ours,
                is_leg,
                is_pointed: is_alike,
                is_corrected: ours.0.joints().any(|joint| mapping.corrected.contains(&joint)),
            }
        };
        let of_kind = move |likes: &'a [Option<usize>], is_leg: bool| {
            likes.iter().enumerate().filter_map(move |(at, like)| Some(matched(is_leg, at, (*like)?)))
        };
        of_kind(&mapping.legs, true).chain(of_kind(&mapping.arms, false))
    }

    /// A level offset of the source's from its home, and a height above its floor, as the target's position.
    pub fn carry(&self, position: Vec3) -> Vec3 {
        self.target.home + self.rotation * (position - self.source.home) * self.scale
    }

    /// Returns where the pelvis is.
    pub fn pose(&self, theirs: &Posture, ours: &mut Posture) -> Vec3 {
        let (source, target) = (self.source, self.target);
        ours.reset();
        ours.set(target.plan.order[0], self.rotation * theirs.rotation(source.plan.hips()));
        for link in &self.links {
            let own = theirs.rotation(link.source);
            ours.set(
                link.joint,
                self.rotation
                    * link.trunk.map_or(own, |trunk| theirs.rotation(trunk).rotate_towards(own, MAX_SHRUG))
                    * link.fix,
            );
        }
        // What is above the ankles scales with the legs. The feet are as thick as they are.
        let standing =
            |rig: &Rig| match rig.legs.last().filter(|_| self.limbs().any(|limb| limb.is_leg && limb.is_pointed)) {
                Some(leg) => leg.bottom().y + leg.reach,
                None => rig.pelvis.y,
            };
        let pelvis = self.carry(theirs.pelvis(source)) + Vec3::Y * (standing(target) - standing(source) * self.scale);
        ours.solve(target, pelvis);
        for limb in self.limbs().filter(|limb| !limb.is_corrected) {
            let (from, to) = (limb.theirs.1, limb.ours.1);
            let points = |at: usize| {
                from.bones.get(at).map_or_else(|| theirs.bottom(source, from), |&bone| theirs.position(bone))
            };
            let (top, bottom) = (points(0), points(from.bones.len()));
            if !limb.is_pointed {
                let above = [theirs.rotation(limb.theirs.0.attachment), ours.rotation(limb.ours.0.attachment)];
                let moved =
                    above[0].conjugate() * (bottom - theirs.point(source, limb.theirs.0.attachment, from.bottom()));
                let ankle = ours.point(
                    target,
                    limb.ours.0.attachment,
                    to.bottom() + moved * (to.length / from.length).min(self.scale),
                );
                let swivel = Quat::from_rotation_arc(
                    (above[1] * (to.bottom() - to.top())).normalize_or(Vec3::NEG_Y),
                    (ankle - ours.position(to.bones[0])).normalize_or(Vec3::NEG_Y),
                );
                ours.slide(to.bones[0], theirs.slide_of(from.bones[0]) * to.length / from.length);
                ours.reach(target, to, ankle, swivel * above[1] * to.hinges[0], Hock::FREE);
            } else if to.bones.len() == 1 {
                let along =
                    (points(1) - top).normalize_or_zero().lerp((bottom - top).normalize_or_zero(), TOWARD_THE_END);
                ours.set(to.bones[0], pointed(ours.rotation(to.bones[0]), to.bone(0), self.rotation * along));
            } else {
                for (at, &bone) in to.bones.iter().enumerate() {
                    let span = if from.bones.len() == 1 { bottom - top } else { points(at + 1) - points(at) };
                    ours.set(bone, pointed(ours.rotation(bone), to.bone(at), self.rotation * span));
                }
            }
        }
        ours.solve(target, pelvis);
        let mut arms = self.limbs().filter(|arm| !arm.is_leg && !arm.is_corrected && arm.ours.1.bones.len() > 1);
        if let Some(arms) = arms.next().zip(arms.next()).map(<[Matched; 2]>::from) {
            let (from, to) = (arms.map(|arm| arm.theirs.1), arms.map(|arm| arm.ours.1));
            keep_hands_together((source, from, theirs), (target, to, ours), self.rotation);
        }
        ours.solve(target, pelvis);
        let is_automatic = |arm: &&Arm| arm.bones.iter().all(|bone| !self.mapping.corrected.contains(bone));
        target.arms.iter().filter(is_automatic).for_each(|arm| ours.share_roll(target, arm, ROLL_SHARE));
        target.legs.iter().for_each(|leg| ours.share_roll(target, leg, 0.0));
        ours.solve(target, pelvis);
        pelvis
    }
}

/// A limb of the target, and the source's that it follows.
#[derive(Clone, Copy)]
pub(super) struct Matched<'a> {
    pub theirs: (&'a Limb, &'a LimbChain),
    pub ours: (&'a Limb, &'a LimbChain),
    pub is_leg: bool,
    /// Whether its bones point as the source's do.
    pub is_pointed: bool,
    pub is_corrected: bool,
}

impl Matched<'_> {
    /// Sets the fix of each of its joints that does not take its parent's.
    fn fix(&self, source: &Rig, target: &Rig, fixes: &mut [Option<Quat>]) {
        let ((their_limb, from), (limb, to)) = (self.theirs, self.ours);
        for (at, bone) in to.bones.iter().enumerate() {
            fixes[bone.index()] = Some(bone_frame(from, at.min(from.bones.len() - 1)) * bone_frame(to, at).conjugate());
        }
        // A foot is flat in both reference poses.
        let hands = hand_frame(source, their_limb, from)
            .zip(hand_frame(target, limb, to))
            .map(|(theirs, ours)| theirs * ours.conjugate());
        let end =
            if self.is_leg { Some(Quat::IDENTITY) } else { hands.or(fixes[to.bones[to.bones.len() - 1].index()]) };
        limb.end.into_iter().for_each(|joint| fixes[joint.index()] = end);
        // Fingers may be curled in one reference pose, and straight in the other.
        let bone = |rig: &Rig, finger: &crate::body::Finger, at: usize| {
            let next = finger.joints.get(at + 1).map_or(rig.point(finger.tip), |next| rig.points[next.index()]);
            next - rig.points[finger.joints[at].index()]
        };
        for own in limb.fingers.iter().filter(|finger| finger.name != FingerName::Thumb) {
            let (like, mut fix) =
                (their_limb.fingers.iter().find(|other| other.name == own.name), end.unwrap_or_default());
            for (at, like) in like.into_iter().flat_map(|like| {
                (0..own.joints.len().min(like.joints.len()).saturating_sub(1)).map(move |at| (at, like))
            }) {
                fix = pointed(fix, bone(target, own, at), bone(source, like, at));
                fixes[own.joints[at].index()] = Some(fix);
            }
        }
    }
}
