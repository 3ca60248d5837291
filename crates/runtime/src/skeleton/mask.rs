//! A weight for each joint.

use std::ops::{Index, IndexMut};

use super::{JointId, Pose, Skeleton};

/// A weight from 0 to 1 for each joint: how much of a blend it takes, or how strong its muscle is.
#[derive(Debug, PartialEq, Default)]
pub struct JointMask(#[doc(hidden)] pub Vec<f32>);

impl Clone for JointMask {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, other: &Self) {
        self.0.clone_from(&other.0);
    }
}

impl JointMask {
    /// The same weight for all.
    pub fn new(skeleton: &Skeleton, weight: f32) -> Self {
        Self(vec![weight; skeleton.len()])
    }

    /// 1 for `joint` and all that hangs from it, and 0 for the rest.
    pub fn below(skeleton: &Skeleton, joint: JointId) -> Self {
        let mut mask = Self::new(skeleton, 0.0);
        mask.set_below(skeleton, joint, 1.0);
        mask
    }

    /// Gives `joint` and all that hangs from it one weight.
    pub fn set_below(&mut self, skeleton: &Skeleton, joint: JointId, weight: f32) {
        let mut is_below = vec![false; skeleton.len()];
        for node in skeleton.nodes().skip(joint.index()) {
            is_below[node.index()] =
                node == joint || skeleton[node].parent.is_some_and(|above| is_below[above.index()]);
        }
        self.0.iter_mut().zip(is_below).filter(|pair| pair.1).for_each(|pair| *pair.0 = weight);
    }

    /// Gives all one weight.
    pub fn fill(&mut self, weight: f32) {
        self.0.fill(weight);
    }

    /// Moves each joint of `pose` toward `other`, by `amount` times its weight. Morph weights stay as they are.
    pub fn blend(&self, pose: &mut Pose, other: &Pose, amount: f32) {
        for ((mine, theirs), weight) in pose.locals.iter_mut().zip(&other.locals).zip(&self.0) {
            *mine = mine.blend(theirs, amount * weight);
        }
    }
}

impl Index<JointId> for JointMask {
    type Output = f32;
    fn index(&self, joint: JointId) -> &f32 {
        &self.0[joint.index()]
    }
}

impl IndexMut<JointId> for JointMask {
    fn index_mut(&mut self, joint: JointId) -> &mut f32 {
        &mut self.0[joint.index()]
    }
}
