//! Figures that are built unlike the mannequin and the dog.

use std::sync::Arc;

use glam::{Vec3, vec3};

use super::rigging::{tubes, weighed};
use super::{path_of, vertices_at};
use crate::bake::{Evolve, MoveSet, Reaction};
use crate::clip::Clip;
use crate::control::Outcome;
use crate::document::Document;
use crate::formats::mannequin;
use crate::math::Transform;
use crate::mesh::Mesh;
use crate::progress::Progress;
use crate::samples::skeleton_of;
use crate::skeleton::{Joint, JointId, Skeleton};
use crate::skin::{Binding, Part, Skin, Weights};

/// A joint's name and its parent's, where it is, and the end and the radius of its flesh. A `left` one gets a twin.
type Row = (&'static str, &'static str, [f32; 3], [f32; 3], f32);

fn figure(rows: &[Row]) -> Document {
    let mut both = Vec::new();
    for &(name, parent, from, to, radius) in rows {
        for (side, x) in [("left", 1.0), ("right", -1.0)].into_iter().take(1 + usize::from(name.starts_with("left"))) {
            let [from, to] = [from, to].map(|point| Vec3::from(point) * vec3(x, 1.0, 1.0));
            both.push((name.replace("left", side), parent.replace("left", side), (from, to, radius)));
        }
    }
    let joints: Vec<_> =
        both.iter().map(|own| (&*own.0, both.iter().position(|other| other.0 == own.1), own.2.0.to_array())).collect();
    weighed(skeleton_of(&joints), vec![tubes(&both.iter().map(|own| own.2).collect::<Vec<_>>(), 0.03)])
}

/// With one bone to each limb.
fn toy() -> Document {
    figure(&[
        ("hips", "", [0.0, 0.6, 0.0], [0.0, 1.0, 0.0], 0.22),
        ("head", "hips", [0.0, 1.25, 0.0], [0.0, 1.5, 0.02], 0.2),
        ("leftLeg", "hips", [0.14, 0.5, 0.0], [0.14, 0.09, 0.02], 0.09),
        ("leftArm", "hips", [0.27, 1.05, 0.0], [0.75, 1.05, 0.0], 0.07),
    ])
}

fn struck(model: &Document, outcome: Outcome, push: Vec3) -> Clip {
    model.react("hit", None, &Reaction { outcome, push, ..Reaction::default() }, &Progress::default()).unwrap().0
}

fn frames<'a>(model: &'a Document, clip: &'a Clip) -> impl Iterator<Item = Vec<Vec3>> + 'a {
    (0..=(clip.seconds() * 15.0) as u32).map(|frame| vertices_at(model, clip, frame as f32 / 15.0))
}

/// The mannequin with one more triangle, whose corners each follow a joint.
fn with_triangle(mut model: Document, corners: [(&str, Vec3); 3]) -> Document {
    let mut weights = Weights::new(3, 4);
    for (vertex, (name, _)) in corners.iter().enumerate() {
        let slot = model.skeleton.joints().position(|joint| model.skeleton[joint].name == *name).unwrap();
        weights.set(vertex, &mut [(slot as u16, 1.0)]);
    }
    let mut part = Part::new("more", Mesh::new(corners.map(|corner| corner.1).to_vec(), vec![[0, 1, 2]]));
    let skin = Arc::new(Skin::at_rest(&model.skeleton, glam::Affine3A::IDENTITY));
    part.binding = Some(Binding { skin, weights: Arc::new(weights) });
    model.parts.push(part);
    model
}

fn at_rest(model: &Document, joint: &str) -> Vec3 {
    model.skeleton.rest_model().position(model.skeleton.find(joint).unwrap())
}

#[test]
fn a_figure_with_no_knees_gets_up_from_its_front_and_its_back() {
    let model = toy();
    for direction in [Vec3::Z, Vec3::NEG_Z] {
        let clip = struck(&model, Outcome::Knockdown, direction * 2.5);
        let head = path_of(&model, &clip, "head");
        assert!(head.iter().any(|point| point.y < 0.5) && (head[head.len() - 1].y - head[0].y).abs() < 0.01);
        assert!(frames(&model, &clip).flatten().all(|point| point.y > -0.06), "{direction}");
    }
}

#[test]
fn a_figure_with_no_knees_totters_before_it_dies() {
    let head = path_of(&toy(), &struck(&toy(), Outcome::Death, Vec3::NEG_Z), "head");
    assert!(head[30].y > 0.85 * head[0].y && head[head.len() - 1].y < 0.4 * head[0].y);
}

