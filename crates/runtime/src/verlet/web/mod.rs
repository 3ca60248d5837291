//! Points and sticks.

mod build;
mod contacts;
mod holds;
mod plan;
mod step;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};

use super::{H, STEP, Solid};
use crate::math::Pieces;

/// A new web's gravity in m/s², the share of speed that its air takes each second, and its coefficient of friction.
const DEFAULT_GRAVITY: f32 = 9.81;
const DEFAULT_DRAG: f32 = 0.2;
const DEFAULT_FRICTION: f32 = 0.6;
/// A new stick's radius over its thinner end's, and its damping ratio.
const STICK_RADIUS: f32 = 0.6;
const STICK_DAMPING: f32 = 0.3;
/// In kilograms.
const MIN_MASS: f64 = 1e-9;

/// A point of a [`Web`]. Using it with another web may panic.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PointId(#[doc(hidden)] pub usize);

/// A stick of a [`Web`]. Using it with another web may panic.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct StickId(usize);

/// Keeps two points at a distance.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stick {
    /// In metres.
    pub length: f32,
    /// The share of its error that it takes up in one step: 0 does nothing, and 1 is rigid.
    pub stiffness: f32,
    /// Of a soft stick, from 0 (it bounces for ever) to 1 (it does not overshoot).
    pub damping: f32,
    /// Whether it only pulls, as a string does.
    pub is_string: bool,
    /// How thick it is drawn, in metres. At 0 it is unseen.
    pub radius: f32,
    ends: [PointId; 2],
    is_torn: bool,
}

impl Stick {
    /// The points that it joins.
    pub fn ends(&self) -> [PointId; 2] {
        self.ends
    }
}

#[derive(Debug, Clone, Copy)]
struct Point {
    mass: f64,
    radius: f64,
    is_cloth: bool,
}

/// Points joined by sticks: ropes, cloth, rigid shapes and puppets. Units are metres, kilograms and seconds.
///
/// ```
/// use sinew_runtime::{glam::Vec3, verlet::Web};
///
/// let mut web = Web::default();
/// let rope = web.add_rope((0..=10).map(|link| Vec3::X * 0.1 * link as f32), 0.5);
/// web.pin(rope[0]);
/// web.advance(0.5);
/// assert!(web.position(rope[10]).y < -0.8);
/// ```
#[derive(Debug, Clone)]
pub struct Web {
    /// In m/s².
    pub gravity: Vec3,
    /// The air's mean velocity. It gusts, and pushes on cloth.
    pub wind: Vec3,
    /// The share of its speed that each point loses in a second.
    pub drag: f32,
    /// The coefficient between a point and a solid.
    pub friction: f32,
    /// A stick tears when it is this many times its length. By default none does.
    pub tears_at: f32,

    positions: Vec<DVec3>,
    /// One substep ago.
    previous: Vec<DVec3>,
    points: Vec<Point>,
    sticks: Vec<Stick>,
    /// Triangles of cloth: their corners, and their sides.
    faces: Vec<([PointId; 3], [StickId; 3])>,
    /// Where each pinned point is to be at the end of the next step.
    pins: BTreeMap<PointId, DVec3>,
    grab: Option<holds::Grab>,
    contacts: contacts::Contacts,
    /// None after any change to the sticks or to what is held.
    plan: Option<plan::Plan>,
    steps: u64,
    /// Seconds not yet simulated.
    owed: f64,
}

impl Default for Web {
    /// Empty, under Earth's gravity, with no floor.
    fn default() -> Self {
        Self {
            gravity: Vec3::NEG_Y * DEFAULT_GRAVITY,
            wind: Vec3::ZERO,
            drag: DEFAULT_DRAG,
            friction: DEFAULT_FRICTION,
            tears_at: f32::INFINITY,
            positions: Vec::new(),
            previous: Vec::new(),
            points: Vec::new(),
            sticks: Vec::new(),
            faces: Vec::new(),
            pins: BTreeMap::new(),
            grab: None,
            contacts: contacts::Contacts::default(),
            plan: None,
            steps: 0,
            owed: 0.0,
        }
    }
}

impl Web {
    /// Seconds in one [`step`](Self::step).
    pub const STEP: f32 = STEP as f32;

    /// Adds a ball at rest. It keeps `radius` away from the solids.
    pub fn add_point(&mut self, position: Vec3, mass: f32, radius: f32) -> PointId {
        self.positions.push(position.as_dvec3());
        self.previous.push(position.as_dvec3());
        self.points.push(Point { mass: f64::from(mass).max(MIN_MASS), radius: f64::from(radius), is_cloth: false });
        self.plan = None;
        PointId(self.points.len() - 1)
    }

    /// Joins two points rigidly, as far apart as they are now.
    pub fn add_stick(&mut self, a: PointId, b: PointId) -> StickId {
        let length = self.positions[a.0].distance(self.positions[b.0]) as f32;
        let radius = STICK_RADIUS * self.radius(a).min(self.radius(b));
        let ends = [a, b];
        self.sticks.push(Stick {
            length,
            stiffness: 1.0,
            damping: STICK_DAMPING,
            is_string: false,
            radius,
            ends,
            is_torn: false,
        });
        self.plan = None;
        StickId(self.sticks.len() - 1)
    }

    /// Joins two points with an unseen, soft stick.
    pub fn add_spring(&mut self, a: PointId, b: PointId, stiffness: f32) -> StickId {
        let id = self.add_stick(a, b);
        (self.sticks[id.0].stiffness, self.sticks[id.0].radius) = (stiffness, 0.0);
        id
    }

