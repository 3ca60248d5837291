//! Sources of motion as people have them, and what a retargeted clip must keep.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::dialects::Figure;
use super::{furthest_apart, path_of, placed, scripted, vertices_at};
use crate::bake::RootMotion;
use crate::clip::{Clip, Interpolation, Property, Track};
use crate::document::{Document, Retarget, joints};
use crate::formats::mannequin;
use crate::math::Transform;
use crate::mesh::Morph;
use crate::progress::Progress;
use crate::skeleton::Skeleton;

/// The mannequin with other axes, so that a clip is carried over and not copied.
fn target() -> Document {
    let rolls_bones = 9;
    Figure::of(&mannequin()).rewritten(&mut fastrand::Rng::with_seed(0), |at, _| at == rolls_bones).model
}

fn with_notes(target: &Document, source: &Document, clip: usize) -> (Clip, Vec<String>) {
    let wanted = Retarget { clips: vec![clip], ..Retarget::default() };
    let (mut clips, notes) = target.retarget_with_notes(source, &wanted, &Progress::default()).unwrap();
    (clips.remove(0), notes)
}

#[test]
fn a_first_key_is_motion_and_a_captures_t_pose_is_not() {
    let raised = "angles leftUpperArm 0,80,0\nangles rightUpperArm 0,80,0\nkey\n";
    let keyed = scripted(&format!("new-clip a\nseek 1\n{raised}seek 2\nkey"));
    assert_eq!(with_notes(&target(), &keyed, 3).0.seconds(), 2.0);

    let (mut captured, skeleton) = (keyed.clone(), &keyed.skeleton);
    let frames: Vec<_> = (0..=30).map(|frame| keyed.clips[3].pose_at(skeleton, frame as f32)).collect();
    captured.add_clip(Clip::from_poses("take", skeleton, &frames, 30.0, [])).unwrap();
    let (clip, notes) = with_notes(&target(), &captured, 4);
    assert!((clip.seconds() - 29.0 / 30.0).abs() < 1e-4 && notes[0].contains("calibration"));
    captured.find_skeleton(None, &Progress::default()).unwrap();
    let hand = path_of(&captured, &captured.clips[4], "leftHand");
    assert!(hand[0].distance(hand[5]) > 0.3, "a new rig keeps every frame of the model's own clips");
}

#[test]
fn a_source_that_stands_along_z_lends_the_same_walk() {
    let tipped = Transform { rotation: Quat::from_rotation_x(std::f32::consts::FRAC_PI_2), ..Transform::IDENTITY };
    let target = target();
    let [upright, along_z] =
        [mannequin(), placed(&mannequin(), tipped)].map(|source| with_notes(&target, &source, 1).0);
    assert!(furthest_apart(&vertices_at(&target, &upright, 0.3), &vertices_at(&target, &along_z, 0.3)) < 0.01);
}

#[test]
fn a_turned_stance_with_no_reference_pose_stays_turned() {
    let (posed, target) =
        (scripted("angles hips 20,0,0\nangles leftUpperLeg 0,30,0\nnew-clip a\nseek 1\nkey"), target());
    let (mut joints, first) = (posed.skeleton.to_joints(), posed.clips[3].pose_at(&posed.skeleton, 0.0));
    posed.skeleton.nodes().for_each(|node| joints[node.index()].rest = first[node]);
    joints.iter_mut().enumerate().for_each(|(at, joint)| joint.name = format!("b{at}"));
    let bare = Document { skeleton: Arc::new(Skeleton::new(joints).unwrap()), parts: Vec::new(), ..posed.clone() };
    let clip = with_notes(&target, &bare, 3).0;
    let across = path_of(&target, &clip, "leftUpperArm")[0] - path_of(&target, &clip, "rightUpperArm")[0];
    assert!((across.angle_between(Vec3::X).to_degrees() - 20.0).abs() < 3.0, "{across}");
}

#[test]
fn a_borrowed_gait_has_its_ground_speed_and_no_keys_on_what_is_still() {
    let clip = with_notes(&target(), &scripted("bake-walk 1.2 none on 30 1 1 1 1 1 1"), 3).0;
    assert!((clip.ground_speed().unwrap() - 1.2).abs() < 0.05 && clip.loops == Some(true));
    let wave = with_notes(&target(), &mannequin(), 2).0;
    let moves = |track: &Track| {
        track.values.chunks(track.width()).any(|key| key.iter().zip(track.value(0)).any(|(a, b)| (a - b).abs() > 1e-5))
    };
    assert!(wave.ground_speed().is_none() && wave.tracks.iter().all(|track| track.times.len() <= 2 || moves(track)));
}

