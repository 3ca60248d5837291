//! Dual quaternions, for skinning that keeps its volume (Kavan et al. 2007).

use glam::{Quat, Vec3, Vec4};

/// A rigid motion, or a weighted sum of them.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct DualQuat {
    pub real: Vec4,
    pub dual: Vec4,
}

impl DualQuat {
    pub fn new(rotation: Quat, translation: Vec3) -> Self {
        let dual = Quat::from_vec4(translation.extend(0.0)) * rotation;
        Self { real: rotation.into(), dual: Vec4::from(dual) * 0.5 }
    }

    /// Adds `other` on the side of the sum so far, since `q` and `-q` are one motion.
    pub fn accumulate(&mut self, other: &Self, weight: f32) {
        let weight = if self.real.dot(other.real) < 0.0 { -weight } else { weight };
        self.real += other.real * weight;
        self.dual += other.dual * weight;
    }

    pub fn to_rotation_translation(self) -> (Quat, Vec3) {
        let length = self.real.length().max(f32::MIN_POSITIVE);
        let (real, dual) = (Quat::from_vec4(self.real / length), Quat::from_vec4(self.dual / length));
        (real, 2.0 * (dual * real.conjugate()).xyz())
    }
}
