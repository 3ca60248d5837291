//! Finding the best single cycle in a longer take.

use glam::{Quat, Vec3};

use crate::body::BodyPlan;
use crate::clip::Clip;
use crate::error::{Error, Result};
use crate::keys::ensure_room_for;
use crate::skeleton::Skeleton;

const FPS: f32 = 60.0;
const MIN_CYCLE_S: f32 = 0.25;
const MAX_CYCLE_S: f32 = 8.0;
/// Two moments are alike if their poses are, and the poses this long afterward, so that they move alike too.
const LOOK_AHEAD_S: f32 = 0.08;
/// The figure is back at a pose when its distance from that has fallen to this share of the greatest that it reached.
const RETURNED: f32 = 0.4;
/// A cycle moves at least this share as far as the widest that is found, or it is only a pause in the take.
const MIN_SWING: f32 = 0.6;

struct Cycle {
    first: usize,
    last: usize,
    /// Between its two ends, and from its first frame to the one least like that.
    gap: f32,
    swing: f32,
}

/// The start and the end, in seconds, of the one cycle whose ends are most alike. `footing` gives the point of the floor
/// below the hips, and their heading, at a time.
pub(super) fn find_cycle(
    (skeleton, plan): (&Skeleton, &BodyPlan),
    clip: &Clip,
    footing: impl Fn(f32) -> (Vec3, f32),
) -> Result<[f32; 2]> {
    ensure_room_for(skeleton, clip.seconds() * FPS)?;
    let count = (clip.seconds() * FPS).round().max(1.0) as usize;
    let time = |frame: usize| clip.seconds() * frame as f32 / count as f32;
    let limbs = plan.limbs().flat_map(|limb| limb.joints().skip(1).chain(limb.toe));
    let joints: Vec<_> = limbs.chain(plan.spine.iter().chain(&plan.head).chain(&plan.tail).copied()).collect();
    let shape = |frame: usize| {
        let (model, (ground, heading)) =
            (skeleton.model_pose(&clip.pose_at(skeleton, time(frame))), footing(time(frame)));
        joints.iter().map(|&joint| Quat::from_rotation_y(-heading) * (model.position(joint) - ground)).collect()
    };
    let shapes: Vec<Vec<Vec3>> = (0..=count).map(shape).collect();
    let distance = |a: usize, b: usize| {
        let ahead = ((LOOK_AHEAD_S * FPS) as usize).min(count - b);
        let pairs = [0, ahead].into_iter().flat_map(|later| shapes[a + later].iter().zip(&shapes[b + later]));
        pairs.map(|(a, b)| a.distance_squared(*b)).sum::<f32>().sqrt()
    };
    let cycles: Vec<_> = (0..count).filter_map(|first| first_return(first, count, distance)).collect();
    let widest = cycles.iter().map(|cycle| cycle.swing).fold(0.0, f32::max);
    let lively = cycles.iter().filter(|cycle| cycle.swing >= MIN_SWING * widest);
    let best = lively.min_by(|a, b| (a.gap / a.swing).total_cmp(&(b.gap / b.swing)));
    let no_cycle = || Error::new(format!("\"{}\" never comes back to an earlier pose, so it has no cycle", clip.name));
    best.map(|cycle| [time(cycle.first), time(cycle.last)]).ok_or_else(no_cycle)
}

/// The cycle that starts at frame `first`, and ends at the closest frame of its first return.
fn first_return(first: usize, count: usize, distance: impl Fn(usize, usize) -> f32) -> Option<Cycle> {
    let (mut swing, mut found) = (0.0, None::<Cycle>);
    for last in first + 1..=count.min(first + (MAX_CYCLE_S * FPS) as usize) {
        let gap = distance(first, last);
        swing = gap.max(swing);
        let is_back = gap < RETURNED * swing && (last - first) as f32 >= MIN_CYCLE_S * FPS;
        match &found {
            Some(_) if !is_back => break,
            Some(cycle) if cycle.gap <= gap => {}
            _ => found = is_back.then_some(Cycle { first, last, gap, swing }),
        }
    }
    found
}
