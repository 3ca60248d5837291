//! What gives a figure a will.

use std::any::Any;
use std::fmt::Debug;

use super::asset::RagdollAsset;
use super::drive::Drive;
use super::state::FigureState;
use crate::clip::Event;

/// Sees a figure's state before each step, and sets its target pose, strengths and holds. [`motion`](crate::motion)
/// has ready ones. It is cloned with its world, so derive `Clone` and `Debug`.
///
/// ```
/// use sinew_runtime::ragdoll::{Controller, Drive, FigureState};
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
pub trait Controller: Any + Debug + Boxed + Send + Sync {
    /// Called once for each [`RagdollWorld::STEP`](super::RagdollWorld::STEP). `drive` is as the last call left it.
    fn update(&mut self, figure: &FigureState, drive: &mut Drive);

    /// Takes one step in place of an [`update`](Self::update), with no pose, if it can; returns whether it has. A world that has a
    /// [focus](super::RagdollWorld::set_focus) asks this while the whole figure is kinematic.
    fn skip(&mut self, _figure: &FigureState) -> bool {
        false
    }

    /// Whether it moves so little that steps may be skipped even near the focus.
    fn is_at_ease(&self) -> bool {
        false
    }

    /// Whether it can drive a figure of this asset. A world gives it no other.
    fn fits(&self, _asset: &RagdollAsset) -> bool {
        true
    }

    /// Whether it has nothing more to do. A bake of no set length ends then. By default that is when the figure sleeps.
    fn is_finished(&self, figure: &FigureState) -> bool {
        figure.is_asleep()
    }

    /// What happened in its last update, such as a footstep or a strike.
    fn events(&self) -> &[Event] {
        &[]
    }
}

/// Lets a controller be cloned through a pointer.
pub trait Boxed {
    fn boxed(&self) -> Box<dyn Controller>;
}

impl<C: Controller + Clone> Boxed for C {
    fn boxed(&self) -> Box<dyn Controller> {
        Box::new(self.clone())
    }
}

impl Clone for Box<dyn Controller> {
    fn clone(&self) -> Self {
        (**self).boxed()
    }
}
