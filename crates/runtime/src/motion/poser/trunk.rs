//! The spine, the head, the tail and the wings.

use std::f32::consts::{PI, TAU};

use glam::{FloatExt, Quat, Vec3};

use crate::body::{BodyPart, BodyType, Posture, Rig, Wing};
use crate::math::Placement;
use crate::math::geometry::ramp;
use crate::motion::goals::{Goals, Tail, Wave, WingGoal, rotation, side_index};
use crate::skeleton::JointId;

/// A limp tail hangs this far below level.
const HANGING_TAIL_RAD: f32 = 1.0;
/// A tail is limp if its first bone is thinner than the first share of the trunk, and stiff from the second.
const LIMP_TAIL_GIRTH: f32 = 0.5;
const STIFF_TAIL_GIRTH: f32 = 0.75;
/// A thick tail is a fox's brush, and this limp, if it is under so many times the distance between the fore and hind legs.
const BRUSH_LIMPNESS: f32 = 0.7;
const MAX_BRUSH_LENGTH: f32 = 1.7;
/// A tail that was modelled further than this above level is meant to be carried so.
const RAISED_TAIL_RAD: f32 = 0.45;
/// The share of its bend that a tail's first joint shows, so that it leaves the back in a curve and not at a kink.
const TAIL_ROOT_SHARE: f32 = 0.55;
/// A level trunk's front end is raised as if it were at least so many leg lengths from the hips.
const MIN_TRUNK_LEVER: f32 = 0.9;
/// A wave that grows toward the tail is this many times as strong there. In one that does not, this share of the body from
/// the head is still enough to look ahead.
const TAIL_BEAT_GAIN: f32 = 1.6;
const STEADY_HEAD: f32 = 0.16;
/// A swimmer bends about the point this share of its length behind its nose, wherever its hips are.
const STEADY_POINT: f32 = 0.3;
/// A snake rears with this share of its length, and the second number, under 1, moves the steepest part toward its head.
const REARING_LENGTH: f32 = 0.6;
const REARING_SKEW: f32 = 0.85;
/// The share of the neck's way from the chest's rotation to the head's that its first joint has gone.
const NECK_SHARE: f32 = 0.4;
/// The share of a long neck's bend that its first joint shows.
const LONG_NECK_ROOT_SHARE: f32 = 0.85;
/// An animal's neck is an S under its skin, which unfolds by this share as it is lowered through these angles.
const NECK_UNFOLDING: f32 = 0.35;
const UNFOLDING_DEG: std::ops::Range<f32> = 35.0..90.0;
/// The share of its keyed turn that an animal's head makes if it has no neck.
const NECKLESS_SHARE: f32 = 0.5;

/// The line of joints from the head to the tail.
#[derive(Debug, Clone)]
pub(super) struct Axis {
    /// Each with how far its bone is from the nose, as a share of the body's length.
    joints: Vec<(JointId, f32)>,
    /// Radians by which the tail was modelled below level, and by which it would sag further if it hung.
    tail_droop: f32,
    tail_sag: f32,
}

impl Axis {
    pub fn new(rig: &Rig) -> Self {
        let (plan, mut joints) = (&*rig.plan, Vec::new());
        let front: Vec<_> = plan.spine.iter().chain(&plan.neck).chain(&plan.head).copied().collect();
        for line in [&front, &plan.tail] {
            for (at, &joint) in line.iter().enumerate().filter(|(at, joint)| !line[..*at].contains(joint)) {
                let end = line.get(at + 1).map_or_else(|| rig.extremity(joint), |next| rig.points[next.index()]);
                let middle = rig.points[joint.index()].z.midpoint(end.z);
                joints.push((joint, (rig.bounds.max.z - middle) / rig.bounds.extent().z.max(f32::MIN_POSITIVE)));
            }
        }
        let Some(&root) = plan.tail.first() else { return Self { joints, tail_droop: 0.0, tail_sag: 0.0 } };
        let along = (rig.extremity(root) - rig.points[root.index()]).normalize_or(Vec3::NEG_Z);
        let offsets = rig.hull(root).iter().map(|point| point.position - rig.points[root.index()]);
        let thickness = offsets.map(|offset| offset.x.abs()).fold(0.0, f32::max);
        let tail_droop = (-along.y).atan2(-along.z);
        let is_brush = rig.extremity(root).distance(rig.points[root.index()]) < MAX_BRUSH_LENGTH * rig.wheelbase;
        let limpness = ramp(thickness / rig.girth.max(f32::MIN_POSITIVE), STIFF_TAIL_GIRTH, LIMP_TAIL_GIRTH)
            .max(BRUSH_LIMPNESS * f32::from(is_brush))
            * ramp(-tail_droop, RAISED_TAIL_RAD, 0.0)
            * f32::from(matches!(rig.body_type, BodyType::Quadruped | BodyType::Person));
        Self { joints, tail_droop, tail_sag: limpness * (HANGING_TAIL_RAD - tail_droop).max(0.0) }
    }

