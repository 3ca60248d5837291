//! Reaching for the ground, or for a wall, to break a fall.

use glam::{Quat, Vec3};

use crate::body::{Posture, Rig};
use crate::math::geometry::ramp;
use crate::math::{Placement, frame};
use crate::motion::gait::Terrain;
use crate::motion::goals::{Goals, side_index};

/// A hand is aimed where its shoulder will be after this time.
const FORESIGHT_S: f32 = 0.2;
// In arm lengths.
const MAX_REACH: f32 = 0.92;
/// How far outside its shoulder a hand lands, and how far off it finds a wall.
const SPREAD: f32 = 0.22;
const WALL_RANGE: f32 = 1.6;
/// The share of the way that a hand turns its palm to what it reaches for.
const PALM_SHARE: f32 = 0.7;

/// Sends the hands of a figure that has this `posture`, and whose chest has this `velocity`, as far as the goals' `catch` says.
pub(super) fn reach(
    rig: &Rig,
    terrain: &Terrain,
    posture: &Posture,
    velocity: Vec3,
    facing: Quat,
    anchor: Placement,
    goals: &mut Goals,
) {
    let share = goals.muscles.catch;
    for arm in rig.arms.iter().filter(|arm| arm.has_hinge() && rig.plan.is_upright && share > 0.0) {
        let (shoulder, outward) = (posture.position(arm.bones[0]), facing * Vec3::X * arm.side * SPREAD * arm.length);
        let ahead = (velocity.with_y(0.0) * FORESIGHT_S).clamp_length_max(arm.length);
        let wall =
            terrain.surroundings.cast_ray(shoulder + outward, ahead.normalize_or_zero() * WALL_RANGE * arm.length);
        let (mut spot, normal) =
            wall.map_or_else(|| terrain.under(shoulder + outward + ahead), |hit| (hit.position, hit.normal));
        // With the chest low, a hand that stayed under the shoulder would be trapped there.
        let low = ramp((shoulder - spot).dot(normal) / arm.length, 0.7, 0.25);
        spot += (outward + facing * Vec3::Z * SPREAD * arm.length / 2.0) * low + normal * arm.palm_depth;
        let wrist = shoulder + (spot - shoulder).clamp_length_max(MAX_REACH * arm.length);
        let palm =
            frame((facing * Vec3::Z + Vec3::Y).reject_from(normal), -normal) * frame(Vec3::Z, Vec3::NEG_Y).conjugate();
        let goal = &mut goals.arms[side_index(arm.side)];
        goal.set_wrist(anchor.to_local(wrist), anchor.rotation.conjugate() * palm);
        (goal.reach, goal.press) = (share, share * PALM_SHARE);
    }
}
