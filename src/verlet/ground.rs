//! Contacts between bodies' probes and the fixed solids.

use glam::DVec3;

use super::island::Setting;
use super::{Body, H, Probe, Solid};

/// A probe that starts inside a solid is eased out at this many figure lengths a second.
const EASING_RATE: f64 = 0.28;
/// Friction remembers a slip of up to this share of a figure's length, and undoes it when it
/// can. Forgetting it each substep lets a body creep down the gentlest slope.
const REMEMBERED_SLIP: f64 = 1e-4;
/// A contact that is lost for no more than this many substeps is still the same contact.
const MEMORY_SUBSTEPS: u64 = 8;

/// What is remembered between one probe and one solid.
#[derive(Debug, Clone, Copy, Default)]
struct Contact {
    /// The substep of the last touch; 0 for never.
    touched: u64,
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

impl Contacts {
    /// `now` counts the substeps, from 1.
    pub fn solve(&mut self, body: &mut Body, setting: &Setting, now: u64) {
        // More than any point of it has moved, with no square root.
        let travel = (body.position - body.previous_position).abs().element_sum()
            + body.turned().abs().element_sum() * body.reach;
        for (solid, contacts) in setting.solids.iter().zip(self.0.chunks_exact_mut(body.probes.len().max(1))) {
            let (distance, normal) = solid.distance(body.position);
            if distance > body.reach + travel {
                continue;
            }
            // The floor is one plane, which is brought into the body's space once for all its probes.
            let is_floor = matches!(solid, Solid::Floor { .. });
            let mut plane = (body.orientation.conjugate() * normal, distance);
            for (at, contact) in contacts.iter_mut().enumerate() {
                let probe = &body.probes[at];
                let is_clear = match is_floor {
                    true => !probe.meets_floor || plane.1 + plane.0.dot(probe.centre) >= probe.radius,
                    false => solid.distance(body.point(probe.centre)).0 > probe.radius + 2.0 * travel,
                };
                if is_clear {
                    contact.allowed = 0.0;
                    continue;
                }
                let (probe, is_recent) = (*probe, contact.touched > 0 && now - contact.touched <= MEMORY_SUBSTEPS);
                if contact.solve(body, &probe, solid, is_recent, setting.friction, setting.size) {
                    (contact.touched, body.is_touched) = (now, true);
                    plane = (body.orientation.conjugate() * normal, solid.distance(body.position).0);
                }
            }
        }
    }
}

impl Contact {
    /// Returns whether the probe touched.
    fn solve(
        &mut self,
        body: &mut Body,
        probe: &Probe,
        solid: &Solid,
        is_recent: bool,
        friction: f64,
        size: f64,
    ) -> bool {
        // The plane is the one that the probe was in front of, so a fast one cannot skip a thin solid.
        let (before, place) = (body.previous_point(probe.centre), body.point(probe.centre));
        let (distance, normal) = solid.distance(before);
        if !(is_recent && normal.dot(self.normal) < -0.5) {
            (self.normal, self.offset) = (normal, normal.dot(before) - distance);
        }
        let (normal, depth) = (self.normal, probe.radius + self.offset - self.normal.dot(place));
        self.allowed = (self.allowed - EASING_RATE * size * H).min(depth).max(0.0);
        if depth <= self.allowed {
            return false;
        }
        let arm = place - body.position - normal * probe.radius;
        let pressure = (depth - self.allowed) / body.give(arm, normal);
        body.push(arm, normal * pressure);

        // A ball's point of contact is not its centre: it may roll.
        let rolled = body.turned().cross(-normal * probe.radius);
        let anchor = if is_recent { self.anchor } else { before };
        let slip = (body.point(probe.centre) + rolled - anchor).reject_from_normalized(normal);
        let (direction, length) = slip.normalize_and_length();
        let give = body.give(arm, direction);
        let undone = length.min(friction * pressure * give);
        body.push(arm, direction * (-undone / give));
        self.anchor = body.point(probe.centre) - direction * (length - undone).min(REMEMBERED_SLIP * size);
        true
    }
}