    /// The point of the line that is this share of the body's length `behind` the nose, and the joint that carries it.
    fn point_at(&self, rig: &Rig, behind: f32) -> (JointId, Vec3) {
        let nearest = self.joints.iter().min_by(|a, b| (a.1 - behind).abs().total_cmp(&(b.1 - behind).abs()));
        let joint = nearest.map_or(rig.plan.hips(), |own| own.0);
        (joint, rig.points[joint.index()].with_z(rig.bounds.max.z - behind * rig.bounds.extent().z))
    }
}

/// Where the pelvis is and how it is turned, in the world.
pub fn pelvis_placement(rig: &Rig, goals: &Goals, anchor: Placement) -> Placement {
    let (hips, root) = (&goals.hips, anchor * goals.root.placement(rig));
    let lever = (rig.shoulders - rig.pelvis).z.max(rig.wheelbase).max(MIN_TRUNK_LEVER * rig.leg_length);
    let rearing = (goals.chest.up * rig.hip_height / lever).clamp(-0.95, 0.95).asin() * f32::from(!rig.plan.is_upright);
    let offset = Vec3::new(hips.left * rig.leg_length, (1.0 + hips.up) * rig.hip_height, hips.ahead * rig.leg_length);
    let turned = rotation(hips.pitch - rearing.to_degrees(), hips.turn, hips.roll);
    root * Placement { position: offset, rotation: turned * Quat::from_rotation_y(hips.twist.to_radians()) }
}

pub(super) fn pose(rig: &Rig, axis: &Axis, goals: &Goals, anchor: Placement, posture: &mut Posture) {
    let (plan, Goals { chest, head, .. }) = (&*rig.plan, goals);
    let Placement { position, rotation: pelvis } = pelvis_placement(rig, goals, anchor);
    let chest_rotation = pelvis * rotation(chest.pitch, chest.turn, chest.roll);
    let level = anchor.rotation * goals.root.placement(rig).rotation;
    let head_rotation = chest_rotation.slerp(level, head.steady) * rotation(head.pitch, head.turn, head.roll);
    let is_neckless = plan.neck.is_empty() && !plan.is_upright;
    let head_rotation = chest_rotation.slerp(head_rotation, if is_neckless { NECKLESS_SHARE } else { 1.0 });
    posture.set(plan.order[0], pelvis);
    for (at, &joint) in plan.spine.iter().enumerate() {
        let along = share_along(at, plan.spine.len());
        let waist = chest.waist.to_radians() * 4.0 * along * (1.0 - along);
        posture.set(joint, pelvis.slerp(chest_rotation, along) * Quat::from_rotation_x(waist));
    }
    let nape = chest_rotation.slerp(head_rotation, NECK_SHARE) * Quat::from_rotation_x(head.neck.to_radians());
    for (at, &joint) in plan.neck.iter().enumerate() {
        // A long neck leaves the shoulders in a curve.
        let start =
            if plan.neck.len() > 2 && at == 0 { chest_rotation.slerp(nape, LONG_NECK_ROOT_SHARE) } else { nape };
        let along = if plan.part(joint) == BodyPart::Head { 1.0 } else { at as f32 / plan.neck.len() as f32 };
        posture.set(joint, start.slerp(head_rotation, along.powi(3)));
    }
    plan.head
        .filter(|joint| !plan.spine.contains(joint))
        .into_iter()
        .for_each(|joint| posture.set(joint, head_rotation));
    let is_long_necked = !plan.is_upright && plan.neck.len() > 1;
    let unfolding =
        NECK_UNFOLDING * ramp(head.neck, UNFOLDING_DEG.start, UNFOLDING_DEG.end) * f32::from(is_long_necked);
    let necks = plan.neck.iter().chain(&plan.head).map(|joint| (joint, chest.stretch + unfolding));
    for (&joint, stretch) in plan.spine.iter().skip(1).map(|joint| (joint, chest.stretch)).chain(necks) {
        let parent = plan.parents[joint.index()].unwrap_or(joint);
        posture.slide(joint, (rig.points[joint.index()] - rig.points[parent.index()]) * stretch);
    }
    pose_face(rig, goals, posture);
    pose_tail(rig, axis, &goals.tail, pelvis, posture);
    rig.wings.iter().for_each(|wing| pose_wing(wing, &goals.wings[side_index(wing.side)], posture));
    posture.solve(rig, position);
    if [goals.wave.side, goals.wave.up, goals.wave.bend, goals.wave.rear] != [0.0; 4] && !plan.is_upright {
        add_wave(rig, axis, &goals.wave, posture);
    }
}

