//! Two mannequins play tag, and each one's part is saved as a clip: `cargo run --example tag [OUT.glb]`.

use sinew::control::{Mask, Play, Walker};
use sinew::glam::Vec3;
use sinew::ragdoll::{FigureId, Placement, RagdollWorld, Spawn};
use sinew::{formats, skeleton::Pose, verlet::Solid};

const GAME_S: f32 = 30.0;
/// Whoever is caught counts for this long before giving chase.
const COUNT_S: f32 = 1.8;
const CHASING_M_S: f32 = 3.4;
const FLEEING_M_S: f32 = 2.4;
const YARD_RADIUS_M: f32 = 5.0;
/// The chaser reaches out from this gap between the two, and has touched with its hand this near the other's chest.
const REACHING_M: f32 = 1.4;
const TOUCHING_M: f32 = 0.4;

fn walker(world: &mut RagdollWorld, player: FigureId) -> &mut Walker {
    world.controller_mut(player).expect("each player has a walker")
}

fn main() -> sinew::Result<()> {
    let mut model = formats::mannequin();
    let (asset, mut world) = (model.ragdoll_asset()?, RagdollWorld::new());
    let (chest, hand) = (asset.plan().chest(), asset.skeleton().find("rightHand")?);
    world.add_collider(Solid::floor(0.0));
    let mut enter = |position| {
        let walker = Walker::new(&asset, world.surroundings(), position, Vec3::Z);
        let player = world.spawn(&asset, &Spawn::new(&walker.pose()).at(walker.placement()))?;
        world.set_controller(player, walker).map(|()| player)
    };
    let players = [enter(Vec3::ZERO)?, enter(Vec3::new(1.0, 0.0, 2.5))?];

    let (mut it, mut caught_at, mut poses) = (0, 0.0, [Vec::new(), Vec::new()]);
    for step in 0..(GAME_S / RagdollWorld::STEP) as usize {
        let (now, chaser, runner) = (step as f32 * RagdollWorld::STEP, players[it], players[1 - it]);
        let [from, to] = [chaser, runner].map(|player| walker(&mut world, player).position());
        let (is_counting, away) = (now - caught_at < COUNT_S, (to - from).normalize_or_zero());
        // The runner bends along the fence.
        let outward = to / YARD_RADIUS_M;
        let flight = away - outward * outward.length() + Vec3::Y.cross(outward);
        walker(&mut world, runner).steer(flight.normalize_or_zero() * FLEEING_M_S);

        let target = world.figure(runner)?.position(chest);
        let has_touched = world.figure(chaser)?.position(hand).distance(target) < TOUCHING_M;
        let chaser = walker(&mut world, chaser);
        chaser.steer(if is_counting { Vec3::ZERO } else { away * CHASING_M_S });
        if !is_counting && from.distance(to) < REACHING_M && chaser.playing().is_none() {
            let mut reach = Play::default();
            (reach.mask, reach.target) = (Some(Mask::UpperBody), Some(target));
            chaser.play_with("interact", reach)?;
        }
        chaser.aim_at(target);
        if has_touched && !is_counting {
            (it, caught_at) = (1 - it, now);
            println!("{now:4.1} s: player {it} is caught");
        }

        world.step();
        for (&player, poses) in players.iter().zip(&mut poses) {
            let mut pose = Pose::default();
            world.figure(player)?.pose_into(Placement::IDENTITY, &mut pose);
            poses.push(pose);
        }
    }
    for (player, poses) in poses.iter().enumerate() {
        model.add_clip(model.record(&format!("player {player}"), poses, 30.0)?)?;
    }
    let path = std::env::args().nth(1).unwrap_or("tag.glb".into());
    formats::save(&model, &path)?;
    println!("wrote {path}");
    Ok(())
}
