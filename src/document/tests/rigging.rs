use glam::{Quat, Vec3, vec3};

use super::{furthest_apart, vertices};
use crate::document::{Brush, Dab, Document, joints, mirror_plane};
use crate::formats::mannequin;
use crate::math::Transform;
use crate::mesh::Mesh;
use crate::progress::Progress;
use crate::rigging::{Sculpt, Template};
use crate::samples::skeleton_of;
use crate::skeleton::{JointId, Skeleton};
use crate::skin::Part;

pub(super) fn tubes(tubes: &[(Vec3, Vec3, f32)], cell: f32) -> Mesh {
    let mut sculpt = Sculpt::default();
    tubes.iter().for_each(|&(from, to, radius)| sculpt.limb(&[(from, radius), (to, radius)], Vec3::ONE, 0.0));
    sculpt.mesh(cell).unwrap()
}

pub(super) fn weighed(skeleton: Skeleton, meshes: Vec<Mesh>) -> Document {
    let mut model = Document::new(skeleton, meshes.into_iter().map(|mesh| Part::new("", mesh)).collect()).unwrap();
    model.auto_weight(&Progress::default()).unwrap();
    model
}

fn weight(model: &Document, part: usize, vertex: usize, joint: JointId) -> f32 {
    model.parts[part].influences(&model.skeleton, vertex).filter(|pair| pair.0 == joint).map(|pair| pair.1).sum()
}

fn leg() -> (Skeleton, Mesh) {
    let rows = [("hip", None, [0.0, 1.0, 0.0]), ("knee", Some(0), [0.0, 0.5, 0.0]), ("ankle", Some(1), [0.0; 3])];
    (skeleton_of(&rows), tubes(&[(Vec3::Y, Vec3::ZERO, 0.1)], 0.025))
}

fn bare(model: &Document) -> Document {
    let mesh = Mesh::new(vertices(model, model.skeleton.rest()), model.parts[0].mesh.triangles.clone());
    Document::new(Skeleton::default(), vec![Part::new("", mesh)]).unwrap()
}

#[test]
fn a_hand_a_centimetre_from_a_thigh_shares_no_weight_with_it() {
    // The hand's bone is nearer to the thigh's skin than the thigh's own bone is.
    let skeleton = skeleton_of(&[
        ("chest", None, [0.0, 1.0, 0.0]),
        ("thigh", Some(0), [0.0, 0.6, 0.0]),
        ("knee", Some(1), [0.0, 0.0, 0.0]),
        ("arm", Some(0), [0.13, 1.0, 0.0]),
        ("hand", Some(3), [0.13, 0.45, 0.0]),
    ]);
    let (shoulder, fingers) = (vec3(0.13, 1.0, 0.0), vec3(0.13, 0.3, 0.0));
    let mesh = tubes(&[(Vec3::Y, Vec3::ZERO, 0.1), (Vec3::Y, shoulder, 0.03), (shoulder, fingers, 0.02)], 0.006);
    let model = weighed(skeleton, vec![mesh]);
    let beside = model.parts[0].mesh.positions.iter().enumerate().filter(|(_, position)| position.y < 0.5);
    for (vertex, position) in beside {
        let of_arm = weight(&model, 0, vertex, JointId::new(3)) + weight(&model, 0, vertex, JointId::new(4));
        assert!((of_arm - f32::from(position.x > 0.105)).abs() < 0.01, "{position} has {of_arm} of the arm");
    }
}

#[test]
fn a_mesh_cut_into_loose_triangles_with_holes_does_not_tear() {
    let (skeleton, mesh) = leg();
    let kept = mesh.triangles.iter().enumerate().filter(|(at, _)| at % 17 != 0).flat_map(|(_, triangle)| *triangle);
    let corners: Vec<_> = kept.collect();
    let soup = Mesh::new(
        corners.iter().map(|&corner| mesh.positions[corner as usize]).collect(),
        (0..corners.len() as u32 / 3)
            .map(|face| [3 * face, 3 * face + 1 + face % 2, 3 * face + 2 - face % 2])
            .collect(),
    );
    let model = weighed(skeleton, vec![soup]);
    let mut seen = vec![None; mesh.positions.len()];
    for (vertex, &corner) in corners.iter().enumerate() {
        let (knee, y) = (weight(&model, 0, vertex, JointId::new(1)), mesh.positions[corner as usize].y);
        assert_eq!(*seen[corner as usize].get_or_insert(knee), knee);
        assert!(!(0.22..0.28).contains(&y) || knee > 0.8, "the shin has only {knee} of the knee");
    }
}

