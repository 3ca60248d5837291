//! Verlet physics: points and sticks in a [`Web`], and the bodies that ragdolls are made of. It knows no skeleton.
//!
//! Each substep moves everything on as it moved in the last, and then corrects it to meet the constraints (Müller et al.
//! 2020, "Detailed Rigid Body Simulation with Extended Position Based Dynamics"). A correction changes the position,
//! and so the velocity. Units are metres, kilograms, seconds and radians. The order is fixed, so equal input gives equal
//! output.

mod angles;
mod body;
mod broad_phase;
mod collider;
mod group;
mod joint;
mod pull;
mod puppet;
mod shape;
mod sleep;
mod solid;
mod solver;
mod tendon;
#[cfg(test)]
mod tests;
mod triangles;
mod web;
mod world;

pub(crate) use body::{Body, ContactSphere};
pub(crate) use collider::{Collider, Geometry, Isometry};
pub(crate) use group::{Group, Other, OwnPair};
pub(crate) use joint::{Joint, Motor};
pub(crate) use pull::{Pull, Spring};
pub use puppet::{Effort, Limb, Marionette, Puppet};
pub(crate) use shape::Shape;
pub use solid::Solid;
pub(crate) use tendon::Tendon;
#[doc(hidden)]
pub use tendon::Tie;
pub(crate) use triangles::TriangleMesh;
pub use web::{PointId, Stick, StickId, Web};
pub(crate) use world::World;

/// Seconds in one step.
#[doc(hidden)]
pub const STEP: f64 = 1.0 / 60.0;
pub(crate) const DT: f32 = STEP as f32;
/// In each step of a web.
const SUBSTEPS: usize = 20;
/// Seconds in one substep of a web.
const H: f64 = STEP / SUBSTEPS as f64;
