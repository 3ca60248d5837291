//! Posing by hand.

use std::sync::Arc;

use glam::Vec3;

use super::reaching::hold_pins;
use super::state::State;
use super::text::Setting;
use crate::error::{Result, ensure};
use crate::math::{Angles, Axis};
use crate::rigging::Mirroring;
use crate::skeleton::{JointId, Limits, Overlay, Pose, Skeleton};

pub(super) fn set_shift(state: &mut State, shift: Vec3) -> Result<()> {
    ensure!(shift.is_finite(), "the position is not a finite number");
    state.edits.shift = shift;
    hold_pins(state, None);
    Ok(())
}

/// Slides a joint, with all that hangs from it, to a position in model space.
pub(super) fn place(state: &mut State, joint: JointId, position: Vec3) -> Result<()> {
    let (skeleton, mut pose) = (state.document.skeleton.clone(), state.keyed_pose());
    let model = skeleton.model_pose(&pose);
    if skeleton.parent(joint).is_none() {
        return set_shift(state, state.edits.shift + position - model.position(joint));
    }
    skeleton.move_to(&mut pose, &model, joint, position);
    state.edits.translations.insert(joint, pose[joint].translation);
    hold_pins(state, None);
    Ok(())
}

pub(super) fn set_angles(state: &mut State, joint: JointId, wanted: Angles) -> Result<Option<String>> {
    ensure!(Axis::ALL.iter().all(|&axis| wanted[axis].is_finite()), "an angle is not a finite number");
    let skeleton = &state.document.skeleton;
    if skeleton.base() == Some(joint) {
        let [h, v, t] = Axis::ALL.map(|axis| 180.0 - (180.0 - wanted[axis]).rem_euclid(360.0));
        state.edits.rotation = Angles::new(h, v, t);
        hold_pins(state, None);
        return Ok(None);
    }
    let (got, skeleton) = (skeleton.limits(joint).clamp(wanted), skeleton.clone());
    state.edits.angles.insert(joint, got);
    hold_pins(state, Some(joint));
    let stopped = Axis::ALL.into_iter().filter(|&axis| (got[axis] - wanted[axis]).abs() > 1e-3);
    let stopped: Vec<_> = stopped.map(|axis| format!("{} {:.0}°", axis.name(), got[axis] + 0.0)).collect();
    Ok((!stopped.is_empty())
        .then(|| format!("\"{}\" stops at its limit: {}", skeleton[joint].name, stopped.join(", "))))
}

pub(super) fn turn(state: &mut State, joint: JointId, axis: Axis, degrees: f32) -> Result<Option<String>> {
    let mut angles = state.angles(joint);
    angles[axis] += degrees;
    set_angles(state, joint, angles)
}

/// Back to the clip's pose if it was edited, and else to rest.
pub(super) fn reset_joint(state: &mut State, joint: JointId) {
    let (is_base, edits) = (state.document.skeleton.base() == Some(joint), &mut state.edits);
    let was_pasted = edits.locals.remove(&joint).is_some() | edits.translations.remove(&joint).is_some();
    if is_base {
        (edits.rotation, edits.shift) = Default::default();
    } else if edits.angles.remove(&joint).is_none() && !was_pasted && state.clock.clip.is_some() {
        edits.angles.insert(joint, Angles::default());
    }
}

pub(super) fn set_limits(state: &mut State, joint: JointId, limits: Limits) -> Result<()> {
    Arc::make_mut(&mut state.edit().skeleton).set_limits(joint, limits)?;
    state.edits.angles.entry(joint).and_modify(|angles| *angles = limits.clamp(*angles));
    Ok(())
}

pub(super) fn infer_limits(state: &mut State, only: Option<JointId>) {
    let skeleton = Arc::make_mut(&mut state.edit().skeleton);
    let joints: Vec<_> = skeleton.joints().filter(|&joint| only.is_none_or(|only| only == joint)).collect();
    joints.iter().for_each(|&joint| skeleton.set_inferred(joint, None, None));
    state.edits.angles.retain(|joint, _| !joints.contains(joint));
    state.derive();
}

/// Shows `pose`, whatever the clip and the limits.
fn set_pose(state: &mut State, mut pose: Pose) -> Result<()> {
    ensure!(pose.is_finite(), "the pose is not a finite number");
    let skeleton = &state.document.skeleton;
    // Rounding would give a joint that has not moved a track of its own.
    for node in skeleton.nodes() {
        let (rotation, rest) = (&mut pose[node].rotation, skeleton[node].rest.rotation);
        *rotation =
            if rotation.abs_diff_eq(rest, 1e-6) || rotation.abs_diff_eq(-rest, 1e-6) { rest } else { *rotation };
    }
    let locals = skeleton.nodes().map(|node| (node, pose[node])).collect();
    state.forget_pose();
    state.edits = Overlay { locals, morphs: Some(pose.morphs), ..Overlay::default() };
    Ok(())
}

pub(super) fn mirror_pose(state: &mut State) -> Result<()> {
    let plan = state.plan()?;
    set_pose(state, Mirroring::new(&state.document.skeleton, plan).pose(&state.keyed_pose()))
}

pub(super) fn paste_pose(state: &mut State, settings: Vec<(JointId, Setting)>) -> Result<()> {
    let skeleton = &state.document.skeleton;
    let mut pose = skeleton.rest().clone();
    for (node, setting) in settings {
        ensure!(node.index() < skeleton.len(), "there is no such joint");
        match setting {
            Setting::Angles(angles) => pose[node].rotation = skeleton.rotation_for(node, angles),
            Setting::Translation(translation) => pose[node].translation = translation,
            Setting::Scale(scale) => pose[node].scale = scale,
            Setting::Morphs(weights) => {
                let own = &mut pose.morphs[skeleton.morph_range(node)];
                ensure!(own.len() == weights.len(), "\"{}\" has {} morph targets", skeleton[node].name, own.len());
                own.copy_from_slice(&weights);
            }
        }
    }
    set_pose(state, pose)
}

/// All in which `pose` differs from rest.
pub(super) fn settings(skeleton: &Skeleton, pose: &Pose) -> Vec<(JointId, Setting)> {
    let of_node = |node| {
        let (now, rest, morphs) = (pose[node], skeleton[node].rest, &pose.morphs[skeleton.morph_range(node)]);
        [
            (now.rotation != rest.rotation).then(|| Setting::Angles(skeleton.angles(pose, node))),
            (now.translation != rest.translation).then_some(Setting::Translation(now.translation)),
            (now.scale != rest.scale).then_some(Setting::Scale(now.scale)),
            (morphs != skeleton[node].morphs).then(|| Setting::Morphs(morphs.to_vec())),
        ]
        .into_iter()
        .flatten()
        .map(move |setting| (node, setting))
    };
    skeleton.nodes().flat_map(of_node).collect()
}
