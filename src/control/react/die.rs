//! Dying by degrees: it reels, its knees go, it topples, perhaps writhes, and lies still.

use glam::Vec3;

use super::attitude::{Attitude, Effort, Situation, Way};
use super::blow::Blow;
use super::catch::LEVEL;
use super::character::Character;
use super::writhe::writhe;
use crate::control::posing::ArmAngles;
use crate::math::geometry::ramp;
use crate::settings::BodyPart;

const KNEELING: Attitude = Attitude {
    spine: Vec3::new(0.3, 0.1, 0.05),
    head: Vec3::new(0.25, 0.0, 0.15),
    legs: [Vec3::new(0.8, 0.24, 1.85), Vec3::new(0.35, 0.12, 1.6)],
    arms: [ArmAngles::new(0.25, 0.15, 0.3, 0.5, 0.3), ArmAngles::new(0.1, 0.1, 0.3, 0.3, 0.3)],
};
const FACE_DOWN: Attitude = Attitude {
    spine: Vec3::new(0.0, 0.1, 0.1),
    head: Vec3::new(-0.2, 1.0, 0.0),
    legs: [Vec3::new(0.2, 0.35, 0.5), Vec3::new(0.0, 0.06, 0.1)],
    arms: [ArmAngles::new(0.7, 1.1, -0.9, 1.4, 0.3), ArmAngles::new(0.0, 0.3, 0.9, 0.3, 0.3)],
};
const BUCKLING: Attitude = Attitude {
    spine: Vec3::new(0.25, 0.3, 0.1),
    head: Vec3::new(-0.1, 0.2, 0.15),
    legs: [Vec3::new(1.1, 0.15, 1.8), Vec3::new(0.8, 0.1, 0.9)],
    arms: [ArmAngles::new(0.7, 0.4, 0.3, 0.8, 0.2), ArmAngles::new(0.4, 0.7, 0.0, 0.5, 0.2)],
};
const FACE_UP: Attitude = Attitude {
    spine: Vec3::new(0.0, 0.05, 0.1),
    head: Vec3::new(0.0, 0.7, 0.0),
    legs: [Vec3::new(0.4, 0.35, 0.85), Vec3::new(0.05, 0.15, 0.15)],
    arms: [ArmAngles::new(-0.05, 1.2, -0.9, 0.9, 0.3), ArmAngles::new(-0.1, 0.5, 0.0, 0.3, 0.3)],
};
/// Thrown backward its limbs trail before it, and thrown forward they trail behind.
const FOLDED: Attitude = Attitude {
    spine: Vec3::new(0.4, 0.2, 0.0),
    head: Vec3::new(0.4, 0.0, 0.0),
    legs: [Vec3::new(1.0, 0.25, 1.0), Vec3::new(0.6, 0.2, 0.35)],
    arms: [ArmAngles::new(1.5, 0.6, 0.0, 0.6, 0.0), ArmAngles::new(1.0, 0.9, 0.0, 0.4, 0.0)],
};
const ARCHED: Attitude = Attitude {
    spine: Vec3::new(-0.4, 0.2, 0.0),
    head: Vec3::new(-0.5, 0.0, 0.0),
    legs: [Vec3::new(0.2, 0.25, 1.2), Vec3::new(-0.25, 0.15, 0.5)],
    arms: [ArmAngles::new(-0.3, 1.2, 0.0, 0.8, 0.0), ArmAngles::new(-0.6, 0.8, 0.0, 0.4, 0.0)],
};
/// An animal's head goes up as its legs fold, and it ends with them stretched out.
const FOUNDERING: Attitude = Attitude {
    spine: Vec3::new(0.1, -0.15, 0.0),
    head: Vec3::new(-0.35, -0.35, 0.0),
    legs: [Vec3::new(0.9, 0.0, 1.8), Vec3::new(0.7, 0.05, 1.5)],
    arms: [ArmAngles::new(0.6, 0.2, 0.0, 0.8, 0.3); 2],
};
const STRETCHED: Attitude = Attitude {
    spine: Vec3::ZERO,
    head: Vec3::new(0.1, 0.2, 0.0),
    legs: [Vec3::new(0.5, 0.0, 0.6), Vec3::new(0.05, 0.0, 0.45)],
    ..FOUNDERING
};
const SPLAYED: Attitude = Attitude { legs: [Vec3::new(0.0, 0.7, 0.0), Vec3::new(0.0, 0.6, 0.3)], ..STRETCHED };

