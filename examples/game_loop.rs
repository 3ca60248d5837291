//! Ten figures run over uneven ground, and one is knocked down: `cargo run --no-default-features --example game_loop`.

use sinew::control::Walker;
use sinew::formats;
use sinew::glam::Vec3;
use sinew::ragdoll::{Collider, RagdollWorld, Spawn};

/// Any frame time will do.
const FRAME: f32 = 1.0 / 144.0;

/// Rolling ground, as a triangle mesh with a vertex every metre.
fn terrain() -> sinew::Result<Collider> {
    const SIDE: u32 = 40;
    let vertex = |at: u32| {
        let (x, z) = ((at % SIDE) as f32, (at / SIDE) as f32);
        Vec3::new(x, 0.25 * (0.5 * x).sin() + 0.2 * (0.6 * z).cos(), z)
    };
    let positions: Vec<_> = (0..SIDE * SIDE).map(vertex).collect();
    let cells = (0..SIDE * (SIDE - 1)).filter(|at| at % SIDE < SIDE - 1);
    let triangles: Vec<_> = cells.flat_map(|a| [[a, a + SIDE, a + 1], [a + 1, a + SIDE, a + SIDE + 1]]).collect();
    Collider::mesh(&positions, &triangles)
}

fn main() -> sinew::Result<()> {
    // At load time. A game has `formats::open_bytes(bytes, "knight.glb")?.document`.
    let model = formats::mannequin();
    let (asset, skeleton) = (model.ragdoll_asset()?, model.skeleton());
    let mut world = RagdollWorld::new();
    world.add_collider(terrain()?);

    let mut figures = Vec::new();
    for lane in 0..10 {
        let mut walker =
            Walker::new(&asset, world.surroundings(), Vec3::new(6.0 + 3.0 * lane as f32, 0.0, 5.0), Vec3::Z);
        walker.steer(Vec3::Z * 3.5);
        let figure = world.spawn(&asset, &Spawn::new(&walker.pose()).at(walker.placement()))?;
        world.set_controller(figure, walker)?;
        figures.push(figure);
    }

    // The game's own buffers, which serve every figure in every frame.
    let (mut pose, mut model_pose, mut palette) = (skeleton.rest().clone(), Default::default(), Vec::new());
    let (victim, chest, head) = (figures[3], skeleton.find("chest")?, skeleton.find("head")?);
    for frame in 1..=6 * 144 {
        if frame == 2 * 144 {
            world.go_limp(victim)?;
            world.push(victim, chest, world.figure(victim)?.position(chest), Vec3::new(60.0, 0.0, -90.0))?;
        }
        world.advance(FRAME);
        for (number, &figure) in figures.iter().enumerate() {
            world.pose_into(figure, &mut pose)?;
            skeleton.model_pose_into(&pose, &mut model_pose);
            // A renderer skins the mesh with the palette, and draws it at the placement.
            model.parts()[0].palette_into(&model_pose, &mut palette);
            let placement = world.placement(figure)?;

            if frame == 6 * 144 {
                let position = placement.to_world(model_pose.position(head) / asset.units_per_metre());
                let ground = world.surroundings().cast_ray(position, Vec3::NEG_Y * 3.0);
                let height = ground.map_or(f32::NAN, |ground| position.y - ground.position.y);
                println!(
                    "figure {number} is {:4.1} m on, with its head {height:.1} m above the ground",
                    position.z - 5.0
                );
            }
        }
    }
    Ok(())
}
