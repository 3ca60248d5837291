//! The speed of a clip that is keyed on the spot: that at which its planted feet move backward.

use glam::Vec3;

use crate::body::{Posture, Rig};
use crate::clip::Clip;

/// So many moments are looked at, this many seconds apart at most.
const SAMPLES: usize = 60;
const MAX_INTERVAL: f32 = 1.0 / 30.0;
/// A sole is planted within this share of its leg's length of the lowest that it gets.
const CONTACT: f32 = 0.04;
/// Feet that move slower than this many leg lengths a second only shuffle.
const MIN_SPEED: f32 = 0.25;

/// In m/s in model space, about `time`. It is zero for a clip that stands, or that really travels.
pub(crate) fn treadmill_velocity(rig: &Rig, clip: &Clip, time: f32) -> Vec3 {
    let interval = (clip.seconds() / SAMPLES as f32).min(MAX_INTERVAL);
    let span = interval * SAMPLES as f32;
    let first = (time - span / 2.0).min(clip.seconds() - span).max(0.0);
    let posture = |sample: usize| {
        let mut posture = Posture::new(rig);
        posture.read(rig, &rig.skeleton.model_pose(&clip.pose_at(&rig.skeleton, first + sample as f32 * interval)));
        posture
    };
    let postures: Vec<_> = (0..=SAMPLES).map(posture).collect();
    let mut slips = Vec::new();
    for leg in rig.legs.iter().filter(|_| interval > 0.0) {
        let hull = rig.hull(leg.last());
        let lows: Vec<_> = postures.iter().filter_map(|posture| posture.lowest(rig, hull)).collect();
        let level = lows.iter().map(|low| low.1.y).fold(f32::MAX, f32::min) + CONTACT * leg.length;
        for (pair, next) in lows.windows(2).zip(&postures[1..]).filter(|(pair, _)| pair[0].1.y.max(pair[1].1.y) < level)
        {
            let point = hull[pair[0].0];
            slips.push((pair[0].1 - next.point(rig, point.owner, point.position)) / interval);
        }
    }
    let mut median = |axis: usize| {
        slips.sort_by(|a: &Vec3, b| a[axis].total_cmp(&b[axis]));
        slips.get(slips.len() / 2).map_or(0.0, |slip| slip[axis])
    };
    let velocity = Vec3::new(median(0), 0.0, median(2));
    velocity * f32::from(rig.legs.first().is_some_and(|leg| velocity.length() > MIN_SPEED * leg.length))
}
