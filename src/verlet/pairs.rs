//! Contacts between the capsules of two bodies.

use std::collections::BTreeMap;

use glam::DVec3;

use super::{Body, Group, H, SUBSTEPS, Shape};

/// Bodies within this share of a figure's length are watched, and wake each other.
const MARGIN: f64 = 0.03;
/// Skin on skin, beside skin on the floor.
const FRICTION_SHARE: f64 = 0.4;

/// How deep two bodies may be in each other.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Allowance {
    always: f64,
    /// Because they started so. It shrinks as they part, and never pushes them.
    for_now: f64,
    /// In this step: the gap that is surely left between them, and how much of it a substep can close.
    clearance: [f64; 2],
}

#[derive(Debug, Clone, Default)]
pub(super) struct Pairs {
    /// For each body, by the other and later one.
    allowances: Vec<BTreeMap<usize, Allowance>>,
    /// The pairs that may meet in this step.
    pub near: Vec<([usize; 2], Allowance)>,
}

impl Pairs {
    fn entry(&mut self, [a, b]: [usize; 2]) -> &mut Allowance {
        self.allowances.resize(self.allowances.len().max(a.min(b) + 1), BTreeMap::new());
        self.allowances[a.min(b)].entry(a.max(b)).or_default()
    }

    fn get(&self, [a, b]: [usize; 2]) -> Option<&Allowance> {
        self.allowances.get(a)?.get(&b)
    }

    pub fn allow(&mut self, pair: [usize; 2], depth: f64) {
        let allowance = self.entry(pair);
        allowance.always = allowance.always.max(depth);
    }

    /// What has been [allowed](Self::allow) among `bodies`.
    pub fn allowed(&self, bodies: std::ops::Range<usize>) -> impl Iterator<Item = ([usize; 2], f64)> {
        let own = self.allowances.iter().enumerate().take(bodies.end).skip(bodies.start);
        own.flat_map(move |(a, others)| {
            others.range(..bodies.end).map(move |(&b, allowance)| ([a, b], allowance.always))
        })
    }

    /// Tolerates the overlaps of the bodies from `first` on.
    pub fn admit(&mut self, bodies: &[Body], first: usize) {
        for (a, b) in (first..bodies.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
            if bodies[a].position.distance_squared(bodies[b].position) < (bodies[a].reach + bodies[b].reach).powi(2) {
                let depth = bodies[a].placed_shape().overlap(&bodies[b].placed_shape()).0;
                if depth > 0.0 {
                    self.entry([a, b]).for_now = depth;
                }
            }
        }
    }

    /// Finds the pairs to watch in this step. Returns the sleeping groups that a moving one disturbs.
    pub fn gather(&mut self, bodies: &[Body], groups: &[Group], size: f64) -> Vec<usize> {
        // For each body: its capsule, how far that may get from its centre, and how far its ends swing in a step.
        let watch = |body: &Body| {
            let (reach, swing) = (body.shape.reach(), body.turned().length() * SUBSTEPS as f64);
            let travel = body.position.distance(body.previous_position) * SUBSTEPS as f64;
            (body.placed_shape(), reach + travel + swing * reach + 0.5 * MARGIN * size, swing * reach)
        };
        let watched: Vec<_> = bodies.iter().map(watch).collect();
        let around = |group: &Group| {
            let corners = group
                .bodies
                .clone()
                .map(|at| [bodies[at].position - watched[at].1, bodies[at].position + watched[at].1]);
            corners.fold([DVec3::INFINITY, DVec3::NEG_INFINITY], |all, own| [all[0].min(own[0]), all[1].max(own[1])])
        };
        // Sweep and prune along X, by whole groups.
        let mut boxes: Vec<_> = groups.iter().map(|group| (around(group), group)).collect();
        boxes.sort_by(|a, b| a.0[0].x.total_cmp(&b.0[0].x));
        let mut disturbed = Vec::new();
        for (rank, ([low, high], first)) in boxes.iter().enumerate() {
            let beside = boxes[rank..].iter().take_while(|other| other.0[0].x <= high.x);
            for (_, second) in beside.filter(|(other, _)| other[0].cmple(*high).all() && other[1].cmpge(*low).all()) {
                let sleeps = [&first.sleep, &second.sleep];
                if sleeps.iter().all(|sleep| sleep.is_asleep()) {
                    continue;
                }
                for a in first.bodies.clone() {
                    for b in
                        if first.bodies == second.bodies { a + 1..second.bodies.end } else { second.bodies.clone() }
                    {
                        let pair = [a.min(b), a.max(b)];
                        if bodies[a].position.distance_squared(bodies[b].position)
                            > (watched[a].1 + watched[b].1).powi(2)
                        {
                            continue;
                        }
                        let allowance = self.get(pair).copied().unwrap_or_default();
                        if allowance.always == f64::INFINITY {
                            continue;
                        }
                        let gap = allowance.always - watched[a].0.overlap(&watched[b].0).0;
                        let closing = (bodies[a].velocity() - bodies[b].velocity()).length() * super::STEP
                            + watched[a].2
                            + watched[b].2;
                        if gap < closing + MARGIN * size {
                            let clearance = [gap - allowance.for_now, (closing + MARGIN * size) / SUBSTEPS as f64];
                            self.near.push((pair, Allowance { clearance, ..allowance }));
                            let wakes = |sleeper: usize| sleeps[sleeper].is_asleep() && sleeps[1 - sleeper].is_moving();
                            disturbed.extend(
                                (0..2).filter(|&sleeper| wakes(sleeper)).map(|sleeper| bodies[[a, b][sleeper]].group),
                            );
                        }
                    }
                }
            }
        }
        // The order of solving must not depend on where along X the figures are.
        self.near.sort_by_key(|(pair, _)| *pair);
        disturbed
    }

