//! A ragdoll that is alive: the keys of a fall's move file become a target for its muscles, and two helping forces.
//!
//! One force turns the trunk as the hips are keyed. The other stands in for limbs that yield, and only ever slows the body.

use std::sync::Arc;

use glam::{FloatExt, Quat, Vec3};

use super::blow::Cause;
use super::catch;
use super::variation::Variation;
use super::wound::Wound;
use crate::body::{BodyPart, Clearance, Posture, Rig};
use crate::clip::Event;
use crate::math::geometry::{heading_of, ramp};
use crate::math::{EARTH_GRAVITY, Placement};
use crate::motion::STEP;
use crate::motion::animator::Animator;
use crate::motion::gait::Terrain;
use crate::motion::goals::{Hips, rotation};
use crate::motion::moves::Move;
use crate::ragdoll::{Drive, FigureState, Hold};

/// Its muscles go from the pose that it had to the keyed one in this time.
const TAKEOVER_S: f32 = 0.2;
/// A body that is down before its keys have landed goes through those this many times as fast.
const HURRY: f32 = 3.0;
/// The trunk is pulled toward a rotation at most this far ahead of it, at this rate.
const MAX_LEAD_RAD: f32 = 0.55;
const STEERING_RATE_RAD_S: f32 = 14.0;
/// The trunk's inertia is as if its mass were this many figure lengths from the axis.
const STEERING_LEVER: f32 = 0.2;
/// In the figure's weights times its length.
const MAX_STEERING: f32 = 0.1;
/// It has so many times that torque to tip an animal over its legs, and to keep any body from going head over heels.
const TIPPING_BOOST: f32 = 2.5;
const OVERTURNING_BOOST: f32 = 5.0;
/// A fall that is keyed to roll by more than this tips an animal onto its side.
const TIPPING_ROLL_DEG: f32 = 45.0;
/// However its limbs push, it rises no faster than it did at first or than this many of its units of speed.
const MAX_RISE: f32 = 0.15;
/// What an animal's legs have of its strength until it is down. Any more and they prop it up.
const BUCKLING_STRENGTH: f32 = 0.6;
/// What a tail, a wing or an ear has of the body's strength.
const APPENDAGE_STRENGTH: f32 = 0.5;
/// A cushion lets a body land as if it fell with this share of gravity.
const CUSHIONED_GRAVITY: f32 = 0.2;
/// It bears at most this share of the weight, and takes away this share of the excess speed each second.
const MAX_CUSHION: f32 = 0.8;
const CUSHION_RATE: f32 = 9.0;
/// The trunk is down from this tilt, where 1 is level, with its hips below this share of their height.
const DOWN_TILT: f32 = 0.72;
const DOWN_HEIGHT: f32 = 0.45;
/// However the figure lies, it counts as down after resting for `STUCK_S`, or on any contact after `MAX_FALL_S`.
const STUCK_S: f32 = 0.5;
const MAX_FALL_S: f32 = 4.0;
/// It is at rest below this many of its units of speed.
const REST_SPEED: f32 = 0.1;

#[derive(Debug, Clone)]
pub(super) struct Fall {
    /// None if it will live.
    pub cause: Option<Cause>,
    /// Since it began, since the trunk came down, and since it came to rest on something.
    age: f32,
    pub down: f32,
    pub resting: f32,
    keys: Option<Arc<Move>>,
    /// Its time in those keys, which waits at their `land` event until the body is down, and how fast that runs.
    time: f32,
    rate: f32,
    /// Whether it is an animal that tips onto its side.
    is_tipping: bool,
    /// The way that it would face if it stood up out of its fall.
    heading: f32,
    /// The fastest that it may rise, in m/s.
    rise: f32,
    from: Posture,
}

/// From 0 upright to 1 level.
fn tilt(rig: &Rig, posture: &Posture) -> f32 {
    let up = [rig.plan.hips(), rig.plan.chest()].map(|joint| posture.rotation(joint) * Vec3::Y);
    (up[0] + up[1]).normalize_or(Vec3::X).y.clamp(-1.0, 1.0).acos() / std::f32::consts::FRAC_PI_2
}

impl Fall {
    pub fn new(rig: &Rig) -> Self {
        let (cause, keys, [age, down, resting, time, rate, heading, rise]) = (None, None, [0.0; 7]);
        Self { cause, age, down, resting, keys, time, rate, is_tipping: false, heading, rise, from: Posture::new(rig) }
    }

