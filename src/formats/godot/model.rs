//! The GLB beside a scene. Its names and its skeleton are already as Godot's importer would make them, so that the scene
//! can refer to them.

use std::collections::{BTreeSet, HashSet};

use serde_json::{Value, json};

use crate::body::BodyPlan;
use crate::document::Document;
use crate::error::Result;
use crate::formats::gltf::{self, index, list};
use crate::keys::ClipSplines;
use crate::skin::Part;

/// What Godot calls the node that it makes for the bones.
pub(super) const SKELETON: &str = "Skeleton3D";
pub(super) const SIMULATOR: &str = "Ragdoll";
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
/// The importer repeats a clip whose name starts or ends with one of these, in any letter case.
const LOOP_WORDS: [&str; 2] = ["loop", "cycle"];
/// The nodes that the importer and the scene add. The model's own must not have their names.
const RESERVED: [&str; 4] = [SKELETON, SCENE, SIMULATOR, "AnimationPlayer"];

pub(super) struct Model {
    pub bytes: Vec<u8>,
    /// For each node of the skeleton, the name of its bone.
    pub bones: Vec<String>,
}

pub(super) fn is_ours(json: &Value) -> bool {
    json["asset"]["extras"][MARK] == true
}

impl Model {
    pub fn new(document: &Document, plan: &BodyPlan, notes: &mut Vec<String>) -> Result<Self> {
        let (mut bones, mut foreign) = (Vec::new(), None);
        let is_shown = |part: &Part| !document.is_hidden(part) && !document.is_a_bystanders(part, plan);
        let mut document = document.clone();
        for at in 0..document.clips.len() {
            document.clips.edit(at, |clip| {
                *clip = clip.flattened(&document.skeleton);
                clip.linearise_splines(|_| true);
            });
        }
        let (document, mut renamed) = (&document, Vec::new());
        let bytes =
            gltf::encode_patched(document, |json, gltf::Layout { nodes, parts, clips }| {
                let shown = document.parts.iter().zip(parts).filter(|own| is_shown(own.0)).map(|own| own.1.0);
                keep_meshes(json, &shown.collect());
                make_one_scene(json);
                let required = list(&json["extensionsRequired"]).iter().filter_map(Value::as_str);
                foreign = required.into_iter().find(|name| !UNDERSTOOD.contains(name)).map(String::from);
                let joints = make_one_skeleton(json, document.skeleton.joints().map(|joint| nodes[joint.index()]));
                let names = name_nodes(json, &joints);
                bones = nodes.iter().map(|&node| names[node].clone()).collect();
                for (at, clip) in clips.iter().map(|&clip| &document.clips[clip]).enumerate() {
                    let name = clip_name(&clip.name, document.loops(clip));
                    renamed.extend((name != clip.name && !document.loops(clip)).then(|| {
                        format!("Godot would repeat a clip named \"{}\", so there it is \"{name}\"", clip.name)
                    }));
                    json["animations"][at]["name"] = json!(name);
                }
                json["asset"]["extras"] = json!({ MARK: true, "original": json["asset"]["extras"] });
            })?;
        match foreign.filter(|_| document.source.is_some()) {
            Some(name) => {
                notes.push(format!("Godot cannot read {name}, so the model is written afresh, with plain materials"));
                Self::new(&Document { source: None, ..document.clone() }, plan, notes)
            }
            None => {
                notes.append(&mut renamed);
                Ok(Self { bytes, bones })
            }
        }
    }
}

/// The name that makes the importer repeat a clip if it `loops`, and otherwise not. It takes `-loop` off again.
pub(in crate::formats) fn clip_name(name: &str, loops: bool) -> String {
    let lower = name.to_lowercase();
    let stem = lower.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter <= ' ' || letter == '_');
    let starts = LOOP_WORDS.iter().any(|word| lower.starts_with(word));
    let ends = |text: &str| LOOP_WORDS.iter().any(|word| text.ends_with(word));
    match loops {
        true if starts || ends(&lower) => name.to_owned(),
        true => format!("{name}-loop"),
        false => format!("{}{name}{}", if starts { "once_" } else { "" }, if ends(stem) { "_once" } else { "" }),
    }
}

/// What the clip is called once it is imported.
pub(super) fn imported_clip_name(name: &str, loops: bool) -> String {
    let written = clip_name(name, loops).replace(['/', ':', ',', '['], "_");
    let suffix = |word: &&str| {
        ['-', '_']
            .map(|joint| format!("{joint}{word}"))
            .into_iter()
            .find(|suffix| written.to_lowercase().ends_with(suffix))
    };
    written[..written.len() - LOOP_WORDS.iter().find_map(suffix).map_or(0, |suffix| suffix.len())].to_owned()
}

/// Takes the mesh off every node but the `shown`. Godot would draw one that is hidden, or outside the scene.
fn keep_meshes(json: &mut Value, shown: &HashSet<usize>) {
    let nodes = json["nodes"].as_array_mut().into_iter().flatten().enumerate().filter(|own| !shown.contains(&own.0));
    for node in nodes.filter_map(|own| own.1.as_object_mut()) {
        node.retain(|key, _| !["mesh", "skin", "weights"].contains(&key.as_str()));
    }
    for animation in json.get_mut("animations").and_then(Value::as_array_mut).into_iter().flatten() {
        let is_orphan = |channel: &Value| {
            channel["target"]["path"] == "weights"
                && index(&channel["target"]["node"]).is_some_and(|node| !shown.contains(&node))
        };
        animation["channels"].as_array_mut().into_iter().for_each(|channels| channels.retain(|own| !is_orphan(own)));
    }
}

/// Gives the file one scene, of all its roots, which the importer puts under a node of its own.
fn make_one_scene(json: &mut Value) {
    let children: HashSet<_> =
        list(&json["nodes"]).iter().flat_map(|node| list(&node["children"])).filter_map(index).collect();
    let roots: Vec<_> = (0..list(&json["nodes"]).len()).filter(|node| !children.contains(node)).collect();
    (json["scenes"], json["scene"]) = (json!([{ "name": SCENE, "nodes": roots }]), json!(0));
    // With this extension, which Godot's own exporter writes, the importer would read node 0 alone.
    for key in ["extensionsUsed", "extensionsRequired"] {
        if let Some(Value::Array(names)) = json.get_mut(key) {
            names.retain(|name| name != "GODOT_single_root");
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
    bones
}

/// Gives each node a name that the importer leaves alone, and returns them all. Bones have the first choice.
fn name_nodes(json: &mut Value, bones: &BTreeSet<usize>) -> Vec<String> {
    let count = list(&json["nodes"]).len();
    let (mut names, mut taken) = (vec![String::new(); count], HashSet::from(RESERVED.map(String::from)));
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
