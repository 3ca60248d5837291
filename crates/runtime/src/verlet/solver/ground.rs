//! Contacts between bodies' spheres and the colliders. A round has one contact for each of a block's eight bodies.
//!
//! A contact is a stiff spring that is solved with the figure's whole tree, so a light foot bears the body that lands on it.
//! It acts from when the prediction passes the surface, for as long as it pushes.
//!
//! A sphere is kept in front of a plane that it was in front of when the step began, so no speed takes it through a
//! thin wall. On a surface that is not flat, the plane is found afresh when the sphere reaches it.

use std::ops::Range;

use glam::{DVec3, Vec3};

use super::articulated::{Articulated, Correction};
use super::bodies::{Block, Bodies};
use super::narrow_phase::{Found, NarrowPhase, Surface};
use super::{Member, Setting};
use crate::math::lanes::{Filled, Lanes, Mask, Quaternion, Vector, WIDTH, Wide, wide};
use crate::verlet::group::{CachedContact, Group, Other, Touch};

/// A sphere that starts inside a collider is eased out at this many figure lengths a second.
const EASING_RATE: f32 = 0.28;
/// Friction is a spring until a contact has slipped by this share of a figure's length, so that a body does not creep down
/// a gentle slope.
const REMEMBERED_SLIP: f32 = 1e-4;
/// A contact is a spring that adds this share of its figure's mass over a substep. A stiffer one makes a landing gain energy.
const STIFFNESS: f32 = 1.0;
/// The share of its depth that a sphere keeps through a substep. Pushed out at once, it would bounce.
const DEPTH_LEFT: f32 = 0.75;
/// The plane of a curved surface is trusted for this many seconds.
const PLANE_LIFE: f32 = 0.004;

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
    /// The spring that keeps it out, as the mass that it adds over a substep.
    stiffness: f32,
    /// The slip that friction has not yet undone.
    slip: Vec3,
    /// How hard it was pressed in the last substep, and the sum over the substeps, as mass × distance.
    load: f32,
    pressure: f32,
}

wide! {
    struct WideContact for Contact {
        normal: Vector<R>, offset: R, stale: R, allowed: R, slip: Vector<R>, load: R, pressure: R
    } reads {
        centre: Vector<R>, radius: R, carried: Vector<R>, size: R, stiffness: R
    }
}

#[derive(Clone, Copy)]
struct Round<R> {
    contact: WideContact<R>,
    /// The entry of each lane.
    sources: [u32; WIDTH],
    /// Whether any lane acts in this substep. If so, at the predicted pose: the stiffness of those that do, the way from the
    /// pivot to the point of contact, how far that must be pushed out, and its slip.
    is_pressed: bool,
    stiffness: R,
    arm: Vector<R>,
    excess: R,
    slip: Vector<R>,
}

#[derive(Debug, Clone)]
struct Entry {
    group: usize,
    key: [u32; 4],
    surface: Surface,
    origin: DVec3,
    /// Where the sphere is nearest the surface, at the start of the step.
    point: DVec3,
    contact: Contact,
    /// Its body's row, and which of that body's contacts it is.
    row: usize,
    rank: usize,
}

