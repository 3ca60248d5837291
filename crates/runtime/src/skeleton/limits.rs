//! How far a joint may turn.

use std::ops::{Index, IndexMut};

use crate::error::{Result, ensure};
use crate::math::{Angles, Axis};

/// The lowest and highest value of each angle, in degrees from rest.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Limits {
    /// About the frame's Y.
    pub horizontal: [f32; 2],
    /// About the frame's X.
    pub vertical: [f32; 2],
    /// About the bone.
    pub twist: [f32; 2],
}

/// At 180° of swing the three angles stop being unique.
const MAX_SWING_DEGREES: f32 = 179.0;

impl Limits {
    /// No limit on any angle.
    pub const FREE: Self = Self::new([-180.0, 180.0], [-180.0, 180.0], [-180.0, 180.0]);

    /// From three ranges.
    pub const fn new(horizontal: [f32; 2], vertical: [f32; 2], twist: [f32; 2]) -> Self {
        Self { horizontal, vertical, twist }
    }

    /// The nearest angles within the limits.
    pub fn clamp(&self, mut angles: Angles) -> Angles {
        for axis in Axis::ALL {
            angles[axis] = angles[axis].max(self[axis][0]).min(self[axis][1]);
        }
        let shrink = (MAX_SWING_DEGREES / angles.swing()).min(1.0);
        Angles::new(angles.horizontal * shrink, angles.vertical * shrink, angles.twist)
    }

    /// Degrees by which the worst angle is past its limit; zero within them.
    pub fn excess(&self, angles: Angles) -> f32 {
        Axis::ALL.iter().map(|&a| (self[a][0] - angles[a]).max(angles[a] - self[a][1])).fold(0.0, f32::max)
    }

    /// Refuses a range that is reversed, not a number or beyond a half turn.
    pub fn validate(&self) -> Result<()> {
        for axis in Axis::ALL {
            let [low, high] = self[axis];
            ensure!(
                -180.0 <= low && low <= high && high <= 180.0,
                "the {} limits [{low}, {high}] must be [lowest, highest], from -180 to 180 degrees",
                axis.name()
            );
        }
        Ok(())
    }
}

impl Index<Axis> for Limits {
    type Output = [f32; 2];
    fn index(&self, axis: Axis) -> &[f32; 2] {
        [&self.horizontal, &self.vertical, &self.twist][axis as usize]
    }
}

impl IndexMut<Axis> for Limits {
    fn index_mut(&mut self, axis: Axis) -> &mut [f32; 2] {
        match axis {
            Axis::Horizontal => &mut self.horizontal,
            Axis::Vertical => &mut self.vertical,
            Axis::Twist => &mut self.twist,
        }
    }
}