    /// From the posture that it has, going `toward` a direction in the world and up at `rise` m/s. An animal then favours the
    /// side that it falls on.
    pub fn start(
        &mut self,
        animator: &Animator,
        toward: Vec3,
        rise: f32,
        cause: Option<Cause>,
        variation: &mut Variation,
    ) {
        let rig = animator.rig();
        let own = (animator.stepper.facing().conjugate() * toward.with_y(0.0)).normalize_or(Vec3::NEG_Z);
        let kneels = cause.is_some_and(|cause| cause.kneels(variation));
        let is_forward = kneels || own.z > -0.35;
        // A person who goes sideways turns toward the floor.
        let turn = if kneels || !rig.is_person() { 0.0 } else { heading_of(if is_forward { own } else { -own }) };
        if !rig.is_person() && own.x.abs() > 0.3 {
            variation.side = own.x.signum();
        }
        let name = match (cause, is_forward) {
            (None, true) => "fall-forward",
            (None, false) => "fall-back",
            (Some(Cause::Blast), true) => "thrown-forward",
            (Some(Cause::Blast), false) => "thrown-back",
            (Some(_), true) => "die-forward",
            (Some(_), false) => "die-back",
        };
        self.keys = animator.moves.get(name, variation.side < 0.0).ok();
        let roll = |keys: &Arc<Move>| {
            <Hips as crate::motion::goals::Channels>::from_row(
                &keys.curve(crate::motion::goals::Part::Hips).sample(keys.seconds()),
            )
            .roll
        };
        self.is_tipping =
            !rig.is_person() && self.keys.as_ref().is_some_and(|keys| roll(keys).abs() > TIPPING_ROLL_DEG);
        (self.cause, self.heading) = (cause, animator.stepper.heading + turn);
        (self.age, self.down, self.resting, self.time) = Default::default();
        self.rate = cause.map_or(1.0, |cause| cause.lingering(variation).recip());
        self.rise = rise.max(MAX_RISE * rig.speed_unit);
        self.from.clone_from(&animator.poser.posture);
    }

    fn observe(&mut self, rig: &Rig, state: &FigureState, terrain: &Terrain, posture: &Posture) {
        let (hips, tick, touches) = (posture.pelvis(rig), STEP * rig.quickness(), !state.contacts().is_empty());
        let is_resting = touches && state.velocity().length() < REST_SPEED * rig.speed_unit;
        (self.age, self.resting) = (self.age + tick, (self.resting + tick) * f32::from(is_resting));
        let height =
            (hips.y - terrain.under(hips).0.y - rig.girth) / (rig.hip_height - rig.girth).max(rig.leg_length / 2.0);
        let sinks_flat = !rig.is_person() && !self.is_tipping;
        let is_low = (tilt(rig, posture) > DOWN_TILT || sinks_flat) && height < DOWN_HEIGHT && touches;
        let is_stuck = self.resting > STUCK_S || (self.age > MAX_FALL_S && touches);
        self.down += tick * f32::from(self.down > 0.0 || is_low || is_stuck);
        let landing = self.keys.as_ref().and_then(|keys| keys.event(Event::LAND)).map_or(0.0, |event| event.time);
        self.time = match self.down > 0.0 {
            true => self.time + STEP * self.rate * if self.time < landing { HURRY } else { 1.0 },
            false => (self.time + STEP * self.rate).min(landing),
        };
    }

