//! From a document to a glTF: the opened file with the user's changes patched in. A model that
//! came from another format is the same patch on an empty file.

mod buffer;
mod clips;
mod materials;
mod nodes;
mod parts;

use serde_json::{Value, json};

use super::{Kept, Source, Written, extras};
use crate::document::Document;
use crate::error::{Error, Result};

impl Written {
    /// Appends to a top-level array, and returns the new item's index.
    fn push(&mut self, array: &str, item: Value) -> usize {
        push(&mut self.json[array], item)
    }

    fn declare_extension(&mut self, name: &str) {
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

pub(in crate::formats) fn write(document: &Document) -> Result<Written> {
    let blank = Kept {
        text: r#"{ "asset": { "version": "2.0", "generator": "Sinew" }, "scene": 0, "scenes": [{}] }"#.into(),
        ..Kept::default()
    };
    let Kept { text, buffers, images, opened } =
        document.source.as_ref().and_then(|source| source.downcast_ref()).unwrap_or(&blank);
    let source = &Source { json: serde_json::from_str(text).map_err(Error::new)?, buffers, images, opened };
    let mut out = Written::merging(source)?;
    materials::embed_images(&mut out, source);
    let nodes = nodes::write(&mut out, source, document);
    parts::write(&mut out, source, document, &nodes)?;
    clips::write(&mut out, source, document, &nodes);
    extras::write(&mut out.json, document, &nodes)?;
    out.finish_buffer();
    Ok(out)
}
