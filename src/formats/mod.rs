//! glTF, FBX, OBJ, STL, PLY, BVH and the skeleton file. No other module knows a file's conventions.

pub(crate) mod bundle;
mod bvh;
mod export;
mod fbx;
pub(crate) mod file;
pub(crate) mod film;
mod gltf;
mod godot;
mod guard;
pub(crate) mod moves;
mod obj;
mod parcel;
mod ply;
pub(crate) mod preferences;
mod ragdoll_bodies;
mod ragdoll_json;
pub(crate) mod recovery;
mod rig;
mod samples;
mod stl;
#[cfg(test)]
pub(crate) mod tests;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use bundle::{Bundle, ending};
pub use export::{Exported, export};
use file::Location;
pub(crate) use guard::{accept_change, ensure_writable};
pub use moves::open_library;
pub(crate) use moves::{files_of, is_library_file};
pub(crate) use parcel::Parcel;
pub(crate) use ragdoll_json::ragdoll_json;
pub(crate) use samples::Sample;

use crate::document::{Document, Fingerprint, Provenance};
use crate::error::{Error, ErrorKind, Result, bail, ensure};
use crate::platform::disk;
use crate::platform::folder_of;
use crate::progress::Progress;
use crate::skeleton::Pose;
use crate::skin::Skinning;

/// The most vertices in a model, counting each use of a mesh.
const MAX_VERTICES: usize = 50_000_000;
/// The most joints and nodes in a model. A skin's slots are 16 bits.
const MAX_NODES: usize = 65_535;

/// A kind of file, told by its name's ending in any letter case.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Glb,
    Gltf,
    Obj,
    Bvh,
    Fbx,
    Stl,
    Ply,
    Zip,
    Rig,
    /// This and those after it are written, and never opened as a model.
    Move,
    Ragdoll,
    GodotScene,
}

/// A model as the bytes of a file.
pub(crate) struct Encoded<'a> {
    pub bytes: Vec<u8>,
    /// What the format had no room for.
    notes: Vec<String>,
    pub check: Check<'a>,
}

/// Reads the bytes back, and fails unless they hold the model.
type Check<'a> = Box<dyn Fn(&[u8]) -> Result<()> + 'a>;

/// The GLB that goes with a Godot scene.
fn godot_model_path(scene: &Path) -> PathBuf {
    scene.with_extension("model.glb")
}

/// A number that no other opened file has.
fn new_file_id() -> u64 {
    static OPENED: AtomicU64 = AtomicU64::new(1);
    OPENED.fetch_add(1, Ordering::Relaxed)
}

impl Format {
    pub fn of(path: &Path) -> Result<Self> {
        Ok(match ending(path).as_str() {
            "glb" | "vrm" | "vrma" => Self::Glb,
            "gltf" => Self::Gltf,
            "obj" => Self::Obj,
            "bvh" => Self::Bvh,
            "fbx" => Self::Fbx,
            "stl" => Self::Stl,
            "ply" => Self::Ply,
            "zip" => Self::Zip,
            "toml" if moves::is_move_file(path) => Self::Move,
            "toml" => Self::Rig,
            "ragdoll" => Self::Ragdoll,
            "tscn" => Self::GodotScene,
            _ => {
                let cause = "the name must end in .glb, .gltf, .vrm, .vrma, .fbx, .obj, .stl, .ply, .zip, .bvh or .rig.toml, \
                             or for an output .tscn, .ragdoll or .move.toml";
                return Err(Error::of(ErrorKind::Unsupported, cause).in_file(path));
            }
        })
    }
}

/// A model, and what had to be guessed or left out to open it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Opened {
    /// The model.
    pub document: Document,
    /// One sentence each.
    pub warnings: Vec<String>,
}

/// Opens a `.glb`, `.gltf`, `.vrm`, `.vrma`, `.fbx`, `.obj`, `.stl`, `.ply`, `.bvh` or `.rig.toml`, or a `.zip` that
/// holds one. `NAME.obj` takes its skeleton from `NAME.rig.toml`, if that is beside it.
pub fn open(path: impl AsRef<Path>) -> Result<Opened> {
    open_with(path.as_ref(), None, &Progress::default())
}

/// Opens a mesh and skins it to the skeleton in another file.
pub fn open_with_skeleton(path: impl AsRef<Path>, skeleton: impl AsRef<Path>) -> Result<Opened> {
    open_with(path.as_ref(), Some(skeleton.as_ref()), &Progress::default())
}

