//! A reference pose for a person's motion that comes with none, from its geometry.

use glam::{Quat, Vec3, Vec4};

use crate::body::{BodyPlan, Limb};
use crate::math::frame;
use crate::math::rotation_of;
use crate::skeleton::{JointId, ModelPose, Pose, Skeleton};

/// A joint whose mean rotation is within this many radians of none has none in its reference pose, as is usual where
/// bones run along their own axes.
const NEAR_ZERO: f32 = 0.9;
/// A figure stands if its limbs mirror each other to within this share of their length.
const MAX_ASYMMETRY: f32 = 0.15;
/// In radians: a trunk that turns further than the first is changing its heading, and one within the second of an axis
/// faces along it.
const MAX_SWAY: f32 = 1.7;
const SNAP_ANGLE: f32 = 0.2;
/// A clip whose hips stay within this share of a leg's length is keyed on the spot. It faces along the nearest axis,
/// however far its stance is turned from that.
const ON_THE_SPOT: f32 = 0.5;
/// A standing leg of two bones spans at least this share of its length.
const MIN_STRAIGHTNESS: f32 = 0.85;

/// A flat foot slopes from the ankle to the toes by this many radians at most. A runner's may never be flat.
const MAX_INSTEP: f32 = 0.58;

/// Whether a plan's reference pose is a person who stands evenly, with the head above the hips and the feet below.
pub(crate) fn is_standing(plan: &BodyPlan) -> bool {
    let (position, left) = (|joint: JointId| plan.reference_model.position(joint), plan.facing * Vec3::X);
    let span = |limb: &Limb| position(limb.last()) - position(limb.bones[0]);
    let is_even = |pair: &[Limb]| {
        span(&pair[0]).reflect(left).distance(span(&pair[pair.len() - 1])) <= MAX_ASYMMETRY * span(&pair[0]).length()
    };
    let is_below = |leg: &Limb| span(leg).y < -span(leg).length() / 2.0;
    let is_straight =
        |leg: &Limb| leg.bones.len() != 2 || span(leg).length() >= MIN_STRAIGHTNESS * length_of(plan, leg);
    plan.is_person()
        && plan.legs.iter().all(is_below)
        && plan.legs.iter().all(is_straight)
        && is_even(&plan.legs)
        && plan.arms.chunks(2).all(is_even)
        && position(plan.head.unwrap_or(plan.chest())).y > position(plan.hips()).y
}

/// Along its bones.
fn length_of(plan: &BodyPlan, limb: &Limb) -> f32 {
    let position = |joint: JointId| plan.reference_model.position(joint);
    limb.joints().zip(limb.joints().skip(1)).map(|(from, to)| position(from).distance(position(to))).sum()
}

fn mean(rotations: impl Iterator<Item = Quat>) -> Quat {
    let sum = rotations.map(Vec4::from).fold(Vec4::ZERO, |sum, own| sum + own * 1f32.copysign(own.dot(sum)));
    sum.try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}

/// The level direction from right to left where the motion starts. In mid-stride the limbs mirror each other in no
/// plane, and the hips and the shoulders swing opposite ways, so it is the mean of the lines through both.
fn left_of(plan: &BodyPlan, models: &[ModelPose]) -> Vec3 {
    let of_frame = |model: &ModelPose| {
        let line = |pair: &[Limb]| {
            pair.iter().map(|limb| model.position(limb.bones[0]) * limb.side.sign()).sum::<Vec3>().normalize_or_zero()
        };
        plan.legs
            .chunks_exact(2)
            .chain(plan.arms.chunks_exact(2))
            .map(line)
            .sum::<Vec3>()
            .with_y(0.0)
            .normalize_or_zero()
    };
    let first = models.first().map_or(Vec3::ZERO, of_frame);
    let steady = models.iter().map(of_frame).take_while(|left| left.angle_between(first) < MAX_SWAY);
    let left = steady.sum::<Vec3>().normalize_or(plan.facing * Vec3::X);
    let wandering =
        |model: &ModelPose| (model.position(plan.hips()) - models[0].position(plan.hips())).with_y(0.0).length();
    let stays = models.iter().all(|model| wandering(model) < ON_THE_SPOT * length_of(plan, &plan.legs[0]));
    let snap_angle = if stays { std::f32::consts::FRAC_PI_4 } else { SNAP_ANGLE };
    [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z]
        .into_iter()
        .find(|axis| axis.angle_between(left) < snap_angle)
        .unwrap_or(left)
}

