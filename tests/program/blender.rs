//! Another program plays what Sinew saves.

use std::path::Path;
use std::process::Command;

use sinew::formats;
use sinew::glam::Vec3;
use sinew::skin::Skinning;

use crate::sinew;

const FRAMES: [u8; 4] = [0, 12, 24, 48];

#[test]
#[ignore = "needs Blender"]
fn blender_plays_a_baked_fall_as_sinew_does() {
    let folder = tempfile::tempdir().unwrap();
    sinew(folder.path(), "ragdoll --clip walk --time 0.3 --push 1,0,1 --seconds 2 --fps 24 -o fall.glb");
    compare_with_blender(folder.path(), "fall.glb", 24.0, 1e-3);
}

#[test]
#[ignore = "needs Blender"]
fn blender_plays_an_exported_fbx_as_sinew_does() {
    let folder = tempfile::tempdir().unwrap();
    sinew(folder.path(), "ragdoll --clip walk --time 0.3 --push 1,0,1 --seconds 2 -o fall.glb");
    sinew(folder.path(), "export fall.glb -o fall.fbx");
    // Blender takes the file's frame rate, and keys are thinned by 3 mm.
    compare_with_blender(folder.path(), "fall.fbx", 30.0, 5e-3);
}

/// Blender's playing of the fall in `file` must be within so many metres of Sinew's playing of `fall.glb`.
fn compare_with_blender(folder: &Path, file: &str, fps: f32, metres: f32) {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/blender/bounds.py");
    let mut blender = Command::new("blender");
    blender.current_dir(folder).args(["--background", "--factory-startup", "--python", script, "--", file, "fall"]);
    let printed = blender.args(FRAMES.map(|frame| frame.to_string())).output().unwrap();
    let text = String::from_utf8_lossy(&printed.stdout);
    let boxes: Vec<[Vec3; 2]> = text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    assert_eq!(boxes.len(), FRAMES.len(), "{text}{}", String::from_utf8_lossy(&printed.stderr));

    let model = formats::open(folder.join("fall.glb")).unwrap().document;
    let (skeleton, fall) = (model.skeleton(), model.clips().last().unwrap());
    for (frame, [min, max]) in FRAMES.into_iter().zip(boxes) {
        let pose = fall.pose_at(skeleton, f32::from(frame) / fps);
        let skinned = model.parts()[0].deform(skeleton, &pose, &skeleton.model_pose(&pose), Skinning::Linear);
        let ours: sinew::math::Bounds = skinned.positions.into_iter().collect();
        assert!(
            ours.min.distance(min).max(ours.max.distance(max)) < metres,
            "frame {frame}: {ours:?} is not {min} to {max}"
        );
    }
}
