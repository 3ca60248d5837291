//! A plane of symmetry.

use glam::Vec3;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Mirror {
    /// A unit vector.
    pub normal: Vec3,
    /// Where the plane is along its normal.
    pub offset: f32,
}

impl Mirror {
    pub fn through(point: Vec3, normal: Vec3) -> Self {
        Self { normal, offset: point.dot(normal) }
    }
    /// The signed distance from the plane.
    pub fn side(&self, point: Vec3) -> f32 {
        point.dot(self.normal) - self.offset
    }

    pub fn point(&self, point: Vec3) -> Vec3 {
        point - 2.0 * self.side(point) * self.normal
    }

    pub fn vector(&self, vector: Vec3) -> Vec3 {
        vector.reflect(self.normal)
    }

    /// The nearest point of the plane.
    pub fn onto(&self, point: Vec3) -> Vec3 {
        point - self.side(point) * self.normal
    }

    /// The plane, across X or Z through the middle of `points`, that mirrors them best, and the
    /// share of them that it mirrors.
    pub fn of(points: &[Vec3]) -> (Self, f32) {
        const CELLS: f32 = 50.0;
        let bounds: super::Bounds = points.iter().copied().collect();
        let cell = |point: Vec3| ((point - bounds.centre()) * (CELLS / bounds.size())).round().as_ivec3();
        let filled: std::collections::HashSet<_> = points.iter().map(|&point| cell(point)).collect();
        let [x, z] = [Vec3::X, Vec3::Z].map(|normal| {
            let flip = glam::IVec3::ONE - 2 * normal.as_ivec3();
            let matched = filled.iter().filter(|&&cell| filled.contains(&(cell * flip))).count();
            (Self { normal, offset: bounds.centre().dot(normal) }, matched as f32 / filled.len().max(1) as f32)
        });
        if z.1 > x.1 + 0.1 { z } else { x }
    }
}
