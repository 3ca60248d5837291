//! What the benchmarks need to reach. It is no part of the public API.

use glam::Vec2;

use crate::document::Document;
use crate::editor::{ClipId, Command, Editor};
use crate::error::Result;
use crate::ragdoll::Ragdoll;
use crate::view::{Camera, Options, Scene};

/// Adds tumbling copies of a ragdoll that has not moved yet, far enough apart not to meet.
pub fn add_crowd(ragdoll: &mut Ragdoll, count: usize) {
    ragdoll.add_crowd(count, 3.0);
}

/// Keeps a ragdoll from sleeping. If `is_measured`, returns its widest joint gap in metres and its worst limit error in radians.
pub fn stir(ragdoll: &mut Ragdoll, is_measured: bool) -> [f64; 2] {
    ragdoll.stir(is_measured)
}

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

/// Runs a script, with its paths in `folder`.
pub fn run_script(text: &str, folder: &std::path::Path) -> Result<()> {
    crate::editor::script::run(text, folder, &crate::progress::Progress::default(), |_, _| ()).map(drop)
}

/// Returns what reads a model's GLB back and compares the two, as a save does.
pub fn save_check(document: &Document) -> Result<impl Fn() -> Result<()>> {
    let encoded = crate::formats::encode_glb(document)?;
    Ok(move || (encoded.check)(&encoded.bytes))
}