#[derive(Clone)]
pub(super) struct Ground<R> {
    narrow_phase: NarrowPhase,
    entries: Vec<Entry>,
    rounds: Vec<Round<R>>,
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
fn contact(found: &Found, (group, mass): (&Group, f32), cache: &mut &[CachedContact], setting: &Setting) -> Contact {
    *cache = &cache[cache.iter().take_while(|cached| cached.key < found.key).count()..];
    let (cached, position) =
        (cache.first().filter(|cached| cached.key == found.key), (found.position - group.origin()).as_vec3());
    let collider = setting.colliders[found.surface.collider].as_ref();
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
        stiffness: STIFFNESS * mass,
        slip: cached.map_or(Vec3::ZERO, |cached| cached.slip),
        load: cached.map_or(0.0, |cached| cached.load),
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
            let mass = group.mass();
            for body in (0..group.bodies.len()).filter(|&body| !group.bodies[body].is_kinematic()) {
                let (row, first) = (member.first + body, self.entries.len());
                self.narrow_phase.search(group, body, fastest, setting.colliders, &mut |found| {
                    let (contact, rank) =
                        (contact(&found, (group, mass), &mut cache, setting), self.entries.len() - first);
                    let (key, surface, origin) = (found.key, found.surface, group.origin());
                    let point = found.position - (found.normal * found.distance).as_dvec3();
                    self.entries.push(Entry { group: member.group, key, surface, origin, point, contact, row, rank });
                });
                let rounds = &mut self.blocks[row / WIDTH].end;
                *rounds = (self.entries.len() - first).max(*rounds);
            }
        }
        let (mut count, mut idle) = (0, WideContact::filled(zero));
        for rounds in &mut self.blocks {
            (*rounds, count) = (count..count + rounds.end, count + rounds.end);
        }
        (idle.offset, idle.stale, idle.size) = (zero.with(-1.0), zero.with(f32::INFINITY), zero.with(1.0));
        self.rounds.clear();
        let none = Vector::filled(zero);
        let sources = [0; WIDTH];
        self.rounds.resize(
            count,
            Round { contact: idle, sources, is_pressed: false, stiffness: zero, arm: none, excess: zero, slip: none },
        );
        for (entry, at) in self.entries.iter().zip(0..) {
            let Round { contact, sources, .. } = &mut self.rounds[self.blocks[entry.row / WIDTH].start + entry.rank];
            contact.load(entry.row % WIDTH, &entry.contact);
            sources[entry.row % WIDTH] = at;
        }
        self.is_moving = self.entries.iter().any(|entry| entry.contact.carried != Vec3::ZERO);
        self.is_easing = self.entries.iter().any(|entry| entry.contact.allowed > 0.0);
    }

    pub fn store(&mut self, members: &[Member], groups: &mut [Option<Group>], bodies: &Bodies<R>, setting: &Setting) {
        for member in members {
            groups[member.group].iter_mut().filter(|group| !group.is_asleep()).for_each(|group| group.cache.clear());
        }
        for Entry { group, key, surface, point, contact, row, rank, .. } in &mut self.entries {
            let Some(group) = &mut groups[*group] else { continue };
            self.rounds[self.blocks[*row / WIDTH].start + *rank].contact.store(*row % WIDTH, contact);
            let Contact { allowed, load, slip, normal, pressure, .. } = *contact;
            let sunk = || {
                let position = bodies.point(*row, contact.centre) - contact.carried * setting.substeps as f32;
                (contact.radius + contact.offset - normal.dot(position) - allowed).max(0.0)
            };
            let way_out = if surface.is_flat { Vec3::ZERO } else { normal * sunk() };
            group.cache.push(CachedContact { key: *key, allowed, way_out, load, slip });
            if pressure > 0.0 {
                let (body, other) = (key[0] as usize, Other::Collider(surface.collider));
                group.touches.push(Touch { body, other, point: *point, normal, impulse: pressure / setting.h() });
            }
        }
    }

    /// Adds to the bodies of a block a spring for each contact that acts in this substep.
    #[inline(always)]
    pub fn press(
        &mut self,
        number: usize,
        (block, own): (&Block<R>, &mut Articulated<R>),
        orientation: Quaternion<R>,
        setting: &Setting,
        substep: usize,
    ) {
        let (now, zero, axes) = ((substep + 1) as f32, orientation.w.with(0.0), orientation.to_matrix());
        let predicted = block.position + block.moved;
        for round in &mut self.rounds[self.blocks[number].clone()] {
            let (lever, contact) = (axes * round.contact.centre, &mut round.contact);
            let mut position = predicted + lever;
            if self.is_moving {
                position = position.plus(contact.carried, zero.with(-now));
            }
            let mut depth = contact.depth(position);
            if self.is_easing {
                let eased = contact.size.mul_add(zero.with(-EASING_RATE * setting.h()), contact.allowed);
                contact.allowed = eased.min(depth).at_least(0.0);
            }
            let is_near = depth.exceeds(contact.allowed) | contact.load.is_above(0.0);
            round.is_pressed = is_near.any();
            if !round.is_pressed {
                continue;
            }
            let motion = block.moved.plus_cross(block.rotated, lever) - contact.carried;
            let is_stale = is_near & !contact.stale.is_above(now);
            if is_stale.any() {
                let (stale, near) =
                    (zero.with(1.0).or(is_stale, zero), (&self.narrow_phase, &self.entries[..], &round.sources));
                find_planes(contact, stale, position - motion, near, setting, now);
                depth = contact.depth(position);
            }
            round.press((block, own), is_near, [lever, motion], depth, setting.friction);
        }
    }

    /// Once a block's correction is known: how hard each contact pushed, and how far it slipped.
    #[inline(always)]
    pub fn remember(&mut self, number: usize, correction: &Correction<R>) {
        for round in &mut self.rounds[self.blocks[number].clone()] {
            let Round { contact, is_pressed: true, stiffness, arm, excess, slip, .. } = round else { continue };
            let (moved, most) = (correction.at(*arm), contact.size * REMEMBERED_SLIP);
            let (push, slip) =
                (contact.normal.dot_plus(-moved, *excess) * *stiffness, (*slip + moved).across(contact.normal));
            (contact.load, contact.pressure) = (push.at_least(0.0), contact.pressure + push);
            contact.slip = (slip * (most / slip.length().max(most))).or(stiffness.is_above(0.0), contact.slip);
        }
    }
}

