//! Our own models, spoiled in the ways that downloads are, must come out with the same body plan.

use std::sync::Arc;

use glam::{Affine3A, Quat};

use super::*;
use crate::body::Kind;
use crate::document::joints;
use crate::math::{Bounds, Transform};
use crate::mesh::Mesh;
use crate::rigging::Sculpt;
use crate::skeleton::{Joint, Skeleton};
use crate::skin::Part;
use crate::{Fault, MoveSet, Progress, formats};

fn bare(mesh: Mesh) -> Document {
    Document::new(Skeleton::default(), vec![Part::new("scan", mesh)]).unwrap()
}

/// Its triangles as they are in `pose`, with no skeleton.
fn stripped(model: &Document, pose: &Pose, change: Affine3A) -> Mesh {
    let mut mesh =
        Mesh::new(vertices(model, pose).into_iter().map(|point| change.transform_point3(point)).collect(), Vec::new());
    let mut first = 0;
    for part in &model.parts {
        mesh.triangles.extend(part.mesh.triangles.iter().map(|triangle| triangle.map(|corner| corner + first)));
        first += part.mesh.positions.len() as u32;
    }
    mesh
}

/// Its kind, its legs and its arms, once it has passed its trial.
fn prepared(model: &mut Document) -> (Kind, usize, usize) {
    assert_eq!(model.prepare(&Progress::default()).unwrap().faults, []);
    let rig = model.rig().unwrap();
    (rig.kind, rig.legs.len(), rig.arms.len())
}

fn figures() -> [(Document, (Kind, usize, usize)); 2] {
    [(formats::mannequin(), (Kind::Person, 2, 2)), (formats::Sample::Dog.open(), (Kind::Animal, 4, 0))]
}

fn run(model: &Document) -> Clip {
    model
        .move_set(
            &MoveSet { moves: vec!["run".into()], ..MoveSet::default() },
            &Default::default(),
            &Progress::default(),
        )
        .unwrap()
        .remove(0)
}

#[test]
fn a_stripped_figure_is_stood_up_and_faces_its_way_however_it_was_turned_scaled_and_posed() {
    let mut random = fastrand::Rng::with_seed(29);
    for (model, body) in figures() {
        for up in [Vec3::Y, Vec3::Z, Vec3::NEG_Z] {
            let turn = Quat::from_rotation_arc(Vec3::Y, up)
                * Quat::from_rotation_y(random.u8(0..4) as f32 * std::f32::consts::FRAC_PI_2);
            let change = Affine3A::from_scale_rotation_translation(
                Vec3::splat(10f32.powf(4.0 * random.f32() - 2.0)),
                turn,
                Vec3::ZERO,
            );
            let (skeleton, plan) = (model.skeleton(), model.body_plan().unwrap());
            let mut pose = skeleton.rest().clone();
            for bone in plan.limbs().map(|limb| limb.bones[0]) {
                pose[bone].rotation *= Quat::from_rotation_x(0.3 * (random.f32() - 0.5));
            }
            let mut scan = bare(stripped(&model, &pose, change));
            assert_eq!(prepared(&mut scan), body, "with {up} up");
            // The vertices are in the same order, so they show how it has been turned in all.
            let (was, is) = (vertices(&model, &pose), vertices(&scan, scan.skeleton().rest()));
            let span = |axis: Vec3| {
                let ends = [1.0, -1.0].map(|sign| {
                    (0..was.len())
                        .max_by(|&a, &b| (sign * was[a].dot(axis)).total_cmp(&(sign * was[b].dot(axis))))
                        .unwrap()
                });
                (is[ends[0]] - is[ends[1]]).normalize()
            };
            assert!(
                span(Vec3::Y).y > 0.0 && span(Vec3::Z).dot(scan.body_plan().unwrap().forward) > 0.0,
                "with {up} up"
            );
        }
    }
}

#[test]
fn a_skeleton_with_no_weights_is_weighted_and_keeps_its_joints() {
    for (model, body) in figures() {
        let parts = vec![Part::new("body", stripped(&model, model.skeleton().rest(), Affine3A::IDENTITY))];
        let mut idle = Document::new(model.skeleton().clone(), parts).unwrap();
        assert_eq!(prepared(&mut idle), body);
        assert_eq!(idle.skeleton().rest(), model.skeleton().rest());
    }
}

