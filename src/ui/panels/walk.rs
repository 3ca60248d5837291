//! Walking: steering it, its manner, and baking it.

use egui::{Align2, Color32, FontId, Key, Painter, Pos2, Stroke, Ui};
use glam::{Quat, Vec3};

use crate::bake::{Direction, Walk};
use crate::control::{Gait, Pace, State, Style, Walker, running_speed, top_speed};
use crate::editor::{Command, Editor, Work};
use crate::error::Result;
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
/// A ball starts here, in the camera's frame and in figure lengths from its target.
const THROW_OFFSET: Vec3 = Vec3::new(0.4, 0.0, 1.0);
/// In m/s, for a figure a metre long. It grows with the root of the length.
const THROW_SPEED: f32 = 6.0;
/// The radii of the rings on the floor, in lengths of the model.
const CHASER_RING: f32 = 0.2;
const FOOTHOLD_RING: f32 = 0.035;
const DESTINATION_RING: f32 = 0.08;

pub(super) struct WalkPanel {
    /// In m/s. With none it suits the legs and the gait.
    speed: Option<f32>,
    gait: Gait,
    /// The gait that the walkers have been given.
    sent_gait: Option<Gait>,
    /// A thrown ball's share of the figure's mass.
    ball: f32,
    direction: Direction,
    is_loop: bool,
    is_in_place: bool,
    seconds: f32,
    /// What the keys last asked for: a velocity, and whether to crouch.
    steering: (Vec3, bool),
    /// A walker that is only asked what speeds suit the figure, with the revision that it was made in.
    pacer: Option<(u64, Result<Walker>)>,
}

impl Default for WalkPanel {
    fn default() -> Self {
        let (speed, gait, sent_gait, steering, pacer) = Default::default();
        Self {
            speed,
            gait,
            sent_gait,
            ball: 0.08,
            direction: Direction::Forward,
            is_loop: true,
            is_in_place: true,
            seconds: 5.0,
            steering,
            pacer,
        }
    }
}

/// Gives an order, which starts the figure walking if it is not.
fn direct(cx: &mut Context, order: Command) {
    cx.follow();
    cx.run(order);
}

impl Panel for WalkPanel {
    fn show(&mut self, ui: &mut Ui, cx: &mut Context) {
        heading(ui, "Walk");
        match self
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
        let wanted = cx.editor.walkers().map(|_| self.gait);
        if std::mem::replace(&mut self.sent_gait, wanted) != wanted {
            wanted.into_iter().for_each(|gait| cx.run(Command::SetGait(gait)));
        }
        self.steer_by_keys(ui, cx);
    }

    fn leave(&mut self, cx: &mut Context) {
        self.steer(cx, Vec3::ZERO, false);
    }

