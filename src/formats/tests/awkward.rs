//! Files as people really have them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::*;
use crate::document::Fix;
use crate::keys::ClipEdit;

pub(crate) fn sleeved_arm() -> Document {
    let arm = crate::samples::arm();
    let mut model =
        Document::new(arm.clone(), vec![crate::skin::tests::sleeve(&arm, |z| vec![(z.min(2.0) as u16, 1.0)])]).unwrap();
    model
        .add_clip(model.bake("fall", &crate::Fall { seconds: Some(0.1), lift: 1.0, ..Default::default() }).unwrap())
        .unwrap();
    model
}

pub(super) fn sample() -> Value {
    json_of(&sleeved_arm())
}

pub(super) fn buffer(file: &Value) -> Vec<u8> {
    STANDARD.decode(file["buffers"][0]["uri"].as_str().unwrap().split_once(',').unwrap().1).unwrap()
}

pub(super) fn set_buffer(file: &mut Value, bytes: &[u8]) {
    file["buffers"][0] =
        json!({ "byteLength": bytes.len(), "uri": format!("data:;base64,{}", STANDARD.encode(bytes)) });
}

/// The view of one of the first mesh's attributes, and its bytes' range.
pub(super) fn attribute(file: &Value, name: &str) -> (usize, std::ops::Range<usize>) {
    let number = |value: &Value| value.as_u64().unwrap() as usize;
    let view =
        number(&file["accessors"][number(&file["meshes"][0]["primitives"][0]["attributes"][name])]["bufferView"]);
    let start = number(&file["bufferViews"][view]["byteOffset"]);
    (view, start..start + number(&file["bufferViews"][view]["byteLength"]))
}

fn at_rest(model: &Document) -> Vec<Vec3> {
    vertices(model, model.skeleton.rest())
}

/// The sample, with its positions packed by version 1 of meshopt.
pub(crate) fn packed_sample() -> Value {
    let (mut file, name) = (sample(), "KHR_meshopt_compression");
    let (mut bytes, (view, range)) = (buffer(&file), attribute(&file, "POSITION"));
    let (count, mut workspace) = (range.len() / 12, meshoptimizer_rs::Workspace::default());
    let encoding = meshoptimizer_rs::codec::VertexEncoding::default();
    let packed =
        meshoptimizer_rs::codec::encode_vertex_buffer(&bytes[range.clone()], count, 12, encoding, &mut workspace)
            .unwrap();
    let extension = json!({ "buffer": 0, "byteOffset": bytes.len(), "byteLength": packed.len(), "byteStride": 12, "count": count, "mode": "ATTRIBUTES" });
    file["bufferViews"][view] = json!({ "buffer": 1, "byteLength": range.len(), "extensions": { name: extension } });
    bytes[range.clone()].fill(0);
    set_buffer(&mut file, &[bytes, packed].concat());
    file["buffers"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "byteLength": range.len(), "extensions": { name: { "fallback": true } } }));
    (file["extensionsUsed"], file["extensionsRequired"]) = (json!([name]), json!([name]));
    file
}

#[test]
fn meshopt_data_is_read_and_saved_still_packed() {
    let (plain, file) = (sleeved_arm(), packed_sample());
    let mut packed = open_bytes("packed.gltf", file.to_string()).unwrap().document;
    packed.add_clip(packed.bake("fall", &crate::Fall::default()).unwrap()).unwrap();
    assert_eq!(at_rest(&reopened(&packed, "out.glb")), at_rest(&plain));
    assert_eq!(json_of(&packed)["buffers"][1], file["buffers"][1]);
}

#[test]
fn packed_data_that_lies_about_its_size_is_refused_before_it_is_unpacked() {
    let mut file = packed_sample();
    let view = file["bufferViews"].as_array_mut().unwrap().iter_mut().find(|view| view["buffer"] == 1).unwrap();
    view["extensions"]["KHR_meshopt_compression"]["count"] = json!(100_000_000);
    assert!(open_bytes("bomb.gltf", file.to_string()).unwrap_err().to_string().contains("cannot come from"));
    let mut file = sample();
    file["meshes"][0]["primitives"][0]["extensions"] = json!({ "KHR_draco_mesh_compression": { "bufferView": 0 } });
    let message = open_bytes("junk.gltf", file.to_string()).unwrap_err().to_string();
    assert!(message.contains("junk.gltf: meshes[0], primitive 0: its Draco data is damaged"), "{message}");
}

