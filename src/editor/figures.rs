//! The figures of a session.

use std::sync::Arc;

use glam::Vec3;

use crate::control::Walker;
use crate::error::{Error, ErrorKind, Result};
use crate::ragdoll::{FigureId, Placement, RagdollAsset, RagdollWorld, Spawn};
use crate::settings::BodySettings;
use crate::skeleton::Pose;

/// Copies of the model in one world. Commands number them from 0.
#[derive(Debug)]
pub(crate) struct Figures {
    pub world: RagdollWorld,
    pub asset: Arc<RagdollAsset>,
    pub ids: Vec<FigureId>,
    pub(super) muscles: BodySettings,
}

impl Figures {
    pub fn id(&self, figure: usize) -> Result<FigureId> {
        self.ids
            .get(figure)
            .copied()
            .ok_or_else(|| Error::of(ErrorKind::NotFound, format!("there is no figure {figure}")))
    }

    pub fn add(&mut self, spawn: &Spawn) -> Result<FigureId> {
        self.muscles.spawn(&mut self.world, &self.asset, spawn).inspect(|&id| self.ids.push(id))
    }

    /// In the world's space, wherever the figure was spawned.
    pub fn pose(&self, figure: usize) -> Pose {
        let mut pose = Pose::default();
        self.world.figure(self.ids[figure]).iter().for_each(|state| state.pose_into(Placement::IDENTITY, &mut pose));
        pose
    }

    /// Of a figure that has been made to walk.
    pub fn walker(&self, figure: usize) -> &Walker {
        self.world.controller(self.ids[figure]).expect("each figure has a walker before any is directed")
    }

    pub fn walker_mut(&mut self, figure: usize) -> &mut Walker {
        self.world.controller_mut(self.ids[figure]).expect("each figure has a walker before any is directed")
    }

    /// Makes the first figure walk to a place in model space, at `speed` m/s.
    pub fn send(&mut self, place: Vec3, speed: f32) {
        let position = place / self.metre();
        self.walker_mut(0).go_to(position, speed);
    }

    /// Model units in a metre.
    pub fn metre(&self) -> f32 {
        self.asset.units_per_metre()
    }
}
