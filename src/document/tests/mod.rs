mod bodies;
mod characters;
mod dialects;
mod downloads;
mod exports;
mod falls;
mod finishing_rigs;
mod gaits;
mod loops;
mod move_sets;
mod odd_figures;
mod reactions;
mod retargeting;
mod rigging;
mod root_motion;
mod sources;
mod springs;
mod walks;
mod worlds;

use glam::Vec3;

use super::Document;
use crate::clip::Clip;
use crate::ragdoll::{FigureId, FigureState, Placement, RagdollWorld};
use crate::skeleton::Pose;
use crate::skin::Skinning;

/// One figure in a world of its own.
struct Lone {
    world: RagdollWorld,
    id: FigureId,
}

impl Lone {
    fn state(&self) -> FigureState<'_> {
        self.world.figure(self.id).unwrap()
    }

    /// In the world's space.
    fn pose(&self) -> Pose {
        let mut pose = Pose::default();
        self.state().pose_into(Placement::IDENTITY, &mut pose);
        pose
    }
}

/// Every vertex in `pose`, in model space.
pub(crate) fn vertices(document: &Document, pose: &Pose) -> Vec<Vec3> {
    let (skeleton, model) = (document.skeleton(), document.skeleton().model_pose(pose));
    document.parts.iter().flat_map(|part| part.deform(skeleton, pose, &model, Skinning::Linear).positions).collect()
}

/// The document that a script leaves.
fn scripted(text: &str) -> Document {
    let editor = crate::editor::script::run(text, std::path::Path::new("."), &Default::default(), |_, _| ());
    editor.unwrap().document().clone()
}

fn reopened(document: &Document) -> Document {
    crate::formats::open_bytes(crate::formats::save_bytes(document, "a.glb").unwrap(), "a.glb").unwrap().document
}

/// `document` under one more node, which has this transform.
pub(crate) fn placed(document: &Document, transform: crate::math::Transform) -> Document {
    let mut file: serde_json::Value =
        serde_json::from_slice(&crate::formats::save_bytes(document, "a.gltf").unwrap()).unwrap();
    let top = serde_json::json!({
        "children": file["scenes"][0]["nodes"], "translation": transform.translation, "rotation": transform.rotation,
        "scale": transform.scale,
    });
    file["scenes"][0]["nodes"] = serde_json::json!([file["nodes"].as_array().unwrap().len()]);
    file["nodes"].as_array_mut().unwrap().push(top);
    file.as_object_mut().unwrap().remove("extras");
    crate::formats::open_bytes(file.to_string(), "a.gltf").unwrap().document
}

/// The same, at a time in `clip`.
fn vertices_at(document: &Document, clip: &Clip, time: f32) -> Vec<Vec3> {
    vertices(document, &clip.pose_at(document.skeleton(), time))
}

/// Where the joint of this name is in model space, at each key of a clip with 30 a second.
fn path_of(document: &Document, clip: &Clip, joint: &str) -> Vec<Vec3> {
    let (skeleton, joint) = (document.skeleton(), document.skeleton().find(joint).unwrap());
    let at = |key: u32| skeleton.model_pose(&clip.pose_at(skeleton, key as f32 / 30.0)).position(joint);
    (0..=(30.0 * clip.seconds()).ceil() as u32).map(at).collect()
}

pub(crate) fn furthest_apart(a: &[Vec3], b: &[Vec3]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
}

fn dog() -> Document {
    crate::formats::Sample::Dog.open()
}
