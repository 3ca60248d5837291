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

/// Where a body's capsule is, and how far it can go in the next step.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Sweep {
    /// From the body's centre, along the world's axes.
    pub capsule: Shape,
    /// The body's spin carries no point of it further.
    pub swing: f32,
    /// It stays this near where the centre is now.
    pub radius: f32,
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
    pub(super) sweep: Sweep,
    /// The anchor of its joint to its parent, in its own space. A root has none.
    pub(super) pivot: Option<Vec3>,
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
            sweep: Sweep::default(),
            pivot: None,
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

    /// Sets its sweep, whose radius has `margin` to spare.
    pub(super) fn measure_sweep(&mut self, margin: f32) {
        let (reach, ends) = (self.shape.reach(), self.shape.ends.map(|end| self.orientation * end));
        let swing = self.spin.length() * reach * DT;
        let radius = reach + swing + self.velocity.length() * DT + margin;
        self.sweep = Sweep { capsule: Shape { ends, ..self.shape }, swing, radius };
    }
}
