//! Aiming a blow, comparing variations of the reaction, and baking one.

use egui::{Align2, Painter, Pos2, Ui};
use glam::Vec3;
use rayon::prelude::*;

use super::lanes;
use crate::bake::Reaction;
use crate::clip::Clip;
use crate::control::Outcome;
use crate::editor::{ClipId, Command, Editor, Touch, Work};
use crate::skeleton::Pose;
use crate::ui::context::{Context, Request};
use crate::ui::panel::Panel;
use crate::ui::pointer::Drag;
use crate::ui::scene_view::{SceneView, draw_arrow};
use crate::ui::task::Task;
use crate::ui::widgets::{self, buttons, heading, hint, main_button, segments, slider};
use crate::ui::{doubts, output, theme};
use crate::view::Options;

const OUTCOMES: [(Outcome, &str); 3] =
    [(Outcome::Stagger, "Stagger"), (Outcome::Knockdown, "Knockdown"), (Outcome::Death, "Death")];
const VARIATIONS: u64 = 5;
/// In m/s: the blow of an arrow as long as the figure, the usual one, and the hardest.
const ARROW_SPEED: f32 = 6.0;
const USUAL_SPEED: f32 = 1.5;
const MAX_SPEED: f32 = 8.0;
/// In figure lengths: between shown.
const LANE_WIDTH: f32 = 0.9;
/// Seconds between the end of the variations and their next showing.
const PAUSE: f32 = 0.6;
/// How near the pointer must be to the arrow's head, in points.
const HANDLE_REACH: f32 = 16.0;

#[derive(Debug, Clone, Copy)]
struct Blow {
    touch: Touch,
    /// In m/s.
    push: Vec3,
    /// The clip that it lands in, and when.
    moment: (Option<usize>, f32),
}

struct Variations {
    reactions: Vec<Reaction>,
    clips: Vec<Clip>,
    /// Of the model that they are for.
    revision: u64,
    seconds: f32,
}

pub(super) struct ReactPanel {
    outcome: Outcome,
    seed: u64,
    blow: Option<Blow>,
    /// Whether the arrow's head is being dragged, and not its tail.
    is_aiming: bool,
    task: Option<Task<Variations>>,
    variations: Option<Variations>,
}

impl Default for ReactPanel {
    fn default() -> Self {
        Self { outcome: Outcome::Stagger, seed: 0, blow: None, is_aiming: false, task: None, variations: None }
    }
}

impl Blow {
    /// In model space.
    fn head(&self, editor: &Editor) -> Vec3 {
        self.touch.place + self.push / ARROW_SPEED * editor.rest_bounds().size()
    }

    /// The direction in which variations are set side by side.
    fn across(&self) -> Vec3 {
        Vec3::Y.cross(self.push).normalize_or(Vec3::X)
    }
}

fn moment(editor: &Editor) -> (Option<usize>, f32) {
    (editor.clock().clip, editor.clock().clip.map_or(0.0, |_| editor.clock().time))
}

impl Panel for ReactPanel {
    fn show(&mut self, ui: &mut Ui, cx: &mut Context) {
        heading(ui, "Reaction");
        if cx.editor.ragdoll_bodies().is_none() {
            return hint(ui, "A reaction needs a skeleton. The Rig step makes one in a click.");
        }
        doubts::banner(ui, cx);
        let mut has_changed = segments(ui, &mut self.outcome, &OUTCOMES);
        match &mut self.blow {
            Some(blow) => {
                let (direction, mut speed) = blow.push.normalize_and_length();
                if slider(ui, ("Blow, m/s", theme::TEXT), &mut speed, 0.1..=MAX_SPEED, "") {
                    (blow.push, has_changed) = (direction * speed, true);
                }
                hint(ui, "Drag the arrow's head to aim it, and its dot to move it. It lands at the timeline's moment.");
            }
            None => hint(ui, "Choose a moment on the timeline. Then drag from the body, the way that the blow goes."),
        }
        temperament_rows(ui, cx);
        heading(ui, "Variations");
        output::root_motion_row(ui, cx);
        if has_changed {
            (self.task, self.variations) = (None, None);
        }
        if self.task.is_some() {
            ui.spinner();
        } else if self.variations.is_some() {
            hint(ui, "Click the one to keep.");
            match buttons(ui, &[("Others", "Five more variations", true), ("Back to the blow", "To move it", true)]) {
                Some(0) => {
                    self.seed += 1;
                    self.shoot(ui, cx);
                }
                Some(_) => self.variations = None,
                None => {}
            }
        } else if ui.add_enabled_ui(self.blow.is_some(), |ui| main_button(ui, "Show five variations")).inner.clicked() {
            self.shoot(ui, cx);
        }
    }

