//! Layers, pins, curves and edits of a whole clip.

use glam::Vec3;

use super::animating::after;
use crate::clip::{Clip, Property};
use crate::document::Document;
use crate::document::tests::{furthest_apart, vertices};
use crate::editor::Editor;
use crate::formats;
use crate::keys::Curve;
use crate::keys::Keying;

const WALK: &str = "bake-walk 1.2 3 off 30 1 1 1 1 1 1\n";
const LIFT: &str = "add-layer lift\nseek 1.5\nturn leftUpperArm vertical 40\nkey\n";
const CROUCH: &str = "pin leftFoot on\npin rightFoot on\nnew-clip crouch\nseek 0.6\nshift 0,-0.25,0\nkey\n";

fn position(editor: &Editor, joint: &str, time: f32) -> Vec3 {
    let skeleton = editor.document().skeleton();
    skeleton.model_pose(&editor.clip().unwrap().pose_at(skeleton, time)).position(skeleton.find(joint).unwrap())
}

fn apart(model: &Document, [a, b]: [&Clip; 2], times: impl IntoIterator<Item = f32>) -> f32 {
    let at = |clip: &Clip, time| vertices(model, &clip.pose_at(model.skeleton(), time));
    times.into_iter().map(|time| furthest_apart(&at(a, time), &at(b, time))).fold(0.0, f32::max)
}

fn reopened(model: &Document) -> formats::Opened {
    formats::open_bytes(formats::save_bytes(model, "a.gltf").unwrap(), "a.gltf").unwrap()
}

fn twist(editor: &Editor, time: f32) -> f32 {
    let (skeleton, head) = (editor.document().skeleton(), editor.document().skeleton().find("head").unwrap());
    skeleton.angles(&editor.clip().unwrap().pose_at(skeleton, time), head).twist
}

#[test]
fn a_key_on_a_layer_shows_the_pose_that_was_keyed_and_fades_on_both_sides() {
    let (plain, posed) = (after(WALK), after(&format!("{WALK}seek 1.5\nturn leftUpperArm vertical 40\n")));
    for mix in ["", "mix-layer additive off\n", "mix-layer weight 0.5\n"] {
        let keyed = after(&(WALK.to_owned() + &LIFT.replace("seek", &format!("{mix}seek"))));
        let (model, clips) = (keyed.document(), [keyed.clip().unwrap(), plain.clip().unwrap()]);
        assert!(
            furthest_apart(&vertices(model, &keyed.keyed_pose()), &vertices(model, &posed.keyed_pose())) < 1e-3,
            "{mix}"
        );
        assert!(apart(model, clips, [1.3]) > 0.03 && apart(model, clips, [0.0, 1.1, 1.9, 3.0]) < 1e-5, "{mix}");
        assert_eq!(clips[0].layers[0].keys.key_count(), 1);
    }
}

#[test]
fn a_mask_and_a_change_of_mode_do_what_they_say() {
    let (plain, lifted) = (after(WALK), after(&format!("{WALK}{LIFT}")));
    let [masked, overriding] =
        ["mask rightShoulder", "additive off"].map(|mix| after(&format!("{WALK}{LIFT}mix-layer {mix}\n")));
    assert!(apart(plain.document(), [masked.clip().unwrap(), plain.clip().unwrap()], [1.5]) < 1e-5);
    assert!(apart(plain.document(), [overriding.clip().unwrap(), lifted.clip().unwrap()], [1.5]) < 1e-3);
}

#[test]
fn layers_and_pins_stay_editable_after_a_save_and_an_engine_sees_them_merged() {
    let editor = after(&format!("{WALK}{LIFT}lock-feet\n"));
    let (model, clip) = (editor.document(), editor.clip().unwrap());
    let mut saved = reopened(model).document;
    let read = saved.clips().last().unwrap();
    assert!(read.layers == clip.layers && read.pins == clip.pins);

    let text = String::from_utf8(formats::save_bytes(model, "a.gltf").unwrap()).unwrap();
    let engines = formats::open_bytes(text.replace("\"stack\"", "\"other\"").into_bytes(), "a.gltf").unwrap().document;
    assert!(!engines.clips[3].is_layered() && apart(model, [&engines.clips[3], clip], [0.31, 1.37, 1.5, 2.9]) < 2e-3);

    saved.clips.edit(3, |clip| (clip.layers, clip.pins) = Default::default());
    assert!(apart(model, [&reopened(&saved).document.clips[3], after(WALK).clip().unwrap()], [1.5]) < 1e-5);
}

