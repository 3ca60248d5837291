use std::sync::Arc;

use fastrand::Rng;
use glam::{Quat, Vec3};
use rayon::prelude::*;

use super::dialects::{Dialect, Figure, REWRITES};
use super::dog;
use crate::bake::{Fall, Walk};
use crate::body::{BodyPart, BodyPlan, FingerName, Limb, Side};
use crate::clip::Clip;
use crate::document::Document;
use crate::formats::mannequin;
use crate::math::Transform;
use crate::mesh::Mesh;
use crate::samples::skeleton_of;
use crate::skeleton::{Joint, JointId, Skeleton};
use crate::skin::Part;

/// Judges `model` under each rewrite alone, and under so many seeded mixtures. `fault` says what is wrong.
fn in_every_dialect(model: &Document, mixtures: usize, fault: impl Fn(&Dialect) -> Option<String> + Sync) {
    let figure = Figure::of(model);
    let judge = |seed: usize| {
        let is_chosen =
            |at: usize, random: &mut Rng| if seed < REWRITES.len() { at == seed } else { random.f32() < 0.4 };
        let dialect = figure.rewritten(&mut Rng::with_seed(seed as u64), is_chosen);
        fault(&dialect).map(|fault| format!("seed {seed}, {:?}: {fault}", dialect.changes))
    };
    let faults: Vec<_> = (0..REWRITES.len() + mixtures).into_par_iter().filter_map(judge).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn plain(model: &Document) -> Dialect {
    Figure::of(model).rewritten(&mut Rng::with_seed(0), |_, _| false)
}

fn plan_fault(wanted: &BodyPlan, dialect: &Dialect) -> Option<String> {
    let outline = |plan: &BodyPlan, joint: &dyn Fn(JointId) -> JointId| {
        let name = |own: JointId| dialect.model.skeleton[joint(own)].name.clone();
        let limbs = |limbs: &[Limb]| {
            limbs.iter().map(|limb| (limb.side, limb.joints().map(name).collect::<Vec<_>>())).collect::<Vec<_>>()
        };
        let trunk = [Some(plan.hips()), Some(plan.chest()), plan.head, plan.tail.first().copied()];
        [
            format!("trunk {:?}, upright {}", trunk.map(|own| own.map(name)), plan.is_upright),
            format!("legs {:?}", limbs(&plan.legs)),
            format!("arms {:?}, wings {:?}", limbs(&plan.arms), limbs(&plan.wings)),
        ]
    };
    let (mut plan, skeleton) = (dialect.model.body_plan().unwrap(), dialect.model.skeleton());
    // A control at the very place of the pelvis, which carries it, turns the figure just as the pelvis would.
    let pelvis = dialect.joints[wanted.hips().index()];
    if skeleton.parent(pelvis) == Some(plan.hips()) && skeleton[pelvis].rest.translation.length() < 1e-4 * dialect.scale
    {
        plan.spine[0] = pelvis;
    }
    // An animal with no names that stands on end may as well be a person, so there a doubt will do.
    let is_ambiguous =
        !wanted.is_upright && ["no names", "up axis"].iter().all(|change| dialect.changes.contains(change));
    if is_ambiguous && !plan.doubts.is_empty() && plan.up == Vec3::Y {
        return None;
    }
    // A figure within 12° of an axis is taken to face along it.
    if plan.up.angle_between(dialect.rotation * wanted.up) > 0.01
        || plan.forward.angle_between(dialect.rotation * wanted.forward) > 0.21
    {
        return Some(format!("it faces {} with {} up, on {} legs", plan.forward, plan.up, plan.legs.len()));
    }
    let (got, wanted) = (outline(&plan, &|joint| joint), outline(wanted, &|joint| dialect.joints[joint.index()]));
    got.into_iter().zip(wanted).find(|(got, wanted)| got != wanted).map(|pair| pair.0)
}

/// Where the head and each joint of a limb are from the hips, at eight moments, in the figure's own axes and metres.
fn track(original: &BodyPlan, dialect: &Dialect, clip: &Clip) -> Vec<Vec3> {
    let (skeleton, facing) = (dialect.model.skeleton(), dialect.model.body_plan().unwrap().facing);
    let at_moment = |moment: u8| {
        let model = skeleton.model_pose(&clip.pose_at(skeleton, clip.seconds() * f32::from(moment) / 8.0));
        let position = move |joint: JointId| model.position(dialect.joints[joint.index()]);
        let joints = original.limbs().flat_map(Limb::joints).chain(original.head);
        joints.map(move |joint| facing.conjugate() * (position(joint) - position(original.hips())) / dialect.scale)
    };
    (0..8).flat_map(at_moment).collect()
}

/// `make` gives the same motion in every dialect, to within 4% of the figure's size.
fn moves_alike(model: &Document, mixtures: usize, make: impl Fn(&Document) -> Clip + Sync) {
    let (plan, plain) = (model.body_plan().unwrap(), plain(model));
    let (wanted, size) = (track(&plan, &plain, &make(&plain.model)), model.bounds(model.skeleton.rest()).size());
    in_every_dialect(model, mixtures, |dialect| {
        let apart = super::furthest_apart(&track(&plan, dialect, &make(&dialect.model)), &wanted);
        (apart > 0.04 * size).then(|| format!("a joint is {apart} m off"))
    });
}

fn walk(model: &Document) -> Clip {
    let walk = Walk { is_in_place: true, ..Walk::default() };
    model.bake_walk("walk", &Walk { speed: model.usual_speed(&walk).unwrap(), ..walk }, &Default::default()).unwrap()
}

#[test]
fn a_person_has_the_same_plan_in_every_dialect() {
    let plan = mannequin().body_plan().unwrap();
    in_every_dialect(&mannequin(), 80, |dialect| plan_fault(&plan, dialect));
}

#[test]
fn a_dog_has_the_same_plan_in_every_dialect() {
    let plan = dog().body_plan().unwrap();
    in_every_dialect(&dog(), 80, |dialect| plan_fault(&plan, dialect));
}

#[test]
fn a_person_takes_a_clip_alike_in_every_dialect() {
    let source = mannequin();
    moves_alike(&source, 12, |model| model.retarget(&source, 1, &[]).unwrap());
}

#[test]
fn a_dog_takes_a_clip_alike_in_every_dialect() {
    let mut source = dog();
    let clip = source.add_clip(walk(&source)).unwrap();
    moves_alike(&source, 12, |model| model.retarget(&source, clip, &[]).unwrap());
}

#[test]
fn a_person_walks_alike_in_every_dialect() {
    moves_alike(&mannequin(), 6, walk);
}

#[test]
fn knees_bend_backward_and_a_fall_ends_lying_in_every_dialect() {
    let plan = mannequin().body_plan().unwrap();
    in_every_dialect(&mannequin(), 6, |Dialect { model, joints, rotation, scale, .. }| {
        let (asset, knee) = (model.ragdoll_asset().unwrap(), joints[plan.legs[0].bones[1].index()]);
        let (axis, limits) = (asset.skeleton().frame(knee) * Vec3::X, asset.skeleton().limits(knee));
        if axis.angle_between(*rotation * Vec3::X) > 0.25 || limits.vertical[0] < -15.0 || limits.vertical[1] < 100.0 {
            return Some(format!("the knee turns about {axis} within {limits:?}"));
        }
        let fall = model.bake("fall", &Fall::default()).unwrap();
        let height = model.bounds(&fall.pose_at(model.skeleton(), fall.seconds())).extent().y / scale;
        (height > 0.65).then(|| format!("it ends {height} m high"))
    });
}

#[test]
fn a_dog_has_four_legs_a_tail_and_no_arms() {
    let (model, plan) = (dog(), dog().body_plan().unwrap());
    let tops: Vec<_> = plan.legs.iter().map(|leg| (leg.side, model.skeleton[leg.bones[0]].name.as_str())).collect();
    let (left, right) = (Side::Left, Side::Right);
    assert_eq!(
        tops,
        [
            (left, "leftFrontUpperLeg"),
            (right, "rightFrontUpperLeg"),
            (left, "leftHindUpperLeg"),
            (right, "rightHindUpperLeg")
        ]
    );
    assert!(plan.arms.is_empty() && !plan.is_person() && plan.tail.len() == 3 && plan.doubts.is_empty(), "{plan:?}");
}

#[test]
fn a_skeleton_fitted_to_a_bare_dog_has_four_legs() {
    let dog = dog();
    let mesh = Mesh::new(super::vertices(&dog, dog.skeleton.rest()), dog.parts[0].mesh.triangles.clone());
    let mut model = Document::new(Skeleton::default(), vec![Part::new("dog", mesh)]).unwrap();
    model.find_skeleton(None, &crate::Progress::default()).unwrap();
    let plan = model.body_plan().unwrap();
    assert_eq!((plan.legs.len(), plan.arms.len(), plan.forward), (4, 0, Vec3::Z));
}

#[test]
fn six_sprawling_legs_are_counted_from_the_front() {
    let mut rows =
        vec![("a", None, [0.0, 0.3, 0.0]), ("head", Some(0), [0.0, 0.3, 0.5]), ("a", Some(0), [0.0, 0.3, -0.9])];
    for (z, x) in [-0.2, 0.2, 0.0].into_iter().flat_map(|z| [(z, -1.0), (z, 1.0)]) {
        for (at, (out, y)) in [(0.1, 0.3), (0.4, 0.45), (0.7, 0.0)].into_iter().enumerate() {
            rows.push(("a", Some(if at == 0 { 0 } else { rows.len() - 1 }), [x * out, y, z * (1.0 + 2.0 * out)]));
        }
    }
    let plan = Document::new(skeleton_of(&rows), Vec::new()).unwrap().body_plan().unwrap();
    assert_eq!(plan.legs.iter().map(|leg| leg.bones[0].index()).collect::<Vec<_>>(), [12, 9, 18, 15, 6, 3]);
}

/// The left foreleg of an animal whose forelegs have joints at these heights and distances ahead.
fn foreleg(fore: &[[f32; 2]]) -> Limb {
    let mut rows = vec![
        ("hips", None, [0.0, 1.0, -0.6]),
        ("chest", Some(0), [0.0, 1.05, 0.6]),
        ("head", Some(1), [0.0, 1.4, 1.1]),
    ];
    let hind = [[1.0, 0.0], [0.7, 0.12], [0.4, -0.1], [0.05, 0.0]];
    for (top, z, leg) in [(1, 0.6, fore), (0, -0.6, &hind)] {
        for (x, (at, [y, ahead])) in
            [0.2, -0.2].into_iter().flat_map(|x| leg.iter().enumerate().map(move |own| (x, own)))
        {
            rows.push(("a", Some(if at == 0 { top } else { rows.len() - 1 }), [x, *y, z + ahead]));
        }
    }
    Document::new(skeleton_of(&rows), Vec::new()).unwrap().body_plan().unwrap().legs.remove(0)
}

#[test]
fn a_forelegs_one_joint_flexes_the_way_that_it_is_slightly_bent() {
    let [wrist, elbow] = [0.03, -0.03].map(|ahead| foreleg(&[[1.0, 0.0], [0.55, ahead], [0.05, 0.0]]).hinges[0]);
    assert!(wrist.x > 0.9 && elbow.x < -0.9, "{wrist} {elbow}");
}

#[test]
fn a_shoulder_blade_is_no_upper_arm() {
    let leg = foreleg(&[[1.0, 0.0], [0.75, 0.18], [0.47, 0.0], [0.05, 0.04]]);
    assert_eq!((leg.girdle, leg.bones), (vec![JointId::new(3)], [4, 5].map(JointId::new).to_vec()));
}

#[test]
fn a_hock_that_is_named_an_ankle_is_no_foot() {
    let mut rows =
        vec![("hips", None, [0.0, 1.0, 0.0]), ("chest", Some(0), [0.0, 1.4, 0.0]), ("head", Some(1), [0.0, 1.8, 0.0])];
    for x in [0.15, -0.15] {
        let leg =
            [("thigh", 1.0, 0.0), ("knee", 0.72, 0.2), ("ankle", 0.5, -0.15), ("foot", 0.08, 0.0), ("toe", 0.0, 0.2)];
        for (at, (name, y, z)) in leg.into_iter().enumerate() {
            rows.push((name, Some(if at == 0 { 0 } else { rows.len() - 1 }), [x, y, z]));
        }
    }
    let plan = Document::new(skeleton_of(&rows), Vec::new()).unwrap().body_plan().unwrap();
    assert_eq!(plan.legs[0].joints().map(JointId::index).collect::<Vec<_>>(), [3, 4, 5, 6]);
}

#[test]
fn a_thumb_that_moves_no_skin_is_still_a_thumb() {
    let mut model = mannequin();
    let (mut joints, hand) = (model.skeleton.to_joints(), model.skeleton.find("leftHand").unwrap());
    for at in 0..3 {
        let parent = if at == 0 { hand } else { JointId::new(joints.len() - 1) };
        joints.push(Joint::new(format!("thumb{at}.L"), Some(parent), Transform::from_translation(Vec3::Z * 0.02)));
    }
    model.skeleton = Arc::new(Skeleton::new(joints).unwrap());
    let fingers = &model.body_plan().unwrap().arms[0].fingers;
    assert_eq!(fingers.iter().map(|finger| finger.name).collect::<Vec<_>>(), [FingerName::Thumb]);
}

#[test]
fn a_correction_reaches_the_plan_and_the_ragdoll() {
    let mut model = mannequin();
    let arm = model.skeleton.find("leftUpperArm").unwrap();
    model.physics.corrections.forward = Some(Vec3::NEG_Z);
    let plan = model.ragdoll_asset().unwrap().plan().clone();
    assert_eq!((plan.forward, plan.arms[1].bones[0]), (Vec3::NEG_Z, arm));
    model.physics.corrections.joints.insert(arm, crate::settings::Correction::Start(BodyPart::Prop));
    assert_eq!(model.body_plan().unwrap().part(arm), BodyPart::Prop);
}

#[test]
fn scenery_changes_neither_the_size_nor_the_floor() {
    let mut model = mannequin();
    let corners = vec![Vec3::new(-40.0, -3.0, 0.0), Vec3::new(40.0, -3.0, 0.0), Vec3::Y * 30.0];
    model.parts.push(Part::new("backdrop", Mesh::new(corners, vec![[0, 1, 2]])));
    let (with, without) = (model.dimensions(), mannequin().dimensions());
    assert_eq!((with.metre, with.origin().y), (without.metre, without.origin().y));
}

#[test]
fn a_limp_person_does_not_come_to_rest_on_its_heels() {
    let model = plain(&mannequin()).model;
    let (skeleton, plan) = (model.skeleton(), model.body_plan().unwrap());
    for seed in 0..6 {
        let fall = model.bake("fall", &Fall { seed, ..Fall::default() }).unwrap();
        let end = fall.pose_at(skeleton, fall.seconds());
        let fold = |leg: &Limb| end[leg.bones[1]].rotation.angle_between(Quat::IDENTITY).to_degrees();
        assert!(plan.legs.iter().all(|leg| fold(leg) < 95.0), "seed {seed}");
    }
}
