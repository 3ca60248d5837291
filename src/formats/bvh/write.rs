//! A skeleton and one clip as a BVH, in the model's units with Y up.

use std::fmt::Write;

use glam::{EulerRot, Quat, Vec3};

use crate::document::Document;
use crate::error::{Result, ensure, plain};
use crate::skeleton::JointId;

const FPS: f32 = 30.0;
/// Deeper joints are not indented further.
const MAX_INDENT: usize = 40;

/// The first clip, or else the rest pose. A BVH has no rest rotations, scales, meshes or morphs.
pub(in crate::formats) fn write(document: &Document) -> Result<String> {
    let (skeleton, clip) = (document.skeleton(), document.clips().next());
    ensure!(skeleton.base().is_some(), "the model has no skeleton to write");
    // A clip that is keyed faster than that keeps its own rate.
    let seconds = clip.map_or(0.0, |clip| clip.seconds());
    let keys = clip.iter().flat_map(|clip| &clip.tracks).map(|track| track.times().len()).max().unwrap_or(1);
    let frames = (seconds * FPS).round().max(keys as f32 - 1.0);
    document.ensure_room_for(f64::from(frames))?;
    let step = if seconds > 0.0 { seconds / frames.max(1.0) } else { FPS.recip() };
    let posed =
        |frame: usize| clip.map_or_else(|| skeleton.rest().clone(), |clip| clip.pose_at(skeleton, frame as f32 * step));
    let models: Vec<_> = (0..=frames as usize).map(|frame| skeleton.model_pose(&posed(frame))).collect();

    let local = |model, joint: JointId| {
        let above =
            skeleton.parent(joint).map(|parent| (skeleton.turn(model, parent).inverse(), model.position(parent)));
        let (back, origin) = above.unwrap_or((Quat::IDENTITY, Vec3::ZERO));
        (back * (model.position(joint) - origin), back * skeleton.turn(model, joint))
    };
    let (rows, near) = (skeleton.outline(), 1e-5 * skeleton.bounds().size());
    let offset = |joint| local(skeleton.rest_model(), joint).0;
    let slides = |&(joint, depth): &(JointId, usize)| {
        depth == 0 || models.iter().any(|model| local(model, joint).0.distance(offset(joint)) > near)
    };
    let slides: Vec<_> = rows.iter().map(slides).collect();

    // Most readers take only one root.
    let has_holder = skeleton.roots().len() > 1;
    let mut text = String::from("HIERARCHY\n");
    let tabs = |depth: usize| "\t".repeat((depth + usize::from(has_holder)).min(MAX_INDENT));
    if has_holder {
        text.push_str("ROOT Armature\n{\n\tOFFSET 0 0 0\n\tCHANNELS 3 Zrotation Xrotation Yrotation\n");
    }
    for (at, &(joint, depth)) in rows.iter().enumerate() {
        let name = plain(&skeleton[joint].name).replace(|c: char| c.is_whitespace() || matches!(c, '{' | '}'), "_");
        let (kind, indent) = (if depth == 0 && !has_holder { "ROOT" } else { "JOINT" }, tabs(depth));
        let moves = if slides[at] { "6 Xposition Yposition Zposition" } else { "3" };
        let _ = writeln!(text, "{indent}{kind} {name}\n{indent}{{\n{indent}\tOFFSET {}", numbers(offset(joint)));
        let _ = writeln!(text, "{indent}\tCHANNELS {moves} Zrotation Xrotation Yrotation");
        if skeleton.children(joint).is_empty() {
            let _ = writeln!(
                text,
                "{indent}\tEnd Site\n{indent}\t{{\n{indent}\t\tOFFSET {}\n{indent}\t}}",
                numbers(skeleton.bone(joint))
            );
        }
        for closed in (rows.get(at + 1).map_or(0, |next| next.1)..=depth).rev() {
            let _ = writeln!(text, "{}}}", tabs(closed));
        }
    }
    let _ =
        writeln!(text, "{}MOTION\nFrames: {}\nFrame Time: {step}", if has_holder { "}\n" } else { "" }, models.len());
    for model in &models {
        let mut values = Vec::from_iter(has_holder.then(|| numbers(Vec3::ZERO)));
        for (&(joint, _), &slides) in rows.iter().zip(&slides) {
            let (place, turn) = local(model, joint);
            ensure!(place.is_finite(), "\"{}\" is too far away to be finite", skeleton[joint].name);
            values.extend(slides.then(|| numbers(place)));
            values.push(numbers(
                Vec3::from(turn.to_euler(EulerRot::ZXY)).map(|angle| (angle.to_degrees() * 1e4).round() / 1e4),
            ));
        }
        let _ = writeln!(text, "{}", values.join(" "));
    }
    Ok(text)
}

fn numbers(vector: Vec3) -> String {
    format!("{} {} {}", vector.x + 0.0, vector.y + 0.0, vector.z + 0.0)
}
