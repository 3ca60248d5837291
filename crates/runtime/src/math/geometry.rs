//! Rays, segments and point clouds.

use glam::{Mat3, Vec3};

/// A half-line with a unit direction.
#[derive(Debug, Clone, Copy)]
pub struct Ray {
    pub origin: Vec3,
    pub direction: Vec3,
}

impl Ray {
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// The distance to either side of a triangle (Möller and Trumbore 1997).
    pub fn hit_triangle(&self, [a, b, c]: [Vec3; 3]) -> Option<f32> {
        let (ab, ac, from) = (b - a, c - a, self.origin - a);
        let (p, q) = (self.direction.cross(ac), from.cross(ab));
        let scale = ab.dot(p).recip();
        let (u, v, distance) = (from.dot(p) * scale, self.direction.dot(q) * scale, ac.dot(q) * scale);
        (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0).then_some(distance)
    }

    pub fn hit_plane(&self, point: Vec3, normal: Vec3) -> Option<Vec3> {
        let distance = (point - self.origin).dot(normal) / self.direction.dot(normal);
        (distance.is_finite() && distance > 0.0).then(|| self.at(distance))
    }
}

/// How far along the segment, from 0 to 1, its nearest point to `point` lies.
#[inline]
pub fn along_segment(point: Vec3, from: Vec3, to: Vec3) -> f32 {
    let span = to - from;
    let squared = span.length_squared();
    if squared > 0.0 { ((point - from).dot(span) / squared).clamp(0.0, 1.0) } else { 0.0 }
}

pub fn distance_to_segment(point: Vec3, from: Vec3, to: Vec3) -> f32 {
    point.distance(from.lerp(to, along_segment(point, from, to)))
}

/// `count` unit vectors spread evenly over the sphere, on a golden spiral.
pub fn sphere_directions(count: usize) -> impl Iterator<Item = Vec3> {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    (0..count).map(move |i| {
        let y = 1.0 - (2 * i + 1) as f32 / count as f32;
        let (sin, cos) = (i as f32 * GOLDEN_ANGLE).sin_cos();
        let radius = (1.0 - y * y).sqrt();
        Vec3::new(radius * cos, y, radius * sin)
    })
}

/// The axes of a weighted cloud of vectors about the origin, each with its mean square, largest first.
pub fn principal_axes(vectors: impl Iterator<Item = (Vec3, f32)>) -> [(Vec3, f32); 3] {
    let (mut m, mut total) = (Mat3::ZERO, 0.0);
    for (v, weight) in vectors {
        m += Mat3::from_cols(v * v.x, v * v.y, v * v.z) * weight;
        total += weight;
    }
    eigenvectors(m / f32::max(total, 1e-30))
}

/// Of a symmetric matrix with no negative eigenvalue, each with its own, largest first.
pub fn eigenvectors(mut m: Mat3) -> [(Vec3, f32); 3] {
    const JACOBI_SWEEPS: usize = 6;
    let mut axes = Mat3::IDENTITY;
    for (i, j) in [(0, 1), (0, 2), (1, 2)].into_iter().cycle().take(3 * JACOBI_SWEEPS) {
        let (sin, cos) = (0.5 * (2.0 * m.col(i)[j]).atan2(m.col(i)[i] - m.col(j)[j])).sin_cos();
        let mut turn = Mat3::IDENTITY;
        (turn.col_mut(i)[i], turn.col_mut(i)[j], turn.col_mut(j)[i], turn.col_mut(j)[j]) = (cos, sin, -sin, cos);
        m = turn.transpose() * m * turn;
        axes *= turn;
    }
    let mut found = [0, 1, 2].map(|i| (axes.col(i), m.col(i)[i].max(0.0)));
    found.sort_by(|a, b| b.1.total_cmp(&a.1));
    found
}

/// 0 below 0, 1 above 1, and an S-curve between.
pub fn smoothstep(t: f32) -> f32 {
    let t = t.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// A [`smoothstep`] from 0 at `from` to 1 at `to`.
pub fn ramp(value: f32, from: f32, to: f32) -> f32 {
    smoothstep((value - from) / (to - from))
}

/// An angle in radians, the short way round.
pub fn wrapped(angle: f32) -> f32 {
    (angle + std::f32::consts::PI).rem_euclid(std::f32::consts::TAU) - std::f32::consts::PI
}

/// Radians about Y from +Z to `direction`.
pub fn heading_of(direction: Vec3) -> f32 {
    direction.x.atan2(direction.z)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn principal_axes_of_a_turned_cross_are_its_arms() {
        let turn = glam::Quat::from_scaled_axis(Vec3::new(0.3, 0.9, -0.4));
        let arms = [Vec3::X, 3.0 * Vec3::Y, 2.0 * Vec3::Z].map(|arm| (turn * arm, 1.0));
        let [first, second, _] = principal_axes(arms.into_iter());
        assert!(first.0.dot(turn * Vec3::Y).abs() > 0.9999 && (first.1 - 3.0).abs() < 1e-4);
        assert!(second.0.dot(turn * Vec3::Z).abs() > 0.9999);
    }
}