    /// A stick, to be changed.
    pub fn stick_mut(&mut self, stick: StickId) -> &mut Stick {
        self.plan = None;
        &mut self.sticks[stick.0]
    }

    /// Every point, in the order in which they were added.
    pub fn points(&self) -> impl ExactSizeIterator<Item = PointId> + use<> {
        (0..self.points.len()).map(PointId)
    }

    /// The sticks that are not torn.
    pub fn sticks(&self) -> impl Iterator<Item = &Stick> {
        self.sticks.iter().filter(|stick| !stick.is_torn)
    }

    /// The triangles of cloth that have no torn side.
    pub fn triangles(&self) -> impl Iterator<Item = [PointId; 3]> {
        self.faces.iter().map(|face| face.0)
    }

    /// Where a point is.
    pub fn position(&self, point: PointId) -> Vec3 {
        self.positions[point.0].as_vec3()
    }

    /// How fast it is moving.
    pub fn velocity(&self, point: PointId) -> Vec3 {
        ((self.positions[point.0] - self.previous[point.0]) / H).as_vec3()
    }

    /// How large a ball it is.
    pub fn radius(&self, point: PointId) -> f32 {
        self.points[point.0].radius as f32
    }

    #[doc(hidden)]
    pub fn is_cloth(&self, point: PointId) -> bool {
        self.points[point.0].is_cloth
    }

    /// Adds to a point's velocity.
    pub fn push(&mut self, point: PointId, velocity: Vec3) {
        self.previous[point.0] -= velocity.as_dvec3() * H;
    }

    /// Puts a point somewhere at once. It keeps its velocity.
    #[doc(hidden)]
    pub fn put(&mut self, point: PointId, position: Vec3) {
        let shift = position.as_dvec3() - self.positions[point.0];
        self.positions[point.0] += shift;
        self.previous[point.0] += shift;
        self.pins.entry(point).and_modify(|goal| *goal = position.as_dvec3());
    }

    /// Moves everything at once, and the solids jump to wherever they are next put.
    #[doc(hidden)]
    pub fn carry(&mut self, shift: Vec3) {
        self.points().for_each(|point| self.put(point, self.position(point) + shift));
        self.contacts.forget_motion();
    }

    /// The solids that the points land on.
    pub fn solids(&self) -> &[Solid] {
        &self.contacts.solids
    }

    /// Replaces them. If there are as many as before, each glides to its new position over the next step.
    pub fn set_solids(&mut self, solids: Vec<Solid>) {
        self.contacts.solids = solids;
    }

    /// Tears every stick that a swipe crosses, as it is seen from `eye`. `from` and `to` are any
    /// points under the two ends of the swipe. Returns how many it tore.
    pub fn cut(&mut self, eye: Vec3, from: Vec3, to: Vec3) -> usize {
        let (eye, from, to) = (eye.as_dvec3(), (from - eye).as_dvec3(), (to - eye).as_dvec3());
        let normal = from.cross(to);
        self.tear(|[a, b], _| {
            // A point on the blade counts as on one side, so that no stick slips through and none is cut off.
            let (a, b) = (a - eye, b - eye);
            let (over_a, over_b) = (a.dot(normal), b.dot(normal));
            let crossing = a.lerp(b, over_a / (over_a - over_b));
            let is_within = from.cross(crossing).dot(normal) >= 0.0 && crossing.cross(to).dot(normal) >= 0.0;
            (over_a > 0.0) != (over_b > 0.0) && is_within
        })
    }

    /// Tears the sticks that `is_parted` says so of, given where their ends are.
    fn tear(&mut self, is_parted: impl Fn([DVec3; 2], &Stick) -> bool) -> usize {
        let mut count = 0;
        for stick in self.sticks.iter_mut().filter(|stick| !stick.is_torn) {
            stick.is_torn = is_parted(stick.ends.map(|end| self.positions[end.0]), stick);
            count += usize::from(stick.is_torn);
        }
        if count > 0 {
            self.faces.retain(|(_, sides)| sides.iter().all(|side| !self.sticks[side.0].is_torn));
            self.plan = None;
        }
        count
    }

    /// How many separate pieces the sticks join the points into.
    pub fn pieces(&self) -> usize {
        let mut pieces = Pieces::new(self.points.len());
        self.sticks().for_each(|stick| pieces.join(stick.ends[0].0 as u32, stick.ends[1].0 as u32));
        pieces.into_numbers().1
    }

    /// Lets `seconds` pass, in whole steps. What is left over carries to the next call, so the
    /// result does not depend on the frame rate.
    pub fn advance(&mut self, seconds: f32) {
        /// Of a step. Rounding must not lose one.
        const SLIVER: f64 = 1e-3;
        self.owed += if seconds.is_finite() { f64::from(seconds.max(0.0)) } else { 0.0 };
        let steps = (self.owed / STEP + SLIVER).floor();
        self.owed -= steps * STEP;
        (0..steps as u64).for_each(|_| self.step());
    }

    /// The simulated time so far.
    pub fn seconds(&self) -> f32 {
        (self.steps as f64 * STEP) as f32
    }

    /// The speed of the fastest point.
    #[doc(hidden)]
    pub fn top_speed(&self) -> f32 {
        self.points().map(|point| self.velocity(point).length()).fold(0.0, f32::max)
    }
}
