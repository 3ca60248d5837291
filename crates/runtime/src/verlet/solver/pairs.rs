//! Contacts between the capsules of two bodies, of one group or of two, eight at a time.

use glam::{DVec3, Vec3};

use super::bodies::{Bodies, Nudges, Rows, gather_orientation};
use super::{Member, Setting, each};
use crate::math::lanes::{Filled, Indices, Lanes, Mask, Vector, WIDTH, Wide, wide};
use crate::verlet::broad_phase::{Candidate, approach};
use crate::verlet::group::{Group, Other, Touch};
use crate::verlet::shape::{Shape, WideShape};

/// Skin on skin, beside skin on the floor.
const FRICTION_SHARE: f32 = 0.4;

#[derive(Clone, Copy, Default)]
struct Pair {
    /// From the first group's origin to the second's.
    offset: Vec3,
    allowed: f32,
    tolerated: f32,
    /// The gap that is surely left between the two, and how much of it a substep can close.
    clearance: f32,
    closing: f32,
    /// From the first group's origin, and toward the second body.
    point: Vec3,
    normal: Vec3,
    /// The sum over the substeps, as mass × distance.
    pressure: f32,
}

wide! {
    struct WidePair for Pair { tolerated: R, point: Vector<R>, normal: Vector<R>, pressure: R } reads {
        offset: Vector<R>, allowed: R, clearance: R, closing: R
    }
}

#[derive(Clone)]
struct Batch<R> {
    rows: [Indices; 2],
    shapes: [WideShape<R>; 2],
    pair: WidePair<R>,
    used: usize,
    /// At the predicted pose: whether any lane overlaps, by how much, where, and how far the two have slid.
    is_touching: bool,
    excess: R,
    arms: [Vector<R>; 2],
    slid: Vector<R>,
}

#[derive(Clone, Copy)]
enum Source {
    /// One of a group's own pairs.
    Own(usize),
    /// One of the world's candidates.
    Between(usize),
}

#[derive(Clone, Copy)]
struct Entry {
    colour: usize,
    source: Source,
    /// The group and the body of each.
    bodies: [(usize, usize); 2],
    rows: [usize; 2],
    shapes: [Shape; 2],
    pair: Pair,
    origin: DVec3,
    /// Its batch and its lane.
    slot: (usize, usize),
}

#[derive(Clone)]
pub(super) struct Pairs<R> {
    batches: Vec<Batch<R>>,
    entries: Vec<Entry>,
    /// For each row, the colours of the pairs that it is in, as bits.
    colours: Vec<u64>,
    /// For each colour, its last batch.
    open: Vec<usize>,
    /// The batches, by colour.
    order: Vec<(usize, usize)>,
}

impl<R> Default for Pairs<R> {
    fn default() -> Self {
        Self { batches: Vec::new(), entries: Vec::new(), colours: Vec::new(), open: Vec::new(), order: Vec::new() }
    }
}

impl<R: Wide> Pairs<R> {
    pub fn load<'a>(
        &mut self,
        zero: R,
        (members, groups): (&[Member], &[Option<Group>]),
        between: impl Iterator<Item = (usize, &'a Candidate)>,
        bodies: &Bodies<R>,
        setting: &Setting,
    ) {
        self.entries.clear();
        self.colours.clear();
        self.colours.resize(bodies.spare_row(), 0);
        for (member, group) in each(members, groups).filter(|(_, group)| !(group.is_asleep() || group.is_inert)) {
            for (at, own) in group.pairs.iter().enumerate() {
                let [a, b] = own.bodies.map(|body| &group.bodies[body]);
                let (reach, apart) = (a.sweep.radius + b.sweep.radius, (a.position - b.position).as_vec3());
                if apart.length_squared() < reach * reach
                    && !(a.is_kinematic() && b.is_kinematic())
                    && let Some((depth, closing)) =
                        approach(a, b, group.size).filter(|found| own.allowed - found.0 < found.1)
                {
                    let tolerated = if group.is_placed { depth.max(0.0) } else { group.tolerated[at] };
                    let bodies = own.bodies.map(|body| (member.group as u32, body as u32));
                    let candidate = Candidate { bodies, allowed: own.allowed, tolerated, gap: -depth, closing };
                    self.add(Source::Own(at), &candidate, [(member, group); 2], setting);
                }
            }
        }
        for (at, candidate) in between {
            let find = |(group, _): (u32, u32)| {
                let member = members[members.binary_search_by_key(&(group as usize), |member| member.group).ok()?];
                Some((member, groups[member.group].as_ref()?))
            };
            if let [Some(first), Some(second)] = candidate.bodies.map(find) {
                self.add(Source::Between(at), candidate, [first, second], setting);
            }
        }
        self.fill_batches(zero, bodies.spare_row());
    }

