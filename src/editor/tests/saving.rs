//! Whatever is done to a model, its saved file is sound, and what was not edited is as it was.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use base64::Engine;
use fastrand::Rng;
use serde_json::Value;

use super::generated::{self, CLIP_MARK, VENDOR_DATA};
use super::*;
use crate::formats;
use crate::progress::Progress;
use crate::skin::Skinning;

const SEEDS: u64 = 60;
const STICKS: &str = "[[joint]]\nname = 'hips'\n[[joint]]\nname = 'b'\nparent = 'hips'\ndistance = 1\n";

/// A line that may well be refused. Painting moves a mesh that `is_posed`, as it is meant to.
fn random_line(document: &Document, is_posed: bool, random: &mut Rng) -> String {
    let joints: Vec<_> = document.skeleton.joints().map(|joint| format!("@{}", joint.index())).collect();
    let [joint, other] = [0; 2].map(|_| random.choice(&joints).cloned().unwrap_or("none".into()));
    let position = [0; 3].map(|_| (2.0 * random.f32() - 1.0).to_string()).join(",");
    let clip = format!("choose @{}\n", random.usize(..document.clips.len().max(1)));
    match random.u8(..21) {
        0..3 => format!("add-joint {joint} {position} off"),
        3..5 => format!("move-joint {joint} {position} off"),
        5..8 => format!("delete-joint {joint}"),
        8..10 => format!("reparent {joint} {other}"),
        10 => format!("insert-joint {joint} 0.4 off"),
        11 => "weigh".into(),
        12 => "take-skeleton sticks.rig.toml".into(),
        13 if !is_posed => format!("choose none\npaint {joint} add {position} 2 0.5 off"),
        14 => format!("{clip}delete-clip"),
        15 => format!("{clip}duplicate-clip\ntrim 0.2 0.8"),
        16 => format!("{clip}scale-keys [ all 0..9 ] 1 -0.5"),
        17 => "new-clip still\nease [ all 0 ] smooth".into(),
        18 => format!("{clip}seek 0.3\nturn {joint} twist 20\nkey"),
        19 => format!("clip typed [ {joint} rotation linear [ 0:0,0,0,2 1:1,1,0,0 ] ]"),
        _ => format!("mirror-joints {joint}"),
    }
}

fn run(folder: &Path, text: &str) -> Result<Editor> {
    script::run(text, folder, &Progress::default(), |_, _| ())
}