#[test]
fn limbs_with_no_bones_get_them_and_the_rigs_own_clips_play_as_before() {
    for limb in [["Toes", "Foot", "LowerLeg", "UpperLeg"], ["Hand", "LowerArm", "UpperArm", "Shoulder"]] {
        let mut model = formats::mannequin();
        for name in ["left", "right"].iter().flat_map(|side| limb.map(|part| format!("{side}{part}"))) {
            let joint = model.skeleton().find(&name).unwrap();
            joints::delete(&mut model, joint).unwrap();
        }
        model.has_automatic_weights = false;
        let walking = |model: &Document| vertices_at(model, &model.shared_clip("walk").unwrap(), 0.3);
        let before = walking(&model);
        assert_eq!(prepared(&mut model), (Kind::Person, 2, 2), "{limb:?}");
        assert!(furthest_apart(&before, &walking(&reopened(&model))) < 0.03);
    }
}

#[test]
fn rigid_pieces_with_their_origins_on_the_floor_turn_where_they_meet() {
    let model = formats::mannequin();
    let (skeleton, part) = (model.skeleton(), &model.parts[0]);
    let on_floor = |node| Joint { rest: Transform::IDENTITY, limits: None, frame: None, ..skeleton[node].clone() };
    let whole = stripped(&model, skeleton.rest(), Affine3A::IDENTITY);
    let piece = |joint| {
        let own =
            part.mesh.triangles.iter().filter(|triangle| part.owner(skeleton, triangle[0] as usize) == Some(joint));
        let positions: Vec<_> = own.flatten().map(|&corner| whole.positions[corner as usize]).collect();
        let triangles = (0..positions.len() as u32).collect::<Vec<_>>().as_chunks().0.to_vec();
        (!positions.is_empty())
            .then(|| Part { node: Some(joint), ..Part::new("piece", Mesh::new(positions, triangles)) })
    };
    let pieces = skeleton.joints().filter_map(piece).collect();
    let mut robot = Document::new(Skeleton::new(skeleton.nodes().map(on_floor).collect()).unwrap(), pieces).unwrap();
    assert_eq!(prepared(&mut robot), (Kind::Person, 2, 2));
    let (knee, plan) = (skeleton.find("leftLowerLeg").unwrap(), robot.body_plan().unwrap());
    assert!(plan.pivots[knee.index()].distance(skeleton.rest_model().position(knee)) < 0.08);
}

/// One skin round a person whose wrists are at `wrist`, and round whatever else `more` adds.
fn generated(wrist: Vec3, more: impl FnOnce(&mut Sculpt)) -> Document {
    let mut sculpt = Sculpt::default();
    for side in [1.0, -1.0].map(|x| Vec3::new(x, 1.0, 1.0)) {
        let (shoulder, hip, ankle) =
            (Vec3::new(0.19, 1.42, 0.0), Vec3::new(0.09, 0.93, 0.0), Vec3::new(0.15, 0.05, 0.0));
        let limbs = [
            (Vec3::new(0.05, 0.98, 0.0), Vec3::new(0.06, 1.36, 0.0), 0.11, 0.11),
            (Vec3::Y * 1.4, Vec3::Y * 1.6, 0.05, 0.05),
            (Vec3::Y * 1.66, Vec3::Y * 1.7, 0.1, 0.1),
            (Vec3::Y * 1.42, shoulder, 0.06, 0.06),
            (shoulder, shoulder.lerp(wrist, 1.2), 0.055, 0.038),
            (hip, ankle, 0.08, 0.04),
            (ankle.with_y(0.035), Vec3::new(0.15, 0.035, 0.15), 0.04, 0.035),
        ];
        limbs.into_iter().for_each(|(from, to, first, last)| {
            sculpt.limb(&[(from * side, first), (to * side, last)], Vec3::ONE, 0.005)
        });
    }
    more(&mut sculpt);
    bare(sculpt.mesh(0.018).unwrap())
}

#[test]
fn hands_that_are_fused_to_the_thighs_pull_no_web_in_a_run() {
    let mut model = generated(Vec3::new(0.2, 0.88, 0.02), |_| ());
    assert_eq!(prepared(&mut model), (Kind::Person, 2, 2));
    let (model, edges) = (reopened(&model), crate::mesh::edges(&model.parts[0].mesh.triangles));
    let (clip, rest) = (run(&model), vertices(&model, model.skeleton().rest()));
    for posed in (0..6).map(|moment| vertices_at(&model, &clip, clip.seconds() * moment as f32 / 6.0)) {
        let growth = |&[a, b]: &[u32; 2]| {
            posed[a as usize].distance(posed[b as usize]) - rest[a as usize].distance(rest[b as usize])
        };
        // Above this the arm is rightly one skin with the trunk, and its armpit stretches.
        let below_armpits = edges.iter().filter(|edge| rest[edge[0] as usize].y < 1.25);
        let worst = below_armpits.max_by(|a, b| growth(a).total_cmp(&growth(b))).unwrap();
        assert!(growth(worst) < 0.1, "{} at {}", growth(worst), rest[worst[0] as usize]);
    }
}

