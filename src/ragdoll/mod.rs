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
mod ids;
mod initial_velocity;
mod motors;
mod placement;
mod simulation;
mod spawn;
mod stage;
mod state;
#[cfg(test)]
mod tests;
mod world;

pub(crate) use asset::{Anatomy, BodyDescription, Strand, Strands, find_bodies, infer_limits};
pub use asset::{RagdollAsset, RagdollBody};
pub use collider::Collider;
pub use controller::Controller;
pub use drive::{Drive, Hold};
pub use ids::{ColliderId, FigureId, Handle};
pub use placement::Placement;
pub use simulation::Ragdoll;
pub use spawn::Spawn;
pub(crate) use stage::{Block, Stage};
pub use state::{BodyState, Contact, FigureState, Hit, RayHit, Surroundings, Touched};
pub use world::RagdollWorld;

pub use crate::settings::{BodyEdit, Capsule, Obstacle, ObstacleKind, Physics, Springiness};
