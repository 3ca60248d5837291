//! The floor and the obstacles, from settings to shapes.

use glam::{Quat, Vec3};

use crate::body::Dimensions;
use crate::settings::{ObstacleKind, WorldSettings};
use crate::verlet::Solid;

/// The rise of a stair is near this share of the model's size: 18 cm for a person.
const STAIR_RISE: f32 = 0.1;
/// The landing takes this share of a staircase's depth.
const LANDING: f32 = 0.25;
/// Steps in a staircase.
const MIN_STAIRS: f32 = 2.0;
const MAX_STAIRS: f32 = 40.0;
/// A ray is marched for so many steps, until it is within so many metres of a surface.
const MAX_RAY_STEPS: usize = 400;
const RAY_TOLERANCE: f32 = 1e-3;

/// A box or a ball in model space.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Block {
    pub is_round: bool,
    pub centre: Vec3,
    pub half: Vec3,
}

/// What a ragdoll falls on, in model space.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Stage {
    /// The point of the floor below the model's centre.
    pub origin: Vec3,
    /// Turns level ground into the floor. Blocks are turned by it too.
    pub tilt: Quat,
    pub blocks: Vec<Block>,
    /// Model units in a metre.
    pub metre: f32,
}

impl Stage {
    pub fn new(settings: &WorldSettings, dimensions: &Dimensions) -> Self {
        let (origin, metre) =
            (dimensions.origin().with_y(settings.floor.unwrap_or(dimensions.origin().y)), dimensions.metre);
        let (tilt, size) = (Quat::from_rotation_x(settings.slope.to_radians()), dimensions.whole.size() / metre);
        let mut blocks = Vec::new();
        for obstacle in &settings.obstacles {
            let mut add = |is_round, underside: Vec3, size: Vec3| {
                let centre = origin + tilt * (obstacle.position + underside + Vec3::Y * size.y / 2.0) * metre;
                blocks.push(Block { is_round, centre, half: size * metre / 2.0 });
            };
            let whole = obstacle.size;
            match obstacle.kind {
                ObstacleKind::Box => add(false, Vec3::ZERO, whole),
                ObstacleKind::Sphere => add(true, Vec3::ZERO, Vec3::splat(whole.y)),
                ObstacleKind::Stairs => {
                    let steps = (whole.y / (STAIR_RISE * size)).round().clamp(MIN_STAIRS, MAX_STAIRS);
                    // Each reaches from the back wall and the floor, so there is no crack to catch on.
                    for step in (0..steps as usize).map(|step| step as f32) {
                        let depth = whole.z * (LANDING + (1.0 - LANDING) * step / (steps - 1.0));
                        add(
                            false,
                            Vec3::Z * (depth - whole.z) / 2.0,
                            Vec3::new(whole.x, whole.y * (1.0 - step / steps), depth),
                        );
                    }
                }
            }
        }
        Self { origin, tilt, blocks, metre }
    }

    /// Level ground with the boxes and balls of `solids`, which `to_model` moves and scales.
    pub fn around(solids: &[Solid], to_model: glam::Affine3A) -> Self {
        let metre = to_model.matrix3.x_axis.x;
        let block = |solid: &Solid| {
            let (is_round, half) = match *solid {
                Solid::Sphere { radius, .. } => (true, Vec3::splat(radius as f32)),
                Solid::Box { half, .. } => (false, half.as_vec3()),
                _ => return None,
            };
            Some(Block { is_round, centre: to_model.transform_point3(solid.centre().as_vec3()), half: half * metre })
        };
        Self {
            origin: to_model.translation.into(),
            tilt: Quat::IDENTITY,
            blocks: solids.iter().filter_map(block).collect(),
            metre,
        }
    }

    /// Where a ray first meets it, to within a millimetre.
    pub fn hit(&self, ray: &crate::math::geometry::Ray) -> Option<Vec3> {
        let (solids, mut along) = (self.solids(), 0.0);
        (0..MAX_RAY_STEPS).find_map(|_| {
            let point = (ray.at(along) / self.metre).as_dvec3();
            let gap = solids.iter().map(|solid| solid.distance(point).0).fold(f64::MAX, f64::min) as f32;
            along += gap * self.metre;
            (gap.abs() < RAY_TOLERANCE).then(|| ray.at(along))
        })
    }

    /// In metres.
    pub fn solids(&self) -> Vec<Solid> {
        let metres = |length: Vec3| length.as_dvec3() / f64::from(self.metre);
        let block = |block: &Block| match block.is_round {
            true => Solid::Sphere { centre: metres(block.centre), radius: metres(block.half).y },
            false => Solid::Box {
                centre: metres(block.centre),
                orientation: self.tilt.as_dquat().normalize(),
                half: metres(block.half),
            },
        };
        let floor = Solid::Floor { point: metres(self.origin), normal: (self.tilt * Vec3::Y).as_dvec3().normalize() };
        self.blocks.iter().map(block).chain([floor]).collect()
    }
}
