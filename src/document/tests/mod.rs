mod bodies;
mod dialects;
mod falls;
mod retargeting;
mod rigging;
mod root_motion;
mod springs;
mod walks;

use glam::Vec3;

use super::Document;
use crate::skeleton::Pose;
use crate::skin::Skinning;

/// Every vertex in `pose`, in model space.
pub(crate) fn vertices(document: &Document, pose: &Pose) -> Vec<Vec3> {
    let (skeleton, model) = (document.skeleton(), document.skeleton().model_pose(pose));
    document.parts.iter().flat_map(|part| part.deform(skeleton, pose, &model, Skinning::Linear).positions).collect()
}

pub(crate) fn furthest_apart(a: &[Vec3], b: &[Vec3]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
}
