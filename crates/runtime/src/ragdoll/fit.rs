//! Between a pose and the bodies, both ways.
//!
//! Many joints have no body: fingers, twist bones, short bones of the spine. They keep what the fit's pose gives them,
//! so the bodies' pivots and hulls are fitted to that pose, and physics only turns the bodies from there.

use glam::{DVec3, Quat, Vec3};

use super::asset::RagdollAsset;
use crate::math::{rotation_of, safe_inverse};
use crate::skeleton::{JointId, ModelPose, Pose};
use crate::verlet::{Group, Isometry};

/// A body's centre, and its rotation from rest.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Frame {
    pub centre: Vec3,
    pub rotation: Quat,
}

#[derive(Debug, Clone)]
pub(super) struct Fit {
    pub pose: Pose,
    model: ModelPose,
    /// In model space.
    pub frames: Vec<Frame>,
}

impl Fit {
    pub fn new(asset: &RagdollAsset, pose: Pose) -> Self {
        let mut fit = Self { pose, model: ModelPose::default(), frames: Vec::new() };
        fit.update(asset);
        fit
    }

    /// After its pose has changed.
    pub fn update(&mut self, asset: &RagdollAsset) {
        asset.skeleton.model_pose_into(&self.pose, &mut self.model);
        self.frames.clear();
        self.frames.extend(asset.bodies().iter().map(|body| {
            let motion = self.model[body.joint] * asset.inverse_rests[body.joint.index()];
            Frame {
                centre: motion.transform_point3(body.centre),
                rotation: asset.skeleton.turn(&self.model, body.joint),
            }
        }));
    }

    /// Where a point that rides on `node`, given in model space at rest, is in the pose.
    pub fn carried(&self, asset: &RagdollAsset, node: JointId, point: Vec3) -> Vec3 {
        self.model[node].transform_point3(asset.inverse_rests[node.index()].transform_point3(point))
    }

    /// The same in a body's own space, in metres.
    pub fn on_body(&self, asset: &RagdollAsset, body: usize, node: JointId, point: Vec3) -> Vec3 {
        let Frame { centre, rotation } = self.frames[body];
        rotation.conjugate() * (self.carried(asset, node, point) - centre) / asset.ragdoll.metre
    }

    /// Where the pose has a body, in the world.
    pub fn in_world(&self, asset: &RagdollAsset, body: usize, placement: &Isometry) -> (DVec3, Quat) {
        let Frame { centre, rotation } = self.frames[body];
        (
            placement.to_world(centre.as_dvec3() / f64::from(asset.ragdoll.metre)),
            (placement.rotation.as_quat() * rotation).normalize(),
        )
    }

    /// Moves the joints' anchors and frames to suit the pose.
    pub fn shape_joints(&self, asset: &RagdollAsset, group: &mut Group) {
        for joint in &mut group.joints {
            let ([parent, child], bodies) = (joint.bodies, asset.bodies());
            let body = &bodies[child];
            joint.anchors = joint.bodies.map(|either| self.on_body(asset, either, body.joint, body.pivot));
            if !body.is_detached && asset.skeleton[body.joint].parent != Some(bodies[parent].joint) {
                joint.frames[0] =
                    self.frames[parent].rotation.conjugate() * asset.skeleton.posed_frame(&self.model, body.joint);
            }
        }
    }

    /// The same for the hulls of the bodies that physics moves. Unless `is_whole`, only for what rides on them.
    pub fn shape_hulls(&self, asset: &RagdollAsset, group: &mut Group, is_whole: bool) {
        for (at, (body, hull)) in
            group.bodies.iter_mut().zip(&asset.tissue.hulls).enumerate().filter(|(_, (body, _))| !body.is_kinematic())
        {
            let (own, mut reach) = (asset.bodies()[at].joint, body.reach * body.reach);
            let moves = |owner: JointId| is_whole || owner != own;
            for (sphere, point) in
                group.spheres[body.spheres.clone()].iter_mut().zip(hull).filter(|pair| moves(pair.1.owner))
            {
                sphere.centre = self.on_body(asset, at, point.owner, point.position);
                reach = reach.max(sphere.centre.length_squared());
            }
            body.reach = reach.sqrt();
        }
    }

    /// The pose in which each body is where `frame` says, in model space. Only rotations change, and the positions of
    /// joints that the skeleton does not hang from their own body's parent, so no bone stretches.
    pub fn read(&self, asset: &RagdollAsset, frame: impl Fn(usize) -> Frame, pose: &mut Pose) {
        let (skeleton, ragdoll) = (&asset.skeleton, &asset.ragdoll);
        // A body's centre now, and its rotation since the fit's pose.
        let moved = |body: usize| {
            let now = frame(body);
            (now.centre, now.rotation * self.frames[body].rotation.conjugate())
        };
        pose.clone_from(&self.pose);
        for node in skeleton.nodes() {
            let above = skeleton.parent(node).and_then(|parent| ragdoll.body_of[parent.index()]);
            let Some(body) = ragdoll.body_of[node.index()].filter(|&body| above != Some(body)) else { continue };
            let ((centre, rotation), parents) = (moved(body), above.map(moved));
            let (parent_then, undone) = (
                self.model.or_identity(skeleton[node].parent),
                parents.map_or(Quat::IDENTITY, |own| own.1.conjugate()),
            );
            let axes = rotation_of(&parent_then);
            pose[node].rotation = (axes.conjugate() * undone * rotation * axes * pose[node].rotation).normalize();
            if ragdoll.is_loose(skeleton, node) {
                let now = centre + rotation * (self.model.position(node) - self.frames[body].centre);
                let then = above
                    .zip(parents)
                    .map_or(now, |(above, parents)| self.frames[above].centre + undone * (now - parents.0));
                pose[node].translation = safe_inverse(&parent_then).transform_point3(then);
            }
        }
    }
}
