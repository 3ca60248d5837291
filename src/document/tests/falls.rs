use std::sync::Arc;

use glam::{Quat, Vec3};
use rayon::prelude::*;

use super::{Lone, furthest_apart, vertices};
use crate::bake::Fall;
use crate::document::Document;
use crate::formats::mannequin;
use crate::math::{Angles, Transform};
use crate::ragdoll::RagdollWorld;
use crate::samples::skeleton_of;
use crate::settings::{BodyEdit, Obstacle, ObstacleKind};
use crate::skeleton::{Pose, Skeleton};

fn start(model: &Document, fall: &Fall) -> Lone {
    model.start_fall(fall).map(|(world, id)| Lone { world, id }).unwrap()
}

/// The pose after each step, until it sleeps or `seconds` are up.
fn run(ragdoll: &mut Lone, seconds: f32) -> Vec<Pose> {
    let mut poses = vec![ragdoll.pose()];
    while !ragdoll.world.is_asleep() && poses.len() as f32 * RagdollWorld::STEP <= seconds {
        ragdoll.world.step();
        poses.push(ragdoll.pose());
    }
    poses
}

fn last(mut poses: Vec<Pose>) -> Pose {
    poses.pop().unwrap()
}

fn position(model: &Document, pose: &Pose, joint: &str) -> Vec3 {
    model.skeleton.model_pose(pose).position(model.skeleton.find(joint).unwrap())
}

/// The mannequin with a one-key clip, as clip 3, in which `change` has posed it.
fn posed(change: impl FnOnce(&Skeleton, &mut Pose)) -> (Document, Fall) {
    let mut model = mannequin();
    let mut pose = model.skeleton.rest().clone();
    change(&model.skeleton, &mut pose);
    let clip = model.add_clip(crate::clip::Clip::from_poses("pose", &model.skeleton, &[pose], 1.0, [])).unwrap();
    (model, Fall { clip: Some(clip), ..Fall::default() })
}

#[test]
fn a_hundred_drops_keep_limits_and_lengths_gain_no_energy_and_sleep() {
    let model = mannequin();
    let skeleton = model.skeleton();
    (0..100u64).into_par_iter().for_each(|seed| {
        let fall = Fall { lift: 0.1 + 0.1 * (seed % 10) as f32, ..Fall::default() }.varied(seed);
        let mut ragdoll = start(&model, &fall);
        let (energy, mut steps_past_a_limit) = (ragdoll.world.energy(), 0);
        for step in 0..360 {
            ragdoll.world.step();
            let (pose, gain) = (ragdoll.pose(), ragdoll.world.energy() - energy);
            assert!(gain <= 0.0, "drop {seed} gained {gain} J by step {step}");
            // The pose hides the solver's errors, so they are read from the solver.
            let [gap, excess] = ragdoll.state().joint_errors();
            // A hand that the whole body lands on is bent further for a moment.
            steps_past_a_limit += usize::from(excess > 3.0);
            assert!(
                gap < 0.002 && excess < 10.0 && steps_past_a_limit <= 3,
                "drop {seed}: a gap of {gap} m, {excess}° past a limit"
            );
            for joint in skeleton.joints().filter(|&joint| Some(joint) != skeleton.base()) {
                let name = &skeleton[joint].name;
                assert_eq!(pose[joint].translation, skeleton[joint].rest.translation, "drop {seed}: {name} stretched");
            }
            if ragdoll.world.is_asleep() {
                return assert!(
                    gap < 1e-3 && excess < 1.0,
                    "drop {seed} rests with a gap of {gap} m, {excess}° past a limit"
                );
            }
        }
        panic!("drop {seed} is awake after 6 s");
    });
}

