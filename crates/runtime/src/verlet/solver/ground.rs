//! Contacts between bodies' spheres and the colliders. A round has one contact for each of a block's eight bodies.
//!
//! A sphere is kept in front of a plane that it was in front of when the step began, so no speed takes it through a
//! thin wall. On a surface that is not flat, the plane is found afresh when the sphere reaches it.

use std::ops::Range;

use glam::{DVec3, Vec3};

use super::bodies::{Block, Bodies, Corrections, gather_orientation};
use super::narrow_phase::{Found, NarrowPhase, Surface};
use super::{Member, Setting};
use crate::verlet::group::{CachedContact, Group, Other, Touch};
use crate::verlet::lanes::{Filled, Lanes, Mask, Vector, WIDTH, Wide, wide};

/// A sphere that starts inside a collider is eased out at this many figure lengths a second.
const EASING_RATE: f32 = 0.28;
/// Friction remembers a slip of up to this share of a figure's length, and undoes it when it
/// can. Forgetting it each substep lets a body creep down the gentlest slope.
const REMEMBERED_SLIP: f32 = 1e-4;
/// A contact that is lost for no longer than this, in seconds, is still the same contact.
const MEMORY: f32 = 0.007;
/// The plane of a curved surface is trusted for this many seconds.
const PLANE_LIFE: f32 = 0.004;
/// The substep before this one, with room for rounding.
const LAST_SUBSTEP: f32 = 1.5;

/// Positions are from the group's origin, in a space that moves with the surface. Times are in substeps of this step.
#[derive(Debug, Clone, Copy, Default)]
struct Contact {
    /// In the body's space.
    centre: Vec3,
    radius: f32,
    /// The plane is the points p with `normal · p = offset`.
    normal: Vec3,
    offset: f32,
    /// When the plane must be found again.
    stale: f32,
    /// How far the surface moves in a substep.
    carried: Vec3,
    size: f32,
    /// How deep it may be, because it started that deep.
    allowed: f32,
    /// Where friction holds it, and when it last touched.
    anchor: Vec3,
    touched: f32,
    /// The sum over the substeps, as mass × distance.
    pressure: f32,
}

wide! {
    struct Round for Contact {
        normal: Vector<R>, offset: R, stale: R, allowed: R, anchor: Vector<R>, touched: R, pressure: R
    } reads {
        centre: Vector<R>, radius: R, carried: Vector<R>, size: R
    }
}

#[derive(Debug, Clone)]
struct Entry {
    group: usize,
    key: [u32; 4],
    surface: Surface,
    origin: DVec3,
    contact: Contact,
    /// Its body's row, and which of that body's contacts it is.
    row: usize,
    rank: usize,
}

#[derive(Clone)]
pub(super) struct Ground<R> {
    narrow_phase: NarrowPhase,
    entries: Vec<Entry>,
    /// Each with the entry of each lane.
    rounds: Vec<(Round<R>, [u32; WIDTH])>,
    /// For each block, its rounds.
    blocks: Vec<Range<usize>>,
    /// Whether any surface moves, and whether any sphere is being eased out.
    is_moving: bool,
    is_easing: bool,
}

impl<R> Default for Ground<R> {
    fn default() -> Self {
        let (narrow_phase, entries, rounds, blocks) = Default::default();
        Self { narrow_phase, entries, rounds, blocks, is_moving: false, is_easing: false }
    }
}

/// `cache` is what is left of the group's, which is walked through in step with the search.
fn contact(found: &Found, group: &Group, cache: &mut &[CachedContact], setting: &Setting) -> Contact {
    *cache = &cache[cache.iter().take_while(|cached| cached.key < found.key).count()..];
    let (cached, position) =
        (cache.first().filter(|cached| cached.key == found.key), (found.position - group.origin()).as_vec3());
    let (collider, anchor) =
        (setting.colliders[found.surface.collider].as_ref(), cached.and_then(|cached| cached.anchor));
    Contact {
        centre: found.sphere.centre,
        radius: found.sphere.radius,
        normal: found.normal,
        offset: found.normal.dot(position) - found.distance,
        stale: if found.surface.is_flat { f32::INFINITY } else { 1.0 },
        carried: collider.map_or(Vec3::ZERO, |collider| collider.displacement(found.position))
            / setting.substeps as f32,
        size: group.size,
        allowed: cached.map_or((found.sphere.radius - found.distance).max(0.0), |cached| cached.allowed),
        anchor: anchor.map_or(Vec3::ZERO, |anchor| (anchor - group.origin()).as_vec3()),
        touched: if anchor.is_some() { 0.0 } else { f32::NEG_INFINITY },
        pressure: 0.0,
    }
}

