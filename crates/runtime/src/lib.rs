//! What a game runs of Sinew: clips, moves for any body, and Verlet ragdolls that stagger, fall and get up.
//!
//! The `sinew` tool builds a character's runtime data, and [`RagdollAsset::from_bytes`](ragdoll::RagdollAsset::from_bytes)
//! loads it. A [`RagdollWorld`](ragdoll::RagdollWorld) steps any number of figures, and a [`Walker`](motion::Walker) gives one
//! its moves. Y is up, space is right-handed, and a world is in metres.
//!
//! Items that this documentation hides serve the tool, and may change in any release.

#![warn(missing_docs)]

// In the order of the layers: each imports only from those before it.
#[doc(hidden)]
pub mod error;

pub mod math;

pub mod skeleton;

pub mod ik;

pub mod clip;

pub mod body;

pub mod verlet;

pub mod ragdoll;

pub mod motion;

#[cfg(test)]
mod samples;

pub use error::{Error, ErrorKind, Result};
pub use glam;
