//! Which behaviours run when: on its feet, falling, and getting up.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};

use super::Outcome;
use super::blow::Blow;
use super::character::Character;
use super::die::Cause;
use super::fall::Fall;
use super::get_up::GetUp;
use super::stagger::Stagger;
use super::wound::Wound;
use crate::body::Posture;
use crate::control::gait::State;
use crate::control::locomotion::Locomotion;
use crate::control::posing::{Build, STEP, eased};
use crate::math::geometry::ramp;
use crate::ragdoll::{Drive, FigureState, Hit, Placement};
use crate::settings::Temperament;
use crate::skeleton::{ModelPose, Pose};

/// A blow of this many of its units of speed knocks it down, and so does being pulled this many leg lengths away.
const KNOCKOUT: [f32; 2] = [0.62, 0.45];
/// After a blow with a force of 1 it fights this long for its feet, and after one of the second force not at all.
const STUMBLING: [f32; 2] = [0.62, 2.6];
/// While it loses them it drifts at least this fast, in its units of speed.
const TOPPLING_SPEED: f32 = 0.42;
/// It lies at least this long, and until it has been still for the second time or down for the third.
const DAZED: [f32; 3] = [0.7, 0.2, 2.5];
/// A reeling figure turns away by up to this angle.
const MAX_TURN: f32 = 0.9;
/// A dying person stands this many times as wide, with one foot the second number of leg lengths ahead and one behind.
const STRADDLE: [f32; 2] = [1.7, 0.16];
/// One with no knees to sink to totters this many times as long instead: in so many circles a second, at so many of its
/// units of speed, which it reaches at this share a second.
const TOTTERING: f32 = 4.0;
const TOTTER: [f32; 3] = [0.55, 0.3, 5.0];

#[derive(Debug, Clone, Copy, PartialEq)]
enum Phase {
    Upright,
    /// Still on its feet, for the first time so far out of the second.
    Losing(f32, f32),
    Falling,
    Rising,
}

#[derive(Debug, Clone)]
pub(crate) struct Reflexes {
    /// With none, that follows from the blow, and it does not die.
    outcome: Option<Outcome>,
    phase: Phase,
    random: fastrand::Rng,
    character: Character,
    /// No blow sets it drifting faster than this many of its units of speed.
    pub max_drift: f32,
    /// The last one.
    blow: Option<Blow>,
    stagger: Stagger,
    wound: Wound,
    fall: Fall,
    get_up: GetUp,
    /// The pose that the ragdoll really has, in the world.
    sensed: (Pose, ModelPose, Posture),
}

fn is_kneeless(body: &Locomotion) -> bool {
    body.figure.build == Build::Person && body.figure.rig.legs.iter().all(|leg| leg.bones.len() == 1)
}

impl Reflexes {
    pub fn new(body: &Locomotion, outcome: Option<Outcome>, seed: u64) -> Self {
        let (mut random, rig) = (fastrand::Rng::with_seed(seed), &body.figure.rig);
        Self {
            outcome,
            phase: Phase::Upright,
            character: Character::new(Temperament::default(), &mut random),
            random,
            max_drift: f32::INFINITY,
            blow: None,
            stagger: Stagger::default(),
            wound: Wound::default(),
            fall: Fall::new(&body.figure),
            get_up: GetUp::new(&body.figure),
            sensed: (rig.skeleton.rest().clone(), rig.skeleton.rest_model().clone(), Posture::new(rig)),
        }
    }

    pub fn set_temperament(&mut self, temperament: Temperament) {
        self.character.temperament = temperament;
    }