pub(crate) fn open_with(path: &Path, skeleton: Option<&Path>, progress: &Progress) -> Result<Opened> {
    let mut opened = open_alone(path)?;
    let beside = || {
        let name = path.with_extension("rig.toml");
        file::find_beside(folder_of(path), &name.file_name()?.to_string_lossy()).ok()
    };
    let found = (Format::of(path)? == Format::Obj).then(beside).flatten();
    if let Some(skeleton) = skeleton.or(found.as_deref()) {
        add_skeleton(&mut opened, skeleton, progress)?;
    }
    // The skeleton beside an OBJ is part of the model itself, and may be saved again.
    found.filter(|_| skeleton.is_none()).iter().try_for_each(|own| accept_change(&opened.document, own))?;
    Ok(opened)
}

pub(crate) fn add_skeleton(opened: &mut Opened, skeleton: &Path, progress: &Progress) -> Result<()> {
    let rig = open_alone(skeleton)?;
    if rig.document.skeleton.base().is_none() {
        return Err(Error::new("it has no joints to use as a skeleton").in_file(skeleton));
    }
    opened.document.provenance.add_inputs_of(&rig.document.provenance);
    opened.warnings.extend(opened.document.take_skeleton(&rig.document, progress)?);
    Ok(())
}

fn open_alone(path: &Path) -> Result<Opened> {
    let open = || {
        let (bytes, provenance) = (disk::read(path)?, Provenance::default());
        provenance.add_own(path, Fingerprint::of(&bytes));
        let Opened { document, warnings } = decode(bytes, Format::of(path)?, Location::Disk(path, &provenance))?;
        Ok(Opened { document: Document { provenance, ..document }, warnings })
    };
    open().map_err(|error: Error| error.in_file(path))
}

/// Opens a model that is in memory, and touches no file. The ending of `name`, such as `knight.glb`, tells the format.
/// A buffer in a side file is an error, and an image or a material in one is left out with a warning.
pub fn open_bytes(bytes: impl Into<Vec<u8>>, name: &str) -> Result<Opened> {
    let name = Path::new(name);
    decode(bytes.into(), Format::of(name)?, Location::Memory(name)).map_err(|error| error.in_file(name))
}

/// Opens the likeliest model among some files, and names the others.
pub(crate) fn open_bundle(bundle: &Bundle) -> Result<Opened> {
    let models = bundle.models();
    let &path = models.first().ok_or_else(|| Error::new("it holds no glTF, VRM, FBX, OBJ, PLY, STL or BVH"))?;
    let opened = decode(bundle.read(path)?, Format::of(path)?, Location::Bundle(path, bundle));
    let mut opened = opened.map_err(|error| error.at(path.display().to_string()))?;
    let others =
        models.iter().filter(|other| other.file_stem() != path.file_stem() && ending(other) == ending(path)).count();
    if others > 0 {
        let others = crate::error::counted(others, "other model");
        opened.warnings.push(format!(
            "\"{}\" is the largest and is opened; unpack it to open any of the {others}",
            path.display()
        ));
    }
    Ok(opened)
}

fn decode(bytes: Vec<u8>, format: Format, location: Location) -> Result<Opened> {
    let read = || {
        if format == Format::Zip {
            return open_bundle(&Bundle::of_zip(&bytes)?);
        }
        file::ensure_real(&bytes)?;
        let mut warnings = Vec::new();
        let document = match format {
            Format::Glb | Format::Gltf => gltf::read(bytes, location, &mut warnings)?,
            Format::Obj => obj::read(&file::decode_text(&bytes), location, &mut warnings)?,
            Format::Bvh => bvh::read(&file::decode_text(&bytes), location, &mut warnings)?,
            Format::Fbx => fbx::read(&bytes, location, &mut warnings)?,
            Format::Stl => stl::read(bytes, location)?,
            Format::Ply => ply::read(&bytes, location, &mut warnings)?,
            Format::Rig => rig::read(&file::decode_text(&bytes))?,
            Format::Move => bail!(Unsupported: "a move is not a model: `sinew animate --moves` plays it on one"),
            Format::Ragdoll | Format::GodotScene | Format::Zip => {
                bail!(Unsupported: "such a file is written for a game, and is not opened")
            }
        };
        ensure!(!document.parts.is_empty() || document.skeleton.base().is_some(), "it has no triangles and no joints");
        document.ensure_in_range().map(|()| Opened { document, warnings })
    };
    read().map_err(Error::of_data)
}

/// The built-in figure: 1.8 m tall, with anatomical limits and the clips `idle`, `walk` and `wave`.
pub fn mannequin() -> Document {
    Sample::Mannequin.open()
}

