//! Knocks the mannequin over in mid-stride, and saves the fall as a clip: `cargo run --example fall [OUT.glb]`.

use sinew::{Fall, formats, glam::Vec3};

fn main() -> sinew::Result<()> {
    let mut model = formats::mannequin();
    let mut fall = Fall::default();
    (fall.clip, fall.time, fall.push) = (Some(model.find_clip("walk")?), 0.3, Vec3::new(0.5, 0.0, -2.0));
    model.add_clip(model.bake("fall", &fall)?)?;

    let path = std::env::args().nth(1).unwrap_or("fall.glb".into());
    formats::save(&model, &path)?;
    println!("wrote {path}");
    Ok(())
}
