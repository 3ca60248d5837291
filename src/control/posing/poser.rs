//! Fitting a figure to its goals.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};

use super::goals::{ArmGoal, Goals, LegGoal};
use super::proportions::{Build, Proportions};
use crate::body::{Limb, LimbChain, Posture, Rig};
use crate::math::geometry::{heading_of, wrapped};
use crate::math::rotation_vector;
use crate::skeleton::JointId;

/// The share of a limb's swing that its collar bone or shoulder blade takes.
const COLLAR_SHARE: f32 = 0.13;
const SHOULDER_BLADE_SHARE: f32 = 0.45;
/// A foot's place and its shin's lean depend on each other, and settle in this many passes.
const FOOT_PASSES: usize = 4;
/// The hips rise over legs that fold no further in this many passes, unless by less than the second share of a leg.
const LIFT_PASSES: usize = 2;
const MIN_LIFT: f32 = 0.002;
/// The share of a hand's roll that the forearm takes, for [`Posture::share_roll`].
const FOREARM_ROLL: f32 = 0.7;
/// A foreleg's wrist takes this share of what a hock would, as it is locked under load.
const FORE_WRIST_SHARE: f32 = 0.12;
/// A hand rises by at most this share of its arm's length to clear the floor.
const MAX_HAND_LIFT: f32 = 0.6;
/// Waves along a legless body: a snake's, and a fish's.
const WAVES: [f32; 2] = [1.6, 0.8];
/// A body this many times as long as it is high is a snake's.
const SLENDERNESS: f32 = 7.0;
/// Radians by which a folded wing is swept back at its root and at its tip, and rolled down against the flank.
const FOLD: [f32; 3] = [1.15, 1.45, 0.9];

#[derive(Debug, Clone)]
pub(crate) struct Poser {
    pub posture: Posture,
}

impl Proportions {
    pub fn is_snake(&self) -> bool {
        self.rig.wings.is_empty() && self.rig.bounds.extent().z > SLENDERNESS * self.rig.bounds.extent().y
    }

    /// Along the body, of the wave that moves it.
    pub fn wavelength(&self) -> f32 {
        self.rig.bounds.extent().z / WAVES[usize::from(!self.is_snake())]
    }
}

impl Poser {
    pub fn new(figure: &Proportions) -> Self {
        Self { posture: Posture::new(&figure.rig) }
    }

    pub fn fit(&mut self, figure: &Proportions, goals: &Goals) {
        let rig = &*figure.rig;
        self.posture.reset();
        self.set_trunk(rig, goals);
        if figure.build == Build::Legless && !rig.plan.is_upright {
            self.set_wave(figure, goals);
        }
        rig.plan.wings.iter().zip(&rig.wings).for_each(|(limb, wing)| self.set_wing(limb, wing, goals));
        self.posture.solve(rig, goals.hips);
        let mut hips = goals.hips;
        if !rig.plan.is_upright && figure.build != Build::Legless {
            hips.y += self.posture.deepest(rig, |_| goals.floor, |part, joint| rig.is_core(part, joint)).1.max(0.0);
            self.posture.solve(rig, hips);
            let nape = rig.plan.neck.first().copied().or(rig.plan.head).filter(|nape| !rig.plan.spine.contains(nape));
            nape.into_iter().for_each(|nape| self.posture.turn_clear(rig, |_| goals.floor, nape, 1.0));
        }
        self.set_girdles(figure, goals);
        self.clear_tail(rig, goals.floor);
        for pass in 1..=LIFT_PASSES {
            self.posture.solve(rig, hips);
            let legs = goals.legs.iter().enumerate();
            let lift = legs.map(|(at, goal)| self.set_leg(figure, at, goal)).fold(0.0, f32::max);
            if lift < MIN_LIFT * figure.leg || pass == LIFT_PASSES {
                break;
            }
            hips.y += lift;
        }
        goals.arms.iter().enumerate().for_each(|(at, goal)| self.set_arm(figure, at, goal));
        self.posture.solve(rig, hips);
        goals.arms.iter().zip(&rig.arms).for_each(|(goal, arm)| self.clear_hand(rig, arm, goal, goals.floor));
        rig.arms.iter().for_each(|arm| self.posture.share_roll(rig, arm, FOREARM_ROLL));
        rig.legs.iter().filter(|leg| rig.has_twists(leg)).for_each(|leg| self.posture.share_roll(rig, leg, 0.0));
        self.posture.solve(rig, hips);
    }

