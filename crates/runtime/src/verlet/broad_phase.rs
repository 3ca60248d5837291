//! Finding the bodies of different groups that may meet in a step, and the islands that those join.

use glam::DVec3;

use super::DT;
use super::body::Body;
use super::group::{Group, PAIR_MARGIN};

/// Two bodies that may meet in this step.
#[derive(Debug, Clone, Copy)]
pub(super) struct Candidate {
    /// The group and the body of each. The lower is first.
    pub bodies: [(u32, u32); 2],
    /// How deep they may always be in each other, and how deep for now.
    pub allowed: f32,
    pub tolerated: f32,
    /// The gap between them, and how much of it the step can close.
    pub gap: f32,
    pub closing: f32,
}

/// How deep two bodies are in each other, and how much deeper a step can take them; none if they cannot meet in it.
pub(super) fn approach(a: &Body, b: &Body, size: f32) -> Option<(f32, f32)> {
    let (reaches, apart) = ([a.shape.reach(), b.shape.reach()], (a.position - b.position).as_vec3());
    let swing = a.spin.length() * reaches[0] + b.spin.length() * reaches[1];
    let closing = (a.velocity.distance(b.velocity) + swing) * DT + PAIR_MARGIN * size;
    let is_near = apart.length_squared() < (reaches[0] + reaches[1] + closing).powi(2);
    let depth = is_near.then(|| a.placed_shape(a.position).overlap(&b.placed_shape(a.position)))?;
    (-depth < closing).then_some((depth, closing))
}

/// A ball that a body stays in for a step.
type Sweep = (DVec3, f64);

#[derive(Debug, Clone, Default)]
pub(super) struct BroadPhase {
    /// Of the last step, in order.
    pub candidates: Vec<Candidate>,
    /// Those of the step before that were tolerated in each other, in order.
    tolerated: Vec<Candidate>,
    /// Each group with the box that it stays in, and where its bodies are in `sweeps`.
    boxes: Vec<([DVec3; 2], usize, usize)>,
    sweeps: Vec<Sweep>,
    inside: Vec<usize>,
    /// For each group, one of its island that is nearer the island's leader.
    leaders: Vec<usize>,
    /// Each group that must be solved, after the leader of its island, in order.
    pub members: Vec<(usize, usize)>,
}

fn touches((centre, radius): Sweep, [low, high]: [DVec3; 2]) -> bool {
    (centre + radius).cmpge(low).all() && (centre - radius).cmple(high).all()
}

impl BroadPhase {
    pub fn leader(&mut self, mut group: usize) -> usize {
        while self.leaders[group] != group {
            self.leaders[group] = self.leaders[self.leaders[group]];
            group = self.leaders[group];
        }
        group
    }

    /// Also wakes the sleeping groups that a moving one disturbs.
    pub fn update(&mut self, groups: &mut [Option<Group>]) {
        self.tolerated.clear();
        self.tolerated.extend(self.candidates.drain(..).filter(|pair| pair.tolerated > 0.0));
        self.leaders.clear();
        self.leaders.extend(0..groups.len());
        if groups.len() > 1 {
            self.sweep_and_prune(groups);
        }
        // The order of solving must not depend on where along X the figures are.
        self.candidates.sort_unstable_by_key(|pair| pair.bodies);
        for at in 0..self.candidates.len() {
            let both = self.candidates[at].bodies.map(|(group, _)| group as usize);
            let [a, b] = both.map(|group| self.leader(group));
            self.leaders[a.max(b)] = a.min(b);
            if let Ok([Some(first), Some(second)]) = groups.get_disjoint_mut(both) {
                match (first.is_asleep(), second.is_asleep()) {
                    (true, false) if second.sleep.is_moving() => first.wake(),
                    (false, true) if first.sleep.is_moving() => second.wake(),
                    _ => {}
                }
            }
        }
        self.members.clear();
        self.inside.clear();
        self.inside.resize(groups.len(), 0);
        self.candidates.iter().flat_map(|pair| pair.bodies).for_each(|(group, _)| self.inside[group as usize] = 1);
        for (at, group) in groups.iter().enumerate().filter_map(|(at, group)| Some((at, group.as_ref()?))) {
            if self.inside[at] == 1 || !(group.is_asleep() || group.is_kinematic()) {
                let leader = self.leader(at);
                self.members.push((leader, at));
            }
        }
        self.members.sort_unstable();
    }

    /// Along X, by whole groups.
    fn sweep_and_prune(&mut self, groups: &[Option<Group>]) {
        self.boxes.clear();
        self.sweeps.clear();
        for (at, group) in groups.iter().enumerate().filter_map(|(at, group)| Some((at, group.as_ref()?))) {
            let (first, mut around) = (self.sweeps.len(), [DVec3::INFINITY, DVec3::NEG_INFINITY]);
            for body in &group.bodies {
                let radius = f64::from(body.sweep);
                around = [around[0].min(body.position - radius), around[1].max(body.position + radius)];
                self.sweeps.push((body.position, radius));
            }
            self.boxes.push((around, at, first));
        }
        self.boxes.sort_unstable_by(|a, b| a.0[0].x.total_cmp(&b.0[0].x));
        for rank in 0..self.boxes.len() {
            let own @ ([low, high], ..) = self.boxes[rank];
            for later in rank + 1..self.boxes.len() {
                let other = self.boxes[later];
                if other.0[0].x > high.x {
                    break;
                }
                if other.0[0].cmple(high).all() && other.0[1].cmpge(low).all() {
                    self.pair_up(groups, if own.1 < other.1 { [own, other] } else { [other, own] });
                }
            }
        }
    }

    fn pair_up(&mut self, groups: &[Option<Group>], [earlier, later]: [([DVec3; 2], usize, usize); 2]) {
        let (Some(first), Some(second)) = (&groups[earlier.1], &groups[later.1]) else { return };
        if first.is_asleep() && second.is_asleep() {
            return;
        }
        let (mine, theirs) =
            (&self.sweeps[earlier.2..][..first.bodies.len()], &self.sweeps[later.2..][..second.bodies.len()]);
        self.inside.clear();
        self.inside.extend((0..theirs.len()).filter(|&body| touches(theirs[body], earlier.0)));
        for (a, &(centre, radius)) in mine.iter().enumerate().filter(|(_, sweep)| touches(**sweep, later.0)) {
            for &b in
                self.inside.iter().filter(|&&b| centre.distance_squared(theirs[b].0) < (radius + theirs[b].1).powi(2))
            {
                let (one, other) = (&first.bodies[a], &second.bodies[b]);
                let found = approach(one, other, first.size.min(second.size));
                let Some((depth, closing)) = found.filter(|_| !(one.is_kinematic() && other.is_kinematic())) else {
                    continue;
                };
                let bodies = [(earlier.1 as u32, a as u32), (later.1 as u32, b as u32)];
                let known = self.tolerated.binary_search_by_key(&bodies, |pair| pair.bodies);
                let tolerated = if first.is_new || second.is_new {
                    depth
                } else {
                    known.map_or(0.0, |at| self.tolerated[at].tolerated)
                };
                self.candidates.push(Candidate {
                    bodies,
                    allowed: 0.0,
                    tolerated: tolerated.max(0.0),
                    gap: -depth,
                    closing,
                });
            }
        }
    }
}
