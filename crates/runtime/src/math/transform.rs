//! Translation, rotation and scale.

use glam::{Affine3A, Mat3, Mat3A, Quat, Vec3, Vec3A, Vec4, Vec4Swizzles};

/// Scales, then rotates, then translates, as a glTF node does.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Transform {
    /// In the parent's space.
    pub translation: Vec3,
    /// A unit quaternion.
    pub rotation: Quat,
    /// Along the transform's own axes.
    pub scale: Vec3,
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// A move alone.
    pub fn from_translation(translation: Vec3) -> Self {
        Self { translation, ..Self::IDENTITY }
    }

    /// The nearest transform to `matrix`. Shear is dropped, and a flattened axis gives no NaN.
    pub fn from_affine(matrix: Affine3A) -> Self {
        let m = matrix.matrix3;
        let lengths = Vec3::new(m.x_axis.length(), m.y_axis.length(), m.z_axis.length());
        let scale = if m.determinant() < 0.0 { -lengths } else { lengths };
        Self { translation: matrix.translation.into(), rotation: rotation_of(&matrix), scale }
    }

    /// The same transform as a matrix.
    #[inline]
    pub fn to_affine(&self) -> Affine3A {
        // Each column is an axis plus two products of swizzles, which keeps it all in vector registers.
        let (q, twice) = (Vec4::from(self.rotation), 2.0 * Vec4::from(self.rotation));
        let column = |axis: Vec4, first: Vec4, second: Vec4, [a, b]: [[f32; 4]; 2], scale: f32| {
            Vec3A::from_vec4((axis + first * Vec4::from(a) + second * Vec4::from(b)) * scale)
        };
        let x = column(
            Vec4::X,
            q.yxxx() * twice.yyzz(),
            q.zwww() * twice.zzyy(),
            [[-1.0, 1.0, 1.0, 0.0], [-1.0, 1.0, -1.0, 0.0]],
            self.scale.x,
        );
        let y = column(
            Vec4::Y,
            q.xxyy() * twice.yxzz(),
            q.wzww() * twice.zzxx(),
            [[1.0, -1.0, 1.0, 0.0], [-1.0, -1.0, 1.0, 0.0]],
            self.scale.y,
        );
        let z = column(
            Vec4::Z,
            q.xyxx() * twice.zzxx(),
            q.wwyy() * twice.yxyy(),
            [[1.0, 1.0, -1.0, 0.0], [1.0, -1.0, -1.0, 0.0]],
            self.scale.z,
        );
        Affine3A::from_cols(x, y, z, self.translation.into())
    }

    /// `amount` of the way to `other`, turning the short way round.
    #[must_use]
    pub fn blend(&self, other: &Self, amount: f32) -> Self {
        if self == other {
            return *self;
        }
        Self {
            translation: self.translation.lerp(other.translation, amount),
            rotation: self.rotation.slerp(other.rotation, amount).normalize(),
            scale: self.scale.lerp(other.scale, amount),
        }
    }

    /// Whether no part is NaN or infinite.
    pub fn is_finite(&self) -> bool {
        self.translation.is_finite() && self.rotation.is_finite() && self.scale.is_finite()
    }
}

/// The rotation in `matrix`. A mirror counts as a scale of −1 on all three axes: that commutes
/// with every rotation, so turns can be moved between mirrored spaces like any others.
pub fn rotation_of(matrix: &Affine3A) -> Quat {
    /// Axes are square to each other if the cosines between them are below this.
    const SQUARE: f32 = 1e-6;
    let Mat3A { x_axis: x, y_axis: y, z_axis: z } = matrix.matrix3;
    let across = matrix.matrix3.transpose();
    let shrink = Vec3A::ONE
        / (across.x_axis * across.x_axis + across.y_axis * across.y_axis + across.z_axis * across.z_axis).sqrt();
    let (x, y, z) = (x * shrink.x, y * shrink.y, z * shrink.z);
    // Nearly every joint's matrix is a rotation and a scale, which needs no mending.
    if x.dot(y).abs() < SQUARE && x.cross(y).dot(z) > 0.0 {
        return Quat::from_mat3a(&Mat3A::from_cols(x, y, x.cross(y))).normalize();
    }
    let m = Mat3::from(matrix.matrix3);
    let m = Mat3::from_cols(m.x_axis.normalize_or_zero(), m.y_axis.normalize_or_zero(), m.z_axis.normalize_or_zero());
    let m = if m.determinant() < 0.0 { -m } else { m };
    let x = m.x_axis.try_normalize().or(m.y_axis.cross(m.z_axis).try_normalize()).unwrap_or(Vec3::X);
    let y = (m.y_axis - x * x.dot(m.y_axis)).try_normalize().or(m.z_axis.cross(x).try_normalize());
    let y = y.unwrap_or_else(|| x.any_orthonormal_vector());
    Quat::from_mat3(&Mat3::from_cols(x, y, x.cross(y))).normalize()
}

/// Axis times angle in radians, the short way round.
pub fn rotation_vector(rotation: Quat) -> Vec3 {
    let q = if rotation.w < 0.0 { -rotation } else { rotation };
    let sine = q.xyz().length();
    if sine < 1e-6 { 2.0 * q.xyz() } else { q.xyz() * (2.0 * sine.atan2(q.w) / sine) }
}

/// The inverse of `matrix`. Files hide parts by scaling them to zero; those only undo the move.
pub fn safe_inverse(matrix: &Affine3A) -> Affine3A {
    let inverse = matrix.inverse();
    if inverse.is_finite() { inverse } else { Affine3A::from_translation((-matrix.translation).into()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mirrored_and_flattened_matrices_decompose() {
        for scale in [Vec3::new(-2.0, 3.0, 0.5), Vec3::new(1.0, 0.0, 2.0), Vec3::splat(1e-4), Vec3::ZERO] {
            let matrix = Affine3A::from_scale_rotation_translation(scale, Quat::from_rotation_y(0.7), Vec3::X);
            assert!(Transform::from_affine(matrix).to_affine().abs_diff_eq(matrix, 1e-5), "{scale}");
        }
    }
}
