//! Where a glTF's JSON refers to its nodes, skins, accessors and buffer views by index.

use std::collections::BTreeSet;

use serde_json::Value;

use super::index;

/// A top-level array whose items a save may drop and renumber.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Table {
    Nodes,
    Skins,
    Accessors,
    Views,
}

/// The starts of the names of extensions that refer to no skin, accessor or view, except where [`Table::paths`] says.
const KNOWN: [&str; 14] = [
    "VRM",
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "KHR_lights_punctual",
    "KHR_xmp",
    "KHR_node_",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_meshopt_compression",
    "EXT_meshopt_compression",
    "EXT_mesh_gpu_instancing",
    "MSFT_lod",
    "MSFT_texture_dds",
];
/// Words in the keys under which those extensions, and other tools' extras, name nodes.
const NODE_WORDS: [&str; 6] = ["node", "bone", "joint", "center", "source", "ids"];

impl Table {
    pub const ALL: [Self; 4] = [Self::Nodes, Self::Skins, Self::Accessors, Self::Views];

    pub fn key(self) -> &'static str {
        ["nodes", "skins", "accessors", "bufferViews"][self as usize]
    }

    /// The places that Sinew knows how to renumber. `*` is every item of an array or an object.
    fn paths(self) -> &'static [&'static str] {
        match self {
            Self::Nodes => &[
                "scenes/*/nodes/*",
                "nodes/*/children/*",
                "skins/*/joints/*",
                "skins/*/skeleton",
                "animations/*/channels/*/target/node",
                "extensions/*/humanoid/humanBones/*/node",
            ],
            Self::Skins => &["nodes/*/skin"],
            Self::Accessors => &[
                "meshes/*/primitives/*/attributes/*",
                "meshes/*/primitives/*/indices",
                "meshes/*/primitives/*/targets/*/*",
                "skins/*/inverseBindMatrices",
                "animations/*/samplers/*/input",
                "animations/*/samplers/*/output",
                "nodes/*/extensions/EXT_mesh_gpu_instancing/attributes/*",
            ],
            Self::Views => &[
                "accessors/*/bufferView",
                "accessors/*/sparse/indices/bufferView",
                "accessors/*/sparse/values/bufferView",
                "images/*/bufferView",
                "meshes/*/primitives/*/extensions/KHR_draco_mesh_compression/bufferView",
            ],
        }
    }

    /// The indices at those places.
    pub fn used(self, json: &Value) -> BTreeSet<usize> {
        let mut used = BTreeSet::new();
        self.paths().iter().for_each(|path| visit(json, path, &mut |found| used.extend(index(found))));
        used
    }

    pub fn renumber(self, json: &mut Value, new: impl Fn(usize) -> Option<usize>) {
        let mut change =
            |found: &mut Value| index(found).and_then(&new).into_iter().for_each(|new| *found = new.into());
        self.paths().iter().for_each(|path| visit_mut(json, path, &mut change));
    }

    /// The indices that something which Sinew cannot renumber may mean. These items must stay, and keep their places.
    /// In an unknown extension that is any whole number, unless its key says that it is of another kind.
    pub fn pinned(self, json: &Value) -> BTreeSet<usize> {
        let mut pinned = BTreeSet::new();
        self.find_pinned(json, "", Scope::Core, &mut pinned);
        pinned
    }

    pub fn find_pinned(self, value: &Value, key: &str, scope: Scope, pinned: &mut BTreeSet<usize>) {
        match value {
            Value::Object(object) => {
                for (name, inner) in object {
                    let scope = match (scope, key, name.as_str()) {
                        (Scope::Known, _, "humanoid") | (Scope::Known, "extras", "sinew") => continue,
                        (_, "extensions", name) if KNOWN.iter().any(|known| name.starts_with(known)) => Scope::Known,
                        (_, "extensions", _) => Scope::Unknown,
                        (Scope::Core, _, "extras") => Scope::Known,
                        _ => scope,
                    };
                    self.find_pinned(inner, name, scope, pinned);
                }
            }
            Value::Array(items) => items.iter().for_each(|item| self.find_pinned(item, key, scope, pinned)),
            _ if scope == Scope::Core => {}
            Value::String(text) => {
                let pointed = text.strip_prefix('/').and_then(|rest| rest.strip_prefix(self.key())?.strip_prefix('/'));
                pinned.extend(pointed.and_then(|rest| rest.split('/').next()?.parse::<usize>().ok()));
            }
            _ => pinned.extend(index(value).filter(|_| self.may_be_named_by(&key.to_lowercase(), scope))),
        }
    }

    fn may_be_named_by(self, key: &str, scope: Scope) -> bool {
        const OTHER_WORDS: [&str; 10] =
            ["node", "skin", "accessor", "view", "mesh", "material", "texture", "image", "count", "version"];
        let own = [&NODE_WORDS[..], &["skin"], &["accessor"], &["view"]][self as usize];
        let says = |words: &[&str]| words.iter().any(|word| key.contains(word));
        says(own) || scope == Scope::Unknown && !says(&OTHER_WORDS)
    }
}

/// What a piece of JSON is inside.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    Core,
    /// A known extension, or extras.
    Known,
    Unknown,
}

fn visit(value: &Value, path: &str, found: &mut impl FnMut(&Value)) {
    let (step, rest) = path.split_once('/').unwrap_or((path, ""));
    match (step, value) {
        ("", _) => found(value),
        ("*", Value::Array(items)) => items.iter().for_each(|item| visit(item, rest, found)),
        ("*", Value::Object(items)) => items.values().for_each(|item| visit(item, rest, found)),
        _ => value.get(step).into_iter().for_each(|inner| visit(inner, rest, found)),
    }
}

pub(super) fn visit_mut(value: &mut Value, path: &str, found: &mut impl FnMut(&mut Value)) {
    let (step, rest) = path.split_once('/').unwrap_or((path, ""));
    match (step, value) {
        ("", value) => found(value),
        ("*", Value::Array(items)) => items.iter_mut().for_each(|item| visit_mut(item, rest, found)),
        ("*", Value::Object(items)) => items.values_mut().for_each(|item| visit_mut(item, rest, found)),
        (_, value) => value.get_mut(step).into_iter().for_each(|inner| visit_mut(inner, rest, found)),
    }
}
