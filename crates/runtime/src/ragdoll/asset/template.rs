//! The solver's bodies and joints for a figure at rest. A body's own axes are the model's at rest, so its orientation
//! is its rotation from there.

use std::sync::Arc;

use glam::Vec3;

use super::bodies::{RagdollBodies, RagdollBody};
use crate::body::HullPoint;
use crate::math::Axis;
use crate::skeleton::Skeleton;
use crate::verlet::{Body, ContactSphere, Group, Joint, OwnPair, Shape};

/// A capsule is filled with at most this many spheres after its first.
const MAX_FILLERS: f32 = 12.0;
/// A body's squared radius of gyration is this share of the mean square distance of its skin, which is hollow.
const GYRATION_OF_SKIN: f32 = 0.6;
/// It is at least this share of the squared distance to its furthest pivot, which would otherwise spin the body instead
/// of moving it.
const GYRATION_OF_LEVER: f32 = 0.35;
/// And this share of the mean square distance of its hull, which includes what it holds: a staff is slow to turn.
const GYRATION_OF_HULL: f32 = 0.3;
/// Two capsules within this share of the thinner's radius at rest keep that overlap, and may go deeper by the second.
const NEAR_AT_REST: f32 = 0.1;
const EXTRA_OVERLAP: f32 = 0.2;
/// Bodies with one between them do not collide if they are within this share of it. They would jam the joints.
const NEAR_KIN: f32 = 0.3;
/// A long chain does not swing as one piece: it resists a joint by at most this many times its two nearest bodies.
const MAX_CHAIN_INERTIA: f32 = 12.0;

/// From `origin`, in metres.
fn shape(body: &RagdollBody, origin: Vec3, metre: f32) -> Shape {
    Shape {
        ends: [body.capsule.from, body.capsule.to].map(|end| (end - origin) / metre),
        radius: body.capsule.radius / metre,
    }
}

/// Each body's contact spheres start with its hull.
pub(super) fn group(skeleton: &Skeleton, ragdoll: &RagdollBodies, hulls: &[Vec<HullPoint>]) -> Group {
    let (metre, mut spheres) = (ragdoll.metre, Vec::new());
    let body = |(at, (body, hull)): (usize, (&RagdollBody, &Vec<HullPoint>))| {
        let shape @ Shape { ends: [from, to], radius } = shape(body, body.centre, metre);
        let fillers = (from.distance(to) / radius).ceil().clamp(1.0, MAX_FILLERS);
        let point = |point: &HullPoint| ContactSphere {
            centre: (point.position - body.centre) / metre,
            radius: 0.0,
            meets_floor: true,
        };
        let filler = |at: usize| ContactSphere {
            centre: from.lerp(to, at as f32 / fillers),
            radius,
            meets_floor: hull.is_empty(),
        };
        let own: Vec<_> = hull.iter().map(point).chain((0..=fillers as usize).map(filler)).collect();
        let pivots =
            ragdoll.children(at).map(|child| ragdoll.bodies[child].pivot).chain(body.parent.map(|_| body.pivot));
        let lever = pivots.map(|pivot| pivot.distance_squared(body.centre)).fold(0.0, f32::max);
        let extent =
            hull.iter().map(|point| point.position.distance_squared(body.centre) / hull.len() as f32).sum::<f32>();
        let gyration = (GYRATION_OF_SKIN * body.spread).max(GYRATION_OF_LEVER * lever).max(GYRATION_OF_HULL * extent)
            / (metre * metre);
        Body::new(
            body.centre.as_dvec3() / f64::from(metre),
            [body.mass, body.mass * gyration],
            shape,
            &own,
            &mut spheres,
        )
    };
    let bodies = ragdoll.bodies.iter().zip(hulls).enumerate().map(body).collect();
    let joint = |&child: &usize| {
        let (body, parent) = (&ragdoll.bodies[child], ragdoll.bodies[child].parent?);
        let limits = [Axis::Vertical, Axis::Horizontal, Axis::Twist]
            .map(|axis| skeleton.limits(body.joint)[axis].map(f32::to_radians));
        let anchors = [parent, child].map(|either| (body.pivot - ragdoll.bodies[either].centre) / metre);
        Some(Joint::new([parent, child], anchors, [skeleton.frame(body.joint); 2], limits))
    };
    Group::new(ragdoll.size / metre, bodies, spheres, ragdoll.order.iter().filter_map(joint).collect(), pairs(ragdoll))
}

/// The bodies that collide. How deep they are in each other at rest is the artist's intent.
fn pairs(ragdoll: &RagdollBodies) -> Arc<[OwnPair]> {
    let shapes: Vec<_> =
        ragdoll.bodies.iter().map(|body| shape(body, ragdoll.dimensions.figure.centre(), ragdoll.metre)).collect();
    let pair = |bodies @ [a, b]: [usize; 2]| {
        let (depth, thinner) = (shapes[a].overlap(&shapes[b]), shapes[a].radius.min(shapes[b].radius));
        let are_within = |steps: usize| {
            [[a, b], [b, a]].iter().any(|&[low, high]| ragdoll.ancestry(low).take(steps + 1).any(|x| x == high))
        };
        let is_exempt = are_within(1) || depth > thinner || (are_within(2) && depth > -NEAR_KIN * thinner);
        let allowed = if depth > -NEAR_AT_REST * thinner { depth + EXTRA_OVERLAP * thinner } else { 0.0 };
        (!is_exempt).then_some(OwnPair { bodies, allowed })
    };
    (0..shapes.len()).flat_map(|b| (0..b).map(move |a| [a, b])).filter_map(pair).collect()
}

/// For each joint, the inertia of the lighter side about it, in kg·m².
pub(super) fn inertias(ragdoll: &RagdollBodies, group: &Group) -> Vec<f32> {
    let inertia = |joint: &Joint| {
        let pivot = group.bodies[joint.bodies[1]].point(joint.anchors[1]);
        let about = |body: &Body| body.inertia + body.mass * body.position.distance_squared(pivot) as f32;
        let (mut sides, mut is_below) = ([0.0f32; 2], vec![false; group.bodies.len()]);
        for &at in &ragdoll.order {
            is_below[at] = at == joint.bodies[1] || ragdoll.bodies[at].parent.is_some_and(|parent| is_below[parent]);
            sides[usize::from(is_below[at])] += about(&group.bodies[at]);
        }
        let near: f32 = joint.bodies.iter().map(|&at| about(&group.bodies[at])).sum();
        sides[0].min(sides[1]).min(MAX_CHAIN_INERTIA * near)
    };
    group.joints.iter().map(inertia).collect()
}
