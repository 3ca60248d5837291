use glam::{Quat, Vec3};

use super::{furthest_apart, vertices};
use crate::bake::Walk;
use crate::document::Document;
use crate::formats::mannequin;
use crate::gait::{State, Walkers};
use crate::ragdoll::{Obstacle, ObstacleKind};

/// Runs for `seconds`, in which it must not fall, and returns the states that it went through.
fn stay_up(walkers: &mut Walkers, seconds: f32) -> Vec<State> {
    let step = |step| {
        walkers.step();
        assert_ne!(walkers.state(0), State::Limp, "it fell after {step} steps, at {}", walkers.place(0));
        walkers.state(0)
    };
    let mut states: Vec<_> = (0..(60.0 * seconds) as usize).map(step).collect();
    states.dedup();
    states
}

fn place_of(model: &Document, walkers: &Walkers, joint: &str) -> Vec3 {
    model.skeleton.model_pose(&walkers.pose(0)).position(model.skeleton.find(joint).unwrap())
}

fn shove(model: &Document, walkers: &mut Walkers, newton_seconds: Vec3) {
    let (chest, place) = (model.skeleton.find("chest").unwrap(), place_of(model, walkers, "chest"));
    walkers.ragdoll().shove(0, chest, place, newton_seconds / model.anatomy().unwrap().mass()).unwrap();
}

#[test]
fn it_stands_for_a_minute_without_drifting_or_shaking() {
    let model = mannequin();
    let mut walkers = model.walkers().unwrap();
    stay_up(&mut walkers, 1.0);
    let start = vertices(&model, &walkers.pose(0));
    assert_eq!(stay_up(&mut walkers, 60.0), [State::Standing]);
    let end = vertices(&model, &walkers.pose(0));
    walkers.step();
    // It breathes and shifts its weight, over feet that stay where they are.
    let soles = |points: &[Vec3]| {
        points.iter().zip(&start).filter(|pair| pair.1.y < 0.02).map(|pair| *pair.0).collect::<Vec<_>>()
    };
    let [feet, body, shake] = [
        furthest_apart(&soles(&start), &soles(&end)),
        furthest_apart(&start, &end),
        furthest_apart(&end, &vertices(&model, &walkers.pose(0))),
    ];
    assert!(feet < 0.01 && body < 0.1 && shake < 2e-3, "{feet}, {body}, {shake}");
}

#[test]
fn it_walks_a_hundred_metres_with_turns_and_stops_in_the_stance_that_it_began_in() {
    let (model, mut random) = (mannequin(), fastrand::Rng::with_seed(3));
    let (mut walkers, mut covered) = (model.walkers().unwrap(), 0.0);
    let width =
        |walkers: &Walkers| place_of(&model, walkers, "leftFoot").distance(place_of(&model, walkers, "rightFoot"));
    let at_first = width(&walkers);
    while covered < 100.0 {
        let from = walkers.place(0);
        walkers.steer(0, Quat::from_rotation_y(6.3 * random.f32()) * Vec3::Z * (0.6 + 1.3 * random.f32()));
        stay_up(&mut walkers, 5.0);
        covered += from.distance(walkers.place(0));
    }
    walkers.steer(0, Vec3::ZERO);
    assert_eq!(stay_up(&mut walkers, 3.0).last(), Some(&State::Standing));
    assert!((width(&walkers) - at_first).abs() < 0.07, "{} m apart, and {at_first} m at first", width(&walkers));
    assert!(place_of(&model, &walkers, "head").y > 1.56);
}

