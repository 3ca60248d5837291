//! Watching a figure learn to walk.

use egui::{Align2, FontId, Sense, Stroke, Ui, pos2, remap, vec2};
use glam::Vec3;

use super::lanes;
use crate::bake::{Evolution, Evolve};
use crate::editor::{Command, Done, Editor, Work};
use crate::error::Result;
use crate::skeleton::Pose;
use crate::ui::context::{Context, Request};
use crate::ui::panel::Panel;
use crate::ui::task::Task;
use crate::ui::widgets::{buttons, heading, hint, main_button, slider};
use crate::ui::{doubts, theme};

/// In figure lengths.
const LANE_WIDTH: f32 = 0.55;
/// In points.
const PLOT_HEIGHT: f32 = 110.0;

#[derive(Default)]
pub(super) struct EvolvePanel {
    wanted: Evolve,
    /// As far as it has got, with the revision of the model that it is for.
    evolution: Option<(u64, Evolution)>,
    /// The next generation, while it is learning.
    task: Option<Task<Evolution>>,
    /// The generation that is racing, and the seconds since it set off.
    race: Option<(Evolution, f32)>,
}

fn advance(ui: &Ui, mut evolution: Evolution) -> Task<Evolution> {
    Task::brief(ui, move |_| evolution.advance().map(|()| evolution))
}

impl Panel for EvolvePanel {
    fn show(&mut self, ui: &mut Ui, cx: &mut Context) {
        heading(ui, "Learn to walk");
        hint(
            ui,
            "Sixteen copies try to walk on their own muscles, and the best are bred. Stop when you like the leader.",
        );
        doubts::banner(ui, cx);
        ui.add_enabled_ui(self.evolution.is_none(), |ui| {
            slider(ui, ("Length", theme::TEXT), &mut self.wanted.seconds, 2.0..=12.0, " s")
        });
        let label = match (&self.task, &self.evolution) {
            (Some(_), _) => "Stop",
            (None, Some(_)) => "Go on",
            (None, None) => "Start",
        };
        if main_button(ui, label).clicked() && self.task.take().is_none() {
            self.start(ui, cx).unwrap_or_else(|error| cx.send(Request::Complain(error)));
        }
        let Some((_, evolution)) = self.evolution.as_ref().filter(|own| !own.1.scores().is_empty()) else { return };
        heading(ui, &format!("Best score, generation {}", evolution.scores().len()));
        plot(ui, evolution.scores());
        match buttons(
            ui,
            &[("Bake the best", "Adds its walk as a clip", true), ("Start afresh", "With another seed", true)],
        ) {
            Some(0) => self.bake(cx).unwrap_or_else(|error| cx.send(Request::Complain(error))),
            Some(_) => {
                *self = Self { wanted: Evolve { seed: self.wanted.seed + 1, ..self.wanted.clone() }, ..Self::default() }
            }
            None => {}
        }
    }

    fn update(&mut self, ui: &Ui, cx: &mut Context) {
        if self.evolution.take_if(|own| own.0 != cx.editor.revision()).is_some() {
            (self.task, self.race) = (None, None);
        }
        match self.task.as_ref().and_then(|task| task.poll(ui)) {
            Some(Ok(evolution)) => {
                self.task = Some(advance(ui, evolution.clone()));
                self.evolution = Some((cx.editor.revision(), evolution));
            }
            Some(Err(error)) => {
                self.task = None;
                cx.send(Request::Complain(error));
            }
            None => {}
        }
        // A race is watched to its end, though later generations may be done by then.
        self.race.take_if(|race| race.1 > self.wanted.seconds);
        if let Some((_, newest)) = self.evolution.as_ref().filter(|own| !own.1.scores().is_empty()) {
            self.race.get_or_insert_with(|| (newest.clone(), 0.0)).1 += ui.input(|input| input.stable_dt);
            ui.request_repaint();
        }
    }

    fn leave(&mut self, _: &mut Context) {
        self.task = None;
    }

    fn mode(&self) -> &'static str {
        "Evolving"
    }

    fn options(&self, options: crate::view::Options) -> crate::view::Options {
        crate::view::Options { shows_skeleton: options.shows_skeleton && self.race.is_none(), ..options }
    }

    fn poses(&self, editor: &Editor) -> Option<Vec<Pose>> {
        let (evolution, seconds) = self.race.as_ref()?;
        let is_current = self.evolution.as_ref()?.0 == editor.revision();
        lanes::spread(editor, evolution.race(*seconds).filter(|_| is_current), (self.row(editor)?, LANE_WIDTH))
    }

    fn row(&self, editor: &Editor) -> Option<Vec3> {
        self.evolution.as_ref().and(editor.ragdoll_bodies()).map(|ragdoll| ragdoll.plan.facing * Vec3::X)
    }
}

impl EvolvePanel {
    fn start(&mut self, ui: &Ui, cx: &Context) -> Result<()> {
        let evolution =
            self.evolution.take().map_or_else(|| cx.editor.document().evolution(&self.wanted), |own| Ok(own.1))?;
        self.task = Some(advance(ui, evolution.clone()));
        self.evolution = Some((cx.editor.revision(), evolution));
        Ok(())
    }

    /// The log gets the generations so far, so that a script makes the same clip.
    fn bake(&mut self, cx: &mut Context) -> Result<()> {
        let (Some((_, evolution)), mut document) = (&self.evolution, cx.editor.document().clone()) else {
            return Ok(());
        };
        let (steps, report) = evolution.best()?;
        document.add_clip(document.record("evolved", &steps, self.wanted.fps)?)?;
        let work = Work::Evolve(Evolve { generations: evolution.scores().len() as u32, ..self.wanted.clone() });
        cx.run(Command::Work(work, Done(Some(Box::new(document)))));
        cx.run(Command::Play(true));
        cx.tell(&crate::ui::widgets::sentence(&report));
        Ok(())
    }
}

/// The scores never fall, so the first and the last are the range.
fn plot(ui: &mut Ui, scores: &[f32]) {
    let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), PLOT_HEIGHT), Sense::hover());
    let (area, low, high) = (response.rect.shrink(8.0), scores[0], scores[scores.len() - 1]);
    painter.rect_filled(response.rect, 4.0, ui.visuals().extreme_bg_color);
    let point = |(at, &score): (usize, &f32)| {
        let x = remap(at as f32, 0.0..=scores.len().max(2) as f32 - 1.0, area.x_range());
        pos2(x, remap(score, low..=high.max(low + 0.1), area.bottom()..=area.top()))
    };
    painter.line(scores.iter().enumerate().map(point).collect(), Stroke::new(2.0, theme::ACCENT));
    for (score, corner, anchor) in
        [(high, area.left_top(), Align2::LEFT_TOP), (low, area.right_bottom(), Align2::RIGHT_BOTTOM)]
    {
        painter.text(corner, anchor, format!("{score:.2}"), FontId::proportional(12.0), theme::TEXT);
    }
}
