//! Keeping two hands together: on one weapon, in a clap or in a guard. Matching only the arms' angles parts them on any
//! figure with other shoulders.

use glam::{Quat, Vec3};

use crate::body::{LimbChain, Posture, Rig};
use crate::math::geometry::ramp;

/// Hands work together if they are nearer than the first share of an arm's length, and not at all beyond the second.
const TOGETHER_DISTANCE: f32 = 0.6;
const APART_DISTANCE: f32 = 0.8;
/// The same for their distance across the chest, as a share of the shoulders' width. Hanging arms are that far apart.
const TOGETHER_WIDTH: f32 = 0.55;
const APART_WIDTH: f32 = 0.9;
/// The pair is drawn toward each shoulder that cannot reach it, in turn, so many times.
const REACH_PASSES: usize = 8;

/// Moves the wrists of `ours` so that they lie to each other as the source's do. `rotation` takes the source's space to the
/// target's. Call it between two solves.
pub(super) fn keep_hands_together(
    (source, from, theirs): (&Rig, [&LimbChain; 2], &Posture),
    (target, to, ours): (&Rig, [&LimbChain; 2], &mut Posture),
    rotation: Quat,
) {
    let span = theirs.bottom(source, from[1]) - theirs.bottom(source, from[0]);
    let (across, width) =
        (theirs.position(from[1].bones[0]) - theirs.position(from[0].bones[0])).normalize_and_length();
    let share = (1.0 - ramp(span.length() / from[0].length, TOGETHER_DISTANCE, APART_DISTANCE))
        * (1.0 - ramp(span.dot(across) / width, TOGETHER_WIDTH, APART_WIDTH));
    if share.is_nan() || share <= 0.0 {
        return;
    }
    let wrists = to.map(|arm| ours.bottom(target, arm));
    let half = rotation * span * (to[0].length / from[0].length) / 2.0;
    let mut middle: Vec3 = wrists[0].midpoint(wrists[1]);
    for (arm, offset) in to.into_iter().zip([-half, half]).cycle().take(2 * REACH_PASSES) {
        let shoulder = ours.position(arm.bones[0]);
        middle = shoulder + (middle + offset - shoulder).clamp_length_max(arm.reach) - offset;
    }
    for ((arm, wrist), offset) in to.into_iter().zip(wrists).zip([-half, half]) {
        ours.move_end(target, arm, wrist.lerp(middle + offset, share));
    }
}
