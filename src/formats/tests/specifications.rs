//! Each format, read and written as its specification says.

use super::awkward::{attribute, buffer, packed_sample, sample, set_buffer};
use super::*;
use crate::document::{Fix, joints};
use crate::mesh::Alpha;

fn sample_text(name: &str) -> String {
    std::fs::read_to_string(in_project("tests/samples").join(name)).unwrap()
}

fn opened(file: &Value) -> Document {
    open_bytes("a.gltf", file.to_string()).unwrap().document
}

#[test]
fn the_gate_refuses_bytes_that_are_not_the_model() {
    let (model, folder) = (mannequin(), tempfile::tempdir().unwrap());
    let encoded = gltf::encode(&model, "gltf").unwrap();
    let damaged = |change: &dyn Fn(&mut Value)| {
        let mut file: Value = serde_json::from_slice(&encoded.bytes).unwrap();
        change(&mut file);
        (encoded.check)(file.to_string().as_bytes()).unwrap_err().to_string()
    };
    assert!(damaged(&|file| file["nodes"][3]["translation"] = json!([0, 9, 0])).contains("has moved"));
    assert!(damaged(&|file| file["skins"][0]["joints"].as_array_mut().unwrap().swap(1, 2)).contains("mesh"));
    assert!(damaged(&|file| file["skins"][0]["joints"].as_array_mut().unwrap().truncate(3)).contains("joint"));
    assert!(damaged(&|file| file["animations"][1]["samplers"][0]["interpolation"] = json!("STEP")).contains("walk"));

    let (mut broken, path) = (model.clone(), folder.path().join("a.glb"));
    save(&model, &path).unwrap();
    let before = std::fs::read(&path).unwrap();
    broken.clips.edit(0, |clip| std::sync::Arc::make_mut(&mut clip.tracks[0].values)[0] = f32::INFINITY);
    broken.clips.edit(0, |clip| clip.tracks[0].property = crate::clip::Property::Scale);
    assert!(save(&broken, &path).unwrap_err().to_string().contains("nothing was saved"));
    assert_eq!(std::fs::read(&path).unwrap(), before);
}

#[test]
fn whole_numbers_may_have_a_point() {
    fn with_points(value: &mut Value) {
        match value {
            Value::Number(number) => *value = json!(number.as_f64()),
            Value::Array(items) => items.iter_mut().for_each(with_points),
            Value::Object(items) => items.values_mut().for_each(with_points),
            _ => {}
        }
    }
    let (clean, mut file) = (opened(&sample()), sample());
    with_points(&mut file);
    let mut model = opened(&file);
    assert_eq!((&model.parts, &model.clips[..]), (&clean.parts, &clean.clips[..]));
    model.clips.remove(0);
    assert_eq!(reopened(&model, "a.glb").parts, clean.parts);
}

#[test]
fn a_meshopt_placeholder_needs_no_tag() {
    let mut file = packed_sample();
    file["buffers"][1].as_object_mut().unwrap().remove("extensions");
    assert_eq!(reopened(&opened(&file), "a.glb").parts[0].mesh.positions, opened(&sample()).parts[0].mesh.positions);
}

#[test]
fn specular_glossiness_wins_over_its_fallback() {
    let mut file = sample();
    file["materials"][0]["extensions"]["KHR_materials_pbrSpecularGlossiness"] =
        json!({ "diffuseFactor": [1, 0, 0, 1] });
    assert_eq!(opened(&file).parts[0].mesh.material.color, glam::Vec4::new(1.0, 0.0, 0.0, 1.0));
}

#[test]
fn weights_that_are_not_numbers_are_a_fault_that_is_repaired() {
    let mut file = sample();
    let (mut bytes, (_, range)) = (buffer(&file), attribute(&file, "WEIGHTS_0"));
    bytes[range.start..][..4].copy_from_slice(&f32::NAN.to_le_bytes());
    set_buffer(&mut file, &bytes);
    let mut model = opened(&file);
    assert!(model.problems()[0].text.contains("not numbers"));
    model.fix(Fix::Fill).unwrap();
    assert_eq!(reopened(&model, "a.glb").problems(), []);
}

#[test]
fn an_unknown_chunk_of_a_glb_is_saved() {
    let (mut bytes, chunk) = (gltf::encode(&mannequin(), "glb").unwrap().bytes, b"\x04\0\0\0NOTEmine");
    bytes.extend(chunk);
    let length = (bytes.len() as u32).to_le_bytes();
    bytes[8..12].copy_from_slice(&length);
    let model = open_bytes("a.glb", bytes).unwrap().document;
    assert!(gltf::encode(&model, "glb").unwrap().bytes.ends_with(chunk));
    assert_eq!(gltf::encode(&model, "gltf").unwrap().notes.len(), 1);
}

