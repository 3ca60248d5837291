//! Moves and gaits, judged by what physics and the ground demand of them.

use std::sync::Arc;

use glam::Vec3;

use super::*;
use crate::body::Clearance;
use crate::math::EARTH_GRAVITY;
use crate::ragdoll::samples::{dog, mannequin};
use crate::ragdoll::{FigureId, RagdollAsset, RagdollWorld, Spawn};
use crate::verlet::Solid;

/// A walker on a level floor.
struct Actor {
    world: RagdollWorld,
    figure: FigureId,
    asset: Arc<RagdollAsset>,
}

impl Actor {
    fn with(asset: Arc<RagdollAsset>, library: &MoveLibrary) -> Self {
        let (mut world, moves) =
            (RagdollWorld::new(), Repertoire::new(&asset, library, MoveSettings::default()).unwrap());
        world.add_collider(Solid::floor(0.0));
        let walker = Walker::with_moves(&moves, world.surroundings(), Vec3::ZERO, Vec3::Z).unwrap();
        let figure = world.spawn(&asset, &Spawn::new(&walker.pose()).at(walker.placement())).unwrap();
        world.set_controller(figure, walker).unwrap();
        Self { world, figure, asset }
    }

    fn new(asset: Arc<RagdollAsset>) -> Self {
        Self::with(asset, &MoveLibrary::default())
    }

    fn walker(&mut self) -> &mut Walker {
        self.world.controller_mut(self.figure).unwrap()
    }

    fn position(&self, joint: &str) -> Vec3 {
        self.world.figure(self.figure).unwrap().position(self.asset.skeleton().find(joint).unwrap())
    }

    /// What `look` sees after each step.
    fn watch<T>(&mut self, seconds: f32, mut look: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let step = |_| {
            self.world.step();
            look(self)
        };
        (0..(seconds / STEP) as usize).map(step).collect()
    }

    fn has_event(&self, name: &str) -> bool {
        self.world.events().any(|(_, event)| &*event.name == name)
    }
}

#[test]
fn a_walker_goes_at_the_speed_that_it_is_asked_for() {
    for (asset, speed) in [(mannequin(), 1.3), (mannequin(), 4.0), (dog(), 0.7), (dog(), 3.0)] {
        let mut actor = Actor::new(asset);
        actor.walker().steer(Vec3::Z * speed);
        let path = actor.watch(8.0, |actor| actor.position("hips").z);
        let measured = (path[path.len() - 1] - path[path.len() - 241]) / 4.0;
        assert!((measured / speed - 1.0).abs() < 0.03, "{measured} m/s is not {speed}");
    }
}

#[test]
fn toes_that_are_on_the_ground_do_not_slide() {
    let mut actor = Actor::new(mannequin());
    let standing = actor.position("leftToes").y;
    actor.walker().steer(Vec3::Z * 1.3);
    let toes = actor.watch(6.0, |actor| actor.position("leftToes"));
    let planted: Vec<_> = toes.windows(2).filter(|pair| pair.iter().all(|toes| toes.y < standing + 1e-3)).collect();
    let slide: f32 = planted.iter().map(|pair| pair[0].distance(pair[1])).sum();
    assert!(planted.len() > 100 && slide < 0.01 * toes[toes.len() - 1].z, "{slide} m in {} steps", planted.len());
}

#[test]
fn a_person_walks_at_a_persons_cadence() {
    let mut actor = Actor::new(mannequin());
    actor.walker().steer(Vec3::Z * 1.3);
    actor.watch(2.0, |_| ());
    let footsteps = actor.watch(10.0, |actor| actor.has_event("footstep")).into_iter().filter(|&is| is).count();
    // Adults take 100 to 120 steps a minute at this speed.
    assert!((100..=120).contains(&(6 * footsteps)), "{footsteps} in 10 s");
}

