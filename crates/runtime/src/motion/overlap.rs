//! Overlapping action: the chest, the head, the arms, the hands, the tail and the ears follow what carries them late, overshoot and
//! settle.
//!
//! Each is a damped pendulum about its pose, which is driven by the acceleration that the pose gives its far end.

use glam::{Quat, Vec3};

use super::goals::{Goals, side_index};
use super::spring::{Response, Spring};
use crate::body::{BodyType, Posture, Rig};
use crate::skeleton::JointId;

/// How one kind of part swings.
#[derive(Debug, Clone, Copy)]
struct Looseness {
    response: Response,
    /// The share of its inertia that its muscles do not make up for.
    gain: f32,
    max_angle_rad: f32,
}

const CHEST: Looseness = Looseness { response: Response { rate: 19.0, damping: 0.45 }, gain: 0.3, max_angle_rad: 0.12 };
const HEAD: Looseness = Looseness { response: Response { rate: 17.0, damping: 0.35 }, gain: 0.5, max_angle_rad: 0.25 };
const ARM: Looseness = Looseness { response: Response { rate: 18.0, damping: 0.45 }, gain: 0.3, max_angle_rad: 0.22 };
const HAND: Looseness = Looseness { response: Response { rate: 20.0, damping: 0.4 }, gain: 0.55, max_angle_rad: 0.45 };
const TAIL: Looseness = Looseness { response: Response { rate: 10.0, damping: 0.4 }, gain: 1.5, max_angle_rad: 0.7 };
const EAR: Looseness = Looseness { response: Response { rate: 22.0, damping: 0.4 }, gain: 0.6, max_angle_rad: 0.3 };
/// Each later joint of a tail follows the one before it, so that a wave runs down the tail in about this time.
const TAIL_DELAY_S: f32 = 0.2;
const TAIL_DAMPING: f32 = 0.6;
/// The right side is this much quicker than the left, so that the two never move as twins.
const RIGHT_QUICKNESS: f32 = 1.15;
/// A hand that holds something is this share as loose.
const LADEN_SHARE: f32 = 0.4;
/// A clenched fist takes this share of its arm's looseness away.
const FIST_FIRMNESS: f32 = 0.75;
/// No part swings as if it were shorter than this share of the figure's size.
const MIN_LEVER: f32 = 0.12;
/// In m/s². A stronger acceleration is a jump of the pose.
const MAX_ACCELERATION: f32 = 120.0;
/// A struck arm is thrown at this many rad/s, by a blow with a force of 1.
const ARM_KICK: f32 = 9.0;

#[derive(Debug, Clone)]
struct Pendulum {
    top: JointId,
    /// Its far end in figure space, and the joint which carries that.
    tip: Vec3,
    carrier: JointId,
    looseness: Looseness,
    /// The share of its swing that it shows.
    share: f32,
    /// The arm that it belongs to.
    arm: Option<usize>,
    /// Whether it follows the pendulum before it, and is not driven itself.
    trails: bool,
    /// A rotation vector in the world.
    swing: Spring<Vec3>,
    /// Where the pose had its far end in the last step, and the velocity there.
    history: Option<(Vec3, Vec3)>,
}

#[derive(Debug, Clone)]
pub(super) struct Overlap(Vec<Pendulum>);

