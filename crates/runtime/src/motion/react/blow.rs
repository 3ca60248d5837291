//! A hit, as the body feels it.

use glam::Vec3;

use super::variation::Variation;
use crate::body::BodyPart;
use crate::motion::animator::Animator;
use crate::ragdoll::Hit;
use crate::skeleton::JointId;

/// A blow that gives the body this many of its units of speed has a force of 1: a hard shove.
const SHOVE_SPEED: f32 = 0.4;
const MAX_FORCE: f32 = 2.2;
/// A blow of this force throws the body off its feet.
const BLAST_FORCE: f32 = 2.15;
/// A blow comes from the side if this share of its direction is across the body.
const SIDEWAYS: f32 = 0.55;

#[derive(Debug, Clone, Copy)]
pub(super) struct Blow {
    pub joint: JointId,
    pub part: BodyPart,
    /// Where it struck, in figure space.
    pub point: Vec3,
    /// How far that is from the pelvis to the shoulders, from 0 to 1 on the trunk.
    pub along: f32,
    /// What it gives the whole body, in the world, in m/s.
    pub velocity: Vec3,
    /// A unit vector, in figure space.
    pub direction: Vec3,
    pub force: f32,
}

impl Blow {
    pub fn new(hit: &Hit, mass: f32, animator: &Animator) -> Self {
        let (rig, posture, velocity) = (animator.rig(), &animator.poser.posture, hit.impulse / mass);
        let point = rig.points[hit.joint.index()]
            + posture.rotation(hit.joint).conjugate() * (hit.position - posture.position(hit.joint));
        let trunk = rig.shoulders - rig.pelvis;
        Self {
            joint: hit.joint,
            part: rig.plan.part(hit.joint),
            point,
            along: (point - rig.pelvis).dot(trunk) / trunk.length_squared().max(f32::MIN_POSITIVE),
            velocity,
            direction: (animator.stepper.facing().conjugate() * velocity).normalize_or(Vec3::NEG_Z),
            force: (velocity.length() / (SHOVE_SPEED * rig.speed_unit)).min(MAX_FORCE),
        }
    }

    /// Whether it folds the body over it, and does not throw the chest back.
    pub fn is_low(&self) -> bool {
        self.part == BodyPart::Leg || (self.part == BodyPart::Trunk && self.along < 0.45)
    }

    /// How hard it throws the parts of a body of this `variation`.
    pub fn jolt(&self, variation: &Variation) -> f32 {
        self.force.sqrt() * self.force.min(1.0) * (variation.drama() / variation.toughness()).sqrt()
    }

    pub fn cause(&self) -> Cause {
        match () {
            () if self.force >= BLAST_FORCE => Cause::Blast,
            () if self.part == BodyPart::Head => Cause::Head,
            () if self.is_low() => Cause::Gut,
            () if self.direction.x.abs() > SIDEWAYS => Cause::Flank,
            () => Cause::Chest,
        }
    }
}

/// What kills a figure.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    /// The strings are cut.
    Head,
    /// It folds over the wound, and sinks to its knees.
    Gut,
    /// It reels away.
    Chest,
    /// The same, but it is spun round, and so cannot kneel.
    Flank,
    /// It is thrown.
    Blast,
}

impl Cause {
    /// How long it stays on its feet.
    pub fn reeling_seconds(self, variation: &Variation) -> f32 {
        let usual = match self {
            Self::Head => 0.16,
            Self::Gut => 0.95,
            Self::Chest | Self::Flank => 0.6,
            Self::Blast => 0.0,
        };
        usual * variation.vigour() * (0.8 + 0.5 * variation.delay)
    }

    /// How many times as long as its file says the fall takes.
    pub fn lingering(self, variation: &Variation) -> f32 {
        let usual = match self {
            Self::Head => 0.45,
            Self::Gut => 1.25,
            Self::Chest | Self::Flank | Self::Blast => 1.0,
        };
        usual * variation.vigour() * (0.8 + 0.4 * variation.delay)
    }

    /// Whether it drops to its knees, whichever way the blow went.
    pub fn kneels(self, variation: &Variation) -> bool {
        self == Self::Gut || (self == Self::Chest && variation.whim < 0.35)
    }
}
