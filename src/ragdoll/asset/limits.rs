//! Guessing limits and hinges from anatomy, the rest pose and the file's clips.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::anatomy::Anatomy;
use super::limbs::{Limbs, Role};
use super::strands::Strands;
use crate::clip::{Clip, Property};
use crate::math::geometry::principal_axes;
use crate::math::{Angles, Axis, rotation_of};
use crate::skeleton::{Limits, Skeleton, frame_with_x};

/// Poses looked at in each clip.
const SAMPLES: usize = 16;
/// This share of them at each extreme is ignored: a spin attack is not anatomy.
const OUTLIERS: f32 = 0.02;
/// Degrees of bend, at rest or in the clips, that show which way a hinge goes.
const TELLING_BEND: f32 = 15.0;
/// A knee or elbow folds until its bones are this many degrees from straight.
const FOLD: f32 = 140.0;
/// One joint at a limit stretches no edge of the skin by more than this share of the figure's size.
const MAX_STRETCH: f32 = 0.055;
/// Fingers, ears and the like, which physics leaves alone.
const RIDER: Limits = even(100.0, 60.0);

const fn even(swing: f32, twist: f32) -> Limits {
    Limits::new([-swing, swing], [-swing, swing], [-twist, twist])
}

/// Gives limits to each joint that has none of the user's own.
pub(crate) fn infer_limits(skeleton: &mut Skeleton, (anatomy, strands): (&Anatomy, &Strands), clips: &[Arc<Clip>]) {
    let open: Vec<_> =
        skeleton.joints().filter(|&joint| skeleton[joint].limits.is_none() || skeleton[joint].is_inferred).collect();
    for &joint in &open {
        let own_frame = skeleton[joint].frame.filter(|_| !skeleton[joint].is_inferred);
        skeleton.set_inferred(joint, None, own_frame);
    }
    let (limbs, turns) = (Limbs::new(anatomy), turns_in_clips(skeleton, clips));
    for joint in open {
        let Some(body) = anatomy.body_of[joint.index()].filter(|_| skeleton.base() != Some(joint)) else { continue };
        let (plan, turns) = (&anatomy.bodies[body], &turns[joint.index()][..]);
        let (limits, frame) = match (plan.joint == joint, plan.parent) {
            (true, None) => continue,
            (false, _) => (widen(RIDER, skeleton.frame(joint), turns, [80.0; 3]), skeleton[joint].frame),
            // The keys of a detached joint are counted from something else, and tell nothing.
            (true, Some(_)) => {
                let turns = if plan.is_detached { &[] } else { turns };
                let (limits, frame) = of_body(skeleton, anatomy, &limbs, body, turns);
                (spare_skin(limits, frame.unwrap_or(skeleton.frame(joint)), turns, (anatomy, strands), body), frame)
            }
        };
        let whole = |[low, high]: [f32; 2]| [low.round().max(-180.0), high.round().min(180.0)];
        skeleton.set_inferred(
            joint,
            Some(Limits::new(whole(limits.horizontal), whole(limits.vertical), whole(limits.twist))),
            frame,
        );
    }
}

/// Each joint's turns from rest, in model space.
fn turns_in_clips(skeleton: &Skeleton, clips: &[Arc<Clip>]) -> Vec<Vec<Quat>> {
    let (mut turns, mut pose) = (vec![Vec::new(); skeleton.len()], skeleton.rest().clone());
    for clip in clips {
        let seconds = clip.seconds();
        for track in clip.tracks.iter().filter(|track| track.property == Property::Rotation) {
            let joint = &skeleton[track.joint];
            let axes = rotation_of(&skeleton.rest_model().or_identity(joint.parent));
            for sample in 0..SAMPLES {
                track.apply(skeleton, seconds * sample as f32 / (SAMPLES - 1) as f32, &mut pose);
                turns[track.joint.index()]
                    .push(axes * pose[track.joint].rotation * joint.rest.rotation.inverse() * axes.inverse());
            }
        }
    }
    turns
}

/// The range of one angle over `turns`, without outliers.
fn range(frame: Quat, turns: &[Quat], axis: Axis) -> [f32; 2] {
    let mut angles: Vec<_> =
        turns.iter().map(|&turn| Angles::from_rotation(frame.inverse() * turn * frame)[axis]).collect();
    angles.sort_by(f32::total_cmp);
    let skipped = (angles.len() as f32 * OUTLIERS) as usize;
    if angles.is_empty() { [0.0; 2] } else { [angles[skipped], angles[angles.len() - 1 - skipped]] }
}

