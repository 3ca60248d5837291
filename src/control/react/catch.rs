//! Breaking a fall. Going forward it lands on its knees and hands, and going backward it sits, with its chin in.

use glam::{Quat, Vec3};

use super::attitude::{Attitude, Effort, Situation, Way};
use super::character::Character;
use super::writhe::writhe;
use crate::body::{Posture, frame};
use crate::control::gait::Terrain;
use crate::control::posing::{ArmAngles, Goals, Proportions};
use crate::math::geometry::ramp;

const DIVING: Attitude = Attitude {
    spine: Vec3::new(-0.1, 0.1, 0.0),
    head: Vec3::new(-0.55, 0.1, 0.0),
    legs: [Vec3::new(0.95, 0.12, 1.25), Vec3::new(0.35, 0.05, 0.85)],
    arms: [ArmAngles::new(1.3, 0.35, 0.5, 0.7, 0.0), ArmAngles::new(1.2, 0.35, 0.5, 0.7, 0.0)],
};
const PRONE: Attitude = Attitude {
    spine: Vec3::new(-0.22, 0.1, 0.05),
    head: Vec3::new(-0.25, 0.35, 0.0),
    legs: [Vec3::new(0.25, 0.3, 0.7), Vec3::new(0.05, 0.08, 0.2)],
    arms: [ArmAngles::new(0.6, 0.7, 0.3, 1.9, 0.1), ArmAngles::new(0.4, 0.6, 0.3, 2.0, 0.1)],
};
const SITTING: Attitude = Attitude {
    spine: Vec3::new(0.5, 0.15, 0.0),
    head: Vec3::new(0.35, 0.0, 0.0),
    legs: [Vec3::new(1.25, 0.15, 1.45), Vec3::new(1.15, 0.1, 0.7)],
    arms: [ArmAngles::new(-0.5, 0.45, 0.0, 0.6, 0.0), ArmAngles::new(-0.3, 0.6, 0.0, 0.7, 0.0)],
};
const BUCKLING: [Vec3; 2] = [Vec3::new(0.75, 0.12, 1.35), Vec3::new(0.55, 0.08, 0.7)];
const SUPINE: Attitude = Attitude {
    spine: Vec3::new(0.18, 0.05, 0.0),
    head: Vec3::new(0.25, 0.2, 0.0),
    legs: [Vec3::new(0.7, 0.15, 1.45), Vec3::new(0.25, 0.15, 0.5)],
    arms: [ArmAngles::new(-0.15, 0.55, 0.3, 0.7, 0.2), ArmAngles::new(-0.1, 0.8, 0.0, 0.5, 0.2)],
};
/// An animal's legs give way on the side that it falls to, and it holds its head clear.
const TOPPLING: Attitude = Attitude {
    spine: Vec3::new(0.0, -0.15, 0.0),
    head: Vec3::new(-0.1, -0.6, -0.3),
    legs: [Vec3::new(0.95, 0.0, 1.7), Vec3::new(0.6, 0.1, 1.3)],
    arms: [ArmAngles::new(0.8, 0.3, 0.0, 0.8, 0.2); 2],
};
const ON_ITS_SIDE: Attitude = Attitude { legs: [Vec3::new(0.7, 0.0, 0.9), Vec3::new(0.2, 0.0, 0.7)], ..TOPPLING };
const SPLAYED: Attitude = Attitude {
    spine: Vec3::ZERO,
    head: Vec3::ZERO,
    legs: [Vec3::new(0.0, 0.6, 0.0), Vec3::new(0.0, 0.5, 0.4)],
    ..TOPPLING
};

/// Of its muscles as it falls, and as it lies.
const STRENGTHS: [f32; 2] = [0.55, 0.4];
/// The hands set out, and are stretched, at these times.
const REFLEX: [f32; 2] = [0.0, 0.22];
/// The pitch at which its knees land, that at which it sits, and that or the roll at which it lies.
const KNEELING: f32 = 0.95;
const SEATED: f32 = 0.55;
pub(super) const LEVEL: f32 = 1.55;
/// A hand is aimed where its shoulder will be after this many seconds, but within the second share of the arm's length.
const FORESIGHT: [f32; 2] = [0.2, 0.92];
/// In arm lengths: how far outside its shoulder a hand lands, and how far off it finds a wall.
const SPREAD: f32 = 0.22;
const WALL: f32 = 1.6;

