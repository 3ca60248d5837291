//! Where the body goes over the ground, and when and where each foot is put.

use std::f32::consts::PI;

use glam::{FloatExt, Quat, Vec3};

use super::foot::{Foot, Stride};
use super::paces::Paces;
use super::terrain::{Foothold, Terrain};
use super::{Gait, State, tempo};
use crate::body::{Kind, Leg, Rig};
use crate::math::geometry::{heading_of, wrapped};
use crate::math::{EARTH_GRAVITY, Placement};
use crate::motion::STEP;
use crate::motion::goals::Goals;
use crate::motion::moves::GaitParameters;
use crate::motion::spring::eased;

// In the figure's units of speed and time.
const ACCELERATION: f32 = 0.33;
/// It loses a blow's velocity at a steady rate, and by a share of what is left.
const RECOVERY_BRAKING: f32 = 0.1;
const RECOVERY_DRAG: f32 = 0.22;
const CROUCHING_SPEED: f32 = 0.3;
/// Below this it counts as still.
const CREEP: f32 = 0.03;
/// How quickly one pace gives way to another, and the body to a turn.
const PACE_RATE: f32 = 1.6;
const TURN_RATE: f32 = 1.8;
// In leg lengths.
/// It climbs about this much in a step, and slows down to do so.
const CLIMB: f32 = 0.21;
/// It feels the ground ahead at this spacing.
const PROBE: f32 = 0.25;
/// A foot within this of its stance need not step.
const IN_PLACE: f32 = 0.035;
/// A blow that carries the body no further than this needs no step.
const SWAY: f32 = 0.13;
/// A leg with a knee and no ankle walks this much further back.
const BOOT_TRAIL: f32 = 0.12;

/// A foot within this of its heading need not step either.
const IN_LINE_RAD: f32 = 0.12;
const MAX_TURN_A_CYCLE_RAD: f32 = 1.7;
/// A biped that goes sideways turns its hips by this share of the way. Beyond the angle it backs away instead.
const STRAFING_TWIST: f32 = 0.82;
const MAX_STRAFE_RAD: f32 = 1.8;
/// A foot that trails by this share of its sweep hurries the cycle, by up to that factor.
const HURRYING_TRAIL: f32 = 0.72;
const MAX_HURRY: f32 = 2.2;
/// A foothold is chosen anew until this share of the swing.
const COMMITTED: f32 = 0.8;
/// How far a walking foot's stance moves to below its hip.
const CENTRING: f32 = 0.65;
/// A lame leg is down for this share of a cycle less, and the sound one lands this much sooner.
const LIMP: f32 = 0.1;

/// What is asked of a figure.
#[derive(Debug, Clone, Copy, Default)]
pub struct Intent {
    pub velocity: Vec3,
    /// With none it faces where it goes.
    pub heading: Option<f32>,
    /// A steady turn instead, in rad/s.
    pub spin: f32,
    pub is_crouching: bool,
    /// A cycle lasts a multiple of this many steps, so that a loop closes on a key.
    pub beat: Option<u32>,
}

/// Where a foot stands at rest, in figure space, and its heading there.
#[derive(Debug, Clone, Copy)]
pub struct Stance {
    pub place: Vec3,
    pub turn: f32,
}

#[derive(Debug, Clone)]
pub struct Stepper {
    /// The ground midway between the hips and the forelegs, or in a jump the level of the feet.
    pub root: Vec3,
    /// Of its hips. It faces `twist` less than that.
    pub heading: f32,
    pub twist: f32,
    pub velocity: Vec3,
    /// In rad/s.
    pub spin: f32,
    /// What is left of the velocity of a blow.
    pub drift: Vec3,
    /// Its upward speed, while it is in the air.
    pub rising: Option<f32>,
    pub feet: Vec<Foot>,
    pub stances: Vec<Stance>,
    pub state: State,
    pub paces: Paces,
    pub(super) parameters: GaitParameters,
    /// From 0 to 1. A cycle lasts so many seconds, and a foot is down for that share of it.
    pub phase: f32,
    pub cycle: f32,
    pub(super) duty: f32,
    /// From 0 at rest to 1 while it steps, and from 0 for a shuffle to 1 for a full stride.
    pub activity: f32,
    pub(super) stride: f32,
    /// The velocity that it is gaining, and the turn that it has left.
    wanted_velocity: Vec3,
    wanted_turn: f32,
    is_stepping: bool,
    /// How many steps it has taken on the spot since it last went anywhere.
    shuffles: usize,
}

