use glam::{Quat, Vec3};

use crate::clip::Clip;
use crate::document::Document;
use crate::formats::{self, mannequin};
use crate::keys::Keying;
use crate::secondary::Drapes;
use crate::settings::{Drape, Springiness, Stage};
use crate::skeleton::JointId;

/// The flower with a springy stem, and a loop in which its pot is shaken and goes `travel` along X.
fn shaken(travel: f32, spring: Springiness) -> (Document, JointId) {
    let mut flower = formats::open(concat!(env!("CARGO_MANIFEST_DIR"), "/models/flower.obj")).unwrap().document;
    let skeleton = flower.skeleton.clone();
    let pose = |frame: usize| {
        let (mut pose, share) = (skeleton.rest().clone(), frame as f32 / 21.0);
        let shift = Vec3::new(travel * share, 0.0, 0.15 * (share * std::f32::consts::TAU).sin());
        skeleton.place(&mut pose, Vec3::ZERO, Quat::IDENTITY, shift);
        pose
    };
    flower.add_clip(Clip::from_poses("shake", &skeleton, &(0..=21).map(pose).collect::<Vec<_>>(), 30.0, [])).unwrap();
    let stem = skeleton.find("stem").unwrap();
    flower.physics.secondary.springs.insert(stem, spring);
    (flower, stem)
}

fn swings(model: &Document, clip: &Clip, joint: JointId) -> Vec<f32> {
    let at = |time: &f32| model.skeleton.angles(&clip.pose_at(&model.skeleton, *time), joint).vertical;
    clip.key_times(Some(joint)).iter().map(at).collect()
}

#[test]
fn a_loop_bakes_to_a_seamless_loop_within_the_limits() {
    for travel in [0.0, 1.0] {
        let (flower, stem) = shaken(travel, Springiness::default());
        let baked = flower.bake_springs(0, 30.0).unwrap();
        let angles = swings(&flower, &baked, stem);
        assert!((baked.seconds() - 0.7).abs() < 1e-5 && angles.len() == 22);
        assert!(
            angles.iter().any(|angle| angle.abs() > 10.0) && angles.iter().all(|angle| angle.abs() < 50.1),
            "{angles:?}"
        );
        // Its position and its speed both carry over the join.
        let kink = |at: usize| (angles[(at + 1) % 21] + angles[(at + 20) % 21] - 2.0 * angles[at]).abs();
        assert!((angles[0] - angles[21]).abs() < 1e-2 && kink(0) <= 1.2 * (1..21).map(kink).fold(0.0, f32::max));
        assert!(baked.tracks.contains(&flower.clips[0].tracks[0]));
    }
}

#[test]
fn a_stiffer_chain_swings_less() {
    let widest = |stiffness| {
        let (flower, stem) = shaken(0.0, Springiness { stiffness, ..Springiness::default() });
        swings(&flower, &flower.bake_springs(0, 30.0).unwrap(), stem).into_iter().fold(0.0, f32::max)
    };
    assert!(widest(1.0) < 0.3 * widest(0.5), "{} and {}", widest(1.0), widest(0.5));
}

#[test]
fn a_limp_chain_hangs_against_the_body_and_not_through_it() {
    // Lying on its side, the upper arm is pulled through the trunk.
    let mut model = mannequin();
    let (skeleton, mut pose) = (model.skeleton.clone(), model.skeleton.rest().clone());
    let [arm, elbow] = ["leftUpperArm", "leftLowerArm"].map(|name| skeleton.find(name).unwrap());
    std::sync::Arc::make_mut(&mut model.skeleton).set_limits(arm, crate::skeleton::Limits::FREE).unwrap();
    skeleton.place(&mut pose, Vec3::ZERO, Quat::from_rotation_z(std::f32::consts::FRAC_PI_2), Vec3::Y * 2.0);
    let clip = model.add_clip(Clip::from_poses("lie", &skeleton, &[pose.clone(), pose], 1.0, [])).unwrap();
    model.physics.secondary.springs.insert(arm, Springiness { stiffness: 0.0, damping: 1.0, gravity: 1.0 });
    let (ragdoll, hung) =
        (model.ragdoll_bodies().unwrap(), model.bake_springs(clip, 30.0).unwrap().pose_at(&skeleton, 0.0));
    let posed = skeleton.model_pose(&hung);
    assert!(skeleton.angles(&hung, arm).swing() > 15.0);
    for (_, capsule) in
        ragdoll.capsules(&skeleton, &posed).filter(|(joint, _)| skeleton.ancestry(*joint).all(|j| j != arm))
    {
        assert!(
            crate::math::geometry::distance_to_segment(posed.position(elbow), capsule.from, capsule.to)
                > capsule.radius
        );
    }
}

#[test]
fn a_cape_hangs_behind_the_figure_and_goes_with_it() {
    let mut model = mannequin();
    let [joint, other] = ["leftUpperArm", "rightUpperArm"].map(|name| model.skeleton.find(name).unwrap());
    model.physics.secondary.drapes.push(Drape { joint, other: Some(other), length: 1.0 });
    let mut pose = model.skeleton.rest().clone();
    let stage = Stage::new(&model.physics.world, &model.dimensions());
    let (ragdoll, settings) = (model.ragdoll_bodies().unwrap().into(), model.physics.secondary);
    let mut drapes = Drapes::new(model.skeleton.clone(), ragdoll, &settings, (&stage, 9.81), &pose);
    for step in 0..240 {
        model.skeleton.place(&mut pose, Vec3::ZERO, Quat::IDENTITY, Vec3::Z * f32::from(step < 60) / 60.0);
        drapes.step(&pose);
    }
    let around: crate::math::Bounds = drapes.web.points().map(|point| drapes.web.position(point)).collect();
    assert!((0.6..1.0).contains(&around.centre().z) && (0.4..0.6).contains(&around.min.y), "{around:?}");
}
