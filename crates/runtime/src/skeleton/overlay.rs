//! Changes that lie over whatever pose a clip gives.

use std::collections::BTreeMap;

use glam::{EulerRot, Quat, Vec3};

use super::{JointId, Pose, Skeleton};
use crate::math::{Angles, Axis, Transform};

/// What a user has changed and not yet keyed, or the lift of a fall.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Overlay {
    /// In place of the clip's, and under `angles`.
    pub locals: BTreeMap<JointId, Transform>,
    pub morphs: Option<Vec<f32>>,
    pub angles: BTreeMap<JointId, Angles>,
    pub translations: BTreeMap<JointId, Vec3>,
    /// Of the whole figure about its base: about Y, then X, then Z.
    pub rotation: Angles,
    /// Of the whole figure, in model units.
    pub shift: Vec3,
}

impl Overlay {
    pub fn apply_to_joints(&self, skeleton: &Skeleton, pose: &mut Pose) {
        self.locals.iter().for_each(|(&joint, &local)| pose[joint] = local);
        self.morphs.iter().for_each(|morphs| pose.morphs.clone_from(morphs));
        self.translations.iter().for_each(|(&joint, &translation)| pose[joint].translation = translation);
        for (&joint, &angles) in &self.angles {
            pose[joint].rotation = skeleton.rotation_for(joint, angles);
        }
    }

    pub fn apply(&self, skeleton: &Skeleton, pose: &mut Pose) {
        self.apply_to_joints(skeleton, pose);
        if let Some(base) = skeleton.base() {
            let [y, x, z] = Axis::ALL.map(|axis| self.rotation[axis].to_radians());
            let pivot = skeleton.model_transform(pose, Some(base)).translation.into();
            skeleton.place(pose, pivot, Quat::from_euler(EulerRot::YXZ, y, x, z), self.shift);
        }
    }
}
