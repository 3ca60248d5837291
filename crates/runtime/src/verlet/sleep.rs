//! Bringing a group of bodies to exact rest.

use glam::{DVec3, Quat, Vec3};

use super::DT;
use super::body::Body;

/// A group sleeps once it has stayed put for this long.
const STILL_SECONDS: f32 = 0.35;
/// It has stayed put if no point has strayed by this share of its length.
const STILL_DISTANCE: f32 = 0.0015;
/// Rounding alone moves a point by less than this share of its group's length.
const ROUNDING: f32 = 1e-6;
/// A group that lies on something and is slower than this many of its lengths a second is settling.
const SETTLING_SPEED: f32 = 0.2;
/// Drag on a settling group grows by this much each second. It stands for the softness of flesh,
/// without which a round head rocks for ever.
const SETTLING_DRAG: f32 = 7.0;
const MAX_DRAG: f32 = 10.0;
/// After this many seconds of settling its joints set, and it takes less and less to count as still.
const SETTING_TIME: f32 = 0.6;
const MAX_GRIP: f32 = 400.0;
/// The distance that counts as still grows as this power of the joints' friction.
const STILL_GROWTH: f32 = 0.4;
/// From this much gravity over its length, in 1/s², a group settles at the full pace.
const FULL_PACE_GRAVITY: f32 = 5.0;
/// The share of that pace in the weakest gravity, and for a group that touches nothing.
const MIN_PACE: f32 = 0.05;
const AIRBORNE_PACE: f32 = 1e-3;

#[derive(Debug, Clone)]
pub(super) struct Sleep {
    /// Where the bodies were when the group last strayed.
    marks: Vec<(DVec3, Quat)>,
    still_seconds: f32,
    settling_seconds: f32,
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
    pub fn drag(&self) -> f32 {
        // One slow step may be the start of a push.
        (SETTLING_DRAG * (self.settling_seconds - DT)).clamp(0.0, MAX_DRAG)
    }

    /// How many times its own friction each joint has.
    pub fn grip(&self) -> f32 {
        (1.0 + (self.settling_seconds / SETTING_TIME).powi(4)).min(MAX_GRIP)
    }

    /// After each step awake.
    /// `is_held` says whether anything has pushed on it in that step.
    pub fn update(&mut self, bodies: &mut [Body], is_held: bool, size: f32, gravity: f32) {
        // Weak gravity makes everything slow, and slow must not be taken for settled.
        let pace =
            if is_held { (gravity / size / FULL_PACE_GRAVITY).sqrt().clamp(MIN_PACE, 1.0) } else { AIRBORNE_PACE };
        let mass: f32 = bodies.iter().map(|body| body.mass).sum();
        let speed = (bodies.iter().map(|body| body.mass * body.top_speed().powi(2)).sum::<f32>() / mass).sqrt();
        let is_settling = is_held && speed < SETTLING_SPEED * size * pace;
        self.settling_seconds = if is_settling { self.settling_seconds + DT * pace } else { 0.0 };

        let strayed = |(body, mark): (&Body, &(DVec3, Quat))| {
            (body.position - mark.0).as_vec3().length()
                + 2.0 * (body.orientation * mark.1.conjugate()).xyz().length() * body.reach
        };
        let still = (STILL_DISTANCE * size * pace * pace * self.grip().powf(STILL_GROWTH)).max(ROUNDING * size);
        if bodies.iter().zip(&self.marks).map(strayed).any(|distance| distance > still) {
            self.marks.iter_mut().zip(bodies).for_each(|(mark, body)| *mark = (body.position, body.orientation));
            self.still_seconds = 0.0;
            return;
        }
        self.still_seconds += DT;
        if self.is_asleep() {
            bodies.iter_mut().for_each(|body| (body.velocity, body.spin) = (Vec3::ZERO, Vec3::ZERO));
        }
    }
}
