//! Wavefront OBJ, with its MTL materials.

mod materials;
mod parse;
mod write;

use foldhash::HashMap;
use glam::{Vec2, Vec3};

use parse::{Corner, Parsed};
pub(super) use write::{check, encode};

use super::file::Location;
use crate::document::Document;
use crate::error::Result;
use crate::mesh::Mesh;
use crate::skin::Part;

/// Where a file has no normals or smoothing groups, faces that meet at more than 60° keep a sharp edge.
const CREASE_COSINE: f32 = 0.5;
/// A vertex with more faces than this is smoothed whole, to keep the work linear.
const MAX_CREASED_FACES: usize = 64;

/// One part for each material.
pub(super) fn read(text: &str, location: Location, warnings: &mut Vec<String>) -> Result<Document> {
    let parsed = parse::parse(text, warnings)?;
    let library = materials::read(&parsed.libraries, location, warnings);
    let shading = Shading::new(&parsed);
    let mut meshes: Vec<(Mesh, HashMap<_, u32>)> = parsed.materials.iter().map(|_| Default::default()).collect();
    let mut has_uvs = vec![false; meshes.len()];
    for (number, face) in parsed.faces.iter().enumerate() {
        let (mesh, known) = &mut meshes[face.material];
        let corners = &parsed.corners[face.corners.clone()];
        let mut vertex = |corner: &Corner| {
            let given = corner.normal.and_then(|normal| parsed.normals[normal as usize].try_normalize());
            let normal = given.unwrap_or_else(|| shading.normal(&parsed, number, corner.position));
            *known.entry((corner.position, corner.uv, normal.to_array().map(f32::to_bits))).or_insert_with(|| {
                mesh.positions.push(parsed.positions[corner.position as usize]);
                mesh.normals.push(normal);
                mesh.uvs[0].push(corner.uv.map_or(Vec2::ZERO, |uv| parsed.uvs[uv as usize]));
                mesh.colors.extend(parsed.colors.get(corner.position as usize));
                mesh.positions.len() as u32 - 1
            })
        };
        let vertices: Vec<u32> = corners.iter().map(&mut vertex).collect();
        has_uvs[face.material] |= corners.iter().any(|corner| corner.uv.is_some());
        let triangles = triangulate(&vertices, &mesh.positions, shading.face_normals[number]);
        mesh.triangles.extend(triangles);
    }
    let stem = location.stem();
    let mut parts = Vec::new();
    for (((mut mesh, _), name), has_uvs) in meshes.into_iter().zip(&parsed.materials).zip(has_uvs) {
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

/// What is needed to make the normals that a file leaves out.
struct Shading {
    /// Each as long as twice its face's area.
    face_normals: Vec<Vec3>,
    unit_normals: Vec<Vec3>,
    /// The faces at each position; empty if every corner has its normal.
    faces_at: Vec<Vec<u32>>,
    /// The sum of their normals.
    smooth: Vec<Vec3>,
}

impl Shading {
    fn new(parsed: &Parsed) -> Self {
        let is_needed = parsed.corners.iter().any(|corner| corner.normal.is_none());
        let count = if is_needed { parsed.positions.len() } else { 0 };
        let mut shading = Self {
            face_normals: Vec::new(),
            unit_normals: Vec::new(),
            faces_at: vec![Vec::new(); count],
            smooth: vec![Vec3::ZERO; count],
        };
        for (number, face) in parsed.faces.iter().enumerate() {
            let corners = &parsed.corners[face.corners.clone()];
            let from_first = |corner: &Corner| {
                parsed.positions[corner.position as usize] - parsed.positions[corners[0].position as usize]
            };
            let normal: Vec3 = corners.windows(2).map(|pair| from_first(&pair[0]).cross(from_first(&pair[1]))).sum();
            shading.face_normals.push(normal);
            shading.unit_normals.push(normal.normalize_or_zero());
            for corner in corners.iter().filter(|_| is_needed) {
                shading.faces_at[corner.position as usize].push(number as u32);
                shading.smooth[corner.position as usize] += normal;
            }
        }
        shading
    }

    fn normal(&self, parsed: &Parsed, face: usize, position: u32) -> Vec3 {
        let (own, group) = (self.face_normals[face].normalize_or(Vec3::Y), parsed.faces[face].smoothing);
        let blends = |other: usize| match group {
            None => own.dot(self.unit_normals[other]) > CREASE_COSINE,
            Some(0) => other == face,
            Some(_) => parsed.faces[other].smoothing == group,
        };
        match self.faces_at.get(position as usize) {
            Some(faces) if faces.len() > MAX_CREASED_FACES => self.smooth[position as usize].normalize_or(own),
            Some(faces) => {
                // As a chain of iterators this is not inlined, and takes most of the time of opening.
                let mut sum = Vec3::ZERO;
                for &other in faces {
                    if blends(other as usize) {
                        sum += self.face_normals[other as usize];
                    }
                }
                sum.normalize_or(own)
            }
            None => own,
        }
    }
}

/// A convex polygon is fanned, and any other has its ears clipped in its own plane.
fn triangulate(polygon: &[u32], positions: &[Vec3], normal: Vec3) -> Vec<[u32; 3]> {
    let count = polygon.len();
    let point = |at: usize| positions[polygon[at % count] as usize];
    let turn = |a, b, c| (point(b) - point(a)).cross(point(c) - point(b)).dot(normal);
    let fan = || (2..count).map(|at| [polygon[0], polygon[at - 1], polygon[at]]).collect();
    let is_concave = count > 3 && (0..count).any(|at| turn(at, at + 1, at + 2) < 0.0);
    let Some(axis) = normal.try_normalize().filter(|_| is_concave) else { return fan() };
    let (x, y) = axis.any_orthonormal_pair();
    let flat: Vec<f64> =
        (0..count).flat_map(|at| [x, y].map(|side| f64::from((point(at) - point(0)).dot(side)))).collect();
    match earcutr::earcut(&flat, &[], 2) {
        Ok(corners) if !corners.is_empty() => {
            let facing = |&[a, b, c]: &[usize; 3]| if turn(a, b, c) < 0.0 { [a, c, b] } else { [a, b, c] };
            corners.as_chunks().0.iter().map(|ear| facing(ear).map(|at| polygon[at])).collect()
        }
        _ => fan(),
    }
}
