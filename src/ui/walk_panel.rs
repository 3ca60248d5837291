//! Walking: steering it, its manner, its limbs, and baking it.

use egui::{Align2, Button, CollapsingHeader, Color32, ComboBox, FontId, Key, Painter, Pos2, RichText, Stroke, Ui};
use glam::Vec3;

use super::status::sentence;
use super::viewport::Sight;
use super::widgets::{buttons, heading, hint, number, row, slider};
use super::{Tab, Workbench, theme};
use crate::bake::Walk;
use crate::editor::{Command, Work};
use crate::error::{Result, plain};
use crate::gait::{Gait, State};
use crate::gait::{WalkerGroup, walker};

pub(super) struct Choices {
    /// In m/s; none until the figure's own is known.
    speed: Option<f32>,
    gait: Gait,
    /// A thrown weight's share of the figure's mass.
    weight: f32,
    is_loop: bool,
    is_in_place: bool,
    seconds: f32,
    /// What the keys last asked for.
    steering: (Vec3, bool),
    /// The limbs and the speed from which they run, and the revision that they were found in.
    found: Option<(u64, Result<((), f32)>)>,
}

impl Default for Choices {
    fn default() -> Self {
        let steering = (Vec3::ZERO, false);
        Self {
            speed: None,
            gait: Gait::default(),
            weight: 0.08,
            is_loop: true,
            is_in_place: true,
            seconds: 5.0,
            steering,
            found: None,
        }
    }
}

pub(super) fn state_name(state: State) -> &'static str {
    match state {
        State::Standing => "Standing",
        State::Crouching => "Crouching",
        State::Walking => "Walking",
        State::Running => "Running",
        State::Turning => "Turning",
        State::Stopping => "Feet together",
        State::Jumping => "Jumping",
        State::Recovering => "Recovering",
        State::Limp => "Knocked down",
        State::GettingUp => "Getting up",
    }
}

impl Workbench {
    fn direct(&mut self, direction: Command) -> bool {
        let is_starting = self.editor.walkers().is_none();
        self.view.is_following = true;
        let gait = Command::SetGait(self.walk.gait);
        (!is_starting || self.run(gait)) && self.run(direction)
    }

    pub(super) fn start_tag(&mut self) {
        if self.editor.playground().is_some() {
            self.run(Command::Toy(crate::editor::Play::Open(None)));
        }
        self.tab = Tab::Walk;
        if self.direct(Command::Tag(true)) {
            (self.view.camera.distance, self.view.camera.pitch) = (5.5 * self.editor.rest_bounds().size(), 0.4);
            self.view.options.shows_skeleton = false;
        }
    }

    fn found_limbs(&mut self) -> Result<((), f32)> {
        let (document, revision) = (self.editor.document(), self.editor.revision());
        let find = || Ok(((), document.tempo()?.running_speed()));
        self.walk.found.take_if(|found| found.0 != revision);
        self.walk.found.get_or_insert_with(|| (revision, find())).1.clone()
    }

    fn walking_speed(&mut self) -> f32 {
        self.walk.speed.unwrap_or_else(|| self.found_limbs().map_or(1.0, |found| (5.5 * found.1).round() / 10.0))
    }

    pub(super) fn walk_panel(&mut self, ui: &mut Ui) {
        let found = self.found_limbs();
        heading(ui, "Walk");
        match &found {
            Ok((_, running_speed)) => {
                self.control_rows(ui, *running_speed);
                self.walk_baking_rows(ui);
            }
            Err(error) => {
                ui.colored_label(theme::ALARM, format!("{}.", sentence(&error.to_string())));
                hint(ui, "Only a figure on two legs can walk. If this is one, name its legs below.");
            }
        }
    }

    fn control_rows(&mut self, ui: &mut Ui, running_speed: f32) {
        let (is_on, is_playing) = (
            self.editor.walkers().is_some(),
            self.editor.walkers().is_some_and(|(walkers, _)| walkers.score().is_some()),
        );
        let label = RichText::new(if is_on { "Return to the pose" } else { "Take control" }).color(Color32::WHITE);
        if ui
            .add_sized([ui.available_width(), 30.0], Button::new(label).fill(theme::PHYSICS.gamma_multiply(0.42)))
            .clicked()
        {
            if is_on { self.toggle_ragdoll() } else { _ = self.direct(Command::Stand) }
        }
        let entries = [
            ("Jump", "J", true),
            ("Throw", "Throws a weight at it. So does a click on it", true),
            (if is_playing { "Stop tag" } else { "Play tag" }, "With a second copy", true),
        ];
        match buttons(ui, &entries) {
            Some(0) => _ = self.direct(Command::Jump),
            Some(1) => self.throw(self.editor.document().bounds(&self.editor.exact_pose()).centre()),
            Some(_) if is_playing => _ = self.direct(Command::Tag(false)),
            Some(_) => self.start_tag(),
            None => {}
        }
        let (mut speed, mut gait) = (self.walking_speed(), self.walk.gait);
        if slider(ui, ("Speed, m/s", theme::TEXT), &mut speed, 0.1 * running_speed..=2.0 * running_speed, "") {
            self.walk.speed = Some(speed);
        }
        let sliders = [
            ("Stride", &mut gait.stride, 0.3..=1.5),
            ("Cadence", &mut gait.cadence, 0.5..=2.0),
            ("Bounce", &mut gait.bounce, 0.0..=3.0),
            ("Arm swing", &mut gait.arm_swing, 0.0..=3.0),
            ("Posture", &mut gait.posture, 0.3..=3.0),
            ("Balance", &mut gait.balance, 0.3..=3.0),
        ];
        sliders.into_iter().for_each(|(label, value, range)| _ = slider(ui, (label, theme::TEXT), value, range, "×"));
        if std::mem::replace(&mut self.walk.gait, gait) != gait && is_on {
            self.direct(Command::SetGait(gait));
        }
        let mass = self.editor.anatomy().map_or(1.0, |anatomy| anatomy.mass());
        let mut kilograms = self.walk.weight * mass;
        if slider(ui, ("Weight, kg", theme::TEXT), &mut kilograms, 0.01 * mass..=0.6 * mass, "") {
            self.walk.weight = kilograms / mass;
        }
    }

