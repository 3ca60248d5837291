//! A pose as it looks in the mirror.

use glam::{Quat, Vec3};

use crate::body::{BodyPart, BodyPlan};
use crate::math::{Mirror, rotation_of};
use crate::skeleton::{JointId, Pose, Skeleton};

/// Swaps left and right, through the figure's own middle.
#[derive(Debug, Clone)]
pub(crate) struct Mirroring<'a> {
    skeleton: &'a Skeleton,
    plan: &'a BodyPlan,
    /// In the reference pose's model space.
    pub plane: Mirror,
    pub twins: Vec<JointId>,
}

impl<'a> Mirroring<'a> {
    pub fn new(skeleton: &'a Skeleton, plan: &'a BodyPlan) -> Self {
        let tops: Vec<_> =
            plan.limbs().map(|limb| limb.bones[0]).filter(|&top| plan.twin(top) != top).chain([plan.hips()]).collect();
        let middle = tops.iter().map(|&joint| plan.reference_model.position(joint)).sum::<Vec3>() / tops.len() as f32;
        let plane = Mirror::through(middle, plan.facing * Vec3::X);
        // The plan pairs what has skin. Helpers are paired by where they are.
        let by_position = skeleton.twins(&plane);
        let twin = |node: JointId| {
            if plan.part(node) == BodyPart::Helper { by_position[node.index()] } else { plan.twin(node) }
        };
        Self { skeleton, plan, plane, twins: skeleton.nodes().map(twin).collect() }
    }

    pub fn pose(&self, pose: &Pose) -> Pose {
        let (Self { skeleton, plan, plane, twins }, model) = (self, self.skeleton.model_pose(pose));
        let reference = &plan.reference_model;
        let mut mirrored = pose.clone();
        for joint in skeleton.joints() {
            let (own, twin) = (&mut mirrored[joint], twins[joint.index()]);
            own.scale = plan.reference[joint].scale
                * Some(pose[twin].scale / plan.reference[twin].scale)
                    .filter(|gain| gain.is_finite())
                    .unwrap_or(Vec3::ONE);
        }
        skeleton.pose_with(mirrored, |joint| {
            let twin = twins[joint.index()];
            let rotation = rotation_of(&model[twin]) * rotation_of(&reference[twin]).conjugate();
            // An axis of rotation points the other way in a mirror.
            let rotation =
                Quat::from_vec4((-plane.vector(rotation.xyz())).extend(rotation.w)) * skeleton.turn(reference, joint);
            let is_moved =
                [joint, twin].iter().any(|&either| pose[either].translation != plan.reference[either].translation);
            let position = is_moved
                .then(|| reference.position(joint) + plane.vector(model.position(twin) - reference.position(twin)));
            if skeleton[joint].is_plain { (None, None) } else { (Some(rotation), position) }
        })
    }
}
