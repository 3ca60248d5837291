//! Between Godot's types and the runtime's. Both are in metres, with Y up.

use godot::prelude::{Basis, Quaternion, Transform3D, Vector3};
use sinew_runtime::glam::{Quat, Vec3};
use sinew_runtime::math::Placement;

pub fn vec3(vector: Vector3) -> Vec3 {
    Vec3::new(vector.x, vector.y, vector.z)
}

pub fn vector3(vector: Vec3) -> Vector3 {
    Vector3::new(vector.x, vector.y, vector.z)
}

pub fn quat(rotation: Quaternion) -> Quat {
    Quat::from_xyzw(rotation.x, rotation.y, rotation.z, rotation.w)
}

pub fn quaternion(rotation: Quat) -> Quaternion {
    Quaternion::new(rotation.x, rotation.y, rotation.z, rotation.w)
}

/// Without its scale.
pub fn placement(transform: Transform3D) -> Placement {
    let [x, y, _] = transform.basis.to_cols().map(|column| vec3(column).normalize());
    let z = x.cross(y).normalize();
    Placement { position: vec3(transform.origin), rotation: Quat::from_rotation_axes(x, z.cross(x), z).normalize() }
}

pub fn transform(placement: Placement) -> Transform3D {
    Transform3D::new(Basis::from_quaternion(quaternion(placement.rotation.normalize())), vector3(placement.position))
}