#[test]
fn a_sword_that_hangs_from_the_root_stays_in_the_hand() {
    let mut model = mannequin();
    let (mut joints, grip) = (model.skeleton.to_joints(), at_rest(&model, "rightHand") - Vec3::Y * 0.06);
    joints.push(Joint::new("sword", None, Transform::from_translation(grip)));
    model.skeleton = Arc::new(Skeleton::new(joints).unwrap());
    let model = with_triangle(model, [Vec3::ZERO, Vec3::Y * 0.04, Vec3::Z * 0.7].map(|out| ("sword", grip + out)));
    for clip in model.move_set(&MoveSet::default(), &Default::default(), &Progress::default()).unwrap() {
        let [hand, sword] = ["rightHand", "sword"].map(|joint| path_of(&model, &clip, joint));
        assert!(hand.iter().zip(sword).all(|(hand, sword)| hand.distance(sword) < 0.08), "{}", clip.name);
    }
}

#[test]
fn a_gun_that_reaches_past_the_hand_stays_out_of_the_floor() {
    let [elbow, wrist] = ["leftLowerArm", "leftHand"].map(|joint| at_rest(&mannequin(), joint));
    let corners = [elbow, elbow + Vec3::Z * 0.04, elbow.lerp(wrist, 2.0)];
    let model = with_triangle(mannequin(), corners.map(|corner| ("leftLowerArm", corner)));
    for direction in [Vec3::Z, Vec3::NEG_Z] {
        let clip = struck(&model, Outcome::Knockdown, direction * 3.0);
        let lowest = frames(&model, &clip).map(|points| points[points.len() - 1].y).fold(0.0, f32::min);
        assert!(lowest > -0.05, "{direction}: {lowest} m");
    }
}

#[test]
fn the_claw_of_a_peg_leg_is_no_ankle() {
    let mut rows = vec![("body", "", [0.0, 0.75, -0.3], [0.0, 0.75, 0.3], 0.25)];
    for (leg, claw, z) in [("leftA", "leftA1", 0.35), ("leftB", "leftB1", -0.35)] {
        rows.push((leg, "body", [0.33, 0.7, z], [0.45, 0.12, z], 0.11));
        rows.push((claw, leg, [0.55, 0.07, z], [0.7, 0.04, z], 0.04));
    }
    let legs = figure(&rows).body_plan().unwrap().legs;
    assert_eq!(legs.iter().map(|leg| (leg.bones.len(), leg.end)).collect::<Vec<_>>(), [(1, None::<JointId>); 4]);
}

#[test]
fn a_dinosaur_whose_weight_is_ahead_of_its_hips_learns_to_stay_up() {
    let model = figure(&[
        ("hips", "", [0.0, 0.9, 0.0], [0.0, 0.92, 0.3], 0.18),
        ("chest", "hips", [0.0, 0.92, 0.3], [0.0, 1.0, 0.55], 0.17),
        ("neck", "chest", [0.0, 1.0, 0.55], [0.0, 1.15, 0.72], 0.09),
        ("head", "neck", [0.0, 1.15, 0.72], [0.0, 1.15, 0.95], 0.1),
        ("tail1", "hips", [0.0, 0.9, -0.2], [0.0, 0.88, -0.55], 0.1),
        ("tail2", "tail1", [0.0, 0.88, -0.55], [0.0, 0.85, -0.95], 0.05),
        ("leftUpperLeg", "hips", [0.18, 0.85, 0.0], [0.2, 0.48, 0.14], 0.1),
        ("leftLowerLeg", "leftUpperLeg", [0.2, 0.48, 0.14], [0.2, 0.08, -0.04], 0.06),
        ("leftFoot", "leftLowerLeg", [0.2, 0.06, -0.04], [0.2, 0.06, 0.18], 0.06),
    ]);
    let mut evolution = model.evolution(&Evolve { seconds: 4.0, ..Evolve::default() }).unwrap();
    (0..4).for_each(|_| evolution.advance().unwrap());
    assert_eq!(evolution.best().unwrap().0.len(), 241, "{:?}", evolution.scores());
}

#[test]
fn running_legs_push_a_cape_aside() {
    let mut model = mannequin();
    let (mut joints, hips) = (model.skeleton.to_joints(), model.skeleton.find("hips").ok());
    joints.push(Joint::new("cape", hips, Transform::from_translation(Vec3::NEG_Z * 0.14)));
    model.skeleton = Arc::new(Skeleton::new(joints).unwrap());
    let top = at_rest(&model, "cape");
    let hem = |x: f32| top + Vec3::new(x, -0.8, -0.02);
    let model = with_triangle(model, [("cape", top), ("cape", hem(-0.15)), ("cape", hem(0.15))]);
    let set = MoveSet { moves: vec!["run".into()], ..MoveSet::default() };
    let run = model.move_set(&set, &Default::default(), &Progress::default()).unwrap().remove(0);
    let knees = ["leftLowerLeg", "rightLowerLeg"].map(|knee| path_of(&model, &run, knee));
    for key in 0..knees[0].len() {
        let points = super::vertices_at(&model, &run, key as f32 / 30.0);
        let [top, left, right] = points[points.len() - 3..] else { panic!() };
        let backward = (left - top).cross(right - top).normalize() * -1.0;
        assert!(knees.iter().all(|knee| (knee[key] - top).dot(backward) < 0.0), "a knee is through it at key {key}");
    }
}