    fn enter(&mut self, cx: &mut Context) {
        [Command::Ragdoll(false), Command::Play(false)].into_iter().for_each(|command| cx.run(command));
    }

    fn update(&mut self, ui: &Ui, cx: &mut Context) {
        let (editor, skeleton) = (cx.editor, cx.editor.document().skeleton());
        self.blow.take_if(|blow| blow.touch.joint.index() >= skeleton.len());
        // The marker rides on its joint to another moment.
        if let Some(blow) = self.blow.as_mut().filter(|blow| blow.moment != moment(editor)) {
            let frame = |(clip, time): (Option<usize>, f32)| {
                let pose =
                    clip.and_then(|clip| editor.document().clips().nth(clip)).map(|clip| clip.pose_at(skeleton, time));
                skeleton.model_transform(pose.as_ref().unwrap_or(skeleton.rest()), Some(blow.touch.joint))
            };
            let carried = frame(moment(editor)) * crate::math::safe_inverse(&frame(blow.moment));
            (blow.touch.place, blow.moment) = (carried.transform_point3(blow.touch.place), moment(editor));
            (self.task, self.variations) = (None, None);
        }
        if let Some(outcome) = self.task.as_ref().and_then(|task| task.poll(ui)) {
            (self.task, self.variations) = (None, outcome.map_err(|error| cx.send(Request::Complain(error))).ok());
        }
        self.variations.take_if(|shown| shown.revision != editor.revision());
        if let Some(shown) = &mut self.variations {
            let longest = shown.clips.iter().map(Clip::seconds).fold(0.0, f32::max);
            shown.seconds = (shown.seconds + ui.input(|input| input.stable_dt)) % (longest + PAUSE);
            ui.request_repaint();
        }
    }

