//! Biovision motion capture files.

mod parse;
mod write;

use std::path::PathBuf;
use std::sync::Arc;

use glam::{Quat, Vec3};
pub(super) use write::encode;

use super::file::Location;
use crate::clip::{Clip, Origin};
use crate::document::Document;
use crate::error::Result;
use crate::skeleton::{Biped, Joint, JointId, ModelPose, Outline, Pose, Skeleton};

/// This share of the frames may have a foot below the floor, as noise or a calibration pose.
const BELOW_FLOOR: f32 = 0.05;
/// The frames that are looked at to find the way up and the floor.
const SAMPLES: usize = 200;

/// What is needed to write the opened file's own skeleton again.
struct Kept {
    id: u64,
    path: Option<PathBuf>,
    /// The file's offsets, with every channel at zero.
    zero: Skeleton,
    /// What the motion was turned by, to stand along Y.
    upright: Quat,
    opened: Arc<Skeleton>,
}

pub(super) fn read(text: &str, location: Location, warnings: &mut Vec<String>) -> Result<Document> {
    let parse::Parsed { mut joints, mut poses, fps, .. } = parse::parse(text, warnings)?.with_offsets_added();
    let (id, zero) = (super::new_file_id(), Skeleton::new(joints.clone())?);
    let upright = if poses.is_empty() { Quat::IDENTITY } else { stand_up(&mut joints, &mut poses)? };
    let skeleton = Arc::new(Skeleton::new(joints)?);
    let mut clip = Clip::from_poses(location.stem(), &skeleton, &poses, fps, []);
    clip.origin = Some(Origin { file: id, animation: 0 });
    let clips = (!poses.is_empty()).then(|| Arc::new(clip)).into_iter().collect();
    let path = if let Location::Disk(path) = location { Some(std::path::absolute(path)?) } else { None };
    let source = Kept { id, path, zero, upright, opened: skeleton.clone() };
    Ok(Document { skeleton, clips, source: Some(Arc::new(source)), ..Document::default() })
}

/// A whole figure along any axis, and that axis.
fn find_biped(skeleton: &Skeleton) -> Option<(Biped, Vec3)> {
    let outline = Outline::new(skeleton, &[]);
    let along = |up| {
        Biped::find(&outline, up).ok().filter(|biped| biped.head.is_some() && biped.legs[0].end.is_some()).zip(Some(up))
    };
    [Vec3::Y, Vec3::Z, Vec3::NEG_Z, Vec3::X, Vec3::NEG_X, Vec3::NEG_Y].into_iter().find_map(along)
}

/// The format does not say which way is up, and its rest pose is wherever all channels are zero.
/// A biped's motion is turned to Y up, and its rest pose stood on the floor where the motion starts.
/// Returns that turn.
fn stand_up(joints: &mut [Joint], poses: &mut [Pose]) -> Result<Quat> {
    let mut skeleton = Skeleton::new(joints.to_vec())?;
    if find_biped(&skeleton).is_none() {
        // Some exporters lay every bone along one axis, and the first frame is the first real pose.
        skeleton.nodes().for_each(|node| joints[node.index()].rest = poses[0][node]);
        skeleton = Skeleton::new(joints.to_vec())?;
    }
    let Some((biped, rest_up)) = find_biped(&skeleton) else { return Ok(Quat::IDENTITY) };
    let models: Vec<_> =
        poses.iter().step_by(poses.len().div_ceil(SAMPLES)).map(|pose| skeleton.model_pose(pose)).collect();
    let ankles = biped.legs.map(|leg| leg.last());
    let rise = |model: &ModelPose| {
        model.position(biped.head.unwrap_or(biped.hips)) - model.position(ankles[0]).midpoint(model.position(ankles[1]))
    };
    // The motion's up is the rest pose's, unless the figure plainly stands along Y all the same.
    let is_z_up = rest_up == Vec3::Z && models.iter().map(rise).sum::<Vec3>().normalize_or_zero().y < 0.9;
    let upright = if is_z_up { Quat::from_rotation_arc(Vec3::Z, Vec3::Y) } else { Quat::IDENTITY };
    poses.iter_mut().for_each(|pose| skeleton.place(pose, Vec3::ZERO, upright, Vec3::ZERO));

    let lower = |model: &ModelPose| {
        ankles.map(|ankle| (upright * model.position(ankle)).y).into_iter().fold(f32::MAX, f32::min)
    };
    let mut heights: Vec<_> = models.iter().map(lower).collect();
    heights.sort_by(f32::total_cmp);
    let (mut rest, turn) = (skeleton.rest().clone(), Quat::from_rotation_arc(rest_up, Vec3::Y));
    let (hips, start) = (skeleton.rest_model().position(biped.hips), upright * models[0].position(biped.hips));
    let leg = (hips - skeleton.rest_model().position(ankles[0])).dot(rest_up);
    skeleton.place(
        &mut rest,
        hips,
        turn,
        start.with_y(heights[(heights.len() as f32 * BELOW_FLOOR) as usize] + leg) - hips,
    );
    skeleton.roots().iter().for_each(|&root: &JointId| joints[root.index()].rest = rest[root]);
    Ok(upright)
}