#[test]
fn layers_that_no_longer_give_the_animation_are_left_merged_with_a_warning() {
    let editor = after(&format!("{WALK}{LIFT}"));
    let mut json: serde_json::Value =
        serde_json::from_slice(&formats::save_bytes(editor.document(), "a.gltf").unwrap()).unwrap();
    json["animations"][3]["extras"]["sinew"]["stack"]["layers"][0]["weight"] = 0.2.into();
    let opened = formats::open_bytes(json.to_string().into_bytes(), "a.gltf").unwrap();
    assert!(opened.warnings[0].contains("another tool has changed"), "{:?}", opened.warnings);
    assert!(apart(editor.document(), [&opened.document.clips[3], editor.clip().unwrap()], [1.5]) < 2e-3);
}

#[test]
fn pinned_feet_stay_between_keys_and_a_later_turn_of_the_wrist_leaves_them() {
    for more in ["", "seek 0.3\nturn rightHand vertical 5\nseek 0\nkey\n"] {
        let editor = after(&format!("{CROUCH}{more}"));
        let slip =
            |at: u8| position(&editor, "leftFoot", f32::from(at) / 20.0).distance(Vec3::new(0.113, 0.085, -0.025));
        assert!((0..=12).all(|at| slip(at) < 0.002) && position(&editor, "hips", 0.6).y < 0.74, "{more}");
        assert!(position(&editor, "leftToes", 0.6).distance(position(&editor, "leftToes", 0.0)) < 0.003);
    }
}

#[test]
fn a_hand_is_held_for_a_range_of_a_clip() {
    // The arm is bent, so that it can reach on either side of the moment.
    let bent = "key\nangles leftLowerArm 70,70,0\nkey\nseek 3\nshift 0,0,0.6\nkey\n";
    let editor = after(&format!("{bent}seek 1.1\nhold leftHand 1 1.2\n"));
    assert!(position(&editor, "leftHand", 1.02).distance(position(&editor, "leftHand", 1.18)) < 0.003);
    assert_eq!(position(&editor, "leftHand", 2.0), position(&after(bent), "leftHand", 2.0));
}

#[test]
fn locking_stops_feet_that_slide() {
    // A layer that drags the whole figure sideways at 10 cm/s.
    let sliding = format!(
        "{WALK}add-layer drift\nseek 3\nshift 0.3,0,0\nkey\nseek 0\nkey\nease [ all 0..3 ] linear\nmerge-layers\n"
    );
    let slide = |editor: &Editor| {
        let path: Vec<_> = (30..90).map(|key| position(editor, "leftToes", key as f32 / 30.0)).collect();
        let mut moves: Vec<_> = path
            .windows(2)
            .filter(|pair| pair[0].y.max(pair[1].y) < 0.03)
            .map(|pair| (pair[1].x - pair[0].x).abs() * 30.0)
            .collect();
        moves.sort_by(f32::total_cmp);
        moves[moves.len() / 2]
    };
    let [before, locked] = ["", "lock-feet\n"].map(|line| slide(&after(&format!("{sliding}{line}"))));
    assert!(before > 0.08 && locked < 0.01, "{before} and {locked} m/s");
}

#[test]
fn clearing_the_floor_bends_the_legs_of_a_figure_that_sinks() {
    let editor = after("key\nseek 1\nshift 0,-0.15,0\nkey\nclear-floor\n");
    assert!(editor.document().bounds(&editor.keyed_pose()).min.y > -0.02);
    assert!((position(&editor, "hips", 1.0).y - 0.83).abs() < 0.01);
}

const NODS: &str = "key\nseek 1\nangles head 0,0,20\nkey\nseek 2\nangles head 0,0,0\nkey\n";

#[test]
fn each_key_has_its_own_easing_which_moves_with_it() {
    for (easing, halfway) in [("hold", 0.0), ("linear", 10.0), ("in", 3.75), ("out", 16.25), ("in-out", 10.0)] {
        let editor = after(&format!("{NODS}ease-keys [ head 0 ] {easing}\n"));
        assert!((twist(&editor, 0.5) - halfway).abs() < 0.1 && (twist(&editor, 1.25) - 15.0).abs() < 0.1, "{easing}");
    }
    let moved = after(&format!("{NODS}ease-keys [ head 0 ] in\nmove-keys [ head 2 ] 1\n"));
    assert!((twist(&moved, 1.5) - 15.0).abs() < 0.1);
}

