//! Fitting what a key says by place: a hand at a landmark, a blade's aim, a nose at the floor. Each becomes angles for this body, so
//! that the limb then moves between its keys in arcs.

use std::ops::Range;

use glam::{Quat, Vec3};

use super::curve::Key;
use super::file::{HandKey, Landmark};
use super::fitting::{Fitting, LADEN_SWING};
use crate::body::{Arm, BodyPart, Posture, Prop, Rig};
use crate::math::geometry::ramp;
use crate::math::{Placement, arc, rotation_vector};
use crate::motion::goals::{ArmGoal, Channels, Goals, Hips, Part, side_index};
use crate::motion::poser::{aim_hand, measure_arm};

const USUAL_FLARE_DEG: f32 = 15.0;
/// An arm that bears weight is this near to straight at most.
const PROPPING_REACH: f32 = 0.95;
/// The trunk tips toward a hand that cannot reach the floor in so many passes, by at most this in each.
const LEANING_PASSES: usize = 5;
const MAX_LEAN_DEG: f32 = 8.0;
/// A planted hand goes this share of the way to lying flat, since a wrist does not bend to a right angle.
const PLANTED_PRESS: f32 = 0.75;
/// A hand on a knee is this many leg lengths above the joint.
const KNEECAP: f32 = 0.08;
/// To lower its nose, a figure bends its neck until that points so far below level, and dips its front by up to this share of
/// its height.
const STEEPEST_NECK_DEG: f32 = 46.0;
const MAX_DIP: f32 = 0.08;
const NOSE_TRIALS: usize = 24;
/// A very long arm is carried half bent, clear of the floor and of the face: its elbow goes this share of the way to that angle.
const LONG_ARM_SHARE: f32 = 0.65;
const LONG_ARM_ELBOW_DEG: f32 = 62.0;
// A figure comes to lie down, and an arm to be raised, over these ranges.
const LYING_PITCH_DEG: Range<f32> = 60.0..85.0;
const LYING_DROP: Range<f32> = 0.8..0.95;
const RAISED_SWING_DEG: Range<f32> = 70.0..120.0;
// As shares of the hips' height.
const KNEE_HEIGHT: f32 = 0.5;
const ANKLE_HEIGHT: f32 = 0.2;

/// Where `hand` puts the wrist. `root` turns the figure's axes into the world's.
fn wrist_place(rig: &Rig, at: usize, hand: &HandKey, root: Quat, posture: &Posture) -> Vec3 {
    let (arm, plan) = (&rig.arms[at], &*rig.plan);
    let offset = hand.at.unwrap_or_default() * Vec3::new(arm.side, 1.0, 1.0) * arm.length;
    let shoulder = posture.position(arm.bones[0]);
    match hand.from.unwrap_or(Landmark::Shoulder) {
        Landmark::Shoulder => shoulder + root * offset,
        Landmark::Chest => shoulder + posture.rotation(plan.arms[at].attachment) * offset,
        Landmark::Hips => posture.point(rig, plan.hips(), rig.pelvis + offset),
        Landmark::Head => {
            let head = plan.head.unwrap_or(plan.chest());
            let skull = rig.obstacles.iter().find(|obstacle| obstacle.joint == head);
            posture.point(rig, head, skull.map_or(rig.points[head.index()], |skull| skull.centre) + offset)
        }
        Landmark::Knee => {
            let knee = rig.legs.iter().find(|leg| leg.side == arm.side).map(|leg| match leg.bones.get(1) {
                Some(&knee) => posture.position(knee),
                None => posture.position(leg.bones[0]).midpoint(posture.bottom(rig, leg)),
            });
            knee.unwrap_or(posture.pelvis(rig)) + Vec3::Y * KNEECAP * rig.leg_length + root * offset
        }
        Landmark::Floor => {
            // A short arm is planted nearer, where it can reach.
            let (place, height) = (root * offset, arm.palm_depth + offset.y);
            let room = (arm.reach.powi(2) - (shoulder.y - height).powi(2)).max(0.0).sqrt().max(arm.length / 4.0);
            (shoulder + place.with_y(0.0).clamp_length_max(room)).with_y(height)
        }
    }
}

/// Tips the trunk toward a hand that should be on the floor and cannot reach it.
fn lean_toward_floor(fitting: &mut Fitting, arm: &Arm, time: f32, goals: &mut Goals) {
    let rig = fitting.rig;
    for _ in (0..LEANING_PASSES).filter(|_| arm.has_hinge() && time > 0.0) {
        let posture = &fitting.poser.posture;
        let (shoulder, pelvis) = (posture.position(arm.bones[0]), posture.pelvis(rig));
        let short = shoulder.y - arm.palm_depth - PROPPING_REACH * arm.reach;
        let ahead = (Quat::from_rotation_y(-(goals.root.turn + goals.hips.turn).to_radians()) * (shoulder - pelvis)).z;
        // An upright trunk would have to tip far to gain little.
        let leverage = ramp(ahead.abs() / shoulder.distance(pelvis), 0.3, 0.6);
        if short <= 0.0 || leverage == 0.0 {
            return;
        }
        goals.hips.pitch +=
            (short / ahead).to_degrees().clamp(-MAX_LEAN_DEG, MAX_LEAN_DEG) * leverage * rig.lightness().powi(2);
        fitting.rekey(Part::Hips, time, goals);
        fitting.pose(goals);
    }
}

