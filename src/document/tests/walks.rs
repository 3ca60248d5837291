use glam::{Quat, Vec3};

use super::{Lone, furthest_apart, vertices};
use crate::bake::Walk;
use crate::control::{State, Style, Walker};
use crate::document::Document;
use crate::formats::mannequin;
use crate::ragdoll::Spawn;
use crate::settings::{Obstacle, ObstacleKind};

fn standing(model: &Document) -> Lone {
    let (asset, walker) = (model.ragdoll_asset().unwrap(), model.walker(Style::Plain).unwrap());
    let mut world = model.world(&asset).unwrap();
    let id = world.spawn(&asset, &Spawn::new(&walker.pose()).at(walker.placement())).unwrap();
    world.set_controller(id, walker).unwrap();
    Lone { world, id }
}

fn walker(figure: &mut Lone) -> &mut Walker {
    figure.world.controller_mut(figure.id).unwrap()
}

/// Runs for `seconds`, in which it must not fall, and returns the states that it went through.
fn stay_up(figure: &mut Lone, seconds: f32) -> Vec<State> {
    let step = |step| {
        figure.world.step();
        let walker = walker(figure);
        assert_ne!(walker.state(), State::Limp, "it fell after {step} steps, at {}", walker.position());
        walker.state()
    };
    let mut states: Vec<_> = (0..(60.0 * seconds) as usize).map(step).collect();
    states.dedup();
    states
}

fn place_of(model: &Document, figure: &Lone, joint: &str) -> Vec3 {
    model.skeleton.model_pose(&figure.pose()).position(model.skeleton.find(joint).unwrap())
}

fn shove(model: &Document, figure: &mut Lone, newton_seconds: Vec3) {
    let (chest, place) = (model.skeleton.find("chest").unwrap(), place_of(model, figure, "chest"));
    figure.world.push(figure.id, chest, place, newton_seconds).unwrap();
}

#[test]
fn it_stands_for_a_minute_without_drifting_or_shaking() {
    let model = mannequin();
    let mut figure = standing(&model);
    stay_up(&mut figure, 1.0);
    let start = vertices(&model, &figure.pose());
    assert_eq!(stay_up(&mut figure, 60.0), [State::Standing]);
    let end = vertices(&model, &figure.pose());
    figure.world.step();
    // It breathes and shifts its weight, over feet that stay where they are.
    let soles = |points: &[Vec3]| {
        points.iter().zip(&start).filter(|pair| pair.1.y < 0.02).map(|pair| *pair.0).collect::<Vec<_>>()
    };
    let [feet, body, shake] = [
        furthest_apart(&soles(&start), &soles(&end)),
        furthest_apart(&start, &end),
        furthest_apart(&end, &vertices(&model, &figure.pose())),
    ];
    assert!(feet < 0.01 && body < 0.1 && shake < 2e-3, "{feet}, {body}, {shake}");
}

#[test]
fn it_walks_a_hundred_metres_with_turns_and_stops_in_the_stance_that_it_began_in() {
    let (model, mut random) = (mannequin(), fastrand::Rng::with_seed(3));
    let (mut figure, mut covered) = (standing(&model), 0.0);
    let width = |figure: &Lone| place_of(&model, figure, "leftFoot").distance(place_of(&model, figure, "rightFoot"));
    let at_first = width(&figure);
    while covered < 100.0 {
        let from = walker(&mut figure).position();
        walker(&mut figure).steer(Quat::from_rotation_y(6.3 * random.f32()) * Vec3::Z * (0.6 + 1.3 * random.f32()));
        stay_up(&mut figure, 5.0);
        covered += from.distance(walker(&mut figure).position());
    }
    walker(&mut figure).steer(Vec3::ZERO);
    assert_eq!(stay_up(&mut figure, 3.0).last(), Some(&State::Standing));
    assert!((width(&figure) - at_first).abs() < 0.07, "{} m apart, and {at_first} m at first", width(&figure));
    assert!(place_of(&model, &figure, "head").y > 1.56);
}

#[test]
fn it_climbs_stairs_and_a_slope_and_comes_down_again() {
    let mut stairs = mannequin();
    stairs.physics.world.obstacles.push(Obstacle::new(
        ObstacleKind::Stairs,
        Vec3::NEG_Z * 3.0,
        Vec3::new(2.0, 1.44, 3.0),
    ));
    let mut slope = mannequin();
    slope.physics.world.slope = 20.0;
    for (model, speed) in [(&stairs, 0.8), (&stairs, 1.1), (&stairs, 1.5), (&slope, 1.2)] {
        let mut figure = standing(model);
        for (goal, height) in [(-4.1, 1.44), (0.0, 0.0)] {
            walker(&mut figure).go_to(Vec3::Z * goal, speed);
            stay_up(&mut figure, 11.0);
            let hips = place_of(model, &figure, "hips");
            assert!(
                (hips.z - goal).abs() < 0.3 && (hips.y - 0.96 - height).abs() < 0.15,
                "at {speed} m/s it ends at {hips}"
            );
        }
    }
}

#[test]
fn it_stops_at_a_wall() {
    let mut model = mannequin();
    model.physics.world.obstacles.push(Obstacle::new(ObstacleKind::Box, Vec3::Z * 3.0, Vec3::new(4.0, 2.0, 1.0)));
    let mut figure = standing(&model);
    walker(&mut figure).steer(Vec3::Z * 1.4);
    assert_eq!(stay_up(&mut figure, 6.0).last(), Some(&State::Standing));
    assert!((1.5..2.4).contains(&walker(&mut figure).position().z));
}