#[test]
fn a_jump_falls_with_gravity() {
    let mut actor = Actor::new(mannequin());
    actor.walker().jump();
    let heights = actor.watch(2.0, |actor| actor.world.figure(actor.figure).unwrap().centre_of_mass().y);
    let (apex, span) = ((0..heights.len()).max_by(|&a, &b| heights[a].total_cmp(&heights[b])).unwrap(), 9);
    let fall = (2.0 * heights[apex] - heights[apex - span] - heights[apex + span]) / (span as f32 * STEP).powi(2);
    assert!(heights[apex] > heights[0] + 0.3 && (fall / EARTH_GRAVITY - 1.0).abs() < 0.2, "{fall} m/s²");
}

#[test]
fn every_move_keeps_out_of_the_ground_and_has_no_pop() {
    for asset in [mannequin(), dog()] {
        let moves = Repertoire::new(&asset, &MoveLibrary::default(), MoveSettings::default()).unwrap();
        let names = moves.set("all").unwrap();
        assert!(names.len() >= 24);
        for name in names {
            let (mut actor, rig) = (Actor::new(asset.clone()), &*asset.rig);
            actor.walker().play(&name).unwrap();
            let seen = actor.watch(moves.get(&name, false).unwrap().seconds(), |actor| {
                let depth = Clearance { rig, ground: |_| 0.0 }.depth(&actor.walker().animator.poser.posture);
                (depth, actor.position("hips"))
            });
            let deepest = seen.iter().map(|step| step.0).fold(0.0, f32::max);
            // Some moves start on the floor, and the first 20 steps blend to there.
            let fastest = seen.windows(2).skip(20).map(|pair| pair[0].1.distance(pair[1].1) / STEP).fold(0.0, f32::max);
            assert!(deepest < 0.03 * asset.size() && fastest < 9.0, "{name}: {deepest} m deep, {fastest} m/s");
        }
    }
}

#[test]
fn an_attack_while_running_leaves_the_legs_running_and_reports_its_strike() {
    let run = |attacks: bool| {
        let mut actor = Actor::new(mannequin());
        actor.walker().steer(Vec3::Z * 3.5);
        actor.watch(2.0, |_| ());
        if attacks {
            actor.walker().play("attack").unwrap();
        }
        actor.watch(1.0, |actor| (actor.position("leftFoot"), actor.has_event("strike")))
    };
    let (plain, attacking) = (run(false), run(true));
    assert!(plain.iter().zip(&attacking).all(|(a, b)| a.0.distance(b.0) < 0.01));
    assert_eq!([plain, attacking].map(|steps| steps.iter().filter(|step| step.1).count()), [0, 1]);
}

#[test]
fn a_hand_reaches_its_target() {
    for target in [Vec3::new(-0.4, 1.6, 0.5), Vec3::new(0.2, 1.1, 0.55)] {
        let mut actor = Actor::new(mannequin());
        actor.walker().play_with("interact", Play { target: Some(target), ..Play::default() }).unwrap();
        let gaps = actor.watch(1.5, |actor| actor.position("rightHand").distance(target));
        let nearest = gaps.into_iter().fold(f32::MAX, f32::min);
        // The wrist stops a hand's length short.
        assert!(nearest < 0.2, "{nearest} m from {target}");
    }
}

#[test]
fn a_move_file_of_version_1_plays_on_a_person_and_on_a_dog() {
    let mut library = MoveLibrary::default();
    library.add("bow.move.toml", include_str!("../../../../tests/samples/v1.move.toml")).unwrap();
    for asset in [mannequin(), dog()] {
        let mut actor = Actor::with(asset, &library);
        let standing = actor.position("head").y;
        actor.walker().play("bow").unwrap();
        let heads = actor.watch(2.2, |actor| (actor.position("head").y / standing, actor.has_event("lowest")));
        let lowest = heads.iter().find(|head| head.1).unwrap().0;
        assert!(lowest < 0.93 && (heads[heads.len() - 1].0 - 1.0).abs() < 0.03, "{lowest}");
    }
}

