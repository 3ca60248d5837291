//! One step of some groups that touch no others.
//!
//! Each substep predicts where the bodies go, and linearises every constraint there. Contacts between bodies, and tendons,
//! nudge the bodies one after another. Each figure's tree is then solved exactly, with its limits, motors, pulls and contacts
//! with colliders; [`articulated`] has the method.
//!
//! Bodies, joints of one depth, and contacts that share no body are taken eight at a time (Catto 2024, "SIMD Matters"), so one
//! figure fills lanes with its limbs and a heap with its contacts. Positions are `f32`, counted from where each group starts
//! the step, and the motion of a substep is kept apart from them, so that it loses no digits.

mod articulated;
mod bodies;
mod ground;
mod joints;
mod narrow_phase;
mod pairs;
mod singles;

use glam::Vec3;

use self::bodies::gather_orientation;
use super::DT;
use super::broad_phase::Candidate;
use super::collider::Collider;
use super::group::Group;
use crate::math::lanes::Wide;

/// What is the same for every group in a step.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub gravity: Vec3,
    pub friction: f32,
    pub substeps: usize,
    pub colliders: &'a [Option<Collider>],
}

impl Setting<'_> {
    /// Seconds in a substep.
    fn h(&self) -> f32 {
        DT / self.substeps as f32
    }
}

/// A group in a solver: its index in the world, and the row of its first body.
#[derive(Debug, Clone, Copy)]
struct Member {
    group: usize,
    first: usize,
}

/// Its buffers are kept from step to step.
#[derive(Clone)]
pub(super) struct Solver<R> {
    zero: R,
    members: Vec<Member>,
    /// The indices of the candidates between its members.
    candidates: Vec<usize>,
    bodies: bodies::Bodies<R>,
    joints: joints::Joints<R>,
    pairs: pairs::Pairs<R>,
    ground: ground::Ground<R>,
}

/// Each member with its group.
fn each<'a>(members: &'a [Member], groups: &'a [Option<Group>]) -> impl Iterator<Item = (Member, &'a Group)> + Clone {
    members.iter().filter_map(|&member| Some((member, groups[member.group].as_ref()?)))
}

impl<R: Wide> Solver<R> {
    pub fn new(zero: R) -> Self {
        let (members, candidates, bodies, joints, pairs, ground) = Default::default();
        Self { zero, members, candidates, bodies, joints, pairs, ground }
    }

    pub fn zero(&self) -> R {
        self.zero
    }

    pub fn clear(&mut self) {
        self.members.clear();
        self.candidates.clear();
    }

    pub fn add_group(&mut self, group: usize) {
        self.members.push(Member { group, first: 0 });
    }

    pub fn add_candidate(&mut self, index: usize) {
        self.candidates.push(index);
    }

    pub fn solve(&mut self, groups: &[Option<Group>], candidates: &[Candidate], setting: &Setting) {
        self.members.sort_unstable_by_key(|member| member.group);
        self.bodies.load(self.zero, &mut self.members, groups, setting);
        let members = each(&self.members, groups);
        self.joints.load(self.zero, members.clone(), self.bodies.spare_row());
        let between = self.candidates.iter().map(|&at| (at, &candidates[at]));
        self.pairs.load(self.zero, (&self.members, groups), between, &self.bodies, setting);
        self.ground.load(self.zero, members, self.bodies.blocks(), setting);
        self.zero.dispatch(
            #[inline(always)]
            || self.run(groups, setting),
        );
    }

    #[inline(always)]
    fn run(&mut self, groups: &[Option<Group>], setting: &Setting) {
        let (zero, h) = (self.zero, setting.h());
        let has_singles = each(&self.members, groups).any(|(_, group)| singles::has_any(group));
        for substep in 0..setting.substeps {
            self.bodies.predict(h);
            self.pairs.prepare(zero, &self.bodies.rows);
            if has_singles {
                singles::solve_tendons(each(&self.members, groups), &mut self.bodies.rows);
            }
            self.pairs.solve(zero, &mut self.bodies.rows, setting.friction);
            let rows = &mut self.bodies.rows;
            for (number, (block, at)) in self.bodies.blocks.iter().enumerate() {
                let (mut own, orientation) = (block.articulated(zero, rows, at), gather_orientation(zero, rows, at));
                self.ground.press(number, (block, &mut own), orientation, setting, substep);
                own.scatter(&mut rows.articulated, at);
            }
            if has_singles {
                let done = (substep + 1) as f32 / setting.substeps as f32;
                singles::add_pulls(each(&self.members, groups), rows, h, done);
            }
            self.joints.eliminate(zero, rows, h);
            self.bodies.solve_roots(zero);
            self.joints.correct(zero, &mut self.bodies.rows);
            for (number, (block, at)) in self.bodies.blocks.iter_mut().enumerate() {
                let correction = self.bodies.rows.correction(zero, at);
                self.ground.remember(number, &correction);
                block.finish_substep(&correction);
            }
        }
    }

    /// Writes the result into the groups that are awake. One that has left the finite numbers stays where it was.
    pub fn store(&mut self, groups: &mut [Option<Group>], candidates: &mut [Candidate], setting: &Setting) {
        self.pairs.store(groups, candidates, setting);
        self.ground.store(&self.members, groups, &self.bodies, setting);
        self.joints.store(groups);
        for member in &self.members {
            if let Some(group) = groups[member.group].as_mut().filter(|group| !group.is_asleep()) {
                self.bodies.store(member.first, group, setting);
            }
        }
    }
}
