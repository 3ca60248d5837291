//! Ready [`Controller`](crate::ragdoll::Controller)s.

mod follow_clip;
mod gait;

pub use follow_clip::FollowClip;
pub(crate) use gait::Build;
pub use gait::{Gait, State, Walker};
