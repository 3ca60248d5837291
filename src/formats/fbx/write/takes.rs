//! Clips as takes. FBX blends Euler angles between keys, so a turn gets more keys wherever that would leave its arc.

use std::collections::HashMap;

use glam::{EulerRot, Quat, Vec3};

use super::objects::{Objects, UNITS_PER_METRE, euler};
use super::tree::{Node, node, properties, property};
use crate::clip::{Clip, Interpolation, Property, Track, unit};
use crate::skeleton::{JointId, Skeleton};

const TICKS_PER_SECOND: f64 = 46_186_158_000.0;
/// A step takes this many seconds.
const STEP_SECONDS: f32 = 1e-3;
/// A spline is sampled so many times between two keys.
const SPLINE_SAMPLES: usize = 8;
/// A span is halved, so many times at most, while its middle is more than this many radians off the arc.
const MAX_HALVINGS: u32 = 6;
const MAX_STRAY_RADIANS: f32 = 1e-3;
/// The flag of a key with linear interpolation.
const LINEAR: i32 = 4;

fn ticks(seconds: f32) -> i64 {
    (f64::from(seconds) * TICKS_PER_SECOND).round() as i64
}

/// The times between which straight lines follow the track.
fn linear_times(track: &Track) -> Vec<f32> {
    let span = |pair: &[f32]| match track.interpolation {
        Interpolation::Linear => vec![pair[0]],
        Interpolation::Step => vec![pair[0], (pair[1] - STEP_SECONDS).max(pair[0].midpoint(pair[1]))],
        Interpolation::Cubic => {
            (0..SPLINE_SAMPLES).map(|at| pair[0] + (pair[1] - pair[0]) * at as f32 / SPLINE_SAMPLES as f32).collect()
        }
    };
    let mut times: Vec<_> = track.times.windows(2).flat_map(span).chain(track.times.last().copied()).collect();
    times.dedup();
    times
}

/// Of all the angles that give `rotation`, those nearest to `before`.
fn euler_near(rotation: Quat, before: Vec3) -> Vec3 {
    let own = euler(rotation);
    let [first, second] = [own, Vec3::new(own.x + 180.0, 180.0 - own.y, own.z + 180.0)]
        .map(|angles| angles + ((before - angles) / 360.0).round() * 360.0);
    if first.distance(before) <= second.distance(before) { first } else { second }
}

/// Each key's time, and its angles from rest.
fn euler_keys(track: &Track, rest: Quat) -> Vec<(f32, Vec3)> {
    let turn = |time: f32| {
        let mut parts = [0.0; 4];
        track.sample(time, &mut parts);
        rest.inverse() * unit(&parts)
    };
    let mut waiting: Vec<_> = linear_times(track).into_iter().rev().map(|time| (time, 0)).collect();
    let mut keys: Vec<(f32, Vec3)> = Vec::new();
    while let Some((time, halvings)) = waiting.pop() {
        let (before, angles) =
            keys.last().map_or((None, euler(turn(time))), |&key| (Some(key), euler_near(turn(time), key.1)));
        let strays = |&(from, start): &(f32, Vec3)| {
            [0.25, 0.5].into_iter().any(|share| {
                let between = start.lerp(angles, share).map(f32::to_radians);
                let apart = Quat::from_euler(EulerRot::ZYX, between.z, between.y, between.x).inverse()
                    * turn(from + (time - from) * share);
                2.0 * apart.xyz().length() > MAX_STRAY_RADIANS
            })
        };
        match before.filter(|_| halvings < MAX_HALVINGS && track.interpolation != Interpolation::Step).filter(strays) {
            Some((from, _)) => waiting.extend([(time, halvings + 1), (from.midpoint(time), halvings + 1)]),
            None => keys.push((time, angles)),
        }
    }
    keys
}