impl<R: Wide> Ground<R> {
    pub fn load<'a>(
        &mut self,
        zero: R,
        members: impl Iterator<Item = (Member, &'a Group)>,
        blocks: usize,
        setting: &Setting,
    ) {
        self.narrow_phase.clear();
        self.entries.clear();
        self.blocks.clear();
        self.blocks.resize(blocks, 0..0);
        for (member, group) in members.filter(|(_, group)| !group.is_asleep()) {
            let (fastest, mut cache) =
                (group.bodies.iter().map(|body| body.top_speed()).fold(0.0, f32::max), &group.cache[..]);
            for body in (0..group.bodies.len()).filter(|&body| !group.bodies[body].is_kinematic()) {
                let (row, first) = (member.first + body, self.entries.len());
                self.narrow_phase.search(group, body, fastest, setting.colliders, &mut |found| {
                    let (contact, rank) = (contact(&found, group, &mut cache, setting), self.entries.len() - first);
                    let (key, surface, origin) = (found.key, found.surface, group.origin());
                    self.entries.push(Entry { group: member.group, key, surface, origin, contact, row, rank });
                });
                let rounds = &mut self.blocks[row / WIDTH].end;
                *rounds = (self.entries.len() - first).max(*rounds);
            }
        }
        let (mut count, mut idle) = (0, Round::filled(zero));
        for rounds in &mut self.blocks {
            (*rounds, count) = (count..count + rounds.end, count + rounds.end);
        }
        (idle.offset, idle.stale) = (zero.with(-1.0), zero.with(f32::INFINITY));
        self.rounds.clear();
        self.rounds.resize(count, (idle, [0; WIDTH]));
        for (entry, at) in self.entries.iter().zip(0..) {
            let (round, sources) = &mut self.rounds[self.blocks[entry.row / WIDTH].start + entry.rank];
            round.load(entry.row % WIDTH, &entry.contact);
            sources[entry.row % WIDTH] = at;
        }
        self.is_moving = self.entries.iter().any(|entry| entry.contact.carried != Vec3::ZERO);
        self.is_easing = self.entries.iter().any(|entry| entry.contact.allowed > 0.0);
    }

    pub fn store(&mut self, members: &[Member], groups: &mut [Option<Group>], setting: &Setting) {
        for member in members {
            groups[member.group].iter_mut().filter(|group| !group.is_asleep()).for_each(|group| group.cache.clear());
        }
        let (h, substeps) = (setting.h(), setting.substeps as f32);
        for Entry { group, key, surface, origin, contact, row, rank } in &mut self.entries {
            let Some(group) = &mut groups[*group] else { continue };
            self.rounds[self.blocks[*row / WIDTH].start + *rank].0.store(*row % WIDTH, contact);
            let point = *origin + (contact.anchor + contact.carried * substeps).as_dvec3();
            let anchor = (contact.touched >= substeps - MEMORY / h).then_some(point);
            group.cache.push(CachedContact { key: *key, allowed: contact.allowed, anchor });
            if contact.pressure > 0.0 {
                let (point, normal) = (point - (contact.normal * contact.radius).as_dvec3(), contact.normal);
                let (body, other) = (key[0] as usize, Other::Collider(surface.collider));
                group.touches.push(Touch { body, other, point, normal, impulse: contact.pressure / h });
            }
        }
    }

