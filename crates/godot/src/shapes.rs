//! Godot's collision shapes as the runtime's colliders.

use godot::classes::physics_server_3d::ShapeType;
use godot::classes::{ConvexPolygonShape3D, CylinderShape3D, PhysicsServer3D, Shape3D};
use godot::prelude::*;
use sinew_runtime::glam::Vec3;
use sinew_runtime::ragdoll::Collider;
use sinew_runtime::verlet::Solid;

use crate::convert::vec3;

fn field<T: FromGodot>(data: &Variant, key: &str) -> Option<T> {
    data.try_to::<VarDictionary>().ok()?.get(key)?.try_to().ok()
}

/// Each three corners are a face, anticlockwise from outside.
fn mesh(corners: Vec<Vec3>) -> Option<Collider> {
    let triangles: Vec<_> = (0..corners.len() as u32 / 3).map(|face| [3 * face, 3 * face + 1, 3 * face + 2]).collect();
    Collider::mesh(&corners, &triangles).ok().filter(|_| !triangles.is_empty())
}

/// By the faces that Godot would draw for it.
fn convex(mut shape: Gd<Shape3D>, scale: Vec3) -> Option<Collider> {
    shape.set("debug_fill", &true.to_variant());
    let mut corners: Vec<_> =
        shape.get_debug_mesh()?.get_faces().as_slice().iter().map(|&corner| vec3(corner) * scale).collect();
    let middle = corners.iter().sum::<Vec3>() / corners.len() as f32;
    for face in corners
        .chunks_exact_mut(3)
        .filter(|face| (face[1] - face[0]).cross(face[2] - face[0]).dot(face[0] - middle) < 0.0)
    {
        face.swap(1, 2);
    }
    mesh(corners)
}

fn height_map(data: &Variant, scale: Vec3) -> Option<Collider> {
    let ([width, depth], heights) =
        ([field::<u32>(data, "width")?, field(data, "depth")?], field::<PackedFloat32Array>(data, "heights")?);
    let point = |(at, &height): (u32, &f32)| {
        Vec3::new(
            (at % width) as f32 - (width - 1) as f32 / 2.0,
            height,
            (at / width) as f32 - (depth - 1) as f32 / 2.0,
        ) * scale
    };
    let points: Vec<_> = (0..).zip(heights.as_slice()).map(point).collect();
    let cells = (0..depth.saturating_sub(1))
        .flat_map(|row| (0..width.saturating_sub(1)).map(move |column| row * width + column));
    // A height that is no number is a hole.
    let is_ground =
        |face: &[u32; 3]| face.iter().all(|&corner| points.get(corner as usize).is_some_and(|point| point.is_finite()));
    let faces: Vec<_> = cells
        .flat_map(|at| [[at, at + width, at + 1], [at + 1, at + width, at + width + 1]])
        .filter(is_ground)
        .collect();
    Collider::mesh(
        &points.iter().map(|point| if point.is_finite() { *point } else { Vec3::ZERO }).collect::<Vec<_>>(),
        &faces,
    )
    .ok()
}

/// With its radius, or near enough. None for a shape that nothing can stand on, such as a ray.
pub fn collider(shape: Rid, scale: Vec3) -> Option<(Collider, f32)> {
    let server = PhysicsServer3D::singleton();
    let (data, size) = (server.shape_get_data(shape), scale.abs().max_element());
    let round = || field::<f32>(&data, "radius").zip(field::<f32>(&data, "height"));
    Some(match server.shape_get_type(shape) {
        ShapeType::WORLD_BOUNDARY => {
            let plane = data.try_to::<Plane>().ok()?;
            let normal = vec3(plane.normal).as_dvec3();
            (Solid::Floor { point: normal * f64::from(plane.d * size), normal }.into(), 0.0)
        }
        ShapeType::SPHERE => {
            data.try_to::<f32>().ok().map(|radius| (Solid::sphere(Vec3::ZERO, radius * size).into(), radius * size))?
        }
        ShapeType::BOX => {
            let half = vec3(data.try_to().ok()?) * scale.abs();
            (Solid::block(Vec3::ZERO, 2.0 * half).into(), half.element_sum() / 3.0)
        }
        ShapeType::CAPSULE => {
            let (radius, height) = round()?;
            let end = Vec3::Y * (height / 2.0 - radius) * size;
            (Solid::capsule(-end, end, radius * size).into(), radius * size)
        }
        ShapeType::CYLINDER => {
            let ((radius, height), mut cylinder) = (round()?, CylinderShape3D::new_gd());
            cylinder.set_radius(radius);
            cylinder.set_height(height);
            (convex(cylinder.upcast(), scale)?, radius * size)
        }
        ShapeType::CONVEX_POLYGON => {
            let (points, mut hull) = (data.try_to::<PackedVector3Array>().ok()?, ConvexPolygonShape3D::new_gd());
            hull.set_points(&points);
            (
                convex(hull.upcast(), scale)?,
                points.as_slice().iter().map(|point| point.length() * size).sum::<f32>() / points.len() as f32,
            )
        }
        // Godot's faces are clockwise.
        ShapeType::CONCAVE_POLYGON => (
            mesh(
                field::<PackedVector3Array>(&data, "faces")?
                    .as_slice()
                    .iter()
                    .rev()
                    .map(|&corner| vec3(corner) * scale)
                    .collect(),
            )?,
            0.0,
        ),
        ShapeType::HEIGHTMAP => (height_map(&data, scale)?, 0.0),
        _ => return None,
    })
}
