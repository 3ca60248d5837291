//! What users can change about the physics. All of it is saved with the model.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::error::{Result, ensure};
use crate::math::{MAX_COORDINATE, is_in_range};
use crate::skeleton::{JointId, Role};

/// A model whose longest side is in this range is taken to be in metres.
const LIKELY_METRES: std::ops::RangeInclusive<f32> = 0.2..=5.0;
/// Any other is taken to be this many metres long.
const USUAL_SIZE: f32 = 1.8;
const MAX_DRAPES: usize = 32;

/// The world that a ragdoll falls in, and changes to its automatic bodies.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Physics {
    /// How many metres the model's longest side really is. See [`Physics::real_size`].
    pub size: Option<f32>,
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
    /// How sluggish the joints are; 1 is flesh.
    pub damping: f32,
    /// Of every muscle that has none of its own, from 0 (limp) to 1 (stiff).
    pub strength: f32,
    /// Whether muscles also hold the trunk where the pose has it, so that the figure stays on its feet.
    pub stays_up: bool,
    /// By the joint that the body starts at.
    pub bodies: BTreeMap<JointId, BodyEdit>,
    /// Chains that swing behind the clip, by their first joint. All below it swings too.
    pub springs: BTreeMap<JointId, Springiness>,
    /// What a VRM says of those chains beyond that, by the same joints. It stays in the VRM's own data.
    pub(crate) spring_rigs: BTreeMap<JointId, SpringRig>,
    /// Ropes and capes that the viewer hangs on the figure.
    pub(crate) drapes: Vec<Drape>,
    /// Corrections to which joint of a biped is which.
    pub(crate) limbs: BTreeMap<Role, JointId>,
}

impl Default for Physics {
    fn default() -> Self {
        Self {
            size: None,
            floor: None,
            slope: 0.0,
            obstacles: Vec::new(),
            gravity: 9.81,
            friction: 0.8,
            damping: 1.0,
            strength: 0.0,
            stays_up: false,
            bodies: BTreeMap::new(),
            springs: BTreeMap::new(),
            spring_rigs: BTreeMap::new(),
            drapes: Vec::new(),
            limbs: BTreeMap::new(),
        }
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

/// The points within `radius` of a segment.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Capsule {
    /// One end of the segment.
    pub from: Vec3,
    /// The other.
    pub to: Vec3,
    /// In the segment's units.
    pub radius: f32,
}

impl Capsule {
    /// In a space whose origin is at `origin`, and whose unit is `unit` long.
    pub(crate) fn solid(&self, origin: Vec3, unit: f32) -> crate::verlet::Solid {
        crate::verlet::Solid::capsule((self.from - origin) / unit, (self.to - origin) / unit, self.radius / unit)
    }
}

/// A user's changes to one joint's body. What is none stays automatic.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub struct BodyEdit {
    /// Whether the joint has a body of its own, or rides on its parent's.
    pub is_body: Option<bool>,
    /// In kilograms.
    pub mass: Option<f32>,
    /// Replaces the mesh's outline. In model space at rest.
    pub capsule: Option<Capsule>,
    /// Of the muscles of this joint and its subtree, from 0 to 1.
    pub strength: Option<f32>,
}

/// How a springy chain swings. Each value is from 0 to 1.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Springiness {
    /// From a string to a steel wire.
    pub stiffness: f32,
    /// From bouncy to sluggish.
    pub damping: f32,
    /// The share of gravity that it feels.
    pub gravity: f32,
}

impl Default for Springiness {
    /// A tail.
    fn default() -> Self {
        Self { stiffness: 0.5, damping: 0.3, gravity: 0.2 }
    }
}

/// A VRM's own description of a springy chain.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct SpringRig {
    /// From the top down. If it has a `tail`, only these swing, and otherwise all below the first do.
    pub joints: Vec<SpringJoint>,
    /// The node that the last joint points at.
    pub tail: Option<JointId>,
    /// The chain feels no motion of this node.
    pub center: Option<JointId>,
    /// Each in its node's own space.
    pub colliders: Vec<(JointId, Capsule)>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct SpringJoint {
    pub joint: JointId,
    pub springiness: Springiness,
    /// A unit vector in model space.
    pub gravity_direction: Vec3,
    /// How far its end keeps from the colliders, in model units.
    pub hit_radius: f32,
}

impl SpringRig {
    fn renumbered(&self, new: impl Fn(JointId) -> Option<JointId>) -> Self {
        Self {
            joints: self.joints.iter().filter_map(|own| Some(SpringJoint { joint: new(own.joint)?, ..*own })).collect(),
            tail: self.tail.and_then(&new),
            center: self.center.and_then(&new),
            colliders: self.colliders.iter().filter_map(|&(node, shape)| Some((new(node)?, shape))).collect(),
        }
    }
}

