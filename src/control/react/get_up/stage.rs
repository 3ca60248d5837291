//! A person's key poses, written for any body, and their fitting to one body on its ground.
//!
//! Places are in the figure space in which it will stand, mirrored so that +X is the side that it favours.

use glam::{Quat, Vec3};

use super::floor::{bears, deepest};
use crate::body::{LimbChain, Posture};
use crate::control::gait::Terrain;
use crate::control::posing::{Arm, ArmAngles, ArmGoal, Goals, LegGoal, Poser, Proportions, rotation};
use crate::math::geometry::ramp;
use crate::settings::BodyPart;

/// Each key is fitted to the floor in this many passes.
const PASSES: usize = 4;
/// An arm that bears weight is this near to straight at most, and the trunk tips by the second angle in a pass to let it.
const PROPPING_REACH: f32 = 0.93;
const MAX_TIP: f32 = 0.12;
/// Flexion, abduction, twist, elbow and grip.
pub(super) const PRESSING: ArmAngles = ArmAngles::new(0.3, 0.45, 0.5, 1.2, 0.0);
pub(super) const PROPPING: ArmAngles = ArmAngles::new(-0.7, 0.25, 0.0, 0.7, 0.0);
pub(super) const REACHING: ArmAngles = ArmAngles::new(0.8, 0.1, 0.5, 0.9, 0.3);
const ON_THE_KNEE: ArmAngles = ArmAngles::new(0.3, 0.4, 0.8, 1.3, 0.3);
pub(super) const SWINGING: ArmAngles = ArmAngles::new(0.4, 0.25, 0.3, 0.6, 0.3);
pub(super) const TRAILING: ArmAngles = ArmAngles::new(0.05, 0.15, 0.3, 0.55, 0.3);

#[derive(Clone, Copy)]
pub(super) enum Foot {
    /// Where it will stand.
    Home,
    /// On the floor at this place, with a pitch and a heading, and the angle by which its knee falls outward.
    At(Vec3, f32, f32, f32),
}

#[derive(Clone, Copy)]
pub(super) enum Hand {
    Free(ArmAngles),
    /// Flat on the floor at this place, with this heading.
    Down(ArmAngles, Vec3, f32),
    OnTheKnee,
}

/// The first of each pair is on the side that kneels.
pub(super) struct Key {
    /// After the last.
    pub time: f32,
    /// It is raised from there until it clears the floor.
    pub hips: Vec3,
    /// Yaw, pitch and roll.
    pub pelvis: [f32; 3],
    pub chest: [f32; 3],
    pub head: [f32; 3],
    pub feet: [Foot; 2],
    pub hands: [Hand; 2],
}

/// Where it will stand.
pub(super) struct Stage<'a> {
    pub figure: &'a Proportions,
    pub terrain: Terrain<'a>,
    pub origin: Vec3,
    pub heading: f32,
    pub side: f32,
}

