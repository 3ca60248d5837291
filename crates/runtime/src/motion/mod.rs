//! The one way that a figure is moved, live or baked.
//!
//! Move files, gaits and reactions all write goals, which speak of roles and of the body's own lengths. Goals are blended and
//! masked, the poser fits the figure to them, its loose parts overlap, and its skin is kept out of the ground. A [`Walker`] does all of
//! that as a [`Controller`](crate::ragdoll::Controller).

#[doc(hidden)]
mod animator;
mod character;
mod follow_clip;
mod gait;
#[doc(hidden)]
mod goals;
mod moves;
mod overlap;
mod playback;
#[doc(hidden)]
mod poser;
mod react;
mod reactor;
mod residual;
mod spring;
#[cfg(test)]
mod tests;
mod walker;

#[doc(hidden)]
pub use animator::Animator;
pub use character::Character;
pub use follow_clip::FollowClip;
pub use gait::{Gait, Pace, State, Style};
#[doc(hidden)]
pub use gait::{running_speed, top_speed};
#[doc(hidden)]
pub use goals::{Channel, Goals, LegGoal, Part, Row};
#[doc(hidden)]
pub use moves::{Curve, Ease, Move, part_name};
pub use moves::{MoveLibrary, MoveSettings, Repertoire};
pub use playback::{Mask, Play};
#[doc(hidden)]
pub use poser::{Poser, measure, pelvis_placement};
pub use react::{Outcome, Temperament};
pub use reactor::Reactor;
#[doc(hidden)]
pub use spring::eased;
pub use walker::Walker;

/// Seconds in one step of the simulation.
const STEP: f32 = crate::ragdoll::RagdollWorld::STEP;
