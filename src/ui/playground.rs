//! The panel and the pointer while a playground is open.

use egui::{PointerButton, Pos2, Response, Stroke, Ui};
use glam::{Vec2, Vec3};

use super::pointer::Drag;
use super::viewport::Sight;
use super::widgets::{buttons, heading, hint, row, segments, slider};
use super::{Workbench, theme};
use crate::editor::{Command, Play, Toy};
use crate::verlet::{Effort, Limb, PointId};

/// How near the pointer must be to a point, in the window's points.
const REACH: f32 = 14.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum Tool {
    #[default]
    Drag,
    Cut,
    Pin,
    Build,
}

impl Tool {
    pub fn advice(self) -> &'static str {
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
pub(super) struct Choices {
    pub tool: Tool,
    /// The point that the next is joined to.
    pub last: Option<PointId>,
    /// The swipe so far.
    swipe: Vec<Pos2>,
}

impl Workbench {
    pub(super) fn play(&mut self, action: Play) -> bool {
        self.run(Command::Toy(action))
    }

    pub(super) fn open_playground(&mut self, toy: Option<Toy>) {
        self.run(Command::Ragdoll(false));
        self.play(Play::Open(toy));
        (self.toys, self.view.is_following, self.message) = (Choices::default(), false, None);
        (self.view.camera.yaw, self.view.camera.pitch) = (0.3, 0.17);
        self.view.frame(false);
    }

    pub(super) fn playground_panel(&mut self, ui: &mut Ui) {
        let Some(playground) = self.editor.playground() else { return };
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
            Some(0) => _ = self.play(Play::Pause(!is_paused)),
            Some(pressed) => self.open_playground((pressed == 1).then_some(toy)),
            None => {}
        }
        heading(ui, "Pointer");
        let (tools, before) =
            ([(Tool::Drag, "Drag"), (Tool::Cut, "Cut"), (Tool::Pin, "Pin"), (Tool::Build, "Build")], self.toys.tool);
        // Nothing can be built while it falls.
        if segments(ui, &mut self.toys.tool, &tools) && [before, self.toys.tool].contains(&Tool::Build) {
            self.toys.last = None;
            self.play(Play::Pause(self.toys.tool == Tool::Build));
        }
        hint(ui, self.toys.tool.advice());
        if has_cloth {
            heading(ui, "Air");
            let mut speed = wind.length();
            if slider(ui, ("Wind", theme::TEXT), &mut speed, 0.0..=8.0, "") {
                self.play(Play::Wind(wind.normalize_or(Vec3::NEG_Z) * speed));
            }
        }
        if has_puppets {
            heading(ui, "Muscles");
            for (limb, label) in Limb::ALL.into_iter().zip(["Left arm", "Right arm", "Left leg", "Right leg"]) {
                let choices = [(Effort::Flex, "Flex"), (Effort::Extend, "Extend"), (Effort::Relax, "Relax")];
                if row(ui, label, theme::TEXT, |ui| segments(ui, &mut efforts[limb as usize], &choices)) {
                    self.play(Play::Work(limb, efforts[limb as usize]));
                }
            }
            if buttons(ui, &[("Add a puppet", "Throws another in", true)]).is_some() {
                self.play(Play::AddPuppet);
            }
        }
    }

    /// Where a point is in model space.
    fn toy_place(&self, point: PointId) -> Option<Vec3> {
        Some(self.editor.playground_to_model().transform_point3(self.editor.playground()?.web.position(point)))
    }

    /// Of those under the pointer, the one in front.
    fn point_at(&self, sight: &Sight, pointer: Pos2) -> Option<PointId> {
        let (web, metre) = (&self.editor.playground()?.web, self.editor.playground_to_model().matrix3.x_axis.x);
        let cost = |point| {
            let place = self.toy_place(point)?;
            let away = sight.project(place)?.distance(pointer) - web.radius(point) * metre / sight.lens.scale_at(place);
            let favour = if web.is_pinned(point) { REACH } else { 0.0 };
            (away < REACH).then(|| (away - favour + 40.0 * place.distance(sight.lens.eye) / metre, point))
        };
        web.points().filter_map(cost).min_by(|a, b| a.0.total_cmp(&b.0)).map(|found| found.1)
    }

