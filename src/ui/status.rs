//! The status line: the mode, the last message and the model's counts.

use std::time::{Duration, Instant};

use egui::{Align, Label, Layout, RichText, Ui};

use super::{Tab, Workbench, theme};
use crate::error::{Error, plain};

const MESSAGE_TIME: Duration = Duration::from_secs(6);

pub(super) struct Message {
    text: String,
    is_error: bool,
    since: Instant,
}

impl Workbench {
    pub(super) fn tell(&mut self, text: &str) {
        self.message = Some(Message { text: plain(text), is_error: false, since: Instant::now() });
    }

    pub(super) fn complain(&mut self, error: &Error) {
        self.message = Some(Message { text: sentence(&error.to_string()), is_error: true, since: Instant::now() });
    }

    fn mode(&self) -> &'static str {
        match self.editor.session() {
            _ if let Some(playground) = self.editor.playground() => {
                ["Playground", "Playground, held"][usize::from(playground.is_paused)]
            }
            _ if let Some((walkers, ragdoll)) = self.editor.walkers() => {
                super::walk_panel::state_name(crate::gait::walker(ragdoll, 0).state())
            }
            Some(_) if self.editor.is_recording() => "Recording",
            Some(session) if session.is_paused => "Ragdoll, paused",
            Some(session) if session.is_asleep() => "Ragdoll, at rest",
            Some(_) => "Ragdoll",
            None if self.editor.is_returning() => "Returning",
            None if self.editor.clock().is_playing => "Playing",
            None if self.tab == Tab::Rig => "Rigging",
            None => "Posing",
        }
    }

    fn advice(&self) -> &'static str {
        match self.tab {
            _ if self.editor.playground().is_some() => self.toys.tool.advice(),
            Tab::Walk => {
                "Click the floor or hold the arrow keys to walk, with Shift to run. J jumps, and V crouches. Click the figure to throw a weight."
            }
            _ if self.editor.is_recording() => "Grab and fling the figure. Let go of N to key it all.",
            _ if self.editor.session().is_some() => {
                "Drag to grab, click to shove, Ctrl+click to pin. B bakes a clip, and R returns to the pose."
            }
            Tab::Springs => "Select the first joint of a chain and make it springy. Then play a clip, and bake it.",
            Tab::Rig
                if self.editor.document().skeleton().base().is_none() && !self.editor.document().parts().is_empty() =>
            {
                "Stand the mesh up if it is lying down. Then Biped, Quadruped or Any shape gives it a skeleton."
            }
            Tab::Rig => self.rig.tool.advice(),
            _ if self.editor.has_unkeyed_edits() => "The pose is not keyed yet: K keys it.",
            _ if self.editor.selected().is_some() => {
                "Drag the joint or a handle, or turn it with the arrow keys, Q and E. R lets it fall."
            }
            _ => "Click a joint to pose it, or press R to let it fall. F1 lists the keys.",
        }
    }

    pub(super) fn status_line(&mut self, ui: &mut Ui) {
        self.message = self.message.take().filter(|message| message.since.elapsed() < MESSAGE_TIME);
        ui.horizontal(|ui| {
            ui.colored_label(if self.editor.session().is_some() { theme::PHYSICS } else { theme::ACCENT }, self.mode());
            ui.separator();
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let document = self.editor.document();
                ui.weak(format!(
                    "{} joints, {} triangles",
                    document.skeleton().joints().count(),
                    document.triangle_count()
                ));
                self.problems_button(ui);
                self.job_status(ui);
                let text = match &self.message {
                    Some(message) => {
                        ui.request_repaint_after(MESSAGE_TIME.saturating_sub(message.since.elapsed()));
                        RichText::new(&message.text).color(if message.is_error { theme::ALARM } else { theme::TEXT })
                    }
                    None => RichText::new(self.advice()).color(theme::FAINT),
                };
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(text).truncate()));
            });
        });
    }
}

/// With a capital letter.
pub(super) fn sentence(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
