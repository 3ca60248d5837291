//! A value that follows another with inertia.

use std::ops::{Add, Mul, Sub};

use super::STEP;

pub(crate) trait Linear: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<f32, Output = Self> {}

impl<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>> Linear for T {}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Spring<T> {
    pub value: T,
    pub velocity: T,
}

impl<T: Linear> Spring<T> {
    /// One implicit step toward `wanted`. `rate` is in rad/s, and a `damping` of 1 is critical.
    pub fn follow(&mut self, wanted: T, rate: f32, damping: f32) -> T {
        let pull = (wanted - self.value) * (rate * rate * STEP);
        self.velocity = (self.velocity + pull) * (1.0 + 2.0 * damping * rate * STEP + (rate * STEP).powi(2)).recip();
        self.value = self.value + self.velocity * STEP;
        self.value
    }
}
