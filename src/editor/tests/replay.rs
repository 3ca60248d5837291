//! Seeded runs of commands, on a small model so that there can be many.

use std::path::Path;

use fastrand::Rng;
use glam::Vec3;

use crate::clip::Interpolation;
use crate::document::tests::{furthest_apart, vertices};
use crate::document::{Brush, Dab, Document};
use crate::editor::{ClipId, Command, Done, Editor, Filing, Touch, Work, script};
use crate::formats;
use crate::keys::Keying;
use crate::keys::Span;
use crate::math::{Angles, Axis};
use crate::progress::Progress;
use crate::samples::arm;
use crate::skeleton::Limits;
use crate::skin::tests::sleeve;

fn any_command(random: &mut Rng, editor: &Editor) -> Command {
    let joints: Vec<_> = editor.document().skeleton().joints().collect();
    let [joint, other] = [0; 2].map(|_| joints[random.usize(..joints.len())]);
    let ([a, b, c], is_on) = ([0; 3].map(|_| random.f32()), random.bool());
    let (place, keys) =
        (Vec3::new(a - 0.5, b - 0.5, 3.0 * c), vec![Span { joint: is_on.then_some(joint), from: 0.0, to: a }]);
    let (name, touch) =
        (["none", "a \"b\" [c]", "é\n#", "@1", "x,"][random.usize(..5)].to_owned(), Touch { figure: 0, joint, place });
    let mut physics = editor.document().physics.clone();
    (physics.world.gravity, physics.body.strength) = (20.0 * a, b * f32::from(is_on));
    let dab = Dab { joint, brush: Brush::Add, centre: place, radius: 1.0, strength: a, is_mirrored: is_on };
    let mut commands = vec![
        Command::Undo,
        Command::Redo,
        Command::SetAngles(joint, Angles::new(200.0 * a, -90.0 * b, c)),
        Command::Turn(joint, Axis::Horizontal, 30.0 * a),
        Command::SetShift(place),
        Command::Reach(joint, place),
        Command::Drag(joint, place),
        Command::Pin(joint, is_on),
        Command::MirrorPose,
        Command::ResetJoint(joint),
        Command::SetLimits(joint, Limits::new([-90.0 * a, 90.0 * b], [0.0, c], [0.0; 2])),
        Command::InferLimits(Some(joint)),
        Command::ChooseClip(Some(ClipId(random.usize(..3)))),
        Command::Play(is_on),
        Command::Seek(2.0 * a),
        Command::Key,
        Command::Key,
        Command::KeyInNewClip(name.clone()),
        Command::RenameClip(name.clone()),
        if a < 0.8 { Command::DuplicateClip } else { Command::DeleteClip },
        Command::Trim(0.2 * a, 1.0),
        Command::CloseLoop(2.0 * a),
        Command::MoveKeys(keys.clone(), b),
        Command::CopyKeys(keys.clone(), b),
        Command::ScaleKeys(keys.clone(), c, 2.0 * b - 1.0),
        Command::DeleteKeys(keys.clone()),
        Command::Ease(keys, if b < 0.3 { Interpolation::Step } else { Interpolation::Cubic }),
        Command::AddFrame,
        Command::Record(is_on),
        Command::SetPhysics(physics),
        Command::Ragdoll(is_on),
        Command::Shove(touch, place),
        Command::Grab(touch),
        Command::DragTo(place),
        Command::Bake(30.0, is_on.then_some(0.01)),
        Command::Splice(24.0, is_on.then_some(0.0), None),
        Command::AddJoint(Some(joint), place, is_on),
        Command::InsertJoint(joint, a, is_on),
        Command::MoveJoint(joint, place, is_on),
        Command::RenameJoint(joint, name),
        Command::Reparent(joint, other),
        if joints.len() > 2 { Command::DeleteJoint(joint) } else { Command::MirrorJoints(joint) },
        Command::Paint(dab),
        Command::Work(Work::Weigh, Done::default()),
    ];
    commands.swap_remove(random.usize(..commands.len()))
}

fn bytes(document: &Document, path: &Path) -> Vec<u8> {
    formats::save(document, path).unwrap();
    std::fs::read(path).unwrap()
}

/// A file may order its joints differently, so they are compared by name.
fn assert_alike(seed: u64, a: &Document, b: &Document) {
    let joints = |document: &Document| {
        let skeleton = document.skeleton();
        let row = |id| {
            format!(
                "{:?} {:?} {:?}",
                skeleton[id].name,
                skeleton.parent(id).map(|p| &skeleton[p].name),
                skeleton[id].limits
            )
        };
        skeleton.joints().map(row).collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!((joints(a), &a.physics, a.clips().len()), (joints(b), &b.physics, b.clips().len()), "seed {seed}");
    for (ours, theirs) in a.clips().zip(b.clips()) {
        assert_eq!((&ours.name, ours.key_times(None)), (&theirs.name, theirs.key_times(None)), "seed {seed}");
        let time = 0.4 * ours.seconds();
        let apart = furthest_apart(
            &vertices(a, &ours.pose_at(a.skeleton(), time)),
            &vertices(b, &theirs.pose_at(b.skeleton(), time)),
        );
        assert!(apart < 1e-4, "seed {seed}: \"{}\" is {apart} off", ours.name);
    }
}

#[test]
fn any_commands_reopen_equal_replay_to_the_same_bytes_and_undo_to_the_start() {
    let folder = tempfile::tempdir().unwrap();
    let (source, out) = (folder.path().join("arm.glb"), folder.path().join("out.glb"));
    formats::save(&Document::new(arm(), vec![sleeve(&arm(), |z| vec![(z.min(2.0) as u16, 1.0)])]).unwrap(), &source)
        .unwrap();
    for seed in 0..60 {
        let (mut random, mut editor) = (Rng::with_seed(seed), Editor::new(formats::open(&source).unwrap().document));
        let start = bytes(editor.document(), &out);
        editor.log.note(&Filing::Open(source.clone()));
        for _ in 0..60 {
            editor.set_gesture(random.u8(..) < 100);
            let _ = editor.apply(any_command(&mut random, &editor));
            editor.tick(0.1 * random.f32());
        }
        let saved = bytes(editor.document(), &out);
        assert_alike(seed, editor.document(), &formats::open(&out).unwrap().document);
        let replayed = script::run(&editor.log.script(), folder.path(), &Progress::default(), |_, _| ());
        let replayed = replayed.unwrap_or_else(|error| panic!("seed {seed}: {error}\n{}", editor.log.script()));
        assert!(bytes(replayed.document(), &out) == saved, "seed {seed} replays differently:\n{}", editor.log.script());
        while editor.apply(Command::Undo).is_ok() {}
        assert!(bytes(editor.document(), &out) == start && !editor.is_unsaved(), "seed {seed}");
    }
}
