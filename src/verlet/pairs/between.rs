//! Finding the bodies of different groups that may meet.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use glam::DVec3;

use super::{Allowance, MARGIN, Sweep, Watch, depth};
use crate::verlet::lanes::single;
use crate::verlet::{Body, Group, SUBSTEPS};

/// How deep two bodies are allowed in each other for now, because they started so.
#[derive(Debug, Clone, Default)]
pub(in crate::verlet) struct Between(BTreeMap<[usize; 2], f64>);

/// The pairs to watch in a step, in order.
pub(in crate::verlet) type Near = Vec<([usize; 2], Watch<f64>)>;

impl Between {
    /// Tolerates the overlaps of the bodies from `first` on with those before.
    pub fn admit(&mut self, bodies: &[Body], first: usize) {
        let pairs = (first..bodies.len()).flat_map(|b| (0..first).map(move |a| [a, b]));
        self.0.extend(pairs.map(|[a, b]| ([a, b], depth(&bodies[a], &bodies[b]))).filter(|pair| pair.1 > 0.0));
    }

    /// Also returns the sleeping groups that a moving one disturbs.
    pub fn gather(&self, bodies: &[Body], groups: &[Group], size: f64) -> (Near, Vec<usize>) {
        let (mut near, mut disturbed) = (Vec::new(), Vec::new());
        let sweeps_of = |group: &Group| -> Vec<_> {
            bodies[group.bodies.clone()].iter().map(|body| Sweep::new(&single(body), size)).collect()
        };
        let around = |group: &Group| {
            let corners = bodies[group.bodies.clone()].iter().map(|body| {
                let radius = body.reach + body.travel() * SUBSTEPS as f64 + 0.5 * MARGIN * size;
                [body.position - radius, body.position + radius]
            });
            corners.fold([DVec3::INFINITY, DVec3::NEG_INFINITY], |all, own| [all[0].min(own[0]), all[1].max(own[1])])
        };
        // Sweep and prune along X, by whole groups.
        let mut boxes: Vec<_> = groups.iter().map(|group| (around(group), group, OnceCell::new())).collect();
        boxes.sort_by(|a, b| a.0[0].x.total_cmp(&b.0[0].x));
        for (rank, ([low, high], first, first_sweeps)) in boxes.iter().enumerate() {
            let beside = boxes[rank + 1..].iter().take_while(|other| other.0[0].x <= high.x);
            for (_, second, second_sweeps) in
                beside.filter(|(other, ..)| other[0].cmple(*high).all() && other[1].cmpge(*low).all())
            {
                if first.sleep.is_asleep() && second.sleep.is_asleep() {
                    continue;
                }
                let (count, mut both) = (near.len(), [(*first, first_sweeps), (*second, second_sweeps)]);
                both.sort_by_key(|(group, _)| group.bodies.start);
                let [earlier, later] =
                    both.map(|(group, sweeps)| (group.bodies.start, &sweeps.get_or_init(|| sweeps_of(group))[..]));
                self.watch(earlier, later, size, &mut near);
                for [sleeper, mover] in [[first, second], [second, first]] {
                    if near.len() > count && sleeper.sleep.is_asleep() && mover.sleep.is_moving() {
                        disturbed.push(bodies[sleeper.bodies.start].group);
                    }
                }
            }
        }
        // The order of solving must not depend on where along X the figures are.
        near.sort_by_key(|(pair, _)| *pair);
        (near, disturbed)
    }

    /// Each of two groups is given as its first body and its sweeps.
    fn watch(&self, earlier: (usize, &[Sweep<f64>]), later: (usize, &[Sweep<f64>]), size: f64, near: &mut Near) {
        for (a, mine) in (earlier.0..).zip(earlier.1) {
            for (b, theirs) in (later.0..).zip(later.1).filter(|(_, theirs)| mine.may_meet(theirs)) {
                let allowance = Allowance { always: 0.0, for_now: self.0.get(&[a, b]).copied().unwrap_or(0.0) };
                near.extend(Watch::new(mine, theirs, single(&allowance), size).map(|watch| ([a, b], watch)));
            }
        }
    }

    /// Remembers how far the pairs have parted.
    pub fn finish_step(&mut self, near: &Near) {
        for (pair, watch) in near {
            self.0.entry(*pair).and_modify(|depth| *depth = watch.allowance.for_now);
        }
    }
}
