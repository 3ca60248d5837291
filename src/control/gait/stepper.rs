//! Where the body goes over the ground, and when and where each foot is put.

use glam::{Quat, Vec3};

use super::foot::{Foot, Stride};
use super::jump::Jump;
use super::manner::Manner;
use super::tempo::Tempo;
use super::terrain::{Foothold, Terrain};
use super::{Gait, State};
use crate::control::posing::{Build, Leg, Proportions, STEP, eased};
use crate::math::geometry::{heading_of, wrapped};

// In the figure's units of speed and time.
/// How it gains speed.
const ACCELERATION: f32 = 0.33;
/// It loses a blow's velocity at the first rate, and the second share of what is left.
const RECOVERY: [f32; 2] = [0.1, 0.22];
const CROUCHING_SPEED: f32 = 0.25;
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
/// A foot within this of its stance, and the second angle of the heading, need not step.
const IN_PLACE: [f32; 2] = [0.035, 0.12];
/// A blow that carries the body no further than this needs no step.
const SWAY: f32 = 0.13;
/// A person turns this many radians in a cycle at most.
const TURN_A_CYCLE: f32 = 1.7;
/// A foot that trails by this share of its sweep hurries the cycle, by up to the second factor.
const HURRY: [f32; 2] = [0.72, 2.2];
/// A foothold is chosen anew until this share of the swing.
const COMMITTED: f32 = 0.8;
/// How far a walking foot's stance moves to below its hip.
const CENTRING: f32 = 0.65;
/// A leg with a knee and no ankle walks this much further back.
const BOOT_TRAIL: f32 = 0.12;
/// A lame leg is down for this share of a cycle less, and the sound one lands this much sooner.
const LIMP: f32 = 0.1;

/// A snake that winds is this share as long as a straight one.
const SNAKE_SHORTENING: f32 = 0.86;

/// What is asked of a figure.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Intent {
    pub velocity: Vec3,
    /// With none it faces where it goes.
    pub heading: Option<f32>,
    /// A steady turn instead, in rad/s.
    pub spin: f32,
    /// From 0 to 1.
    pub crouch: f32,
    pub wants_jump: bool,
    /// A cycle lasts a multiple of this many steps, so that a loop closes on a key.
    pub beat: Option<u32>,
}

#[derive(Debug, Clone)]
pub(crate) struct Stepper {
    pub tempo: Tempo,
    /// The ground midway between the hips and the forelegs, or in a jump the level of the feet.
    pub root: Vec3,
    pub heading: f32,
    pub velocity: Vec3,
    /// In rad/s.
    pub spin: f32,
    /// What is left of the velocity of a blow.
    pub drift: Vec3,
    pub feet: Vec<Foot>,
    /// Where each foot stands at rest, in figure space, and its heading there.
    pub stances: Vec<(Vec3, f32)>,
    pub jump: Jump,
    pub state: State,
    pub(super) manner: Manner,
    /// From 0 to 1. A cycle lasts so many seconds, and a foot is down for that share of it.
    pub phase: f32,
    pub cycle: f32,
    pub(super) duty: f32,
    /// From 0 at rest to 1 while it steps, and from 0 for a shuffle to 1 for a full stride.
    pub(super) activity: f32,
    pub(super) stride: f32,
    /// Of the slow, the middle and the fast pace.
    weights: [f32; 3],
    /// The velocity that it is gaining, and the turn that it has left.
    wanted: (Vec3, f32),
    is_stepping: bool,
    /// How many steps it has taken on the spot since it last went anywhere.
    shuffles: usize,
}

impl Stepper {
    /// Standing with its hips above `position`.
    pub fn new(figure: &Proportions, terrain: &Terrain, position: Vec3, heading: f32) -> Self {
        let stances = figure.legs.iter().map(|leg| (leg.stance, 0.0)).collect();
        Self::standing(figure, terrain, (position, heading), (stances, Vec::new()))
    }

    /// The same in place, with the stances that it has.
    pub fn stand(&mut self, figure: &Proportions, terrain: &Terrain, position: Vec3, heading: f32) {
        let lists = (std::mem::take(&mut self.stances), std::mem::take(&mut self.feet));
        *self = Self::standing(figure, terrain, (position, heading), lists);
    }

