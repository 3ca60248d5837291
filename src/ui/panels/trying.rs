//! The guide's fourth step: steering the figure, and hitting it.

use egui::{Button, Grid, Key, Pos2, Ui};
use glam::Vec3;

use super::steering::{ARROWS, Steering, direct};
use crate::bake;
use crate::control::MoveLibrary;
use crate::editor::{Command, Editor, Touch};
use crate::ui::context::Context;
use crate::ui::panel::Panel;
use crate::ui::scene_view::SceneView;
use crate::ui::theme;
use crate::ui::widgets::{self, buttons, heading, hint, main_button, sentence};

const LETTERS: [Key; 4] = [Key::A, Key::D, Key::W, Key::S];
const HELP: [(&str, &str); 4] = [
    ("WASD, arrows", "Walk; with Shift, run"),
    ("V", "Crouch"),
    ("Click the floor", "Go there"),
    ("Click the figure", "Throw a ball at it"),
];
/// Each with its key's name, and its key.
const ACTIONS: [(&str, &str, Key); 4] =
    [("Attack", "F", Key::F), ("Jump", "Space", Key::Space), ("Hit it", "H", Key::H), ("Floor it", "K", Key::K)];
/// A blow that it staggers from, and one that fells it, in the figure's units of speed.
const BLOWS: [f32; 2] = [0.4, 1.2];
/// The camera stands back this many times the model's size.
const DISTANCE: f32 = 3.6;

#[derive(Default)]
pub(super) struct TryPanel {
    steering: Steering,
    /// The moves that the model has clips for, and can do live.
    moves: Vec<String>,
    attacks: usize,
}

impl Panel for TryPanel {
    fn show(&mut self, ui: &mut Ui, cx: &mut Context) {
        widgets::title(ui, "Take it for a walk");
        if let Err(error) = self.steering.pacer(cx.editor) {
            ui.colored_label(theme::ALARM, sentence(&error.to_string()));
            return hint(ui, "The Check step rigs a bare mesh.");
        }
        hint(
            ui,
            "This is Sinew's runtime, live: it places its feet, staggers, and gets up. The model's clips stay as they are.",
        );
        Grid::new("keys").spacing([12.0, 2.0]).min_row_height(18.0).show(ui, |ui| {
            for (keys, action) in HELP {
                ui.colored_label(theme::ACCENT, keys);
                ui.label(action);
                ui.end_row();
            }
        });
        for pair in [0, 2] {
            let labels = [pair, pair + 1].map(|at| format!("{} ({})", ACTIONS[at].0, ACTIONS[at].1));
            if let Some(pressed) = buttons(ui, &labels.each_ref().map(|label| (&**label, "", true))) {
                self.key(cx, ACTIONS[pair + pressed].2);
            }
        }
        if !self.moves.is_empty() {
            heading(ui, "Its moves");
        }
        ui.horizontal_wrapped(|ui| {
            for name in self
                .moves
                .iter()
                .filter(|name| ui.add(Button::new(*name).wrap_mode(egui::TextWrapMode::Extend)).clicked())
            {
                direct(cx, Command::Do(name.clone()));
            }
        });
    }

    fn footer(&mut self, ui: &mut Ui, cx: &mut Context) {
        if main_button(ui, "Next: export it").clicked() {
            cx.show_panel("Export");
        }
    }

    fn enter(&mut self, cx: &mut Context) {
        let Ok(pacer) = self.steering.pacer(cx.editor) else { return };
        let mut moves = MoveLibrary::default().set("all", Some(pacer.animator.rig())).unwrap_or_default();
        let owned = bake::clips_by_move(&cx.editor.document().clips).unwrap_or_default();
        moves.retain(|name| owned.contains_key(name));
        (self.moves, self.steering.gait.style) = (moves, cx.view.manner.style);
        [Command::Ragdoll(false), Command::SetEnergy(cx.view.manner.energy)]
            .into_iter()
            .for_each(|command| cx.run(command));
        direct(cx, Command::Stand);
        cx.run(Command::SetSpeed(cx.view.manner.tempo));
        let bounds = cx.editor.rest_bounds();
        cx.adjust(move |view| {
            (view.camera.target, view.camera.distance, view.camera.pitch, view.framing) =
                (bounds.centre(), DISTANCE * bounds.size(), 0.3, None)
        });
    }

    fn leave(&mut self, cx: &mut Context) {
        self.steering.let_go(cx);
        if cx.editor.walkers().is_some() {
            cx.run(Command::Ragdoll(false));
        }
    }

    fn update(&mut self, ui: &Ui, cx: &mut Context) {
        self.steering.update(ui, cx, &[ARROWS, LETTERS]);
    }

    fn has_timeline(&self) -> bool {
        false
    }

    fn advice(&self, _: &Editor) -> Option<&'static str> {
        Some("Hold W, A, S or D to walk. Drag to look round it.")
    }

    fn steers_by(&self, key: Key) -> bool {
        ARROWS.contains(&key) || LETTERS.contains(&key)
    }

    fn key(&mut self, cx: &mut Context, key: Key) -> bool {
        match key {
            Key::F => self.attack(cx),
            Key::Space | Key::J => direct(cx, Command::Jump),
            Key::H => self.strike(cx, BLOWS[0]),
            Key::K => self.strike(cx, BLOWS[1]),
            _ => return false,
        }
        true
    }

    fn click(&mut self, cx: &mut Context, scene: &SceneView, pointer: Pos2) {
        self.steering.click(cx, scene, pointer);
    }
}

impl TryPanel {
    /// The model's attacks take turns.
    fn attack(&mut self, cx: &mut Context) {
        let attacks: Vec<_> = self.moves.iter().filter(|name| name.starts_with("attack")).collect();
        let name = attacks.get(self.attacks % attacks.len().max(1)).map_or("attack", |name| name);
        direct(cx, Command::Do(name.to_owned()));
        self.attacks += 1;
    }

    /// On the chest, from the camera's side.
    fn strike(&mut self, cx: &mut Context, blow: f32) {
        let Ok(rig) = self.steering.pacer(cx.editor).map(|pacer| pacer.animator.rig()) else { return };
        let joint = rig.plan.chest();
        let place = cx.editor.document().skeleton().model_pose(&cx.editor.exact_pose()).position(joint);
        let away = (cx.view.camera.orientation() * Vec3::new(-0.5, 0.0, -1.0)).with_y(0.0).normalize_or(Vec3::NEG_Z);
        direct(cx, Command::Stand);
        cx.run(Command::Shove(Touch { figure: 0, joint, place }, away * blow * rig.speed_unit));
    }
}
