//! Walking: steering it, its manner, and baking it.

use egui::{Align2, Color32, FontId, Key, Painter, Pos2, Stroke, Ui};
use glam::Vec3;

use super::steering::{ARROWS, Steering, direct};
use crate::bake::{Direction, Walk};
use crate::control::{Pace, State, Style, running_speed, top_speed};
use crate::editor::{Command, Editor, Work};
use crate::ui::context::Context;
use crate::ui::panel::Panel;
use crate::ui::scene_view::SceneView;
use crate::ui::widgets::{
    buttons, choice_row, heading, hint, main_button, named_row, number, row, section, segments, sentence, slider,
};
use crate::ui::{actions, doubts, output, theme};

const DIRECTIONS: [(Direction, &str); 6] = [
    (Direction::Forward, "Forward"),
    (Direction::Backward, "Backward"),
    (Direction::Left, "Strafe left"),
    (Direction::Right, "Strafe right"),
    (Direction::TurnLeft, "Turn left on the spot"),
    (Direction::TurnRight, "Turn right on the spot"),
];
/// The radii of the rings on the floor, in lengths of the model.
const CHASER_RING: f32 = 0.2;
const FOOTHOLD_RING: f32 = 0.035;
const DESTINATION_RING: f32 = 0.08;

pub(super) struct WalkPanel {
    steering: Steering,
    direction: Direction,
    is_loop: bool,
    is_in_place: bool,
    seconds: f32,
}

impl Default for WalkPanel {
    fn default() -> Self {
        Self {
            steering: Steering::default(),
            direction: Direction::Forward,
            is_loop: true,
            is_in_place: true,
            seconds: 5.0,
        }
    }
}

impl Panel for WalkPanel {
    fn show(&mut self, ui: &mut Ui, cx: &mut Context) {
        heading(ui, "Walk");
        match self
            .steering
            .pacer(cx.editor)
            .map(|pacer| pacer.animator.rig())
            .map(|rig| running_speed(rig) / 10.0..=top_speed(rig))
        {
            Ok(speeds) => {
                doubts::banner(ui, cx);
                self.control_rows(ui, cx);
                self.gait_rows(ui, cx, speeds);
                self.bake_rows(ui, cx);
            }
            Err(error) => {
                ui.colored_label(theme::ALARM, format!("{}.", sentence(&error.to_string())));
                hint(ui, "The Rig step makes a skeleton in a click.");
            }
        }
    }

    fn update(&mut self, ui: &Ui, cx: &mut Context) {
        self.steering.update(ui, cx, &[ARROWS]);
    }

    fn leave(&mut self, cx: &mut Context) {
        self.steering.let_go(cx);
    }

    fn advice(&self, _: &Editor) -> Option<&'static str> {
        Some(
            "Click the floor or hold the arrow keys to walk, with Shift to run. J jumps, and V crouches. Click the figure to throw a ball.",
        )
    }

    fn steers_by(&self, key: Key) -> bool {
        ARROWS.contains(&key)
    }

    fn key(&mut self, cx: &mut Context, key: Key) -> bool {
        if key == Key::J {
            direct(cx, Command::Jump);
        }
        key == Key::J
    }

    fn click(&mut self, cx: &mut Context, scene: &SceneView, pointer: Pos2) {
        self.steering.click(cx, scene, pointer);
    }

    fn draw(&self, painter: &Painter, cx: &Context, scene: &SceneView) {
        let (Some((walkers, figures)), size) = (cx.editor.walkers(), cx.editor.rest_bounds().size()) else { return };
        let ring = |centre: Vec3, radius: f32, colour: Color32| {
            _ = painter.line(scene.ring(centre * figures.metre(), radius * size), Stroke::new(2.0, colour))
        };
        let walker = figures.walker(0);
        if let Some(tag) = &walkers.tag {
            ring(figures.walker(tag.it).position(), CHASER_RING, theme::ALARM);
            let (text, at) = (
                format!("The ringed one chases. Touches: {}", tag.touches),
                scene.rect.center_bottom() - egui::vec2(0.0, 12.0),
            );
            painter.text(at, Align2::CENTER_BOTTOM, text, FontId::proportional(15.0), theme::TEXT);
        } else if walker.state() != State::Limp {
            let swinging = walker.animator.stepper.feet.iter().filter(|foot| foot.swing.is_some());
            swinging.for_each(|foot| ring(foot.hold.position, FOOTHOLD_RING, theme::ACCENT));
            walker.destination.into_iter().for_each(|(position, _)| ring(position, DESTINATION_RING, Color32::WHITE));
        }
    }
}

