//! A ragdoll as plain data, for another engine to build. It is in metres, in the model's axes at rest.

use glam::{Quat, Vec3};

use crate::math::Axis;
use crate::ragdoll::{Capsule, DAMPING_RATE, RagdollAsset, RagdollBody};
use crate::skeleton::JointId;

/// Shapes nearer than this share of the figure's size count as overlapping.
const MIN_GAP: f32 = 0.01;
const GAP_ITERATIONS: usize = 32;

#[derive(Debug, Clone)]
pub(crate) struct BodyDescription {
    pub joint: JointId,
    pub parent: Option<usize>,
    /// In kilograms.
    pub mass: f32,
    pub centre: Vec3,
    pub capsule: Capsule,
    /// The points of a convex shape that follows its skin. With none, the capsule is its shape.
    pub hull: Vec<Vec3>,
    pub pivot: Vec3,
    /// The joint's axes: Z is along the bone.
    pub frame: Quat,
    /// In degrees from rest, right-handed about those three.
    pub limits: [[f32; 2]; 3],
    /// The share of its speed about the joint that it loses each second.
    pub damping: f32,
    /// The bodies before it that it must not collide with: its neighbours, and what it overlaps at rest.
    pub ignores: Vec<usize>,
}

impl BodyDescription {
    /// The point of its shape that is furthest in a direction.
    fn support(&self, direction: Vec3) -> Vec3 {
        let further = |a: Vec3, b: Vec3| if a.dot(direction) >= b.dot(direction) { a } else { b };
        let on_capsule =
            further(self.capsule.from, self.capsule.to) + direction.normalize_or_zero() * self.capsule.radius;
        self.hull.iter().copied().reduce(further).unwrap_or(on_capsule)
    }

    /// Whether some plane has the two shapes at least `gap` apart (Gilbert 1966).
    fn is_clear_of(&self, other: &Self, gap: f32) -> bool {
        let mut nearest = self.support(Vec3::Y) - other.support(Vec3::Y);
        (0..GAP_ITERATIONS).any(|_| {
            let next = self.support(-nearest) - other.support(nearest);
            let is_clear = next.dot(nearest.normalize_or_zero()) > gap;
            nearest = nearest.lerp(next, crate::math::geometry::along_segment(Vec3::ZERO, nearest, next));
            is_clear
        })
    }
}

/// In the order of the asset's bodies.
pub(super) fn describe(asset: &RagdollAsset) -> Vec<BodyDescription> {
    let metre = asset.units_per_metre();
    let describe = |(body, hull): (&RagdollBody, &Vec<crate::body::HullPoint>)| {
        let Capsule { from, to, radius } = body.capsule;
        let hull: Vec<_> = hull.iter().map(|point| point.position / metre).collect();
        let spreads = crate::math::geometry::principal_axes(hull.iter().map(|&point| (point - hull[0], 1.0)));
        let is_solid = hull.len() > 3 && spreads[2].1.sqrt() > MIN_GAP * asset.size() / 4.0;
        BodyDescription {
            joint: body.joint,
            parent: body.parent,
            mass: body.mass,
            centre: body.centre / metre,
            capsule: Capsule { from: from / metre, to: to / metre, radius: radius / metre },
            hull: if is_solid { hull } else { Vec::new() },
            pivot: body.pivot / metre,
            frame: asset.skeleton().frame(body.joint),
            limits: [Axis::Vertical, Axis::Horizontal, Axis::Twist]
                .map(|axis| asset.skeleton().limits(body.joint)[axis]),
            damping: asset.tissue.damping * DAMPING_RATE,
            ignores: Vec::new(),
        }
    };
    let mut bodies: Vec<_> = asset.bodies().iter().zip(&asset.tissue.hulls).map(describe).collect();
    for at in 0..bodies.len() {
        let is_kin = |other: usize| {
            [[at, other], [other, at]]
                .iter()
                .any(|&[low, high]| asset.ragdoll.ancestry(low).take(3).any(|above| above == high))
        };
        let is_ignored =
            |&other: &usize| is_kin(other) || !bodies[at].is_clear_of(&bodies[other], MIN_GAP * asset.size());
        bodies[at].ignores = (0..at).filter(is_ignored).collect();
    }
    bodies
}
