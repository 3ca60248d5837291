//! Values that follow others, a step at a time.

use std::ops::{Add, Mul, Sub};

use super::STEP;

pub trait Linear: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<f32, Output = Self> {}

impl<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>> Linear for T {}

/// `value`, having gone toward `wanted` for one step at `rate` shares a second.
pub fn eased<T: Linear>(value: T, wanted: T, rate: f32) -> T {
    value + (wanted - value) * (rate * STEP).min(1.0)
}

/// How a spring swings.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Response {
    /// Its natural frequency in rad/s, on a body of a person's size.
    pub rate: f32,
    /// 1 is critical.
    pub damping: f32,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Spring<T> {
    pub value: T,
    pub velocity: T,
}

impl<T: Linear> Spring<T> {
    /// One implicit step toward `wanted`, on a body of this [quickness](crate::body::Rig::quickness).
    pub fn follow(&mut self, wanted: T, response: Response, quickness: f32) -> T {
        self.follow_for(STEP, wanted, response, quickness)
    }

    /// The same for a step of so many seconds.
    pub fn follow_for(&mut self, seconds: f32, wanted: T, response: Response, quickness: f32) -> T {
        let rate = response.rate * quickness;
        let pull = (wanted - self.value) * (rate * rate * seconds);
        let resistance = 1.0 + 2.0 * response.damping * rate * seconds + (rate * seconds).powi(2);
        self.velocity = (self.velocity + pull) * resistance.recip();
        self.value = self.value + self.velocity * seconds;
        self.value
    }
}
