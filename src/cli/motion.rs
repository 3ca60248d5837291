//! The commands that retarget motion, draw it, and run scripts.

use std::path::Path;

use super::args;
use super::jobs::{ensure_clip_output, find_joint, save_added};
use super::terminal::{self, tell, with_progress};
use crate::editor::{RetargetOptions, Work, retarget_folder, script};
use crate::error::{Result, plain};
use crate::formats::{self, file};
use crate::platform::disk;
use crate::platform::folder_of;

pub(super) fn retarget(options: &args::Retarget) -> Result<()> {
    let mut document = match &options.output {
        Some(output) => ensure_clip_output(output).and_then(|()| options.model.open_figure_for(output))?,
        None => options.model.open()?,
    };
    let correction = |(joint, other): &(String, String)| {
        Ok((find_joint(&document, joint)?, Some(other.clone()).filter(|name| !name.is_empty())))
    };
    let corrections: Vec<_> = options.map.iter().map(correction).collect::<Result<_>>()?;
    let mut report = String::new();
    if options.show_map {
        let source = formats::open(options.listing.iter().flatten().next().unwrap_or(&options.from))?.document;
        for (joint, found) in document.match_joints(&source) {
            let found = found.map(|other| source.skeleton[other].name.clone());
            let other = corrections.iter().rfind(|pair| pair.0 == joint).map_or(found, |pair| pair.1.clone());
            report += &format!("{}={}\n", plain(&document.skeleton[joint].name), plain(&other.unwrap_or_default()));
        }
    }
    terminal::print(&report)?;
    let Some(output) = &options.output else { return Ok(()) };
    let (reference_time, reference) = (options.reference_time, options.reference.clone());
    let (extras, before) = (RetargetOptions { all: options.all, reference_time, reference }, document.clips.len());
    let (from, clip) = (options.from.clone(), options.clip.clone());
    let warnings = with_progress(|progress| match &options.listing {
        Some(files) => {
            retarget_folder(&mut document, (&from, files), (clip.as_deref(), &corrections, &extras), progress)
        }
        None => Work::Retarget(from, clip, corrections, extras).run(&mut document, progress),
    })?;
    warnings.iter().for_each(|warning| tell("warning", warning));
    let added: Vec<_> = (before..document.clips.len()).collect();
    if let Some(name) = &options.name {
        crate::error::ensure!(added.len() == 1, "--name names one clip, and the folder has {}", added.len());
        let mut clip = (*document.clips.remove(before)).clone();
        clip.name.clone_from(name);
        document.add_clip(clip)?;
    }
    save_added(&mut document, added, &args::ClipOutput { root_motion: options.root_motion, path: output.clone() })
}

#[cfg(feature = "viewer")]
pub(super) fn render(options: &args::Render) -> Result<()> {
    use crate::editor::{ClipId, Command, Editor};
    use crate::formats::film::{FilmKind, FilmWriter};
    use crate::view::{Film, Options, Pace};

    let (kind, document) = (FilmKind::of(&options.output)?, options.model.open_for(&options.output)?);
    crate::error::ensure!(!document.clips.is_empty(), "the model has no clip to draw; `sinew pose` draws a still");
    let clip = options.clip.as_ref().map_or(Ok(0), |name| document.find_clip(name))?;
    let mut editor = Editor::new(document);
    editor.apply(Command::ChooseClip(Some(ClipId(clip))))?;
    let pace = if kind == FilmKind::Sheet { Pace::InAll(options.frames.into()) } else { Pace::PerSecond(options.fps) };
    let pixels = options.pixels.unwrap_or(if kind == FilmKind::Sheet { [480, 360] } else { [640, 480] });
    let look = Options { shows_skeleton: options.show_skeleton, ..Options::default() };
    let mut film = Film::new(&editor, pace, pixels.into(), options.from.map(crate::view::Camera::from_side), look)?;
    let count = film.times.len();
    let draw = |progress: &crate::progress::Progress| {
        crate::render::with_renderer(|renderer| {
            let mut writer = FilmWriter::new(editor.document(), (count, options.fps), &options.output)?;
            (0..count).try_for_each(|at| {
                progress.report("Drawing", at as f32 / count as f32)?;
                writer.add(renderer.photograph(&film.frame(&editor, at), pixels.into()))
            })
        })
    };
    with_progress(draw).map_err(|error| error.in_file(&options.output))
}

#[cfg(not(feature = "viewer"))]
pub(super) fn render(options: &args::Render) -> Result<()> {
    Err(super::jobs::no_pictures(&options.output))
}

pub(super) fn run(path: &Path) -> Result<()> {
    let run = || {
        let text = file::decode_text(&disk::read(path)?);
        let note = |line: usize, note: &str| tell("note", &format!("line {line}: {note}"));
        let editor = with_progress(|progress| script::run(&text, folder_of(path), progress, note))?;
        if editor.is_unsaved() {
            tell("warning", "the script ends with changes that it has not saved");
        }
        Ok(())
    };
    run().map_err(|error: crate::error::Error| error.in_file(path))
}