impl Overlap {
    pub fn new(rig: &Rig) -> Self {
        let plan = &*rig.plan;
        let pendulum = |top: JointId, carrier: JointId, looseness: Looseness| Pendulum {
            top,
            tip: rig.extremity(carrier),
            carrier,
            looseness,
            share: 1.0,
            arm: None,
            trails: false,
            swing: Spring::default(),
            history: None,
        };
        let mut all = Vec::new();
        let is_waist =
            |&&waist: &&JointId| plan.is_upright && !rig.legs.iter().any(|leg| rig.carries(waist, leg.bones[0]));
        if let Some(&waist) = plan.spine.get(1).filter(is_waist) {
            all.push(Pendulum { tip: rig.shoulders, ..pendulum(waist, plan.chest(), CHEST) });
        }
        let has_wave = rig.body_type == BodyType::Legless && !plan.is_upright;
        all.extend(rig.nape().zip(plan.head).filter(|_| !has_wave).map(|(nape, head)| pendulum(nape, head, HEAD)));
        for (at, arm) in rig.arms.iter().enumerate() {
            let quickness = if arm.side < 0.0 { RIGHT_QUICKNESS } else { 1.0 };
            let share = if arm.is_holding() { LADEN_SHARE } else { 1.0 };
            for (top, mut looseness) in [(arm.bones[0], ARM)].into_iter().chain(arm.end.map(|hand| (hand, HAND))) {
                looseness.response.rate *= quickness;
                let tip = arm.bottom() + 2.0 * arm.palm;
                all.push(Pendulum { tip, share, arm: Some(at), ..pendulum(top, arm.last(), looseness) });
            }
        }
        let count = plan.tail.len() as f32;
        for (at, &joint) in plan.tail.iter().enumerate().filter(|_| !has_wave) {
            let following = Response { rate: 2.0 * TAIL_DAMPING * count / TAIL_DELAY_S, damping: TAIL_DAMPING };
            let looseness = if at == 0 { TAIL } else { Looseness { response: following, ..TAIL } };
            let own = pendulum(joint, plan.tail[plan.tail.len() - 1], looseness);
            all.push(Pendulum { share: 2.0 / (count + 1.0), trails: at > 0, ..own });
        }
        all.extend(rig.supple_roots.iter().map(|&root| pendulum(root, root, EAR)));
        Self(all)
    }

    /// Stills every part, and forgets how the pose was moving.
    pub fn reset(&mut self) {
        self.0.iter_mut().for_each(|own| (own.swing, own.history) = (Spring::default(), None));
    }

    /// Throws the arm that carries `joint`, if any does, along `blow`, which is 1 long for a hard shove.
    pub fn kick(&mut self, rig: &Rig, posture: &Posture, joint: JointId, blow: Vec3) {
        for own in self.0.iter_mut().filter(|own| own.arm.is_some() && rig.carries(own.top, joint)) {
            let lever = posture.point(rig, own.carrier, own.tip) - posture.position(own.top);
            own.swing.velocity += lever.normalize_or_zero().cross(blow) * ARM_KICK * rig.quickness();
        }
    }

    /// Lets so many `seconds` pass, and adds `amount` times each swing to the posture.
    pub fn step(&mut self, rig: &Rig, goals: &Goals, amount: f32, seconds: f32, posture: &mut Posture) {
        let mut ahead = Vec3::ZERO;
        for own in &mut self.0 {
            let tip = posture.point(rig, own.carrier, own.tip);
            let velocity = own.history.map_or(Vec3::ZERO, |(before, _)| (tip - before) / seconds);
            let before = own.history.replace((tip, velocity)).map_or(velocity, |(_, velocity)| velocity);
            let acceleration = ((velocity - before) / seconds).clamp_length_max(MAX_ACCELERATION);
            let (along, length) = (tip - posture.position(own.top)).normalize_and_length();
            if !own.trails && length > 0.0 {
                let lever = length.max(MIN_LEVER * rig.size());
                own.swing.velocity -= along.cross(acceleration) / lever * own.looseness.gain * seconds;
            }
            ahead = own.swing.follow_for(
                seconds,
                if own.trails { ahead } else { Vec3::ZERO },
                own.looseness.response,
                rig.quickness(),
            );
        }
        let busy = |arm: usize| goals.arms[side_index(rig.arms[arm].side)].reach;
        let is_two_handed = goals.arms[0].hold.max(goals.arms[1].hold);
        for own in self.0.iter().filter(|_| amount > 0.0) {
            let held = match own.arm {
                Some(arm) => busy(arm)
                    .max(is_two_handed)
                    .max(FIST_FIRMNESS * goals.arms[side_index(rig.arms[arm].side)].grip.powi(2)),
                None if rig.plan.spine.contains(&own.top) => (0..rig.arms.len()).map(busy).fold(0.0, f32::max),
                None => 0.0,
            };
            let (swing, most) = (own.swing.value * amount, own.looseness.max_angle_rad);
            let eased = swing / (1.0 + swing.length_squared() / (most * most)).sqrt();
            posture.rotate_branch(rig, own.top, Quat::from_scaled_axis(eased * own.share * (1.0 - held)));
        }
    }
}