#[test]
fn a_buckle_on_a_joint_moves_rigidly() {
    let (skeleton, mesh) = leg();
    let buckle = tubes(&[(vec3(0.0, 0.49, 0.115), vec3(0.0, 0.51, 0.115), 0.015)], 0.005);
    let model = weighed(skeleton, vec![mesh, buckle]);
    let of_knee = |vertex| weight(&model, 1, vertex, JointId::new(1));
    assert!((0.2..0.8).contains(&of_knee(0)));
    assert!((0..model.parts[1].mesh.positions.len()).all(|vertex| of_knee(vertex) == of_knee(0)));
}

#[test]
fn a_skeleton_wholly_outside_the_mesh_still_weights_it_and_says_so() {
    let skeleton = skeleton_of(&[("a", None, [2.0, 1.0, 0.0]), ("b", Some(0), [2.0, 0.0, 0.0])]);
    let mut model = Document::new(skeleton, vec![Part::new("", leg().1)]).unwrap();
    let notes = model.auto_weight(&Progress::default()).unwrap();
    assert!(notes.iter().any(|note| note.contains("no bone is inside the mesh")), "{notes:?}");
    let total = |vertex| model.parts[0].influences(&model.skeleton, vertex).map(|pair| pair.1).sum::<f32>();
    assert!((0..model.vertex_count()).all(|vertex| (total(vertex) - 1.0).abs() < 1e-5));
}

#[test]
fn the_biped_template_finds_the_mannequins_own_limb_joints_whichever_way_it_faces() {
    for degrees in [0.0f32, 12.0, 45.0, -120.0] {
        let (own, mut model, rotation) = (mannequin(), bare(&mannequin()), Quat::from_rotation_y(degrees.to_radians()));
        model.place_mesh(Transform { rotation, ..Transform::IDENTITY }).unwrap();
        model.find_skeleton(Some(Template::Biped), &Progress::default()).unwrap();
        for side in ["left", "right"] {
            for part in ["UpperLeg", "LowerLeg", "Foot", "UpperArm", "LowerArm", "Hand"] {
                let name = format!("{side}{part}");
                let position =
                    |model: &Document| model.skeleton.rest_model().position(model.skeleton.find(&name).unwrap());
                let miss = position(&model).distance(rotation * position(&own));
                assert!(miss < 0.07, "at {degrees}°, {name} is {miss} m out");
            }
        }
    }
}

#[test]
fn the_biped_template_refuses_a_figure_on_its_back() {
    let mut model = bare(&mannequin());
    model.place_mesh(Transform { rotation: Quat::from_rotation_x(1.57), ..Transform::IDENTITY }).unwrap();
    let error = model.find_skeleton(Some(Template::Biped), &Progress::default()).unwrap_err();
    assert!(error.to_string().contains("lying down"), "{error}");
}

#[test]
fn the_quadruped_template_puts_a_foot_under_each_corner_of_the_dog() {
    let mut model =
        bare(&crate::formats::open(concat!(env!("CARGO_MANIFEST_DIR"), "/models/dog.glb")).unwrap().document);
    model.find_skeleton(Some(Template::Quadruped), &Progress::default()).unwrap();
    let position = |name: &str| model.skeleton.rest_model().position(model.skeleton.find(name).unwrap());
    assert!(position("head").z > position("chest").z && position("chest").z > position("hips").z);
    for (foot, x, z) in [("leftFrontFoot", 1.0, 1.0), ("rightHindFoot", -1.0, -1.0)] {
        let from_spine = position(foot) - position("spine");
        assert!(from_spine.x * x > 0.0 && from_spine.z * z > 0.0 && position(foot).y < 0.4 * position("spine").y);
    }
}

