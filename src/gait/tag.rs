//! Two walkers play tag.

use glam::Vec3;

use super::party::{walker, walker_mut};
use crate::control::{Build, State};
use crate::math::geometry::distance_to_segment;
use crate::ragdoll::Ragdoll;

/// The yard's radius, in figure lengths.
const YARD: f32 = 2.6;
/// Whoever is caught counts for this many seconds before giving chase.
const COUNT: f32 = 1.8;

#[derive(Debug, Clone)]
pub(super) struct Tag {
    /// The figure that chases.
    pub it: usize,
    pub touches: u32,
    /// The middle of the yard, in metres.
    centre: Vec3,
    /// Since the last touch.
    seconds: f32,
}

impl Tag {
    pub fn new(centre: Vec3) -> Self {
        Self { it: 0, touches: 0, centre, seconds: 0.5 * COUNT }
    }

    pub fn step(&mut self, ragdoll: &mut Ragdoll, build: &Build) {
        self.seconds += Ragdoll::STEP;
        let [chaser, runner] = [self.it, 1 - self.it].map(|figure| &walker(ragdoll, figure).stepper);
        let ((away, gap), run) =
            ((runner.root - chaser.root).with_y(0.0).normalize_and_length(), build.running_speed());
        let is_counting = self.seconds < COUNT;
        // The chaser aims ahead, and slows so as to touch and not to crash.
        let aim = (runner.root + runner.velocity * (0.4 * gap / run).min(0.6) - chaser.root).normalize_or_zero();
        let speed = (runner.velocity.dot(away).max(0.0) + 2.2 * (gap - 0.2 * build.size)).clamp(0.2 * run, 1.5 * run);
        let chase = if is_counting { Vec3::ZERO } else { aim * speed };
        // The runner bends along the fence, and tires.
        let outward = (runner.root - self.centre).with_y(0.0) / (YARD * build.size);
        let along = Vec3::Y.cross(outward) * Vec3::Y.cross(outward).dot(runner.forward()).signum();
        let way = (away - outward * outward.length() + along).normalize_or_zero();
        let flee = way * run * (1.35 - 0.06 * self.seconds).max(0.5);
        let is_close = !is_counting && gap < 0.9 * build.size;
        for (figure, velocity) in [(self.it, chase), (1 - self.it, flee)] {
            let walker = walker_mut(ragdoll, figure);
            (walker.intent.velocity, walker.destination) = (velocity, None);
            walker.posture.is_reaching = is_close && figure == self.it;
        }
        if is_close && walker(ragdoll, self.it).state() != State::Limp && self.is_touching(ragdoll, build) {
            (self.it, self.touches, self.seconds) = (1 - self.it, self.touches + 1, 0.0);
        }
    }

    /// Whether the chaser's hand, or with no arms its hips, is at the other's body.
    fn is_touching(&self, ragdoll: &Ragdoll, build: &Build) -> bool {
        let (skeleton, anatomy) = (&ragdoll.asset.skeleton, &ragdoll.asset.anatomy);
        let [chaser, runner] = [self.it, 1 - self.it].map(|figure| skeleton.model_pose(&ragdoll.pose(figure)));
        let hand = build.biped.arms.map_or(build.biped.hips, |arms| arms[1].last());
        let own = anatomy.capsules(skeleton, &chaser).nth(anatomy.body_of[hand.index()].unwrap_or(0));
        own.is_some_and(|(_, own)| {
            let gap = |other: &crate::ragdoll::Capsule, end| {
                distance_to_segment(end, other.from, other.to) - other.radius - own.radius
            };
            anatomy
                .capsules(skeleton, &runner)
                .any(|(_, other)| gap(&other, own.from).min(gap(&other, own.to)) < 0.035 * anatomy.size)
        })
    }
}