#[test]
fn a_throw_at_thirty_metres_a_second_does_not_pass_a_thin_slab() {
    let mut model = mannequin();
    model.physics.world.obstacles.push(Obstacle::new(ObstacleKind::Box, Vec3::Z * 2.0, Vec3::new(60.0, 30.0, 0.02)));
    let mut ragdoll = start(&model, &Fall { lift: 1.0, push: Vec3::Z * 30.0, ..Fall::default() });
    let poses = run(&mut ragdoll, 2.0);
    let furthest = |pose: &Pose| {
        let posed = model.skeleton.model_pose(pose);
        model.skeleton.joints().map(|joint| posed.position(joint).z).fold(f32::MIN, f32::max)
    };
    let wall = 2.0 + model.bounds(model.skeleton.rest()).centre().z;
    assert!(poses.iter().map(furthest).fold(f32::MIN, f32::max) > wall - 0.3, "it never reached the slab");
    assert!(furthest(&last(poses)) < wall);
}

#[test]
fn no_skin_ends_under_a_thin_slab_that_it_falls_on_at_thirty_metres_a_second() {
    let mut model = mannequin();
    model.physics.world.floor = Some(-3.0);
    model.physics.world.obstacles.push(Obstacle::new(ObstacleKind::Box, Vec3::Y * 2.5, Vec3::new(16.0, 0.02, 16.0)));
    let lying = last(run(&mut start(&model, &Fall { push: Vec3::NEG_Y * 30.0, ..Fall::default() }), 4.0));
    assert!((model.bounds(&lying).min.y + 0.48).abs() < 0.02, "{}", model.bounds(&lying).min.y);
}

#[test]
fn a_person_who_is_pushed_straight_back_twists_either_way_and_keeps_the_push() {
    let model = mannequin();
    let twists = [0, 1].map(|seed| {
        let ragdoll = start(&model, &Fall { push: Vec3::NEG_Z * 2.0, seed, ..Fall::default() });
        assert!(ragdoll.state().velocity().distance(Vec3::NEG_Z * 2.0) < 1e-3);
        ragdoll.state().body(model.skeleton.find("hips").unwrap()).angular_velocity.y
    });
    assert!(twists[0] > 0.7 && twists[1] < -0.7, "{twists:?}");
}

#[test]
fn a_dog_that_is_pushed_over_lies_on_its_side() {
    let dog = crate::formats::Sample::Dog.open();
    let mut ragdoll = start(&dog, &Fall { push: Vec3::X * 1.5, ..Fall::default() });
    let (standing, lying) = (dog.bounds(dog.skeleton.rest()), dog.bounds(&last(run(&mut ragdoll, 6.0))));
    assert!(ragdoll.world.is_asleep() && lying.extent().y < 0.6 * standing.extent().y, "{lying:?}");
    assert!((lying.min.y - standing.min.y).abs() < 0.02 * standing.size());
}

#[test]
fn a_start_inside_the_floor_does_not_launch_it() {
    let model = mannequin();
    let poses = run(&mut start(&model, &Fall { lift: -0.3, ..Fall::default() }), 6.0);
    let height = position(&model, &poses[0], "hips").y;
    assert!(poses.iter().all(|pose| position(&model, pose, "hips").y < height + 0.3));
    assert!(model.bounds(&last(poses)).min.y > -0.03);
}

#[test]
fn a_start_outside_the_limits_does_not_launch_it() {
    let (model, fall) = posed(|skeleton, pose| {
        for name in ["leftLowerLeg", "rightLowerArm", "spine"] {
            let joint = skeleton.find(name).unwrap();
            pose[joint].rotation = skeleton.rotation_for(joint, Angles::new(40.0, -60.0, 0.0));
        }
    });
    let poses = run(&mut start(&model, &fall), 6.0);
    assert!(poses.iter().all(|pose| position(&model, pose, "hips").y < 1.03));
    let (knee, end) = (model.skeleton.find("leftLowerLeg").unwrap(), last(poses));
    assert!(model.skeleton.limits(knee).excess(model.skeleton.angles(&end, knee)) < 5.0);
}

