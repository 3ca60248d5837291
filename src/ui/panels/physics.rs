//! The ragdoll: running it, its muscles, its bodies, its world, and baking.

use egui::{Color32, Pos2, Ui};
use glam::Vec3;

use crate::editor::Command;
use crate::settings::{BodyEdit, Obstacle, ObstacleKind, Physics};
use crate::skeleton::JointId;
use crate::ui::context::Context;
use crate::ui::panel::Panel;
use crate::ui::pointer::{self, Drag, Poke};
use crate::ui::scene_view::SceneView;
use crate::ui::widgets::{self, buttons, heading, hint, number, row, section, segments, slider, vector};
use crate::ui::{actions, doubts, output, theme};

/// What a click on the figure does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Click {
    Shove,
    Pin,
    /// Hangs it from a hook above.
    Rope,
    Select,
}

pub(super) struct PhysicsPanel {
    click: Click,
    /// In m/s.
    shove: f32,
    /// Whether a spliced fall goes back into its clip, and at what time of that.
    resume: (bool, f32),
}

impl Default for PhysicsPanel {
    fn default() -> Self {
        Self { click: Click::Shove, shove: pointer::SHOVE_SPEED, resume: (false, 0.0) }
    }
}

fn plain(label: &str) -> (&str, Color32) {
    (label, theme::TEXT)
}

impl Panel for PhysicsPanel {
    fn show(&mut self, ui: &mut Ui, cx: &mut Context) {
        if cx.editor.ragdoll_bodies().is_none() {
            heading(ui, "Ragdoll");
            return hint(ui, "A ragdoll needs a skeleton. The Rig step makes one in a click.");
        }
        self.running_rows(ui, cx);
        doubts::banner(ui, cx);
        let mut physics = cx.editor.document().physics.clone();
        muscle_rows(ui, cx, &mut physics);
        self.bake_rows(ui, cx);
        ui.add_space(4.0);
        ui.separator();
        section(ui, "Selected body", |ui| match cx.editor.selected() {
            Some(joint) => body_rows(ui, cx, joint, &mut physics),
            None => hint(ui, "Select a joint to change its body's mass, shape or strength."),
        });
        section(ui, "World", |ui| world_rows(ui, cx, &mut physics));
        section(ui, "Obstacles", |ui| obstacle_rows(ui, cx, &mut physics));
        if physics != cx.editor.document().physics {
            cx.run(Command::SetPhysics(physics));
        }
    }

    fn has_gizmo(&self) -> bool {
        true
    }

    fn press(&mut self, cx: &mut Context, scene: &SceneView, pointer: Pos2) -> Option<Drag> {
        match self.click != Click::Select && cx.editor.ragdoll_bodies().is_some() {
            true => pointer::grab(cx, scene, pointer),
            false => pointer::press(cx, scene, pointer),
        }
    }

    fn click(&mut self, cx: &mut Context, scene: &SceneView, pointer: Pos2) {
        let poke = match self.click {
            _ if cx.editor.ragdoll_bodies().is_none() => None,
            Click::Shove => Some(Poke::Shove(self.shove)),
            Click::Pin => Some(Poke::Pin),
            Click::Rope => Some(Poke::Rope),
            Click::Select => (scene.modifiers.command && cx.editor.session().is_some()).then_some(Poke::Pin),
        };
        match poke {
            Some(poke) => pointer::poke(cx, scene, pointer, poke),
            None => pointer::select(cx, scene, pointer),
        }
    }
}

