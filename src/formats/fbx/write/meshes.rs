//! Geometry, skins, blend shapes and materials.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use glam::{Affine2, Affine3A, Vec3};

use super::objects::{Objects, ROOT, UNITS_PER_METRE, matrix};
use super::tree::{Node, node, properties, property, vector_property};
use crate::document::Document;
use crate::error::Result;
use crate::math::{Transform, safe_inverse};
use crate::mesh::{Alpha, Image, Material, Mesh, Morph, Texture, Wrap};
use crate::skeleton::JointId;
use crate::skin::Binding;

const UV_SETS: [&str; 2] = ["UVMap", "UVMap2"];

fn flat(vectors: impl Iterator<Item = Vec3>, factor: f32) -> Vec<f64> {
    vectors.flat_map(|vector| (vector * factor).as_dvec3().to_array()).collect()
}

fn geometry(mesh: &Mesh) -> Vec<Node> {
    let corners: Vec<_> = mesh.triangles.as_flattened().iter().map(|&vertex| vertex as i32).collect();
    let element = |kind: &'static str, number: i32, name: &str, [mapping, reference]: [&str; 2], data: Vec<Node>| {
        let head = [
            node("Version", &[&101]),
            node("Name", &[&name]),
            node("MappingInformationType", &[&mapping]),
            node("ReferenceInformationType", &[&reference]),
        ];
        (kind, number, node(kind, &[&number]).with(head).with(data))
    };
    let indexed = ["ByPolygonVertex", "IndexToDirect"];
    let mut elements = vec![element(
        "LayerElementMaterial",
        0,
        "",
        ["AllSame", "IndexToDirect"],
        vec![node("Materials", &[&vec![0i32]])],
    )];
    let normal = |corner: usize| match mesh.normals.get(corners[corner] as usize) {
        Some(&normal) => normal,
        None => {
            let [a, b, c] = mesh.triangles[corner / 3].map(|vertex| mesh.positions[vertex as usize]);
            (b - a).cross(c - a).normalize_or(Vec3::Y)
        }
    };
    let normals = node("Normals", &[&flat((0..corners.len()).map(normal), 1.0)]);
    elements.push(element("LayerElementNormal", 0, "", ["ByPolygonVertex", "Direct"], vec![normals]));
    if !mesh.colors.is_empty() {
        let colors: Vec<_> = mesh.colors.iter().flat_map(|color| color.as_dvec4().to_array()).collect();
        elements.push(element(
            "LayerElementColor",
            0,
            "Color",
            indexed,
            vec![node("Colors", &[&colors]), node("ColorIndex", &[&corners])],
        ));
    }
    for (number, set) in (0..2).filter(|&set| !mesh.uvs[set].is_empty()).enumerate() {
        // Few readers heed a texture's own transform, so it is applied here. FBX counts V from the bottom.
        let moved = mesh
            .material
            .color_map
            .as_ref()
            .filter(|map| map.uv_set == set)
            .map_or(Affine2::IDENTITY, |map| map.transform);
        let uvs: Vec<_> = mesh.uvs[set]
            .iter()
            .map(|&uv| moved.transform_point2(uv).as_dvec2())
            .flat_map(|uv| [uv.x, 1.0 - uv.y])
            .collect();
        elements.push(element(
            "LayerElementUV",
            number as i32,
            UV_SETS[set],
            indexed,
            vec![node("UV", &[&uvs]), node("UVIndex", &[&corners])],
        ));
    }
    let layer = |number: i32| {
        let listed = elements
            .iter()
            .filter(|own| own.1 == number)
            .map(|own| node("LayerElement", &[]).with([node("Type", &[&own.0]), node("TypedIndex", &[&number])]));
        Some(node("Layer", &[&number]).with([node("Version", &[&100])]).with(listed))
            .filter(|layer| layer.children.len() > 1)
    };
    let layers: Vec<_> = (0..2).filter_map(layer).collect();
    // A polygon's last corner has its bits inverted.
    let polygons: Vec<_> =
        corners.iter().enumerate().map(|(at, &vertex)| if at % 3 == 2 { !vertex } else { vertex }).collect();
    let head = [
        node("GeometryVersion", &[&124]),
        node("Vertices", &[&flat(mesh.positions.iter().copied(), UNITS_PER_METRE)]),
        node("PolygonVertexIndex", &[&polygons]),
    ];
    head.into_iter().chain(elements.into_iter().map(|own| own.2)).chain(layers).collect()
}

/// Writes each material and each image once.
#[derive(Default)]
struct Materials {
    materials: HashMap<*const Material, i64>,
    /// With the name of its file.
    images: HashMap<*const Image, (i64, String)>,
}

