//! Seeded glTF files with all that a skeleton edit must carry along.

use base64::Engine;
use fastrand::Rng;
use glam::{Mat4, Quat, Vec3};
use serde_json::{Value, json};

use crate::math::Bounds;

/// Numbers that stand once in a generated file: a clip's last key time, and what only an unknown extension uses.
pub const CLIP_MARK: f32 = 1.234_567;
pub const VENDOR_DATA: [f32; 2] = [7.654_321, 8.765_432];

struct Builder {
    json: Value,
    bytes: Vec<u8>,
    random: Rng,
}

impl Builder {
    fn push(&mut self, array: &str, item: Value) -> usize {
        if self.json[array].is_null() {
            self.json[array] = json!([]);
        }
        self.json[array].as_array_mut().unwrap().push(item);
        self.json[array].as_array().unwrap().len() - 1
    }

    /// In a view of its own, or at the end of the last view.
    fn accessor(&mut self, bytes: Vec<u8>, mut accessor: Value, is_appended: bool) -> usize {
        if !is_appended {
            self.push("bufferViews", json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": 0 }));
        }
        let view = self.json["bufferViews"].as_array().unwrap().len() - 1;
        let offset = self.json["bufferViews"][view]["byteLength"].as_u64().unwrap() as usize;
        self.json["bufferViews"][view]["byteLength"] = json!(offset + bytes.len());
        (accessor["bufferView"], accessor["byteOffset"]) = (json!(view), json!(offset));
        self.bytes.extend(bytes);
        self.push("accessors", accessor)
    }

    fn floats(&mut self, values: &[f32], kind: &str, is_appended: bool) -> usize {
        let width = [("SCALAR", 1), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)].iter().find(|k| k.0 == kind).unwrap().1;
        let bound = |pick: fn(f32, f32) -> f32| -> Vec<_> {
            (0..width).map(|at| values.iter().copied().skip(at).step_by(width).reduce(pick)).collect()
        };
        let (count, min, max) = (values.len() / width, bound(f32::min), bound(f32::max));
        let accessor = json!({ "componentType": 5126, "type": kind, "count": count, "min": min, "max": max });
        self.accessor(values.iter().flat_map(|value| value.to_le_bytes()).collect(), accessor, is_appended)
    }

    fn shorts(&mut self, values: &[u16], kind: &str) -> usize {
        let count = values.len() / if kind == "VEC4" { 4 } else { 1 };
        let bytes = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        self.accessor(bytes, json!({ "componentType": 5123, "type": kind, "count": count }), false)
    }

    fn vector(&mut self) -> Vec3 {
        Vec3::from([0; 3].map(|_| self.random.f32() - 0.5))
    }

    /// A box with normals, tangents and a morph target, on two of `slots` joints if there are any.
    fn primitive(&mut self, centre: Vec3, slots: usize, mode: u32) -> Value {
        let corners = Bounds { min: centre - 0.3, max: centre + 0.3 }.corners();
        let flat = |vectors: [Vec3; 8]| vectors.iter().flat_map(Vec3::to_array).collect::<Vec<_>>();
        let faces = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
        let indices: Vec<u16> = faces.iter().flat_map(|&[a, b, c, d]| [a, b, c, a, c, d]).collect();
        let mut primitive = json!({
            "attributes": {
                "POSITION": self.floats(&flat(corners), "VEC3", false),
                "NORMAL": self.floats(&flat(corners.map(|corner| (corner - centre).normalize())), "VEC3", false),
                "TANGENT": self.floats(&[1.0, 0.0, 0.0, 1.0].repeat(8), "VEC4", false),
            },
            "targets": [{ "POSITION": self.floats(&flat([Vec3::X * 0.1; 8]), "VEC3", false) }],
            "indices": self.shorts(&indices, "SCALAR"),
            "mode": mode,
            "material": 0,
        });
        if slots > 0 {
            let first = self.random.usize(..slots);
            let pair = [first as u16, ((first + 1) % slots) as u16, 0, 0];
            primitive["attributes"]["JOINTS_0"] = json!(self.shorts(&pair.repeat(8), "VEC4"));
            primitive["attributes"]["WEIGHTS_0"] = json!(self.floats(&[0.75, 0.25, 0.0, 0.0].repeat(8), "VEC4", false));
        }
        primitive
    }

    fn mesh(&mut self, centres: &[Vec3], slots: usize, has_lines: bool) -> usize {
        let mut primitives: Vec<_> = centres.iter().map(|&centre| self.primitive(centre, slots, 4)).collect();
        primitives.extend(has_lines.then(|| self.primitive(centres[0], slots, 1)));
        self.push("meshes", json!({ "primitives": primitives, "weights": [0.5] }))
    }

    fn node(&mut self, node: Value, parent: Option<usize>) -> usize {
        let at = self.push("nodes", node);
        if let Some(parent) = parent {
            let children = self.json["nodes"][parent]["children"].as_array().cloned().unwrap_or_default();
            self.json["nodes"][parent]["children"] = children.into_iter().chain([json!(at)]).collect();
        }
        at
    }