    pub fn finish_step(&mut self) {
        for (pair, allowance) in std::mem::take(&mut self.near) {
            if allowance.for_now > 0.0 || self.get(pair).is_some() {
                *self.entry(pair) = allowance;
            }
        }
    }
}

impl Allowance {
    /// While a group `is_posed`, its own bodies pass through each other.
    pub fn solve(&mut self, [a, b]: [&mut Body; 2], are_awake: [bool; 2], is_posed: bool, friction: f64) {
        self.clearance[0] -= self.clearance[1];
        if self.clearance[0] > 0.0 {
            return;
        }
        let (depth, normal, point) = a.placed_shape().overlap(&b.placed_shape());
        self.for_now = if is_posed { depth } else { self.for_now.min(depth) }.max(0.0);
        let excess = depth - self.always.max(self.for_now);
        self.clearance[0] = -excess;
        if excess <= 0.0 {
            return;
        }
        // A sleeping body is as firm as the floor.
        let [share_a, share_b] = are_awake.map(f64::from);
        let (arm_a, arm_b) = (point - a.position, point - b.position);
        let give = |direction| share_a * a.give(arm_a, direction) + share_b * b.give(arm_b, direction);
        let moved = |body: &Body, arm| body.position - body.previous_position + body.turned().cross(arm);
        let (direction, slip) =
            (moved(b, arm_b) - moved(a, arm_a)).reject_from_normalized(normal).normalize_and_length();
        let pressure = excess / give(normal);
        let impulse =
            normal * pressure - direction * (slip / give(direction)).min(FRICTION_SHARE * friction * pressure);
        a.push(arm_a, -impulse * share_a);
        b.push(arm_b, impulse * share_b);
        if a.group != b.group {
            (a.is_touched, b.is_touched) = (true, true);
            (a.blow, b.blow) = (a.blow - impulse / H, b.blow + impulse / H);
        }
    }
}

impl Body {
    fn placed_shape(&self) -> Shape {
        Shape { ends: self.shape.ends.map(|end| self.point(end)), radius: self.shape.radius }
    }
}

impl Shape {
    /// How deep two capsules in one space are in each other, the way that parts `other` from this
    /// one, and the middle of the overlap.
    pub fn overlap(&self, other: &Self) -> (f64, DVec3, DVec3) {
        let (u, v, apart) = (self.ends[1] - self.ends[0], other.ends[1] - other.ends[0], self.ends[0] - other.ends[0]);
        let (uu, vv, uv) = (u.length_squared(), v.length_squared(), u.dot(v));
        let share = |above: f64, below: f64| if below > 1e-18 { (above / below).clamp(0.0, 1.0) } else { 0.5 };
        // The nearest points of the two lines, then of each segment to the other's point.
        let s = share(uv * v.dot(apart) - vv * u.dot(apart), uu * vv - uv * uv);
        let t = share(uv * s + v.dot(apart), vv);
        let s = share(uv * t - u.dot(apart), uu);
        let (mine, theirs) = (self.ends[0] + u * s, other.ends[0] + v * t);
        let (normal, distance) = (theirs - mine).normalize_and_length();
        let depth = self.radius + other.radius - distance;
        (depth, normal, mine + normal * (self.radius - 0.5 * depth))
    }
}
