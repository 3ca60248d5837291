//! A joint's angles, and how a small turn changes them.
//!
//! Let R be the child's frame seen from the parent's, d = R·Z the bone, θ its angle from Z, and u
//! the swing's axis. The swing's rotation vector is θ·u. Turning the child by a small vector δ
//! changes component i of it by δ·(uᵢ u + (θ / sin θ) wᵢ e), where w = Z × u and
//! e = sin θ Z + cos θ w, and changes the twist by δ·(Z + d) / (1 + Z·d). Correcting along these
//! exact gradients does no work on the other angles, so limits never add energy.

use glam::DVec3;

use crate::verlet::lanes::{Real, Turn, Vector};

/// The angle whose sine and cosine these are, for a cosine above 0, to within 3e-7 radians.
#[inline(always)]
fn arc<R: Real>(sine: R, cosine: R) -> R {
    // The tangent of half the angle is within ±1, where this odd polynomial fits.
    const TERMS: [f64; 8] = [
        0.999_999_249,
        -0.333_295_375,
        0.199_430_748,
        -0.138_920_078,
        0.096_015_674,
        -0.055_380_435,
        0.021_508_348,
        -0.003_959_998,
    ];

    let tangent = sine / (cosine + 1.0);
    let square = tangent * tangent;
    let (fourth, [a, b, c, d, e, f, g, h]) = (square * square, TERMS);
    let [low, high] = [cubic(square, fourth, [a, b, c, d]), cubic(square, fourth, [e, f, g, h])];
    tangent * 2.0 * high.mul_add(fourth * fourth, low)
}

#[inline(always)]
fn cubic<R: Real>(x: R, square: R, [a, b, c, d]: [f64; 4]) -> R {
    x.mul_add(x.with(d), x.with(c)).mul_add(square, x.mul_add(x.with(b), x.with(a)))
}

/// The swing about X, the swing about Y and the twist.
#[inline(always)]
pub(super) fn angles<R: Real>(relative: Turn<R>) -> Vector<R> {
    let Turn { axis: Vector { x, y, z }, w } = relative.shortest();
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

/// Of angle `i`, or for 3 of the whole swing, in the parent's frame.
#[inline(always)]
pub(super) fn gradient<R: Real>(relative: Turn<R>, angles: Vector<R>, i: usize) -> Vector<R> {
    const MIN_DIVISOR: f64 = 0.05;
    let z = Vector::all(relative.w, DVec3::Z);
    let (bone, (u, swung)) = (relative * z, Vector { z: z.x, ..angles }.direction_and_length());
    match i {
        2 => ((z + bone) * (bone.z + 1.0).at_least(MIN_DIVISOR).recip())
            .or((z + bone).length_squared().is_above(1e-18), u),
        3 => u,
        _ => {
            let (w, sine) = (Vector::new(-u.y, u.x, z.x), swing(bone));
            let stretch = (swung / sine.at_least(MIN_DIVISOR)).or(swung.is_above(0.1), z.z);
            u * u.to_array()[i] + (z * sine + w * bone.z) * (stretch * w.to_array()[i])
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::DQuat;

    use super::*;

    #[test]
    fn gradients_match_finite_differences() {
        let relative = DQuat::from_scaled_axis(DVec3::new(1.1, -0.7, 0.0)) * DQuat::from_rotation_z(0.6);
        let now = angles(relative.into());
        assert!(now.plain().abs_diff_eq(DVec3::new(1.1, -0.7, 0.6), 1e-6), "within what `arc` promises");
        for axis in DVec3::AXES {
            let change = (angles((DQuat::from_scaled_axis(axis * 1e-6) * relative).into()) - now).plain() / 1e-6;
            (0..3)
                .for_each(|i| assert!((change[i] - gradient(relative.into(), now, i).plain().dot(axis)).abs() < 1e-4));
        }
    }
}
