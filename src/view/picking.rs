//! What is under the pointer. The mesh is skinned on the CPU for this, so it is done on a press, not each frame.

use glam::{Vec2, Vec3};

use super::Lens;
use crate::document::Document;
use crate::math::geometry::{Ray, along_segment};
use crate::skeleton::{JointId, ModelPose, Pose, Skeleton};
use crate::skin::Skinning;

/// How near the pointer must be, in points.
const JOINT_REACH: f32 = 9.0;
const BONE_REACH: f32 = 5.0;

/// Where a ray meets a posed mesh.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Hit {
    pub figure: usize,
    pub part: usize,
    /// The nearest corner of the triangle.
    pub vertex: usize,
    pub place: Vec3,
    /// Halfway to where the ray comes out again: the middle of the limb.
    pub middle: Vec3,
}

pub(crate) fn pick_surface(document: &Document, poses: &[Pose], skinning: Skinning, ray: &Ray) -> Option<Hit> {
    let mut crossings = Vec::new();
    for (figure, pose) in poses.iter().enumerate() {
        let model = document.skeleton.model_pose(pose);
        for (at, part) in document.parts.iter().enumerate().filter(|own| !document.is_hidden(own.1)) {
            let places = part.deform(&document.skeleton, pose, &model, skinning).positions;
            for triangle in &part.mesh.triangles {
                let corners @ [a, b, c] = triangle.map(|vertex| places[vertex as usize]);
                let Some(distance) = ray.hit_triangle(corners) else { continue };
                let place = ray.at(distance);
                let nearest = (0..3)
                    .min_by(|&i, &j| corners[i].distance(place).total_cmp(&corners[j].distance(place)))
                    .unwrap_or(0);
                let hit = Hit { figure, part: at, vertex: triangle[nearest] as usize, place, middle: place };
                crossings.push((distance, (b - a).cross(c - a).dot(ray.direction) < 0.0, hit));
            }
        }
    }
    crossings.sort_by(|a, b| a.0.total_cmp(&b.0));
    let &(_, entering, first) = crossings.first()?;
    // Layers of clothing are entered and left in pairs.
    let mut depth = 0;
    let exit = crossings.iter().find(|crossing| {
        depth += if crossing.1 == entering { 1 } else { -1 };
        depth == 0
    });
    Some(Hit {
        middle: exit.or(crossings.get(1)).map_or(first.place, |exit| exit.2.place.midpoint(first.place)),
        ..first
    })
}

/// The joint at `point` of the picture, or else the one that ends the bone there, with how far
/// along that bone the point is. A joint itself has no share.
pub(crate) fn pick_joint(
    skeleton: &Skeleton,
    model: &ModelPose,
    lens: &Lens,
    point: Vec2,
    is_shown: impl Fn(JointId) -> bool,
) -> Option<(JointId, Option<f32>)> {
    let seen = |joint| lens.project(model.position(joint));
    let knob = |joint| Some((seen(joint)?.distance(point), joint, None)).filter(|found| found.0 < JOINT_REACH);
    let bone = |joint| {
        let (from, to) = (seen(skeleton.parent(joint)?)?, seen(joint)?);
        let share = along_segment(point.extend(0.0), from.extend(0.0), to.extend(0.0));
        Some((from.lerp(to, share).distance(point), joint, Some(share))).filter(|found| found.0 < BONE_REACH)
    };
    let nearest = |find: &dyn Fn(JointId) -> Option<(f32, JointId, Option<f32>)>| {
        skeleton.joints().filter(|&joint| is_shown(joint)).filter_map(find).min_by(|a, b| a.0.total_cmp(&b.0))
    };
    nearest(&knob).or_else(|| nearest(&bone)).map(|(_, joint, share)| (joint, share))
}
