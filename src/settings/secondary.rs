//! Springy chains, ropes and capes.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::error::{Result, ensure, ensure_within};
use crate::ragdoll::Capsule;
use crate::skeleton::JointId;

const MAX_DRAPES: usize = 32;

#[derive(Debug, Clone, PartialEq, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct SecondarySettings {
    /// Chains that swing behind the clip, by their first joint. All below it swings too.
    pub springs: BTreeMap<JointId, Springiness>,
    /// What a VRM says of those chains beyond that, by the same joints. It stays in the VRM's own data.
    pub spring_rigs: BTreeMap<JointId, SpringRig>,
    /// Ropes and capes that the viewer hangs on the figure.
    pub drapes: Vec<Drape>,
}

impl SecondarySettings {
    pub fn validate(&self) -> Result<()> {
        for spring in self.springs.values() {
            ensure_within("a spring's stiffness", spring.stiffness, 0.0, 1.0)?;
            ensure_within("a spring's damping", spring.damping, 0.0, 1.0)?;
            ensure_within("a spring's gravity", spring.gravity, 0.0, 1.0)?;
        }
        ensure!(self.drapes.len() <= MAX_DRAPES, LimitExceeded: "a model has {MAX_DRAPES} ropes and capes at most");
        self.drapes.iter().try_for_each(|drape| ensure_within("a rope's or cape's length", drape.length, 0.01, 1000.0))
    }
}

/// How a springy chain swings. Each value is from 0 to 1.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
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
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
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

#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct SpringJoint {
    pub joint: JointId,
    pub springiness: Springiness,
    /// A unit vector in model space.
    pub gravity_direction: Vec3,
    /// How far its end keeps from the colliders, in model units.
    pub hit_radius: f32,
}

impl SpringRig {
    pub(super) fn renumbered(&self, new: impl Fn(JointId) -> Option<JointId>) -> Self {
        Self {
            joints: self.joints.iter().filter_map(|own| Some(SpringJoint { joint: new(own.joint)?, ..*own })).collect(),
            tail: self.tail.and_then(&new),
            center: self.center.and_then(&new),
            colliders: self.colliders.iter().filter_map(|&(node, shape)| Some((new(node)?, shape))).collect(),
        }
    }
}

/// A rope from one joint, or a cape between two.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Drape {
    pub joint: JointId,
    pub other: Option<JointId>,
    /// In metres.
    pub length: f32,
}
