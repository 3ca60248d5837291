//! Posing by hand.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{EulerRot, Quat, Vec3};

use super::{Editor, Setting};
use crate::error::{Result, ensure};
use crate::math::{Angles, Axis, Transform};
use crate::skeleton::{JointId, Limits, Pose, Skeleton};

/// What the user has changed and not yet keyed. It lies over whatever clip is playing.
#[derive(Debug, Clone, PartialEq, Default)]
pub(super) struct Edits {
    /// In place of the clip's, and under `angles`.
    pub locals: BTreeMap<JointId, Transform>,
    morphs: Option<Vec<f32>>,
    pub angles: BTreeMap<JointId, Angles>,
    /// Of the whole figure about its base: about Y, then X, then Z.
    turn: Angles,
    pub shift: Vec3,
}

impl Edits {
    pub fn apply_to_joints(&self, skeleton: &Skeleton, pose: &mut Pose) {
        self.locals.iter().for_each(|(&joint, &local)| pose[joint] = local);
        self.morphs.iter().for_each(|morphs| pose.morphs.clone_from(morphs));
        for (&joint, &angles) in &self.angles {
            pose[joint].rotation = skeleton.rotation_for(joint, angles);
        }
    }

    pub fn place(&self, skeleton: &Skeleton, pose: &mut Pose) {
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
            self.state.hold_pins(None);
            return Ok(None);
        }
        let (got, skeleton) = (skeleton.limits(joint).clamp(wanted), skeleton.clone());
        self.state.edits.angles.insert(joint, got);
        self.state.hold_pins(Some(joint));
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
        let was_pasted = edits.locals.remove(&joint).is_some();
        if is_base {
            (edits.turn, edits.shift) = Default::default();
        } else if edits.angles.remove(&joint).is_none() && !was_pasted && self.state.clock.clip.is_some() {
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

    /// Shows `pose`, whatever the clip and the limits.
    fn set_pose(&mut self, mut pose: Pose) -> Result<()> {
        ensure!(pose.is_finite(), "the pose is not a finite number");
        let skeleton = &self.state.document.skeleton;
        // Rounding would give a joint that has not moved a track of its own.
        for node in skeleton.nodes() {
            let (rotation, rest) = (&mut pose[node].rotation, skeleton[node].rest.rotation);
            *rotation =
                if rotation.abs_diff_eq(rest, 1e-6) || rotation.abs_diff_eq(-rest, 1e-6) { rest } else { *rotation };
        }
        let locals = skeleton.nodes().map(|node| (node, pose[node])).collect();
        self.state.forget_pose();
        self.state.edits = Edits { locals, morphs: Some(pose.morphs), ..Edits::default() };
        Ok(())
    }

    pub(super) fn mirror_pose(&mut self) -> Result<()> {
        let document = &self.state.document;
        self.set_pose(document.skeleton.mirrored(&self.keyed_pose(), &document.mirror(self.state.bounds)))
    }

    pub(super) fn paste_pose(&mut self, settings: Vec<(JointId, Setting)>) -> Result<()> {
        let skeleton = &self.state.document.skeleton;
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
        self.set_pose(pose)
    }
}
