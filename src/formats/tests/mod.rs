pub(crate) mod awkward;
mod scans;
mod specifications;

use std::path::PathBuf;

use glam::Vec3;
use serde_json::{Value, json};

use super::*;
use crate::document::joints;
use crate::document::tests::{furthest_apart, vertices};
use crate::settings::{BodyEdit, Obstacle, ObstacleKind};
use crate::skeleton::Limits;

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn reopened(document: &Document, name: &str) -> Document {
    let folder = tempfile::tempdir().unwrap();
    save(document, folder.path().join(name)).unwrap();
    open(folder.path().join(name)).unwrap().document
}

fn open_bytes(name: &str, bytes: impl AsRef<[u8]>) -> Result<Opened> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    open(folder.path().join(name))
}

fn json_of(document: &Document) -> Value {
    serde_json::from_slice(&gltf::encode(document, "gltf").unwrap().bytes).unwrap()
}

#[test]
fn the_mannequin_has_limits_and_three_clips() {
    let model = mannequin();
    assert_eq!(model.clips().map(|clip| clip.name.as_str()).collect::<Vec<_>>(), ["idle", "walk", "wave"]);
    assert_eq!(model.skeleton.joints().filter(|&joint| model.skeleton[joint].limits.is_none()).count(), 1);
}

#[test]
fn the_flower_finds_its_skeleton_and_texture_and_saves_as_gltf() {
    let flower = open(in_project("models/flower.obj")).unwrap().document;
    let saved = reopened(&flower, "flower.glb");
    assert_eq!(saved.skeleton.joints().count(), 5);
    assert!(saved.parts[0].mesh.material.color_map.is_some());
    assert!(
        furthest_apart(&vertices(&flower, flower.skeleton.rest()), &vertices(&saved, saved.skeleton.rest())) < 1e-5
    );
}

#[test]
fn limits_and_physics_come_back_from_a_save() {
    let mut model = mannequin();
    let (neck, limits) = (model.skeleton.find("neck").unwrap(), Limits::new([-1.0, 2.0], [-3.0, 4.0], [0.0, 0.5]));
    std::sync::Arc::make_mut(&mut model.skeleton).set_limits(neck, limits).unwrap();
    model.physics.world.gravity = 1.62;
    model.physics.body.edits.insert(neck, BodyEdit { mass: Some(3.5), ..BodyEdit::default() });
    model.physics.world.obstacles.push(Obstacle::new(ObstacleKind::Stairs, Vec3::Z, Vec3::ONE));
    let saved = reopened(&model, "MODEL.GLTF");
    assert_eq!((&saved.skeleton, &saved.physics), (&model.skeleton, &model.physics));
}

#[test]
fn what_sinew_does_not_understand_is_saved_as_it_came() {
    let mut source = json_of(&mannequin());
    source["extensions"] = json!({ "VENDOR_thing": { "node": 3 } });
    source["extras"]["studio"] = json!(["a", 1]);
    source["animations"][0]["channels"][0]["extras"] = json!({ "note": "é" });
    let mut model = open_bytes("a.gltf", source.to_string()).unwrap().document;
    model.add_clip(model.bake("fall", &crate::Fall { seconds: Some(0.2), ..Default::default() }).unwrap()).unwrap();
    let saved = json_of(&model);
    assert!(["extensions", "extras", "nodes", "materials", "meshes"].iter().all(|key| saved[key] == source[key]));
    assert_eq!(saved["animations"][0], source["animations"][0]);
}

#[test]
fn files_saved_by_version_1_open_whole() {
    for name in ["v1.rig.toml", "v1.gltf"] {
        let model = open(in_project("tests/samples").join(name)).unwrap().document;
        let (skeleton, elbow) = (model.skeleton(), model.skeleton.find("elbow").unwrap());
        assert_eq!(skeleton.limits(elbow), Limits::new([0.0, 120.0], [0.0; 2], [-10.0, 10.0]), "{name}");
        assert_eq!(skeleton[elbow].radius, Some(0.1));
        assert!((skeleton.frame(elbow) * Vec3::X).abs_diff_eq(Vec3::Z, 1e-5));
        assert!(
            skeleton.rest_model().position(skeleton.find("hand").unwrap()).abs_diff_eq(Vec3::new(0.5, 1.0, 0.0), 1e-5)
        );
        if name.ends_with("gltf") {
            assert_eq!((model.physics.world.gravity, model.physics.world.obstacles.len()), (3.7, 1));
            assert_eq!(model.physics.body.edits[&elbow].mass, Some(2.5));
        }
    }
}

#[test]
fn a_skeleton_file_keeps_any_name_as_plain_text() {
    let mut model = mannequin();
    let name = "a \"b\"\n[[joint]]\\ é";
    let joint = model.skeleton.find("head").unwrap();
    joints::rename(&mut model, joint, name).unwrap();
    let saved = reopened(&model, "a.rig.toml");
    assert_eq!(saved.skeleton.joints().count(), model.skeleton.joints().count());
    assert!(saved.skeleton.find(name).is_ok());
}

