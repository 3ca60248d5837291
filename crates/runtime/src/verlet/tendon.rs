//! A slack cord between two points that each move with a blend of bodies, as the ends of an edge of skin do.

use std::sync::Arc;

use glam::Vec3;

use super::DT;
use super::body::Body;

/// One that is too long is taken in by this many figure lengths a second.
const EASING_RATE: f32 = 0.2;
/// One within this share of a figure's length of being taut is solved.
const MARGIN: f32 = 0.02;

/// What one body adds to the vector from a tendon's first end to its second.
#[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize)]
#[doc(hidden)]
pub struct Tie {
    pub body: usize,
    /// Of the body's centre. The shares of a tendon sum to zero.
    pub share: f32,
    /// In the body's space.
    pub arm: Vec3,
}

#[derive(Debug, Clone)]
pub(crate) struct Tendon {
    pub(super) ties: Arc<[Tie]>,
    pub length: f32,
    /// Its length, let out to where motors left it and closing in from there.
    pub(super) allowed: f32,
    /// Whether it may pull in this step.
    pub(super) is_near_taut: bool,
}

impl Tendon {
    pub fn new(ties: Vec<Tie>, length: f32) -> Self {
        Self { ties: ties.into(), length, allowed: f32::INFINITY, is_near_taut: false }
    }

    /// From its first end to its second.
    pub fn span(&self, bodies: &[Body]) -> Vec3 {
        let centre = |tie: &Tie| (bodies[tie.body].position - bodies[0].position).as_vec3();
        self.ties.iter().map(|tie| centre(tie) * tie.share + bodies[tie.body].orientation * tie.arm).sum()
    }

    /// Before each step. It gives way while a pose `is_driven`, since that is the artist's intent.
    pub(super) fn prepare(&mut self, bodies: &[Body], is_driven: bool, size: f32) {
        if is_driven {
            (self.allowed, self.is_near_taut) = (f32::INFINITY, false);
            return;
        }
        let rate = |tie: &Tie| {
            let body = &bodies[tie.body];
            body.velocity * tie.share + body.spin.cross(body.orientation * tie.arm)
        };
        let (length, speed) = (self.span(bodies).length(), self.ties.iter().map(rate).sum::<Vec3>().length());
        self.allowed = (self.allowed - EASING_RATE * DT * size).min(length).max(self.length);
        self.is_near_taut = length + speed * DT + MARGIN * size > self.allowed;
    }
}
