//! Where a model is in the world.

use glam::{Quat, Vec3};

use crate::error::{Result, ensure};
use crate::math::is_in_range;
use crate::verlet::Isometry;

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

    pub(super) fn is_sound(&self) -> bool {
        is_in_range(self.position) && self.rotation.length().is_normal()
    }

    pub(super) fn validate(&self) -> Result<()> {
        ensure!(self.is_sound(), "a placement needs a finite position and a rotation");
        Ok(())
    }

    pub(super) fn isometry(&self) -> Isometry {
        Isometry { position: self.position.as_dvec3(), rotation: self.rotation.as_dquat().normalize() }
    }
}