/// The goal of arm number `at` that does what `hand` says, at `time`.
fn place_hand(fitting: &mut Fitting, at: usize, time: f32, hand: &HandKey, goal: ArmGoal) -> ArmGoal {
    let (rig, mut goals) = (fitting.rig, fitting.goals_at(time));
    let (arm, side, root) = (&rig.arms[at], side_index(rig.arms[at].side), goals.root.placement(rig).rotation);
    let outward = |vector: Vec3| root * (vector * Vec3::new(arm.side, 1.0, 1.0));
    let is_planted = hand.from == Some(Landmark::Floor);
    goals.arms[side] = ArmGoal { hold: 0.0, ..goal };
    fitting.pose(&goals);
    if is_planted || goal.reach > 0.0 {
        lean_toward_floor(fitting, arm, time, &mut goals);
    }
    if hand.at.is_some() {
        let posture = &fitting.poser.posture;
        let place = wrist_place(rig, at, hand, root, posture);
        // The elbow points where it would if the straight arm had swung there from hanging.
        let toward =
            posture.rotation(rig.plan.arms[at].attachment).conjugate() * (place - posture.position(arm.bones[0]));
        let swing = rotation_vector(arc(Vec3::NEG_Y, toward)).map(f32::to_degrees);
        let (twist, own) = (hand.flare.unwrap_or(USUAL_FLARE_DEG), &mut goals.arms[side]);
        *own = ArmGoal {
            swing: -swing.x,
            spread: arm.side * swing.z,
            twist,
            elbow: 0.0,
            reach: 1.0,
            press: f32::from(is_planted),
            ..*own
        };
        let fingers = hand.aim.filter(|_| is_planted).map_or(root * Vec3::Z, outward);
        own.set_wrist(place, Quat::from_rotation_y(crate::math::geometry::heading_of(fingers)));
        fitting.pose(&goals);
    }
    let posture = &mut fitting.poser.posture;
    for (axis, direction) in [(arm.flat.conjugate() * Vec3::NEG_Y, hand.palm), (arm.prop_axis, hand.aim)] {
        direction.filter(|_| !is_planted).into_iter().for_each(|way| aim_hand(rig, arm, axis, outward(way), posture));
    }
    let seen = measure_arm(rig, at, posture, Placement::IDENTITY, &goal);
    let pin = if hand.at.is_some() { f32::from(is_planted) } else { goal.reach };
    let mut placed = ArmGoal { reach: pin, press: PLANTED_PRESS * pin, shrug: goal.shrug, hunch: goal.hunch, ..seen };
    if pin > 0.0 {
        placed.set_wrist(goals.arms[side].wrist(), goals.arms[side].palm());
    }
    if hand.at.is_some() || pin > 0.0 {
        return placed;
    }
    ArmGoal { swing: goal.swing, spread: goal.spread, twist: goal.twist, elbow: goal.elbow, ..placed }
}

/// From 0 for an arm whose fingers hang above the knees, to 1 for one whose fingers hang near the floor.
fn excess_length(rig: &Rig, arm: &Arm) -> f32 {
    let fingertips = arm.top().y - arm.length - 2.0 * arm.palm.length();
    ramp(fingertips / rig.hip_height, KNEE_HEIGHT, ANKLE_HEIGHT) * f32::from(rig.is_person())
}

/// Keeps a prop near where the `stance` has it, in a move that was written for empty hands. The arm still opens to the side, a
/// weapon can be raised overhead, and a figure that lies down lets its load lie too.
fn keep_carrying(arm: &Arm, stance: &ArmGoal, goal: ArmGoal, hips: &Hips) -> ArmGoal {
    let lying = ramp(hips.pitch.abs(), LYING_PITCH_DEG.start, LYING_PITCH_DEG.end)
        * ramp(-hips.up, LYING_DROP.start, LYING_DROP.end);
    let raised = ramp(goal.swing, RAISED_SWING_DEG.start, RAISED_SWING_DEG.end) * f32::from(arm.prop != Prop::Shield);
    ArmGoal { spread: goal.spread.max(stance.spread), ..stance.lerp(&goal, LADEN_SWING.max(lying).max(raised)) }
}