#[test]
fn a_bad_file_is_refused_with_its_name_place_and_cause() {
    let ring =
        json!({ "asset": { "version": "2.0" }, "nodes": [{ "children": [1] }, { "children": [0] }] }).to_string();
    let cases = [
        ("a.glb", "", "empty"),
        ("b.glb", "<!DOCTYPE html>", "web page"),
        ("c.gltf", &ring, "nodes[0]: the nodes form a cycle"),
        ("d.obj", "v 0 0 0\nv 1 0 nan\n", "line 2"),
        ("e.obj", "v 0 0 0\nf 1 1 7\n", "line 2: the face uses vertex 7"),
        (
            "f.rig.toml",
            "[[joint]]\nname = 'a'\npostion = [0, 0, 0]",
            "line 3: no key is named \"postion\"; the nearest: \"position\"",
        ),
        ("g.rig.toml", "version = 2", "newer Sinew"),
    ];
    for (name, text, cause) in cases {
        let error = open_bytes(name, text).unwrap_err().to_string();
        assert!(error.contains(name) && error.contains(cause), "{error}");
    }
}

#[test]
fn a_bvh_turns_in_the_order_of_its_channels() {
    for (channels, tip) in [("Zrotation Xrotation", Vec3::Z), ("Xrotation Zrotation", Vec3::NEG_X)] {
        let joints =
            format!("ROOT a b{{ OFFSET 0 0 0\nCHANNELS 3 {channels} Xposition\nJOINT c\n{{\nOFFSET 0 1 0\n}}\n}}");
        let text = format!("HIERARCHY\n{joints}\nMOTION\nFrames: 2\nFrame Time: .5\n0 0 0\n90 90 2,5\n");
        let model = open_bytes("a.bvh", text).unwrap().document;
        let posed = model.skeleton.model_pose(&model.clips[0].pose_at(&model.skeleton, 0.5));
        assert!(posed.position(model.skeleton.find("c").unwrap()).abs_diff_eq(tip + Vec3::X * 2.5, 1e-5), "{channels}");
    }
}

#[test]
fn a_bvh_bone_keeps_its_length_whether_positions_replace_offsets_or_add_to_them() {
    for frame in ["0 2.1", "-1 0.1"] {
        let joints = "ROOT a { OFFSET 0 1 0 CHANNELS 1 Yposition JOINT b { OFFSET 0 2 0 CHANNELS 1 Yposition } }";
        let text = format!("HIERARCHY {joints} MOTION Frames: 1 Frame Time: 1\n{frame}");
        let model = open_bytes("a.bvh", text).unwrap().document;
        let posed = model.skeleton.model_pose(&model.clips[0].pose_at(&model.skeleton, 0.0));
        assert!(posed.position(model.skeleton.find("b").unwrap()).abs_diff_eq(Vec3::Y * 2.1, 1e-5), "{frame}");
    }
}

#[test]
fn a_clip_comes_back_from_a_bvh() {
    let mut model = mannequin();
    model.clips.remove(0);
    let saved = reopened(&model, "walk.bvh");
    let hand = |model: &Document| {
        let pose = model.clips[0].pose_at(&model.skeleton, 0.5);
        model.skeleton.model_pose(&pose).position(model.skeleton.find("leftHand").unwrap())
    };
    assert!(hand(&model).distance(hand(&saved)) < 2e-3);
}

#[test]
fn work_is_offered_only_once_its_window_has_gone() {
    use recovery::{Notes, Shelf};
    let (folder, notes) =
        (tempfile::tempdir().unwrap(), Notes { fingerprint: None, path: Some("a.glb".into()), pose: None });
    let shelf = Shelf::new(folder.path()).unwrap();
    recovery::keep(&shelf.model(), &mannequin(), &notes).unwrap();
    assert!(Shelf::abandoned(folder.path()).is_none());
    drop(shelf);
    let (found, read) = Shelf::abandoned(folder.path()).unwrap();
    assert_eq!((read, open(found.model()).unwrap().document.clips().len()), (notes, 3));
}

#[test]
fn springs_capes_and_baked_swings_come_back_from_a_save() {
    let mut model = mannequin();
    let [joint, other] = ["leftUpperArm", "rightUpperArm"].map(|name| model.skeleton.find(name).unwrap());
    model.physics.secondary.springs.insert(joint, crate::settings::Springiness::default());
    model.physics.secondary.drapes.extend([Some(other), None].map(|other| crate::settings::Drape {
        joint,
        other,
        length: 0.7,
    }));
    model.add_clip(model.bake_springs(1, 30.0).unwrap()).unwrap();
    let saved = reopened(&model, "out.glb");
    assert_eq!(saved.physics, model.physics);
    assert!(saved.clips[3].has_springs && !saved.clips[1].has_springs);
}

#[test]
fn a_vrms_own_spring_bones_are_used_until_the_user_changes_them() {
    let mut file = json_of(&mannequin());
    let node = file["nodes"].as_array().unwrap().iter().position(|node| node["name"] == "head").unwrap();
    let versions = [
        json!({ "VRM": { "secondaryAnimation": { "boneGroups": [{ "bones": [node], "stiffiness": 4, "dragForce": 0.25 }] } } }),
        json!({ "VRMC_springBone": { "springs": [{ "joints": [{ "node": node, "stiffness": 4, "dragForce": 0.25 }] }] } }),
    ];
    for extensions in versions {
        file["extensions"] = extensions;
        let mut model = open_bytes("hair.vrm", file.to_string()).unwrap().document;
        let spring = model.physics.secondary.springs[&model.skeleton.find("head").unwrap()];
        assert_eq!((spring.stiffness, spring.damping, spring.gravity), (1.0, 0.25, 0.0));
        assert_eq!(json_of(&model)["extras"], file["extras"]);
        model.physics.secondary.springs.clear();
        assert!(reopened(&model, "out.vrm").physics.secondary.springs.is_empty());
    }
}
