//! Rotations from directions.

use glam::{Mat3, Quat, Vec3};

/// The rotation that takes X to `along`, and Y as near `across` as that allows.
pub fn frame(along: Vec3, across: Vec3) -> Quat {
    let x = along.normalize_or(Vec3::NEG_Y);
    let y = across.reject_from_normalized(x).try_normalize().unwrap_or(x.any_orthonormal_vector());
    Quat::from_mat3(&Mat3::from_cols(x, y, x.cross(y))).normalize()
}

/// The least rotation that points `from` along `to`, or none if either has no length. Unlike
/// [`Quat::from_rotation_arc`], it does not round a small turn to none, so a planted foot does not creep.
pub fn arc(from: Vec3, to: Vec3) -> Quat {
    let Some((from, to)) = from.try_normalize().zip(to.try_normalize()) else { return Quat::IDENTITY };
    let parts = from.cross(to).extend(1.0 + from.dot(to)).try_normalize().filter(|_| from.dot(to) > 0.0);
    parts.map_or_else(|| Quat::from_rotation_arc(from, to), Quat::from_vec4)
}

/// Radians by which `rotation` turns about the unit `axis`.
pub fn twist_about(rotation: Quat, axis: Vec3) -> f32 {
    2.0 * (rotation.xyz().dot(axis) * rotation.w.signum()).atan2(rotation.w.abs())
}

/// Radians about the unit `axis` from `from` to `to`.
pub fn angle_about(from: Vec3, to: Vec3, axis: Vec3) -> f32 {
    let [from, to] = [from, to].map(|vector| vector.reject_from_normalized(axis));
    from.cross(to).dot(axis).atan2(from.dot(to))
}
