use glam::Vec3;

use super::shown;
use crate::document::tests::furthest_apart;
use crate::editor::{Command, Editor, script};
use crate::progress::Progress;

pub(super) fn after(lines: &str) -> Editor {
    script::run(lines, std::path::Path::new("."), &Progress::default(), |_, _| ()).unwrap()
}

fn position(editor: &Editor, joint: &str, time: f32) -> Vec3 {
    let skeleton = editor.document().skeleton();
    skeleton.model_pose(&editor.pose_at(time)).position(skeleton.find(joint).unwrap())
}

fn bend(editor: &Editor, time: f32) -> f32 {
    let skeleton = editor.document().skeleton();
    (skeleton.angles(&editor.pose_at(time), skeleton.find("leftLowerArm").unwrap()).vertical * 100.0).round() / 100.0
}

/// The elbow bends from 0° to 80° in a second.
fn bending(then: &str) -> Editor {
    after(&format!("new-clip bend\nseek 1\nangles leftLowerArm 0,80\nkey\n{then}"))
}

#[test]
fn each_easing_has_its_own_value_a_quarter_of_the_way() {
    assert_eq!(bend(&bending("ease all 0..1 step"), 0.25), 0.0);
    assert_eq!(bend(&bending("ease all 0..1 linear"), 0.25), 20.0);
    // The quaternion's parts go 3t² − 2t³ of the way.
    let (share, (sin, cos)) = (5.0 / 32.0, 40f32.to_radians().sin_cos());
    let expected = 2.0 * (share * sin).atan2(1.0 + share * (cos - 1.0)).to_degrees();
    assert!((bend(&bending("ease all 0..1 smooth"), 0.25) - expected).abs() < 0.01);
}

#[test]
fn keys_are_moved_copied_scaled_and_deleted() {
    assert_eq!(bend(&bending("move-keys leftLowerArm 1 1"), 1.0), 40.0);
    assert_eq!(bend(&bending("copy-keys all 0 2"), 1.5), 40.0);
    assert_eq!(bend(&bending("scale-keys all 0..1 0 0.5"), 0.25), 40.0);
    assert_eq!(bend(&bending("scale-keys all 0..1 0.5 -1"), 0.25), 60.0);
    assert_eq!(bend(&bending("delete-keys leftLowerArm 0"), 0.0), 80.0);
}

#[test]
fn a_trimmed_clip_plays_its_part_unchanged() {
    for easing in ["linear", "smooth"] {
        let [whole, part] = ["", "trim 0.25 0.75"].map(|trim| bending(&format!("ease all 0..1 {easing}\n{trim}")));
        assert_eq!(part.clip().unwrap().seconds(), 0.5);
        assert!([0.0, 0.1, 0.5].iter().all(|&time| (bend(&part, time) - bend(&whole, time + 0.25)).abs() < 0.1));
    }
}

#[test]
fn a_closed_loop_ends_in_its_first_pose() {
    let closed = bending("close-loop 2");
    assert_eq!([0.0, 1.0, 2.0].map(|time| bend(&closed, time)), [0.0, 80.0, 0.0]);
    let walk = after("choose walk\ntrim 0.1 0.8\nclose-loop 0");
    assert!(position(&walk, "leftFoot", 0.0).distance(position(&walk, "leftFoot", 9.0)) < 1e-4);
}

#[test]
fn a_mirrored_pose_puts_each_hand_at_the_others_image() {
    let [posed, mirrored] =
        ["", "mirror-pose"].map(|line| after(&format!("choose wave\nseek 1\nshift 0.2,0,0.1\n{line}")));
    for (one, other) in [("leftHand", "rightHand"), ("rightHand", "leftHand"), ("head", "head")] {
        assert!(
            (position(&posed, one, 1.0) * Vec3::new(-1.0, 1.0, 1.0)).distance(position(&mirrored, other, 1.0)) < 1e-4
        );
    }
}

#[test]
fn poses_and_clips_survive_being_pasted_as_text() {
    let (source, mut target) = (after("choose walk\nseek 0.4"), after(""));
    target.paste(&source.pose_text()).unwrap();
    assert!(furthest_apart(&shown(&source), &shown(&target)) < 1e-5);
    target.paste(&source.clip_text(source.clip().unwrap())).unwrap();
    assert_eq!(target.clip().unwrap().tracks, source.clip().unwrap().tracks);
    assert!(target.paste("save elsewhere.glb").is_err());
}