#[test]
fn a_bvh_keeps_its_offsets_and_is_not_replaced_by_another_motion() {
    let folder = tempfile::tempdir().unwrap();
    let (path, text) = (folder.path().join("take.bvh"), sample_text("arm.bvh"));
    std::fs::write(&path, &text).unwrap();
    let mut model = open(&path).unwrap().document;
    let added = model.add_clip(crate::clip::Clip::from_poses(
        "rest",
        &model.skeleton,
        &[model.skeleton.rest().clone()],
        1.0,
        [],
    ));
    assert!(save_clip(&model, added.ok(), &path).unwrap_err().to_string().contains("would be lost"));
    save(&model, &path).unwrap();
    let offsets = |text: &str| -> Vec<f32> {
        let numbers = text.split("OFFSET").skip(1).flat_map(|rest| rest.split_whitespace().take(3));
        numbers.map(|word| word.parse().unwrap()).collect()
    };
    assert_eq!(offsets(&std::fs::read_to_string(&path).unwrap()), offsets(&text));
}

#[test]
fn a_bvh_gives_each_joint_a_name_of_its_own() {
    let mut model = mannequin();
    for (joint, name) in [("head", "a b"), ("neck", "a_b")] {
        let joint = model.skeleton.find(joint).unwrap();
        joints::rename(&mut model, joint, name).unwrap();
    }
    assert_eq!(
        reopened(&model, "a.bvh").problems().iter().filter(|problem| problem.fix == Some(Fix::Names)).count(),
        0
    );
}

#[test]
fn an_fbx_take_is_cut_out_of_its_curves() {
    // The curves go from 0 to 90 in a second, and the take is their second half.
    let start = "P: \"LocalStart\", \"KTime\", \"Time\", \"\",23093079000\nP: \"LocalStop\"";
    let model = open_bytes("a.fbx", sample_text("flag.fbx").replace("P: \"LocalStop\"", start)).unwrap().document;
    let weights = [0.0, 0.5].map(|time| model.clips[0].pose_at(&model.skeleton, time).morphs[0]);
    assert!(model.clips[0].seconds() == 0.5 && (weights[0] - 0.45).abs() < 1e-5 && (weights[1] - 0.9).abs() < 1e-5);
}

#[test]
fn fbx_blend_shapes_keep_their_names_and_default_weights() {
    let text = sample_text("flag.fbx").replace("DeformPercent: 0", "DeformPercent: 40");
    let file = json_of(&open_bytes("a.fbx", text).unwrap().document);
    assert_eq!(
        (&file["meshes"][0]["extras"]["targetNames"], &file["meshes"][0]["weights"]),
        (&json!(["wide"]), &json!([0.4]))
    );
}

#[test]
fn a_hidden_fbx_mesh_is_saved_outside_the_scene() {
    let proxy = "Model: 50, \"Model::proxy\", \"Mesh\" {\nProperties70: {\nP: \"Visibility\", \"Visibility\", \"\", \"A\",0\n}\n}\nMaterial: 25";
    let text = sample_text("flag.fbx").replace("Material: 25", proxy);
    let text = text.replace("C: \"OO\",20,0", "C: \"OO\",20,0\nC: \"OO\",50,0\nC: \"OO\",10,50");
    let saved = reopened(&open_bytes("a.fbx", text).unwrap().document, "a.glb");
    assert_eq!((saved.parts.len(), saved.unshown.len()), (1, 1));
}

#[test]
fn an_alpha_map_cuts_holes() {
    let folder = tempfile::tempdir().unwrap();
    image::GrayImage::from_fn(2, 1, |x, _| [255 * x as u8].into()).save(folder.path().join("holes.png")).unwrap();
    std::fs::write(folder.path().join("a.mtl"), "newmtl leaf\nKd 0 1 0\nmap_d holes.png\n").unwrap();
    let text = "mtllib a.mtl\nusemtl leaf\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n";
    std::fs::write(folder.path().join("a.obj"), text).unwrap();
    let material = open(folder.path().join("a.obj")).unwrap().document.parts[0].mesh.material.clone();
    let pixels = material.color_map.as_ref().unwrap().image.decode().unwrap();
    assert_eq!((material.alpha, material.color.y), (Alpha::Cutout(0.5), 1.0));
    assert_eq!(pixels.into_raw(), [255, 255, 255, 0, 255, 255, 255, 255]);
}

#[test]
fn an_obj_export_spares_the_library_that_another_obj_uses() {
    let folder = tempfile::tempdir().unwrap();
    save(&mannequin(), folder.path().join("my model.obj")).unwrap();
    let before = std::fs::read(folder.path().join("my_model.mtl")).unwrap();
    save(&opened(&sample()), folder.path().join("my_model.obj")).unwrap();
    assert_eq!(std::fs::read(folder.path().join("my_model.mtl")).unwrap(), before);
}