    fn add(&mut self, source: Source, candidate: &Candidate, groups: [(Member, &Group); 2], setting: &Setting) {
        let bodies = candidate.bodies.map(|(group, body)| (group as usize, body as usize));
        let rows = [0, 1].map(|side| groups[side].0.first + bodies[side].1);
        // Past 64 colours each pair is solved alone.
        let colour = (self.colours[rows[0]] | self.colours[rows[1]]).trailing_ones();
        rows.iter().for_each(|&row| self.colours[row] |= 1u64.checked_shl(colour).unwrap_or(0));
        let (origin, Candidate { allowed, tolerated, gap, closing, .. }) = (groups[0].1.origin(), *candidate);
        let pair = Pair {
            offset: (groups[1].1.origin() - origin).as_vec3(),
            allowed,
            tolerated,
            clearance: gap + allowed - tolerated,
            closing: closing / setting.substeps as f32,
            ..Pair::default()
        };
        let shapes = [0, 1].map(|side| groups[side].1.bodies[bodies[side].1].shape);
        self.entries.push(Entry { colour: colour as usize, source, bodies, rows, shapes, pair, origin, slot: (0, 0) });
    }

    fn fill_batches(&mut self, zero: R, spare: usize) {
        let none = Vector::filled(zero);
        let mut idle = Batch {
            rows: [Indices::all(spare); 2],
            shapes: Filled::filled(zero),
            pair: WidePair::filled(zero),
            used: 0,
            is_touching: false,
            excess: zero,
            arms: [none; 2],
            slid: none,
        };
        idle.pair.clearance = zero.with(f32::INFINITY);
        self.batches.clear();
        self.order.clear();
        self.open.clear();
        self.open.resize(u64::BITS as usize, usize::MAX);
        for entry in &mut self.entries {
            let open = self.open.get(entry.colour).copied();
            let at =
                open.filter(|&at| self.batches.get(at).is_some_and(|batch| batch.used < WIDTH)).unwrap_or_else(|| {
                    self.order.push((entry.colour, self.batches.len()));
                    self.batches.push(idle.clone());
                    self.batches.len() - 1
                });
            self.open.get_mut(entry.colour).into_iter().for_each(|open| *open = at);
            let (lane, batch) = (self.batches[at].used, &mut self.batches[at]);
            batch.pair.load(lane, &entry.pair);
            batch.shapes.load(lane, &entry.shapes);
            (0..2).for_each(|side| batch.rows[side].set(lane, entry.rows[side]));
            (batch.used, entry.slot) = (lane + 1, (at, lane));
        }
        self.order.sort_unstable();
    }

    pub fn store(&mut self, groups: &mut [Option<Group>], candidates: &mut [Candidate], setting: &Setting) {
        for Entry { source, bodies, pair, origin, slot, .. } in &mut self.entries {
            self.batches[slot.0].pair.store(slot.1, pair);
            match *source {
                Source::Own(at) => {
                    groups[bodies[0].0].iter_mut().for_each(|group| group.tolerated[at] = pair.tolerated)
                }
                Source::Between(at) => {
                    candidates[at].tolerated = pair.tolerated;
                    let (point, impulse) = (*origin + pair.point.as_dvec3(), pair.pressure / setting.h());
                    for (own, other, normal) in
                        [(bodies[0], bodies[1], -pair.normal), (bodies[1], bodies[0], pair.normal)]
                    {
                        let touch = Touch { body: own.1, other: Other::Body(other.0, other.1), point, normal, impulse };
                        let awake = groups[own.0].as_mut().filter(|group| impulse > 0.0 && !group.is_asleep());
                        awake.into_iter().for_each(|group| group.touches.push(touch));
                    }
                }
            }
        }
    }

