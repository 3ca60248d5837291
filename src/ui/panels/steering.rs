//! Steering the figure live, by keys and by clicks.

use egui::{Key, Pos2, Ui};
use glam::{Quat, Vec3};

use crate::control::{Gait, Pace, Style, Walker};
use crate::editor::{Command, Editor};
use crate::error::Result;
use crate::ui::context::Context;
use crate::ui::scene_view::SceneView;

pub(super) const ARROWS: [Key; 4] = [Key::ArrowLeft, Key::ArrowRight, Key::ArrowUp, Key::ArrowDown];
/// A ball starts here, in the camera's frame and in figure lengths from its target.
const THROW_OFFSET: Vec3 = Vec3::new(0.4, 0.0, 1.0);
/// In m/s, for a figure a metre long. It grows with the root of the length.
const THROW_SPEED: f32 = 6.0;

pub(super) struct Steering {
    /// In m/s. With none it suits the legs and the gait.
    pub speed: Option<f32>,
    pub gait: Gait,
    /// A thrown ball's share of the figure's mass.
    pub ball: f32,
    /// The gait that the walkers have been given.
    sent_gait: Option<Gait>,
    /// What the keys last asked for: a velocity, and whether to crouch.
    asked: (Vec3, bool),
    /// A walker that is only asked what speeds suit the figure, with the revision that it was made in.
    pacer: Option<(u64, Result<Walker>)>,
}

impl Default for Steering {
    fn default() -> Self {
        let (speed, gait, sent_gait, asked, pacer) = Default::default();
        Self { speed, gait, ball: 0.08, sent_gait, asked, pacer }
    }
}

/// Gives an order, which starts the figure walking if it is not.
pub(super) fn direct(cx: &mut Context, order: Command) {
    cx.follow();
    cx.run(order);
}

impl Steering {
    pub fn update(&mut self, ui: &Ui, cx: &mut Context, keys: &[[Key; 4]]) {
        let wanted = cx.editor.walkers().map(|_| self.gait);
        if std::mem::replace(&mut self.sent_gait, wanted) != wanted {
            wanted.into_iter().for_each(|gait| cx.run(Command::SetGait(gait)));
        }
        self.steer_by_keys(ui, cx, keys);
    }

    pub fn let_go(&mut self, cx: &mut Context) {
        self.steer(cx, Vec3::ZERO, false);
    }

    /// Throws a ball at the figure, or sends it to a place on the floor.
    pub fn click(&mut self, cx: &mut Context, scene: &SceneView, pointer: Pos2) {
        if let Some(touch) = scene.touch_at(pointer) {
            self.throw(cx, touch.place);
        } else if let Some(position) = cx.editor.stage().hit(&scene.ray(pointer)) {
            let speed = self.speed(cx.editor, Vec3::Z);
            direct(cx, Command::GoTo(position, speed));
        }
    }

    pub fn pacer(&mut self, editor: &Editor) -> Result<&Walker> {
        self.pacer.take_if(|made| made.0 != editor.revision());
        let made = self.pacer.get_or_insert_with(|| (editor.revision(), editor.document().walker(Style::Plain)));
        let pacer = made.1.as_mut().map_err(|error| error.clone())?;
        pacer.set_gait(self.gait).map(|()| &*pacer)
    }

    /// In m/s, for a direction in figure space.
    fn usual_speed(&mut self, editor: &Editor, pace: Pace, direction: Vec3) -> f32 {
        self.pacer(editor).map_or(0.0, |pacer| pacer.animator.usual_speed(pace, direction))
    }

    pub fn speed(&mut self, editor: &Editor, direction: Vec3) -> f32 {
        self.speed.unwrap_or_else(|| self.usual_speed(editor, self.gait.pace.unwrap_or(Pace::Walk), direction))
    }

    /// From the camera's side.
    pub fn throw(&self, cx: &mut Context, to: Vec3) {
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

    /// Each four keys are left, right, away and toward, as the camera sees it.
    fn steer_by_keys(&mut self, ui: &Ui, cx: &mut Context, keys: &[[Key; 4]]) {
        let is_free = ui.memory(|memory| memory.focused().is_none() && memory.top_modal_layer().is_none());
        let held = |key| f32::from(is_free && ui.input(|input| input.key_down(key) && !input.modifiers.command));
        let direction: Vec3 = keys
            .iter()
            .map(|&[left, right, away, toward]| Vec3::new(held(right) - held(left), 0.0, held(toward) - held(away)))
            .sum();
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
            (std::mem::replace(&mut self.asked, (velocity, is_crouching)), cx.editor.walkers().is_some());
        if velocity != before.0 && (velocity != Vec3::ZERO || is_on) {
            direct(cx, Command::Steer(velocity));
        }
        if is_crouching != before.1 && (is_crouching || is_on) {
            direct(cx, Command::Crouch(is_crouching));
        }
    }
}
