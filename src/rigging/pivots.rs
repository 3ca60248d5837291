//! Where a four-legged figure's legs are posed about.
//!
//! Riggers put a foreleg's first joint at the top of the shoulder blade, far from where the leg's skin meets the belly's. Turned
//! about there, the leg drags that skin a long way. A real shoulder blade slides over the ribs as it turns, which comes to
//! turning it about a lower point.

use glam::Vec3;

use crate::body::{BodyPart, BodyPlan};
use crate::skeleton::{JointId, Skeleton};
use crate::skin::Part;

/// The seam between a leg and the trunk may be this share of the figure's size from the pivot.
const MAX_LEVER: f32 = 0.1;
/// No pivot moves further than this share of the way to the next joint.
const MAX_SHIFT: f32 = 0.5;

/// Each leg's first joint that should move, and its offset in the reference pose's model space. `size` is the figure's.
pub(super) fn moved_pivots(skeleton: &Skeleton, parts: &[Part], plan: &BodyPlan, size: f32) -> Vec<(JointId, Vec3)> {
    let legs: Vec<_> =
        plan.legs.iter().filter(|leg| plan.legs.len() == 4 && !leg.is_sprawling && leg.bones.len() > 1).collect();
    let pivot = |joint: JointId| plan.pivots[joint.index()];
    let mut levers = vec![0f32; legs.len()];
    for part in parts.iter().filter(|part| part.binding.is_some() && !legs.is_empty()) {
        let palette = part.palette(&plan.reference_model);
        for corners in part.mesh.triangles.iter().map(|triangle| triangle.map(|vertex| vertex as usize)) {
            let owners = corners.map(|vertex| part.owner(skeleton, vertex));
            if !owners.iter().flatten().any(|&owner| plan.part(owner) == BodyPart::Trunk) {
                continue;
            }
            for (vertex, owner) in corners.into_iter().zip(owners) {
                if let Some(at) = legs
                    .iter()
                    .position(|leg| owner.is_some_and(|owner| plan.ancestry(owner).any(|above| above == leg.bones[0])))
                {
                    let position = part.blend(&palette, vertex).transform_point3(part.mesh.positions[vertex]);
                    let offset = (position - pivot(legs[at].bones[0])).reject_from(plan.facing * Vec3::X);
                    levers[at] = levers[at].max(offset.length());
                }
            }
        }
    }
    let moved = |(at, leg): (usize, &&crate::body::Limb)| {
        // Left and right come in pairs, and must move alike.
        let (excess, bone) =
            (levers[at].max(levers[at ^ 1]) - MAX_LEVER * size, pivot(leg.bones[1]) - pivot(leg.bones[0]));
        (excess > 0.0).then(|| (leg.bones[0], bone * (excess / bone.length()).min(MAX_SHIFT)))
    };
    legs.iter().enumerate().filter(|_| legs.len() % 2 == 0).filter_map(moved).collect()
}
