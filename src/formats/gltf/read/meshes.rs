//! Meshes, skins and weights.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::{Affine3A, Mat4, Vec2, Vec3, Vec4};
use serde_json::Value;

use super::File;
use super::nodes::Tree;
use crate::error::{Error, Result, bail, ensure};
use crate::formats::MAX_VERTICES;
use crate::formats::gltf::{DRACO, index, list};
use crate::mesh::{Material, Mesh, Morph};
use crate::skin::{Binding, Part, Skin, Weights};

const TRIANGLES: usize = 4;
const STRIP: usize = 5;
const FAN: usize = 6;

/// One primitive, decoded once however many nodes use it.
#[derive(Clone)]
struct Primitive {
    mesh: Arc<Mesh>,
    /// With the highest slot that has any weight.
    weights: Option<(Arc<Weights>, usize)>,
}

#[derive(Default)]
pub(super) struct Meshes {
    /// The triangles of the default scene.
    pub parts: Vec<Part>,
    pub unshown: Vec<Part>,
    pub spare_skins: Vec<Arc<Skin>>,
}

/// Makes parts, and remembers what they share.
struct Reader<'a> {
    file: &'a File<'a>,
    tree: &'a Tree,
    materials: &'a [Arc<Material>],
    primitives: HashMap<(usize, usize), Option<Primitive>>,
    skins: HashMap<usize, Arc<Skin>>,
    vertices: usize,
}

impl Reader<'_> {
    fn skin(&mut self, at: usize) -> Result<Arc<Skin>> {
        Ok(match self.skins.entry(at) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                new.insert(read_skin(self.file, self.tree, at).map_err(|e| e.at(format!("skins[{at}]")))?).clone()
            }
        })
    }

    /// Primitive `number` of the `mesh` on node `at`; none if it has no positions.
    fn part(&mut self, at: usize, mesh: usize, number: usize) -> Result<Option<Part>> {
        let (node, raw) = (&self.tree.nodes[at], self.file.raw("meshes", mesh)?);
        let position = |error: Error| error.at(format!("meshes[{mesh}], primitive {number}"));
        let primitive = match self.primitives.entry((mesh, number)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(primitive(self.file, raw, number, self.materials).map_err(position)?),
        };
        let Some(Primitive { mesh: geometry, weights }) = primitive.clone() else { return Ok(None) };
        self.vertices += geometry.positions.len();
        ensure!(self.vertices <= MAX_VERTICES, LimitExceeded: "the scene passes the limit of {MAX_VERTICES} vertices");
        let mut binding = None;
        if let (Some(skin), Some((weights, highest))) = (node.skin, weights) {
            let skin = self.skin(skin.value())?;
            if highest >= skin.joints.len() {
                let cause = format!("a vertex uses joint {highest} of a skin that has {} joints", skin.joints.len());
                return Err(position(Error::new(cause)));
            }
            binding = Some(Binding { skin, weights });
        }
        let name = node.name.as_deref().or(raw["name"].as_str()).unwrap_or_default().to_owned();
        Ok(Some(Part {
            name,
            mesh: geometry,
            node: Some(self.tree.ids[at]),
            binding,
            origin: Some(number),
            lod_of: None,
        }))
    }
}

