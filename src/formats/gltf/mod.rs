//! glTF, GLB and VRM. The opened JSON and buffers are kept and patched, so that what Sinew
//! does not understand is saved as it came.

mod container;
mod extras;
pub(super) mod fresh;
mod gate;
mod read;
mod references;
mod stack;
mod vrm;
mod write;

use serde_json::Value;

use container::{Chunk, Written};
pub(super) use read::read;
pub(super) use write::Layout;

use super::Encoded;
use crate::clip::Property;
use crate::document::Document;
use crate::error::Result;
use crate::mesh::Image;
use crate::platform::sharing::Shared;

/// The opened file, and what was made of it, to tell later what the user has changed.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Kept {
    id: u64,
    /// The JSON. As a tree it would be many times larger.
    text: String,
    /// None for a placeholder, which only stands for what meshopt data unpacks to.
    buffers: Vec<Option<Vec<u8>>>,
    /// A GLB's chunks of other kinds than JSON and BIN.
    chunks: Vec<Chunk>,
    /// None where the file is missing.
    images: Vec<Option<Shared<Image>>>,
    #[serde(with = "crate::document::packing")]
    opened: Document,
}

/// The same while it is being saved.
struct Source<'a> {
    json: Value,
    kept: &'a Kept,
    opened: &'a Document,
}

/// The model as a file with this ending: `gltf`, `glb`, `vrm` or `vrma`.
pub(super) fn encode<'a>(document: &'a Document, ending: &str) -> Result<Encoded<'a>> {
    let (written, layout) = write::write(document)?;
    let lost = Some(written.chunks.len()).filter(|&count| count > 0 && ending == "gltf");
    let notes = lost.map(|count| {
        format!("a .gltf has no room for the GLB's {}; a .glb has", crate::error::counted(count, "unknown chunk"))
    });
    let bytes = match ending {
        "gltf" => written.into_text(),
        "glb" => written.into_glb()?,
        _ => written.into_vrm(ending == "vrma")?,
    };
    let check = Box::new(move |bytes: &[u8]| gate::check(document, &layout, bytes));
    Ok(Encoded { bytes, notes: notes.into_iter().collect(), check })
}

/// The model as a GLB that has passed the check of a save, with its JSON then changed by `patch`.
pub(super) fn encode_patched(document: &Document, patch: impl FnOnce(&mut Value, &Layout)) -> Result<Vec<u8>> {
    let (mut written, layout) = write::write(document)?;
    gate::check(document, &layout, &written.clone().into_glb()?).map_err(super::refusal)?;
    patch(&mut written.json, &layout);
    written.into_glb()
}

/// The JSON of a glTF or a GLB.
pub(super) fn json_of(bytes: Vec<u8>) -> Option<Value> {
    serde_json::from_str(&container::unwrap(bytes).ok()?.0).ok()
}

const PATHS: [(Property, &str); 4] = [
    (Property::Translation, "translation"),
    (Property::Rotation, "rotation"),
    (Property::Scale, "scale"),
    (Property::Morphs, "weights"),
];

const DRACO: &str = "KHR_draco_mesh_compression";

/// The meshopt one of the extensions of a buffer or a buffer view, under either of its names.
fn meshopt(extensions: &Value) -> Option<&Value> {
    ["EXT_meshopt_compression", "KHR_meshopt_compression"].iter().find_map(|name| extensions.get(name))
}

/// The items of a JSON array; none if it is anything else.
pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A whole number, which glTF lets a file write as `3.0`.
pub(super) fn index(value: &Value) -> Option<usize> {
    value.as_f64().filter(|number| *number >= 0.0 && number.fract() == 0.0).map(|number| number as usize)
}

fn property(path: &str) -> Option<Property> {
    PATHS.iter().find(|known| known.1 == path).map(|known| known.0)
}

/// The node and property that a channel's `KHR_animation_pointer` drives, if it is one that Sinew plays.
fn pointer_target(extensions: &Value) -> Option<(usize, Property)> {
    let (node, path) =
        extensions["KHR_animation_pointer"]["pointer"].as_str()?.strip_prefix("/nodes/")?.split_once('/')?;
    Some((node.parse().ok()?, property(path)?))
}

/// The same for any channel.
fn channel_target(channel: &Value) -> Option<(usize, Property)> {
    let target = &channel["target"];
    index(&target["node"])
        .zip(target["path"].as_str().and_then(property))
        .or_else(|| pointer_target(&target["extensions"]))
}

/// The shortest decimal that reads back as `value`; a plain cast would write 0.1 as 0.10000000149.
pub(super) fn number(value: f32) -> Value {
    value.to_string().parse::<f64>().map_or(Value::Null, Value::from)
}

pub(super) fn numbers(values: &[f32]) -> Value {
    values.iter().copied().map(number).collect()
}
