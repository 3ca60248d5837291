//! A hit, as the body feels it.

use glam::Vec3;

use crate::control::locomotion::Locomotion;
use crate::ragdoll::Hit;
use crate::settings::BodyPart;
use crate::skeleton::JointId;

/// A blow that gives the body this many of its units of speed has a force of 1: a hard shove. None has more than the second.
const SHOVE: f32 = 0.4;
const MAX_FORCE: f32 = 2.2;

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
    pub fn new(hit: &Hit, mass: f32, body: &Locomotion) -> Self {
        let (rig, posture, velocity) = (&*body.figure.rig, &body.poser.posture, hit.impulse / mass);
        let point = rig.points[hit.joint.index()]
            + posture.rotation(hit.joint).conjugate() * (hit.position - posture.position(hit.joint));
        let trunk = body.figure.shoulders - rig.pelvis;
        Self {
            joint: hit.joint,
            part: rig.plan.part(hit.joint),
            point,
            along: (point - rig.pelvis).dot(trunk) / trunk.length_squared().max(f32::MIN_POSITIVE),
            velocity,
            direction: (body.stepper.facing().conjugate() * velocity).normalize_or(Vec3::NEG_Z),
            force: (velocity.length() / (SHOVE * body.stepper.tempo.speed_unit)).min(MAX_FORCE),
        }
    }

    /// Whether it folds the body over it, and does not throw the chest back.
    pub fn is_low(&self) -> bool {
        self.part == BodyPart::Leg || (self.part == BodyPart::Trunk && self.along < 0.45)
    }
}
