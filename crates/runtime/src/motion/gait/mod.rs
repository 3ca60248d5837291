//! Walking and running, on any number of legs.
//!
//! The [`Stepper`] moves a point over the ground and places the feet by one phase. The [`Cycle`] plays the gait's keys by
//! that phase, for the rest of the body. Lengths are metres, and angles radians unless they are goals.

mod cycle;
mod foot;
mod paces;
mod stepper;
mod tempo;
mod terrain;

pub(super) use cycle::Cycle;
pub(super) use paces::Paces;
pub(super) use stepper::{Intent, Stance, Stepper};
pub(super) use tempo::usual_speed;
pub use tempo::{running_speed, top_speed};
pub(super) use terrain::Terrain;

use crate::error::{Result, ensure_within, named_choices};

/// The manner of a walk. Each number multiplies what suits the figure, so all are 1 by default.
#[derive(Debug, Clone, Copy, PartialEq)]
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
    #[doc(hidden)]
    pub fn validate(&self) -> Result<()> {
        ensure_within("the stride", self.stride, 0.3, 1.5)?;
        ensure_within("the cadence", self.cadence, 0.5, 2.0)?;
        ensure_within("the bounce", self.bounce, 0.0, 3.0)?;
        ensure_within("the arm swing", self.arm_swing, 0.0, 3.0)?;
        ensure_within("the posture gain", self.posture, 0.3, 3.0)?;
        ensure_within("the balance gain", self.balance, 0.3, 3.0)
    }
}

named_choices! {
    /// An order of footfalls.
    Pace, "pace" {
        /// Each foot is down for more than half of the time.
        Walk = "walk",
        /// Four legs move in diagonal pairs. Two legs jog.
        Trot = "trot",
        /// Four legs bound, with a flight. Two legs sprint.
        Gallop = "gallop",
        /// Whichever of those is the figure's usual way to hurry.
        Run = "run",
    }
}

named_choices! {
    /// A posture and a tempo for all of a figure's moves. Each but the first is the move file `style-NAME`.
    Style, "style" {
        /// At ease.
        Plain = "plain",
        /// Low, slow and on its toes.
        Sneaking = "sneaking",
        /// Wide and rolling.
        Heavy = "heavy",
        /// It spares its right leg.
        Limping = "limping",
        /// Hunched and lurching, with its arms out.
        Shambling = "shambling",
    }
}

/// What a walker is doing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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
    /// Playing a move with its whole body.
    Acting,
    /// Swaying or stepping after a blow.
    Recovering,
    /// Knocked down.
    Limp,
    /// On its way back to standing.
    GettingUp,
}

impl State {
    /// As the bindings spell it. A figure that has been felled, and will get up, is "down".
    pub fn name(self) -> &'static str {
        [
            "standing",
            "crouching",
            "walking",
            "running",
            "turning",
            "stopping",
            "jumping",
            "acting",
            "recovering",
            "down",
            "getting-up",
        ][self as usize]
    }
}
