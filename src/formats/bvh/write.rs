//! A skeleton and one clip as a BVH, in the model's units. A BVH has no rest rotations, scales, meshes or morphs.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::Path;

use glam::{EulerRot, Quat, Vec3};

use super::{Kept, parse};
use crate::clip::Clip;
use crate::document::Document;
use crate::error::{Result, ensure, plain};
use crate::formats::{Encoded, file};
use crate::keys::ensure_room_for;
use crate::skeleton::{JointId, ModelPose, Skeleton};

const FPS: f32 = 30.0;
/// Deeper joints are not indented further.
const MAX_INDENT: usize = 40;
/// The most characters of a name, which leaves room for a number within what is read.
const MAX_NAME: usize = 240;

/// `chosen`, or else the first clip, or else the rest pose, to be saved at `path`.
pub(in crate::formats) fn encode<'a>(
    document: &'a Document,
    chosen: Option<usize>,
    path: Option<&Path>,
) -> Result<Encoded<'a>> {
    let (skeleton, at) = (document.skeleton(), chosen.unwrap_or(0));
    ensure!(skeleton.base().is_some(), "the model has no skeleton to write");
    let (clip, kept) =
        (document.clips().nth(at), document.source.as_ref().and_then(|kept| kept.downcast_ref::<Kept>()));
    if let Some(kept) =
        kept.filter(|kept| kept.path.as_ref().zip(path).is_some_and(|(own, path)| file::is_same(own, path)))
    {
        let is_own = |clip: &Clip| clip.origin.is_some_and(|origin| origin.file == kept.id);
        let is_lost = document.clips().enumerate().any(|(other, clip)| other != at && is_own(clip));
        ensure!(!is_lost, "a BVH holds one clip, so the motion that this one has would be lost; choose another name");
    }
    let notes = clip.filter(|_| chosen.is_none() && document.clips.len() > 1).map(|first| {
        format!("a BVH holds one clip, and this one gets \"{}\"; choose a clip to get another", first.name)
    });
    // An opened BVH gets its own offsets and axes back, unless its skeleton has been changed.
    let shape = |skeleton: &Skeleton| {
        skeleton.nodes().map(|n| (skeleton[n].parent, skeleton[n].is_plain, skeleton[n].rest)).collect::<Vec<_>>()
    };
    let kept = kept.filter(|kept| shape(&kept.opened) == shape(skeleton));
    let (zero, rotation) = kept.map_or((skeleton, Quat::IDENTITY), |kept| (&kept.zero, kept.upright.inverse()));

    // A clip that is keyed faster than `FPS` keeps its own rate.
    let seconds = clip.map_or(0.0, |clip| clip.seconds());
    let keys = clip.iter().flat_map(|clip| &clip.tracks).map(|track| track.times().len()).max().unwrap_or(1);
    let frames = (seconds * FPS).round().max(keys as f32 - 1.0);
    ensure_room_for(skeleton, frames)?;
    let step = if seconds > 0.0 { (seconds / frames.max(1.0)).max(1e-4) } else { FPS.recip() };
    let posed = |frame: usize| {
        let mut pose = clip.map_or_else(|| skeleton.rest().clone(), |clip| clip.pose_at(skeleton, frame as f32 * step));
        skeleton.place(&mut pose, Vec3::ZERO, rotation, Vec3::ZERO);
        skeleton.model_pose(&pose)
    };
    let models: Vec<_> = (0..=frames as usize).map(posed).collect();
    let bytes = text(zero, &names(skeleton), &models, step)?.into_bytes();
    Ok(Encoded {
        bytes,
        notes: notes.into_iter().collect(),
        check: Box::new(move |bytes| check(skeleton, &models, bytes)),
    })
}

/// Fails unless each frame of the text has every joint where `models` have it.
fn check(skeleton: &Skeleton, models: &[ModelPose], bytes: &[u8]) -> Result<()> {
    let parsed = parse::parse(&String::from_utf8_lossy(bytes), &mut Vec::new())?;
    let (saved, rows) = (Skeleton::new(parsed.joints)?, skeleton.outline());
    let saved_rows = &saved.outline()[usize::from(skeleton.roots().len() > 1)..];
    ensure!((saved_rows.len(), parsed.poses.len()) == (rows.len(), models.len()), "it lacks joints or frames");
    // Angles are written to a ten-thousandth of a degree, and their errors add up along a chain.
    let tolerance = 1e-3 + 1e-5 * rows.iter().map(|row| row.1).max().unwrap_or(0) as f32;
    for (model, pose) in models.iter().zip(&parsed.poses) {
        let reach = rows.iter().map(|row| model.position(row.0).length()).fold(1e-6, f32::max);
        let read = saved.model_pose(pose);
        for (&(joint, _), &(other, _)) in rows.iter().zip(saved_rows) {
            let is_near = model.position(joint).distance(read.position(other)) <= tolerance * reach;
            ensure!(is_near, "joint \"{}\" has moved", skeleton[joint].name);
        }
    }
    Ok(())
}

