mod animating;
mod finishing;
mod generated;
mod mutation;
mod replay;
mod saving;

use glam::Vec3;

use super::*;
use crate::document::tests::{furthest_apart, vertices};
use crate::formats::mannequin;
use crate::math::{Angles, Axis};

fn editor() -> (Editor, JointId) {
    let editor = Editor::new(mannequin());
    let elbow = editor.document().skeleton().find("leftLowerArm").unwrap();
    (editor, elbow)
}

fn shown(editor: &Editor) -> Vec<Vec3> {
    vertices(editor.document(), &editor.poses()[0])
}

#[test]
fn a_turn_stops_at_the_limit_and_says_so() {
    let (mut editor, elbow) = editor();
    let note = editor.apply(Command::SetAngles(elbow, Angles::new(0.0, 170.0, 0.0))).unwrap();
    assert_eq!(editor.angles(elbow).vertical, editor.document().skeleton().limits(elbow).vertical[1]);
    assert!(note.unwrap().contains("limit"));
}

#[test]
fn one_drag_is_one_undo_step() {
    let (mut editor, elbow) = editor();
    editor.set_gesture(true);
    (0..5).for_each(|_| drop(editor.apply(Command::Turn(elbow, Axis::Vertical, 10.0))));
    editor.set_gesture(false);
    editor.apply(Command::Undo).unwrap();
    assert!(!editor.has_unkeyed_edits() && !editor.can_undo());
    editor.apply(Command::Redo).unwrap();
    assert!((editor.angles(elbow).vertical - 50.0).abs() < 0.01);
}

#[test]
fn a_refused_command_changes_nothing() {
    let (mut editor, elbow) = editor();
    assert!(editor.apply(Command::RenameJoint(elbow, "head".into())).is_err());
    assert!(!editor.is_unsaved() && !editor.can_undo());
}

#[test]
fn the_ragdoll_takes_over_and_gives_back_with_no_pop() {
    let (mut editor, _) = editor();
    for command in [Command::ChooseClip(Some(ClipId(1))), Command::Seek(0.3)] {
        editor.apply(command).unwrap();
    }
    let keyed = shown(&editor);
    editor.apply(Command::Ragdoll(true)).unwrap();
    assert!(furthest_apart(&keyed, &shown(&editor)) < 1e-4);
    assert!((0..60).all(|_| editor.tick(1.0 / 60.0)));
    let lying = vertices(editor.document(), &editor.exact_pose());
    assert!(furthest_apart(&keyed, &lying) > 1.0);
    editor.apply(Command::Ragdoll(false)).unwrap();
    assert!(furthest_apart(&lying, &shown(&editor)) < 1e-4);
    while editor.tick(0.1) {}
    assert_eq!(shown(&editor), keyed);
    assert!(!editor.is_unsaved());
}

#[test]
fn a_baked_clip_equals_the_preview_with_its_drags() {
    let (mut editor, elbow) = editor();
    let place = editor.document().skeleton().rest_model().position(elbow);
    editor.apply(Command::Grab(Touch { figure: 0, joint: elbow, place })).unwrap();
    editor.apply(Command::DragTo(place + Vec3::ONE)).unwrap();
    (0..30).for_each(|_| drop(editor.apply(Command::Step)));
    let preview = shown(&editor);
    editor.apply(Command::Bake(60.0, None)).unwrap();
    let baked = editor.clip().unwrap().pose_at(editor.document().skeleton(), 0.5);
    assert!(furthest_apart(&preview, &vertices(editor.document(), &baked)) < 1e-4);
    assert!(editor.document().clips().take(3).eq(mannequin().clips()));
}

#[test]
fn the_display_rate_does_not_change_a_fall() {
    let lying = |seconds: f32| {
        let (mut editor, _) = editor();
        editor.apply(Command::Ragdoll(true)).unwrap();
        while editor.tick(seconds) {}
        editor.poses()
    };
    assert_eq!(lying(1.0 / 23.0), lying(1.0 / 144.0));
}

fn scripted(text: &str) -> Result<Editor> {
    script::run(text, std::path::Path::new("."), &Default::default(), |_, _| ())
}

#[test]
fn the_viewer_a_script_and_the_library_bake_the_same_bytes() {
    // The walk goes round its loop, and the wave holds its last pose.
    for (clip, strength) in [("walk", 0.0), ("walk", 0.6), ("wave", 0.6)] {
        let start = format!("physics strength {strength} stays-up on\nchoose {clip}\nseek 0.3\nplay on\n");
        let from_script = scripted(&format!("{start}ragdoll on\nwait 120\nbake 30")).unwrap();

        let mut viewer = scripted(&format!("{start}ragdoll on")).unwrap();
        while viewer.recorded_seconds() < 1.999 && viewer.tick(1.0 / 144.0) {}
        viewer.apply(Command::Bake(30.0, None)).unwrap();

        let mut model = scripted(&start).unwrap().document().clone();
        let fall =
            crate::Fall { clip: model.find_clip(clip).ok(), time: 0.3, seconds: Some(2.0), ..Default::default() };
        model.add_clip(model.bake("fall", &fall).unwrap()).unwrap();
        let [a, b, c] = [&model, from_script.document(), viewer.document()]
            .map(|model| crate::formats::save_bytes(model, "a.glb").unwrap());
        assert!(a == b && b == c, "{clip} at {strength}: {}, {}", a == b, b == c);
    }
}

#[test]
fn a_number_that_names_nothing_is_an_error() {
    let lines = [
        "unnail 1",
        "shove 0 @99 0,1,0 1,0,0",
        "shove 1 head 0,1,0 1,0,0",
        "grab 3 head 0,1,0",
        "choose 9",
        "delete-keys [ @99 0..1 ]",
    ];
    for line in lines.into_iter().chain(["toy open rope\ntoy pin 9999 on", "pose [ @99 scale 1,1,1 ]"]) {
        assert!(scripted(&format!("nail 0 head 0,1.7,0\n{line}")).is_err(), "{line}");
    }
    let nailed = scripted("nail 0 head 0,1.7,0\nnail 0 hips 0,1,0\nunnail 1").unwrap();
    let session = nailed.session().unwrap();
    assert_eq!(session.handling.pins(&session.figures).count(), 1);
}
