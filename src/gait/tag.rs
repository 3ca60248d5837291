//! Two walkers play tag. Lengths are in figure lengths, and speeds in the speed from which the figure runs.

use glam::Vec3;

use super::members::{walker, walker_mut};
use crate::control::State;
use crate::math::geometry::distance_to_segment;
use crate::ragdoll::Ragdoll;

const YARD_RADIUS: f32 = 2.6;
/// Whoever is caught counts for this many seconds before giving chase.
const COUNT: f32 = 1.8;
/// The chaser aims at most this many seconds ahead, goes at between these speeds, and closes this share of the gap a
/// second.
const MAX_LEAD: f32 = 0.6;
const CHASING_SPEEDS: [f32; 2] = [0.2, 1.5];
const CLOSING_RATE: f32 = 2.2;
/// The runner starts at the first speed, and loses the second each second, down to the third.
const FLEEING_SPEEDS: [f32; 3] = [1.35, 0.06, 0.5];
/// The chaser reaches out from the first gap between the two, keeps the second, and has touched at the third between
/// their skins.
const GAPS: [f32; 3] = [0.9, 0.2, 0.035];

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
        Self { it: 0, touches: 0, centre, seconds: COUNT / 2.0 }
    }

    pub fn step(&mut self, ragdoll: &mut Ragdoll) {
        self.seconds += Ragdoll::STEP;
        let ([chaser, runner], size) =
            ([self.it, 1 - self.it].map(|figure| &walker(ragdoll, figure).body.stepper), ragdoll.asset.size());
        let ((away, gap), run) =
            ((runner.root - chaser.root).with_y(0.0).normalize_and_length(), chaser.tempo.running_speed());
        let is_counting = self.seconds < COUNT;
        let aim = (runner.root + runner.velocity * (gap / run / 2.0).min(MAX_LEAD) - chaser.root).normalize_or_zero();
        let speed = (runner.velocity.dot(away).max(0.0) + CLOSING_RATE * (gap - GAPS[1] * size))
            .clamp(CHASING_SPEEDS[0] * run, CHASING_SPEEDS[1] * run);
        let chase = if is_counting { Vec3::ZERO } else { aim * speed };
        // The runner bends along the fence, and tires.
        let outward = (runner.root - self.centre).with_y(0.0) / (YARD_RADIUS * size);
        let along = Vec3::Y.cross(outward) * Vec3::Y.cross(outward).dot(runner.facing() * Vec3::Z).signum();
        let direction = (away - outward * outward.length() + along).normalize_or_zero();
        let flee = direction * run * (FLEEING_SPEEDS[0] - FLEEING_SPEEDS[1] * self.seconds).max(FLEEING_SPEEDS[2]);
        let is_close = !is_counting && gap < GAPS[0] * size;
        for (figure, velocity) in [(self.it, chase), (1 - self.it, flee)] {
            let walker = walker_mut(ragdoll, figure);
            walker.steer(velocity);
            walker.reaching.0 = is_close && figure == self.it;
        }
        if is_close && walker(ragdoll, self.it).state() != State::Limp && self.is_touching(ragdoll) {
            (self.it, self.touches, self.seconds) = (1 - self.it, self.touches + 1, 0.0);
        }
    }

    /// Whether the chaser's hand, or with no arms its head, is at the other's body.
    fn is_touching(&self, ragdoll: &Ragdoll) -> bool {
        let (skeleton, anatomy, plan) = (&ragdoll.asset.skeleton, &ragdoll.asset.anatomy, ragdoll.asset.plan());
        let [chaser, runner] = [self.it, 1 - self.it].map(|figure| skeleton.model_pose(&ragdoll.pose(figure)));
        let hand =
            plan.arms.last().filter(|_| plan.is_upright).map_or(plan.head.unwrap_or(plan.chest()), |arm| arm.last());
        anatomy.capsules(skeleton, &chaser).nth(ragdoll.asset.carrier(hand)).is_some_and(|(_, own)| {
            let gap = |other: &crate::ragdoll::Capsule, end| {
                distance_to_segment(end, other.from, other.to) - other.radius - own.radius
            };
            anatomy
                .capsules(skeleton, &runner)
                .any(|(_, other)| gap(&other, own.from).min(gap(&other, own.to)) < GAPS[2] * anatomy.size)
        })
    }
}
