//! A ragdoll that is alive: each step's [`Effort`] becomes a target for its muscles, and two helping forces.
//!
//! One turns the trunk the way that the fall should go. The other stands in for limbs that yield, and only ever slows
//! the body.

use glam::{Quat, Vec3};

use super::attitude::{Attitude, Situation, Way};
use super::catch;
use super::character::Character;
use super::die::{self, Cause};
use super::wound::Wound;
use crate::body::Posture;
use crate::control::gait::Terrain;
use crate::control::locomotion::Locomotion;
use crate::control::posing::{Build, GRAVITY, Proportions, STEP, blend, rotation};
use crate::math::geometry::{heading_of, ramp};
use crate::ragdoll::{Drive, FigureState, Hold};
use crate::settings::BodyPart;

/// Its muscles go from the pose that it had to the one that it wants in this time, and follow that at the second rate.
const TAKEOVER: f32 = 0.2;
const ATTITUDE_RATE: f32 = 12.0;
/// The trunk is pulled toward a rotation at most this far ahead of it, at this rate in rad/s.
const LEAD: f32 = 0.55;
const STEERING_RATE: f32 = 14.0;
/// The trunk's inertia is as if its mass were this many figure lengths from the axis.
const STEERING_LEVER: f32 = 0.2;
/// In the figure's weights times its length.
const MAX_STEERING: f32 = 0.1;
/// It has so many times that to tip an animal over its legs, and to keep any body from going head over heels.
const STEERING_BOOST: [f32; 2] = [2.5, 5.0];
/// However its limbs push, it rises no faster than it did at first or than this many of its units of speed.
const MAX_RISE: f32 = 0.15;
/// What an animal's legs have of its strength until it is down. Any more and they prop it up.
const BUCKLING_STRENGTH: f32 = 0.6;
/// A cushion lets a body land as if it fell with this share of gravity, and bears at most the second share of the weight.
const YIELD: f32 = 0.2;
const MAX_CUSHION: f32 = 0.8;
/// It takes away this share of the excess speed each second.
const CUSHION_RATE: f32 = 9.0;
/// The trunk is down from this tilt, with its hips below this share of their height.
const DOWN: [f32; 2] = [0.72, 0.45];
/// However it lies, it counts as down after resting on something for the first time, or on touching after the second.
const STUCK: [f32; 2] = [0.5, 4.0];
/// It is at rest below this many of its units of speed.
const REST: f32 = 0.1;
/// Feet that stand this many leg lengths from the middle are too far apart to tip over.
const WIDE: f32 = 1.0;
/// A kneeling figure's foot has this pitch against its shin.
const TUCKED_ANKLE: f32 = -0.6;
/// What a tail, a wing or an ear has of the body's strength.
const APPENDAGE_STRENGTH: f32 = 0.5;

#[derive(Debug, Clone)]
pub(super) struct Fall {
    pub now: Situation,
    /// None if it will live.
    pub cause: Option<Cause>,
    /// How long it has been at rest on something.
    pub resting: f32,
    /// The way that it would face if it stood up out of its fall.
    heading: f32,
    /// The fastest that it may rise, in m/s.
    rise: f32,
    attitude: Option<Attitude>,
    from: Posture,
}

/// From 0 upright to 1 level.
fn tilt(figure: &Proportions, posture: &Posture) -> f32 {
    let plan = &figure.rig.plan;
    let up = [plan.hips(), plan.chest()].map(|joint| posture.rotation(joint) * Vec3::Y);
    (up[0] + up[1]).normalize_or(Vec3::X).y.clamp(-1.0, 1.0).acos() / std::f32::consts::FRAC_PI_2
}

impl Fall {
    pub fn new(figure: &Proportions) -> Self {
        let now = Situation { way: Way::Flat, age: 0.0, tilt: 0.0, height: 1.0, down: 0.0 };
        Self {
            now,
            cause: None,
            resting: 0.0,
            heading: 0.0,
            rise: 0.0,
            attitude: None,
            from: Posture::new(&figure.rig),
        }
    }

    /// From the posture that it has, going `toward` a direction in the world. An animal then favours the side that it falls on.
    pub fn start(
        &mut self,
        body: &Locomotion,
        (toward, rise): (Vec3, f32),
        cause: Option<Cause>,
        character: &mut Character,
    ) {
        let (figure, facing) = (&*body.figure, body.stepper.facing());
        let own = (facing.conjugate() * toward.with_y(0.0)).normalize_or(Vec3::NEG_Z);
        let kneels = cause.is_some_and(|cause| cause.kneels(character));
        // Going sideways, it turns toward the floor.
        let (way, heading) = match figure.build {
            Build::Person if kneels => (Way::Forward, 0.0),
            Build::Person if own.z > -0.35 => (Way::Forward, heading_of(own)),
            Build::Person => (Way::Backward, heading_of(-own)),
            _ if figure.legs.iter().all(|leg| leg.is_sprawling || leg.stance.x.abs() > WIDE * leg.length) => {
                (Way::Flat, 0.0)
            }
            _ => (Way::Sideways, 0.0),
        };
        if way == Way::Sideways && own.x.abs() > 0.3 {
            character.side = own.x.signum();
        }
        self.now = Situation { way, age: 0.0, down: 0.0, ..self.now };
        (self.cause, self.heading, self.resting, self.attitude) = (cause, body.stepper.heading + heading, 0.0, None);
        self.rise = rise.max(MAX_RISE * body.stepper.tempo.speed_unit);
        self.from.clone_from(&body.poser.posture);
    }

