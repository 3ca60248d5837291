//! Which behaviours run when: on its feet, falling, and getting up.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};

use super::blow::{Blow, Cause};
use super::fall::Fall;
use super::stagger::Stagger;
use super::temperament::Temperament;
use super::variation::Variation;
use super::wound::Wound;
use super::{Outcome, get_up};
use crate::body::{Posture, Rig};
use crate::math::geometry::{heading_of, ramp};
use crate::math::{EARTH_GRAVITY, Placement};
use crate::motion::STEP;
use crate::motion::animator::Animator;
use crate::motion::gait::State;
use crate::motion::spring::eased;
use crate::ragdoll::{Drive, FigureState, Hit};
use crate::skeleton::{ModelPose, Pose};

// In its units of speed.
/// A blow of this speed knocks it down.
const KNOCKOUT_SPEED: f32 = 0.62;
/// While it loses its feet it drifts at least this fast.
const TOPPLING_SPEED: f32 = 0.42;
const TOTTERING_SPEED: f32 = 0.3;
/// Being pulled this many leg lengths away knocks it down too.
const MAX_STRAIN: f32 = 0.45;
/// A blow of this force breaks off the move that it is playing.
const INTERRUPTING_FORCE: f32 = 0.3;
/// The figure stumbles this long after a blow with a force of 1, and not at all after one of `FLOORING_FORCE`.
const STUMBLING_S: f32 = 0.62;
const FLOORING_FORCE: f32 = 2.6;
/// It lies at least this long, and then until it has been still for a moment, or has been down for long.
const DAZED_S: f32 = 0.7;
const STILL_S: f32 = 0.2;
const MAX_DOWN_S: f32 = 2.5;
/// A reeling figure turns away by up to this angle.
const MAX_TURN_RAD: f32 = 0.9;
/// A dying person stands this many times as wide, with one foot so many leg lengths ahead and one behind.
const STRADDLE_WIDTH: f32 = 1.7;
const STRADDLE_STAGGER: f32 = 0.16;
/// One with no knees to sink to totters this many times as long instead, in so many circles a second.
const TOTTERING_LENGTH: f32 = 4.0;
const TOTTERING_HZ: f32 = 0.55;
/// It comes up to its tottering speed at this share a second.
const TOTTERING_RATE: f32 = 5.0;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Phase {
    Upright,
    /// Still on its feet, for `age` so far out of `fight`.
    Losing {
        age: f32,
        fight: f32,
    },
    Falling,
    Rising,
}

/// The pose that the ragdoll really has, in the world.
#[derive(Debug, Clone)]
struct Sensed {
    pose: Pose,
    model: ModelPose,
    posture: Posture,
}

