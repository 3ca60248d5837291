//! What a living body does when it is struck. Each behaviour has a file, and [`Reflexes`] runs them together.
//!
//! On its feet, and while it gets up, a figure is posed exactly. In a fall it is a ragdoll, with muscles and two small
//! helping forces. Times are a person's seconds, which a larger body stretches. Angles are radians.

mod attitude;
mod blow;
mod catch;
mod character;
mod die;
mod fall;
mod get_up;
mod reflexes;
mod stagger;
mod start;
mod wound;
mod writhe;

pub(super) use reflexes::Reflexes;
pub(super) use start::Start;

/// What a blow does to a figure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Outcome {
    /// It steps to catch its weight, and stays up.
    #[default]
    Stagger,
    /// It goes down, breaks its fall, and gets up.
    Knockdown,
    /// It fails by degrees, and lies still.
    Death,
}
