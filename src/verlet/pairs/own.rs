//! Contacts between the bodies of one group.

use super::{Allowance, Sweep, Watch, WideAllowance, depth};
use crate::verlet::Body;
use crate::verlet::body::WideBody;
use crate::verlet::lanes::{Lanes, Mask, Real};

/// The allowance of every pair, in the order of [`pairs`].
#[derive(Debug, Clone)]
pub(in crate::verlet) struct Own(Vec<Allowance>);

fn pairs(count: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..count).flat_map(move |a| (a + 1..count).map(move |b| [a, b]))
}

impl Own {
    /// Tolerates the overlaps that `bodies` start with, and for ever those that are `allowed`.
    pub fn new(bodies: &[Body], allowed: impl Iterator<Item = ([usize; 2], f64)>) -> Self {
        let count = bodies.len();
        let mut all: Vec<_> =
            pairs(count).map(|[a, b]| Allowance { always: 0.0, for_now: depth(&bodies[a], &bodies[b]) }).collect();
        for ([a, b], depth) in allowed {
            let (a, b) = (a.min(b), a.max(b));
            let always = &mut all[a * (2 * count - a - 1) / 2 + b - a - 1].always;
            *always = always.max(depth);
        }
        Self(all)
    }

    /// What was allowed for ever among the `count` bodies.
    pub fn allowed(&self, count: usize) -> Vec<([usize; 2], f64)> {
        pairs(count)
            .zip(&self.0)
            .map(|(pair, allowance)| (pair, allowance.always))
            .filter(|pair| pair.1 > 0.0)
            .collect()
    }

    /// Whether the same pairs never touch.
    pub fn is_like(&self, other: &Self) -> bool {
        self.0.iter().map(Allowance::is_boundless).eq(other.0.iter().map(Allowance::is_boundless))
    }
}

impl Allowance {
    fn is_boundless(&self) -> bool {
        self.always == f64::INFINITY
    }
}

/// The pairs that may meet in this step, in any figure of a pack, each with its place in [`Own`].
pub(in crate::verlet) struct WideOwn<R>(Vec<(usize, [usize; 2], Watch<R>)>);

impl<R: Real> WideOwn<R> {
    /// `each` gives the allowances for each of `count` lanes.
    #[inline(always)]
    pub fn gather<'a>(bodies: &[WideBody<R>], count: usize, each: impl Fn(usize) -> &'a Own, size: f64) -> Self {
        let (mut sweeps, mut near) = (Vec::with_capacity(bodies.len()), Vec::with_capacity(bodies.len()));
        for body in bodies {
            sweeps.push(Sweep::new(body, size));
        }
        for ((at, [a, b]), first) in pairs(bodies.len()).enumerate().zip(&each(0).0) {
            if !first.is_boundless() && sweeps[a].may_meet(&sweeps[b]).any() {
                let allowance = WideAllowance::of(sweeps[a].radius, count, |lane| &each(lane).0[at]);
                if let Some(watch) = Watch::new(&sweeps[a], &sweeps[b], allowance, size) {
                    near.push((at, [a, b], watch));
                }
            }
        }
        Self(near)
    }

    /// In the lanes of `is_posed`, the bodies pass through each other.
    #[inline(always)]
    pub fn solve(&mut self, bodies: &mut [WideBody<R>], is_posed: R::Mask, friction: f64) {
        for (_, pair, watch) in &mut self.0 {
            let mask = watch.count_down();
            if mask.any()
                && let Ok(both) = bodies.get_disjoint_mut(*pair)
            {
                watch.solve(mask, both, [1.0; 2], is_posed, friction);
            }
        }
    }

    pub fn store(&self, lane: usize, to: &mut Own) {
        self.0.iter().for_each(|(at, _, watch)| watch.allowance.store(lane, &mut to.0[*at]));
    }
}
