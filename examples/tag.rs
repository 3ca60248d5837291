//! Two mannequins play tag, and each one's part is saved as a clip: `cargo run --example tag [OUT.glb]`.

use sinew::formats;
use sinew::ragdoll::Ragdoll;

fn main() -> sinew::Result<()> {
    let mut model = formats::mannequin();
    let (mut players, mut poses) = (model.walkers()?, [Vec::new(), Vec::new()]);
    players.play_tag(true)?;
    for step in 0..1800 {
        let before = players.score();
        players.step();
        if let Some((it, _)) = players.score().filter(|&score| Some(score) != before) {
            println!("{:4.1} s: player {it} is caught", step as f32 * Ragdoll::STEP);
        }
        (0..2).for_each(|player| poses[player].push(players.pose(player)));
    }
    for (player, poses) in poses.iter().enumerate() {
        model.add_clip(model.record(&format!("player {player}"), poses, 30.0)?)?;
    }
    let path = std::env::args().nth(1).unwrap_or("tag.glb".into());
    formats::save(&model, &path)?;
    println!("wrote {path}");
    Ok(())
}
