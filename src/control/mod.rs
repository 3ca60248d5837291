//! Ready [`Controller`](crate::ragdoll::Controller)s.

mod follow_clip;
mod gait;
mod idle;
mod locomotion;
mod pattern;
mod posing;
mod react;
mod reactor;
mod walker;

pub use follow_clip::FollowClip;
pub(crate) use gait::Tempo;
pub use gait::{Gait, Pace, State, Style};
pub(crate) use idle::Idle;
pub(crate) use locomotion::Locomotion;
pub(crate) use pattern::{GENES, PatternGenerator};
pub(crate) use posing::{Build, Proportions};
pub use react::Outcome;
pub use reactor::Reactor;
pub use walker::Walker;
