//! Bringing a group of bodies to exact rest.

use glam::{DQuat, DVec3};

use super::{Body, H, STEP};

/// A group sleeps once it has stayed put for this long.
const STILL_SECONDS: f64 = 0.35;
/// It has stayed put if no point has strayed by this share of its length.
const STILL_DISTANCE: f64 = 0.0015;
/// A group that lies on something and is slower than this many of its lengths a second is settling.
const SETTLING_SPEED: f64 = 0.2;
/// Drag on a settling group grows by this much each second. It stands for the give of flesh,
/// without which a round head rocks for ever.
const SETTLING_DRAG: f64 = 7.0;
const MAX_DRAG: f64 = 10.0;
/// After this many seconds of settling its joints set, and it takes less and less to count as still.
const SETTING_TIME: f64 = 0.6;
const MAX_GRIP: f64 = 400.0;

#[derive(Debug, Clone)]
pub(super) struct Sleep {
    /// Where the bodies were when the group last strayed.
    marks: Vec<(DVec3, DQuat)>,
    still_seconds: f64,
    settling_seconds: f64,
}

impl Sleep {
    pub fn new(bodies: &[Body]) -> Self {
        Self {
            marks: bodies.iter().map(|body| (body.position, body.orientation)).collect(),
            still_seconds: 0.0,
            settling_seconds: 0.0,
        }
    }

    pub fn is_asleep(&self) -> bool {
        self.still_seconds >= STILL_SECONDS
    }

    /// Whether it is fast enough to wake a neighbour.
    pub fn is_moving(&self) -> bool {
        self.still_seconds == 0.0 && self.settling_seconds == 0.0
    }

    pub fn wake(&mut self) {
        (self.still_seconds, self.settling_seconds) = (0.0, 0.0);
    }

    /// The share of its motion that the group loses each second.
    pub fn drag(&self) -> f64 {
        // One slow step may be the start of a blow.
        (SETTLING_DRAG * (self.settling_seconds - STEP)).clamp(0.0, MAX_DRAG)
    }

    /// How many times its own friction each joint has.
    pub fn grip(&self) -> f64 {
        (1.0 + (self.settling_seconds / SETTING_TIME).powi(4)).min(MAX_GRIP)
    }

    /// After each step awake.
    pub fn update(&mut self, bodies: &mut [Body], size: f64, gravity: f64) {
        let is_held = bodies.iter_mut().fold(false, |any, body| std::mem::take(&mut body.is_touched) | any);
        // Weak gravity makes everything slow, and slow must not be taken for settled.
        let pace = if is_held { (gravity / size / 5.0).sqrt().clamp(0.05, 1.0) } else { 1e-3 };
        let mass: f64 = bodies.iter().map(Body::mass).sum();
        let speed = (bodies.iter().map(|body| body.mass() * body.travel().powi(2)).sum::<f64>() / mass).sqrt() / H;
        let is_settling = is_held && speed < SETTLING_SPEED * size * pace;
        self.settling_seconds = if is_settling { self.settling_seconds + STEP * pace } else { 0.0 };

        let strayed = |(body, mark): (&Body, &(DVec3, DQuat))| {
            body.position.distance(mark.0) + 2.0 * (body.orientation * mark.1.conjugate()).xyz().length() * body.reach
        };
        if bodies
            .iter()
            .zip(&self.marks)
            .map(strayed)
            .any(|distance| distance > STILL_DISTANCE * size * pace * pace * self.grip().powf(0.4))
        {
            *self = Self { settling_seconds: self.settling_seconds, ..Self::new(bodies) };
            return;
        }
        self.still_seconds += STEP;
        if self.is_asleep() {
            bodies.iter_mut().for_each(Body::stop);
        }
    }
}