#[test]
fn a_fault_in_a_move_file_names_its_line_and_cause() {
    let start = "version = 1\n[[variant]]\nseconds = 1\n[[variant.key]]\n";
    for (rest, said) in [
        ("time = 0\nhed = { pitch = 1 }", ["line 6", "head"]),
        ("time = 0\nhead = { pich = 1 }", ["line 6", "pitch"]),
        ("time = 0\nhead = { pitch = nan }", ["line 6", "pitch"]),
        ("time = 2", ["line 4", "after the end"]),
        ("time = ", ["line 5", ""]),
    ] {
        let error = MoveLibrary::default().add("a.move.toml", &format!("{start}{rest}")).unwrap_err().to_string();
        assert!(said.iter().all(|words| error.contains(words)), "{error}");
    }
    let later = MoveLibrary::default().add("a.move.toml", "version = 2").unwrap_err();
    assert_eq!(later.kind(), crate::ErrorKind::Unsupported);
}

#[test]
fn a_move_that_leans_on_itself_or_needs_another_body_is_refused() {
    let mut library = MoveLibrary::default();
    library.add("a.move.toml", "version = 1\n[[variant]]\nlike = \"a\"").unwrap();
    library.add("b.move.toml", "version = 1\n[[variant]]\nseconds = 1\nfrom = \"b\"").unwrap();
    let mut actor = Actor::with(dog(), &library);
    for (name, said) in [("a", "itself"), ("b", "itself"), ("fly", "wings")] {
        let error = actor.walker().play(name).unwrap_err().to_string();
        assert!(error.contains(said), "{error}");
    }
}

#[test]
fn a_curve_passes_through_its_keys_and_never_overshoots_them() {
    let keys = [(0.0, 0.0), (0.1, 10.0), (1.0, 11.0), (1.2, -5.0)];
    let curve = Curve::through(keys.into_iter().map(|(time, value)| (time, [value; _])));
    assert!(keys.iter().all(|&(time, value)| (curve.sample(time)[0] - value).abs() < 1e-5));
    assert!((0..=120).all(|at| (-5.0..=11.0).contains(&curve.sample(at as f32 / 100.0)[0])));
}

#[test]
fn a_critical_spring_arrives_without_overshoot_and_a_loose_one_swings_at_its_rate() {
    let path = |damping: f32| {
        let mut spring = spring::Spring::<f32>::default();
        (0..240).map(|_| spring.follow(1.0, spring::Response { rate: 6.0, damping }, 1.0)).collect::<Vec<_>>()
    };
    assert!(path(1.0).iter().all(|&value| value <= 1.0) && path(1.0)[239] > 0.999);
    let peak = path(0.1).windows(2).position(|pair| pair[1] < pair[0]).unwrap();
    assert!(((peak + 1) as f32 * STEP * 6.0 / std::f32::consts::PI - 1.0).abs() < 0.05, "{peak}");
}

#[test]
fn a_move_in_a_jump_leaves_the_jump_whole() {
    for steps in [3, 25] {
        let mut actor = Actor::new(mannequin());
        actor.walker().jump();
        actor.watch(steps as f32 * STEP, |_| ());
        ["attack", "combat-idle"].into_iter().for_each(|name| actor.walker().play(name).unwrap());
        let highest = actor.watch(3.0, |actor| actor.position("hips").y).into_iter().fold(0.0, f32::max);
        assert!(highest > 1.2 && actor.walker().state() == State::Standing, "{highest}");
    }
}

#[test]
fn a_walker_stops_at_the_edge_of_the_world() {
    let (mut actor, mut world) = (Actor::new(mannequin()), RagdollWorld::new());
    world.add_collider(Solid::block(Vec3::NEG_Y, Vec3::new(6.0, 2.0, 6.0)));
    actor.walker().steer(Vec3::Z * 1.3);
    (0..400).for_each(|_| actor.walker().rehearse(world.surroundings()));
    assert!((2.0..3.0).contains(&actor.walker().position().z));
}

#[test]
fn a_controller_is_refused_a_figure_of_another_model() {
    let (mut person, mut dog) = (Actor::new(mannequin()), Actor::new(dog()));
    assert!(person.world.set_controller(person.figure, dog.walker().clone()).is_err());
}

