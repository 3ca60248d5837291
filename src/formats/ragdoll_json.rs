//! A ragdoll as JSON, for any engine. `docs/engines.md` has its frames and units.

use glam::Vec3;
use serde_json::{Value, json};

use super::gltf::{number, numbers};
use super::ragdoll_bodies::{BodyDescription, describe};
use crate::ragdoll::RagdollAsset;

pub(crate) fn ragdoll_json(asset: &RagdollAsset) -> Value {
    let point = |point: Vec3| numbers(&point.to_array());
    let body = |body: BodyDescription| {
        let [x, y, z] = body.limits.map(|range| numbers(&range));
        let joint = json!({ "pivot": point(body.pivot), "frame": numbers(&body.frame.to_array()), "limits": { "x": x, "y": y, "z": z } });
        json!({
            "bone": asset.skeleton()[body.joint].name,
            "number": body.joint.index(),
            "parent": body.parent,
            "mass": number(body.mass),
            "centre": point(body.centre),
            "capsule": { "from": point(body.capsule.from), "to": point(body.capsule.to), "radius": number(body.capsule.radius) },
            "hull": body.hull.into_iter().map(point).collect::<Value>(),
            "joint": body.parent.map(|_| joint),
            "damping": number(body.damping),
            "ignores": body.ignores,
        })
    };
    json!({ "units_per_metre": number(asset.units_per_metre()), "bodies": describe(asset).into_iter().map(body).collect::<Value>() })
}