    fn advice(&self, _: &Editor) -> Option<&'static str> {
        Some(
            "Click the floor or hold the arrow keys to walk, with Shift to run. J jumps, and V crouches. Click the figure to throw a ball.",
        )
    }

    fn uses_arrow_keys(&self) -> bool {
        true
    }

    fn key(&mut self, cx: &mut Context, key: Key) -> bool {
        if key == Key::J {
            direct(cx, Command::Jump);
        }
        key == Key::J
    }

    fn click(&mut self, cx: &mut Context, scene: &SceneView, pointer: Pos2) {
        if let Some(touch) = scene.touch_at(pointer) {
            self.throw(cx, touch.place);
        } else if let Some(position) = cx.editor.stage().hit(&scene.ray(pointer)) {
            let speed = self.speed(cx.editor, Vec3::Z);
            direct(cx, Command::GoTo(position, speed));
        }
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
    fn pacer(&mut self, editor: &Editor) -> Result<&Walker> {
        self.pacer.take_if(|made| made.0 != editor.revision());
        let made = self.pacer.get_or_insert_with(|| (editor.revision(), editor.document().walker(Style::Plain)));
        let pacer = made.1.as_mut().map_err(|error| error.clone())?;
        pacer.set_gait(self.gait).map(|()| &*pacer)
    }

    /// In m/s, for a direction in figure space.
    fn usual_speed(&mut self, editor: &Editor, pace: Pace, direction: Vec3) -> f32 {
        self.pacer(editor).map_or(0.0, |pacer| pacer.animator.usual_speed(pace, direction))
    }

    fn speed(&mut self, editor: &Editor, direction: Vec3) -> f32 {
        self.speed.unwrap_or_else(|| self.usual_speed(editor, self.gait.pace.unwrap_or(Pace::Walk), direction))
    }

    fn control_rows(&mut self, ui: &mut Ui, cx: &mut Context) {
        let walkers = cx.editor.walkers();
        if main_button(ui, if walkers.is_some() { "Return to the pose" } else { "Take control" }).clicked() {
            if walkers.is_some() { actions::toggle_ragdoll(cx) } else { direct(cx, Command::Stand) }
        }
        let is_playing = walkers.is_some_and(|(walkers, _)| walkers.tag.is_some());
        let entries = [
            ("Jump", "J", true),
            ("Throw", "Throws a ball at it. So does a click on it", true),
            (if is_playing { "Stop tag" } else { "Play tag" }, "With a second copy", true),
        ];
        match buttons(ui, &entries) {
            Some(0) => direct(cx, Command::Jump),
            Some(1) => self.throw(cx, cx.editor.document().bounds(&cx.editor.exact_pose()).centre()),
            Some(_) if is_playing => direct(cx, Command::Tag(false)),
            Some(_) => actions::start_tag(cx),
            None => {}
        }
    }

    fn gait_rows(&mut self, ui: &mut Ui, cx: &Context, speeds: std::ops::RangeInclusive<f32>) {
        heading(ui, "Gait");
        let (before, legs) = (self.gait, cx.editor.ragdoll_bodies().map_or(0, |ragdoll| ragdoll.plan.legs.len()));
        let [middle, fast] = if legs > 2 { ["Trot", "Gallop"] } else { ["Jog", "Sprint"] };
        let paces =
            [(None, "By speed"), (Some(Pace::Walk), "Slow"), (Some(Pace::Trot), middle), (Some(Pace::Gallop), fast)];
        segments(ui, &mut self.gait.pace, &paces);
        self.gait.style = named_row(ui, "Style", self.gait.style, Style::ALL, Style::name).unwrap_or(self.gait.style);
        self.speed.take_if(|_| before != self.gait);
        let mut speed = self.speed(cx.editor, Vec3::Z);
        if slider(ui, ("Speed, m/s", theme::TEXT), &mut speed, speeds, "") {
            self.speed = Some(speed);
        }
        section(ui, "Fine tuning", |ui| {
            let gait = &mut self.gait;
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
            let mut kilograms = self.ball * mass;
            if slider(ui, ("Ball, kg", theme::TEXT), &mut kilograms, 0.01 * mass..=0.6 * mass, "") {
                self.ball = kilograms / mass;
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
                let (gait, direction, seconds) = (self.gait, self.direction, (!self.is_loop).then_some(self.seconds));
                let speed = self.speed(cx.editor, direction.vector());
                cx.start_work(Work::Walk(Walk { speed, seconds, is_in_place, gait, direction, ..Walk::default() }));
            }
            Some(_) => cx.run(cx.view.output.bake()),
            None => {}
        }
    }

    /// From the camera's side.
    fn throw(&self, cx: &mut Context, to: Vec3) {
        let Some(ragdoll) = cx.editor.ragdoll_bodies() else { return };
        let from = to + cx.view.camera.orientation() * THROW_OFFSET * ragdoll.size;
        direct(cx, Command::Stand);
        cx.run(Command::Throw(
            from,
            to,
            self.ball * ragdoll.mass(),
            THROW_SPEED * (ragdoll.size / ragdoll.metre).sqrt(),
        ));
    }

    /// The arrow keys steer as the camera sees it, for as long as they are held.
    fn steer_by_keys(&mut self, ui: &Ui, cx: &mut Context) {
        let is_free = ui.memory(|memory| memory.focused().is_none() && memory.top_modal_layer().is_none());
        let held = |key| f32::from(is_free && ui.input(|input| input.key_down(key) && !input.modifiers.command));
        let direction =
            Vec3::new(held(Key::ArrowRight) - held(Key::ArrowLeft), 0.0, held(Key::ArrowDown) - held(Key::ArrowUp));
        let running =
            self.usual_speed(cx.editor, Pace::Run, Vec3::Z) * f32::from(ui.input(|input| input.modifiers.shift));
        let speed = self.speed(cx.editor, Vec3::Z).max(running);
        self.steer(
            cx,
            Quat::from_rotation_y(cx.view.camera.yaw) * direction.normalize_or_zero() * speed,
            held(Key::V) > 0.0,
        );
    }

    /// Sends what has changed. Letting go of a key does not start the figure walking.
    fn steer(&mut self, cx: &mut Context, velocity: Vec3, is_crouching: bool) {
        let (before, is_on) =
            (std::mem::replace(&mut self.steering, (velocity, is_crouching)), cx.editor.walkers().is_some());
        if velocity != before.0 && (velocity != Vec3::ZERO || is_on) {
            direct(cx, Command::Steer(velocity));
        }
        if is_crouching != before.1 && (is_crouching || is_on) {
            direct(cx, Command::Crouch(is_crouching));
        }
    }
}
