//! The skeleton and the ragdoll's bodies, as triangles drawn over the mesh.

use std::sync::LazyLock;

use glam::{Quat, Vec3, Vec4};

use super::shapes;
use crate::mesh::Mesh;
use crate::ragdoll::RagdollBodies;
use crate::skeleton::{JointId, ModelPose, Skeleton};

// In sRGB.
const BONE: Vec4 = Vec4::new(0.55, 0.78, 0.98, 0.8);
const HELPER: Vec4 = Vec4::new(0.6, 0.65, 0.72, 0.3);
const JOINT: Vec4 = Vec4::new(0.93, 0.96, 1.0, 0.95);
const SELECTED: Vec4 = Vec4::new(1.0, 0.66, 0.16, 1.0);
const BODY: Vec4 = Vec4::new(0.3, 0.9, 0.65, 0.42);

static KNOB: LazyLock<Mesh> = LazyLock::new(|| shapes::ball(4, 8));
static PILL: LazyLock<Mesh> = LazyLock::new(|| shapes::ball(8, 16));

/// One corner of a triangle, in model space.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Marker {
    pub position: Vec3,
    pub normal: Vec3,
    pub colour: Vec4,
}

fn capsule(out: &mut Vec<Marker>, mesh: &Mesh, [from, to]: [Vec3; 2], radius: f32, colour: Vec4) {
    let turn = Quat::from_rotation_arc(Vec3::Y, (to - from).normalize_or(Vec3::Y));
    out.extend(mesh.triangles.as_flattened().iter().map(|&vertex| {
        let (normal, is_upper) = (turn * mesh.positions[vertex as usize], 2 * (vertex as usize) < mesh.positions.len());
        Marker { position: normal * radius + if is_upper { to } else { from }, normal, colour }
    }));
}

/// A long octahedron, widest near its joint. `side` shows its twist.
fn bone(out: &mut Vec<Marker>, [from, to]: [Vec3; 2], side: Vec3, width: f32, colour: Vec4) {
    let Some(along) = (to - from).try_normalize() else { return };
    let x = side.reject_from_normalized(along).try_normalize().unwrap_or(along.any_orthonormal_vector()) * width;
    let waist = [x, along.cross(x), -x, -along.cross(x)].map(|out| from.lerp(to, 0.16) + out);
    for (a, b) in (0..4).map(|at| (waist[at], waist[(at + 1) % 4])) {
        for corners in [[from, b, a], [a, b, to]] {
            let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or_zero();
            out.extend(corners.map(|position| Marker { position, normal, colour }));
        }
    }
}

/// In model space at rest, for a joint that has a body of its own.
fn flesh_end(skeleton: &Skeleton, ragdoll: &RagdollBodies, joint: JointId) -> Option<Vec3> {
    let capsule =
        ragdoll.body_of[joint.index()].map(|body| &ragdoll.bodies[body]).filter(|body| body.joint == joint)?.capsule;
    Some(capsule.from + capsule.to - skeleton.rest_model().position(joint))
}

/// One traversal visits each joint, emits its knob and the bone that leads to it, and descends.
/// `thickness` is that of the stoutest bone, in model units.
pub(super) fn skeleton(
    (skeleton, model): (&Skeleton, &ModelPose),
    ragdoll: Option<&RagdollBodies>,
    (selection, is_shown): (&[JointId], &dyn Fn(JointId) -> bool),
    thickness: f32,
) -> Vec<Marker> {
    let mut out = Vec::new();
    let colour = |joint: JointId, usual| match ragdoll.map(|ragdoll| ragdoll.body_of[joint.index()]) {
        _ if selection.contains(&joint) => SELECTED,
        Some(None) => HELPER,
        _ => usual,
    };
    let side = |joint| skeleton.motion(model, joint).transform_vector3(skeleton.frame(joint) * Vec3::X);
    skeleton.traverse(None, |joint, &above: &Option<(JointId, Vec3)>| {
        if !is_shown(joint) {
            return above;
        }
        let (place, mut shortest) = (model.position(joint), skeleton.bone(joint).length());
        if let Some((parent, start)) = above {
            let is_main = skeleton.next_in_limb(parent) == Some(joint) && colour(parent, BONE) != HELPER;
            let width = (0.11 * start.distance(place)).min(thickness) * if is_main { 1.0 } else { 0.45 };
            bone(&mut out, [start, place], side(parent), width, colour(parent, BONE));
            shortest = shortest.max(0.5 * start.distance(place));
        }
        // A head, a hand or a foot often has no joint after it. Its bone then runs to the middle of its flesh, and as far again.
        if let Some(end) = ragdoll
            .filter(|_| skeleton.next_in_limb(joint).is_none())
            .and_then(|ragdoll| flesh_end(skeleton, ragdoll, joint))
        {
            let end = skeleton.motion(model, joint).transform_point3(end);
            bone(&mut out, [place, end], side(joint), (0.11 * place.distance(end)).min(thickness), colour(joint, BONE));
        }
        let radius =
            if shortest > 0.0 { (0.13 * shortest).clamp(0.2 * thickness, 0.7 * thickness) } else { 0.7 * thickness };
        capsule(
            &mut out,
            &KNOB,
            [place; 2],
            if selection.contains(&joint) { 1.3 * radius } else { radius },
            colour(joint, JOINT),
        );
        Some((joint, place))
    });
    out
}

pub(super) fn bodies(
    skeleton: &Skeleton,
    model: &ModelPose,
    ragdoll: &RagdollBodies,
    selected: Option<JointId>,
) -> Vec<Marker> {
    let (mut out, chosen) = (Vec::new(), selected.and_then(|joint| ragdoll.body_of[joint.index()]));
    for (at, body) in ragdoll.bodies.iter().enumerate() {
        let ends =
            [body.capsule.from, body.capsule.to].map(|end| skeleton.motion(model, body.joint).transform_point3(end));
        capsule(
            &mut out,
            &PILL,
            ends,
            body.capsule.radius,
            if chosen == Some(at) { SELECTED.with_w(0.6) } else { BODY },
        );
    }
    out
}
