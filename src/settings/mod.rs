//! What users can change about the physics. All of it is saved with the model.
//!
//! [`Physics`] is the saved record. Code that simulates takes only the part that it needs: [`WorldSettings`],
//! [`BodySettings`] or [`SecondarySettings`].

mod body;
mod roles;
mod secondary;
mod temperament;
mod world;

use std::collections::BTreeMap;

pub use body::{BodyEdit, Capsule};
pub(crate) use body::{BodySettings, real_size};
use glam::Vec3;
pub use roles::BodyPart;
pub(crate) use roles::{Corrections, Role};
pub use secondary::Springiness;
pub(crate) use secondary::{Drape, SecondarySettings, SpringJoint, SpringRig};
pub use temperament::Temperament;
pub(crate) use world::{EARTH_GRAVITY, USUAL_FRICTION, WorldSettings};
pub use world::{Obstacle, ObstacleKind};

use crate::error::Result;
use crate::skeleton::JointId;

/// The world that a model's ragdoll falls in, changes to its automatic bodies, and its secondary motion.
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
    /// How it takes a blow.
    pub temperament: Temperament,
    /// By the joint that the body starts at.
    pub bodies: BTreeMap<JointId, BodyEdit>,
    /// Chains that swing behind the clip, by their first joint. All below it swings too.
    pub springs: BTreeMap<JointId, Springiness>,
    /// Corrections to the body plan: what starts at each of these joints.
    pub parts: BTreeMap<JointId, BodyPart>,
    /// The direction that the figure faces in model space, where the plan has it wrong.
    pub forward: Option<Vec3>,
    /// In a file of several characters, any joint of the one to work on.
    pub character: Option<JointId>,
    /// What a VRM says of the springy chains beyond that, by the same joints. It stays in the VRM's own data.
    pub(crate) spring_rigs: BTreeMap<JointId, SpringRig>,
    /// The names of the meshes that are not drawn, and do not shape the ragdoll.
    pub(crate) hidden: Vec<String>,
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
            gravity: EARTH_GRAVITY,
            friction: USUAL_FRICTION,
            damping: 1.0,
            strength: 0.0,
            stays_up: false,
            temperament: Temperament::default(),
            bodies: BTreeMap::new(),
            springs: BTreeMap::new(),
            spring_rigs: BTreeMap::new(),
            drapes: Vec::new(),
            hidden: Vec::new(),
            limbs: BTreeMap::new(),
            parts: BTreeMap::new(),
            forward: None,
            character: None,
        }
    }
}

impl Physics {
    pub(crate) fn world(&self) -> WorldSettings {
        let Self { floor, slope, gravity, friction, .. } = *self;
        WorldSettings { floor, slope, obstacles: self.obstacles.clone(), gravity, friction }
    }

    pub(crate) fn body(&self) -> BodySettings {
        let Self { size, damping, strength, stays_up, .. } = *self;
        BodySettings { size, damping, strength, stays_up, bodies: self.bodies.clone(), corrections: self.corrections() }
    }

    pub(crate) fn corrections(&self) -> Corrections {
        Corrections {
            limbs: self.limbs.clone(),
            parts: self.parts.clone(),
            forward: self.forward,
            character: self.character,
        }
    }

    pub(crate) fn secondary(&self) -> SecondarySettings {
        let Self { springs, spring_rigs, drapes, .. } = self;
        SecondarySettings { springs: springs.clone(), spring_rigs: spring_rigs.clone(), drapes: drapes.clone() }
    }

    /// The metres of a model whose longest side is `units` long: [`size`](Self::size) if given,
    /// else `units` if that is from 0.2 to 5, else 1.8.
    pub fn real_size(&self, units: f32) -> f32 {
        real_size(self.size, units)
    }

    /// Every joint that a setting names.
    pub(crate) fn joints(&self) -> impl Iterator<Item = JointId> {
        let hung = self.drapes.iter().flat_map(|drape| drape.other.into_iter().chain([drape.joint]));
        self.bodies
            .keys()
            .chain(self.springs.keys())
            .chain(self.parts.keys())
            .chain(self.limbs.values())
            .chain(&self.character)
            .copied()
            .chain(hung)
    }

    /// Follows a change to the skeleton. What names a joint that is gone is dropped.
    pub(crate) fn renumber(&mut self, new: impl Fn(JointId) -> Option<JointId>) {
        self.bodies = self.bodies.iter().filter_map(|(&joint, &edit)| Some((new(joint)?, edit))).collect();
        self.springs = self.springs.iter().filter_map(|(&joint, &spring)| Some((new(joint)?, spring))).collect();
        self.spring_rigs =
            self.spring_rigs.iter().filter_map(|(&joint, rig)| Some((new(joint)?, rig.renumbered(&new)))).collect();
        self.parts = self.parts.iter().filter_map(|(&joint, &part)| Some((new(joint)?, part))).collect();
        self.limbs = self.limbs.iter().filter_map(|(&role, &joint)| Some((role, new(joint)?))).collect();
        self.character = self.character.and_then(&new);
        let drape = |drape: &Drape| {
            let other = drape.other.map_or(Some(None), |other| new(other).map(Some))?;
            Some(Drape { joint: new(drape.joint)?, other, ..*drape })
        };
        self.drapes = self.drapes.iter().filter_map(drape).collect();
    }

    /// Refuses values that no simulation could use.
    pub fn validate(&self) -> Result<()> {
        self.body()
            .validate()
            .and(self.world().validate())
            .and(self.secondary().validate())
            .and(self.temperament.validate())
    }
}