#[test]
fn what_cannot_be_shown_is_a_warning_and_is_saved() {
    let mut file = sample();
    file["images"] =
        json!([{ "uri": format!("data:;base64,{}", STANDARD.encode(b"\xabKTX 20\xbb")) }, { "uri": "gone.png" }]);
    file["extensionsRequired"] = json!(["KHR_texture_basisu"]);
    let pointer = json!({ "sampler": 0, "target": { "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": "/x" } } } });
    file["animations"] = json!([{ "channels": [pointer], "samplers": [{ "input": 0, "output": 0 }] }]);
    let opened = open_bytes("new.gltf", file.to_string()).unwrap();
    for words in ["KHR_texture_basisu", "Basis", "gone.png", "not played"] {
        assert!(opened.warnings.iter().any(|warning| warning.contains(words)), "{words}: {:?}", opened.warnings);
    }
    let saved = json_of(&opened.document);
    assert_eq!((&saved["animations"], &saved["images"][1]), (&file["animations"], &file["images"][1]));
    assert_eq!(saved["images"][0]["mimeType"], "image/ktx2");
}

#[test]
fn a_model_cannot_take_an_unrelated_file_with_it() {
    let root = tempfile::tempdir().unwrap();
    let [models, textures] = ["models", "Textures"].map(|name| root.path().join(name));
    for folder in [&models, &textures] {
        std::fs::create_dir(folder).unwrap();
    }
    for path in [
        root.path().join("photo.png"),
        textures.join("skin.png"),
        models.join("diary.txt"),
        root.path().join("other.bin"),
    ] {
        std::fs::copy(in_project("models/flower.png"), path).unwrap();
    }
    let opened = |key: &str, uri: &str| {
        let mut file = sample();
        file[key] =
            json!(file[key].as_array().into_iter().flatten().chain([&json!({ "uri": uri })]).collect::<Vec<_>>());
        std::fs::write(models.join("a.gltf"), file.to_string()).unwrap();
        open(models.join("a.gltf"))
    };
    assert!(opened("images", "..\\textures\\Skin.png").unwrap().warnings.is_empty());
    let refused = opened("images", "../photo.png").unwrap();
    assert!(refused.warnings[0].contains("outside") && json_of(&refused.document)["images"][0]["bufferView"].is_null());
    for (uri, words) in
        [("diary.txt", ".bin"), ("../other.bin", "outside"), ("https://example.invalid/a.bin", "fetches nothing")]
    {
        assert!(opened("buffers", uri).unwrap_err().to_string().contains(words), "{uri}");
    }
}

#[test]
fn an_fbx_comes_in_metres_with_y_up_and_saves_as_gltf() {
    let flag = open(in_project("tests/samples/flag.fbx")).unwrap().document;
    for model in [&flag, &reopened(&flag, "flag.glb")] {
        let corners = |time| {
            let mut corners = vertices(model, &model.clips[0].pose_at(&model.skeleton, time));
            corners.sort_by(|a, b| (a.x + 3.0 * a.y).total_cmp(&(b.x + 3.0 * b.y)));
            corners
        };
        let upright = [[0.0, 0.0, 0.0], [0.5, 0.0, 0.0], [0.0, 2.0, 0.0], [0.5, 2.0, 0.0]].map(Vec3::from);
        let dipped = [[0.0, 0.0, 0.0], [1.4, 0.0, 0.0], [0.0, 1.0, 1.0], [0.5, 1.0, 1.0]].map(Vec3::from);
        assert!(
            furthest_apart(&corners(0.0), &upright) < 1e-5 && furthest_apart(&corners(1.0), &dipped) < 1e-5,
            "{:?}",
            corners(1.0)
        );
        assert_eq!((&model.clips[0].name[..], model.skeleton.joints().count()), ("dip", 2));
        assert_eq!(model.parts[0].mesh.material.color.truncate(), Vec3::X);
    }
    assert!(open_bytes("text.fbx", "a shopping list").unwrap_err().to_string().contains("text.fbx"));
}

