//! A person with no knees cannot kneel, so it gets up as a toy does: it sits up, shakes its head, and
//! hops onto its feet.

use glam::Vec3;

use super::stage::{Foot, Hand, Key, PRESSING, PROPPING, SWINGING, TRAILING};
use crate::control::posing::{ArmAngles, Proportions};

// In leg lengths.
/// Where its hips are as it lies and sits.
const START: f32 = -0.5;
/// How high it hops, and how far it sinks as it lands.
const HOP: f32 = 0.45;
const SQUASH: f32 = 0.18;
/// A leg's pitch as it lies ahead of the body, and behind it.
const LYING: [f32; 2] = [-1.45, 1.3];
/// How far each leg is out to the side, on its way from the one to the other.
const STRADDLE: f32 = 1.35;
/// Its head turns so far each way.
const SHAKE: f32 = 0.3;
const FLUNG: ArmAngles = ArmAngles::new(0.5, 1.1, 0.0, 0.4, 0.2);

/// Along Z, where its hips are as it lies.
pub(super) fn start(figure: &Proportions) -> f32 {
    START * figure.leg
}

/// Both hands on the floor so many trunk lengths `ahead` of the hips, a little outside the shoulders.
fn hands(figure: &Proportions, angles: ArmAngles, ahead: f32) -> [Hand; 2] {
    let z = start(figure) + ahead * figure.shoulders.distance(figure.rig.pelvis);
    let x = figure.rig.arms.first().map_or(0.0, |arm| arm.top().x.abs() + 0.5 * arm.length);
    [1.0, -1.0].map(|side| Hand::Down(angles, Vec3::new(side * x, 0.0, z), side * 0.5))
}

/// Both legs straight out from the hips, forward if `pitch` is negative.
fn feet(figure: &Proportions, pitch: f32) -> [Foot; 2] {
    let leg = &figure.legs[0];
    let z = start(figure) - figure.leg * pitch.sin() - leg.sole.ankle(pitch).z;
    [1.0, -1.0].map(|side| Foot::At(Vec3::new(side * 1.2 * leg.stance.x.abs(), 0.0, z), pitch, 0.0, 0.0))
}

/// From its back, where its trunk lies at `pitch`.
pub(super) fn supine_keys(figure: &Proportions, pitch: f32) -> [Key; 1] {
    [seated(figure, 0.4, [0.0, 0.8 * pitch.min(0.0), 0.0])]
}

/// From its front it pushes back, and its legs swing round through a straddle.
pub(super) fn prone_keys(figure: &Proportions, pitch: f32) -> [Key; 3] {
    let (pitch, behind) = (pitch.clamp(0.9, 1.6), feet(figure, LYING[1]));
    let aside = figure.legs[0].stance.x.abs() + figure.leg;
    let apart =
        [1.0, -1.0].map(|side| Foot::At(Vec3::new(side * aside, 0.0, start(figure)), 0.0, 0.0, side * STRADDLE));
    let key = |time: f32, pitch: f32, feet: [Foot; 2]| Key {
        feet,
        hands: hands(figure, PRESSING, 1.0),
        ..seated(figure, time, [0.0, pitch, 0.0])
    };
    [key(0.4, pitch - 0.05, behind), key(0.35, pitch - 0.25, behind), key(0.3, pitch / 2.0, apart)]
}

/// With its legs before it. The head has this yaw, pitch and roll.
fn seated(figure: &Proportions, time: f32, [yaw, pitch, roll]: [f32; 3]) -> Key {
    Key {
        time,
        hips: Vec3::Z * start(figure),
        pelvis: [0.0, pitch, 0.0],
        chest: [yaw / 3.0, pitch + 0.05, 0.0],
        head: [yaw, 0.8 * pitch + 0.1, roll],
        feet: feet(figure, LYING[0]),
        hands: hands(figure, PROPPING, -0.5),
    }
}

/// From sitting up to landing.
pub(super) fn hopping_keys(figure: &Proportions) -> [Key; 6] {
    let (x, z, up) = (figure.legs[0].stance.x.abs(), start(figure) / 3.0, Vec3::Y * HOP * figure.leg);
    let aloft = |time: f32, hips: Vec3, feet: [Foot; 2], arms: ArmAngles| Key {
        hips,
        feet,
        hands: [Hand::Free(arms); 2],
        ..seated(figure, time, [0.0; 3])
    };
    let tucked = [x, -x].map(|x| Foot::At(up + Vec3::new(x, 0.0, z), 0.0, 0.0, 0.0));
    [
        seated(figure, 0.45, [0.0, -0.05, 0.0]),
        seated(figure, 0.3, [SHAKE, -0.05, SHAKE / 4.0]),
        seated(figure, 0.3, [-SHAKE, -0.05, -SHAKE / 4.0]),
        Key { hands: [Hand::Free(SWINGING); 2], ..seated(figure, 0.35, [0.0, 0.15, 0.0]) },
        aloft(0.22, Vec3::new(0.0, figure.height, z) + up, tucked, FLUNG),
        aloft(0.16, Vec3::Y * (figure.height - SQUASH * figure.leg), [Foot::Home; 2], TRAILING),
    ]
}