/// A rope from one joint, or a cape between two.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Drape {
    pub joint: JointId,
    pub other: Option<JointId>,
    /// In metres.
    pub length: f32,
}

/// Refuses a value outside `low` to `high`, or NaN.
pub(crate) fn ensure_within(what: &str, value: f32, low: f32, high: f32) -> Result<()> {
    ensure!((low..=high).contains(&value), "{what} must be from {low} to {high}, not {value}");
    Ok(())
}

impl Physics {
    /// The metres of a model whose longest side is `units` long: [`size`](Self::size) if given,
    /// else `units` if that is from 0.2 to 5, else 1.8.
    pub fn real_size(&self, units: f32) -> f32 {
        self.size.unwrap_or(if LIKELY_METRES.contains(&units) { units } else { USUAL_SIZE })
    }

    /// Every joint that a setting names.
    pub(crate) fn joints(&self) -> impl Iterator<Item = JointId> {
        let hung = self.drapes.iter().flat_map(|drape| drape.other.into_iter().chain([drape.joint]));
        self.bodies.keys().chain(self.springs.keys()).chain(self.limbs.values()).copied().chain(hung)
    }

    /// Follows a change to the skeleton. What names a joint that is gone is dropped.
    pub(crate) fn renumber(&mut self, new: impl Fn(JointId) -> Option<JointId>) {
        self.bodies = self.bodies.iter().filter_map(|(&joint, &edit)| Some((new(joint)?, edit))).collect();
        self.springs = self.springs.iter().filter_map(|(&joint, &spring)| Some((new(joint)?, spring))).collect();
        self.spring_rigs =
            self.spring_rigs.iter().filter_map(|(&joint, rig)| Some((new(joint)?, rig.renumbered(&new)))).collect();
        self.limbs = self.limbs.iter().filter_map(|(&role, &joint)| Some((role, new(joint)?))).collect();
        let drape = |drape: &Drape| {
            let other = drape.other.map_or(Some(None), |other| new(other).map(Some))?;
            Some(Drape { joint: new(drape.joint)?, other, ..*drape })
        };
        self.drapes = self.drapes.iter().filter_map(drape).collect();
    }

    /// Whether any joint has any strength.
    pub(crate) fn has_muscles(&self) -> bool {
        self.strength > 0.0 || self.bodies.values().any(|body| body.strength.is_some_and(|strength| strength > 0.0))
    }

    /// Refuses values that no simulation could use.
    pub fn validate(&self) -> Result<()> {
        self.size.map_or(Ok(()), |size| ensure_within("the size in metres", size, 0.01, 1000.0))?;
        self.floor
            .map_or(Ok(()), |floor| ensure_within("the floor's height", floor, -MAX_COORDINATE, MAX_COORDINATE))?;
        ensure_within("the slope in degrees", self.slope, -60.0, 60.0)?;
        ensure_within("gravity", self.gravity, 0.0, 100.0)?;
        ensure_within("friction", self.friction, 0.0, 10.0)?;
        ensure_within("damping", self.damping, 0.0, 20.0)?;
        ensure_within("strength", self.strength, 0.0, 1.0)?;
        for obstacle in &self.obstacles {
            obstacle
                .position
                .to_array()
                .iter()
                .try_for_each(|&x| ensure_within("an obstacle's place", x, -1e4, 1e4))?;
            obstacle.size.to_array().iter().try_for_each(|&x| ensure_within("an obstacle's size", x, 1e-3, 1e3))?;
        }
        for spring in self.springs.values() {
            ensure_within("a spring's stiffness", spring.stiffness, 0.0, 1.0)?;
            ensure_within("a spring's damping", spring.damping, 0.0, 1.0)?;
            ensure_within("a spring's gravity", spring.gravity, 0.0, 1.0)?;
        }
        ensure!(self.drapes.len() <= MAX_DRAPES, "a model has {MAX_DRAPES} ropes and capes at most");
        self.drapes
            .iter()
            .try_for_each(|drape| ensure_within("a rope's or cape's length", drape.length, 0.01, 1000.0))?;
        for body in self.bodies.values() {
            body.mass.map_or(Ok(()), |mass| ensure_within("a body's mass in kilograms", mass, 1e-6, 1e9))?;
            body.strength.map_or(Ok(()), |strength| ensure_within("strength", strength, 0.0, 1.0))?;
            let is_sound =
                |c: Capsule| is_in_range(c.from) && is_in_range(c.to) && c.radius > 0.0 && c.radius <= MAX_COORDINATE;
            ensure!(
                body.capsule.is_none_or(is_sound),
                "a body's capsule needs a radius above 0, and no number past {MAX_COORDINATE:e}"
            );
        }
        Ok(())
    }
}
