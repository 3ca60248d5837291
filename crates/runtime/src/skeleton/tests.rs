use super::*;
use crate::samples::{arm, skeleton_of};

fn hand_after(arm: &Skeleton, turns: &[(&str, [f32; 3])]) -> Vec3 {
    let mut pose = arm.rest().clone();
    for &(name, [h, v, t]) in turns {
        arm.set_angles(&mut pose, arm.find(name).unwrap(), Angles::new(h, v, t));
    }
    arm.model_pose(&pose).position(arm.find("hand").unwrap())
}

#[track_caller]
fn assert_near(got: Vec3, want: [f32; 3]) {
    assert!(got.abs_diff_eq(want.into(), 1e-4), "{got} is not {want:?}");
}

#[test]
fn angles_follow_the_right_hand_rule() {
    assert_near(hand_after(&arm(), &[("shoulder", [-90.0, 0.0, 0.0])]), [-2.0, 0.0, 1.0]);
    assert_near(hand_after(&arm(), &[("shoulder", [0.0, 30.0, 0.0])]), [0.0, -1.0, 1.0 + 3f32.sqrt()]);
}

#[test]
fn a_joint_stops_at_its_limit() {
    let leg = 2f32.sqrt();
    assert_near(hand_after(&arm(), &[("shoulder", [0.0, -80.0, 0.0])]), [0.0, leg, 1.0 + leg]);
    assert_near(hand_after(&arm(), &[("elbow", [-30.0, 10.0, 10.0])]), [0.0, 0.0, 3.0]);
}

#[test]
fn twist_carries_the_subtree() {
    assert_near(hand_after(&arm(), &[("shoulder", [0.0, 0.0, -90.0]), ("elbow", [90.0, 0.0, 0.0])]), [0.0, -1.0, 2.0]);
}

#[test]
fn angles_ignore_a_files_own_axes_scale_and_mirroring() {
    let armature =
        Transform { scale: Vec3::new(-0.01, 0.01, 0.01), rotation: Quat::from_rotation_x(1.0), ..Transform::IDENTITY };
    let mut nodes = vec![Joint { is_plain: true, ..Joint::new("armature", None, armature) }];
    let mut above = armature.to_affine();
    for (index, name) in ["base", "shoulder", "elbow", "hand"].into_iter().enumerate() {
        let translation = above.inverse().transform_point3(Vec3::Z * index as f32);
        let rest = Transform { translation, rotation: Quat::from_rotation_y(index as f32), scale: Vec3::ONE };
        above *= rest.to_affine();
        nodes.push(Joint::new(name, Some(JointId::new(index)), rest));
    }
    assert_near(hand_after(&Skeleton::new(nodes).unwrap(), &[("shoulder", [90.0, 0.0, 0.0])]), [2.0, 0.0, 1.0]);
}

#[test]
fn the_trunk_continues_past_a_pair_of_longer_limbs() {
    let hips = skeleton_of(&[
        ("hips", None, [0.0; 3]),
        ("left", Some(0), [1.0, -3.0, 0.0]),
        ("right", Some(0), [-1.0, -3.0, 0.0]),
        ("spine", Some(0), [0.0, 1.0, 0.0]),
    ]);
    assert_eq!(hips.next_in_limb(JointId::new(0)), hips.find("spine").ok());
    assert_near(hips.frame(JointId::new(0)) * Vec3::X, [1.0, 0.0, 0.0]);
}

#[test]
fn placing_the_base_moves_every_root() {
    let two =
        skeleton_of(&[("body", None, [0.0; 3]), ("head", Some(0), [0.0, 1.0, 0.0]), ("foot", None, [0.0, 0.0, 1.0])]);
    let mut pose = two.rest().clone();
    two.place(&mut pose, Vec3::ZERO, Quat::from_rotation_y(90f32.to_radians()), Vec3::Y);
    assert_near(two.model_pose(&pose).position(JointId::new(2)), [1.0, 1.0, 0.0]);
}

#[test]
fn a_very_deep_tree_is_traversed() {
    let link = |i: usize| Joint::new("link", i.checked_sub(1).map(JointId::new), Transform::from_translation(Vec3::Y));
    let chain = Skeleton::new((0..50_000).map(link).collect()).unwrap();
    assert_eq!(chain.outline().last(), Some(&(JointId::new(49_999), 49_999)));
}

#[test]
fn forward_kinematics_of_a_whole_tree_agrees_with_that_of_each_joint() {
    let mut random = fastrand::Rng::with_seed(1);
    for count in [1, 7, 8, 9, 30] {
        let joint = |at: usize| {
            let [translation, turn, scale] = [0; 3].map(|_| Vec3::from([0; 3].map(|_| 2.0 * random.f32() - 1.0)));
            let rest = Transform {
                translation,
                rotation: glam::Quat::from_scaled_axis(turn),
                scale: scale + scale.signum() / 2.0,
            };
            Joint::new(at.to_string(), (!at.is_multiple_of(11)).then(|| JointId::new(random.usize(at / 2..at))), rest)
        };
        let skeleton = Skeleton::new((0..count).map(joint).collect()).unwrap();
        let model = skeleton.model_pose(skeleton.rest());
        for node in skeleton.nodes() {
            assert!(model[node].abs_diff_eq(skeleton.model_transform(skeleton.rest(), Some(node)), 1e-5));
        }
    }
}
