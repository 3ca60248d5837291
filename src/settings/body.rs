//! A figure's size, its muscles, and the user's changes to its automatic bodies.

use std::collections::BTreeMap;

use crate::control::FollowClip;
use crate::error::{Result, ensure, ensure_within};
use crate::math::{MAX_COORDINATE, is_in_range};
use crate::ragdoll::{Capsule, FigureId, RagdollAsset, RagdollWorld, Spawn};
use crate::skeleton::{JointId, JointMask, Skeleton};

/// A model whose longest side is in this range is taken to be in metres.
const LIKELY_METRES: std::ops::RangeInclusive<f32> = 0.2..=5.0;
/// Any other is taken to be this many metres long.
const USUAL_SIZE: f32 = 1.8;

#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct BodySettings {
    /// How many metres the model's longest side really is. See [`real_size`].
    pub size: Option<f32>,
    /// How sluggish the joints are; 1 is flesh.
    pub damping: f32,
    /// Of every muscle that has none of its own, from 0 (limp) to 1 (stiff).
    pub strength: f32,
    /// Whether muscles also hold the trunk where the pose has it, so that the figure stays on its feet.
    pub stays_up: bool,
    /// By the joint that the body starts at.
    pub edits: BTreeMap<JointId, BodyEdit>,
}

impl Default for BodySettings {
    fn default() -> Self {
        Self { size: None, damping: 1.0, strength: 0.0, stays_up: false, edits: BTreeMap::new() }
    }
}

/// The metres of a model whose longest side is `units` long, unless its `size` is given.
pub(crate) fn real_size(size: Option<f32>, units: f32) -> f32 {
    size.unwrap_or(if LIKELY_METRES.contains(&units) { units } else { USUAL_SIZE })
}

impl BodySettings {
    /// Whether any joint has any strength.
    pub fn has_muscles(&self) -> bool {
        self.strength > 0.0 || self.edits.values().any(|body| body.strength.is_some_and(|strength| strength > 0.0))
    }

    /// Each joint has that of the nearest at or above it which has its own.
    pub fn strengths(&self, skeleton: &Skeleton) -> JointMask {
        let mut strengths = JointMask::new(skeleton, self.strength);
        for (&joint, edit) in &self.edits {
            edit.strength.into_iter().for_each(|strength| strengths.set_below(skeleton, joint, strength));
        }
        strengths
    }

    /// Adds a figure that has these muscles.
    pub fn spawn(
        &self,
        world: &mut RagdollWorld,
        asset: &std::sync::Arc<RagdollAsset>,
        spawn: &Spawn,
    ) -> Result<FigureId> {
        let mut spawn = *spawn;
        spawn.limpness = (1.0 - self.strength).powi(2);
        let figure = world.spawn(asset, &spawn)?;
        self.set_muscles(world, asset, figure).map(|()| figure)
    }

    pub fn set_muscles(&self, world: &mut RagdollWorld, asset: &RagdollAsset, figure: FigureId) -> Result<()> {
        let drive = world.drive_mut(figure)?;
        drive.go_limp();
        (drive.strengths, drive.damping) = (self.strengths(asset.skeleton()), self.damping);
        if self.stays_up {
            drive.hold_trunk(asset);
        }
        Ok(())
    }

    /// Makes `follow` chase its clip with these muscles, in place of following it exactly.
    pub fn give_muscles(&self, skeleton: &Skeleton, follow: &mut FollowClip) {
        (follow.strengths, follow.is_kinematic, follow.stays_up) = (self.strengths(skeleton), false, self.stays_up);
    }

    /// Whether the two make the same bodies.
    pub fn has_shapes_of(&self, other: &Self) -> bool {
        let shapes = |settings: &Self| {
            let edits = settings.edits.iter().map(|(&joint, &edit)| (joint, BodyEdit { strength: None, ..edit }));
            edits.filter(|(_, edit)| *edit != BodyEdit::default()).collect::<Vec<_>>()
        };
        self.size == other.size && shapes(self) == shapes(other)
    }

    pub fn validate(&self) -> Result<()> {
        self.size.map_or(Ok(()), |size| ensure_within("the size in metres", size, 0.01, 1000.0))?;
        ensure_within("damping", self.damping, 0.0, 20.0)?;
        ensure_within("strength", self.strength, 0.0, 1.0)?;
        for body in self.edits.values() {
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

/// A user's changes to one joint's body. What is none stays automatic.
#[derive(Debug, Clone, Copy, PartialEq, Default, serde::Serialize, serde::Deserialize)]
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
