//! Copies that are ready for an engine.

use std::path::Path;

use glam::{Quat, Vec3};

use super::{furthest_apart, placed, vertices, vertices_at};
use crate::clip::{Clip, Interpolation, Property, Track};
use crate::document::{Document, Engine, Export};
use crate::formats::{self, mannequin};
use crate::math::Transform;
use crate::mesh::{Mesh, Morph};
use crate::skeleton::{Joint, JointId, Skeleton};
use crate::skin::Part;

fn exported(model: &Document, options: &Export, path: &Path) -> Document {
    formats::export(model, options, path).unwrap();
    formats::open(path).unwrap().document
}

/// The farthest that any vertex of one is from the same of the other, at some moments of each clip.
fn stray(a: &Document, b: &Document) -> f32 {
    assert_eq!(a.clips.len(), b.clips.len());
    let at = |share: f32| {
        move |(was, is): (&Clip, &Clip)| {
            furthest_apart(&vertices_at(a, was, share * was.seconds()), &vertices_at(b, is, share * was.seconds()))
        }
    };
    [0.13, 0.5, 0.82].into_iter().flat_map(|share| a.clips().zip(b.clips()).map(at(share))).fold(0.0, f32::max)
}

#[test]
fn a_turned_model_in_centimetres_stands_on_the_origin_in_metres_and_moves_as_before() {
    let away = Transform {
        translation: Vec3::new(300.0, -40.0, 90.0),
        rotation: Quat::from_rotation_y(std::f32::consts::PI),
        scale: Vec3::splat(100.0),
    };
    let (usual, options) =
        (mannequin().ready(&Export::default()).unwrap().0, Export { size: Some(1.8), ..Export::default() });
    let ready = placed(&mannequin(), away).ready(&options).unwrap().0;
    assert!(
        ready
            .skeleton
            .nodes()
            .all(|node| ready.skeleton[node].rest.scale == Vec3::ONE && !ready.skeleton[node].is_plain)
    );
    assert!(stray(&usual, &ready) < 0.03, "{}", stray(&usual, &ready));
    assert!(ready.bounds(ready.skeleton.rest()).min.y.abs() < 1e-4);
}

#[test]
fn thinning_keeps_the_skin_within_the_error_that_is_asked_for() {
    let keys =
        |model: &Document| model.clips().flat_map(|clip| &clip.tracks).map(|track| track.times.len()).sum::<usize>();
    let [exact, thin] =
        [0.0, 0.02].map(|error| mannequin().ready(&Export { error: Some(error), ..Export::default() }).unwrap().0);
    let strays = [stray(&mannequin(), &exact), stray(&exact, &thin)];
    // Its soles are 2.3 mm below its origin, and are put on it.
    assert!(strays[0] < 3e-3 && strays[1] < 0.02, "{strays:?}");
    assert!(keys(&thin) < keys(&exact));
}

/// The mannequin with a spare joint, and a hat that is mirrored, enlarged and has a morph.
fn hatted() -> Document {
    let mut model = mannequin();
    let (mut joints, head) = (model.skeleton.to_joints(), model.skeleton.find("head").unwrap());
    let (hat, scale) = (JointId::new(joints.len()), Vec3::new(-2.0, 2.0, 2.0));
    let mut holder = Joint::new("hat", Some(head), Transform { scale, ..Transform::from_translation(Vec3::Y * 0.2) });
    (holder.is_plain, holder.morphs) = (true, vec![0.0]);
    joints.extend([holder, Joint::new("pole_target", Some(JointId::new(0)), Transform::from_translation(Vec3::Z))]);
    model.skeleton = Skeleton::new(joints).unwrap().into();
    let mut mesh = Mesh::new(vec![Vec3::ZERO, Vec3::X * 0.05, Vec3::Y * 0.02], vec![[0, 1, 2]]);
    mesh.morphs.push(Morph {
        name: "tall".into(),
        positions: vec![Vec3::ZERO, Vec3::ZERO, Vec3::Y * 0.1],
        ..Morph::default()
    });
    model.parts.push(Part { node: Some(hat), ..Part::new("hat", mesh) });
    let tracks = vec![Track::unchecked((hat, Property::Morphs), Interpolation::Linear, vec![0.0, 1.0], vec![0.0, 1.0])];
    model.add_clip(Clip { tracks, ..Clip::new("grow") }).unwrap();
    Document { source: None, ..model }
}

