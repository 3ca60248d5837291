//! The poser's inverse: the goals that give a posture, as nearly as goals can.

use glam::{Quat, Vec3};

use super::{Poser, arms, legs};
use crate::body::{FingerName, Posture, Rig};
use crate::math::geometry::{heading_of, ramp, wrapped};
use crate::math::{Placement, angle_about, arc, rotation_vector, twist_about};
use crate::motion::goals::{ArmGoal, Goals, Hips, LegGoal, side_index};

/// An arm that is raised further than this, behind the body, has gone there over the top.
const OVERHEAD_DEG: f32 = 130.0;
/// An elbow's axis cannot be seen while it is as straight as the first angle, and is plain from the second.
const STRAIGHT_RAD: f32 = 0.15;
const BENT_RAD: f32 = 0.5;
/// A foot is planted below the first height in leg lengths, and free above the second.
const PLANTED_HEIGHT: f32 = 0.06;
const FREE_HEIGHT: f32 = 0.3;
/// A trunk that leans further than this is too near upside down to tell its turn from its twist.
const INVERTED_RAD: f32 = 2.0;
/// The neck, the tail and the wings are matched by trial, in so many passes.
const MATCHING_PASSES: usize = 3;

/// The pitch, the turn and the roll of a rotation, in degrees.
fn angles_of(rotation: Quat) -> (f32, f32, f32) {
    let turn = twist_about(rotation, Vec3::Y);
    let lean = rotation_vector(Quat::from_rotation_y(-turn) * rotation);
    (lean.x.to_degrees(), turn.to_degrees(), -lean.z.to_degrees())
}

/// The angles of a pelvis that has this `rotation`, going on from those that it had `before`.
fn hip_angles(rotation: Quat, before: &Hips) -> Hips {
    let upright = ramp((rotation * Vec3::Y).angle_between(Vec3::Y), INVERTED_RAD, INVERTED_RAD / 2.0);
    let untwisted = twist_about(rotation, Vec3::Y) - (before.twist * (1.0 - upright)).to_radians();
    let turn = before.turn.to_radians() + wrapped(untwisted - before.turn.to_radians()) * upright;
    let own = Quat::from_rotation_y(-turn) * rotation;
    let (short, earlier) = (rotation_vector(arc(Vec3::Y, own * Vec3::Y)), Vec3::new(before.pitch, 0.0, -before.roll));
    // The same lean goes the other way round too, as in the second half of a somersault.
    let ways = [-1.0, 0.0, 1.0].map(|turns| short.map(f32::to_degrees) + short.normalize_or_zero() * 360.0 * turns);
    let lean = ways.into_iter().min_by(|a, b| a.distance(earlier).total_cmp(&b.distance(earlier))).unwrap_or_default();
    let twist = twist_about(Quat::from_scaled_axis(-short) * own, Vec3::Y).to_degrees();
    Hips { pitch: lean.x, turn: turn.to_degrees(), roll: -lean.z, twist, ..*before }
}

/// Arm number `at`. What cannot be seen in the posture stays as it is in `goal`.
pub fn measure_arm(rig: &Rig, at: usize, posture: &Posture, anchor: Placement, goal: &ArmGoal) -> ArmGoal {
    let (arm, limb) = (&rig.arms[at], &rig.plan.arms[at]);
    let (chest, bone) = (posture.rotation(limb.attachment), posture.rotation(arm.bones[0]));
    // The elbow's axis is taken from the bones' positions, since a file may roll them against each other.
    let (top, wrist) = (posture.position(arm.bones[0]), posture.bottom(rig, arm));
    let elbow = arm.bones.get(1).map_or(wrist, |&joint| posture.position(joint));
    let bones = crate::ik::TwoBones::in_own_plane(elbow - top, wrist - elbow, posture.hinge(arm));
    let roll = if arm.has_hinge() {
        angle_about(posture.hinge(arm), bones.hinge, bones.upper.normalize_or_zero())
            * ramp(bones.flexion(), STRAIGHT_RAD, BENT_RAD)
    } else {
        0.0
    };
    let bone = Quat::from_scaled_axis(bones.upper.normalize_or_zero() * roll) * bone;
    let upper = chest.conjugate() * bone * arm.hanging.conjugate();
    let swing = arc(Vec3::NEG_Y, upper * Vec3::NEG_Y);
    let mut angles = rotation_vector(swing).map(f32::to_degrees);
    if angles.x > OVERHEAD_DEG / 2.0 && angles.length() > OVERHEAD_DEG {
        angles -= angles.normalize() * 360.0;
    }
    let flexion = if arm.has_hinge() { bones.flexion().max(0.0) } else { 0.0 };
    let forearm = bone * arm.bent(flexion - arm.flexions.first().unwrap_or(&0.0), 0.0)[arm.bones.len() - 1];
    let hand = posture.rotation(arm.last());
    let turn =
        arm.forearm_hanging * forearm.conjugate() * hand * arm.wrist.conjugate() * arm.forearm_hanging.conjugate();
    let (tilt, roll, bend) = if arm.end.is_some() { angles_of(turn) } else { Default::default() };
    let shrug = limb.girdle.last().map_or(Vec3::ZERO, |&collar| {
        let following = arms::collar_rotation(arm, chest.conjugate() * (wrist - top));
        rotation_vector(chest.conjugate() * posture.rotation(collar) * following.conjugate()).map(f32::to_degrees)
    });
    let mut measured = ArmGoal {
        swing: -angles.x,
        spread: arm.side * angles.z,
        twist: -arm.side * twist_about(swing.conjugate() * upper, Vec3::Y).to_degrees(),
        elbow: (flexion - arms::elbow_at_zero(rig, arm)).to_degrees(),
        shrug: arm.side * shrug.z,
        hunch: -arm.side * shrug.y,
        roll: -arm.side * roll,
        bend: arm.side * bend,
        tilt: -tilt,
        ..*goal
    };
    measured.set_wrist(anchor.to_local(wrist), anchor.rotation.conjugate() * hand * arm.flat.conjugate());
    measured
}

