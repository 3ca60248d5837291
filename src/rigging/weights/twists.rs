//! Giving twist bones their part of a long bone's skin.

use glam::Vec3;

use super::{Influences, add_influence};
use crate::math::geometry::{along_segment, ramp};
use crate::skeleton::{JointId, Skeleton};

/// Over these shares of the way along a bone, from the end that it is further from, a twist bone takes over.
const TAKEOVER: [f32; 2] = [0.15, 0.8];

/// The joint that ends the bone which `joint` lies along, if it is a twist bone beside the limb.
pub(super) fn bone_end(skeleton: &Skeleton, joint: JointId) -> Option<JointId> {
    let parent = skeleton
        .parent(joint)
        .filter(|_| skeleton.children(joint).is_empty() && crate::rigging::is_twist(&skeleton[joint].name))?;
    skeleton.children(parent).iter().copied().find(|&other| !crate::rigging::is_twist(&skeleton[other].name))
}

/// The share of its parent's weight at `point` that a twist bone takes. The bone is at `own`, between the two `ends` of
/// the long bone.
pub(crate) fn twist_share(point: Vec3, own: Vec3, [from, to]: [Vec3; 2]) -> f32 {
    let [far, near] = if along_segment(own, from, to) < 0.5 { [to, from] } else { [from, to] };
    ramp(along_segment(point, far, near), TAKEOVER[0], TAKEOVER[1])
}

/// `points` are the shell's, and `shrink` takes model space there.
pub(super) fn share_out(
    skeleton: &Skeleton,
    shrink: impl Fn(Vec3) -> Vec3,
    points: &[Vec3],
    weights: &mut [Influences],
) {
    let slot = |joint: JointId| skeleton.joints().take_while(|&other| other != joint).count() as u16;
    for twist in skeleton.joints() {
        let Some((end, parent)) = bone_end(skeleton, twist).zip(skeleton.parent(twist)) else { continue };
        let ([own, from, to], slots) = (
            [twist, parent, end].map(|joint| shrink(skeleton.rest_model().position(joint))),
            [parent, twist].map(slot),
        );
        for (&point, influences) in points.iter().zip(&mut *weights) {
            let Some(at) = influences.iter().position(|own| own.0 == slots[0] && own.1 > 0.0) else { continue };
            let taken = influences[at].1 * twist_share(point, own, [from, to]);
            influences[at].1 -= taken;
            influences.sort_by(|a, b| b.1.total_cmp(&a.1));
            add_influence(influences, slots[1], taken);
        }
    }
}
