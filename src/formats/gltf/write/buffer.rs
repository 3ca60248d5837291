//! The one buffer of a saved file.

use serde_json::{Value, json};

use super::remove;
use crate::error::{Result, ensure};
use crate::formats::gltf::{Source, Written, index, list, meshopt};

pub(super) const UNSIGNED_BYTE: u32 = 5121;
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;

/// What an accessor is for, which decides its view's target and whether it states its range.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Usage {
    Positions,
    Attribute,
    Times,
    Other,
}

impl Written {
    /// The source, with its buffers joined end to end.
    pub(super) fn merging(source: &Source) -> Result<Self> {
        let (mut json, mut binary, mut starts) = (source.json.clone(), Vec::new(), Vec::new());
        // What is patched later must be an object, even where reading had no need to look.
        for array in ["buffers", "bufferViews", "accessors", "images", "scenes", "meshes", "animations", "skins"] {
            ensure!(list(&source.json[array]).iter().all(Value::is_object), "the source's {array} are damaged");
        }
        // Where each buffer goes: into the first, or if it is a placeholder after that.
        let mut placeholders = 0;
        for buffer in &source.kept.buffers {
            binary.resize(binary.len().next_multiple_of(4), 0);
            placeholders += usize::from(buffer.is_none());
            starts.push(if buffer.is_none() { (placeholders, 0) } else { (0, binary.len()) });
            binary.extend_from_slice(buffer.as_deref().unwrap_or_default());
        }
        let shift = |user: &mut Value| {
            if let Some(&(buffer, start)) = index(&user["buffer"]).and_then(|buffer| starts.get(buffer)) {
                user["buffer"] = json!(buffer);
                if start > 0 {
                    user["byteOffset"] = json!(index(&user["byteOffset"]).unwrap_or(0).saturating_add(start));
                }
            }
        };
        for view in json.get_mut("bufferViews").and_then(Value::as_array_mut).into_iter().flatten() {
            shift(view);
            // Compression extensions point into buffers too.
            view.get_mut("extensions").and_then(Value::as_object_mut).into_iter().flatten().for_each(|(_, e)| shift(e));
        }
        Ok(Self { json, binary, chunks: source.kept.chunks.clone() })
    }

    pub(super) fn finish_buffer(&mut self, source: &Source) {
        if self.binary.is_empty() {
            return remove(&mut self.json, "buffers");
        }
        let buffers = || list(&self.json["buffers"]).iter().zip(&source.kept.buffers);
        let placeholders = buffers().filter(|pair| pair.1.is_none()).map(|pair| pair.0.clone());
        let real = buffers().find(|(buffer, bytes)| bytes.is_some() && meshopt(&buffer["extensions"]).is_none());
        let mut buffer = real.map_or(json!({}), |pair| pair.0.clone());
        remove(&mut buffer, "uri");
        buffer["byteLength"] = json!(self.binary.len());
        self.json["buffers"] = [buffer].into_iter().chain(placeholders).collect();
    }

    pub(in crate::formats::gltf) fn add_view(
        &mut self,
        bytes: impl IntoIterator<Item = u8>,
        target: Option<u32>,
    ) -> usize {
        let start = self.binary.len().next_multiple_of(4);
        self.binary.resize(start, 0);
        self.binary.extend(bytes);
        let mut view = json!({ "buffer": 0, "byteOffset": start, "byteLength": self.binary.len() - start });
        if let Some(target) = target {
            view["target"] = json!(target);
        }
        self.push("bufferViews", view)
    }

    fn add_accessor(&mut self, view: usize, component: u32, numbers: usize, width: usize) -> usize {
        let kind = match width {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{width}"),
        };
        self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": component, "count": numbers / width, "type": kind }),
        )
    }

    pub(super) fn add_floats(&mut self, values: &[f32], width: usize, usage: Usage) -> usize {
        let target = matches!(usage, Usage::Positions | Usage::Attribute).then_some(gltf::json::buffer::ARRAY_BUFFER);
        let view = self.add_view(values.iter().flat_map(|value| value.to_le_bytes()), target);
        let accessor = self.add_accessor(view, FLOAT, values.len(), width);
        if matches!(usage, Usage::Positions | Usage::Times) {
            for (key, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
                let column = |at: usize| values.iter().copied().skip(at).step_by(width).reduce(pick);
                self.json["accessors"][accessor][key] = json!((0..width).map(column).collect::<Vec<_>>());
            }
        }
        accessor
    }

    pub(super) fn add_bytes(&mut self, values: &[u8]) -> usize {
        let view = self.add_view(values.iter().copied(), None);
        self.add_accessor(view, UNSIGNED_BYTE, values.len(), 1)
    }

    pub(super) fn add_slots(&mut self, slots: &[u16]) -> usize {
        let view =
            self.add_view(slots.iter().flat_map(|slot| slot.to_le_bytes()), Some(gltf::json::buffer::ARRAY_BUFFER));
        self.add_accessor(view, UNSIGNED_SHORT, slots.len(), 4)
    }

    pub(super) fn add_indices(&mut self, triangles: &[[u32; 3]]) -> usize {
        let corners = triangles.as_flattened();
        let target = Some(gltf::json::buffer::ELEMENT_ARRAY_BUFFER);
        // The highest value of a type means "restart" to some graphics APIs.
        let (view, component) = match corners.iter().all(|&corner| corner < u32::from(u16::MAX)) {
            true => (self.add_view(corners.iter().flat_map(|&c| (c as u16).to_le_bytes()), target), UNSIGNED_SHORT),
            false => (self.add_view(corners.iter().flat_map(|c| c.to_le_bytes()), target), UNSIGNED_INT),
        };
        self.add_accessor(view, component, corners.len(), 1)
    }
}