/// Sets the plane, in each lane where `stale` is 1, to the nearest to where the sphere was `before` this substep.
#[inline(never)]
fn find_planes<R: Wide>(
    round: &mut WideContact<R>,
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
            None => (round.offset.lanes_mut()[lane], round.load.lanes_mut()[lane]) = (f32::MIN, 0.0),
        }
        round.stale.lanes_mut()[lane] = now + PLANE_LIFE / setting.h();
    }
}

impl<R: Wide> WideContact<R> {
    #[inline(always)]
    fn depth(&self, position: Vector<R>) -> R {
        self.normal.dot_plus(-position, self.radius + self.offset)
    }
}

impl<R: Wide> Round<R> {
    /// `lever` is from the body's centre to the sphere's, which the prediction moves by `motion` over the surface.
    #[inline(always)]
    fn press(
        &mut self,
        (block, own): (&Block<R>, &mut Articulated<R>),
        is_near: R::Mask,
        [lever, motion]: [Vector<R>; 2],
        depth: R,
        friction: f32,
    ) {
        let (contact, zero, normal) = (&self.contact, depth.with(0.0), self.contact.normal);
        let (after, approach) = (depth - contact.allowed, -normal.dot(motion));
        let (before, is_pressed) = (after - approach, contact.load.is_above(0.0));
        // A sphere that arrives in this substep is braked, for the share of it that it is inside. A spring to the surface would
        // pull it there if the rest of its figure stopped first, and so add energy.
        let share = zero.with(1.0).or(before.is_above(0.0), (after / approach).or(after.is_above(0.0), zero));
        let excess = approach + before.at_least(0.0) * (1.0 - DEPTH_LEFT);
        // Gravity alone starts no contact, or one would hold down a foot that is being lifted.
        let acts = is_near & (is_pressed | normal.dot_plus(block.fall, excess + before.at_most(0.0)).is_above(0.0));
        // A ball's point of contact is not its centre: it may roll.
        let reach = normal * -contact.radius;
        (self.stiffness, self.excess) = ((contact.stiffness * share).or(acts, zero), excess.or(acts, zero));
        (self.arm, self.slip) =
            (block.arm + lever + reach, (contact.slip + motion).plus_cross(block.rotated, reach).across(normal));
        // The stiffness at which that slip meets Coulomb's limit, under the load of the last substep.
        let grip =
            (contact.load * friction / self.slip.length().max(contact.size * REMEMBERED_SLIP)).min(self.stiffness);
        own.add_mass(self.arm, grip);
        own.add_mass_along(self.arm, normal, self.stiffness - grip);
        own.push(self.arm, (normal * (self.excess * self.stiffness)).plus(self.slip, -grip));
    }
}
