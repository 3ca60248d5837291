//! How far each part of a body plan usually turns. Angles are in degrees from the reference pose.

use glam::{Quat, Vec3};

use crate::body::{BodyPart, Limb};
use crate::math::geometry::principal_axes;
use crate::math::{Angles, Axis};
use crate::ragdoll::RagdollBodies;
use crate::skeleton::{JointId, Limits, Skeleton, frame_with_x, level_frame};

/// Each is the swing and the twist either way.
const GIRDLE: [f32; 2] = [15.0, 8.0];
const EXTREMITY: [f32; 2] = [35.0, 20.0];
const NECK_OR_TAIL: [f32; 2] = [32.0, 30.0];
const LIMBLESS_CHAIN: [f32; 2] = [35.0, 12.0];
const LOOSE_LIMB: [f32; 2] = [60.0, 30.0];
/// A spine of many short bones bends no more in all than one of few long ones: a bone swings by this for each figure
/// length, within the next two. It twists by the last.
const SPINE_SWING: f32 = 250.0;
const SPINE_SWINGS: [f32; 2] = [12.0, 28.0];
const SPINE_TWIST: f32 = 14.0;
/// A person's hip: inward and outward, back and forward, and its twist.
const HIP: Limits = Limits::new([-15.0, 45.0], [-25.0, 100.0], [-30.0, 30.0]);
/// An animal's. A leg whose top is lower than the first share of the height swings further, by the second at the third,
/// to let the belly down. A long one would drag the flank out of shape.
const ANIMAL_HIP: Limits = Limits::new([-15.0, 35.0], [-45.0, 45.0], [-20.0, 20.0]);
const STUMPY: [f32; 3] = [0.4, 30.0, 0.25];
/// One that cannot fold lies right out.
const PEG_SPLAY: f32 = 88.0;
/// A shoulder lifts the arm this far from hanging, swings it back and forward, and twists it.
const SHOULDER_LIFT: f32 = 150.0;
const SHOULDER: Limits = Limits::new([-10.0, 20.0], [-45.0, 95.0], [-55.0, 55.0]);
/// A hinge folds until its bones are this far from straight, and has this play to the side. A knee and an elbow twist.
const FOLD: f32 = 140.0;
const HINGE_PLAY: f32 = 3.0;
/// The pull of the thigh stops a limp person's knee this far from straight. Folded further, the body would come to rest
/// on its own heels, or face down with a shin in the air.
const LIMP_KNEE: f32 = 85.0;
const HINGE_TWISTS: [f32; 2] = [8.0, 25.0];
/// Clips that bend a joint by this much about one axis, with under the second share of that about any other, show its hinge.
const TELLING_BEND: f32 = 12.0;
const MAX_STRAY_BEND: f32 = 0.4;
/// How far clips may widen the trunk's limits, a limb's and a hinge's.
const TRUNK_ROOM: [f32; 3] = [15.0, 15.0, 10.0];
const LIMB_ROOM: [f32; 3] = [35.0, 35.0, 20.0];
const HINGE_ROOM: [f32; 3] = [6.0, 8.0, 15.0];
/// A bone shorter than this share of the figure's size has no direction of its own.
const MIN_BONE: f32 = 0.02;

/// A joint's limits, counted from rest, their frame if it is not the usual one, and how far clips may widen them.
pub(super) struct Range {
    pub limits: Limits,
    pub frame: Option<Quat>,
    pub room: [f32; 3],
}

fn even([swing, twist]: [f32; 2]) -> Limits {
    Limits::new([-swing, swing], [-swing, swing], [-twist, twist])
}

/// In the reference pose, from one of a limb's bones to the next or to its end.
fn bone_of(ragdoll: &RagdollBodies, limb: &Limb, at: usize) -> Vec3 {
    let pivot = |joint: JointId| ragdoll.plan.pivots[joint.index()];
    (limb.joints().nth(at + 1).map_or(limb.tip, pivot) - pivot(limb.bones[at])).normalize_or(Vec3::NEG_Y)
}

