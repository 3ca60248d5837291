//! Keeping a posed body out of the ground.

use glam::{Quat, Vec3};

use crate::body::{LimbChain, Posture, Rig};
use crate::control::gait::Terrain;
use crate::control::posing::{Goals, Proportions};
use crate::math::geometry::ramp;
use crate::settings::BodyPart;
use crate::skeleton::JointId;

/// A knee rises by less than the hips do, so the lift is found in this many passes.
const PASSES: usize = 3;
/// An elbow is at most this share of its arm's length thick, and swings by at most the second angle in a pass.
const ELBOW_RADIUS: f32 = 0.12;
const MAX_SWIVEL: f32 = 0.5;

/// A hand is meant for the floor if its goal is within this share of its arm's length of lying there.
const PLANTED: f32 = 0.06;

/// [`Posture::deepest`] on this terrain.
pub(super) fn deepest(
    rig: &Rig,
    terrain: &Terrain,
    posture: &Posture,
    is_chosen: impl Fn(BodyPart, JointId) -> bool,
) -> (Vec3, f32) {
    posture.deepest(rig, |point| terrain.under(point).0.y, is_chosen)
}

/// Whether a segment holds the body up when it touches: the trunk, the head, and a leg down to its knee.
pub(super) fn bears(rig: &Rig) -> impl Fn(BodyPart, JointId) -> bool {
    let is_foot = |joint| rig.legs.iter().any(|leg| leg.last() == joint && leg.bones[0] != joint);
    move |part, joint| rig.is_core(part, joint) || part == BodyPart::Head || (part == BodyPart::Leg && !is_foot(joint))
}

/// Swings an elbow up and outward, about the line from the shoulder to the wrist.
fn clear_elbow(rig: &Rig, terrain: &Terrain, posture: &mut Posture, arm: &LimbChain, share: f32) {
    let [upper, lower] = arm.bones[..] else { return };
    for _ in 0..PASSES {
        let depth =
            deepest(rig, terrain, posture, |part, joint| part == BodyPart::Arm && (joint == upper || joint == lower)).1;
        let depth = depth
            .min(terrain.under(posture.position(lower)).0.y + ELBOW_RADIUS * arm.length - posture.position(lower).y);
        if depth <= 0.0 {
            return;
        }
        let top = posture.position(upper);
        let (axis, outward) = (
            (posture.bottom(rig, arm) - top).normalize_or(Vec3::Y),
            (top - posture.position(rig.plan.chest())).with_y(0.0),
        );
        let way = axis.cross(posture.position(lower) - top);
        let angle = (depth / way.length().max(f32::EPSILON)).min(MAX_SWIVEL) * share;
        let turn = Quat::from_axis_angle(axis, angle.copysign(way.dot(Vec3::Y + outward.normalize_or_zero())));
        arm.end.into_iter().for_each(|end| posture.set(end, posture.rotation(end)));
        [upper, lower].into_iter().for_each(|bone| posture.set(bone, turn * posture.rotation(bone)));
        posture.solve(rig, posture.pelvis(rig));
    }
}

/// Lifts the trunk, and then each hand and foot, by `share` of what it needs. `ends` is room for a place for each limb.
pub(super) fn clear(figure: &Proportions, terrain: &Terrain, posture: &mut Posture, share: f32, ends: &mut [Vec3]) {
    let rig = &*figure.rig;
    let limbs = || rig.legs.iter().take(figure.legs.len()).chain(&rig.arms);
    let head = rig.plan.head.filter(|_| !rig.plan.is_upright && !rig.plan.neck.is_empty());
    for top in rig.arms.iter().filter_map(|arm| arm.end).chain(head) {
        posture.turn_clear(rig, |point| terrain.under(point).0.y, top, share);
    }
    let depth = |posture: &Posture, limb: &LimbChain| {
        deepest(rig, terrain, posture, |part, joint| part != BodyPart::Prop && joint == limb.last()).1
    };
    limbs().zip(&mut *ends).for_each(|(limb, end)| *end = posture.bottom(rig, limb));
    for _ in 0..PASSES {
        let (lift, mut has_moved) = (deepest(rig, terrain, posture, bears(rig)).1.max(0.0) * share, false);
        let hips = posture.pelvis(rig) + Vec3::Y * lift;
        for (limb, end) in limbs().zip(&mut *ends) {
            let rise = depth(posture, limb).max(0.0) * share;
            (end.y, has_moved) = (end.y.max(posture.bottom(rig, limb).y + rise), has_moved || rise > 0.0);
        }
        if lift == 0.0 && !has_moved {
            break;
        }
        posture.solve(rig, hips);
        for (limb, &end) in limbs().zip(&*ends) {
            // A limb of one bone can only swing outward.
            let top = posture.position(limb.bones[0]);
            let level = (end - top).with_y(0.0).normalize_or_zero()
                * (limb.length.powi(2) - (end.y - top.y).powi(2)).max(0.0).sqrt();
            let is_arm = rig.plan.part(limb.bones[0]) == BodyPart::Arm;
            posture.move_end(
                rig,
                limb,
                if limb.bones.len() == 1 && is_arm { (top + level).with_y(end.y) } else { end },
            );
        }
        posture.solve(rig, hips);
    }
    rig.arms.iter().for_each(|arm| clear_elbow(rig, terrain, posture, arm, share));
}

/// Brings each hand that `goals` plant down by `share` of any gap under it. A blunt arm with no hand would hover.
pub(super) fn plant_hands(
    figure: &Proportions,
    terrain: &Terrain,
    (posture, goals): (&mut Posture, &Goals),
    share: f32,
) {
    let rig = &*figure.rig;
    for ((arm, chain), goal) in figure.arms.iter().zip(&rig.arms).zip(&goals.arms).filter(|own| own.0.1.bones.len() > 1)
    {
        let lifted = goal.wrist.y - terrain.under(goal.wrist).0.y - arm.palm_depth;
        let firmness = share * ramp(goal.reach, 0.8, 1.0) * ramp(lifted / chain.length, PLANTED, 0.0);
        let gap = -deepest(rig, terrain, posture, |part, joint| part == BodyPart::Arm && joint == chain.last()).1;
        if firmness > 0.0 && gap > 0.0 {
            let lower = posture.bottom(rig, chain) - Vec3::Y * gap.min(arm.palm_depth) * firmness;
            posture.move_end(rig, chain, lower);
            posture.solve(rig, posture.pelvis(rig));
        }
    }
}
