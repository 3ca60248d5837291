//! Groups of bodies and the colliders that they land on, stepped together.

use fearless_simd::Level;
use glam::{DVec3, Vec3};
#[cfg(feature = "parallel")]
use rayon::prelude::*;

use super::DT;
use super::broad_phase::BroadPhase;
use super::collider::{Collider, Isometry};
use super::group::Group;
use super::solver::{Setting, Solver};
use crate::math::lanes::{Baseline, WIDTH, Wide, Zero};

/// In each step, unless the world is told otherwise.
const USUAL_SUBSTEPS: usize = 8;

/// The solver, compiled for the processor's vector instructions. There is one for each job, to keep its buffers.
#[derive(Clone)]
enum Solvers {
    #[cfg(target_arch = "x86_64")]
    Avx2(Vec<Solver<crate::math::lanes::Avx2>>),
    Baseline(Vec<Solver<Baseline>>),
}

impl Solvers {
    fn new(level: Level) -> Self {
        match Zero::of(level) {
            #[cfg(target_arch = "x86_64")]
            Zero::Avx2(zero) => Self::Avx2(vec![Solver::new(zero)]),
            Zero::Baseline(zero) => Self::Baseline(vec![Solver::new(zero)]),
        }
    }
}

impl std::fmt::Debug for Solvers {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("Solvers")
    }
}

/// Everything that is simulated. Slots that are emptied are used again.
#[derive(Debug, Clone)]
pub(crate) struct World {
    pub gravity: Vec3,
    pub friction: f32,
    pub substeps: usize,
    /// Whether islands are shared out among rayon's threads. The result is the same either way.
    pub is_parallel: bool,
    pub groups: Vec<Option<Group>>,
    pub colliders: Vec<Option<Collider>>,
    broad_phase: BroadPhase,
    /// For each island's leader, its job.
    jobs: Vec<usize>,
    solvers: Solvers,
}

/// Puts `item` in the first empty slot, and returns its index.
fn fill_slot<T>(slots: &mut Vec<Option<T>>, item: T) -> usize {
    let at = slots.iter().position(Option::is_none).unwrap_or_else(|| (slots.push(None), slots.len() - 1).1);
    slots[at] = Some(item);
    at
}

impl World {
    pub fn new(gravity: Vec3) -> Self {
        Self::for_level(gravity, Level::new())
    }

    pub(super) fn for_level(gravity: Vec3, level: Level) -> Self {
        let (groups, colliders, broad_phase, jobs) = Default::default();
        Self {
            gravity,
            friction: 0.0,
            substeps: USUAL_SUBSTEPS,
            is_parallel: false,
            groups,
            colliders,
            broad_phase,
            jobs,
            solvers: Solvers::new(level),
        }
    }

    pub fn add_group(&mut self, group: Group) -> usize {
        fill_slot(&mut self.groups, group)
    }

    /// What lay on it wakes.
    pub fn remove_group(&mut self, group: usize) {
        self.groups[group] = None;
        self.wake_all();
    }

    /// Bodies that are inside it ease out.
    pub fn add_collider(&mut self, collider: Collider) -> usize {
        self.wake_all();
        fill_slot(&mut self.colliders, collider)
    }

    pub fn remove_collider(&mut self, collider: usize) {
        self.colliders[collider] = None;
        self.forget_contacts_with(collider);
    }

    /// Puts it there with no motion between.
    pub fn place_collider(&mut self, collider: usize, at: Isometry) {
        self.colliders[collider].iter_mut().for_each(|own| (own.now, own.next) = (at, at));
        self.forget_contacts_with(collider);
    }

    fn forget_contacts_with(&mut self, collider: usize) {
        for group in self.groups.iter_mut().flatten() {
            group.cache.retain(|cached| cached.key[1] as usize != collider);
            group.touches.clear();
            group.wake();
        }
    }

    pub fn is_asleep(&self) -> bool {
        self.groups.iter().flatten().all(Group::is_asleep)
    }

    pub fn wake_all(&mut self) {
        self.groups.iter_mut().flatten().for_each(Group::wake);
    }

