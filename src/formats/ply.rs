//! Stanford PLY, binary and ASCII, through `ply-rs-bw`: positions, normals, colours and polygons.

use std::sync::Arc;

use glam::{Vec3, Vec4};
use ply_rs_bw::parser::{Parser, Reader};
use ply_rs_bw::ply::{Property, PropertyAccess, PropertyAccessResult};

use super::MAX_VERTICES;
use super::file::{Location, decode_text};
use crate::document::Document;
use crate::error::{Error, Result, ensure};
use crate::mesh::{Mesh, srgb_to_linear, triangulate};
use crate::skeleton::Skeleton;
use crate::skin::Part;

/// A row of any element.
struct Row {
    position: Vec3,
    normal: Vec3,
    /// In sRGB.
    color: Vec4,
    corners: Vec<u32>,
}

impl PropertyAccess for Row {
    fn new() -> Self {
        Self { position: Vec3::NAN, normal: Vec3::ZERO, color: Vec4::ONE, corners: Vec::new() }
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        let value = property.to_f32_lossy().unwrap_or(f32::NAN);
        let full = match property {
            Property::Float(_) | Property::Double(_) => 1.0,
            Property::UShort(_) => f32::from(u16::MAX),
            _ => f32::from(u8::MAX),
        };
        let place = |names: &[&str]| names.iter().position(|known| *known == name.trim_start_matches("diffuse_"));
        if let Some(axis) = place(&["x", "y", "z"]) {
            self.position[axis] = value;
        } else if let Some(axis) = place(&["nx", "ny", "nz"]) {
            self.normal[axis] = value;
        } else if let Some(channel) = place(&["red", "green", "blue"]).filter(|_| value.is_finite()) {
            self.color[channel] = (value / full).clamp(0.0, 1.0);
        } else if place(&["vertex_indices", "vertex_index"]).is_some() {
            self.corners = property.to_u32_list().unwrap_or_else(|| vec![u32::MAX]);
        }
        PropertyAccessResult::Set
    }
}

pub(super) fn read(bytes: &[u8], location: Location, warnings: &mut Vec<String>) -> Result<Document> {
    let damaged =
        |error: ply_rs_bw::parser::ParseError| Error::new(format!("the PLY is damaged or truncated: {error}"));
    let is_binary = bytes.windows(b"format binary".len()).take(256).any(|window| window == b"format binary");
    let tidy = || {
        decode_text(bytes)
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .map(|line| line.to_lowercase() + "\n")
            .collect()
    };
    let text: Option<String> = (!is_binary).then(tidy);
    let (parser, mut source) = (Parser::<Row>::new(), Reader::new(text.as_ref().map_or(bytes, String::as_bytes)));
    let header = parser.read_header(&mut source).map_err(damaged)?;
    let (mut vertices, mut faces) = (Vec::new(), Vec::new());
    for (name, element) in &header.elements {
        ensure!(name != "vertex" || element.count <= MAX_VERTICES, LimitExceeded: "it passes the limit of {MAX_VERTICES} vertices");
        ensure!(
            element.count <= bytes.len(),
            "the file is truncated: it is too short for {} of \"{name}\"",
            element.count
        );
        let rows = parser.read_payload_for_element(&mut source, element, &header).map_err(damaged)?;
        match name.as_str() {
            "vertex" => vertices = rows,
            "face" => faces = rows,
            _ => {}
        }
    }
    ensure!(!faces.is_empty(), Unsupported: "it is a cloud of points or splats, with no faces: make a mesh of it first");
    if header.comments.iter().any(|comment| comment.to_lowercase().starts_with("texturefile")) {
        warnings.push("its texture is left out: a PLY's vertex colours alone are read".to_owned());
    }
    let mut mesh = Mesh::new(vertices.iter().map(|row| row.position).collect(), Vec::new());
    for (number, Row { corners, .. }) in faces.iter().enumerate() {
        let is_in_range = corners.iter().all(|&corner| (corner as usize) < vertices.len());
        ensure!(is_in_range, "face {number} has a corner that is not one of the {} vertices", vertices.len());
        let point = |at: usize| mesh.positions[corners[at % corners.len()] as usize];
        let normal = (1..corners.len()).map(|at| (point(at) - point(0)).cross(point(at + 1) - point(0))).sum();
        mesh.triangles.extend(triangulate(corners, &mesh.positions, normal));
    }
    match vertices.iter().map(|row| row.normal.try_normalize()).collect() {
        Some(normals) => mesh.normals = normals,
        None => mesh.smooth_normals(),
    }
    if vertices.iter().any(|row| row.color != Vec4::ONE) {
        mesh.colors = vertices.iter().map(|row| row.color.map(srgb_to_linear)).collect();
        Arc::make_mut(&mut mesh.material).color = Vec4::ONE;
    }
    Document::new(Skeleton::default(), vec![Part::new(location.stem(), mesh)])
}