#[test]
fn with_no_gravity_a_posed_figure_stays_still() {
    let (mut model, fall) = posed(|skeleton, pose| {
        for name in ["leftUpperLeg", "rightLowerArm", "spine"] {
            skeleton.set_angles(pose, skeleton.find(name).unwrap(), Angles::new(-10.0, 35.0, 5.0));
        }
    });
    model.physics.world.gravity = 0.0;
    let poses = run(&mut start(&model, &Fall { lift: 0.2, ..fall }), 3.0);
    assert!(furthest_apart(&vertices(&model, &poses[0]), &vertices(&model, &last(poses))) < 1e-4);
}

#[test]
fn scale_and_distance_from_the_origin_do_not_change_a_fall() {
    // Up to just after landing: later, any rounding grows into another tumble.
    let hips_in_metres = |scale: f32, shift: Vec3| {
        let mut model = mannequin();
        let mut joints = model.skeleton.to_joints();
        for root in joints.iter_mut().filter(|joint| joint.parent.is_none()) {
            let Transform { translation, rotation, scale: own } = root.rest;
            root.rest = Transform { translation: translation * scale + shift, rotation, scale: own * scale };
        }
        (model.skeleton, model.physics.body.size) = (Arc::new(Skeleton::new(joints).unwrap()), Some(1.8));
        let mut ragdoll = start(&model, &Fall { lift: 0.5, push: Vec3::X, ..Fall::default() });
        let poses = run(&mut ragdoll, 6.0);
        assert!(ragdoll.world.is_asleep());
        [&poses[30], &poses[poses.len() - 1]].map(|pose| (position(&model, pose, "hips") - shift) / scale)
    };
    let usual = hips_in_metres(1.0, Vec3::ZERO);
    for (scale, shift) in [(0.01, Vec3::ZERO), (100.0, Vec3::ZERO), (1.0, Vec3::new(1000.0, 0.0, 1000.0))] {
        let [landed, lying] = hips_in_metres(scale, shift);
        assert!(landed.distance(usual[0]) < 0.02, "at {scale} and {shift}: {landed} is not {}", usual[0]);
        assert!(lying.y < 0.35 && lying.distance(usual[1]) < 0.6, "at {scale} and {shift} it lies at {lying}");
    }
}

#[test]
fn one_joint_and_bones_of_no_length_give_finite_poses() {
    let stacked =
        [("a", None, [0.0; 3]), ("b", Some(0), [0.0; 3]), ("c", Some(1), [0.0; 3]), ("d", Some(2), [0.0, 1.0, 0.0])];
    for rows in [&stacked[..1], &stacked[..3], &stacked[..]] {
        let model = Document::new(skeleton_of(rows), Vec::new()).unwrap();
        let poses = run(&mut start(&model, &Fall { lift: 1.0, push: Vec3::X, ..Fall::default() }), 3.0);
        assert!(poses.iter().all(Pose::is_finite));
        assert!(position(&model, &last(poses), "a").y < 0.5);
    }
}

#[test]
fn the_frame_rate_only_chooses_which_moments_are_keyed() {
    let model = mannequin();
    let at = |fps| {
        let clip = model.bake("fall", &Fall { fps, seconds: Some(1.0), push: Vec3::Z, ..Fall::default() }).unwrap();
        vertices(&model, &clip.pose_at(&model.skeleton, 1.0))
    };
    assert!(furthest_apart(&at(24.0), &at(120.0)) < 1e-5);
}

#[test]
fn a_sleeping_figure_is_exactly_still_and_wakes_when_touched() {
    let model = mannequin();
    let mut ragdoll = start(&model, &Fall::default());
    let lying = last(run(&mut ragdoll, 6.0));
    ragdoll.world.step();
    assert_eq!(ragdoll.pose(), lying);
    let hand = model.skeleton.find("leftHand").unwrap();
    let held = ragdoll.world.grab(ragdoll.id, hand, position(&model, &lying, "leftHand")).unwrap();
    ragdoll.world.drag(held, Vec3::Y * 2.5).unwrap();
    let hanging = position(&model, &last(run(&mut ragdoll, 3.0)), "leftHand");
    assert!(hanging.distance(Vec3::Y * 2.5) < 0.08, "{hanging}");
}

