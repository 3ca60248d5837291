//! `extras.sinew`: limits, frames and physics settings. `docs/files.md` describes it.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Quat, Vec3, Vec4};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::clip::Property;
use crate::document::Document;
use crate::error::{Error, Result, bail, ensure};
use crate::settings::{BodyEdit, Capsule, Drape, Obstacle, ObstacleKind, Physics, SpringRig, Springiness, Temperament};
use crate::settings::{BodyPart, Role};
use crate::skeleton::{Joint, JointId, Limits};

const VERSION: u64 = 1;
const KINDS: [(ObstacleKind, &str); 3] =
    [(ObstacleKind::Box, "box"), (ObstacleKind::Sphere, "sphere"), (ObstacleKind::Stairs, "stairs")];

#[derive(Serialize, Deserialize, Default)]
#[serde(default)]
struct Saved {
    version: u64,
    /// By node index.
    joints: BTreeMap<usize, SavedJoint>,
    physics: Option<SavedPhysics>,
    /// If it is there, it replaces a VRM's own.
    springs: Option<Vec<SavedSpring>>,
    drapes: Option<Vec<SavedDrape>>,
    /// Nodes that would be taken for joints, and are none.
    plain: Option<Vec<Named>>,
    /// By the name of the role.
    limbs: Option<BTreeMap<String, Named>>,
    /// What starts at each joint, and the direction that the figure faces, where the user has corrected the body plan.
    parts: Option<Vec<(Named, String)>>,
    forward: Option<[f32; 3]>,
    /// A joint of the character to work on, in a file of several.
    character: Option<Named>,
    /// The names of the nodes whose meshes the user has hidden.
    hidden: Option<Vec<String>>,
}

/// A joint's node, and its name in case another tool has renumbered the nodes.
type Named = (usize, String);

#[derive(Serialize, Deserialize)]
struct SavedSpring {
    joint: Named,
    stiffness: f32,
    damping: f32,
    gravity: f32,
}

#[derive(Serialize, Deserialize)]
struct SavedDrape {
    joint: Named,
    other: Option<Named>,
    length: f32,
}

fn find(joints: &[Joint], ids: &[JointId], node: usize, name: &str, warnings: &mut Vec<String>) -> Option<JointId> {
    let numbered = ids.get(node).copied().filter(|id| joints[id.index()].name == name);
    let found = numbered.or_else(|| joints.iter().position(|joint| joint.name == name).map(JointId::new));
    warnings.extend(
        found.is_none().then(|| format!("the saved settings of \"{name}\" are ignored: no node has that name")),
    );
    found
}

#[derive(Serialize, Deserialize, Default, PartialEq)]
#[serde(default)]
struct SavedJoint {
    /// To find the joint again if another tool has renumbered the nodes.
    name: String,
    limits: Option<SavedLimits>,
    frame: Option<[f32; 4]>,
    inferred: Option<bool>,
    radius: Option<f32>,
    body: Option<bool>,
    mass: Option<f32>,
    capsule: Option<SavedCapsule>,
    strength: Option<f32>,
}

#[derive(Serialize, Deserialize, PartialEq)]
struct SavedLimits {
    horizontal: [f32; 2],
    vertical: [f32; 2],
    twist: [f32; 2],
}

#[derive(Serialize, Deserialize, PartialEq)]
struct SavedCapsule {
    from: Vec3,
    to: Vec3,
    radius: f32,
}

#[derive(Serialize, Deserialize, Default)]
#[serde(default)]
struct SavedPhysics {
    size: Option<f32>,
    floor: Option<f32>,
    slope: Option<f32>,
    gravity: Option<f32>,
    friction: Option<f32>,
    damping: Option<f32>,
    strength: Option<f32>,
    stays_up: Option<bool>,
    temperament: Option<Temperament>,
    obstacles: Vec<SavedObstacle>,
}

#[derive(Serialize, Deserialize)]
struct SavedObstacle {
    kind: String,
    position: Vec3,
    size: Vec3,
}

