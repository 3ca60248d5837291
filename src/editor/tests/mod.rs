mod animating;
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
    assert!(editor.apply(Command::Rig(Rig::Rename(elbow, "head".into()))).is_err());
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
    editor.apply(Command::Simulate(Simulate::Grab(Touch { figure: 0, joint: elbow, place }))).unwrap();
    editor.apply(Command::Simulate(Simulate::DragTo(place + Vec3::ONE))).unwrap();
    (0..30).for_each(|_| drop(editor.apply(Command::Simulate(Simulate::Step))));
    let preview = shown(&editor);
    editor.apply(Command::Bake { fps: 60.0, error: None }).unwrap();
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
