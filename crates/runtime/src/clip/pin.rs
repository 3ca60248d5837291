//! Holding a hand or a foot in place for a range of a clip.

use glam::{Affine3A, Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::{Channel, Property, SAME_TIME};
use crate::error::{Result, ensure};
use crate::ik::{MAX_FLEXION_RAD, TwoBones};
use crate::math::geometry::ramp;
use crate::math::{arc, is_in_range, rotation_of, safe_inverse};
use crate::skeleton::{JointId, Pose, Skeleton};

/// Positions are in model space.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Pin {
    /// The end of a limb, and its long bones from the top down. A limb with no hand or foot ends in its last bone.
    pub joint: JointId,
    pub bones: Vec<JointId>,
    /// Whether the file hangs the joint from elsewhere, as it does an IK target.
    pub is_detached: bool,
    /// The axis of the knee or the elbow, in the first bone's space.
    pub hinge: Vec3,
    /// The point that is held, in the joint's space.
    pub point: Vec3,
    /// In seconds. Before `from` and after `to` the pin lets go over `fade` seconds.
    pub from: f32,
    pub to: f32,
    pub fade: f32,
    /// Where the point is at the start, and its velocity, which is that of the ground under a walk on the spot.
    pub position: Vec3,
    pub velocity: Vec3,
    /// The joint's. With none the point is held only along the floor, and the foot rolls and lifts as the clip has it.
    pub rotation: Option<Quat>,
    /// The other points of a sole that take over from `point` as the foot rolls, in order of time.
    pub pivots: Vec<Pivot>,
}

/// From `time` on this point is held instead. Its `offset` from the pin's own position is in model space.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Pivot {
    pub time: f32,
    pub point: Vec3,
    pub offset: Vec3,
}

fn rotate(skeleton: &Skeleton, pose: &mut Pose, joint: JointId, by: Quat) {
    let axes = rotation_of(&skeleton.model_transform(pose, skeleton[joint].parent));
    pose[joint].rotation = (axes.conjugate() * by * axes * pose[joint].rotation).normalize();
}

impl Pin {
    pub fn validate(&self, skeleton: &Skeleton) -> Result<()> {
        let is_known = self.bones.iter().chain([&self.joint]).all(|joint| joint.index() < skeleton.len());
        ensure!(is_known && !self.bones.is_empty(), "a pin's joint is not in the skeleton");
        let vectors = [self.hinge, self.point, self.position, self.velocity, Vec3::new(self.from, self.to, self.fade)];
        let pivots = self.pivots.iter().flat_map(|pivot| [pivot.point, pivot.offset, Vec3::splat(pivot.time)]);
        let is_sound =
            vectors.into_iter().chain(pivots).all(is_in_range) && self.rotation.is_none_or(Quat::is_normalized);
        ensure!(is_sound && self.fade >= 0.0, "a pin has a number that is out of range");
        ensure!(self.from <= self.to, "a pin must start before it ends");
        Ok(())
    }

    pub fn channels(&self) -> impl Iterator<Item = Channel> {
        let turned = self.bones.iter().take(2).chain([&self.joint]).map(|&joint| (joint, Property::Rotation));
        turned.chain(self.is_detached.then_some((self.joint, Property::Translation)))
    }

    pub fn holds_at(&self, seconds: f32) -> bool {
        (self.from - SAME_TIME..=self.to + SAME_TIME).contains(&seconds)
    }

    pub fn position_at(&self, seconds: f32) -> Vec3 {
        self.position + self.velocity * (seconds - self.from)
    }

    /// What the bones carry to the goal: the ankle or the wrist, or with none the point itself.
    fn effector(&self, skeleton: &Skeleton, pose: &Pose) -> Vec3 {
        let (last, rest) = (self.bones[self.bones.len() - 1], skeleton.rest_model());
        let own = |joint: JointId| skeleton.model_transform(pose, Some(joint));
        match self.is_detached {
            true => (own(last) * safe_inverse(&rest[last])).transform_point3(rest.position(self.joint)),
            false => own(self.joint).transform_point3(if self.joint == last { self.point } else { Vec3::ZERO }),
        }
    }

    /// Bends the second bone until the limb is as long as `target` is far, and aims the first.
    fn reach(&self, skeleton: &Skeleton, pose: &mut Pose, target: Vec3) {
        let upper: Affine3A = skeleton.model_transform(pose, Some(self.bones[0]));
        let top = Vec3::from(upper.translation);
        if let Some(&lower) = self.bones.get(1) {
            let knee = Vec3::from(skeleton.model_transform(pose, Some(lower)).translation);
            let (shin, hinge) = (self.effector(skeleton, pose) - knee, rotation_of(&upper) * self.hinge);
            let bend =
                TwoBones::in_own_plane(knee - top, shin, hinge).bend(top.distance(target), 0.0..=MAX_FLEXION_RAD);
            rotate(skeleton, pose, lower, bend);
        }
        rotate(skeleton, pose, self.bones[0], arc(self.effector(skeleton, pose) - top, target - top));
    }

    pub(super) fn apply(&self, skeleton: &Skeleton, seconds: f32, pose: &mut Pose) {
        let outside = (self.from - seconds).max(seconds - self.to);
        let share = 1.0 - ramp(outside, SAME_TIME, 2.0 * SAME_TIME + self.fade);
        if share <= 0.0 {
            return;
        }
        let (end, before) = (skeleton.model_transform(pose, Some(self.joint)), self.effector(skeleton, pose));
        let pivot = self.pivots[..self.pivots.partition_point(|pivot| pivot.time <= seconds)].last();
        let (point, offset) = pivot.map_or((self.point, Vec3::ZERO), |pivot| (pivot.point, pivot.offset));
        let shift = (self.position_at(seconds) + offset - end.transform_point3(point)) * share;
        self.reach(skeleton, pose, before + if self.rotation.is_some() { shift } else { shift.with_y(0.0) });
        if !self.bones.contains(&self.joint) {
            let above = skeleton.model_transform(pose, skeleton[self.joint].parent);
            let wanted = self.rotation.map_or(rotation_of(&end), |held| rotation_of(&end).slerp(held, share));
            let moved = safe_inverse(&above).transform_vector3(self.effector(skeleton, pose) - before);
            pose[self.joint].rotation = (rotation_of(&above).conjugate() * wanted).normalize();
            pose[self.joint].translation += moved * f32::from(self.is_detached);
        }
    }
}
