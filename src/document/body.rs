//! What is worked out from a model's skeleton and meshes: its body plan, its rig and its ragdoll.

use std::sync::Arc;

use super::Document;
use crate::body::{BodyPlan, Dimensions, Rig};
use crate::error::Result;
use crate::ragdoll::{RagdollAsset, RagdollBodies};
use crate::rigging::{
    Evidence, Figure, SkinEdges, build_asset, dimensions_of_bounds, find_bodies, find_plan, infer_limits,
};
use crate::skeleton::{Pose, Skeleton};
use crate::skin::Part;

impl Document {
    /// Which joints are the trunk, the head, the legs and so on. It fails only if there is no skeleton.
    pub fn body_plan(&self) -> Result<BodyPlan> {
        self.plan_in(None)
    }

    /// The same, if it is known to stand in `reference`.
    pub(crate) fn plan_in(&self, reference: Option<&Pose>) -> Result<BodyPlan> {
        let (Self { skeleton, humanoid, .. }, parts) = (self, &*self.visible_parts());
        find_plan(Evidence { skeleton, parts, humanoid, corrections: &self.physics.corrections, reference })
    }

    /// Whether `part` belongs to another character in the file.
    pub(crate) fn is_a_bystanders(&self, part: &Part, plan: &BodyPlan) -> bool {
        let is_theirs = |vertex| part.owner(&self.skeleton, vertex).is_some_and(|joint| plan.bystanders[joint.index()]);
        !plan.characters.is_empty() && (0..part.mesh.positions.len()).all(is_theirs)
    }

    /// The visible parts that are the figure's own.
    pub(crate) fn figure_parts(&self, plan: &BodyPlan) -> Vec<Part> {
        self.visible_parts().into_iter().filter(|part| !self.is_a_bystanders(part, plan)).collect()
    }

    /// Of the figure, or with no skeleton of the model.
    pub(crate) fn dimensions(&self) -> Dimensions {
        match &self.body_plan() {
            Ok(plan) => Figure { skeleton: &self.skeleton, parts: &self.figure_parts(plan), plan }
                .dimensions(self.physics.body.size),
            Err(_) => dimensions_of_bounds(self.bounds(self.skeleton.rest()), self.physics.body.size),
        }
    }

    pub(crate) fn rig(&self) -> Result<Rig> {
        self.body_plan().map(|plan| self.rig_of(plan))
    }

    pub(crate) fn rig_of(&self, plan: BodyPlan) -> Rig {
        let plan = Arc::new(plan);
        let figure = Figure { skeleton: &self.skeleton, parts: &self.figure_parts(&plan), plan: &plan };
        figure.rig(self.skeleton.clone(), plan.clone(), &self.physics, &figure.dimensions(self.physics.body.size))
    }

    fn find_bodies(&self) -> Result<(RagdollBodies, SkinEdges)> {
        let plan = self.body_plan()?;
        find_bodies(&self.skeleton, &self.figure_parts(&plan), Arc::new(plan), &self.physics.body)
    }

    /// Guesses limits for the joints that have none of their own, from the mesh and the clips. Returns the bodies that they follow from.
    pub(crate) fn derive_bodies(&mut self) -> Option<RagdollBodies> {
        let (ragdoll, edges) = self.find_bodies().ok()?;
        infer_limits(Arc::make_mut(&mut self.skeleton), (&ragdoll, &edges), &self.clips);
        Some(ragdoll)
    }

    pub(crate) fn ragdoll_bodies(&self) -> Result<RagdollBodies> {
        self.find_bodies().map(|found| found.0)
    }

    /// The bodies, and the skeleton with inferred limits unless it has been given them already.
    pub(super) fn limited(&self) -> Result<(Arc<Skeleton>, Arc<RagdollBodies>, SkinEdges)> {
        let (mut skeleton, (ragdoll, edges)) = (self.skeleton.clone(), self.find_bodies()?);
        if skeleton.joints().all(|joint| !skeleton[joint].is_inferred) {
            infer_limits(Arc::make_mut(&mut skeleton), (&ragdoll, &edges), &self.clips);
        }
        Ok((skeleton, Arc::new(ragdoll), edges))
    }

    /// Builds the character's runtime data, for a [`RagdollWorld`](crate::ragdoll::RagdollWorld).
    pub fn ragdoll_asset(&self) -> Result<Arc<RagdollAsset>> {
        let (skeleton, ragdoll, edges) = self.limited()?;
        let figure = Figure { skeleton: &skeleton, parts: &self.figure_parts(&ragdoll.plan), plan: &ragdoll.plan };
        let rig = figure.rig(skeleton.clone(), ragdoll.plan.clone(), &self.physics, &ragdoll.dimensions);
        Ok(Arc::new(build_asset(rig, figure.parts, ragdoll.clone(), &edges, self.physics.body.damping)))
    }
}
