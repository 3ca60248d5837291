//! One step of some groups that may touch each other, and touch no others. Islands share nothing,
//! so they can be solved on any threads in any order with the same result.

use fearless_simd::Level;
use glam::DVec3;

use super::body::WideBody;
use super::ground::Contacts;
use super::lanes::{Lanes, Real, WIDTH, single};
use super::pack::Pack;
use super::pairs::Watch;
use super::{Body, Group, Joint, Pull, SUBSTEPS, Solid};

/// Lanes are worth their cost when at least this many are in use, on average.
const MIN_IN_A_PACK: usize = 3;

/// A member, and a body of it.
type Seat = (usize, usize);

pub(super) struct Member<'a> {
    pub group: &'a mut Group,
    pub bodies: &'a mut [Body],
    pub joints: &'a mut [Joint],
    pub contacts: &'a mut [Contacts],
}

#[derive(Default)]
pub(super) struct Island<'a> {
    pub members: Vec<Member<'a>>,
    pub pairs: Vec<([Seat; 2], &'a mut Watch<f64>)>,
    pub pulls: Vec<(Seat, &'a Pull)>,
}

pub(super) struct Setting<'a> {
    pub gravity: DVec3,
    pub friction: f64,
    pub size: f64,
    pub solids: &'a [Solid],
    /// How many substeps there have been before this step.
    pub substeps: u64,
    /// The vector instructions to use.
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
    pub level: Level,
}

