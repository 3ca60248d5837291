//! Draws a web from the front, in ink on paper.

use sinew::glam::{Vec2, Vec3};
use sinew::verlet::Web;

pub const WIDTH: usize = 640;
pub const HEIGHT: usize = 400;

pub struct Sketch {
    /// From 0 for paper to 255 for full ink.
    ink: Vec<u8>,
    /// What is at the middle of the picture, in metres.
    centre: Vec3,
    pixels_a_metre: f32,
}

impl Sketch {
    pub fn new(centre: Vec3, metres_high: f32) -> Self {
        Self { ink: vec![0; WIDTH * HEIGHT], centre, pixels_a_metre: HEIGHT as f32 / metres_high }
    }

    /// A line with round ends, `darkness` from 0 to 1.
    pub fn line(&mut self, from: Vec3, to: Vec3, radius: f32, darkness: f32) {
        let size = Vec2::new(WIDTH as f32, HEIGHT as f32);
        let seen =
            |place: Vec3| size / 2.0 + (place - self.centre).truncate() * Vec2::new(1.0, -1.0) * self.pixels_a_metre;
        let (from, to, radius) = (seen(from), seen(to), (radius * self.pixels_a_metre).max(0.4));
        let (low, high) = ((from.min(to) - radius - 1.0).max(Vec2::ZERO), (from.max(to) + radius + 2.0).min(size));
        for y in low.y as usize..high.y as usize {
            for x in low.x as usize..high.x as usize {
                let pixel = Vec2::new(x as f32, y as f32);
                let along = ((pixel - from).dot(to - from) / from.distance_squared(to).max(1e-6)).clamp(0.0, 1.0);
                let cover = (radius + 0.5 - pixel.distance(from.lerp(to, along))).clamp(0.0, 1.0);
                self.ink[y * WIDTH + x] = self.ink[y * WIDTH + x].max((255.0 * cover * darkness) as u8);
            }
        }
    }

    pub fn web(&mut self, web: &Web) {
        for stick in web.sticks().filter(|stick| stick.radius > 0.0) {
            let [from, to] = stick.ends().map(|end| web.position(end));
            self.line(from, to, stick.radius, 0.8);
        }
        web.points().for_each(|point| self.line(web.position(point), web.position(point), web.radius(point), 1.0));
    }
}

/// Writes the frames, which are two steps apart, to the file named on the command line or else to `name`.
pub fn save_gif(name: &str, frames: impl Iterator<Item = Sketch>) -> Result<(), Box<dyn std::error::Error>> {
    let (paper, ink) = (Vec3::new(246.0, 241.0, 230.0), Vec3::new(30.0, 42.0, 74.0));
    let palette: Vec<u8> =
        (0..=255).flat_map(|i| paper.lerp(ink, i as f32 / 255.0).to_array().map(|part| part as u8)).collect();
    let path = std::env::args().nth(1).unwrap_or(name.into());
    let mut gif = gif::Encoder::new(std::fs::File::create(&path)?, WIDTH as u16, HEIGHT as u16, &palette)?;
    gif.set_repeat(gif::Repeat::Infinite)?;
    for (at, sketch) in frames.enumerate() {
        let frame = gif::Frame::from_indexed_pixels(WIDTH as u16, HEIGHT as u16, sketch.ink, None);
        // Delays are whole hundredths of a second.
        gif.write_frame(&gif::Frame { delay: [3, 3, 4][at % 3], ..frame })?;
    }
    gif.into_inner()?;
    println!("wrote {path}");
    Ok(())
}
