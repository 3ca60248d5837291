//! The node tree and its scenes. A node that the user has not changed is not touched.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::{Value, json};

use super::{push, remove};
use crate::document::Document;
use crate::formats::gltf::{Source, Written, index, list, numbers};
use crate::math::Transform;
use crate::skeleton::{JointId, Skeleton};

/// Returns the node of each joint and plain node of the document, and the file's nodes that it no longer has.
pub(super) fn write(out: &mut Written, source: &Source, document: &Document) -> (Vec<usize>, BTreeSet<usize>) {
    let (skeleton, opened): (&Skeleton, &Skeleton) = (&document.skeleton, &source.opened.skeleton);
    let mut left: HashMap<usize, JointId> = opened.nodes().filter_map(|id| Some((opened[id].origin?, id))).collect();
    let (mut nodes, mut moved, mut new_roots) = (Vec::new(), BTreeMap::new(), Vec::new());
    for id in skeleton.nodes() {
        let joint = &skeleton[id];
        let old = joint.origin.and_then(|node| left.remove(&node)).map(|old| &opened[old]);
        let node = old.and(joint.origin).unwrap_or_else(|| out.push("nodes", json!({})));
        nodes.push(node);
        if old.is_none_or(|old| old.name != joint.name) {
            out.json["nodes"][node]["name"] = json!(joint.name);
        }
        if old.is_none_or(|old| old.rest != joint.rest) {
            set_transform(&mut out.json["nodes"][node], &joint.rest);
        }
        let parent = joint.parent.map(|parent| nodes[parent.index()]);
        match old.map(|old| old.parent.and_then(|parent| opened[parent].origin)) {
            Some(old_parent) if old_parent == parent => {}
            None if parent.is_none() => new_roots.push(node),
            _ => drop(moved.insert(node, parent)),
        }
    }
    let removed: BTreeSet<_> = left.into_keys().collect();
    if !moved.is_empty() || !removed.is_empty() {
        // In the skeleton's order, so that siblings come back in theirs.
        let children = nodes.iter().filter_map(|node| Some((*node, (*moved.get(node)?)?)));
        rehang(out, source, |node| moved.contains_key(&node) || removed.contains(&node), children, &removed);
    }
    new_roots.into_iter().for_each(|root| attach(out, root, None));
    (nodes, removed)
}

/// Takes out of the tree each node that `is_detached`, and hangs each of `children` from its new parent. Every scene
/// still has all that it had, but for what is `removed`.
fn rehang(
    out: &mut Written,
    source: &Source,
    is_detached: impl Fn(usize) -> bool,
    children: impl Iterator<Item = (usize, usize)>,
    removed: &BTreeSet<usize>,
) {
    for (array, key) in [("nodes", "children"), ("scenes", "nodes")] {
        for owner in out.json.get_mut(array).and_then(Value::as_array_mut).into_iter().flatten() {
            if let Some(Value::Array(items)) = owner.get_mut(key).filter(|items| !list(items).is_empty()) {
                items.retain(|item| !index(item).is_some_and(&is_detached));
                if items.is_empty() {
                    remove(owner, key);
                }
            }
        }
    }
    children.for_each(|(child, parent)| attach(out, child, Some(parent)));
    let (before, after) = (Tree::of(&source.json), Tree::of(&out.json));
    for (at, scene) in list(&source.json["scenes"]).iter().enumerate() {
        let members = before.below(&source.json, &scene["nodes"]).into_iter().filter(|node| !removed.contains(node));
        add_roots(&mut out.json["scenes"][at], members.map(|node| after.roots[node]));
    }
}

/// Gives a scene each of `roots` that it lacks.
pub(super) fn add_roots(scene: &mut Value, roots: impl Iterator<Item = usize>) {
    let mut known: BTreeSet<_> = list(&scene["nodes"]).iter().filter_map(index).collect();
    roots.filter(|&root| known.insert(root)).for_each(|root| _ = push(&mut scene["nodes"], json!(root)));
}

/// For each node of a file: its parent, how deep it is, and the root above it.
pub(super) struct Tree {
    pub parents: Vec<Option<usize>>,
    depths: Vec<usize>,
    pub roots: Vec<usize>,
}

fn children(json: &Value, node: usize) -> impl Iterator<Item = usize> {
    list(&json["nodes"][node]["children"]).iter().filter_map(index)
}

impl Tree {
    pub fn of(json: &Value) -> Self {
        let count = list(&json["nodes"]).len();
        let mut tree = Self { parents: vec![None; count], depths: vec![0; count], roots: (0..count).collect() };
        (0..count).for_each(|node| children(json, node).for_each(|child| tree.parents[child] = Some(node)));
        for node in tree.below(json, &(0..count).filter(|&node| tree.parents[node].is_none()).collect()) {
            if let Some(parent) = tree.parents[node] {
                (tree.depths[node], tree.roots[node]) = (tree.depths[parent] + 1, tree.roots[parent]);
            }
        }
        tree
    }

    /// The listed nodes and all below them, parents first.
    pub fn below(&self, json: &Value, listed: &Value) -> Vec<usize> {
        let (mut found, mut is_seen) = (Vec::new(), vec![false; self.parents.len()]);
        let mut stack: Vec<_> = list(listed).iter().rev().filter_map(index).collect();
        while let Some(node) = stack.pop() {
            if is_seen.get_mut(node).is_some_and(|is_seen| !std::mem::replace(is_seen, true)) {
                found.push(node);
                stack.extend(children(json, node));
            }
        }
        found
    }

    /// The lowest node that is, or is above, each of `nodes`.
    pub fn common_ancestor(&self, mut nodes: impl Iterator<Item = usize>) -> Option<usize> {
        // Nodes that are known to be below the answer so far end a climb early, which keeps a long chain linear.
        let (mut common, mut below) = (nodes.next()?, BTreeSet::new());
        for mut node in nodes {
            while node != common && !below.contains(&node) {
                if self.depths[node] >= self.depths[common] {
                    below.insert(node);
                    node = self.parents[node]?;
                } else {
                    below.insert(common);
                    common = self.parents[common]?;
                }
            }
        }
        Some(common)
    }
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
        None => add_roots(&mut out.json["scenes"][scene], [node].into_iter()),
    }
}
