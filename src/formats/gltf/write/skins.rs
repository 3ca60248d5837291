//! Skins. A changed one is patched where it is, and so keeps its name and extras.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{Affine3A, Mat4};
use serde_json::{Value, json};

use super::buffer::Usage;
use super::nodes::{Tree, add_roots};
use super::remove;
use crate::document::Document;
use crate::formats::gltf::{Source, Written, index, list};
use crate::skin::Skin;

pub(super) struct Skins<'a> {
    source: &'a Source<'a>,
    document: &'a Document,
    nodes: &'a [usize],
    /// The opened file's, by index.
    opened: BTreeMap<usize, &'a Skin>,
    /// The file's skins that are spoken for: by one that is as it was, or by the first that replaces it.
    taken: BTreeSet<usize>,
    /// The index of each of the document's skins that has one so far, by its address.
    known: BTreeMap<usize, usize>,
    /// Those that have been written afresh.
    written: Vec<(Arc<Skin>, usize)>,
}

impl<'a> Skins<'a> {
    pub fn new(source: &'a Source, document: &'a Document, nodes: &'a [usize]) -> Self {
        let opened: BTreeMap<_, _> = source.opened.skins().filter_map(|skin| Some((skin.origin?, &**skin))).collect();
        let (mut known, mut seen) = (BTreeMap::new(), BTreeSet::new());
        for skin in document.skins().filter(|skin| seen.insert(Arc::as_ptr(skin))) {
            let is_same = |old: &&Skin| {
                let joints = old.joints.iter().map(|&joint| source.opened.skeleton[joint].origin);
                old.inverse_binds == skin.inverse_binds && joints.eq(skin.joints.iter().map(|j| Some(nodes[j.index()])))
            };
            let same = skin.origin.filter(|at| opened.get(at).is_some_and(is_same));
            known.extend(same.map(|at| (Arc::as_ptr(skin).addr(), at)));
        }
        Self { source, document, nodes, opened, taken: known.values().copied().collect(), known, written: Vec::new() }
    }

    /// The index of `skin`, which is written if it is not in the file yet.
    pub fn index(&mut self, out: &mut Written, skin: &Arc<Skin>) -> usize {
        let twin = || self.written.iter().find(|(known, _)| known == skin).map(|known| known.1);
        if let Some(at) = self.known.get(&Arc::as_ptr(skin).addr()).copied().or_else(twin) {
            return at;
        }
        let origin = skin.origin.filter(|at| self.opened.contains_key(at));
        let at = origin
            .filter(|&at| self.taken.insert(at))
            .unwrap_or_else(|| out.push("skins", origin.map_or(json!({}), |at| self.source.json["skins"][at].clone())));
        out.json["skins"][at]["joints"] = skin.joints.iter().map(|joint| self.nodes[joint.index()]).collect();
        if origin.is_none_or(|at| self.opened[&at].inverse_binds != skin.inverse_binds) {
            let matrices: Vec<f32> = skin.inverse_binds.iter().flat_map(|&m| Mat4::from(m).to_cols_array()).collect();
            out.json["skins"][at]["inverseBindMatrices"] = json!(out.add_floats(&matrices, 16, Usage::Other));
        }
        self.known.insert(Arc::as_ptr(skin).addr(), at);
        self.written.push((skin.clone(), at));
        at
    }

    /// Writes the skins that no mesh uses, and gives every skin's joints one root. Returns those that are gone.
    pub fn finish(mut self, out: &mut Written) -> BTreeSet<usize> {
        let (document, skeleton) = (self.document, self.document.skeleton());
        document.spare_skins.iter().for_each(|skin| _ = self.index(out, skin));
        // A skin is how a glTF says which nodes are joints, so a bare skeleton needs one too.
        let has_new_joints = skeleton.joints().any(|joint| skeleton[joint].origin.is_none());
        if has_new_joints && document.skins().flat_map(|skin| &skin.joints).all(|&joint| skeleton[joint].is_plain) {
            self.index(out, &Arc::new(Skin::at_rest(skeleton, Affine3A::IDENTITY)));
        }
        let dropped: BTreeSet<_> = self.opened.keys().copied().filter(|at| !self.taken.contains(at)).collect();
        if out.json["nodes"] != self.source.json["nodes"] || !self.written.is_empty() {
            let live: BTreeSet<_> = self.known.values().copied().collect();
            give_common_roots(out, &live);
            bring_joints_into_scenes(out, &live);
        }
        dropped
    }
}

fn joints(json: &Value, skin: usize) -> impl Iterator<Item = usize> {
    list(&json["skins"][skin]["joints"]).iter().filter_map(index)
}

/// glTF wants one node above all of a skin's joints, and its `skeleton` to be such a node.
fn give_common_roots(out: &mut Written, skins: &BTreeSet<usize>) {
    let mut tree = Tree::of(&out.json);
    for &skin in skins {
        let roots: BTreeSet<_> = joints(&out.json, skin).map(|joint| tree.roots[joint]).collect();
        if roots.len() > 1 {
            let above = out.push("nodes", json!({ "name": "Armature", "children": roots }));
            for scene in out.json.get_mut("scenes").and_then(Value::as_array_mut).into_iter().flatten() {
                let is_other = |node: &&Value| !index(node).is_some_and(|node| roots.contains(&node));
                let others: Vec<_> = list(&scene["nodes"]).iter().filter(is_other).cloned().collect();
                if others.len() < list(&scene["nodes"]).len() {
                    scene["nodes"] = others.into_iter().chain([json!(above)]).collect();
                }
            }
            tree = Tree::of(&out.json);
        }
        if let Some(stated) = index(&out.json["skins"][skin]["skeleton"]) {
            let with_stated =
                joints(&out.json, skin).chain([stated].into_iter().filter(|&node| node < tree.roots.len()));
            if tree.common_ancestor(with_stated) != Some(stated) {
                match tree.common_ancestor(joints(&out.json, skin)) {
                    Some(common) => out.json["skins"][skin]["skeleton"] = json!(common),
                    None => remove(&mut out.json["skins"][skin], "skeleton"),
                }
            }
        }
    }
}

/// A scene that has a skinned mesh must have its joints too, unless they would bring other meshes with them.
fn bring_joints_into_scenes(out: &mut Written, skins: &BTreeSet<usize>) {
    let (tree, json) = (Tree::of(&out.json), &mut out.json);
    let has_mesh = |node: &usize| !json["nodes"][*node]["mesh"].is_null();
    let with_meshes: BTreeSet<_> = (0..tree.roots.len()).filter(has_mesh).map(|node| tree.roots[node]).collect();
    for scene in 0..list(&json["scenes"]).len() {
        let members = tree.below(json, &json["scenes"][scene]["nodes"]).into_iter();
        let used = members.filter_map(|node| index(&json["nodes"][node]["skin"])).filter(|skin| skins.contains(skin));
        let roots = used.filter_map(|skin| Some(tree.roots[joints(json, skin).next()?]));
        let roots: Vec<_> = roots.filter(|root| !with_meshes.contains(root)).collect();
        add_roots(&mut json["scenes"][scene], roots.into_iter());
    }
}