/// A part for each primitive of each node. A fault in one that is not shown is only a warning.
pub(super) fn read(
    file: &File,
    tree: &Tree,
    materials: &[Arc<Material>],
    warnings: &mut Vec<String>,
) -> Result<Meshes> {
    let mut reader = Reader { file, tree, materials, primitives: HashMap::new(), skins: HashMap::new(), vertices: 0 };
    let (mut meshes, mut is_shown, mut lods) = (Meshes::default(), vec![false; tree.nodes.len()], HashMap::new());
    for &at in &tree.shown {
        is_shown[at] = true;
        let levels = list(&file.json["nodes"][at]["extensions"]["MSFT_lod"]["ids"]).iter().filter_map(index);
        lods.extend(levels.map(|level| (level, tree.ids[at])));
    }
    let (mut skipped, mut fault) = (0, None);
    for at in tree.shown.iter().copied().chain((0..is_shown.len()).filter(|&at| !is_shown[at])) {
        let Some(mesh) = tree.nodes[at].mesh.map(|mesh| mesh.value()) else { continue };
        for (number, raw) in list(&file.raw("meshes", mesh)?["primitives"]).iter().enumerate() {
            let is_drawn = is_shown[at] && (TRIANGLES..=FAN).contains(&index(&raw["mode"]).unwrap_or(TRIANGLES));
            match reader.part(at, mesh, number) {
                Ok(Some(part)) if is_drawn && !part.mesh.triangles.is_empty() => {
                    meshes.parts.push(part);
                    continue;
                }
                Ok(part) => meshes.unshown.extend(part.map(|part| Part { lod_of: lods.get(&at).copied(), ..part })),
                Err(error) if is_drawn => return Err(error),
                Err(error) => fault = fault.or(Some(error)),
            }
            skipped += usize::from(is_shown[at]);
        }
    }
    if skipped > 0 {
        warnings
            .push(format!("points and lines are kept but not shown: {}", crate::error::counted(skipped, "primitive")));
    }
    warnings
        .extend(fault.map(|fault| format!("a mesh that is not shown is damaged, and will not follow edits: {fault}")));
    let bindings = meshes.parts.iter().chain(&meshes.unshown).flat_map(|part| &part.binding);
    let used: HashSet<_> = bindings.filter_map(|binding| binding.skin.origin).collect();
    let spare = (0..list(&file.json["skins"]).len()).filter(|at| !used.contains(at));
    meshes.spare_skins = spare.filter_map(|at| reader.skin(at).ok()).collect();
    Ok(meshes)
}

fn read_skin(file: &File, tree: &Tree, at: usize) -> Result<Arc<Skin>> {
    let skin: gltf::json::Skin = file.typed("skins", at)?;
    let joints: Vec<_> = skin.joints.iter().map(|node| tree.id(node.value())).collect::<Result<_>>()?;
    let mut inverse_binds = match skin.inverse_bind_matrices {
        Some(accessor) => file.rows(accessor.value(), 16, |row| Affine3A::from_mat4(Mat4::from_cols_slice(row)))?,
        None => vec![Affine3A::IDENTITY; joints.len()],
    };
    let (have, need) = (inverse_binds.len(), joints.len());
    ensure!(have >= need, "it has {need} joints but {have} inverse bind matrices");
    inverse_binds.truncate(need);
    Ok(Arc::new(Skin { joints, inverse_binds, origin: Some(at) }))
}

fn primitive(file: &File, of: &Value, number: usize, materials: &[Arc<Material>]) -> Result<Option<Primitive>> {
    let raw = &of["primitives"][number];
    let (attributes, mode) = (&raw["attributes"], index(&raw["mode"]).unwrap_or(TRIANGLES));
    let Some(positions) = index(&attributes["POSITION"]) else { return Ok(None) };
    let positions = file.rows(positions, 3, Vec3::from_slice).map_err(|error| error.at("POSITION"))?;
    let count = positions.len();
    if count == 0 {
        return Ok(None);
    }
    let triangles = if (TRIANGLES..=FAN).contains(&mode) { triangles(file, raw, mode, count)? } else { Vec::new() };
    let vectors = |set: &Value, name: &str| attribute(file, set, name, count, 3..=3, Vec3::from_slice);
    let uvs = |name: &str| attribute(file, attributes, name, count, 2..=2, Vec2::from_slice);
    let color = |row: &[f32]| Vec3::from_slice(row).extend(row.get(3).copied().unwrap_or(1.0));
    let morph = |(at, target)| {
        Ok(Morph {
            name: list(&of["extras"]["targetNames"]).get(at).and_then(Value::as_str).unwrap_or_default().to_owned(),
            positions: vectors(target, "POSITION")?,
            normals: vectors(target, "NORMAL")?,
            tangents: vectors(target, "TANGENT").unwrap_or_default(),
        })
    };
    let mesh = Mesh {
        // They are not drawn, so bad ones are no reason to refuse the file.
        tangents: attribute(file, attributes, "TANGENT", count, 4..=4, Vec4::from_slice).unwrap_or_default(),
        positions,
        normals: vectors(attributes, "NORMAL")?,
        uvs: [uvs("TEXCOORD_0")?, uvs("TEXCOORD_1")?],
        colors: attribute(file, attributes, "COLOR_0", count, 3..=4, color)?,
        triangles,
        morphs: list(&raw["targets"]).iter().enumerate().map(morph).collect::<Result<_>>()?,
        material: match index(&raw["material"]) {
            Some(material) => file.raw("materials", material).map(|_| materials[material].clone())?,
            None => Arc::default(),
        },
    };
    Ok(Some(Primitive { mesh: Arc::new(mesh), weights: weights(file, attributes, count)? }))
}

