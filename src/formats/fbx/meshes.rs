//! Meshes, with their skins and blend shapes.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3A, DVec2, DVec4, Vec2, Vec3, Vec4};

use super::shapes::{self, Channel};
use super::{affine, id, vector};
use crate::error::{Result, ensure};
use crate::formats::MAX_VERTICES;
use crate::math::{Transform, safe_inverse};
use crate::mesh::{Material, Mesh};
use crate::skeleton::{Joint, JointId, Skeleton};
use crate::skin::{Binding, Part, Skin, Weights};

const MAX_INFLUENCES: usize = 8;

/// A node that holds morph weights, and the blend channels that they stand for.
pub(super) type Morphs = Vec<(JointId, Vec<Channel>)>;

#[derive(Default)]
pub(super) struct Meshes {
    pub parts: Vec<Part>,
    pub hidden: Vec<Part>,
    pub morphs: Morphs,
}

/// A node is hidden with its parent, as in the tools that write FBX. A hidden bone still shows what hangs on it.
fn is_visible(node: &ufbx::Node) -> bool {
    std::iter::successors(Some(node), |node| node.parent.as_deref()).all(|node| node.visible || node.bone.is_some())
}

/// A part for each material of each mesh. Joints that skins use are marked, and nodes are added for morph weights.
pub(super) fn read(scene: &ufbx::Scene, joints: &mut Vec<Joint>, materials: &[Arc<Material>]) -> Result<Meshes> {
    let (mut read, mut vertices) = (Meshes::default(), 0);
    let meshes = || (&scene.nodes).into_iter().filter_map(|node| Some((node, node.mesh.as_deref()?)));
    // Nobody means to export nothing.
    let is_all_hidden = !meshes().any(|(node, _)| is_visible(node));
    for (node, source) in meshes() {
        let channels: Vec<_> = (&source.blend_deformers).into_iter().flat_map(|deformer| &deformer.channels).collect();
        let targets: usize = channels.iter().map(|channel| channel.keyframes.len()).sum();
        let skin = source.skin_deformers.first().filter(|deformer| !deformer.clusters.is_empty());
        let is_shown = is_all_hidden || is_visible(node);
        for piece in source.material_parts.iter().filter(|piece| piece.num_triangles > 0) {
            vertices += piece.num_triangles * (1 + targets);
            ensure!(vertices <= MAX_VERTICES, LimitExceeded: "the scene passes the limit of {MAX_VERTICES} vertices");
            let (mut mesh, points) = geometry(source, piece)?;
            let material = node.materials.get(piece.index as usize);
            mesh.material =
                material.and_then(|own| materials.get(own.element.typed_id as usize)).cloned().unwrap_or_default();
            mesh.morphs = channels.iter().flat_map(|channel| shapes::morphs(channel, &points)).collect();
            let mut holder = id(node);
            if targets > 0 && is_shown {
                let channels: Vec<_> = channels.iter().map(|channel| Channel::new(channel)).collect();
                let weights = channels.iter().flat_map(|channel| channel.weights(channel.rest)).collect();
                let own = Joint::new(format!("{} shapes", node.element.name), Some(holder), Transform::IDENTITY);
                holder = JointId::new(joints.len());
                joints.push(Joint { is_plain: true, morphs: weights, ..own });
                read.morphs.push((holder, channels));
            }
            let binding = skin.map(|skin| bind(skin, id(node), &points)).transpose()?;
            binding
                .iter()
                .flat_map(|binding| &binding.skin.joints)
                .for_each(|joint| joints[joint.index()].is_plain = false);
            let part = Part { node: Some(holder), binding, ..Part::new(joints[id(node).index()].name.clone(), mesh) };
            if is_shown { read.parts.push(part) } else { read.hidden.push(part) }
        }
    }
    Ok(read)
}

/// A hidden part is saved outside the scene, where only a skin can keep it on its joint.
pub(super) fn bind_to_carrier(skeleton: &Skeleton, part: &mut Part) {
    if let Some(joint) = part.node.filter(|_| part.binding.is_none()).and_then(|node| skeleton.carrier(node)) {
        let inverse_binds = vec![safe_inverse(&skeleton.rest_model()[joint]) * part.bind_to_rest(skeleton)];
        let skin = Arc::new(Skin { joints: vec![joint], inverse_binds, origin: None });
        part.binding = Some(Binding { skin, weights: Arc::new(Weights::new(part.mesh.positions.len(), 1)) });
    }
}

