//! How fast a gait goes over the ground. One that is keyed on the spot goes as fast as its planted feet move backward.

use glam::Vec3;

use crate::body::{Posture, Rig};
use crate::clip::Clip;

/// So many moments are looked at, this many seconds apart at most.
const SAMPLES: usize = 60;
const MAX_INTERVAL: f32 = 1.0 / 30.0;
/// A sole is planted within this share of its leg's length of the lowest that it gets.
const CONTACT: f32 = 0.04;
/// One sample in so many may dip below that, between two keys.
const DIPS: usize = 8;
/// Feet that move slower than this many leg lengths a second only shuffle.
const MIN_SPEED: f32 = 0.25;

/// A clip that is no loop has one speed if each of so many parts of it is within this share of its mean.
const STEADY_PARTS: usize = 3;
const STEADY_TOLERANCE: f32 = 0.3;

/// In model units a second, if the clip is a gait: a loop that goes somewhere, or a take that keeps a steady pace.
pub(crate) fn ground_speed(rig: &Rig, clip: &Clip) -> Option<f32> {
    let (skeleton, seconds) = (&*rig.skeleton, clip.seconds());
    let hips = |time: f32| skeleton.model_transform(&clip.pose_at(skeleton, time), Some(rig.plan.hips())).translation;
    let pace = |from: f32, to: f32| Vec3::from(hips(to) - hips(from)).with_y(0.0) / (to - from);
    let speed = if clip.loops == Some(true) {
        (pace(0.0, seconds) + treadmill_velocity(rig, clip, seconds / 2.0) * rig.metre).length()
    } else {
        let part = seconds / STEADY_PARTS as f32;
        let speeds: [f32; STEADY_PARTS] =
            std::array::from_fn(|at| pace(at as f32 * part, (at + 1) as f32 * part).length());
        let mean = speeds.iter().sum::<f32>() / STEADY_PARTS as f32;
        mean * f32::from(speeds.iter().all(|speed| (speed - mean).abs() < STEADY_TOLERANCE * mean))
    };
    Some(speed).filter(|&speed| speed > MIN_SPEED * rig.legs.first().map_or(rig.size(), |leg| leg.length) * rig.metre)
}

/// Lets `change` edit a gait, and scales its saved ground speed by what that does to the speed that is measured.
pub(crate) fn tracking_ground_speed<T>(rig: &Rig, clip: &mut Clip, change: impl FnOnce(&mut Clip) -> T) -> T {
    let (saved, before) = (clip.ground_speed(), ground_speed(rig, clip));
    let outcome = change(clip);
    let factor = before.map_or(Some(1.0), |before| ground_speed(rig, clip).map(|after| after / before));
    clip.set_ground_speed(saved.zip(factor).map(|(saved, factor)| saved * factor));
    outcome
}

/// In m/s in model space, about `time`. It is zero for a clip that stands, or that really travels.
pub(crate) fn treadmill_velocity(rig: &Rig, clip: &Clip, time: f32) -> Vec3 {
    let interval = (clip.seconds() / SAMPLES as f32).min(MAX_INTERVAL);
    let span = interval * SAMPLES as f32;
    let first = (time - span / 2.0).min(clip.seconds() - span).max(0.0);
    let posture = |sample: usize| Posture::of(rig, &clip.pose_at(&rig.skeleton, first + sample as f32 * interval));
    let postures: Vec<_> = (0..=SAMPLES).map(posture).collect();
    let mut slips = Vec::new();
    for leg in rig.legs.iter().filter(|_| interval > 0.0) {
        let hull = rig.hull(leg.last());
        let lows: Vec<_> = postures.iter().filter_map(|posture| posture.lowest(rig, hull)).collect();
        let mut heights: Vec<_> = lows.iter().map(|low| low.1.y).collect();
        heights.sort_by(f32::total_cmp);
        let level = heights.get(heights.len() / DIPS).map_or(0.0, |floor| floor + CONTACT * leg.length);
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
