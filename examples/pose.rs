//! Turns two joints, reaches with a hand, and writes the posed mesh: `cargo run --example pose [OUT.obj]`.

use sinew::glam::Vec3;
use sinew::math::Angles;
use sinew::{formats, ik::Chain, skin::Skinning};

fn main() -> sinew::Result<()> {
    let model = formats::mannequin();
    let (skeleton, mut pose) = (model.skeleton(), model.skeleton().rest().clone());
    skeleton.set_angles(&mut pose, skeleton.find("head")?, Angles::new(0.0, -15.0, 30.0));
    skeleton.set_angles(&mut pose, skeleton.find("rightLowerLeg")?, Angles::new(0.0, 60.0, 0.0));
    Chain::to(skeleton, skeleton.find("leftHand")?).reach(skeleton, &mut pose, Vec3::new(0.4, 1.8, 0.25), None);

    let path = std::env::args().nth(1).unwrap_or("pose.obj".into());
    formats::save_posed(&model, &pose, Skinning::DualQuaternion, &path)?;
    println!("wrote {path}");
    Ok(())
}