impl WalkPanel {
    fn control_rows(&mut self, ui: &mut Ui, cx: &mut Context) {
        let walkers = cx.editor.walkers();
        if main_button(ui, if walkers.is_some() { "Return to the pose" } else { "Take control" }).clicked() {
            if walkers.is_some() { actions::toggle_ragdoll(cx) } else { direct(cx, Command::Stand) }
        }
        let entries = [("Jump", "J", true), ("Throw", "Throws a ball at it. So does a click on it", true)];
        match buttons(ui, &entries) {
            Some(0) => direct(cx, Command::Jump),
            Some(_) => self.steering.throw(cx, cx.editor.document().bounds(&cx.editor.exact_pose()).centre()),
            None => {}
        }
    }

    fn gait_rows(&mut self, ui: &mut Ui, cx: &Context, speeds: std::ops::RangeInclusive<f32>) {
        heading(ui, "Gait");
        let (before, legs) =
            (self.steering.gait, cx.editor.ragdoll_bodies().map_or(0, |ragdoll| ragdoll.plan.legs.len()));
        let [middle, fast] = if legs > 2 { ["Trot", "Gallop"] } else { ["Jog", "Sprint"] };
        let paces =
            [(None, "By speed"), (Some(Pace::Walk), "Slow"), (Some(Pace::Trot), middle), (Some(Pace::Gallop), fast)];
        segments(ui, &mut self.steering.gait.pace, &paces);
        self.steering.gait.style = named_row(ui, "Style", self.steering.gait.style, Style::ALL, Style::name)
            .unwrap_or(self.steering.gait.style);
        self.steering.speed.take_if(|_| before != self.steering.gait);
        let mut speed = self.steering.speed(cx.editor, Vec3::Z);
        if slider(ui, ("Speed, m/s", theme::TEXT), &mut speed, speeds, "") {
            self.steering.speed = Some(speed);
        }
        section(ui, "Fine tuning", |ui| {
            let gait = &mut self.steering.gait;
            let sliders = [
                ("Stride", &mut gait.stride, 0.3..=1.5),
                ("Cadence", &mut gait.cadence, 0.5..=2.0),
                ("Bounce", &mut gait.bounce, 0.0..=3.0),
                ("Arm swing", &mut gait.arm_swing, 0.0..=3.0),
                ("Posture", &mut gait.posture, 0.3..=3.0),
                ("Balance", &mut gait.balance, 0.3..=3.0),
            ];
            sliders
                .into_iter()
                .for_each(|(label, value, range)| _ = slider(ui, (label, theme::TEXT), value, range, "×"));
            let mass = cx.editor.ragdoll_bodies().map_or(1.0, |ragdoll| ragdoll.mass());
            let mut kilograms = self.steering.ball * mass;
            if slider(ui, ("Ball, kg", theme::TEXT), &mut kilograms, 0.01 * mass..=0.6 * mass, "") {
                self.steering.ball = kilograms / mass;
            }
        });
    }

    fn bake_rows(&mut self, ui: &mut Ui, cx: &mut Context) {
        heading(ui, "Bake");
        choice_row(ui, "Direction", &mut self.direction, &DIRECTIONS);
        row(ui, "Length", theme::TEXT, |ui| {
            ui.checkbox(&mut self.is_loop, "One loop").on_hover_text("One cycle that repeats with no seam");
            ui.add_enabled_ui(!self.is_loop, |ui| {
                number(ui, "Length value", ui.available_width(), &mut self.seconds, |field| {
                    field.range(0.5..=600.0).speed(0.1).suffix(" s").fixed_decimals(1)
                })
            });
        });
        output::root_motion_row(ui, cx);
        // Travel that is to go on the root or the hips must first be there.
        let is_automatic = cx.view.output.root_motion.is_none();
        let is_in_place =
            cx.view.output.root_motion.map_or(self.is_in_place, |wanted| wanted == crate::bake::RootMotion::None);
        if is_automatic {
            ui.checkbox(&mut self.is_in_place, "In place")
                .on_hover_text("For an engine that moves the character itself");
        }
        let entries = [
            ("Make a clip", "In this direction, gait and speed", true),
            ("Bake what I did", "All since you took control (B)", cx.editor.walkers().is_some()),
        ];
        match buttons(ui, &entries) {
            Some(0) => {
                let (gait, direction, seconds) =
                    (self.steering.gait, self.direction, (!self.is_loop).then_some(self.seconds));
                let speed = self.steering.speed(cx.editor, direction.vector());
                cx.start_work(Work::Walk(Walk { speed, seconds, is_in_place, gait, direction, ..Walk::default() }));
            }
            Some(_) => cx.run(cx.view.output.bake()),
            None => {}
        }
    }
}
