//! The picture of the model, the camera's moves, and what is drawn on top.

use std::any::Any;
use std::sync::Arc;

use egui::{Button, Color32, ComboBox, Pos2, Rect, Sense, Stroke, Ui, UiBuilder, WidgetInfo, WidgetType, vec2};
use glam::{Vec2, Vec3};

use super::pointer::Drag;
use super::rig_panel::Tool;
use super::{Tab, Workbench, theme};
use crate::editor::{Editor, FRAME};
use crate::math::Bounds;
use crate::skeleton::{ModelPose, Pose};
use crate::skin::Skinning;
use crate::view::{Camera, Colouring, DrawList, Lens, Options, Scene};

pub(super) const SKINNINGS: [(Skinning, &str); 3] =
    [(Skinning::Linear, "Linear"), (Skinning::DualQuaternion, "Dual quaternion"), (Skinning::Rigid, "Rigid")];
pub(super) const COLOURINGS: [(Colouring, &str); 3] =
    [(Colouring::Materials, "Materials"), (Colouring::Joints, "Faces by joint"), (Colouring::Weights, "Weights")];

pub(super) struct View {
    pub camera: Camera,
    pub options: Options,
    scene: Scene,
    /// A request to frame the selection (true) or everything, met once the viewport's shape is known.
    framing: Option<bool>,
    /// Whether the camera drifts after a figure that moves off. Panning stops it.
    pub is_following: bool,
    pub drag: Option<Drag>,
    /// The clicked part and vertex.
    pub vertex: Option<(usize, usize)>,
}

/// The viewport in this frame.
pub(super) struct Sight {
    pub rect: Rect,
    pub lens: Lens,
    pub poses: Vec<Pose>,
    /// Of the first figure.
    pub model: ModelPose,
}

impl Sight {
    pub fn project(&self, place: Vec3) -> Option<Pos2> {
        self.lens.project(place).map(|point| self.rect.min + vec2(point.x, point.y))
    }

    /// From the window's points to the picture's.
    pub fn within(&self, point: Pos2) -> Vec2 {
        Vec2::new(point.x - self.rect.left(), point.y - self.rect.top())
    }
}

impl View {
    pub fn new(editor: &Editor) -> Self {
        let camera = match editor.rest_bounds() {
            // A stick figure is drawn from the front.
            bounds if bounds.is_empty() => Camera { target: Vec3::Y * 0.9, distance: 4.0, yaw: 0.0, pitch: 0.1 },
            bounds => {
                Camera::facing(bounds, editor.anatomy().map_or(Vec3::Z, |anatomy| anatomy.plan.facing * glam::Vec3::Z))
            }
        };
        let framing = (!editor.rest_bounds().is_empty()).then_some(false);
        Self {
            camera,
            options: Options::default(),
            scene: Scene::default(),
            framing,
            is_following: false,
            drag: None,
            vertex: None,
        }
    }

    pub fn frame(&mut self, is_selection: bool) {
        self.framing = Some(is_selection);
        self.is_following &= !is_selection;
    }
}

