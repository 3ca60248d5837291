//! Guessing limits and hinges from anatomy, the rest pose and the file's clips.

use std::sync::Arc;

use glam::Quat;

use super::ranges::{Range, range_of};
use super::skin_edges::SkinEdges;
use crate::clip::{Clip, Property};
use crate::ragdoll::RagdollBodies;

use crate::math::{Angles, Axis, rotation_of};
use crate::skeleton::{Limits, Skeleton};

/// Poses looked at in each clip.
const SAMPLES: usize = 16;
/// This share of them at each extreme is ignored: a spin attack is not anatomy.
const OUTLIERS: f32 = 0.02;

/// One joint at a limit stretches no edge of the skin by more than this share of the figure's size.
const MAX_STRETCH: f32 = 0.055;
/// Fingers, ears and the like, which physics leaves alone.
const RIDER: Limits = Limits::new([-100.0, 100.0], [-100.0, 100.0], [-60.0, 60.0]);
/// Degrees by which clips may widen those.
const RIDER_ROOM: [f32; 3] = [80.0; 3];

/// Gives limits to each joint that has none of the user's own.
pub(crate) fn infer_limits(
    skeleton: &mut Skeleton,
    (ragdoll, edges): (&RagdollBodies, &SkinEdges),
    clips: &[Arc<Clip>],
) {
    let open: Vec<_> =
        skeleton.joints().filter(|&joint| skeleton[joint].limits.is_none() || skeleton[joint].is_inferred).collect();
    for &joint in &open {
        let own_frame = skeleton[joint].frame.filter(|_| !skeleton[joint].is_inferred);
        skeleton.set_inferred(joint, None, own_frame);
    }
    let turns = turns_in_clips(skeleton, ragdoll, clips);
    for joint in open {
        let Some(body) = ragdoll.body_of[joint.index()].filter(|_| skeleton.base() != Some(joint)) else { continue };
        let (plan, turns) = (&ragdoll.bodies[body], &turns[joint.index()][..]);
        let (limits, frame) = match (plan.joint == joint, plan.parent) {
            (true, None) => continue,
            (false, _) => (widen(RIDER, skeleton.frame(joint), turns, RIDER_ROOM), skeleton[joint].frame),
            (true, Some(_)) => {
                let Range { limits, frame, room } = range_of(skeleton, ragdoll, body, turns);
                let limits = widen(limits, frame.unwrap_or(skeleton.frame(joint)), turns, room);
                (spare_skin(limits, frame.unwrap_or(skeleton.frame(joint)), turns, (ragdoll, edges), body), frame)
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

/// Each joint's rotations from rest, in model space. The keys of a detached body are counted from something else, and
/// tell nothing.
fn turns_in_clips(skeleton: &Skeleton, ragdoll: &RagdollBodies, clips: &[Arc<Clip>]) -> Vec<Vec<Quat>> {
    let (mut turns, mut pose) = (vec![Vec::new(); skeleton.len()], skeleton.rest().clone());
    for clip in clips {
        let seconds = clip.seconds();
        for track in clip.tracks.iter().filter(|track| {
            track.property == Property::Rotation && ragdoll.body_at(track.joint).is_none_or(|body| !body.is_detached)
        }) {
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
    (ragdoll, edges): (&RagdollBodies, &SkinEdges),
    body: usize,
) -> Limits {
    let growth = edges.growth(ragdoll, body);
    for axis in Axis::ALL {
        for (limit, used) in limits[axis].iter_mut().zip(range(frame, turns, axis)) {
            let is_spared = |&degrees: &f32| {
                let mut angles = Angles::default();
                angles[axis] = degrees;
                growth(frame * angles.to_rotation() * frame.inverse()) <= MAX_STRETCH * ragdoll.size
            };
            let spared =
                (11..=20).rev().map(|step| *limit * step as f32 / 20.0).find(is_spared).unwrap_or(*limit / 2.0);
            *limit = used.clamp(spared.min(*limit), spared.max(*limit));
        }
    }
    limits
}
