//! How far a posture's skin is under the ground, and the turn that brings a branch of it out.

use glam::{Quat, Vec3};

use super::posture::Posture;
use super::rig::Rig;
use crate::settings::BodyPart;
use crate::skeleton::JointId;

/// Flesh gives by this share of the figure's height.
const GIVE: f32 = 0.004;
/// Another point may be lowest after a turn, so it is found in this many passes.
const PASSES: usize = 3;

impl Rig {
    /// Whether a segment is of the body's core: the trunk, or the root of the tail.
    pub fn is_core(&self, part: BodyPart, joint: JointId) -> bool {
        part == BodyPart::Trunk
            || (part == BodyPart::Tail && !self.plan.is_upright && self.plan.tail.first() == Some(&joint))
    }
}

impl Posture {
    /// The deepest skin of the segments that `is_chosen`: where it is, and how far under the ground. That is negative
    /// above it. `ground` gives the height under a point.
    pub fn deepest(
        &self,
        rig: &Rig,
        ground: impl Fn(Vec3) -> f32,
        is_chosen: impl Fn(BodyPart, JointId) -> bool,
    ) -> (Vec3, f32) {
        let chosen = rig.segments.iter().filter(|segment| is_chosen(segment.part, segment.joint));
        let lows = chosen.filter_map(|segment| self.lowest(rig, &segment.hull));
        let depths = lows.map(|(_, low)| (low, ground(low) - low.y - GIVE * rig.bounds.max.y));
        depths.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((Vec3::ZERO, f32::MIN))
    }

    /// Turns `top` by `share` of what it takes to bring all that it carries, a weapon or antlers, out of the ground.
    pub fn turn_clear(&mut self, rig: &Rig, ground: impl Fn(Vec3) -> f32, top: JointId, share: f32) {
        for _ in 0..PASSES {
            let (low, depth) =
                self.deepest(rig, &ground, |_, joint| rig.plan.ancestry(joint).any(|above| above == top));
            let (lever, length) = (low - self.position(top)).normalize_and_length();
            if depth <= 0.0 || lever.y >= 0.0 {
                return;
            }
            let angle = (lever.y + depth / length).min(0.0).asin() - lever.y.max(-1.0).asin();
            let axis = lever.cross(Vec3::Y).normalize_or(Vec3::X);
            self.rotate_branch(rig, top, Quat::from_axis_angle(axis, angle * share));
            self.solve(rig, self.pelvis(rig));
        }
    }
}
