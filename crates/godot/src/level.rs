//! The shapes of Godot's level that are near a character, kept as colliders of the runtime's world.

use std::collections::BTreeMap;

use godot::classes::physics_server_3d::BodyState;
use godot::classes::{PhysicsServer3D, PhysicsShapeQueryParameters3D, RigidBody3D, SphereShape3D, World3D};
use godot::prelude::*;
use sinew_runtime::glam::Vec3;
use sinew_runtime::ragdoll::{ColliderId, Contact, RagdollWorld, Touched};

use crate::convert::{placement, vec3, vector3};
use crate::shapes;

/// A shape that no character has been near for so many frames is dropped.
const KEPT_FRAMES: u64 = 30;
/// The most shapes that one character meets.
const MAX_NEAR: i32 = 256;
/// A rigid body that is heavier is ground, and stands in the way.
const MAX_LOOSE_KG: f32 = 50.0;
/// These are characters themselves, or their capsules.
const PASSED_OVER: [&str; 2] = ["CharacterBody3D", "PhysicalBone3D"];

struct Shape {
    /// None if the runtime has no such shape.
    collider: Option<ColliderId>,
    owner: Gd<Node>,
    /// What it is, and where in its body's space.
    kind: Rid,
    local: Transform3D,
    /// Where its body last was.
    body_transform: Transform3D,
    is_loose: bool,
    radius: f32,
    seen_frame: u64,
}

/// A rigid body as a ball.
pub struct Loose {
    pub centre: Vec3,
    pub radius: f32,
    pub velocity: Vec3,
    pub mass: f32,
    /// Whether limbs shove it.
    pub is_light: bool,
}

pub struct Level {
    world: Gd<World3D>,
    query: Gd<PhysicsShapeQueryParameters3D>,
    ball: Gd<SphereShape3D>,
    /// By their body, and their number in it.
    shapes: BTreeMap<(Rid, i32), Shape>,
    pub frame: u64,
}

fn body_transform(body: Rid) -> Option<Transform3D> {
    PhysicsServer3D::singleton().body_get_state(body, BodyState::TRANSFORM).try_to().ok()
}

fn is_light(owner: &Gd<Node>) -> bool {
    owner
        .clone()
        .try_cast::<RigidBody3D>()
        .is_ok_and(|body| !body.is_freeze_enabled() && body.get_mass() < MAX_LOOSE_KG)
}

impl Level {
    pub fn new(world: Gd<World3D>) -> Self {
        let (mut query, ball) = (PhysicsShapeQueryParameters3D::new_gd(), SphereShape3D::new_gd());
        query.set_shape(&ball);
        Self { world, query, ball, shapes: BTreeMap::new(), frame: 0 }
    }

    /// Takes in the shapes of the layers in `mask` that are within `reach` metres.
    pub fn look(&mut self, world: &mut RagdollWorld, centre: Vec3, reach: f32, mask: u32) {
        let Some(mut space) = self.world.get_direct_space_state() else { return };
        if self.ball.get_radius() != reach {
            self.ball.set_radius(reach);
        }
        self.query.set_transform(Transform3D::new(Basis::IDENTITY, vector3(centre)));
        self.query.set_collision_mask(mask);
        for found in space.intersect_shape_ex(&self.query).max_results(MAX_NEAR).done().iter_shared() {
            self.take_in(world, &found);
        }
    }

    fn take_in(&mut self, world: &mut RagdollWorld, found: &VarDictionary) -> Option<()> {
        let key @ (body, number) = (found.get("rid")?.try_to().ok()?, found.get("shape")?.try_to().ok()?);
        let server = PhysicsServer3D::singleton();
        let (kind, local) = (server.body_get_shape(body, number), server.body_get_shape_transform(body, number));
        let is_same = |known: &&mut Shape| {
            (known.kind, known.local) == (kind, local)
                && known.owner.is_instance_valid()
                && known.is_loose == is_light(&known.owner)
        };
        if let Some(known) = self.shapes.get_mut(&key).filter(is_same) {
            known.seen_frame = self.frame;
            return Some(());
        }
        let owner = found
            .get("collider")?
            .try_to::<Gd<Node>>()
            .ok()
            .filter(|owner| !PASSED_OVER.iter().any(|class| owner.is_class(*class)))?;
        let body_transform = body_transform(body)?;
        let made = shapes::collider(kind, vec3((body_transform * local).basis.get_scale()));
        let (collider, radius) = made.map(|(shape, radius)| (world.add_collider(shape), radius)).unzip();
        collider.iter().for_each(|&collider| _ = world.place_collider(collider, placement(body_transform * local)));
        let is_loose = is_light(&owner);
        collider.filter(|_| is_loose).iter().for_each(|&collider| _ = world.mark_loose(collider));
        let shape = Shape {
            is_loose,
            collider,
            owner,
            kind,
            local,
            body_transform,
            radius: radius.unwrap_or(0.0),
            seen_frame: self.frame,
        };
        world.remove_collider(self.shapes.insert(key, shape)?.collider?).ok()
    }

    /// Moves the colliders with their bodies, and drops those that are gone.
    pub fn follow(&mut self, world: &mut RagdollWorld) {
        self.frame += 1;
        self.shapes.retain(|&(body, _), shape| {
            let is_there = self.frame - shape.seen_frame < KEPT_FRAMES
                && shape.owner.is_instance_valid()
                && shape.owner.is_inside_tree();
            let now = is_there.then(|| body_transform(body)).flatten();
            match (shape.collider, now) {
                (Some(collider), None) => _ = world.remove_collider(collider),
                (Some(collider), Some(now)) if std::mem::replace(&mut shape.body_transform, now) != now => {
                    let _ = world.move_collider(collider, placement(now * shape.local));
                }
                _ => {}
            }
            now.is_some()
        });
    }

    fn rigid_bodies(&self) -> impl Iterator<Item = (&Shape, Gd<RigidBody3D>)> {
        let living = self.shapes.values().filter(|shape| shape.owner.is_instance_valid());
        living.filter_map(|shape| Some((shape, shape.owner.clone().try_cast::<RigidBody3D>().ok()?)))
    }

    /// Replaces what `into` holds.
    pub fn list_loose(&self, into: &mut Vec<Loose>) {
        into.clear();
        into.extend(self.rigid_bodies().map(|(shape, body)| Loose {
            centre: vec3((shape.body_transform * shape.local).origin),
            radius: shape.radius,
            velocity: vec3(body.get_linear_velocity()),
            mass: body.get_mass(),
            is_light: shape.is_loose,
        }));
    }

    /// Gives a rigid body its part of a contact. The runtime takes a collider for immovable, so a light one gets less than all.
    pub fn push_back(&self, contact: &Contact, figure_mass: f32) {
        for (_, mut body) in
            self.rigid_bodies().filter(|own| own.0.collider.map(Touched::Collider) == Some(contact.other))
        {
            let (share, arm) = (
                body.get_mass() / (body.get_mass() + figure_mass / 2.0),
                vector3(contact.position) - body.get_global_position(),
            );
            body.apply_impulse_ex(vector3(-contact.normal * contact.impulse * share)).position(arm).done();
        }
    }
}
