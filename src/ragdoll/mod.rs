//! From a skeleton to Verlet bodies and back: anatomy, limits, muscles, the simulation and secondary motion.

mod anatomy;
mod drapes;
mod figure;
mod flesh;
mod impetus;
mod launch;
mod limbs;
mod limits;
mod links;
mod masses;
mod scene;
mod selection;
mod settings;
mod simulation;
mod springs;
mod strands;
mod strings;
mod tendons;

pub(crate) use anatomy::Anatomy;
pub(crate) use drapes::Drapes;
pub(crate) use launch::Launch;
pub(crate) use limits::infer_limits;
pub(crate) use scene::{Block, Stage};
pub use settings::{BodyEdit, Capsule, Obstacle, ObstacleKind, Physics, Springiness};
pub(crate) use settings::{Drape, SpringJoint, SpringRig, ensure_within};
pub use simulation::{Handle, Ragdoll};
pub(crate) use springs::Springs;
pub(crate) use strings::{Hold, Strings};