/// A value for each vertex; none if the attribute is absent.
fn attribute<T>(
    file: &File,
    set: &Value,
    name: &str,
    count: usize,
    widths: std::ops::RangeInclusive<usize>,
    make: impl Fn(&[f32]) -> T,
) -> Result<Vec<T>> {
    let Some(accessor) = index(&set[name]) else { return Ok(Vec::new()) };
    // A weight that is not a number is a fault that can be repaired.
    let read = if name.starts_with("WEIGHTS") { file.raw_floats(accessor) } else { file.floats(accessor) };
    let (values, width) = read.map_err(|error| error.at(name))?;
    ensure!(widths.contains(&width), "{name} has {width} numbers for each vertex");
    ensure!(values.len() >= count * width, "{name} has {} values for {count} vertices", values.len() / width);
    Ok(values.chunks_exact(width).take(count).map(make).collect())
}

fn triangles(file: &File, raw: &Value, mode: usize, count: usize) -> Result<Vec<[u32; 3]>> {
    let corners = index(&raw["indices"]).map_or_else(|| Ok((0..count as u32).collect()), |at| file.integers(at))?;
    if let Some(corner) = corners.iter().find(|&&corner| corner as usize >= count) {
        bail!("a triangle uses vertex {corner}, but there are only {count}");
    }
    Ok(match mode {
        // Draco gives a plain list, whatever went in.
        _ if raw["extensions"][DRACO].is_object() => corners.as_chunks().0.to_vec(),
        STRIP => corners.windows(3).enumerate().map(|(i, c)| [c[0], c[1 + i % 2], c[2 - i % 2]]).collect(),
        FAN => corners.windows(2).skip(1).map(|c| [c[0], c[1], corners[0]]).collect(),
        _ => corners.as_chunks().0.to_vec(),
    })
}

fn weights(file: &File, attributes: &Value, count: usize) -> Result<Option<(Arc<Weights>, usize)>> {
    let mut sets = Vec::new();
    loop {
        let read =
            |kind: &str| attribute(file, attributes, &format!("{kind}_{}", sets.len()), count, 4..=4, Vec4::from_slice);
        let (slots, shares) = (read("JOINTS")?, read("WEIGHTS")?);
        if slots.is_empty() || shares.is_empty() {
            break;
        }
        sets.push((slots, shares));
    }
    if sets.is_empty() {
        return Ok(None);
    }
    let (mut weights, mut influences, mut highest) = (Weights::new(count, 4 * sets.len()), Vec::new(), 0);
    for vertex in 0..count {
        influences.clear();
        for (slots, shares) in &sets {
            let pairs = (0..4).map(|i| (slots[vertex][i] as u16, shares[vertex][i]));
            influences.extend(pairs.filter(|pair| pair.1 > 0.0 && pair.1.is_finite()));
        }
        let is_numeric = sets.iter().all(|(_, shares)| shares[vertex].is_finite());
        weights.not_numbers.extend((!is_numeric).then_some(vertex as u32));
        highest = influences.iter().map(|pair| usize::from(pair.0)).fold(highest, usize::max);
        let sum: f32 = influences.iter().map(|pair| pair.1).sum();
        if !weights.set(vertex, &mut influences) {
            weights.unweighted.push(vertex as u32);
        } else if is_numeric && (sum - 1.0).abs() > 0.01 {
            weights.unbalanced.push(vertex as u32);
        }
    }
    Ok(Some((Arc::new(weights), highest)))
}
