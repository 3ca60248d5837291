//! What a living body does when it is struck. Each behaviour has a file, and [`Reflexes`] runs them together.
//!
//! On its feet, and while it gets up, a figure is posed exactly. In a fall it is a ragdoll, with muscles and two small
//! helping forces. The poses of its falls and get-ups are move files. Times are a person's seconds, which a larger body stretches.

mod blow;
mod catch;
mod fall;
mod get_up;
mod reflexes;
mod stagger;
mod temperament;
mod variation;
mod wound;

pub(super) use reflexes::Reflexes;
pub use temperament::Temperament;

crate::error::named_choices! {
    /// What a blow does to a figure.
    Outcome, "outcome" {
        /// It steps to catch its weight, and stays up.
        Stagger = "stagger",
        /// It goes down, breaks its fall, and gets up.
        Knockdown = "knockdown",
        /// It fails by degrees, and lies still.
        Death = "death",
    }
}
