//! The status line: the mode, the last message and the model's counts.

use std::time::Duration;

use egui::{Align, Label, Layout, RichText, Ui};
use web_time::Instant;

use super::context::Context;
use super::jobs::RunningJob;
use super::panel::Panel;
use super::widgets::sentence;
use super::{problems, theme};
use crate::control::State;
use crate::editor::Editor;
use crate::error::{Error, counted, plain};

const MESSAGE_TIME: Duration = Duration::from_secs(6);

struct Message {
    text: String,
    is_error: bool,
    since: Instant,
}

#[derive(Default)]
pub(super) struct Status {
    message: Option<Message>,
}

impl Status {
    /// Empty text clears it.
    pub fn tell(&mut self, text: &str) {
        self.message =
            (!text.is_empty()).then(|| Message { text: plain(text), is_error: false, since: Instant::now() });
    }

    pub fn complain(&mut self, error: &Error) {
        self.message = Some(Message { text: sentence(&error.to_string()), is_error: true, since: Instant::now() });
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut Context, panel: &dyn Panel, job: Option<&RunningJob>) {
        self.message = self.message.take().filter(|message| message.since.elapsed() < MESSAGE_TIME);
        let (editor, document) = (cx.editor, cx.editor.document());
        ui.horizontal(|ui| {
            ui.colored_label(
                if editor.session().is_some() { theme::PHYSICS } else { theme::ACCENT },
                mode(editor).unwrap_or(panel.mode()),
            );
            ui.separator();
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.weak(format!(
                    "{}, {}",
                    counted(document.skeleton().joints().count(), "joint"),
                    counted(document.triangle_count(), "triangle")
                ));
                problems::button(ui, cx);
                job.into_iter().for_each(|job| job.show_bar(ui));
                let text = match &self.message {
                    Some(message) => {
                        ui.request_repaint_after(MESSAGE_TIME.saturating_sub(message.since.elapsed()));
                        RichText::new(&message.text).color(if message.is_error { theme::ALARM } else { theme::TEXT })
                    }
                    None => RichText::new(panel.advice(editor).unwrap_or(advice(editor))).color(theme::FAINT),
                };
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(text).truncate()));
            });
        });
    }
}

/// What the editor is doing, if anything.
fn mode(editor: &Editor) -> Option<&'static str> {
    Some(match editor.session() {
        _ if let Some(playground) = editor.playground() => {
            ["Playground", "Playground, held"][usize::from(playground.is_paused)]
        }
        _ if let Some((_, figures)) = editor.walkers() => walker_state(figures.walker(0).state()),
        Some(_) if editor.is_recording() => "Recording",
        Some(session) if session.is_paused => "Ragdoll, paused",
        Some(session) if session.is_asleep() => "Ragdoll, at rest",
        Some(_) => "Ragdoll",
        None if editor.is_returning() => "Returning",
        None if editor.clock().is_playing => "Playing",
        None => return None,
    })
}

fn walker_state(state: State) -> &'static str {
    match state {
        State::Standing => "Standing",
        State::Crouching => "Crouching",
        State::Walking => "Walking",
        State::Running => "Running",
        State::Turning => "Turning",
        State::Stopping => "Stopping",
        State::Jumping => "Jumping",
        State::Acting => "Playing a move",
        State::Recovering => "Recovering",
        State::Limp => "Knocked down",
        State::GettingUp => "Getting up",
    }
}

fn advice(editor: &Editor) -> &'static str {
    if editor.is_recording() {
        "Grab and fling the figure. Let go of N to key it all."
    } else if editor.session().is_some() {
        "Drag to grab, click to shove, Ctrl+click to pin. B bakes a clip, and R returns to the pose."
    } else if editor.has_unkeyed_edits() {
        "The pose is not keyed yet: K keys it."
    } else if editor.selected().is_some() {
        "Drag the joint or a handle, or turn it with the arrow keys, Q and E. R lets it fall."
    } else {
        "Click a joint to pose it, or press R to let it fall. ? lists the keys."
    }
}
