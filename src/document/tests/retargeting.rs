use glam::{Quat, Vec3};

use crate::clip::Clip;
use crate::document::Document;
use crate::formats::{self, mannequin};
use crate::math::Transform;
use crate::skeleton::{Joint, JointId, Skeleton};

/// The mannequin's skeleton as another studio might build it: nameless, in a T pose, in
/// centimetres, facing −Z, with long shins and with each joint's axes turned at random.
fn stranger() -> Document {
    let own = mannequin().skeleton;
    let (mut random, mut joints, mut models) = (fastrand::Rng::with_seed(2), Vec::new(), Vec::<glam::Affine3A>::new());
    for id in own.nodes() {
        let (above, name) =
            (own[id].parent.map_or(glam::Affine3A::IDENTITY, |parent| models[parent.index()]), &own[id].name);
        let bone = own[id].rest.translation * if name.ends_with("Foot") { 130.0 } else { 100.0 };
        let bone = if name.ends_with("LowerArm") || name.ends_with("Hand") {
            Vec3::X * bone.length().copysign(bone.x)
        } else {
            bone
        };
        let axes = Quat::from_scaled_axis(Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0);
        models.push(glam::Affine3A::from_rotation_translation(
            axes,
            Vec3::from(above.translation) + bone * Vec3::new(-1.0, 1.0, -1.0),
        ));
        joints.push(Joint::new(
            format!("b{}", id.index()),
            own[id].parent,
            Transform::from_affine(above.inverse() * models[id.index()]),
        ));
        joints[id.index()].is_plain = own[id].is_plain;
    }
    Document::new(Skeleton::new(joints).unwrap(), Vec::new()).unwrap()
}

fn place(model: &Document, clip: &Clip, joint: JointId, time: f32) -> Vec3 {
    model.skeleton.model_pose(&clip.pose_at(&model.skeleton, time)).position(joint)
}

#[test]
fn joints_are_matched_by_shape_alone() {
    let matches = stranger().match_joints(&mannequin());
    assert!(matches.iter().all(|&(joint, source)| source == Some(joint)), "{matches:?}");
}

#[test]
fn limbs_point_as_the_sources_do_through_a_bvh_file() {
    let (own, target, folder) = (mannequin(), stranger(), tempfile::tempdir().unwrap());
    for clip in [1, 2] {
        formats::save_clip(&own, Some(clip), &folder.path().join("motion.bvh")).unwrap();
        let borrowed =
            target.retarget(&formats::open(folder.path().join("motion.bvh")).unwrap().document, 0, &[]).unwrap();
        for name in ["leftUpperArm", "rightUpperArm", "rightLowerArm", "leftUpperLeg", "rightLowerLeg"] {
            let joint = own.skeleton.find(name).unwrap();
            let bone = |model, clip, time| {
                place(model, clip, own.skeleton.next_in_limb(joint).unwrap(), time) - place(model, clip, joint, time)
            };
            let off = |time| {
                (bone(&own, &own.clips[clip], time) * Vec3::new(-1.0, 1.0, -1.0))
                    .angle_between(bone(&target, &borrowed, time))
            };
            let mean = (0..10).map(|at| off(at as f32 / 10.0).to_degrees()).sum::<f32>() / 10.0;
            assert!(mean < if name.contains("Arm") { 1.0 } else { 6.0 }, "{name} is {mean}° off");
        }
    }
}

#[test]
fn planted_feet_stay_planted_on_other_proportions() {
    let (mut own, target) = (mannequin(), stranger());
    let (skeleton, foot) = (own.skeleton.clone(), own.skeleton.find("leftFoot").unwrap());
    let sway = |frame: usize| {
        let mut pose = skeleton.rest().clone();
        skeleton.place(&mut pose, Vec3::ZERO, Quat::IDENTITY, Vec3::new(0.1, -0.3, -0.1) * frame as f32 / 30.0);
        for ankle in [foot, skeleton.find("rightFoot").unwrap()] {
            crate::ik::Chain::to(&skeleton, ankle).reach(
                &skeleton,
                &mut pose,
                skeleton.rest_model().position(ankle),
                None,
            );
            pose[ankle].rotation =
                skeleton.turn(&skeleton.model_pose(&pose), skeleton.parent(ankle).unwrap()).inverse();
        }
        pose
    };
    let squat =
        own.add_clip(Clip::from_poses("squat", &skeleton, &(0..=30).map(sway).collect::<Vec<_>>(), 30.0, [])).unwrap();
    let borrowed = target.retarget(&own, squat, &[]).unwrap();
    let slip = place(&target, &borrowed, foot, 0.2) - place(&target, &borrowed, foot, 1.0);
    assert!(slip.length() < 0.2, "{slip} cm");
    assert!(place(&target, &borrowed, skeleton.base().unwrap(), 1.0).y < 98.0 - 30.0);
}

#[test]
fn a_correction_replaces_a_match() {
    let (own, target) = (mannequin(), stranger());
    let elbow = own.skeleton.find("rightLowerArm").unwrap();
    let borrowed = target.retarget(&own, 2, &[(elbow, None)]).unwrap();
    assert_eq!(borrowed.pose_at(&target.skeleton, 1.0)[elbow], target.skeleton[elbow].rest);
}