    fn observe(&mut self, body: &Locomotion, (state, terrain, posture): (&FigureState, &Terrain, &Posture)) {
        let (figure, tempo, now) = (&*body.figure, body.stepper.tempo, &mut self.now);
        let hips = posture.pelvis(&figure.rig);
        let is_resting = !state.contacts().is_empty() && state.velocity().length() < REST * tempo.speed_unit;
        self.resting = (self.resting + tempo.tick()) * f32::from(is_resting);
        (now.age, now.tilt) = (now.age + tempo.tick(), tilt(figure, posture));
        now.height =
            (hips.y - terrain.under(hips).0.y - figure.girth) / (figure.height - figure.girth).max(figure.leg / 2.0);
        let is_low =
            (now.tilt > DOWN[0] || now.way == Way::Flat) && now.height < DOWN[1] && !state.contacts().is_empty();
        let is_stuck = self.resting > STUCK[0] || (now.age > STUCK[1] && !state.contacts().is_empty());
        now.down += tempo.tick() * f32::from(now.down > 0.0 || is_low || is_stuck);
    }

    /// Sets the body's posture, and all of `drive` but its target. `posture` is the one that it really has.
    pub fn step(
        &mut self,
        body: &mut Locomotion,
        (state, posture): (&FigureState, &Posture),
        (wound, character): (&Wound, &Character),
        drive: &mut Drive,
    ) {
        let figure = body.figure.clone();
        let (rig, terrain, tick) =
            (&*figure.rig, Terrain::new(state.surroundings(), &figure), body.stepper.tempo.tick());
        self.observe(body, (state, &terrain, posture));
        let effort = self
            .cause
            .map_or_else(|| catch::effort(&self.now, character), |cause| die::effort(&self.now, cause, character));
        let (hips, pelvis) = (posture.pelvis(rig), posture.rotation(rig.plan.hips()));
        body.stepper.root += terrain.under(hips).0 - body.position();
        drive.go_limp();
        if effort.strength <= 0.0 {
            return;
        }

        let attitude = self.attitude.unwrap_or(effort.attitude).lerp(&effort.attitude, (ATTITUDE_RATE * tick).min(1.0));
        self.attitude.insert(attitude).write(&figure, (hips, pelvis), character.side, &mut body.goals);
        body.goals.legs.iter_mut().for_each(|goal| goal.droop += (TUCKED_ANKLE - goal.droop) * effort.kneeling);
        if effort.reach > 0.0 && rig.plan.is_upright {
            catch::reach(
                (&figure, &terrain, posture),
                (state.body(rig.plan.chest()).velocity, self.heading),
                effort.reach,
                &mut body.goals,
            );
        }
        wound.clutch(&figure, posture, effort.clutch, &mut body.goals);
        body.fit();
        let target = &mut body.poser.posture;
        blend(rig, target, &self.from, 1.0 - ramp(self.now.age, 0.0, TAKEOVER));
        if self.now.way != Way::Forward && self.now.way != Way::Backward || self.now.down > 0.0 {
            // It does not matter which way it ends up pointing.
            let ahead = if figure.build == Build::Person { pelvis * Vec3::X } else { Vec3::Y.cross(pelvis * Vec3::Z) };
            self.heading = heading_of(ahead.cross(Vec3::Y).normalize_or(Quat::from_rotation_y(self.heading) * Vec3::Z));
        }
        let led = pelvis.rotate_towards(rotation(self.heading, effort.lean[0], -character.side * effort.lean[1]), LEAD);
        target.rotate_branch(rig, rig.plan.order[0], led * target.rotation(rig.plan.hips()).conjugate());
        target.solve(rig, hips);

        let (strength, is_tipping) = ((effort.strength * tick / STEP).min(0.9), self.now.way == Way::Sideways);
        let boost =
            if is_tipping { STEERING_BOOST[0] } else { (STEERING_BOOST[1] * ramp(self.now.tilt, 0.7, 1.05)).max(1.0) };
        for node in rig.skeleton.nodes() {
            drive.strengths[node] = strength
                * match rig.plan.part(node) {
                    BodyPart::Tail | BodyPart::Wing | BodyPart::Appendage => APPENDAGE_STRENGTH,
                    BodyPart::Leg if is_tipping && self.now.down == 0.0 => BUCKLING_STRENGTH,
                    _ => 1.0,
                };
        }
        drive.relaxes_limits = self.now.age < TAKEOVER;
        let hold = Hold::new(
            rig.plan.hips(),
            rig.skeleton.rest_model().position(rig.plan.hips()),
            STEERING_RATE * tick / STEP,
        );
        drive.holds.push(Hold {
            lever: STEERING_LEVER,
            max_force: 0.0,
            max_torque: MAX_STEERING * effort.steering * boost,
            ..hold
        });
        let leap = (state.velocity().y - self.rise).max(0.0) * f32::from(self.now.age < 2.0 * TAKEOVER);
        for own in state.asset().bodies().iter().filter(|_| leap > 0.0) {
            drive.forces.push((own.joint, Vec3::NEG_Y * leap / STEP / GRAVITY * own.mass / state.asset().mass()));
        }
        for (joint, cushion) in [rig.plan.hips(), rig.plan.chest()].into_iter().zip(effort.cushions) {
            let own = state.body(joint);
            let height = own.position.y - terrain.under(own.position).0.y;
            let allowed = (2.0 * YIELD * GRAVITY * (height - figure.girth).max(0.0)).sqrt();
            // Only a body that has something to push on can slow itself.
            let excess = (-own.velocity.y - allowed).max(0.0) * f32::from(!state.contacts().is_empty());
            drive
                .forces
                .push((joint, Vec3::Y * (excess * CUSHION_RATE * tick / STEP / GRAVITY).min(MAX_CUSHION) * cushion));
        }
    }
}
