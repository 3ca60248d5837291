//! What the camera should look at.

use glam::Vec3;

use crate::math::Bounds;
use crate::ui::context::Context;
use crate::ui::scene_view::SceneView;
use crate::ui::view_state::ViewState;
use crate::view::{Camera, Guest, Scene};

/// A framed joint has this share of the model's size round it at least.
const MIN_MARGIN: f32 = 0.1;
/// A row of figures is seen from this many times the model's size at least.
const ROW_DISTANCE: f32 = 8.5;

/// Stands back when a `row` of figures of this `size` appears, and comes in again when it goes.
pub(super) fn watch_row(view: &mut ViewState, row: Option<Vec3>, size: f32) {
    let camera = &mut view.camera;
    match (row, view.camera_before_row) {
        (Some(row), None) => {
            (view.camera_before_row, view.is_following) = (Some(*camera), true);
            camera.distance = camera.distance.max(ROW_DISTANCE * size);
            camera.face_row(row);
        }
        (None, Some(before)) => {
            (*camera, view.camera_before_row) = (Camera { is_orthographic: camera.is_orthographic, ..before }, None);
        }
        _ => {}
    }
}

/// Round the selection, or round everything.
pub(super) fn bounds(cx: &Context, scene: &SceneView, is_selection: bool) -> Bounds {
    if let Some(playground) = cx.editor.playground() {
        let to_model = cx.editor.playground_to_model();
        return playground.toy.bounds().corners().into_iter().map(|corner| to_model.transform_point3(corner)).collect();
    }
    if let Some(joint) = cx.editor.selected().filter(|_| is_selection) {
        let vertex = cx.view.vertex.filter(|_| cx.view.shows_problems).and_then(|vertex| scene.vertex_position(vertex));
        let centre = vertex.unwrap_or(scene.model.position(joint));
        let margin = scene.document.skeleton().bone(joint).length().max(MIN_MARGIN * cx.editor.rest_bounds().size());
        return Bounds { min: centre - margin, max: centre + margin };
    }
    let figures = scene.poses.iter().map(|pose| scene.document.bounds(pose)).filter(|bounds| !bounds.is_empty());
    let blocks =
        cx.editor.stage().blocks.into_iter().flat_map(|block| [block.centre - block.half, block.centre + block.half]);
    figures.flat_map(|bounds| [bounds.min, bounds.max]).chain(blocks).collect()
}

/// The middle of the first figure, or in a game of both players.
pub(super) fn followed(cx: &Context, scene: &SceneView, meshes: &mut Scene) -> Vec3 {
    let is_game = cx.editor.walkers().is_some_and(|(walkers, _)| walkers.tag.is_some());
    let watched = &scene.poses[..scene.poses.len().min(1 + usize::from(is_game))];
    watched.iter().map(|pose| meshes.bounds(scene.document, pose).centre()).sum::<Vec3>() / watched.len() as f32
}

pub(super) fn around(guests: &[Guest]) -> Bounds {
    guests
        .iter()
        .flat_map(|guest| {
            guest.document.bounds(&guest.pose).corners().map(|corner| guest.placement.transform_point3(corner))
        })
        .collect()
}