#[test]
fn muscles_hold_the_body_while_one_arm_hangs_limp() {
    let mut model = mannequin();
    (model.physics.body.strength, model.physics.body.stays_up) = (1.0, true);
    let arm = model.skeleton.find("leftUpperArm").unwrap();
    model.physics.body.edits.insert(arm, BodyEdit { strength: Some(0.0), ..BodyEdit::default() });
    let end = last(run(&mut start(&model, &Fall::default()), 3.0));
    let moved = |joint| position(&model, &end, joint).distance(position(&model, model.skeleton.rest(), joint));
    assert!(moved("head") < 0.03 && moved("rightHand") < 0.05, "{} {}", moved("head"), moved("rightHand"));
    assert!(moved("leftHand") > 0.15);
}

#[test]
fn inferred_knees_and_elbows_bend_only_their_own_way() {
    let mut model = mannequin();
    let mut joints = model.skeleton.to_joints();
    for (at, joint) in joints.iter_mut().enumerate() {
        (joint.limits, joint.frame, joint.name) = (None, None, format!("j{at}"));
        if joint.parent.is_none() {
            joint.rest.rotation = Quat::from_rotation_y(std::f32::consts::PI) * joint.rest.rotation;
        }
    }
    let named = std::mem::replace(&mut model.skeleton, Arc::new(Skeleton::new(joints).unwrap()));
    model.clips = Default::default();
    model.derive_bodies();
    // The figure has been turned to face −Z.
    for (hinge, end, direction) in [("leftLowerLeg", "leftFoot", 1.0), ("rightLowerArm", "rightHand", -1.0)] {
        let (skeleton, [hinge, end]) = (model.skeleton(), [hinge, end].map(|name| named.find(name).unwrap()));
        let swing = |degrees| {
            let mut pose = skeleton.rest().clone();
            skeleton.set_angles(&mut pose, hinge, Angles::new(0.0, degrees, 0.0));
            direction * (skeleton.model_pose(&pose).position(end) - skeleton.rest_model().position(end)).z
        };
        assert!(swing(90.0) > 0.15 && swing(-90.0) > -0.08, "{} and {}", swing(90.0), swing(-90.0));
    }
}

#[test]
fn inferred_limits_spare_a_web_of_skin() {
    let sweep = |is_webbed: bool| {
        let (mut model, points) = (mannequin(), vertices(&mannequin(), mannequin().skeleton.rest()));
        let [arm, hand, hips] = ["leftUpperArm", "leftHand", "hips"].map(|name| model.skeleton.find(name).unwrap());
        let owned = |joint| {
            (0..points.len()).find(|&v| model.parts[0].owner(&model.skeleton, v) == Some(joint)).unwrap() as u32
        };
        let web = is_webbed.then(|| [arm, hand, hips].map(owned));
        Arc::make_mut(&mut model.parts[0].mesh).triangles.extend(web);
        let mut joints = model.skeleton.to_joints();
        joints.iter_mut().for_each(|joint| (joint.limits, joint.frame) = (None, None));
        (model.skeleton, model.clips) = (Arc::new(Skeleton::new(joints).unwrap()), Default::default());
        model.derive_bodies();
        let [low, high] = model.skeleton.limits(arm).horizontal;
        high - low
    };
    assert!(sweep(true) < 0.8 * sweep(false), "{} and {}", sweep(true), sweep(false));
}

