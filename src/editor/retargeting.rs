//! Taking motion from a file, or from every file in a folder.

use std::path::{Path, PathBuf};

use crate::clip::Clip;
use crate::document::{Document, Retarget};
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::formats::{self, Format, Opened};
use crate::platform::disk;
use crate::progress::Progress;
use crate::skeleton::{JointId, Pose};

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct RetargetOptions {
    /// Whether every clip of the file is taken.
    pub all: bool,
    /// Where the source stands in its reference pose: seconds into the clip, and another file to look in.
    pub reference_time: Option<f32>,
    pub reference: Option<PathBuf>,
}

/// Each is a joint, and the name of the one that it should follow.
type Corrections = [(JointId, Option<String>)];

/// Opens a file that `target` draws on, which no save of `target` may then replace.
fn open_input(target: &Document, path: &Path, progress: &Progress) -> Result<Opened> {
    target.provenance.add_input(path);
    formats::open_with(path, None, progress)
        .inspect(|input| target.provenance.add_inputs_of(&input.document.provenance))
}

pub(crate) fn reference_pose(
    (target, source): (&Document, &Document),
    clip: usize,
    options: &RetargetOptions,
    progress: &Progress,
) -> Result<Option<Pose>> {
    let Some(path) = &options.reference else {
        return Ok(options.reference_time.map(|time| source.clips[clip].pose_at(&source.skeleton, time)));
    };
    let other = open_input(target, path, progress)?.document;
    let theirs = options
        .reference_time
        .zip(other.clips.first())
        .map_or(other.skeleton.rest().clone(), |(time, clip)| clip.pose_at(&other.skeleton, time));
    let (mut pose, mut shared) = (source.skeleton.rest().clone(), 0);
    let by_name: std::collections::HashMap<_, _> =
        other.skeleton.joints().map(|joint| (&other.skeleton[joint].name, joint)).collect();
    for (joint, namesake) in
        source.skeleton.joints().filter_map(|joint| Some((joint, *by_name.get(&source.skeleton[joint].name)?)))
    {
        (pose[joint], shared) = (theirs[namesake], shared + 1);
    }
    if 2 * shared < source.skeleton.joints().count() {
        return Err(
            Error::new("it is no reference pose for the source: most of their joints have other names").in_file(path)
        );
    }
    Ok(Some(pose))
}

/// A climb can only be told from the body's own rise on a root bone, so the model is given one if a clip climbs.
fn clips_of(
    document: &mut Document,
    from: &Path,
    (clip, corrections, options): (Option<&str>, &mut Corrections, &RetargetOptions),
    progress: &Progress,
) -> Result<(Vec<Clip>, Vec<String>)> {
    let Opened { document: source, mut warnings } = open_input(document, from, progress)?;
    let look_up = |document: &Document| {
        ensure!(!source.clips.is_empty(), NotFound: "it has no motion to retarget");
        let first = clip.map_or(Ok(0), |name| source.find_clip(name))?;
        let find = |name: &Option<String>| name.as_ref().map(|name| source.skeleton.find_numbered(name)).transpose();
        Ok(Retarget {
            clips: if options.all && clip.is_none() { (0..source.clips.len()).collect() } else { vec![first] },
            corrections: corrections.iter().map(|(joint, name)| Ok((*joint, find(name)?))).collect::<Result<_>>()?,
            reference: reference_pose((document, &source), first, options, progress)?,
            ..Retarget::default()
        })
    };
    let mut wanted = look_up(document).map_err(|error: Error| error.in_file(from))?;
    if source.has_climb(&wanted.clips)
        && let Some(ids) = document.ensure_root_bone()?
    {
        let joints =
            corrections.iter_mut().map(|pair| &mut pair.0).chain(wanted.corrections.iter_mut().map(|pair| &mut pair.0));
        joints.for_each(|joint| *joint = ids[joint.index()].unwrap_or(*joint));
        warnings.push("the source's root bone climbs, so the model is given a root bone too".to_owned());
    }
    warnings.extend(corrections.iter().filter_map(|correction| source.skeleton.ambiguity(correction.1.as_ref()?)));
    warnings.extend(document.unmatched_limbs(&source, &wanted.corrections));
    let (clips, notes) = document.retarget_with_notes(&source, &wanted, progress)?;
    Ok((clips, [warnings, notes].concat()))
}

/// Those of a folder's files that may hold clips, in order. A file that `is_target` is given motion, and lends none.
pub(crate) fn motion_files(folder: &Path, is_target: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
    let entries = disk::entries(folder).map_err(|error| error.in_file(folder))?;
    let has_clips = |path: &PathBuf| {
        disk::is_file(path)
            && !is_target(path)
            && matches!(Format::of(path), Ok(Format::Glb | Format::Gltf | Format::Fbx | Format::Bvh))
    };
    Ok(entries.into_iter().filter(has_clips).collect())
}

/// Adds the clips of a file or a folder, and returns warnings.
pub(super) fn retarget(
    document: &mut Document,
    from: &Path,
    (clip, corrections, options): (Option<&str>, &Corrections, &RetargetOptions),
    progress: &Progress,
) -> Result<Vec<String>> {
    if !disk::is_folder(from) {
        let (clips, warnings) = clips_of(document, from, (clip, &mut corrections.to_vec(), options), progress)?;
        return clips.into_iter().try_for_each(|clip| document.add_clip(clip).map(drop)).map(|()| warnings);
    }
    let paths = motion_files(from, |path| document.provenance.is_own(path))?;
    retarget_folder(document, (from, &paths), (clip, corrections, options), progress)
}

/// Adds the clips of these files of a folder. One that cannot be used is only a warning.
pub(crate) fn retarget_folder(
    document: &mut Document,
    (from, paths): (&Path, &[PathBuf]),
    (clip, corrections, options): (Option<&str>, &Corrections, &RetargetOptions),
    progress: &Progress,
) -> Result<Vec<String>> {
    let (options, before, mut warnings) =
        (&RetargetOptions { all: true, ..options.clone() }, document.clips.len(), Vec::new());
    let corrections = &mut corrections.to_vec();
    for (done, path) in paths.iter().enumerate() {
        progress.report("Retargeting", done as f32 / paths.len() as f32)?;
        match clips_of(document, path, (clip, corrections, options), &Progress::default()) {
            Ok((mut clips, own)) => {
                // Libraries of one clip a file give them all one name.
                if let [only] = &mut clips[..] {
                    only.name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
                }
                clips.into_iter().try_for_each(|clip| document.add_clip(clip).map(drop))?;
                warnings.extend(own.into_iter().map(|warning| Error::new(warning).in_file(path).to_string()));
            }
            Err(error) => warnings.push(format!("{}; it is left out", error.in_file(path))),
        }
    }
    if document.clips.len() == before {
        let cause = warnings.first().map_or("the folder has no other glTF, FBX or BVH file".to_owned(), |first| {
            format!("no file of the folder can be used: {first}")
        });
        return Err(Error::of(ErrorKind::NotFound, cause).in_file(from));
    }
    Ok(warnings)
}