impl Workbench {
    /// Returns whether the camera is still moving.
    pub(super) fn viewport(
        &mut self,
        ui: &mut Ui,
        seconds: f32,
        paint: impl FnOnce(DrawList) -> Option<Arc<dyn Any + Send + Sync>>,
    ) -> bool {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, "Viewport"));
        self.handle_pointer(ui, &response, &self.sight(rect));
        let mut sight = self.sight(rect);
        let is_moving = self.move_camera(&sight, seconds);
        sight.lens = self.view.camera.lens(sight.lens.size);

        let mut options = self.view.options;
        if self.tab == Tab::Rig {
            (options.shows_skeleton, options.shows_drapes) = (true, false);
            options.colouring = if self.rig.tool == Tool::Paint { Colouring::Weights } else { options.colouring };
        }
        let list = self.view.scene.draw(&self.editor, &sight.poses, &self.view.camera, sight.lens.size, &options);
        if let Some(callback) = paint(list) {
            ui.painter().add(egui::PaintCallback { rect, callback });
        }
        if self.editor.playground().is_some() {
            self.draw_toy_marks(&ui.painter_at(rect), &sight, response.hover_pos());
        } else {
            self.draw_marks(ui, &sight, response.hover_pos());
            self.view_switches(&mut ui.new_child(UiBuilder::new().max_rect(rect.shrink(8.0))));
        }
        is_moving
    }

    /// Whether joints are being placed, which is done on the mesh at rest.
    pub(super) fn is_placing_joints(&self) -> bool {
        self.tab == Tab::Rig
            && self.editor.playground().is_none()
            && self.rig.tool != Tool::Paint
            && self.editor.session().is_none()
    }

    fn sight(&self, rect: Rect) -> Sight {
        let skeleton = self.editor.document().skeleton();
        let poses = if self.is_placing_joints() { vec![skeleton.rest().clone()] } else { self.editor.poses() };
        Sight {
            rect,
            lens: self.view.camera.lens(Vec2::new(rect.width(), rect.height())),
            model: skeleton.model_pose(&poses[0]),
            poses,
        }
    }

    fn move_camera(&mut self, sight: &Sight, seconds: f32) -> bool {
        let vertex = self.vertex_place(sight).filter(|_| self.problems.is_shown);
        let (document, size, view) = (self.editor.document(), self.editor.rest_bounds().size(), &mut self.view);
        if let Some(is_selection) = view.framing.take() {
            let bounds: Bounds = match self.editor.selected().filter(|_| is_selection) {
                _ if let Some(playground) = self.editor.playground() => playground
                    .toy
                    .bounds()
                    .corners()
                    .map(|corner| self.editor.playground_to_model().transform_point3(corner))
                    .into_iter()
                    .collect(),
                Some(joint) => {
                    let (place, reach) = (
                        vertex.unwrap_or(sight.model.position(joint)),
                        document.skeleton().bone(joint).length().max(0.1 * size),
                    );
                    Bounds { min: place - reach, max: place + reach }
                }
                None => {
                    let stage = self.editor.stage();
                    let figures = sight
                        .poses
                        .iter()
                        .map(|pose| document.bounds(pose))
                        .filter(|b| !b.is_empty())
                        .flat_map(|b| [b.min, b.max]);
                    figures
                        .chain(
                            stage
                                .blocks
                                .iter()
                                .flat_map(|block| [block.centre - block.half, block.centre + block.half]),
                        )
                        .collect()
                }
            };
            view.camera.frame(bounds, sight.rect.aspect_ratio());
        }
        view.is_following && self.editor.playground().is_none() && view.drag.is_none() && {
            // In a game it watches both players.
            let watched = &sight.poses
                [..if self.editor.walkers().is_some_and(|(walkers, _)| walkers.score().is_some()) { 2 } else { 1 }];
            let centre = watched.iter().map(|pose| view.scene.bounds(document, pose).centre()).sum::<Vec3>()
                / watched.len() as f32;
            view.camera.follow(centre, seconds)
        }
    }

    fn draw_marks(&self, ui: &Ui, sight: &Sight, pointer: Option<Pos2>) {
        let (painter, outline) = (ui.painter_at(sight.rect), Stroke::new(1.5, Color32::BLACK));
        if let Some(session) = self.editor.session() {
            for pin in session.pins().filter_map(|pin| sight.project(pin)) {
                painter.circle(pin, 6.0, theme::ALARM, outline);
            }
            if let Some([Some(held), Some(wanted)]) = session.grab().map(|ends| ends.map(|end| sight.project(end))) {
                painter.line_segment([held, wanted], Stroke::new(2.0, theme::PHYSICS));
                painter.circle(held, 5.0, theme::PHYSICS, outline);
            }
        }
        for pin in self.editor.pins().filter_map(|pin| sight.project(pin.1)).filter(|_| self.editor.session().is_none())
        {
            painter.circle_stroke(pin, 8.0, Stroke::new(2.5, theme::ALARM));
        }
        self.draw_trail(&painter, sight);
        self.draw_walk_marks(&painter, sight);
        if let Some(pointer) = pointer.filter(|_| self.tab == Tab::Rig && self.rig.tool == Tool::Paint) {
            painter.circle_stroke(pointer, self.rig.radius, Stroke::new(1.5, Color32::WHITE));
        }
        if let Some(gizmo) = self.gizmo(sight) {
            let dragged = self.view.drag.and_then(Drag::handle);
            gizmo.draw(
                &painter,
                sight,
                dragged.or(pointer.filter(|_| self.view.drag.is_none()).and_then(|pointer| gizmo.pick(sight, pointer))),
            );
        }
        if let Some(vertex) = self.vertex_place(sight).and_then(|place| sight.project(place)) {
            painter.circle(vertex, 3.0, Color32::WHITE, outline);
        }
    }

    /// Where the chosen vertex is.
    fn vertex_place(&self, sight: &Sight) -> Option<Vec3> {
        let (part, vertex) = self.view.vertex.filter(|_| self.tab == Tab::Pose)?;
        let part = self.editor.document().parts().get(part)?;
        let position = *part.mesh.positions.get(vertex)?;
        Some(part.blend(&part.palette(&sight.model), vertex).transform_point3(position))
    }

    /// The selected joint's way through the clip, with a dot for each frame.
    fn draw_trail(&self, painter: &egui::Painter, sight: &Sight) {
        /// Frames on either side of this one.
        const REACH: f32 = 90.0;
        let Some((joint, clip)) = self
            .editor
            .selected()
            .zip(self.editor.clip())
            .filter(|_| self.animate.shows_trail && self.editor.session().is_none())
        else {
            return;
        };
        let (skeleton, now) = (self.editor.document().skeleton(), self.editor.clock().time / FRAME);
        let frames = (now - REACH).max(0.0) as usize..=(now + REACH).min(clip.seconds() / FRAME).ceil() as usize;
        let seen =
            |frame| sight.project(skeleton.model_pose(&clip.pose_at(skeleton, frame as f32 * FRAME)).position(joint));
        let points: Vec<_> = frames.filter_map(seen).collect();
        painter.line(points.clone(), Stroke::new(1.5, theme::ACCENT.gamma_multiply(0.7)));
        for point in points {
            painter.circle_filled(point, 2.2, theme::ACCENT);
        }
    }

    fn view_switches(&mut self, ui: &mut Ui) {
        fn choice<T: PartialEq + Copy>(ui: &mut Ui, name: &str, value: &mut T, choices: &[(T, &str)]) {
            let current = choices.iter().find(|choice| choice.0 == *value).map_or("", |choice| choice.1);
            let list = |ui: &mut Ui| {
                choices.iter().for_each(|&(choice, label)| drop(ui.selectable_value(value, choice, label)))
            };
            let response = ComboBox::from_id_salt(name).width(60.0).selected_text(current).show_ui(ui, list).response;
            response.on_hover_text(name).widget_info(|| WidgetInfo::labeled(WidgetType::ComboBox, true, name));
        }
        let options = &mut self.view.options;
        theme::card().show(ui, |ui| {
            ui.horizontal(|ui| {
                (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (3.0, 7.0);
                for (is_on, label) in [
                    (&mut options.shows_skeleton, "Skeleton"),
                    (&mut options.shows_wireframe, "Wire"),
                    (&mut options.shows_bodies, "Bodies"),
                ] {
                    *is_on ^= ui.add(Button::selectable(*is_on, label)).clicked();
                }
                choice(ui, "Colouring", &mut options.colouring, &COLOURINGS);
                choice(ui, "Skinning", &mut options.skinning, &SKINNINGS);
            });
        });
    }
}
