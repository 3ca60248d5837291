//! What users can change about the physics and the body. All of it is saved with the model.
//!
//! [`Physics`] is the saved record. Code that simulates takes only the part of it that it needs.

mod body;
mod humanoid;
mod roles;
mod secondary;
mod stage;
mod world;

pub(crate) use body::{BodyEdit, BodySettings, real_size};
pub(crate) use humanoid::{Humanoid, REQUIRED_BONES};
pub(crate) use roles::{Correction, Corrections, Role};
pub(crate) use secondary::{Drape, SecondarySettings, SpringJoint, SpringRig, Springiness};
pub(crate) use stage::{Block, Stage};
pub(crate) use world::{Obstacle, ObstacleKind, WorldSettings};

use crate::control::Temperament;
use crate::error::Result;
use crate::skeleton::JointId;

#[derive(Debug, Clone, PartialEq, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Physics {
    pub world: WorldSettings,
    pub body: BodySettings,
    pub corrections: Corrections,
    pub secondary: SecondarySettings,
    /// How the figure takes a blow.
    pub temperament: Temperament,
    /// The names of the meshes that are not drawn, and do not shape the ragdoll.
    pub hidden: Vec<String>,
}

impl Physics {
    /// Every joint that a setting names.
    pub fn joints(&self) -> impl Iterator<Item = JointId> {
        let hung = self.secondary.drapes.iter().flat_map(|drape| drape.other.into_iter().chain([drape.joint]));
        let keyed = self.body.edits.keys().chain(self.secondary.springs.keys()).chain(self.corrections.joints.keys());
        keyed.chain(&self.corrections.character).copied().chain(hung)
    }

    /// Follows a change to the skeleton. What names a joint that is gone is dropped.
    pub fn renumber(&mut self, new: impl Fn(JointId) -> Option<JointId>) {
        let Self { body, corrections, secondary, .. } = self;
        body.edits = body.edits.iter().filter_map(|(&joint, &edit)| Some((new(joint)?, edit))).collect();
        corrections.joints = corrections.joints.iter().filter_map(|(&joint, &own)| Some((new(joint)?, own))).collect();
        corrections.character = corrections.character.and_then(&new);
        secondary.springs =
            secondary.springs.iter().filter_map(|(&joint, &spring)| Some((new(joint)?, spring))).collect();
        secondary.spring_rigs = secondary
            .spring_rigs
            .iter()
            .filter_map(|(&joint, rig)| Some((new(joint)?, rig.renumbered(&new))))
            .collect();
        let drape = |drape: &Drape| {
            let other = drape.other.map_or(Some(None), |other| new(other).map(Some))?;
            Some(Drape { joint: new(drape.joint)?, other, ..*drape })
        };
        secondary.drapes = secondary.drapes.iter().filter_map(drape).collect();
    }

    /// Refuses values that no simulation could use.
    pub fn validate(&self) -> Result<()> {
        self.body.validate().and(self.corrections.validate()).and(self.world.validate())?;
        self.secondary.validate().and(self.temperament.validate())
    }
}
