//! The panel and the pointer while a playground is open.

use egui::{Key, Painter, Pos2, Stroke, Ui};
use glam::Vec3;

use crate::editor::{Command, Editor, Play, Toy};
use crate::ui::context::Context;
use crate::ui::panel::Panel;
use crate::ui::pointer::Drag;
use crate::ui::scene_view::SceneView;
use crate::ui::widgets::{buttons, heading, hint, row, segments, slider};
use crate::ui::{actions, theme};
use crate::verlet::{Effort, Limb, PointId};

/// How near the pointer must be to a point, in the window's points.
const REACH: f32 = 14.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
enum Tool {
    #[default]
    Drag,
    Cut,
    Pin,
    Build,
}

impl Tool {
    fn advice(self) -> &'static str {
        match self {
            Self::Drag => "Drag a point to pull it, and let go to fling it.",
            Self::Cut => "Swipe across rope or cloth to cut it.",
            Self::Pin => "Click a point to pin it, or to free it.",
            Self::Build => {
                "Click to add a point, or click an old one. Each is joined to the last; Escape starts afresh."
            }
        }
    }
}

#[derive(Default)]
pub(super) struct PlaygroundPanel {
    tool: Tool,
    /// The point that the next is joined to.
    last: Option<PointId>,
    /// The swipe so far.
    swipe: Vec<Pos2>,
    /// Where the dragged point was.
    held: Option<Vec3>,
    /// How many points there were when one was asked for.
    count_before_adding: Option<usize>,
}

fn play(cx: &mut Context, action: Play) {
    cx.run(Command::Toy(action));
}

impl Panel for PlaygroundPanel {
    fn show(&mut self, ui: &mut Ui, cx: &mut Context) {
        let Some(playground) = cx.editor.playground() else { return };
        let (toy, is_paused, mut efforts, wind) =
            (playground.toy, playground.is_paused, playground.efforts, playground.web.wind);
        let (has_cloth, has_puppets) = (matches!(toy, Toy::Curtain | Toy::Sheet), !playground.puppets.is_empty());
        ui.heading(Toy::ALL[toy as usize].1);
        let entries = [
            (if is_paused { "Resume" } else { "Hold" }, "Stops time (Space)", true),
            ("Restart", "Sets the scene up again", true),
            ("Leave", "Back to the model", true),
        ];
        match buttons(ui, &entries) {
            Some(0) => play(cx, Play::Pause(!is_paused)),
            Some(pressed) => actions::open_playground(cx, (pressed == 1).then_some(toy)),
            None => {}
        }
        heading(ui, "Pointer");
        let (tools, before) =
            ([(Tool::Drag, "Drag"), (Tool::Cut, "Cut"), (Tool::Pin, "Pin"), (Tool::Build, "Build")], self.tool);
        // Nothing can be built while it falls.
        if segments(ui, &mut self.tool, &tools) && [before, self.tool].contains(&Tool::Build) {
            self.last = None;
            play(cx, Play::Pause(self.tool == Tool::Build));
        }
        hint(ui, self.tool.advice());
        if has_cloth {
            heading(ui, "Air");
            let mut speed = wind.length();
            if slider(ui, ("Wind", theme::TEXT), &mut speed, 0.0..=8.0, "") {
                play(cx, Play::Wind(wind.normalize_or(Vec3::NEG_Z) * speed));
            }
        }
        if has_puppets {
            heading(ui, "Muscles");
            for (limb, label) in Limb::ALL.into_iter().zip(["Left arm", "Right arm", "Left leg", "Right leg"]) {
                let choices = [(Effort::Flex, "Flex"), (Effort::Extend, "Extend"), (Effort::Relax, "Relax")];
                if row(ui, label, theme::TEXT, |ui| segments(ui, &mut efforts[limb as usize], &choices)) {
                    play(cx, Play::Work(limb, efforts[limb as usize]));
                }
            }
            if buttons(ui, &[("Add a puppet", "Throws another in", true)]).is_some() {
                play(cx, Play::AddPuppet);
            }
        }
    }