#[test]
fn pinned_feet_stay_while_the_hips_move() {
    let (rest, crouched) = (after(""), after("pin leftFoot on\npin rightFoot on\ndrag hips 0.05,0.8,0"));
    assert!(position(&crouched, "hips", 0.0).distance(Vec3::new(0.05, 0.8, 0.0)) < 1e-5);
    for joint in ["leftFoot", "rightFoot"] {
        assert!(position(&rest, joint, 0.0).distance(position(&crouched, joint, 0.0)) < 1e-3);
    }
    assert!(position(&crouched, "leftLowerLeg", 0.0).z > 0.15);
}

#[test]
fn predicted_frames_follow_the_parabola_of_the_last_two_keys() {
    let mut editor = after("shift 0,1,0\nnew-clip jump\nseek 0.033333335\nshift 0.03,0.1,0\nkey");
    (0..12).for_each(|_| drop(editor.apply(Command::AddFrame).unwrap()));
    let (start, step) = (position(&editor, "hips", 0.0), 1.0f32 / 30.0);
    let end = editor.clip().unwrap().seconds();
    let expected = start + Vec3::new(0.03, 0.1, 0.0) * (end / step) - Vec3::Y * 9.81 * end * (end - step) / 2.0;
    assert!((end - 13.0 * step).abs() < 1e-4 && position(&editor, "hips", end).distance(expected) < 0.02);
}

#[test]
fn a_recording_hangs_from_the_pins() {
    let editor = after("shift 0,1,0\npin leftHand on\nnew-clip hang\nrecord on\nwait 60\nrecord off");
    assert!((editor.clip().unwrap().seconds() - 1.0).abs() < 1e-4);
    assert!(position(&editor, "leftHand", 0.0).distance(position(&editor, "leftHand", 1.0)) < 0.05);
    assert!(position(&editor, "hips", 1.0).y < position(&editor, "hips", 0.0).y - 0.4);
}

#[test]
fn a_spliced_fall_leads_on_from_its_clip_and_back_into_it_with_no_jump() {
    let (walk, spliced) = (after("choose walk"), after("choose walk\nseek 0.5\nragdoll on\nwait 120\nsplice 60 0.7"));
    assert_eq!(spliced.document().clips().nth(1), walk.clip());
    assert!(position(&spliced, "leftFoot", 0.3).distance(position(&walk, "leftFoot", 0.3)) < 1e-3);
    let (end, head) =
        (spliced.clip().unwrap().seconds(), |frame: usize| position(&spliced, "head", frame as f32 / 60.0));
    assert!(head(140).y < 0.6 && head(9999).y > 1.5);
    assert!((0..(end * 60.0) as usize).all(|frame| head(frame).distance(head(frame + 1)) < 0.15));
}

#[test]
fn a_script_error_names_the_line_and_the_nearest_word() {
    for (text, words) in [
        ("# a wave\n\nangels head 1,2", "line 3: no command is named \"angels\"; the nearest: \"angles\""),
        ("key\nreach lefthand 0,1", "line 2: no joint is named \"lefthand\"; the nearest: \"leftHand\""),
        ("open gone.glb", &format!("line 1: .{}gone.glb: no such file", std::path::MAIN_SEPARATOR)),
        ("pose [\nhead angles 1,2", "line 1: a [ is never closed"),
        ("version 2", "newer Sinew"),
    ] {
        let error =
            script::run(text, std::path::Path::new("."), &Progress::default(), |_, _| ()).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_version_1_script_runs() {
    let editor = after(include_str!("../../../tests/samples/v1.sinew"));
    assert_eq!(
        editor.document().clips().skip(3).map(|clip| clip.name.as_str()).collect::<Vec<_>>(),
        ["reach up", "nod", "fall"]
    );
    assert_eq!(editor.document().physics.world.gravity, 5.0);
}

#[test]
fn a_game_of_tag_has_a_touch_within_half_a_minute() {
    let mut editor = after("stand\ntag on");
    let touch = (0..1800).find(|_| {
        editor.tick(1.0 / 60.0);
        editor.walkers().unwrap().0.tag.as_ref().is_some_and(|tag| (tag.it, tag.touches) == (1, 1))
    });
    assert!(touch.is_some());
}

#[test]
fn events_are_added_changed_and_deleted() {
    let editor = after("choose wave\nevent hello 0.5 head\nevent bye 1 head\nset-event 0 hi 0.25 hips\ndelete-event 1");
    let hips = editor.document().skeleton().find("hips").unwrap();
    assert_eq!(editor.clip().unwrap().events, [crate::clip::Event::new("hi", 0.25, hips)]);
}
