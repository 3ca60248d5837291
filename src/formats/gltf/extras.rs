//! `extras.sinew`: limits, frames and physics settings. `docs/files.md` describes it.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Quat, Vec4};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::body::{BodyPart, Kind, Prop};
use crate::clip::Property;
use crate::control::Temperament;
use crate::document::Document;
use crate::error::{Error, Result, bail, ensure};
use crate::ragdoll::Capsule;
use crate::settings::{
    BodyEdit, BodySettings, Correction, Corrections, Drape, Obstacle, Physics, Role, SecondarySettings, SpringRig,
    Springiness, WorldSettings,
};
use crate::skeleton::{Joint, JointId, Limits};

const VERSION: u64 = 1;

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
    up: Option<[f32; 3]>,
    /// A joint of the character to work on, in a file of several.
    character: Option<Named>,
    kind: Option<Kind>,
    left_hand: Option<Prop>,
    right_hand: Option<Prop>,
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
    limits: Option<Limits>,
    frame: Option<[f32; 4]>,
    inferred: Option<bool>,
    radius: Option<f32>,
    body: Option<bool>,
    mass: Option<f32>,
    capsule: Option<Capsule>,
    strength: Option<f32>,
}

#[derive(Serialize, Deserialize, Default, PartialEq)]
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
    obstacles: Vec<Obstacle>,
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
    let secondary = SecondarySettings { springs: own_springs.clone(), spring_rigs, drapes: Vec::new() };
    let Some(raw) = raw else { return Ok(Physics { secondary, ..Physics::default() }) };
    let apply = || {
        let version = raw["version"].as_u64().unwrap_or(VERSION);
        ensure!(version <= VERSION, "it has version {version}, from a newer Sinew; this one reads version {VERSION}");
        let saved = Saved::deserialize(raw).map_err(Error::new)?;
        let mut physics = Physics { secondary, ..saved.physics.unwrap_or_default().into_physics() };
        for (node, saved) in saved.joints {
            let Some(id) = find(joints, ids, node, &saved.name, warnings) else { continue };
            let joint = &mut joints[id.index()];
            joint.is_plain = false;
            joint.limits = saved.limits;
            joint.frame = saved.frame.map(Vec4::from).filter(|frame| frame.length().is_normal()).map(Quat::from_vec4);
            joint.is_inferred = saved.inferred.unwrap_or(false);
            joint.radius = saved.radius.filter(|radius| *radius > 0.0 && *radius <= crate::math::MAX_COORDINATE);
            let edit =
                BodyEdit { is_body: saved.body, mass: saved.mass, capsule: saved.capsule, strength: saved.strength };
            physics.body.edits.extend((edit != BodyEdit::default()).then_some((id, edit)));
        }
        let mut joint = |(node, name): &Named| find(joints, ids, *node, name, warnings);
        physics.secondary.springs = saved.springs.map_or(own_springs.clone(), |springs| {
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
        physics.secondary.drapes = saved.drapes.into_iter().flatten().filter_map(drape).collect();
        let limbs = saved.limbs.iter().flatten().map(|(role, named)| (named, Role::named(role).map(Correction::Bone)));
        let parts =
            saved.parts.iter().flatten().map(|(named, part)| (named, BodyPart::named(part).map(Correction::Start)));
        for (named, correction) in limbs.chain(parts) {
            let correction = correction?;
            joint(named).into_iter().for_each(|joint| physics.corrections.correct(joint, correction));
        }
        let Saved { kind, left_hand, right_hand, .. } = saved;
        let character = saved.character.as_ref().and_then(&mut joint);
        let (forward, up) = (saved.forward.map(Into::into), saved.up.map(Into::into));
        physics.corrections =
            Corrections { forward, up, character, kind, left_hand, right_hand, ..physics.corrections };
        physics.hidden = saved.hidden.unwrap_or_default();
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
    fn into_physics(self) -> Physics {
        let Physics { world, body, .. } = Physics::default();
        Physics {
            world: WorldSettings {
                floor: self.floor,
                slope: self.slope.unwrap_or(world.slope),
                gravity: self.gravity.unwrap_or(world.gravity),
                friction: self.friction.unwrap_or(world.friction),
                obstacles: self.obstacles,
            },
            body: BodySettings {
                size: self.size,
                damping: self.damping.unwrap_or(body.damping),
                strength: self.strength.unwrap_or(body.strength),
                stays_up: self.stays_up.unwrap_or(body.stays_up),
                ..body
            },
            temperament: self.temperament.unwrap_or_default(),
            ..Physics::default()
        }
    }

    fn of(Physics { world, body, temperament, .. }: &Physics) -> Self {
        Self {
            size: body.size,
            floor: world.floor,
            slope: Some(world.slope),
            gravity: Some(world.gravity),
            friction: Some(world.friction),
            damping: Some(body.damping),
            strength: Some(body.strength),
            stays_up: Some(body.stays_up),
            temperament: Some(*temperament).filter(|own| *own != Temperament::default()),
            obstacles: world.obstacles.clone(),
        }
    }
}

/// Stores the settings of `document` in `json`, if it has any. `nodes` gives each joint's node.
pub(super) fn write(json: &mut Value, [opened, document]: [&Document; 2], nodes: &[usize]) -> Result<()> {
    let mut saved = Saved { version: VERSION, ..Saved::default() };
    let raw = json["extras"].get("sinew").unwrap_or(&json["asset"]["extras"]["sinew"]);
    let [unlisted, plain] = unclear_nodes(raw, document, opened);
    for id in document.skeleton.joints() {
        let (joint, edit) = (&document.skeleton[id], document.physics.body.edits.get(&id).copied().unwrap_or_default());
        let entry = SavedJoint {
            name: String::new(),
            limits: joint.limits,
            frame: joint.frame.map(Quat::to_array),
            inferred: joint.is_inferred.then_some(true),
            radius: joint.radius,
            body: edit.is_body,
            mass: edit.mass,
            capsule: edit.capsule,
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
    if first_springs(&rigs, |id| !document.skeleton[id].is_plain) != physics.secondary.springs {
        let spring = |(&id, &Springiness { stiffness, damping, gravity })| SavedSpring {
            joint: named(id),
            stiffness,
            damping,
            gravity,
        };
        saved.springs = Some(physics.secondary.springs.iter().map(spring).collect());
    }
    let drape =
        |drape: &Drape| SavedDrape { joint: named(drape.joint), other: drape.other.map(named), length: drape.length };
    saved.drapes = (!physics.secondary.drapes.is_empty()).then(|| physics.secondary.drapes.iter().map(drape).collect());
    let Corrections { forward, up, character, kind, left_hand, right_hand, .. } = physics.corrections;
    let limbs = physics.corrections.limbs().into_iter().map(|(role, joint)| (role.name().to_owned(), named(joint)));
    let parts = physics.corrections.parts().into_iter().map(|(joint, part)| (named(joint), part.name().to_owned()));
    (saved.limbs, saved.parts) =
        ((limbs.len() > 0).then(|| limbs.collect()), (parts.len() > 0).then(|| parts.collect()));
    (saved.forward, saved.up, saved.character) = (forward.map(Into::into), up.map(Into::into), character.map(named));
    (saved.kind, saved.left_hand, saved.right_hand) = (kind, left_hand, right_hand);
    saved.hidden = (!physics.hidden.is_empty()).then(|| physics.hidden.clone());
    saved.physics = Some(SavedPhysics::of(physics)).filter(|own| *own != SavedPhysics::of(&Physics::default()));

    // Through text, so that each f32 keeps its short decimal form.
    let mut value = serde_json::to_string(&saved).and_then(|text| serde_json::from_str(&text)).map_err(Error::new)?;
    drop_nulls(&mut value);
    // Extras may be any JSON, and another tool's string or list must not be replaced.
    let has_room = |owner: &Value| owner["extras"].is_object() || owner["extras"].is_null();
    let owner = if has_room(json) { json } else { &mut json["asset"] };
    if value == serde_json::json!({ "version": VERSION, "joints": {} }) && owner["extras"].get("sinew").is_none() {
        return Ok(());
    }
    if !has_room(owner) {
        bail!("the file's own extras are not objects, so there is no room for Sinew's settings");
    }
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
