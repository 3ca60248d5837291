//! Meshes and weights.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Vec3;
use serde_json::{Value, json};

use super::buffer::Usage;
use super::materials::Materials;
use super::skins::Skins;
use super::{nodes, remove};
use crate::document::Document;
use crate::error::Result;
use crate::formats::gltf::{DRACO, Source, Written, index, list, numbers};
use crate::math::Transform;
use crate::mesh::Mesh;
use crate::skin::Part;

/// One primitive of a node: its number, and its part as it was opened and as it is.
type Edit<'a> = (usize, &'a Part, &'a Part);

fn has_same_mesh(a: &Part, b: &Part) -> bool {
    Arc::ptr_eq(&a.mesh, &b.mesh) || a.mesh == b.mesh
}

fn has_same_weights(a: &Part, b: &Part) -> bool {
    match (&a.binding, &b.binding) {
        (Some(a), Some(b)) => Arc::ptr_eq(&a.weights, &b.weights) || a.weights == b.weights,
        (a, b) => a.is_none() && b.is_none(),
    }
}

/// Returns the node and the primitive of each part.
pub(super) fn write(
    out: &mut Written,
    source: &Source,
    document: &Document,
    nodes: &[usize],
    skins: &mut Skins,
    has_material: impl Fn(usize) -> bool,
) -> Result<Vec<(usize, usize)>> {
    let address = |part: &Part, document: &Document| Some((document.skeleton[part.node?].origin?, part.origin?));
    let opened = source.opened;
    let before: BTreeMap<_, _> = opened.all_parts().filter_map(|part| Some((address(part, opened)?, part))).collect();
    let (mut addresses, mut by_node, mut materials) =
        (Vec::new(), BTreeMap::<_, Vec<Edit>>::new(), Materials::default());
    for (at, part) in document.all_parts().enumerate() {
        match address(part, document).and_then(|address| Some((address, *before.get(&address)?))) {
            Some(((node, number), old)) => {
                by_node.entry(node).or_default().push((number, old, part));
                addresses.push((node, number));
            }
            None => {
                let node = add_part(
                    out,
                    document,
                    part,
                    at < document.parts.len(),
                    nodes,
                    has_material(at).then_some(&mut materials),
                )?;
                part.binding
                    .iter()
                    .for_each(|own| out.json["nodes"][node]["skin"] = json!(skins.index(out, &own.skin)));
                addresses.push((node, 0));
            }
        }
    }
    for (&node, edits) in &by_node {
        match edits.iter().find_map(|edit| edit.2.binding.as_ref()).map(|binding| skins.index(out, &binding.skin)) {
            Some(skin) if index(&out.json["nodes"][node]["skin"]) != Some(skin) => {
                out.json["nodes"][node]["skin"] = json!(skin)
            }
            None if edits.iter().any(|edit| edit.1.binding.is_some()) => remove(&mut out.json["nodes"][node], "skin"),
            _ => {}
        }
    }
    patch_meshes(out, source, by_node);
    Ok(addresses)
}

/// Nodes that shared a mesh go on sharing it if it has changed alike for them. Otherwise it is copied.
fn patch_meshes(out: &mut Written, source: &Source, mut by_node: BTreeMap<usize, Vec<Edit>>) {
    let is_alike = |a: &Part, b: &Part| has_same_mesh(a, b) && has_same_weights(a, b);
    by_node.retain(|_, edits| edits.iter().any(|edit| !is_alike(edit.1, edit.2)));
    let mesh_of = |node: usize| index(&source.json["nodes"][node]["mesh"]);
    let unchanged = (0..list(&source.json["nodes"]).len()).filter(|node| !by_node.contains_key(node));
    let mut taken: BTreeSet<_> = unchanged.filter_map(mesh_of).collect();
    let mut versions = BTreeMap::<usize, Vec<(&Vec<Edit>, usize)>>::new();
    for (&node, edits) in &by_node {
        let Some(mesh) = mesh_of(node) else { continue };
        let versions = versions.entry(mesh).or_default();
        let is_this = |known: &&(&Vec<Edit>, usize)| {
            known.0.len() == edits.len() && known.0.iter().zip(edits).all(|(a, b)| a.0 == b.0 && is_alike(a.2, b.2))
        };
        let version = versions.iter().find(is_this).map(|known| known.1).unwrap_or_else(|| {
            let own = if taken.insert(mesh) { mesh } else { out.push("meshes", source.json["meshes"][mesh].clone()) };
            for &(number, old, new) in edits {
                let mut primitive = out.json["meshes"][own]["primitives"][number].take();
                patch_primitive(out, &mut primitive, old, new);
                out.json["meshes"][own]["primitives"][number] = primitive;
            }
            versions.push((edits, own));
            own
        });
        out.json["nodes"][node]["mesh"] = json!(version);
    }
}