    fn standing(
        figure: &Proportions,
        terrain: &Terrain,
        (position, heading): (Vec3, f32),
        (stances, mut feet): (Vec<(Vec3, f32)>, Vec<Foot>),
    ) -> Self {
        let (facing, tempo, weights) = (Quat::from_rotation_y(heading), Tempo::new(figure), [1.0, 0.0, 0.0]);
        let (ground, manner) = (terrain.under(position).0, Manner::of(figure.build, weights, &Gait::default()));
        feet.clear();
        feet.extend(figure.legs.iter().zip(&stances).map(|(leg, &(stance, turn))| {
            Foot::new(leg, terrain.foothold(leg, ground + facing * stance, heading + turn))
        }));
        let belly = figure.legs.iter().map(|leg| figure.height + leg.top.y).fold(figure.leg, f32::min);
        Self {
            root: ground + facing * Vec3::Z * figure.wheelbase / 2.0,
            feet,
            stances,
            jump: Jump::new(
                if figure.build == Build::Person { belly } else { 0.7 * belly },
                figure.rig.size(),
                tempo.time_unit,
            ),
            state: State::Standing,
            velocity: Vec3::ZERO,
            drift: Vec3::ZERO,
            wanted: (Vec3::ZERO, 0.0),
            spin: 0.0,
            phase: 0.0,
            cycle: 1.0,
            duty: manner.duty,
            activity: 0.0,
            stride: 0.0,
            is_stepping: false,
            shuffles: 0,
            tempo,
            heading,
            manner,
            weights,
        }
    }

    pub fn facing(&self) -> Quat {
        Quat::from_rotation_y(self.heading)
    }

    /// The ground below the hips.
    pub fn position(&self, figure: &Proportions) -> Vec3 {
        self.root - self.facing() * Vec3::Z * figure.wheelbase / 2.0
    }

    /// In figure space.
    pub(super) fn own_velocity(&self) -> Vec3 {
        self.facing().conjugate() * (self.velocity + self.drift)
    }

    /// Whether it has come to rest, with every foot in its place.
    pub fn is_settled(&self) -> bool {
        !self.is_stepping && self.drift == Vec3::ZERO && self.jump.stage.is_none()
    }

    /// Moves the body on, and lifts, aims and lands the feet.
    pub fn step(&mut self, figure: &Proportions, terrain: &Terrain, gait: &Gait, intent: &mut Intent) {
        let (tempo, gain) = (self.tempo, gait.stride * gait.cadence);
        let most = if intent.crouch > 0.5 { CROUCHING_SPEED * tempo.speed_unit } else { tempo.top_speed() };
        let asked = intent.velocity.with_y(0.0).clamp_length_max(most) * gain;
        let heading = intent.heading.or((asked != Vec3::ZERO).then(|| heading_of(asked))).unwrap_or(self.heading);
        let turn = if intent.spin == 0.0 {
            wrapped(heading - self.heading)
        } else {
            intent.spin.signum() * std::f32::consts::PI
        };
        let free = if intent.heading.is_some() {
            asked
        } else {
            self.facing() * Vec3::Z * asked.length() * turn.cos().max(0.0)
        };
        self.wanted = (self.look_ahead(figure, terrain, free), turn);
        self.set_rhythm(figure, gait, intent);
        self.advance(figure, gait, intent);
        if std::mem::take(&mut intent.wants_jump) {
            self.jump.start(self.stride > 0.4);
        }
        self.jump.step(intent.crouch);
        match self.jump.rising() {
            Some(rising) => self.fly(figure, terrain, rising),
            None => self.tread(figure, terrain, gait),
        }
        self.state = match () {
            () if self.jump.stage.is_some() => State::Jumping,
            () if self.drift.length() > CREEP * tempo.speed_unit => State::Recovering,
            () if !self.is_stepping && self.wanted.0 == Vec3::ZERO => {
                [State::Standing, State::Crouching][usize::from(intent.crouch > 0.5)]
            }
            () if self.weights[0] < 0.5 && self.wanted.0 != Vec3::ZERO => State::Running,
            () if turn.abs() > 1.0 => State::Turning,
            () if self.wanted.0 == Vec3::ZERO => State::Stopping,
            () => State::Walking,
        };
    }

