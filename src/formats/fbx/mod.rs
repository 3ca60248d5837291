//! Autodesk FBX, binary and ASCII, through `ufbx`. It comes out in metres with Y up.

mod bind;
mod clips;
mod materials;
mod meshes;
mod shapes;
pub(super) mod write;

use std::sync::Arc;

use glam::{Affine3A, DQuat, DVec3, Vec3};

use super::MAX_NODES;
use crate::document::Document;
use crate::error::{Error, Result, ensure};
use crate::math::Transform;
use crate::skeleton::{Joint, JointId, Skeleton};

/// What `ufbx` may allocate: this many times the file's size, and this much more, but never over the last.
const MEMORY: [u64; 3] = [200, 256 << 20, 4 << 30];

fn allocator(bytes: usize) -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts {
        memory_limit: (bytes as u64 * MEMORY[0] + MEMORY[1]).min(MEMORY[2]).try_into().unwrap_or(usize::MAX),
        ..Default::default()
    }
}

fn fault(error: ufbx::Error) -> Error {
    let detail = [&error.description[..], error.info()].join(" ").trim().to_lowercase();
    Error::new(match error.type_ {
        ufbx::ErrorType::TruncatedFile => "the file is truncated".to_owned(),
        ufbx::ErrorType::UnrecognizedFileFormat => "this is not an FBX".to_owned(),
        ufbx::ErrorType::MemoryLimit => "it passes the limit on memory for a file of its size".to_owned(),
        _ => format!("the FBX is damaged or truncated: {detail}"),
    })
}

fn vector(v: ufbx::Vec3) -> Vec3 {
    DVec3::new(v.x, v.y, v.z).as_vec3()
}

fn rotation(q: ufbx::Quat) -> glam::Quat {
    crate::clip::unit(&DQuat::from_xyzw(q.x, q.y, q.z, q.w).as_quat().to_array())
}

fn affine(m: &ufbx::Matrix) -> Affine3A {
    Affine3A::from_cols_array(
        &[m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23].map(|x| x as f32),
    )
}

/// `ufbx` numbers its nodes parents first, as a skeleton does.
fn id(node: &ufbx::Node) -> JointId {
    JointId::new(node.element.typed_id as usize)
}

pub(super) fn read(bytes: &[u8], location: super::file::Location, warnings: &mut Vec<String>) -> Result<Document> {
    let options = ufbx::LoadOpts {
        temp_allocator: allocator(bytes.len()),
        result_allocator: allocator(bytes.len()),
        file_format: ufbx::FileFormat::Fbx,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        space_conversion: ufbx::SpaceConversion::ModifyGeometry,
        // What a glTF node cannot say becomes a node of its own.
        geometry_transform_handling: ufbx::GeometryTransformHandling::HelperNodes,
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        // A corner with no UV has the index -1.
        index_error_handling: ufbx::IndexErrorHandling::NoIndex,
        generate_missing_normals: true,
        clean_skin_weights: true,
        use_blender_pbr_material: true,
        ..Default::default()
    };
    let text = (!bytes.starts_with(b"Kaydara")).then(|| super::file::decode_text(bytes));
    let scene = ufbx::load_memory(text.as_ref().map_or(bytes, String::as_bytes), options).map_err(fault)?;
    ensure!(scene.nodes.len() <= MAX_NODES, LimitExceeded: "its {} nodes pass the limit of {MAX_NODES}", scene.nodes.len());
    let joint = |node: &ufbx::Node| {
        let own = &node.local_transform;
        let rest = Transform {
            translation: vector(own.translation),
            rotation: rotation(own.rotation),
            scale: vector(own.scale),
        };
        let name = match &node.element.name[..] {
            "" if node.is_root => "Armature".to_owned(),
            // A scale that children do not inherit moves to a helper, and the bone with it.
            _ if let Some(owner) = node.parent.as_ref().filter(|_| node.is_scale_helper) => {
                owner.element.name.to_string()
            }
            name if node.scale_helper.is_some() => format!("{name} pivot"),
            "" => format!("node {}", node.element.typed_id),
            name => name.to_owned(),
        };
        Joint { is_plain: node.bone.is_none(), ..Joint::new(name, node.parent.as_deref().map(id), rest) }
    };
    let mut joints: Vec<_> = (&scene.nodes).into_iter().map(joint).collect();
    let materials = materials::read(&scene, location, warnings);
    let meshes::Meshes { parts, mut hidden, morphs } = meshes::read(&scene, &mut joints, &materials)?;
    ensure!(joints.len() <= MAX_NODES, LimitExceeded: "its nodes pass the limit of {MAX_NODES}");
    let mut clips = clips::read(&scene, &Skeleton::new(joints.clone())?, &morphs, bytes.len())?;
    // With no bones, whatever moves is a joint.
    let is_boneless = joints.iter().all(|joint| joint.is_plain);
    for track in clips
        .iter()
        .flat_map(|clip| &clip.tracks)
        .filter(|track| is_boneless && track.property != crate::clip::Property::Morphs)
    {
        joints[track.joint.index()].is_plain = false;
    }
    // Most downloaded motions call their one clip by the name of the site.
    if let [clip] = &mut clips[..]
        && ["mixamo.com", "Take 001"].contains(&clip.name.as_str())
    {
        clip.name = location.stem().into();
    }
    let skeleton = bind::at_bind_pose(&scene, Skeleton::new(joints)?, &mut clips)?;
    hidden.retain(|part| part.validate(&skeleton).is_ok());
    hidden.iter_mut().for_each(|part| meshes::bind_to_carrier(&skeleton, part));
    warnings.extend(hidden.first().map(|first| {
        format!("\"{}\" is hidden; hidden meshes are not shown, and are saved outside the scene", first.name)
    }));
    let clips = clips.into_iter().map(Arc::new).collect();
    Ok(Document { clips, unshown: hidden, ..Document::new(skeleton, parts)? })
}
