//! A VRM's humanoid table and spring bones, in version 0 and version 1.

use std::collections::BTreeMap;

use glam::Vec3;
use serde_json::{Value, json};

use super::references::visit_mut;
use super::{index, list};
use crate::math::{MAX_COORDINATE, is_in_range};
use crate::ragdoll::Capsule;
use crate::settings::{Humanoid, SpringJoint, SpringRig, Springiness};
use crate::skeleton::JointId;

/// Gives the joint of one of the file's nodes.
type Joints<'a> = &'a dyn Fn(usize) -> Option<JointId>;

/// The thumb's first two bones, as version 0 and version 1 name them.
const THUMB_BONES: [[&str; 2]; 2] = [["ThumbProximal", "ThumbMetacarpal"], ["ThumbIntermediate", "ThumbProximal"]];

/// A bone's name in version `to`, from its name in the other.
fn renamed(bone: &str, to: usize) -> String {
    let thumb = THUMB_BONES.iter().find_map(|names| Some(bone.strip_suffix(names[1 - to])?.to_owned() + names[to]));
    thumb.unwrap_or_else(|| bone.to_owned())
}

pub(super) fn humanoid(json: &Value, joint: Joints) -> Humanoid {
    let table = |extension: &str| &json["extensions"][extension]["humanoid"]["humanBones"];
    let old = list(table("VRM")).iter().filter_map(|entry| Some((renamed(entry["bone"].as_str()?, 1), entry)));
    let new = ["VRMC_vrm", "VRMC_vrm_animation"].into_iter().filter_map(|name| table(name).as_object()).flatten();
    let entries = old.chain(new.map(|(bone, entry)| (bone.clone(), entry)));
    Humanoid(entries.filter_map(|(bone, entry)| Some((bone, joint(index(&entry["node"])?)?))).collect())
}

/// Brings the file's table from `before` to `after`. `nodes` gives each joint's node.
pub(super) fn set_humanoid(json: &mut Value, [before, after]: [&Humanoid; 2], nodes: &[usize]) {
    let update = |bone: &str, entry: &mut Value| match after.joint(bone).map(|joint| nodes[joint.index()]) {
        Some(node) if entry.is_object() && index(&entry["node"]) != Some(node) => {
            entry["node"] = node.into();
            true
        }
        found => found.is_some() || before.joint(bone).is_none(),
    };
    let added =
        || after.0.iter().filter(|own| before.joint(own.0).is_none()).map(|(bone, joint)| (bone, nodes[joint.index()]));
    let bone_of = |entry: &Value| renamed(entry["bone"].as_str().unwrap_or_default(), 1);
    visit_mut(json, "extensions/*/humanoid/humanBones", &mut |table| match table {
        Value::Array(entries) => {
            entries.retain_mut(|entry| update(&bone_of(entry), entry));
            for (bone, node) in added() {
                if entries.iter().all(|entry| bone_of(entry) != *bone) {
                    entries.push(json!({ "bone": renamed(bone, 0), "node": node, "useDefaultValues": true }));
                }
            }
        }
        Value::Object(entries) => {
            entries.retain(|bone, entry| update(bone, entry));
            added().for_each(|(bone, node)| _ = entries.entry(bone).or_insert_with(|| json!({ "node": node })));
        }
        _ => {}
    });
}

/// By the joint that each chain starts at.
pub(super) fn springs(json: &Value, joint: Joints) -> BTreeMap<JointId, SpringRig> {
    let chains = version_0(&json["extensions"]["VRM"]["secondaryAnimation"], joint);
    let chains = chains.into_iter().chain(version_1(&json["extensions"]["VRMC_springBone"], joint));
    chains.filter_map(|rig| Some((rig.joints.first()?.joint, rig))).collect()
}

/// The items of `table` that `indices` name.
fn chosen<'a>(table: &'a Value, indices: &'a Value) -> impl Iterator<Item = &'a Value> {
    /// More would be a file that names the same ones over and over.
    const MAX_LISTED: usize = 256;
    list(indices).iter().take(MAX_LISTED).filter_map(|at| list(table).get(index(at)?))
}

