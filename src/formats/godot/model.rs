//! The GLB beside a scene. Its names and its skeleton are already as Godot's importer would make them, so that the scene
//! can refer to them.

use std::collections::{BTreeSet, HashSet};

use serde_json::{Value, json};

use crate::clip::Clip;
use crate::document::Document;
use crate::error::Result;
use crate::formats::gltf::{self, index, list};
use crate::skeleton::Skeleton;

/// What Godot calls the node that it makes for the bones.
pub(super) const SKELETON: &str = "Skeleton3D";
const SCENE: &str = "Model";
/// In the asset's extras.
const MARK: &str = "sinewGodotExport";
/// Godot refuses a file that requires any extension but these.
const UNDERSTOOD: [&str; 8] = [
    "KHR_lights_punctual",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_texture_transform",
    "KHR_materials_unlit",
    "KHR_materials_emissive_strength",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "EXT_texture_webp",
];
/// A clip that ends as it begins, and has one of these in its name, is a loop however still its ends are.
const LOOP_WORDS: [&str; 8] = ["idle", "walk", "run", "sprint", "jog", "gallop", "swim", "fly"];
/// Any other must go through its seam with this share of its mean speed, and that far in the same direction.
const SEAM_SPEED: f32 = 0.3;
const SEAM_SAMPLES: usize = 30;

pub(super) struct Model {
    pub bytes: Vec<u8>,
    /// For each node of the skeleton, the name of its bone.
    pub bones: Vec<String>,
}

pub(super) fn is_ours(json: &Value) -> bool {
    json["asset"]["extras"][MARK] == true
}

impl Model {
    pub fn new(document: &Document, notes: &mut Vec<String>) -> Result<Self> {
        let (mut bones, mut foreign) = (Vec::new(), None);
        let bytes = gltf::encode_patched(document, |json, nodes, clips| {
            let required = list(&json["extensionsRequired"]).iter().filter_map(Value::as_str);
            foreign = required.into_iter().find(|name| !UNDERSTOOD.contains(name)).map(String::from);
            let joints = make_one_skeleton(json, document.skeleton.joints().map(|joint| nodes[joint.index()]));
            let names = name_nodes(json, &joints);
            bones = nodes.iter().map(|&node| names[node].clone()).collect();
            for (at, clip) in clips.iter().map(|&clip| &document.clips[clip]).enumerate() {
                // The importer takes this ending off again.
                let is_marked = ["loop", "cycle"].iter().any(|word| clip.name.to_lowercase().ends_with(word));
                if is_loop(&document.skeleton, clip) && !is_marked {
                    json["animations"][at]["name"] = json!(format!("{}-loop", clip.name));
                }
            }
            json["asset"]["extras"] = json!({ MARK: true, "original": json["asset"]["extras"] });
        })?;
        match foreign.filter(|_| document.source.is_some()) {
            Some(name) => {
                notes.push(format!("Godot cannot read {name}, so the model is written afresh, with plain materials"));
                Self::new(&Document { source: None, ..document.clone() }, notes)
            }
            None => Ok(Self { bytes, bones }),
        }
    }
}

/// Adds a skin of `joints` and all above them, so that Godot makes one skeleton, right under the scene's root. Returns
/// its nodes.
fn make_one_skeleton(json: &mut Value, joints: impl Iterator<Item = usize>) -> BTreeSet<usize> {
    let mut parents = vec![None; list(&json["nodes"]).len()];
    for (at, node) in list(&json["nodes"]).iter().enumerate() {
        list(&node["children"]).iter().filter_map(index).for_each(|child| parents[child] = Some(at));
    }
    let mut bones = BTreeSet::new();
    for joint in joints {
        std::iter::successors(Some(joint), |&node| parents[node]).take_while(|&node| bones.insert(node)).for_each(drop);
    }
    json["skins"] = list(&json["skins"]).iter().cloned().chain([json!({ "joints": bones })]).collect();
    json["scenes"].as_array_mut().into_iter().flatten().for_each(|scene| scene["name"] = json!(SCENE));
    bones
}

/// Gives each node a name that the importer leaves alone, and returns them all. Bones have the first choice.
fn name_nodes(json: &mut Value, bones: &BTreeSet<usize>) -> Vec<String> {
    let count = list(&json["nodes"]).len();
    let (mut names, mut taken) = (vec![String::new(); count], HashSet::from([SKELETON, SCENE].map(String::from)));
    let mut numbers = std::collections::HashMap::new();
    for at in bones.iter().copied().chain((0..count).filter(|at| !bones.contains(at))) {
        let own = json["nodes"][at]["name"].as_str().filter(|name| !name.is_empty());
        let stem = own.unwrap_or(if bones.contains(&at) { "bone" } else { "Node" });
        let stem = stem.replace(|letter: char| letter.is_control() || [':', '/'].contains(&letter), "_");
        let number = numbers.entry(node_name(&stem)).or_insert(1);
        names[at].clone_from(&stem);
        while !taken.insert(node_name(&names[at])) {
            *number += 1;
            names[at] = format!("{stem}_{number}");
        }
        json["nodes"][at]["name"] = json!(names[at]);
    }
    names
}

/// Without what a node's name may not hold.
pub(super) fn node_name(name: &str) -> String {
    name.replace(['.', ':', '@', '/', '"', '%'], "_")
}

/// A hit or a jump ends as it begins too, but at rest.
pub(super) fn is_loop(skeleton: &Skeleton, clip: &Clip) -> bool {
    if clip.seconds() <= 0.0 || clip.loop_travel(skeleton).is_none() {
        return false;
    }
    let pose = |sample: usize| {
        skeleton.model_pose(&clip.pose_at(skeleton, clip.seconds() * sample as f32 / SEAM_SAMPLES as f32))
    };
    let poses: Vec<_> = (0..=SEAM_SAMPLES).map(pose).collect();
    let shift = |at: usize, joint| poses[at + 1].position(joint) - poses[at].position(joint);
    let agreement =
        |a: usize, b: usize| skeleton.joints().map(|joint| shift(a, joint).dot(shift(b, joint))).sum::<f32>();
    let mean = (0..SEAM_SAMPLES).map(|at| agreement(at, at)).sum::<f32>() / SEAM_SAMPLES as f32;
    let is_named = LOOP_WORDS.iter().any(|word| clip.name.to_lowercase().contains(word));
    is_named || agreement(0, SEAM_SAMPLES - 1) > SEAM_SPEED * SEAM_SPEED * mean
}