/// Adds the curves of one property of `target`: a name and a value at each time for each.
fn add_curves(
    out: &mut Objects,
    layer: i64,
    (target, name): (i64, &str),
    times: &[f32],
    curves: Vec<(&str, Vec<f32>)>,
) {
    let rows = curves.iter().map(|(part, values)| property(part, "Number", "A", &[&f64::from(values[0])]));
    let label = [("Lcl Translation", "T"), ("Lcl Rotation", "R"), ("Lcl Scaling", "S")]
        .iter()
        .find(|own| own.0 == name)
        .map_or(name, |own| own.1);
    let holder = out.add("AnimationCurveNode", [label, "AnimCurveNode", ""], [properties(rows)]);
    out.connect(holder, layer);
    out.connect_to_property(holder, target, name);
    let times: Vec<_> = times.iter().copied().map(ticks).collect();
    for (part, values) in curves {
        let rows = [
            node("Default", &[&f64::from(values[0])]),
            node("KeyVer", &[&4008]),
            node("KeyTime", &[&times]),
            node("KeyValueFloat", &[&values]),
            node("KeyAttrFlags", &[&vec![LINEAR]]),
            node("KeyAttrDataFloat", &[&vec![0.0f32; 4]]),
            node("KeyAttrRefCount", &[&vec![times.len() as i32]]),
        ];
        let curve = out.add("AnimationCurve", ["", "AnimCurve", ""], rows);
        out.connect_to_property(curve, holder, part);
    }
}

/// `bones` has each joint's model, and `shapes` the channels of each node's morphs. Returns its entry in the list of takes.
pub(super) fn write(
    out: &mut Objects,
    skeleton: &Skeleton,
    clip: &Clip,
    bones: &[i64],
    shapes: &HashMap<JointId, Vec<i64>>,
) -> Node {
    let (name, end) = (clip.name.as_str(), ticks(clip.seconds()));
    let span = [("LocalStart", 0), ("LocalStop", end), ("ReferenceStart", 0), ("ReferenceStop", end)]
        .map(|(name, time)| property(name, "KTime", "", &[&time]));
    let stack = out.add("AnimationStack", [name, "AnimStack", ""], [properties(span)]);
    let layer = out.add("AnimationLayer", ["Layer", "AnimLayer", ""], []);
    out.connect(layer, stack);
    for track in &clip.tracks {
        let sampled = |time: f32| {
            let mut value = vec![0.0; track.width()];
            track.sample(time, &mut value);
            value
        };
        let vectors = |factor: f32| {
            linear_times(track).into_iter().map(|time| (time, Vec3::from_slice(&sampled(time)) * factor)).collect()
        };
        let (name, keys): (_, Vec<_>) = match track.property {
            Property::Translation => ("Lcl Translation", vectors(UNITS_PER_METRE)),
            Property::Rotation => ("Lcl Rotation", euler_keys(track, skeleton[track.joint].rest.rotation)),
            Property::Scale => ("Lcl Scaling", vectors(1.0)),
            Property::Morphs => {
                let times = linear_times(track);
                let keys: Vec<_> = times.iter().copied().map(sampled).collect();
                for (at, &channel) in shapes.get(&track.joint).into_iter().flatten().enumerate().take(track.width()) {
                    add_curves(
                        out,
                        layer,
                        (channel, "DeformPercent"),
                        &times,
                        vec![("d|DeformPercent", keys.iter().map(|key| 100.0 * key[at]).collect())],
                    );
                }
                continue;
            }
        };
        let curves = ["d|X", "d|Y", "d|Z"]
            .into_iter()
            .enumerate()
            .map(|(axis, part)| (part, keys.iter().map(|key| key.1[axis]).collect()));
        add_curves(
            out,
            layer,
            (bones[track.joint.index()], name),
            &keys.iter().map(|key| key.0).collect::<Vec<_>>(),
            curves.collect(),
        );
    }
    node("Take", &[&name]).with([
        node("FileName", &[&""]),
        node("LocalTime", &[&0i64, &end]),
        node("ReferenceTime", &[&0i64, &end]),
    ])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_somersault_through_gimbal_lock_never_flips_between_keys() {
        let turn = |time: f32| Quat::from_axis_angle(Vec3::new(0.05, 1.0, 0.02).normalize(), 4.0 * time);
        let times: Vec<_> = (0..8).map(|key| key as f32 / 2.0).collect();
        let values = times.iter().flat_map(|&time| turn(time).to_array()).collect();
        let keys = euler_keys(
            &Track::unchecked((JointId::new(0), Property::Rotation), Interpolation::Linear, times, values),
            Quat::IDENTITY,
        );
        for pair in keys.windows(2) {
            let between = pair[0].1.midpoint(pair[1].1).map(f32::to_radians);
            let played = Quat::from_euler(EulerRot::ZYX, between.z, between.y, between.x);
            assert!(played.angle_between(turn(pair[0].0.midpoint(pair[1].0))) < 0.01, "{pair:?}");
        }
    }
}
