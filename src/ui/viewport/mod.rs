//! The picture of the model: where the pointer's work goes, and what is drawn.

mod axes;
mod framing;
mod gizmo;
mod marks;

use egui::{Button, Event, PointerButton, Pos2, Response, Ui, UiBuilder};
use gizmo::{Gizmo, Grip, Handle};
use glam::{Vec2, Vec3};

use super::context::Context;
use super::panel::Panel;
use super::pointer::Drag;
use super::scene_view::SceneView;
use super::view_state::{COLOURINGS, SKINNINGS, ViewState};
use super::{theme, widgets};
use crate::editor::Command;
use crate::view::{Options, Scene};

/// For each point dragged, radians of orbit; for each point scrolled, the logarithm of the zoom.
const ORBIT_SPEED: f32 = 0.008;
const ZOOM_SPEED: f32 = 0.003;

#[derive(Debug, Clone, Copy)]
enum Gesture {
    Camera,
    Gizmo(Handle, Grip),
    Drag(Drag),
}

#[derive(Default)]
pub(super) struct Viewport {
    scene: Scene,
    gesture: Option<Gesture>,
    /// In model space: what the camera followed in the last frame.
    followed: Option<Vec3>,
}

fn scene_view<'a>(ui: &Ui, cx: &Context<'a>, panel: &dyn Panel, response: &Response) -> SceneView<'a> {
    let (document, rect) = (cx.editor.document(), response.rect);
    let poses = panel.poses(cx.editor).unwrap_or_else(|| cx.editor.poses());
    let moved = |event: &Event| if let Event::PointerMoved(to) = event { Some(*to) } else { None };
    SceneView {
        editor: cx.editor,
        document,
        rect,
        lens: cx.view.camera.lens(Vec2::new(rect.width(), rect.height())),
        options: panel
            .options(Options { shows_skeleton: cx.view.options.shows_skeleton && !cx.is_guided, ..cx.view.options }),
        model: document.skeleton().model_pose(&poses[0]),
        poses,
        hover: response.hover_pos(),
        pointer_path: ui.input(|input| input.events.iter().filter_map(moved).collect()),
        modifiers: ui.input(|input| input.modifiers),
    }
}

impl Viewport {
    pub fn handle_pointer(&mut self, ui: &Ui, cx: &mut Context, panel: &mut dyn Panel, response: &Response) {
        let zoom = ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y * ZOOM_SPEED).exp());
        if response.hovered() && zoom != 1.0 {
            let size = cx.editor.rest_bounds().size();
            cx.adjust(move |view| view.camera.zoom(zoom, size));
        }
        if let Some(pointer) = response.interact_pointer_pos() {
            let scene = &scene_view(ui, cx, panel, response);
            let gizmo = Gizmo::new(cx.editor, scene).filter(|_| panel.has_gizmo());
            let handle_at = |pointer| gizmo.as_ref().and_then(|gizmo| Some((gizmo, gizmo.pick(scene, pointer)?)));
            if let Some(origin) = ui.input(|input| input.pointer.press_origin()).filter(|_| response.drag_started()) {
                let is_for_model =
                    response.drag_started_by(PointerButton::Primary) && !scene.modifiers.shift && !scene.modifiers.alt;
                self.gesture = Some(match handle_at(origin) {
                    _ if !is_for_model => Gesture::Camera,
                    Some((gizmo, handle)) => Gesture::Gizmo(handle, gizmo.grip(scene, handle, origin)),
                    None => panel.press(cx, scene, origin).map_or(Gesture::Camera, Gesture::Drag),
                });
            }
            let moved = Vec2::new(response.drag_delta().x, response.drag_delta().y);
            match self.gesture.filter(|_| moved != Vec2::ZERO) {
                Some(Gesture::Camera) => move_camera(cx, scene, moved),
                Some(Gesture::Gizmo(handle, grip)) => gizmo
                    .iter()
                    .filter_map(|gizmo| gizmo.drag(scene, (handle, grip), pointer))
                    .for_each(|command| cx.run(command)),
                Some(Gesture::Drag(drag)) => continue_drag(cx, panel, scene, drag, pointer),
                None => {}
            }
            if response.clicked() && handle_at(pointer).is_none() {
                panel.click(cx, scene, pointer);
            }
        }
        match self.gesture.take_if(|_| !response.dragged()) {
            Some(Gesture::Drag(Drag::Body(_))) => cx.run(Command::Release),
            Some(Gesture::Drag(Drag::Panel)) => panel.release(cx),
            _ => {}
        }
    }

    /// `seconds` have passed since the last frame. Returns whether the camera is still moving.
    pub fn draw(
        &mut self,
        ui: &mut Ui,
        cx: &mut Context,
        panel: &dyn Panel,
        (response, seconds): (&Response, f32),
    ) -> bool {
        let (mut scene, mut camera, rect) = (scene_view(ui, cx, panel, response), cx.view.camera, response.rect);
        let guests = panel.guests(cx.editor);
        if let Some(is_selection) = cx.view.framing {
            let bounds =
                if panel.hides_model() { framing::around(&guests) } else { framing::bounds(cx, &scene, is_selection) };
            camera.frame(bounds, rect.aspect_ratio());
        }
        let is_free =
            cx.view.is_following && !panel.hides_model() && cx.editor.playground().is_none() && self.gesture.is_none();
        let followed = is_free.then(|| framing::followed(cx, &scene, &mut self.scene));
        let before = std::mem::replace(&mut self.followed, followed);
        let (row, size) = (panel.row(cx.editor), cx.editor.rest_bounds().size());
        let is_moving = followed.is_some_and(|to| camera.follow([before.unwrap_or(to), to], seconds))
            || row.is_some() != cx.view.camera_before_row.is_some();
        cx.adjust(move |view| {
            (view.camera, view.framing) = (camera, None);
            framing::watch_row(view, row, size);
        });
        scene.lens = camera.lens(scene.lens.size);

        let poses = if panel.hides_model() { &[] } else { &scene.poses[..] };
        let mut list = self.scene.draw(cx.editor, poses, &camera, scene.lens.size, &scene.options);
        self.scene.add_guests(&guests, &mut list);
        let painter = ui.painter_at(rect);
        cx.host.draw(&painter, rect, list);
        panel.draw(&painter, cx, &scene);
        if cx.editor.playground().is_none() && !cx.is_guided {
            marks::draw(&painter, cx, &scene);
            if let Some(gizmo) = Gizmo::new(cx.editor, &scene).filter(|_| panel.has_gizmo()) {
                let hot = match self.gesture {
                    Some(Gesture::Gizmo(handle, _)) => Some(handle),
                    Some(_) => None,
                    None => scene.hover.and_then(|pointer| gizmo.pick(&scene, pointer)),
                };
                gizmo.draw(&painter, &scene, hot);
            }
            switches(&mut ui.new_child(UiBuilder::new().max_rect(rect.shrink(8.0))), cx);
            axes::show(ui, cx, rect);
        }
        is_moving
    }
}

