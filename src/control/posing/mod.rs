//! Posing any body from a few goals. Gaits and reactions write [`Goals`], and the [`Poser`] fits the figure to them.
//!
//! Lengths are metres and angles radians. A positive pitch leans forward, or lifts a heel.

mod blending;
mod goals;
mod poser;
mod proportions;
mod sole;
mod spring;

pub(crate) use blending::{blend, relative};
pub(crate) use goals::{ArmAngles, ArmGoal, Goals, LegGoal, rotation};
pub(crate) use poser::Poser;
pub(crate) use proportions::{Arm, Build, Leg, Proportions};
pub(crate) use spring::Spring;

/// Seconds in one step of the simulation.
pub(super) const STEP: f32 = crate::ragdoll::RagdollWorld::STEP;
/// Motion keeps the rhythm that it has on Earth, whatever the gravity.
pub(super) const GRAVITY: f32 = crate::settings::EARTH_GRAVITY;

/// `value`, having gone toward `wanted` for one step at `rate` shares a second.
pub(super) fn eased<T: spring::Linear>(value: T, wanted: T, rate: f32) -> T {
    value + (wanted - value) * (rate * STEP).min(1.0)
}
