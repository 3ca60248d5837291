//! A clip's layers, pins and rotation splines, in its animation's `extras.sinew.stack`. The animation itself has their
//! result, as keys that every engine plays.

use std::collections::{HashMap, HashSet};

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::clip::{Clip, Interpolation, Layer, Mix, Pin, Pivot, Track};
use crate::error::{Error, Result, ensure};
use crate::keys::TrackSplines;
use crate::keys::touched;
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
    /// The clip's own tracks for what the layers and pins move, and its rotation splines.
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
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pivots: Vec<Pivot>,
}

/// Whether `extras.sinew` can be added to an animation without replacing another tool's extras.
pub(super) fn has_room(animation: &Value) -> bool {
    [&animation["extras"], &animation["extras"]["sinew"]].iter().all(|value| value.is_object() || value.is_null())
}

/// `flat` is `clip` as the animation has it, and `nodes` gives each joint's node.
pub(super) fn write(
    animation: &mut Value,
    [clip, flat]: [&Clip; 2],
    skeleton: &Skeleton,
    nodes: &[usize],
) -> Result<()> {
    let (layered, splines) = (clip.layered_channels(), flat.tracks.iter().filter(|track| track.is_rotation_spline()));
    let saved_splines: HashSet<_> = splines.map(|track| track.joint).collect();
    let is_replaced = |own: &&Track| {
        layered.contains(&(own.joint, own.property)) || own.is_rotation_spline() && !saved_splines.contains(&own.joint)
    };
    let base: Vec<_> = clip.tracks.iter().filter(is_replaced).collect();
    if !clip.is_layered() && base.is_empty() {
        let own = animation.pointer_mut("/extras/sinew").and_then(Value::as_object_mut);
        own.into_iter().for_each(|own| _ = own.shift_remove("stack"));
        return Ok(());
    }
    ensure!(
        has_room(animation),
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
    let pin = |pin: &Pin| {
        let Pin { is_detached: detached, hinge, point, from, to, fade, position, velocity, rotation, .. } = *pin;
        let (joint, bones, pivots) = (named(&pin.joint), pin.bones.iter().map(named).collect(), pin.pivots.clone());
        SavedPin { joint, bones, detached, hinge, point, from, to, fade, position, velocity, rotation, pivots }
    };
    let stack = Stack {
        base: base.into_iter().map(track).collect(),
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
        let pivots = saved.pivots;
        let pin = Pin { joint, bones, is_detached, hinge, point, from, to, fade, position, velocity, rotation, pivots };
        pin.validate(skeleton).map(|()| pin)
    };
    let (layers, pins) =
        (layers.into_iter().map(layer).collect::<Result<_>>()?, pins.into_iter().map(pin).collect::<Result<_>>()?);
    let mut clip = Clip { layers, pins, ..flat.clone() };
    let (base, mut channels) = (tracks(base)?, clip.layered_channels());
    channels.extend(base.iter().map(|track| (track.joint, track.property)));
    let is_moved = |track: &Track| channels.contains(&(track.joint, track.property));
    clip.tracks.retain(|track| !is_moved(track));
    clip.tracks.extend(base);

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
