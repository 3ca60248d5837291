//! The node tree, and which of its nodes are joints.

use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};

use super::File;
use crate::error::{Error, Result, bail, ensure};
use crate::formats::MAX_NODES;
use crate::formats::gltf::references::{Scope, Table};
use crate::formats::gltf::{index, list};
use crate::math::Transform;
use crate::skeleton::{Joint, JointId};

pub(super) struct Tree {
    /// In the file's order.
    pub nodes: Vec<gltf::json::Node>,
    /// Every node, parents first.
    pub joints: Vec<Joint>,
    /// Where each of the file's nodes is in `joints`.
    pub ids: Vec<JointId>,
    /// The nodes of the default scene, parents first.
    pub shown: Vec<usize>,
}

impl Tree {
    pub fn read(file: &File) -> Result<Self> {
        let count = list(&file.json["nodes"]).len();
        ensure!(count <= MAX_NODES, LimitExceeded: "its {count} nodes pass the limit of {MAX_NODES}");
        let nodes: Vec<gltf::json::Node> = (0..count).map(|node| file.typed("nodes", node)).collect::<Result<_>>()?;
        let parents = parents(&nodes)?;
        let order = descend(&nodes, (0..count).filter(|&node| parents[node].is_none()));
        let mut ids = vec![None; count];
        order.iter().enumerate().for_each(|(at, &node)| ids[node] = Some(JointId::new(at)));
        let placed = |(node, id): (usize, Option<JointId>)| {
            id.ok_or_else(|| Error::new("the nodes form a cycle: one is its own ancestor").at(format!("nodes[{node}]")))
        };
        let ids: Vec<JointId> = ids.into_iter().enumerate().map(placed).collect::<Result<_>>()?;

        let mut pinned = Table::Nodes.pinned(&file.json);
        for extensions in file.tables.animations.iter().flat_map(|own| &own.channels).filter_map(|own| own.extensions())
        {
            Table::Nodes.find_pinned(extensions, "extensions", Scope::Core, &mut pinned);
        }
        let joint = |&at: &usize| {
            let node = &nodes[at];
            let name = node.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| format!("node {at}"));
            let joint = Joint::new(name, parents[at].map(|parent| ids[parent]), transform(node));
            let has_more = ["mesh", "camera", "extensions"].iter().any(|key| !file.json["nodes"][at][key].is_null());
            let is_pinned = has_more || pinned.contains(&at);
            Ok(Joint { is_plain: true, is_pinned, morphs: morph_weights(file, node)?, origin: Some(at), ..joint })
        };
        let joints = order.iter().map(joint).collect::<Result<_>>()?;
        let shown = match list(&file.json["scenes"]).is_empty() {
            true => order,
            false => {
                let scene = file.raw("scenes", index(&file.json["scene"]).unwrap_or(0))?;
                let roots: Vec<_> = list(&scene["nodes"]).iter().filter_map(index).collect();
                roots.iter().try_for_each(|&root| file.raw("nodes", root).map(drop))?;
                descend(&nodes, roots.into_iter())
            }
        };
        let mut tree = Self { nodes, joints, ids, shown };
        for node in tree.joint_nodes(file)? {
            let id = tree.id(node)?;
            tree.joints[id.index()].is_plain = false;
        }
        Ok(tree)
    }

    pub fn id(&self, node: usize) -> Result<JointId> {
        let missing = || Error::new(format!("nodes[{node}] is named, but there are only {}", self.ids.len()));
        self.ids.get(node).copied().ok_or_else(missing)
    }

    /// The joints of the skins in use. A model with no skin, such as a robot of separate parts,
    /// is jointed at its animated nodes and wherever one mesh hangs from another.
    fn joint_nodes(&self, file: &File) -> Result<Vec<usize>> {
        let mut skins: Vec<_> = self.shown.iter().filter_map(|&node| Some(self.nodes[node].skin?.value())).collect();
        if skins.is_empty() {
            skins.extend(0..list(&file.json["skins"]).len());
        }
        skins.sort_unstable();
        skins.dedup();
        let mut found = Vec::new();
        for &skin in &skins {
            found.extend(list(&file.raw("skins", skin)?["joints"]).iter().filter_map(index));
        }
        if !skins.is_empty() {
            return Ok(found);
        }
        let channels = file.tables.animations.iter().flat_map(|animation| &animation.channels);
        found.extend(
            channels
                .filter_map(|channel| channel.target())
                .filter(|t| t.1 != crate::clip::Property::Morphs)
                .map(|t| t.0),
        );
        let mut mesh_above = vec![None; self.nodes.len()];
        for &node in &self.shown {
            let has_mesh = self.nodes[node].mesh.is_some();
            found.extend(mesh_above[node].filter(|_| has_mesh).into_iter().flat_map(|above| [above, node]));
            let nearest = if has_mesh { Some(node) } else { mesh_above[node] };
            children(&self.nodes[node]).for_each(|child| mesh_above[child] = nearest);
        }
        Ok(found)
    }
}

fn children(node: &gltf::json::Node) -> impl DoubleEndedIterator<Item = usize> {
    node.children.iter().flatten().map(|child| child.value())
}

fn parents(nodes: &[gltf::json::Node]) -> Result<Vec<Option<usize>>> {
    let mut parents = vec![None; nodes.len()];
    for (at, node) in nodes.iter().enumerate() {
        for child in children(node) {
            let Some(parent) = parents.get_mut(child) else {
                bail!("nodes[{at}] has a child {child}, which does not exist")
            };
            if let Some(other) = parent.replace(at).filter(|&other| other != at) {
                bail!("nodes[{child}] has two parents, {other} and {at}, or is part of a cycle");
            }
        }
    }
    Ok(parents)
}

/// `roots` and all below them, depth first, each once.
fn descend(nodes: &[gltf::json::Node], roots: impl DoubleEndedIterator<Item = usize>) -> Vec<usize> {
    let (mut order, mut is_seen, mut stack) = (Vec::new(), vec![false; nodes.len()], roots.rev().collect::<Vec<_>>());
    while let Some(node) = stack.pop() {
        if !std::mem::replace(&mut is_seen[node], true) {
            order.push(node);
            stack.extend(children(&nodes[node]).rev());
        }
    }
    order
}

fn transform(node: &gltf::json::Node) -> Transform {
    if let Some(matrix) = &node.matrix {
        return Transform::from_affine(Affine3A::from_mat4(Mat4::from_cols_array(matrix)));
    }
    let rotation = node.rotation.and_then(|rotation| Vec4::from(rotation.0).try_normalize());
    Transform {
        translation: node.translation.map_or(Vec3::ZERO, Vec3::from),
        rotation: rotation.map_or(Quat::IDENTITY, Quat::from_vec4),
        scale: node.scale.map_or(Vec3::ONE, Vec3::from),
    }
}

fn morph_weights(file: &File, node: &gltf::json::Node) -> Result<Vec<f32>> {
    let Some(mesh) = node.mesh else { return Ok(Vec::new()) };
    let mesh = file.raw("meshes", mesh.value())?;
    let of_mesh = || list(&mesh["weights"]).iter().map(|weight| weight.as_f64().unwrap_or(0.0) as f32).collect();
    let mut weights = node.weights.clone().unwrap_or_else(of_mesh);
    ensure!(weights.iter().all(|weight| weight.is_finite()), "a morph weight is not a finite number");
    weights.resize(list(&mesh["primitives"]).iter().map(|p| list(&p["targets"]).len()).max().unwrap_or(0), 0.0);
    Ok(weights)
}