#[test]
fn a_prop_and_its_morph_move_as_before_and_a_spare_joint_goes() {
    let (model, folder) = (hatted(), tempfile::tempdir().unwrap());
    let ready = exported(&model, &Export::default(), &folder.path().join("ready.glb"));
    assert!(ready.skeleton.find("pole_target").is_err());
    assert!(
        model
            .ready(&Export { keeps_joints: true, ..Export::default() })
            .unwrap()
            .0
            .skeleton
            .find("pole_target")
            .is_ok()
    );
    let hat = |model: &Document, pose| {
        let part = model.parts.iter().find(|part| part.name == "hat").unwrap();
        vertices(&Document { parts: vec![part.clone()], ..model.clone() }, &pose).into_iter().sum::<Vec3>() / 3.0
    };
    for again in [ready, exported(&model, &Export::default(), &folder.path().join("ready.fbx"))] {
        for name in ["grow", "wave"] {
            let [was, is] =
                [&model, &again].map(|own| hat(own, own.shared_clip(name).unwrap().pose_at(&own.skeleton, 0.7)));
            assert!(was.distance(is) < 0.004, "{name}: {was} is not {is}");
        }
    }
}

#[test]
fn clips_go_a_file_each_with_their_list_and_the_engines_names() {
    let folder = tempfile::tempdir().unwrap();
    let options = Export {
        engine: Some(Engine::Godot),
        splits_clips: true,
        clips: vec!["walk".into(), "wave".into()],
        ..Export::default()
    };
    let whole = exported(&mannequin(), &options, &folder.path().join("hero.glb"));
    let walk = formats::open(folder.path().join("hero@walk-loop.glb")).unwrap().document;
    assert!(whole.clips.is_empty() && walk.parts.is_empty() && walk.find_clip("walk-loop").is_ok());
    assert!(whole.skeleton.find("LeftUpperArm").is_ok());
    assert_eq!(walk.skeleton.joints().count(), whole.skeleton.joints().count());
    let list: serde_json::Value =
        serde_json::from_slice(&std::fs::read(folder.path().join("hero.clips.json")).unwrap()).unwrap();
    assert_eq!((list["clips"].as_array().unwrap().len(), list["clips"][0]["loops"].as_bool()), (2, Some(true)));
    assert!(list["clips"][0]["ground_speed"].as_f64().unwrap() > 0.5);
}

#[test]
fn any_person_gives_a_vrm_animation_and_an_animal_does_not() {
    let (folder, options) = (tempfile::tempdir().unwrap(), Export { clips: vec!["wave".into()], ..Export::default() });
    let wave = exported(&mannequin(), &options, &folder.path().join("wave.vrma"));
    assert!(wave.parts.is_empty() && wave.humanoid.joint("leftHand").is_some() && wave.clips.len() == 1);
    let refusal =
        formats::export(&formats::Sample::Dog.open(), &Export::default(), folder.path().join("dog.vrma")).unwrap_err();
    assert!(refusal.to_string().contains("is for a person"), "{refusal}");
}

#[test]
fn an_export_replaces_neither_its_source_nor_a_file_of_the_users() {
    let folder = tempfile::tempdir().unwrap();
    let [source, list, ready] = ["hero.glb", "ready.clips.json", "ready.glb"].map(|name| folder.path().join(name));
    formats::save(&mannequin(), &source).unwrap();
    std::fs::write(&list, "[]").unwrap();
    let (model, before) = (formats::open(&source).unwrap().document, std::fs::read(&source).unwrap());
    assert!([&source, &ready].into_iter().all(|path| formats::export(&model, &Export::default(), path).is_err()));
    assert!(std::fs::read(&source).unwrap() == before && std::fs::read(&list).unwrap() == b"[]" && !ready.exists());
}

#[test]
fn what_sinew_does_not_show_of_a_material_is_kept() {
    let mut file: serde_json::Value =
        serde_json::from_slice(&formats::save_bytes(&mannequin(), "a.gltf").unwrap()).unwrap();
    file["materials"][0]["extensions"] = serde_json::json!({ "KHR_materials_clearcoat": { "clearcoatFactor": 0.5 } });
    let (model, folder) =
        (formats::open_bytes(file.to_string(), "a.gltf").unwrap().document, tempfile::tempdir().unwrap());
    let path =
        formats::export(&model, &Export::default(), folder.path().join("ready.gltf")).unwrap().files.pop().unwrap();
    let ready: serde_json::Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    assert!(ready["materials"].as_array().unwrap().contains(&file["materials"][0]));
    assert_eq!(ready["extensionsUsed"][0], "KHR_materials_clearcoat");
}

#[test]
fn a_clip_that_holds_the_rest_pose_is_no_obstacle_to_an_fbx() {
    let (mut model, folder) = (mannequin(), tempfile::tempdir().unwrap());
    let head = model.skeleton.find("head").unwrap();
    let values = model.skeleton[head].rest.rotation.to_array().repeat(2);
    let tracks = vec![Track::unchecked((head, Property::Rotation), Interpolation::Linear, vec![0.0, 1.0], values)];
    model.add_clip(Clip { tracks, ..Clip::new("reset") }).unwrap();
    let options = Export { clips: vec!["reset".into(), "wave".into()], ..Export::default() };
    assert!(exported(&model, &options, &folder.path().join("still.fbx")).find_clip("wave").is_ok());
}
