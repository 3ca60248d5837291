//! Wavefront OBJ, with its MTL materials.

mod materials;
mod parse;
mod vertices;
mod write;

use glam::Vec2;

use vertices::Vertices;
pub(super) use write::{check, encode};

use super::file::Location;
use crate::document::Document;
use crate::error::Result;
use crate::mesh::{Mesh, triangulate};
use crate::skin::Part;

/// One part for each material.
pub(super) fn read(text: &str, location: Location, warnings: &mut Vec<String>) -> Result<Document> {
    let parsed = parse::parse(text, warnings)?;
    let library = materials::read(&parsed.libraries, location, warnings);
    let shared = Vertices::new(&parsed);
    let mut meshes: Vec<Mesh> = parsed.materials.iter().map(|_| Mesh::default()).collect();
    // Each vertex's number in its mesh, in order of first use.
    let mut numbers = vec![None; shared.normals.len()];
    let (mut has_uvs, mut polygon) = (vec![false; meshes.len()], Vec::new());
    for (face, &normal) in parsed.faces.iter().zip(&shared.face_normals) {
        let mesh = &mut meshes[face.material];
        polygon.clear();
        for (corner, &vertex) in
            parsed.corners[face.corners.clone()].iter().zip(&shared.of_corner[face.corners.clone()])
        {
            has_uvs[face.material] |= corner.uv.is_some();
            polygon.push(*numbers[vertex as usize].get_or_insert_with(|| {
                mesh.positions.push(parsed.positions[corner.position as usize]);
                mesh.normals.push(shared.normals[vertex as usize]);
                mesh.uvs[0].push(corner.uv.map_or(Vec2::ZERO, |uv| parsed.uvs[uv as usize]));
                mesh.colors.extend(parsed.colors.get(corner.position as usize));
                mesh.positions.len() as u32 - 1
            }));
        }
        match polygon[..] {
            [a, b, c] => mesh.triangles.push([a, b, c]),
            _ => mesh.triangles.extend(triangulate(&polygon, &mesh.positions, normal)),
        }
    }
    let stem = location.stem();
    let mut parts = Vec::new();
    for ((mut mesh, name), has_uvs) in meshes.into_iter().zip(&parsed.materials).zip(has_uvs) {
        mesh.material = library.get(name).cloned().unwrap_or_default();
        if !has_uvs && mesh.material.color_map.is_none() && mesh.material.normal_map.is_none() {
            mesh.uvs[0].clear();
        }
        if !mesh.colors.is_empty() && !library.contains_key(name) {
            std::sync::Arc::make_mut(&mut mesh.material).color = glam::Vec4::ONE;
        }
        if !mesh.triangles.is_empty() {
            parts.push(Part::new(if name.is_empty() { &stem } else { name.as_str() }, mesh));
        }
    }
    Ok(Document { parts, ..Document::default() })
}