#[test]
fn a_round_head_gets_bones_for_stubby_ears_and_keeps_its_muzzle() {
    for has_ears in [false, true] {
        let (skull, muzzle) = (vec3(0.0, 0.75, 0.42), vec3(0.0, 0.68, 0.58));
        let mut limbs = vec![
            (vec3(0.0, 0.42, -0.25), vec3(0.0, 0.42, 0.2), 0.2),
            (skull, muzzle, 0.14),
            (skull, skull - 0.01 * Vec3::Y, 0.22),
        ];
        for x in [-1.0, 1.0] {
            limbs.extend([-0.25, 0.2].map(|z| (vec3(0.12 * x, 0.4, z), vec3(0.13 * x, 0.07, z), 0.07)));
            limbs.extend(has_ears.then_some((skull, skull + vec3(0.3 * x, 0.12, 0.0), 0.045)));
        }
        let mut model = Document::new(Skeleton::default(), vec![Part::new("", tubes(&limbs, 0.02))]).unwrap();
        model.find_skeleton(Some(Template::Quadruped), &Progress::default()).unwrap();
        assert_eq!(["leftEar1", "rightEar1"].map(|name| model.skeleton.find(name).is_ok()), [has_ears; 2]);
        let head = model.skeleton.find("head").unwrap();
        for (vertex, _) in model.parts[0].mesh.positions.iter().enumerate().filter(|own| own.1.z > 0.68) {
            assert!(weight(&model, 0, vertex, head) > 0.9, "{has_ears}: {}", weight(&model, 0, vertex, head));
        }
    }
}

#[test]
fn a_hand_that_stands_on_its_wrist_is_not_taken_for_a_person() {
    let palm = vec3(0.0, 0.35, 0.0);
    let mut limbs = vec![(Vec3::Y * 0.1, palm, 0.13)];
    let tips = [(-0.4, 0.5, 0.1), (-0.17, 0.9, 0.0), (0.0, 0.95, -0.05), (0.17, 0.85, 0.05), (0.32, 0.7, 0.1)];
    limbs.extend(tips.map(|tip| (palm, Vec3::from(tip), 0.045)));
    let mut model = Document::new(Skeleton::default(), vec![Part::new("", tubes(&limbs, 0.02))]).unwrap();
    model.find_skeleton(None, &Progress::default()).unwrap();
    assert!(model.skeleton.find("hips").is_err() && model.skeleton.len() > tips.len());
}

#[test]
fn an_extracted_skeleton_reaches_each_limb_and_is_symmetric() {
    let (own, mut model) = (mannequin(), bare(&mannequin()));
    model.find_skeleton(Some(Template::Curves), &Progress::default()).unwrap();
    let positions: Vec<_> = model.skeleton.joints().map(|joint| model.skeleton.rest_model().position(joint)).collect();
    let nearest = |position: Vec3| positions.iter().map(|other| other.distance(position)).fold(f32::MAX, f32::min);
    assert!(positions.iter().all(|&position| nearest(position * vec3(-1.0, 1.0, 1.0)) < 1e-3));
    for tip in ["head", "leftHand", "rightFoot"] {
        assert!(nearest(own.skeleton.rest_model().position(own.skeleton.find(tip).unwrap())) < 0.15, "{tip}");
    }
}

#[test]
fn inserting_and_deleting_a_joint_leave_the_clips_as_they_were() {
    let mut model = mannequin();
    let walking = |model: &Document| vertices(model, &model.clips[1].pose_at(&model.skeleton, 0.3));
    let before = walking(&model);
    let joint = model.skeleton.find("leftLowerLeg").unwrap();
    let new = joints::insert(&mut model, joint, 0.5, None).unwrap();
    assert!((0..model.vertex_count()).any(|vertex| weight(&model, 0, vertex, new) > 0.5));
    assert!(furthest_apart(&before, &walking(&model)) < 1e-4);
    joints::delete(&mut model, new).unwrap();
    assert!(furthest_apart(&before, &walking(&model)) < 1e-4);
}

#[test]
fn moving_and_reparenting_a_joint_leave_the_mesh_where_it_is() {
    let mut model = mannequin();
    let (before, mirror) =
        (vertices(&model, model.skeleton.rest()), mirror_plane(&model, model.bounds(model.skeleton.rest())));
    let find = |model: &Document, name| model.skeleton.find(name).unwrap();
    let joint = find(&model, "leftLowerLeg");
    joints::move_to(&mut model, joint, vec3(0.1, 0.4, 0.0), Some(&mirror)).unwrap();
    let (joint, parent) = (find(&model, "head"), find(&model, "rightToes"));
    joints::reparent(&mut model, joint, parent).unwrap();
    assert!(
        model.skeleton.rest_model().position(find(&model, "rightLowerLeg")).abs_diff_eq(vec3(-0.1, 0.4, 0.0), 1e-4)
    );
    assert!(furthest_apart(&before, &vertices(&model, model.skeleton.rest())) < 1e-5);
    let (joint, parent) = (find(&model, "spine"), find(&model, "neck"));
    assert!(joints::reparent(&mut model, joint, parent).is_err());
}

