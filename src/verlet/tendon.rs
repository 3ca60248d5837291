//! A slack cord between two points that each move with a blend of bodies, as the ends of an edge of skin do.

use glam::DVec3;

use super::lanes::Turn;
use super::{Body, STEP, SUBSTEPS};

/// One that is too long is taken in by this many figure lengths a second.
const EASING_RATE: f64 = 0.2;
/// One within this share of a figure's length of being taut is watched.
const MARGIN: f64 = 0.02;

/// What one body adds to the way from a tendon's first end to its second.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Tie {
    /// Counted from the first body of the group.
    pub body: usize,
    /// Of the body's centre. The shares of a tendon sum to zero.
    pub share: f64,
    /// In the body's space.
    pub arm: DVec3,
}

#[derive(Debug, Clone)]
pub(crate) struct Tendon {
    pub(super) ties: Vec<Tie>,
    length: f64,
    /// Its length, let out to where muscles left it and closing in from there.
    allowed: f64,
}

impl Tendon {
    /// `length` gives its length from the distance that its ends start apart.
    pub fn new(ties: Vec<Tie>, bodies: &[Body], length: impl FnOnce(f64) -> f64) -> Self {
        let tendon = Self { ties, length: 0.0, allowed: 0.0 };
        let length = length(tendon.span(bodies).length());
        Self { length, allowed: length, ..tendon }
    }

    fn span(&self, bodies: &[Body]) -> DVec3 {
        self.ties.iter().map(|tie| bodies[tie.body].position * tie.share + bodies[tie.body].orientation * tie.arm).sum()
    }

    /// Before each step. It gives way to muscles, whose pose is the artist's intent. Returns whether it may pull.
    pub(super) fn watch(&mut self, bodies: &[Body], is_flexing: bool, size: f64) -> bool {
        if is_flexing {
            self.allowed = f64::INFINITY;
            return false;
        }
        let was = |tie: &Tie| {
            bodies[tie.body].previous_position * tie.share + bodies[tie.body].previous_orientation * tie.arm
        };
        let (now, before) = (self.span(bodies), self.ties.iter().map(was).sum());
        self.allowed = (self.allowed - EASING_RATE * STEP * size).min(now.length()).max(self.length);
        now.length() + now.distance(before) * SUBSTEPS as f64 + MARGIN * size > self.allowed
    }

    /// Returns whether it pulled.
    pub(super) fn solve(&self, bodies: &mut [Body]) -> bool {
        let (way, length) = self.span(bodies).normalize_and_length();
        if length <= self.allowed {
            return false;
        }
        let lever = |tie: &Tie, body: &Body| (body.orientation * tie.arm).cross(way);
        let give = |tie: &Tie| {
            let body = &bodies[tie.body];
            body.inverse_mass * tie.share * tie.share + body.inverse_inertia * lever(tie, body).length_squared()
        };
        let impulse = (self.allowed - length) / self.ties.iter().map(give).sum::<f64>().max(1e-30);
        for tie in &self.ties {
            let body = &mut bodies[tie.body];
            let turn = lever(tie, body) * (impulse * body.inverse_inertia);
            body.position += way * (impulse * tie.share * body.inverse_mass);
            body.orientation = Turn::from(body.orientation).turned_by(turn.into()).plain();
        }
        true
    }
}