/// Makes `in.gltf` in `folder`, and `out.gltf` from it by random edits. Returns their script.
fn edit_at_random(folder: &Path, seed: u64) -> String {
    let ((file, is_posed), mut random) = (generated::model(seed), Rng::with_seed(!seed));
    std::fs::write(folder.join("in.gltf"), file.to_string()).unwrap();
    std::fs::write(folder.join("sticks.rig.toml"), STICKS).unwrap();
    let mut text = "open in.gltf\n".to_owned();
    let mut editor = run(folder, &text).unwrap();
    for _ in 0..random.usize(1..7) {
        let longer = format!("{text}{}\n", random_line(editor.document(), is_posed, &mut random));
        if let Ok(next) = run(folder, &longer) {
            (editor, text) = (next, longer);
        }
        // A file that Sinew has saved must bear more edits too.
        if random.u8(..5) == 0 {
            text += "save between.glb\nopen between.glb\n";
            editor = run(folder, &text).unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text}"));
        }
    }
    run(folder, &format!("{text}save out.gltf")).unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text}"));
    text
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn at(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

struct File {
    json: Value,
    bytes: Vec<u8>,
    model: Document,
}

impl File {
    fn read(path: &Path) -> Self {
        let json: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        let data = json["buffers"][0]["uri"].as_str().unwrap().split_once(',').unwrap().1;
        let bytes = base64::engine::general_purpose::STANDARD.decode(data).unwrap();
        Self { json, bytes, model: formats::open(path).unwrap().document }
    }

    fn floats(&self, accessor: &Value, width: usize) -> Vec<f32> {
        let accessor = &self.json["accessors"][at(accessor)];
        let offset = |owner: &Value| owner["byteOffset"].as_u64().unwrap_or(0) as usize;
        let bytes = &self.bytes[offset(accessor) + offset(&self.json["bufferViews"][at(&accessor["bufferView"])])..];
        bytes.as_chunks().0[..width * at(&accessor["count"])].iter().map(|&raw| f32::from_le_bytes(raw)).collect()
    }

    /// A node, and all above it.
    fn ancestry(&self, node: usize) -> Vec<usize> {
        let parent = |&node: &usize| {
            list(&self.json["nodes"]).iter().position(|own| list(&own["children"]).contains(&node.into()))
        };
        std::iter::successors(Some(node), parent).collect()
    }

    fn is_in(&self, scene: &Value, node: usize) -> bool {
        list(&scene["nodes"]).contains(&self.ancestry(node).pop().into())
    }

    /// The names of the nodes with a mesh or a camera in each scene.
    fn scenes(&self) -> Vec<BTreeSet<String>> {
        let nodes = list(&self.json["nodes"])
            .iter()
            .enumerate()
            .filter(|(_, n)| !(n["mesh"].is_null() && n["camera"].is_null()));
        let names =
            |scene| nodes.clone().filter(|own| self.is_in(scene, own.0)).map(|own| own.1["name"].to_string()).collect();
        list(&self.json["scenes"]).iter().map(names).collect()
    }

    /// Of every primitive, shown or not, by its node's name and its number.
    fn rest_shapes(&self) -> BTreeMap<(String, Option<usize>), Vec<Vec3>> {
        let skeleton = self.model.skeleton();
        let shape =
            |part: &crate::skin::Part| part.deform(skeleton, skeleton.rest(), skeleton.rest_model(), Skinning::Linear);
        self.model.all_parts().map(|part| ((part.name.clone(), part.origin), shape(part).positions)).collect()
    }

    fn check_skins(&self) {
        for (number, node) in list(&self.json["nodes"]).iter().enumerate().filter(|(_, node)| !node["mesh"].is_null()) {
            for primitive in list(&self.json["meshes"][at(&node["mesh"])]["primitives"]) {
                assert_eq!(primitive["attributes"]["JOINTS_0"].is_null(), node["skin"].is_null(), "{node}");
            }
            let Some(skin) = node["skin"].as_u64().map(|skin| &self.json["skins"][skin as usize]) else { continue };
            let joints: Vec<_> = list(&skin["joints"]).iter().map(at).collect();
            let above = skin["skeleton"].as_u64().map(|node| node as usize).or(self.ancestry(joints[0]).pop()).unwrap();
            assert!(joints.iter().all(|&joint| self.ancestry(joint).contains(&above)), "no common root: {skin}");
            assert!(
                list(&self.json["scenes"]).iter().all(|scene| !self.is_in(scene, number) || self.is_in(scene, above))
            );
        }
        for (_, bone) in self.json["extensions"]["VRMC_vrm"]["humanoid"]["humanBones"].as_object().into_iter().flatten()
        {
            assert!(
                list(&self.json["skins"]).iter().any(|skin| list(&skin["joints"]).contains(&bone["node"])),
                "{bone}"
            );
        }
    }

    /// A new skeleton's keys are its own, so after one has been taken they may end at another time.
    fn check_clips(&self, has_own_keys: bool) {
        for clip in list(&self.json["animations"]) {
            let mut ends = Vec::new();
            for channel in list(&clip["channels"]) {
                let sampler = &clip["samplers"][at(&channel["sampler"])];
                let (times, rows) =
                    (self.floats(&sampler["input"], 1), 1 + 2 * usize::from(sampler["interpolation"] == "CUBICSPLINE"));
                assert!(times.is_sorted_by(|a, b| a < b) && (rows == 1 || times.len() > 1), "{sampler}");
                if channel["target"]["path"] == "rotation" {
                    let values = self.floats(&sampler["output"], 4);
                    let mut keys = values.chunks(4).skip(rows / 2).step_by(rows);
                    assert!(keys.all(|key| (glam::Vec4::from_slice(key).length() - 1.0).abs() < 1e-4), "{sampler}");
                }
                ends.push((channel["target"]["path"] == "pointer", times[times.len() - 1]));
            }
            let end =
                |is_pointer: bool| ends.iter().filter(|end| end.0 == is_pointer).map(|end| end.1).reduce(f32::max);
            if has_own_keys && ["marked", "other"].iter().any(|name| clip["name"].as_str().unwrap().starts_with(name)) {
                assert!((end(true).unwrap() - end(false).unwrap()).abs() < 0.04, "the pointer channel was left behind");
            }
        }
    }
}

#[test]
fn random_edits_leave_a_sound_file_and_the_mesh_where_it_was() {
    let seeds = std::env::var("SINEW_EDIT_SEEDS").map_or(SEEDS, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let folder = tempfile::tempdir().unwrap();
        let script = edit_at_random(folder.path(), seed);
        println!("seed {seed}\n{script}");
        let [before, after] = ["in.gltf", "out.gltf"].map(|name| File::read(&folder.path().join(name)));
        let (was, is) = (before.rest_shapes(), after.rest_shapes());
        assert!(was.keys().eq(is.keys()));
        was.iter().for_each(|(key, shape)| assert!(furthest_apart(shape, &is[key]) < 1e-3, "{key:?} has moved"));
        assert!(["materials", "cameras", "extensionsUsed"].iter().all(|key| before.json[key] == after.json[key]));
        assert_eq!(before.scenes(), after.scenes());
        assert_eq!(after.floats(&after.json["extensions"]["VENDOR_data"]["table"], 1), VENDOR_DATA);
        for node in list(&after.json["nodes"]).iter().filter(|node| node["name"] == "hat" && !node["skin"].is_null()) {
            let skin = &after.json["skins"][at(&node["skin"])];
            assert!(skin["name"] == "upper" && skin["extras"]["tag"] == "upper", "{skin}");
        }
        after.check_skins();
        after.check_clips(!script.contains("take-skeleton"));
        let times = || after.model.clips().flat_map(|clip| clip.all_tracks()).flat_map(|track| track.times());
        let has_mark = after.bytes.windows(4).any(|bytes| bytes == CLIP_MARK.to_le_bytes());
        assert_eq!(has_mark, times().any(|&time| time == CLIP_MARK), "keys that nothing uses are still in the file");
    }
}

#[test]
#[ignore = "needs Node.js, and the package gltf-validator under target/check-tools"]
fn the_khronos_validator_passes_edited_files() {
    const SCRIPT: &str = "for (const file of process.argv.slice(1)) require('gltf-validator')
        .validateBytes(new Uint8Array(require('fs').readFileSync(file)))
        .then(({ issues }) => issues.messages.forEach((m) => m.severity || console.log(file, m.code, m.pointer)));";
    let root = tempfile::tempdir().unwrap();
    let edited = |seed: u64| {
        let folder = root.path().join(seed.to_string());
        std::fs::create_dir(&folder).unwrap();
        edit_at_random(&folder, seed);
        [folder.join("in.gltf"), folder.join("out.gltf")]
    };
    let tools = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/check-tools");
    let mut node = std::process::Command::new("node");
    let done = node.current_dir(tools).args(["-e", SCRIPT]).args((0..3 * SEEDS).flat_map(edited)).output().unwrap();
    assert!(
        done.status.success() && done.stdout.is_empty(),
        "{}",
        String::from_utf8_lossy(&[done.stdout, done.stderr].concat())
    );
}

#[test]
fn rigging_again_does_not_grow_the_file() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.gltf"), generated::model(1).0.to_string()).unwrap();
    std::fs::write(folder.path().join("sticks.rig.toml"), STICKS).unwrap();
    let counts = [0; 3].map(|_| {
        run(folder.path(), "Open a.gltf\nTake-Skeleton sticks.rig.toml\nSAVE a.gltf").unwrap();
        let file = File::read(&folder.path().join("a.gltf"));
        (["nodes", "skins", "meshes"].map(|key| list(&file.json[key]).len()), file.bytes.len())
    });
    assert_eq!(counts[1], counts[2]);
}

