//! An export's glTF. It is written afresh, and takes only its materials from the opened file, with all their extensions.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Value, json};

use super::{Kept, Written, gate, index, list, write};
use crate::clip::{Clip, Property};
use crate::document::Document;
use crate::error::{Error, Result};
use crate::formats::Encoded;
use crate::mesh::Material;
use crate::ragdoll::RagdollAsset;
use crate::settings::Humanoid;

/// Copies materials, and what they use, from the opened file.
struct Copier<'a> {
    kept: &'a Kept,
    source: Value,
    /// The array, the old index and the new index of what has been copied.
    copied: Vec<(&'static str, usize, usize)>,
    extensions: BTreeSet<String>,
}

impl Copier<'_> {
    fn index_of(&self, material: &Arc<Material>) -> Option<usize> {
        let opened = &self.kept.opened;
        let part = opened.all_parts().find(|part| Arc::ptr_eq(&part.mesh.material, material))?;
        let mesh = index(&self.source["nodes"][opened.skeleton[part.node?].origin?]["mesh"])?;
        index(&self.source["meshes"][mesh]["primitives"][part.origin?]["material"])
    }

    /// Returns its new index, or none if it is missing.
    fn copy(&mut self, out: &mut Written, array: &'static str, at: usize) -> Option<usize> {
        if let Some(known) = self.copied.iter().find(|known| (known.0, known.1) == (array, at)) {
            return Some(known.2);
        }
        let mut item = self.source[array].get(at)?.clone();
        if array == "images" {
            let image = &self.kept.images.get(at)?.as_ref()?.0;
            let kind = image::guess_format(&image.bytes).map_or("image/ktx2", |format| format.to_mime_type());
            item = json!({ "name": image.name, "mimeType": kind, "bufferView": out.add_view(image.bytes.iter().copied(), None) });
        }
        self.follow(out, array, &mut item).then(|| {
            let new = out.push(array, item);
            self.copied.push((array, at, new));
            new
        })
    }

    /// Copies what a value in an item of `array` refers to. Returns false if it is of no use without something that is missing.
    fn follow(&mut self, out: &mut Written, array: &str, value: &mut Value) -> bool {
        let Some(object) = value.as_object_mut() else { return true };
        // Only two sets of UVs are held.
        let mut is_whole = object.get("texCoord").and_then(index).is_none_or(|set| set < 2);
        object.retain(|key, inner| {
            let target = match (array, key.as_str()) {
                (_, "extras") => return true,
                ("materials", "index") => "textures",
                ("textures", "source") => "images",
                ("textures", "sampler") => "samplers",
                _ => {
                    let is_kept = self.follow(out, array, inner);
                    self.extensions.extend(
                        inner
                            .as_object()
                            .filter(|_| key == "extensions")
                            .into_iter()
                            .flat_map(|own| own.keys().cloned()),
                    );
                    return is_kept;
                }
            };
            let new = index(inner).and_then(|at| self.copy(out, target, at));
            (*inner, is_whole) = (json!(new), is_whole && new.is_some());
            new.is_some()
        });
        is_whole
    }
}

/// Gives all keys one buffer view, and leaves the usual interpolation unsaid. Thinned tracks are many and short, so their JSON
/// would otherwise outweigh them.
fn pack_keys(out: &mut Written) {
    let mut accessors = BTreeSet::new();
    for animation in out.json.get_mut("animations").and_then(Value::as_array_mut).into_iter().flatten() {
        for sampler in animation["samplers"].as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
            sampler.retain(|_, value| value != "LINEAR");
            accessors.extend(sampler.values().filter_map(index));
        }
    }
    // Keys are written last, so their views end the list and the buffer.
    let Some(first) = accessors.first().and_then(|&at| index(&out.json["accessors"][at]["bufferView"])) else { return };
    let views = out.json["bufferViews"].as_array_mut().map(|views| views.split_off(first)).unwrap_or_default();
    let number = |view: usize, key: &str| index(&views[view - first][key]).unwrap_or(0);
    let keys = out.binary.split_off(number(first, "byteOffset"));
    let (mut packed, mut known) = (Vec::new(), std::collections::HashMap::new());
    let mut renumbered = Vec::new();
    let start = accessors.first().copied().unwrap_or(0);
    for mut accessor in out.json["accessors"].as_array_mut().map(|all| all.split_off(start)).unwrap_or_default() {
        let view = index(&accessor["bufferView"]).unwrap_or(first);
        let bytes = &keys[number(view, "byteOffset") - number(first, "byteOffset")..][..number(view, "byteLength")];
        let kind = (bytes, index(&accessor["count"]), accessor.get("min").is_some());
        renumbered.push(*known.entry(kind).or_insert_with(|| {
            (accessor["bufferView"], accessor["byteOffset"]) = (json!(first), json!(packed.len()));
            packed.extend_from_slice(bytes);
            out.push("accessors", accessor)
        }));
    }
    out.add_view(packed, None);
    for animation in out.json["animations"].as_array_mut().into_iter().flatten() {
        let samplers = animation["samplers"].as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut);
        for value in samplers.flat_map(|sampler| sampler.values_mut()) {
            if let Some(at) = index(value) {
                *value = json!(renumbered[at - start]);
            }
        }
    }
}

