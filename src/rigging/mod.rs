//! Automatic weights, skeletons found in a mesh, and meshes grown around bones.

mod finding;
mod sculpt;
mod stand;
mod weights;

pub use finding::Template;
pub(crate) use finding::{find_fingers, find_skeleton};

pub use sculpt::Sculpt;
pub(crate) use sculpt::grow;
pub(crate) use weights::{auto_weight, twist_share};
