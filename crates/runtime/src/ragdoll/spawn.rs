//! How a figure enters a world.

use glam::Vec3;

use crate::error::{Result, ensure, ensure_within};
use crate::math::Placement;
use crate::skeleton::{Pose, Skeleton};

/// In m/s and degrees a second.
pub(crate) const MAX_SPEED: f32 = 1000.0;
const MAX_SPIN: f32 = 3600.0;

/// The pose, the placement and the motion that a figure starts with.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Spawn<'a> {
    /// In model space.
    pub pose: &'a Pose,
    /// Where that is in the world.
    pub placement: Placement,
    /// The pose so many seconds before. Each body carries on as it moved from there.
    pub previous: Option<(&'a Pose, f32)>,
    /// Added to every body, in m/s in the world.
    pub velocity: Vec3,
    /// Added about the centre of mass, in degrees a second about each of the world's axes.
    pub spin: Vec3,
    /// Chooses a small loss of balance, without which a limp figure may stand on straight legs.
    pub seed: Option<u64>,
    /// How much of that loss there is, from 0 to 1.
    #[doc(hidden)]
    pub limpness: f32,
}

impl<'a> Spawn<'a> {
    /// At rest, at the world's origin.
    pub fn new(pose: &'a Pose) -> Self {
        let (placement, velocity, spin) = Default::default();
        Self { pose, placement, previous: None, velocity, spin, seed: None, limpness: 1.0 }
    }

    /// With a [`placement`](Self::placement).
    #[must_use]
    pub fn at(self, placement: Placement) -> Self {
        Self { placement, ..self }
    }

    /// With a [`previous`](Self::previous) pose.
    #[must_use]
    pub fn after(self, previous: &'a Pose, seconds: f32) -> Self {
        Self { previous: Some((previous, seconds)), ..self }
    }

    /// With a [`velocity`](Self::velocity).
    #[must_use]
    pub fn moving(self, velocity: Vec3) -> Self {
        Self { velocity, ..self }
    }

    /// With a [`seed`](Self::seed).
    #[must_use]
    pub fn toppling(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    pub(super) fn validate(&self, skeleton: &Skeleton) -> Result<()> {
        for pose in self.previous.map(|previous| previous.0).into_iter().chain([self.pose]) {
            ensure!(pose.locals.len() == skeleton.len(), "the pose is of another skeleton");
            ensure!(pose.is_finite(), "the pose is not finite");
        }
        ensure!(
            self.previous.is_none_or(|previous| previous.1.is_normal()),
            "the two poses need some time between them"
        );
        ensure_within("the push's speed in m/s", self.velocity.length(), 0.0, MAX_SPEED)?;
        ensure_within("the spin in degrees a second", self.spin.length(), 0.0, MAX_SPIN)?;
        self.placement.validate()
    }
}