    /// In m/s².
    fn acceleration(&self) -> f32 {
        ACCELERATION * self.tempo.speed_unit.max(self.tempo.running_speed()) / self.tempo.time_unit
            * (2.0 - self.weights[0])
    }

    /// The velocity that the ground ahead allows.
    fn look_ahead(&self, figure: &Proportions, terrain: &Terrain, wanted: Vec3) -> Vec3 {
        const MAX_PROBES: usize = 40;
        let Some(direction) = wanted.try_normalize().filter(|_| self.jump.rising().is_none()) else { return wanted };
        let (gap, nose) =
            (PROBE * figure.leg, (figure.rig.bounds.max.z - figure.wheelbase / 2.0).max(2.0 * PROBE * figure.leg));
        let range = nose + gap + self.velocity.length_squared() / (2.0 * self.acceleration());
        let start = terrain.under(self.root).0;
        let (mut ground, mut steepness) = (start, 0.0);
        for probe in 1..=((range / gap).ceil() as usize).min(MAX_PROBES) {
            let next = terrain.under(ground + direction * gap).0;
            let is_wall =
                terrain.surroundings.cast_ray(ground + Vec3::Y * terrain.highest_step, direction * gap).is_some();
            // Its nose may overhang a drop, but not enter a wall.
            let is_underfoot = (probe - 1) as f32 * gap < range - nose + figure.wheelbase / 2.0;
            if is_wall || (is_underfoot && (next.y - ground.y).abs() > terrain.highest_step) {
                return Vec3::ZERO;
            }
            (ground, steepness) = (next, if probe <= 3 { (next.y - start.y).abs() / (3.0 * gap) } else { steepness });
        }
        let apart = self.feet.iter().map(|foot| (foot.hold.position.y - start.y).abs()).fold(0.0, f32::max);
        let steepest = steepness.max(apart / (2.0 * figure.leg + figure.wheelbase)).max(f32::EPSILON);
        wanted.clamp_length_max(2.0 * CLIMB * figure.leg / (steepest * self.cycle))
    }

    fn set_rhythm(&mut self, figure: &Proportions, gait: &Gait, intent: &Intent) {
        let (tempo, rate) = (self.tempo, PACE_RATE / self.tempo.time_unit);
        let chosen = gait.pace.filter(|_| self.wanted.0 != Vec3::ZERO).map(|pace| tempo.rank(pace));
        let rank = chosen.unwrap_or(tempo.rank_at(self.velocity.length() / (gait.stride * gait.cadence)));
        self.weights = std::array::from_fn(|at| eased(self.weights[at], f32::from(at == rank), rate));
        self.manner = Manner::of(figure.build, self.weights, gait);
        let turning = self.spin.abs() * (figure.wheelbase / 2.0);
        let (cycle, duty) =
            tempo.cycle(self.own_velocity() + Vec3::X * turning.copysign(self.own_velocity().x), &self.manner, gait);
        // A snake's wave stays where it is on the ground.
        let slither =
            figure.wavelength() * SNAKE_SHORTENING / self.own_velocity().length().max(CREEP * tempo.speed_unit);
        let cycle = if figure.build == Build::Legless && figure.is_snake() { slither } else { cycle };
        let (beat, stumble) = (
            intent.beat.map(|steps| steps as f32 * STEP),
            (1.0 + 2.0 * self.drift.length() / tempo.speed_unit).min(1.5),
        );
        self.cycle = beat.map_or(cycle, |beat| (cycle / beat).round().max(1.0) * beat) / stumble;
        self.duty = duty - (duty - 0.5).max(0.0) * (stumble - 1.0);
        let size = self.own_velocity().length() * self.cycle * self.duty / (0.75 * figure.sweep);
        self.stride = eased(self.stride, size.max(1.0 - self.weights[0]).min(1.0), 2.0 * rate);
        self.activity = eased(self.activity, f32::from(self.is_stepping), rate);
    }

