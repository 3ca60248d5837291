//! What is worked out once for a model, and shared by all its figures.

mod bodies;
mod saved;
mod template;

use std::sync::Arc;

pub use bodies::{Capsule, RagdollBodies, RagdollBody};
use glam::Affine3A;
use serde::{Deserialize, Serialize};

use crate::body::{BodyPlan, HullPoint, Rig};
use crate::math::safe_inverse;
use crate::skeleton::{JointId, Skeleton};
use crate::verlet::{Group, Tendon, Tie};

/// Limp flesh loses this share of a joint's speed each second.
pub const DAMPING_RATE: f32 = 3.5;

/// What the skin adds to a ragdoll's bodies.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Tissue {
    /// For each body, in model space at rest. One whose capsule meets the ground has none.
    pub hulls: Vec<Vec<HullPoint>>,
    /// Each with its length in metres.
    pub tendons: Vec<(Vec<Tie>, f32)>,
    /// For each body, how far its joint folds while it is limp, in radians.
    pub limp_folds: Vec<f32>,
    /// How sluggish the joints are; 1 is flesh.
    pub damping: f32,
}

/// A character's runtime data: its skeleton, its body plan, and its ragdoll's bodies, masses, shapes and limits. The tool builds
/// one, and any number of figures in any [`RagdollWorld`](super::RagdollWorld) share it.
#[derive(Debug)]
pub struct RagdollAsset {
    pub(crate) skeleton: Arc<Skeleton>,
    #[doc(hidden)]
    pub ragdoll: Arc<RagdollBodies>,
    /// What controllers pose it by.
    #[doc(hidden)]
    pub rig: Arc<Rig>,
    #[doc(hidden)]
    pub tissue: Tissue,
    /// For each node, from model space at rest to its own.
    pub(super) inverse_rests: Vec<Affine3A>,
    /// The figure at rest, which each spawn copies.
    pub(super) template: Group,
    /// For each of its joints, the inertia that a motor there must turn, in kg·m².
    pub(super) inertias: Vec<f32>,
}

impl RagdollAsset {
    /// The rig's skeleton has the limits.
    #[doc(hidden)]
    pub fn new(rig: Rig, ragdoll: Arc<RagdollBodies>, tissue: Tissue) -> Self {
        let skeleton = rig.skeleton.clone();
        let mut template = template::group(&skeleton, &ragdoll, &tissue.hulls);
        template.tendons = tissue.tendons.iter().map(|(ties, length)| Tendon::new(ties.clone(), *length)).collect();
        Self {
            inertias: template::inertias(&ragdoll, &template),
            inverse_rests: skeleton.rest_model().matrices().iter().map(safe_inverse).collect(),
            rig: Arc::new(rig),
            skeleton,
            ragdoll,
            tissue,
            template,
        }
    }

    /// The model's skeleton, with limits for every body.
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// Which joints are its limbs.
    pub fn plan(&self) -> &BodyPlan {
        &self.ragdoll.plan
    }

    /// In the order of their joints.
    pub fn bodies(&self) -> &[RagdollBody] {
        &self.ragdoll.bodies
    }

    /// Which of the [`bodies`](Self::bodies) carries `joint`. None for a helper that physics leaves where it is.
    pub fn body_of(&self, joint: JointId) -> Option<usize> {
        self.ragdoll.body_of.get(joint.index()).copied().flatten()
    }

    /// In kilograms.
    pub fn mass(&self) -> f32 {
        self.ragdoll.mass()
    }

    /// The figure's longest side, in metres.
    pub fn size(&self) -> f32 {
        self.template.size
    }

    /// How many of the model's units make a metre. Poses are in model units, and worlds in metres.
    pub fn units_per_metre(&self) -> f32 {
        self.ragdoll.metre
    }

    /// The body that carries `joint`, or else the trunk.
    #[doc(hidden)]
    pub fn carrier(&self, joint: JointId) -> usize {
        self.body_of(joint).unwrap_or(self.ragdoll.order[0])
    }
}
