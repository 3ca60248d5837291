//! Adding to a rig keeps what its artist and its user made.

use serde_json::{Value, json};

use super::{furthest_apart, reopened, scripted, vertices_at};
use crate::document::{Document, joints};
use crate::formats::{self, mannequin};
use crate::progress::Progress;
use crate::rigging::{Naming, skinned_joints};
use crate::skeleton::JointId;

fn assert_plays_alike(before: &Document, after: &Document, clip: usize) {
    let gap =
        furthest_apart(&vertices_at(before, &before.clips[clip], 0.35), &vertices_at(after, &after.clips[clip], 0.35));
    assert!(gap < 1e-3, "the skin is {gap} m off");
}

fn has_skin(model: &Document, name: &str) -> bool {
    skinned_joints(&model.skeleton, &model.parts)[model.skeleton.find(name).unwrap().index()]
}

#[test]
fn twist_bones_a_root_and_new_names_keep_weights_layers_and_pins() {
    let layered = "choose walk\nadd-layer fix\nseek 0.3\nturn head vertical 10\nplace hips 0,0.9,0\nkey\nlock-feet\n";
    let before = scripted(layered);
    for edit in ["add-twist-bones", "choose wave\nroot-motion root", "name-joints unreal"] {
        let after = reopened(&scripted(&format!("{layered}{edit}")));
        assert_eq!((after.clips[1].layers.len(), after.clips[1].pins.len()), (1, before.clips[1].pins.len()), "{edit}");
        assert_plays_alike(&before, &after, 1);
    }
    assert!(has_skin(&scripted("add-twist-bones"), "leftLowerArmTwist"));
}

#[test]
fn new_weights_give_no_skin_to_a_root_or_an_ik_bone() {
    let mut model = mannequin();
    model.ensure_root_bone().unwrap();
    let (root, hand) =
        (model.skeleton.base(), model.skeleton.rest_model().position(model.skeleton.find("leftHand").unwrap()));
    let helper = joints::add(&mut model, root, hand, None).unwrap();
    let name = model.skeleton[helper].name.clone();
    let mut taken = Document { skeleton: Default::default(), clips: Default::default(), ..bare_mannequin() };
    taken.take_skeleton(&model, &Progress::default()).unwrap();
    for model in [&mut model, &mut taken] {
        model.auto_weight(&Progress::default()).unwrap();
        assert!(has_skin(model, "leftHand") && !has_skin(model, &name) && !has_skin(model, "root"));
    }
}

fn bare_mannequin() -> Document {
    let model = mannequin();
    let mesh =
        crate::mesh::Mesh::new(super::vertices(&model, model.skeleton.rest()), model.parts[0].mesh.triangles.clone());
    Document::new(Default::default(), vec![crate::skin::Part::new("body", mesh)]).unwrap()
}

#[test]
fn each_naming_gives_the_whole_skeleton_that_its_engine_expects() {
    let mut stubby = mannequin();
    for name in ["neck", "leftShoulder", "rightShoulder"] {
        let joint = stubby.skeleton.find(name).unwrap();
        stubby.clips = Default::default();
        joints::delete(&mut stubby, joint).unwrap();
    }
    let chains = [
        (Naming::Mixamo, "mixamorig:", "RightArm RightShoulder Spine2 Spine1 Spine Hips", "Head Neck Spine2"),
        (Naming::Unreal, "", "upperarm_r clavicle_r spine_03 spine_02 spine_01 pelvis root", "head neck_01 spine_03"),
        (Naming::Godot, "", "RightUpperArm RightShoulder UpperChest Chest Spine Hips Root", "Head Neck UpperChest"),
    ];
    for (naming, prefix, arm, head) in chains {
        let mut model = stubby.clone();
        (0..2).for_each(|_| model.name_joints(naming).unwrap());
        let model = reopened(&model);
        let chain = |wanted: &str| {
            let tip = model.skeleton.find(&format!("{prefix}{}", wanted.split(' ').next().unwrap())).unwrap();
            model
                .skeleton
                .ancestry(tip)
                .map(|joint| &model.skeleton[joint].name[prefix.len()..])
                .collect::<Vec<_>>()
                .join(" ")
        };
        assert!(chain(arm) == arm && chain(head).starts_with(head), "{}; {}", chain(arm), chain(head));
    }
}

/// The mannequin as a VRM of this version, with an eye that moves some of its head.
fn avatar(version: u8) -> Document {
    let mut model = mannequin();
    let head = model.skeleton.find("head").unwrap();
    let position = model.skeleton.rest_model().position(head) + glam::vec3(0.03, 0.1, 0.06);
    joints::add(&mut model, Some(head), position, None)
        .and_then(|eye| joints::rename(&mut model, eye, "leftEye"))
        .unwrap();
    let mut file: Value = serde_json::from_slice(&formats::save_bytes(&model, "a.gltf").unwrap()).unwrap();
    let is_bone = |name: &str| model.skeleton.find(name).is_ok();
    let names = file["nodes"].as_array().unwrap().iter().map(|node| node["name"].as_str().unwrap().to_owned());
    let bones = names.enumerate().filter(|own| is_bone(&own.1));
    file["extensions"] = match version {
        0 => {
            json!({ "VRM": { "humanoid": { "humanBones": bones.map(|(node, bone)| json!({ "bone": bone, "node": node })).collect::<Value>() } } })
        }
        _ => {
            json!({ "VRMC_vrm": { "humanoid": { "humanBones": bones.map(|(node, bone)| (bone, json!({ "node": node }))).collect::<Value>() } } })
        }
    };
    formats::open_bytes(file.to_string(), "a.vrm").unwrap().document
}

#[test]
fn a_vrms_table_gains_new_fingers_and_keeps_them_and_its_eyes_through_a_new_rig() {
    for (version, thumb) in [(0, "leftThumbIntermediate"), (1, "leftThumbMetacarpal")] {
        let (before, mut model) = (avatar(version), avatar(version));
        model.add_fingers(&Progress::default()).unwrap();
        assert_plays_alike(&before, &model, 2);
        let added: Vec<_> = (before.skeleton.len()..model.skeleton.len())
            .map(|at| model.skeleton[JointId::new(at)].name.clone())
            .collect();
        let text = String::from_utf8(formats::save_bytes(&model, "a.gltf").unwrap()).unwrap();
        assert!(text.split("humanBones").nth(1).unwrap().contains(thumb));

        let mut model = reopened(&model);
        model.find_skeleton(Some(crate::rigging::Template::Biped), &Progress::default()).unwrap();
        let model = reopened(&model);
        for bone in added.iter().map(String::as_str).chain(["leftEye"]) {
            let joint = model.humanoid.joint(bone).expect(bone);
            let holder = model.humanoid.joint(if bone == "leftEye" {
                "head"
            } else if bone.starts_with("left") {
                "leftHand"
            } else {
                "rightHand"
            });
            assert!(
                model.skeleton[joint].name == bone && model.skeleton.ancestry(joint).any(|above| Some(above) == holder),
                "{bone}"
            );
        }
        assert!(has_skin(&model, "leftEye") && has_skin(&model, &added[1]));
    }
}
