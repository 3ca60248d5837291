//! A thousand mannequins that walk, of which one in twenty falls.

use sinew::control::{MoveLibrary, MoveSettings, Pace, Repertoire, Walker};
use sinew::glam::{Vec3, vec3};
use sinew::ragdoll::{RagdollWorld, Spawn};
use sinew::verlet::Solid;
use sinew::{Result, formats};

use super::ROUNDS;
use super::scene::STEPS;
use crate::measure::{once, row, time, verdict};

const FIGURES: usize = 1000;
const FALLING: usize = 50;
/// They stand in rows of so many, so many metres apart.
const ROW: usize = 32;
const SPACING: f32 = 3.0;
/// The speed that fells one, in m/s.
const PUSH: Vec3 = vec3(2.0, 0.0, 0.0);

/// Seconds for a step and every pose. The camera is in the middle of the crowd, where the most figures are near it.
fn frame_time(has_focus: bool, pace: Option<Pace>) -> Result<f64> {
    let (asset, mut world) = (formats::mannequin().ragdoll_asset()?, RagdollWorld::new());
    let moves = Repertoire::new(&asset, &MoveLibrary::default(), MoveSettings::default())?;
    world.add_collider(Solid::floor(0.0));
    world.set_focus(has_focus.then_some(vec3(1.0, 0.0, 1.0) * SPACING * ROW as f32 / 2.0))?;
    for at in 0..FIGURES {
        let position = vec3((at % ROW) as f32, 0.0, (at / ROW) as f32) * SPACING;
        let mut walker = Walker::with_moves(&moves, world.surroundings(), position, Vec3::Z)?;
        walker.steer(Vec3::Z * pace.map_or(0.0, |pace| walker.usual_speed(pace)));
        let figure = world.spawn(&asset, &Spawn::new(&walker.pose()).at(walker.placement()))?;
        world.set_controller(figure, walker)?;
    }
    (0..STEPS / 6).for_each(|_| world.step());
    let (figures, chest): (Vec<_>, _) = (world.figures().collect(), asset.plan().chest());
    for &figure in figures.iter().step_by(FIGURES / FALLING).filter(|_| pace.is_some()) {
        world.go_limp(figure)?;
        world.push(figure, chest, world.figure(figure)?.position(chest), PUSH * asset.mass())?;
    }
    let mut pose = asset.skeleton().rest().clone();
    let round = |_| {
        let mut world = world.clone();
        let mut frame = || {
            world.wake_all();
            world.advance(RagdollWorld::STEP);
            figures.iter().for_each(|&figure| world.pose_into(figure, &mut pose).expect("it is in the world"));
        };
        once(|| (0..STEPS).for_each(|_| frame())) / STEPS as f64
    };
    Ok((0..ROUNDS).map(round).fold(f64::MAX, f64::min))
}

/// `peer` is the name and the time of a step of a hundred ragdolls.
pub fn beside(peer: Option<(String, f64)>) -> Result<()> {
    let (ours, (name, theirs)) = (frame_time(true, Some(Pace::Walk))?, peer.unwrap_or(("no peer".into(), f64::NAN)));
    let ratio = format!("{:.2} of its time, of 1: {}", ours / theirs, verdict(ours <= theirs));
    row("**1,000 that walk, of which 50 fall, with their poses**", &time(ours), &format!("100 of {name}"), &ratio, "");
    row("The same with no focus", &time(frame_time(false, Some(Pace::Walk))?), "", "", "");
    row("1,000 at ease, with a focus", &time(frame_time(true, None)?), "", "", "");
    Ok(())
}