/// `turns` are the joint's rotations from rest in the clips, in model space.
pub(super) fn range_of(skeleton: &Skeleton, ragdoll: &RagdollBodies, body: usize, turns: &[Quat]) -> Range {
    let (own, plan) = (&ragdoll.bodies[body], &*ragdoll.plan);
    let (joint, to_reference) = (own.joint, skeleton.turn(&plan.reference_model, own.joint));
    let [left, forward] = [Vec3::X, Vec3::Z].map(|axis| plan.facing * axis);
    let in_limb = plan
        .legs
        .iter()
        .chain(&plan.arms)
        .find_map(|limb| Some((limb, limb.bones.iter().position(|&bone| bone == joint)?)));
    let is_leg = plan.part(joint) == BodyPart::Leg;

    // The limits around the reference pose, the frame there, and the room.
    let (limits, frame, room) = match in_limb.filter(|_| skeleton[joint].frame.is_none()) {
        Some((limb, 0)) if !limb.is_sprawling => {
            let (bone, outward) = (bone_of(ragdoll, limb, 0), left * limb.side.sign());
            // With this frame a positive vertical angle swings the bone forward.
            let frame = frame_with_x(
                bone,
                bone.cross(forward + Vec3::Y * bone.dot(forward).max(0.0).powi(4)).normalize_or(-left),
            );
            let raised = bone.angle_between(Vec3::NEG_Y).to_degrees();
            let (mut limits, lifting) = match (is_leg, plan.is_upright) {
                (true, true) => (HIP, outward),
                (true, false) => {
                    let height = (own.pivot.y - ragdoll.dimensions.figure.min.y) / ragdoll.dimensions.figure.extent().y;
                    let more = STUMPY[1] * ((STUMPY[0] - height) / (STUMPY[0] - STUMPY[2])).clamp(0.0, 1.0);
                    let (splay, stride) = (ANIMAL_HIP.horizontal, ANIMAL_HIP.vertical[1] + more);
                    let widest = if limb.bones.len() == 1 { PEG_SPLAY } else { splay[1] + more };
                    (Limits::new([splay[0], widest], [-stride, stride], ANIMAL_HIP.twist), outward)
                }
                (false, _) => {
                    let lift = [
                        (-raised).min(SHOULDER.horizontal[0]),
                        (SHOULDER_LIFT - raised).clamp(SHOULDER.horizontal[1], HIP.vertical[1]),
                    ];
                    (Limits { horizontal: lift, ..SHOULDER }, Vec3::Y + outward / 3.0)
                }
            };
            if (frame * Vec3::X).dot(lifting) < 0.0 {
                limits.horizontal = [-limits.horizontal[1], -limits.horizontal[0]];
            }
            (limits, Some(frame), LIMB_ROOM)
        }
        Some((limb, at @ 1..)) => {
            let (upper, bone) = (bone_of(ragdoll, limb, at - 1), bone_of(ragdoll, limb, at));
            let parent_turn = skeleton.turn(&plan.reference_model, limb.bones[at - 1]);
            // A person's knees follow the figure, whatever a clip does with them.
            let keyed = hinge_in_clips(parent_turn.conjugate() * upper, to_reference.conjugate() * bone, turns)
                .filter(|_| !(is_leg && plan.is_upright));
            let frame = frame_with_x(bone, keyed.map_or(limb.hinges[at - 1], |axis| parent_turn * axis));
            let (bent, twist) = (
                upper.cross(bone).dot(frame * Vec3::X).atan2(upper.dot(bone)).to_degrees(),
                HINGE_TWISTS[usize::from(!is_leg)],
            );
            (
                Limits::new(
                    [-HINGE_PLAY, HINGE_PLAY],
                    [(-bent).min(0.0), (FOLD - bent.max(0.0)).max(FOLD / 10.0)],
                    [-twist, twist],
                ),
                Some(frame),
                HINGE_ROOM,
            )
        }
        _ => {
            let is_girdle = plan.limbs().any(|limb| limb.girdle.contains(&joint));
            let length = 2.0 * own.pivot.distance(own.centre) / ragdoll.size;
            let (swing_and_twist, room) = match plan.part(joint) {
                _ if plan.legs.is_empty() && plan.arms.is_empty() && plan.twin(joint) == joint => {
                    (LIMBLESS_CHAIN, LIMB_ROOM)
                }
                _ if is_girdle => (GIRDLE, TRUNK_ROOM),
                _ if plan.limbs().any(|limb| limb.bones.contains(&joint)) => (LOOSE_LIMB, LIMB_ROOM),
                BodyPart::Trunk if plan.spine.contains(&joint) => {
                    ([(SPINE_SWING * length).clamp(SPINE_SWINGS[0], SPINE_SWINGS[1]), SPINE_TWIST], TRUNK_ROOM)
                }
                BodyPart::Trunk | BodyPart::Head | BodyPart::Tail => (NECK_OR_TAIL, TRUNK_ROOM),
                BodyPart::Leg | BodyPart::Arm => (EXTREMITY, LIMB_ROOM),
                _ => (GIRDLE, TRUNK_ROOM),
            };
            (even(swing_and_twist), None, room)
        }
    };
    let frame = frame
        .map(|frame| to_reference.conjugate() * frame)
        .or(skeleton[joint].frame)
        .or_else(|| own_frame(skeleton, ragdoll, body));
    let (at_rest, parent) =
        (frame.unwrap_or(skeleton.frame(joint)), own.parent.map_or(joint, |parent| ragdoll.bodies[parent].joint));
    let offset = Angles::from_rotation(
        at_rest.conjugate() * skeleton.turn(&plan.reference_model, parent).conjugate() * to_reference * at_rest,
    );
    let [horizontal, vertical, twist] =
        Axis::ALL.map(|axis| [(limits[axis][0] + offset[axis]).min(0.0), (limits[axis][1] + offset[axis]).max(0.0)]);
    Range { limits: Limits::new(horizontal, vertical, twist), frame, room }
}

