//! The right-hand column: the user's steps, their tabs, and the panel that is shown.

use egui::{ScrollArea, Ui};

use super::context::{Context, Request};
use super::panel::Panel;
use super::panels::{GUIDE, PANELS, PLAYGROUND, STEPS};
use super::{guide, widgets};
use crate::editor::Editor;

pub(super) struct Inspector {
    panels: Vec<Box<dyn Panel>>,
    shown: usize,
    /// The panel that each step last showed.
    last_shown: [usize; STEPS.len()],
    /// The one that the editor last showed.
    last_edited: usize,
    playground: Box<dyn Panel>,
}

fn panels_of(step: usize) -> impl Iterator<Item = usize> + Clone {
    (0..PANELS.len()).filter(move |&panel| PANELS[panel].0 == STEPS[step])
}

impl Default for Inspector {
    fn default() -> Self {
        let last_shown = std::array::from_fn(|step| panels_of(step).next().unwrap_or(0));
        Self {
            panels: PANELS.iter().map(|row| row.2()).collect(),
            shown: 0,
            last_shown,
            last_edited: last_shown[1],
            playground: PLAYGROUND(),
        }
    }
}

impl Inspector {
    pub fn panel(&mut self, editor: &Editor) -> &mut dyn Panel {
        if editor.playground().is_some() { &mut *self.playground } else { &mut *self.panels[self.shown] }
    }

    pub fn label(&self) -> &'static str {
        PANELS[self.shown].1
    }

    pub fn is_guided(&self, editor: &Editor) -> bool {
        PANELS[self.shown].0 == GUIDE && editor.playground().is_none()
    }

    /// The label of the editor's panel to go back to.
    pub fn last_edited(&self) -> &'static str {
        PANELS[self.last_edited].1
    }

    fn step(&self) -> Option<usize> {
        STEPS.iter().position(|&step| step == PANELS[self.shown].0)
    }

    fn choose(&mut self, cx: &mut Context, panel: usize) {
        if panel != self.shown {
            let before = std::mem::replace(&mut self.shown, panel);
            self.panels[before].leave(cx);
            if self.panels[before].has_side() != self.panels[panel].has_side() {
                cx.frame(false);
            }
            self.panels[panel].enter(cx);
            if let Some(step) = self.step() {
                (self.last_shown[step], self.last_edited) = (panel, panel);
            }
        }
    }

    pub fn choose_step(&mut self, cx: &mut Context, step: usize) {
        let next = panels_of(step).find(|&panel| panel > self.shown).or(panels_of(step).next());
        self.choose(cx, next.filter(|_| Some(step) == self.step()).unwrap_or(self.last_shown[step]));
    }

    pub fn choose_by_label(&mut self, cx: &mut Context, label: &str) {
        let panel = PANELS.iter().position(|row| row.1 == label);
        debug_assert!(panel.is_some(), "there is no panel called {label}");
        self.choose(cx, panel.unwrap_or(self.shown));
    }

    pub fn reset_playground(&mut self) {
        self.playground = PLAYGROUND();
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut Context) {
        if cx.editor.playground().is_some() {
            return self.playground.show(ui, cx);
        }
        let (mut step, steps): (_, Vec<_>) = (self.step(), (0..).map(Some).zip(STEPS).collect());
        let (mut panel, tabs): (_, Vec<_>) =
            (self.shown, step.into_iter().flat_map(panels_of).map(|panel| (panel, PANELS[panel].1)).collect());
        if !cx.is_guided {
            widgets::segments(ui, &mut step, &steps);
        }
        if tabs.len() > 1 {
            ui.horizontal(|ui| {
                (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (2.0, 8.0);
                tabs.into_iter().for_each(|(own, label)| _ = ui.selectable_value(&mut panel, own, label));
            });
        }
        if cx.is_guided {
            guide::onward(ui, cx, &mut *self.panels[self.shown]);
        }
        ScrollArea::vertical()
            .id_salt(self.shown)
            .auto_shrink(false)
            .show(ui, |ui| self.panels[self.shown].show(ui, cx));
        if let Some(step) = step.filter(|_| step != self.step()) {
            cx.send(Request::ShowStep(step));
        } else if panel != self.shown {
            cx.show_panel(PANELS[panel].1);
        }
    }
}
