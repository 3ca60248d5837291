use std::sync::Arc;

use glam::{Quat, Vec3};

use super::{furthest_apart, vertices};
use crate::bake::RootMotion;
use crate::clip::Clip;
use crate::document::Document;
use crate::formats::mannequin;

const TRAVEL: Vec3 = Vec3::new(0.5, 0.0, 2.0);

/// The mannequin with one clip, its walk, in which the hips travel.
fn travelling() -> Document {
    let mut model = mannequin();
    let (skeleton, walk) = (model.skeleton.clone(), model.clips[1].clone());
    let pose = |frame: u8| {
        let (share, mut pose) =
            (f32::from(frame) / 30.0, walk.pose_at(&skeleton, walk.seconds() * f32::from(frame) / 30.0));
        skeleton.place(&mut pose, Vec3::ZERO, Quat::IDENTITY, TRAVEL * share);
        pose
    };
    model.clips = Default::default();
    model.add_clip(Clip::from_poses("walk", &skeleton, &(0..=30).map(pose).collect::<Vec<_>>(), 30.0, [])).unwrap();
    model
}

fn travel(model: &Document, clip: &Clip, joint: &str) -> Vec3 {
    let joint = model.skeleton.find(joint).unwrap();
    let position = |time| model.skeleton.model_pose(&clip.pose_at(&model.skeleton, time)).position(joint);
    position(clip.seconds()) - position(0.0)
}

fn skin_at(model: &Document, time: f32) -> Vec<Vec3> {
    vertices(model, &model.clips[0].pose_at(&model.skeleton, time))
}

#[test]
fn travel_goes_to_a_new_root_and_back_and_nothing_is_seen_to_change() {
    let mut model = travelling();
    for (wanted, on_root) in [(RootMotion::Root, TRAVEL), (RootMotion::Hips, Vec3::ZERO)] {
        model.set_root_motion(0, wanted).unwrap();
        assert!(travel(&model, &model.clips[0], "root").distance(on_root) < 1e-4, "{wanted:?}");
        assert!(furthest_apart(&skin_at(&model, 0.6), &skin_at(&travelling(), 0.6)) < 1e-4, "{wanted:?}");
    }
}

#[test]
fn travel_is_taken_out_wherever_it_is() {
    for first in [RootMotion::Root, RootMotion::Hips] {
        let mut model = travelling();
        model.set_root_motion(0, first).unwrap();
        model.set_root_motion(0, RootMotion::None).unwrap();
        assert!(furthest_apart(&skin_at(&model, 0.0), &skin_at(&model, 1.0)) < 1e-4, "{first:?}");
    }
}

#[test]
fn a_retargeted_clip_keeps_its_travel_where_the_source_has_it() {
    let (mut rooted, mut target) = (
        travelling(),
        super::dialects::Figure::of(&mannequin()).rewritten(&mut fastrand::Rng::with_seed(0), |_, _| false).model,
    );
    rooted.set_root_motion(0, RootMotion::Root).unwrap();
    target.add_clip(Clip::new("empty")).and_then(|clip| target.set_root_motion(clip, RootMotion::Root)).unwrap();
    for (source, on_root) in [(rooted, TRAVEL), (travelling(), Vec3::ZERO)] {
        let clip = target.retarget(&source, 0, &[]).unwrap();
        assert!(travel(&target, &clip, "root").distance(on_root) < 0.02);
        assert!(travel(&target, &clip, "hips").distance(TRAVEL) < 0.02);
    }
}

#[test]
fn a_root_that_carries_skin_travels_with_the_body() {
    let mut model = travelling();
    model.set_root_motion(0, RootMotion::Root).unwrap();
    let (root, hips) = (model.skeleton.find("root").unwrap(), model.skeleton.find("hips").unwrap());
    let part = &mut model.parts[0];
    let stray = (0..).find(|&vertex| part.owner(&model.skeleton, vertex) == Some(hips)).unwrap();
    let binding = part.binding.as_mut().unwrap();
    let slot = binding.skin.joints.iter().position(|&joint| joint == root).unwrap();
    Arc::make_mut(&mut binding.weights).set(stray, &mut [(slot as u16, 1.0)]);
    model.clips = Default::default();
    model.add_clip(model.retarget(&travelling(), 0, &[]).unwrap()).unwrap();
    for wanted in [RootMotion::Hips, RootMotion::Root, RootMotion::None] {
        model.set_root_motion(0, wanted).unwrap();
        let gone = skin_at(&model, 1.0)[stray] - skin_at(&model, 0.0)[stray];
        assert!(gone.distance(travel(&model, &model.clips[0], "hips")) < 0.02, "{wanted:?}: {gone}");
    }
}

#[test]
fn a_turn_on_the_spot_goes_to_the_root_and_nothing_is_seen_to_change() {
    for seconds in ["none", "3"] {
        let walk = format!("bake-walk 0 {seconds} off 30 1 1 1 1 1 1 direction turn-left\n");
        let (before, after) = (super::scripted(&walk), super::scripted(&format!("{walk}root-motion root")));
        let (clip, skeleton) = (&after.clips[3], &after.skeleton);
        let turn = |name: &str| {
            let joint = skeleton.find(name).unwrap();
            let [first, last] =
                [0.0, 99.0].map(|time| skeleton.turn(&skeleton.model_pose(&clip.pose_at(skeleton, time)), joint));
            last * first.conjugate()
        };
        assert!(turn("root").angle_between(turn("hips")) < 0.1 && turn("root").angle_between(Quat::IDENTITY) > 0.5);
        let [was, is] = [&before, &after].map(|model| super::vertices_at(model, &model.clips[3], 0.6));
        assert!(furthest_apart(&was, &is) < 2e-3);
    }
}