impl PhysicsPanel {
    fn running_rows(&mut self, ui: &mut Ui, cx: &mut Context) {
        heading(ui, "Ragdoll");
        let session = cx
            .editor
            .session()
            .map(|session| (session.is_paused, session.speed, session.handling.pins(&session.figures).count()));
        let (is_on, (is_paused, mut speed, pins)) = (session.is_some(), session.unwrap_or((false, 1.0, 0)));
        if widgets::main_button(ui, if is_on { "Return to the pose" } else { "Let it fall" })
            .on_hover_text("R")
            .clicked()
        {
            actions::toggle_ragdoll(cx);
        }
        let entries = [
            (if is_paused { "Resume" } else { "Hold" }, "Stops time (Space)", is_on),
            ("Step", "One sixtieth of a second (.)", true),
            ("Restart", "From the moment that physics took over", is_on),
            ("Add one", "Drops another copy", true),
        ];
        let actions = [Command::Pause(!is_paused), Command::Step, Command::Restart, Command::AddFigure];
        let mut action = buttons(ui, &entries).map(|pressed| actions[pressed].clone());
        if ui.add_enabled_ui(is_on, |ui| slider(ui, plain("Speed"), &mut speed, 0.05..=1.0, "×")).inner {
            action = Some(Command::SetSpeed(speed));
        }
        row(ui, "Click to", theme::TEXT, |ui| {
            segments(
                ui,
                &mut self.click,
                &[(Click::Shove, "Shove"), (Click::Pin, "Pin"), (Click::Rope, "Rope"), (Click::Select, "Select")],
            )
        });
        if self.click == Click::Shove {
            slider(ui, plain("Force"), &mut self.shove, 0.2..=6.0, "");
        }
        if pins > 0
            && buttons(ui, &[("Free all pins and ropes", "A click on a pin pulls out that one", true)]).is_some()
        {
            action = Some(Command::Unnail(None));
        }
        if let Some(action) = action {
            cx.run(action);
        }
    }

    fn bake_rows(&mut self, ui: &mut Ui, cx: &mut Context) {
        heading(ui, "Bake");
        output::key_rows(ui, cx);
        let seconds = cx.editor.recorded_seconds();
        let label =
            if seconds > 0.0 { format!("Bake {seconds:.1} s into a clip") } else { "Bake into a clip".to_owned() };
        if buttons(ui, &[(&label, "What was just simulated becomes a new clip (B)", seconds > 0.0)]).is_some() {
            cx.run(cx.view.output.bake());
        }
        let Some((clip, start)) = cx.editor.fall_origin().filter(|_| seconds > 0.0) else { return };
        let length = clip.seconds();
        ui.horizontal(|ui| {
            ui.checkbox(&mut self.resume.0, "Then get up, and go on from");
            ui.add_enabled_ui(self.resume.0, |ui| {
                number(ui, "Time to go on from", ui.available_width(), &mut self.resume.1, |field| {
                    field.range(0.0..=length).speed(0.01).suffix(" s").fixed_decimals(2)
                })
            });
        });
        let tip = format!("A new clip: \"{}\" up to {start:.2} s, and then this fall", crate::error::plain(&clip.name));
        if buttons(ui, &[("Splice onto its clip", &tip, true)]).is_some() {
            let resume = self.resume.0.then_some(self.resume.1.min(length));
            cx.run(Command::Splice(cx.view.output.fps, resume, cx.view.output.max_error()));
        }
    }
}

fn muscle_rows(ui: &mut Ui, cx: &mut Context, physics: &mut Physics) {
    const FLINCH: f32 = 0.55;
    heading(ui, "Muscles");
    slider(ui, plain("Strength"), &mut physics.body.strength, 0.0..=1.0, "");
    ui.checkbox(&mut physics.body.stays_up, "Stay on its feet")
        .on_hover_text("The muscles also hold the trunk where the pose or the clip has it");
    let entries = [
        ("Limp", "No muscle at all", true),
        ("Flinch", "Gives under a hit, and recovers", true),
        ("Stiff", "Holds the pose, and topples like a statue", true),
        ("Go slack", "Fades the muscles out over a second", physics.body.has_muscles()),
    ];
    match buttons(ui, &entries) {
        Some(preset @ 0..3) => {
            (physics.body.strength, physics.body.stays_up) = [(0.0, false), (FLINCH, true), (1.0, false)][preset]
        }
        Some(_) => cx.run(Command::GoSlack),
        None => {}
    }
}