impl Stepper {
    /// It has no feet until it [`stand`](Self::stand)s.
    pub fn new(rig: &Rig, paces: Paces) -> Self {
        Self {
            feet: Vec::with_capacity(rig.feet().len()),
            stances: rig.feet().iter().map(|leg| Stance { place: leg.stance, turn: 0.0 }).collect(),
            state: State::Standing,
            parameters: paces.parameters(),
            duty: paces.parameters().duty,
            root: Vec3::ZERO,
            velocity: Vec3::ZERO,
            drift: Vec3::ZERO,
            wanted_velocity: Vec3::ZERO,
            rising: None,
            heading: 0.0,
            twist: 0.0,
            wanted_turn: 0.0,
            spin: 0.0,
            phase: 0.0,
            cycle: 1.0,
            activity: 0.0,
            stride: 0.0,
            is_stepping: false,
            shuffles: 0,
            paces,
        }
    }

    /// Makes its feet stand where `goals` have them, when it next comes to rest.
    pub fn set_stances(&mut self, rig: &Rig, goals: &Goals) {
        for ((stance, leg), goal) in self.stances.iter_mut().zip(&rig.legs).zip(&goals.legs) {
            *stance = Stance { place: goal.place(rig, leg).with_y(0.0), turn: leg.side * goal.turn.to_radians() };
        }
    }

    /// Puts it on the ground with its hips above `position`, and its feet in their stances. It keeps its velocity.
    pub fn stand(&mut self, rig: &Rig, terrain: &Terrain, position: Vec3, heading: f32) {
        let (ground, facing) = (terrain.under(position).0, Quat::from_rotation_y(heading));
        self.feet.clear();
        self.feet.extend(rig.feet().iter().zip(&self.stances).map(|(leg, stance)| {
            Foot::new(leg, terrain.foothold(leg, ground + facing * stance.place, heading + stance.turn))
        }));
        (self.root, self.heading) = (ground + facing * Vec3::Z * rig.wheelbase / 2.0, heading);
        (self.is_stepping, self.activity, self.stride, self.twist, self.rising) = (false, 0.0, 0.0, 0.0, None);
        (self.state, self.shuffles) = (State::Standing, 0);
    }

    /// Takes away all its motion.
    pub fn halt(&mut self) {
        (self.velocity, self.drift, self.wanted_velocity, self.spin) = Default::default();
    }

    pub fn facing(&self) -> Quat {
        Quat::from_rotation_y(self.heading)
    }

    /// The ground below the hips, turned as they are.
    pub fn anchor(&self, rig: &Rig) -> Placement {
        Placement { position: self.root - self.facing() * Vec3::Z * rig.wheelbase / 2.0, rotation: self.facing() }
    }

    /// Moves the anchor by `offset` in its own space, and then turns it.
    pub fn carry(&mut self, rig: &Rig, offset: Vec3, turn: f32) {
        let position = self.anchor(rig).to_world(offset);
        self.heading += turn;
        self.root = position + self.facing() * Vec3::Z * rig.wheelbase / 2.0;
    }

    /// In figure space.
    pub(super) fn own_velocity(&self) -> Vec3 {
        self.facing().conjugate() * (self.velocity + self.drift)
    }

    /// Whether it has come to rest, with every foot in its place.
    pub fn is_settled(&self) -> bool {
        !self.is_stepping && self.drift == Vec3::ZERO
    }

    pub fn is_moving(&self, rig: &Rig) -> bool {
        self.wanted_velocity != Vec3::ZERO || self.velocity.length() > CREEP * rig.speed_unit
    }

    /// Works out where it wants to go and to face.
    fn follow(&mut self, rig: &Rig, terrain: &Terrain, gait: &Gait, intent: &Intent) {
        let most = if intent.is_crouching { CROUCHING_SPEED * rig.speed_unit } else { tempo::top_speed(rig) };
        let asked = intent.velocity.with_y(0.0).clamp_length_max(most) * gait.stride * gait.cadence;
        let facing = intent.heading.or((asked != Vec3::ZERO).then(|| heading_of(asked)));
        let way = facing
            .filter(|_| rig.feet().len() == 2 && asked != Vec3::ZERO)
            .map_or(0.0, |facing| wrapped(heading_of(asked) - facing));
        let twist = STRAFING_TWIST * if way.abs() > MAX_STRAFE_RAD { wrapped(way + PI) } else { way };
        let turned = eased(self.twist, twist, 2.0 * TURN_RATE / rig.time_unit) - self.twist;
        (self.twist, self.heading) = (self.twist + turned, self.heading + turned);
        self.wanted_turn = match intent.spin {
            0.0 => facing.map_or(0.0, |facing| wrapped(facing + self.twist - self.heading)),
            spin => spin.signum() * PI,
        };
        let ahead = self.facing() * Vec3::Z * asked.length() * self.wanted_turn.cos().max(0.0);
        self.wanted_velocity = self.look_ahead(rig, terrain, if intent.heading.is_some() { asked } else { ahead });
    }