#[test]
fn a_robot_keeps_its_joints_when_it_gets_a_skin_or_loses_its_clips() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.gltf"), generated::model(3).0.to_string()).unwrap();
    let joints = |lines: &str| {
        let editor = run(folder.path(), &format!("open a.gltf\n{lines}\nsave b.glb\nopen b.glb")).unwrap();
        editor.document().skeleton.joints().count()
    };
    let all = joints("");
    assert_eq!([joints("move-joint j1 0,1,0 off"), joints("delete-joint j1") + 1], [all; 2]);
}

#[test]
fn undo_shares_the_keys_that_did_not_change() {
    let (mut editor, _) = editor();
    editor.apply(Command::ChooseClip(Some(ClipId(1)))).unwrap();
    let before = editor.document().clone();
    editor.apply(Command::RenameClip("stroll".into())).unwrap();
    assert!(Arc::ptr_eq(&before.clips[1].tracks[0].values, &editor.document().clips[1].tracks[0].values));
    assert!(crate::document::unshared_bytes(&before, editor.document()) < 1000);
}

#[test]
fn a_quoted_windows_path_keeps_its_folders() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("out")).unwrap();
    run(folder.path(), "save \"out\\test.glb\"\nsave \"out\\\\new.glb\"").unwrap();
    assert!(["out/test.glb", "out/new.glb"].iter().all(|name| folder.path().join(name).exists()));
}
