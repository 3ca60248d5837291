//! Commands that change the skeleton or the weights.

use std::sync::Arc;

use glam::Quat;

use super::posing::reset_joint;
use super::state::State;
use crate::document::markers::{self, Marker};
use crate::document::{Dab, Document, mirror_plane};
use crate::error::Result;
use crate::math::Mirror;
use crate::skeleton::JointId;

pub(super) fn move_marker(
    state: &mut State,
    marker: Marker,
    position: glam::Vec3,
    is_mirrored: bool,
) -> Result<Option<String>> {
    let plan = state.plan()?.clone();
    reshape(state, false, |document, _| {
        markers::move_marker(document, &plan, marker, position, is_mirrored).map(|()| None)
    })
}

/// Makes a change that moves or renumbers joints. It is given the plane of symmetry if it `is_mirrored`, and returns
/// the joint to select.
pub(super) fn reshape(
    state: &mut State,
    is_mirrored: bool,
    change: impl FnOnce(&mut Document, Option<&Mirror>) -> Result<Option<JointId>>,
) -> Result<Option<String>> {
    let (mirror, humanoid) =
        (is_mirrored.then(|| mirror_plane(&state.document, state.bounds)), state.document.humanoid.clone());
    state.selected = change(state.edit(), mirror.as_ref())?;
    let document = &state.document;
    state.are_weights_stale =
        document.has_automatic_weights && !document.parts.is_empty() && document.skeleton.base().is_some();
    state.forget_pose();
    state.derive();
    Ok(state.document.humanoid.loss_since(&humanoid))
}

pub(super) fn set_frame(state: &mut State, joint: JointId, frame: Option<Quat>) -> Result<()> {
    Arc::make_mut(&mut state.edit().skeleton).set_frame(joint, frame)?;
    reset_joint(state, joint);
    Ok(())
}

pub(super) fn paint(state: &mut State, dab: &Dab) -> Result<()> {
    let (pose, mirror) = (state.keyed_pose(), dab.is_mirrored.then(|| mirror_plane(&state.document, state.bounds)));
    state.edit().paint(dab, &pose, mirror.as_ref())?;
    state.are_weights_stale = false;
    Ok(())
}