    fn mode(&self) -> &'static str {
        "Reacting"
    }

    fn advice(&self, _: &Editor) -> Option<&'static str> {
        Some(if self.variations.is_some() {
            "Click a variation to bake it."
        } else {
            "Drag from the body to aim a blow."
        })
    }

    fn options(&self, options: Options) -> Options {
        Options { shows_skeleton: false, ..options }
    }

    fn poses(&self, editor: &Editor) -> Option<Vec<Pose>> {
        let shown = self.variations.as_ref().filter(|shown| shown.revision == editor.revision())?;
        let poses = shown.clips.iter().map(|clip| clip.pose_at(editor.document().skeleton(), shown.seconds));
        lanes::spread(editor, poses, (self.blow?.across(), LANE_WIDTH))
    }

    fn row(&self, _: &Editor) -> Option<Vec3> {
        self.blow.filter(|_| self.task.is_some() || self.variations.is_some()).map(|blow| blow.across())
    }

    fn press(&mut self, cx: &mut Context, scene: &SceneView, pointer: Pos2) -> Option<Drag> {
        let is_on = |point: Option<Vec3>| {
            point.and_then(|point| scene.project(point)).is_some_and(|at| at.distance(pointer) < HANDLE_REACH)
        };
        if self.variations.is_some() {
            return None;
        }
        let is_on_head = is_on(self.blow.map(|blow| blow.head(cx.editor)));
        self.is_aiming = is_on_head || !is_on(self.blow.map(|blow| blow.touch.place));
        if self.is_aiming && !is_on_head {
            self.place(cx, scene, pointer)?;
        }
        Some(Drag::Panel)
    }

    fn drag(&mut self, cx: &mut Context, scene: &SceneView, pointer: Pos2) {
        match &mut self.blow {
            Some(blow) if self.is_aiming => {
                let arrow = scene.in_upright_plane(pointer, blow.touch.place).map(|head| head - blow.touch.place);
                let push = arrow
                    .map(|arrow| (arrow * ARROW_SPEED / cx.editor.rest_bounds().size()).clamp_length_max(MAX_SPEED));
                blow.push = push.filter(|&push| push != Vec3::ZERO).unwrap_or(blow.push);
            }
            _ => _ = self.place(cx, scene, pointer),
        }
    }

    fn click(&mut self, cx: &mut Context, scene: &SceneView, pointer: Pos2) {
        let Some(shown) = &self.variations else {
            self.place(cx, scene, pointer);
            return;
        };
        if let Some((hit, blow)) = scene.surface_at(pointer).zip(self.blow) {
            cx.start_work(Work::React(blow.moment.0.map(ClipId), shown.reactions[hit.figure].clone()));
        }
    }

    fn draw(&self, painter: &Painter, cx: &Context, scene: &SceneView) {
        let Some(blow) = self.blow.filter(|_| self.variations.is_none() && !cx.editor.clock().is_playing) else {
            return;
        };
        if let [Some(from), Some(to)] = [blow.touch.place, blow.head(cx.editor)].map(|end| scene.project(end)) {
            draw_arrow(painter, [from, to], theme::ALARM);
            painter.circle(from, 6.0, theme::ALARM, theme::OUTLINE);
            widgets::tag(
                painter,
                to + egui::vec2(0.0, -14.0),
                Align2::CENTER_BOTTOM,
                &format!("{:.1} m/s", blow.push.length()),
                theme::TEXT,
            );
        }
    }
}

impl ReactPanel {
    /// Puts the blow on the skin under the pointer. A first one goes away from the camera.
    fn place(&mut self, cx: &Context, scene: &SceneView, pointer: Pos2) -> Option<()> {
        let away = scene.ray(pointer).direction.with_y(0.0).normalize_or(Vec3::NEG_Z) * USUAL_SPEED;
        let push = self.blow.map_or(away, |blow| blow.push);
        self.blow = Some(Blow { touch: scene.touch_at(pointer)?, push, moment: moment(cx.editor) });
        Some(())
    }

    fn shoot(&mut self, ui: &Ui, cx: &Context) {
        let Some(Blow { touch, push, moment: (clip, time) }) = self.blow else { return };
        // With no clip it starts from another pose than the one that was clicked.
        let (joint, position) = (Some(touch.joint), clip.map(|_| touch.place));
        let reaction =
            Reaction { outcome: self.outcome, push, time, joint, position, seed: self.seed, ..Reaction::default() };
        let reactions: Vec<_> = (1..=VARIATIONS).map(|number| reaction.varied(number)).collect();
        let (document, revision) = (cx.editor.document().clone(), cx.editor.revision());
        self.variations = None;
        self.task = Some(Task::brief(ui, move |progress| {
            let bake = |reaction: &Reaction| Ok(document.react("", clip, reaction, progress)?.0);
            Ok(Variations {
                clips: reactions.par_iter().map(bake).collect::<crate::error::Result<_>>()?,
                reactions,
                revision,
                seconds: 0.0,
            })
        }));
    }
}

fn temperament_rows(ui: &mut Ui, cx: &mut Context) {
    heading(ui, "Temperament, saved with the model");
    let mut physics = cx.editor.document().physics.clone();
    let own = &mut physics.temperament;
    let sliders = [("How alive", &mut own.alive), ("How tough", &mut own.tough), ("How dramatic", &mut own.dramatic)];
    if sliders.map(|(label, value)| slider(ui, (label, theme::TEXT), value, 0.0..=1.0, "")).contains(&true) {
        cx.run(Command::SetPhysics(physics));
    }
}
