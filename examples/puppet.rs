//! A stick figure dances on strings: `cargo run --example puppet [OUT.gif]`.

mod sketch;

use sinew::glam::Vec3;
use sinew::verlet::{Marionette, Solid, Web};
use sketch::Sketch;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut web = Web::default();
    web.drag = 1.0;
    web.set_solids(vec![Solid::floor(0.0)]);
    let marionette = Marionette::new(&mut web, Vec3::ZERO, 1.8);

    let frame = |_| {
        for _ in 0..2 {
            marionette.dance(&mut web);
            web.step();
        }
        let mut sketch = Sketch::new(Vec3::Y * 1.2, 2.7);
        sketch.line(Vec3::new(-3.0, -0.2, 0.0), Vec3::new(3.0, -0.2, 0.0), 0.2, 0.3);
        sketch.web(&web);
        sketch
    };
    sketch::save_gif("puppet.gif", (0..216).map(frame))
}