    fn advance(&mut self, figure: &Proportions, gait: &Gait, intent: &Intent) {
        let (is_free, tempo) = (self.jump.rising().is_none(), self.tempo);
        let most = TURN_A_CYCLE.min(figure.sweep / figure.wheelbase.max(f32::EPSILON)) / self.cycle;
        let spin = if intent.spin == 0.0 { self.wanted.1 * TURN_RATE / tempo.time_unit } else { intent.spin };
        self.spin = eased(self.spin, spin.clamp(-most, most), 4.0 * TURN_RATE / tempo.time_unit);
        self.heading += self.spin * STEP;
        self.velocity = self.velocity.move_towards(self.wanted.0, self.acceleration() * STEP * f32::from(is_free));
        self.drift = self.drift.move_towards(Vec3::ZERO, self.braking(gait) * STEP);
        self.root += (self.velocity + self.drift) * STEP;
    }

    /// How it loses a blow's velocity now, in m/s².
    fn braking(&self, gait: &Gait) -> f32 {
        (RECOVERY[0] * self.tempo.speed_unit * gait.balance + RECOVERY[1] * self.drift.length()) / self.tempo.time_unit
    }

    /// Where the root will be after `seconds`, and its heading.
    fn foresee(&self, seconds: f32, gait: &Gait) -> (Vec3, f32) {
        let turn = (self.spin * seconds).clamp(self.wanted.1.min(0.0), self.wanted.1.max(0.0));
        let (change, braking) = (self.wanted.0 - self.velocity, 0.85 * self.braking(gait));
        let (gaining, drifting) =
            ((change.length() / self.acceleration()).min(seconds), (self.drift.length() / braking).min(seconds));
        let gained = change.normalize_or_zero() * self.acceleration() * gaining * (seconds - gaining / 2.0);
        let drifted = self.drift.normalize_or_zero() * drifting * (self.drift.length() - braking * drifting / 2.0);
        (
            self.root + Quat::from_rotation_y(turn / 2.0) * (self.velocity * seconds + gained) + drifted,
            self.heading + turn,
        )
    }

    /// Where a foot is midway through its time down, from the root in figure space.
    pub(super) fn stance(&self, figure: &Proportions, at: usize) -> Vec3 {
        let (leg, rest, own) = (&figure.legs[at], self.stances[at].0, self.own_velocity());
        let centred = (leg.top.z - rest.z) * CENTRING * f32::from(!leg.is_sprawling);
        // With no ankle, a boot tips onto its toe behind the body, which leaves the leg longer there.
        let is_booted = figure.build == Build::Person && !leg.has_foot && figure.rig.legs[at].bones.len() > 1;
        let centred = centred - BOOT_TRAIL * leg.length * own.normalize_or_zero().z.max(0.0) * f32::from(is_booted);
        // Legs that go sideways stand wider, so as not to cross. Narrow ones have no room to come closer.
        let (wider, room) = (
            own.x.abs() * self.cycle * 0.25 * f32::from(!leg.is_sprawling),
            (rest.x.abs() - leg.sole.print.extent().x / 2.0).max(0.0),
        );
        let width = (self.manner.width * leg.length).max(-room);
        rest + Vec3::new(leg.side * (width * self.stride + wider), 0.0, centred * self.stride - figure.wheelbase / 2.0)
    }

    /// From a foot to where it would stand, if the root were at `root`.
    fn lag(&self, figure: &Proportions, at: usize, root: Vec3) -> Vec3 {
        (root + self.facing() * self.stance(figure, at) - self.feet[at].hold.position).with_y(0.0)
    }

    fn is_astray(&self, figure: &Proportions, at: usize) -> bool {
        let is_turned = wrapped(self.heading + self.stances[at].1 - self.feet[at].hold.heading).abs() > IN_PLACE[1];
        (self.lag(figure, at, self.root).length() > IN_PLACE[0] * figure.leg || is_turned)
            && self.shuffles < 2 * self.feet.len()
    }

