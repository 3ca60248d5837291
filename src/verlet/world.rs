//! Bodies, their joints and their contacts, stepped together.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{DQuat, DVec3};

use super::{Body, H, Joint, Pull, SUBSTEPS, Solid, ground, pairs, sleep};

/// Bodies that are jointed together, and sleep together.
#[derive(Debug, Clone)]
pub(super) struct Group {
    bodies: Range<usize>,
    joints: Range<usize>,
    pub sleep: sleep::Sleep,
    /// Whether its own bodies pass through each other, because strings keep them in a pose.
    pub is_posed: bool,
}

/// Everything that is simulated.
#[derive(Debug, Clone)]
pub(crate) struct World {
    pub gravity: DVec3,
    pub friction: f64,
    pub bodies: Vec<Body>,
    /// A body's joint to its parent comes before its joints to its children.
    pub joints: Vec<Joint>,
    /// By a key of the caller's choosing.
    pub pulls: BTreeMap<usize, Pull>,
    /// The length of a figure. Every tolerance is a share of it.
    size: f64,
    groups: Vec<Group>,
    ground: ground::Ground,
    pairs: pairs::Pairs,
}

impl World {
    /// An empty world for figures about `size` long.
    pub fn new(size: f64, gravity: DVec3) -> Self {
        Self {
            gravity,
            friction: 0.0,
            bodies: Vec::new(),
            joints: Vec::new(),
            pulls: BTreeMap::new(),
            size,
            groups: Vec::new(),
            ground: ground::Ground::default(),
            pairs: pairs::Pairs::default(),
        }
    }

    /// Replaces the fixed solids. Bodies that are inside them ease out.
    pub fn set_solids(&mut self, solids: Vec<Solid>) {
        self.ground = ground::Ground::new(solids);
        self.ground.admit(&self.bodies);
        self.wake_all();
    }

    /// Adds a figure, and returns its group. `joints` and `overlaps` count bodies from the first of
    /// `bodies`. An overlap is how deep two of them may always be in each other. Whatever rule the
    /// figure starts by breaking is eased into, since solving it at once would launch the figure.
    pub fn add_group(&mut self, bodies: Vec<Body>, joints: Vec<Joint>, overlaps: &[([usize; 2], f64)]) -> usize {
        let (first, first_joint, group) = (self.bodies.len(), self.joints.len(), self.groups.len());
        for mut body in bodies {
            // Half a substep of gravity makes the first step as exact as the rest.
            body.previous_position += 0.5 * H * H * self.gravity;
            body.group = group;
            self.bodies.push(body);
        }
        for mut joint in joints {
            joint.bodies = joint.bodies.map(|body| body + first);
            joint.admit(&self.bodies);
            self.pairs.allow(joint.bodies, f64::INFINITY);
            self.joints.push(joint);
        }
        overlaps.iter().for_each(|&(pair, depth)| self.pairs.allow(pair.map(|body| body + first), depth));
        self.pairs.admit(&self.bodies, first);
        self.ground.admit(&self.bodies);
        let (bodies, joints) = (first..self.bodies.len(), first_joint..self.joints.len());
        self.groups.push(Group {
            sleep: sleep::Sleep::new(&self.bodies[bodies.clone()]),
            bodies,
            joints,
            is_posed: false,
        });
        group
    }

    /// Puts `body` in place of one that is a group by itself, and has as many probes.
    pub fn replace(&mut self, at: usize, mut body: Body) {
        body.group = self.bodies[at].group;
        self.wake(body.group);
        self.bodies[at] = body;
    }

    pub fn bodies_of(&self, group: usize) -> Range<usize> {
        self.groups[group].bodies.clone()
    }

    pub fn joints_of(&self, group: usize) -> Range<usize> {
        self.groups[group].joints.clone()
    }

    pub fn is_asleep(&self) -> bool {
        self.groups.iter().all(|group| group.sleep.is_asleep())
    }

    pub fn set_posed(&mut self, group: usize, is_posed: bool) {
        self.groups[group].is_posed = is_posed;
    }

    pub fn wake(&mut self, group: usize) {
        self.groups[group].sleep.wake();
    }

    pub fn wake_all(&mut self) {
        self.groups.iter_mut().for_each(|group| group.sleep.wake());
    }

    /// Advances by [`STEP`](super::STEP).
    pub fn step(&mut self) {
        for group in self.pairs.gather(&self.bodies, &self.groups, self.size) {
            self.wake(group);
        }
        for substep in 1..=SUBSTEPS {
            let done = substep as f64 / SUBSTEPS as f64;
            for group in self.groups.iter().filter(|group| !group.sleep.is_asleep()) {
                let keep = 1.0 - group.sleep.drag() * H;
                self.bodies[group.bodies.clone()].iter_mut().for_each(|body| body.advance(self.gravity, keep));
                self.joints[group.joints.clone()].iter_mut().for_each(|joint| joint.keep_effort(&mut self.bodies));
                self.joints[group.joints.clone()]
                    .iter_mut()
                    .for_each(|joint| joint.solve(&mut self.bodies, group.sleep.grip()));
            }
            for pull in self.pulls.values() {
                let body = &mut self.bodies[pull.body];
                if !self.groups[body.group].sleep.is_asleep() {
                    pull.solve(body, done);
                }
            }
            self.pairs.solve(&mut self.bodies, &self.groups, self.friction);
            self.ground.next_substep();
            for group in self.groups.iter().filter(|group| !group.sleep.is_asleep()) {
                group
                    .bodies
                    .clone()
                    .for_each(|at| self.ground.solve(at, &mut self.bodies[at], self.friction, self.size));
                self.joints[group.joints.clone()].iter_mut().for_each(|joint| joint.adjust_effort(&mut self.bodies));
            }
        }
        self.pulls.values_mut().for_each(Pull::arrive);
        self.pairs.finish_step();
        for group in self.groups.iter_mut().filter(|group| !group.sleep.is_asleep()) {
            let mut shown: Vec<_> = self.bodies[group.bodies.clone()].iter().map(|body| body.orientation).collect();
            for joint in &mut self.joints[group.joints.clone()] {
                let [parent, child] = joint.bodies.map(|body| body - group.bodies.start);
                shown[child] = joint.show(shown[parent], shown[child]);
            }
            group.sleep.update(&mut self.bodies[group.bodies.clone()], self.size, self.gravity.length());
        }
    }

    /// Where each body of `group` is to be shown: with no gap at any joint, and none far past its limits.
    pub fn closed_places(&self, group: usize) -> Vec<(DVec3, DQuat)> {
        let bodies = self.bodies_of(group);
        let mut places: Vec<_> =
            self.bodies[bodies.clone()].iter().map(|body| (body.position, body.orientation)).collect();
        for joint in &self.joints[self.joints_of(group)] {
            let [parent, child] = joint.bodies.map(|body| body - bodies.start);
            let (above, orientation) = (places[parent], places[parent].1 * joint.shown);
            places[child] = (above.0 + above.1 * joint.anchors[0] - orientation * joint.anchors[1], orientation);
        }
        // Closing the gaps must not move the figure as a whole.
        let solved = &self.bodies[bodies];
        let drift: DVec3 =
            solved.iter().zip(&places).map(|(body, place)| (place.0 - body.position) * body.mass()).sum();
        let drift = drift / solved.iter().map(Body::mass).sum::<f64>();
        places.iter_mut().for_each(|place| place.0 -= drift);
        places
    }

    /// Kinetic plus potential energy, in joules from the origin's height.
    pub fn energy(&self) -> f64 {
        self.bodies.iter().map(|body| body.energy(self.gravity)).sum()
    }
}