/// Applies the saved settings to `joints`, and returns the physics. `ids` gives each node's joint.
pub(super) fn read(json: &Value, joints: &mut [Joint], ids: &[JointId], warnings: &mut Vec<String>) -> Result<Physics> {
    let spring_rigs = super::vrm::springs(json, &|node| ids.get(node).copied());
    // A chain of version 1 may swing nodes that no skin lists.
    let listed = spring_rigs.values().filter(|rig| rig.tail.is_some()).flat_map(|rig| &rig.joints);
    listed.for_each(|own| joints[own.joint.index()].is_plain = false);
    let raw = json["extras"].get("sinew").or(json["asset"]["extras"].get("sinew"));
    for named in raw.iter().flat_map(|raw| super::list(&raw["plain"])).filter_map(|own| Named::deserialize(own).ok()) {
        find(joints, ids, named.0, &named.1, &mut Vec::new())
            .into_iter()
            .for_each(|id| joints[id.index()].is_plain = true);
    }
    let own_springs = first_springs(&spring_rigs, |id| !joints[id.index()].is_plain);
    let Some(raw) = raw else { return Ok(Physics { springs: own_springs, spring_rigs, ..Physics::default() }) };
    let apply = || {
        let version = raw["version"].as_u64().unwrap_or(VERSION);
        ensure!(version <= VERSION, "it has version {version}, from a newer Sinew; this one reads version {VERSION}");
        let saved = Saved::deserialize(raw).map_err(Error::new)?;
        let mut physics = Physics { spring_rigs, ..saved.physics.unwrap_or_default().into_physics()? };
        for (node, saved) in saved.joints {
            let Some(id) = find(joints, ids, node, &saved.name, warnings) else { continue };
            let joint = &mut joints[id.index()];
            joint.is_plain = false;
            joint.limits = saved.limits.map(|limits| Limits::new(limits.horizontal, limits.vertical, limits.twist));
            joint.frame = saved.frame.map(Vec4::from).filter(|frame| frame.length().is_normal()).map(Quat::from_vec4);
            joint.is_inferred = saved.inferred.unwrap_or(false);
            joint.radius = saved.radius.filter(|radius| *radius > 0.0 && *radius <= crate::math::MAX_COORDINATE);
            let capsule = saved.capsule.map(|SavedCapsule { from, to, radius }| Capsule { from, to, radius });
            let edit = BodyEdit { is_body: saved.body, mass: saved.mass, capsule, strength: saved.strength };
            physics.bodies.extend((edit != BodyEdit::default()).then_some((id, edit)));
        }
        let mut joint = |(node, name): &Named| find(joints, ids, *node, name, warnings);
        physics.springs = saved.springs.map_or(own_springs.clone(), |springs| {
            let spring = |SavedSpring { joint: named, stiffness, damping, gravity }| {
                Some((joint(&named)?, Springiness { stiffness, damping, gravity }))
            };
            springs.into_iter().filter_map(spring).collect()
        });
        let drape = |saved: SavedDrape| {
            Some(Drape {
                joint: joint(&saved.joint)?,
                other: saved.other.as_ref().and_then(&mut joint),
                length: saved.length,
            })
        };
        physics.drapes = saved.drapes.into_iter().flatten().filter_map(drape).collect();
        for (role, named) in saved.limbs.iter().flatten() {
            let role = Role::named(role)?;
            physics.limbs.extend(joint(named).map(|joint| (role, joint)));
        }
        for (named, part) in saved.parts.iter().flatten() {
            let part = BodyPart::named(part)?;
            physics.parts.extend(joint(named).map(|joint| (joint, part)));
        }
        physics.character = saved.character.as_ref().and_then(&mut joint);
        (physics.forward, physics.hidden) = (saved.forward.map(Into::into), saved.hidden.unwrap_or_default());
        physics.validate().map(|()| physics)
    };
    apply().map_err(|error| error.at("extras.sinew"))
}

/// The springiness of each of a VRM's chains that starts at a joint.
fn first_springs(
    rigs: &BTreeMap<JointId, SpringRig>,
    is_joint: impl Fn(JointId) -> bool,
) -> BTreeMap<JointId, Springiness> {
    let firsts = rigs.values().filter_map(|rig| rig.joints.first()).filter(|first| is_joint(first.joint));
    firsts.map(|first| (first.joint, first.springiness)).collect()
}