/// How far the fingers that `is_chosen` are closed, if there are any.
fn grip(rig: &Rig, at: usize, posture: &Posture, is_chosen: impl Fn(FingerName) -> bool) -> Option<f32> {
    let knuckles =
        || rig.arms[at].knuckles.iter().filter(|knuckle| is_chosen(knuckle.finger) && knuckle.fist != Vec3::ZERO);
    let curls = knuckles().map(|knuckle| {
        let turned = rotation_vector(posture.relative(rig, knuckle.joint));
        knuckle.modelled + turned.dot(knuckle.fist) / knuckle.fist.length_squared()
    });
    Some(curls.sum::<f32>() / knuckles().count() as f32)
        .filter(|mean| mean.is_finite())
        .map(|mean| mean.clamp(0.0, 1.0))
}

/// Leg number `at`, both as a place and as angles. `goal` says which of the two counts.
pub fn measure_leg(rig: &Rig, at: usize, posture: &Posture, anchor: Placement, goal: &LegGoal) -> LegGoal {
    let (leg, carrier, mut goal) = (&rig.legs[at], legs::carrier(rig, at, posture), *goal);
    let (top, ankle, foot) = (posture.position(leg.bones[0]), posture.bottom(rig, leg), posture.rotation(leg.last()));
    if leg.rolls() {
        let own = anchor.rotation.conjugate() * foot;
        let heading = heading_of((own * Vec3::X).cross(Vec3::Y));
        let (_, pitch, roll) = (Quat::from_rotation_y(-heading) * own).to_euler(glam::EulerRot::YXZ);
        let is_past_upright = (Quat::from_rotation_y(-heading) * own * Vec3::Z).z < 0.0;
        goal.pitch = if is_past_upright { std::f32::consts::PI.copysign(pitch) - pitch } else { pitch }.to_degrees();
        (goal.turn, goal.roll) =
            (leg.side * heading.to_degrees(), leg.side * roll.to_degrees() * f32::from(!is_past_upright));
    }
    let planted = legs::Planted::new(rig, leg, &goal, anchor);
    goal.set_place(rig, leg, anchor.to_local(planted.place + ankle - planted.ankle));

    let (span, hanging) = (carrier.conjugate() * (ankle - top), legs::hanging_span(rig, leg));
    goal.knee = 2.0 * (span.length() / hanging.length()).min(1.0).acos().to_degrees() * f32::from(leg.has_hinge());
    if leg.is_sprawling {
        let elevation = |span: Vec3| span.y.atan2(span.with_y(0.0).length());
        goal.swing = -leg.side * wrapped(heading_of(span) - heading_of(hanging)).to_degrees();
        goal.spread = (elevation(span) - elevation(hanging)).to_degrees();
    } else {
        let line = rotation_vector(arc(hanging, span)).map(f32::to_degrees);
        (goal.swing, goal.spread) = (legs::line_lag(rig, goal.knee) - line.x, leg.side * line.z);
    }
    let shin = posture.rotation(leg.last_bone());
    goal.ankle = twist_about(shin.conjugate() * foot, Vec3::X).to_degrees();
    goal
}

