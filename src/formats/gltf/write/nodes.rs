//! The node tree. A node that the user has not changed is not touched.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{push, remove};
use crate::document::Document;
use crate::formats::gltf::{Source, Written, index, list, numbers};
use crate::math::Transform;
use crate::skeleton::{JointId, Skeleton};

/// Returns the node of each joint and plain node of the document.
pub(super) fn write(out: &mut Written, source: &Source, document: &Document) -> Vec<usize> {
    let (skeleton, opened): (&Skeleton, &Skeleton) = (&document.skeleton, &source.opened.skeleton);
    let before: HashMap<usize, JointId> = opened.nodes().filter_map(|id| Some((opened[id].origin?, id))).collect();
    let mut nodes = Vec::new();
    for id in skeleton.nodes() {
        let joint = &skeleton[id];
        let old = joint.origin.and_then(|node| before.get(&node)).map(|&old| &opened[old]);
        let node = old.and(joint.origin).unwrap_or_else(|| out.push("nodes", json!({})));
        nodes.push(node);
        if old.is_none_or(|old| old.name != joint.name) {
            out.json["nodes"][node]["name"] = json!(joint.name);
        }
        if old.is_none_or(|old| old.rest != joint.rest) {
            set_transform(&mut out.json["nodes"][node], &joint.rest);
        }
        let parent = joint.parent.map(|parent| nodes[parent.index()]);
        let old_parent = old.map(|old| old.parent.and_then(|parent| opened[parent].origin));
        if old_parent != Some(parent) {
            if let Some(old_parent) = old_parent {
                detach(out, node, old_parent);
            }
            attach(out, node, parent);
        }
    }
    nodes
}

/// Replaces a node's matrix, or its translation, rotation and scale.
pub(super) fn set_transform(node: &mut Value, transform: &Transform) {
    let Transform { translation, rotation, scale } = *transform;
    let (usual, keys) = (Transform::IDENTITY, ["translation", "rotation", "scale"]);
    let is_usual = [translation == usual.translation, rotation == usual.rotation, scale == usual.scale];
    let values = [numbers(&translation.to_array()), numbers(&rotation.to_array()), numbers(&scale.to_array())];
    remove(node, "matrix");
    for ((key, value), is_usual) in keys.into_iter().zip(values).zip(is_usual) {
        if is_usual { remove(node, key) } else { node[key] = value }
    }
}

/// Makes `node` a child of `parent`, or a root of the default scene.
pub(super) fn attach(out: &mut Written, node: usize, parent: Option<usize>) {
    let scene = index(&out.json["scene"]).unwrap_or(0);
    match parent {
        Some(parent) => drop(push(&mut out.json["nodes"][parent]["children"], json!(node))),
        // With no scene, every root is shown.
        None if list(&out.json["scenes"]).is_empty() => {}
        None => drop(push(&mut out.json["scenes"][scene]["nodes"], json!(node))),
    }
}

fn detach(out: &mut Written, node: usize, parent: Option<usize>) {
    let take_out = |owner: &mut Value, key: &str| {
        let others: Vec<_> = list(&owner[key]).iter().filter(|other| index(other) != Some(node)).cloned().collect();
        if others.is_empty() { remove(owner, key) } else { owner[key] = json!(others) }
    };
    match parent {
        Some(parent) => take_out(&mut out.json["nodes"][parent], "children"),
        None => out
            .json
            .get_mut("scenes")
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten()
            .for_each(|s| take_out(s, "nodes")),
    }
}
