//! Bodies, their joints and their contacts, stepped together.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use fearless_simd::Level;
use glam::{DQuat, DVec3};
use rayon::prelude::*;

use super::island::{Island, Member, Setting};
use super::lanes::WIDTH;
use super::{Body, H, Joint, Pull, SUBSTEPS, Solid, Tendon, ground, joint, pairs, sleep};

use crate::mesh::Pieces;

/// Bodies that are jointed together, and sleep together.
#[derive(Debug, Clone)]
pub(super) struct Group {
    pub bodies: Range<usize>,
    joints: Range<usize>,
    pub sleep: sleep::Sleep,
    /// Whether its own bodies pass through each other, because strings keep them in a pose.
    pub is_posed: bool,
    pub needs_return_sweep: bool,
    pub pairs: pairs::Own,
    pub tendons: Vec<Tendon>,
    /// The first group that has the same joints between as many bodies and probes. Such groups can share lanes.
    pub build: usize,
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
    pairs: pairs::Between,
    pub(super) level: Level,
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
            pairs: pairs::Between::default(),
            level: Level::new(),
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
            joint.admit(&self.bodies[first..]);
            self.joints.push(joint);
        }
        self.pairs.admit(&self.bodies, first);
        self.ground.admit(&self.bodies);
        let jointed = self.joints[first_joint..].iter().map(|joint| (joint.bodies, f64::INFINITY));
        let mut new = Group {
            bodies: first..self.bodies.len(),
            joints: first_joint..self.joints.len(),
            sleep: sleep::Sleep::new(&self.bodies[first..]),
            is_posed: false,
            needs_return_sweep: joint::need_return_sweep(&self.bodies[first..], &self.joints[first_joint..]),
            pairs: pairs::Own::new(&self.bodies[first..], jointed.chain(overlaps.iter().copied())),
            tendons: Vec::new(),
            build: group,
        };
        new.build = self.groups.iter().position(|other| self.are_alike(other, &new)).unwrap_or(group);
        self.groups.push(new);
        group
    }

    fn are_alike(&self, a: &Group, b: &Group) -> bool {
        let joints = |group: &Group| self.joints[group.joints.clone()].iter().map(|joint| joint.bodies);
        let probes = |group: &Group| {
            self.bodies[group.bodies.clone()]
                .iter()
                .map(|body| body.probes.iter().map(|probe| probe.meets_floor).collect::<Vec<_>>())
        };
        a.needs_return_sweep == b.needs_return_sweep
            && joints(a).eq(joints(b))
            && probes(a).eq(probes(b))
            && a.pairs.is_like(&b.pairs)
    }

    /// Adds a copy of a group, turned about the origin and then shifted.
    pub fn copy_group(&mut self, group: usize, turn: DQuat, shift: DVec3) -> usize {
        let mut bodies = self.bodies[self.bodies_of(group)].to_vec();
        for body in &mut bodies {
            let was = body.previous_position - 0.5 * H * H * self.gravity;
            (body.position, body.previous_position) = (turn * body.position + shift, turn * was + shift);
            (body.orientation, body.previous_orientation) = (turn * body.orientation, turn * body.previous_orientation);
        }
        let overlaps = self.groups[group].pairs.allowed(bodies.len());
        let copy = self.add_group(bodies, self.joints[self.joints_of(group)].to_vec(), &overlaps);
        self.set_tendons(copy, self.groups[group].tendons.clone());
        copy
    }

    pub fn set_tendons(&mut self, group: usize, tendons: Vec<Tendon>) {
        self.groups[group].tendons = tendons;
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
        let (mut near, disturbed) = self.pairs.gather(&self.bodies, &self.groups, self.size);
        disturbed.into_iter().for_each(|group| self.wake(group));
        // Groups that may touch in this step are solved together, and apart from all others.
        let mut pieces = Pieces::new(self.groups.len());
        let groups_of = |pair: [usize; 2]| pair.map(|body| self.bodies[body].group as u32);
        near.iter().map(|near| groups_of(near.0)).for_each(|[a, b]| pieces.join(a, b));
        let (numbers, count) = pieces.into_numbers();
        let (mut islands, mut seats): (Vec<_>, _) = ((0..count).map(|_| Island::default()).collect(), Vec::new());
        let owners: Vec<_> =
            self.bodies.iter().map(|body| (body.group, self.groups[body.group].bodies.start)).collect();
        let (mut bodies, mut joints, mut contacts) =
            (&mut self.bodies[..], &mut self.joints[..], &mut self.ground.contacts[..]);
        for (group, &number) in self.groups.iter_mut().zip(&numbers) {
            let (members, count) = (&mut islands[number as usize].members, group.bodies.len());
            seats.push(members.len());
            members.push(Member {
                bodies: bodies.split_off_mut(..count).unwrap_or_default(),
                joints: joints.split_off_mut(..group.joints.len()).unwrap_or_default(),
                contacts: contacts.split_off_mut(..count).unwrap_or_default(),
                group,
            });
        }
        let island_of = |body: usize| numbers[owners[body].0] as usize;
        let seat = |body: usize| (seats[owners[body].0], body - owners[body].1);
        for (pair, watch) in &mut near {
            islands[island_of(pair[0])].pairs.push((pair.map(seat), watch));
        }
        self.pulls.values().for_each(|pull| islands[island_of(pull.body)].pulls.push((seat(pull.body), pull)));

        let (gravity, friction, size, level) = (self.gravity, self.friction, self.size, self.level);
        let setting =
            Setting { gravity, friction, size, solids: &self.ground.solids, substeps: self.ground.substeps, level };
        match &mut merged(islands)[..] {
            [only] => only.step(&setting),
            all => all.par_iter_mut().for_each(|island| island.step(&setting)),
        }
        self.ground.substeps += SUBSTEPS as u64;
        self.pulls.values_mut().for_each(Pull::arrive);
        self.pairs.finish_step(&near);
    }

    /// Where each body of `group` is to be shown: with no gap at any joint, and none far past its limits.
    pub fn closed_places(&self, group: usize) -> Vec<(DVec3, DQuat)> {
        let bodies = self.bodies_of(group);
        let mut places: Vec<_> =
            self.bodies[bodies.clone()].iter().map(|body| (body.position, body.orientation)).collect();
        for joint in &self.joints[self.joints_of(group)] {
            let [parent, child] = joint.bodies;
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

    /// The widest gap in any joint, in metres, and the most that any is past a limit, in radians.
    #[cfg(feature = "bench")]
    pub fn joint_errors(&self) -> [f64; 2] {
        let errors = self.groups.iter().flat_map(|group| {
            self.joints[group.joints.clone()].iter().map(|joint| joint.errors(&self.bodies[group.bodies.clone()]))
        });
        errors.fold([0.0; 2], |worst, error| [worst[0].max(error[0]), worst[1].max(error[1])])
    }

    /// Kinetic plus potential energy, in joules from the origin's height.
    pub fn energy(&self) -> f64 {
        self.bodies.iter().map(|body| body.energy(self.gravity)).sum()
    }
}

/// The islands with anything awake, put together so that each has enough to fill the lanes.
fn merged(islands: Vec<Island>) -> Vec<Island> {
    let mut islands: Vec<_> =
        islands.into_iter().map(|island| (island.awake().count(), island)).filter(|pair| pair.0 > 0).collect();
    // The largest first, each topped up with the smallest.
    islands.sort_by_key(|pair| pair.0);
    let (mut left, mut full) = (VecDeque::from(islands), Vec::new());
    while let Some((mut count, mut island)) = left.pop_back() {
        while let Some((more, other)) = left.pop_front_if(|other| count + other.0 <= count.next_multiple_of(WIDTH)) {
            count += more;
            island.absorb(other);
        }
        full.push(island);
    }
    full
}