/// Saves as `.glb`, `.gltf`, `.vrm`, `.obj` (the rest pose), `.bvh` (the first clip) or
/// `.rig.toml` (the skeleton), `.move.toml` (the first clip, for other bodies) or `.ragdoll` (what `sinew-runtime` loads).
/// A glTF keeps everything that its source had. A `.tscn` is a Godot 4 scene with a live
/// ragdoll, and has its model and its script beside it.
///
/// The new bytes are read back and compared with the model first. The file appears whole or not at all, in a
/// folder that is made if it is missing.
///
/// It refuses to replace a file that the model reads, such as its texture; the model's own file, if that has changed since
/// ([`ErrorKind::FileChanged`]); or another character with the [`mannequin`].
pub fn save(document: &Document, path: impl AsRef<Path>) -> Result<()> {
    save_clip(document, None, path.as_ref()).map(drop)
}

/// The same, where a BVH gets `clip` if one is given. Returns what the format had no room for.
pub(crate) fn save_clip(document: &Document, clip: Option<usize>, path: &Path) -> Result<Vec<String>> {
    let save = || match Format::of(path)? {
        Format::GodotScene => godot::save(document, path),
        Format::Obj => save_posed(document, document.skeleton.rest(), Skinning::Linear, path).map(|()| Vec::new()),
        _ => {
            let Encoded { bytes, notes, check } = encode(document, clip, path, Some(path))?;
            write_model(document, &[(path.to_owned(), bytes)], check).map(|()| notes)
        }
    };
    save().map_err(|error| error.in_file(path))
}

/// The last of `files` holds the model, and must pass `check`. The others are its side files.
fn write_model(document: &Document, files: &[(PathBuf, Vec<u8>)], check: impl Fn(&[u8]) -> Result<()>) -> Result<()> {
    let Some((path, bytes)) = files.last() else { return Ok(()) };
    guard::write_output(document, files, || check(bytes).map_err(refusal))?;
    document.provenance.add_own(path, Fingerprint::of(bytes));
    Ok(())
}

/// What [`save`] would write to a file called `name`, checked in the same way. An OBJ is several files, and is refused.
pub fn save_bytes(document: &Document, name: &str) -> Result<Vec<u8>> {
    let encoded = encode(document, None, Path::new(name), None);
    let checked = encoded.and_then(|encoded| (encoded.check)(&encoded.bytes).map_err(refusal).map(|()| encoded.bytes));
    checked.map_err(|error| error.in_file(Path::new(name)))
}

/// `replaced` is the file that the bytes will take the place of.
pub(crate) fn encode<'a>(
    document: &'a Document,
    clip: Option<usize>,
    name: &Path,
    replaced: Option<&Path>,
) -> Result<Encoded<'a>> {
    match Format::of(name)? {
        Format::Glb if ending(name) == "vrma" && !gltf::fresh::is_vrm_animation(document) => {
            export::vrm_animation(document, clip)
        }
        Format::Glb | Format::Gltf => gltf::encode(document, &ending(name)),
        Format::Bvh => bvh::encode(document, clip, replaced),
        Format::Rig => rig::encode(document),
        Format::Move => moves::encode(document, clip),
        Format::Ragdoll => {
            let check = Box::new(|bytes: &[u8]| crate::ragdoll::RagdollAsset::from_bytes(bytes).map(drop));
            Ok(Encoded { bytes: document.ragdoll_asset()?.to_bytes(), notes: Vec::new(), check })
        }
        Format::Obj | Format::GodotScene => {
            bail!(Unsupported: "an OBJ or a Godot scene is several files: save it to a folder")
        }
        Format::Fbx => bail!(Unsupported: "an FBX cannot hold all of a model: `sinew export` writes one for an engine"),
        Format::Stl | Format::Ply | Format::Zip => {
            bail!(Unsupported: "such a file is read, and not written: save as .glb")
        }
    }
}

fn refusal(fault: Error) -> Error {
    Error::of(ErrorKind::SaveRefused, format!("nothing was saved, because the new file would be damaged: {fault}"))
}

/// Saves the triangles as they are in `pose` to an OBJ, with its materials and textures beside it.
pub fn save_posed(document: &Document, pose: &Pose, skinning: Skinning, path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    let write = || {
        if Format::of(path)? != Format::Obj {
            bail!("a posed mesh is saved as .obj");
        }
        ensure!(!document.parts.is_empty(), "the model has no mesh to write; `sinew rig` grows one around a skeleton");
        write_model(document, &obj::encode(document, pose, skinning, path)?, |bytes| obj::check(document, bytes))
    };
    write().map_err(|error| error.in_file(path))
}
