//! What a controller asks of a figure.

use glam::Vec3;

use super::asset::RagdollAsset;
use crate::math::Placement;
use crate::skeleton::{JointId, JointMask, Pose};
use crate::verlet::Group;

/// A muscle at full strength brings its own limb round at this rate, in rad/s.
pub(super) const MUSCLE_RATE: f32 = 32.0;
/// A rod's radius of gyration over its length.
const ROD_GYRATION: f32 = 0.29;

/// A target pose, strengths and holds. It stays as it is from step to step, and starts limp.
///
/// A target or a mask of another skeleton, or one that is not finite, is ignored.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Drive {
    /// The pose to reach by the end of the next step.
    pub target: Pose,
    /// Where the model space of that pose, and of the one that is read back, is in the world.
    pub placement: Placement,
    /// Of each joint's muscle, from 0 (limp) to 1 (stiff).
    pub strengths: JointMask,
    /// Whether each body whose joint has a strength of 1 goes exactly where the target has it, whatever it meets.
    pub is_kinematic: bool,
    /// Helping forces.
    pub holds: Vec<Hold>,
    /// More of them: each on the middle of the body that carries a joint, in the figure's weights on Earth.
    pub forces: Vec<(JointId, Vec3)>,
    /// The share of its own weight that each body with any strength is spared.
    pub gravity_compensation: f32,
    /// How sluggish the joints are; 1 is flesh.
    pub damping: f32,
    /// Whether limits that are only Sinew's guess make room for the target.
    pub relaxes_limits: bool,
}

/// A spring that pulls one part of a figure toward where the target has it.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Hold {
    /// What carries the held point.
    pub joint: JointId,
    /// In model space at rest.
    pub point: Vec3,
    /// Where to pull it instead, in the world.
    pub position: Option<Vec3>,
    /// How quickly it brings its load there, in rad/s.
    pub rate: f32,
    /// That load, as a share of the figure's mass.
    pub load: f32,
    /// It holds the part's rotation too, as if the load were this many figure lengths from the axis.
    pub lever: f32,
    /// In the figure's weights on Earth.
    pub max_force: f32,
    /// The same, times its length.
    pub max_torque: f32,
}

impl Hold {
    /// One that bears the whole figure, with no limit to its force, and lets the part turn.
    pub fn new(joint: JointId, point: Vec3, rate: f32) -> Self {
        Self {
            joint,
            point,
            position: None,
            rate,
            load: 1.0,
            lever: 0.0,
            max_force: f32::INFINITY,
            max_torque: f32::INFINITY,
        }
    }
}

impl Drive {
    pub(super) fn limp(asset: &RagdollAsset, target: Pose, placement: Placement) -> Self {
        Self {
            target,
            placement,
            strengths: JointMask::new(asset.skeleton(), 0.0),
            is_kinematic: false,
            holds: Vec::with_capacity(Group::USUAL_HOLDS),
            forces: Vec::with_capacity(2 * asset.bodies().len()),
            gravity_compensation: 0.0,
            damping: asset.tissue.damping,
            relaxes_limits: false,
        }
    }

    /// Takes away all strength and every helping force.
    pub fn go_limp(&mut self) {
        self.strengths.fill(0.0);
        self.holds.clear();
        self.forces.clear();
        (self.is_kinematic, self.gravity_compensation, self.relaxes_limits) = (false, 0.0, false);
    }

    /// Adds a hold that keeps the trunk where the target has it, as firmly as the trunk's own strength says.
    pub fn hold_trunk(&mut self, asset: &RagdollAsset) {
        let trunk = &asset.bodies()[asset.ragdoll.order[0]];
        let rate = MUSCLE_RATE * self.strengths.0.get(trunk.joint.index()).map_or(0.0, |strength| strength.powi(2));
        self.holds
            .extend((rate > 0.0).then(|| Hold { lever: ROD_GYRATION, ..Hold::new(trunk.joint, trunk.centre, rate) }));
    }

    /// Whether it does anything, and can.
    pub(super) fn is_active(&self, asset: &RagdollAsset) -> bool {
        let rest = asset.skeleton.rest();
        (self.strengths.0.iter().any(|&strength| strength > 0.0) || !self.holds.is_empty())
            && [self.target.locals.len(), self.strengths.0.len()] == [rest.locals.len(); 2]
            && self.target.is_finite()
            && self.placement.is_sound()
    }
}