/// An attribute's value at a corner, which may have none.
fn at<T: Copy>(values: &[T], indices: &[u32], corner: usize) -> Option<T> {
    values.get(*indices.get(corner)? as usize).copied()
}

/// With the control point of each vertex.
fn geometry(source: &ufbx::Mesh, piece: &ufbx::MeshPart) -> Result<(Mesh, Vec<usize>)> {
    let (mut mesh, mut points, mut known) = (Mesh::default(), Vec::new(), HashMap::new());
    let is_whole = source.vertex_indices.iter().all(|&point| (point as usize) < source.vertices.len());
    ensure!(is_whole, "a face of \"{}\" uses a vertex that is not there", source.element.name);
    let (mut corners, normals, colors) =
        (vec![0; 3 * source.max_face_triangles], &source.vertex_normal, &source.vertex_color);
    for &face in &piece.face_indices {
        let count = source.triangulate_face(&mut corners, source.faces[face as usize]) as usize;
        let mut vertex = |corner: u32| {
            let (corner, point) = (corner as usize, source.vertex_indices[corner as usize] as usize);
            let normal =
                at(&normals.values, &normals.indices, corner).map_or(Vec3::Y, |n| vector(n).normalize_or(Vec3::Y));
            let uvs = [0, 1].map(|set| {
                let uv =
                    source.uv_sets.get(set).and_then(|set| at(&set.vertex_uv.values, &set.vertex_uv.indices, corner));
                uv.map(|uv| DVec2::new(uv.x, 1.0 - uv.y).as_vec2()).filter(|uv| uv.is_finite()).unwrap_or(Vec2::Y)
            });
            let color = at(&colors.values, &colors.indices, corner)
                .map_or(Vec4::ONE, |c| DVec4::new(c.x, c.y, c.z, 1.0).as_vec4().min(Vec4::ONE));
            let looks = [normal.extend(0.0), Vec4::from((uvs[0], uvs[1])), color];
            *known.entry((point, looks.map(|part| part.to_array().map(f32::to_bits)))).or_insert_with(|| {
                mesh.positions.push(vector(source.vertices[point]));
                mesh.normals.extend(normals.exists.then_some(normal));
                (0..source.uv_sets.len().min(2)).for_each(|set| mesh.uvs[set].push(uvs[set]));
                mesh.colors.extend(colors.exists.then_some(color));
                points.push(point);
                points.len() as u32 - 1
            })
        };
        let triangles: Vec<_> =
            corners.as_chunks::<3>().0[..count].iter().map(|corners| corners.map(&mut vertex)).collect();
        mesh.triangles.extend(triangles);
    }
    Ok((mesh, points))
}

fn bind(deformer: &ufbx::SkinDeformer, node: JointId, points: &[usize]) -> Result<Binding> {
    ensure!(deformer.clusters.len() < usize::from(u16::MAX), LimitExceeded: "a skin passes the limit of {} joints", u16::MAX);
    // glTF lets a skin name each joint once.
    let (mut skin, mut slots) = (Skin { joints: Vec::new(), inverse_binds: Vec::new(), origin: None }, HashMap::new());
    let mut slot = |joint: JointId, unbind: Affine3A| {
        *slots.entry(joint).or_insert_with(|| {
            skin.joints.push(joint);
            skin.inverse_binds.push(unbind);
            skin.joints.len() as u16 - 1
        })
    };
    let of_cluster = |cluster: &ufbx::SkinCluster| {
        slot(cluster.bone_node.as_deref().map_or(node, id), affine(&cluster.geometry_to_bone))
    };
    let clusters: Vec<_> = (&deformer.clusters).into_iter().map(of_cluster).collect();
    let mut weights = Weights::new(points.len(), deformer.max_weights_per_vertex.min(MAX_INFLUENCES));
    for (vertex, &point) in points.iter().enumerate() {
        let own = deformer
            .vertices
            .get(point)
            .map_or(&[][..], |own| &deformer.weights.as_ref()[own.weight_begin as usize..][..own.num_weights as usize]);
        let mut influences: Vec<_> =
            own.iter().take(64).map(|own| (clusters[own.cluster_index as usize], own.weight as f32)).collect();
        // A vertex with no weight stays with its mesh.
        if !weights.set(vertex, &mut influences) {
            weights.set(vertex, &mut [(slot(node, Affine3A::IDENTITY), 1.0)]);
            weights.unweighted.push(vertex as u32);
        }
    }
    ensure!(skin.inverse_binds.iter().all(Affine3A::is_finite), "a bind matrix is not finite");
    Ok(Binding { skin: Arc::new(skin), weights: Arc::new(weights) })
}