    #[inline(always)]
    pub fn solve(&mut self, bodies: &mut Bodies<R>, setting: &Setting, substep: usize) {
        let (now, h) = ((substep + 1) as f32, setting.h());
        for ((block, at), rounds) in bodies.blocks.iter().zip(&self.blocks) {
            if rounds.is_empty() {
                continue;
            }
            let zero = block.position.x.with(0.0);
            let (mut own, axes) =
                (Corrections::gather(zero, &bodies.rows, at), gather_orientation(zero, &bodies.rows, at).to_matrix());
            let (predicted, mut is_pushed) = (block.position + block.moved, false);
            for (round, sources) in &mut self.rounds[rounds.clone()] {
                let lever = axes * round.centre;
                let mut position = predicted + lever + own.at(lever);
                if self.is_moving {
                    position = position.plus(round.carried, zero.with(-now));
                }
                let mut depth = round.radius + round.offset - round.normal.dot(position);
                if self.is_easing {
                    round.allowed =
                        round.size.mul_add(zero.with(-EASING_RATE * h), round.allowed).min(depth).at_least(0.0);
                }
                if !depth.exceeds(round.allowed).any() {
                    continue;
                }
                let before = position - block.moved.plus_cross(block.rotated, lever) - own.at(lever) + round.carried;
                let is_stale = depth.exceeds(round.allowed) & !round.stale.is_above(now);
                if is_stale.any() {
                    let stale = zero.with(1.0).or(is_stale, zero);
                    find_planes(round, stale, before, (&self.narrow_phase, &self.entries, sources), setting, now);
                    depth = round.radius + round.offset - round.normal.dot(position);
                }
                round.solve(&mut own, block, [lever, position, before], depth, setting, now);
                is_pushed = true;
            }
            if is_pushed {
                own.scatter(&mut bodies.rows, at);
            }
        }
    }
}

/// Sets the plane, in each lane where `stale` is 1, to the nearest to where the sphere was `before` this substep.
#[inline(never)]
fn find_planes<R: Wide>(
    round: &mut Round<R>,
    stale: R,
    before: Vector<R>,
    (narrow_phase, entries, sources): (&NarrowPhase, &[Entry], &[u32; WIDTH]),
    setting: &Setting,
    now: f32,
) {
    for lane in (0..WIDTH).filter(|&lane| stale.lanes()[lane] > 0.0) {
        let (entry, mut position, mut old) = (&entries[sources[lane] as usize], Vec3::ZERO, Vec3::ZERO);
        before.store(lane, &mut position);
        round.normal.store(lane, &mut old);
        let collider = setting.colliders[entry.surface.collider].as_ref();
        let found =
            collider.and_then(|own| narrow_phase.measure(own, &entry.surface, entry.origin + position.as_dvec3()));
        match found {
            // It has been dragged past the middle of a thin solid, and must go back the way that it came.
            Some((_, normal)) if normal.dot(old) < -0.5 => {}
            Some((distance, normal)) => {
                round.normal.load(lane, &normal);
                round.offset.lanes_mut()[lane] = normal.dot(position) - distance;
            }
            // It has passed beside the surface.
            None => round.offset.lanes_mut()[lane] = f32::MIN,
        }
        round.stale.lanes_mut()[lane] = now + PLANE_LIFE / setting.h();
    }
}

impl<R: Wide> Round<R> {
    /// `lever` is from the body's centre to the sphere's, which is at `position` and was at `before`.
    #[inline(always)]
    fn solve(
        &mut self,
        own: &mut Corrections<R>,
        block: &Block<R>,
        [lever, position, before]: [Vector<R>; 3],
        depth: R,
        setting: &Setting,
        now: f32,
    ) {
        let (zero, normal, mask) = (depth.with(0.0), self.normal, depth.exceeds(self.allowed));
        let (arm, corrected) = (lever.plus(normal, -self.radius), own.at(lever));
        let pressure = ((depth - self.allowed) / own.inverse_mass_along(arm, normal)).or(mask, zero);
        own.push(arm, normal * pressure);

        // A ball's point of contact is not its centre: it may roll.
        let rolled = (normal * self.radius).cross(block.rotated + own.twist);
        let is_recent = self.touched.is_above(now - LAST_SUBSTEP - MEMORY / setting.h());
        let slip = (position + (own.at(lever) - corrected) + rolled - self.anchor.or(is_recent, before)).across(normal);
        let (direction, length) = slip.direction_and_length();
        let inverse_mass = own.inverse_mass_along(arm, direction);
        let undone = length.min(pressure * setting.friction * inverse_mass);
        own.push(arm, direction * (-undone / inverse_mass).or(mask, zero));
        let remembered = (length - undone).min(self.size * REMEMBERED_SLIP);
        self.anchor = (position + (own.at(lever) - corrected)).plus(direction, -remembered).or(mask, self.anchor);
        (self.touched, self.pressure) = (zero.with(now).or(mask, self.touched), self.pressure + pressure);
    }
}
