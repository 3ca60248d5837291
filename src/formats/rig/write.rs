//! From a document's skeleton to a skeleton file.

use std::collections::HashSet;
use std::fmt::Write;

use glam::{EulerRot, Vec3};

use super::VERSION;
use crate::document::Document;
use crate::error::{Result, ensure};
use crate::math::Axis;
use crate::skeleton::Limits;

pub(super) fn write(document: &Document) -> Result<String> {
    let skeleton = &document.skeleton;
    ensure!(skeleton.base().is_some(), "the model has no skeleton to write");
    let mut text = format!("version = {VERSION}\n");
    if let Some(placement) = document.placement().map(|node| skeleton[node].rest) {
        let (z, y, x) = placement.rotation.to_euler(EulerRot::ZYX);
        let (rotation, shift) =
            (rounded(Vec3::new(x, y, z).map(f32::to_degrees)), list(&placement.translation.to_array()));
        let _ = writeln!(text, "\n[mesh]\nscale = {:?}\nturn = {rotation}\nshift = {shift}", placement.scale.x);
    }
    // Parents are named, so names must differ here even if they did not in the model.
    let (mut names, mut taken) = (vec![String::new(); skeleton.len()], HashSet::new());
    for (id, _) in skeleton.outline() {
        let joint = &skeleton[id];
        let numbered = (id.index()..).map(|number| format!("{}.{number}", joint.name));
        let name = std::iter::once(joint.name.clone()).chain(numbered).find(|name| taken.insert(name.clone()));
        names[id.index()] = toml::Value::from(name.unwrap_or_default()).to_string();
        let _ = writeln!(text, "\n[[joint]]\nname = {}", names[id.index()]);
        if let Some(parent) = skeleton.parent(id) {
            let _ = writeln!(text, "parent = {}", names[parent.index()]);
        }
        let _ = writeln!(text, "position = {}", list(&skeleton.rest_model().position(id).to_array()));
        if let Some(limits) = joint.limits.filter(|&limits| limits != Limits::FREE) {
            let ranges = Axis::ALL.map(|axis| format!("{} = {}", axis.name(), list(&limits[axis])));
            let _ = writeln!(text, "limits = {{ {} }}", ranges.join(", "));
        }
        if let Some(frame) = joint.frame {
            let _ = writeln!(text, "frame = {{ x = {}, z = {} }}", rounded(frame * Vec3::X), rounded(frame * Vec3::Z));
        }
        if let Some(radius) = joint.radius {
            let _ = writeln!(text, "radius = {radius:?}");
        }
    }
    Ok(text)
}

fn list(values: &[f32]) -> String {
    // Adding zero turns -0 into 0. Large whole numbers need a point, or TOML reads them as integers that overflow.
    let number = |value: &f32| if value.abs() < 1e9 { (value + 0.0).to_string() } else { format!("{value:?}") };
    format!("[{}]", values.iter().map(number).collect::<Vec<_>>().join(", "))
}

/// Without the rounding noise of a rotation.
fn rounded(vector: Vec3) -> String {
    list(&vector.map(|value| (value * 1e5).round() / 1e5).to_array())
}