#[test]
fn it_stays_up_after_a_shove_from_any_side() {
    let model = mannequin();
    for (eighth, impulse) in (0..8).flat_map(|eighth| [(eighth, 30.0), (eighth, 75.0)]) {
        let (mut figure, way) =
            (standing(&model), Quat::from_rotation_y(eighth as f32 * std::f32::consts::FRAC_PI_4) * Vec3::Z);
        stay_up(&mut figure, 0.5);
        let start = place_of(&model, &figure, "hips");
        shove(&model, &mut figure, way * impulse);
        stay_up(&mut figure, 0.25);
        assert!((place_of(&model, &figure, "hips") - start).dot(way) > 0.03, "it gives way");
        assert_eq!(stay_up(&mut figure, 3.0).last(), Some(&State::Standing));
    }
}

#[test]
fn a_heavy_weight_knocks_it_down_and_it_gets_up() {
    let model = mannequin();
    for way in [Vec3::Z, Vec3::NEG_Z, Vec3::X] {
        let (mut figure, chest) = (standing(&model), Vec3::Y * 1.25);
        figure.world.throw(chest + way * 2.0, chest, 30.0, 9.0).unwrap();
        let mut lowest = f32::MAX;
        for _ in 0..480 {
            figure.world.step();
            lowest = lowest.min(place_of(&model, &figure, "head").y);
        }
        assert!(
            lowest < 0.5 && walker(&mut figure).state() == State::Standing,
            "{lowest}, {:?}",
            walker(&mut figure).state()
        );
        assert!(place_of(&model, &figure, "head").y > 1.55);
    }
}

#[test]
fn it_crouches_jumps_and_runs_with_a_flight() {
    let model = mannequin();
    let mut figure = standing(&model);
    let highest_clearance = |figure: &mut Lone, steps: usize| {
        let step = |_| {
            stay_up(figure, 0.017);
            model.bounds(&figure.pose()).min.y
        };
        (0..steps).map(step).fold(0.0, f32::max)
    };
    walker(&mut figure).crouch(true);
    assert_eq!(stay_up(&mut figure, 1.0).last(), Some(&State::Crouching));
    assert!(place_of(&model, &figure, "head").y < 1.3);
    walker(&mut figure).crouch(false);
    walker(&mut figure).jump();
    assert!(highest_clearance(&mut figure, 90) > 0.25);
    walker(&mut figure).steer(Vec3::Z * 3.5);
    assert_eq!(stay_up(&mut figure, 3.0).last(), Some(&State::Running));
    assert!(highest_clearance(&mut figure, 40) > 0.02);
    assert!(place_of(&model, &figure, "head").z > place_of(&model, &figure, "hips").z + 0.08);
    walker(&mut figure).jump();
    assert_eq!(stay_up(&mut figure, 2.0), [State::Jumping, State::Running]);
}

#[test]
fn a_loop_ends_as_it_starts_in_place_or_a_stride_further_on() {
    let model = mannequin();
    for is_in_place in [true, false] {
        let clip = model.bake_walk("loop", &Walk { is_in_place, ..Walk::default() }, &Default::default()).unwrap();
        let [first, last] = [0.0, clip.seconds()].map(|time| vertices(&model, &clip.pose_at(&model.skeleton, time)));
        let travel = Vec3::Z * if is_in_place { 0.0 } else { 1.2 * clip.seconds() };
        assert!(furthest_apart(&first.iter().map(|&point| point + travel).collect::<Vec<_>>(), &last) < 2e-3);
        assert!((0.9..1.3).contains(&clip.seconds()) && first[0].z.abs() < 0.6);
    }
}

#[test]
fn a_bare_skeleton_whose_limbs_meet_at_points_walks() {
    let mut rows =
        vec![("hips", None, [0.0, 1.0, 0.0]), ("back", Some(0), [0.0, 1.0, 0.0]), ("chest", Some(1), [0.0, 1.4, 0.0])];
    rows.extend([("neck", Some(2), [0.0, 1.4, 0.0]), ("head", Some(3), [0.0, 1.7, 0.0])]);
    let leg = [[0.0, 1.0, 0.0], [0.11, 0.9, 0.04], [0.24, 0.5, 0.04], [0.38, 0.06, 0.04], [0.4, 0.0, 0.2]];
    let arm = [[0.0, 1.4, 0.0], [0.25, 1.45, 0.0], [0.55, 1.45, 0.0], [0.8, 1.45, 0.0], [0.9, 1.45, 0.0]];
    for (side, (hub, limb)) in [1.0, -1.0].into_iter().flat_map(|side| [(side, (0, leg)), (side, (2, arm))]) {
        for (at, [x, y, z]) in limb.into_iter().enumerate() {
            rows.push(("limb", Some(if at == 0 { hub } else { rows.len() - 1 }), [side * x, y, z]));
        }
    }
    let mut figure = standing(&Document::new(crate::samples::skeleton_of(&rows), Vec::new()).unwrap());
    walker(&mut figure).steer(Vec3::Z * 1.2);
    stay_up(&mut figure, 5.0);
    assert!(walker(&mut figure).position().z > 5.0, "{}", walker(&mut figure).position());
}
