//! Standing, walking, running and jumping, on any number of legs.
//!
//! The [`Stepper`] moves a point over the ground and places the feet by one phase. The [`Carriage`] hangs the trunk, the
//! arms and the tail on that. Lengths are metres, and angles radians.

mod carriage;
mod foot;
mod jump;
mod manner;
mod stepper;
mod tempo;
mod terrain;

pub(super) use carriage::Carriage;
pub(super) use stepper::{Intent, Stepper};
pub(crate) use tempo::Tempo;
pub(super) use terrain::Terrain;

use crate::error::{Result, ensure_within};

/// The manner of a walk. Each number multiplies what suits the figure, so all are 1 by default.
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
    /// Its character.
    pub style: Style,
    /// The order of its footfalls. With none, that follows its speed.
    pub pace: Option<Pace>,
}

impl Default for Gait {
    fn default() -> Self {
        Self {
            stride: 1.0,
            cadence: 1.0,
            bounce: 1.0,
            arm_swing: 1.0,
            posture: 1.0,
            balance: 1.0,
            style: Style::Plain,
            pace: None,
        }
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

/// An order of footfalls.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pace {
    /// Each foot is down for more than half of the time.
    Walk,
    /// Four legs move in diagonal pairs. Two legs jog.
    Trot,
    /// Four legs bound, with a flight. Two legs sprint.
    Gallop,
    /// Whichever of those is the figure's usual way to hurry.
    Run,
}

/// The character of a gait.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Style {
    /// At ease.
    #[default]
    Plain,
    /// Low, slow and on its toes.
    Sneaking,
    /// Wide and rolling.
    Heavy,
    /// It spares its right leg.
    Limping,
    /// Hunched and lurching, with its arms out.
    Shambling,
}

impl Style {
    pub(crate) const ALL: [Self; 5] = [Self::Plain, Self::Sneaking, Self::Heavy, Self::Limping, Self::Shambling];
}

/// What a walker is doing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum State {
    /// Upright, on all its feet.
    Standing,
    /// Low, on all its feet.
    Crouching,
    /// One foot is always on the ground.
    Walking,
    /// It runs, trots or gallops.
    Running,
    /// Taking small steps on the spot.
    Turning,
    /// Bringing the feet back to its stance.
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
