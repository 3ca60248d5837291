//! The right-hand column: its tabs, and the panel that is shown.

use egui::{ScrollArea, Ui};

use super::context::{Context, Request};
use super::panel::Panel;
use super::panels::{PANELS, PLAYGROUND};
use super::widgets;
use crate::editor::Editor;

const MAX_TABS_A_ROW: usize = 5;

pub(super) struct Inspector {
    panels: Vec<Box<dyn Panel>>,
    shown: usize,
    playground: Box<dyn Panel>,
}

impl Default for Inspector {
    fn default() -> Self {
        Self { panels: PANELS.iter().map(|(_, new)| new()).collect(), shown: 0, playground: PLAYGROUND() }
    }
}

impl Inspector {
    pub fn panel(&mut self, editor: &Editor) -> &mut dyn Panel {
        if editor.playground().is_some() { &mut *self.playground } else { &mut *self.panels[self.shown] }
    }

    pub fn choose(&mut self, cx: &mut Context, tab: usize) {
        if tab != self.shown && tab < self.panels.len() {
            self.panels[std::mem::replace(&mut self.shown, tab)].leave(cx);
            self.panels[tab].enter(cx);
        }
    }

    pub fn choose_by_label(&mut self, cx: &mut Context, label: &str) {
        let tab = PANELS.iter().position(|row| row.0 == label);
        debug_assert!(tab.is_some(), "there is no panel called {label}");
        self.choose(cx, tab.unwrap_or(self.shown));
    }

    pub fn reset_playground(&mut self) {
        self.playground = PLAYGROUND();
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut Context) {
        if cx.editor.playground().is_some() {
            return self.playground.show(ui, cx);
        }
        let (mut tab, tabs): (_, Vec<_>) = (self.shown, PANELS.iter().map(|row| row.0).enumerate().collect());
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            let rows = tabs.len().div_ceil(MAX_TABS_A_ROW);
            tabs.chunks(tabs.len().div_ceil(rows)).for_each(|row| _ = widgets::segments(ui, &mut tab, row));
        });
        ScrollArea::vertical()
            .id_salt(self.shown)
            .auto_shrink(false)
            .show(ui, |ui| self.panels[self.shown].show(ui, cx));
        if tab != self.shown {
            cx.send(Request::ShowPanelAt(tab));
        }
    }
}