/// The goals of a `posture` in the world. They go on from those `before`, so that no angle jumps by a turn. It leaves `poser`
/// posed by them.
pub fn measure(poser: &mut Poser, posture: &Posture, anchor: Placement, before: &Goals) -> Goals {
    let (rig, mut goals) = (&*poser.rig.clone(), Goals::new(&poser.rig));
    let (plan, place) = (&*rig.plan, anchor.to_local(posture.pelvis(rig)));
    let [pelvis, chest] = [plan.hips(), plan.chest()].map(|joint| posture.rotation(joint));
    goals.hips = Hips {
        left: place.x / rig.leg_length,
        up: place.y / rig.hip_height.max(f32::MIN_POSITIVE) - 1.0,
        ahead: place.z / rig.leg_length,
        ..hip_angles(anchor.rotation.conjugate() * pelvis, &before.hips)
    };
    (goals.chest.pitch, goals.chest.turn, goals.chest.roll) = angles_of(pelvis.conjugate() * chest);
    let head = posture.rotation(plan.head.unwrap_or(plan.chest()));
    (goals.head.pitch, goals.head.turn, goals.head.roll) = angles_of(chest.conjugate() * head);
    if let Some(jaw) = rig.jaw {
        goals.head.jaw = (twist_about(posture.relative(rig, jaw.joint), Vec3::X) + jaw.gape).to_degrees();
    }
    for (at, arm) in rig.arms.iter().enumerate().rev() {
        let closed = grip(rig, at, posture, |finger| finger > FingerName::Index).or(grip(rig, at, posture, |_| true));
        let index = grip(rig, at, posture, |finger| finger == FingerName::Index);
        let point = closed.zip(index).map_or(0.0, |(closed, index)| ramp(closed - index, 0.25, 0.6));
        let hand = ArmGoal { grip: closed.unwrap_or(0.4), point, ..ArmGoal::default() };
        goals.arms[side_index(arm.side)] = measure_arm(rig, at, posture, anchor, &hand);
    }
    for at in 0..rig.legs.len() {
        let goal = measure_leg(rig, at, posture, anchor, &LegGoal::default());
        goals.legs[at] = LegGoal { free: ramp(goal.up, PLANTED_HEIGHT, FREE_HEIGHT), ..goal };
    }
    goals.wings.iter_mut().for_each(|wing| wing.open = f32::from(!rig.wings.is_empty()));
    for _ in 0..MATCHING_PASSES {
        poser.pose(&goals, anchor, |_| f32::MIN);
        match_directions(rig, &poser.posture, posture, &mut goals);
    }
    poser.pose(&goals, anchor, |_| f32::MIN);
    goals
}

/// Corrects the channels that only bend a line of joints, by how far the `posed` lines point from the `wanted` ones.
fn match_directions(rig: &Rig, posed: &Posture, wanted: &Posture, goals: &mut Goals) {
    let plan = &*rig.plan;
    // A rotation vector in degrees, in the space of `carrier`.
    let error = |carrier, from, to, tip: Vec3| {
        let line = |posture: &Posture| {
            posture.rotation(carrier).conjugate() * (posture.point(rig, to, tip) - posture.position(from))
        };
        rotation_vector(arc(line(posed), line(wanted))).map(f32::to_degrees)
    };
    if let [_, waist, _, ..] = plan.spine[..] {
        goals.chest.waist += error(plan.hips(), waist, plan.chest(), rig.points[plan.chest().index()]).x;
    }
    if let Some((&nape, head)) = plan.neck.first().zip(plan.head) {
        goals.head.neck += error(plan.chest(), nape, head, rig.points[head.index()]).x;
    }
    if let Some((&root, &last)) = plan.tail.first().zip(plan.tail.last()) {
        let middle = plan.tail[plan.tail.len() / 2];
        let [whole, end] = [root, middle].map(|from| error(plan.hips(), from, last, rig.extremity(last)));
        let tail = &mut goals.tail;
        (tail.raise, tail.curl) = (tail.raise + whole.x - (end.x - whole.x), tail.curl + 2.0 * (end.x - whole.x));
        (tail.sweep, tail.whip) = (tail.sweep - whole.y + (end.y - whole.y), tail.whip - 2.0 * (end.y - whole.y));
    }
    for wing in rig.wings.iter().take(2) {
        let [root, last] = [0, wing.bones.len() - 1].map(|at| wing.bones[at].joint);
        let [whole, end] = [root, last].map(|from| error(plan.chest(), from, last, wing.tip) * wing.side);
        let goal = &mut goals.wings[side_index(wing.side)];
        (goal.raise, goal.tip) = (goal.raise + whole.z - (end.z - whole.z) / 2.0, goal.tip + end.z - whole.z);
        (goal.sweep, goal.trail) = (goal.sweep + whole.y - (end.y - whole.y) / 2.0, goal.trail + end.y - whole.y);
    }
    for (leg, goal) in rig.legs.iter().zip(&mut goals.legs).filter(|(leg, _)| leg.has_hinge()) {
        let (top, knee) = (wanted.position(leg.bones[0]), |posture: &Posture| {
            posture.position(leg.bones[1]) - posture.position(leg.bones[0])
        });
        let line = (top - wanted.bottom(rig, leg)).normalize_or(Vec3::Y);
        // A straight leg's knee points nowhere.
        let bent = ramp(knee(wanted).reject_from_normalized(line).length() / leg.length, 0.02, 0.08);
        goal.splay += leg.side * angle_about(knee(posed), knee(wanted), line).to_degrees() * bent;
        if let Some(&hock) = leg.bones.get(2) {
            let flexion = |posture: &Posture| twist_about(posture.relative(rig, hock), leg.hinges[1]);
            goal.curl += (flexion(wanted) - flexion(posed)).to_degrees();
        }
    }
}