/// For each node, a name that is one word and no other joint's: importers keep one joint for each name.
fn names(skeleton: &Skeleton) -> Vec<String> {
    let word = |node: JointId| {
        let spelled = plain(&skeleton[node].name).replace(|c: char| c.is_whitespace() || matches!(c, '{' | '}'), "_");
        if spelled.is_empty() { "joint".to_owned() } else { spelled.chars().take(MAX_NAME).collect() }
    };
    let (mut names, mut taken): (Vec<String>, HashSet<_>) =
        (skeleton.nodes().map(word).collect(), skeleton.joints().map(word).collect());
    let mut seen = HashSet::<String>::from_iter((skeleton.roots().len() > 1).then(|| "Armature".to_owned()));
    for at in skeleton.joints().map(JointId::index) {
        if !seen.insert(names[at].clone()) {
            let mut numbered = (at..).map(|number| format!("{}_{number}", names[at]));
            names[at] = numbered.find(|name| taken.insert(name.clone())).unwrap_or_default();
        }
    }
    names
}

/// For each joint, the offsets of its End Sites: the plain nodes that mark them, or for a bare tip its bone's end.
fn end_sites(zero: &Skeleton) -> Vec<Vec<Vec3>> {
    let (mut ends, rest) = (vec![Vec::new(); zero.len()], zero.rest_model());
    for node in zero.nodes().filter(|&node| zero[node].is_plain && zero[node].name.to_lowercase().ends_with("end")) {
        if let Some(joint) = zero[node].parent.filter(|&parent| !zero[parent].is_plain) {
            ends[joint.index()].push(rest[joint].transform_vector3(zero[node].rest.translation));
        }
    }
    for joint in zero.joints().filter(|&joint| zero.children(joint).is_empty()) {
        let ends = &mut ends[joint.index()];
        ends.extend(ends.is_empty().then(|| zero.bone(joint)));
    }
    ends
}

/// `zero` is the skeleton whose rest pose has every channel at zero, and `step` the seconds between `models`.
fn text(zero: &Skeleton, names: &[String], models: &[ModelPose], step: f32) -> Result<String> {
    let local = |model, joint: JointId| {
        let above = zero.parent(joint).map(|parent| (zero.turn(model, parent).inverse(), model.position(parent)));
        let (back, origin) = above.unwrap_or((Quat::IDENTITY, Vec3::ZERO));
        (back * (model.position(joint) - origin), back * zero.turn(model, joint))
    };
    let (rows, near, ends) = (zero.outline(), 1e-5 * zero.bounds().size(), end_sites(zero));
    // From the parent's own space where it can be, so that an opened BVH's numbers come back exactly.
    let offset = |joint: JointId| match zero[joint].parent.filter(|&parent| !zero[parent].is_plain) {
        Some(parent) => zero.rest_model()[parent].transform_vector3(zero[joint].rest.translation),
        None => local(zero.rest_model(), joint).0,
    };
    let slides = |&(joint, depth): &(JointId, usize)| {
        depth == 0
            || models.iter().any(|model| {
                local(model, joint).0.distance(offset(joint)) > near + 1e-6 * model.position(joint).length()
            })
    };
    let slides: Vec<_> = rows.iter().map(slides).collect();

    // Most readers take only one root.
    let has_holder = zero.roots().len() > 1;
    let mut text = String::from("HIERARCHY\n");
    let tabs = |depth: usize| "\t".repeat((depth + usize::from(has_holder)).min(MAX_INDENT));
    if has_holder {
        text.push_str("ROOT Armature\n{\n\tOFFSET 0 0 0\n\tCHANNELS 3 Zrotation Xrotation Yrotation\n");
    }
    for (at, &(joint, depth)) in rows.iter().enumerate() {
        let (kind, indent) = (if depth == 0 && !has_holder { "ROOT" } else { "JOINT" }, tabs(depth));
        let (name, moves) = (&names[joint.index()], if slides[at] { "6 Xposition Yposition Zposition" } else { "3" });
        let _ = writeln!(text, "{indent}{kind} {name}\n{indent}{{\n{indent}\tOFFSET {}", numbers(offset(joint)));
        let _ = writeln!(text, "{indent}\tCHANNELS {moves} Zrotation Xrotation Yrotation");
        for &end in &ends[joint.index()] {
            let _ =
                writeln!(text, "{indent}\tEnd Site\n{indent}\t{{\n{indent}\t\tOFFSET {}\n{indent}\t}}", numbers(end));
        }
        for closed in (rows.get(at + 1).map_or(0, |next| next.1)..=depth).rev() {
            let _ = writeln!(text, "{}}}", tabs(closed));
        }
    }
    let _ =
        writeln!(text, "{}MOTION\nFrames: {}\nFrame Time: {step}", if has_holder { "}\n" } else { "" }, models.len());
    for model in models {
        let mut values = Vec::from_iter(has_holder.then(|| numbers(Vec3::ZERO)));
        for (&(joint, _), &slides) in rows.iter().zip(&slides) {
            let (position, rotation) = local(model, joint);
            ensure!(position.is_finite(), "\"{}\" is too far away to be finite", zero[joint].name);
            values.extend(slides.then(|| numbers(position)));
            // In double precision, or a joint near gimbal lock would be off by degrees.
            let angles = glam::DVec3::from(rotation.as_dquat().normalize().to_euler(EulerRot::ZXY));
            values.push(numbers(angles.map(|angle| (angle.to_degrees() * 1e4).round() / 1e4).as_vec3()));
        }
        let _ = writeln!(text, "{}", values.join(" "));
    }
    Ok(text)
}

fn numbers(vector: Vec3) -> String {
    format!("{} {} {}", vector.x + 0.0, vector.y + 0.0, vector.z + 0.0)
}