impl Sensed {
    fn update(&mut self, rig: &Rig, state: &FigureState) {
        state.pose_into(Placement::IDENTITY, &mut self.pose);
        rig.skeleton.model_pose_into(&self.pose, &mut self.model);
        self.posture.read(rig, &self.model);
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Reflexes {
    /// With none, that follows from the blow, and it does not die.
    outcome: Option<Outcome>,
    phase: Phase,
    random: fastrand::Rng,
    variation: Variation,
    /// No blow sets it drifting faster than this many of its units of speed.
    pub max_drift: f32,
    /// The last one.
    blow: Option<Blow>,
    stagger: Stagger,
    wound: Wound,
    fall: Fall,
    sensed: Sensed,
}

/// Whether it has no knees to sink to, or legs too short for that to show.
fn totters(rig: &Rig) -> bool {
    rig.is_person() && (rig.legs.iter().all(|leg| !leg.has_hinge()) || rig.is_stubby())
}

impl Reflexes {
    pub fn new(animator: &Animator, outcome: Option<Outcome>, seed: u64) -> Self {
        let (mut random, rig) = (fastrand::Rng::with_seed(seed), animator.rig());
        Self {
            outcome,
            phase: Phase::Upright,
            variation: Variation::new(animator.moves.settings.temperament, &mut random),
            random,
            max_drift: f32::INFINITY,
            blow: None,
            stagger: Stagger::default(),
            wound: Wound::default(),
            fall: Fall::new(rig),
            sensed: Sensed {
                pose: rig.skeleton.rest().clone(),
                model: rig.skeleton.rest_model().clone(),
                posture: Posture::new(rig),
            },
        }
    }

    pub fn set_temperament(&mut self, temperament: Temperament) {
        self.variation.temperament = temperament;
    }

    pub fn is_upright(&self) -> bool {
        matches!(self.phase, Phase::Upright | Phase::Losing { .. })
    }

    /// Whether it is getting over its blow.
    pub fn is_calm(&self) -> bool {
        self.phase == Phase::Upright && self.stagger.is_calm() && self.wound.is_calm()
    }

    /// Whether it has done so.
    pub fn has_recovered(&self) -> bool {
        self.is_calm() && self.wound.is_over()
    }

    pub fn is_dead(&self) -> bool {
        self.phase == Phase::Falling && self.fall.cause.is_some()
    }

    pub fn force(&self) -> f32 {
        self.blow.map_or(0.0, |blow| blow.force) + f32::from(self.phase != Phase::Upright)
    }

    /// Which arm has gone to a wound, and how far.
    pub fn busy_arm(&self) -> Option<(usize, f32)> {
        self.wound.busy_arm()
    }

    pub fn state(&self, animator: &Animator) -> State {
        match self.phase {
            Phase::Upright => animator.state(),
            Phase::Losing { .. } => State::Recovering,
            Phase::Falling => State::Limp,
            Phase::Rising => State::GettingUp,
        }
    }

    /// Takes a figure that is not on its feet.
    pub fn take_over(&mut self, animator: &mut Animator, state: &FigureState) {
        let rig = animator.poser.rig.clone();
        self.sensed.update(&rig, state);
        animator.poser.posture.clone_from(&self.sensed.posture);
        let pelvis = self.sensed.posture.rotation(rig.plan.hips());
        animator.stepper.heading =
            heading_of(if rig.plan.is_upright { (pelvis * Vec3::X).cross(Vec3::Y) } else { pelvis * Vec3::Z });
        self.collapse(animator, pelvis * Vec3::Y + state.velocity() / rig.speed_unit, state.velocity().y);
    }

    /// It is going up at `rise` m/s.
    fn collapse(&mut self, animator: &Animator, toward: Vec3, rise: f32) {
        let cause =
            (self.outcome == Some(Outcome::Death)).then(|| self.blow.as_ref().map_or(Cause::Chest, Blow::cause));
        self.fall.start(animator, toward, rise, cause, &mut self.variation);
        self.phase = Phase::Falling;
    }

    fn take(&mut self, hit: &Hit, animator: &mut Animator, state: &FigureState) {
        let (blow, rig) = (Blow::new(hit, state.asset().mass(), animator), animator.poser.rig.clone());
        if self.blow.is_some() && self.has_recovered() {
            self.variation = Variation::new(self.variation.temperament, &mut self.random);
        }
        let variation = &self.variation;
        let limit = KNOCKOUT_SPEED * rig.speed_unit * animator.gait.balance * variation.toughness();
        match self.phase {
            Phase::Rising if blow.velocity.length() > limit / 2.0 => return self.take_over(animator, state),
            Phase::Rising | Phase::Falling => return,
            Phase::Upright | Phase::Losing { .. } => {}
        }
        if blow.force > INTERRUPTING_FORCE {
            animator.interrupt();
        }
        (self.blow, self.wound.is_mortal) = (Some(blow), self.outcome == Some(Outcome::Death));
        self.wound.strike(&blow, &rig, variation);
        self.stagger.strike(&blow, animator, variation);
        animator.stepper.drift = animator.stepper.drift.clamp_length_max(self.max_drift * rig.speed_unit);
        let is_overwhelming = (animator.stepper.drift + Vec3::Y * blow.velocity.y).length() > limit;
        let fight = match self.outcome.unwrap_or(if is_overwhelming { Outcome::Knockdown } else { Outcome::Stagger }) {
            Outcome::Stagger => return,
            Outcome::Knockdown => {
                let footing = (FLOORING_FORCE - blow.force) / (FLOORING_FORCE - 1.0);
                STUMBLING_S * footing * variation.toughness().sqrt() * (0.8 + 0.4 * variation.delay)
            }
            Outcome::Death => {
                let turn = variation.side * MAX_TURN_RAD * variation.twist * variation.drama() / 2.0;
                animator.intent.heading = Some(animator.stepper.heading + turn);
                blow.cause().reeling_seconds(variation) * if totters(&rig) { TOTTERING_LENGTH } else { 1.0 }
            }
        };
        // A blow from below leaves it nothing to stand on.
        let fight = fight * (1.0 - ramp(blow.velocity.y / rig.speed_unit, 0.1, 0.4));
        if self.phase == Phase::Upright {
            self.phase = Phase::Losing { age: 0.0, fight };
        }
    }

    /// Leaves the posture that it wants in `animator`, and sets all of `drive` but its target and placement.
    pub fn step(&mut self, animator: &mut Animator, state: &FigureState, drive: &mut Drive) {
        let (rig, surroundings) = (animator.poser.rig.clone(), state.surroundings());
        state.hits().iter().for_each(|hit| self.take(hit, animator, state));
        if self.phase != Phase::Falling && state.strain() > MAX_STRAIN * rig.leg_length {
            self.take_over(animator, state);
        }
        if let Phase::Losing { age, fight } = self.phase {
            self.lose(animator, age, fight);
        }
        if self.phase == Phase::Falling {
            self.sensed.update(&rig, state);
            animator.events.clear();
            let rest = DAZED_S * (0.7 + 0.6 * self.variation.delay) / self.variation.toughness();
            let is_stirring =
                self.fall.resting < STILL_S && (self.fall.down < MAX_DOWN_S || state.contacts().is_empty());
            if self.fall.cause.is_some() || self.fall.down < rest || is_stirring {
                return self.fall.step(animator, state, &self.sensed.posture, &self.wound, &self.variation, drive);
            }
            get_up::start(animator, surroundings, &self.sensed.posture, &self.variation);
            (self.phase, self.stagger, self.wound) = (Phase::Rising, Stagger::default(), Wound::default());
        }
        let anchor = animator.anchor();
        animator.advance(surroundings);
        if self.phase == Phase::Rising {
            self.phase = if animator.is_between_poses() { Phase::Rising } else { Phase::Upright };
        } else if self.blow.is_some() {
            self.stagger.apply(animator, &self.variation);
            self.wound.apply(&rig, &mut animator.goals);
            // One that is about to fall needs its hands. The wound is where the last step's posture had it.
            let share = if self.wound.is_mortal { 1.0 } else { f32::from(self.phase == Phase::Upright) };
            self.wound.clutch(&rig, &animator.poser.posture, anchor, share, &mut animator.goals);
        }
        animator.pose(surroundings);
        animator.finish(surroundings);
        let muscles = animator.goals.muscles;
        drive.go_limp();
        drive.strengths.fill((1.0 - muscles.slack).clamp(0.0, 1.0));
        drive.is_kinematic = muscles.slack <= 0.0;
        if !drive.is_kinematic && muscles.steer > 0.0 {
            drive.hold_trunk(state.asset());
            drive.holds.iter_mut().for_each(|hold| hold.rate *= muscles.steer);
        }
    }

    /// How a dying person keeps its feet.
    fn reel(&self, animator: &mut Animator, age: f32, fight: f32) {
        let (rig, stepper, side) = (&*animator.poser.rig, &mut animator.stepper, self.variation.side);
        if totters(rig) {
            let way = Quat::from_rotation_y(side * TAU * (TOTTERING_HZ * age + self.variation.phase)) * Vec3::Z;
            let rate = TOTTERING_RATE * rig.quickness() * ramp(age / fight, 0.1, 0.25) * ramp(fight - age, 0.3, 0.5);
            stepper.drift = eased(stepper.drift, way * TOTTERING_SPEED * rig.speed_unit, rate);
            return;
        }
        for (stance, leg) in stepper.stances.iter_mut().zip(&rig.legs) {
            stance.place = leg.stance.with_x(leg.stance.x * STRADDLE_WIDTH)
                + Vec3::Z * leg.side * side * STRADDLE_STAGGER * leg.height;
        }
    }

    /// It leans ever further toward its fall, until its feet cannot keep up.
    fn lose(&mut self, animator: &mut Animator, age: f32, fight: f32) {
        let is_dying = self.outcome == Some(Outcome::Death);
        if is_dying && animator.rig().is_person() {
            self.reel(animator, age, fight);
        }
        let (rig, stepper) = (&*animator.poser.rig, &mut animator.stepper);
        let struck = self.blow.map_or(Vec3::ZERO, |blow| blow.velocity);
        let toward = (struck.with_y(0.0) + stepper.velocity).normalize_or(stepper.facing() * Vec3::NEG_Z);
        if age >= fight {
            return self.collapse(animator, toward, struck.y);
        }
        self.phase = Phase::Losing { age: age + STEP * rig.quickness(), fight };
        if is_dying && self.blow.is_some_and(|blow| blow.cause().kneels(&self.variation)) {
            // Its feet must be under it when its knees go.
            stepper.drift *= 1.0 - ramp(age, fight - 0.4, fight - 0.1);
        } else {
            self.stagger.losing = ramp(age, fight - 0.45, fight) * if is_dying { 0.5 } else { 1.0 };
            let lacking =
                TOPPLING_SPEED * rig.speed_unit * self.stagger.losing - (stepper.drift + stepper.velocity).dot(toward);
            stepper.drift += toward * lacking.clamp(0.0, EARTH_GRAVITY * STEP / 2.0);
        }
    }
}
