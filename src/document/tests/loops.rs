//! Which clips loop, how fast they go, and the keys that an engine gets.

use glam::Vec3;

use super::{furthest_apart, path_of, reopened, scripted, vertices_at};
use crate::clip::{Clip, Interpolation};
use crate::document::Document;
use crate::formats::{self, mannequin};
use crate::keys::TrackSplines;

const LOOPED_WALK: &str = "bake-walk 1.2 none on 30 1 1 1 1 1 1\n";

fn last(model: &Document) -> &Clip {
    model.clips().last().unwrap()
}

#[test]
fn our_clips_say_whether_they_loop_whatever_they_are_called() {
    let model = reopened(&scripted("animate prefix \"run_loop_\" travels on"));
    let loops: Vec<_> = model.clips().skip(3).filter(|clip| model.loops(clip)).map(|clip| &clip.name[9..]).collect();
    assert_eq!(loops, ["idle", "walk", "run"]);
}

#[test]
fn another_clip_is_judged_by_whole_words_until_the_user_marks_it() {
    let mut model = scripted("react none stagger 0,0,-0.6 firm on");
    let flinch = |name: &str| Clip { name: name.into(), loops: None, ..last(&model).clone() };
    for (name, loops) in [("grunt_flinch", false), ("Idle_Hit", false), ("CombatIdle", true), ("flinch-LOOP", true)] {
        assert_eq!(model.loops(&flinch(name)), loops, "{name}");
    }
    model.set_loops(1, false).unwrap();
    let model = reopened(&model);
    assert!(model.loops(&mannequin().clips[1]) && !model.loops(&model.clips[1]));
}

#[test]
fn a_ground_speed_follows_an_edit_or_is_dropped() {
    let speed = |edit: &str| {
        let (folder, mut model) = (tempfile::tempdir().unwrap(), scripted(LOOPED_WALK));
        let path = folder.path().join("a.glb");
        formats::save(&model, &path).unwrap();
        model = scripted(&format!("open \"{}\"\nchoose @3\n{edit}", path.display()));
        last(&reopened(&model)).ground_speed()
    };
    assert_eq!(
        (
            speed("reverse"),
            speed("join idle 0.2"),
            speed(
                "delete-keys [ hips 0..9 leftUpperLeg 0..9 rightUpperLeg 0..9 leftLowerLeg 0..9 rightLowerLeg 0..9 leftFoot 0..9 rightFoot 0..9 ]"
            )
        ),
        (None, None, None)
    );
    for (edit, wanted) in
        [("retime 2", 0.6), ("scale-keys [ all 0..9 ] 0 2", 0.6), ("add-layer a\nturn head vertical 9\nkey", 1.2)]
    {
        assert!((speed(edit).unwrap() - wanted).abs() < 0.02, "{edit}");
    }
}

#[test]
fn one_stride_is_found_in_a_walk_from_a_standing_start() {
    let (found, cycle) = (scripted("bake-walk 1.2 6 off 30 1 1 1 1 1 1\nfind-loop 0.2"), scripted(LOOPED_WALK));
    let clip = last(&found);
    assert!((clip.seconds() / last(&cycle).seconds() - 1.0).abs() < 0.06, "{}", clip.seconds());
    assert!(found.loops(clip) && (clip.ground_speed().unwrap() - 1.2).abs() < 0.06);
    let (first, end) = (vertices_at(&found, clip, 0.0), vertices_at(&found, clip, clip.seconds()));
    assert!(furthest_apart(&first.iter().map(|point| point + end[0] - first[0]).collect::<Vec<_>>(), &end) < 1e-3);
}

#[test]
fn a_locked_foot_that_was_drifting_stays_and_one_in_the_air_is_left() {
    // The figure drifts 5 cm, and its left foot is lifted by a few centimetres.
    let model = scripted(
        "angles leftUpperLeg 0,45,0\nangles leftLowerLeg 0,70,0\nnew-clip a\nseek 1\nshift 0.05,0,0\nkey\nlock-feet",
    );
    let reach = |path: Vec<Vec3>| path.iter().map(|point| (point - path[0]).with_y(0.0).length()).fold(0.0, f32::max);
    assert!(last(&model).pins.iter().all(|pin| model.skeleton[pin.joint].name == "rightFoot"));
    assert!(reach(path_of(&model, last(&reopened(&model)), "rightFoot")) < 0.003);
}

#[test]
fn an_easing_is_saved_as_linear_keys_and_opens_as_the_curve() {
    let model = scripted("new-clip strike\nkey\nseek 1\nangles leftUpperArm 40,0,0\nkey\nease-keys [ all 0 ] in");
    let mut file: serde_json::Value = serde_json::from_slice(&formats::save_bytes(&model, "a.gltf").unwrap()).unwrap();
    let arm = model.skeleton.find("leftUpperArm").unwrap();
    let curve =
        |model: &Document| last(model).tracks.iter().find(|own| own.is_rotation_spline() && own.joint == arm).cloned();
    assert!(curve(&model).is_some() && curve(&reopened(&model)) == curve(&model));

    file["animations"][3].as_object_mut().unwrap().remove("extras");
    let played = formats::open_bytes(file.to_string(), "a.gltf").unwrap().document;
    let mut rotations = last(&played).tracks.iter().filter(|track| track.width() == 4);
    assert!(rotations.all(|track| track.interpolation == Interpolation::Linear));
    for time in [0.21, 0.5, 0.83] {
        assert!(
            furthest_apart(&vertices_at(&played, last(&played), time), &vertices_at(&model, last(&model), time)) < 2e-3
        );
    }
}
