//! A wing's or a fin's measurements, in figure space.

use glam::{FloatExt, Quat, Vec3};

use super::anatomy::Anatomy;
use super::plan::Limb;
use super::survey::Kind;
use crate::math::arc;
use crate::math::geometry::ramp;
use crate::skeleton::JointId;

// A folded wing is swept back by these angles at its root and at its tip, and rolled down against the flank.
const FOLDED_ROOT_SWEEP_RAD: f32 = 1.32;
const FOLDED_TIP_SWEEP_RAD: f32 = 1.62;
const FOLDED_ROOT_ROLL_RAD: f32 = 0.35;
const FOLDED_TIP_ROLL_RAD: f32 = 0.95;
/// A real wing folds in a zigzag, which would crumple a flat mesh. It is drawn in by this share of its length instead.
const FOLDED_SHORTENING: f32 = 0.42;
// A wing was modelled spread if it trails by less than this sine of an angle, and folded if by more than that one.
const SPREAD_TRAIL: f32 = 0.6;
const FOLDED_TRAIL: f32 = 0.85;

#[derive(Debug, Clone, Copy)]
pub struct WingBone {
    pub joint: JointId,
    /// From 0 at the wing's root to 1 for its last bone.
    pub along: f32,
    /// Its rotations from the reference pose: level and stretched out, and lying along the body.
    pub spread: Quat,
    pub folded: Quat,
    /// How far it slides toward the bone before it as the wing folds.
    pub tuck: Vec3,
}

#[derive(Debug, Clone)]
pub struct Wing {
    /// 1 on the left, and −1 on the right.
    pub side: f32,
    pub bones: Vec<WingBone>,
    /// Where its skin ends.
    pub tip: Vec3,
}

impl Wing {
    pub(super) fn new(anatomy: &Anatomy, limb: &Limb) -> Self {
        let (side, tip, count) = (limb.side.sign(), anatomy.point(limb.tip), limb.joints().count());
        let points: Vec<_> = limb.joints().map(|joint| anatomy.points[joint.index()]).chain([tip]).collect();
        let span = (tip - points[0]).normalize_or(Vec3::X * side);
        let is_folded = ramp(-span.z, SPREAD_TRAIL, FOLDED_TRAIL);
        let levelled = Quat::from_rotation_z(-side * span.y.atan2(side * span.x));
        let bone = |(at, joint): (usize, JointId)| {
            let along = at as f32 / (count - 1).max(1) as f32;
            let unfolded = arc(points[at + 1] - points[at], Vec3::X * side);
            let spread = levelled.slerp(unfolded, is_folded);
            let sweep = FOLDED_ROOT_SWEEP_RAD.lerp(FOLDED_TIP_SWEEP_RAD, along) - (-span.z).asin().max(0.0);
            let tucked = Quat::from_rotation_z(-side * FOLDED_ROOT_ROLL_RAD.lerp(FOLDED_TIP_ROLL_RAD, along.sqrt()))
                * Quat::from_rotation_y(side * sweep)
                * levelled;
            // A fin stays as it was modelled.
            let share = f32::from(anatomy.kind != Kind::Swimmer);
            let [spread, folded] =
                [spread, tucked.slerp(Quat::IDENTITY, is_folded)].map(|own| Quat::IDENTITY.slerp(own, share));
            let tuck = (points[at.saturating_sub(1)] - points[at]) * FOLDED_SHORTENING * share * (1.0 - is_folded);
            WingBone { joint, along, spread, folded, tuck }
        };
        Self { side, bones: limb.joints().enumerate().map(bone).collect(), tip }
    }
}