/// From 0 for the first of `count` joints to 1 for the last.
fn share_along(at: usize, count: usize) -> f32 {
    if count > 1 { at as f32 / (count - 1) as f32 } else { 0.5 }
}

fn pose_face(rig: &Rig, goals: &Goals, posture: &mut Posture) {
    if let Some(jaw) = rig.jaw {
        posture.bend(jaw.joint, Quat::from_rotation_x(goals.head.jaw.to_radians() - jaw.gape));
    }
    let is_ear = |root: &&JointId| !rig.is_person() && rig.plan.head.is_some_and(|head| rig.carries(head, **root));
    for &ear in rig.supple_roots.iter().filter(|_| goals.head.ears != 0.0).filter(is_ear) {
        posture.bend(ear, Quat::from_rotation_x(-goals.head.ears.to_radians()));
    }
}

fn pose_tail(rig: &Rig, axis: &Axis, tail: &Tail, pelvis: Quat, posture: &mut Posture) {
    let weight = if tail.hang > 0.0 { -tail.hang * axis.tail_sag } else { -tail.hang * axis.tail_droop.max(0.0) };
    for (at, &joint) in rig.plan.tail.iter().enumerate() {
        let along = share_along(at, rig.plan.tail.len());
        let raise = (tail.raise + tail.curl * along).to_radians() + weight;
        let bend = Vec3::new(raise, -(tail.sweep + tail.whip * along).to_radians(), 0.0);
        posture.set(joint, pelvis * Quat::from_scaled_axis(bend * TAIL_ROOT_SHARE.lerp(1.0, (2.0 * along).min(1.0))));
    }
}

fn pose_wing(wing: &Wing, goal: &WingGoal, posture: &mut Posture) {
    let mut above = Quat::IDENTITY;
    for bone in &wing.bones {
        let [raise, sweep] =
            [goal.raise + goal.tip * bone.along, goal.sweep + goal.trail * bone.along].map(f32::to_radians);
        let own = Quat::from_rotation_z(wing.side * raise)
            * Quat::from_rotation_y(wing.side * sweep)
            * Quat::from_rotation_x(goal.twist.to_radians())
            * bone.folded.slerp(bone.spread, goal.open);
        posture.bend(bone.joint, above.conjugate() * own);
        posture.slide(bone.joint, bone.tuck * (1.0 - goal.open).clamp(0.0, 1.0));
        above = own;
    }
}

/// A serpenoid curve: each bone's heading is a sine of its distance along the body, so a snake keeps to its own track.
fn add_wave(rig: &Rig, axis: &Axis, wave: &Wave, posture: &mut Posture) {
    let angle = |behind: f32| TAU * (wave.phase - wave.count * behind);
    let (pelvis, left) = (posture.pelvis(rig), posture.rotation(rig.plan.order[0]) * Vec3::X);
    let [steady, grounded] = [STEADY_POINT, REARING_LENGTH].map(|behind| axis.point_at(rig, behind));
    let place = |posture: &Posture, (joint, point)| posture.point(rig, joint, point);
    let (before, height) = (place(posture, steady), place(posture, grounded).y);
    for &(joint, behind) in &axis.joints {
        let gain = (TAIL_BEAT_GAIN * behind * behind).lerp((behind / STEADY_HEAD).min(1.0), wave.whole);
        let (swing, raised) =
            (gain * angle(behind).sin(), (PI * ramp(behind, 0.0, REARING_LENGTH).powf(REARING_SKEW)).sin().powi(2));
        let lying = 1.0 - ramp(wave.rear, 0.0, 90.0) * ramp(behind, REARING_LENGTH, REARING_LENGTH / 2.0);
        let bend = Vec3::new(wave.up * swing, wave.side * swing * lying + wave.bend * (0.5 - behind), 0.0);
        let rear = Quat::from_rotation_x(-wave.rear.to_radians() * raised);
        posture.set(joint, posture.rotation(joint) * Quat::from_scaled_axis(bend.map(f32::to_radians)) * rear);
    }
    // The pelvis lies on the curve too: its offset is the integral of the heading.
    let length = rig.bounds.extent().z;
    let behind = (rig.bounds.max.z - rig.pelvis.z) / length;
    let aside = -wave.side.to_radians().sin() * length / (TAU * wave.count.max(0.5)) * angle(behind).cos();
    posture.solve(rig, pelvis + left * aside * wave.whole);
    posture.translate(rig, (before - place(posture, steady)) * (1.0 - wave.whole));
    posture.translate(rig, Vec3::Y * (height - place(posture, grounded).y) * wave.whole);
}
