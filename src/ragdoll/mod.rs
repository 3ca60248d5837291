//! From a skeleton to Verlet bodies and back: anatomy, limits, muscles and the simulation.

mod anatomy;
mod figure;
mod flesh;
mod launch;
mod limbs;
mod limits;
mod links;
mod scene;
mod selection;
mod settings;
mod simulation;

pub(crate) use anatomy::Anatomy;
pub(crate) use launch::Launch;
pub(crate) use limits::infer_limits;
pub(crate) use scene::{Block, Stage};
pub(crate) use settings::ensure_within;
pub use settings::{BodyEdit, Capsule, Obstacle, ObstacleKind, Physics};
pub use simulation::{Handle, Ragdoll};
