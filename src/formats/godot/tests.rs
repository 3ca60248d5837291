use std::fs;
use std::sync::Arc;

use glam::{Mat3, Quat, Vec3};

use super::*;
use crate::document::tests::{furthest_apart, placed, vertices};
use crate::formats::{self, mannequin};
use crate::math::Transform;
use crate::skeleton::Skeleton;

#[test]
fn awkward_names_stay_plain_text_and_are_the_same_in_the_scene_and_the_model() {
    let (mut model, folder) = (mannequin(), tempfile::tempdir().unwrap());
    let mut joints = model.skeleton.to_joints();
    for (joint, name) in
        [("leftHand", "a:b/\"c\"]\n[node"), ("leftFoot", "左足"), ("rightFoot", "左足"), ("head", "Skeleton3D")]
    {
        joints[model.skeleton.find(joint).unwrap().index()].name = name.into();
    }
    model.skeleton = Arc::new(Skeleton::new(joints).unwrap());
    formats::save(&model, folder.path().join("a b.tscn")).unwrap();
    let scene = fs::read_to_string(folder.path().join("a b.tscn")).unwrap();
    let saved = formats::open(folder.path().join("a b.model.glb")).unwrap().document;
    for name in ["a_b_\"c\"]_[node", "左足", "左足_2", "Skeleton3D_2"] {
        assert!(scene.contains(&format!("bone_name = \"{}\"\n", name.replace('"', "\\\""))), "{name}");
        saved.skeleton.find(name).unwrap();
    }
    assert_eq!(scene.matches("type=\"PhysicalBone3D\"").count(), model.ragdoll_asset().unwrap().bodies().len());
}

#[test]
fn a_file_of_the_users_is_never_replaced_and_nothing_is_left_beside_it() {
    for name in ["a.tscn", "a.model.glb", "a.ragdoll.gd"] {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(name), "mine").unwrap();
        let error = formats::save(&mannequin(), folder.path().join("a.tscn")).unwrap_err().to_string();
        assert!(error.contains(name) && error.contains("not replaced"), "{error}");
        assert_eq!(fs::read(folder.path().join(name)).unwrap(), b"mine");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

#[test]
fn an_export_replaces_its_own_files_but_keeps_a_changed_script() {
    let folder = tempfile::tempdir().unwrap();
    let (scene, script, changed) =
        (folder.path().join("a.tscn"), folder.path().join("a.ragdoll.gd"), format!("{SCRIPT}# More\n"));
    assert!(save(&mannequin(), &scene).unwrap().is_empty());
    fs::write(&script, &changed).unwrap();
    assert_eq!(save(&mannequin(), &scene).unwrap().len(), 2);
    assert_eq!(fs::read_to_string(script).unwrap(), changed);
}

/// The JSON of the model that an export of `model` writes, the scene, and the notes.
fn exported(model: &Document) -> (serde_json::Value, String, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    let (scene, notes) = (folder.path().join("a.tscn"), save(model, &folder.path().join("a.tscn")).unwrap());
    (
        gltf::json_of(fs::read(formats::godot_model_path(&scene)).unwrap()).unwrap(),
        fs::read_to_string(scene).unwrap(),
        notes,
    )
}

#[test]
fn the_scene_stands_a_sunken_backward_giant_on_the_origin_and_says_that_it_resizes() {
    let own = Transform {
        translation: Vec3::new(30.0, -3.0, 8.0),
        rotation: Quat::from_rotation_y(2.0),
        scale: Vec3::splat(4.0),
    };
    let model = placed(&mannequin(), own);
    let (_, scene, notes) = exported(&model);
    let line = scene.split("instance=ExtResource(\"model\")]\ntransform = Transform3D(").nth(1).unwrap();
    let numbers: Vec<f32> = line.split(')').next().unwrap().split(", ").map(|number| number.parse().unwrap()).collect();
    let to_scene = |point| Mat3::from_cols_slice(&numbers).transpose() * point + Vec3::from_slice(&numbers[9..]);
    let stood: Vec<_> = vertices(&model, model.skeleton.rest()).into_iter().map(to_scene).collect();
    assert!(furthest_apart(&stood, &vertices(&mannequin(), mannequin().skeleton.rest())) < 0.03);
    assert!(notes[0].contains("1.8 m"), "{notes:?}");
}

#[test]
fn the_model_has_one_plain_scene_no_hidden_mesh_and_no_name_that_misleads_the_importer() {
    let mut file: serde_json::Value =
        serde_json::from_slice(&formats::save_bytes(&mannequin(), "a.gltf").unwrap()).unwrap();
    let body = gltf::list(&file["nodes"]).iter().find(|node| node["mesh"] == 0).unwrap().clone();
    for name in ["Ragdoll", "AnimationPlayer", "spare"] {
        let mut copy = body.clone();
        copy["name"] = name.into();
        file["nodes"].as_array_mut().unwrap().push(copy);
    }
    file.as_object_mut().unwrap().retain(|key, _| !key.starts_with("scene"));
    (file["extensionsUsed"], file["animations"][2]["name"]) = (vec!["GODOT_single_root"].into(), "recycle".into());
    let mut model = formats::open_bytes(file.to_string(), "a.gltf").unwrap().document;
    model.physics.hidden.push("spare".into());
    let json = exported(&model).0;
    let shown = gltf::list(&json["nodes"]).iter().filter(|node| !node["mesh"].is_null()).map(|node| &node["name"]);
    assert_eq!(shown.collect::<Vec<_>>(), ["mannequin", "Ragdoll_2", "AnimationPlayer_2"]);
    assert!(json["scene"] == 0 && gltf::list(&json["extensionsUsed"]).is_empty());
    assert_eq!(
        gltf::list(&json["animations"]).iter().map(|own| &own["name"]).collect::<Vec<_>>(),
        ["idle-loop", "walk-loop", "recycle_once"]
    );
}
