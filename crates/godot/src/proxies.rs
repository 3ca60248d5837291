//! A figure's capsules as kinematic bodies of Godot's, which shove rigid bodies aside. It has them only while one is near.

use godot::classes::PhysicsServer3D;
use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::prelude::*;
use sinew_runtime::glam::{Quat, Vec3};
use sinew_runtime::math::Placement;
use sinew_runtime::ragdoll::{FigureState, RagdollBody, RagdollWorld};
use sinew_runtime::skeleton::JointId;

use crate::convert::transform;
use crate::level::Loose;

/// A rigid body that comes slower than this, in m/s, only leans on a figure.
const MIN_KNOCK_M_S: f32 = 1.5;

/// Each a body and its shape.
pub struct Proxies(Vec<[Rid; 2]>);

fn ends(figure: &FigureState, body: &RagdollBody) -> [Vec3; 2] {
    [body.capsule.from, body.capsule.to].map(|end| figure.point(body.joint, end))
}

fn place(figure: &FigureState, body: &RagdollBody) -> Variant {
    let [from, to] = ends(figure, body);
    let rotation = Quat::from_rotation_arc(Vec3::Y, (to - from).normalize_or(Vec3::Y));
    transform(Placement { position: from.midpoint(to), rotation }).to_variant()
}

/// The first blow that a rigid body will give a figure in the next step: the joint, the place and the impulse.
pub fn knock(figure: &FigureState, loose: &Loose) -> Option<(JointId, Vec3, Vec3)> {
    figure.asset().bodies().iter().find_map(|body| {
        let [from, to] = ends(figure, body);
        let nearest = from.lerp(
            to,
            ((loose.centre - from).dot(to - from) / from.distance_squared(to).max(f32::EPSILON)).clamp(0.0, 1.0),
        );
        let (inward, distance) = (nearest - loose.centre).normalize_and_length();
        let (speed, mass) =
            (loose.velocity.dot(inward), loose.mass * figure.asset().mass() / (loose.mass + figure.asset().mass()));
        let is_striking =
            speed > MIN_KNOCK_M_S && distance - body.capsule.radius - loose.radius < 2.0 * speed * RagdollWorld::STEP;
        is_striking.then_some((body.joint, nearest, inward * speed * mass))
    })
}

impl Proxies {
    pub fn new(figure: &FigureState, space: Rid, layer: u32) -> Self {
        let mut server = PhysicsServer3D::singleton();
        let add = |own: &RagdollBody| {
            let (body, shape, radius) = (server.body_create(), server.capsule_shape_create(), own.capsule.radius);
            let height = own.capsule.from.distance(own.capsule.to) + 2.0 * radius;
            // Jolt refuses a capsule that rounding has made shorter than its two caps.
            server.shape_set_data(shape, &vdict! { "radius" => radius, "height" => height + 1e-4 }.to_variant());
            server.body_set_mode(body, BodyMode::KINEMATIC);
            server.body_add_shape(body, shape);
            server.body_set_collision_layer(body, layer);
            server.body_set_collision_mask(body, 0);
            server.body_set_state(body, BodyState::TRANSFORM, &place(figure, own));
            server.body_set_space(body, space);
            [body, shape]
        };
        Self(figure.asset().bodies().iter().map(add).collect())
    }

    pub fn follow(&self, figure: &FigureState) {
        let mut server = PhysicsServer3D::singleton();
        for (&[body, _], own) in self.0.iter().zip(figure.asset().bodies()) {
            server.body_set_state(body, BodyState::TRANSFORM, &place(figure, own));
        }
    }
}

impl Drop for Proxies {
    fn drop(&mut self) {
        self.0.iter().flatten().for_each(|&own| PhysicsServer3D::singleton().free_rid(own));
    }
}
