use serde_json::Value;
use sinew::formats;
use tempfile::tempdir;

use crate::{program, run, sinew};

#[test]
fn info_prints_the_documented_json() {
    let report: Value = serde_json::from_str(&sinew(tempdir().unwrap().path(), "info --json")).unwrap();
    assert_eq!(report["joints"][0]["parent"], Value::Null);
    assert_eq!(report["joints"][1]["parent"], "hips");
    assert_eq!(report["joints"][1]["limits"]["vertical"][1], 40.0);
    assert_eq!(report["clips"][1]["name"], "walk");
    assert!(report["junction_faces"].as_u64() < report["triangles"].as_u64() && report["vertices"].is_u64());
}

#[test]
fn bad_input_exits_1_and_wrong_usage_2_and_neither_writes() {
    let folder = tempdir().unwrap();
    let cases = [
        ("pose gone.glb -o out.obj", 1, "gone.glb"),
        ("pose --set haed=1,2 -o out.obj", 1, "\"head\""),
        ("pose --clip wlak -o out.obj", 1, "\"walk\""),
        ("ragdoll --fps 0 -o out.glb", 2, "--fps"),
        ("ragdoll --seconds 1e12 -o out.glb", 2, "--seconds"),
        ("ragdoll --push 0,NaN,0 -o out.glb", 2, "finite"),
        ("rig --up z -o out.glb", 1, "has a skeleton"),
        ("ragdol", 2, "\"ragdoll\""),
        // Other systems always have one.
        #[cfg(target_os = "linux")]
        ("", 1, "need no display"),
    ];
    for (line, code, words) in cases {
        let output = run(folder.path(), line);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(code) && message.contains(words), "`{line}`: {message}");
    }
    assert!(!folder.path().join("out.obj").exists() && !folder.path().join("out.glb").exists());
}

#[test]
fn variations_differ_from_each_other_and_not_with_the_thread_count() {
    let folder = tempdir().unwrap();
    let bake = |threads: &str| {
        let line = "ragdoll --variations 3 --seed 7 --seconds 1 -o out.glb".split(' ');
        assert!(program(folder.path()).args(line).env("RAYON_NUM_THREADS", threads).output().unwrap().status.success());
        std::fs::read(folder.path().join("out.glb")).unwrap()
    };
    assert!(bake("1") == bake("4"));
    let model = formats::open(folder.path().join("out.glb")).unwrap().document;
    let falls: Vec<_> = model.clips().skip(3).collect();
    assert!(falls.len() == 3 && falls[0].tracks != falls[1].tracks);
}

#[test]
fn the_command_line_a_script_and_the_library_bake_the_same_bytes() {
    let folder = tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    for (clip, strength) in [("walk", 0.0), ("walk", 0.6), ("wave", 0.6)] {
        let start = format!("physics strength {strength} stays-up on\nsave in.glb\nopen in.glb\n");
        let fall = format!("choose {clip}\nseek 0.3\nplay on\nragdoll on\nwait 120\nbake 30\nsave script.glb\n");
        std::fs::write(path("a.sinew"), start + &fall).unwrap();
        sinew(folder.path(), "run a.sinew");
        sinew(folder.path(), &format!("ragdoll in.glb --clip {clip} --time 0.3 --seconds 2 -o typed.glb"));
        let (mut model, mut fall) = (formats::open(path("in.glb")).unwrap().document, sinew::Fall::default());
        (fall.clip, fall.time, fall.seconds) = (model.find_clip(clip).ok(), 0.3, Some(2.0));
        model.add_clip(model.bake("fall", &fall).unwrap()).unwrap();
        let baked = formats::save_bytes(&model, "a.glb").unwrap();
        for name in ["script.glb", "typed.glb"] {
            assert!(std::fs::read(path(name)).unwrap() == baked, "{name} differs for {clip} at {strength}");
        }
    }
}

