//! One move as it is played: how far it has got, the parts that it takes over, and what it is aimed at.

use std::sync::Arc;

use glam::Vec3;

use super::STEP;
use super::goals::{Goals, Part, side_index};
use super::moves::Move;
use crate::body::Rig;
use crate::clip::Event;
use crate::math::Placement;
use crate::math::geometry::{heading_of, ramp};

/// A move turns toward its target over this many of a person's seconds before its event, and back over the same after.
const AIMING_S: f32 = 0.35;
/// No move turns or leans further toward its target.
const MAX_AIM_TURN_DEG: f32 = 70.0;
const MAX_AIM_PITCH_DEG: f32 = 40.0;

/// The parts that a move takes over, from the most to the fewest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Mask {
    /// All of them. The figure stops for the move.
    Whole,
    /// All but the legs, which go on stepping.
    AboveLegs,
    /// The chest, the head, the arms, the wings and the tail.
    UpperBody,
}

impl Mask {
    pub(super) fn covers(self, part: Part) -> bool {
        match part {
            Part::Root | Part::Leg(_) | Part::Wave | Part::Muscles => self == Self::Whole,
            Part::Hips => self != Self::UpperBody,
            _ => true,
        }
    }
}

/// How a move is played.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Play {
    /// With none, a figure that is going somewhere plays it on its upper body, and any other on its whole body.
    pub mask: Option<Mask>,
    /// A point in the world that its blow, its throw or its touch is aimed at.
    pub target: Option<Vec3>,
    /// Whether left and right are swapped.
    pub is_mirrored: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Playback {
    pub(super) playing: Arc<Move>,
    pub(super) step: u32,
    pub(super) mask: Mask,
    pub(super) target: Option<Vec3>,
    /// How far its root motion has carried the figure.
    pub(super) travelled: Vec3,
    pub(super) turned: f32,
}

impl Playback {
    pub(super) fn new(playing: Arc<Move>, mask: Mask) -> Self {
        Self { playing, step: 0, mask, target: None, travelled: Vec3::ZERO, turned: 0.0 }
    }

    pub(super) fn time(&self) -> f32 {
        self.step as f32 * STEP
    }

    pub(super) fn is_over(&self) -> bool {
        self.step >= self.playing.steps
    }

    pub(super) fn seconds_left(&self) -> f32 {
        self.playing.seconds() - self.time()
    }

    /// Takes one step, and adds the events that it passes.
    pub(super) fn advance(&mut self, events: &mut Vec<Event>) {
        if self.is_over() && self.playing.loops {
            (self.step, self.travelled, self.turned) = (0, Vec3::ZERO, 0.0);
        }
        if !self.is_over() {
            self.step += 1;
            let is_due = |event: &&Event| ((event.time / STEP).round() as u32).max(1) == self.step;
            events.extend(self.playing.events.iter().filter(is_due).cloned());
        }
    }
}

/// Takes the masked parts of `goals` this `share` of the way to `layer`.
pub(super) fn lay_over(rig: &Rig, layer: &mut Goals, mask: Mask, share: f32, goals: &mut Goals) {
    if mask == Mask::UpperBody {
        // The chest turns as far as the move has it turn, whatever the hips below it do.
        layer.chest.turn += (layer.hips.turn - goals.hips.turn) * f32::from(rig.plan.is_upright);
        layer.chest.pitch += (layer.hips.pitch - goals.hips.pitch) / 2.0 * f32::from(rig.plan.is_upright);
        layer.chest.up = goals.chest.up;
    }
    goals.blend(layer, |part| share * f32::from(mask.covers(part)));
}

/// Around its first blow, throw or touch, turns an action toward its target, and brings the hand that does it there.
pub(super) fn aim(rig: &Rig, action: &Playback, anchor: Placement, goals: &mut Goals) {
    let event = action.playing.events.iter().find(|event| &*event.name != Event::FOOTSTEP);
    let Some((target, event)) = action.target.map(|target| anchor.to_local(target)).zip(event) else { return };
    let share = ramp((action.time() - event.time).abs() * rig.quickness(), AIMING_S, 0.0);
    let toward = target - rig.shoulders.with_z(0.0);
    let turn = heading_of(toward).to_degrees().clamp(-MAX_AIM_TURN_DEG, MAX_AIM_TURN_DEG) * share;
    let pitch =
        (-toward.y).atan2(toward.with_y(0.0).length()).to_degrees().clamp(-MAX_AIM_PITCH_DEG, MAX_AIM_PITCH_DEG)
            * share;
    goals.chest.turn += turn;
    goals.head.turn += turn * goals.head.steady;
    goals.head.neck += pitch * f32::from(!rig.plan.is_upright);
    goals.chest.pitch += pitch / 2.0;
    if let Some(arm) = rig.arms.iter().find(|arm| arm.last() == event.joint) {
        let goal = &mut goals.arms[side_index(arm.side)];
        let beyond_wrist = 2.0 * arm.palm.length() + arm.prop_length / 2.0;
        goal.set_wrist(target - toward.normalize_or_zero() * beyond_wrist, goal.palm());
        goal.reach = share.powi(3);
    }
}
