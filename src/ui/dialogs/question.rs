//! The box that follows a failed trial: what is wrong, and where it is a matter of which way, pictures to choose from.

use egui::{Button, Image, RichText, TextureHandle, Ui, vec2};
use glam::{Affine3A, Mat3, Quat, Vec2, Vec3};

use super::photograph::photograph;
use crate::document::{Document, Fault, Prepared};
use crate::editor::{Command, Work};
use crate::error::plain;
use crate::math::Bounds;
use crate::ui::context::{Context, Dialog};
use crate::ui::theme;
use crate::ui::widgets::{choices, hint, sentence};
use crate::view::Guest;

/// The side of a picture, in points.
const PICTURE: f32 = 150.0;
const UPS: [Vec3; 6] = [Vec3::Y, Vec3::Z, Vec3::X, Vec3::NEG_Y, Vec3::NEG_Z, Vec3::NEG_X];

/// One way to read the model's axes.
struct Answer {
    up: Vec3,
    forward: Vec3,
    picture: Option<TextureHandle>,
}

pub(in crate::ui) struct Question {
    /// The model before the work, which is done again with the answer.
    before: Document,
    /// Whether the work changed it, and so must be undone first.
    is_changed: bool,
    work: Work,
    faults: Vec<Fault>,
    asks_up: bool,
    answers: Vec<Answer>,
}

impl Question {
    /// None if the figure passed its trial.
    pub fn about((before, is_changed): (Document, bool), work: Work, report: &Prepared) -> Option<Self> {
        let asks_up = report.faults.iter().any(|fault| matches!(fault, Fault::Up(_)));
        let answer = |up: Vec3, quarters: usize| {
            let forward = Quat::from_rotation_arc(Vec3::Y, up)
                * Quat::from_rotation_y(quarters as f32 * std::f32::consts::FRAC_PI_2)
                * Vec3::Z;
            Answer { up, forward: forward.round() + 0.0, picture: None }
        };
        let answers = match asks_up {
            true => UPS.map(|up| answer(up, 0)).into(),
            false if report.faults.iter().any(|fault| matches!(fault, Fault::Facing(_))) => {
                (0..4).map(|quarters| answer(report.up, quarters)).collect()
            }
            false => Vec::new(),
        };
        (!report.faults.is_empty()).then(|| Self {
            before,
            is_changed,
            work,
            faults: report.faults.clone(),
            asks_up,
            answers,
        })
    }

    /// The model as it would stand, from the front.
    fn photograph(&self, ui: &Ui, cx: &Context, &Answer { up, forward, .. }: &Answer) -> Option<TextureHandle> {
        let pose = self.before.skeleton().rest().clone();
        let turn = Affine3A::from_mat3(Mat3::from_cols(up.cross(forward), up, forward).transpose());
        let around = |placement: Affine3A| {
            self.before
                .bounds(&pose)
                .corners()
                .into_iter()
                .map(|corner| placement.transform_point3(corner))
                .collect::<Bounds>()
        };
        let turned = around(turn);
        let placement = Affine3A::from_scale(Vec3::splat(turned.size().recip()))
            * Affine3A::from_translation(-turned.centre().with_y(turned.min.y))
            * turn;
        let (bounds, view) = (around(placement), (if self.asks_up { 35.0 } else { 0.0 }, Vec2::splat(PICTURE)));
        photograph(ui, cx, &[Guest { document: &self.before, pose, placement }], bounds, view)
    }

    /// Returns the one that was clicked.
    fn pictures(&mut self, ui: &mut Ui, cx: &Context) -> Option<usize> {
        for at in 0..self.answers.len() {
            self.answers[at].picture =
                self.answers[at].picture.take().or_else(|| self.photograph(ui, cx, &self.answers[at]));
        }
        let picture = |ui: &mut Ui, (at, answer): (usize, &Answer)| {
            let button = answer.picture.as_ref().map_or(Button::new(""), |picture| {
                Button::image(Image::new(picture).fit_to_exact_size(vec2(PICTURE, PICTURE)))
            });
            let response = ui.add(button);
            response.widget_info(|| {
                egui::WidgetInfo::labeled(egui::WidgetType::Button, true, format!("Picture {}", at + 1))
            });
            response.clicked().then_some(at)
        };
        ui.horizontal_wrapped(|ui| self.answers.iter().enumerate().filter_map(|own| picture(ui, own)).last()).inner
    }
}

impl Dialog for Question {
    fn width(&self) -> f32 {
        (PICTURE + 26.0) * if self.answers.len() == 4 { 4.0 } else { 3.0 }
    }

    fn show(&mut self, ui: &mut Ui, cx: &mut Context) -> bool {
        let (title, advice) = match self.answers.len() {
            0 => (
                "It failed its own test",
                "The Check step shows what each part was taken for, and a click corrects it.",
            ),
            _ if self.asks_up => ("Which way is up?", "Click the picture in which it stands."),
            _ => ("Which way does it face?", "Click the picture in which it looks at you."),
        };
        ui.heading(title);
        for fault in self.faults.iter().filter(|fault| !matches!(fault, Fault::Up(_) | Fault::Facing(_))) {
            ui.label(RichText::new(sentence(&plain(&fault.symptom()))).color(theme::ACCENT));
        }
        hint(ui, advice);
        if let Some(at) = self.pictures(ui, cx) {
            let (mut physics, Answer { up, forward, .. }) = (self.before.physics.clone(), &self.answers[at]);
            if self.asks_up {
                physics.corrections.up = Some(*up)
            } else {
                physics.corrections.forward = Some(*forward)
            }
            let commands = [Command::Play(false)].into_iter().chain(self.is_changed.then_some(Command::Undo));
            commands.chain([Command::SetPhysics(physics)]).for_each(|command| cx.run(command));
            cx.start_work(self.work.clone());
            return true;
        }
        let pressed = choices(ui, &["Keep it", "Check it"]);
        if pressed == Some(1) {
            cx.show_panel("Check");
        }
        pressed.is_some()
    }
}