    fn advice(&self, _: &Editor) -> Option<&'static str> {
        Some(self.tool.advice())
    }

    fn update(&mut self, _: &Ui, cx: &mut Context) {
        if let Some((count, playground)) = self.count_before_adding.take().zip(cx.editor.playground()) {
            self.last = playground.web.points().skip(count).last().or(self.last);
        }
    }

    fn key(&mut self, cx: &mut Context, key: Key) -> bool {
        match key {
            Key::Space => play(cx, Play::Pause(cx.editor.playground().is_some_and(|toys| !toys.is_paused))),
            Key::Escape => self.last = None,
            _ => return false,
        }
        true
    }

    fn press(&mut self, cx: &mut Context, scene: &SceneView, pointer: Pos2) -> Option<Drag> {
        if self.tool == Tool::Cut {
            self.swipe = vec![pointer];
        } else {
            let point = point_at(cx, scene, pointer)?;
            play(cx, Play::Grab(point));
            self.held = point_position(cx, point);
        }
        Some(Drag::Panel)
    }

    fn drag(&mut self, cx: &mut Context, scene: &SceneView, pointer: Pos2) {
        let to_toys = cx.editor.playground_to_model().inverse();
        if let Some(position) = self.held.and_then(|start| scene.in_plane(pointer, start)) {
            play(cx, Play::DragTo(to_toys.transform_point3(position)));
        }
        // A swipe cuts along the pointer's whole path since the last frame.
        let Some(start) = self.swipe.len().checked_sub(1) else { return };
        self.swipe.extend(&scene.pointer_path);
        let distance = cx.view.camera.distance;
        for pair in self.swipe[start..].windows(2) {
            let [from, to] = [pair[0], pair[1]].map(|point| to_toys.transform_point3(scene.ray(point).at(distance)));
            play(cx, Play::Cut { eye: to_toys.transform_point3(scene.lens.eye), from, to });
        }
    }

    fn release(&mut self, cx: &mut Context) {
        self.swipe.clear();
        if self.held.take().is_some() {
            play(cx, Play::Release);
        }
    }

    fn click(&mut self, cx: &mut Context, scene: &SceneView, pointer: Pos2) {
        let (Some(playground), last) = (cx.editor.playground(), self.last) else { return };
        match point_at(cx, scene, pointer) {
            Some(point) if self.tool == Tool::Pin || scene.modifiers.command => {
                play(cx, Play::Pin(point, !playground.web.is_pinned(point)))
            }
            _ if self.tool != Tool::Build => {}
            Some(point) => {
                last.filter(|&last| last != point).into_iter().for_each(|last| play(cx, Play::Join(last, point)));
                self.last = Some(point).filter(|_| last != Some(point));
            }
            None => {
                let to_model = cx.editor.playground_to_model();
                let through = last.and_then(|last| point_position(cx, last)).unwrap_or(to_model.translation.into());
                if let Some(position) = scene.in_upright_plane(pointer, through) {
                    play(cx, Play::AddPoint(to_model.inverse().transform_point3(position), last));
                    self.count_before_adding = Some(playground.web.points().count());
                }
            }
        }
    }

    fn draw(&self, painter: &Painter, cx: &Context, scene: &SceneView) {
        painter.line(self.swipe.clone(), Stroke::new(1.5, theme::ACCENT));
        let held = cx.editor.playground().and_then(|playground| playground.web.grabbed()).or(self.last);
        if let Some(at) = held.and_then(|point| scene.project(point_position(cx, point)?)) {
            painter.circle_stroke(at, 8.0, Stroke::new(2.0, theme::ACCENT));
            if let Some(pointer) = scene.hover {
                painter.line_segment([at, pointer], Stroke::new(1.0, theme::ACCENT));
            }
        }
    }
}

/// Where a point is in model space.
fn point_position(cx: &Context, point: PointId) -> Option<Vec3> {
    Some(cx.editor.playground_to_model().transform_point3(cx.editor.playground()?.web.position(point)))
}

/// Of those under the pointer, the one in front.
fn point_at(cx: &Context, scene: &SceneView, pointer: Pos2) -> Option<PointId> {
    /// A metre further from the eye counts as this many points further from the pointer.
    const DEPTH_COST: f32 = 40.0;
    let (web, metre) = (&cx.editor.playground()?.web, cx.editor.playground_to_model().matrix3.x_axis.x);
    let cost = |point| {
        let position = point_position(cx, point)?;
        let away =
            scene.project(position)?.distance(pointer) - web.radius(point) * metre / scene.lens.scale_at(position);
        let favour = if web.is_pinned(point) { REACH } else { 0.0 };
        (away < REACH).then(|| (away - favour + DEPTH_COST * position.distance(scene.lens.eye) / metre, point))
    };
    web.points().filter_map(cost).min_by(|a, b| a.0.total_cmp(&b.0)).map(|found| found.1)
}