#[test]
fn a_web_between_two_limbs_holds_them_together_and_gives_way_to_muscles() {
    let (mut model, rest) = (mannequin(), vertices(&mannequin(), mannequin().skeleton.rest()));
    let [left, right, toes] = ["leftLowerLeg", "rightLowerLeg", "rightFoot"].map(|name| {
        (0..rest.len()).find(|&v| model.parts[0].owner(&model.skeleton, v) == model.skeleton.find(name).ok()).unwrap()
    });
    let most_growth = |model: &Document, fall: &Fall| {
        let mut ragdoll = start(model, fall);
        let (energy, poses) = (ragdoll.world.energy(), run(&mut ragdoll, 6.0));
        assert!(ragdoll.world.is_asleep() && ragdoll.world.energy() < energy);
        let lengths =
            poses.iter().step_by(8).map(|pose| vertices(model, pose)).map(|now| now[left].distance(now[right]));
        lengths.fold(0.0, f32::max) - rest[left].distance(rest[right])
    };
    let worst = |model: &Document| {
        // A pirouette flings the legs apart.
        let whirl = |spin: f32| Fall { lift: 1.0, spin: Vec3::Y * spin, ..Fall::default() };
        [500.0, 700.0, -900.0].map(|spin| most_growth(model, &whirl(spin))).into_iter().fold(0.0, f32::max)
    };
    assert!(worst(&model) > 0.2, "with no web the legs part by only {}", worst(&model));
    Arc::make_mut(&mut model.parts[0].mesh).triangles.push([left, right, toes].map(|vertex| vertex as u32));
    assert!(worst(&model) < 0.13, "{}", worst(&model));

    let (splits, fall) = posed(|skeleton, pose| {
        skeleton.set_angles(pose, skeleton.find("leftUpperLeg").unwrap(), Angles::new(0.0, 80.0, 0.0));
    });
    (model.physics.body.strength, model.physics.world.gravity) = (1.0, 0.0);
    let mut ragdoll = start(&model, &Fall { lift: 1.0, ..Fall::default() });
    let wanted = splits.clips[fall.clip.unwrap()].pose_at(&model.skeleton, 0.0);
    ragdoll.world.controller_mut::<crate::control::FollowClip>(ragdoll.id).unwrap().clip = splits.clips.last().cloned();
    let [got, wanted] = [last(run(&mut ragdoll, 2.0)), wanted]
        .map(|pose| vertices(&model, &pose))
        .map(|now| now[left].distance(now[right]));
    assert!((got - wanted).abs() < 0.02, "{got} is not {wanted}");
}

#[test]
fn a_standing_figure_that_goes_limp_ends_up_lying_to_one_side() {
    let model = mannequin();
    for seed in 0..4 {
        let poses = run(&mut start(&model, &Fall { seed, ..Fall::default() }), 6.0);
        let top = model.bounds(poses.last().unwrap()).max.y;
        let head = model.skeleton.model_pose(poses.last().unwrap()).position(model.skeleton.find("head").unwrap());
        assert!(top < 0.55 && head.x.abs() > 0.3, "seed {seed} leaves it {top} m high, with its head at {head}");
    }
}

#[test]
fn twist_bones_ride_along_and_the_knee_is_still_the_hinge() {
    let mut rows =
        vec![("hips", None, [0.0, 1.0, 0.0]), ("chest", Some(0), [0.0, 1.4, 0.0]), ("head", Some(1), [0.0, 1.7, 0.0])];
    for x in [0.1, -0.1] {
        for (at, (y, z)) in
            [(0.95, 0.0), (0.74, 0.0), (0.52, 0.0), (0.3, 0.0), (0.08, 0.0), (0.0, 0.2)].into_iter().enumerate()
        {
            rows.push(("leg", Some(if at == 0 { 0 } else { rows.len() - 1 }), [x, y, z]));
        }
    }
    let mut model = Document::new(skeleton_of(&rows), Vec::new()).unwrap();
    model.derive_bodies();
    let (ragdoll, leg) = (model.ragdoll_bodies().unwrap(), [3, 4, 5, 6, 7].map(crate::skeleton::JointId::new));
    assert_eq!(leg.map(|joint| ragdoll.body_at(joint).is_some()), [true, false, true, false, true]);
    assert_eq!(model.skeleton.limits(leg[2]).vertical, [0.0, 140.0]);
}
