//! What a controller, or a game, sees of a figure. All of it is in the world, in metres.

use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};

use super::asset::RagdollAsset;
use super::fit::{Fit, Frame};
use super::ids::{ColliderId, FigureId};
use crate::math::Placement;
use crate::skeleton::{JointId, Pose};
use crate::verlet::{Collider, Group, Isometry, World};

/// What a body has met.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Touched {
    /// The ground, or anything else that cannot be pushed.
    Collider(ColliderId),
    /// Another figure, and the joint of its body.
    Figure(FigureId, JointId),
    /// A ball from [`RagdollWorld::throw`](super::RagdollWorld::throw).
    Ball,
}

/// A body that was pushed on in one step.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Contact {
    /// Whose body it is.
    pub figure: FigureId,
    /// The joint that the body starts at.
    pub joint: JointId,
    /// What pushed.
    pub other: Touched,
    /// The centre of pressure.
    pub position: Vec3,
    /// A unit vector toward the body.
    pub normal: Vec3,
    /// Along the normal, in newton-seconds.
    pub impulse: f32,
}

/// A push from the game, or a knock from something that moves.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Hit {
    /// The joint that the struck body starts at.
    pub joint: JointId,
    /// Where it was struck.
    pub position: Vec3,
    /// In newton-seconds.
    pub impulse: Vec3,
}

/// Where a ray meets a collider.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct RayHit {
    /// On the surface.
    pub position: Vec3,
    /// Out of it.
    pub normal: Vec3,
}

/// One body's position and motion.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct BodyState {
    /// Of its centre of mass.
    pub position: Vec3,
    /// From the model's rest pose.
    pub rotation: Quat,
    /// In m/s.
    pub velocity: Vec3,
    /// In rad/s.
    pub angular_velocity: Vec3,
}

/// The colliders of a world, to cast rays at.
#[derive(Debug, Clone, Copy)]
pub struct Surroundings<'a>(pub(super) &'a [Option<Collider>]);

impl Surroundings<'_> {
    /// The first collider on the way from `origin` to `origin + reach`.
    pub fn cast_ray(&self, origin: Vec3, reach: Vec3) -> Option<RayHit> {
        let (direction, length) = (reach.try_normalize().filter(|_| origin.is_finite())?, reach.length());
        let (distance, normal) = World::cast_ray(self.0, origin.as_dvec3(), direction, length)?;
        Some(RayHit { position: origin + direction * distance, normal })
    }
}

/// A figure after the last step.
#[derive(Debug, Clone, Copy)]
pub struct FigureState<'a> {
    pub(super) asset: &'a Arc<RagdollAsset>,
    pub(super) fit: &'a Fit,
    pub(super) group: &'a Group,
    pub(super) contacts: &'a [Contact],
    pub(super) hits: &'a [Hit],
    pub(super) surroundings: Surroundings<'a>,
    pub(super) gravity: Vec3,
}

impl<'a> FigureState<'a> {
    /// What it was spawned from.
    pub fn asset(&self) -> &'a Arc<RagdollAsset> {
        self.asset
    }

    /// The body that carries `joint`; the trunk, for a helper that has none.
    pub fn body(&self, joint: JointId) -> BodyState {
        let at = self.asset.carrier(joint);
        let (body, (position, rotation)) = (&self.group.bodies[at], self.group.shown()[at]);
        BodyState { position: position.as_vec3(), rotation, velocity: body.velocity, angular_velocity: body.spin }
    }

    /// Where a point that rides on `joint`, given in model space at rest, is now.
    ///
    /// # Panics
    /// If the joint is not in the skeleton.
    pub fn point(&self, joint: JointId, point: Vec3) -> Vec3 {
        let body = self.body(joint);
        body.position + body.rotation * self.fit.on_body(self.asset, self.asset.carrier(joint), joint, point)
    }

    /// Where `joint` is now. It panics as [`point`](Self::point) does.
    pub fn position(&self, joint: JointId) -> Vec3 {
        self.point(joint, self.asset.skeleton.rest_model().position(joint))
    }

    /// Of all its bodies.
    pub fn centre_of_mass(&self) -> Vec3 {
        let moment: DVec3 = self.group.bodies.iter().map(|body| body.position * f64::from(body.mass)).sum();
        (moment / f64::from(self.group.mass())).as_vec3()
    }

    /// Of its centre of mass, in m/s.
    pub fn velocity(&self) -> Vec3 {
        self.group.bodies.iter().map(|body| body.velocity * body.mass).sum::<Vec3>() / self.group.mass()
    }

    /// That of its fastest body.
    pub fn top_speed(&self) -> f32 {
        self.group.bodies.iter().map(|body| body.velocity.length()).fold(0.0, f32::max)
    }

    /// Whether it has come to exact rest. Any touch wakes it.
    pub fn is_asleep(&self) -> bool {
        self.group.is_asleep()
    }

    /// What it touched in the last step. A kinematic body does not touch colliders.
    pub fn contacts(&self) -> &'a [Contact] {
        self.contacts
    }

    /// What has struck it since the last step began.
    pub fn hits(&self) -> &'a [Hit] {
        self.hits
    }

    /// What it stands on.
    pub fn surroundings(&self) -> Surroundings<'a> {
        self.surroundings
    }

    /// In m/s².
    pub fn gravity(&self) -> Vec3 {
        self.gravity
    }

    /// The widest gap in any joint, in metres, and the most that any is past a limit, in degrees. They are the
    /// solver's own errors, which the pose hides.
    pub fn joint_errors(&self) -> [f32; 2] {
        let [gap, excess] = self.group.joint_errors();
        [gap, excess.to_degrees()]
    }

    /// How far the furthest grab or nail is from the point that it holds.
    pub(crate) fn strain(&self) -> f32 {
        let gap = |pull: &crate::verlet::Pull| {
            self.group.bodies[pull.body].point(pull.anchor).distance(pull.target) as f32 - pull.slack
        };
        self.group.pulls.iter().map(gap).fold(0.0, f32::max)
    }

    /// Its pose, in a model space that is at `placement`.
    pub fn pose_into(&self, placement: Placement, pose: &mut Pose) {
        self.read_pose(placement, |body| self.group.shown()[body], pose);
    }

    pub(super) fn read_pose(&self, placement: Placement, body: impl Fn(usize) -> (DVec3, Quat), pose: &mut Pose) {
        let (placement, metre) = (Isometry::from(placement), f64::from(self.asset.ragdoll.metre));
        let undone = placement.rotation.as_quat().conjugate();
        let frame = |(position, rotation): (DVec3, Quat)| Frame {
            centre: (placement.to_local(position) * metre).as_vec3(),
            rotation: undone * rotation,
        };
        self.fit.read(self.asset, |at| frame(body(at)), pose);
    }
}
