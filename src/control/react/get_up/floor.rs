//! Keeping a posed body out of the ground.

use glam::{Quat, Vec3};

use crate::body::{LimbChain, Posture, Rig};
use crate::control::gait::Terrain;
use crate::control::posing::Proportions;
use crate::settings::BodyPart;
use crate::skeleton::JointId;

/// Flesh gives by this share of the figure's height.
const GIVE: f32 = 0.004;
/// A knee rises by less than the hips do, so the lift is found in this many passes.
const PASSES: usize = 3;

/// The deepest skin of the segments that `is_chosen`: where it is, and how far under the ground. That is negative above it.
pub(super) fn deepest(
    rig: &Rig,
    terrain: &Terrain,
    posture: &Posture,
    is_chosen: impl Fn(BodyPart, JointId) -> bool,
) -> (Vec3, f32) {
    let chosen = rig.segments.iter().filter(|segment| is_chosen(segment.part, segment.joint));
    let lows = chosen.filter_map(|segment| posture.lowest(rig, &segment.hull));
    let depths = lows.map(|(_, low)| (low, terrain.under(low).0.y - low.y - GIVE * rig.bounds.max.y));
    depths.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((Vec3::ZERO, f32::MIN))
}

/// Whether a segment holds the body up when it touches: the trunk, the head, and a leg down to its knee.
pub(super) fn bears(rig: &Rig) -> impl Fn(BodyPart, JointId) -> bool {
    let is_foot = |joint| rig.legs.iter().any(|leg| leg.last() == joint && leg.bones[0] != joint);
    move |part, joint| matches!(part, BodyPart::Trunk | BodyPart::Head) || (part == BodyPart::Leg && !is_foot(joint))
}

/// Turns a hand or a head by `share` of what it takes to bring all that it carries, a weapon or antlers, out of the ground.
fn turn_clear(rig: &Rig, terrain: &Terrain, posture: &mut Posture, top: Option<JointId>, share: f32) {
    let Some(top) = top else { return };
    for _ in 0..PASSES {
        let (low, depth) =
            deepest(rig, terrain, posture, |_, joint| rig.plan.ancestry(joint).any(|above| above == top));
        let (lever, length) = (low - posture.position(top)).normalize_and_length();
        if depth <= 0.0 || lever.y >= 0.0 {
            return;
        }
        let angle = (lever.y + depth / length).min(0.0).asin() - lever.y.max(-1.0).asin();
        let axis = lever.cross(Vec3::Y).normalize_or(Vec3::X);
        posture.rotate_branch(rig, top, Quat::from_axis_angle(axis, angle * share));
        posture.solve(rig, posture.pelvis(rig));
    }
}

/// Lifts the trunk, and then each hand and foot, by `share` of what it needs. `ends` is room for a place for each limb.
pub(super) fn clear(figure: &Proportions, terrain: &Terrain, posture: &mut Posture, share: f32, ends: &mut [Vec3]) {
    let rig = &*figure.rig;
    let limbs = || rig.legs.iter().take(figure.legs.len()).chain(&rig.arms);
    rig.arms.iter().for_each(|arm| turn_clear(rig, terrain, posture, arm.end, share));
    let has_neck = !rig.plan.is_upright && !rig.plan.neck.is_empty();
    turn_clear(rig, terrain, posture, rig.plan.head.filter(|_| has_neck), share);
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
}
