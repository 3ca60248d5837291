//! What reacting and walking cost beside a limp figure, and how fast they bake.

use sinew::bake::MoveSet;
use sinew::control::{MoveLibrary, Outcome, Pace, Reactor, Walker};
use sinew::glam::Vec3;
use sinew::ragdoll::{RagdollWorld, Spawn};
use sinew::verlet::Solid;
use sinew::{Progress, Result, formats, probe};

use crate::bodies::character;
use crate::measure::{allocations, best, on_threads, race, row, time, verdict};

/// Five seconds: a fall and the whole of getting up.
const STEPS: usize = 300;
/// The most limp steps that one of a reaction may cost, and one of a move.
const MAX_REACTION_COST: f64 = 2.0;
const MAX_MOVE_COST: f64 = 0.5;
/// The least seconds of a reaction, and of the whole catalogue, that are baked in a second.
const MIN_REACTION_SPEED: f64 = 10.0;
const MIN_CATALOGUE_SPEED: f64 = 50.0;
/// In m/s.
const PUSH: Vec3 = Vec3::new(0.0, 0.0, -3.0);

fn run(world: &mut RagdollWorld) {
    (0..STEPS).for_each(|_| _ = (world.wake_all(), world.step()));
}

pub fn steps() -> Result<()> {
    let (model, mut stage) = (formats::mannequin(), RagdollWorld::new());
    let asset = model.ragdoll_asset()?;
    stage.add_collider(Solid::floor(0.0));
    let stance = Walker::new(&asset, stage.surroundings(), Vec3::ZERO, Vec3::Z).pose();
    let strike = |world: &mut RagdollWorld, outcome: Option<Outcome>| {
        let (figure, chest) = (world.spawn(&asset, &Spawn::new(&stance))?, asset.plan().chest());
        if let Some(outcome) = outcome {
            world.set_controller(figure, Reactor::new(world, figure, outcome, 0)?)?;
        }
        world.push(figure, chest, world.figure(figure)?.position(chest), PUSH * asset.mass()).map(|()| figure)
    };
    let play = |world: &mut RagdollWorld, name: &str| {
        let mut walker = Walker::new(&asset, world.surroundings(), Vec3::ZERO, Vec3::Z);
        walker.play(name)?;
        if name == "walk" {
            walker.steer(Vec3::Z * walker.usual_speed(Pace::Walk));
        }
        let figure = world.spawn(&asset, &Spawn::new(&walker.pose()).at(walker.placement()))?;
        world.set_controller(figure, walker).map(|()| figure)
    };
    let mut limp = stage.clone();
    strike(&mut limp, None)?;
    for (name, outcome) in
        [("knockdown", Some(Outcome::Knockdown)), ("death", Some(Outcome::Death)), ("walk", None), ("dance", None)]
    {
        let start =
            |world: &mut RagdollWorld| if outcome.is_some() { strike(world, outcome) } else { play(world, name) };
        let most = if outcome.is_some() { MAX_REACTION_COST } else { MAX_MOVE_COST };
        // One figure warms the world, and the same again is counted from its second step.
        let mut world = stage.clone();
        let first = start(&mut world)?;
        run(&mut world);
        world.despawn(first).and(start(&mut world))?;
        world.step();
        let [ours, theirs] = race(|| run(&mut world.clone()), || run(&mut limp.clone())).map(|all| all / STEPS as f64);
        let count = allocations(|| run(&mut world));
        let ratio =
            format!("{:.2}×, {count} allocations, {}", ours / theirs, verdict(ours <= most * theirs && count == 0));
        row(&format!("A step of a {name}"), &time(ours), &format!("a limp one, {}", time(theirs)), &ratio, "");
    }
    Ok(())
}

pub fn bakes() -> Result<()> {
    let (model, mut set) = (character(100, 1)?, MoveSet::default());
    set.set = "all".into();
    let knockdown = || probe::knockdown(&model, PUSH).map(|clip| vec![clip]);
    let catalogue = || on_threads(1, || model.move_set(&set, &MoveLibrary::default(), &Progress::default()));
    type Job<'a> = &'a dyn Fn() -> Result<Vec<sinew::clip::Clip>>;
    let jobs: [(&str, Job, f64); 2] = [
        ("a knockdown", &knockdown, MIN_REACTION_SPEED),
        ("every move, on one thread,", &catalogue, MIN_CATALOGUE_SPEED),
    ];
    for (name, job, least) in jobs {
        let (seconds, ours) = (job()?.iter().map(|clip| f64::from(clip.seconds())).sum::<f64>(), best(5, job));
        let ratio = format!("{:.0}× as fast, {}", seconds / ours, verdict(seconds / ours >= least));
        row(
            &format!("Baking {name} on 100 joints"),
            &time(ours),
            &format!("playing it, {}", time(seconds)),
            &ratio,
            "",
        );
    }
    Ok(())
}
