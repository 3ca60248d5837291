//! Points, sticks and cloth as meshes.

use std::sync::{Arc, LazyLock};

use glam::{Affine3A, Quat, Vec3, Vec4};

use super::{Item, shapes};
use crate::mesh::{Material, Mesh};
use crate::verlet::{Puppet, Web};

// Linear RGB.
const CLOTH: Vec4 = Vec4::new(0.5, 0.045, 0.05, 1.0);
const STICK: Vec4 = Vec4::new(0.62, 0.42, 0.22, 1.0);
const STRING: Vec4 = Vec4::new(0.7, 0.72, 0.75, 1.0);
const POINT: Vec4 = Vec4::new(0.75, 0.55, 0.32, 1.0);
const PIN: Vec4 = Vec4::new(0.12, 0.42, 0.9, 1.0);

static BALL: LazyLock<Mesh> = LazyLock::new(|| shapes::ball(10, 16));
static PILL: LazyLock<Mesh> = LazyLock::new(|| shapes::ball(4, 10));

/// Adds a capsule whose caps are `radii` wide and long.
fn add(out: &mut Mesh, shape: &Mesh, [from, to]: [Vec3; 2], along: Vec3, [wide, long]: [f32; 2], colour: Vec4) {
    let (turn, first) = (Quat::from_rotation_arc(Vec3::Y, along.normalize_or(Vec3::Y)), out.positions.len() as u32);
    for (vertex, &normal) in shape.positions.iter().enumerate() {
        let end = if 2 * vertex < shape.positions.len() { to } else { from };
        out.positions.push(end + turn * (normal * Vec3::new(wide, long, wide)));
        out.normals.push(turn * normal);
        out.colors.push(colour);
    }
    out.triangles.extend(shape.triangles.iter().map(|corners| corners.map(|corner| corner + first)));
}

fn frame(web: &Web, puppets: &[Puppet], shows_pins: bool) -> Mesh {
    let material = Arc::new(Material { color: Vec4::ONE, roughness: 0.6, ..Material::default() });
    let mut mesh = Mesh { material, ..Mesh::default() };
    for stick in web.sticks().filter(|stick| stick.radius > 0.0) {
        let ends @ [from, to] = stick.ends().map(|end| web.position(end));
        add(&mut mesh, &PILL, ends, to - from, [stick.radius; 2], if stick.is_string { STRING } else { STICK });
    }
    for point in web.points() {
        let (place, radius) = (web.position(point), web.radius(point));
        match puppets.iter().find(|puppet| puppet.head == point) {
            Some(puppet) => {
                add(&mut mesh, &BALL, [place; 2], place - web.position(puppet.shoulder), puppet.head_radii(), POINT)
            }
            None if web.is_pinned(point) && shows_pins => {
                add(&mut mesh, &BALL, [place; 2], Vec3::Y, [1.1 * radius.max(0.025); 2], PIN);
            }
            // The points of a rope are no thicker than it is.
            None if radius > 0.02 && !web.is_cloth(point) => {
                add(&mut mesh, &BALL, [place; 2], Vec3::Y, [radius; 2], POINT)
            }
            None => {}
        }
    }
    mesh
}

fn cloth(web: &Web) -> Mesh {
    let triangles = web.triangles().map(|corners| corners.map(|corner| corner.0 as u32)).collect();
    let mut mesh = Mesh::new(web.points().map(|point| web.position(point)).collect(), triangles);
    mesh.normals = vec![Vec3::ZERO; mesh.positions.len()];
    for corners in &mesh.triangles {
        let [a, b, c] = corners.map(|corner| mesh.positions[corner as usize]);
        corners.iter().for_each(|&corner| mesh.normals[corner as usize] += (b - a).cross(c - a));
    }
    mesh.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or(Vec3::Y));
    mesh.material = Arc::new(Material { color: CLOTH, roughness: 0.8, ..Material::default() });
    mesh
}

/// `to_model` takes the web's metres to model space.
pub(super) fn items(
    web: &Web,
    puppets: &[Puppet],
    shows_pins: bool,
    to_model: Affine3A,
) -> impl Iterator<Item = Item> + use<> {
    let meshes = [frame(web, puppets, shows_pins), cloth(web)].into_iter().filter(|mesh| !mesh.triangles.is_empty());
    meshes.map(move |mesh| {
        let bounds = mesh.positions.iter().copied().collect();
        Item::rigid(Arc::new(mesh), bounds, to_model)
    })
}
