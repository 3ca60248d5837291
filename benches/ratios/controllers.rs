//! What reacting and walking cost beside a limp figure, and how fast they bake.

use sinew::bake::{MoveSet, Reaction};
use sinew::control::{Outcome, Pace, Reactor, Walker};
use sinew::glam::Vec3;
use sinew::ragdoll::{RagdollWorld, Spawn};
use sinew::verlet::Solid;
use sinew::{Progress, Result, formats, probe};

use crate::bodies::character;
use crate::measure::{allocations, best, race, row, time, verdict};

/// Five seconds: a fall and the whole of getting up.
const STEPS: usize = 300;
/// The most limp steps that a controlled one may cost.
const MAX_COST: f64 = 2.0;
/// The least seconds of a reaction, and of a move set, that are baked in a second.
const MIN_SPEEDS: [f64; 2] = [10.0, 5.0];
/// In m/s.
const PUSH: Vec3 = Vec3::new(0.0, 0.0, -3.0);

fn run(world: &mut RagdollWorld) {
    (0..STEPS).for_each(|_| _ = (probe::keep_awake(world), world.step()));
}

pub fn steps() -> Result<()> {
    let (model, mut stage) = (formats::mannequin(), RagdollWorld::new());
    let (asset, stance) = (model.ragdoll_asset()?, model.relaxed_stance()?);
    stage.add_collider(Solid::floor(0.0));
    let strike = |world: &mut RagdollWorld, outcome: Option<Outcome>| {
        let (figure, chest) = (world.spawn(&asset, &Spawn::new(&stance))?, asset.plan().chest());
        if let Some(outcome) = outcome {
            world.set_controller(figure, Reactor::new(world, figure, outcome, 0)?)?;
        }
        world.push(figure, chest, world.figure(figure)?.position(chest), PUSH * asset.mass()).map(|()| figure)
    };
    let walk = |world: &mut RagdollWorld| {
        let mut walker = Walker::new(&asset, world.surroundings(), Vec3::ZERO, Vec3::Z);
        walker.steer(Vec3::Z * walker.usual_speed(Pace::Walk));
        let figure = world.spawn(&asset, &Spawn::new(&walker.pose()).at(walker.placement()))?;
        world.set_controller(figure, walker).map(|()| figure)
    };
    let mut limp = stage.clone();
    strike(&mut limp, None)?;
    for (name, outcome) in [("knockdown", Some(Outcome::Knockdown)), ("death", Some(Outcome::Death)), ("walk", None)] {
        let start = |world: &mut RagdollWorld| if outcome.is_some() { strike(world, outcome) } else { walk(world) };
        // One figure warms the world, and the same again is counted from its second step.
        let mut world = stage.clone();
        let first = start(&mut world)?;
        run(&mut world);
        world.despawn(first).and(start(&mut world))?;
        world.step();
        let [ours, theirs] = race(|| run(&mut world.clone()), || run(&mut limp.clone())).map(|all| all / STEPS as f64);
        let count = allocations(|| run(&mut world));
        let ratio =
            format!("{:.2}×, {count} allocations, {}", ours / theirs, verdict(ours <= MAX_COST * theirs && count == 0));
        row(&format!("A step of a {name}"), &time(ours), &format!("a limp one, {}", time(theirs)), &ratio, "");
    }
    Ok(())
}

pub fn bakes() -> Result<()> {
    let (model, mut reaction, progress) = (character(100, 1)?, Reaction::default(), Progress::default());
    (reaction.outcome, reaction.push) = (Outcome::Knockdown, PUSH);
    let knockdown = || model.react("knockdown", None, &reaction).map(|clip| vec![clip]);
    let move_set = || model.move_set(&MoveSet::default(), &progress);
    let jobs: [(&str, &dyn Fn() -> Result<Vec<_>>); 2] = [("a knockdown", &knockdown), ("a move set", &move_set)];
    for ((name, job), least) in jobs.into_iter().zip(MIN_SPEEDS) {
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
