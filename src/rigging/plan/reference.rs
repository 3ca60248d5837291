//! The pose that a figure was modelled in. Many files hold a frame of some clip in their nodes, and only their inverse
//! bind matrices remember the symmetric stance.

use glam::{Affine3A, Quat, Vec3, Vec4};

use crate::math::{rotation_of, safe_inverse};
use crate::skeleton::{Pose, Skeleton};
use crate::skin::Part;

/// Joints that are all within this many radians of one rotation from their binds are in the bind pose.
const SAME_ROTATION: f32 = 0.02;
/// Binds are believed if this share of the bones have their length at rest, to within the second share.
const MIN_AGREEMENT: f32 = 0.6;
const LENGTH_TOLERANCE: f32 = 0.05;
/// A bind pose within this many radians of standing along an axis, or of facing along one, does so.
const SNAP_ANGLE: f32 = 0.5;
/// A joint further than this share of the skeleton's size from where its parent carries it has been moved.
const MOVED: f32 = 2e-3;

/// Where the skins bound each joint, in the space of the one that has most vertices.
fn binds(skeleton: &Skeleton, parts: &[Part], moves_skin: &[bool]) -> Vec<Option<Affine3A>> {
    let mut skinned: Vec<_> =
        parts.iter().filter_map(|part| Some((&part.binding.as_ref()?.skin, part.mesh.positions.len()))).collect();
    skinned.sort_by_key(|part| std::cmp::Reverse(part.1));
    let mut binds = vec![None; skeleton.len()];
    for (rank, (skin, _)) in skinned.into_iter().enumerate() {
        // Exporters write any matrix for a joint that moves nothing.
        let slots = || skin.joints.iter().zip(&skin.inverse_binds).filter(|slot| moves_skin[slot.0.index()]);
        let shared = slots().find_map(|(joint, inverse)| binds[joint.index()].map(|known: Affine3A| known * *inverse));
        let Some(to_first) = shared.or((rank == 0).then_some(Affine3A::IDENTITY)) else { continue };
        for (joint, inverse) in slots() {
            binds[joint.index()].get_or_insert_with(|| to_first * safe_inverse(inverse));
        }
    }
    binds
}

/// The bind pose, about where the figure is at rest. None if that is the rest pose, or is not to be believed.
pub(super) fn bind_pose(skeleton: &Skeleton, parts: &[Part], moves_skin: &[bool]) -> Option<Pose> {
    let (binds, rest) = (binds(skeleton, parts, moves_skin), skeleton.rest_model());
    let bound = || skeleton.joints().filter_map(|joint| Some((joint, binds[joint.index()]?)));
    let turns: Vec<_> = bound().map(|(joint, bind)| rotation_of(&(rest[joint] * safe_inverse(&bind)))).collect();
    if turns.iter().all(|turn| turn.angle_between(turns[0]) < SAME_ROTATION) {
        return None;
    }
    let bones: Vec<_> = bound()
        .filter_map(|(joint, bind)| {
            let parent = skeleton.parent(joint)?;
            Some([
                rest.position(joint).distance(rest.position(parent)),
                bind.translation.distance(binds[parent.index()]?.translation),
            ])
        })
        .filter(|[at_rest, bound]| (at_rest / bound).is_normal())
        .collect();
    let mut scales: Vec<_> = bones.iter().map(|[at_rest, bound]| at_rest / bound).collect();
    scales.sort_by(f32::total_cmp);
    let scale = *scales.get(scales.len() / 2)?;
    if (scales.iter().filter(|&own| (own / scale - 1.0).abs() < LENGTH_TOLERANCE).count() as f32)
        < MIN_AGREEMENT * scales.len() as f32
    {
        return None;
    }
    // The joints nearest the root are the least posed.
    let weighted =
        turns.iter().zip(1..).map(|(turn, rank)| Vec4::from(*turn) * (1.0 / rank as f32).copysign(turn.dot(turns[0])));
    let rotation = squared_up(Quat::from_vec4(weighted.sum::<Vec4>()).normalize());
    let (first, bind) = bound().next()?;
    let is_mirrored = (rest[first].matrix3.determinant() < 0.0) != (bind.matrix3.determinant() < 0.0);
    let linear = Affine3A::from_scale_rotation_translation(
        Vec3::splat(if is_mirrored { -scale } else { scale }),
        rotation,
        Vec3::ZERO,
    );
    let to_model =
        Affine3A::from_translation(rest.position(first) - linear.transform_point3(bind.translation.into())) * linear;
    let turn = |joint: crate::skeleton::JointId| {
        binds[joint.index()].map(|bind| rotation_of(&(to_model * bind)) * rotation_of(&rest[joint]).inverse())
    };
    let mut pose = skeleton.pose_with(skeleton.rest().clone(), |joint| {
        (turn(joint), binds[joint.index()].map(|bind| (to_model * bind).translation.into()))
    });
    let near = MOVED * skeleton.bounds().size();
    for (joint, _) in bound() {
        let (own, above) = (skeleton[joint].rest.translation, rest.or_identity(skeleton[joint].parent));
        if above.transform_vector3(pose[joint].translation - own).length() < near {
            pose[joint].translation = own;
        }
    }
    pose.is_finite().then_some(pose)
}

/// Takes the lean and the slight twist of a posed trunk out of a rotation from bind space.
fn squared_up(mut rotation: Quat) -> Quat {
    let nearest_axis = |direction: Vec3| {
        Vec3::AXES[direction.abs().max_position()] * direction[direction.abs().max_position()].signum()
    };
    let up = nearest_axis(rotation.inverse() * Vec3::Y);
    rotation = Quat::from_rotation_arc(rotation * up, Vec3::Y) * rotation;
    let across = rotation * Vec3::AXES[up.abs().min_position()];
    match across.angle_between(nearest_axis(across)) < SNAP_ANGLE {
        true => Quat::from_rotation_arc(across, nearest_axis(across)) * rotation,
        false => rotation,
    }
}