#[test]
fn an_fbx_that_was_saved_in_mid_clip_rests_in_its_bind_pose() {
    let text = std::fs::read_to_string(in_project("tests/samples/flag.fbx")).unwrap();
    let (position, rotation) = (r#""A",0,0,100"#, r#"P: "Lcl Rotation", "Lcl Rotation", "", "A",40,0,0"#);
    let posed =
        open_bytes("posed.fbx", text.replace(position, &format!("\"A\",0,0,120\n{rotation}"))).unwrap().document;
    assert!(furthest_apart(&at_rest(&posed), &at_rest(&open_bytes("flag.fbx", text).unwrap().document)) < 1e-5);
    // The clip does not key the joint's place, so that stays as it was saved.
    let start = posed.skeleton.model_pose(&posed.clips[0].pose_at(&posed.skeleton, 0.0));
    assert!(start.position(posed.skeleton.find("top").unwrap()).abs_diff_eq(Vec3::Y * 1.2, 1e-5));
}

#[test]
fn only_a_vrm_is_saved_as_one() {
    let path = tempfile::tempdir().unwrap().path().join("arm.vrm");
    assert!(crate::formats::save(&sleeved_arm(), path).unwrap_err().cause().contains("opened from a VRM"));
}

#[test]
fn a_rigs_faults_are_listed_and_the_safe_fixes_are_saved() {
    // Two triangles that meet at a seam, on two joints of one name.
    let mut joints = crate::samples::arm().to_joints();
    joints[2].name = joints[1].name.clone();
    let skeleton = crate::skeleton::Skeleton::new(joints).unwrap();
    let corners =
        [[0.0, 0.0, 0.0], [1.0, 0.0, 1.0], [0.0, 0.0, 1.0], [0.0, 0.0, 1.0], [1.0, 0.0, 1.0], [0.0, 0.0, 2.0]];
    let mut part = crate::skin::Part::new(
        "skin",
        crate::mesh::Mesh::new(corners.map(Vec3::from).into(), vec![[0, 1, 2], [3, 4, 5]]),
    );
    let skin = crate::skin::Skin::at_rest(&skeleton, glam::Affine3A::IDENTITY).into();
    let mut weights = crate::skin::Weights::new(6, 4);
    (3..6).for_each(|vertex| _ = weights.set(vertex, &mut [(1, 1.0)]));
    part.binding = Some(crate::skin::Binding { skin, weights: weights.into() });
    let mut file = json_of(&Document::new(skeleton, vec![part]).unwrap());
    let (mut bytes, start) = (buffer(&file), attribute(&file, "WEIGHTS_0").1.start);
    bytes[start..][..4].copy_from_slice(&0.5f32.to_le_bytes());
    bytes[start + 5 * 16..][..4].fill(0);
    set_buffer(&mut file, &bytes);

    let mut model = open_bytes("faulty.gltf", file.to_string()).unwrap().document;
    let found: Vec<_> = model.problems().into_iter().map(|problem| (problem.fix.unwrap(), problem.vertex)).collect();
    assert_eq!(
        found,
        [(Fix::Balance, Some((0, 0))), (Fix::Fill, Some((0, 5))), (Fix::Seams, Some((0, 1))), (Fix::Names, None)]
    );
    found.iter().for_each(|&(fix, _)| model.fix(fix).unwrap());
    let saved = reopened(&model, "fixed.glb");
    assert_eq!(saved.problems(), []);
    assert_eq!(saved.parts[0].slots(1).map(|slot| slot.1).collect::<Vec<_>>(), [0.5, 0.5]);
}

#[test]
fn a_loop_that_jumps_is_found_and_closed() {
    let mut model = mannequin();
    assert_eq!(model.problems(), []);
    let skeleton = model.skeleton.clone();
    let pose = |time: f32| {
        let (mut pose, swing) =
            (skeleton.rest().clone(), 60.0 * (std::f32::consts::PI * time).sin().powi(2) + 9.0 * time);
        skeleton.set_angles(
            &mut pose,
            skeleton.find("leftUpperLeg").unwrap(),
            crate::math::Angles::new(0.0, swing, 0.0),
        );
        pose
    };
    let kick = crate::clip::Clip::from_poses(
        "kick",
        &skeleton,
        &(0..=60).map(|frame| pose(frame as f32 / 60.0)).collect::<Vec<_>>(),
        30.0,
        [],
    );
    model.clips.edit(2, |clip| *clip = kick);
    assert_eq!(model.problems().iter().map(|problem| problem.clip).collect::<Vec<_>>(), [Some(2)]);
    model.clips.edit(2, |clip| clip.close_loop(&skeleton, 0.0)).unwrap();
    assert_eq!(model.problems(), []);
}

#[test]
fn old_line_ends_and_pasted_spaces_change_nothing() {
    for (name, from, to) in [("flag.fbx", "\n", "\r"), ("arm.bvh", "\n", "\r\n"), ("v1.rig.toml", " = ", "\u{a0}= ")] {
        let text = std::fs::read_to_string(in_project("tests/samples").join(name)).unwrap();
        let [clean, odd] =
            [text.clone(), text.replace(from, to)].map(|text| json_of(&open_bytes(name, text).unwrap().document));
        assert_eq!(clean, odd, "{name}");
    }
}

/// The sample is a beam of 0.2 × 2 × 0.2 m with an elbow halfway up, packed by Google's encoder.
#[test]
fn draco_data_is_read_with_its_skin_and_saved_still_packed() {
    let model = open(in_project("tests/samples/draco.glb")).unwrap().document;
    let (rest, elbow) = (at_rest(&model), model.skeleton.find("elbow").unwrap());
    let corners = model.parts[0].mesh.triangles.iter().map(|triangle| triangle.map(|vertex| rest[vertex as usize]));
    let volume: f32 = corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
    assert!((volume - 0.08).abs() < 1e-3, "{volume}");
    let mut bent = model.skeleton.rest().clone();
    bent[elbow].rotation = glam::Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
    let bounds = reopened(&model, "a.glb").bounds(&bent);
    assert!(bounds.min.abs_diff_eq(Vec3::new(-1.0, 0.0, -0.1), 1e-3), "{bounds:?}");
    assert!(bounds.max.abs_diff_eq(Vec3::new(0.1, 1.1, 0.1), 1e-3), "{bounds:?}");
    assert!(json_of(&model)["meshes"][0]["primitives"][0]["extensions"]["KHR_draco_mesh_compression"].is_object());
}