    fn set_trunk(&mut self, rig: &Rig, goals: &Goals) {
        let plan = &*rig.plan;
        let share = |at: usize, count: usize| if count > 1 { at as f32 / (count - 1) as f32 } else { 0.5 };
        self.posture.set(plan.order[0], goals.pelvis);
        for (at, &joint) in plan.spine.iter().enumerate() {
            self.posture.set(joint, goals.pelvis.slerp(goals.chest, share(at, plan.spine.len())));
        }
        for (at, &joint) in plan.neck.iter().enumerate() {
            self.posture.set(joint, goals.neck.slerp(goals.head, (at as f32 / plan.neck.len() as f32).powi(2)));
        }
        plan.head
            .filter(|head| !plan.spine.contains(head))
            .into_iter()
            .for_each(|head| self.posture.set(head, goals.head));
        for (at, &joint) in plan.tail.iter().enumerate() {
            let along = 2.0 * share(at, plan.tail.len());
            let bend = goals.tail[0].lerp(goals.tail[1], along.min(1.0)).lerp(goals.tail[2], (along - 1.0).max(0.0));
            self.posture.set(joint, goals.pelvis * Quat::from_scaled_axis(bend));
        }
    }

    /// A serpenoid curve: each bone's heading is a sine of its distance along the body, so a snake keeps to its own track.
    fn set_wave(&mut self, figure: &Proportions, goals: &Goals) {
        let (rig, [amplitude, phase, bend]) = (&*figure.rig, goals.wave.to_array());
        let (plan, length) = (&*rig.plan, rig.bounds.extent().z);
        let mut set = |joints: &mut dyn Iterator<Item = JointId>| {
            let mut joints = joints.peekable();
            while let Some(joint) = joints.next() {
                let z = rig.points[joint.index()].z.midpoint(rig.points[joints.peek().unwrap_or(&joint).index()].z);
                let behind = (rig.bounds.max.z - z) / length;
                // A snake's head looks ahead, and a fish beats its tail alone.
                let gain = if figure.is_snake() { (6.0 * behind).min(1.0) } else { 1.6 * behind * behind };
                let yaw = amplitude * gain * (phase + TAU * z / figure.wavelength()).sin() + bend * (0.5 - behind);
                self.posture.set(joint, goals.pelvis * Quat::from_rotation_y(yaw));
            }
        };
        set(&mut plan.spine.iter().chain(&plan.neck).chain(&plan.head).copied());
        set(&mut plan.tail.iter().copied());
    }

    fn set_wing(&mut self, limb: &Limb, wing: &LimbChain, goals: &Goals) {
        let (side, count) = (limb.side.sign(), limb.joints().count());
        // A wing that is modelled folded needs no more.
        let spread = (side * (wing.bottom() - wing.top()).normalize_or_zero().x).max(0.0).powi(2) * goals.fold;
        for (at, joint) in limb.joints().enumerate() {
            let along = at as f32 / (count - 1).max(1) as f32;
            let (sweep, raise) =
                (FOLD[0] + (FOLD[1] - FOLD[0]) * along, goals.flap[0] + (goals.flap[1] - goals.flap[0]) * along);
            self.posture.set(
                joint,
                goals.chest
                    * Quat::from_rotation_z(side * (raise - FOLD[2] * spread))
                    * Quat::from_rotation_y(side * sweep * spread),
            );
        }
    }