    /// Two clips whose keys share one view, as exporters write them. The first also fades a material.
    fn clips(&mut self, joints: &[usize]) {
        for (name, end) in [("marked", CLIP_MARK), ("other", 1.0)] {
            let input = self.floats(&[0.0, 0.5, end], "SCALAR", name != "marked");
            let turns: Vec<_> = (0..3).map(|_| Quat::from_scaled_axis(3.0 * self.vector()).to_array()).collect();
            let spline: Vec<_> = turns.iter().flat_map(|rotation| [[0.0; 4], *rotation, [0.0; 4]]).flatten().collect();
            let outputs = [(spline, "VEC4"), (vec![0.1; 9], "VEC3"), (vec![0.0, 0.5, 1.0], "SCALAR")];
            let [rotation, slide, fade] = outputs.map(|(values, kind)| self.floats(&values, kind, true));
            let pointer =
                json!({ "KHR_animation_pointer": { "pointer": "/materials/0/pbrMetallicRoughness/metallicFactor" } });
            let clip = json!({
                "name": name,
                "samplers": [
                    { "input": input, "output": rotation, "interpolation": "CUBICSPLINE" },
                    { "input": input, "output": slide },
                    { "input": input, "output": fade },
                ],
                "channels": [
                    { "sampler": 0, "target": { "node": self.random.choice(joints), "path": "rotation" } },
                    { "sampler": 1, "target": { "node": self.random.choice(joints), "path": "translation" } },
                    { "sampler": 2, "target": { "path": "pointer", "extensions": pointer } },
                ],
            });
            self.push("animations", clip);
        }
    }
}

/// A skinned figure, or one time in four a robot of rigid parts. Returns whether it was bound in another pose too.
pub fn model(seed: u64) -> (Value, bool) {
    let json = json!({
        "asset": { "version": "2.0" },
        "extensionsUsed": ["KHR_animation_pointer", "MSFT_lod", "VENDOR_data"],
        "materials": [{ "name": "paint", "pbrMetallicRoughness": {} }],
        "cameras": [{ "type": "perspective", "perspective": { "yfov": 1, "znear": 0.1 } }],
    });
    let mut made = Builder { json, bytes: Vec::new(), random: Rng::with_seed(seed) };
    let (is_robot, is_posed) = (seed % 4 == 3, seed.is_multiple_of(2));
    let armature = (!seed.is_multiple_of(3)).then(|| made.node(json!({ "name": "Rig", "scale": [2, 2, 2] }), None));
    let (mut joints, mut binds) = (Vec::new(), Vec::<Mat4>::new());
    for number in 0..made.random.usize(4..8) {
        let (parent, offset, turn) = ((number > 0).then(|| made.random.usize(..number)), made.vector(), made.vector());
        let top = Mat4::from_scale(Vec3::splat(if armature.is_some() { 2.0 } else { 1.0 }));
        binds.push(
            parent.map_or(top, |at| binds[at]) * Mat4::from_rotation_translation(Quat::from_scaled_axis(turn), offset),
        );
        let rotation = Quat::from_scaled_axis(if is_posed { turn + made.vector() } else { turn });
        let mut node = json!({ "name": format!("j{number}"), "translation": offset, "rotation": rotation });
        if is_robot {
            node["mesh"] = json!(made.mesh(&[Vec3::ZERO, Vec3::Y * 0.2], 0, number == 1));
        }
        joints.push(made.node(node, parent.map(|at| joints[at]).or(armature)));
    }
    let (root, centres) =
        (armature.unwrap_or(joints[0]), binds.iter().map(|bind| bind.w_axis.truncate()).collect::<Vec<_>>());
    made.node(json!({ "name": "eye", "camera": 0, "translation": [0, 0, 1] }), Some(joints[2]));
    made.json["scenes"] = json!([{ "nodes": [root] }]);
    if !is_robot {
        for (name, first) in [("body", 0), ("upper", 2)] {
            let matrices: Vec<_> = binds[first..]
                .iter()
                .flat_map(|bind| {
                    let mut inverse = bind.inverse().to_cols_array();
                    inverse[15] = 1.0;
                    inverse
                })
                .collect();
            let accessor = made.floats(&matrices, "MAT4", false);
            let skin = json!({ "name": name, "extras": { "tag": name }, "joints": joints[first..], "skeleton": joints[0], "inverseBindMatrices": accessor });
            made.push("skins", skin);
        }
        let (body, hat) = (made.mesh(&centres, joints.len(), true), made.mesh(&centres[2..3], joints.len() - 2, false));
        let (coarse, sword) = (made.mesh(&centres[..2], joints.len(), false), made.mesh(&[Vec3::ZERO], 0, true));
        let nodes = [("far", coarse, 0), ("body", body, 0), ("hat", hat, 1), ("outfit", body, 0)];
        let [far, body, hat, outfit] =
            nodes.map(|(name, mesh, skin)| made.node(json!({ "name": name, "mesh": mesh, "skin": skin }), None));
        made.node(json!({ "name": "sword", "mesh": sword }), Some(joints[1]));
        made.json["nodes"][body]["extensions"]["MSFT_lod"]["ids"] = json!([far]);
        made.json["scenes"] = json!([{ "nodes": [body, hat, root] }, { "nodes": [outfit, root] }]);
        let bones =
            json!({ "hips": { "node": joints[0] }, "spine": { "node": joints[1] }, "head": { "node": joints[3] } });
        made.json["extensions"]["VRMC_vrm"] = json!({ "humanoid": { "humanBones": bones } });
        made.push("extensionsUsed", json!("VRMC_vrm"));
    }
    made.clips(&joints);
    made.json["extensions"]["VENDOR_data"]["table"] = json!(made.floats(&VENDOR_DATA, "SCALAR", true));
    let uri = format!(
        "data:application/octet-stream;base64,{}",
        base64::engine::general_purpose::STANDARD.encode(&made.bytes)
    );
    made.json["buffers"] = json!([{ "byteLength": made.bytes.len(), "uri": uri }]);
    (made.json, is_posed && !is_robot)
}