#[test]
fn a_mesh_with_z_up_is_stood_up_and_rigged() {
    let folder = tempdir().unwrap();
    sinew(folder.path(), "pose -o upright.obj");
    let tipped = |line: &str| match line.split(' ').collect::<Vec<_>>()[..] {
        ["v", x, y, z, ..] => format!("v {x} {} {y}\n", -z.parse::<f32>().unwrap()),
        _ => format!("{line}\n"),
    };
    let text: String =
        std::fs::read_to_string(folder.path().join("upright.obj")).unwrap().lines().map(tipped).collect();
    std::fs::write(folder.path().join("scan.obj"), text).unwrap();
    sinew(folder.path(), "rig scan.obj --up z --template biped -o scan.glb");
    let model = formats::open(folder.path().join("scan.glb")).unwrap().document;
    let place = |name| model.skeleton().rest_model().position(model.skeleton().find(name).unwrap());
    assert!(place("head").y > 1.4 && place("leftHand").x > 0.3 && model.bounds(model.skeleton().rest()).max.y > 1.7);
}

#[test]
fn a_bare_skeleton_grows_a_body_that_falls() {
    let folder = tempdir().unwrap();
    for line in ["convert -o sticks.rig.toml", "rig sticks.rig.toml -o body.glb", "ragdoll body.glb -o body.glb"] {
        sinew(folder.path(), line);
    }
    let model = formats::open(folder.path().join("body.glb")).unwrap().document;
    let fall = model.clips().next().unwrap();
    assert!(model.bounds(model.skeleton().rest()).extent().y > 1.5);
    assert!(model.bounds(&fall.pose_at(model.skeleton(), fall.seconds())).extent().y < 0.8);
}

#[test]
#[cfg(feature = "viewer")]
#[ignore = "needs OpenGL"]
fn a_picture_shows_the_model_with_no_display() {
    let folder = tempdir().unwrap();
    sinew(folder.path(), "pose --clip wave --time 1 -o out.png");
    let picture = image::open(folder.path().join("out.png")).unwrap().into_rgb8();
    // The mannequin is warm, and all else is a cool grey.
    let skin = picture.pixels().filter(|pixel| pixel[0] > pixel[2].saturating_add(30)).count();
    assert!((0.02..0.3).contains(&(skin as f32 / picture.pixels().len() as f32)));
}

#[test]
#[cfg(feature = "viewer")]
#[ignore = "needs OpenGL"]
fn render_writes_a_gif_a_sheet_and_numbered_pictures() {
    use image::AnimationDecoder;
    let folder = tempdir().unwrap();
    for output in ["a.gif", "sheet.png", "frame-##.png"] {
        sinew(folder.path(), &format!("render --clip walk --fps 5 --frames 6 --pixels 80x60 -o {output}"));
    }
    let gif = std::io::Cursor::new(std::fs::read(folder.path().join("a.gif")).unwrap());
    let frames = image::codecs::gif::GifDecoder::new(gif).unwrap().into_frames().collect_frames().unwrap();
    assert!(frames.len() >= 5 && frames[0].buffer() != frames[1].buffer());
    assert!(folder.path().join(format!("frame-{:02}.png", frames.len())).exists());
    assert_eq!(image::image_dimensions(folder.path().join("sheet.png")).unwrap(), (4 * 82 - 2, 2 * 62 - 2));
}

#[test]
#[cfg(windows)]
fn a_pattern_that_the_shell_has_left_is_expanded() {
    let folder = tempdir().unwrap();
    ["a", "b"].iter().for_each(|name| _ = sinew(folder.path(), &format!("pose -o enemies/{name}.glb")));
    sinew(folder.path(), "convert enemies/*.glb -o ready/{}.glb");
    assert!(["a.glb", "b.glb"].iter().all(|name| folder.path().join("ready").join(name).exists()));
}

/// A limit on file size stands for both a full disk and, by its signal, a kill in mid-save.
#[test]
#[cfg(unix)]
fn a_save_that_fails_or_is_killed_midway_leaves_the_old_file_whole() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    let folder = tempdir().unwrap();
    let path = folder.path().join("out.glb");
    sinew(folder.path(), "pose -o out.glb");
    let precious = std::fs::read(&path).unwrap();
    let limited = |first: &str| {
        let line = format!("{first} ulimit -f 64; exec \"$0\" \"$@\" convert -o out.glb");
        let own = crate::program(folder.path());
        std::process::Command::new("sh")
            .args(["-c", &line])
            .arg(own.get_program())
            .args(own.get_args())
            .current_dir(&folder)
            .output()
            .unwrap()
    };
    let full = limited("trap '' XFSZ;");
    assert!(full.status.code() == Some(1) && String::from_utf8_lossy(&full.stderr).contains("out.glb: cannot write"));
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1, "nothing is left behind");
    assert_eq!(limited("").status.code(), None);
    // The superuser may write in any folder.
    if path.metadata().unwrap().uid() != 0 {
        std::fs::set_permissions(&folder, PermissionsExt::from_mode(0o555)).unwrap();
        assert_eq!(run(folder.path(), "convert -o out.glb").status.code(), Some(1));
        std::fs::set_permissions(&folder, PermissionsExt::from_mode(0o755)).unwrap();
    }
    assert!(std::fs::read(&path).unwrap() == precious);
}

