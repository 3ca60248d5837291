//! A VRM's spring bones, as springy chains.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{index, list};
use crate::ragdoll::Springiness;

/// By the node that each chain starts at.
pub(super) fn springs(json: &Value) -> BTreeMap<usize, Springiness> {
    let extensions = &json["extensions"];
    // Version 0 misspells its stiffness.
    let old = list(&extensions["VRM"]["secondaryAnimation"]["boneGroups"]).iter().flat_map(|group| {
        list(&group["bones"]).iter().filter_map(index).map(|node| (node, springiness(group, "stiffiness")))
    });
    let new = list(&extensions["VRMC_springBone"]["springs"]).iter().filter_map(|spring| {
        let first = &spring["joints"][0];
        Some((index(&first["node"])?, springiness(first, "stiffness")))
    });
    old.chain(new).collect()
}

/// A VRM's stiffness runs from 0 to 4 with 1 as usual, and its gravity from 0 to 2.
fn springiness(settings: &Value, stiffness: &str) -> Springiness {
    let value =
        |key: &str, usual: f64, most: f64| (settings[key].as_f64().unwrap_or(usual) / most).clamp(0.0, 1.0) as f32;
    Springiness {
        stiffness: value(stiffness, 1.0, 4.0).sqrt(),
        damping: value("dragForce", 0.5, 1.0),
        gravity: value("gravityPower", 0.0, 1.0),
    }
}