pub(super) fn effort(now: &Situation, character: &Character) -> Effort {
    let (settled, seated) = (ramp(now.down, 0.0, 0.5), ramp(now.height, 0.4, 0.15));
    let roll = 0.35 * character.twist * character.drama() * (1.0 - settled);
    let (falling, lying, lean) = match now.way {
        Way::Forward => (DIVING, PRONE, [KNEELING + (LEVEL - KNEELING) * ramp(now.height, 0.65, 0.35), 0.0]),
        Way::Backward => {
            // Its feet stay down until its hips are on their way.
            let legs = [0, 1].map(|at| BUCKLING[at].lerp(SITTING.legs[at], ramp(now.height, 0.7, 0.25)));
            (Attitude { legs, ..SITTING }, SUPINE, [-SEATED - (LEVEL - SEATED) * seated, roll])
        }
        Way::Sideways => (TOPPLING, ON_ITS_SIDE, [0.0, LEVEL]),
        Way::Flat => (SPLAYED, SPLAYED, [0.0; 2]),
    };
    let flattening = if now.way == Way::Forward { settled.max(ramp(now.height, 0.45, 0.2) * 0.8) } else { settled };
    let mut attitude =
        falling.lerp(&lying, flattening).lopsided(0.5 + character.asymmetry).rebounding(now, character.drama() / 2.0);
    writhe(&mut attitude, now.age, 0.35 * settled * character.vigour(), character);
    let kept = if now.way == Way::Backward { 1.0 - ramp(now.tilt, 0.6, 0.9) } else { 1.0 };
    Effort {
        attitude,
        strength: (STRENGTHS[0] + (STRENGTHS[1] - STRENGTHS[0]) * settled) * character.vigour().sqrt(),
        lean,
        steering: 1.0 - 0.7 * settled,
        cushions: [0.6, 1.0].map(|cushion: f32| (cushion * character.vigour()).min(1.0)),
        reach: ramp(now.age, REFLEX[0], REFLEX[1]) * kept * character.vigour().min(1.0),
        kneeling: 0.0,
        clutch: 0.0,
    }
}

/// Sends `share` of each hand to what its shoulder is falling toward. `hands` are where they have been sent so far.
pub(super) fn reach(
    (figure, terrain, posture): (&Proportions, &Terrain, &Posture),
    (velocity, heading): (Vec3, f32),
    share: f32,
    goals: &mut Goals,
) {
    let facing = Quat::from_rotation_y(heading);
    for ((goal, arm), chain) in goals.arms.iter_mut().zip(&figure.arms).zip(&figure.rig.arms) {
        if chain.bones.len() == 1 {
            continue;
        }
        let (shoulder, outward) =
            (posture.position(chain.bones[0]), facing * Vec3::X * arm.side * SPREAD * chain.length);
        let ahead = (velocity.with_y(0.0) * FORESIGHT[0]).clamp_length_max(chain.length);
        let wall = terrain.surroundings.cast_ray(shoulder + outward, ahead.normalize_or_zero() * WALL * chain.length);
        let (mut spot, normal) =
            wall.map_or_else(|| terrain.under(shoulder + outward + ahead), |hit| (hit.position, hit.normal));
        // With the chest low, a hand that stayed under the shoulder would be trapped there.
        let low = ramp((shoulder - spot).dot(normal) / chain.length, 0.7, 0.25);
        spot += (outward + facing * Vec3::Z * SPREAD * chain.length / 2.0) * low + normal * arm.palm_depth;
        goal.wrist = shoulder + (spot - shoulder).clamp_length_max(FORESIGHT[1] * chain.length);
        goal.palm =
            frame((facing * Vec3::Z + Vec3::Y).reject_from(normal), -normal) * frame(Vec3::Z, Vec3::NEG_Y).conjugate();
        (goal.reach, goal.press) = (share, share * 0.7);
    }
}
