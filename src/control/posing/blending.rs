//! Going from one posture to another, joint by joint.

use glam::Quat;

use crate::body::{Posture, Rig};
use crate::skeleton::JointId;

/// A joint's rotation against what it moves with.
pub(crate) fn relative(rig: &Rig, posture: &Posture, node: JointId) -> Quat {
    rig.plan.parents[node.index()].map_or(Quat::IDENTITY, |parent| posture.rotation(parent)).conjugate()
        * posture.rotation(node)
}

/// Takes `posture` this `share` of the way to `other`.
pub(crate) fn blend(rig: &Rig, posture: &mut Posture, other: &Posture, share: f32) {
    if share > 0.0 {
        for &node in &rig.plan.order {
            posture.bend(node, relative(rig, posture, node).slerp(relative(rig, other, node), share));
        }
        posture.blend_slides(other, share);
        posture.solve(rig, posture.pelvis(rig).lerp(other.pelvis(rig), share));
    }
}
