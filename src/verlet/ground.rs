//! Contacts between bodies' probes and the fixed solids.

use glam::DVec3;

use super::body::WideBody;
use super::island::Setting;
use super::lanes::{Filled, Lanes, Mask, Real, Vector, wide};
use super::{Body, H, Probe, Solid};

/// A probe that starts inside a solid is eased out at this many figure lengths a second.
const EASING_RATE: f64 = 0.28;
/// Friction remembers a slip of up to this share of a figure's length, and undoes it when it
/// can. Forgetting it each substep lets a body creep down the gentlest slope.
const REMEMBERED_SLIP: f64 = 1e-4;
/// A contact that is lost for no more than this many substeps is still the same contact.
const MEMORY_SUBSTEPS: f64 = 8.0;

/// What is remembered between one probe and one solid.
#[derive(Debug, Clone, Copy, Default)]
struct Contact {
    /// The substep of the last touch; 0 for never.
    touched: f64,
    /// The plane of that touch: the points p with `normal · p = offset`.
    normal: DVec3,
    offset: f64,
    /// Where friction holds the probe.
    anchor: DVec3,
    /// How deep it may be, because it started that deep.
    allowed: f64,
}

/// One body's, by solid and then by probe.
#[derive(Debug, Clone)]
pub(super) struct Contacts(Vec<Contact>);

#[derive(Debug, Clone, Default)]
pub(super) struct Ground {
    pub solids: Vec<Solid>,
    /// For each body.
    pub contacts: Vec<Contacts>,
    pub substeps: u64,
}

impl Ground {
    pub fn new(solids: Vec<Solid>) -> Self {
        Self { solids, ..Self::default() }
    }

    /// Takes in the bodies that are new, however deep in a solid they are.
    pub fn admit(&mut self, bodies: &[Body]) {
        for body in &bodies[self.contacts.len()..] {
            let depth =
                |solid: &Solid, probe: &Probe| (probe.radius - solid.distance(body.point(probe.centre)).0).max(0.0);
            let contact = |solid, probe| Contact { allowed: depth(solid, probe), ..Contact::default() };
            self.contacts.push(Contacts(
                self.solids.iter().flat_map(|solid| body.probes.iter().map(move |p| contact(solid, p))).collect(),
            ));
        }
    }
}

wide! {
    struct WideProbe for Probe {} reads { centre: Vector<R>, radius: R }
}

wide! {
    struct WideContact for Contact { touched: R, normal: Vector<R>, offset: R, anchor: Vector<R>, allowed: R }
}

/// The contacts between one solid and one body of each figure in a pack. Most are never near, so they are
/// brought into lanes only when they are.
pub(super) struct Footing<R> {
    probes: Vec<WideProbe<R>>,
    contacts: Vec<WideContact<R>>,
    /// Where each is among the body's [`Contacts`].
    places: Vec<usize>,
    /// Whether any probe started inside the solid, and is still allowed there.
    is_easing: bool,
}

impl<R: Real> Footing<R> {
    /// `each` gives the body and the contacts for each of `count` lanes. `at` is the solid's number.
    pub fn load<'a>(
        zero: R,
        count: usize,
        each: impl Fn(usize) -> (&'a Body, &'a Contacts),
        at: usize,
        solid: &Solid,
    ) -> Self {
        let (own, is_floor) = (&each(0).0.probes, matches!(solid, Solid::Floor { .. }));
        let chosen = (0..own.len()).filter(|&probe| own[probe].meets_floor || !is_floor);
        let places: Vec<_> = chosen.map(|probe| at * own.len() + probe).collect();
        let probes =
            places.iter().map(|place| WideProbe::of(zero, count, |lane| &each(lane).0.probes[place - at * own.len()]));
        let contacts: Vec<_> =
            places.iter().map(|&place| WideContact::of(zero, count, |lane| &each(lane).1.0[place])).collect();
        let is_easing = contacts.iter().any(|contact| contact.allowed.lanes().iter().any(|&depth| depth > 0.0));
        Self { probes: probes.collect(), contacts, places, is_easing }
    }

    pub fn store(&self, lane: usize, to: &mut Contacts) {
        self.contacts.iter().zip(&self.places).for_each(|(contact, &place)| contact.store(lane, &mut to.0[place]));
    }

    /// `now` counts the substeps, from 1.
    #[inline(always)]
    pub fn solve(&mut self, body: &mut WideBody<R>, solid: &Solid, nearness: Nearness<R>, setting: &Setting, now: f64) {
        // The floor is one plane, which is brought into the body's space once for all its probes.
        let is_floor = matches!(solid, Solid::Floor { .. });
        let mut plane = (body.orientation.conjugate() * nearness.normal, nearness.distance);
        for (probe, contact) in self.probes.iter().zip(&mut self.contacts) {
            let is_close = match is_floor {
                true => probe.radius.exceeds(plane.1 + plane.0.dot(probe.centre)),
                false => !distance(solid, body.point(probe.centre)).0.exceeds(probe.radius + nearness.travel * 2.0),
            };
            if self.is_easing {
                contact.allowed = probe.radius.with(0.0).or(nearness.mask & !is_close, contact.allowed);
            }
            let mask = nearness.mask & is_close;
            if mask.any() && contact.solve(mask, body, probe, solid, setting, now) && is_floor {
                plane = (body.orientation.conjugate() * nearness.normal, distance(solid, body.position).0);
            }
        }
    }
}

