//! glTF, FBX, OBJ, BVH and the skeleton file. No other module knows a file's conventions.

mod bvh;
mod fbx;
pub(crate) mod file;
pub(crate) mod film;
mod gltf;
mod obj;
pub(crate) mod preferences;
pub(crate) mod recovery;
mod rig;
#[cfg(test)]
pub(crate) mod tests;

use std::path::Path;

use crate::document::Document;
use crate::error::{Error, Result, bail, ensure};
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
    Rig,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self> {
        let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        Ok(match ending.as_str() {
            "glb" | "vrm" => Self::Glb,
            "gltf" => Self::Gltf,
            "obj" => Self::Obj,
            "bvh" => Self::Bvh,
            "fbx" => Self::Fbx,
            "toml" => Self::Rig,
            _ => {
                let cause = "the name must end in .glb, .gltf, .vrm, .fbx, .obj, .bvh or .rig.toml";
                return Err(Error::new(cause).in_file(path));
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

/// Opens a `.glb`, `.gltf`, `.vrm`, `.fbx`, `.obj`, `.bvh` or `.rig.toml`. `NAME.obj` takes its skeleton from
/// `NAME.rig.toml`, if that is beside it.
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
        file::find_beside(file::folder_of(path), &name.file_name()?.to_string_lossy()).ok()
    };
    let found = (Format::of(path)? == Format::Obj).then(beside).flatten();
    if let Some(skeleton) = skeleton.or(found.as_deref()) {
        add_skeleton(&mut opened, skeleton, progress)?;
    }
    Ok(opened)
}

pub(crate) fn add_skeleton(opened: &mut Opened, skeleton: &Path, progress: &Progress) -> Result<()> {
    let rig = open_alone(skeleton)?;
    if rig.document.skeleton.base().is_none() {
        return Err(Error::new("it has no joints to use as a skeleton").in_file(skeleton));
    }
    opened.warnings.extend(opened.document.take_skeleton(&rig.document, progress)?);
    Ok(())
}

fn open_alone(path: &Path) -> Result<Opened> {
    let read = || {
        let bytes = file::read(path)?;
        let format = Format::of(path)?;
        file::ensure_real(&bytes)?;
        let (folder, mut warnings) = (file::folder_of(path), Vec::new());
        let document = match format {
            Format::Glb | Format::Gltf => gltf::read(bytes, folder, &mut warnings)?,
            Format::Obj => obj::read(&file::decode_text(&bytes), path, &mut warnings)?,
            Format::Bvh => bvh::read(&file::decode_text(&bytes), path, &mut warnings)?,
            Format::Fbx => fbx::read(&bytes, path, &mut warnings)?,
            Format::Rig => rig::read(&file::decode_text(&bytes))?,
        };
        ensure!(!document.parts.is_empty() || document.skeleton.base().is_some(), "it has no triangles and no joints");
        Ok(Opened { document, warnings })
    };
    read().map_err(|error| error.in_file(path))
}

/// The built-in figure: 1.8 m tall, with anatomical limits and the clips `idle`, `walk` and `wave`.
pub fn mannequin() -> Document {
    let bytes = include_bytes!("../../models/mannequin.glb");
    gltf::read(bytes.to_vec(), Path::new("."), &mut Vec::new()).expect("a test opens the built-in model")
}

/// Saves as `.glb`, `.gltf`, `.vrm`, `.obj` (the rest pose), `.bvh` (the first clip) or
/// `.rig.toml` (the skeleton). The file appears whole or not at all. A glTF keeps everything that its source had.
pub fn save(document: &Document, path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    let bytes = match Format::of(path)? {
        Format::Obj => return save_posed(document, document.skeleton.rest(), Skinning::Linear, path),
        Format::Glb if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("vrm")) => {
            gltf::write(document).and_then(gltf::Written::into_vrm)
        }
        Format::Glb => gltf::write(document).and_then(gltf::Written::into_glb),
        Format::Gltf => gltf::write(document).map(gltf::Written::into_text),
        Format::Bvh => bvh::write(document).map(String::into_bytes),
        Format::Fbx => Err(Error::new("FBX is read, and not written: save as .glb")),
        Format::Rig => rig::write(document).map(String::into_bytes),
    };
    file::write_atomically(path, &bytes.map_err(|error| error.in_file(path))?)
}

/// Saves the triangles as they are in `pose` to an OBJ, with its materials and textures beside it.
pub fn save_posed(document: &Document, pose: &Pose, skinning: Skinning, path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    let write = || {
        if Format::of(path)? != Format::Obj {
            bail!("a posed mesh is saved as .obj");
        }
        ensure!(!document.parts.is_empty(), "the model has no mesh to write; `sinew rig` grows one around a skeleton");
        obj::write(document, pose, skinning, path)
    };
    write().map_err(|error| error.in_file(path))
}
