//! A model's bodies at rest: their masses, shapes and tree.

use std::sync::Arc;

use glam::Vec3;

use serde::{Deserialize, Serialize};

use crate::body::{BodyPlan, Dimensions};
use crate::math::Bounds;
use crate::math::geometry::distance_to_segment;
use crate::skeleton::{JointId, ModelPose, Skeleton};
use crate::verlet::{Shape, Solid};

/// The points within `radius` of a segment.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Capsule {
    /// One end of the segment.
    pub from: Vec3,
    /// The other.
    pub to: Vec3,
    /// In the segment's units.
    pub radius: f32,
}

impl Capsule {
    /// How deep it is in `other`; negative if they are apart.
    #[doc(hidden)]
    pub fn overlap(&self, other: &Self) -> f32 {
        let shape = |own: &Self| Shape { ends: [own.from, own.to], radius: own.radius };
        shape(self).overlap(&shape(other))
    }

    /// In a space whose origin is at `origin`, and whose unit is `unit` long.
    #[doc(hidden)]
    pub fn solid(&self, origin: Vec3, unit: f32) -> Solid {
        Solid::capsule((self.from - origin) / unit, (self.to - origin) / unit, self.radius / unit)
    }
}

/// One rigid piece of a ragdoll. Positions are in model space at rest. Its limits are those of its joint.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RagdollBody {
    /// The joint that it starts at, and moves with.
    pub joint: JointId,
    /// The body that it hangs from; none for the trunk.
    pub parent: Option<usize>,
    /// Where it turns on that.
    pub pivot: Vec3,
    /// Whether the skeleton hangs it from something else, as with a foot that is an IK target.
    pub is_detached: bool,
    /// Its centre of mass.
    pub centre: Vec3,
    /// What other bodies push on.
    pub capsule: Capsule,
    /// Whether the user's capsule, not the mesh, meets the floor.
    pub has_own_capsule: bool,
    /// In kilograms.
    pub mass: f32,
    /// The mean square distance of its skin from its centre.
    #[doc(hidden)]
    pub spread: f32,
    /// Around its skin.
    pub bounds: Bounds,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[doc(hidden)]
pub struct RagdollBodies {
    pub bodies: Vec<RagdollBody>,
    /// The bodies with each parent before its children; the trunk is first.
    pub order: Vec<usize>,
    /// The body that carries each joint; none for a helper that physics leaves where it is.
    pub body_of: Vec<Option<usize>>,
    pub plan: Arc<BodyPlan>,
    pub dimensions: Dimensions,
    /// The figure's longest side without what it holds, in model units.
    pub size: f32,
    /// Model units in a metre.
    pub metre: f32,
}

#[doc(hidden)]
impl RagdollBodies {
    /// The body that starts at `joint`.
    pub fn body_at(&self, joint: JointId) -> Option<&RagdollBody> {
        self.body_of[joint.index()].map(|body| &self.bodies[body]).filter(|body| body.joint == joint)
    }

    pub fn children(&self, body: usize) -> impl Iterator<Item = usize> {
        (0..self.bodies.len()).filter(move |&child| self.bodies[child].parent == Some(body))
    }

    /// `body`, its parent, and so on up.
    pub fn ancestry(&self, body: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(body), |&below| self.bodies[below].parent)
    }

    /// Each body's joint, and its capsule in `model`, in model space.
    pub fn capsules(&self, skeleton: &Skeleton, model: &ModelPose) -> impl Iterator<Item = (JointId, Capsule)> {
        self.bodies.iter().map(|body| {
            let carried = |end| skeleton.motion(model, body.joint).transform_point3(end);
            (body.joint, Capsule { from: carried(body.capsule.from), to: carried(body.capsule.to), ..body.capsule })
        })
    }

    /// Whether physics moves `joint`, and does not just turn it. Moving all such joints moves the figure.
    pub fn is_loose(&self, skeleton: &Skeleton, joint: JointId) -> bool {
        let (own, above) =
            (self.body_of[joint.index()], skeleton.parent(joint).and_then(|parent| self.body_of[parent.index()]));
        let is_attached = self.body_at(joint).is_some_and(|body| body.parent.is_some() && !body.is_detached);
        own.is_some() && own != above && !is_attached
    }

    pub fn mass(&self) -> f32 {
        self.bodies.iter().map(|body| body.mass).sum()
    }
}

impl RagdollBody {
    /// How far outside the capsule `point` is; zero inside.
    #[doc(hidden)]
    pub fn gap_to(&self, point: Vec3) -> f32 {
        (distance_to_segment(point, self.capsule.from, self.capsule.to) - self.capsule.radius).max(0.0)
    }
}