    /// When a leg lands in the cycle, and the share that it is down for.
    pub(super) fn timing(&self, leg: &Leg) -> (f32, f32) {
        let limp = LIMP * self.manner.lameness * f32::from(leg.side < 0.0 && !leg.is_fore);
        (self.tempo.footfall(leg, self.weights) + limp, self.duty - limp * self.weights[0])
    }

    fn tread(&mut self, figure: &Proportions, terrain: &Terrain, gait: &Gait) {
        let (legs, end) = (0..self.feet.len(), self.foresee(self.cycle, gait).0);
        let is_toppling = self.drift != Vec3::ZERO
            && (self.is_stepping || legs.clone().any(|at| self.lag(figure, at, end).length() > SWAY * figure.leg));
        let is_moving = self.wanted.0 != Vec3::ZERO || self.velocity.length() > CREEP * self.tempo.speed_unit;
        let is_going = is_moving || is_toppling || self.wanted.1.abs() > IN_PLACE[1];
        self.shuffles *= usize::from(!is_going);
        let is_untidy = self.drift == Vec3::ZERO && legs.clone().any(|at| self.is_astray(figure, at));
        let is_stepping =
            self.feet.iter().any(|foot| foot.swing.is_some()) || ((is_going || is_untidy) && self.jump.stage.is_none());
        if is_stepping && !self.is_stepping {
            self.start(figure, end);
        }
        self.is_stepping = is_stepping;
        let trail = legs
            .clone()
            .filter(|&at| self.feet[at].swing.is_none())
            .map(|at| self.lag(figure, at, self.root).length())
            .fold(0.0, f32::max);
        let hurry = (trail / (HURRY[0] * figure.sweep * gait.stride.max(1.0))).powi(4).clamp(1.0, HURRY[1]);
        // With no legs it keeps moving to hold its place, unless it lies on the ground.
        let is_hovering = figure.build == Build::Legless && !figure.is_snake();
        let passed = STEP / self.cycle * hurry * f32::from(is_stepping || is_hovering);
        self.phase = (self.phase + passed).fract();
        for (at, leg) in figure.legs.iter().enumerate() {
            let ((footfall, duty), is_wanted) = (self.timing(leg), is_going || self.is_astray(figure, at));
            let (phase, foot) = ((self.phase - footfall).rem_euclid(1.0), &mut self.feet[at]);
            let is_due = (duty..duty + 0.4 * (1.0 - duty)).contains(&phase);
            if foot.swing.is_none() && is_due && is_wanted && is_stepping && self.jump.stage.is_none() {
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
                self.aim(
                    figure,
                    terrain,
                    at,
                    self.foresee((left + self.manner.lead * duty) * self.cycle, gait),
                    is_new,
                );
            }
        }
        if !is_stepping && self.drift == Vec3::ZERO && !self.feet.is_empty() {
            let lag = legs.map(|at| self.lag(figure, at, self.root)).sum::<Vec3>() / self.feet.len() as f32;
            self.root = eased(self.root, self.root - lag, PACE_RATE / self.tempo.time_unit);
        }
        self.root.y = self
            .feet
            .iter()
            .map(|foot| foot.level / self.feet.len() as f32)
            .reduce(|a, b| a + b)
            .unwrap_or_else(|| eased(self.root.y, terrain.under(self.root).0.y, PACE_RATE / self.tempo.time_unit));
    }

    /// Sets the phase so that the foot which needs it most is lifted at once: the one behind, or on the side that it goes to.
    fn start(&mut self, figure: &Proportions, end: Vec3) {
        let direction = (end - self.root).with_y(0.0).normalize_or_zero();
        let need = |at: usize| {
            let outward = (self.facing() * Vec3::X * figure.legs[at].stance.x).dot(direction)
                + self.wanted.1 * figure.legs[at].stance.x;
            self.lag(figure, at, end).length() + outward
        };
        let Some(first) = (0..self.feet.len()).max_by(|&a, &b| need(a).total_cmp(&need(b))) else { return };
        let (footfall, duty) = self.timing(&figure.legs[first]);
        self.phase = (footfall + duty).fract();
    }

