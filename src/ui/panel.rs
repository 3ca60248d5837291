//! What a panel can do. Only the one that is shown is asked.

use std::path::PathBuf;

use egui::{Key, Painter, Pos2, Ui};
use glam::Vec3;

use super::context::Context;
use super::pointer::{self, Drag};
use super::purpose::Purpose;
use super::scene_view::SceneView;
use crate::editor::Editor;
use crate::skeleton::Pose;
use crate::view::{Guest, Options};

/// A tab of the right-hand column, with its own state, keys and use of the viewport. All but `show` is optional.
pub(super) trait Panel {
    /// Its controls.
    fn show(&mut self, ui: &mut Ui, cx: &mut Context);

    /// For a step of the guide: the way on, which stays in sight at the foot of the column.
    fn footer(&mut self, _ui: &mut Ui, _cx: &mut Context) {}

    /// When its tab is chosen.
    fn enter(&mut self, _cx: &mut Context) {}

    /// When another is.
    fn leave(&mut self, _cx: &mut Context) {}

    /// At the start of each frame.
    fn update(&mut self, _ui: &Ui, _cx: &mut Context) {}

    /// For the status line, while nothing plays or falls.
    fn mode(&self) -> &'static str {
        "Posing"
    }

    /// For the status line, in place of the usual hint.
    fn advice(&self, _editor: &Editor) -> Option<&'static str> {
        None
    }

    /// Whether it has a [`drawer`](Self::drawer).
    fn has_drawer(&self) -> bool {
        false
    }

    /// A wide area above the timeline.
    fn drawer(&mut self, _ui: &mut Ui, _cx: &mut Context) {}

    /// Whether it has a [`side`](Self::side).
    fn has_side(&self) -> bool {
        false
    }

    /// A wide area to the left of the viewport.
    fn side(&mut self, _ui: &mut Ui, _cx: &mut Context) {}

    /// Whether the timeline is shown with it.
    fn has_timeline(&self) -> bool {
        true
    }

    /// A key with no Ctrl or Alt has gone down. Returns whether it took it.
    fn key(&mut self, _cx: &mut Context, _key: Key) -> bool {
        false
    }

    /// Whether it steers by this key for as long as that is held, so that the key does nothing else.
    fn steers_by(&self, _key: Key) -> bool {
        false
    }

    /// How the model is drawn, given how the user wants it.
    fn options(&self, options: Options) -> Options {
        options
    }

    /// Figures to show in place of the editor's. There must be one at least.
    fn poses(&self, _editor: &Editor) -> Option<Vec<Pose>> {
        None
    }

    /// Other models to show beside the editor's.
    fn guests(&self, _editor: &Editor) -> Vec<Guest<'_>> {
        Vec::new()
    }

    /// Whether its guests are shown alone, without the editor's model.
    fn hides_model(&self) -> bool {
        false
    }

    /// Takes the path that it asked for.
    fn take_path(&mut self, _cx: &mut Context, _purpose: Purpose, _path: PathBuf) {}

    /// Files have been dropped on the window. Returns whether it took them.
    fn take_drop(&mut self, _cx: &mut Context, _paths: &[PathBuf]) -> bool {
        false
    }

    /// In model space: the direction in which those figures are set side by side. The camera stands back meanwhile.
    fn row(&self, _editor: &Editor) -> Option<Vec3> {
        None
    }

    /// Whether the selected joint has handles.
    fn has_gizmo(&self) -> bool {
        false
    }

    /// A drag starts in the viewport. With none it orbits the camera.
    fn press(&mut self, cx: &mut Context, scene: &SceneView, pointer: Pos2) -> Option<Drag> {
        pointer::press(cx, scene, pointer)
    }

    /// The pointer has moved in a [`Drag::Panel`].
    fn drag(&mut self, _cx: &mut Context, _scene: &SceneView, _pointer: Pos2) {}

    /// That drag is over.
    fn release(&mut self, _cx: &mut Context) {}

    /// A click in the viewport.
    fn click(&mut self, cx: &mut Context, scene: &SceneView, pointer: Pos2) {
        pointer::click(cx, scene, pointer);
    }

    /// Marks over the picture.
    fn draw(&self, _painter: &Painter, _cx: &Context, _scene: &SceneView) {}
}