#[test]
fn a_key_and_its_handles_are_set_in_degrees() {
    let editor = after(&format!("{NODS}set-key head rotation 1 0,0,30\nset-handles head rotation 1 0,0,40 0,0,-10\n"));
    let (skeleton, head) = (editor.document().skeleton(), editor.document().skeleton().find("head").unwrap());
    let track = editor
        .clip()
        .unwrap()
        .tracks
        .iter()
        .find(|track| (track.joint, track.property) == (head, Property::Rotation))
        .unwrap();
    let curve = Curve { skeleton, track, is_offset: false };
    let [arriving, leaving] = curve.handles(track.key_near(1.0).unwrap());
    assert!(
        arriving.abs_diff_eq(Vec3::Z * 40.0, 0.2) && leaving.abs_diff_eq(Vec3::Z * -10.0, 0.2),
        "{arriving}, {leaving}"
    );
    assert!((twist(&editor, 1.0) - 30.0).abs() < 0.01 && (twist(&editor, 0.99) - 29.6).abs() < 0.03);
}

#[test]
fn a_range_is_smoothed_and_thinned_and_the_rest_stays() {
    let keys: String =
        (0..=20).map(|key| format!("seek {}\nangles head 0,0,{}\nkey\n", key as f32 / 10.0, 10 * (key % 2))).collect();
    let editor = after(&format!("key\n{keys}smooth-keys [ head 0..1 ]\nthin-keys [ head 0..1 ] 1\n"));
    let head = editor.document().skeleton().find("head").ok();
    assert!((twist(&editor, 0.5) - 5.0).abs() < 1.0 && (twist(&editor, 1.5) - 10.0).abs() < 0.01);
    assert!(editor.clip().unwrap().key_times(head).len() < 17);
}

#[test]
fn a_clip_is_mirrored_reversed_and_retimed() {
    let (plain, changed) = (after("choose wave\n"), after("choose wave\nmirror-clip\nreverse\nretime 2\n"));
    let time = 2.0 * (plain.clip().unwrap().seconds() - 0.7);
    assert!(
        position(&changed, "leftHand", time).distance(position(&plain, "rightHand", 0.7) * Vec3::new(-1.0, 1.0, 1.0))
            < 2e-3
    );
}

#[test]
fn part_of_a_walk_is_recentred_looped_and_joined_to_another_clip() {
    let part = format!("{WALK}trim 1 2.4\nrecentre\nmake-loop 0.3\n");
    let looped = after(&part);
    let travel = looped.clip().unwrap().loop_travel(looped.document().skeleton()).unwrap();
    assert!(position(&looped, "hips", 0.0).with_y(0.0).length() < 0.1 && (travel.z - 1.32).abs() < 0.1, "{travel}");

    let joined = after(&format!("{part}join wave 0.3\n"));
    let heads: Vec<_> = (0..90).map(|key| position(&joined, "head", key as f32 / 30.0)).collect();
    assert!(heads.windows(2).all(|pair| pair[0].distance(pair[1]) < 0.07) && heads[89].z > 0.8);
}

#[test]
fn a_hidden_mesh_is_saved_so_and_does_not_shape_the_ragdoll() {
    let mut model = formats::mannequin();
    let corners = vec![Vec3::ZERO, Vec3::X, Vec3::NEG_Y * 2.0];
    let hand = model.skeleton().find("leftHand").ok();
    model.parts.push(crate::skin::Part {
        node: hand,
        ..crate::skin::Part::new("pike", crate::mesh::Mesh::new(corners, vec![[0, 1, 2]]))
    });
    let reach = |model: &Document| {
        model.rig().unwrap().segments.iter().flat_map(|own| &own.hull).map(|own| own.position.y).fold(0.0, f32::min)
    };
    // As in a file, where the mesh has a node of its own.
    let mut model = reopened(&model).document;
    assert!(reach(&model) < -0.5);
    model.physics.hidden = vec![model.label_of(&model.parts[1]).to_owned()];
    assert!(reach(&model) > -0.01);
    let saved = reopened(&model).document;
    assert_eq!(saved.parts.iter().filter(|part| saved.is_hidden(part)).count(), 1);
}
