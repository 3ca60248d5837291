//! What is worked out once for a model, and shared by all its figures.

mod anatomy;
mod build;
mod description;
mod flesh;
mod limits;
mod masses;
mod ranges;
mod selection;
mod strands;
mod template;
mod tendons;

use std::sync::Arc;

pub(crate) use anatomy::Anatomy;
pub use anatomy::RagdollBody;
pub(crate) use build::find_bodies;
pub(crate) use description::BodyDescription;
use glam::Affine3A;

pub(crate) use limits::infer_limits;
pub(crate) use strands::{Strand, Strands};

use crate::body::{BodyPlan, HullPoint, Rig, hulls};
use crate::math::safe_inverse;
use crate::skeleton::{JointId, ModelPose, Skeleton};
use crate::skin::Part;
use crate::verlet::Group;

/// Limp flesh loses this share of a joint's speed each second.
pub(super) const DAMPING_RATE: f32 = 3.5;
/// An edge that a turn of a radian stretches by under this share of the figure's size never tears.
const MIN_LEVERAGE: f32 = 0.035;

/// A model's bodies, masses, shapes and limits. [`Document::ragdoll_asset`](crate::Document::ragdoll_asset) builds one,
/// and any number of figures in any [`RagdollWorld`](super::RagdollWorld) share it.
#[derive(Debug)]
pub struct RagdollAsset {
    pub(crate) skeleton: Arc<Skeleton>,
    pub(crate) anatomy: Arc<Anatomy>,
    /// What controllers pose it by.
    pub(crate) rig: Arc<Rig>,
    /// For each body, in model space at rest. One whose capsule meets the ground has none.
    pub(crate) hulls: Vec<Vec<HullPoint>>,
    /// The edges of the skin that could tear.
    pub(crate) strands: Vec<Strand>,
    /// For each node, from model space at rest to its own.
    pub(crate) inverse_rests: Vec<Affine3A>,
    /// The figure at rest, which each spawn copies.
    pub(super) template: Group,
    /// For each of its joints, the inertia that a motor there must turn, in kg·m².
    pub(super) inertias: Vec<f32>,
    /// For each body, how far its joint folds while it is limp, in radians.
    pub(super) limp_folds: Vec<f32>,
    /// How sluggish the joints are; 1 is flesh.
    pub(super) damping: f32,
}

impl RagdollAsset {
    /// `skeleton` has the limits.
    pub(crate) fn new(
        skeleton: Arc<Skeleton>,
        parts: &[Part],
        (anatomy, strands): (Arc<Anatomy>, &Strands),
        damping: f32,
    ) -> Self {
        let piece = |_, joint: JointId| {
            anatomy.body_of[joint.index()]
                .filter(|&body| !anatomy.bodies[body].has_own_capsule && !anatomy.dimensions.is_bare)
        };
        let hulls = hulls((&skeleton, parts, skeleton.rest()), (anatomy.bodies.len(), piece), anatomy.size);
        let rig = Arc::new(Rig::new(skeleton.clone(), parts, anatomy.plan.clone(), &anatomy.dimensions));
        let mut template = template::group(&skeleton, &anatomy, &hulls);
        template.tendons = tendons::tendons(&skeleton, &anatomy, strands);
        let inverse_rests = skeleton.rest_model().matrices().iter().map(safe_inverse).collect();
        Self {
            inertias: template::inertias(&anatomy, &template),
            limp_folds: ranges::limp_folds(&skeleton, &anatomy),
            strands: strands.longest(MIN_LEVERAGE * anatomy.size),
            rig,
            skeleton,
            anatomy,
            hulls,
            inverse_rests,
            template,
            damping,
        }
    }

    /// The model's skeleton, with limits for every body.
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// Which joints are its limbs.
    pub fn plan(&self) -> &BodyPlan {
        &self.anatomy.plan
    }

    /// In the order of their joints.
    pub fn bodies(&self) -> &[RagdollBody] {
        &self.anatomy.bodies
    }

    /// Which of the [`bodies`](Self::bodies) carries `joint`. None for a helper that physics leaves where it is.
    pub fn body_of(&self, joint: JointId) -> Option<usize> {
        self.anatomy.body_of.get(joint.index()).copied().flatten()
    }

    /// In kilograms.
    pub fn mass(&self) -> f32 {
        self.anatomy.mass()
    }

    /// The figure's longest side, in metres.
    pub fn size(&self) -> f32 {
        self.template.size
    }

    /// How many of the model's units make a metre. Poses are in model units, and worlds in metres.
    pub fn units_per_metre(&self) -> f32 {
        self.anatomy.metre
    }

    /// The height of the lowest skin in `model`, in model units.
    pub(crate) fn lowest_point(&self, model: &ModelPose) -> f32 {
        let height = |node: JointId, point| {
            model[node].transform_point3(self.inverse_rests[node.index()].transform_point3(point)).y
        };
        let of_body = |(body, hull): (&RagdollBody, &Vec<HullPoint>)| match hull.is_empty() {
            true => {
                height(body.joint, body.capsule.from).min(height(body.joint, body.capsule.to)) - body.capsule.radius
            }
            false => hull.iter().map(|point| height(point.owner, point.position)).fold(f32::MAX, f32::min),
        };
        self.bodies().iter().zip(&self.hulls).map(of_body).fold(f32::MAX, f32::min)
    }

    /// The body that carries `joint`, or else the trunk.
    pub(crate) fn carrier(&self, joint: JointId) -> usize {
        self.body_of(joint).unwrap_or(self.anatomy.order[0])
    }
}