    /// Sets the animator's posture, and all of `drive` but its target. `posture` is the one that the ragdoll really has.
    pub fn step(
        &mut self,
        animator: &mut Animator,
        state: &FigureState,
        posture: &Posture,
        wound: &Wound,
        variation: &Variation,
        drive: &mut Drive,
    ) {
        let rig = &*animator.poser.rig.clone();
        let terrain = Terrain::new(state.surroundings(), rig);
        self.observe(rig, state, &terrain, posture);
        let (hips, pelvis) = (posture.pelvis(rig), posture.rotation(rig.plan.hips()));
        animator.stepper.root += terrain.under(hips).0 - animator.anchor().position;
        drive.go_limp();
        let (Some(keys), goals) = (&self.keys, &mut animator.goals) else { return };
        keys.sample(self.time, goals);
        let (lean, muscles) = (std::mem::take(&mut goals.hips), goals.muscles);
        if muscles.slack >= 1.0 {
            return;
        }

        // The keyed limbs are set against the trunk as it really lies.
        let anchor = Placement { position: hips - pelvis * Vec3::Y * rig.hip_height, rotation: pelvis };
        let facing = Quat::from_rotation_y(self.heading);
        catch::reach(rig, &terrain, posture, state.body(rig.plan.chest()).velocity, facing, anchor, goals);
        wound.clutch(rig, posture, anchor, muscles.clutch, goals);
        animator.poser.pose(goals, anchor, |_| f32::MIN);
        let target = &mut animator.poser.posture;
        target.blend(rig, &self.from, 1.0 - ramp(self.age, 0.0, TAKEOVER_S));
        if !rig.is_person() || self.down > 0.0 {
            // It does not matter which way it ends up pointing.
            let across = if rig.is_person() { pelvis * Vec3::X } else { Vec3::Y.cross(pelvis * Vec3::Z) };
            self.heading = heading_of(across.cross(Vec3::Y).normalize_or(facing * Vec3::Z));
        }
        let roll = lean.roll * if rig.is_person() { 2.0 * variation.twist * variation.drama() } else { 1.0 };
        let led = pelvis.rotate_towards(rotation(lean.pitch, self.heading.to_degrees(), roll), MAX_LEAD_RAD);
        target.rotate_branch(rig, rig.plan.order[0], led * target.rotation(rig.plan.hips()).conjugate());
        target.translate(rig, hips - target.pelvis(rig));
        // What a hand holds has no body of its own to meet the ground.
        let clearance = Clearance { rig, ground: terrain.heights(rig, animator.stepper.root.y) };
        rig.arms.iter().filter(|arm| arm.is_holding()).for_each(|arm| clearance.clear_arm(target, arm));

        let vigour = if self.cause.is_some() { 1.0 } else { variation.vigour().sqrt() };
        let strength = ((1.0 - muscles.slack) * vigour * rig.quickness()).min(0.9);
        for node in rig.skeleton.nodes() {
            drive.strengths[node] = strength
                * match rig.plan.part(node) {
                    BodyPart::Tail | BodyPart::Wing | BodyPart::Appendage => APPENDAGE_STRENGTH,
                    BodyPart::Leg if self.is_tipping && self.down == 0.0 => BUCKLING_STRENGTH,
                    _ => 1.0,
                };
        }
        drive.relaxes_limits = self.age < TAKEOVER_S;
        let boost = if self.is_tipping {
            TIPPING_BOOST
        } else {
            1.0.lerp(OVERTURNING_BOOST, ramp(tilt(rig, posture), 0.75, 1.05))
        };
        let hold = Hold::new(
            rig.plan.hips(),
            rig.skeleton.rest_model().position(rig.plan.hips()),
            STEERING_RATE_RAD_S * rig.quickness(),
        );
        drive.holds.push(Hold {
            lever: STEERING_LEVER,
            max_force: 0.0,
            max_torque: MAX_STEERING * muscles.steer * boost,
            ..hold
        });
        self.slow_body(rig, state, &terrain, [muscles.cushion, muscles.brace], drive);
    }

    /// Adds the forces that keep its legs from throwing it up, and that let its hips and its chest down by their `cushions`.
    fn slow_body(&self, rig: &Rig, state: &FigureState, terrain: &Terrain, cushions: [f32; 2], drive: &mut Drive) {
        let leap = (state.velocity().y - self.rise).max(0.0) * f32::from(self.age < 2.0 * TAKEOVER_S);
        for own in state.asset().bodies().iter().filter(|_| leap > 0.0) {
            drive.forces.push((own.joint, Vec3::NEG_Y * leap / STEP / EARTH_GRAVITY * own.mass / state.asset().mass()));
        }
        for (joint, cushion) in [rig.plan.hips(), rig.plan.chest()].into_iter().zip(cushions) {
            let own = state.body(joint);
            let height = own.position.y - terrain.under(own.position).0.y;
            let allowed = (2.0 * CUSHIONED_GRAVITY * EARTH_GRAVITY * (height - rig.girth).max(0.0)).sqrt();
            // Only a body that has something to push on can slow itself.
            let excess = (-own.velocity.y - allowed).max(0.0) * f32::from(!state.contacts().is_empty());
            let force = (excess * CUSHION_RATE * rig.quickness() / EARTH_GRAVITY).min(MAX_CUSHION);
            drive.forces.push((joint, Vec3::Y * force * cushion));
        }
    }
}
