use std::fs;
use std::sync::Arc;

use super::*;
use crate::formats::{self, mannequin};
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

#[test]
fn only_the_idle_the_walk_and_the_run_of_a_move_set_are_loops() {
    let model = mannequin();
    let clips = model.move_set(&Default::default(), &Default::default()).unwrap();
    let loops: Vec<_> = clips.iter().filter(|clip| model.loops(clip)).map(|clip| &clip.name).collect();
    assert_eq!(loops, ["idle", "walk", "run"]);
}