/// A chain is its first bone and all below it.
fn version_0(springs: &Value, joint: Joints) -> Vec<SpringRig> {
    let node = |value: &Value| index(value).and_then(joint);
    let chains = |group: &Value| {
        let spheres = chosen(&springs["colliderGroups"], &group["colliderGroups"]).flat_map(|set| {
            let sphere = |own: &Value| Some((node(&set["node"])?, capsule(own, vector(&own["offset"])?)?));
            list(&set["colliders"]).iter().filter_map(sphere).collect::<Vec<_>>()
        });
        let (center, colliders): (_, Vec<_>) = (node(&group["center"]), spheres.collect());
        // This version misspells its stiffness.
        let first = |bone| vec![spring_joint(bone, group, "stiffiness")];
        let rig = |bone| SpringRig { joints: first(bone), tail: None, center, colliders: colliders.clone() };
        list(&group["bones"]).iter().filter_map(node).map(rig).collect::<Vec<_>>()
    };
    list(&springs["boneGroups"]).iter().flat_map(chains).collect()
}

/// A chain is its listed joints, of which the last is only a tail.
fn version_1(springs: &Value, joint: Joints) -> Vec<SpringRig> {
    let node = |value: &Value| index(value).and_then(joint);
    let collider = |own: &Value| {
        let shape = own["shape"].get("sphere").or(own["shape"].get("capsule"))?;
        let end = if own["shape"].get("sphere").is_some() { &shape["offset"] } else { &shape["tail"] };
        Some((node(&own["node"])?, capsule(shape, vector(end).unwrap_or_default())?))
    };
    let chain = |spring: &Value| {
        let listed = list(&spring["joints"]).iter();
        let mut joints: Vec<_> =
            listed.filter_map(|own| Some(spring_joint(node(&own["node"])?, own, "stiffness"))).collect();
        let tail = (joints.len() > 1).then(|| joints.pop()).flatten().map(|last| last.joint);
        let groups = chosen(&springs["colliderGroups"], &spring["colliderGroups"]);
        let colliders =
            groups.flat_map(|group| chosen(&springs["colliders"], &group["colliders"])).filter_map(collider);
        SpringRig { joints, tail, center: node(&spring["center"]), colliders: colliders.collect() }
    };
    list(&springs["springs"]).iter().map(chain).collect()
}

/// Version 1 writes an array. Version 0 writes an object, along Unity's axes, whose Z points the other way.
fn vector(value: &Value) -> Option<Vec3> {
    let part = |value: &Value| value.as_f64().unwrap_or(0.0) as f32;
    let vector = match value {
        Value::Array(_) => Vec3::new(part(&value[0]), part(&value[1]), part(&value[2])),
        Value::Object(_) => Vec3::new(part(&value["x"]), part(&value["y"]), -part(&value["z"])),
        _ => return None,
    };
    is_in_range(vector).then_some(vector)
}

fn length(value: &Value) -> f32 {
    (value.as_f64().unwrap_or(0.0) as f32).clamp(0.0, MAX_COORDINATE)
}

fn capsule(shape: &Value, to: Vec3) -> Option<Capsule> {
    let (from, radius) = (vector(&shape["offset"]).unwrap_or_default(), length(&shape["radius"]));
    (radius > 0.0).then_some(Capsule { from, to, radius })
}

/// A VRM's stiffness runs from 0 to 4 with 1 as usual, and its gravity from 0 to 2.
fn spring_joint(joint: JointId, settings: &Value, stiffness: &str) -> SpringJoint {
    let value =
        |key: &str, usual: f64, most: f64| (settings[key].as_f64().unwrap_or(usual) / most).clamp(0.0, 1.0) as f32;
    let springiness = Springiness {
        stiffness: value(stiffness, 1.0, 4.0).sqrt(),
        damping: value("dragForce", 0.5, 1.0),
        gravity: value("gravityPower", 0.0, 1.0),
    };
    let gravity_direction = vector(&settings["gravityDir"]).map_or(Vec3::NEG_Y, Vec3::normalize_or_zero);
    SpringJoint { joint, springiness, gravity_direction, hit_radius: length(&settings["hitRadius"]) }
}
