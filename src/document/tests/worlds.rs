//! The world as a game uses it.

use std::sync::Arc;

use glam::{Quat, Vec3};

use crate::control::FollowClip;
use crate::document::tests::{furthest_apart, vertices};
use crate::error::ErrorKind;
use crate::formats::{self, mannequin};
use crate::ragdoll::{Collider, Placement, RagdollAsset, RagdollWorld, Spawn, Touched};
use crate::skeleton::{JointId, JointMask, Pose};
use crate::verlet::Solid;

fn on_a_floor() -> (RagdollWorld, Arc<RagdollAsset>, Pose) {
    let (mut world, asset) = (RagdollWorld::new(), mannequin().ragdoll_asset().unwrap());
    world.add_collider(Solid::floor(0.0));
    let pose = asset.skeleton().rest().clone();
    (world, asset, pose)
}

fn run(world: &mut RagdollWorld, seconds: f32) {
    (0..(seconds / RagdollWorld::STEP).round() as usize).for_each(|_| world.step());
}

fn joint(asset: &RagdollAsset, name: &str) -> JointId {
    asset.skeleton().find(name).unwrap()
}

#[test]
fn an_id_names_nothing_once_its_figure_is_gone_even_if_the_slot_is_used_again() {
    let (mut world, asset, mut pose) = on_a_floor();
    let first = world.spawn(&asset, &Spawn::new(&pose)).unwrap();
    world.despawn(first).unwrap();
    let second = world.spawn(&asset, &Spawn::new(&pose)).unwrap();
    assert_eq!(world.pose_into(first, &mut pose).unwrap_err().kind(), ErrorKind::NotFound);
    assert_eq!(world.figures().collect::<Vec<_>>(), [second]);
    let missing = world.push(second, JointId::new(999), Vec3::ZERO, Vec3::X).unwrap_err();
    assert_eq!(
        (missing.kind(), world.spawn(&asset, &Spawn::new(&Pose::default())).is_err()),
        (ErrorKind::NotFound, true)
    );
}

#[test]
fn a_spawn_from_two_poses_carries_on_their_motion_wherever_it_is_placed() {
    let (mut world, asset, now) = on_a_floor();
    let (mut before, placement) =
        (now.clone(), Placement { position: Vec3::new(500.0, 9.0, 0.0), rotation: Quat::from_rotation_y(1.0) });
    asset.skeleton().place(&mut before, Vec3::ZERO, Quat::IDENTITY, Vec3::NEG_Z * 0.1);
    let (figure, mut read) =
        (world.spawn(&asset, &Spawn::new(&now).after(&before, 0.05).at(placement)).unwrap(), Pose::default());
    assert!(world.figure(figure).unwrap().velocity().distance(placement.rotation * Vec3::Z * 2.0) < 1e-3);
    world.pose_into(figure, &mut read).unwrap();
    assert!(furthest_apart(&vertices(&mannequin(), &read), &vertices(&mannequin(), &now)) < 1e-5);
}

#[test]
fn a_push_gives_its_momentum_and_turns_the_figure_about_its_centre() {
    for (name, impulse) in [("head", 40.0), ("leftHand", 200.0), ("leftHand", 0.5)] {
        let (mut world, asset, pose) = on_a_floor();
        world.set_gravity(Vec3::ZERO).unwrap();
        let figure = world.spawn(&asset, &Spawn::new(&pose).at(Placement::at(Vec3::Y))).unwrap();
        let struck = joint(&asset, name);
        world.push(figure, struck, world.figure(figure).unwrap().position(struck), Vec3::Z * impulse).unwrap();
        run(&mut world, 0.2);
        let state = world.figure(figure).unwrap();
        assert!((state.velocity() * asset.mass() / impulse).distance(Vec3::Z) < 0.01, "{name}: {}", state.velocity());
        assert!(state.position(struck).z > state.centre_of_mass().z);
    }
}

#[test]
fn the_frame_time_changes_neither_the_fall_nor_its_smoothness() {
    let fall = |seconds: f32| {
        let (mut world, asset, mut pose) = on_a_floor();
        let figure = world.spawn(&asset, &Spawn::new(&pose).at(Placement::at(Vec3::Y * 3.0)).moving(Vec3::X)).unwrap();
        let mut sideways = Vec::new();
        while !world.is_asleep() {
            world.advance(seconds);
            world.pose_into(figure, &mut pose).unwrap();
            sideways.push(pose[joint(&asset, "hips")].translation.x);
        }
        assert!(sideways[3..7].windows(2).all(|pair| ((pair[1] - pair[0]) / seconds - 1.0).abs() < 0.01));
        world.figure(figure).unwrap().centre_of_mass()
    };
    assert_eq!(fall(1.0 / 23.0), fall(1.0 / 144.0));
}

#[test]
fn a_figure_lies_on_a_mesh_whose_contacts_bear_its_weight() {
    let (mut world, asset) = (RagdollWorld::new(), mannequin().ragdoll_asset().unwrap());
    let corners = [[-9.0, 2.0, -9.0], [-9.0, 2.0, 9.0], [9.0, 1.0, 9.0], [9.0, 1.0, -9.0]].map(Vec3::from);
    let ground = world.add_collider(Collider::mesh(&corners, &[[0, 1, 2], [0, 2, 3]]).unwrap());
    let figure =
        world.spawn(&asset, &Spawn::new(asset.skeleton().rest()).at(Placement::at(Vec3::Y * 2.0)).toppling(1)).unwrap();
    run(&mut world, 6.0);
    let lying = world.figure(figure).unwrap().centre_of_mass();
    assert!(world.is_asleep() && (0.03..0.25).contains(&(lying.y - 1.5 + lying.x / 18.0)), "{lying}");
    assert!(world.contacts().all(|contact| (contact.figure, contact.other) == (figure, Touched::Collider(ground))));
    let borne: f32 = world.contacts().map(|contact| contact.impulse).sum();
    assert!((borne / RagdollWorld::STEP / (9.81 * asset.mass()) - 1.0).abs() < 0.1, "{borne}");
}

