//! Meshes, skins and weights.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{Affine3A, Mat4, Vec3};
use serde_json::{Value, json};

use super::buffer::Usage;
use super::materials::Materials;
use super::{nodes, remove};
use crate::document::Document;
use crate::error::{Result, bail};
use crate::formats::gltf::{DRACO, Source, Written, index, list};
use crate::mesh::Mesh;
use crate::skin::{Part, Skin};

/// The index in the file of each skin written so far.
type Skins = Vec<(Arc<Skin>, usize)>;

pub(super) fn write(out: &mut Written, source: &Source, document: &Document, nodes: &[usize]) -> Result<()> {
    let (mut skins, mut materials) = (Skins::new(), Materials::default());
    let opened = source.opened;
    let place = |part: &Part, document: &Document| Some((document.skeleton[part.node?].origin?, part.origin?));
    let before: BTreeMap<_, _> = opened.parts.iter().filter_map(|part| Some((place(part, opened)?, part))).collect();
    let mut rebound = BTreeSet::new();
    for part in &document.parts {
        let Some(((node, number), old)) = place(part, document).and_then(|at| Some((at, *before.get(&at)?))) else {
            add_part(out, part, nodes, &mut skins, &mut materials)?;
            continue;
        };
        if !Arc::ptr_eq(&part.mesh, &old.mesh) && part.mesh != old.mesh {
            bail!("the geometry of \"{}\" was replaced; add it as a new part instead", part.name);
        }
        let in_file = |part: &Part, document: &Document| {
            let skin = &part.binding.as_ref()?.skin;
            Some((
                skin.joints.iter().map(|&joint| document.skeleton[joint].origin).collect::<Vec<_>>(),
                skin.inverse_binds.clone(),
            ))
        };
        if in_file(part, document) != in_file(old, opened) {
            match &part.binding {
                Some(binding) => {
                    out.json["nodes"][node]["skin"] = json!(add_skin(out, &binding.skin, nodes, &mut skins))
                }
                None => remove(&mut out.json["nodes"][node], "skin"),
            }
        }
        if part.binding.as_ref().map(|b| &b.weights) != old.binding.as_ref().map(|b| &b.weights) {
            let mesh = own_mesh(out, node, &mut rebound);
            let mut attributes = out.json["meshes"][mesh]["primitives"][number]["attributes"].take();
            set_weights(out, &mut attributes, part);
            out.json["meshes"][mesh]["primitives"][number]["attributes"] = attributes;
            // New weights lie beside Draco data, in place of those inside it.
            if let Some(Value::Object(packed)) =
                out.json["meshes"][mesh]["primitives"][number].pointer_mut(&format!("/extensions/{DRACO}/attributes"))
            {
                packed.retain(|name, _| !is_weights(name));
            }
        }
    }
    // A skin is how a glTF says which nodes are joints, so a bare skeleton needs one too.
    let has_new_joints = document.skeleton.joints().any(|joint| document.skeleton[joint].origin.is_none());
    if has_new_joints && document.parts.iter().all(|part| part.binding.is_none()) {
        add_skin(out, &Arc::new(Skin::at_rest(&document.skeleton, Affine3A::IDENTITY)), nodes, &mut skins);
    }
    Ok(())
}

/// The mesh of `node`, copied first if another node shares it.
fn own_mesh(out: &mut Written, node: usize, checked: &mut BTreeSet<usize>) -> usize {
    let mesh = index(&out.json["nodes"][node]["mesh"]).unwrap_or(0);
    if !checked.insert(node) || list(&out.json["nodes"]).iter().filter(|n| index(&n["mesh"]) == Some(mesh)).count() == 1
    {
        return mesh;
    }
    let copy = out.push("meshes", out.json["meshes"][mesh].clone());
    out.json["nodes"][node]["mesh"] = json!(copy);
    copy
}

fn add_part(
    out: &mut Written,
    part: &Part,
    nodes: &[usize],
    skins: &mut Skins,
    materials: &mut Materials,
) -> Result<()> {
    let mut primitive = geometry(out, &part.mesh);
    primitive["material"] = json!(materials.add(out, &part.mesh.material)?);
    set_weights(out, &mut primitive["attributes"], part);
    let mesh = out.push("meshes", json!({ "name": part.name, "primitives": [primitive] }));
    // A node of its own, unless its node holds its morph weights. A skinned mesh ignores its node's place.
    let holder = part.node.map(|node| nodes[node.index()]);
    let node = holder.filter(|&n| !part.mesh.morphs.is_empty() && out.json["nodes"][n].get("mesh").is_none());
    let node = node.unwrap_or_else(|| {
        let node = out.push("nodes", json!({ "name": part.name }));
        nodes::attach(out, node, holder.filter(|_| part.binding.is_none()));
        node
    });
    out.json["nodes"][node]["mesh"] = json!(mesh);
    if let Some(binding) = &part.binding {
        out.json["nodes"][node]["skin"] = json!(add_skin(out, &binding.skin, nodes, skins));
    }
    Ok(())
}

fn geometry(out: &mut Written, mesh: &Mesh) -> Value {
    let flat = |vectors: &[Vec3]| vectors.iter().flat_map(Vec3::to_array).collect::<Vec<_>>();
    let mut set = |columns: &[(&str, Vec<f32>, usize)]| {
        let present = columns.iter().filter(|(_, values, _)| !values.is_empty());
        let usage = |name: &str| if name == "POSITION" { Usage::Positions } else { Usage::Attribute };
        present.map(|(name, values, width)| (*name, out.add_floats(values, *width, usage(name)))).collect::<Value>()
    };
    let uvs = |set: usize| mesh.uvs[set].iter().flat_map(|uv| uv.to_array()).collect();
    let mut primitive = json!({ "attributes": set(&[
        ("POSITION", flat(&mesh.positions), 3),
        ("NORMAL", mesh.normals.iter().flat_map(|normal| normal.normalize_or(Vec3::Y).to_array()).collect(), 3),
        ("TEXCOORD_0", uvs(0), 2),
        ("TEXCOORD_1", uvs(1), 2),
        ("COLOR_0", mesh.colors.iter().flat_map(|color| color.to_array().map(|c| c.clamp(0.0, 1.0))).collect(), 4),
    ]) });
    if !mesh.morphs.is_empty() {
        let targets =
            mesh.morphs.iter().map(|m| set(&[("POSITION", flat(&m.positions), 3), ("NORMAL", flat(&m.normals), 3)]));
        primitive["targets"] = targets.collect();
    }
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

fn add_skin(out: &mut Written, skin: &Arc<Skin>, nodes: &[usize], skins: &mut Skins) -> usize {
    if let Some(&(_, at)) = skins.iter().find(|(known, _)| known == skin) {
        return at;
    }
    let matrices: Vec<f32> = skin.inverse_binds.iter().flat_map(|&matrix| Mat4::from(matrix).to_cols_array()).collect();
    let joints: Vec<_> = skin.joints.iter().map(|joint| nodes[joint.index()]).collect();
    let accessor = out.add_floats(&matrices, 16, Usage::Other);
    let at = out.push("skins", json!({ "joints": joints, "inverseBindMatrices": accessor }));
    skins.push((skin.clone(), at));
    at
}