fn body_rows(ui: &mut Ui, cx: &mut Context, joint: JointId, physics: &mut Physics) {
    widgets::title(ui, &cx.editor.document().skeleton()[joint].name);
    let (body, size) =
        (cx.editor.ragdoll_bodies().and_then(|ragdoll| ragdoll.body_at(joint)), cx.editor.rest_bounds().size());
    let mut edit = physics.body.edits.get(&joint).copied().unwrap_or_default();
    let (mut is_own, mut strength) = (edit.strength.is_some(), edit.strength.unwrap_or(0.0));
    ui.checkbox(&mut is_own, "Its own strength, from here outward");
    if is_own {
        slider(ui, plain("Limb"), &mut strength, 0.0..=1.0, "");
    }
    edit.strength = is_own.then_some(strength);
    let mut is_body = body.is_some();
    if ui.checkbox(&mut is_body, "Has a body").on_hover_text("Without one it rides on its parent's").changed() {
        edit.is_body = Some(is_body);
    }
    if let Some(body) = body {
        let (mut mass, mut capsule) = (body.mass, body.capsule);
        let field = |ui: &mut Ui, name: &str, value: &mut f32, unit: &str| {
            let speed = *value / 100.0;
            row(ui, name, theme::TEXT, |ui| {
                number(ui, name, 84.0, value, |field| field.range(1e-5..=1e9).speed(speed).suffix(unit).max_decimals(3))
                    .changed()
            })
        };
        if field(ui, "Mass", &mut mass, " kg") {
            edit.mass = Some(mass);
        }
        if field(ui, "Radius", &mut capsule.radius, "")
            | vector(ui, "From", &mut capsule.from, 0.002 * size)
            | vector(ui, "To", &mut capsule.to, 0.002 * size)
        {
            edit.capsule = Some(capsule);
            cx.adjust(|view| view.options.shows_bodies = true);
        }
    }
    if buttons(ui, &[("Back to automatic", "Drops the changes to this body", edit != BodyEdit::default())]).is_some() {
        edit = BodyEdit::default();
    }
    physics.body.edits.insert(joint, edit);
    physics.body.edits.retain(|_, edit| *edit != BodyEdit::default());
}

fn world_rows(ui: &mut Ui, cx: &Context, physics: &mut Physics) {
    slider(ui, plain("Gravity"), &mut physics.world.gravity, 0.0..=30.0, "");
    slider(ui, plain("Friction"), &mut physics.world.friction, 0.0..=2.0, "");
    slider(ui, plain("Damping"), &mut physics.body.damping, 0.0..=5.0, "");
    slider(ui, plain("Slope"), &mut physics.world.slope, -45.0..=45.0, "°");
    let mut size = crate::settings::real_size(physics.body.size, cx.editor.rest_bounds().size());
    row(ui, "Real size", theme::TEXT, |ui| {
        if number(ui, "Real size value", 84.0, &mut size, |field| {
            field.range(0.01..=1000.0).speed(0.01).suffix(" m").max_decimals(2)
        })
        .changed()
        {
            physics.body.size = Some(size);
        }
        ui.weak("longest side");
    });
}

fn obstacle_rows(ui: &mut Ui, cx: &mut Context, physics: &mut Physics) {
    let bounds = cx.editor.rest_bounds();
    let unit = crate::settings::real_size(physics.body.size, bounds.size()) / 1.8;
    let entries = [
        ("Add box", "A block behind the figure", true),
        ("Add sphere", "A ball beside the figure", true),
        ("Add stairs", "The figure stands at the top", true),
    ];
    // Each starts where a falling figure will meet it.
    match buttons(ui, &entries) {
        Some(0) => physics.world.obstacles.push(Obstacle::new(
            ObstacleKind::Box,
            Vec3::NEG_Z * 0.8 * unit,
            Vec3::new(1.2, 0.5, 0.6) * unit,
        )),
        Some(1) => physics.world.obstacles.push(Obstacle::new(
            ObstacleKind::Sphere,
            Vec3::X * 0.9 * unit,
            Vec3::splat(0.7) * unit,
        )),
        Some(_) => {
            let size = Vec3::new(2.0, 1.44, 3.0) * unit;
            physics.world.obstacles.push(Obstacle::new(ObstacleKind::Stairs, Vec3::Z * 0.95 * unit, size));
            physics.world.floor = Some(bounds.min.y - size.y * bounds.size() / (1.8 * unit));
            cx.frame(false);
        }
        None => {}
    }
    let (mut at, had_stairs) =
        (0, physics.world.obstacles.iter().any(|obstacle| obstacle.kind == ObstacleKind::Stairs));
    physics.world.obstacles.retain_mut(|obstacle| {
        at += 1;
        let is_removed =
            row(ui, &format!("{:?} {at}", obstacle.kind), theme::PHYSICS, |ui| ui.small_button("Remove").clicked());
        vector(ui, "Place", &mut obstacle.position, 0.01 * unit);
        vector(ui, "Size", &mut obstacle.size, 0.01 * unit);
        obstacle.size = obstacle.size.max(Vec3::splat(0.01));
        !is_removed
    });
    if had_stairs && physics.world.obstacles.iter().all(|obstacle| obstacle.kind != ObstacleKind::Stairs) {
        physics.world.floor = None;
    }
}