/// Orbits, or with Shift pans, by a drag of so many points.
fn move_camera(cx: &mut Context, scene: &SceneView, moved: Vec2) {
    let (is_panning, height) = (scene.modifiers.shift, scene.rect.height());
    cx.adjust(move |view| {
        view.is_following &= !is_panning;
        if is_panning { view.camera.pan(moved / height) } else { view.camera.orbit(moved * ORBIT_SPEED) }
    });
}

fn continue_drag(cx: &mut Context, panel: &mut dyn Panel, scene: &SceneView, drag: Drag, pointer: Pos2) {
    let command = match drag {
        Drag::Body(start) => scene.in_plane(pointer, start).map(Command::DragTo),
        Drag::Limb(joint, start) => scene.in_plane(pointer, start).map(|position| Command::Drag(joint, position)),
        Drag::Panel => return panel.drag(cx, scene, pointer),
    };
    command.into_iter().for_each(|command| cx.run(command));
}

fn switches(ui: &mut Ui, cx: &mut Context) {
    let row = |ui: &mut Ui, options: &mut Options| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (3.0, 7.0);
        for (is_on, label) in [
            (&mut options.shows_skeleton, "Skeleton"),
            (&mut options.shows_wireframe, "Wire"),
            (&mut options.shows_bodies, "Bodies"),
        ] {
            *is_on ^= ui.add(Button::selectable(*is_on, label)).clicked();
        }
        widgets::choice(ui, "Colouring", 60.0, &mut options.colouring, &COLOURINGS).on_hover_text("Colouring");
        widgets::choice(ui, "Skinning", 60.0, &mut options.skinning, &SKINNINGS).on_hover_text("Skinning");
    };
    let all = |ui: &mut Ui| {
        cx.bind(|view| &mut view.options, |options| row(ui, options));
        let mut switch = |field: fn(&mut ViewState) -> &mut bool, label: &str, tip: &str| {
            cx.bind(field, |is_on| *is_on ^= ui.add(Button::selectable(*is_on, label)).on_hover_text(tip).clicked());
        };
        switch(|view| &mut view.camera.is_orthographic, "Ortho", "Orthographic (5)");
        switch(|view| &mut view.is_following, "Follow", "The camera goes with the figure");
    };
    theme::card().show(ui, |ui| ui.horizontal(all));
}
