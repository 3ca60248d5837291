//! From a skeleton file to a document.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{EulerRot, Quat, Vec3};
use serde::Deserialize;
use toml::Spanned;

use super::VERSION;
use crate::document::Document;
use crate::error::{Error, Result, bail, ensure};
use crate::formats::MAX_NODES;
use crate::math::{MAX_COORDINATE, Transform, is_in_range};
use crate::skeleton::{Joint, JointId, Limits, Skeleton, frame_with_x, level_frame};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: Option<i64>,
    mesh: Option<MeshPlacement>,
    #[serde(default)]
    joint: Vec<Spanned<Row>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MeshPlacement {
    scale: Option<f32>,
    turn: Option<Vec3>,
    shift: Option<Vec3>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Row {
    name: String,
    parent: Option<String>,
    position: Option<Vec3>,
    distance: Option<f32>,
    direction: Option<Direction>,
    normal: Option<Vec3>,
    limits: Option<Ranges>,
    frame: Option<Frame>,
    radius: Option<f32>,
}

#[derive(Deserialize, Default, Clone, Copy)]
#[serde(deny_unknown_fields, default)]
struct Direction {
    horizontal: f32,
    vertical: f32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Ranges {
    horizontal: Option<[f32; 2]>,
    vertical: Option<[f32; 2]>,
    twist: Option<[f32; 2]>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Frame {
    x: Option<Vec3>,
    z: Option<Vec3>,
}

pub(in crate::formats) fn read(text: &str) -> Result<Document> {
    // Text from a web page has spaces that TOML does not take for spaces.
    if text.contains('\u{a0}') && text.parse::<toml::Table>().is_err() {
        return read(&text.replace('\u{a0}', " "));
    }
    let line = |at: usize| {
        format!("line {}", text.as_bytes()[..at.min(text.len())].iter().filter(|&&b| b == b'\n').count() + 1)
    };
    let fault = |error: toml::de::Error| {
        let cause = explain(error.message());
        error.span().map_or(cause.clone(), |span| cause.at(line(span.start)))
    };
    // First alone, since a newer file may have keys that this version would call misspelt.
    let version = text.parse::<toml::Table>().map_err(fault)?.get("version").and_then(toml::Value::as_integer);
    let version = version.unwrap_or(VERSION);
    ensure!(version <= VERSION, "it has version {version}, from a newer Sinew; this one reads version {VERSION}");
    let file: File = toml::from_str(text).map_err(fault)?;
    ensure!(!file.joint.is_empty(), "it has no [[joint]]");
    ensure!(file.joint.len() < MAX_NODES, LimitExceeded: "it passes the limit of {MAX_NODES} joints");

    let rows: Vec<&Row> = file.joint.iter().map(Spanned::get_ref).collect();
    let place = |row: usize, error: Error| {
        error.at(format!("{}, joint \"{}\"", line(file.joint[row].span().start), rows[row].name))
    };
    let order = parents_first(&rows).map_err(|(row, error)| place(row, error))?;
    // glTF needs one node above all of a skin's joints.
    let mut joints = vec![Joint { is_plain: true, ..Joint::new("Armature", None, Transform::IDENTITY) }];
    let mut placed = vec![(JointId::new(0), Vec3::ZERO, Vec3::Y); rows.len()];
    for &(row, parent) in &order {
        let (parent, origin, normal) = parent.map_or((JointId::new(0), Vec3::ZERO, Vec3::Y), |parent| placed[parent]);
        let (joint, position, normal) = joint(rows[row], parent, origin, normal).map_err(|error| place(row, error))?;
        placed[row] = (JointId::new(joints.len()), position, normal);
        joints.push(joint);
    }
    let plain = Skeleton::new(joints.clone())?;
    for (row, &(id, ..)) in placed.iter().enumerate() {
        let frame = rows[row].frame.as_ref().map(|given| frame(given, plain.frame(id) * Vec3::Z)).transpose();
        joints[id.index()].frame = frame.map_err(|error| place(row, error))?;
    }
    if let Some(mesh) = file.mesh {
        joints.push(Document::placement_node(mesh.transform().map_err(|error| error.at("[mesh]"))?));
    }
    Ok(Document { skeleton: Arc::new(Skeleton::new(joints)?), ..Document::default() })
}

impl MeshPlacement {
    fn transform(&self) -> Result<Transform> {
        let (scale, turn) = (self.scale.unwrap_or(1.0), self.turn.unwrap_or_default().map(f32::to_radians));
        let rotation = Quat::from_euler(EulerRot::ZYX, turn.z, turn.y, turn.x);
        let transform = Transform { translation: self.shift.unwrap_or_default(), rotation, scale: Vec3::splat(scale) };
        ensure!(transform.is_finite() && scale > 0.0, "its numbers must be finite, and its scale above 0");
        Ok(transform)
    }
}

/// serde lists every key that it expected; the nearest is more help.
fn explain(message: &str) -> Error {
    let mut quoted = message.split('`').skip(1).step_by(2);
    match quoted.next().filter(|_| message.starts_with("unknown field")) {
        Some(key) => Error::unknown("key", key, quoted),
        None => Error::new(message.trim().replace("expected f32", "expected a number")),
    }
}

/// A row, and its parent's.
type Link = (usize, Option<usize>);

/// Rows may come in any order.
fn parents_first(rows: &[&Row]) -> std::result::Result<Vec<Link>, (usize, Error)> {
    let mut by_name = HashMap::new();
    if let Some(row) = (0..rows.len()).find(|&row| by_name.insert(rows[row].name.as_str(), row).is_some()) {
        return Err((row, Error::new("an earlier joint has this name")));
    }
    let (mut children, mut stack) = (vec![Vec::new(); rows.len()], Vec::new());
    for (row, entry) in rows.iter().enumerate().rev() {
        match entry.parent.as_deref().map(|name| by_name.get(name).ok_or(name)) {
            None => stack.push((row, None)),
            Some(Ok(&parent)) => children[parent].push((row, Some(parent))),
            Some(Err(name)) => {
                return Err((row, Error::unknown("joint", name, rows.iter().map(|row| row.name.as_str()))));
            }
        }
    }
    let (mut order, mut is_reached) = (Vec::new(), vec![false; rows.len()]);
    while let Some((row, parent)) = stack.pop() {
        order.push((row, parent));
        is_reached[row] = true;
        stack.append(&mut children[row]);
    }
    match is_reached.iter().position(|&is_reached| !is_reached) {
        Some(row) => Err((row, Error::new("its parents form a cycle, and never reach a base joint"))),
        None => Ok(order),
    }
}

/// The joint, its position in model space, and the normal that its children lean off.
fn joint(row: &Row, parent: JointId, origin: Vec3, normal: Vec3) -> Result<(Joint, Vec3, Vec3)> {
    let position = match (row.position, row.distance) {
        (Some(_), _) if row.distance.is_some() || row.direction.is_some() => {
            bail!("give a position, or a distance and direction, not both")
        }
        (Some(position), _) => position,
        (None, Some(distance)) => {
            let Direction { horizontal, vertical } = row.direction.unwrap_or_default();
            let lean = Quat::from_rotation_y(horizontal.to_radians()) * Quat::from_rotation_x(vertical.to_radians());
            origin + Quat::from_rotation_arc(Vec3::Y, normal) * lean * Vec3::Y * distance
        }
        (None, None) if row.parent.is_none() => Vec3::ZERO,
        (None, None) => bail!("it needs a position or a distance"),
    };
    ensure!(is_in_range(position), "its position must be within {MAX_COORDINATE:e} units of the origin");
    let is_sound = row.radius.is_none_or(|radius| radius > 0.0 && radius <= MAX_COORDINATE);
    ensure!(is_sound, "its radius must be above 0, and at most {MAX_COORDINATE:e}");
    let Some(own_normal) = row.normal.unwrap_or(Vec3::Y).try_normalize() else { bail!("its normal has no direction") };
    let free = Limits::FREE.twist;
    let limits = row.limits.as_ref().map_or(Limits::FREE, |given| {
        Limits::new(given.horizontal.unwrap_or(free), given.vertical.unwrap_or(free), given.twist.unwrap_or(free))
    });
    limits.validate()?;
    let joint = Joint::new(&row.name, Some(parent), Transform::from_translation(position - origin)).with_limits(limits);
    Ok((Joint { radius: row.radius, ..joint }, position, own_normal))
}

fn frame(given: &Frame, along_bone: Vec3) -> Result<Quat> {
    let Some(z) = given.z.unwrap_or(along_bone).try_normalize() else { bail!("its frame's z has no direction") };
    let Some(x) = given.x else { return Ok(level_frame(z)) };
    ensure!(x.normalize_or_zero().cross(z).length() > 1e-3, "its frame's x must point across the bone");
    Ok(frame_with_x(z, x))
}