#[test]
fn a_moving_collider_carries_a_figure_at_any_frame_rate() {
    let (mut world, asset) = (RagdollWorld::new(), mannequin().ragdoll_asset().unwrap());
    let lift = world.add_collider(Solid::block(Vec3::NEG_Y, Vec3::new(8.0, 2.0, 8.0)));
    let figure = world.spawn(&asset, &Spawn::new(asset.skeleton().rest()).toppling(0)).unwrap();
    run(&mut world, 5.0);
    let start = world.figure(figure).unwrap().centre_of_mass();
    for frame in 1..=288 {
        world.move_collider(lift, Placement::at(Vec3::new(0.5, 0.5, 0.0) * (frame as f32 / 144.0).powi(2))).unwrap();
        world.advance(1.0 / 144.0);
    }
    // The world is up to a step behind the frames, and the figure settles a little further once it is woken.
    let (carried, at) =
        (world.figure(figure).unwrap().centre_of_mass() - start, |seconds: f32| 0.5 * seconds * seconds);
    let lift = world.surroundings().cast_ray(Vec3::new(5.0, 9.0, 0.0), Vec3::NEG_Y * 9.0).unwrap().position.y;
    assert!((at(2.0 - 1.01 * RagdollWorld::STEP)..=at(2.0) + 1e-3).contains(&lift), "{lift}");
    assert!(carried.distance(Vec3::new(lift, lift, 0.0)) < 0.03, "{carried} by {lift}");
}

#[test]
fn a_figure_follows_a_clip_but_for_a_limp_arm_then_falls_and_goes_back_where_it_lies() {
    let ((mut world, asset, mut pose), model) = (on_a_floor(), mannequin());
    let (figure, walk) = (world.spawn(&asset, &Spawn::new(&pose)).unwrap(), model.shared_clip("walk").unwrap());
    let mut follow = FollowClip::new(&asset, walk.clone());
    follow.strengths.set_below(asset.skeleton(), joint(&asset, "leftLowerArm"), 0.0);
    world.set_controller(figure, follow).unwrap();
    let mut off_the_clip = |world: &RagdollWorld, name| {
        world.pose_into(figure, &mut pose).unwrap();
        let keyed = walk.pose_at(asset.skeleton(), world.controller::<FollowClip>(figure).unwrap().time);
        let [ours, theirs] =
            [&pose, &keyed].map(|pose| asset.skeleton().model_pose(pose).position(joint(&asset, name)));
        ours.distance(theirs)
    };
    run(&mut world, 1.7);
    assert!(off_the_clip(&world, "rightHand") < 1e-4 && off_the_clip(&world, "leftHand") > 0.01);

    world.go_limp(figure).unwrap();
    world.push(figure, joint(&asset, "chest"), Vec3::Y * 1.3, Vec3::X * 200.0).unwrap();
    run(&mut world, 3.0);
    let lying = world.figure(figure).unwrap().position(joint(&asset, "hips"));
    world.set_controller(figure, FollowClip::new(&asset, walk.clone()).fading_in(0.5)).unwrap();
    world.step();
    assert!(
        lying.y < 0.3
            && lying.x > 1.0
            && world.figure(figure).unwrap().position(joint(&asset, "hips")).distance(lying) < 0.02
    );
    run(&mut world, 0.6);
    assert!(
        off_the_clip(&world, "leftHand") < 1e-4 && (world.placement(figure).unwrap().position.x - lying.x).abs() < 0.1
    );
}

#[test]
fn a_mask_blends_only_its_own_joints() {
    let (model, skeleton) = (mannequin(), mannequin().skeleton);
    let (mut pose, waving) = (skeleton.rest().clone(), model.shared_clip("walk").unwrap().pose_at(&skeleton, 0.2));
    let [arm, elbow, knee] = ["leftUpperArm", "leftLowerArm", "leftLowerLeg"].map(|name| skeleton.find(name).unwrap());
    JointMask::below(&skeleton, arm).blend(&mut pose, &waving, 1.0);
    assert!(pose[elbow].rotation.abs_diff_eq(waving[elbow].rotation, 1e-5) && pose[knee] == skeleton[knee].rest);
}

#[test]
fn a_heap_of_people_and_dogs_comes_to_rest_above_the_floor_alike_on_any_threads() {
    let dog = formats::Sample::Dog.open().ragdoll_asset().unwrap();
    let heap = |is_parallel| {
        let (mut world, person, _) = on_a_floor();
        world.set_parallel(is_parallel);
        for number in 0..18 {
            let (asset, pile) = (if number % 2 == 0 { &person } else { &dog }, (number / 6) as f32);
            let placement = Placement {
                position: Vec3::new(20.0 * pile, 1.0 + 0.8 * (number % 6) as f32, 0.0),
                rotation: Quat::from_rotation_y(number as f32) * Quat::from_rotation_x(1.5),
            };
            world.spawn(asset, &Spawn::new(asset.skeleton().rest()).at(placement)).unwrap();
        }
        run(&mut world, 2.0);
        assert!(world.contacts().any(|contact| matches!(contact.other, Touched::Figure(..))));
        run(&mut world, 8.0);
        let states = || world.figures().map(|figure| world.figure(figure).unwrap());
        assert!(states().all(|state| state.top_speed() < 0.05 && (0.02..1.2).contains(&state.centre_of_mass().y)));
        states().map(|state| state.centre_of_mass()).collect::<Vec<_>>()
    };
    assert_eq!(heap(true), heap(false));
}
