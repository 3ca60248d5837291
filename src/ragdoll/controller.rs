//! What gives a figure a will.

use std::any::Any;
use std::fmt::Debug;

use dyn_clone::DynClone;

use super::drive::Drive;
use super::state::FigureState;

/// Sees a figure's state before each step, and sets its target pose, strengths and holds. [`control`](crate::control)
/// has ready ones. It is cloned with its world, so derive `Clone` and `Debug`.
///
/// ```
/// use sinew::ragdoll::{Controller, Drive, FigureState};
///
/// /// Holds its pose until something strikes it.
/// #[derive(Debug, Clone)]
/// struct Statue {
///     strength: f32,
/// }
///
/// impl Controller for Statue {
///     fn update(&mut self, figure: &FigureState, drive: &mut Drive) {
///         if !figure.hits().is_empty() {
///             self.strength = 0.0;
///         }
///         drive.strengths.fill(self.strength);
///     }
/// }
/// ```
pub trait Controller: Any + Debug + DynClone + Send + Sync {
    /// Called once for each [`RagdollWorld::STEP`](super::RagdollWorld::STEP). `drive` is as the last call left it.
    fn update(&mut self, figure: &FigureState, drive: &mut Drive);

    /// Whether it has nothing more to do. A bake of no set length ends then. By default that is when the figure sleeps.
    fn is_finished(&self, figure: &FigureState) -> bool {
        figure.is_asleep()
    }
}

dyn_clone::clone_trait_object!(Controller);