    /// Advances by [`STEP`](super::STEP).
    pub fn step(&mut self) {
        for group in self.groups.iter_mut().flatten() {
            let is_near = |collider: &Collider| {
                let reach =
                    |position: DVec3| collider.displacement(position).length() + super::group::PAIR_MARGIN * group.size;
                group
                    .bodies
                    .iter()
                    .any(|body| (collider.clearance(body.position) as f32) < body.reach + reach(body.position))
            };
            if self.colliders.iter().flatten().any(|collider| collider.is_moving() && is_near(collider)) {
                group.wake();
            }
            if !group.is_asleep() {
                group.prepare_step();
            }
        }
        self.broad_phase.update(&mut self.groups);
        let setting = Setting {
            gravity: self.gravity,
            friction: self.friction,
            substeps: self.substeps,
            colliders: &self.colliders,
        };
        let work = (&mut self.groups[..], &mut self.broad_phase, &mut self.jobs);
        match &mut self.solvers {
            #[cfg(target_arch = "x86_64")]
            Solvers::Avx2(solvers) => solve(solvers, work, &setting, self.is_parallel),
            Solvers::Baseline(solvers) => solve(solvers, work, &setting, self.is_parallel),
        }
        let gravity = self.gravity.length();
        self.groups
            .iter_mut()
            .flatten()
            .filter(|group| !group.is_asleep())
            .for_each(|group| group.finish_step(gravity));
        self.colliders.iter_mut().flatten().for_each(|collider| collider.now = collider.next);
    }

    /// How far along a unit `direction`, within `length`, the first collider is, and its normal there.
    pub fn cast_ray(
        colliders: &[Option<Collider>],
        origin: DVec3,
        direction: Vec3,
        length: f32,
    ) -> Option<(f32, Vec3)> {
        colliders
            .iter()
            .flatten()
            .filter(|own| !own.is_loose)
            .filter_map(|own| own.cast_ray(origin, direction, length))
            .min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// Kinetic plus potential energy, in joules from the origin's height.
    pub fn energy(&self) -> f64 {
        let energy = |body: &super::body::Body| {
            // The velocity is that of half a substep ago, so the height is taken there too.
            let earlier = body.position - (body.velocity * 0.5 * DT / self.substeps as f32).as_dvec3();
            let motion = body.mass * body.velocity.length_squared() + body.inertia * body.spin.length_squared();
            0.5 * f64::from(motion) - f64::from(body.mass) * self.gravity.as_dvec3().dot(earlier)
        };
        self.groups.iter().flatten().flat_map(|group| &group.bodies).map(energy).sum()
    }
}

/// Deals whole islands into jobs with enough groups to fill the lanes, and solves each. Islands share nothing, so the
/// result depends on neither the dealing nor the threads.
fn solve<R: Wide>(
    solvers: &mut Vec<Solver<R>>,
    (groups, broad_phase, jobs): (&mut [Option<Group>], &mut BroadPhase, &mut Vec<usize>),
    setting: &Setting,
    is_parallel: bool,
) {
    let (mut count, mut filled) = (0, WIDTH);
    jobs.resize(groups.len(), 0);
    // There can never be more jobs than this, so none is added while the groups stay the same.
    solvers.resize_with(solvers.len().max(groups.len().div_ceil(WIDTH)), {
        let zero = solvers[0].zero();
        move || Solver::new(zero)
    });
    for island in broad_phase.members.chunk_by(|a, b| a.0 == b.0) {
        if filled >= WIDTH {
            solvers[count].clear();
            (count, filled) = (count + 1, 0);
        }
        island.iter().for_each(|&(_, group)| solvers[count - 1].add_group(group));
        (jobs[island[0].0], filled) = (count - 1, filled + island.len());
    }
    for at in 0..broad_phase.candidates.len() {
        let leader = broad_phase.leader(broad_phase.candidates[at].bodies[0].0 as usize);
        solvers[jobs[leader]].add_candidate(at);
    }
    let (solvers, candidates) = (&mut solvers[..count], &mut broad_phase.candidates);
    let is_shared = cfg!(feature = "parallel") && is_parallel && count > 1;
    #[cfg(feature = "parallel")]
    if is_shared {
        solvers.par_iter_mut().for_each(|solver| solver.solve(groups, candidates, setting));
    }
    for solver in solvers {
        if !is_shared {
            solver.solve(groups, candidates, setting);
        }
        solver.store(groups, candidates, setting);
    }
}
