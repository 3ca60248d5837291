//! A clip's layers and pins, in its animation's `extras.sinew.stack`. The animation itself has them merged in.

use std::collections::HashMap;

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::clip::{Clip, Interpolation, Layer, Mix, Pin, Track, touched};
use crate::error::{Error, Result, ensure};
use crate::skeleton::{JointId, Skeleton};

const EASINGS: [(Interpolation, &str); 3] =
    [(Interpolation::Step, "STEP"), (Interpolation::Linear, "LINEAR"), (Interpolation::Cubic, "CUBICSPLINE")];
/// So many keys of the animation are compared with what its stack gives, to within the second number of radians or share.
const PROBES: usize = 48;
const TOLERANCE: f32 = 0.01;

/// A joint's node, and its name in case another tool has renumbered the nodes.
type Named = (usize, String);

#[derive(Serialize, Deserialize)]
struct Stack {
    /// The clip's own tracks for what the layers and pins move.
    base: Vec<SavedTrack>,
    layers: Vec<SavedLayer>,
    pins: Vec<SavedPin>,
}

#[derive(Serialize, Deserialize)]
struct SavedTrack {
    joint: Named,
    path: String,
    interpolation: String,
    times: Vec<f32>,
    values: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
struct SavedLayer {
    name: String,
    additive: bool,
    weight: f32,
    falloff: Option<f32>,
    mask: Vec<Named>,
    tracks: Vec<SavedTrack>,
}

#[derive(Serialize, Deserialize)]
struct SavedPin {
    joint: Named,
    bones: Vec<Named>,
    detached: bool,
    hinge: Vec3,
    point: Vec3,
    from: f32,
    to: f32,
    fade: f32,
    position: Vec3,
    velocity: Vec3,
    rotation: Option<Quat>,
}

/// `nodes` gives each joint's node.
pub(super) fn write(animation: &mut Value, clip: &Clip, skeleton: &Skeleton, nodes: &[usize]) -> Result<()> {
    if !clip.is_layered() {
        let own = animation.pointer_mut("/extras/sinew").and_then(Value::as_object_mut);
        own.into_iter().for_each(|own| _ = own.shift_remove("stack"));
        return Ok(());
    }
    let has_room = |value: &Value| value.is_object() || value.is_null();
    ensure!(
        has_room(&animation["extras"]) && has_room(&animation["extras"]["sinew"]),
        "the extras of \"{}\" are not an object, so there is no room for its layers; merge them",
        clip.name
    );
    let named = |joint: &JointId| (nodes[joint.index()], skeleton[*joint].name.clone());
    let track = |track: &Track| SavedTrack {
        joint: named(&track.joint),
        path: super::PATHS.iter().filter(|known| known.0 == track.property).map(|known| known.1).collect(),
        interpolation: EASINGS.iter().filter(|known| known.0 == track.interpolation).map(|known| known.1).collect(),
        times: track.times.to_vec(),
        values: track.values.to_vec(),
    };
    let layer = |Layer { keys, mix }: &Layer| SavedLayer {
        name: keys.name.clone(),
        additive: mix.is_additive,
        weight: mix.weight,
        falloff: mix.falloff,
        mask: mix.mask.iter().map(named).collect(),
        tracks: keys.tracks.iter().map(track).collect(),
    };
    let pin = |&Pin {
                   ref joint,
                   ref bones,
                   is_detached,
                   hinge,
                   point,
                   from,
                   to,
                   fade,
                   position,
                   velocity,
                   rotation,
               }: &Pin| {
        let (joint, bones) = (named(joint), bones.iter().map(named).collect());
        SavedPin { joint, bones, detached: is_detached, hinge, point, from, to, fade, position, velocity, rotation }
    };
    let channels = clip.layered_channels();
    let stack = Stack {
        base: clip.tracks.iter().filter(|own| channels.contains(&(own.joint, own.property))).map(track).collect(),
        layers: clip.layers.iter().map(layer).collect(),
        pins: clip.pins.iter().map(pin).collect(),
    };
    // Through text, so that each f32 keeps its short decimal form.
    animation["extras"]["sinew"]["stack"] =
        serde_json::to_string(&stack).and_then(|text| serde_json::from_str(&text)).map_err(Error::new)?;
    Ok(())
}

/// `flat` taken apart again. It fails if another tool has changed the animation since.
pub(super) fn read(raw: &Value, flat: &Clip, skeleton: &Skeleton) -> Result<Clip> {
    let Stack { base, layers, pins } = Stack::deserialize(raw).map_err(Error::new)?;
    let by_node: HashMap<_, _> = skeleton.nodes().filter_map(|id| Some((skeleton[id].origin?, id))).collect();
    let joint = |(node, name): &Named| {
        by_node.get(node).copied().filter(|&id| skeleton[id].name == *name).map_or_else(|| skeleton.find(name), Ok)
    };
    let joints = |named: &[Named]| named.iter().map(joint).collect::<Result<Vec<_>>>();
    let track = |saved: SavedTrack| {
        let property = super::property(&saved.path).filter(|&property| Layer::can_key(property));
        let easing = EASINGS.iter().find(|known| known.1 == saved.interpolation);
        let (property, easing) = property.zip(easing).ok_or_else(|| Error::new("a track is of an unknown kind"))?;
        ensure!(saved.times.last() <= Some(&(flat.seconds() + TOLERANCE)), "a track outlasts the animation");
        Track::new(skeleton, (joint(&saved.joint)?, property), easing.0, saved.times, saved.values)
    };
    let tracks = |saved: Vec<SavedTrack>| saved.into_iter().map(track).collect::<Result<Vec<_>>>();
    let layer = |saved: SavedLayer| {
        let mix = Mix {
            is_additive: saved.additive,
            weight: saved.weight,
            falloff: saved.falloff,
            mask: joints(&saved.mask)?,
        };
        mix.validate(skeleton)?;
        Ok(Layer { keys: Clip { tracks: tracks(saved.tracks)?, ..Clip::new(saved.name) }, mix })
    };
    let pin = |saved: SavedPin| {
        let SavedPin { detached: is_detached, hinge, point, from, to, fade, position, velocity, rotation, .. } = saved;
        let (joint, bones) = (joint(&saved.joint)?, joints(&saved.bones)?);
        let pin = Pin { joint, bones, is_detached, hinge, point, from, to, fade, position, velocity, rotation };
        pin.validate(skeleton).map(|()| pin)
    };
    let (layers, pins) =
        (layers.into_iter().map(layer).collect::<Result<_>>()?, pins.into_iter().map(pin).collect::<Result<_>>()?);
    let mut clip = Clip { layers, pins, ..flat.clone() };
    let channels = clip.layered_channels();
    let is_moved = |track: &Track| channels.contains(&(track.joint, track.property));
    clip.tracks.retain(|track| !is_moved(track));
    clip.tracks.extend(tracks(base)?);

    let times = crate::clip::times_of(flat.tracks.iter().filter(|track| is_moved(track)));
    let agrees = |&time: &f32| {
        let [ours, theirs] = [&clip, flat].map(|clip| clip.pose_at(skeleton, time));
        touched(skeleton, [&ours, &theirs]).all(|(joint, _)| {
            let (ours, theirs) = (ours[joint], theirs[joint]);
            ours.rotation.angle_between(theirs.rotation) < TOLERANCE
                && ours.translation.distance(theirs.translation) <= TOLERANCE * theirs.translation.length()
        })
    };
    let is_whole =
        channels.iter().all(|&channel| flat.tracks.iter().any(|track| (track.joint, track.property) == channel));
    ensure!(
        is_whole && times.iter().step_by(times.len() / PROBES + 1).all(agrees),
        "another tool has changed the animation since"
    );
    Ok(clip)
}
