//! A small project round a playable scene: a floor, a camera and keys.

use super::text::{listed, quoted};
use crate::math::Bounds;

/// The camera is this many of the figure's sizes behind it, and looks down on its middle by the second number of radians.
const CAMERA: [f32; 2] = [3.0, 0.3];
/// The capsule's radius, as a share of the figure's height.
const CAPSULE_RADIUS: f32 = 0.2;

/// `playground` is the file of its main scene.
pub(super) fn settings(title: &str, playground: &str) -> String {
    format!(
        "config_version=5\n\n[application]\nconfig/name={}\nrun/main_scene={}\n\n[physics]\n3d/physics_engine=\"Jolt Physics\"\n\
         common/physics_interpolation=false\n\n[rendering]\nrenderer/rendering_method=\"gl_compatibility\"\n",
        quoted(title),
        quoted(&format!("res://{playground}")),
    )
}

/// `figure` is in metres, and `scene` and `script` are the files of the character and of the playground's script.
pub(super) fn playground(figure: Bounds, scene: &str, script: &str) -> String {
    let (height, distance) = (figure.extent().y, CAMERA[0] * figure.size());
    let values = [
        ("{radius}", format!("{:?}", CAPSULE_RADIUS * height)),
        ("{height}", format!("{height:?}")),
        ("{middle}", listed([height / 2.0])),
        ("{camera}", listed([0.0, height / 2.0 + distance * CAMERA[1].sin(), distance * CAMERA[1].cos()])),
        ("{script}", quoted(script)),
        ("{scene}", quoted(scene)),
    ];
    // Each line has one gap at most, so that a name which looks like a gap stays as it is.
    let fill = |line: &str| {
        values.iter().find(|own| line.contains(own.0)).map_or(line.to_owned(), |own| line.replace(own.0, &own.1)) + "\n"
    };
    include_str!("playground.tscn").lines().map(fill).collect()
}
