//! A rigid body.

use std::ops::Range;

use glam::{DVec3, Quat, Vec3};

use super::DT;
use super::shape::Shape;

/// A ball or a point on a body, which colliders push on.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ContactSphere {
    /// In the body's space.
    pub centre: Vec3,
    pub radius: f32,
    /// False for a filler, which only keeps edges from slipping between the others.
    pub meets_floor: bool,
}

/// Its inertia is the same about every axis, which keeps thin limbs steady and free spin exact.
#[derive(Debug, Clone)]
pub(crate) struct Body {
    /// Of the centre of mass. It is in `f64`, so that a fall far from the origin is the same fall.
    pub position: DVec3,
    pub orientation: Quat,
    /// In the last substep.
    pub velocity: Vec3,
    pub spin: Vec3,
    pub mass: f32,
    pub inertia: f32,
    /// What other bodies push on.
    pub shape: Shape,
    /// Which of its group's contact spheres are its own.
    pub spheres: Range<usize>,
    /// Nothing of it is further from its centre.
    pub reach: f32,
    /// Its capsule stays this near where its centre is now, for the next step.
    pub(super) sweep: f32,
    /// If it is kinematic: where it will be after the next step, whatever it meets.
    pub destination: Option<(DVec3, Quat)>,
    /// An acceleration on top of gravity.
    pub lift: Vec3,
}

impl Body {
    /// At rest, with its own axes along the world's. Its `own` spheres are appended to those of its group.
    pub fn new(
        position: DVec3,
        [mass, inertia]: [f32; 2],
        shape: Shape,
        own: &[ContactSphere],
        all: &mut Vec<ContactSphere>,
    ) -> Self {
        all.extend(own);
        Self {
            position,
            orientation: Quat::IDENTITY,
            velocity: Vec3::ZERO,
            spin: Vec3::ZERO,
            mass,
            inertia,
            shape,
            spheres: all.len() - own.len()..all.len(),
            reach: own.iter().map(|sphere| sphere.centre.length() + sphere.radius).fold(shape.reach(), f32::max),
            sweep: 0.0,
            destination: None,
            lift: Vec3::ZERO,
        }
    }

    pub fn is_kinematic(&self) -> bool {
        self.destination.is_some()
    }

    /// Makes it kinematic for the next step, at the end of which it is exactly there.
    pub fn move_to(&mut self, position: DVec3, orientation: Quat) {
        self.velocity = (position - self.position).as_vec3() / DT;
        self.spin = crate::math::rotation_vector(orientation * self.orientation.conjugate()) / DT;
        self.destination = Some((position, orientation));
    }

    /// The world position of a point of the body.
    pub fn point(&self, local: Vec3) -> DVec3 {
        self.position + (self.orientation * local).as_dvec3()
    }

    /// No point of it is faster.
    pub fn top_speed(&self) -> f32 {
        self.velocity.length() + self.spin.length() * self.reach
    }

    /// Its capsule, along the world's axes from `origin`.
    pub(super) fn placed_shape(&self, origin: DVec3) -> Shape {
        let centre = (self.position - origin).as_vec3();
        Shape { ends: self.shape.ends.map(|end| centre + self.orientation * end), ..self.shape }
    }
}
