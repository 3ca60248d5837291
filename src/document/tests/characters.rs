//! A file that holds two figures.

use serde_json::{Value, json};

use super::{furthest_apart, path_of, reopened};
use crate::clip::Clip;
use crate::document::Document;
use crate::formats::{self, mannequin};

/// The mannequin, and a copy of it this far to its left whose names end in ".001".
fn two_mannequins(spacing: f32) -> Document {
    let mut file: Value = serde_json::from_slice(&formats::save_bytes(&mannequin(), "a.gltf").unwrap()).unwrap();
    let (mut nodes, mut skin) = (file["nodes"].as_array().unwrap().clone(), file["skins"][0].clone());
    let count = nodes.len() as u64;
    let shifted =
        |indices: &Value| indices.as_array().unwrap().iter().map(|at| at.as_u64().unwrap() + count).collect::<Value>();
    for mut node in nodes.clone() {
        node["name"] = json!(format!("{}.001", node["name"].as_str().unwrap()));
        node.get_mut("children").into_iter().for_each(|children| *children = shifted(children));
        node.get_mut("skin").into_iter().for_each(|skin| *skin = json!(1));
        nodes.push(node);
    }
    nodes.push(json!({ "translation": [spacing, 0, 0], "children": shifted(&file["scenes"][0]["nodes"]) }));
    skin = json!({ "joints": shifted(&skin["joints"]), "inverseBindMatrices": skin["inverseBindMatrices"] });
    file["skins"].as_array_mut().unwrap().push(skin);
    file["scenes"][0]["nodes"].as_array_mut().unwrap().push(json!(2 * count));
    (file["nodes"], file["extras"]) = (json!(nodes), json!({}));
    formats::open_bytes(file.to_string(), "two.gltf").unwrap().document
}

fn moves(model: &Document, clip: &Clip, joint: &str) -> bool {
    let path = path_of(model, clip, joint);
    path.iter().any(|point| point.distance(path[0]) > 0.01)
}

#[test]
fn one_of_two_characters_moves_and_the_user_can_choose_the_other() {
    let mut model = two_mannequins(2.5);
    assert!(model.body_plan().unwrap().doubts[0].contains("2 characters"));
    for (moving, still) in [("leftFoot", "leftFoot.001"), ("leftFoot.001", "leftFoot")] {
        assert_eq!(model.body_plan().unwrap().legs.len(), 2);
        let clips = [
            model.bake_walk("walk", &Default::default(), &Default::default()),
            model.bake("fall", &Default::default()),
            model.retarget(&mannequin(), 1, &[]),
        ];
        for clip in clips.map(Result::unwrap) {
            assert!(moves(&model, &clip, moving) && !moves(&model, &clip, still), "{}", clip.name);
        }
        model.physics.corrections.character = model.skeleton.find("head.001").ok();
        model = reopened(&model);
    }
}

#[test]
fn clothes_on_a_copy_of_the_skeleton_move_with_the_body() {
    let model = two_mannequins(0.0);
    assert!(model.body_plan().unwrap().doubts.is_empty());
    for clip in
        [model.bake_walk("walk", &Default::default(), &Default::default()), model.bake("fall", &Default::default())]
            .map(Result::unwrap)
    {
        assert!(furthest_apart(&path_of(&model, &clip, "leftHand"), &path_of(&model, &clip, "leftHand.001")) < 0.01);
    }
}