    fn set_girdles(&mut self, figure: &Proportions, goals: &Goals) {
        let rig = &*figure.rig;
        for (at, goal) in goals
            .legs
            .iter()
            .enumerate()
            .filter(|pair| figure.legs[pair.0].is_fore && !figure.legs[pair.0].is_sprawling)
        {
            let (limb, chain) = (&rig.plan.legs[at], &rig.legs[at]);
            let Some(&blade) = limb.girdle.last().filter(|blade| rig.points[blade.index()].y > chain.top().y) else {
                continue;
            };
            let (now, then) = (
                self.posture.rotation(blade).conjugate() * (goal.ankle - self.posture.position(blade)),
                chain.bottom() - rig.points[blade.index()],
            );
            self.posture.bend(
                blade,
                Quat::from_rotation_x(
                    SHOULDER_BLADE_SHARE * (then.z.atan2(-then.y) - now.z.atan2(-now.y)).clamp(-1.0, 1.0),
                ),
            );
        }
        for (at, goal) in goals.arms.iter().enumerate() {
            let Some(&collar) = rig.plan.arms[at].girdle.last() else { continue };
            let (span, was) = (self.arm_span(figure, at, goal).0, rig.arms[at].bottom() - rig.arms[at].top());
            let (now, outward) = (self.posture.rotation(collar).conjugate() * span, Vec3::X * figure.arms[at].side);
            self.posture
                .bend(collar, Quat::from_scaled_axis(outward.cross(now - was) / rig.arms[at].length * COLLAR_SHARE));
        }
    }

    /// Raises a free hand, if it or what it holds would be under the floor.
    fn clear_hand(&mut self, rig: &Rig, arm: &LimbChain, goal: &ArmGoal, floor: f32) {
        let held =
            rig.segments.iter().filter(|segment| rig.plan.ancestry(segment.joint).any(|above| above == arm.last()));
        let lows = held.filter_map(|segment| self.posture.lowest(rig, &segment.hull));
        let depth = lows.map(|low| floor - low.1.y).fold(0.0, f32::max).min(MAX_HAND_LIFT * arm.length);
        if depth > 0.0 && goal.reach < 1.0 && arm.bones.len() > 1 {
            let raised = self.posture.bottom(rig, arm) + Vec3::Y * depth * (1.0 - goal.reach);
            self.posture.move_end(rig, arm, raised);
            self.posture.solve(rig, self.posture.pelvis(rig));
        }
    }

    /// Bends each joint of the tail up, if the skin after it would be under the floor.
    fn clear_tail(&mut self, rig: &Rig, floor: f32) {
        let mut top = rig.plan.tail.first().map_or(Vec3::ZERO, |&first| self.posture.position(first));
        for (at, &joint) in rig.plan.tail.iter().enumerate() {
            let (mut rotation, start, hull) =
                (self.posture.rotation(joint), rig.points[joint.index()], rig.hull(joint));
            let next = rig.plan.tail.get(at + 1).map(|next| rig.points[next.index()] - start);
            let along = next.unwrap_or(
                hull.iter().map(|point| point.position - start).sum::<Vec3>() * 2.0 / hull.len().max(1) as f32,
            );
            let low = hull.iter().map(|point| (rotation * (point.position - start)).y).fold(0.0, f32::min);
            let (bone, depth) = (rotation * along, floor - top.y - low);
            if depth > 0.0 && bone.y < 0.0 {
                let (length, y) = (bone.length(), (bone.y + depth).min(0.0));
                let level = bone.with_y(0.0).normalize_or(Vec3::NEG_Z) * (length * length - y * y).max(0.0).sqrt();
                rotation = Quat::from_rotation_arc(bone / length, level.with_y(y) / length) * rotation;
                self.posture.set(joint, rotation);
            }
            top += rotation * along;
        }
    }