/// Makes room for what the clips do, by at most `most` degrees on each side of each angle.
fn widen(mut limits: Limits, frame: Quat, turns: &[Quat], most: [f32; 3]) -> Limits {
    for (axis, most) in Axis::ALL.into_iter().zip(most) {
        let ([low, high], [lowest, highest]) = (limits[axis], range(frame, turns, axis));
        limits[axis] = [lowest.clamp(low - most, low), highest.clamp(high, high + most)];
    }
    limits
}

/// Narrows limits at which the skin would be pulled out of shape: by at most half, and never below what the clips do.
fn spare_skin(
    mut limits: Limits,
    frame: Quat,
    turns: &[Quat],
    (anatomy, strands): (&Anatomy, &Strands),
    body: usize,
) -> Limits {
    let growth = strands.growth(anatomy, body);
    for axis in Axis::ALL {
        for (limit, used) in limits[axis].iter_mut().zip(range(frame, turns, axis)) {
            let is_spared = |&degrees: &f32| {
                let mut angles = Angles::default();
                angles[axis] = degrees;
                growth(frame * angles.to_rotation() * frame.inverse()) <= MAX_STRETCH * anatomy.size
            };
            let spared =
                (11..=20).rev().map(|step| *limit * step as f32 / 20.0).find(is_spared).unwrap_or(*limit / 2.0);
            *limit = used.clamp(spared.min(*limit), spared.max(*limit));
        }
    }
    limits
}

fn of_body(
    skeleton: &Skeleton,
    anatomy: &Anatomy,
    limbs: &Limbs,
    body: usize,
    turns: &[Quat],
) -> (Limits, Option<Quat>) {
    let plan = &anatomy.bodies[body];
    let (role, bone) = (limbs.roles[body], direction(skeleton, anatomy, body));
    let is_usual_bone = bone.dot(skeleton.frame(plan.joint) * Vec3::Z) > 0.999;
    let plain_frame = skeleton[plan.joint].frame.or((!is_usual_bone).then(|| crate::skeleton::level_frame(bone)));
    // With this frame a positive vertical angle swings the bone forward.
    let forward_frame = bone.cross(limbs.forward).try_normalize().filter(|_| bone.dot(limbs.forward).abs() < 0.8);
    let forward_frame = forward_frame.filter(|_| skeleton[plan.joint].frame.is_none()).map(|x| frame_with_x(bone, x));
    let toward = |frame: Quat, way: Vec3, with: f32, against: f32| {
        if (frame * Vec3::X).dot(way) > 0.0 { [-against, with] } else { [-with, against] }
    };
    let outward = limbs.across * (plan.centre.dot(limbs.across) - limbs.middle).signum();
    let length = 2.0 * plan.pivot.distance(plan.centre) / anatomy.size;

    let (limits, frame) = match (role, forward_frame) {
        (Role::Knee | Role::Elbow, _) if skeleton[plan.joint].frame.is_none() => {
            match hinge(skeleton, anatomy, limbs, body, turns) {
                Some(hinge) => return hinge,
                None => (even(60.0, 15.0), plain_frame),
            }
        }
        (Role::Hip, Some(frame)) if limbs.is_biped => {
            (Limits::new(toward(frame, outward, 45.0, 15.0), [-25.0, 95.0], [-30.0, 30.0]), Some(frame))
        }
        (Role::Hip, Some(frame)) => {
            // A stumpy leg must swing far to let the belly down. A long one would drag the flank out of shape.
            let stumpiness =
                ((0.4 - (plan.pivot.y - anatomy.bounds.min.y) / anatomy.bounds.extent().y) / 0.15).clamp(0.0, 1.0);
            let (splay, stride) = (35.0 + 30.0 * stumpiness, 45.0 + 30.0 * stumpiness);
            (Limits::new(toward(frame, outward, splay, 15.0), [-stride, stride], [-20.0, 20.0]), Some(frame))
        }
        (Role::Shoulder, Some(frame)) => {
            let raised = bone.angle_between(Vec3::NEG_Y).to_degrees();
            let lift =
                toward(frame, Vec3::Y + 0.3 * outward, (150.0 - raised).clamp(20.0, 110.0), raised.clamp(10.0, 100.0));
            (Limits::new(lift, [-45.0, 95.0], [-55.0, 55.0]), Some(frame))
        }
        (Role::Hip | Role::Shoulder | Role::Knee | Role::Elbow, _) => (even(60.0, 30.0), plain_frame),
        (Role::Girdle | Role::Feather, _) => (even(15.0, 8.0), plain_frame),
        (Role::Extremity, _) => (even(35.0, 20.0), plain_frame),
        // A spine of many short bones bends no more in all than one of few long ones.
        (Role::Spine, _) => (even((250.0 * length).clamp(12.0, 28.0), 14.0), plain_frame),
        (Role::End, _) => (even(32.0, 30.0), plain_frame),
        (Role::Coil, _) => (even(35.0, 12.0), plain_frame),
    };
    let most = if matches!(role, Role::Spine | Role::End | Role::Girdle | Role::Feather) {
        [15.0, 15.0, 10.0]
    } else {
        [35.0, 35.0, 20.0]
    };
    (widen(limits, frame.unwrap_or(skeleton.frame(plan.joint)), turns, most), frame)
}

