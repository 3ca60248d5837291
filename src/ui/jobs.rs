//! The window's one job: the box that the user waits at, and the jobs that change the document.

use std::sync::Arc;
use std::time::Duration;

use egui::{Modal, ProgressBar, Ui};
use web_time::Instant;

use super::context::{Context, Job, Request};
use super::dialogs::{Failure, Question};
use super::task::Task;
use super::{theme, widgets};
use crate::document::{Document, Fault};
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
        let revision = editor.revision();
        let job = Work::Weigh.errand(editor.document(), move |done| {
            let (document, notes) = match done {
                Ok((document, report)) => (Some(Box::new(document)), report.notes),
                Err(error) => (None, vec![error.to_string()]),
            };
            Ok(vec![
                Request::IfRevision(revision),
                Request::Run(Command::Reweigh(Done(document))),
                Request::Notes(notes),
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

/// Does `work` on a copy of the document, takes the result as one undo step, and goes on to `then`.
pub(super) fn start_work(cx: &mut Context, work: Work, then: Vec<Request>) {
    let (original, is_guided, is_check) = (cx.editor.document().clone(), cx.is_guided, matches!(work, Work::Prepare));
    let title = match work.is_rigging() {
        true if is_check && original.skeleton().base().is_some() => "Checking the rig",
        true => "Rigging",
        false => "Making clips",
    };
    let job = work.clone().errand(cx.editor.document(), move |done| {
        let (document, report) = done?;
        let is_same = is_check
            && report.notes.is_empty()
            && document.physics == original.physics
            && Arc::ptr_eq(&document.skeleton, &original.skeleton);
        let news = news(&work, &original, &document, is_guided);
        // The guide has asked already, before it showed the moves.
        let question = Question::about((original, !is_same), work.clone(), &report).filter(|_| is_check || !is_guided);
        let notes: Vec<_> = report.faults.iter().map(Fault::symptom).chain(report.notes).collect();
        // What was guessed or left out is shown at once, and not behind a button. The guide has it in its panel.
        let shows_notes = !notes.is_empty() && question.is_none() && !is_guided;
        let mut requests = vec![Request::Adjust(Box::new(move |view| {
            (view.is_prepared, view.shows_problems) =
                (view.is_prepared || is_check, view.shows_problems || shows_notes);
        }))];
        requests.extend((!is_same || !notes.is_empty()).then_some(Request::Notes(notes)));
        let is_rigging = work.is_rigging();
        if !is_same {
            requests.extend([Request::Run(Command::Work(work, Done(Some(Box::new(document))))), Request::Tell(news)]);
        }
        if !is_rigging {
            requests.extend([Command::Ragdoll(false), Command::Play(true)].map(Request::Run));
            requests.push(Request::Adjust(Box::new(|view| view.is_following = true)));
        } else if !is_guided {
            requests.push(Request::ShowPanel("Bones"));
        }
        requests.extend(question.map(|question| Request::Dialog(Box::new(question))));
        Ok(requests.into_iter().chain(then).collect())
    });
    cx.start_job(title, job);
}

/// For the status line.
fn news(work: &Work, before: &Document, after: &Document, is_guided: bool) -> String {
    let (joints, added) =
        (counted(after.skeleton().joints().count(), "joint"), after.clips().len().saturating_sub(before.clips().len()));
    match after.clips().last() {
        _ if work.is_rigging() && is_guided => format!("Rigged with {joints}"),
        _ if work.is_rigging() => {
            format!("Skinned to {joints}. Drag any that is misplaced, or press R to let it fall.")
        }
        Some(clip) if added == 1 => format!("Added \"{}\"", clip.name),
        _ if is_guided => format!("Added {added} clips"),
        _ => format!("Added {added} clips. C steps through them."),
    }
}