/// For each body, the most that its vertical angle is while no muscle acts on it, in radians from rest.
pub(super) fn limp_folds(skeleton: &Skeleton, ragdoll: &RagdollBodies) -> Vec<f32> {
    let plan = &ragdoll.plan;
    let fold = |joint: JointId| {
        let leg = plan.legs.iter().find(|leg| leg.bones.len() == 2 && leg.bones[1] == joint)?;
        let [thigh, shin] = [0, 1]
            .map(|at| skeleton.turn(&plan.reference_model, leg.bones[at]).conjugate() * bone_of(ragdoll, leg, at));
        let bent = thigh.cross(shin).dot(skeleton.frame(joint) * Vec3::X).atan2(thigh.dot(shin));
        (plan.is_person() && skeleton[joint].is_inferred).then(|| (LIMP_KNEE.to_radians() - bent.max(0.0)).max(0.0))
    };
    ragdoll.bodies.iter().map(|body| fold(body.joint).unwrap_or(f32::INFINITY)).collect()
}

/// One along a body that is at the end of its chain. Its flesh knows better than its parent's bone does.
fn own_frame(skeleton: &Skeleton, ragdoll: &RagdollBodies, body: usize) -> Option<Quat> {
    let own = &ragdoll.bodies[body];
    let toward = |point: Vec3| {
        Some(point - own.pivot).filter(|bone| bone.length() > MIN_BONE * ragdoll.size).map(Vec3::normalize)
    };
    let bone =
        ragdoll.children(body).next().and_then(|child| toward(ragdoll.bodies[child].pivot)).or(toward(own.centre));
    bone.filter(|_| skeleton.next_in_limb(own.joint).is_none()).map(level_frame)
}

/// The axis that the clips bend `lower` about against `upper`, if they keep to one. All are in model space at rest.
fn hinge_in_clips(upper: Vec3, lower: Vec3, turns: &[Quat]) -> Option<Vec3> {
    let bend = |lower: Vec3| upper.cross(lower).normalize_or_zero() * upper.angle_between(lower).to_degrees();
    let [(axis, main), (_, other), _] =
        principal_axes(turns.iter().map(|&turn| (bend(turn * lower) - bend(lower), 1.0)));
    let side: f32 = turns.iter().map(|&turn| bend(turn * lower).dot(axis)).sum();
    (main.sqrt() > TELLING_BEND && other < MAX_STRAY_BEND * main).then(|| axis * side.signum())
}
