//! Biovision motion capture files.

mod parse;
mod write;

use std::path::PathBuf;
use std::sync::Arc;

use glam::{Quat, Vec3};
pub(super) use write::encode;

use super::file::Location;
use crate::body::BodyPlan;
use crate::clip::{Clip, Origin};
use crate::document::Document;
use crate::error::Result;
use crate::platform::disk;
use crate::rigging::{is_standing, t_pose};
use crate::skeleton::{Joint, ModelPose, Pose, Skeleton};

/// This share of the frames may have a foot below the floor, as noise or a calibration pose.
const BELOW_FLOOR: f32 = 0.05;
/// The frames that are looked at to find the way up and the floor.
const SAMPLES: usize = 200;

/// What is needed to write the opened file's own skeleton again.
#[derive(serde::Serialize, serde::Deserialize)]
pub(super) struct Kept {
    id: u64,
    path: Option<PathBuf>,
    /// The file's offsets, with every channel at zero.
    zero: Skeleton,
    /// What the motion was turned by, to stand along Y.
    upright: Quat,
    #[serde(with = "crate::platform::sharing")]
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
    let path = if let Location::Disk(path, _) = location { Some(disk::absolute(path)?) } else { None };
    let source = Kept { id, path, zero, upright, opened: skeleton.clone() };
    Ok(Document { skeleton, clips, source: Some(Arc::new(source)), ..Document::default() })
}

/// Its plan, if it is a whole person along any axis.
fn find_person(joints: &[Joint]) -> Result<(Skeleton, Option<BodyPlan>)> {
    let document = Document::new(Skeleton::new(joints.to_vec())?, Vec::new())?;
    let plan = document
        .body_plan()
        .ok()
        .filter(|plan| plan.legs.len() == 2 && plan.head.is_some() && plan.legs[0].end.is_some());
    Ok((Arc::unwrap_or_clone(document.skeleton), plan))
}

/// The format does not say which way is up, and its rest pose is wherever all channels are zero.
/// A person's motion is turned to Y up, and its rest pose stood on the floor where the motion starts.
/// Returns that rotation.
fn stand_up(joints: &mut [Joint], poses: &mut [Pose]) -> Result<Quat> {
    let samples: Vec<_> = poses.iter().step_by(poses.len().div_ceil(SAMPLES)).cloned().collect();
    let (mut skeleton, mut plan) = find_person(joints)?;
    let is_a_pose = plan.as_ref().is_some_and(is_standing);
    if !is_a_pose {
        // Some exporters lay every bone along one axis. The first frame is then the first real pose.
        skeleton.nodes().for_each(|node| joints[node.index()].rest = poses[0][node]);
        (skeleton, plan) = find_person(joints)?;
    }
    let Some(plan) = plan else { return Ok(Quat::IDENTITY) };
    let (models, rest_up): (Vec<_>, _) = (samples.iter().map(|pose| skeleton.model_pose(pose)).collect(), plan.up);
    let mut rest = if is_a_pose || is_standing(&plan) || rest_up != Vec3::Y {
        plan.reference.clone()
    } else {
        t_pose(&skeleton, &plan, &samples)
    };
    let ankles = [0, 1].map(|side| plan.legs[side].last());
    let rise = |model: &ModelPose| {
        model.position(plan.head.unwrap_or(plan.hips())) - model.position(ankles[0]).midpoint(model.position(ankles[1]))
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
    let standing = skeleton.model_pose(&rest);
    let (hips, start) = (standing.position(plan.hips()), upright * models[0].position(plan.hips()));
    let height = heights[(heights.len() as f32 * BELOW_FLOOR) as usize] + hips.y - standing.position(ankles[0]).y;
    skeleton.place(&mut rest, hips, Quat::IDENTITY, start.with_y(height) - hips);
    skeleton.nodes().for_each(|node| joints[node.index()].rest = rest[node]);
    Ok(upright)
}