#[test]
fn fused_ground_and_a_stray_stay_put_until_they_are_deleted() {
    let mut model = generated(Vec3::new(0.57, 1.03, 0.02), |sculpt| {
        for z in (-25..=25).map(|row| row as f32 * 0.02) {
            sculpt.limb(&[(Vec3::new(-0.5, -0.025, z), 0.03), (Vec3::new(0.5, -0.025, z), 0.03)], Vec3::ONE, 0.005);
        }
        sculpt.limb(&[(Vec3::new(1.3, 0.5, 0.0), 0.12), (Vec3::new(1.3, 0.55, 0.0), 0.12)], Vec3::ONE, 0.005);
    });
    assert_eq!(prepared(&mut model), (Kind::Person, 2, 2));
    let (rest, running) = (vertices(&model, model.skeleton().rest()), vertices_at(&model, &run(&model), 0.2));
    let is_scenery = |point: &Vec3| point.x > 1.0 || (point.y < 0.02 && point.z < -0.2);
    assert!(rest.iter().zip(&running).filter(|own| is_scenery(own.0)).all(|(was, is)| was.distance(*is) < 1e-4));
    model.delete_scenery();
    let left: Bounds = vertices(&reopened(&model), model.skeleton().rest()).into_iter().collect();
    assert!(left.max.x < 0.75 && left.min.z > -0.2, "{left:?}");
}

#[test]
fn pigtails_that_reach_past_the_hands_are_no_arms() {
    let wrist = Vec3::new(0.42, 0.98, 0.02);
    let mut model = generated(wrist, |sculpt| {
        [1.0, -1.0].into_iter().for_each(|side| {
            sculpt.limb(
                &[(Vec3::new(0.08 * side, 1.72, 0.0), 0.04), (Vec3::new(0.65 * side, 1.55, 0.0), 0.04)],
                Vec3::ONE,
                0.005,
            )
        });
    });
    assert_eq!(prepared(&mut model), (Kind::Person, 2, 2));
    assert!(model.skeleton().rest_model().position(model.skeleton().find("leftHand").unwrap()).distance(wrist) < 0.12);
}

#[test]
fn a_mesh_that_hangs_from_no_joint_goes_with_the_hand_that_it_touches() {
    let mut model = formats::mannequin();
    let hand = model.skeleton().find("leftHand").unwrap();
    let grip = model.skeleton().rest_model().position(hand) + model.skeleton().bone(hand) / 2.0;
    model.parts.push(Part::new(
        "string",
        Mesh::new(vec![grip, grip + Vec3::Z * 0.5, grip + Vec3::new(0.01, 0.0, 0.5)], vec![[0, 1, 2]]),
    ));
    prepared(&mut model);
    assert_eq!(reopened(&model).parts[1].owner(model.skeleton(), 0), Some(hand));
}

#[test]
fn skin_that_tears_fails_the_trial() {
    let mut model = formats::mannequin();
    let ([foot, head], rest) = (
        ["leftFoot", "head"].map(|name| model.skeleton().find(name).unwrap()),
        vertices(&model, model.skeleton().rest()),
    );
    let crown = (0..rest.len())
        .filter(|&vertex| model.parts[0].owner(model.skeleton(), vertex) == Some(head) && rest[vertex].y > 1.75)
        .collect::<Vec<_>>();
    let binding = model.parts[0].binding.as_mut().unwrap();
    let slot = binding.skin.slot_of(foot).unwrap() as u16;
    crown.into_iter().for_each(|vertex| _ = Arc::make_mut(&mut binding.weights).set(vertex, &mut [(slot, 1.0)]));
    let faults = model.prepare(&Progress::default()).unwrap().faults;
    assert!(
        faults.iter().any(|fault| matches!(fault, Fault::Tears(..)) && fault.to_string().contains("leftFoot")),
        "{faults:?}"
    );
}