    fn aim(&mut self, figure: &Proportions, terrain: &Terrain, at: usize, (root, heading): (Vec3, f32), is_new: bool) {
        /// How quickly a foothold moves, in shares a second, and the height in leg lengths from which it is another stair.
        const RATE: f32 = 25.0;
        const STAIR: f32 = 0.02;
        let (leg, facing, known) = (&figure.legs[at], Quat::from_rotation_y(heading), self.feet[at].hold);
        let mut wanted = (root + facing * self.stance(figure, at)).with_y(self.feet[at].level);
        if let Some(other) = (0..self.feet.len()).find(|&other| other != at && figure.legs[other].pair == leg.pair) {
            // The legs never cross.
            let (outward, apart) = (facing * Vec3::X * leg.side, wanted - self.feet[other].hold.position);
            wanted += outward * (leg.stance.x.abs().min(leg.sole.print.extent().x) - apart.dot(outward)).max(0.0);
            wanted.y = self.feet[other].hold.position.y;
        }
        let found = terrain.foothold(leg, wanted, heading + self.stances[at].1);
        if is_new {
            self.feet[at].hold = found;
        } else if (found.position - known.position).dot(found.normal).abs() < STAIR * figure.leg {
            self.feet[at].hold = Foothold {
                position: eased(known.position, found.position, RATE),
                heading: eased(known.heading, found.heading, RATE),
                ..found
            };
        }
    }

    /// The feet gather under the body, and tuck up toward the top of the flight.
    fn fly(&mut self, figure: &Proportions, terrain: &Terrain, rising: f32) {
        /// The share of the flight's height that they tuck up by, and how quickly they gather, in shares a second.
        const TUCK: f32 = 0.55;
        const RATE: f32 = 14.0;
        let ground = terrain.under(self.root).0.y;
        self.root.y = (self.root.y + rising * STEP).max(if rising < 0.0 { ground } else { f32::MIN });
        let (has_landed, up) = (rising < 0.0 && self.root.y <= ground, rising / self.jump.speed);
        for (at, leg) in figure.legs.iter().enumerate() {
            let tuck = (TUCK * (self.root.y - ground).min(0.6 * leg.length) * (1.0 - up * up)).max(0.0);
            let under = self.root + self.facing() * self.stance(figure, at) + Vec3::Y * tuck;
            let (moved, foot) = ((self.velocity + self.drift + Vec3::Y * rising) * STEP, &mut self.feet[at]);
            let now = foot.goal.ankle - foot.hold.orientation() * leg.sole.ankle(foot.pitch) + moved;
            let position = eased(now, under, RATE).max(Vec3::splat(f32::MIN).with_y(ground));
            foot.hold = if has_landed {
                terrain.foothold(leg, position.with_y(ground), self.heading)
            } else {
                Foothold { position, normal: Vec3::Y, heading: self.heading }
            };
            foot.put(
                leg,
                eased(foot.pitch, (0.45 + 0.35 * up) * f32::from(leg.has_foot && !leg.is_sprawling), RATE),
                self.heading,
            );
            foot.land();
        }
        self.is_stepping = false;
        if has_landed {
            self.jump.land();
        }
    }

    /// What a foot is asked to do, if its leg's top is at `top`.
    pub(super) fn stride_of(&self, figure: &Proportions, leg: &Leg, top: Vec3) -> Stride<'_> {
        let (velocity, forward) = (self.velocity + self.drift, self.own_velocity().normalize_or(Vec3::Z).z);
        let figure_size = figure.rig.size();
        Stride {
            manner: &self.manner,
            top,
            heading: self.heading,
            velocity,
            cycle: self.cycle,
            duty: self.timing(leg).1,
            size: self.stride,
            forward,
            figure_size,
        }
    }

    /// Rolls and swings the feet, under legs whose tops are where `top` says.
    pub(super) fn move_feet(&mut self, figure: &Proportions, top: impl Fn(&Leg) -> Vec3) {
        let is_grounded = self.jump.rising().is_none();
        for (at, leg) in figure.legs.iter().enumerate().filter(|_| is_grounded) {
            let mut foot = self.feet[at];
            foot.advance(leg, &self.stride_of(figure, leg, top(leg)));
            self.feet[at] = foot;
        }
    }
}
