//! The drops in rapier3d: true hinges, warm-started joints, damping and its SIMD feature.

use rapier3d::prelude::*;
use sinew::glam;

use super::scene::{ANGULAR_DAMPING, Drop, FRICTION, Part, Run, STEPS};
use crate::measure::once;

fn vector(from: glam::Vec3) -> Vector {
    Vector::from_array(from.to_array())
}

fn pose(position: glam::Vec3, rotation: glam::Quat) -> Pose {
    Pose::from_parts(vector(position), Rotation::from_array(rotation.normalize().to_array()))
}

/// Rapier calls the substeps solver iterations. `passes` are those of its solver within each.
pub fn run(parts: &[Part], drops: &[Drop], [substeps, passes]: [usize; 2]) -> Run {
    let (mut world, mut handles) = (PhysicsWorld::new(), Vec::new());
    let settings = &mut world.integration_parameters;
    (settings.num_solver_iterations, settings.num_internal_pgs_iterations, settings.warmstart_joints) =
        (substeps, passes, true);
    let floor = ColliderBuilder::halfspace(rapier3d::na::Unit::new_unchecked(Vector::Y)).friction(FRICTION);
    world.insert(RigidBodyBuilder::fixed(), floor);
    for drop in drops {
        let first = handles.len();
        for part in parts {
            let body = RigidBodyBuilder::dynamic()
                .pose(pose(drop.placement.to_world(part.centre()), drop.placement.rotation))
                .linvel(vector(drop.velocity_of(part, parts)))
                .angvel(vector(drop.spin.map(f32::to_radians)))
                .angular_damping(ANGULAR_DAMPING)
                .can_sleep(false);
            let [from, to] = [part.capsule.from, part.capsule.to].map(|end| vector(end - part.centre()));
            let shape = ColliderBuilder::capsule_from_endpoints(from, to, part.capsule.radius).friction(FRICTION);
            // As Jolt's `Stabilize` does for it, and Sinew for itself: a thin capsule's own inertia is too small to be steady.
            let inertia =
                part.mass * (0.35 * part.pivot.distance_squared(part.centre()) + 0.4 * part.capsule.radius.powi(2));
            handles.push(
                world
                    .insert(
                        body,
                        shape.mass_properties(MassProperties::new(Vector::ZERO, part.mass, Vector::splat(inertia))),
                    )
                    .0,
            );
            let Some(parent) = part.parent else { continue };
            let axes = if part.is_hinge() {
                JointAxesMask::LOCKED_REVOLUTE_AXES
            } else {
                JointAxesMask::LOCKED_SPHERICAL_AXES
            };
            let mut joint = GenericJointBuilder::new(axes)
                .local_frame1(pose(part.pivot - parts[parent].centre(), part.frame))
                .local_frame2(pose(part.pivot - part.centre(), part.frame))
                .limits(JointAxis::AngX, part.limits.vertical.map(f32::to_radians))
                .contacts_enabled(false);
            if !part.is_hinge() {
                joint = joint
                    .limits(JointAxis::AngY, part.limits.horizontal.map(f32::to_radians))
                    .limits(JointAxis::AngZ, part.limits.twist.map(f32::to_radians));
            }
            world.insert_impulse_joint(handles[first + parent], handles[handles.len() - 1], joint);
        }
    }
    let mut run = Run::default();
    for _ in 0..STEPS {
        run.seconds += once(|| world.step());
        let poses = handles.iter().map(|&handle| world.bodies[handle].position());
        run.bodies.extend(
            poses.map(|pose| (pose.translation.to_array().into(), glam::Quat::from_array(pose.rotation.to_array()))),
        );
    }
    run
}
