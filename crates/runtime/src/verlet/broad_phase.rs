//! Finding the bodies of different groups that may meet in a step, and the islands that those join.

use glam::DVec3;

use super::DT;
use super::body::Body;
use super::group::{Group, PAIR_MARGIN};
use super::shape::Shape;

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
    let (mine, theirs, apart) = (&a.sweep, &b.sweep, (b.position - a.position).as_vec3());
    let closing = a.velocity.distance(b.velocity) * DT + mine.swing + theirs.swing + PAIR_MARGIN * size;
    // Most pairs are clear along the line between their centres, which is quicker to see than their distance.
    let ([p, q], [r, s]) = (mine.capsule.ends.map(|end| end.dot(apart)), theirs.capsule.ends.map(|end| end.dot(apart)));
    let (between, room) =
        (apart.length_squared() + r.min(s) - p.max(q), mine.capsule.radius + theirs.capsule.radius + closing);
    if between > 0.0 && between * between > room * room * apart.length_squared() {
        return None;
    }
    let depth = mine.capsule.overlap(&Shape { ends: theirs.capsule.ends.map(|end| end + apart), ..theirs.capsule });
    (-depth < closing).then_some((depth, closing))
}

/// A ball that a body stays in for a step.
type Ball = (DVec3, f64);

#[derive(Debug, Clone, Default)]
pub(super) struct BroadPhase {
    /// Of the last step, in order.
    pub candidates: Vec<Candidate>,
    /// Those of the step before that were tolerated in each other, in order.
    tolerated: Vec<Candidate>,
    /// Each group's bounds, whether it is inert, and its index.
    boxes: Vec<([DVec3; 2], bool, usize)>,
    /// The bodies of one group that are within the bounds of another.
    inside: Vec<(usize, Ball)>,
    /// For each group, whether it is in any candidate.
    is_paired: Vec<bool>,
    /// For each group, one of its island that is nearer the island's leader.
    leaders: Vec<usize>,
    /// Each group that must be solved, after the leader of its island, in order.
    pub members: Vec<(usize, usize)>,
}

/// The bodies of a group that may enter a box.
fn balls_within(group: &Group, [low, high]: [DVec3; 2]) -> impl Iterator<Item = (usize, Ball)> {
    let balls = group.bodies.iter().map(|body| (body.position, f64::from(body.sweep.radius))).enumerate();
    balls
        .filter(move |&(_, (centre, radius))| (centre + radius).cmpge(low).all() && (centre - radius).cmple(high).all())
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
        self.is_paired.clear();
        self.is_paired.resize(groups.len(), false);
        self.candidates
            .iter()
            .flat_map(|pair| pair.bodies)
            .for_each(|(group, _)| self.is_paired[group as usize] = true);
        for (at, group) in groups.iter().enumerate().filter_map(|(at, group)| Some((at, group.as_ref()?))) {
            if self.is_paired[at] || !(group.is_asleep() || group.is_inert) {
                let leader = self.leader(at);
                self.members.push((leader, at));
            }
        }
        self.members.sort_unstable();
    }

    /// Along X, by whole groups.
    fn sweep_and_prune(&mut self, groups: &mut [Option<Group>]) {
        self.boxes.clear();
        self.boxes.extend(
            groups.iter().enumerate().filter_map(|(at, own)| own.as_ref().map(|own| (own.bounds, own.is_inert, at))),
        );
        self.boxes.sort_unstable_by(|a, b| a.0[0].x.total_cmp(&b.0[0].x));
        for rank in 0..self.boxes.len() {
            let ([low, high], is_inert, own) = self.boxes[rank];
            for later in rank + 1..self.boxes.len() {
                let (bounds, is_also_inert, other) = self.boxes[later];
                if bounds[0].x > high.x {
                    break;
                }
                if !(is_inert && is_also_inert) && bounds[0].cmple(high).all() && bounds[1].cmpge(low).all() {
                    self.pair_up(groups, [own.min(other), own.max(other)]);
                }
            }
        }
    }

    fn pair_up(&mut self, groups: &mut [Option<Group>], both @ [earlier, later]: [usize; 2]) {
        let Ok([Some(first), Some(second)]) = groups.get_disjoint_mut(both) else { return };
        if first.is_asleep() && second.is_asleep() {
            return;
        }
        first.measure_sweeps();
        second.measure_sweeps();
        self.inside.clear();
        self.inside.extend(balls_within(second, first.bounds));
        for (a, (centre, radius)) in balls_within(first, second.bounds) {
            for &(b, _) in
                self.inside.iter().filter(|(_, own)| centre.distance_squared(own.0) < (radius + own.1).powi(2))
            {
                let (one, other) = (&first.bodies[a], &second.bodies[b]);
                let found = approach(one, other, first.size.min(second.size));
                let Some((depth, closing)) = found.filter(|_| !(one.is_kinematic() && other.is_kinematic())) else {
                    continue;
                };
                let bodies = [(earlier as u32, a as u32), (later as u32, b as u32)];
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
