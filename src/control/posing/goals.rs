//! A pose in a few values that any body can take. Positions are in the world, and rotations take figure space there.

use glam::{FloatExt, Quat, Vec3};

use super::proportions::Proportions;

/// A positive roll leans to the right.
pub(crate) fn rotation(yaw: f32, pitch: f32, roll: f32) -> Quat {
    Quat::from_euler(glam::EulerRot::YXZ, yaw, pitch, roll)
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct LegGoal {
    pub ankle: Vec3,
    pub foot: Quat,
    /// How far the toes bend up.
    pub toe: f32,
    /// From 0 to 1: how far the foot leaves its own rotation and hangs from the shin, and its pitch against that.
    pub slack: f32,
    pub droop: f32,
    /// Turns the knee's axis.
    pub knee: Quat,
    /// More flexion of a hock, or of a foreleg's wrist.
    pub curl: f32,
    /// The sole stays above this height.
    pub floor: f32,
}

/// An arm against the chest, alike for either side. All are 0 when a person's hangs, or an animal's is as modelled.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct ArmAngles {
    /// Forward.
    pub flexion: f32,
    /// Out to the side, beyond what clears the body.
    pub abduction: f32,
    /// About the upper arm; positive turns the forearm inward.
    pub twist: f32,
    pub elbow: f32,
    /// From 0 for a flat hand to 1 for a fist.
    pub grip: f32,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct ArmGoal {
    pub angles: ArmAngles,
    /// From 0 to 1: how far the wrist leaves where the angles have it, for `wrist`.
    pub reach: f32,
    pub wrist: Vec3,
    /// The same for the hand's rotation, from palm down with the fingers along +Z.
    pub press: f32,
    pub palm: Quat,
}

#[derive(Debug, Default)]
pub(crate) struct Goals {
    /// Where the pelvis is.
    pub hips: Vec3,
    pub pelvis: Quat,
    pub chest: Quat,
    pub neck: Quat,
    pub head: Quat,
    pub legs: Vec<LegGoal>,
    pub arms: Vec<ArmGoal>,
    /// At its base, its middle and its tip: a rotation vector against the pelvis.
    pub tail: [Vec3; 3],
    /// From 0 for wings as modelled to 1 for folded ones, and the angle by which they are raised at the root and the tip.
    pub fold: f32,
    pub flap: [f32; 2],
    /// Of a wave that runs down a legless body: its amplitude, its phase, and a steady bend from head to tail.
    pub wave: Vec3,
    /// A tail stays above this height.
    pub floor: f32,
}

impl Clone for Goals {
    fn clone(&self) -> Self {
        Self { legs: self.legs.clone(), arms: self.arms.clone(), ..*self }
    }

    fn clone_from(&mut self, other: &Self) {
        *self = Self { legs: std::mem::take(&mut self.legs), arms: std::mem::take(&mut self.arms), ..*other };
        self.legs.clone_from(&other.legs);
        self.arms.clone_from(&other.arms);
    }
}

impl ArmAngles {
    pub const fn new(flexion: f32, abduction: f32, twist: f32, elbow: f32, grip: f32) -> Self {
        Self { flexion, abduction, twist, elbow, grip }
    }
    pub fn lerp(self, other: Self, share: f32) -> Self {
        let mix = |value: fn(&Self) -> f32| value(&self).lerp(value(&other), share);
        Self {
            flexion: mix(|own| own.flexion),
            abduction: mix(|own| own.abduction),
            twist: mix(|own| own.twist),
            elbow: mix(|own| own.elbow),
            grip: mix(|own| own.grip),
        }
    }
}

impl Goals {
    pub fn new(figure: &Proportions) -> Self {
        Self {
            legs: vec![LegGoal::default(); figure.legs.len()],
            arms: vec![ArmGoal::default(); figure.arms.len()],
            ..Self::default()
        }
    }
}
