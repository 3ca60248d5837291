//! Moves: their files, the library that holds them, and their fitting to one body.

mod balance;
mod curve;
mod file;
mod fit;
#[doc(hidden)]
mod fitted;
mod fitting;
mod hands;
mod library;
mod needs;
mod repertoire;
mod steps;
mod target;

pub use curve::{Curve, Ease};
pub use fitted::Move;
pub(super) use fitted::{GaitCycle, GaitParameters};
pub use library::MoveLibrary;
pub use repertoire::{MoveSettings, Repertoire};
pub use target::part_name;