    /// Moves the body on with no steps, while a move has its legs. It follows `intent` only if it can be steered.
    pub fn coast(&mut self, rig: &Rig, terrain: &Terrain, gait: &Gait, intent: Option<&Intent>) {
        match intent {
            Some(intent) => self.follow(rig, terrain, gait, intent),
            None => (self.wanted_velocity, self.wanted_turn) = Default::default(),
        }
        if intent.is_none() && self.rising.is_none() {
            self.velocity = eased(self.velocity, Vec3::ZERO, 2.0 * PACE_RATE / rig.time_unit);
        }
        self.advance(rig, gait, intent.map_or(0.0, |intent| intent.spin));
        let no_ground = if self.rising.is_some() { f32::MIN } else { self.root.y };
        let ground = terrain.find(self.root).map_or(no_ground, |found| found.0.y);
        self.root.y = match self.rising {
            Some(rising) => (self.root.y + rising * STEP).max(ground),
            None => eased(self.root.y, ground, PACE_RATE / rig.time_unit),
        };
        self.rising = self
            .rising
            .filter(|&rising| rising > 0.0 || self.root.y > ground)
            .map(|rising| rising - EARTH_GRAVITY * STEP);
        self.activity = 0.0;
    }

    /// Moves the body on, and lifts, aims and lands the feet.
    pub fn step(&mut self, rig: &Rig, terrain: &Terrain, gait: &Gait, intent: &Intent) {
        self.follow(rig, terrain, gait, intent);
        self.set_rhythm(rig, gait, intent);
        self.advance(rig, gait, intent.spin);
        self.tread(rig, terrain, gait, intent);
        let is_going = self.wanted_velocity != Vec3::ZERO;
        self.state = match () {
            () if self.drift.length() > CREEP * rig.speed_unit => State::Recovering,
            () if !self.is_stepping && !is_going && intent.is_crouching => State::Crouching,
            () if !self.is_stepping && !is_going => State::Standing,
            () if self.paces.hurry() > 0.5 && is_going => State::Running,
            () if self.wanted_turn.abs() > 1.0 => State::Turning,
            () if !is_going => State::Stopping,
            () => State::Walking,
        };
    }

    /// In m/s².
    fn acceleration(&self, rig: &Rig) -> f32 {
        ACCELERATION * rig.speed_unit.max(tempo::running_speed(rig)) / rig.time_unit * (1.0 + self.paces.hurry())
    }

    /// The velocity that the ground ahead allows.
    fn look_ahead(&self, rig: &Rig, terrain: &Terrain, wanted: Vec3) -> Vec3 {
        const MAX_PROBES: usize = 40;
        let Some(direction) = wanted.try_normalize().filter(|_| self.rising.is_none()) else { return wanted };
        let gap = PROBE * rig.leg_length;
        let nose = (rig.bounds.max.z - rig.wheelbase / 2.0).max(2.0 * gap);
        let range = nose + gap + self.velocity.length_squared() / (2.0 * self.acceleration(rig));
        let Some((start, _)) = terrain.find(self.root).filter(|_| rig.kind != Kind::Swimmer) else { return wanted };
        let (mut ground, mut steepness) = (start, 0.0);
        for probe in 1..=((range / gap).ceil() as usize).min(MAX_PROBES) {
            let found = terrain.find(ground + direction * gap);
            let next = found.map_or(ground + direction * gap, |found| found.0);
            let is_wall =
                terrain.surroundings.cast_ray(ground + Vec3::Y * terrain.highest_step, direction * gap).is_some();
            // Its nose may overhang a drop, but not enter a wall.
            let is_underfoot = (probe - 1) as f32 * gap < range - nose + rig.wheelbase / 2.0;
            if is_wall || (is_underfoot && (found.is_none() || (next.y - ground.y).abs() > terrain.highest_step)) {
                return Vec3::ZERO;
            }
            (ground, steepness) = (next, if probe <= 3 { (next.y - start.y).abs() / (3.0 * gap) } else { steepness });
        }
        let apart = self.feet.iter().map(|foot| (foot.hold.position.y - start.y).abs()).fold(0.0, f32::max);
        let steepest = steepness.max(apart / (2.0 * rig.leg_length + rig.wheelbase)).max(f32::EPSILON);
        wanted.clamp_length_max(2.0 * CLIMB * rig.leg_length / (steepest * self.cycle))
    }

