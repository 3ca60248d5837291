//! What every panel, dialog and key is given: the model and the view to read, and a sink for what it wants done.

use std::path::PathBuf;
use std::sync::Arc;

use egui::{Response, Ui};

use super::host::Host;
use super::model::Model;
use super::purpose::{Next, Purpose};
use super::view_state::ViewState;
use crate::editor::{Command, Done, Editor, Work};
use crate::error::Error;
use crate::formats::recovery::Shelf;
use crate::platform::Errand;

/// Work that the user waits for. It gives what is then left for the window to do.
pub(super) type Job = Errand<Vec<Request>>;

/// Something for the workbench to do. Once one fails, those that were sent with it and after it are dropped.
pub(super) enum Request {
    Run(Command),
    Paste(String),
    /// Does it as a job, takes the result as one undo step, and goes on to the requests.
    Work(Work, Vec<Request>),
    /// With a title that says what is being done. The user waits for it.
    Job(&'static str, Job),
    /// Drops the requests after it if the document is no longer of this revision.
    IfRevision(u64),
    Adjust(Box<dyn FnOnce(&mut ViewState) + Send>),
    ShowPanel(&'static str),
    /// The panel that a step last showed, or if that is shown already its next.
    ShowStep(usize),
    /// Makes the next change part of the last undo step.
    JoinNext,
    Dialog(Box<dyn Dialog>),
    /// For the status line. Empty text clears it.
    Tell(String),
    Complain(Error),
    /// Replaces the notes on the model.
    Notes(Vec<String>),
    /// Goes on, after asking what to do with unsaved work.
    Leave(Next),
    /// Goes on without asking.
    GoOn(Next),
    Save(Option<Next>),
    AskForPath(Purpose),
    UsePath(Purpose, PathBuf),
    /// The page is asking the user for files, which will be for this.
    AwaitFiles(Purpose),
    /// The system turned out to have no file dialog.
    ForgetSystemDialog,
    /// This revision is in that file, with the automatic weights that it owed.
    Saved(u64, PathBuf, Done),
    /// Puts another model in the window, with the folder that it was recovered from.
    Replace(Box<Model>, Option<Arc<Shelf>>),
    Close,
}

/// A box that asks or tells something.
pub(super) trait Dialog: Send {
    /// Returns whether it is done with.
    fn show(&mut self, ui: &mut Ui, cx: &mut Context) -> bool;

    /// In points.
    fn width(&self) -> f32 {
        480.0
    }

    /// Takes the path that it asked for with [`Purpose::ForDialog`].
    fn take_path(&mut self, _path: PathBuf) {}
}

pub(super) struct Context<'a> {
    pub model: &'a Model,
    /// The model's.
    pub editor: &'a Editor,
    pub view: &'a ViewState,
    pub host: Host,
    /// Whether one of the guide's five steps is shown, and not the editor.
    pub is_guided: bool,
    requests: Vec<Request>,
}

impl<'a> Context<'a> {
    pub fn new(model: &'a Model, view: &'a ViewState) -> Self {
        Self { model, editor: &model.editor, view, host: Host::default(), is_guided: false, requests: Vec::new() }
    }

    pub fn into_requests(self) -> Vec<Request> {
        self.requests
    }

    pub fn send(&mut self, request: Request) {
        self.requests.push(request);
    }

    pub fn run(&mut self, command: Command) {
        self.send(Request::Run(command));
    }

    pub fn start_work(&mut self, work: Work) {
        self.send(Request::Work(work, Vec::new()));
    }

    pub fn start_job(&mut self, title: &'static str, job: Job) {
        self.send(Request::Job(title, job));
    }

    pub fn tell(&mut self, text: &str) {
        self.send(Request::Tell(text.to_owned()));
    }

    /// By its label.
    pub fn show_panel(&mut self, label: &'static str) {
        self.send(Request::ShowPanel(label));
    }

    pub fn open(&mut self, dialog: impl Dialog + 'static) {
        self.send(Request::Dialog(Box::new(dialog)));
    }

    pub fn ask_for_path(&mut self, purpose: Purpose) {
        self.send(Request::AskForPath(purpose));
    }

    pub fn adjust(&mut self, change: impl FnOnce(&mut ViewState) + Send + 'static) {
        self.send(Request::Adjust(Box::new(change)));
    }

    /// Points the camera at the selection, or at everything.
    pub fn frame(&mut self, is_selection: bool) {
        self.adjust(move |view| {
            (view.framing, view.is_following) = (Some(is_selection), view.is_following && !is_selection)
        });
    }

    /// Lets the camera drift after the figure.
    pub fn follow(&mut self) {
        self.adjust(|view| view.is_following = true);
    }

    /// Shows a copy of one `field` of the view in a `widget`, and sends any change to it.
    pub fn bind<T: Copy + PartialEq + Send + 'static, R>(
        &mut self,
        field: fn(&mut ViewState) -> &mut T,
        widget: impl FnOnce(&mut T) -> R,
    ) -> R {
        let before = *field(&mut { *self.view });
        let mut value = before;
        let shown = widget(&mut value);
        if value != before {
            self.adjust(move |view| *field(view) = value);
        }
        shown
    }

    pub fn checkbox(&mut self, ui: &mut Ui, field: fn(&mut ViewState) -> &mut bool, label: &str) -> Response {
        self.bind(field, |is_on| ui.checkbox(is_on, label))
    }
}
