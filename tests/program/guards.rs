//! What a run may replace, and what it must spare.

use std::fs;
use std::path::Path;

use serde_json::Value;
use sinew::{ErrorKind, formats};
use tempfile::{TempDir, tempdir};

use crate::{run, sinew};

/// A folder with copies of our own models.
fn folder_with(names: &[&str]) -> TempDir {
    let (folder, models) = (tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join("models"));
    names.iter().for_each(|name| _ = fs::copy(models.join(name), folder.path().join(name)).unwrap());
    folder
}

fn assert_spares(folder: &Path, line: &str, file: &str, cause: &str) {
    let (before, output) = (fs::read(folder.join(file)).unwrap(), run(folder, line));
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && said.contains(cause), "`{line}`: {said}");
    assert!(fs::read(folder.join(file)).unwrap() == before, "`{line}` changed {file}");
}

fn clip_count(path: &Path) -> usize {
    formats::open(path).unwrap().document.clips().len()
}

#[test]
fn the_mannequin_replaces_itself_in_every_format_and_no_other_character() {
    let folder = folder_with(&["dog.glb"]);
    for ending in ["glb", "obj", "bvh", "rig.toml", "tscn"] {
        sinew(folder.path(), &format!("convert dog.glb -o a.{ending}"));
        assert_spares(folder.path(), &format!("convert -o a.{ending}"), &format!("a.{ending}"), "no model was opened");
        (0..2).for_each(|_| _ = sinew(folder.path(), &format!("convert -o b.{ending}")));
    }
}

#[test]
fn no_output_replaces_a_texture_a_skeleton_or_a_source_of_motion() {
    let temporary = folder_with(&["flower.obj", "flower.mtl", "flower.png", "flower.rig.toml", "mannequin.glb"]);
    let folder = temporary.path();
    sinew(folder, "convert -o moves/walk.glb");
    sinew(folder, "convert -o other/flower.glb");
    for (line, file) in [
        ("pose flower.obj -o {}.png", "flower.png"),
        ("convert flower.obj --skeleton mannequin.glb -o mannequin.glb", "mannequin.glb"),
        ("retarget mannequin.glb --from moves -o moves/walk.glb", "moves/walk.glb"),
        ("retarget --from moves --reference mannequin.glb -o mannequin.glb", "mannequin.glb"),
    ] {
        assert_spares(folder, line, file, "this run reads the file");
    }
    // The texture of a later model of the batch.
    fs::rename(folder.join("flower.obj"), folder.join("rose.obj")).unwrap();
    assert_spares(folder, "pose other/flower.glb rose.obj -o {}.png", "flower.png", "this run reads the file");
}

#[test]
fn a_batch_borrows_the_same_clips_for_each_model_and_none_from_itself() {
    let temporary = tempdir().unwrap();
    let folder = temporary.path();
    for (line, wanted) in
        [("a.glb library.glb z.glb --from library.glb --all", [6, 3, 6]), ("a.glb z.glb --from .", [6, 3, 6])]
    {
        ["a", "library", "z"].iter().for_each(|name| _ = sinew(folder, &format!("convert -o {name}.glb")));
        sinew(folder, &format!("retarget {line} -o {{}}.glb"));
        assert_eq!(["a", "library", "z"].map(|name| clip_count(&folder.join(format!("{name}.glb")))), wanted, "{line}");
    }
}

#[test]
fn a_save_notices_that_its_file_has_changed_and_not_that_it_saved_it_itself() {
    let folder = folder_with(&["dog.glb"]);
    let path = folder.path().join("dog.glb");
    let [mut ours, theirs] = [(); 2].map(|()| formats::open(&path).unwrap().document);
    for name in ["one", "two"] {
        ours.add_clip(ours.record(name, &[ours.skeleton().rest().clone()], 30.0).unwrap()).unwrap();
        formats::save(&ours, &path).unwrap();
    }
    assert_eq!(formats::save(&theirs, &path).unwrap_err().kind(), ErrorKind::FileChanged);
    assert_eq!(clip_count(&path), ours.clips().len());
}

#[test]
fn a_missing_folder_is_made_and_an_impossible_one_is_refused_before_the_work() {
    let folder = folder_with(&["dog.glb"]);
    sinew(folder.path(), "convert dog.glb -o ready/beasts/{}.glb");
    assert!(folder.path().join("ready/beasts/dog.glb").is_file());
    assert_spares(folder.path(), "evolve dog.glb --generations 10000 -o dog.glb/a.glb", "dog.glb", "is not a folder");
}

#[test]
fn a_mesh_is_not_rigged_into_an_obj() {
    let folder = folder_with(&["flower.obj"]);
    assert_spares(folder.path(), "rig flower.obj -o flower.obj", "flower.obj", "holds no joints");
}

/// The signal is sent as soon as the temporary file is seen. If the save wins that race, the new file is whole instead.
#[test]
#[cfg(unix)]
fn an_interrupted_save_leaves_no_temporary_file() {
    let temporary = folder_with(&["dog.glb"]);
    let (folder, names) =
        (temporary.path(), || fs::read_dir(&temporary).unwrap().flatten().map(|entry| entry.file_name()));
    let mut child = crate::program(folder).args(["convert", "dog.glb", "-o", "dog.obj"]).spawn().unwrap();
    while names().all(|name| !name.to_string_lossy().starts_with(".sinew")) && child.try_wait().unwrap().is_none() {}
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).output().unwrap();
    child.wait().unwrap();
    assert!(names().all(|name| !name.to_string_lossy().starts_with(".sinew")));
    assert!(!folder.join("dog.obj").exists() || formats::open(folder.join("dog.obj")).is_ok());
}

#[test]
fn the_json_of_info_names_its_file_and_cannot_steer_a_terminal() {
    let (folder, name) = (tempdir().unwrap(), "a\u{9b}2J\u{202e}b");
    fs::write(folder.path().join("s.sinew"), format!("choose walk\nrename-clip \"{name}\"\nsave m.glb")).unwrap();
    sinew(folder.path(), "run s.sinew");
    let text = sinew(folder.path(), "info m.glb --json");
    let report: Value = serde_json::from_str(&text).unwrap();
    assert!(text.is_ascii() && report["file"] == "m.glb" && report["clips"][1]["name"] == name);
}
