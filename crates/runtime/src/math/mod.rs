//! Transforms, swing and twist, and small geometry.

mod angles;
mod bounds;
mod box_tree;
#[doc(hidden)]
mod curves;
#[doc(hidden)]
pub mod geometry;
pub(crate) mod lanes;
#[doc(hidden)]
mod mirror;
#[doc(hidden)]
mod pieces;
mod placement;
mod rotation;
mod transform;
#[doc(hidden)]
mod travel;

pub use angles::{Angles, Axis};
pub use bounds::Bounds;
pub use placement::Placement;
pub use transform::Transform;
#[doc(hidden)]
pub use {
    box_tree::BoxTree,
    curves::Frames,
    mirror::Mirror,
    pieces::Pieces,
    rotation::{angle_about, arc, frame, twist_about},
    transform::{rotation_of, rotation_vector, safe_inverse},
    travel::{Travel, yaw_of},
};

/// In m/s². Moves keep the rhythm that they have on Earth, whatever a world's gravity.
#[doc(hidden)]
pub const EARTH_GRAVITY: f32 = 9.81;

/// With no early exit, so that it runs on vectors.
#[doc(hidden)]
pub fn are_finite(numbers: &[f32]) -> bool {
    numbers.iter().fold(true, |all, number| all & number.is_finite())
}

/// The largest length or coordinate that is taken from a file, a flag or a script, in any unit. Volumes, which are
/// cubes of such numbers, must still fit an `f32`.
#[doc(hidden)]
pub const MAX_COORDINATE: f32 = 1e9;

/// Whether no part is NaN or beyond [`MAX_COORDINATE`].
#[doc(hidden)]
pub fn is_in_range(vector: glam::Vec3) -> bool {
    vector.abs().cmple(glam::Vec3::splat(MAX_COORDINATE)).all()
}
