//! What ragdolls fall in: gravity, the floor and what stands on it.

use glam::Vec3;

use crate::error::{Result, ensure_within};
use crate::math::MAX_COORDINATE;

/// In m/s².
pub(crate) const EARTH_GRAVITY: f32 = 9.81;
/// Skin on a dry floor.
pub(crate) const USUAL_FRICTION: f32 = 0.8;

/// The fields are those of [`Physics`](super::Physics).
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct WorldSettings {
    pub floor: Option<f32>,
    pub slope: f32,
    pub obstacles: Vec<Obstacle>,
    pub gravity: f32,
    pub friction: f32,
}

impl WorldSettings {
    pub fn validate(&self) -> Result<()> {
        self.floor
            .map_or(Ok(()), |floor| ensure_within("the floor's height", floor, -MAX_COORDINATE, MAX_COORDINATE))?;
        ensure_within("the slope in degrees", self.slope, -60.0, 60.0)?;
        ensure_within("gravity", self.gravity, 0.0, 100.0)?;
        ensure_within("friction", self.friction, 0.0, 10.0)?;
        for Obstacle { position, size, .. } in &self.obstacles {
            position.to_array().iter().try_for_each(|&x| ensure_within("an obstacle's position", x, -1e4, 1e4))?;
            size.to_array().iter().try_for_each(|&x| ensure_within("an obstacle's size", x, 1e-3, 1e3))?;
        }
        Ok(())
    }
}

/// A fixed solid. Lengths are metres, from the point of the floor below the model's centre.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Obstacle {
    /// Its shape.
    pub kind: ObstacleKind,
    /// The middle of its underside.
    pub position: Vec3,
    /// Width, height and depth. A sphere's diameter is the height.
    pub size: Vec3,
}

/// The shape of an [`Obstacle`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ObstacleKind {
    /// A block.
    Box,
    /// A ball.
    Sphere,
    /// A landing, and steps that go down from it toward +Z.
    Stairs,
}

impl Obstacle {
    /// From its parts.
    pub fn new(kind: ObstacleKind, position: Vec3, size: Vec3) -> Self {
        Self { kind, position, size }
    }
}
