//! Two walkers play tag. Lengths are in figure lengths, and speeds in the speed from which the figure runs.

use glam::Vec3;

use super::figures::Figures;
use crate::control::{Mask, Play, State, running_speed};
use crate::math::geometry::distance_to_segment;
use crate::ragdoll::RagdollWorld;

const YARD_RADIUS: f32 = 2.6;
/// Whoever is caught counts for this many seconds before giving chase.
const COUNT: f32 = 1.8;
/// The chaser aims at most this many seconds ahead.
const MAX_LEAD: f32 = 0.6;
const MIN_CHASING_SPEED: f32 = 0.2;
const MAX_CHASING_SPEED: f32 = 1.5;
/// The share of the gap that it closes in a second.
const CLOSING_RATE: f32 = 2.2;
/// The runner starts fresh, and loses this much speed each second until it is spent.
const FRESH_SPEED: f32 = 1.35;
const TIRING: f32 = 0.06;
const SPENT_SPEED: f32 = 0.5;
/// The chaser reaches out from this gap between the two, and keeps that one.
const REACHING_GAP: f32 = 0.7;
const KEPT_GAP: f32 = 0.2;
/// It has touched at this gap between their skins.
const TOUCHING_GAP: f32 = 0.035;

#[derive(Debug, Clone)]
pub(crate) struct Tag {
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

    pub fn step(&mut self, figures: &mut Figures) {
        self.seconds += RagdollWorld::STEP;
        let ([chaser, runner], size) =
            ([self.it, 1 - self.it].map(|figure| &figures.walker(figure).animator.stepper), figures.asset.size());
        let ((away, gap), run) =
            ((runner.root - chaser.root).with_y(0.0).normalize_and_length(), running_speed(&figures.asset.rig));
        let is_counting = self.seconds < COUNT;
        let aim = (runner.root + runner.velocity * (gap / run / 2.0).min(MAX_LEAD) - chaser.root).normalize_or_zero();
        let speed = (runner.velocity.dot(away).max(0.0) + CLOSING_RATE * (gap - KEPT_GAP * size))
            .clamp(MIN_CHASING_SPEED * run, MAX_CHASING_SPEED * run);
        let chase = if is_counting { Vec3::ZERO } else { aim * speed };
        // The runner bends along the fence, and tires.
        let outward = (runner.root - self.centre).with_y(0.0) / (YARD_RADIUS * size);
        let along = Vec3::Y.cross(outward) * Vec3::Y.cross(outward).dot(runner.facing() * Vec3::Z).signum();
        let direction = (away - outward * outward.length() + along).normalize_or_zero();
        let flee = direction * run * (FRESH_SPEED - TIRING * self.seconds).max(SPENT_SPEED);
        let is_close = !is_counting && gap < REACHING_GAP * size;
        let mut reach = Play::default();
        reach.target = figures
            .world
            .figure(figures.ids[1 - self.it])
            .map(|other| other.position(figures.asset.plan().chest()))
            .ok();
        reach.mask = Some(Mask::UpperBody);
        figures.walker_mut(1 - self.it).steer(flee);
        let chaser = figures.walker_mut(self.it);
        chaser.steer(chase);
        if is_close && chaser.playing().is_none() {
            // Every body has an attack.
            let _ = chaser.play_with("interact", reach).or_else(|_| chaser.play_with("attack", reach));
        }
        reach.target.into_iter().for_each(|target| chaser.aim_at(target));
        if is_close && chaser.state() != State::Limp && self.is_touching(figures) {
            (self.it, self.touches, self.seconds) = (1 - self.it, self.touches + 1, 0.0);
        }
    }

    /// Whether the chaser's hand, or with no arms its head, is at the other's body.
    fn is_touching(&self, figures: &Figures) -> bool {
        let (skeleton, ragdoll, plan) = (figures.asset.skeleton(), &figures.asset.ragdoll, figures.asset.plan());
        let [chaser, runner] = [self.it, 1 - self.it].map(|figure| skeleton.model_pose(&figures.pose(figure)));
        let hand =
            plan.arms.last().filter(|_| plan.is_upright).map_or(plan.head.unwrap_or(plan.chest()), |arm| arm.last());
        ragdoll.capsules(skeleton, &chaser).nth(figures.asset.carrier(hand)).is_some_and(|(_, own)| {
            let gap = |other: &crate::ragdoll::Capsule, end| {
                distance_to_segment(end, other.from, other.to) - other.radius - own.radius
            };
            ragdoll
                .capsules(skeleton, &runner)
                .any(|(_, other)| gap(&other, own.from).min(gap(&other, own.to)) < TOUCHING_GAP * ragdoll.size)
        })
    }
}