pub(super) fn key_arms(fitting: &mut Fitting, end: Option<&Goals>) {
    let rig = fitting.rig;
    let plants =
        fitting.variant.keys.iter().flat_map(|key| &key.parts).any(|key| key.hand.from == Some(Landmark::Floor));
    let is_written = !fitting.variant.relative && fitting.variant.leg_length.is_none();
    let is_for_empty_hands =
        is_written && fitting.from.is_some() && !fitting.variant.needs.iter().any(|need| need.is_prop());
    // Both arms are keyed at one time before either is at the next, since planting a hand may tip the trunk.
    let mut keys: Vec<_> =
        (0..2).flat_map(|side| fitting.keys_of(Part::Arm(side)).map(move |key| (side, key))).collect();
    keys.sort_by(|a, b| a.1.0.total_cmp(&b.1.0));
    for (side, (time, ease, keys)) in keys {
        let (part, mut hand) = (Part::Arm(side), HandKey::default());
        let mut row = fitting.latest(part);
        // A planted hand stays, as a foot does, until a key moves it.
        if keys.is_empty() && (ArmGoal::from_row(&row).reach == 0.0 || time >= fitting.seconds) {
            continue;
        }
        for key in &keys {
            key.apply(&fitting.base(part), &mut row);
            hand = if key.hand == HandKey::default() { hand } else { key.hand };
        }
        let mut goal = ArmGoal::from_row(&row);
        if fitting.variant.relative && rig.arms.iter().any(|arm| side_index(arm.side) == side && arm.is_holding()) {
            goal = fitting.stance.arms[side].lerp(&goal, LADEN_SWING);
        }
        if keys.iter().any(|key| !key.values.is_empty()) {
            (goal.reach, goal.press) = (0.0, 0.0);
        }
        let arm = rig.arms.iter().position(|arm| side_index(arm.side) == side).filter(|_| rig.plan.is_upright);
        if let Some(at) = arm.filter(|_| is_written && keys.iter().any(|key| key.sets("elbow"))) {
            goal.elbow += (LONG_ARM_ELBOW_DEG - goal.elbow) * LONG_ARM_SHARE * excess_length(rig, &rig.arms[at]);
        }
        if let Some(at) = arm.filter(|_| plants || goal.reach > 0.0 || hand != HandKey::default()) {
            goal = place_hand(fitting, at, time, &hand, goal);
        }
        let holder = arm.map(|at| &rig.arms[at]).filter(|arm| arm.is_holding() && is_for_empty_hands);
        if let Some(arm) = holder.filter(|_| goal.reach == 0.0 && hand.at.is_none()) {
            goal = keep_carrying(
                arm,
                &fitting.stance.arms[side],
                goal,
                &Hips::from_row(&fitting.row_at(Part::Hips, time)),
            );
        }
        fitting.tracks[part.index()].set(Key { time, value: goal.row(), ease });
    }
    for side in 0..2 {
        end.into_iter().for_each(|end| fitting.rekey(Part::Arm(side), fitting.seconds, end));
        keep_planted_places(&mut fitting.tracks[Part::Arm(side).index()].0);
    }
}

/// A free key has no place of its own, so it takes that of the planted key beside it.
fn keep_planted_places(keys: &mut [Key]) {
    for at in 0..keys.len() {
        let goal = |at: usize| keys.get(at).map(|key| ArmGoal::from_row(&key.value));
        let planted = [at.wrapping_sub(1), at + 1].into_iter().filter_map(goal).find(|other| other.reach > 0.0);
        if let Some((mut own, planted)) = goal(at).filter(|own| own.reach == 0.0).zip(planted) {
            own.set_wrist(planted.wrist(), planted.palm());
            keys[at].value = own.row();
        }
    }
}

/// At each key that gives the nose a height, bends the neck and then dips the front until the head is that low.
pub(super) fn lower_head(fitting: &mut Fitting) {
    let rig = fitting.rig;
    let Some(head) = rig.plan.head else { return };
    let neck = rig.plan.neck.first().map(|nape| rig.points[head.index()] - rig.points[nape.index()]);
    let most = neck.map_or(0.0, |neck| (neck.y.atan2(neck.z).to_degrees() + STEEPEST_NECK_DEG).max(0.0));
    let heights = fitting.keys_of(Part::Head).filter_map(|(time, _, keys)| Some((time, keys.last()?.nose?)));
    // Each key starts from the file's pose, and not from the dip of the key before it.
    let keys: Vec<_> = heights.map(|(time, height)| (time, height, fitting.goals_at(time))).collect();
    for (time, height, start) in keys {
        let mut best = None::<(f32, Goals)>;
        for trial in 0..=NOSE_TRIALS {
            let (share, mut goals) = (trial as f32 / NOSE_TRIALS as f32, start.clone());
            goals.head.neck += (most - start.head.neck) * (2.0 * share).min(1.0);
            goals.chest.up -= MAX_DIP * share;
            fitting.poser.pose(&goals, Placement::IDENTITY, |_| f32::MIN);
            let skull = rig
                .segments
                .iter()
                .filter(|segment| rig.carries(head, segment.joint) && segment.part != BodyPart::Prop);
            let lows = skull.filter_map(|segment| fitting.poser.posture.lowest(rig, &segment.hull));
            let excess = lows.map(|low| low.1.y).fold(fitting.poser.posture.position(head).y, f32::min)
                - height * rig.leg_length;
            best = best.filter(|best| best.0 <= excess.abs()).or(Some((excess.abs(), goals)));
            if excess <= 0.0 {
                break;
            }
        }
        for part in [Part::Head, Part::Chest] {
            best.iter().for_each(|(_, goals)| fitting.rekey(part, time, goals));
        }
    }
}