#[test]
fn an_ik_bone_goes_with_its_foot_in_a_borrowed_clip_and_in_our_own() {
    let mut model = target();
    model.ensure_root_bone().unwrap();
    let (root, foot) =
        (model.skeleton.base(), model.skeleton.rest_model().position(model.skeleton.find("leftFoot").unwrap()));
    let helper = joints::add(&mut model, root, foot, None).unwrap();
    joints::rename(&mut model, helper, "ik_foot_l").unwrap();
    let fall = model.bake("fall", &crate::Fall::default()).unwrap();
    for clip in [
        with_notes(&model, &mannequin(), 1).0,
        model.bake_walk("walk", &Default::default(), &Default::default()).unwrap(),
        fall,
    ] {
        let gap = furthest_apart(&path_of(&model, &clip, "ik_foot_l"), &path_of(&model, &clip, "leftFoot"));
        assert!(gap < 0.02, "{}: {gap}", clip.name);
    }
}

#[test]
fn two_hands_on_one_grip_stay_together_on_broader_shoulders() {
    let source = scripted("reach leftHand 0.04,1.2,0.3\nreach rightHand -0.04,1.2,0.3\nnew-clip aim");
    let mut broad = target();
    let mut nodes = broad.skeleton.to_joints();
    nodes.iter_mut().filter(|joint| joint.name.ends_with("UpperArm")).for_each(|joint| joint.rest.translation *= 1.7);
    broad = Document::new(Skeleton::new(nodes).unwrap(), Vec::new()).unwrap();
    let gap = |model: &Document, clip: &Clip| {
        path_of(model, clip, "leftHand")[0].distance(path_of(model, clip, "rightHand")[0])
    };
    assert!((gap(&broad, &with_notes(&broad, &source, 3).0) - gap(&source, &source.clips[3])).abs() < 0.01);
}

#[test]
fn morph_keys_go_to_the_morph_of_their_name_or_are_named_as_lost() {
    let with_morphs = |names: &[&str]| {
        let (mut model, mut nodes) = (mannequin(), mannequin().skeleton.to_joints());
        let (node, mesh) = (model.parts[0].node.unwrap(), Arc::make_mut(&mut model.parts[0].mesh));
        let positions = vec![Vec3::Z; mesh.positions.len()];
        mesh.morphs = names
            .iter()
            .map(|&name| Morph { name: name.into(), positions: positions.clone(), ..Morph::default() })
            .collect();
        nodes[node.index()].morphs = vec![0.0; names.len()];
        (Document { skeleton: Arc::new(Skeleton::new(nodes).unwrap()), ..model }, node)
    };
    let ((mut source, node), (target, _)) = (with_morphs(&["smile", "blink"]), with_morphs(&["frown", "Smile"]));
    let keys =
        Track::unchecked((node, Property::Morphs), Interpolation::Linear, vec![0.0, 1.0], vec![0.0, 0.0, 0.8, 0.5]);
    source.clips.edit(2, |clip| clip.tracks.push(keys));
    let (clip, notes) = with_notes(&target, &source, 2);
    assert_eq!(clip.pose_at(&target.skeleton, 1.5).morphs(), [0.0, 0.8]);
    assert!(notes[0].contains("\"blink\"") && !notes[0].contains("smile"), "{notes:?}");
}

#[test]
fn a_root_that_turns_and_climbs_does_so_in_the_borrowed_clip() {
    for rise in [0.6, -0.6] {
        let (mut source, mut target) = (mannequin(), target());
        [&mut source, &mut target].into_iter().for_each(|model| _ = model.ensure_root_bone().unwrap());
        let (root, end) = (source.skeleton.base().unwrap(), source.clips[1].seconds());
        let track = |property, values: Vec<f32>| {
            Track::unchecked((root, property), Interpolation::Linear, vec![0.0, end], values)
        };
        let turns = [Quat::IDENTITY, Quat::from_rotation_y(1.0)].map(Quat::to_array).concat();
        let keys =
            [track(Property::Translation, vec![0.0, 0.0, 0.0, 0.3, rise, 1.0]), track(Property::Rotation, turns)];
        source.clips.edit(1, |clip| clip.tracks.extend(keys));
        assert!(source.has_climb(&[1]) && !source.has_climb(&[0]));

        let clip = target.add_clip(with_notes(&target, &source, 1).0).unwrap();
        let last = |model: &Document, name| {
            let pose = model.clips[clip].pose_at(&model.skeleton, end);
            Transform::from_affine(model.skeleton.model_pose(&pose)[model.skeleton.find(name).unwrap()])
        };
        let (root, hips) = (last(&target, "root"), last(&target, "hips").translation);
        let turn = root.rotation * target.skeleton.rest()[target.skeleton.base().unwrap()].rotation.conjugate();
        assert!(
            root.translation.distance(Vec3::new(0.3, rise, 1.0)) < 0.02
                && (crate::math::yaw_of(turn) - 1.0).abs() < 0.01
        );
        assert!((hips.y - root.translation.y - 0.93).abs() < 0.06, "{hips}");
        target.set_root_motion(clip, RootMotion::None).unwrap();
        let in_place = &target.clips[clip];
        assert!(furthest_apart(&vertices_at(&target, in_place, 0.0), &vertices_at(&target, in_place, end)) < 0.08);
    }
}
