use super::*;
use crate::clip::{Clip, Interpolation, Property, Track};
use crate::math::Angles;
use crate::samples::arm;
use crate::skeleton::JointId;

fn slide_x(interpolation: Interpolation, values: &[f32], seconds: f32) -> f32 {
    let (arm, base) = (arm(), JointId::new(0));
    let values = values.iter().flat_map(|&x| [x, 0.0, 0.0]).collect();
    let track = Track::new(&arm, (base, Property::Translation), interpolation, vec![1.0, 3.0], values).unwrap();
    Clip { tracks: vec![track], ..Clip::default() }.pose_at(&arm, seconds)[base].translation.x
}

#[test]
fn each_interpolation_gives_the_value_of_the_specification() {
    assert_eq!(slide_x(Interpolation::Step, &[2.0, 6.0], 2.9), 2.0);
    assert_eq!(slide_x(Interpolation::Linear, &[2.0, 6.0], 1.5), 3.0);
    // Halfway: the mean, plus span × (out-tangent − in-tangent) / 8.
    assert_eq!(slide_x(Interpolation::Cubic, &[9.0, 2.0, 5.0, 1.0, 6.0, 9.0], 2.0), 5.0);
}

#[test]
fn time_is_clamped_to_the_keys() {
    assert_eq!([0.0, 9.0].map(|seconds| slide_x(Interpolation::Linear, &[2.0, 6.0], seconds)), [2.0, 6.0]);
}

#[test]
fn keying_a_new_joint_leaves_earlier_keys_as_they_were() {
    let (arm, elbow, mut clip) = (arm(), JointId::new(2), Clip::new("bend"));
    let mut pose = arm.rest().clone();
    clip.key_pose(&arm, 0.0, &pose);
    arm.set_angles(&mut pose, elbow, Angles::new(80.0, 0.0, 0.0));
    clip.key_pose(&arm, 2.0, &pose);
    for (seconds, degrees) in [(0.0, 0.0), (1.0, 40.0), (2.0, 80.0)] {
        assert!((arm.angles(&clip.pose_at(&arm, seconds), elbow).horizontal - degrees).abs() < 0.01);
    }
}

#[test]
fn poses_that_never_change_still_make_a_clip_of_their_length() {
    let arm = arm();
    assert_eq!(Clip::from_poses("still", &arm, &vec![arm.rest().clone(); 31], 30.0, []).seconds(), 1.0);
}

#[test]
fn reduction_stays_within_its_error() {
    let (arm, hand) = (arm(), JointId::new(3));
    let pose = |key: usize| {
        let (mut pose, t) = (arm.rest().clone(), key as f32 / 60.0);
        arm.set_angles(&mut pose, JointId::new(1), Angles::new(60.0 * t.sin(), 30.0 * t.cos(), 0.0));
        arm.set_angles(&mut pose, JointId::new(2), Angles::new(50.0 + 50.0 * (2.0 * t).sin(), 0.0, 0.0));
        pose
    };
    let full = Clip::from_poses("wave", &arm, &(0..300).map(pose).collect::<Vec<_>>(), 60.0, []);
    let mut reduced = full.clone();
    reduced.reduce(&arm, 0.02, |_| 2.0);
    assert!(reduced.key_count() * 3 < full.key_count());
    for key in 0..600 {
        let position = |clip: &Clip| arm.model_pose(&clip.pose_at(&arm, key as f32 / 120.0)).position(hand);
        assert!(position(&full).distance(position(&reduced)) <= 0.02);
    }
}
