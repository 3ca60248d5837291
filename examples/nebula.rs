//! A cloth is blown outward, and drawn faintly at every step: `cargo run --example nebula [OUT.png]`.

use std::f32::consts::{PI, TAU};

use sinew::glam::{Quat, Vec3};
use sinew::verlet::Web;

const SIDE: u32 = 900;
const STEPS: usize = 260;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A loosely wrapped ball of cloth, in empty space.
    let (mut web, mut random) = (Web::default(), fastrand::Rng::with_seed(7));
    (web.gravity, web.drag, web.tears_at) = (Vec3::ZERO, 0.5, 3.0);
    let cloth = web.add_cloth(110, 56, 400.0, |at| {
        let way = Quat::from_rotation_y(0.97 * TAU * at.x) * Quat::from_rotation_x(PI * (0.05 + 0.9 * at.y)) * Vec3::Y;
        way * (0.45 + 0.35 * (13.0 * TAU * at.x + 9.0 * at.y).sin() * (11.0 * PI * at.y).sin())
    });
    let jets: Vec<_> =
        (0..9).map(|_| (Vec3::from([0; 3].map(|_| random.f32() - 0.5)) * 7.0, random.f32() * TAU)).collect();

    let mut light = vec![Vec3::ZERO; (SIDE * SIDE) as usize];
    for step in 0..STEPS {
        let middle = cloth.iter().map(|&point| web.position(point)).sum::<Vec3>() / cloth.len() as f32;
        for &point in &cloth {
            // Outward, and stirred by a few crossing waves.
            let place = web.position(point) - middle;
            let stir: Vec3 = jets
                .iter()
                .map(|&(wave, phase)| wave.any_orthogonal_vector().normalize() * (wave.dot(place) + phase).sin())
                .sum();
            web.push(point, (place.normalize_or_zero() * 1.6 + stir * 0.5) * Web::STEP);
        }
        web.step();
        let age = step as f32 / STEPS as f32;
        let colour = Vec3::new(1.0, 0.42, 0.12).lerp(Vec3::new(0.55, 0.12, 0.6), (2.0 * age).min(1.0));
        let colour = colour.lerp(Vec3::new(0.08, 0.45, 1.0), (2.0 * age - 1.0).max(0.0)) * (PI * age).sin();
        for corners in web.triangles() {
            let ([a, b, c], along, across) =
                (corners.map(|corner| web.position(corner) - middle), random.f32().sqrt(), random.f32());
            let pixel = (a.lerp(b.lerp(c, across), along).truncate() / 2.9 + 0.5) * SIDE as f32;
            if pixel.min_element() >= 0.0 && pixel.max_element() < SIDE as f32 {
                light[pixel.y as usize * SIDE as usize + pixel.x as usize] += colour * 0.07;
            }
        }
    }
    let exposed = |x: u32, y: u32| light[(y * SIDE + x) as usize].map(|part| 255.0 * (1.0 - (-part).exp()).powf(0.75));
    let picture = image::RgbImage::from_fn(SIDE, SIDE, |x, y| exposed(x, y).to_array().map(|part| part as u8).into());
    let path = std::env::args().nth(1).unwrap_or("nebula.png".into());
    image::imageops::blur(&picture, 0.8).save(&path)?;
    println!("wrote {path}");
    Ok(())
}