/// The joints that a reader might not find, and the plain nodes that it might take for joints. Skins say which nodes
/// are joints. A file with none is jointed where it moves, which any edit may change.
fn unclear_nodes(raw: &Value, document: &Document, opened: &Document) -> [BTreeSet<JointId>; 2] {
    let (skeleton, shown) = (document.skeleton(), document.parts.iter().flat_map(|part| &part.binding));
    let mut skinned: BTreeSet<_> = shown.flat_map(|binding| &binding.skin.joints).copied().collect();
    if skinned.is_empty() {
        skinned.extend(document.skins().flat_map(|skin| &skin.joints));
    }
    let joints =
        |model: &Document| model.skeleton.joints().map(|id| model.skeleton[id].origin).collect::<BTreeSet<_>>();
    let animated = |model: &Document| {
        let tracks = model.clips().flat_map(|clip| &clip.tracks).filter(|track| track.property != Property::Morphs);
        tracks.map(|track| model.skeleton[track.joint].origin).collect::<BTreeSet<_>>()
    };
    let (were_joints, moving) = (joints(opened), if skinned.is_empty() { animated(document) } else { BTreeSet::new() });
    let is_changed = joints(document) != were_joints
        || document.skins().next().is_some() != opened.skins().next().is_some()
        || skinned.is_empty() && moving != animated(opened);
    let were_plain: BTreeSet<_> = super::list(&raw["plain"]).iter().map(|named| super::index(&named[0])).collect();
    let is_unclear = |&id: &JointId| match (skeleton[id].is_plain, skeleton[id].origin) {
        (false, origin) => {
            !skinned.contains(&id)
                && (is_changed || origin.is_none_or(|node| !raw["joints"][node.to_string()].is_null()))
        }
        (true, origin) => {
            skinned.contains(&id)
                || origin.is_some() && [&were_joints, &moving, &were_plain].iter().any(|set| set.contains(&origin))
        }
    };
    let (plain, joints) = skeleton.nodes().filter(is_unclear).partition(|&id| skeleton[id].is_plain);
    [joints, plain]
}

impl SavedPhysics {
    fn into_physics(self) -> Result<Physics> {
        let obstacle = |saved: SavedObstacle| match KINDS.iter().find(|(_, name)| *name == saved.kind) {
            Some(&(kind, _)) => Ok(Obstacle::new(kind, saved.position, saved.size)),
            None => Err(Error::unknown("obstacle kind", &saved.kind, KINDS.map(|(_, name)| name))),
        };
        let usual = Physics::default();
        Ok(Physics {
            size: self.size,
            floor: self.floor,
            slope: self.slope.unwrap_or(usual.slope),
            gravity: self.gravity.unwrap_or(usual.gravity),
            friction: self.friction.unwrap_or(usual.friction),
            damping: self.damping.unwrap_or(usual.damping),
            strength: self.strength.unwrap_or(usual.strength),
            stays_up: self.stays_up.unwrap_or(usual.stays_up),
            temperament: self.temperament.unwrap_or_default(),
            obstacles: self.obstacles.into_iter().map(obstacle).collect::<Result<_>>()?,
            ..usual
        })
    }

    fn of(physics: &Physics) -> Self {
        let name = |kind| KINDS.iter().find(|known| known.0 == kind).map_or("", |known| known.1).to_owned();
        let obstacle = |o: &Obstacle| SavedObstacle { kind: name(o.kind), position: o.position, size: o.size };
        Self {
            size: physics.size,
            floor: physics.floor,
            slope: Some(physics.slope),
            gravity: Some(physics.gravity),
            friction: Some(physics.friction),
            damping: Some(physics.damping),
            strength: Some(physics.strength),
            stays_up: Some(physics.stays_up),
            temperament: Some(physics.temperament).filter(|own| *own != Temperament::default()),
            obstacles: physics.obstacles.iter().map(obstacle).collect(),
        }
    }
}

