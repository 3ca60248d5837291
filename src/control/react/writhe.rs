//! Writhing: smooth noise on a lying pose, with a phase to each limb.

use std::f32::consts::TAU;

use glam::Vec3;

use super::attitude::Attitude;
use super::character::Character;

/// Two waves, in cycles a second, that never fall into step.
const FREQUENCIES: [f32; 2] = [0.7, 1.13];
/// At full: of the hip and the knee, of the shoulder and the elbow, and of the spine and the head.
const LEG: Vec3 = Vec3::new(0.4, 0.08, 0.7);
const ARM: [f32; 2] = [0.3, 0.55];
const SPINE: Vec3 = Vec3::new(0.18, 0.2, 0.1);
const HEAD: Vec3 = Vec3::new(0.15, 0.45, 0.0);

/// `amount` is from 0 to 1.
pub(super) fn writhe(attitude: &mut Attitude, age: f32, amount: f32, character: &Character) {
    let noise = |phase: f32| {
        FREQUENCIES
            .iter()
            .zip([1.0, 3.0])
            .map(|(rate, spread)| (TAU * (rate * age + spread * phase)).sin())
            .sum::<f32>()
            / 2.0
            * amount
    };
    for at in 0..2 {
        let (leg, arm) = (noise(character.phases[at] + at as f32 / 2.0), noise(character.phases[2 + at]));
        attitude.legs[at] += LEG * (leg + amount / 3.0);
        attitude.arms[at].flexion += ARM[0] * arm;
        attitude.arms[at].elbow += ARM[1] * (arm + amount / 3.0);
    }
    attitude.spine += SPINE * noise(character.twist);
    attitude.head += HEAD * noise(character.delay);
}
