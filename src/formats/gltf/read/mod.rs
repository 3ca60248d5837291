//! From a glTF to a document.
//!
//! The `gltf` crate gives the schema: nodes, skins, materials and their enums are its types, parsed item by item. Its
//! whole-file reader is not used. That refuses valid files (quantised, compressed, with a BOM or a pointer channel),
//! panics on some damaged ones, and forgets what it does not know, which a save must keep.

mod accessors;
mod clips;
mod compression;
mod materials;
mod meshes;
mod nodes;
mod tables;

use std::cell::Cell;
use std::collections::HashSet;

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::container;
use super::{Kept, extras, list};
use crate::document::Document;
use crate::error::{Error, Result, ensure};
use crate::formats::file::{Location, Reach};
use crate::platform::sharing::Shared;
use crate::skeleton::Skeleton;

/// The extensions that change nothing in what is shown, or that are shown.
const UNDERSTOOD: [&str; 9] = [
    super::DRACO,
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
    "KHR_mesh_quantization",
    "EXT_texture_webp",
    "KHR_texture_transform",
    "KHR_materials_unlit",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
];

/// The JSON and its buffers. Nothing in them is trusted until it is looked up through here.
struct File<'a> {
    /// Without the tables.
    json: Value,
    tables: tables::Tables<'a>,
    buffers: Vec<Option<Vec<u8>>>,
    unpacked: compression::Unpacked,
    /// How many numbers have been decoded, since accessors can be shared without end.
    decoded: Cell<usize>,
}

fn item<'a, T>(items: &'a [T], array: &str, index: usize) -> Result<&'a T> {
    items.get(index).ok_or_else(|| Error::new(format!("{array}[{index}] is named, but there are only {}", items.len())))
}

impl File<'_> {
    /// Item `index` of a top-level array.
    fn raw(&self, array: &str, index: usize) -> Result<&Value> {
        item(list(&self.json[array]), array, index)
    }

    /// The same as one of the `gltf` crate's types. Items are parsed one by one, so that one which
    /// Sinew has no use for cannot refuse the file, and an error has its place.
    fn typed<'a, T: Deserialize<'a>>(&'a self, array: &str, index: usize) -> Result<T> {
        T::deserialize(self.raw(array, index)?).map_err(|error| Error::new(error).at(format!("{array}[{index}]")))
    }
}

pub(in crate::formats) fn read(bytes: Vec<u8>, location: Location, warnings: &mut Vec<String>) -> Result<Document> {
    let (text, mut binary, chunks) = container::unwrap(bytes)?;
    let respelled;
    let (tables, mut json) = match tables::parse(&text) {
        Ok(parsed) => parsed,
        Err(error) => {
            respelled = tables::respelled(&text).ok_or(error)?;
            tables::parse(&respelled)?
        }
    };
    let needed =
        list(&json["extensionsRequired"]).iter().filter_map(Value::as_str).filter(|name| !UNDERSTOOD.contains(name));
    warnings.extend(needed.map(|name| format!("it needs {name}, which is kept but not shown")));
    let is_packed = |view: &&tables::View| view.extensions.as_deref().and_then(super::meshopt).is_some();
    let unpacked_to: HashSet<_> = tables.views.iter().filter(is_packed).map(|view| view.buffer).collect();
    // A meshopt placeholder need not say that it is one. Only the first buffer can be a GLB's own.
    let has_chunk = binary.is_some();
    let load = |(index, buffer): (usize, &Value)| {
        let is_tagged = super::meshopt(&buffer["extensions"]).is_some_and(|extension| extension["fallback"] == true);
        match buffer["uri"].is_null() && (is_tagged || unpacked_to.contains(&index) && (index > 0 || !has_chunk)) {
            true => Ok(None),
            false => {
                read_buffer(buffer, &mut binary, location).map(Some).map_err(|e| e.at(format!("buffers[{index}]")))
            }
        }
    };
    let buffers = list(&json["buffers"]).iter().enumerate().map(load).collect::<Result<_>>()?;
    // Buffers that were written into the JSON would stay in memory twice over.
    json["buffers"]
        .as_array_mut()
        .into_iter()
        .flatten()
        .filter_map(Value::as_object_mut)
        .for_each(|buffer| _ = buffer.shift_remove("uri"));
    let mut file = File { json, tables, buffers, unpacked: Default::default(), decoded: Cell::new(0) };
    file.unpacked = compression::unpack(&file)?;

    let mut tree = nodes::Tree::read(&file)?;
    let humanoid = super::vrm::humanoid(&file.json, &|node| tree.ids.get(node).copied());
    humanoid.0.values().for_each(|joint| tree.joints[joint.index()].is_plain = false);
    let physics = extras::read(&file.json, &mut tree.joints, &tree.ids, warnings)?;
    let skeleton = Arc::new(Skeleton::new(std::mem::take(&mut tree.joints))?);
    let images =
        if matches!(location, Location::Check) { Vec::new() } else { materials::images(&file, location, warnings) };
    let id = crate::formats::new_file_id();
    let meshes::Meshes { parts, unshown, spare_skins } =
        meshes::read(&file, &tree, &materials::materials(&file, &images)?, warnings)?;
    let clips = clips::clips(&file, id, &tree, &skeleton, warnings)?;

    let opened = Document { skeleton, parts, unshown, spare_skins, humanoid, clips, physics, ..Document::default() };
    let clips = clips::with_stacks(&file, &opened, warnings);
    let File { buffers, .. } = file;
    let images = images.into_iter().map(|image| image.map(Shared)).collect();
    let source = Kept { id, text, buffers, chunks, images, opened: opened.clone() };
    Ok(Document { source: Some(Arc::new(source)), clips, ..opened })
}

/// The first buffer with no address takes the `binary` chunk.
fn read_buffer(buffer: &Value, binary: &mut Option<Vec<u8>>, location: Location) -> Result<Vec<u8>> {
    let mut bytes = match buffer["uri"].as_str() {
        Some(uri) => container::fetch(uri, location, Reach::Buffer)?,
        None => binary.take().ok_or_else(|| Error::new("it has no data"))?,
    };
    let length = super::index(&buffer["byteLength"]).unwrap_or(bytes.len());
    ensure!(length <= bytes.len(), "the data is truncated: it has {} of its {length} bytes", bytes.len());
    bytes.truncate(length);
    Ok(bytes)
}
