//! The commands that pose and convert, and what all that write a file share.

use std::path::Path;

use super::args::{self, Moment};
use super::terminal::{self, tell};
use crate::clip::Clip;
use crate::document::Document;
use crate::editor::{ClipId, Command, Editor};
use crate::error::{Error, Result, counted, ensure, plain};
use crate::formats::{self, Format};
use crate::keys::Keying;

use crate::skeleton::JointId;
use crate::skin::Skinning;

impl Moment {
    pub(super) fn find(&self, document: &Document) -> Result<(Option<usize>, f32)> {
        let clip = self.clip.as_ref().map(|name| document.find_clip(name)).transpose()?;
        Ok((clip, clip.map_or(0.0, |clip| self.time.unwrap_or(0.0).clamp(0.0, document.clips[clip].seconds()))))
    }
}

/// By its name, or as `@3` by its number.
pub(super) fn find_joint(document: &Document, name: &str) -> Result<JointId> {
    let skeleton = document.skeleton();
    let joint = skeleton.find_numbered(name)?;
    skeleton.ambiguity(name).iter().for_each(|warning| tell("warning", warning));
    Ok(joint)
}

pub(super) fn tell_doubts(document: &Document) {
    document.body_plan().iter().flat_map(|plan| &plan.doubts).for_each(|doubt| tell("warning", doubt));
}

pub(super) fn ensure_clip_output(path: &Path) -> Result<()> {
    ensure_output(
        path,
        &[Format::Glb, Format::Gltf, Format::Bvh, Format::Move],
        ".glb, .gltf, .vrm, .bvh or .move.toml",
    )
}

/// Refuses an output that cannot hold the result, before any work is done.
pub(super) fn ensure_output(path: &Path, formats: &[Format], endings: &str) -> Result<()> {
    match Format::of(path) {
        Ok(format) if formats.contains(&format) => Ok(()),
        _ => Err(Error::new(format!("the output's name must end in {endings}")).in_file(path)),
    }
}

/// Saves the model, and tells what the format could not hold. A BVH gets `clip`, or else the first.
pub(super) fn save(document: &Document, clip: Option<usize>, output: &Path) -> Result<()> {
    formats::save_clip(document, clip, output).map(|notes| notes.iter().for_each(|note| tell("note", note)))
}

/// Adds `clips`, saves the model, and prints a line for each that is in the file.
pub(super) fn save_with_clips(document: &mut Document, clips: Vec<Clip>, options: &args::ClipOutput) -> Result<()> {
    let added = clips.into_iter().map(|clip| document.add_clip(clip)).collect::<Result<Vec<_>>>()?;
    save_added(document, added, options)
}

/// The same for clips that have been added already.
pub(super) fn save_added(document: &mut Document, mut added: Vec<usize>, options: &args::ClipOutput) -> Result<()> {
    let output = &options.path;
    if let Some(name) = options.root_motion {
        added.iter().try_for_each(|&clip| document.set_root_motion(clip, name.into()))?;
    }
    save(document, added.last().copied(), output)?;
    if matches!(Format::of(output)?, Format::Bvh | Format::Move) && added.len() > 1 {
        let dropped = added.drain(..added.len() - 1).count();
        tell(
            "warning",
            &format!("such a file holds one clip, so it lacks {}; a .glb holds all", counted(dropped, "other")),
        );
    }
    let metre = document.dimensions().metre;
    let speed = |speed: f32| match metre == 1.0 {
        true => format!(", ground speed {speed:.2} m/s"),
        false => format!(", ground speed {:.2} m/s ({speed:.2} units/s)", speed / metre),
    };
    let line = |clip: &Clip| {
        let (keys, speed) = (counted(clip.key_count(), "key"), clip.ground_speed().map_or_else(String::new, speed));
        format!("added \"{}\": {:.2} s, {keys}{speed}\n", plain(&clip.name), clip.seconds())
    };
    terminal::print(&added.into_iter().map(|at| line(&document.clips[at])).collect::<String>())
}

pub(super) fn convert(options: &args::Convert) -> Result<()> {
    let (model, clip, output) = (&options.model, options.clip.as_deref(), &options.output);
    let has_one_clip = matches!(Format::of(output)?, Format::Bvh | Format::Move);
    ensure!(
        has_one_clip || clip.is_none(),
        "--clip chooses the clip of a .bvh or a .move.toml; other formats keep all or none"
    );
    let mut document = model.open_for(output)?;
    document.physics.body.size = options.size.or(document.physics.body.size);
    for (names, loops) in [(&options.mark_loop, true), (&options.mark_once, false)] {
        names.iter().try_for_each(|name| document.set_loops(document.find_clip(name)?, loops))?;
    }
    for problem in options.fix.then(|| document.problems()).into_iter().flatten() {
        if let Some(fix) = problem.fix {
            document.fix(fix)?;
            tell("note", &format!("repaired: {}", problem.text));
        }
    }
    save(&document, clip.map(|name| document.find_clip(name)).transpose()?, output)
}

pub(super) fn pose(options: &args::Pose) -> Result<()> {
    let (output, skinning) = (&options.output, Skinning::from(options.skinning));
    let is_picture = output.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("png"));
    if !is_picture {
        ensure_output(output, &[Format::Obj, Format::Glb, Format::Gltf], ".obj, .png, .glb or .gltf")?;
    }
    let document = options.model.open_for(output)?;
    let (clip, time) = options.moment.find(&document)?;
    let mut editor = if options.set.is_empty() && options.reach.is_empty() {
        Editor::plain(document)
    } else {
        Editor::new(document)
    };
    editor.apply(Command::ChooseClip(clip.map(ClipId)))?;
    editor.apply(Command::Seek(time))?;
    for (name, angles) in &options.set {
        let joint = find_joint(editor.document(), name)?;
        if editor.document().skeleton().base() == Some(joint) {
            tell(
                "note",
                &format!("\"{name}\" is the base joint, so its angles turn the whole figure about Y, X and Z"),
            );
        }
        if let Some(stopped) = editor.apply(Command::SetAngles(joint, *angles))? {
            tell("warning", &stopped);
        }
    }
    for (name, position) in &options.reach {
        let joint = find_joint(editor.document(), name)?;
        editor.apply(Command::Reach(joint, *position))?.iter().for_each(|short| tell("warning", short));
    }
    if is_picture {
        return picture(&editor, skinning, output);
    }
    if Format::of(output)? == Format::Obj {
        return formats::save_posed(editor.document(), &editor.keyed_pose(), skinning, output);
    }
    editor.apply(Command::KeyInNewClip("pose".into()))?;
    if let Some(clip) = editor.clip().filter(|clip| clip.name != "pose") {
        tell("note", &format!("the model has a clip named \"pose\" already, so the new one is \"{}\"", clip.name));
    }
    save(editor.document(), None, output)
}

#[cfg(feature = "viewer")]
fn picture(editor: &Editor, skinning: Skinning, output: &Path) -> Result<()> {
    let picture = crate::render::picture(editor, skinning).map_err(|error| error.in_file(output))?;
    formats::film::write_png(editor.document(), picture, output)
}

#[cfg(not(feature = "viewer"))]
fn picture(_: &Editor, _: Skinning, output: &Path) -> Result<()> {
    Err(no_pictures(output))
}

#[cfg(not(feature = "viewer"))]
pub(super) fn no_pictures(output: &Path) -> Error {
    Error::new("this build has no `viewer` feature, and draws no pictures").in_file(output)
}
