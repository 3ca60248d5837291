//! Smoothing a value that has one sample a frame. In a loop the last frame is the first again.

use std::ops::{Add, Mul};

#[derive(Debug, Clone, Copy)]
pub struct Frames {
    pub count: usize,
    pub fps: f32,
    pub is_loop: bool,
}

impl Frames {
    /// The frame `by` after `frame`: round a loop, or held at an end.
    pub fn after(&self, frame: usize, by: isize) -> usize {
        match self.is_loop && self.count > 1 {
            true => (frame as isize + by).rem_euclid(self.count as isize - 1) as usize,
            false => frame.saturating_add_signed(by).min(self.count - 1),
        }
    }

    fn radius(&self, seconds: f32) -> isize {
        (seconds * self.fps).round() as isize
    }

    /// Averaged over `seconds` on either side, with a bell's weights.
    pub fn smoothed<T: Copy + Default + Add<Output = T> + Mul<f32, Output = T>>(
        &self,
        values: &[T],
        seconds: f32,
    ) -> Vec<T> {
        let radius = self.radius(seconds);
        let weight = |by: isize| {
            (1.0 + (std::f32::consts::PI * by as f32 / (radius + 1) as f32).cos()) / (2 * radius + 2) as f32
        };
        let around =
            |frame| (-radius..=radius).fold(T::default(), |sum, by| sum + values[self.after(frame, by)] * weight(by));
        (0..self.count).map(around).collect()
    }

    /// A smooth curve that is nowhere below `values`.
    pub fn envelope(&self, values: &[f32], seconds: f32) -> Vec<f32> {
        let radius = self.radius(seconds);
        let highest = |frame| (-radius..=radius).map(|by| values[self.after(frame, by)]).fold(f32::MIN, f32::max);
        self.smoothed(&(0..self.count).map(highest).collect::<Vec<_>>(), seconds)
    }

    /// The curve nearest 0 that changes by `steps[i].0` from frame i to the next, as nearly as the weight `steps[i].1`
    /// says. It is least squares, and the system is tridiagonal.
    pub fn integrated(&self, steps: &[(f32, f32)]) -> Vec<f32> {
        // A loop is solved as the middle one of three rounds.
        let (rounds, length) = (if self.is_loop { 3 } else { 1 }, self.count - 1);
        let step = |at: usize| {
            if at < rounds * length {
                (f64::from(steps[at % length].0), f64::from(steps[at % length].1))
            } else {
                (0.0, 0.0)
            }
        };
        let (mut rows, mut before) = (Vec::<(f64, f64)>::new(), (0.0, 0.0));
        for at in 0..=rounds * length {
            let ((change, weight), (upper, value)) = (step(at), rows.last().copied().unwrap_or_default());
            let pivot = 1.0 + before.1 + weight - before.1 * upper;
            rows.push((weight / pivot, (before.1 * (before.0 + value) - weight * change) / pivot));
            before = (change, weight);
        }
        for at in (0..rows.len() - 1).rev() {
            rows[at].1 += rows[at].0 * rows[at + 1].1;
        }
        (0..self.count).map(|frame| rows[rounds / 2 * length + self.after(frame, 0)].1 as f32).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_firm_step_is_kept_and_the_curve_is_centred_on_zero() {
        let curve = Frames { count: 3, fps: 30.0, is_loop: false }.integrated(&[(1.0, 1e6), (1.0, 1e6)]);
        assert!(curve.iter().zip([-1.0, 0.0, 1.0]).all(|(got, wanted)| (got - wanted).abs() < 1e-4), "{curve:?}");
    }
}