#[test]
fn an_animal_whose_forelegs_outreach_its_head_is_matched_along_its_spine() {
    let animal = |nose: [f32; 3], has_forelegs: bool| {
        let mut rows = vec![
            ("a", None, [0.0, 1.0, 0.0]),
            ("b", Some(0), [0.0, 1.0, 1.0]),
            ("c", Some(1), [0.0, 1.1, 1.2]),
            ("d", Some(2), nose),
        ];
        for (hub, x) in [(0, 0.2), (0, -0.2), (1, 0.2), (1, -0.2)].into_iter().take(if has_forelegs { 4 } else { 2 }) {
            let (first, z) = (rows.len(), hub as f32);
            rows.extend([
                ("e", Some(hub), [x, 0.9, z]),
                ("f", Some(first), [x, 0.5, z]),
                ("g", Some(first + 1), [x, 0.0, z]),
            ]);
        }
        Document::new(crate::samples::skeleton_of(&rows), Vec::new()).unwrap()
    };
    let (short, long) = (animal([0.0, 1.1, 1.5], true), animal([0.0, 2.0, 1.9], true));
    assert!(short.match_joints(&long).iter().all(|&(joint, source)| source == Some(joint)));
    assert_eq!(short.unmatched_limbs(&long, &[]), None);
    let warning = short.unmatched_limbs(&animal([0.0, 1.1, 1.5], false), &[]).unwrap();
    assert!(warning.contains("nothing matches the limbs from"), "{warning}");
}

/// The most that a joint of the two clips is apart, on the stranger.
fn apart(a: &Clip, b: &Clip) -> f32 {
    let target = stranger();
    let at = |time: f32| {
        let each = |joint| place(&target, a, joint, time).distance(place(&target, b, joint, time));
        target.skeleton.joints().map(each).fold(0.0, f32::max)
    };
    [0.0, 0.3, 0.6, 0.9].into_iter().map(at).fold(0.0, f32::max)
}

#[test]
fn a_source_that_is_saved_in_a_pose_gives_the_same_clip() {
    let (own, mut posed) = (mannequin(), mannequin());
    let poses: Vec<_> = (0..=33).map(|frame| own.clips[1].pose_at(&own.skeleton, frame as f32 / 30.0)).collect();
    let mut joints = own.skeleton.to_joints();
    own.skeleton.nodes().for_each(|node| joints[node.index()].rest = poses[3][node]);
    posed.skeleton = Skeleton::new(joints).unwrap().into();
    let clip = posed.add_clip(Clip::from_poses("walk", &posed.skeleton, &poses, 30.0, [])).unwrap();
    let apart = apart(&stranger().retarget(&own, 1, &[]).unwrap(), &stranger().retarget(&posed, clip, &[]).unwrap());
    assert!(apart < 4.0, "{apart} cm");
}

#[test]
fn a_first_frame_for_calibration_is_left_out() {
    let own = mannequin();
    let mut capture = Document::new(Skeleton::clone(&own.skeleton), Vec::new()).unwrap();
    let walking = (0..=33).map(|frame| own.clips[1].pose_at(&own.skeleton, frame as f32 / 30.0));
    let mut t_pose = own.skeleton.rest().clone();
    for (name, sign) in [("leftUpperArm", 1.0), ("rightUpperArm", -1.0)] {
        let arm = own.skeleton.find(name).unwrap();
        let along = own.skeleton[own.skeleton.next_in_limb(arm).unwrap()].rest.translation.normalize();
        t_pose[arm].rotation = Quat::from_rotation_arc(along, Vec3::X * sign);
    }
    let poses: Vec<_> = std::iter::once(t_pose).chain(walking).collect();
    let [with, without] = [0, 1].map(|skipped| {
        let clip = capture.add_clip(Clip::from_poses("walk", &own.skeleton, &poses[skipped..], 30.0, [])).unwrap();
        stranger().retarget(&capture, clip, &[]).unwrap()
    });
    assert!((with.seconds() - without.seconds()).abs() < 1e-3 && apart(&with, &without) < 1.0);
}

#[test]
fn a_closed_loop_stays_closed() {
    let (target, clip) = (stranger(), stranger().retarget(&mannequin(), 1, &[]).unwrap());
    for joint in target.skeleton.joints() {
        assert!(place(&target, &clip, joint, 0.0).distance(place(&target, &clip, joint, clip.seconds())) < 0.01);
    }
}

#[test]
fn a_big_head_stays_above_the_floor_in_a_fall() {
    let (mut own, mut target) = (mannequin(), mannequin());
    let fall = own.add_clip(own.bake("fall", &crate::Fall::default()).unwrap()).unwrap();
    let (head, part) = (own.skeleton.find("head").unwrap(), &own.parts[0]);
    let pivot = own.skeleton.rest_model().position(head);
    for (vertex, point) in std::sync::Arc::make_mut(&mut target.parts[0].mesh).positions.iter_mut().enumerate() {
        *point = if part.owner(&own.skeleton, vertex) == Some(head) { pivot + (*point - pivot) * 3.5 } else { *point };
    }
    let clip = target.retarget(&own, fall, &[]).unwrap();
    let lowest = target.bounds(&clip.pose_at(&target.skeleton, clip.seconds())).min.y;
    assert!(lowest > -0.05, "{lowest}");
}
