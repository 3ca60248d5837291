//! A rope is dropped from level, and swings onto a peg: `cargo run --example rope [OUT.gif]`.

mod sketch;

use sinew::glam::Vec3;
use sinew::verlet::{Solid, Web};
use sketch::Sketch;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut web, peg) = (Web::default(), Vec3::new(-0.15, -0.9, 0.0));
    let rope = web.add_rope((0..=50).map(|link| Vec3::X * 0.04 * link as f32), 0.5);
    web.pin(rope[0]);
    web.set_solids(vec![Solid::capsule(peg - Vec3::Z, peg + Vec3::Z, 0.12)]);

    let frame = |_| {
        let mut sketch = Sketch::new(Vec3::NEG_Y, 2.6);
        sketch.line(peg, peg, 0.12, 0.3);
        sketch.web(&web);
        web.advance(1.0 / 30.0);
        sketch
    };
    sketch::save_gif("rope.gif", (0..180).map(frame))
}