/// Where the left hand ends up, when that arm is a VRM's spring chain with these settings in a clip that stands still.
fn hand_on_a_spring(spring: Value, joint: Value, colliders: Value) -> Vec3 {
    let mut file = json_of(&mannequin());
    let node = |name: &str| file["nodes"].as_array().unwrap().iter().position(|node| node["name"] == name).unwrap();
    let listed = ["leftUpperArm", "leftLowerArm", "leftHand"].map(|name| {
        let mut own = joint.clone();
        own["node"] = json!(node(name));
        own
    });
    let mut spring = spring;
    spring["joints"] = json!(listed);
    file["extensions"]["VRMC_springBone"] =
        json!({ "springs": [spring], "colliders": colliders, "colliderGroups": [{ "colliders": [0] }] });
    let mut model = opened(&file);
    let still = crate::clip::Clip::from_poses("", &model.skeleton, &vec![model.skeleton.rest().clone(); 2], 1.0, []);
    let at = model.add_clip(still).unwrap();
    let pose = model.bake_springs(at, 30.0).unwrap().pose_at(&model.skeleton, 1.0);
    let hand = model.skeleton.find("leftHand").unwrap();
    assert_eq!(pose[hand], model.skeleton[hand].rest, "the last listed joint is only a tail");
    model.skeleton.model_pose(&pose).position(hand) - model.skeleton.rest_model().position(hand)
}

#[test]
fn a_vrm_spring_heeds_its_gravity_and_its_colliders() {
    let forward = json!({ "stiffness": 0.1, "gravityPower": 1, "gravityDir": [0, 0, 1], "hitRadius": 0.02 });
    let free = hand_on_a_spring(json!({}), forward.clone(), json!([]));
    assert!(free.z > 0.2);
    let wall = json!([{ "node": 0, "shape": { "sphere": { "offset": [0.5, 1.3, 10.1], "radius": 10 } } }]);
    let stopped = hand_on_a_spring(json!({ "colliderGroups": [0] }), forward, wall);
    // Rounding decides how the arm buckles on the curved wall, so the hand is measured from the sphere, which is on the hips.
    let skeleton = mannequin().skeleton;
    let [hips, hand] = ["hips", "leftHand"].map(|name| skeleton.rest_model().position(skeleton.find(name).unwrap()));
    let [free, stopped] = [free, stopped].map(|moved| (hand + moved).distance(hips + Vec3::new(0.5, 1.3, 10.1)) - 10.0);
    assert!(free < 0.0 && stopped > 0.01, "the hand is {free} and {stopped} m from the wall");
}

#[test]
fn morph_targets_are_added_by_their_weights_before_the_node_moves_them() {
    let triangle = [Vec3::ZERO, Vec3::X, Vec3::Y];
    let targets = [[Vec3::Z; 3], [Vec3::ZERO, Vec3::X, Vec3::ZERO]];
    let (times, weights) = ([0.0, 2.0], [0.0, 0.0, 1.0, -2.0]);
    let vectors = triangle.iter().chain(targets.as_flattened()).flat_map(Vec3::to_array);
    let bytes: Vec<_> = vectors.chain(times).chain(weights).flat_map(f32::to_le_bytes).collect();
    let accessors = [(0, 3, "VEC3"), (36, 3, "VEC3"), (72, 3, "VEC3"), (108, 2, "SCALAR"), (116, 4, "SCALAR")]
        .map(|(at, count, kind)| json!({ "bufferView": 0, "byteOffset": at, "count": count, "type": kind, "componentType": 5126 }));
    let primitive = json!({ "attributes": { "POSITION": 0 }, "targets": [{ "POSITION": 1 }, { "POSITION": 2 }] });
    let channel = json!({ "sampler": 0, "target": { "node": 0, "path": "weights" } });
    let mut file = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0, "scale": [2, 2, 2] }],
        "meshes": [{ "primitives": [primitive], "weights": [0.25, 0.5] }],
        "animations": [{ "samplers": [{ "input": 3, "output": 4 }], "channels": [channel] }],
        "accessors": accessors,
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
        "buffers": [{}],
    });
    set_buffer(&mut file, &bytes);
    let mut model = opened(&file);
    // A copy is written from its keys, and the original is kept as it came.
    model.add_clip(model.clips[0].as_ref().clone()).unwrap();
    let model = reopened(&model, "a.glb");
    let expected =
        |[a, b]: [f32; 2]| [0, 1, 2].map(|at| 2.0 * (triangle[at] + a * targets[0][at] + b * targets[1][at]));
    assert_eq!(vertices(&model, model.skeleton.rest()), expected([0.25, 0.5]));
    for clip in model.clips() {
        assert_eq!(vertices(&model, &clip.pose_at(&model.skeleton, 0.5)), expected([0.25, -0.5]));
    }
}

#[test]
fn a_bvh_past_the_limit_of_keys_is_refused_from_its_header() {
    let text = sample_text("arm.bvh");
    let (start, rest) = text.split_once("Frames:").unwrap();
    let error =
        open_bytes("a.bvh", format!("{start}Frames: 90000000\n{}", rest.split_once('\n').unwrap().1)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::LimitExceeded);
}
