//! Meshes, skins and weights.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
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
struct Primitive {
    mesh: Arc<Mesh>,
    /// With the highest slot that has any weight.
    weights: Option<(Arc<Weights>, usize)>,
}

/// A part for each triangle primitive of the default scene.
pub(super) fn parts(
    file: &File,
    tree: &Tree,
    materials: &[Arc<Material>],
    warnings: &mut Vec<String>,
) -> Result<Vec<Part>> {
    let (mut parts, mut primitives, mut skins) = (Vec::new(), HashMap::new(), HashMap::new());
    let (mut vertices, mut skipped) = (0, 0);
    for &at in &tree.shown {
        let node = &tree.nodes[at];
        let Some(mesh) = node.mesh.map(|mesh| mesh.value()) else { continue };
        for (number, raw) in list(&file.raw("meshes", mesh)?["primitives"]).iter().enumerate() {
            let place = |error: Error| error.at(format!("meshes[{mesh}], primitive {number}"));
            let primitive = match primitives.entry((mesh, number)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(primitive(file, raw, materials).map_err(place)?),
            };
            let Some(Primitive { mesh: geometry, weights }) = primitive else {
                skipped += 1;
                continue;
            };
            vertices += geometry.positions.len();
            ensure!(vertices <= MAX_VERTICES, "the scene passes the limit of {MAX_VERTICES} vertices");
            let mut binding = None;
            if let (Some(skin), Some((weights, highest))) = (node.skin.map(|skin| skin.value()), weights) {
                let skin: &Arc<Skin> = match skins.entry(skin) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => {
                        new.insert(read_skin(file, tree, skin).map_err(|e| e.at(format!("skins[{skin}]")))?)
                    }
                };
                let joints = skin.joints.len();
                if *highest >= joints {
                    return Err(place(Error::new(format!(
                        "a vertex uses joint {highest} of a skin that has {joints} joints"
                    ))));
                }
                binding = Some(Binding { skin: skin.clone(), weights: weights.clone() });
            }
            let name =
                node.name.as_deref().or(file.raw("meshes", mesh)?["name"].as_str()).unwrap_or_default().to_owned();
            parts.push(Part { name, mesh: geometry.clone(), node: Some(tree.ids[at]), binding, origin: Some(number) });
        }
    }
    if skipped > 0 {
        warnings.push(format!("{skipped} primitives have no triangles (points or lines): they are kept but not shown"));
    }
    Ok(parts)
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
    Ok(Arc::new(Skin { joints, inverse_binds }))
}

fn primitive(file: &File, raw: &Value, materials: &[Arc<Material>]) -> Result<Option<Primitive>> {
    let (attributes, mode) = (&raw["attributes"], index(&raw["mode"]).unwrap_or(TRIANGLES));
    let Some(positions) = index(&attributes["POSITION"]).filter(|_| (TRIANGLES..=FAN).contains(&mode)) else {
        return Ok(None);
    };
    let positions = file.rows(positions, 3, Vec3::from_slice).map_err(|error| error.at("POSITION"))?;
    let count = positions.len();
    let triangles = triangles(file, raw, mode, count)?;
    if triangles.is_empty() {
        return Ok(None);
    }
    let vectors = |set: &Value, name: &str| attribute(file, set, name, count, 3..=3, Vec3::from_slice);
    let uvs = |name: &str| attribute(file, attributes, name, count, 2..=2, Vec2::from_slice);
    let color = |row: &[f32]| Vec3::from_slice(row).extend(row.get(3).copied().unwrap_or(1.0));
    let morph = |target| Ok(Morph { positions: vectors(target, "POSITION")?, normals: vectors(target, "NORMAL")? });
    let mesh = Mesh {
        positions,
        normals: vectors(attributes, "NORMAL")?,
        uvs: [uvs("TEXCOORD_0")?, uvs("TEXCOORD_1")?],
        colors: attribute(file, attributes, "COLOR_0", count, 3..=4, color)?,
        triangles,
        morphs: list(&raw["targets"]).iter().map(morph).collect::<Result<_>>()?,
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
    let (values, width) = file.floats(accessor).map_err(|error| error.at(name))?;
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
            influences.extend((0..4).map(|i| (slots[vertex][i] as u16, shares[vertex][i])).filter(|pair| pair.1 > 0.0));
        }
        highest = influences.iter().map(|pair| usize::from(pair.0)).fold(highest, usize::max);
        let sum: f32 = influences.iter().map(|pair| pair.1).sum();
        if !weights.set(vertex, &mut influences) {
            weights.unweighted.push(vertex as u32);
        } else if (sum - 1.0).abs() > 0.01 {
            weights.unbalanced.push(vertex as u32);
        }
    }
    Ok(Some((Arc::new(weights), highest)))
}
