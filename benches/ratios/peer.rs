//! The same ragdolls in rapier3d.

use rapier3d::prelude::*;
use sinew::glam;
use sinew::ragdoll::Ragdoll;
use sinew::{Document, Fall};

/// Its defaults first, and the nearest that it gets to our errors last. Rapier calls them solver iterations.
pub const SUBSTEPS: [usize; 3] = [4, 12, 32];

pub struct Peer(PhysicsWorld);

fn vector(from: glam::Vec3) -> Vector {
    Vector::from_array(from.to_array())
}

fn pose(place: glam::Vec3, turn: glam::Quat) -> Pose {
    Pose::from_parts(vector(place), Rotation::from_array(turn.normalize().to_array()))
}

impl Peer {
    /// With each of the figures where `ragdoll` has it.
    pub fn new(model: &Document, ragdoll: &Ragdoll, fall: &Fall, substeps: usize) -> Self {
        let (mut world, skeleton) = (PhysicsWorld::new(), model.skeleton());
        world.integration_parameters.num_solver_iterations = substeps;

        let floor = ColliderBuilder::cuboid(500.0, 1.0, 500.0).friction(0.8);
        world.insert(RigidBodyBuilder::fixed().translation(Vector::new(0.0, -1.0, 0.0)), floor);
        for figure in 0..ragdoll.figures() {
            let (posed, mut handles, spin) =
                (skeleton.model_pose(&ragdoll.pose(figure)), Vec::new(), fall.spin.map(f32::to_radians));
            for (&joint, edit) in &model.physics().bodies {
                let (Some(capsule), Some(mass), rest) =
                    (edit.capsule, edit.mass, skeleton.rest_model().position(joint))
                else {
                    continue;
                };
                let (_, turn, place) = posed[joint].to_scale_rotation_translation();
                let velocity = fall.push + spin.cross(place - posed.position(skeleton.roots()[0]));
                let body =
                    RigidBodyBuilder::dynamic().pose(pose(place, turn)).linvel(vector(velocity)).angvel(vector(spin));
                let shape = ColliderBuilder::capsule_from_endpoints(
                    vector(capsule.from - rest),
                    vector(capsule.to - rest),
                    capsule.radius,
                );
                handles
                    .push(world.insert(body.angular_damping(0.6).can_sleep(false), shape.mass(mass).friction(0.8)).0);
                let Some(parent) = skeleton.parent(joint) else { continue };
                let (frame, limits) = (skeleton.frame(joint), skeleton.limits(joint));
                let link = GenericJointBuilder::new(JointAxesMask::LOCKED_SPHERICAL_AXES)
                    .local_frame1(pose(rest - skeleton.rest_model().position(parent), frame))
                    .local_frame2(pose(glam::Vec3::ZERO, frame))
                    .limits(JointAxis::AngX, limits.vertical.map(f32::to_radians))
                    .limits(JointAxis::AngY, limits.horizontal.map(f32::to_radians))
                    .limits(JointAxis::AngZ, limits.twist.map(f32::to_radians))
                    .contacts_enabled(false);
                world.insert_impulse_joint(handles[parent.index()], handles[joint.index()], link);
            }
        }
        Self(world)
    }

    /// If `is_measured`, returns the widest joint gap and the worst limit error, in rapier's own angles.
    pub fn step(&mut self, is_measured: bool) -> [f64; 2] {
        self.0.step();
        let mut worst = [0.0f32; 2];
        for (_, joint) in self.0.impulse_joints().take_while(|_| is_measured) {
            let first = *self.0.bodies[joint.body1()].position() * joint.data.local_frame1;
            let second = *self.0.bodies[joint.body2()].position() * joint.data.local_frame2;
            let turn = first.rotation.inverse() * second.rotation;
            worst[0] = worst[0].max(first.translation.distance(second.translation));
            for (axis, part) in [(JointAxis::AngX, turn.x), (JointAxis::AngY, turn.y), (JointAxis::AngZ, turn.z)] {
                let angle = 2.0 * (part * turn.w.signum()).clamp(-1.0, 1.0).asin();
                worst[1] = joint
                    .data
                    .limits(axis)
                    .map_or(worst[1], |limits| worst[1].max(limits.min - angle).max(angle - limits.max));
            }
        }
        worst.map(f64::from)
    }
}