/// Where a body points from its pivot. A tip's flesh knows better than its parent's bone does.
fn direction(skeleton: &Skeleton, anatomy: &Anatomy, body: usize) -> Vec3 {
    let plan = &anatomy.bodies[body];
    let along_bone = skeleton.frame(plan.joint) * Vec3::Z;
    let toward =
        |place: Vec3| Some(place - plan.pivot).filter(|way| way.length() > 0.02 * anatomy.size).map(Vec3::normalize);
    if skeleton.next_in_limb(plan.joint).is_some() || skeleton[plan.joint].frame.is_some() {
        return along_bone;
    }
    anatomy
        .children(body)
        .next()
        .and_then(|child| toward(anatomy.bodies[child].pivot))
        .or(toward(plan.centre))
        .unwrap_or(along_bone)
}

/// A one-way hinge about the frame's X, if anything shows which way it goes.
fn hinge(
    skeleton: &Skeleton,
    anatomy: &Anatomy,
    limbs: &Limbs,
    body: usize,
    turns: &[Quat],
) -> Option<(Limits, Option<Quat>)> {
    let (plan, bone) = (&anatomy.bodies[body], direction(skeleton, anatomy, body));
    let upper = (plan.pivot - anatomy.bodies[plan.parent?].pivot).try_normalize()?;
    let is_knee = limbs.roles[body] == Role::Knee;
    // Each bend is a rotation vector in degrees, from straight.
    let bend = |lower: Vec3| upper.cross(lower).normalize_or_zero() * upper.angle_between(lower).to_degrees();
    let from_clips = || {
        let bends = || turns.iter().map(|&turn| bend(turn * bone));
        let swings = turns.iter().map(|&turn| bend(turn * bone) - bend(bone));
        let [(axis, main), (_, other), _] = principal_axes(swings.map(|swing| (swing, 1.0)));
        let side: f32 = bends().map(|bend| bend.dot(axis)).sum();
        (main.sqrt() > 0.6 * TELLING_BEND && other < 0.4 * main).then(|| axis * side.signum())
    };
    let from_rest = || Some(bend(bone)).filter(|bend| bend.length() > TELLING_BEND);
    let from_anatomy = || {
        let axis = bone.cross(if is_knee { -limbs.forward } else { limbs.forward });
        (limbs.is_biped && axis.length() > 0.5).then_some(axis)
    };
    let from_slight_bend = || Some(bend(bone)).filter(|bend| bend.length() > 0.2 * TELLING_BEND);
    let frame = frame_with_x(bone, from_clips().or_else(from_rest).or_else(from_anatomy).or_else(from_slight_bend)?);
    let bent = bend(bone).dot(frame * Vec3::X);
    let twist = if is_knee { 8.0 } else { 25.0 };
    let limits = Limits::new([-3.0, 3.0], [(-bent).min(0.0), (FOLD - bent.max(0.0)).max(10.0)], [-twist, twist]);
    Some((widen(limits, frame, turns, [6.0, 8.0, 15.0]), Some(frame)))
}