    fn set_rhythm(&mut self, rig: &Rig, gait: &Gait, intent: &Intent) {
        let (rate, own) = (PACE_RATE / rig.time_unit, self.own_velocity());
        let pace = gait.pace.filter(|_| self.wanted_velocity != Vec3::ZERO);
        self.paces.shift(rig, pace, self.velocity.length() / (gait.stride * gait.cadence), rate);
        self.parameters = self.paces.parameters();
        let turning = (self.spin * rig.wheelbase / 2.0).copysign(own.x);
        let (cycle, duty) = tempo::cycle(rig, &self.parameters, gait, own + Vec3::X * turning);
        let (beat, stumble) =
            (intent.beat.map(|steps| steps as f32 * STEP), (1.0 + 2.0 * self.drift.length() / rig.speed_unit).min(1.5));
        self.cycle = beat.map_or(cycle, |beat| (cycle / beat).round().max(1.0) * beat) / stumble;
        self.duty = duty - (duty - 0.5).max(0.0) * (stumble - 1.0);
        // A stride is a full one at the gait's own usual speed, however short the steps are then.
        let usual = tempo::usual_speed(rig, &self.parameters, own);
        let size = (own.length() / (0.7 * usual)).max(self.paces.hurry()).min(1.0);
        self.stride = eased(self.stride, size, 2.0 * rate);
        self.activity = eased(self.activity, f32::from(self.is_stepping), rate);
    }

    fn advance(&mut self, rig: &Rig, gait: &Gait, steady_spin: f32) {
        let most = MAX_TURN_A_CYCLE_RAD.min(tempo::sweep(rig) / rig.wheelbase.max(f32::EPSILON))
            / self.cycle.min(4.0 * rig.time_unit);
        let spin = if steady_spin == 0.0 { self.wanted_turn * TURN_RATE / rig.time_unit } else { steady_spin };
        self.spin = eased(self.spin, spin.max(-most).min(most), 4.0 * TURN_RATE / rig.time_unit);
        self.heading += self.spin * STEP;
        let gain = self.acceleration(rig) * STEP * f32::from(self.rising.is_none());
        self.velocity = self.velocity.move_towards(self.wanted_velocity, gain);
        self.drift = self.drift.move_towards(Vec3::ZERO, self.braking(rig, gait) * STEP);
        self.root += (self.velocity + self.drift) * STEP;
    }

    /// How it loses a blow's velocity now, in m/s².
    fn braking(&self, rig: &Rig, gait: &Gait) -> f32 {
        (RECOVERY_BRAKING * rig.speed_unit * gait.balance + RECOVERY_DRAG * self.drift.length()) / rig.time_unit
    }

    /// Where the root will be after `seconds`, and its heading.
    fn foresee(&self, rig: &Rig, seconds: f32, gait: &Gait) -> (Vec3, f32) {
        let turn = (self.spin * seconds).max(self.wanted_turn.min(0.0)).min(self.wanted_turn.max(0.0));
        let (change, acceleration) = (self.wanted_velocity - self.velocity, self.acceleration(rig));
        let braking = 0.85 * self.braking(rig, gait);
        let (gaining, drifting) =
            ((change.length() / acceleration).min(seconds), (self.drift.length() / braking).min(seconds));
        let gained = change.normalize_or_zero() * acceleration * gaining * (seconds - gaining / 2.0);
        let drifted = self.drift.normalize_or_zero() * drifting * (self.drift.length() - braking * drifting / 2.0);
        (
            self.root + Quat::from_rotation_y(turn / 2.0) * (self.velocity * seconds + gained) + drifted,
            self.heading + turn,
        )
    }

    /// A foot's heading against the body's. It walks with its feet straight.
    fn foot_turn(&self, at: usize) -> f32 {
        self.stances[at].turn.lerp(0.0, self.stride)
    }