#[test]
fn the_brush_adds_weight_under_it_and_on_the_other_side() {
    let mut model = mannequin();
    let (mirror, rest) = (mirror_plane(&model, model.bounds(model.skeleton.rest())), model.skeleton.rest().clone());
    let positions = vertices(&model, &rest);
    let near =
        |position: Vec3| (0..positions.len()).min_by_key(|&at| positions[at].distance(position).to_bits()).unwrap();
    let [left, right] = [1.0, -1.0].map(|side| near(vec3(0.1 * side, 0.7, 0.1)));
    let hands = ["leftHand", "rightHand"].map(|name| model.skeleton.find(name).unwrap());
    let dab = Dab {
        joint: hands[0],
        brush: Brush::Add,
        centre: positions[left],
        radius: 0.06,
        strength: 0.5,
        is_mirrored: true,
    };
    model.paint(&dab, &rest, Some(&mirror)).unwrap();
    assert!((weight(&model, 0, left, hands[0]) - 0.5).abs() < 0.02);
    assert!((weight(&model, 0, right, hands[1]) - 0.5).abs() < 0.05);
}

#[test]
fn clips_still_move_a_mesh_that_gets_a_new_skeleton() {
    let (old, mut new) = (mannequin(), mannequin());
    let notes = new.find_skeleton(Some(Template::Biped), &Progress::default()).unwrap();
    assert!(notes.iter().any(|note| note.contains("clips were fitted")), "{notes:?}");
    let waving = |model: &Document| vertices(model, &model.clips[2].pose_at(&model.skeleton, 1.0));
    let (wave, off) = (
        furthest_apart(&waving(&old), &vertices(&old, old.skeleton.rest())),
        furthest_apart(&waving(&old), &waving(&new)),
    );
    assert!(wave > 0.7 && off < 0.25 * wave, "{off} of {wave}");
}

/// A person of tubes, 1.6 m tall, with its hands here.
fn person(hand: Vec3) -> Vec<(Vec3, Vec3, f32)> {
    let mut limbs = vec![(Vec3::Y * 0.85, Vec3::Y * 1.2, 0.15), (Vec3::Y * 1.2, Vec3::Y * 1.45, 0.05)];
    limbs.push((Vec3::Y * 1.47, Vec3::Y * 1.5, 0.1));
    for side in [Vec3::ONE, vec3(-1.0, 1.0, 1.0)] {
        let (shoulder, ankle) = (vec3(0.22, 1.25, 0.0) * side, vec3(0.13, 0.06, 0.0) * side);
        limbs.extend([(Vec3::Y * 1.25, shoulder, 0.06), (shoulder, hand * side, 0.05)]);
        limbs.extend([(vec3(0.1, 0.8, 0.0) * side, ankle, 0.06), (ankle, ankle + Vec3::Z * 0.15, 0.06)]);
    }
    limbs
}

fn rigged(meshes: Vec<Mesh>) -> Document {
    let parts = meshes.into_iter().map(|mesh| Part::new("", mesh)).collect();
    let mut model = Document::new(Skeleton::default(), parts).unwrap();
    model.find_skeleton(None, &Progress::default()).unwrap();
    model
}

fn position(model: &Document, name: &str) -> Vec3 {
    model.skeleton.rest_model().position(model.skeleton.find(name).unwrap())
}

