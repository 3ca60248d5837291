//! One job on many models.

use std::path::{Path, PathBuf};

use super::args::Job;
use super::terminal::tell;
use crate::error::{Result, ensure};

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
        "with several models OUT needs {NAME} for each one's name, as in -o 'ready/{NAME}.glb'"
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

/// Runs `job` on each of its models. One that fails is reported, and the rest are still done.
pub(super) fn for_each_model(mut job: Job, run: impl Fn(&Job) -> Result<()>) -> Result<()> {
    let Some((given, output)) = job.files().filter(|files| files.0.model.is_some()) else { return run(&job) };
    let (models, pattern): (Vec<_>, _) =
        (given.model.take().into_iter().chain(given.more.drain(..)).collect(), output.cloned());
    pattern.iter().filter(|_| models.len() > 1).try_for_each(|pattern| ensure_apart(pattern, &models))?;
    let mut failed = 0;
    for (at, model) in models.iter().enumerate() {
        if let Some((given, output)) = job.files() {
            given.model = Some(model.clone());
            output.into_iter().zip(&pattern).for_each(|(output, pattern)| *output = output_of(pattern, model));
        }
        if models.len() == 1 {
            return run(&job);
        }
        tell(&format!("{} of {}", at + 1, models.len()), &model.display().to_string());
        failed += usize::from(run(&job).inspect_err(|error| tell("error", &error.to_string())).is_err());
    }
    ensure!(failed == 0, "{failed} of {} models failed", models.len());
    Ok(())
}