/// Straight and upright, with its arms out and its feet flat, where `frames` start. `plan` is that of one of them.
pub(crate) fn t_pose(skeleton: &Skeleton, plan: &BodyPlan, frames: &[Pose]) -> Pose {
    let (models, mut pose): (Vec<_>, _) =
        (frames.iter().map(|pose| skeleton.model_pose(pose)).collect(), plan.reference.clone());
    let is_collar = |joint: JointId| plan.limbs().any(|limb| limb.girdle.contains(&joint));
    for joint in plan
        .order
        .iter()
        .copied()
        .filter(|&joint| skeleton.ancestry(plan.hips()).all(|above| above != joint) && !skeleton[joint].is_plain)
    {
        let usual = mean(frames.iter().map(|pose| pose[joint].rotation));
        let is_hinge = plan.limbs().any(|limb| limb.bones[1..].contains(&joint));
        pose[joint].rotation = if (usual.angle_between(Quat::IDENTITY) < NEAR_ZERO || is_hinge) && !is_collar(joint) {
            Quat::IDENTITY
        } else {
            usual
        };
    }
    let (left, up) = (left_of(plan, &models), Vec3::Y);
    let forward = left.cross(up);
    // Turns a joint so that `from` of the present pose lies as `to` does.
    let mut align = |joint: JointId, from: &dyn Fn(&ModelPose) -> Quat, to: Quat| {
        let model = skeleton.model_pose(&pose);
        skeleton.turn_by(&mut pose, &model, joint, to * from(&model).conjugate());
    };
    let tops = [0, 1].map(|side| plan.legs[side].bones[0]);
    let trunk = |model: &ModelPose| {
        let [a, b] = tops.map(|top| model.position(top));
        frame(model.position(plan.head.unwrap_or(plan.chest())) - a.midpoint(b), a - b)
    };
    align(plan.order[0], &trunk, frame(up, left));
    for (limb, is_leg) in plan.legs.iter().map(|leg| (leg, true)).chain(plan.arms.iter().map(|arm| (arm, false))) {
        let (joints, outward): (Vec<_>, _) =
            (limb.joints().collect(), if is_leg { -up } else { left * limb.side.sign() });
        let bone = |model: &ModelPose, at: usize| model.position(joints[at + 1]) - model.position(joints[at]);
        for at in 0..joints.len() - 1 {
            // The hinge in this bone's own space is the axis that the frames bend the limb about.
            let bends = models
                .iter()
                .filter(|_| joints.len() > 2)
                .map(|model| rotation_of(&model[joints[at]]).conjugate() * bone(model, 0).cross(bone(model, 1)));
            let (hinge, wanted) = (bends.sum::<Vec3>(), if is_leg { left } else { outward.cross(forward) });
            let own = |model: &ModelPose| {
                frame(bone(model, at), (rotation_of(&model[joints[at]]) * hinge).try_normalize().unwrap_or(wanted))
            };
            align(joints[at], &own, frame(outward, wanted));
        }
        // A wrist is straight, however the clip holds it.
        let fingers = limb.end.filter(|_| !is_leg).map_or(&[][..], |hand| skeleton.children(hand));
        if let Some(hand) = limb.end.filter(|_| !fingers.is_empty()) {
            let along = |model: &ModelPose| {
                fingers.iter().map(|&finger| model.position(finger) - model.position(hand)).sum::<Vec3>()
            };
            align(hand, &|model| Quat::from_rotation_arc(outward, along(model).normalize_or(outward)), Quat::IDENTITY);
        }
        if let Some((foot, toe)) =
            limb.end.zip(limb.end.and_then(|end| skeleton.children(end).first().copied())).filter(|_| is_leg)
        {
            // The toes are as low on tiptoe, so the ankle counts for more.
            let height = |model: &&ModelPose| 3.0 * model.position(foot).y + model.position(toe).y;
            let flat = models.iter().min_by(|a, b| height(a).total_cmp(&height(b))).unwrap_or(&plan.reference_model);
            let (instep, toes) = (
                flat.position(toe) - flat.position(foot),
                (flat.position(toe) - flat.position(foot)).with_y(0.0).normalize_or(forward),
            );
            let heel_lift = ((-instep.y).atan2(instep.dot(toes)) - MAX_INSTEP).max(0.0);
            align(
                foot,
                &|model| rotation_of(&model[foot]),
                Quat::from_axis_angle(left, -heel_lift)
                    * Quat::from_rotation_arc(toes, forward)
                    * rotation_of(&flat[foot]),
            );
        }
    }
    // Straightening its legs must not put its feet through the floor.
    let ankles = |model: &ModelPose| plan.legs.iter().map(|leg| model.position(leg.last()).y).fold(f32::MAX, f32::min);
    let lift = models.iter().map(ankles).reduce(f32::min).map_or(0.0, |low| low - ankles(&skeleton.model_pose(&pose)));
    skeleton.place(&mut pose, Vec3::ZERO, Quat::IDENTITY, Vec3::Y * lift);
    pose
}
