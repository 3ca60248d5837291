//! Writing a copy that is ready for an engine, with the files that go beside it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};

use super::bundle::ending;
use super::gltf::{fresh, number};
use super::{Encoded, Format, fbx, file, godot, guard};
use crate::bake::RootMotion;
use crate::clip::Clip;
use crate::document::{Document, Engine, Export};
use crate::error::{Error, Result, bail, ensure};
use crate::rigging::{Naming, standard_names};
use crate::settings::Humanoid;

/// The key that tells a list of clips that an export wrote from any other JSON. Its value is the format's version.
const LIST_MARK: &str = "sinewClips";

/// What an export wrote.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Exported {
    /// The file that was named comes last.
    pub files: Vec<PathBuf>,
    /// What was guessed, or what the format has no room for. A sentence each.
    pub notes: Vec<String>,
}

/// Loops, ground speeds and events, which neither glTF nor FBX has a place for.
fn clip_list(ready: &Document) -> Vec<u8> {
    let entry = |clip: &Clip| {
        let events = clip.events.iter().map(
            |own| json!({ "name": &*own.name, "time": number(own.time), "joint": ready.skeleton[own.joint].name }),
        );
        json!({
            "name": clip.name, "seconds": number(clip.seconds()), "loops": ready.loops(clip),
            "ground_speed": clip.ground_speed().map(number), "events": events.collect::<Value>(),
        })
    };
    format!("{:#}\n", json!({ LIST_MARK: 1, "clips": ready.clips().map(entry).collect::<Value>() })).into_bytes()
}

/// The bytes of a ready model, which have passed their format's check. `opened` is the model that it is a copy of.
fn checked(ready: &Document, opened: &Document, ending: &str, notes: &mut Vec<String>) -> Result<Vec<u8>> {
    let Encoded { bytes, notes: more, check } = match ending {
        "fbx" => fbx::write::encode(ready)?,
        _ => fresh::encode(ready, opened, (ending, !ready.parts.is_empty()))?,
    };
    check(&bytes).map_err(super::refusal)?;
    notes.extend(more.into_iter().filter(|note| !notes.contains(note)).collect::<Vec<_>>());
    Ok(bytes)
}

fn ready_for(document: &Document, options: &Export, ending: &str) -> Result<(Document, Vec<String>)> {
    match ending {
        "vrma" => {
            let (ready, notes) = document.ready(&Export { root_motion: Some(RootMotion::Hips), ..options.clone() })?;
            let (plan, mut humanoid) = (ready.body_plan()?, ready.humanoid.clone());
            if humanoid.0.is_empty() {
                ensure!(plan.is_person(), "a .vrma is for a person, and the figure does not stand upright on two legs");
                humanoid = Humanoid(
                    standard_names(&ready.skeleton, &plan, Naming::Vrm)
                        .into_iter()
                        .map(|(joint, name)| (name, joint))
                        .collect(),
                );
            }
            ensure!(!ready.clips.is_empty(), "the model has no clip to write; `sinew animate` makes some");
            Ok((fresh::as_vrm_animation(&ready, humanoid), notes))
        }
        // Its script moves the figure.
        "tscn" => {
            document.ready(&Export { root_motion: options.root_motion.or(Some(RootMotion::None)), ..options.clone() })
        }
        _ => document.ready(options),
    }
}

/// One clip as a `.vrma`, or with none given all of them.
pub(super) fn vrm_animation(document: &Document, clip: Option<usize>) -> Result<Encoded<'static>> {
    let clips = clip.map_or(&document.clips[..], |at| &document.clips[at..=at]).iter().cloned().collect();
    let (ready, mut notes) = ready_for(&Document { clips, ..document.clone() }, &Export::default(), "vrma")?;
    Ok(Encoded { bytes: checked(&ready, document, "vrma", &mut notes)?, notes, check: Box::new(|_| Ok(())) })
}

