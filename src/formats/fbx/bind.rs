//! The pose that the skin was bound in. An animated FBX stores its nodes as they were at whatever frame it was saved
//! on, and limits, walks and retargeting all count from the rest pose.

use glam::Affine3A;

use super::{affine, id};
use crate::clip::{Clip, Interpolation, Property, Track};
use crate::error::Result;
use crate::math::{Transform, safe_inverse};
use crate::skeleton::{JointId, Skeleton};

/// `saved` with the bind pose for its rest pose. The clips get keys for what they left to the old one.
pub(super) fn at_bind_pose(scene: &ufbx::Scene, saved: Skeleton, clips: &mut [Clip]) -> Result<Skeleton> {
    let mut bound = vec![None; saved.len()];
    for bone in scene.poses.iter().filter(|pose| pose.is_bind_pose).flat_map(|pose| &pose.bone_poses) {
        bound[id(&bone.bone_node).index()] = Some(affine(&bone.bone_to_world));
    }
    for cluster in &scene.skin_clusters {
        cluster.bone_node.iter().for_each(|node| bound[id(node).index()] = Some(affine(&cluster.bind_to_world)));
    }
    let (mut joints, mut models) = (saved.to_joints(), Vec::<Affine3A>::new());
    for (joint, bound) in joints.iter_mut().zip(bound) {
        let above = joint.parent.map_or(Affine3A::IDENTITY, |parent| models[parent.index()]);
        if let Some(local) = bound.filter(|_| !joint.is_plain).map(|model| safe_inverse(&above) * model)
            && local.is_finite()
            && !local.abs_diff_eq(joint.rest.to_affine(), 1e-4)
        {
            joint.rest = Transform::from_affine(local);
        }
        models.push(above * joint.rest.to_affine());
    }
    // Some exporters bind in other units, or along other axes.
    let is_alike = |new: &Skeleton| (0.5..2.0).contains(&(new.bounds().extent().y / saved.bounds().extent().y));
    let Some(new) = Skeleton::new(joints).ok().filter(|new| !clips.is_empty() && is_alike(new)) else {
        return Ok(saved);
    };
    let value = |skeleton: &Skeleton, (joint, property): (JointId, Property)| {
        property.read(skeleton, skeleton.rest(), joint).to_vec()
    };
    let channels = saved.joints().flat_map(|joint| Property::ALL.map(|property| (joint, property)));
    let changed: Vec<_> = channels.filter(|&channel| value(&saved, channel) != value(&new, channel)).collect();
    for clip in clips {
        let keyed: std::collections::HashSet<_> =
            clip.tracks.iter().map(|track| (track.joint, track.property)).collect();
        for &channel in changed.iter().filter(|channel| !keyed.contains(channel)) {
            clip.tracks.push(Track::new(&new, channel, Interpolation::Linear, vec![0.0], value(&saved, channel))?);
        }
    }
    Ok(new)
}