/// `ready` as a file with this ending. `opened` is the model that it is a copy of.
pub(in crate::formats) fn encode<'a>(
    ready: &'a Document,
    opened: &Document,
    (ending, has_runtime): (&str, bool),
) -> Result<Encoded<'a>> {
    let kept = opened.source.as_ref().and_then(|source| source.downcast_ref::<Kept>());
    let source = kept.map(|kept| serde_json::from_str(&kept.text)).transpose().map_err(Error::new)?;
    let mut copier =
        kept.zip(source).map(|(kept, source)| Copier { kept, source, copied: Vec::new(), extensions: BTreeSet::new() });
    let materials: Vec<_> = ready.parts.iter().map(|part| copier.as_ref()?.index_of(&part.mesh.material)).collect();
    let (mut out, layout) = write::write_with(ready, |at| materials[at].is_none())?;
    pack_keys(&mut out);
    if let Some(copier) = &mut copier {
        for (&(node, _), material) in layout.parts.iter().zip(materials) {
            let copy = material.and_then(|at| copier.copy(&mut out, "materials", at));
            if let Some((mesh, copy)) = index(&out.json["nodes"][node]["mesh"]).zip(copy) {
                out.json["meshes"][mesh]["primitives"][0]["material"] = json!(copy);
            }
        }
        for name in &copier.extensions {
            out.declare_extension(name);
            if list(&copier.source["extensionsRequired"]).iter().any(|required| required == name) {
                out.push("extensionsRequired", json!(name));
            }
        }
        if let Some(copyright) = copier.source["asset"].get("copyright") {
            out.json["asset"]["copyright"] = copyright.clone();
        }
    }
    if !out.binary.is_empty() {
        out.json["buffers"][0]["byteLength"] = json!(out.binary.len());
    }
    if let Some(base) = ready.skeleton.base().filter(|_| has_runtime) {
        let bytes = base64::Engine::encode(&base64::prelude::BASE64_STANDARD, ready.ragdoll_asset()?.to_bytes());
        out.json["nodes"][layout.nodes[base.index()]]["extras"][RagdollAsset::GLTF_KEY] = json!(bytes);
    }
    if ending == "vrma" {
        let bones: serde_json::Map<_, _> = ready
            .humanoid
            .0
            .iter()
            .map(|(bone, joint)| (bone.clone(), json!({ "node": layout.nodes[joint.index()] })))
            .collect();
        out.json["extensions"]["VRMC_vrm_animation"] =
            json!({ "specVersion": "1.0", "humanoid": { "humanBones": bones } });
        out.declare_extension("VRMC_vrm_animation");
    }
    let bytes = if ending == "gltf" { out.into_text() } else { out.into_glb()? };
    Ok(Encoded { bytes, notes: Vec::new(), check: Box::new(move |bytes| gate::check(ready, &layout, bytes)) })
}

/// What a VRM animation may hold of a ready model: turns of the humanoid's bones, and the way of its hips.
pub(in crate::formats) fn as_vrm_animation(ready: &Document, mut humanoid: Humanoid) -> Document {
    // The format leaves the eyes to its look-at.
    humanoid.0.retain(|bone, _| !bone.ends_with("Eye"));
    let is_allowed = |joint, property| match property {
        Property::Rotation => humanoid.0.values().any(|&own| own == joint),
        Property::Translation => humanoid.joint("hips") == Some(joint),
        _ => false,
    };
    let allowed = |clip: &Clip| {
        let mut own = clip.clone();
        own.tracks.retain(|track| is_allowed(track.joint, track.property));
        own.hold_until(&ready.skeleton, clip.seconds());
        Arc::new(own)
    };
    let bare = ready.without_meshes(&ready.clips().map(allowed).collect::<Vec<_>>());
    Document { humanoid, ..bare }
}

/// Whether `document` was opened from a VRM animation, which is then saved as it came.
pub(in crate::formats) fn is_vrm_animation(document: &Document) -> bool {
    document.parts.is_empty() && !document.humanoid.0.is_empty() && document.source.is_some()
}
