//! What a game pays for ragdolls at run time, and cloth.

use std::sync::Arc;

use sinew::glam::Vec3;
use sinew::ragdoll::{FigureId, Placement, RagdollAsset, RagdollWorld, Spawn};
use sinew::verlet::{Solid, Web};
use sinew::{Result, formats};

use crate::measure::{allocations, best, on_threads, once, race, row, time, verdict};

/// Three seconds: the fall, the landing and lying there.
const STEPS: usize = 180;
/// The most that loading runtime data may take, as a share of building it.
const MAX_LOADING: f64 = 0.1;

/// `count` figures, 4 m apart and 1 m up.
fn crowd(asset: &Arc<RagdollAsset>, count: usize) -> Result<(RagdollWorld, Vec<FigureId>)> {
    let mut world = RagdollWorld::new();
    world.add_collider(Solid::floor(0.0));
    let spawn = |at: usize| {
        let placement = Placement::at(Vec3::new(4.0 * (at % 32) as f32, 1.0, 4.0 * (at / 32) as f32));
        world.spawn(asset, &Spawn::new(asset.skeleton().rest()).at(placement).moving(Vec3::Z).toppling(at as u64))
    };
    let figures = (0..count).map(spawn).collect::<Result<_>>()?;
    Ok((world, figures))
}

/// Seconds a step, with sleep off.
fn step_time(world: &RagdollWorld, rounds: usize) -> f64 {
    let round = |_| {
        let mut world = world.clone();
        once(|| (0..STEPS).for_each(|_| _ = (world.wake_all(), world.step())))
    };
    (0..rounds).map(round).fold(f64::MAX, f64::min) / STEPS as f64
}

pub fn runtime() -> Result<()> {
    let asset = formats::mannequin().ragdoll_asset()?;
    let (model, bytes) = (formats::mannequin(), asset.to_bytes());
    let [loading, building] = race(|| RagdollAsset::from_bytes(&bytes), || model.ragdoll_asset());
    let ratio = format!("{:.3}×, {}", loading / building, verdict(loading < MAX_LOADING * building));
    row(
        "Loading the mannequin's runtime data",
        &time(loading),
        &format!("building it, {}", time(building)),
        &ratio,
        "",
    );

    let ((mut world, figures), mut pose) = (crowd(&asset, 1)?, asset.skeleton().rest().clone());
    let (step, tenfold) = (step_time(&world, 20), step_time(&crowd(&asset, 10)?.0, 5));
    let spawn = Spawn::new(&pose).after(&pose, RagdollWorld::STEP).toppling(0);
    let mut scratch = world.clone();
    let spawning = best(2000, || scratch.spawn(&asset, &spawn).and_then(|figure| scratch.despawn(figure)));
    row("A step of the mannequin", &time(step), "", "", &time(tenfold));
    row(
        "Spawning it",
        &time(spawning),
        "that step",
        &format!("{:.2}×, {}", spawning / step, verdict(spawning < step)),
        "",
    );

    // One fall warms the world, and the same again is counted.
    let mut fall = |world: &mut RagdollWorld, figure| {
        (0..STEPS).try_for_each(|_| (world.advance(RagdollWorld::STEP), world.pose_into(figure, &mut pose)).1)
    };
    fall(&mut world, figures[0]).and(world.despawn(figures[0]))?;
    let again = world
        .spawn(&asset, &Spawn::new(asset.skeleton().rest()).at(Placement::at(Vec3::Y)).moving(Vec3::Z).toppling(0))?;
    let count = allocations(|| fall(&mut world, again));
    let posing = best(2000, || world.pose_into(again, &mut pose));
    row(
        "`pose_into`",
        &time(posing),
        &format!("{count} allocations in {STEPS} steps and poses"),
        verdict(count == 0),
        "",
    );

    let mut many = crowd(&asset, 100)?.0;
    many.set_parallel(true);
    let [one, two] = [1, 2].map(|threads| on_threads(threads, || step_time(&many, 3)));
    row(
        "100 mannequins, two threads",
        &time(two),
        &format!("one thread, {}", time(one)),
        &format!("{:.2}× as fast", one / two),
        "",
    );
    Ok(())
}

pub fn cloth() -> Result<()> {
    let step = |side: usize| {
        let mut web = Web::default();
        let cloth = web.add_cloth(side, side, 1.0, |at| Vec3::new(2.0 * at.x, -2.0 * at.y, 0.0));
        cloth[..side].iter().for_each(|&point| web.pin(point));
        web.wind = Vec3::Z;
        best(20, || web.step())
    };
    let (ours, tenfold) = (step(100), step(316));
    row(
        "A 100×100 curtain in a wind, a step",
        &time(ours),
        "the 1/60 s that it stands for",
        &format!("{:.2} of it", ours * 60.0),
        &time(tenfold),
    );
    Ok(())
}