    /// Returns the drag that the press at `pointer` starts, if the playground takes it.
    pub(super) fn start_toy_drag(&mut self, sight: &Sight, pointer: Pos2) -> Option<Drag> {
        if self.toys.tool == Tool::Cut {
            self.toys.swipe = vec![pointer];
            return Some(Drag::Swipe);
        }
        let point = self.point_at(sight, pointer)?;
        self.play(Play::Grab(point));
        self.toy_place(point).map(Drag::Point)
    }

    /// Cuts along the pointer's whole way since the last frame.
    pub(super) fn swipe(&mut self, ui: &Ui, sight: &Sight) {
        let to_toys = self.editor.playground_to_model().inverse();
        let under =
            |pointer| to_toys.transform_point3(sight.lens.ray(sight.within(pointer)).at(self.view.camera.distance));
        let moved = |event: &egui::Event| if let egui::Event::PointerMoved(to) = event { Some(*to) } else { None };
        let start = self.toys.swipe.len().saturating_sub(1);
        self.toys.swipe.extend(ui.input(|input| input.events.iter().filter_map(moved).collect::<Vec<_>>()));
        let way: Vec<_> = self.toys.swipe[start..].iter().copied().map(under).collect();
        for pair in way.windows(2) {
            self.play(Play::Cut { eye: to_toys.transform_point3(sight.lens.eye), from: pair[0], to: pair[1] });
        }
    }

    pub(super) fn click_toy(&mut self, sight: &Sight, response: &Response, pointer: Pos2) {
        let (point, last) = (self.point_at(sight, pointer), self.toys.last);
        let is_pinning = self.toys.tool == Tool::Pin || response.ctx.input(|input| input.modifiers.command);
        match point {
            _ if !response.clicked_by(PointerButton::Primary) => {}
            Some(point) if is_pinning => {
                self.play(Play::Pin(point, self.editor.playground().is_some_and(|toys| !toys.web.is_pinned(point))));
            }
            _ if self.toys.tool != Tool::Build => {}
            Some(point) => {
                last.filter(|&last| last != point).into_iter().for_each(|last| _ = self.play(Play::Join(last, point)));
                self.toys.last = Some(point).filter(|_| last != Some(point));
            }
            None => {
                // In the upright plane that faces the camera.
                let (to_model, forward) = (self.editor.playground_to_model(), sight.lens.forward());
                let through = last.and_then(|last| self.toy_place(last)).unwrap_or(to_model.translation.into());
                let normal = if Vec2::new(forward.x, forward.z).length() > 0.5 { forward.with_y(0.0) } else { forward };
                let place = sight.lens.ray(sight.within(pointer)).hit_plane(through, normal);
                if place
                    .is_some_and(|place| self.play(Play::AddPoint(to_model.inverse().transform_point3(place), last)))
                {
                    self.toys.last = self.editor.playground().and_then(|toys| toys.web.points().last());
                }
            }
        }
    }

    pub(super) fn draw_toy_marks(&self, painter: &egui::Painter, sight: &Sight, pointer: Option<Pos2>) {
        if matches!(self.view.drag, Some(Drag::Swipe)) {
            painter.line(self.toys.swipe.clone(), Stroke::new(1.5, theme::ACCENT));
        }
        let held = self.editor.playground().and_then(|playground| playground.web.grabbed()).or(self.toys.last);
        if let Some(at) = held.and_then(|point| sight.project(self.toy_place(point)?)) {
            painter.circle_stroke(at, 8.0, Stroke::new(2.0, theme::ACCENT));
            pointer
                .into_iter()
                .for_each(|pointer| _ = painter.line_segment([at, pointer], Stroke::new(1.0, theme::ACCENT)));
        }
    }
}
