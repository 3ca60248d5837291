//! Poses, in parent space and in model space.

use std::ops::{Index, IndexMut};

use glam::{Affine3A, Vec3};

use super::JointId;
use crate::math::Transform;

/// Every joint's transform relative to its parent, and every morph weight.
///
/// Clips, edits and physics all read and write this one type.
#[derive(Debug, PartialEq, Default, serde::Serialize, serde::Deserialize)]
pub struct Pose {
    #[doc(hidden)]
    pub locals: Vec<Transform>,
    #[doc(hidden)]
    pub morphs: Vec<f32>,
}

impl Clone for Pose {
    fn clone(&self) -> Self {
        Self { locals: self.locals.clone(), morphs: self.morphs.clone() }
    }

    /// Allocates nothing if the two are of one skeleton.
    fn clone_from(&mut self, other: &Self) {
        self.locals.clone_from(&other.locals);
        self.morphs.clone_from(&other.morphs);
    }
}

impl Pose {
    /// Each joint's transform in its parent's space, by [`JointId::index`].
    pub fn locals(&self) -> &[Transform] {
        &self.locals
    }

    /// Every morph weight. [`Skeleton::morph_range`](super::Skeleton::morph_range) tells which are a node's.
    pub fn morphs(&self) -> &[f32] {
        &self.morphs
    }

    /// The same, to be changed.
    pub fn morphs_mut(&mut self) -> &mut [f32] {
        &mut self.morphs
    }
    /// Moves `amount` of the way to `other`, a pose of the same skeleton.
    pub fn blend(&mut self, other: &Self, amount: f32) {
        for (mine, theirs) in self.locals.iter_mut().zip(&other.locals) {
            *mine = mine.blend(theirs, amount);
        }
        for (mine, theirs) in self.morphs.iter_mut().zip(&other.morphs) {
            *mine += (theirs - *mine) * amount;
        }
    }

    /// Whether no part is NaN or infinite.
    pub fn is_finite(&self) -> bool {
        self.locals.iter().all(Transform::is_finite) && self.morphs.iter().all(|m| m.is_finite())
    }
}

impl Index<JointId> for Pose {
    type Output = Transform;
    fn index(&self, joint: JointId) -> &Transform {
        &self.locals[joint.index()]
    }
}

impl IndexMut<JointId> for Pose {
    fn index_mut(&mut self, joint: JointId) -> &mut Transform {
        &mut self.locals[joint.index()]
    }
}

/// Every joint's transform in model space: a [`Pose`] after forward kinematics.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct ModelPose {
    #[doc(hidden)]
    pub matrices: Vec<Affine3A>,
}

impl ModelPose {
    /// By [`JointId::index`].
    pub fn matrices(&self) -> &[Affine3A] {
        &self.matrices
    }
    /// Where `joint` is.
    pub fn position(&self, joint: JointId) -> Vec3 {
        self[joint].translation.into()
    }

    /// The transform of `joint`, or of the model itself for none.
    pub fn or_identity(&self, joint: Option<JointId>) -> Affine3A {
        joint.map_or(Affine3A::IDENTITY, |joint| self[joint])
    }
}

impl Index<JointId> for ModelPose {
    type Output = Affine3A;
    fn index(&self, joint: JointId) -> &Affine3A {
        &self.matrices[joint.index()]
    }
}