    /// Returns how far the hips must rise, if the leg folds no further and so presses its foot through the floor.
    fn set_leg(&mut self, figure: &Proportions, at: usize, goal: &LegGoal) -> f32 {
        let (rig, leg, chain) = (&*figure.rig, &figure.legs[at], &figure.rig.legs[at]);
        let (top, last) = (self.posture.position(chain.bones[0]), chain.bones.len() - 1);
        let (mut knee, mut foot, mut ankle) = (goal.knee, goal.foot, goal.ankle);
        if leg.is_sprawling {
            // It swings about the body's vertical.
            let swing =
                wrapped(heading_of(knee.conjugate() * (ankle - top)) - heading_of(chain.bottom() - chain.top()));
            (knee, foot) = (knee * Quat::from_rotation_y(swing), foot * Quat::from_rotation_y(swing));
        }
        let (hinge, second, own) = (
            knee * chain.hinges[0],
            [if leg.is_fore && !leg.is_sprawling { FORE_WRIST_SHARE } else { 1.0 }, goal.curl],
            foot,
        );
        let passes = if leg.has_foot && goal.slack == 0.0 { 1 } else { FOOT_PASSES };
        for pass in 0..passes {
            let mut wanted = goal.ankle;
            if passes > 1 {
                let shin = chain.solve(ankle - top, hinge, second)[last];
                foot =
                    if leg.has_foot { own.slerp(shin * Quat::from_rotation_x(goal.droop), goal.slack) } else { shin };
            }
            if !leg.has_foot && !leg.is_sprawling {
                let pitch = rotation_vector(own.conjugate() * foot).x;
                wanted += own * (leg.sole.ankle(pitch) - leg.sole.ankle(0.0)) * (1.0 - goal.slack);
            }
            wanted.y = wanted.y.max(goal.floor + leg.sole.depth(foot, goal.toe));
            ankle = ankle.lerp(wanted, if pass == 0 { 1.0 } else { 0.7 });
        }
        self.posture.reach(rig, chain, (ankle, hinge), second, true);
        chain.end.into_iter().for_each(|end| self.posture.set(end, foot));
        rig.plan.legs[at]
            .toe
            .filter(|_| goal.toe != 0.0)
            .into_iter()
            .for_each(|toe| self.posture.bend(toe, Quat::from_rotation_x(-goal.toe)));
        let shortest = chain.folded(second);
        let room = (shortest * shortest - (ankle - top).with_y(0.0).length_squared()).max(0.0).sqrt();
        let is_pressed =
            goal.floor > f32::MIN && goal.slack == 0.0 && chain.bones.len() > 1 && !leg.is_sprawling && room > 0.0;
        if is_pressed { (goal.floor + leg.sole.depth(foot, goal.toe) + room - top.y).max(0.0) } else { 0.0 }
    }

    /// From the shoulder to the wrist, and the elbow's axis.
    fn arm_span(&self, figure: &Proportions, at: usize, goal: &ArmGoal) -> (Vec3, Vec3) {
        let (arm, chain, angles) = (&figure.arms[at], &figure.rig.arms[at], goal.angles);
        let chest = self.posture.rotation(figure.rig.plan.arms[at].attachment);
        // An arm with no elbow points where the hand would be.
        let (flexion, elbow) = if chain.bones.len() == 1 {
            (angles.flexion + angles.elbow / 3.0, 0.0)
        } else {
            (angles.flexion, angles.elbow)
        };
        let aim = Quat::from_rotation_x(-flexion)
            * Quat::from_rotation_z(arm.side * (arm.abduction + angles.abduction))
            * Quat::from_rotation_y(-arm.side * angles.twist);
        let (upper, modelled) =
            (chest * aim * arm.neutral, chain.flexions.first().filter(|_| !figure.rig.plan.is_upright).unwrap_or(&0.0));
        let (free, top) = (upper * chain.flexed(modelled + elbow), self.posture.position(chain.bones[0]));
        let span = free.lerp(goal.wrist - top, goal.reach);
        let swing = Quat::from_rotation_arc(free.normalize_or(Vec3::NEG_Y), span.normalize_or(Vec3::NEG_Y));
        (span, swing * upper * chain.hinges[0])
    }

    fn set_arm(&mut self, figure: &Proportions, at: usize, goal: &ArmGoal) {
        let (arm, chain, (span, hinge)) = (&figure.arms[at], &figure.rig.arms[at], self.arm_span(figure, at, goal));
        let rotations = chain.solve(span, hinge, [0.0; 2]);
        chain.bones.iter().zip(rotations).for_each(|(&bone, rotation)| self.posture.set(bone, rotation));
        let hand = (rotations[chain.bones.len() - 1] * arm.wrist).slerp(goal.palm * arm.flat, goal.press);
        chain.end.into_iter().for_each(|end| self.posture.set(end, hand));
        for &(joint, fist, modelled) in &arm.knuckles {
            self.posture
                .bend(joint, Quat::from_scaled_axis(fist * (goal.angles.grip - modelled).max(-modelled * goal.press)));
        }
    }
}