/// How the centre of a body lies to a solid.
#[derive(Clone, Copy)]
pub(super) struct Nearness<R: Real> {
    /// The lanes in which they may touch.
    pub mask: R::Mask,
    distance: R,
    normal: Vector<R>,
    travel: R,
}

impl<R: Real> Nearness<R> {
    /// No point of the body has moved further than `travel` in this substep.
    #[inline(always)]
    pub fn new(body: &WideBody<R>, travel: R, solid: &Solid) -> Self {
        let (distance, normal) = distance(solid, body.position);
        Self { mask: !distance.exceeds(body.reach + travel), distance, normal, travel }
    }
}

/// [`Solid::distance`], in each lane.
#[inline(always)]
fn distance<R: Real>(solid: &Solid, point: Vector<R>) -> (R, Vector<R>) {
    if let Solid::Floor { point: on, normal } = *solid {
        let normal = Vector::all(point.x, normal);
        return ((point - Vector::all(point.x, on)).dot(normal), normal);
    }
    let (mut distances, mut normals, mut plain) = (point.x, Vector::filled(point.x), DVec3::ZERO);
    for lane in 0..R::LANES {
        point.store(lane, &mut plain);
        let (distance, normal) = solid.distance(plain);
        distances.load(lane, &distance);
        normals.load(lane, &normal);
    }
    (distances, normals)
}

impl<R: Real> WideContact<R> {
    /// Returns whether the probe touched, in any of the lanes of `mask`.
    #[inline(always)]
    fn solve(
        &mut self,
        mask: R::Mask,
        body: &mut WideBody<R>,
        probe: &WideProbe<R>,
        solid: &Solid,
        setting: &Setting,
        now: f64,
    ) -> bool {
        let is_recent = self.touched.is_above((now - MEMORY_SUBSTEPS - 1.0).max(0.0));
        // The plane is the one that the probe was in front of, so a fast one cannot skip a thin solid.
        let (before, lever) = (body.previous_point(probe.centre), body.orientation * probe.centre);
        let (distance, normal) = distance(solid, before);
        let is_fresh = mask & !(is_recent & (-normal.dot(self.normal)).is_above(0.5));
        (self.normal, self.offset) =
            (normal.or(is_fresh, self.normal), (normal.dot(before) - distance).or(is_fresh, self.offset));
        let (normal, depth) = (self.normal, probe.radius + self.offset - self.normal.dot(body.position + lever));
        self.allowed = (self.allowed - EASING_RATE * setting.size * H).min(depth).at_least(0.0).or(mask, self.allowed);
        let mask = mask & depth.exceeds(self.allowed);
        if !mask.any() {
            return false;
        }
        let arm = lever - normal * probe.radius;
        let pressure = (depth - self.allowed) / body.give(arm, normal);
        body.push_if(mask, arm, normal * pressure);

        // A ball's point of contact is not its centre: it may roll.
        let rolled = (normal * probe.radius).cross(body.turned());
        let slip = (body.point(probe.centre) + rolled - self.anchor.or(is_recent, before)).across(normal);
        let (direction, length) = slip.direction_and_length();
        let give = body.give(arm, direction);
        let undone = length.min(pressure * setting.friction * give);
        body.push_if(mask, arm, direction * (-undone / give));
        let anchor = body.point(probe.centre) - direction * (length - undone).at_most(REMEMBERED_SLIP * setting.size);
        (self.anchor, self.touched) = (anchor.or(mask, self.anchor), give.with(now).or(mask, self.touched));
        body.is_touched = give.with(1.0).or(mask, body.is_touched);
        true
    }
}
