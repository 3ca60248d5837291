//! The command line. It is public only so that `main.rs` can call it.

mod acting;
mod args;
mod batch;
mod clip;
mod export;
mod info;
mod jobs;
mod motion;
mod rig;
mod simulate;
mod terminal;
mod values;

use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use args::{Arguments, Job, Model};

use crate::document::Document;
use crate::error::{Error, Result};
use crate::formats::{self, Opened};

/// Runs the program. It exits with 0 for success, 1 for bad input or a failed job, and 2 for wrong usage.
pub fn main() -> ExitCode {
    refuse_unknown_command();
    // Windows' shells leave a pattern such as `enemies/*.glb` to the program.
    let Arguments { model, job } = Arguments::parse_from(wild::args_os());
    let start = |()| job.map_or_else(|| view(&model), |job| batch::for_each_model(job, run));
    match crate::platform::interrupt::install_handlers().and_then(start) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::tell("error", &error.to_string());
            ExitCode::FAILURE
        }
    }
}

/// A mistyped command would otherwise be taken for the viewer's model, and its options for wrong ones.
fn refuse_unknown_command() {
    let (mut grammar, word) = (Arguments::command(), std::env::args_os().nth(1).unwrap_or_default());
    grammar.build();
    let (path, word) = (Path::new(&word), word.to_string_lossy());
    let is_word = !word.is_empty() && !word.starts_with('-') && path.extension().is_none() && !path.exists();
    if is_word && grammar.find_subcommand(&*word).is_none() {
        let error = Error::unknown("file or command", &word, grammar.get_subcommands().map(clap::Command::get_name));
        grammar.error(clap::error::ErrorKind::InvalidSubcommand, error).exit();
    }
}

fn run(job: &Job) -> Result<()> {
    // An error that names no file is about the model.
    let about =
        |model: &Model, result: Result<()>| result.map_err(|e| model.model.iter().fold(e, |e, path| e.in_file(path)));
    match job {
        Job::Info { model, json } => info::print(model.open_quietly()?, model.model.as_deref(), *json),
        Job::Convert(convert) => about(&convert.model, jobs::convert(convert)),
        Job::Export(export) => about(&export.model, export::export(export)),
        Job::Retarget(retarget) => about(&retarget.model, motion::retarget(retarget)),
        Job::Render(render) => about(&render.model, motion::render(render)),
        Job::Springs(springs) => about(&springs.model, simulate::springs(springs)),
        Job::Moves(moves) => about(&moves.model, acting::moves(moves)),
        Job::Walk(walk) => about(&walk.model, simulate::walk(walk)),
        Job::Run { script } => motion::run(script),
        Job::Pose(pose) => about(&pose.model, jobs::pose(pose)),
        Job::Ragdoll(ragdoll) => about(&ragdoll.model, simulate::ragdoll(ragdoll)),
        Job::React(react) => about(&react.model, acting::react(react)),
        Job::Animate(animate) => about(&animate.model, acting::animate(animate)),
        Job::Evolve(evolve) => about(&evolve.model, acting::evolve(evolve)),
        Job::Clip(clip) => about(&clip.model, clip::edit(clip)),
        Job::Rig(rig) => about(&rig.model, rig::rig(rig)),
        Job::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Arguments::command(), "sinew", &mut script);
            terminal::print(&String::from_utf8_lossy(&script))
        }
    }
}

impl Model {
    fn open_quietly(&self) -> Result<Opened> {
        let mut opened = terminal::with_progress(|progress| match &self.model {
            Some(path) => formats::open_with(path, self.skeleton.as_deref(), progress),
            None => {
                let mut opened = Opened { document: formats::mannequin(), warnings: Vec::new() };
                self.skeleton.iter().try_for_each(|skeleton| formats::add_skeleton(&mut opened, skeleton, progress))?;
                Ok(opened)
            }
        })?;
        let document = &mut opened.document;
        self.other_inputs.iter().for_each(|path| document.provenance.add_input(path));
        let find = |document: &Document, name: &str| {
            jobs::find_joint(document, name)
                .map_err(|error| self.model.iter().fold(error, |error, path| error.in_file(path)))
        };
        if let Some(name) = &self.character {
            document.physics.corrections.character = Some(find(document, name)?);
        }
        for (correction, name) in &self.limb {
            let joint = find(document, name)?;
            document.physics.corrections.correct(joint, *correction);
        }
        let own = &mut document.physics.corrections;
        (own.forward, own.up, own.kind) = (self.forward.or(own.forward), self.up.or(own.up), self.kind.or(own.kind));
        (own.left_hand, own.right_hand) = (self.left_hand.or(own.left_hand), self.right_hand.or(own.right_hand));
        Ok(opened)
    }

    /// For a command that relies on the body plan, which says what it is unsure of.
    fn open_figure_for(&self, output: &Path) -> Result<Document> {
        self.open_for(output).inspect(jobs::tell_doubts)
    }

    /// Refuses an `output` that cannot be written before any work is done.
    fn open_for(&self, output: &Path) -> Result<Document> {
        self.open().and_then(|document| formats::ensure_writable(&document, output).map(|()| document))
    }

    fn open(&self) -> Result<Document> {
        let opened = self.open_quietly()?;
        let name = self.model.as_deref().unwrap_or(Path::new("mannequin"));
        opened
            .warnings
            .iter()
            .for_each(|warning| terminal::tell("warning", &Error::new(warning).in_file(name).to_string()));
        Ok(opened.document)
    }
}

fn view(model: &Model) -> Result<()> {
    if !model.more.is_empty() {
        Arguments::command().error(clap::error::ErrorKind::TooManyValues, "the viewer opens one model").exit();
    }
    open_window(model).map_err(|error| match error.file() {
        Some(_) => error,
        None => Error::new(format!(
            "{error}. These commands need no display: info, pose, convert, export, ragdoll, react, animate, evolve, rig, retarget, clip, springs, walk, render and run (see `sinew --help`)"
        )),
    })
}

#[cfg(feature = "viewer")]
fn open_window(model: &Model) -> Result<()> {
    let has_no_console = crate::platform::console::close_own();
    let outcome =
        model.open_quietly().and_then(|opened| crate::app::run(opened, model.model.clone(), model.skeleton.clone()));
    if let (Err(error), true) = (&outcome, has_no_console) {
        let alert = rfd::MessageDialog::new().set_level(rfd::MessageLevel::Error).set_title("Sinew");
        alert.set_description(error.to_string()).show();
    }
    outcome
}

#[cfg(not(feature = "viewer"))]
fn open_window(_: &Model) -> Result<()> {
    Err(Error::new("this build has no viewer"))
}
