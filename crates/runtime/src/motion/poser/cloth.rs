//! Legs push a cape or the panel of a skirt aside.

use glam::{Quat, Vec3};

use crate::body::{Posture, Rig};
use crate::math::Bounds;
use crate::math::geometry::ramp;
use crate::skeleton::JointId;

/// Cloth keeps this share of the leg's length from the line of its bones.
const LEG_RADIUS: f32 = 0.09;
const MAX_PUSH_RAD: f32 = 1.3;

/// Swings the chain that starts at `root` outward, until no knee or ankle is through it. Only one that hangs from above the
/// knees to below the hips is pushed.
pub(super) fn push_aside(rig: &Rig, root: JointId, posture: &mut Posture) {
    let skin: Bounds = rig.hull(root).iter().map(|point| point.position).collect();
    let (top, hem) = (rig.points[root.index()], skin.centre().with_y(skin.min.y));
    let is_carried = |bone: JointId| rig.carries(bone, root);
    if skin.is_empty()
        || hem.y > rig.pelvis.y
        || top.y < rig.pelvis.y / 2.0
        || rig.plan.limbs().any(|limb| is_carried(limb.bones[0]))
    {
        return;
    }
    let outward = (hem - rig.pelvis).with_y(0.0).normalize_or(Vec3::NEG_Z);
    let (down, length) = (hem - top).normalize_and_length();
    let hinge = down.cross(outward).normalize_or_zero();
    let across: Bounds = rig.hull(root).iter().map(|point| Vec3::X * (point.position - top).dot(hinge)).collect();
    let (radius, half_width) = (LEG_RADIUS * rig.leg_length, across.extent().x.max(0.0) / 2.0);
    // The angle about the hinge from the cloth out to a point of the leg, in figure space.
    let beyond = |point: Vec3| {
        let (aside, offset) = (point.dot(hinge).abs(), point.reject_from_normalized(hinge));
        let is_under = ramp(aside, half_width + 2.0 * radius, half_width + radius)
            * ramp(offset.length(), length + 2.0 * radius, length);
        (hinge.dot(down.cross(offset)).atan2(down.dot(offset)) + radius.atan2(offset.length()), is_under)
    };
    let (rotation, position) = (posture.rotation(root), posture.position(root));
    let joints = rig.legs.iter().flat_map(|leg| leg.bones.iter().skip(1).chain(&leg.end));
    let pushes = joints.map(|&joint| {
        let (angle, is_under) = beyond(rotation.conjugate() * (posture.position(joint) - position));
        // Cloth that was modelled close to a leg stays as close.
        (angle - beyond(rig.points[joint.index()] - top).0.max(0.0)) * is_under
    });
    let push = pushes.fold(0.0, f32::max).min(MAX_PUSH_RAD);
    if push > 0.0 {
        posture.rotate_branch(rig, root, Quat::from_scaled_axis(rotation * hinge * push));
    }
}
