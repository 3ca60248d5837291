//! What the benchmarks need to reach. It is no part of the public API.

use glam::{Vec2, Vec3};

use crate::document::Document;
use crate::editor::{ClipId, Command, Editor};
use crate::error::Result;
use crate::platform::disk;
use crate::view::{Camera, Options, Scene};

/// Returns what does the CPU's work for one frame of the viewer, with a clip playing: all but the panels and OpenGL.
pub fn viewer_frame(document: Document, clip: usize) -> Result<impl FnMut() -> usize> {
    let (mut editor, mut scene) = (Editor::new(document), Scene::default());
    editor.apply(Command::ChooseClip(Some(ClipId(clip))))?;
    editor.apply(Command::Play(true))?;
    let camera = Camera::facing(editor.rest_bounds(), glam::Vec3::Z);
    Ok(move || {
        editor.tick(1.0 / 60.0);
        scene.draw(&editor, &editor.poses(), &camera, Vec2::new(800.0, 600.0), &Options::default()).items.len()
    })
}

/// Returns what drags a joint on a layer of the last clip, keys that and shows the pose, as one undo step.
pub fn layer_drag(document: Document, joint: crate::skeleton::JointId) -> Result<impl FnMut() -> Result<usize>> {
    let last = document.clips().len() - 1;
    let mut editor = Editor::new(document);
    for command in [Command::ChooseClip(Some(ClipId(last))), Command::AddLayer("a".into()), Command::Seek(1.0)] {
        editor.apply(command)?;
    }
    let mut sign = 1.0;
    Ok(move || {
        sign = -sign;
        editor.set_gesture(true);
        editor.apply(Command::Turn(joint, crate::math::Axis::Twist, 5.0 * sign)).and(editor.apply(Command::Key))?;
        editor.set_gesture(false);
        Ok(editor.poses().len())
    })
}

/// Returns what moves a person's left elbow marker a little, with its twin, as one frame of a drag does.
pub fn marker_drag(document: Document) -> Result<impl FnMut() -> Result<()>> {
    let marker = crate::document::markers::Marker::Elbow(crate::body::Side::Left);
    let mut position = marker.position(document.skeleton(), &document.body_plan()?).unwrap_or_default();
    let mut editor = Editor::new(document);
    editor.set_gesture(true);
    Ok(move || {
        position.y += 1e-3;
        editor.apply(Command::MoveMarker(marker, position, true)).map(drop)
    })
}

/// Returns what lays out one frame of the dope sheet or the graph, with the first three seconds of the last clip in sight.
#[cfg(feature = "viewer")]
pub fn drawer_frame(document: Document, shows_curves: bool) -> impl FnMut() -> usize {
    crate::ui::drawer_frame(document, shows_curves)
}

/// Runs a script, with its paths in `folder`.
pub fn run_script(text: &str, folder: &std::path::Path) -> Result<()> {
    crate::editor::script::run(text, folder, &crate::progress::Progress::default(), |_, _| ()).map(drop)
}

/// Saves a model as a save does, but does not check the new file.
pub fn save_unchecked(document: &Document, path: &std::path::Path) -> Result<()> {
    disk::write(path, &crate::formats::encode(document, None, path, None)?.bytes)
}

/// Bakes a knockdown from standing, under a push in m/s.
pub fn knockdown(document: &Document, push: Vec3) -> Result<crate::clip::Clip> {
    let reaction = crate::bake::Reaction { outcome: crate::control::Outcome::Knockdown, push, ..Default::default() };
    document.react("knockdown", None, &reaction, &crate::progress::Progress::default()).map(|made| made.0)
}

/// Gives each joint in turn a ragdoll body of this mass and shape.
pub fn with_bodies(mut document: Document, bodies: impl Iterator<Item = (f32, crate::ragdoll::Capsule)>) -> Document {
    for (joint, (mass, capsule)) in document.skeleton.nodes().zip(bodies) {
        let edit = document.physics.body.edits.entry(joint).or_default();
        (edit.is_body, edit.mass, edit.capsule) = (Some(true), Some(mass), Some(capsule));
    }
    document
}
