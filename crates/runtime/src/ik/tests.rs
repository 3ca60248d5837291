use super::*;
use crate::ragdoll::samples::mannequin;
use crate::samples::{arm, skeleton_of};
use crate::skeleton::Limits;

fn worst_excess(skeleton: &Skeleton, pose: &Pose) -> f32 {
    skeleton.joints().map(|joint| skeleton.limits(joint).excess(skeleton.angles(pose, joint))).fold(0.0, f32::max)
}

#[test]
fn a_thousand_reachable_targets_are_reached_within_the_limits() {
    let (model, mut random) = (mannequin(), fastrand::Rng::with_seed(5));
    let (skeleton, mut reached) = (model.skeleton(), 0);
    for name in ["leftHand", "rightHand", "leftFoot", "rightFoot"].repeat(250) {
        let (end, mut pose) = (skeleton.find(name).unwrap(), skeleton.rest().clone());
        let chain = Chain::to(skeleton, end);
        for &joint in chain.joints() {
            let [h, v, t] =
                Axis::ALL.map(|a| skeleton.limits(joint)[a]).map(|[low, high]| low + (high - low) * random.f32());
            skeleton.set_angles(&mut pose, joint, Angles::new(h, v, t));
        }
        let (target, mut pose) = (skeleton.model_pose(&pose).position(end), skeleton.rest().clone());
        chain.reach(skeleton, &mut pose, target, None);
        reached += usize::from(skeleton.model_pose(&pose).position(end).distance(target) < 0.001 * 1.8);
        assert!(worst_excess(skeleton, &pose) < 0.01);
    }
    assert!(reached >= 990, "{reached}");
}

#[test]
fn a_target_out_of_reach_gives_the_straight_limb_that_points_at_it() {
    let (arm, target) = (arm(), Vec3::new(9.0, 0.0, 1.0));
    let (hand, mut pose) = (arm.find("hand").unwrap(), arm.rest().clone());
    let miss = Chain::to(&arm, hand).reach(&arm, &mut pose, target, None);
    assert!(
        (miss - 7.0).abs() < 1e-3 && arm.model_pose(&pose).position(hand).distance(Vec3::new(2.0, 0.0, 1.0)) < 2e-3
    );
}

#[test]
fn the_elbow_points_at_the_pole() {
    let model = mannequin();
    let (skeleton, target) = (model.skeleton(), Vec3::new(0.2, 1.4, 0.35));
    let elbow_height = |pole: Vec3| {
        let mut pose = skeleton.rest().clone();
        assert!(
            Chain::to(skeleton, skeleton.find("leftHand").unwrap()).reach(skeleton, &mut pose, target, Some(pole))
                < 1e-3
        );
        skeleton.model_pose(&pose).position(skeleton.find("leftLowerArm").unwrap()).y
    };
    assert!(elbow_height(Vec3::new(0.2, 0.0, 0.2)) < 1.25 && elbow_height(Vec3::new(2.0, 1.4, 0.2)) > 1.35);
}

#[test]
fn a_drag_in_and_out_of_reach_neither_flips_nor_trembles() {
    let model = mannequin();
    let (skeleton, mut pose) = (model.skeleton(), model.skeleton().rest().clone());
    let (chain, elbow) =
        (Chain::to(skeleton, skeleton.find("leftHand").unwrap()), skeleton.find("leftLowerArm").unwrap());
    let place = |pose: &Pose| skeleton.model_pose(pose).position(elbow);
    for step in 0..400 {
        let (sin, cos) = (step as f32 / 40.0).sin_cos();
        let (target, before) = (Vec3::new(0.45 + 0.35 * sin, 1.3 - 0.3 * cos, 0.25), place(&pose));
        chain.follow(skeleton, &mut pose, target, None);
        let after = place(&pose);
        assert!(step == 0 || before.distance(after) < 0.06, "step {step} moved the elbow {}", before.distance(after));
        let mut held = pose.clone();
        chain.follow(skeleton, &mut held, target, None);
        assert!(place(&held).distance(after) < 0.01 && worst_excess(skeleton, &pose) < 0.01);
    }
}

#[test]
fn a_straight_tail_curls_to_a_target_along_itself() {
    let rows: Vec<_> = (0..10usize).map(|at| ("", at.checked_sub(1), [0.0, 0.0, at as f32])).collect();
    let mut tail = skeleton_of(&rows);
    (1..10)
        .for_each(|at| tail.set_limits(JointId::new(at), Limits::new([-40.0, 40.0], [-40.0, 40.0], [0.0; 2])).unwrap());
    let mut pose = tail.rest().clone();
    assert!(Chain::to(&tail, JointId::new(9)).follow(&tail, &mut pose, Vec3::Z * 7.0, None) < 0.01);
    assert!(worst_excess(&tail, &pose) < 0.01);
}