/// A blow of this force throws the body off its feet.
const BLAST: f32 = 2.15;
/// The pitch with which it kneels.
const SLUMPED: f32 = 0.4;
/// The roll with which it topples, at most.
const MAX_ROLL: f32 = 0.55;
/// Of its muscles as it sinks, and as it lies.
const STRENGTHS: [f32; 2] = [0.45, 0.3];
/// The last of its strength goes in this time.
const FADING: f32 = 0.6;

/// What kills it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    /// The strings are cut.
    Head,
    /// It folds over the wound, and sinks to its knees.
    Gut,
    /// It reels away.
    Chest,
    /// It is thrown.
    Blast,
}

impl Cause {
    pub fn of(blow: &Blow) -> Self {
        match () {
            () if blow.force >= BLAST => Self::Blast,
            () if blow.part == BodyPart::Head => Self::Head,
            () if blow.is_low() => Self::Gut,
            () => Self::Chest,
        }
    }

    /// How long it stays on its feet.
    pub fn reeling(self, character: &Character) -> f32 {
        [0.16, 0.95, 0.6, 0.0][self as usize] * character.vigour() * (0.8 + 0.5 * character.delay)
    }

    /// Whether it drops to its knees, whichever way the blow went.
    pub fn kneels(self, character: &Character) -> bool {
        self == Self::Gut || (self == Self::Chest && character.whim < 0.35)
    }

    /// How long it stays on its knees, and how long it stirs on the ground.
    fn lingering(self, character: &Character) -> [f32; 2] {
        [[0.3, 0.0], [1.05, 1.3], [0.8, 0.6], [0.0, 0.2]][self as usize]
            .map(|time| time * character.vigour() * (0.8 + 0.4 * character.delay))
    }
}

pub(super) fn effort(now: &Situation, cause: Cause, character: &Character) -> Effort {
    let ([kneeling, stirring], settled) = (cause.lingering(character), ramp(now.down, 0.0, 0.35));
    let (toppled, roll) = (
        ramp(now.age, kneeling - 0.15, kneeling + 0.2),
        MAX_ROLL * character.twist * character.drama() * (1.0 - ramp(now.tilt, 0.6, 1.0)),
    );
    let (sinking, lying, lean, flattening) = match (now.way, cause) {
        (Way::Forward, Cause::Blast) => (ARCHED, FACE_DOWN, [LEVEL, roll], settled),
        (Way::Backward, Cause::Blast) => (FOLDED, FACE_UP, [-LEVEL, roll], settled),
        (Way::Forward, _) => (
            KNEELING,
            FACE_DOWN,
            [SLUMPED + (LEVEL - SLUMPED) * toppled, roll * toppled],
            toppled * ramp(now.tilt, 0.2, 0.8),
        ),
        (Way::Backward, _) => {
            (BUCKLING, FACE_UP, [-0.35 - (LEVEL - 0.35) * ramp(now.height, 0.6, 0.25), roll], ramp(now.tilt, 0.35, 0.9))
        }
        (Way::Sideways, _) => {
            (FOUNDERING, STRETCHED, [0.0, LEVEL * ramp(now.age, 0.0, kneeling.max(0.1))], ramp(now.tilt, 0.5, 0.95))
        }
        (Way::Flat, _) => (SPLAYED, SPLAYED, [0.0; 2], 1.0),
    };
    let life = 1.0 - ramp(now.down, stirring + 0.2, stirring + 0.2 + FADING);
    let mut attitude = sinking
        .lerp(&lying, flattening.max(settled))
        .lopsided((0.5 + character.asymmetry) * character.drama().sqrt())
        .rebounding(now, character.drama());
    writhe(
        &mut attitude,
        now.age,
        settled * (stirring.min(1.0) * (1.0 - now.down / (stirring + FADING))).max(0.0),
        character,
    );
    let tone = if cause == Cause::Head { 0.7 } else { 1.0 };
    Effort {
        attitude,
        strength: (STRENGTHS[0] + (STRENGTHS[1] - STRENGTHS[0]) * flattening) * tone * life,
        lean,
        steering: (1.0 - settled * ramp(now.tilt, 0.7, 0.9)) * life,
        cushions: [kneeling.min(0.8), 0.25 * kneeling.min(1.0)],
        kneeling: f32::from(now.way == Way::Forward && cause != Cause::Blast) * (1.0 - toppled),
        reach: 0.0,
        clutch: if cause == Cause::Head { 0.0 } else { 1.0 - flattening },
    }
}