    /// Where a foot is midway through its time down, from the root in figure space.
    pub(super) fn stance(&self, rig: &Rig, at: usize) -> Vec3 {
        let (leg, own) = (&rig.legs[at], self.own_velocity());
        let rest = self.stances[at].place.lerp(leg.stance, self.stride * f32::from(self.is_moving(rig)));
        let centred = (leg.top().z - rest.z) * CENTRING * f32::from(!leg.is_sprawling);
        // With no ankle, a boot tips onto its toe behind the body, which leaves the leg longer there.
        let is_booted = rig.is_person() && !leg.has_foot() && leg.has_hinge();
        let centred = centred - BOOT_TRAIL * leg.height * own.normalize_or_zero().z.max(0.0) * f32::from(is_booted);
        // Legs that go sideways stand wider, so as not to collide. Narrow ones have no room to come closer.
        let wider = own.x.abs() * self.cycle * self.duty * 0.3 * f32::from(!leg.is_sprawling);
        let room = (rest.x.abs() - leg.sole.print.extent().x / 2.0).max(0.0);
        let width = (self.parameters.width * leg.height).max(-room);
        rest + Vec3::new(leg.side * (width * self.stride + wider), 0.0, centred * self.stride - rig.wheelbase / 2.0)
    }

    /// From a foot to where it would stand, if the root were at `root`.
    fn lag(&self, rig: &Rig, at: usize, root: Vec3) -> Vec3 {
        (root + self.facing() * self.stance(rig, at) - self.feet[at].hold.position).with_y(0.0)
    }

    fn is_astray(&self, rig: &Rig, at: usize) -> bool {
        let is_turned = wrapped(self.heading + self.foot_turn(at) - self.feet[at].hold.heading).abs() > IN_LINE_RAD;
        (self.lag(rig, at, self.root).length() > IN_PLACE * rig.leg_length || is_turned)
            && self.shuffles < 2 * self.feet.len()
    }

    /// When a leg lands in the cycle, and the share that it is down for.
    pub(super) fn timing(&self, rig: &Rig, leg: &Leg) -> (f32, f32) {
        let limp = LIMP * self.parameters.lameness.clamp(0.0, 1.0) * f32::from(leg.side < 0.0 && !leg.is_fore);
        (tempo::footfall(rig, &self.parameters, leg) + limp, self.duty - limp * f32::from(self.duty > 0.5))
    }

    fn tread(&mut self, rig: &Rig, terrain: &Terrain, gait: &Gait, intent: &Intent) {
        let (legs, end) = (0..self.feet.len(), self.foresee(rig, self.cycle, gait).0);
        let is_toppling = self.drift != Vec3::ZERO
            && (self.is_stepping || legs.clone().any(|at| self.lag(rig, at, end).length() > SWAY * rig.leg_length));
        let is_going = self.is_moving(rig) || is_toppling || self.wanted_turn.abs() > IN_LINE_RAD;
        self.shuffles *= usize::from(!is_going);
        let is_untidy = self.drift == Vec3::ZERO && legs.clone().any(|at| self.is_astray(rig, at));
        let is_stepping = self.feet.iter().any(|foot| foot.swing.is_some()) || is_going || is_untidy;
        if is_stepping && !self.is_stepping {
            self.start(rig, end);
        }
        self.is_stepping = is_stepping;
        let planted = legs.clone().filter(|&at| self.feet[at].swing.is_none());
        let trail = planted.map(|at| self.lag(rig, at, self.root).length()).fold(0.0, f32::max);
        let hurry = (trail / (HURRYING_TRAIL * tempo::sweep(rig) * gait.stride.max(1.0))).powi(4).clamp(1.0, MAX_HURRY);
        // A cycle that must keep its beat cannot hurry.
        let passed = STEP / self.cycle * if intent.beat.is_some() { 1.0 } else { hurry } * f32::from(is_stepping);
        self.phase = (self.phase + passed).fract();
        for (at, leg) in rig.feet().iter().enumerate() {
            let ((footfall, duty), is_wanted) = (self.timing(rig, leg), is_going || self.is_astray(rig, at));
            let (phase, foot) = ((self.phase - footfall).rem_euclid(1.0), &mut self.feet[at]);
            let is_due = (duty..duty + 0.4 * (1.0 - duty)).contains(&phase);
            if foot.swing.is_none() && is_due && is_wanted && is_stepping {
                foot.lift();
                self.shuffles += 1;
            }
            foot.phase = phase;
            let Some(swing) = &mut foot.swing else { continue };
            let (is_new, left) = (swing.done == 0.0, if phase < duty / 2.0 { 0.0 } else { 1.0 - phase });
            swing.done = if is_new {
                ((phase - duty).min(passed) / (1.0 - duty)).max(f32::EPSILON)
            } else {
                1.0 - (1.0 - swing.done) * left / (left + passed)
            };
            if swing.done >= 1.0 {
                foot.land();
            } else if swing.done < COMMITTED {
                let landing = self.foresee(rig, (left + self.parameters.lead * duty) * self.cycle, gait);
                self.aim(rig, terrain, at, landing, is_new);
            }
        }
        let rate = PACE_RATE / rig.time_unit;
        if !is_stepping && self.drift == Vec3::ZERO && !self.feet.is_empty() {
            let lag = legs.map(|at| self.lag(rig, at, self.root)).sum::<Vec3>() / self.feet.len() as f32;
            self.root = eased(self.root, self.root - lag, rate);
        }
        self.root.y = match self.feet.len() {
            0 => eased(self.root.y, terrain.under(self.root).0.y, rate),
            count => self.feet.iter().map(|foot| foot.level).sum::<f32>() / count as f32,
        };
    }