    fn walk_baking_rows(&mut self, ui: &mut Ui) {
        heading(ui, "Bake");
        let choices = &mut self.walk;
        ui.horizontal(|ui| {
            ui.checkbox(&mut choices.is_in_place, "In place")
                .on_hover_text("For an engine that moves the character itself");
            ui.checkbox(&mut choices.is_loop, "One loop").on_hover_text("Two steps that repeat with no seam");
            ui.add_enabled_ui(!choices.is_loop, |ui| {
                number(ui, "Length", ui.available_width(), &mut choices.seconds, |field| {
                    field.range(0.5..=600.0).speed(0.1).suffix(" s").fixed_decimals(1)
                })
            });
        });
        let entries = [
            ("Make a clip", "Straight ahead, at this speed and in this manner", true),
            ("Bake what I did", "All since you took control (B)", self.editor.walkers().is_some()),
        ];
        match buttons(ui, &entries) {
            Some(0) => {
                let Choices { gait, is_in_place, is_loop, seconds, .. } = self.walk;
                let walk = Walk {
                    speed: self.walking_speed(),
                    seconds: (!is_loop).then_some(seconds),
                    is_in_place,
                    gait,
                    ..Walk::default()
                };
                self.start_work(ui, Work::Walk(walk));
            }
            Some(_) => _ = self.run(self.physics.bake()),
            None => {}
        }
    }

    /// From the camera's side.
    pub(super) fn throw(&mut self, to: Vec3) {
        let Some((size, metre, mass)) =
            self.editor.anatomy().map(|anatomy| (anatomy.size, anatomy.metre, anatomy.mass()))
        else {
            return;
        };
        let from = to + self.view.camera.orientation() * Vec3::new(0.4, 0.0, 1.0) * size;
        let speed = 6.0 * (size / metre).sqrt();
        if self.direct(Command::Stand) {
            self.run(Command::Throw(from, to, self.walk.weight * mass, speed));
        }
    }

    /// Sends it to the floor under the pointer.
    pub(super) fn send_walker(&mut self, sight: &Sight, pointer: Pos2) {
        let ray = sight.lens.ray(sight.within(pointer));
        let stage = self.editor.stage();
        if let Some(place) = stage.hit(&ray) {
            let speed = self.walking_speed();
            self.direct(Command::GoTo(place, speed));
        }
    }

    /// The arrow keys steer as the camera sees it, for as long as they are held.
    pub(super) fn steer_by_keys(&mut self, ui: &Ui) {
        let is_free = self.tab == Tab::Walk
            && self.editor.playground().is_none()
            && ui.memory(|memory| memory.focused().is_none());
        let held = |key| f32::from(is_free && ui.input(|input| input.key_down(key) && !input.modifiers.command));
        let way =
            Vec3::new(held(Key::ArrowRight) - held(Key::ArrowLeft), 0.0, held(Key::ArrowDown) - held(Key::ArrowUp));
        let mut velocity = glam::Quat::from_rotation_y(self.view.camera.yaw) * way.normalize_or_zero();
        if velocity != Vec3::ZERO {
            let running = self.found_limbs().map_or(0.0, |found| 1.5 * found.1)
                * f32::from(ui.input(|input| input.modifiers.shift));
            velocity *= self.walking_speed().max(running);
        }
        let (now, before) = ((velocity, held(Key::V) > 0.0), self.walk.steering);
        self.walk.steering = now;
        if now.0 != before.0 && (now.0 != Vec3::ZERO || self.editor.walkers().is_some()) {
            self.direct(Command::Steer(now.0));
        }
        if now.1 != before.1 && (now.1 || self.editor.walkers().is_some()) {
            self.direct(Command::Crouch(now.1));
        }
        if is_free && ui.input(|input| input.key_pressed(Key::J)) {
            self.direct(Command::Jump);
        }
    }

    pub(super) fn draw_walk_marks(&self, painter: &Painter, sight: &Sight) {
        let (Some((walkers, ragdoll)), size) = (self.editor.walkers(), self.editor.rest_bounds().size()) else {
            return;
        };
        let ring = |place: Vec3, radius: f32, colour: Color32| {
            let round = (0..=24).map(|at| {
                place + glam::Quat::from_rotation_y(at as f32 * std::f32::consts::TAU / 24.0) * Vec3::X * radius * size
            });
            painter.line(round.filter_map(|point| sight.project(point)).collect(), Stroke::new(2.0, colour));
        };
        if let Some((it, touches)) = walkers.score() {
            ring(WalkerGroup::position(ragdoll, it), 0.2, theme::ALARM);
            let text = format!("The ringed one chases. Touches: {touches}");
            painter.text(
                sight.rect.center_bottom() - egui::vec2(0.0, 12.0),
                Align2::CENTER_BOTTOM,
                text,
                FontId::proportional(15.0),
                theme::TEXT,
            );
        } else if !matches!(walker(ragdoll, 0).state(), State::Limp) {
            let (footholds, destination) = WalkerGroup::marks(ragdoll);
            footholds.for_each(|place| ring(place, 0.035, theme::ACCENT));
            destination.into_iter().for_each(|place| ring(place, 0.08, Color32::WHITE));
        }
    }
}
