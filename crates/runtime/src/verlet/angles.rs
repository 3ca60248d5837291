//! A joint's angles, and how a small turn changes them.
//!
//! Let R be the child's frame seen from the parent's, d = R·Z the bone, θ its angle from Z, and u
//! the swing's axis. The swing's rotation vector is θ·u. Turning the child by a small vector δ
//! changes component i of it by δ·(uᵢ u + (θ / sin θ) wᵢ e), where w = Z × u and
//! e = sin θ Z + cos θ w, and changes the twist by δ·(Z + d) / (1 + Z·d). Correcting along these
//! exact gradients does no work on the other angles, so limits never add energy.

use glam::Vec3;

use crate::math::lanes::{Quaternion, Real, Vector};

/// The angle whose sine and cosine these are, for a cosine above 0, to within 3e-7 radians.
#[inline(always)]
fn arc<R: Real>(sine: R, cosine: R) -> R {
    // The tangent of half the angle is within ±1, where this odd polynomial fits.
    const TERMS: [f32; 8] = [
        0.999_999_2,
        -0.333_295_4,
        0.199_430_7,
        -0.138_920_1,
        0.096_015_67,
        -0.055_380_43,
        0.021_508_35,
        -0.003_959_998,
    ];

    let tangent = sine / (cosine + 1.0);
    let square = tangent * tangent;
    let (fourth, [a, b, c, d, e, f, g, h]) = (square * square, TERMS);
    let [low, high] = [cubic(square, fourth, [a, b, c, d]), cubic(square, fourth, [e, f, g, h])];
    tangent * 2.0 * high.mul_add(fourth * fourth, low)
}

#[inline(always)]
fn cubic<R: Real>(x: R, square: R, [a, b, c, d]: [f32; 4]) -> R {
    x.mul_add(x.with(d), x.with(c)).mul_add(square, x.mul_add(x.with(b), x.with(a)))
}

/// The swing about X, the swing about Y and the twist.
#[inline(always)]
pub(super) fn angles<R: Real>(relative: Quaternion<R>) -> Vector<R> {
    let Quaternion { axis: Vector { x, y, z }, w } = relative.shortest();
    // The sine and cosine of half the swing.
    let (sine, cosine) = ((x * x + y * y).sqrt(), (z * z + w * w).sqrt().at_least(1e-9));
    let scale = (arc(sine, cosine) * (sine * cosine).recip()).or(sine.is_above(1e-9), w.with(1.0)) * 2.0;
    let shrink = cosine.recip();
    Vector::new((x * w - y * z) * scale, (y * w + x * z) * scale, arc(z * shrink, w * shrink) * 2.0)
}

/// The whole swing.
#[inline(always)]
pub(super) fn swing<R: Real>(angles: Vector<R>) -> R {
    (angles.x * angles.x + angles.y * angles.y).sqrt()
}

/// Of the three angles and of the whole swing, in the parent's frame.
#[inline(always)]
pub(super) fn gradients<R: Real>(relative: Quaternion<R>, angles: Vector<R>) -> [Vector<R>; 4] {
    const MIN_DIVISOR: f32 = 0.05;
    /// Below this swing, in radians, an angle is its own sine.
    const SMALL_SWING: f32 = 0.1;
    /// The cosine of a swing so near to half a turn that twist has no meaning.
    const REVERSED: f32 = -0.9999;
    let z = Vector::all(relative.w, Vec3::Z);
    let (bone, (u, swung)) = (relative.z_axis(), Vector { z: z.x, ..angles }.direction_and_length());
    let (w, sine) = (Vector::new(-u.y, u.x, z.x), swing(bone));
    let stretch = (swung / sine.at_least(MIN_DIVISOR)).or(swung.is_above(SMALL_SWING), z.z);
    let across = Vector::new(w.x * bone.z, w.y * bone.z, sine) * stretch;
    let twist = (z + bone) * (bone.z + 1.0).at_least(MIN_DIVISOR).recip();
    [(u * u.x).plus(across, w.x), (u * u.y).plus(across, w.y), twist.or(bone.z.is_above(REVERSED), u), u]
}

#[cfg(test)]
mod tests {
    use glam::Quat;

    use super::*;

    #[test]
    fn gradients_match_finite_differences() {
        let relative = Quat::from_scaled_axis(Vec3::new(1.1, -0.7, 0.0)) * Quat::from_rotation_z(0.6);
        let now = angles(relative.into());
        assert!(now.plain().abs_diff_eq(Vec3::new(1.1, -0.7, 0.6), 1e-5));
        for axis in Vec3::AXES {
            let at = |turn: f32| angles((Quat::from_scaled_axis(axis * turn) * relative).into()).plain();
            let (change, gradients) = ((at(0.01) - at(-0.01)) / 0.02, gradients(relative.into(), now));
            (0..3).for_each(|i| assert!((change[i] - gradients[i].plain().dot(axis)).abs() < 1e-3));
        }
    }
}
