//! What ragdolls fall in: gravity, the floor and what stands on it.

use glam::Vec3;

use crate::error::{Result, ensure_within};
use crate::math::{EARTH_GRAVITY, MAX_COORDINATE};
use crate::ragdoll::{RagdollWorld, USUAL_FRICTION};

#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct WorldSettings {
    /// The floor's height in model units; by default the lowest point at rest.
    pub floor: Option<f32>,
    /// Degrees by which the floor falls away toward +Z.
    pub slope: f32,
    /// What stands on the floor.
    pub obstacles: Vec<Obstacle>,
    /// Downward, in m/s².
    pub gravity: f32,
    /// The coefficient between a body and the floor.
    pub friction: f32,
}

impl Default for WorldSettings {
    fn default() -> Self {
        Self { floor: None, slope: 0.0, obstacles: Vec::new(), gravity: EARTH_GRAVITY, friction: USUAL_FRICTION }
    }
}

impl WorldSettings {
    pub fn set_forces(&self, world: &mut RagdollWorld) -> Result<()> {
        world.set_gravity(Vec3::NEG_Y * self.gravity).and(world.set_friction(self.friction))
    }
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
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Obstacle {
    /// Its shape.
    pub kind: ObstacleKind,
    /// The middle of its underside.
    pub position: Vec3,
    /// Width, height and depth. A sphere's diameter is the height.
    pub size: Vec3,
}

crate::error::named_choices! {
    /// The shape of an [`Obstacle`].
    ObstacleKind, "obstacle kind" {
        /// A block.
        Box = "box",
        /// A ball.
        Sphere = "sphere",
        /// A landing, and steps that go down from it toward +Z.
        Stairs = "stairs",
    }
}

impl Obstacle {
    /// From its parts.
    pub fn new(kind: ObstacleKind, position: Vec3, size: Vec3) -> Self {
        Self { kind, position, size }
    }
}
