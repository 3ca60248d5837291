//! The window's one job: the box that the user waits at, and the jobs that change the document.

use std::time::{Duration, Instant};

use egui::{Modal, ProgressBar, Ui};

use super::context::{Context, Job, Request};
use super::dialogs::Failure;
use super::task::Task;
use super::{theme, widgets};
use crate::editor::{Command, Done, Editor, Work};
use crate::error::counted;

/// A job that is over sooner than this never shows its box.
const PATIENCE: Duration = Duration::from_millis(250);

pub(super) struct RunningJob {
    title: &'static str,
    task: Task<Vec<Request>>,
    since: Instant,
    /// Whether the user must wait for it.
    pub is_blocking: bool,
}

impl RunningJob {
    pub fn start(ui: &Ui, title: &'static str, job: Job) -> Self {
        Self { title, task: Task::start(ui, job), since: Instant::now(), is_blocking: true }
    }

    /// Makes automatic weights afresh in the background.
    pub fn reweigh(ui: &Ui, editor: &Editor) -> Self {
        let (mut document, revision) = (editor.document().clone(), editor.revision());
        let job: Job = Box::new(move |progress| {
            let notes = document.auto_weight(progress);
            let command = Command::Reweigh(Done(notes.is_ok().then(|| Box::new(document))));
            Ok(vec![
                Request::IfRevision(revision),
                Request::Run(command),
                Request::Notes(notes.unwrap_or_else(|error| vec![error.to_string()])),
            ])
        });
        Self { is_blocking: false, ..Self::start(ui, "Weighting", job) }
    }

    /// What is left to do, once it is over or cancelled.
    pub fn poll(&self, ui: &Ui) -> Option<Vec<Request>> {
        if let Some(outcome) = self.task.poll(ui) {
            let title = format!("{} failed", self.title);
            return Some(outcome.unwrap_or_else(|error| vec![Request::Dialog(Box::new(Failure { title, error }))]));
        }
        let contents = |ui: &mut Ui| {
            ui.set_width(320.0);
            ui.heading(format!("{}…", self.title));
            if !self.task.progress.stage().0.is_empty() {
                widgets::progress_bar(ui, &self.task.progress);
            }
            ui.button("Cancel").clicked()
        };
        let is_shown = self.is_blocking && self.since.elapsed() > PATIENCE;
        (is_shown && Modal::new("job".into()).frame(theme::dialog(ui)).show(ui, contents).inner).then(Vec::new)
    }

    /// For the status line.
    pub fn show_bar(&self, ui: &mut Ui) {
        if !self.is_blocking {
            ui.add(
                ProgressBar::new(self.task.progress.stage().1).text(self.title).desired_width(150.0).corner_radius(3),
            );
        }
    }
}

/// Does `work` on a copy of the document, and takes the result as one undo step.
pub(super) fn start_work(cx: &mut Context, work: Work) {
    let (mut document, is_rigging) = (cx.editor.document().clone(), work.is_rigging());
    cx.start_job(if is_rigging { "Rigging" } else { "Making clips" }, move |progress| {
        let before = document.clips().len();
        let notes = work.clone().run(&mut document, progress)?;
        let (joints, added) =
            (counted(document.skeleton().joints().count(), "joint"), document.clips().len().saturating_sub(before));
        let made = match document.clips().last() {
            _ if is_rigging => {
                format!("Skinned to {joints}. Drag any that is misplaced, or press R to let it fall.")
            }
            Some(clip) if added == 1 => format!("Added \"{}\"", clip.name),
            _ => format!("Added {added} clips. C steps through them."),
        };
        let has_notes = !notes.is_empty();
        let mut requests = vec![
            Request::Run(Command::Work(work, Done(Some(Box::new(document))))),
            Request::Notes(notes),
            Request::Tell(made),
        ];
        // What was guessed or left out is shown at once, and not behind a button.
        requests.extend(has_notes.then(|| Request::Adjust(Box::new(|view| view.shows_problems = true))));
        if is_rigging {
            requests.push(Request::ShowPanel("Bones"));
        } else {
            requests.extend([Command::Ragdoll(false), Command::Play(true)].map(Request::Run));
            requests.push(Request::Adjust(Box::new(|view| view.is_following = true)));
        }
        Ok(requests)
    });
}
