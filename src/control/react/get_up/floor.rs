//! Keeping a posed body out of the ground.

use glam::Vec3;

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

/// Lifts the trunk, and then each hand and foot, by `share` of what it needs. `ends` is room for a place for each limb.
pub(super) fn clear(figure: &Proportions, terrain: &Terrain, posture: &mut Posture, share: f32, ends: &mut [Vec3]) {
    let rig = &*figure.rig;
    let limbs = || rig.legs.iter().take(figure.legs.len()).chain(&rig.arms);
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