impl Stage<'_> {
    /// That high above the ground.
    fn place(&self, place: Vec3) -> Vec3 {
        self.terrain
            .under(self.origin + Quat::from_rotation_y(self.heading) * Vec3::new(self.side * place.x, 0.0, place.z))
            .0
            + Vec3::Y * place.y
    }

    fn turn(&self, [yaw, pitch, roll]: [f32; 3]) -> Quat {
        rotation(self.heading + self.side * yaw, pitch, self.side * roll)
    }

    /// Tips the trunk toward hands that should both be down and cannot reach. The head stays as it is turned.
    fn lean_on_hands(&self, key: &Key, posture: &Posture, goals: &mut Goals) {
        let (figure, rig) = (self.figure, &*self.figure.rig);
        let are_down = matches!(key.hands, [Hand::Down(..), Hand::Down(..)]);
        let arms = figure.arms.iter().zip(&rig.arms).filter(|(_, chain)| are_down && chain.bones.len() > 1);
        let tip = |(arm, chain): (&Arm, &LimbChain)| {
            let shoulder = posture.position(chain.bones[0]) - posture.pelvis(rig);
            let height = (goals.hips + shoulder).y - self.terrain.under(goals.hips + shoulder).0.y;
            let short = height - arm.palm_depth * f32::from(chain.end.is_some()) - PROPPING_REACH * chain.reach();
            // An upright trunk would have to tip far to gain little.
            let (outward, lever) = shoulder.with_y(0.0).normalize_and_length();
            let share = ramp(lever / shoulder.length(), 0.4, 0.7);
            Vec3::Y.cross(outward) * (short / lever).clamp(0.0, MAX_TIP) * share
        };
        let turn = Quat::from_scaled_axis(arms.clone().map(tip).sum::<Vec3>() / arms.count().max(1) as f32);
        (goals.pelvis, goals.chest) = (turn * goals.pelvis, turn * goals.chest);
        goals.neck = goals.chest.slerp(goals.head, 0.5);
    }

    /// `goals` are those of standing at first.
    pub fn pose(&self, key: &Key, poser: &mut Poser, goals: &mut Goals) {
        let (figure, rig) = (self.figure, &*self.figure.rig);
        (goals.hips, goals.pelvis, goals.chest, goals.head) =
            (self.place(key.hips), self.turn(key.pelvis), self.turn(key.chest), self.turn(key.head));
        goals.neck = goals.chest.slerp(goals.head, 0.5);
        for (goal, leg) in goals.legs.iter_mut().zip(&figure.legs) {
            if let Foot::At(place, pitch, heading, splay) = key.feet[usize::from(leg.side != self.side)] {
                let (ground, flat) = (self.place(place), self.turn([heading, 0.0, 0.0]));
                let (foot, knee) = (self.turn([heading, pitch, -splay]), self.turn([heading, 0.0, -splay]));
                *goal = LegGoal {
                    ankle: ground + flat * leg.sole.ankle(pitch),
                    foot,
                    toe: leg.sole.toe_bend(pitch),
                    knee,
                    floor: ground.y,
                    ..LegGoal::default()
                };
            }
        }
        for _ in 0..PASSES {
            poser.fit(figure, goals);
            // A big head is held clear by the trunk.
            let (low, depth) = deepest(rig, &self.terrain, &poser.posture, |part, _| part == BodyPart::Head);
            let lift = deepest(rig, &self.terrain, &poser.posture, |part, joint| {
                part != BodyPart::Head && bears(rig)(part, joint)
            })
            .1
            .max(0.0);
            let (outward, lever) = (low - goals.hips).with_y(0.0).normalize_and_length();
            let relief = Quat::from_scaled_axis(
                outward.cross(Vec3::Y) * ((depth - lift).max(0.0) / lever.max(figure.leg / 2.0)).min(0.25),
            );
            [&mut goals.pelvis, &mut goals.chest, &mut goals.neck, &mut goals.head]
                .into_iter()
                .for_each(|part| *part = relief * *part);
            goals.hips.y += lift;
            self.lean_on_hands(key, &poser.posture, goals);
        }
        poser.fit(figure, goals);
        for ((goal, arm), chain) in goals.arms.iter_mut().zip(&figure.arms).zip(&rig.arms) {
            let leg = rig.legs.iter().zip(&figure.legs).find(|pair| pair.1.side == arm.side).map(|pair| pair.0);
            let (angles, wrist, palm) =
                match (key.hands[usize::from(arm.side != self.side)], leg.and_then(|leg| leg.bones.get(1))) {
                    (Hand::Free(angles), _) => (angles, None, Quat::IDENTITY),
                    (Hand::Down(angles, place, heading), _) => {
                        // A short arm is planted nearer, where it can reach.
                        let (top, wrist) =
                            (poser.posture.position(chain.bones[0]), self.place(place.with_y(arm.palm_depth)));
                        let room = (chain.reach().powi(2) - (top.y - wrist.y).powi(2)).max(0.0).sqrt();
                        let near = top.with_y(wrist.y)
                            + (wrist - top).with_y(0.0).clamp_length_max(room.max(chain.length / 4.0));
                        (angles, Some(near), self.turn([heading, 0.0, 0.0]))
                    }
                    (Hand::OnTheKnee, knee) => {
                        let above = Vec3::Y * (0.07 * figure.leg + arm.palm_depth);
                        let wrist = knee.zip(leg).map(|(&knee, leg)| {
                            poser.posture.position(knee).lerp(poser.posture.position(leg.bones[0]), 0.25) + above
                        });
                        let is_near =
                            |wrist: &Vec3| wrist.distance(poser.posture.position(chain.bones[0])) < 1.1 * chain.length;
                        (ON_THE_KNEE, wrist.filter(is_near), self.turn([0.4, 0.2, 0.0]))
                    }
                };
            let share = f32::from(wrist.is_some());
            *goal = ArmGoal { angles, reach: share, wrist: wrist.unwrap_or_default(), press: share, palm };
        }
    }
}