fn patch_primitive(out: &mut Written, primitive: &mut Value, old: &Part, new: &Part) {
    let before = primitive["attributes"].clone();
    let is_recut = old.mesh.triangles != new.mesh.triangles;
    let is_only_recut = is_recut && old.mesh.positions == new.mesh.positions;
    // Draco data holds the faces too, so all of it must go.
    if is_recut && primitive["extensions"].get(DRACO).is_some() {
        let unpacked = geometry(out, &new.mesh);
        set_weights(out, &mut primitive["attributes"], new);
        for (name, accessor) in unpacked["attributes"].as_object().into_iter().flatten() {
            primitive["attributes"][name] = accessor.clone();
        }
    } else if !has_same_mesh(old, new) && !is_only_recut {
        set_shape(out, primitive, &new.mesh);
    }
    if is_recut {
        remove(primitive, "mode");
        primitive["indices"] = json!(out.add_indices(&new.mesh.triangles));
    }
    if !has_same_weights(old, new) {
        set_weights(out, &mut primitive["attributes"], new);
    }
    // New attributes lie beside Draco data, in place of those inside it.
    let after = primitive["attributes"].clone();
    if let Some(Value::Object(packed)) = primitive.pointer_mut(&format!("/extensions/{DRACO}/attributes")) {
        packed.retain(|name, _| before[name] == after[name]);
        if packed.is_empty() {
            remove(&mut primitive["extensions"], DRACO);
            remove(primitive, "mode");
            primitive["indices"] = json!(out.add_indices(&new.mesh.triangles));
        }
    }
}

/// Returns its node. One that is not shown is in no scene.
fn add_part(
    out: &mut Written,
    document: &Document,
    part: &Part,
    is_shown: bool,
    nodes: &[usize],
    materials: Option<&mut Materials>,
) -> Result<usize> {
    let mut primitive = geometry(out, &part.mesh);
    if let Some(materials) = materials {
        primitive["material"] = json!(materials.add(out, &part.mesh)?);
    }
    set_weights(out, &mut primitive["attributes"], part);
    let mut mesh = json!({ "name": part.name, "primitives": [primitive] });
    if part.mesh.morphs.iter().any(|morph| !morph.name.is_empty()) {
        mesh["extras"]["targetNames"] = part.mesh.morphs.iter().map(|morph| morph.name.as_str()).collect();
    }
    let weights = part.node.map_or(&[][..], |node| &document.skeleton[node].morphs);
    if weights.len() == part.mesh.morphs.len() && weights.iter().any(|&weight| weight != 0.0) {
        mesh["weights"] = numbers(weights);
    }
    // A node of its own, unless its node holds its morph weights. A skinned mesh ignores its node's place.
    let holder = part.node.map(|node| nodes[node.index()]);
    let node =
        holder.filter(|&n| is_shown && !part.mesh.morphs.is_empty() && out.json["nodes"][n].get("mesh").is_none());
    let node = node.unwrap_or_else(|| {
        let node = out.push("nodes", json!({ "name": part.name }));
        if is_shown {
            nodes::attach(out, node, holder.filter(|_| part.binding.is_none()));
        } else if part.binding.is_none() {
            let placed = Transform::from_affine(part.bind_to_rest(&document.skeleton));
            nodes::set_transform(&mut out.json["nodes"][node], &placed);
        }
        node
    });
    out.json["nodes"][node]["mesh"] = json!(out.push("meshes", mesh));
    Ok(node)
}

