//! A potted flower with five joints, made of rings of vertices and textured from one image.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use sinew::glam::{Quat, Vec2, Vec3, vec2, vec3};
use sinew::mesh::{Image, Material, Mesh, Texture};
use sinew::skeleton::Limits;
use sinew::skin::Part;
use sinew::{Document, Error, Result};

use crate::Bones;

const STEM: Vec3 = vec3(0.0, 0.24, 0.0);
const LEAVES: [(&str, Vec3); 2] = [("leftLeaf", vec3(0.014, 0.36, 0.0)), ("rightLeaf", vec3(-0.014, 0.44, 0.0))];
const BLOOM: Vec3 = vec3(0.0, 0.66, 0.0);

/// The texture is five stripes side by side, one for each of these.
#[derive(Clone, Copy)]
enum Stripe {
    Pot,
    Stem,
    Leaf,
    Petal,
    Heart,
}

pub fn make() -> Result<Document> {
    let mut bones = Bones::default();
    let base = bones.add("base", None, vec3(0.0, 0.06, 0.0));
    let stem = bones.add("stem", Some(base), STEM);
    let [left, right] = LEAVES.map(|(name, place)| bones.add(name, Some(stem), place));
    let bloom = bones.add("bloom", Some(stem), BLOOM);
    let mut skeleton = bones.skeleton()?;
    for (joint, swing, twist) in [(stem, 50.0, 30.0), (left, 40.0, 25.0), (right, 40.0, 25.0), (bloom, 55.0, 40.0)] {
        skeleton.set_limits(joint, Limits::new([-swing, swing], [-swing, swing], [-twist, twist]))?;
    }

    let mut mesh = Mesh::default();
    let pot = [
        (0.0, 0.0),
        (0.08, 0.0),
        (0.086, 0.004),
        (0.108, 0.125),
        (0.118, 0.128),
        (0.121, 0.165),
        (0.117, 0.17),
        (0.106, 0.17),
        (0.102, 0.148),
        (0.05, 0.153),
        (0.0, 0.156),
    ];
    tube(&mut mesh, Stripe::Pot, pot.len(), 28, |ring, _| {
        (Vec3::Y * pot[ring].1, Quat::IDENTITY, Vec2::splat(pot[ring].0))
    });
    let face = Quat::from_rotation_x(0.95);
    let stalk = |t: f32| vec3(0.0, 0.14 + 0.64 * t, 0.045 * ((t - 0.8).max(0.0) / 0.2).powi(2));
    tube(&mut mesh, Stripe::Stem, 28, 10, |_, t| {
        (stalk(t), Quat::IDENTITY.slerp(face, (t - 0.8).max(0.0) / 0.2), Vec2::splat(0.015 - 0.004 * t))
    });
    // A blade is a flat tube that swells and tapers, and arches as it goes.
    let blade = |mesh: &mut Mesh, stripe, root: Vec3, turn: Quat, (length, width, arch): (f32, f32, f32)| {
        tube(mesh, stripe, 12, 8, |_, t| {
            let swell = (t * PI).sin().max(0.0).powf(0.7);
            (
                root + turn * vec3(0.0, t, arch * t * t) * length,
                turn * Quat::from_rotation_x(1.5 * arch * t),
                vec2(width, 0.005) * swell,
            )
        });
    };
    for (_, root) in LEAVES {
        let turn = Quat::from_rotation_y(root.x.signum() * 1.25) * Quat::from_rotation_x(0.75);
        blade(&mut mesh, Stripe::Leaf, root.with_x(0.0), turn, (0.25, 0.058, 0.4));
    }
    for petal in 0..14u8 {
        let turn = face
            * Quat::from_rotation_y(f32::from(petal) * TAU / 14.0)
            * Quat::from_rotation_x(1.15 + 0.14 * f32::from(petal % 2));
        blade(&mut mesh, Stripe::Petal, stalk(1.0) + turn * Vec3::Y * 0.02, turn, (0.135, 0.025, 0.22));
    }
    tube(&mut mesh, Stripe::Heart, 9, 18, |_, t| {
        (
            stalk(1.0) + face * Vec3::Y * (0.012 - 0.026 * (t * PI).cos()),
            face,
            Vec2::splat(0.05 * (t * PI).sin().max(0.0)),
        )
    });
    mesh.smooth_normals();

    let mut material = Material::default();
    (material.name, material.color) = ("flower".into(), Vec3::ONE.extend(1.0));
    material.color_map = Some(Texture::new(Arc::new(Image::new("flower.png", texture()?))));
    mesh.material = Arc::new(material);
    Document::new(skeleton, vec![Part::new("flower", mesh)])
}

/// `ring` gives each ring's centre, turn and two radii, from its number and how far along it is.
fn tube(mesh: &mut Mesh, stripe: Stripe, rings: usize, sides: u32, ring: impl Fn(usize, f32) -> (Vec3, Quat, Vec2)) {
    for number in 0..rings {
        let along = number as f32 / (rings - 1) as f32;
        let ((centre, turn, radii), first) = (ring(number, along), mesh.positions.len() as u32);
        for side in 0..sides {
            let (sin, cos) = (side as f32 * TAU / sides as f32).sin_cos();
            mesh.positions.push(centre + turn * vec3(sin * radii.x, 0.0, cos * radii.y));
            // The stripe is seen from the front and mirrored behind, so there is no seam.
            mesh.uvs[0].push(vec2((f32::from(stripe as u8) + 0.5 + 0.42 * sin) / 5.0, 0.02 + 0.96 * along));
            if number > 0 {
                let (here, beside) = (first + side, first + (side + 1) % sides);
                mesh.triangles.extend([[here - sides, beside - sides, beside], [here - sides, beside, here]]);
            }
        }
    }
}

fn texture() -> Result<Vec<u8>> {
    let pixel = |x: u32, y: u32| {
        let (across, along) = ((x % 64) as f32 / 32.0 - 1.0, y as f32 / 127.0);
        let vein = (1.0 - 9.0 * across.abs())
            .max(0.0)
            .max(0.5 * ((along * 7.0 - across.abs() * 1.6) * TAU).cos().max(0.0).powi(10));
        let colour = match x / 64 {
            0 if along > 0.775 => vec3(66.0, 46.0, 34.0),
            0 => vec3(176.0, 92.0, 58.0).lerp(vec3(204.0, 116.0, 76.0), along),
            1 => vec3(62.0, 118.0, 48.0).lerp(vec3(112.0, 164.0, 66.0), along),
            2 => vec3(48.0, 118.0, 46.0).lerp(vec3(150.0, 196.0, 98.0), vein),
            3 => {
                vec3(226.0, 60.0, 110.0).lerp(vec3(255.0, 222.0, 232.0), along) * (0.96 + 0.04 * (across * 14.0).cos())
            }
            _ => vec3(250.0, 196.0, 44.0)
                .lerp(vec3(196.0, 112.0, 20.0), ((across * 22.0).sin() * (along * 70.0).sin()).max(0.0)),
        };
        image::Rgb(colour.to_array().map(|channel| channel as u8))
    };
    let mut png = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_fn(320, 128, pixel).write_to(&mut png, image::ImageFormat::Png).map_err(Error::new)?;
    Ok(png.into_inner())
}