#[test]
fn walk_and_springs_add_their_clips() {
    let folder = tempdir().unwrap();
    assert!(sinew(folder.path(), "walk --loop --in-place --speed 3 --name run -o a.glb").starts_with("added \"run\""));
    assert!(
        sinew(folder.path(), "springs a.glb --clip run --chain neck=0.7,0.3,0 -o a.glb").contains("\"run springy\"")
    );
    assert_eq!(formats::open(folder.path().join("a.glb")).unwrap().document.clips().len(), 5);
    for (line, words) in [
        ("springs -o b.glb", "--chain"),
        ("walk --speed 50 -o b.glb", "no faster"),
        ("walk --limb leftFot=head -o b.glb", "leftFoot"),
    ] {
        assert!(String::from_utf8_lossy(&run(folder.path(), line).stderr).contains(words), "`{line}`");
    }
}

#[test]
fn a_mistyped_command_gets_a_suggestion_whatever_follows_it() {
    let folder = tempfile::tempdir().unwrap();
    for line in ["ragdol", "ragdol knight.glb", "ragdol knight.glb --push 0,0,1 -o out.glb"] {
        let output = run(folder.path(), line);
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(2) && said.lines().next().unwrap().contains("ragdoll"), "{said}");
    }
}

#[test]
fn many_models_get_one_job_and_a_bad_one_does_not_stop_the_rest() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = temporary.path();
    for name in ["a", "c"] {
        sinew(folder, &format!("convert -o {name}.glb"));
    }
    std::fs::write(folder.join("b.glb"), "no model").unwrap();
    let output = run(folder, "walk a.glb b.glb c.glb --loop --name stroll -o {}-walks.glb");
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(
        output.status.code() == Some(1) && said.contains("error: b.glb") && said.contains("1 of 3 models"),
        "{said}"
    );
    assert_eq!(sinew(folder, "info a-walks.glb c-walks.glb").matches("stroll").count(), 2);

    for (line, cause) in
        [("convert a.glb c.glb -o out.glb", "needs {}"), ("convert a.glb a-walks.glb -o {}-walks.glb", "would both be")]
    {
        assert!(String::from_utf8(run(folder, line).stderr).unwrap().contains(cause), "{line}");
    }
}

#[test]
fn a_bare_person_is_rigged_with_twist_bones_markers_and_an_engines_names() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = temporary.path();
    sinew(folder, "pose -o bare.obj");
    sinew(folder, "rig bare.obj --twist --marker left-knee=0.11,0.56,0.02 --names unreal -o rigged.glb");
    let info: serde_json::Value = serde_json::from_str(&sinew(folder, "info rigged.glb --json")).unwrap();
    let position = |name: &str, axis: usize| {
        let joint = info["joints"].as_array().unwrap().iter().find(|joint| joint["name"] == name).expect(name);
        joint["position"][axis].as_f64().unwrap()
    };
    assert!((position("calf_r", 0) + 0.11).abs() < 0.005 && (position("calf_r", 1) - 0.56).abs() < 0.005);
    assert!((position("lowerarm_l", 0)..position("hand_l", 0)).contains(&position("lowerarm_twist_01_l", 0)));

    sinew(folder, "rig rigged.glb --names mixamo -o rigged.glb");
    let info: serde_json::Value = serde_json::from_str(&sinew(folder, "info rigged.glb --json")).unwrap();
    assert!(
        info["body"]["legs"][0]["joints"][0].as_str().unwrap().ends_with("UpLeg")
            && info["body"]["head"] == "mixamorig:Head"
    );
}