    pub fn is_upright(&self) -> bool {
        matches!(self.phase, Phase::Upright | Phase::Losing(..))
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

    pub fn state(&self, body: &Locomotion) -> State {
        match self.phase {
            Phase::Upright => body.stepper.state,
            Phase::Losing(..) => State::Recovering,
            Phase::Falling => State::Limp,
            Phase::Rising => State::GettingUp,
        }
    }

    fn sense(&mut self, body: &Locomotion, state: &FigureState) {
        let ((pose, model, posture), rig) = (&mut self.sensed, &body.figure.rig);
        state.pose_into(Placement::IDENTITY, pose);
        rig.skeleton.model_pose_into(pose, model);
        posture.read(rig, model);
    }

    /// Takes a figure that is not on its feet.
    pub fn take_over(&mut self, body: &mut Locomotion, state: &FigureState) {
        self.sense(body, state);
        body.poser.posture.clone_from(&self.sensed.2);
        let (pelvis, stepper) = (self.sensed.2.rotation(body.figure.rig.plan.hips()), &mut body.stepper);
        let ahead = if body.figure.rig.plan.is_upright { (pelvis * Vec3::X).cross(Vec3::Y) } else { pelvis * Vec3::Z };
        stepper.heading = crate::math::geometry::heading_of(ahead);
        self.collapse(body, pelvis * Vec3::Y + state.velocity() / body.stepper.tempo.speed_unit, state.velocity().y);
    }

    /// It is going up at `rise` m/s.
    fn collapse(&mut self, body: &Locomotion, toward: Vec3, rise: f32) {
        let cause = (self.outcome == Some(Outcome::Death)).then(|| self.blow.as_ref().map_or(Cause::Chest, Cause::of));
        self.fall.start(body, (toward, rise), cause, &mut self.character);
        self.phase = Phase::Falling;
    }

    fn take(&mut self, hit: &Hit, body: &mut Locomotion, state: &FigureState) {
        let blow = Blow::new(hit, state.asset().mass(), body);
        if self.blow.is_some() && self.has_recovered() {
            self.character = Character::new(self.character.temperament, &mut self.random);
        }
        let (character, unit) = (&self.character, body.stepper.tempo.speed_unit);
        let limit = KNOCKOUT[0] * unit * body.gait.balance * character.toughness();
        match self.phase {
            Phase::Rising if blow.velocity.length() > limit / 2.0 => return self.take_over(body, state),
            Phase::Rising | Phase::Falling => return,
            Phase::Upright | Phase::Losing(..) => {}
        }
        self.blow = Some(blow);
        self.wound.is_mortal = self.outcome == Some(Outcome::Death);
        self.wound.strike(&blow, body, character);
        self.stagger.strike(&blow, body, character);
        body.stepper.drift = body.stepper.drift.clamp_length_max(self.max_drift * unit);
        let is_overwhelming = (body.stepper.drift + Vec3::Y * blow.velocity.y).length() > limit;
        let fight = match self.outcome.unwrap_or(if is_overwhelming { Outcome::Knockdown } else { Outcome::Stagger }) {
            Outcome::Stagger => return,
            Outcome::Knockdown => {
                STUMBLING[0]
                    * ((STUMBLING[1] - blow.force) / (STUMBLING[1] - 1.0))
                    * character.toughness().sqrt()
                    * (0.8 + 0.4 * character.delay)
            }
            Outcome::Death => {
                body.intent.heading =
                    Some(body.stepper.heading + character.side * MAX_TURN * character.twist * character.drama() / 2.0);
                Cause::of(&blow).reeling(character) * if is_kneeless(body) { TOTTERING } else { 1.0 }
            }
        };
        // A blow from below leaves it nothing to stand on.
        let fight = fight * (1.0 - ramp(blow.velocity.y, 0.1 * unit, 0.4 * unit));
        if self.phase == Phase::Upright {
            self.phase = Phase::Losing(0.0, fight);
        }
    }

    /// Leaves the posture that it wants in `body`, and sets all of `drive` but its target and placement. While it is on
    /// its feet, `offset` moves its hips and `act` may add to its goals.
    pub fn step(
        &mut self,
        body: &mut Locomotion,
        (state, drive): (&FigureState, &mut Drive),
        offset: Vec3,
        act: impl FnOnce(&mut Locomotion),
    ) {
        state.hits().iter().for_each(|hit| self.take(hit, body, state));
        if self.phase != Phase::Falling && state.strain() > KNOCKOUT[1] * body.figure.leg {
            self.take_over(body, state);
        }
        if let Phase::Losing(age, fight) = self.phase {
            self.lose(body, age, fight);
        }
        if self.phase == Phase::Falling {
            self.sense(body, state);
            let rest = DAZED[0] * (0.7 + 0.6 * self.character.delay) / self.character.toughness();
            let is_stirring =
                self.fall.resting < DAZED[1] && (self.fall.now.down < DAZED[2] || state.contacts().is_empty());
            if self.fall.cause.is_some() || self.fall.now.down < rest || is_stirring {
                return self.fall.step(body, (state, &self.sensed.2), (&self.wound, &self.character), drive);
            }
            self.get_up.start(body, state.surroundings(), &self.sensed.2, &self.character);
            (self.phase, self.stagger, self.wound) = (Phase::Rising, Stagger::default(), Wound::default());
        }
        if self.phase == Phase::Rising {
            self.phase = if self.get_up.step(body, state.surroundings()) { Phase::Upright } else { Phase::Rising };
        } else {
            body.step(state.surroundings(), offset + self.stagger.offset(body));
            act(body);
            self.stagger.apply(body, &self.character);
            self.wound.apply(body);
            body.fit();
            // One that is about to fall needs its hands.
            let share = if self.wound.is_mortal { 1.0 } else { f32::from(self.phase == Phase::Upright) };
            if self.wound.clutch(&body.figure, &body.poser.posture, share, &mut body.goals) {
                body.fit();
            }
        }
        drive.go_limp();
        drive.strengths.fill(1.0);
        drive.is_kinematic = true;
    }

    /// How a dying person keeps its feet.
    fn reel(&self, body: &mut Locomotion, age: f32, fight: f32) {
        let (is_kneeless, stepper, side) = (is_kneeless(body), &mut body.stepper, self.character.side);
        if is_kneeless {
            let way = Quat::from_rotation_y(side * TAU * (TOTTER[0] * age + self.character.phases[0])) * Vec3::Z;
            let rate =
                TOTTER[2] * stepper.tempo.tick() / STEP * ramp(age / fight, 0.1, 0.25) * ramp(fight - age, 0.3, 0.5);
            stepper.drift = eased(stepper.drift, way * TOTTER[1] * stepper.tempo.speed_unit, rate);
            return;
        }
        for ((stance, _), leg) in stepper.stances.iter_mut().zip(&body.figure.legs) {
            *stance =
                leg.stance.with_x(leg.stance.x * STRADDLE[0]) + Vec3::Z * leg.side * side * STRADDLE[1] * leg.length;
        }
    }

    /// It leans ever further toward its fall, until its feet cannot keep up.
    fn lose(&mut self, body: &mut Locomotion, age: f32, fight: f32) {
        let is_dying = self.outcome == Some(Outcome::Death);
        if is_dying && body.figure.build == Build::Person {
            self.reel(body, age, fight);
        }
        let stepper = &mut body.stepper;
        let struck = self.blow.map_or(Vec3::ZERO, |blow| blow.velocity).with_y(0.0);
        let toward = (struck + stepper.velocity).normalize_or(stepper.facing() * Vec3::NEG_Z);
        let kneels = is_dying && self.blow.is_some_and(|blow| Cause::of(&blow).kneels(&self.character));
        if age >= fight {
            return self.collapse(body, toward, self.blow.map_or(0.0, |blow| blow.velocity.y));
        }
        self.phase = Phase::Losing(age + stepper.tempo.tick(), fight);
        if kneels {
            // Its feet must be under it when its knees go.
            stepper.drift *= 1.0 - ramp(age, fight - 0.4, fight - 0.1);
        } else {
            self.stagger.losing = ramp(age, fight - 0.45, fight) * if is_dying { 0.5 } else { 1.0 };
            let lacking = TOPPLING_SPEED * stepper.tempo.speed_unit * self.stagger.losing
                - (stepper.drift + stepper.velocity).dot(toward);
            stepper.drift += toward * lacking.clamp(0.0, crate::control::posing::GRAVITY * STEP / 2.0);
        }
    }
}
