//! Fitting a figure to its goals, and measuring the goals of a pose.

mod arms;
mod cloth;
mod legs;
mod measure;
mod trunk;

use std::sync::Arc;

use glam::{Affine3A, Vec3};

pub(super) use arms::aim_hand;
pub use measure::measure;
pub(super) use measure::{measure_arm, measure_leg};
pub use trunk::pelvis_placement;

use super::goals::{Goals, side_index};
use crate::body::{Clearance, Posture, Rig};
use crate::math::{Placement, Transform, safe_inverse};
use crate::skeleton::{JointId, Pose};
use trunk::Axis;

/// The share of a hand's roll that the forearm takes, for [`Posture::share_roll`].
const FOREARM_ROLL: f32 = 0.7;
const LIMIT_ROUNDING_DEG: f32 = 0.05;

#[derive(Debug, Clone)]
pub struct Poser {
    pub rig: Arc<Rig>,
    /// In the world.
    pub posture: Posture,
    axis: Axis,
}

impl Poser {
    pub fn new(rig: Arc<Rig>) -> Self {
        Self { posture: Posture::new(&rig), axis: Axis::new(&rig), rig }
    }

    /// Sets the posture from `goals`, whose `anchor` is in the world. `ground` gives the height of the ground under a point.
    pub fn pose(&mut self, goals: &Goals, anchor: Placement, ground: impl Fn(Vec3) -> f32) {
        let (rig, posture) = (&*self.rig, &mut self.posture);
        posture.reset();
        trunk::pose(rig, &self.axis, goals, anchor, posture);
        legs::lower_trunk_to_feet(rig, goals, anchor, posture);
        Clearance { rig, ground }.clear_trunk(posture);
        rig.legs
            .iter()
            .zip(&goals.legs)
            .enumerate()
            .for_each(|(at, (_, goal))| legs::pose(rig, at, goal, anchor, posture));
        for (at, arm) in rig.arms.iter().enumerate() {
            arms::pose(rig, at, &goals.arms[side_index(arm.side)], anchor, posture);
        }
        arms::join_hands(rig, goals, posture);
    }

    /// The last stage of every pose: its legs push its clothes aside, it is kept out of the ground, and its twist bones take their share.
    pub fn finish(&mut self, ground: impl Fn(Vec3) -> f32) {
        let (rig, posture) = (&*self.rig, &mut self.posture);
        rig.supple_roots.iter().filter(|_| rig.is_person()).for_each(|&root| cloth::push_aside(rig, root, posture));
        Clearance { rig, ground }.clear(posture);
        let arms = rig.arms.iter().map(|arm| (&arm.chain, FOREARM_ROLL));
        let legs = rig.legs.iter().filter(|_| !rig.twist_bones.is_empty()).map(|leg| (&leg.chain, 0.0));
        for (limb, share) in arms.chain(legs) {
            posture.share_roll(rig, limb, share);
            posture.solve_branch(rig, limb.bones[0]);
        }
    }

    /// Writes the posture in a model space that is at `placement`, within the user's limits.
    pub fn write(&self, placement: Placement, pose: &mut Pose) {
        self.posture.write(&self.rig, placement, pose);
        self.keep_limits(None, pose);
    }

    /// Brings `pose` within the limits that the user has set, but for those that a `given` pose is already past. Inferred limits
    /// are a guess for a limp body, and would cramp a move.
    pub(super) fn keep_limits(&self, given: Option<&Pose>, pose: &mut Pose) {
        let skeleton = &*self.rig.skeleton;
        for &joint in &self.rig.plan.order[1..] {
            if let Some(limits) = skeleton[joint].limits.filter(|_| !skeleton[joint].is_inferred) {
                let angles = skeleton.angles(pose, joint);
                let is_past = |given| limits.excess(skeleton.angles(given, joint)) > LIMIT_ROUNDING_DEG;
                if limits.excess(angles) > 0.0 && !given.is_some_and(is_past) {
                    let before = skeleton.model_transform(pose, Some(joint));
                    skeleton.set_angles(pose, joint, angles);
                    self.bring_along(joint, skeleton.model_transform(pose, Some(joint)) * safe_inverse(&before), pose);
                }
            }
        }
    }

    /// Applies `change`, in model space, to what `joint` carries but the file hangs elsewhere, such as a sword on the root.
    fn bring_along(&self, joint: JointId, change: Affine3A, pose: &mut Pose) {
        let (rig, skeleton) = (&*self.rig, &*self.rig.skeleton);
        for &node in rig.plan.order.iter().filter(|&&node| node != joint && rig.carries(joint, node)) {
            if !skeleton[node].parent.is_some_and(|parent| rig.carries(joint, parent)) {
                let above = skeleton.model_transform(pose, skeleton[node].parent);
                let moved = Transform::from_affine(safe_inverse(&above) * change * above * pose[node].to_affine());
                pose[node] = Transform { scale: pose[node].scale, ..moved };
            }
        }
    }
}
