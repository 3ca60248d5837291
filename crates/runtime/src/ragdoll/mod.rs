//! Ragdolls at run time: an asset that is built once, a world that figures are spawned into, and controllers.
//!
//! A [`RagdollAsset`] holds a model's bodies, masses, shapes and limits. A [`RagdollWorld`] steps any number of
//! figures, and writes their poses into the caller's buffers. A [`Controller`] sees a figure's [`FigureState`] before
//! each step, and sets its [`Drive`]: a target pose, strengths and holds.

mod asset;
mod collider;
mod controller;
mod drive;
mod figure;
mod fit;
mod glide;
mod handling;
mod ids;
mod initial_velocity;
mod motors;
#[cfg(test)]
pub(crate) mod samples;
mod spawn;
mod state;
#[cfg(test)]
mod tests;
mod world;

pub use asset::{Capsule, RagdollAsset, RagdollBody};
pub use collider::Collider;
pub use controller::Controller;
pub use drive::{Drive, Hold};
pub use ids::{ColliderId, FigureId, Handle};
pub use spawn::Spawn;
pub use state::{BodyState, Contact, FigureState, Hit, RayHit, Surroundings, Touched};
pub use world::RagdollWorld;
#[doc(hidden)]
pub use {
    asset::{DAMPING_RATE, RagdollBodies, Tissue},
    world::USUAL_FRICTION,
};

pub use crate::math::Placement;
