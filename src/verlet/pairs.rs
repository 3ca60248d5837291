//! Contacts between the capsules of two bodies.

use std::collections::BTreeMap;

use glam::DVec3;

use super::{Body, Group, SUBSTEPS, Shape};

/// Bodies within this share of a figure's length are watched, and wake each other.
const MARGIN: f64 = 0.03;
/// Skin on skin, beside skin on the floor.
const FRICTION_SHARE: f64 = 0.4;

/// How deep two bodies may be in each other.
#[derive(Debug, Clone, Copy, Default)]
struct Allowance {
    always: f64,
    /// Because they started so. It shrinks as they part, and never pushes them.
    for_now: f64,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Pairs {
    allowances: BTreeMap<[usize; 2], Allowance>,
    /// The pairs that may meet in this step.
    near: Vec<([usize; 2], Allowance)>,
}

impl Pairs {
    pub fn allow(&mut self, [a, b]: [usize; 2], depth: f64) {
        let allowance = self.allowances.entry([a.min(b), a.max(b)]).or_default();
        allowance.always = allowance.always.max(depth);
    }

    /// Tolerates the overlaps of the bodies from `first` on.
    pub fn admit(&mut self, bodies: &[Body], first: usize) {
        for (a, b) in (first..bodies.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
            let depth = bodies[a].placed_shape().overlap(&bodies[b].placed_shape()).0;
            if depth > 0.0 {
                self.allowances.entry([a, b]).or_default().for_now = depth;
            }
        }
    }

    /// Finds the pairs to watch in this step. Returns the sleeping groups that a moving one disturbs.
    pub fn gather(&mut self, bodies: &[Body], groups: &[Group], size: f64) -> Vec<usize> {
        // Sweep and prune along X.
        let radii: Vec<_> =
            bodies.iter().map(|body| body.shape.reach() + body.travel() * SUBSTEPS as f64 + MARGIN * size).collect();
        let start = |body: usize| bodies[body].position.x - radii[body];
        let mut order: Vec<_> = (0..bodies.len()).collect();
        order.sort_by(|&a, &b| start(a).total_cmp(&start(b)));
        let mut disturbed = Vec::new();
        for (rank, &a) in order.iter().enumerate() {
            for &b in order[rank + 1..].iter().take_while(|&&b| start(b) < bodies[a].position.x + radii[a]) {
                let sleeps = [a, b].map(|body| &groups[bodies[body].group].sleep);
                if sleeps.iter().all(|sleep| sleep.is_asleep())
                    || bodies[a].position.distance(bodies[b].position) > radii[a] + radii[b]
                {
                    continue;
                }
                let pair = [a.min(b), a.max(b)];
                let allowance = self.allowances.get(&pair).copied().unwrap_or_default();
                let gap = -bodies[a].placed_shape().overlap(&bodies[b].placed_shape()).0;
                let closing = (bodies[a].velocity() - bodies[b].velocity()).length() * super::STEP
                    + [a, b]
                        .iter()
                        .map(|&body| bodies[body].turned().length() * bodies[body].shape.reach())
                        .sum::<f64>()
                        * SUBSTEPS as f64;
                if gap + allowance.always < closing + MARGIN * size {
                    self.near.push((pair, allowance));
                    let wakes = |sleeper: usize| sleeps[sleeper].is_asleep() && sleeps[1 - sleeper].is_moving();
                    disturbed
                        .extend((0..2).filter(|&sleeper| wakes(sleeper)).map(|sleeper| bodies[[a, b][sleeper]].group));
                }
            }
        }
        // The order of solving must not depend on where along X the figures are.
        self.near.sort_by_key(|(pair, _)| *pair);
        disturbed
    }

    pub fn solve(&mut self, bodies: &mut [Body], groups: &[Group], friction: f64) {
        for (pair, allowance) in &mut self.near {
            let Ok([a, b]) = bodies.get_disjoint_mut(*pair) else { continue };
            let (depth, normal, point) = a.placed_shape().overlap(&b.placed_shape());
            let is_posed = a.group == b.group && groups[a.group].is_posed;
            allowance.for_now = if is_posed { depth } else { allowance.for_now.min(depth) }.max(0.0);
            let excess = depth - allowance.always.max(allowance.for_now);
            if excess <= 0.0 {
                continue;
            }
            // A sleeping body is as firm as the floor.
            let [share_a, share_b] = [&a, &b].map(|body| f64::from(!groups[body.group].sleep.is_asleep()));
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
                (a.blow, b.blow) = (a.blow - impulse / super::H, b.blow + impulse / super::H);
            }
        }
    }

    pub fn finish_step(&mut self) {
        for (pair, allowance) in self.near.drain(..) {
            if allowance.for_now > 0.0 || self.allowances.contains_key(&pair) {
                self.allowances.insert(pair, allowance);
            }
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
