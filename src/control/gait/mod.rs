//! Standing, walking, running and jumping.

mod build;
mod foot;
mod posture;
mod stepper;
mod terrain;
mod walker;

pub(crate) use build::Build;
pub use walker::Walker;

use crate::error::{Result, ensure_within};

/// Seconds in one step of the simulation.
const STEP: f32 = crate::ragdoll::Ragdoll::STEP;
/// A gait keeps the rhythm that it has on Earth, whatever the gravity.
const GRAVITY: f32 = 9.81;

/// The manner of a walk. Each value multiplies what suits the figure, so all are 1 by default.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Gait {
    /// The length of a step. The speed grows with it.
    pub stride: f32,
    /// Steps a second. The speed grows with it too.
    pub cadence: f32,
    /// How far the hips rise and fall.
    pub bounce: f32,
    /// How far the arms swing.
    pub arm_swing: f32,
    /// How firmly the hips and the head are held.
    pub posture: f32,
    /// How hard a blow it takes without falling.
    pub balance: f32,
}

impl Default for Gait {
    fn default() -> Self {
        Self { stride: 1.0, cadence: 1.0, bounce: 1.0, arm_swing: 1.0, posture: 1.0, balance: 1.0 }
    }
}

impl Gait {
    pub(crate) fn validate(&self) -> Result<()> {
        ensure_within("the stride", self.stride, 0.3, 1.5)?;
        ensure_within("the cadence", self.cadence, 0.5, 2.0)?;
        ensure_within("the bounce", self.bounce, 0.0, 3.0)?;
        ensure_within("the arm swing", self.arm_swing, 0.0, 3.0)?;
        ensure_within("the posture gain", self.posture, 0.3, 3.0)?;
        ensure_within("the balance gain", self.balance, 0.3, 3.0)
    }
}

/// What a walker is doing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum State {
    /// Upright, on both feet.
    Standing,
    /// Low, on both feet.
    Crouching,
    /// One foot is always on the ground.
    Walking,
    /// There is a flight between steps.
    Running,
    /// Taking small steps on the spot.
    Turning,
    /// Bringing the feet together.
    Stopping,
    /// From the crouch before a jump to the landing.
    Jumping,
    /// Swaying or stepping after a blow.
    Recovering,
    /// Knocked down.
    Limp,
    /// On its way back to standing.
    GettingUp,
}

/// `value`, having gone toward `wanted` for one step at `rate` shares a second.
fn eased(value: f32, wanted: f32, rate: f32) -> f32 {
    value + (wanted - value) * (rate * STEP).min(1.0)
}

/// An angle in radians, the short way round.
fn wrapped(angle: f32) -> f32 {
    (angle + std::f32::consts::PI).rem_euclid(std::f32::consts::TAU) - std::f32::consts::PI
}
