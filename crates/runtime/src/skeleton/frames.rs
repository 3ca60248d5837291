//! Which way each bone points, and the frame that follows from that.

use glam::{Mat3, Quat, Vec3};

use super::{JointId, Skeleton};

/// Joints closer than this share of the skeleton's size are at one position.
const SAME_PLACE: f32 = 1e-4;
/// The cosine of the angle from vertical (about 25°) within which `up × Z` is too unsteady to use.
const NEAR_VERTICAL: f32 = 0.9;
/// How much a long limb beyond a child counts, beside lying straight ahead (which counts 1).
const REACH_WORTH: f32 = 0.6;
/// Twins are looked for among this many children at most, to keep wide trees linear.
const MAX_TWINS: usize = 64;

/// The bone that starts at a joint, in model space at rest.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Bone {
    pub direction: Vec3,
    pub length: f32,
    /// The child that continues the limb.
    pub next: Option<JointId>,
}

/// The usual frame of a bone: Z along it and X level.
pub fn level_frame(direction: Vec3) -> Quat {
    let x = if direction.y.abs() > NEAR_VERTICAL { Vec3::X } else { Vec3::Y.cross(direction) };
    frame_with_x(direction, x)
}

/// The frame with Z along `direction` and X as near `x` as that allows.
pub fn frame_with_x(direction: Vec3, x: Vec3) -> Quat {
    let x = x.reject_from_normalized(direction).try_normalize().unwrap_or(direction.any_orthonormal_vector());
    Quat::from_mat3(&Mat3::from_cols(x, direction.cross(x), direction)).normalize()
}

pub(super) fn bones(skeleton: &Skeleton) -> Vec<Bone> {
    let position = |joint| skeleton.rest_model().position(joint);
    let near = SAME_PLACE * skeleton.bounds().size();
    // The longest way from each joint to a tip, and the child that it goes through.
    let mut reach = vec![(0.0f32, None); skeleton.len()];
    for joint in skeleton.joints().rev() {
        if let Some(parent) = skeleton.parent(joint) {
            let through = reach[joint.index()].0 + position(joint).distance(position(parent));
            if through >= reach[parent.index()].0 {
                reach[parent.index()] = (through, Some(joint));
            }
        }
    }
    // The first position along that way that is not the joint's own.
    let mut ahead = vec![None; skeleton.len()];
    for joint in skeleton.joints().rev() {
        ahead[joint.index()] = reach[joint.index()].1.and_then(|child| {
            if position(child).distance(position(joint)) > near { Some(position(child)) } else { ahead[child.index()] }
        });
    }

    let mut bones = vec![Bone { direction: Vec3::Y, length: 0.0, next: None }; skeleton.len()];
    for joint in skeleton.joints() {
        let here = position(joint);
        let incoming = skeleton.parent(joint).map(|parent| {
            let step = here - position(parent);
            if step.length() > near {
                (step.normalize(), step.length())
            } else {
                (bones[parent.index()].direction, 0.0)
            }
        });
        let offset = |child: JointId| {
            let step = position(child) - here;
            if step.length() > near { Some(step) } else { ahead[child.index()].map(|p| p - here) }
        };
        let span = |child: JointId| reach[child.index()].0 + position(child).distance(here);
        let children = skeleton.children(joint);
        let score = |child: JointId, step: Vec3| {
            // Left and right limbs come in equal pairs, and neither continues the trunk.
            let is_twin = |&other: &JointId| other != child && (span(other) - span(child)).abs() < 0.01 * span(child);
            let twin = children.iter().take(MAX_TWINS).any(is_twin);
            incoming.map_or(0.0, |(direction, _)| direction.dot(step.normalize()))
                + REACH_WORTH * span(child) / reach[joint.index()].0
                - f32::from(twin)
        };
        let scored = children.iter().rev().filter_map(|&c| offset(c).map(|step| (score(c, step), c, step)));
        bones[joint.index()] = match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, child, step)) => Bone { direction: step.normalize(), length: step.length(), next: Some(child) },
            None => {
                let (direction, length) = incoming.unwrap_or((Vec3::Y, 0.0));
                Bone { direction, length: 0.5 * length, next: None }
            }
        };
    }
    bones
}