#[test]
fn the_ground_that_a_person_was_modelled_on_is_not_rigged_and_stays_put() {
    let corners = [[-2.0, -2.0], [-2.0, 2.0], [2.0, 2.0], [2.0, -2.0]].map(|[x, z]| vec3(x, 0.0, z));
    let ground = Mesh::new(corners.to_vec(), vec![[0, 1, 2], [0, 2, 3]]);
    let model = rigged(vec![tubes(&person(vec3(0.75, 1.1, 0.0)), 0.025), ground]);
    assert!(position(&model, "leftHand").x > 0.5);
    for clip in model.move_set(&crate::bake::MoveSet::default(), &Default::default(), &Progress::default()).unwrap() {
        let points = super::vertices_at(&model, &clip, clip.seconds() / 2.0);
        assert!(furthest_apart(&points[points.len() - 4..], &corners) < 1e-3, "{}", clip.name);
    }
}

#[test]
fn two_swords_are_not_taken_for_arms() {
    let hand = vec3(0.75, 1.1, 0.0);
    let sword = |grip: Vec3, length: f32| tubes(&[(grip, grip + Vec3::Z * length, 0.03)], 0.02);
    let model = rigged(vec![tubes(&person(hand), 0.025), sword(hand, 1.3), sword(hand.with_x(-hand.x), 1.1)]);
    assert!(position(&model, "leftHand").distance(hand) < 0.2);
    assert_eq!(weight(&model, 1, 0, model.skeleton.find("leftHand").unwrap()), 1.0);
}

#[test]
fn a_brute_whose_knuckles_are_on_the_floor_has_two_legs_and_two_arms() {
    let model = rigged(vec![tubes(&person(vec3(0.6, 0.06, 0.1)), 0.025)]);
    let plan = model.body_plan().unwrap();
    assert_eq!((plan.legs.len(), plan.arms.len()), (2, 2));
    assert!(position(&model, "leftFoot").x < 0.25 && position(&model, "leftHand").x > 0.4);
}

#[test]
fn a_long_neck_gets_several_bones_and_antlers_get_none() {
    let (skull, tip) = (vec3(0.0, 1.5, 0.6), vec3(0.3, 1.95, 0.55));
    let mut limbs = vec![(vec3(0.0, 0.7, -0.4), vec3(0.0, 0.7, 0.3), 0.18), (vec3(0.0, 0.7, 0.3), skull, 0.07)];
    limbs.push((skull, skull + vec3(0.0, -0.03, 0.2), 0.08));
    for side in [Vec3::ONE, vec3(-1.0, 1.0, 1.0)] {
        limbs.extend([-0.4, 0.3].map(|z| (vec3(0.12, 0.65, z) * side, vec3(0.13, 0.05, z) * side, 0.05)));
        let fork = skull.lerp(tip, 0.4) * side;
        limbs.extend([(skull, tip * side, 0.025), (fork, fork + vec3(0.0, 0.2, 0.15), 0.025)]);
    }
    let model = rigged(vec![tubes(&limbs, 0.018)]);
    assert!(position(&model, "head").distance(skull) < 0.15 && model.skeleton.find("neck2").is_ok());
    assert!(model.skeleton.find("leftEar1").is_err());
}

#[test]
fn an_arm_that_is_set_into_a_trunk_takes_none_of_it() {
    let rows = [
        ("hips", None, [0.0, 0.2, 0.0]),
        ("chest", Some(0), [0.0, 0.9, 0.0]),
        ("arm", Some(0), [0.2, 0.5, 0.0]),
        ("hand", Some(2), [0.9, 0.5, 0.0]),
    ];
    let (trunk, arm) = ((Vec3::Y * 0.2, Vec3::Y * 0.9, 0.3), (vec3(0.25, 0.5, 0.0), vec3(0.9, 0.5, 0.0), 0.08));
    let model = weighed(skeleton_of(&rows), vec![tubes(&[trunk], 0.03), tubes(&[arm], 0.03)]);
    assert!((0..model.parts[0].mesh.positions.len()).all(|vertex| weight(&model, 0, vertex, JointId::new(2)) < 0.05));
}

#[test]
fn the_brim_of_a_hat_is_no_pair_of_ears() {
    let mut limbs = person(vec3(0.75, 1.1, 0.0));
    let spoke = |at: u8| Quat::from_rotation_y(f32::from(at) * 0.1) * vec3(0.3, 1.55, 0.0);
    limbs.extend((0..63).map(|at| (Vec3::Y * 1.55, spoke(at), 0.02)));
    let model = rigged(vec![tubes(&limbs, 0.015)]);
    assert!(model.skeleton.find("head").is_ok() && model.skeleton.find("leftEar1").is_err());
}
