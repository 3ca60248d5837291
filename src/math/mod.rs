//! Transforms, swing and twist, dual quaternions and small geometry.

mod angles;
mod bounds;
mod curves;
mod dual_quat;
pub(crate) mod geometry;
mod mirror;
mod transform;
mod travel;

pub use angles::{Angles, Axis};
pub use bounds::Bounds;
pub(crate) use curves::Frames;
pub(crate) use dual_quat::DualQuat;
pub(crate) use mirror::Mirror;
pub use transform::Transform;
pub(crate) use transform::{rotation_of, rotation_vector, safe_inverse};
pub(crate) use travel::{Travel, yaw_of};

/// With no early exit, so that it runs on vectors.
pub(crate) fn are_finite(numbers: &[f32]) -> bool {
    numbers.iter().fold(true, |all, number| all & number.is_finite())
}

/// The largest length or coordinate that is taken from a file, a flag or a script, in any unit. Volumes, which are
/// cubes of such numbers, must still fit an `f32`.
pub(crate) const MAX_COORDINATE: f32 = 1e9;

/// Whether no part is NaN or beyond [`MAX_COORDINATE`].
pub(crate) fn is_in_range(vector: glam::Vec3) -> bool {
    vector.abs().cmple(glam::Vec3::splat(MAX_COORDINATE)).all()
}
