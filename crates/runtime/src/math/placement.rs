//! Where a model is in the world.

use glam::{Quat, Vec3};

use super::is_in_range;
use crate::error::{Result, ensure};

/// A rotation and then a translation, from a figure's or a collider's own space to the world's.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Placement {
    /// In metres.
    pub position: Vec3,
    /// A unit quaternion.
    pub rotation: Quat,
}

impl Placement {
    /// The own space is the world's.
    pub const IDENTITY: Self = Self::at(Vec3::ZERO);

    /// With no rotation.
    pub const fn at(position: Vec3) -> Self {
        Self { position, rotation: Quat::IDENTITY }
    }

    /// Where a point of its own space, in metres, is in the world.
    pub fn to_world(&self, point: Vec3) -> Vec3 {
        self.position + self.rotation * point
    }

    /// The other way round.
    pub fn to_local(&self, point: Vec3) -> Vec3 {
        self.rotation.conjugate() * (point - self.position)
    }

    /// From the world's space to its own.
    #[must_use]
    pub fn inverse(&self) -> Self {
        Self { position: self.to_local(Vec3::ZERO), rotation: self.rotation.conjugate() }
    }

    /// `amount` of the way to `other`.
    pub(crate) fn blend(&self, other: &Self, amount: f32) -> Self {
        Self {
            position: self.position.lerp(other.position, amount),
            rotation: self.rotation.lerp(other.rotation, amount),
        }
    }

    pub(crate) fn is_sound(&self) -> bool {
        is_in_range(self.position) && self.rotation.length().is_normal()
    }

    pub(crate) fn validate(&self) -> Result<()> {
        ensure!(self.is_sound(), "a placement needs a finite position and a rotation");
        Ok(())
    }
}

impl std::ops::Mul for Placement {
    type Output = Self;

    /// `inner`, which is in this placement's own space, in the world.
    fn mul(self, inner: Self) -> Self {
        Self { position: self.to_world(inner.position), rotation: self.rotation * inner.rotation }
    }
}
