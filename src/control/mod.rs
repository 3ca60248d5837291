//! Ready [`Controller`](crate::ragdoll::Controller)s.

mod follow_clip;
mod gait;
mod posing;
mod walker;

pub use follow_clip::FollowClip;
pub(crate) use gait::Tempo;
pub use gait::{Gait, Pace, State, Style};
pub(crate) use posing::Proportions;
pub use walker::Walker;
