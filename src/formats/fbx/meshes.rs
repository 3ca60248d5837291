//! Meshes, with their skins and blend shapes.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3A, DVec2, DVec4, Vec3};

use super::{affine, id, vector};
use crate::error::{Result, ensure};
use crate::formats::MAX_VERTICES;
use crate::math::Transform;
use crate::mesh::{Material, Mesh, Morph};
use crate::skeleton::{Joint, JointId};
use crate::skin::{Binding, Part, Skin, Weights};

const MAX_INFLUENCES: usize = 8;

/// A node that holds morph weights, and the element of the blend channel for each.
pub(super) type Morphs = Vec<(JointId, Vec<u32>)>;

/// A part for each material of each mesh. Joints that skins use are marked, and nodes are added for morph weights.
pub(super) fn read(
    scene: &ufbx::Scene,
    joints: &mut Vec<Joint>,
    materials: &[Arc<Material>],
) -> Result<(Vec<Part>, Morphs)> {
    let (mut parts, mut morphs, mut vertices) = (Vec::new(), Morphs::new(), 0);
    for (node, source) in (&scene.nodes).into_iter().filter_map(|node| Some((node, node.mesh.as_deref()?))) {
        let channels: Vec<_> = (&source.blend_deformers).into_iter().flat_map(|deformer| &deformer.channels).collect();
        let skin = source.skin_deformers.first().filter(|deformer| !deformer.clusters.is_empty());
        for piece in source.material_parts.iter().filter(|piece| piece.num_triangles > 0) {
            vertices += piece.num_triangles * (1 + channels.len());
            ensure!(vertices <= MAX_VERTICES, "the scene passes the limit of {MAX_VERTICES} vertices");
            let (mut mesh, points) = geometry(source, piece);
            let material = node.materials.get(piece.index as usize);
            mesh.material =
                material.and_then(|own| materials.get(own.element.typed_id as usize)).cloned().unwrap_or_default();
            mesh.morphs = channels.iter().map(|channel| morph(channel, &points)).collect();
            let mut holder = id(node);
            if !channels.is_empty() {
                let weights = channels
                    .iter()
                    .map(|channel| Some(channel.weight as f32).filter(|weight| weight.is_finite()).unwrap_or(0.0))
                    .collect();
                let own = Joint::new(format!("{} shapes", node.element.name), Some(holder), Transform::IDENTITY);
                holder = JointId::new(joints.len());
                joints.push(Joint { is_plain: true, morphs: weights, ..own });
                morphs.push((holder, channels.iter().map(|channel| channel.element.element_id).collect()));
            }
            let binding = skin.map(|skin| bind(skin, id(node), &points)).transpose()?;
            binding
                .iter()
                .flat_map(|binding| &binding.skin.joints)
                .for_each(|joint| joints[joint.index()].is_plain = false);
            parts.push(Part { node: Some(holder), binding, ..Part::new(joints[id(node).index()].name.clone(), mesh) });
        }
    }
    Ok((parts, morphs))
}

/// With the control point of each vertex.
fn geometry(source: &ufbx::Mesh, piece: &ufbx::MeshPart) -> (Mesh, Vec<usize>) {
    let (mut mesh, mut points, mut known) = (Mesh::default(), Vec::new(), HashMap::new());
    let mut corners = vec![0; 3 * source.max_face_triangles];
    for &face in &piece.face_indices {
        let count = source.triangulate_face(&mut corners, source.faces[face as usize]) as usize;
        let mut vertex = |corner: u32| {
            let (corner, point) = (corner as usize, source.vertex_indices[corner as usize] as usize);
            let normal =
                source.vertex_normal.exists.then(|| vector(source.vertex_normal[corner]).normalize_or(Vec3::Y));
            let uv = source
                .vertex_uv
                .exists
                .then(|| source.vertex_uv[corner])
                .map(|uv| DVec2::new(uv.x, 1.0 - uv.y).as_vec2());
            let colour = source
                .vertex_color
                .exists
                .then(|| source.vertex_color[corner])
                .map(|c| DVec4::new(c.x, c.y, c.z, 1.0).as_vec4());
            let (uv, colour) = (
                uv.map(|uv| if uv.is_finite() { uv } else { Default::default() }),
                colour.map(|c| c.min(glam::Vec4::ONE)),
            );
            let looks = (
                normal.unwrap_or_default().extend(0.0),
                uv.unwrap_or_default().extend(0.0).extend(0.0),
                colour.unwrap_or_default(),
            );
            let key = <[glam::Vec4; 3]>::from(looks).map(|part| part.to_array().map(f32::to_bits));
            *known.entry((point, key)).or_insert_with(|| {
                mesh.positions.push(vector(source.vertex_position[corner]));
                mesh.normals.extend(normal);
                mesh.uvs[0].extend(uv);
                mesh.colors.extend(colour);
                points.push(point);
                points.len() as u32 - 1
            })
        };
        let triangles: Vec<_> =
            corners.as_chunks::<3>().0[..count].iter().map(|corners| corners.map(&mut vertex)).collect();
        mesh.triangles.extend(triangles);
    }
    (mesh, points)
}

/// Shapes on the way to the full one are left out.
fn morph(channel: &ufbx::BlendChannel, points: &[usize]) -> Morph {
    let offset = |&point: &usize| {
        let offset =
            channel.target_shape.as_ref().map(|shape| vector(ufbx::get_blend_shape_vertex_offset(shape, point)));
        offset.filter(|offset| offset.is_finite()).unwrap_or_default()
    };
    Morph { positions: points.iter().map(offset).collect(), normals: Vec::new() }
}

fn bind(deformer: &ufbx::SkinDeformer, node: JointId, points: &[usize]) -> Result<Binding> {
    ensure!(deformer.clusters.len() < usize::from(u16::MAX), "a skin passes the limit of {} joints", u16::MAX);
    // glTF lets a skin name each joint once.
    let (mut skin, mut slots) = (Skin { joints: Vec::new(), inverse_binds: Vec::new() }, HashMap::new());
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
