//! glTF, GLB and VRM. The opened JSON and buffers are kept and patched, so that what Sinew
//! does not understand is saved as it came.

mod container;
mod extras;
mod read;
mod vrm;
mod write;

use std::sync::Arc;

use serde_json::Value;

pub(super) use container::Written;
pub(super) use read::read;
pub(super) use write::write;

use crate::clip::Property;
use crate::document::Document;
use crate::mesh::Image;

/// The opened file, and what was made of it, to tell later what the user has changed.
#[derive(Default)]
struct Kept {
    /// The JSON. As a tree it would be many times larger.
    text: String,
    buffers: Vec<Vec<u8>>,
    /// None where the file is missing.
    images: Vec<Option<Arc<Image>>>,
    opened: Document,
}

/// The same while it is being saved.
struct Source<'a> {
    json: Value,
    buffers: &'a [Vec<u8>],
    images: &'a [Option<Arc<Image>>],
    opened: &'a Document,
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

/// Whether a buffer only stands for what meshopt data unpacks to, and has no bytes of its own.
fn is_placeholder(buffer: &Value) -> bool {
    buffer["uri"].is_null() && meshopt(&buffer["extensions"]).is_some_and(|extension| extension["fallback"] == true)
}

/// The items of a JSON array; none if it is anything else.
fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn index(value: &Value) -> Option<usize> {
    value.as_u64().map(|number| number as usize)
}

/// The node and property that an animation channel drives, if it is one that Sinew plays.
fn channel_target(channel: &Value) -> Option<(usize, Property)> {
    let property = PATHS.iter().find(|(_, path)| channel["target"]["path"] == *path)?.0;
    Some((index(&channel["target"]["node"])?, property))
}

/// The shortest decimal that reads back as `value`; a plain cast would write 0.1 as 0.10000000149.
fn number(value: f32) -> Value {
    value.to_string().parse::<f64>().map_or(Value::Null, Value::from)
}

fn numbers(values: &[f32]) -> Value {
    values.iter().copied().map(number).collect()
}
