//! `step DATA.ragdoll walking|falling` prints the microseconds that a step of `benches/three.js`'s scene takes in native code.

use std::time::Instant;

use sinew_runtime::glam::Vec3;
use sinew_runtime::math::Placement;
use sinew_runtime::motion::{Character, MoveLibrary, MoveSettings, Repertoire};
use sinew_runtime::ragdoll::{RagdollAsset, RagdollWorld};
use sinew_runtime::verlet::Solid;

const FIGURES: u16 = 50;
const STEPS: u32 = 60;
/// In metres.
const GAP: f32 = 4.0;

fn main() -> sinew_runtime::Result<()> {
    let words: Vec<_> = std::env::args().collect();
    let (asset, is_limp, mut world) =
        (RagdollAsset::from_bytes(&std::fs::read(&words[1])?)?, words[2] == "falling", RagdollWorld::new());
    let (moves, mut crowd) = (Repertoire::new(&asset, &MoveLibrary::default(), MoveSettings::default())?, Vec::new());
    world.add_collider(Solid::floor(0.0));
    for number in 0..FIGURES {
        let character = Character::new(
            &mut world,
            &asset,
            &moves,
            Placement::at(Vec3::new(GAP * f32::from(number), f32::from(is_limp), 0.0)),
        )?;
        if is_limp { character.go_limp(&mut world) } else { character.steer(&mut world, Vec3::Z * 1.3) }?;
        crowd.push(character);
    }
    let since = Instant::now();
    for _ in 0..STEPS {
        world.advance(RagdollWorld::STEP);
        crowd.iter_mut().try_for_each(|character| character.show(&mut world, RagdollWorld::STEP).map(drop))?;
    }
    println!("{}", since.elapsed().as_secs_f64() * 1e6 / f64::from(STEPS));
    Ok(())
}
