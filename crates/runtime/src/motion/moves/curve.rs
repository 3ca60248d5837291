//! One part's keys, and the way between them.

use crate::error::named_choices;
use crate::motion::goals::Row;

/// A key that is eased into or out of is met at this many times the mean speed of its span.
const SNAP: f32 = 2.4;
/// A cubic does not overshoot its keys while its slopes are within this many times a span's mean (Fritsch and Carlson 1980).
const MONOTONE_SLOPE: f32 = 3.0;

named_choices! {
    /// How a key is approached from the one before.
    Ease, "ease" {
        /// It flows through keys that go on the same way, and comes to rest at an extreme.
        Smooth = "smooth",
        /// It gathers speed all the way, as a blow or a fall does.
        In = "in",
        /// It sets off at once and slows down, as a flinch does.
        Out = "out",
        /// At a steady speed.
        Linear = "linear",
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Key {
    pub time: f32,
    pub value: Row,
    pub ease: Ease,
}

/// Cubic Hermite spans through keys in order of time. There is at least one key.
#[derive(Debug, Clone)]
pub struct Curve {
    keys: Vec<Key>,
    /// For each span, the slopes with which it starts and ends, per span.
    slopes: Vec<[Row; 2]>,
}

impl Curve {
    /// With a `period` the keys repeat. Otherwise the curve starts and ends at rest.
    pub fn new(mut keys: Vec<Key>, period: Option<f32>) -> Self {
        if let Some(period) = period.filter(|_| keys.len() > 1) {
            let shifted = |key: &Key, by: f32| Key { time: key.time + by, ..*key };
            let before = keys[keys.len() - 2..].iter().map(|key| shifted(key, -period));
            keys = before.chain(keys.iter().copied()).chain(keys[..2].iter().map(|key| shifted(key, period))).collect();
        }
        let seconds = |span: usize| keys[span + 1].time - keys[span].time;
        let rate = |span: usize, at: usize| (keys[span + 1].value[at] - keys[span].value[at]) / seconds(span);
        let smooth = |key: usize, at: usize| {
            if key == 0 || key + 1 == keys.len() || rate(key - 1, at) * rate(key, at) <= 0.0 {
                return 0.0;
            }
            let (before, after) = (rate(key - 1, at), rate(key, at));
            let mean = (before * seconds(key) + after * seconds(key - 1)) / (seconds(key - 1) + seconds(key));
            mean.abs().min(MONOTONE_SLOPE * before.abs().min(after.abs())).copysign(before)
        };
        let slopes = |span: usize| {
            let ends = |at: usize| match keys[span + 1].ease {
                Ease::Smooth => [smooth(span, at), smooth(span + 1, at)],
                Ease::In => [smooth(span, at) / 2.0, SNAP * rate(span, at)],
                Ease::Out => [SNAP * rate(span, at), smooth(span + 1, at) / 2.0],
                Ease::Linear => [rate(span, at); 2],
            };
            [0, 1].map(|end| std::array::from_fn(|at| ends(at)[end] * seconds(span)))
        };
        Self { slopes: (0..keys.len() - 1).map(slopes).collect(), keys }
    }

    /// Through these values at these times, with the usual ease.
    pub fn through(keys: impl Iterator<Item = (f32, Row)>) -> Self {
        Self::new(keys.map(|(time, value)| Key { time, value, ease: Ease::Smooth }).collect(), None)
    }

    pub(super) fn keys(&self) -> &[Key] {
        &self.keys
    }

    /// It holds its first and last values outside its keys.
    pub fn sample(&self, time: f32) -> Row {
        let next = self.keys.partition_point(|key| key.time <= time);
        let Some((from, to)) = self.keys.get(next.wrapping_sub(1)).zip(self.keys.get(next)) else {
            return self.keys[next.saturating_sub(1)].value;
        };
        let (done, [leaving, arriving]) = ((time - from.time) / (to.time - from.time), &self.slopes[next - 1]);
        let (share, bulge) = (done * done * (3.0 - 2.0 * done), done * (1.0 - done));
        std::array::from_fn(|at| {
            from.value[at]
                + (to.value[at] - from.value[at]) * share
                + (leaving[at] * (1.0 - done) - arriving[at] * done) * bulge
        })
    }
}