#[test]
fn it_climbs_stairs_and_a_slope_and_comes_down_again() {
    let mut stairs = mannequin();
    stairs.physics.obstacles.push(Obstacle::new(ObstacleKind::Stairs, Vec3::NEG_Z * 3.0, Vec3::new(2.0, 1.44, 3.0)));
    let mut slope = mannequin();
    slope.physics.slope = 20.0;
    for (model, speed) in [(&stairs, 0.8), (&stairs, 1.1), (&stairs, 1.5), (&slope, 1.2)] {
        let mut walkers = model.walkers().unwrap();
        for (goal, height) in [(-4.1, 1.44), (0.0, 0.0)] {
            walkers.go_to(0, Vec3::Z * goal, speed);
            stay_up(&mut walkers, 11.0);
            let hips = place_of(model, &walkers, "hips");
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
    model.physics.obstacles.push(Obstacle::new(ObstacleKind::Box, Vec3::Z * 3.0, Vec3::new(4.0, 2.0, 1.0)));
    let mut walkers = model.walkers().unwrap();
    walkers.steer(0, Vec3::Z * 1.4);
    assert_eq!(stay_up(&mut walkers, 6.0).last(), Some(&State::Standing));
    assert!((1.5..2.4).contains(&walkers.place(0).z));
}

#[test]
fn it_stays_up_after_a_shove_from_any_side() {
    let model = mannequin();
    for (eighth, impulse) in (0..8).flat_map(|eighth| [(eighth, 30.0), (eighth, 75.0)]) {
        let (mut walkers, way) =
            (model.walkers().unwrap(), Quat::from_rotation_y(eighth as f32 * std::f32::consts::FRAC_PI_4) * Vec3::Z);
        stay_up(&mut walkers, 0.5);
        let start = place_of(&model, &walkers, "hips");
        shove(&model, &mut walkers, way * impulse);
        stay_up(&mut walkers, 0.25);
        assert!((place_of(&model, &walkers, "hips") - start).dot(way) > 0.03, "it gives way");
        assert_eq!(stay_up(&mut walkers, 3.0).last(), Some(&State::Standing));
    }
}

#[test]
fn a_heavy_weight_knocks_it_down_and_it_gets_up() {
    let model = mannequin();
    for way in [Vec3::Z, Vec3::NEG_Z, Vec3::X] {
        let (mut walkers, chest) = (model.walkers().unwrap(), Vec3::Y * 1.25);
        walkers.ragdoll().throw(chest + way * 2.0, chest, 30.0, 9.0).unwrap();
        let mut lowest = f32::MAX;
        for _ in 0..480 {
            walkers.step();
            lowest = lowest.min(place_of(&model, &walkers, "head").y);
        }
        assert!(lowest < 0.5 && walkers.state(0) == State::Standing, "{lowest}, {:?}", walkers.state(0));
        assert!(place_of(&model, &walkers, "head").y > 1.55);
    }
}

#[test]
fn it_crouches_jumps_and_runs_with_a_flight() {
    let model = mannequin();
    let mut walkers = model.walkers().unwrap();
    let highest_clearance = |walkers: &mut Walkers, steps: usize| {
        let step = |_| {
            stay_up(walkers, 0.017);
            model.bounds(&walkers.pose(0)).min.y
        };
        (0..steps).map(step).fold(0.0, f32::max)
    };
    walkers.crouch(0, true);
    assert!(stay_up(&mut walkers, 1.0) == [State::Crouching] && place_of(&model, &walkers, "head").y < 1.3);
    walkers.crouch(0, false);
    walkers.jump(0);
    assert!(highest_clearance(&mut walkers, 90) > 0.25);
    walkers.steer(0, Vec3::Z * 3.5);
    assert_eq!(stay_up(&mut walkers, 3.0).last(), Some(&State::Running));
    assert!(highest_clearance(&mut walkers, 40) > 0.02);
    assert!(place_of(&model, &walkers, "head").z > place_of(&model, &walkers, "hips").z + 0.08);
    walkers.jump(0);
    assert_eq!(stay_up(&mut walkers, 2.0), [State::Jumping, State::Running]);
}

#[test]
fn a_game_of_tag_has_a_touch_within_half_a_minute() {
    let mut walkers = mannequin().walkers().unwrap();
    walkers.play_tag(true).unwrap();
    let touch = (0..1800).find(|_| {
        walkers.step();
        walkers.score() != Some((0, 0))
    });
    assert!(touch.is_some() && walkers.score() == Some((1, 1)));
}

#[test]
fn a_loop_ends_as_it_starts_in_place_or_a_stride_further_on() {
    let model = mannequin();
    for is_in_place in [true, false] {
        let clip = model.bake_walk("loop", &Walk { is_in_place, ..Walk::default() }).unwrap();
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
    let mut walkers = Document::new(crate::skeleton::tests::skeleton_of(&rows), Vec::new()).unwrap().walkers().unwrap();
    walkers.steer(0, Vec3::Z * 1.2);
    stay_up(&mut walkers, 5.0);
    assert!(walkers.place(0).z > 5.0, "{}", walkers.place(0));
}