/// `NAME@CLIP`, which is how Unity names the clip in such a file.
fn clip_path(path: &Path, clip: &str, taken: &mut HashSet<String>) -> PathBuf {
    let mut name = clip.replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "_");
    // Some file systems ignore letter case.
    while !taken.insert(name.to_lowercase()) {
        name.push('_');
    }
    let mut file = path.file_stem().unwrap_or_default().to_owned();
    file.push(format!("@{name}.{}", ending(path)));
    path.with_file_name(file)
}

fn model_files(
    document: &Document,
    mut ready: Document,
    options: &Export,
    path: &Path,
    notes: &mut Vec<String>,
) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let (ending, list, mut files) = (ending(path), path.with_extension("clips.json"), Vec::new());
    let is_bare = options.is_clips_only || options.splits_clips;
    ensure!(!is_bare || !ready.clips.is_empty(), "the model has no clip to write; `sinew animate` makes some");
    if !ready.clips.is_empty() {
        guard::is_replaced(&list, |bytes| file::decode_text(&bytes).contains(LIST_MARK))?;
        files.push((list, clip_list(&ready)));
    }
    if options.engine == Some(Engine::Godot) {
        let renamed =
            |clip: &Clip| Arc::new(Clip { name: godot::clip_name(&clip.name, ready.loops(clip)), ..clip.clone() });
        ready.clips = ready.clips().map(renamed).collect();
    }
    // A player of VRM animations takes a file's first clip alone.
    if options.splits_clips || (ending == "vrma" && ready.clips.len() > 1) {
        let mut taken = HashSet::new();
        for clip in ready.clips.iter() {
            let alone = ready.without_meshes(std::slice::from_ref(clip));
            files.push((clip_path(path, &clip.name, &mut taken), checked(&alone, document, &ending, notes)?));
        }
        ready.clips = ready.clips.iter().take(usize::from(ending == "vrma")).cloned().collect();
    }
    if options.is_clips_only {
        ready = ready.without_meshes(&ready.clips);
    }
    files.push((path.to_owned(), checked(&ready, document, &ending, notes)?));
    Ok(files)
}

/// Writes a copy that an engine can use as it is: a `.glb`, a `.gltf`, an `.fbx`, a `.vrma`, or a `.tscn` with a playable character
/// for Godot. It stands on the origin and faces +Z, in metres. It never replaces a file of the model's own.
pub fn export(document: &Document, options: &Export, path: impl AsRef<Path>) -> Result<Exported> {
    let path = path.as_ref();
    let write = || {
        let ending = ending(path);
        let is_known = ["glb", "gltf", "fbx", "vrma", "tscn"].contains(&ending.as_str());
        ensure!(is_known, Unsupported: "an export's name must end in .glb, .gltf, .fbx, .tscn or .vrma");
        ensure!(
            !options.has_project || ending == "tscn",
            "a project is written round a Godot scene, so the name must end in .tscn"
        );
        let (ready, mut notes) = ready_for(document, options, &ending)?;
        let files = match Format::of(path)? {
            Format::GodotScene if options.is_clips_only || options.splits_clips => {
                bail!("a Godot scene holds its meshes and its clips; export a .glb")
            }
            Format::GodotScene => {
                let reopened = super::open_bytes(checked(&ready, document, "glb", &mut notes)?, "ready.glb")?.document;
                godot::files(
                    &reopened,
                    path,
                    godot::Contents { is_playable: true, has_project: options.has_project },
                    &mut notes,
                )?
            }
            _ => model_files(document, ready, options, path, &mut notes)?,
        };
        if let Some((own, _)) = files.iter().find(|own| document.provenance.is_own(&own.0)) {
            return Err(Error::new("an export does not replace the model's own file; choose another name").in_file(own));
        }
        guard::write_output(document, &files, || Ok(()))?;
        Ok(Exported { files: files.into_iter().map(|own| own.0).collect(), notes })
    };
    write().map_err(|error: Error| error.in_file(path))
}
