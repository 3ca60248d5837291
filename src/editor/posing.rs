//! Turning joints by hand, and keying the result.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{EulerRot, Quat, Vec3};

use super::Editor;
use crate::clip::Clip;
use crate::error::{Result, ensure};
use crate::math::{Angles, Axis};
use crate::skeleton::{JointId, Limits, Pose, Skeleton};

/// What the user has changed and not yet keyed. It lies over whatever clip is playing.
#[derive(Debug, Clone, PartialEq, Default)]
pub(super) struct Edits {
    angles: BTreeMap<JointId, Angles>,
    /// Of the whole figure about its base: about Y, then X, then Z.
    turn: Angles,
    pub shift: Vec3,
}

impl Edits {
    pub fn apply(&self, skeleton: &Skeleton, pose: &mut Pose) {
        for (&joint, &angles) in &self.angles {
            pose[joint].rotation = skeleton.rotation_for(joint, angles);
        }
        if let Some(base) = skeleton.base().filter(|_| (self.turn, self.shift) != Default::default()) {
            let [y, x, z] = Axis::ALL.map(|axis| self.turn[axis].to_radians());
            skeleton.place(
                pose,
                skeleton.model_pose(pose).position(base),
                Quat::from_euler(EulerRot::YXZ, y, x, z),
                self.shift,
            );
        }
    }
}

impl Editor {
    /// As the user sees them. For the base joint, the turn of the whole figure.
    pub fn angles(&self, joint: JointId) -> Angles {
        let (skeleton, edits) = (&self.state.document.skeleton, &self.state.edits);
        match edits.angles.get(&joint) {
            _ if skeleton.base() == Some(joint) => edits.turn,
            Some(&angles) => angles,
            None => skeleton.angles(&self.keyed_pose(), joint),
        }
    }

    pub fn shift(&self) -> Vec3 {
        self.state.edits.shift
    }

    pub fn is_edited(&self, joint: JointId) -> bool {
        self.state.edits.angles.contains_key(&joint)
    }

    pub fn has_unkeyed_edits(&self) -> bool {
        self.state.edits != Edits::default()
    }

    pub(super) fn set_angles(&mut self, joint: JointId, wanted: Angles) -> Result<Option<String>> {
        ensure!(Axis::ALL.iter().all(|&axis| wanted[axis].is_finite()), "an angle is not a finite number");
        let skeleton = &self.state.document.skeleton;
        if skeleton.base() == Some(joint) {
            let [h, v, t] = Axis::ALL.map(|axis| 180.0 - (180.0 - wanted[axis]).rem_euclid(360.0));
            self.state.edits.turn = Angles::new(h, v, t);
            return Ok(None);
        }
        let got = skeleton.limits(joint).clamp(wanted);
        self.state.edits.angles.insert(joint, got);
        let stopped = Axis::ALL.into_iter().filter(|&axis| (got[axis] - wanted[axis]).abs() > 1e-3);
        let stopped: Vec<_> = stopped.map(|axis| format!("{} {:.0}°", axis.name(), got[axis] + 0.0)).collect();
        Ok((!stopped.is_empty())
            .then(|| format!("\"{}\" stops at its limit: {}", skeleton[joint].name, stopped.join(", "))))
    }

    pub(super) fn turn(&mut self, joint: JointId, axis: Axis, degrees: f32) -> Result<Option<String>> {
        let mut angles = self.angles(joint);
        angles[axis] += degrees;
        self.set_angles(joint, angles)
    }

    /// Back to the clip's pose if it was edited, and else to rest.
    pub(super) fn reset_joint(&mut self, joint: JointId) {
        let (is_base, edits) = (self.state.document.skeleton.base() == Some(joint), &mut self.state.edits);
        if is_base {
            (edits.turn, edits.shift) = Default::default();
        } else if edits.angles.remove(&joint).is_none() && self.state.clock.clip.is_some() {
            edits.angles.insert(joint, Angles::default());
        }
    }

    pub(super) fn set_limits(&mut self, joint: JointId, limits: Limits) -> Result<()> {
        Arc::make_mut(&mut self.edit().skeleton).set_limits(joint, limits)?;
        self.state.edits.angles.entry(joint).and_modify(|angles| *angles = limits.clamp(*angles));
        Ok(())
    }

    pub(super) fn infer_limits(&mut self, only: Option<JointId>) {
        let skeleton = Arc::make_mut(&mut self.edit().skeleton);
        let joints: Vec<_> = skeleton.joints().filter(|&joint| only.is_none_or(|only| only == joint)).collect();
        joints.iter().for_each(|&joint| skeleton.set_inferred(joint, None, None));
        self.state.edits.angles.retain(|joint, _| !joints.contains(joint));
        self.state.derive();
    }

    pub(super) fn play(&mut self, is_on: bool) -> Result<()> {
        if is_on && self.state.clock.clip.is_none() {
            ensure!(!self.state.document.clips.is_empty(), "there is no clip to play: press K to key a pose");
            self.state.clock.choose(Some(0));
        }
        if is_on && self.clip().is_some_and(|clip| self.state.clock.time >= clip.seconds()) {
            self.state.clock.time = 0.0;
        }
        self.state.clock.is_playing = is_on;
        Ok(())
    }

    /// Keys the pose that is shown, a ragdoll's too: in a new clip called `name`, or in the chosen one.
    pub(super) fn key(&mut self, name: Option<&str>) -> Result<String> {
        ensure!(self.state.document.skeleton.base().is_some(), "the model has no joints to key");
        let (pose, clock) = (self.poses().swap_remove(0), self.state.clock);
        let document = self.edit();
        match clock.clip.filter(|_| name.is_none()) {
            Some(clip) => Arc::make_mut(&mut document.clips[clip]).key_pose(&document.skeleton, clock.time, &pose),
            None => {
                let clip = Clip::from_poses(name.unwrap_or("clip"), &document.skeleton, &[pose], 1.0, document.clips());
                let clip = document.add_clip(clip)?;
                self.state.clock.choose(Some(clip));
            }
        }
        self.state.edits = Edits::default();
        Ok(format!("Keyed \"{}\" at {:.2} s", self.clip().map_or("", |clip| &clip.name), self.state.clock.time))
    }
}
