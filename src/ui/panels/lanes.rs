//! Showing several figures side by side.

use glam::{Quat, Vec3};

use crate::editor::Editor;
use crate::skeleton::Pose;

/// In model space: where lane `at` is, `across` the first and on alternate sides of it. Lanes are `width` figure lengths apart.
pub(super) fn offset(editor: &Editor, at: usize, (across, width): (Vec3, f32)) -> Vec3 {
    let lane = at.div_ceil(2) as f32 * if at.is_multiple_of(2) { -1.0 } else { 1.0 };
    across * lane * width * editor.ragdoll_bodies().map_or(1.0, |ragdoll| ragdoll.size)
}

/// Puts each pose in its lane. There are none if there is no pose.
pub(super) fn spread(editor: &Editor, poses: impl Iterator<Item = Pose>, lanes: (Vec3, f32)) -> Option<Vec<Pose>> {
    let shift = |(at, mut pose): (usize, Pose)| {
        editor.document().skeleton().place(&mut pose, Vec3::ZERO, Quat::IDENTITY, offset(editor, at, lanes));
        pose
    };
    Some(poses.enumerate().map(shift).collect::<Vec<_>>()).filter(|poses| !poses.is_empty())
}