impl Materials {
    fn texture(&mut self, out: &mut Objects, map: &Texture, stem: &str) -> Result<i64> {
        if let Entry::Vacant(entry) = self.images.entry(Arc::as_ptr(&map.image)) {
            // An importer unpacks the image under this name, so it must be safe, and not that of another model's image.
            let ((bytes, format), stem) =
                (map.image.as_png_or_jpeg()?, stem.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_"));
            let name = format!(
                "{stem}_{:08x}.{}",
                crate::document::Fingerprint::of(&bytes).short(),
                format.extensions_str()[0]
            );
            let file = name.as_str();
            let rows = [
                node("Type", &[&"Clip"]),
                node("Filename", &[&file]),
                node("RelativeFilename", &[&file]),
                node("Content", &[&&bytes[..]]),
            ];
            entry.insert((out.add("Video", [file, "Video", "Clip"], rows), name));
        }
        let (video, file) = &self.images[&Arc::as_ptr(&map.image)];
        let [u, v] = map.wrap.map(|wrap| i32::from(wrap == Wrap::Clamp));
        let rows = [
            node("Type", &[&"TextureVideoClip"]),
            node("Version", &[&202]),
            properties([
                property("UVSet", "KString", "", &[&UV_SETS[map.uv_set.min(1)]]),
                property("WrapModeU", "enum", "", &[&u]),
                property("WrapModeV", "enum", "", &[&v]),
                property("UseMaterial", "bool", "", &[&1]),
            ]),
            node("FileName", &[&file.as_str()]),
            node("RelativeFilename", &[&file.as_str()]),
        ];
        let texture = out.add("Texture", [file, "Texture", ""], rows);
        out.connect(*video, texture);
        Ok(texture)
    }

    fn add(&mut self, out: &mut Objects, material: &Arc<Material>) -> Result<i64> {
        if let Some(&known) = self.materials.get(&Arc::as_ptr(material)) {
            return Ok(known);
        }
        let opacity = f64::from(if material.alpha == Alpha::Opaque { 1.0 } else { material.color.w });
        // As Blender turns roughness into Phong's exponent, and back.
        let shininess = f64::from(10.0 * (1.0 - material.roughness)).powi(2);
        let rows = properties([
            vector_property("DiffuseColor", "Color", "A", material.color.truncate()),
            property("DiffuseFactor", "Number", "A", &[&1.0f64]),
            vector_property("EmissiveColor", "Color", "A", material.emissive),
            property("EmissiveFactor", "Number", "A", &[&1.0f64]),
            vector_property("TransparentColor", "Color", "A", Vec3::ONE),
            property("TransparencyFactor", "Number", "A", &[&(1.0 - opacity)]),
            property("Opacity", "double", "", &[&opacity]),
            vector_property("NormalMap", "Vector3D", "", Vec3::ZERO),
            property("Shininess", "double", "", &[&shininess]),
            property("ShininessExponent", "Number", "A", &[&shininess]),
            property("ReflectionFactor", "Number", "A", &[&f64::from(material.metallic)]),
        ]);
        let name =
            if material.name.is_empty() { format!("material_{}", self.materials.len()) } else { material.name.clone() };
        let id = out.add(
            "Material",
            [&name, "Material", ""],
            [node("Version", &[&102]), node("ShadingModel", &[&"Phong"]), node("MultiLayer", &[&0]), rows],
        );
        for (map, slot) in [
            (&material.color_map, "DiffuseColor"),
            (&material.normal_map, "NormalMap"),
            (&material.emissive_map, "EmissiveColor"),
        ] {
            if let Some(map) = map {
                let texture = self.texture(out, map, &name)?;
                out.connect_to_property(texture, id, slot);
            }
        }
        self.materials.insert(Arc::as_ptr(material), id);
        Ok(id)
    }
}

fn add_skin(out: &mut Objects, Binding { skin, weights }: &Binding, geometry: i64, bones: &[i64]) {
    let deformer = out.add(
        "Deformer",
        ["", "Deformer", "Skin"],
        [node("Version", &[&101]), node("Link_DeformAcuracy", &[&50.0f64])],
    );
    out.connect(deformer, geometry);
    let mut clusters = vec![(Vec::new(), Vec::new()); skin.joints.len()];
    for vertex in 0..weights.vertices() {
        for (slot, weight) in weights.of(vertex) {
            clusters[slot].0.push(vertex as i32);
            clusters[slot].1.push(f64::from(weight));
        }
    }
    for ((joint, unbind), (vertices, shares)) in skin.joints.iter().zip(&skin.inverse_binds).zip(clusters) {
        let listed = (!vertices.is_empty()).then(|| [node("Indexes", &[&vertices]), node("Weights", &[&shares])]);
        let head =
            [node("Version", &[&100]), node("UserData", &[&"", &""])].into_iter().chain(listed.into_iter().flatten());
        let cluster = out.add(
            "Deformer",
            ["", "SubDeformer", "Cluster"],
            head.chain([matrix("Transform", *unbind), matrix("TransformLink", safe_inverse(unbind))]),
        );
        out.connect(cluster, deformer);
        out.connect(bones[joint.index()], cluster);
    }
}

/// Returns the channel of each morph.
fn add_shapes(out: &mut Objects, morphs: &[Morph], weights: &[f32], geometry: i64) -> Vec<i64> {
    let deformer = out.add("Deformer", ["", "Deformer", "BlendShape"], [node("Version", &[&100])]);
    out.connect(deformer, geometry);
    let add = |(at, morph): (usize, &Morph)| {
        let name = if morph.name.is_empty() { format!("shape_{at}") } else { morph.name.clone() };
        // A shape lists one vertex at least.
        let moved: Vec<_> = (0..morph.positions.len().max(1) as i32)
            .filter(|&vertex| vertex == 0 || morph.positions[vertex as usize] != Vec3::ZERO)
            .collect();
        let offsets = |all: &[Vec3], factor| {
            flat(moved.iter().map(|&vertex| all.get(vertex as usize).copied().unwrap_or_default()), factor)
        };
        let rows = [
            node("Version", &[&100]),
            node("Indexes", &[&moved]),
            node("Vertices", &[&offsets(&morph.positions, UNITS_PER_METRE)]),
            node("Normals", &[&offsets(&morph.normals, 1.0)]),
        ];
        let (shape, percent) = (
            out.add("Geometry", [&name, "Geometry", "Shape"], rows),
            100.0 * f64::from(weights.get(at).copied().unwrap_or(0.0)),
        );
        let rows = [
            node("Version", &[&100]),
            properties([property("DeformPercent", "Number", "A", &[&percent])]),
            node("DeformPercent", &[&percent]),
            node("FullWeights", &[&vec![100.0f64]]),
        ];
        let channel = out.add("Deformer", [&name, "SubDeformer", "BlendShapeChannel"], rows);
        out.connect(channel, deformer);
        out.connect(shape, channel);
        channel
    };
    morphs.iter().enumerate().map(add).collect()
}

/// `bones` has each joint's model. Returns the channels of the blend shapes, by the node that holds their weights.
pub(super) fn write(out: &mut Objects, ready: &Document, bones: &[i64]) -> Result<HashMap<JointId, Vec<i64>>> {
    let (skeleton, mut materials, mut channels) = (&ready.skeleton, Materials::default(), HashMap::new());
    let mut bound: Vec<_> = bones.iter().copied().zip(skeleton.rest_model().matrices().iter().copied()).collect();
    for part in ready.parts.iter().rev() {
        let Some(Binding { skin, .. }) = &part.binding else { continue };
        skin.joints
            .iter()
            .zip(&skin.inverse_binds)
            .for_each(|(joint, unbind)| bound[joint.index()].1 = safe_inverse(unbind));
    }
    for part in &ready.parts {
        let carrier = part.node.and_then(|node| skeleton.carrier(node)).filter(|_| part.binding.is_none());
        let model =
            out.add_model(&part.name, "Mesh", &Transform::IDENTITY, carrier.map_or(ROOT, |joint| bones[joint.index()]));
        let (shape, material) = (
            out.add("Geometry", [&part.name, "Geometry", "Mesh"], geometry(&part.mesh)),
            materials.add(out, &part.mesh.material)?,
        );
        out.connect(shape, model);
        out.connect(material, model);
        if let Some(binding) = &part.binding {
            add_skin(out, binding, shape, bones);
            bound.push((model, Affine3A::IDENTITY));
        }
        if let Some(holder) = part.node.filter(|_| !part.mesh.morphs.is_empty()) {
            channels.insert(holder, add_shapes(out, &part.mesh.morphs, &skeleton[holder].morphs, shape));
        }
    }
    let head = [node("Type", &[&"BindPose"]), node("Version", &[&100]), node("NbPoseNodes", &[&(bound.len() as i32)])];
    let rows =
        bound.iter().map(|(id, place)| node("PoseNode", &[]).with([node("Node", &[id]), matrix("Matrix", *place)]));
    out.add("Pose", ["BindPose", "Pose", "BindPose"], head.into_iter().chain(rows));
    Ok(channels)
}
