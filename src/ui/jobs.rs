//! Long work, on a thread of its own so that the window stays alive.

use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::time::{Duration, Instant};

use egui::{Modal, ProgressBar, Ui};

use super::dialogs::Dialog;
use super::{Tab, Workbench};
use crate::editor::{Command, Done, Work};
use crate::error::{Error, Result};
use crate::progress::Progress;

/// A job that is over sooner than this never shows its box.
const PATIENCE: Duration = Duration::from_millis(250);
const REFRESH: Duration = Duration::from_millis(100);

/// What is left to do on the window's thread.
pub(super) type Finish = Box<dyn FnOnce(&mut Workbench, &Ui) + Send>;

pub(super) struct Job {
    title: &'static str,
    progress: Progress,
    outcome: Receiver<Result<Finish>>,
    since: Instant,
    /// Whether the user must wait for it.
    is_blocking: bool,
}

impl Workbench {
    /// Starts `work` in place of any job that is running. `title` says what is being done.
    pub(super) fn start_job(
        &mut self,
        ui: &Ui,
        title: &'static str,
        work: impl FnOnce(&Progress) -> Result<Finish> + Send + 'static,
    ) {
        self.cancel_job();
        let (progress, (sender, outcome), context) = (Progress::default(), channel(), ui.ctx().clone());
        self.job = Some(Job { title, progress: progress.clone(), outcome, since: Instant::now(), is_blocking: true });
        std::thread::spawn(move || {
            // Nobody is listening if the job was cancelled.
            let _ = sender.send(work(&progress));
            context.request_repaint();
        });
        ui.request_repaint_after(PATIENCE);
    }

    fn cancel_job(&mut self) {
        if let Some(job) = self.job.take() {
            job.progress.cancel();
        }
    }

    pub(super) fn is_blocked(&self) -> bool {
        self.job.as_ref().is_some_and(|job| job.is_blocking)
    }

    pub(super) fn poll_job(&mut self, ui: &Ui) {
        let Some(job) = &self.job else { return };
        let (title, outcome) = match job.outcome.try_recv() {
            Ok(outcome) => (job.title, outcome),
            Err(TryRecvError::Disconnected) => (job.title, Err(Error::new("the work stopped unexpectedly"))),
            Err(TryRecvError::Empty) => return self.show_wait(ui),
        };
        self.job = None;
        match outcome {
            Ok(finish) => finish(self, ui),
            Err(error) => self.dialog = Some(Dialog::Failure(format!("{title} failed"), error)),
        }
    }

    fn show_wait(&mut self, ui: &Ui) {
        ui.request_repaint_after(REFRESH);
        let Some(job) = self.job.as_ref().filter(|job| job.is_blocking && job.since.elapsed() > PATIENCE) else {
            return;
        };
        let (stage, done) = job.progress.stage();
        let contents = |ui: &mut Ui| {
            ui.set_width(320.0);
            ui.heading(format!("{}…", job.title));
            if !stage.is_empty() {
                ui.add(ProgressBar::new(done).text(stage).corner_radius(3));
            }
            ui.button("Cancel").clicked()
        };
        if Modal::new("job".into()).frame(super::dialogs::frame(ui)).show(ui, contents).inner {
            self.cancel_job();
        }
    }

    pub(super) fn job_status(&self, ui: &mut Ui) {
        if let Some(job) = self.job.as_ref().filter(|job| !job.is_blocking) {
            ui.add(ProgressBar::new(job.progress.stage().1).text(job.title).desired_width(150.0).corner_radius(3));
        }
    }

    /// Does `work` on a copy of the document, and takes the result as one undo step.
    pub(super) fn start_work(&mut self, ui: &Ui, work: Work) {
        let mut document = self.editor.document().clone();
        self.start_job(ui, if work.is_rigging() { "Rigging" } else { "Making the clip" }, move |progress| {
            let notes = work.clone().run(&mut document, progress)?;
            Ok(Box::new(move |bench: &mut Workbench, _: &Ui| {
                let (joints, is_rigging) = (document.skeleton().joints().count(), work.is_rigging());
                bench.run(Command::Work(work, Done(Some(Box::new(document)))));
                bench.notes = notes;
                if is_rigging {
                    bench.tab = Tab::Rig;
                    bench.tell(&format!(
                        "Skinned to {joints} joints. Drag any that is misplaced, or press R to let it fall."
                    ));
                } else {
                    bench.run(Command::Ragdoll(false));
                    bench.run(Command::Play(true));
                    bench.view.is_following = true;
                }
            }))
        });
    }

    /// Makes automatic weights afresh behind the user's back, once a change to the skeleton is over.
    pub(super) fn start_owed_weights(&mut self, ui: &Ui) {
        if self.job.is_some() || !self.editor.owes_weights() {
            return;
        }
        let (mut document, revision) = (self.editor.document().clone(), self.editor.revision());
        self.start_job(ui, "Weighting", move |progress| {
            let notes = document.weigh(progress);
            Ok(Box::new(move |bench: &mut Workbench, _: &Ui| {
                if bench.editor.revision() == revision {
                    bench.run(Command::Reweigh(Done(notes.is_ok().then(|| Box::new(document)))));
                    bench.notes = notes.unwrap_or_else(|error| vec![error.to_string()]);
                }
            }))
        });
        self.job.iter_mut().for_each(|job| job.is_blocking = false);
    }
}