fn flat(vectors: &[Vec3]) -> Vec<f32> {
    vectors.iter().flat_map(Vec3::to_array).collect()
}

/// Sets each attribute that has any values.
fn set_attributes<const N: usize>(out: &mut Written, set: &mut Value, columns: [(&str, Vec<f32>, usize); N]) {
    for (name, values, width) in columns.into_iter().filter(|column| !column.1.is_empty()) {
        set[name] =
            json!(out.add_floats(&values, width, if name == "POSITION" { Usage::Positions } else { Usage::Attribute }));
    }
}

/// Sets all that depends on where the vertices are.
fn set_shape(out: &mut Written, primitive: &mut Value, mesh: &Mesh) {
    let normals = mesh.normals.iter().flat_map(|normal| normal.normalize_or(Vec3::Y).to_array()).collect();
    let tangents =
        mesh.tangents.iter().flat_map(|t| t.truncate().normalize_or(Vec3::X).extend(t.w).to_array()).collect();
    let columns = [("POSITION", flat(&mesh.positions), 3), ("NORMAL", normals, 3), ("TANGENT", tangents, 4)];
    set_attributes(out, &mut primitive["attributes"], columns);
    for (at, morph) in mesh.morphs.iter().enumerate() {
        let columns = [("POSITION", &morph.positions), ("NORMAL", &morph.normals), ("TANGENT", &morph.tangents)];
        set_attributes(out, &mut primitive["targets"][at], columns.map(|(name, vectors)| (name, flat(vectors), 3)));
    }
}

fn geometry(out: &mut Written, mesh: &Mesh) -> Value {
    let mut primitive = json!({ "attributes": {} });
    if !mesh.morphs.is_empty() {
        primitive["targets"] = json!(vec![json!({}); mesh.morphs.len()]);
    }
    set_shape(out, &mut primitive, mesh);
    // A second UV set needs a first.
    let uvs = |set: usize| mesh.uvs[set].iter().flat_map(|uv| uv.to_array()).collect();
    let colors = mesh.colors.iter().flat_map(|color| color.to_array().map(|c| c.clamp(0.0, 1.0))).collect();
    let first = uvs(usize::from(mesh.uvs[0].is_empty()));
    let columns = [("TEXCOORD_0", first, 2), ("TEXCOORD_1", uvs(1), 2), ("COLOR_0", colors, 4)];
    set_attributes(out, &mut primitive["attributes"], columns);
    primitive["indices"] = json!(out.add_indices(&mesh.triangles));
    primitive
}

fn is_weights(attribute: &str) -> bool {
    attribute.starts_with("JOINTS_") || attribute.starts_with("WEIGHTS_")
}

fn set_weights(out: &mut Written, attributes: &mut Value, part: &Part) {
    if let Some(attributes) = attributes.as_object_mut() {
        attributes.retain(|name, _| !is_weights(name));
    }
    let Some(binding) = &part.binding else { return };
    let vertices = 0..part.mesh.positions.len();
    let most = vertices.clone().map(|vertex| binding.weights.of(vertex).count()).max().unwrap_or(1);
    for set in 0..most.div_ceil(4) {
        let four = |vertex| binding.weights.of(vertex).chain(std::iter::repeat((0, 0.0))).skip(4 * set).take(4);
        let (slots, shares): (Vec<u16>, Vec<f32>) =
            vertices.clone().flat_map(four).map(|(slot, w)| (slot as u16, w)).unzip();
        attributes[format!("JOINTS_{set}")] = json!(out.add_slots(&slots));
        attributes[format!("WEIGHTS_{set}")] = json!(out.add_floats(&shares, 4, Usage::Attribute));
    }
}