/// Stores the settings of `document` in `json`, if it has any. `nodes` gives each joint's node.
pub(super) fn write(json: &mut Value, [opened, document]: [&Document; 2], nodes: &[usize]) -> Result<()> {
    let mut saved = Saved { version: VERSION, ..Saved::default() };
    let raw = json["extras"].get("sinew").unwrap_or(&json["asset"]["extras"]["sinew"]);
    let [unlisted, plain] = unclear_nodes(raw, document, opened);
    for id in document.skeleton.joints() {
        let (joint, edit) = (&document.skeleton[id], document.physics.bodies.get(&id).copied().unwrap_or_default());
        let entry = SavedJoint {
            name: String::new(),
            limits: joint.limits.map(|Limits { horizontal, vertical, twist }| SavedLimits {
                horizontal,
                vertical,
                twist,
            }),
            frame: joint.frame.map(Quat::to_array),
            inferred: joint.is_inferred.then_some(true),
            radius: joint.radius,
            body: edit.is_body,
            mass: edit.mass,
            capsule: edit.capsule.map(|Capsule { from, to, radius }| SavedCapsule { from, to, radius }),
            strength: edit.strength,
        };
        if entry != SavedJoint::default() || unlisted.contains(&id) {
            saved.joints.insert(nodes[id.index()], SavedJoint { name: joint.name.clone(), ..entry });
        }
    }
    let (physics, named) = (&document.physics, |id: JointId| (nodes[id.index()], document.skeleton[id].name.clone()));
    saved.plain = (!plain.is_empty()).then(|| plain.into_iter().map(named).collect());
    let ids: BTreeMap<_, _> = nodes.iter().copied().zip(document.skeleton.nodes()).collect();
    let rigs = super::vrm::springs(json, &|node| ids.get(&node).copied());
    if first_springs(&rigs, |id| !document.skeleton[id].is_plain) != physics.springs {
        let spring = |(&id, &Springiness { stiffness, damping, gravity })| SavedSpring {
            joint: named(id),
            stiffness,
            damping,
            gravity,
        };
        saved.springs = Some(physics.springs.iter().map(spring).collect());
    }
    let drape =
        |drape: &Drape| SavedDrape { joint: named(drape.joint), other: drape.other.map(named), length: drape.length };
    saved.drapes = (!physics.drapes.is_empty()).then(|| physics.drapes.iter().map(drape).collect());
    let limbs = physics.limbs.iter().map(|(role, &joint)| (role.name().to_owned(), named(joint)));
    saved.limbs = (!physics.limbs.is_empty()).then(|| limbs.collect());
    let parts = physics.parts.iter().map(|(&joint, part)| (named(joint), part.name().to_owned()));
    (saved.parts, saved.forward) =
        ((!physics.parts.is_empty()).then(|| parts.collect()), physics.forward.map(Into::into));
    saved.character = physics.character.map(named);
    saved.hidden = (!physics.hidden.is_empty()).then(|| physics.hidden.clone());
    let mut world = Physics { forward: None, hidden: Vec::new(), ..physics.clone() };
    world.renumber(|_| None);
    saved.physics = (world != Physics::default()).then(|| SavedPhysics::of(&world));

    // Extras may be any JSON, and another tool's string or list must not be replaced.
    let has_room = |owner: &Value| owner["extras"].is_object() || owner["extras"].is_null();
    let owner = if has_room(json) { json } else { &mut json["asset"] };
    let is_empty = saved.joints.is_empty()
        && saved.physics.is_none()
        && saved.springs.is_none()
        && saved.drapes.is_none()
        && saved.plain.is_none()
        && saved.limbs.is_none()
        && saved.parts.is_none()
        && saved.hidden.is_none()
        && saved.character.is_none()
        && saved.forward.is_none();
    if is_empty && owner["extras"].get("sinew").is_none() {
        return Ok(());
    }
    if !has_room(owner) {
        bail!("the file's own extras are not objects, so there is no room for Sinew's settings");
    }
    // Through text, so that each f32 keeps its short decimal form.
    let mut value = serde_json::to_string(&saved).and_then(|text| serde_json::from_str(&text)).map_err(Error::new)?;
    drop_nulls(&mut value);
    owner["extras"]["sinew"] = value;
    Ok(())
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(object) => {
            object.retain(|_, inner| !inner.is_null());
            object.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}
