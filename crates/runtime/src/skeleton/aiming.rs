//! Posing in model space, where a joint's own axes do not matter.

use glam::{Quat, Vec3};

use super::{JointId, ModelPose, Pose, Skeleton};
use crate::math::{Mirror, rotation_of, safe_inverse};

/// Twins are within this share of the skeleton's size of each other's mirror image.
const TWIN_DISTANCE: f32 = 0.04;

impl Skeleton {
    /// How `joint` is turned from rest in model space, by itself and all above it.
    #[doc(hidden)]
    pub fn turn(&self, model: &ModelPose, joint: JointId) -> Quat {
        rotation_of(&model[joint]) * self.rest_rotation(Some(joint)).inverse()
    }

    /// Turns `joint` further `by` a rotation in model space. `model` is that of `pose`.
    #[doc(hidden)]
    pub fn turn_by(&self, pose: &mut Pose, model: &ModelPose, joint: JointId, by: Quat) {
        let axes = rotation_of(&model.or_identity(self[joint].parent));
        pose[joint].rotation = (axes.inverse() * by * axes * pose[joint].rotation).normalize();
    }

    /// Puts `joint` at `position` in model space. `model` is that of `pose`.
    #[doc(hidden)]
    pub fn move_to(&self, pose: &mut Pose, model: &ModelPose, joint: JointId, position: Vec3) {
        pose[joint].translation = safe_inverse(&model.or_identity(self[joint].parent)).transform_point3(position);
    }

    /// `pose`, with each joint that `wish` names a [rotation](Self::turn) or a position for given them.
    #[doc(hidden)]
    pub fn pose_with(&self, mut pose: Pose, wish: impl Fn(JointId) -> (Option<Quat>, Option<Vec3>)) -> Pose {
        let mut model = ModelPose::default();
        for node in self.nodes() {
            let ((rotation, position), parent) = (wish(node), self[node].parent);
            let above = model.or_identity(parent);
            if let Some(rotation) = rotation {
                let axes = self.rest_rotation(parent);
                pose[node].rotation =
                    (rotation_of(&above).inverse() * rotation * axes * self[node].rest.rotation).normalize();
            }
            if let Some(position) = position {
                self.move_to(&mut pose, &model, node, position);
            }
            model.matrices.push(above * pose[node].to_affine());
        }
        pose
    }

    /// For each joint, the one at its mirror image: itself if it is on the plane or has none.
    #[doc(hidden)]
    pub fn twins(&self, mirror: &Mirror) -> Vec<JointId> {
        let (mut twins, near): (Vec<_>, _) = (self.nodes().collect(), TWIN_DISTANCE * self.bounds().size());
        for joint in self.joints() {
            // Helpers are stacked at one position, so a twin must hang from the parent's twin.
            let others = self.parent(joint).map_or(self.roots(), |parent| self.children(twins[parent.index()]));
            let (position, end) = (self.rest_model.position(joint), self.rest_model.position(joint) + self.bone(joint));
            let away = |other: JointId| {
                let start = self.rest_model.position(other);
                start.distance(mirror.point(position)) + 0.3 * (start + self.bone(other)).distance(mirror.point(end))
            };
            let best = others.iter().copied().min_by(|&a, &b| away(a).total_cmp(&away(b)));
            let is_central = self.children(joint).len() > 1 && mirror.side(position).abs() < 0.1 * near;
            twins[joint.index()] = best.filter(|&best| away(best) < near && !is_central).unwrap_or(joint);
        }
        twins
    }
}
