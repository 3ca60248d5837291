//! From a document to a glTF: the opened file with the user's changes patched in. A model that
//! came from another format is the same patch on an empty file.

mod buffer;
mod clips;
mod materials;
mod nodes;
mod orphans;
mod parts;
mod skins;
mod slack;

use serde_json::{Value, json};

use super::{Kept, Source, Written, extras, stack, vrm};
use crate::document::Document;
use crate::error::{Error, Result};

impl Written {
    /// Appends to a top-level array, and returns the new item's index.
    pub(super) fn push(&mut self, array: &str, item: Value) -> usize {
        push(&mut self.json[array], item)
    }

    pub(super) fn declare_extension(&mut self, name: &str) {
        if !super::list(&self.json["extensionsUsed"]).iter().any(|used| used == name) {
            self.push("extensionsUsed", json!(name));
        }
    }
}

/// Appends to `array`, which is made if it is absent, and returns the new item's index.
fn push(array: &mut Value, item: Value) -> usize {
    match array {
        Value::Array(items) => items.push(item),
        _ => *array = json!([item]),
    }
    super::list(array).len() - 1
}

fn remove(object: &mut Value, key: &str) {
    if let Some(object) = object.as_object_mut() {
        object.shift_remove(key);
    }
}

/// Where the model's pieces are in the written file.
pub(in crate::formats) struct Layout {
    /// The node of each joint and plain node.
    pub nodes: Vec<usize>,
    /// The node and primitive of each part, the shown ones first.
    pub parts: Vec<(usize, usize)>,
    /// The clip of each animation.
    pub clips: Vec<usize>,
}

pub(super) fn write(document: &Document) -> Result<(Written, Layout)> {
    write_with(document, |_| true)
}

/// The same, where a new part gets its material only if `has_material` says so of its index.
pub(super) fn write_with(document: &Document, has_material: impl Fn(usize) -> bool) -> Result<(Written, Layout)> {
    let blank = Kept {
        text: r#"{ "asset": { "version": "2.0", "generator": "Sinew" }, "scene": 0, "scenes": [{}] }"#.into(),
        ..Kept::default()
    };
    let kept: &Kept = document.source.as_ref().and_then(|source| source.downcast_ref()).unwrap_or(&blank);
    let source = &Source { json: serde_json::from_str(&kept.text).map_err(Error::new)?, kept, opened: &kept.opened };
    let mut out = Written::merging(source)?;
    materials::embed_images(&mut out, source);
    let (mut nodes, removed) = nodes::write(&mut out, source, document);
    let mut skins = skins::Skins::new(source, document, &nodes);
    let mut parts = parts::write(&mut out, source, document, &nodes, &mut skins, has_material)?;
    let dropped = skins.finish(&mut out);
    let flat = clips::playable(source, document);
    let clips = clips::write(&mut out, source, &flat, &nodes);
    vrm::set_humanoid(&mut out.json, [&source.opened.humanoid, &document.humanoid], &nodes);
    let moved = orphans::drop(&mut out, source, [removed, dropped])?;
    let addresses = nodes.iter_mut().chain(parts.iter_mut().map(|part| &mut part.0));
    addresses.for_each(|node| *node = moved.get(node).copied().unwrap_or(*node));
    for (animation, &clip) in clips.iter().enumerate() {
        let forms = [&*document.clips[clip], &*flat.clips[clip]];
        stack::write(&mut out.json["animations"][animation], forms, &document.skeleton, &nodes)?;
    }
    extras::write(&mut out.json, [source.opened, &flat], &nodes)?;
    out.finish_buffer(source);
    Ok((out, Layout { nodes, parts, clips }))
}