#[test]
fn a_dog_eats_with_its_neck_and_stays_on_its_forelegs() {
    let mut actor = Actor::new(dog());
    let [chest, head] = ["chest", "head"].map(|joint| actor.position(joint).y);
    actor.walker().play("eat").unwrap();
    let seen = actor.watch(3.0, |actor| (actor.position("chest").y / chest, actor.position("head").y / head));
    assert!(seen.iter().all(|step| step.0 > 0.85) && seen.iter().any(|step| step.1 < 0.7), "{seen:?}");
}

/// Where each joint is shown, in the world.
fn shown_joints(actor: &Actor) -> Vec<Vec3> {
    let (mut pose, placement) = (crate::skeleton::Pose::default(), actor.world.placement(actor.figure).unwrap());
    actor.world.pose_into(actor.figure, &mut pose).unwrap();
    let (skeleton, metre) = (actor.asset.skeleton(), actor.asset.units_per_metre());
    let model = skeleton.model_pose(&pose);
    skeleton.joints().map(|joint| placement.to_world(model.position(joint) / metre)).collect()
}

fn furthest(from: &[Vec3], to: &[Vec3]) -> f32 {
    from.iter().zip(to).map(|(from, to)| from.distance(*to)).fold(0.0, f32::max)
}

/// A walker at a distance from the focus, if there is one, which has gone at `speed` for a second and so many steps.
fn seen_from(distance: Option<f32>, speed: f32, steps: usize) -> Actor {
    let mut actor = Actor::new(mannequin());
    actor.world.set_focus(distance.map(|distance| Vec3::X * distance)).unwrap();
    actor.walker().steer(Vec3::Z * speed);
    (0..60 + steps).for_each(|_| actor.world.step());
    actor
}

#[test]
fn a_figure_far_away_or_at_ease_keeps_to_the_way_of_one_that_is_posed_in_every_step() {
    for (distance, speed, tolerance) in [(1.0, 1.3, 0.0), (1.0, 0.0, 0.003), (10.0, 1.3, 0.02), (100.0, 1.3, 0.08)] {
        let look = |actor: &mut Actor| (shown_joints(actor), actor.has_event("footstep"));
        let [exact, cheap] = [None, Some(distance)].map(|distance| seen_from(distance, speed, 0).watch(4.0, look));
        let error = exact.iter().zip(&cheap).map(|(a, b)| furthest(&a.0, &b.0)).fold(0.0, f32::max);
        assert!(error <= tolerance && (error > 0.0) == (tolerance > 0.0), "{error} m, at {distance} m and {speed} m/s");
        let [all, heard] = [exact, cheap].map(|steps| steps.iter().filter(|step| step.1).count());
        assert!(all.abs_diff(heard) <= 1, "{heard} footsteps of {all}");
    }
}

#[test]
fn a_gliding_figure_that_is_hit_or_goes_limp_does_not_pop() {
    for (speed, is_limp) in [(0.0, false), (0.0, true), (1.3, false), (1.3, true)] {
        for steps in 0..6 {
            let [exact, cheap] = [None, Some(100.0)].map(|distance| {
                let mut actor = seen_from(distance, speed, steps);
                let (mut shown, chest) = (vec![shown_joints(&actor)], actor.asset.plan().chest());
                let (position, impulse) = (actor.position("chest"), Vec3::X * 3.0 * actor.asset.mass());
                match is_limp {
                    true => actor.world.go_limp(actor.figure).unwrap(),
                    false => actor.world.push(actor.figure, chest, position, impulse).unwrap(),
                }
                shown.extend(actor.watch(0.15, |actor| shown_joints(actor)));
                actor.watch(1.5, |_| ());
                assert!(actor.position("head").y < 0.6, "it has not fallen");
                shown.windows(2).map(|pair| furthest(&pair[0], &pair[1])).fold(0.0, f32::max)
            });
            assert!(
                cheap < 1.25 * exact + 0.01,
                "{cheap} m in a step beside {exact}: {speed} m/s, limp {is_limp}, step {steps}"
            );
        }
    }
}
