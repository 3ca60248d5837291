//! One job on many models.

use std::path::{Path, PathBuf};

use super::args::Job;
use super::terminal::tell;
use crate::editor::motion_files;
use crate::error::{Result, counted, ensure};
use crate::formats::film::FilmKind;
use crate::formats::{self, file};

/// It stands for a model's name in an output's.
const NAME: &str = "{}";

fn output_of(pattern: &Path, model: &Path) -> PathBuf {
    let name = model.file_stem().unwrap_or_default().to_string_lossy();
    pattern.to_str().map_or_else(|| pattern.into(), |text| text.replace(NAME, &name).into())
}

/// Refuses outputs of which one would replace another, or another model.
fn ensure_apart(pattern: &Path, models: &[PathBuf]) -> Result<()> {
    ensure!(
        pattern.to_string_lossy().contains(NAME),
        "with several models OUT needs {NAME} for each one's name, as in -o \"ready/{NAME}.glb\""
    );
    // Some file systems ignore letter case.
    let key = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into()).to_string_lossy().to_lowercase();
    let mut owners: std::collections::HashMap<_, _> = models.iter().map(|model| key(model)).zip(0..).collect();
    for (at, model) in models.iter().enumerate() {
        let output = output_of(pattern, model);
        let owner = *owners.entry(key(&output)).or_insert(at);
        ensure!(owner == at, "{} and {} would both be {}", models[owner].display(), model.display(), output.display());
    }
    Ok(())
}

/// Lists the sources of a retargeting once, so that no model takes clips from another or from an earlier one's output.
/// Returns them, and takes a library that is one of several `models` out of those.
fn settle_sources(job: &mut Job, models: &mut Vec<PathBuf>) -> Result<Vec<PathBuf>> {
    let Job::Retarget(retarget) = job else { return Ok(Vec::new()) };
    if retarget.from.is_dir() {
        let is_model = |path: &Path| models.iter().any(|model| file::is_same(model, path));
        retarget.listing = Some(motion_files(&retarget.from, is_model)?);
    }
    let sources = retarget.listing.clone().unwrap_or_else(|| vec![retarget.from.clone()]);
    if models.len() > 1 {
        for library in models.extract_if(.., |model| file::is_same(model, &retarget.from)) {
            tell("note", &format!("{} is the source of the motion, so it is left as it is", library.display()));
        }
    }
    Ok(sources.into_iter().chain(retarget.reference.clone()).collect())
}

/// The files of all of `models`. One model's picture may have the name of another's texture.
fn files_of(models: &[PathBuf]) -> impl Iterator<Item = PathBuf> {
    models.iter().filter_map(|model| formats::open(model).ok()).flat_map(|opened| opened.document.provenance.files())
}

/// Runs `job` on each of its models. One that fails is reported, and the rest are still done.
pub(super) fn for_each_model(mut job: Job, run: impl Fn(&Job) -> Result<()>) -> Result<()> {
    let Some((given, output)) = job.files() else { return run(&job) };
    let (mut models, pattern): (Vec<_>, _) =
        (given.model.take().into_iter().chain(given.more.drain(..)).collect(), output.cloned());
    let is_batch = models.len() > 1;
    pattern.iter().filter(|_| is_batch).try_for_each(|pattern| ensure_apart(pattern, &models))?;
    let mut inputs = settle_sources(&mut job, &mut models)?;
    if is_batch && pattern.as_ref().is_some_and(|pattern| FilmKind::of(pattern).is_ok()) {
        inputs.extend(files_of(&models));
    }
    if let Some((given, _)) = job.files() {
        given.other_inputs = inputs;
    }
    if models.is_empty() && !is_batch {
        return run(&job);
    }
    let mut failed = 0;
    for (at, model) in models.iter().enumerate() {
        if let Some((given, output)) = job.files() {
            given.model = Some(model.clone());
            output.into_iter().zip(&pattern).for_each(|(output, pattern)| *output = output_of(pattern, model));
        }
        if !is_batch {
            return run(&job);
        }
        tell(&format!("{} of {}", at + 1, models.len()), &model.display().to_string());
        failed += usize::from(run(&job).inspect_err(|error| tell("error", &error.to_string())).is_err());
    }
    ensure!(failed == 0, "{failed} of {} failed", counted(models.len(), "model"));
    Ok(())
}