    /// Sets the phase so that the foot which needs it most is lifted at once: the one behind, or on the side that it goes to.
    fn start(&mut self, rig: &Rig, end: Vec3) {
        let direction = (end - self.root).with_y(0.0).normalize_or_zero();
        let need = |at: usize| {
            let out = rig.legs[at].stance.x;
            self.lag(rig, at, end).length() + (self.facing() * Vec3::X * out).dot(direction) + self.wanted_turn * out
        };
        let Some(first) = (0..self.feet.len()).max_by(|&a, &b| need(a).total_cmp(&need(b))) else { return };
        let (footfall, duty) = self.timing(rig, &rig.legs[first]);
        self.phase = (footfall + duty).fract();
    }

    fn aim(&mut self, rig: &Rig, terrain: &Terrain, at: usize, (root, heading): (Vec3, f32), is_new: bool) {
        /// How quickly a foothold moves, in shares a second.
        const RATE: f32 = 25.0;
        /// From this height in leg lengths, ground is another stair.
        const STAIR: f32 = 0.02;
        let (leg, facing, known) = (&rig.legs[at], Quat::from_rotation_y(heading), self.feet[at].hold);
        let mut wanted = (root + facing * self.stance(rig, at)).with_y(self.feet[at].level);
        if let Some(other) = (0..self.feet.len()).find(|&other| other != at && rig.legs[other].pair == leg.pair) {
            // A foot does not land on the other. It may cross in front of it, or behind.
            let apart = facing.conjugate() * (wanted - self.feet[other].hold.position);
            let is_beside = crate::math::geometry::ramp(apart.z.abs() / leg.height, 0.5, 0.25);
            let lacking = (leg.stance.x.abs().min(leg.sole.print.extent().x) - apart.x * leg.side).max(0.0);
            wanted += facing * Vec3::X * leg.side * lacking * is_beside;
            wanted.y = self.feet[other].hold.position.y;
        }
        let found = terrain.foothold(leg, wanted, heading + self.foot_turn(at));
        if is_new {
            self.feet[at].hold = found;
        } else if (found.position - known.position).dot(found.normal).abs() < STAIR * rig.leg_length {
            self.feet[at].hold = Foothold {
                position: eased(known.position, found.position, RATE),
                heading: eased(known.heading, found.heading, RATE),
                ..found
            };
        }
    }

    /// What a foot is asked to do, if its leg's top is at `top`.
    pub(super) fn stride_of(&self, rig: &Rig, leg: &Leg, top: Vec3) -> Stride<'_> {
        Stride {
            parameters: &self.parameters,
            top,
            velocity: self.velocity + self.drift,
            cycle: self.cycle,
            duty: self.timing(rig, leg).1,
            size: self.stride,
            activity: self.activity,
            forward: self.own_velocity().normalize_or(Vec3::Z).z,
            figure_size: rig.size(),
        }
    }

    /// Rolls and swings the feet, under a pelvis that is at `pelvis`.
    pub fn move_feet(&mut self, rig: &Rig, pelvis: Placement) {
        for (at, leg) in rig.feet().iter().enumerate() {
            let mut foot = self.feet[at];
            foot.advance(leg, &self.stride_of(rig, leg, pelvis.to_world(leg.top() - rig.pelvis)));
            self.feet[at] = foot;
        }
    }
}