impl Island<'_> {
    pub fn awake(&self) -> impl Iterator<Item = usize> {
        (0..self.members.len()).filter(|&member| !self.members[member].group.sleep.is_asleep())
    }

    /// Takes in another, so that between them they fill more lanes.
    pub fn absorb(&mut self, other: Self) {
        let moved = |(member, body): Seat| (member + self.members.len(), body);
        self.pairs.extend(other.pairs.into_iter().map(|(seats, watch)| (seats.map(moved), watch)));
        self.pulls.extend(other.pulls.into_iter().map(|(seat, pull)| (moved(seat), pull)));
        self.members.extend(other.members);
    }

    pub fn step(&mut self, setting: &Setting) {
        let (mut awake, build): (Vec<_>, _) =
            (self.awake().collect(), |&member: &usize| self.members[member].group.build);
        awake.sort_by_key(build);
        let packs: Vec<_> = awake.chunk_by(|a, b| build(a) == build(b)).flat_map(|alike| alike.chunks(WIDTH)).collect();
        let is_wide = awake.len() >= MIN_IN_A_PACK * packs.len();
        let singles: Vec<_> = awake.chunks(1).collect();
        if !self.run_fast(is_wide.then_some(&packs), &singles, setting) {
            self.run(0.0, &singles, setting);
        }
        for member in awake {
            let Member { group, bodies, joints, .. } = &mut self.members[member];
            let mut shown: Vec<_> = bodies.iter().map(|body| body.orientation).collect();
            for joint in joints.iter_mut() {
                let [parent, child] = joint.bodies;
                shown[child] = joint.show(shown[parent], shown[child]);
                // A target that is not renewed has stopped moving.
                joint.muscle.target_spin = DVec3::ZERO;
            }
            group.sleep.update(bodies, setting.size, setting.gravity.length());
        }
    }

    /// Runs the `packs` if there are any, or else the `singles`. Returns false if the processor has no AVX2,
    /// which comes with fused multiply-add. Narrower vectors would gain little, and take long to compile.
    #[cfg(target_arch = "x86_64")]
    fn run_fast(&mut self, packs: Option<&[&[usize]]>, singles: &[&[usize]], setting: &Setting) -> bool {
        use fearless_simd::{Simd, SimdBase, f64x8};
        match (packs, setting.level.as_avx512(), setting.level.as_avx2()) {
            (Some(packs), Some(simd), _) => simd.vectorize(
                #[inline(always)]
                || self.run(f64x8::splat(simd, 0.0), packs, setting),
            ),
            (Some(packs), _, Some(simd)) => simd.vectorize(
                #[inline(always)]
                || self.run(f64x8::splat(simd, 0.0), packs, setting),
            ),
            (None, _, Some(simd)) => simd.vectorize(
                #[inline(always)]
                || self.run(0.0, singles, setting),
            ),
            (_, _, None) => return false,
        }
        true
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn run_fast(&mut self, _: Option<&[&[usize]]>, _: &[&[usize]], _: &Setting) -> bool {
        false
    }

    /// All the substeps, with each of `chosen` as a pack.
    #[inline(always)]
    fn run<R: Real>(&mut self, zero: R, chosen: &[&[usize]], setting: &Setting) {
        let mut packed = Packed { packs: Vec::with_capacity(chosen.len()), places: vec![None; self.members.len()] };
        for (pack, members) in chosen.iter().enumerate() {
            packed.packs.push(Pack::load(zero, members, &self.members, setting));
            members
                .iter()
                .enumerate()
                .for_each(|(lane, &member)| packed.places[member] = Some((pack, lane, members.len())));
        }
        let tendons = self.watch_tendons(chosen, setting.size);
        for substep in 1..=SUBSTEPS {
            for pack in &mut packed.packs {
                pack.advance(setting);
            }
            self.solve_tendons(&mut packed, &tendons);
            self.solve_singly(&mut packed, substep as f64 / SUBSTEPS as f64, setting.friction);
            for pack in &mut packed.packs {
                pack.settle(&self.members, setting, (setting.substeps + substep as u64) as f64);
            }
        }
        packed.packs.iter().for_each(|pack| pack.store(&mut self.members, setting.solids.len()));
    }

    /// The tendons that may pull in this step, each as a member and a tendon of it.
    fn watch_tendons(&mut self, chosen: &[&[usize]], size: f64) -> Vec<(usize, usize)> {
        let mut near = Vec::new();
        for &member in chosen.iter().copied().flatten() {
            let Member { group, bodies, joints, .. } = &mut self.members[member];
            let is_flexing = joints.iter().any(Joint::is_working);
            for (at, tendon) in group.tendons.iter_mut().enumerate() {
                near.extend(tendon.watch(bodies, is_flexing, size).then_some((member, at)));
            }
        }
        near
    }

    fn solve_tendons<R: Real>(&mut self, packed: &mut Packed<R>, tendons: &[(usize, usize)]) {
        for &(member, at) in tendons {
            let Member { group, bodies, .. } = &mut self.members[member];
            let tendon = &group.tendons[at];
            tendon.ties.iter().for_each(|tie| _ = packed.fetch((member, tie.body), &mut bodies[tie.body]));
            if tendon.solve(bodies) {
                tendon.ties.iter().for_each(|tie| packed.put_back((member, tie.body), &bodies[tie.body]));
            }
        }
    }

    /// What differs from figure to figure: pulls, and contacts between groups. `done` is the share of the step that has passed.
    #[inline(always)]
    fn solve_singly<R: Real>(&mut self, packed: &mut Packed<R>, done: f64, friction: f64) {
        for &(seat, pull) in &self.pulls {
            let body = &mut self.members[seat.0].bodies[seat.1];
            if packed.fetch(seat, body) {
                let mut pulled: WideBody<f64> = single(&*body);
                pull.solve(&mut pulled, done);
                pulled.store(0, body);
                packed.put_back(seat, body);
            }
        }
        for ([a, b], watch) in &mut self.pairs {
            if watch.count_down()
                && let Ok([first, second]) = self.members.get_disjoint_mut([a.0, b.0])
            {
                let (first, second) = (&mut first.bodies[a.1], &mut second.bodies[b.1]);
                let are_awake = [packed.fetch(*a, first), packed.fetch(*b, second)];
                if watch.solve_between([first, second], are_awake, friction) {
                    packed.put_back(*a, first);
                    packed.put_back(*b, second);
                }
            }
        }
    }
}

struct Packed<R> {
    packs: Vec<Pack<R>>,
    /// For each member that is awake: its pack, its lane, and how many lanes of the pack are in use.
    places: Vec<Option<(usize, usize, usize)>>,
}

impl<R: Real> Packed<R> {
    /// Brings `body` up to date. Returns whether it is awake.
    fn fetch(&self, seat: Seat, body: &mut Body) -> bool {
        self.places[seat.0].map(|(pack, lane, _)| self.packs[pack].bodies[seat.1].store(lane, body)).is_some()
    }

    fn put_back(&mut self, seat: Seat, body: &Body) {
        if let Some((pack, lane, used)) = self.places[seat.0] {
            // The spare lanes go on repeating the last.
            let end = if lane + 1 == used { R::LANES } else { lane + 1 };
            (lane..end).for_each(|lane| self.packs[pack].bodies[seat.1].load(lane, body));
        }
    }
}