    #[inline(always)]
    pub fn prepare(&mut self, zero: R, rows: &Rows) {
        for batch in &mut self.batches {
            batch.pair.clearance = batch.pair.clearance - batch.pair.closing;
            let may_touch = !batch.pair.clearance.is_above(0.0);
            batch.is_touching = may_touch.any() && batch.prepare(may_touch, zero, rows);
        }
    }

    #[inline(always)]
    pub fn solve(&mut self, zero: R, rows: &mut Rows, friction: f32) {
        for &(_, at) in &self.order {
            let Batch { rows: at, pair, is_touching: true, excess, arms, slid, .. } = &mut self.batches[at] else {
                continue;
            };
            let (mut a, mut b) = (Nudges::gather(zero, rows, &at[0]), Nudges::gather(zero, rows, &at[1]));
            let (parted, normal) = (b.at(arms[1]) - a.at(arms[0]), pair.normal);
            let (direction, slip) = (*slid + parted).across(normal).direction_and_length();
            let along_normal = a.inverse_mass_along(arms[0], normal) + b.inverse_mass_along(arms[1], normal);
            let along_slip = a.inverse_mass_along(arms[0], direction) + b.inverse_mass_along(arms[1], direction);
            let is_pressed = excess.is_above(0.0) & along_normal.is_above(0.0);
            let pressure = ((*excess - parted.dot(normal)).at_least(0.0) / along_normal).or(is_pressed, zero);
            let grip = (slip / along_slip).min(pressure * (FRICTION_SHARE * friction)).or(is_pressed, zero);
            let impulse = (normal * pressure).plus(direction, -grip);
            pair.pressure = pair.pressure + pressure;
            a.push(arms[0], -impulse);
            b.push(arms[1], impulse);
            a.scatter(rows, &at[0]);
            b.scatter(rows, &at[1]);
        }
    }
}

#[inline(always)]
fn placed<R: Wide>(shape: &WideShape<R>, centre: Vector<R>, rows: &Rows, at: &Indices) -> WideShape<R> {
    let axes = gather_orientation(shape.radius, rows, at).to_matrix();
    WideShape { ends: [centre + axes * shape.ends[0], centre + axes * shape.ends[1]], radius: shape.radius }
}

/// How far the prediction moves the point of a body that is `arm` from its centre.
#[inline(always)]
fn motion<R: Wide>(arm: Vector<R>, rows: &Rows, at: &Indices) -> Vector<R> {
    arm.x.gather_vector(&rows.moves, at).0.plus_cross(arm.x.gather_vector(&rows.rotations, at).0, arm)
}

impl<R: Wide> Batch<R> {
    /// Measures the lanes of `mask`. Returns whether any overlaps.
    #[inline(always)]
    fn prepare(&mut self, mask: R::Mask, zero: R, rows: &Rows) -> bool {
        let (pair, [first, second]) = (&mut self.pair, &self.rows);
        let centres =
            [zero.gather_vector(&rows.positions, first).0, zero.gather_vector(&rows.positions, second).0 + pair.offset];
        let (a, b) =
            (placed(&self.shapes[0], centres[0], rows, first), placed(&self.shapes[1], centres[1], rows, second));
        let (depth, normal, point) = a.overlap(&b);
        pair.tolerated = pair.tolerated.min(depth).at_least(0.0).or(mask, pair.tolerated);
        self.excess = (depth - pair.allowed.max(pair.tolerated)).or(mask, zero);
        pair.clearance = (-self.excess).or(mask, pair.clearance);
        let is_touching = self.excess.is_above(0.0);
        if !is_touching.any() {
            return false;
        }
        (pair.normal, pair.point) = (normal.or(is_touching, pair.normal), point.or(is_touching, pair.point));
        self.arms = [point - centres[0], point - centres[1]];
        self.slid = motion(self.arms[1], rows, second) - motion(self.arms[0], rows, first);
        true
    }
}
