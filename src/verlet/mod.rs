//! Verlet physics: points and sticks in a [`Web`], and the bodies that ragdolls are made of. It knows no skeleton.
//!
//! A point or a body keeps its place now and one substep ago, and no velocity. Each substep moves
//! everything on, and then corrects each constraint once (Müller et al. 2020, "Detailed Rigid Body
//! Simulation with Extended Position Based Dynamics"). Units are metres, kilograms, seconds and
//! radians, in `f64` so that a fall far from the origin is the same fall. The order is fixed, so
//! equal input gives equal output.

mod body;
mod ground;
mod island;
mod joint;
mod lanes;
mod pack;
mod pairs;
mod pull;
mod puppet;
mod shape;
mod sleep;
mod solid;
mod tendon;
#[cfg(test)]
mod tests;
mod web;
mod world;

pub(crate) use body::{Body, Probe};
pub(crate) use joint::{Joint, Muscle};
pub(crate) use pull::{Pull, Spring};
pub use puppet::{Effort, Limb, Marionette, Puppet};
pub(crate) use shape::Shape;
pub use solid::Solid;
pub(crate) use tendon::{Tendon, Tie};
pub use web::{PointId, Stick, StickId, Web};
use world::Group;
pub(crate) use world::World;

/// Seconds in one step.
pub(crate) const STEP: f64 = 1.0 / 60.0;
const SUBSTEPS: usize = 20;
/// Seconds in one substep.
const H: f64 = STEP / SUBSTEPS as f64;
