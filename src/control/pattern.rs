//! A pattern generator with reflexes, which walks the real ragdoll by its muscles alone.
//!
//! One phase lifts each foot in turn. A standing leg is aimed at where the trunk should be, and a swinging one from where
//! the trunk is, toward a foothold that moves with the body's speed (after Coros et al. 2010). Its gains are a genome.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use glam::{Quat, Vec3};

use super::gait::{Gait, Tempo};
use super::locomotion::Locomotion;
use super::posing::{Build, GRAVITY, Goals, LegGoal, Proportions, STEP, eased, rotation};
use crate::body::{BodyPart, Posture};
use crate::math::geometry::{ramp, smoothstep};
use crate::ragdoll::{Controller, Drive, FigureState, Placement, Surroundings};
use crate::skeleton::{ModelPose, Pose};

/// Each row is a gene's usual value for a person, for a level biped, on four legs and on more, its standard deviation
/// at first, and its range.
macro_rules! genes {
    ($($(#[$about:meta])* $name:ident: $person:literal $level:literal $four:literal $more:literal ~ $spread:literal in $range:expr,)*) => {
        #[derive(Debug, Clone, Copy)]
        struct Genes {
            $($(#[$about])* $name: f32,)*
        }

        /// How many numbers a genome has.
        pub(crate) const GENES: usize = [$($spread),*].len();

        impl Genes {
            /// Each number of `genome` is in standard deviations from the usual.
            fn new(build: Build, genome: &[f32]) -> Self {
                let mut genome = genome.iter();
                let mut next = |usual: f32, spread: f32, range: std::ops::RangeInclusive<f32>| {
                    (usual + spread * genome.next().unwrap_or(&0.0)).clamp(*range.start(), *range.end())
                };
                Self { $($name: next([$person, $level, $four, $more][(build as usize).min(3)], $spread, $range),)* }
            }
        }
    };
}

genes! {
    /// A share of the speed that suits its legs.
    speed: 0.9 0.9 0.95 0.95 ~ 0.12 in 0.2..=1.8,
    /// In the figure's time units, and the share of it that a foot is down.
    cycle: 2.7 2.5 2.5 2.2 ~ 0.35 in 1.6..=5.0,
    duty: 0.58 0.58 0.65 0.62 ~ 0.04 in 0.5..=0.85,
    /// From 0 for diagonal pairs to 1 for evenly spaced footfalls.
    spacing: 0.0 0.0 0.5 0.5 ~ 0.25 in 0.0..=1.0,
    /// In leg lengths: of a swinging foot, and of the hips below standing.
    lift: 0.08 0.08 0.1 0.08 ~ 0.02 in 0.03..=0.3,
    crouch: 0.04 0.05 0.06 -0.06 ~ 0.015 in -0.15..=0.25,
    /// A foot lands this share of half its sweep ahead, and the second share of a leg more.
    reach: 0.85 0.85 0.95 0.95 ~ 0.15 in 0.0..=2.0,
    offset: -0.03 -0.04 0.0 0.0 ~ 0.03 in -0.4..=0.4,
    /// The share of the way that more than two feet move from where they were modelled to under its weight.
    centring: 1.0 1.0 0.3 0.4 ~ 0.2 in 0.0..=1.0,
    /// Shares of the way to the capture point that a foothold moves, ahead and aside.
    catch: 1.0 1.0 0.2 0.1 ~ 0.2 in 0.0..=2.5,
    side_catch: 1.05 1.05 0.2 0.1 ~ 0.2 in 0.0..=2.5,
    /// A share of how far apart its feet stand.
    width: 0.7 0.7 1.0 0.85 ~ 0.2 in 0.0..=2.5,
    /// How quickly the place that the hips aim for gives in to where they are, ahead and aside, in shares a second.
    yielding: 12.0 12.0 4.0 3.0 ~ 4.0 in 0.5..=50.0,
    side_yielding: 25.0 25.0 4.0 3.0 ~ 5.0 in 0.5..=50.0,
    /// The hips' sway, in its units of speed, and its phase in cycles.
    sway: 0.03 0.03 0.0 0.0 ~ 0.03 in -0.3..=0.3,
    sway_phase: 0.0 0.0 0.0 0.0 ~ 0.08 in -0.5..=0.5,
    /// In radians: the trunk's lean, a foot's pitch as it leaves and as it lands, and an arm's swing.
    lean: 0.03 0.03 0.0 0.0 ~ 0.03 in -0.2..=0.3,
    toe_off: 0.3 0.3 0.15 0.0 ~ 0.1 in 0.0..=0.9,
    heel_strike: 0.1 0.1 0.0 0.0 ~ 0.06 in -0.2..=0.35,
    arm_swing: 0.3 0.3 0.1 0.1 ~ 0.06 in 0.15..=0.6,
    /// Of the muscles of the legs, the ankles, and the trunk.
    leg_strength: 0.85 0.97 0.85 0.95 ~ 0.06 in 0.5..=1.0,
    ankle_strength: 0.6 0.6 0.75 0.9 ~ 0.08 in 0.3..=1.0,
    trunk_strength: 0.8 0.97 0.85 0.95 ~ 0.06 in 0.5..=1.0,
}

/// Of the muscles of what bears no weight.
const SLACK_STRENGTH: f32 = 0.5;
/// It comes up to speed in this many cycles.
const STARTING: f32 = 1.0;
/// What it feels of its speed, and of where a planted foot is, catches up at these shares a second.
const SENSING_RATE: [f32; 2] = [30.0, 20.0];
/// Its muscles follow a new aim at this share a second. A sudden one would kick it off the ground.
const ACTIVATION_RATE: f32 = 20.0;
/// A leg takes the weight over this share of its time down, and gives it up over the second share of its swing.
const HANDOVER: [f32; 2] = [0.3, 0.2];
/// A foot is over its foothold by this share of its swing.
const ARRIVAL: f32 = 0.9;
/// The hips and the chest turn against each other by this share of an arm's swing, and the elbow bends by the second.
const SWING_SHARES: [f32; 2] = [0.2, 0.6];

#[derive(Debug, Clone)]
pub(crate) struct PatternGenerator {
    body: Locomotion,
    genes: Genes,
    /// Those of standing at ease.
    standing: Goals,
    /// Cycles since it set off.
    cycles: f32,
    /// Where the hips aim for, and the velocity that it feels.
    hips: Vec3,
    velocity: Vec3,
    /// The ground under each ankle, or where it left that.
    footholds: Vec<Vec3>,
    /// From its centre of mass to the middle of its stance, once it has felt that.
    balance: Option<Vec3>,
    sensed: (Pose, ModelPose, Posture),
}

impl PatternGenerator {
    /// How it stands at first, where it was modelled. Two feet are put under its `weight`, which is a point in the world:
    /// a dinosaur's is well ahead of its hips.
    pub fn stance(figure: Arc<Proportions>, surroundings: Surroundings, weight: Vec3) -> Locomotion {
        let rig = figure.rig.clone();
        let mut body = Locomotion::new(figure.clone(), surroundings, rig.home, rig.heading());
        if figure.build == Build::LevelBiped {
            let ahead = (body.stepper.facing().conjugate() * (weight - body.position())).z;
            for ((stance, _), leg) in body.stepper.stances.iter_mut().zip(&figure.legs) {
                stance.z = ahead - leg.sole.print.centre().z;
            }
            body.stand(surroundings, rig.home, rig.heading());
            body.fit();
        }
        body
    }

    /// For a figure that is in its [`stance`](Self::stance).
    pub fn new(body: Locomotion, genome: &[f32]) -> Self {
        let (rig, genes) = (body.figure.rig.clone(), Genes::new(body.figure.build, genome));
        Self {
            genes,
            standing: body.goals.clone(),
            cycles: 0.0,
            hips: body.goals.hips,
            velocity: Vec3::ZERO,
            footholds: body.stepper.feet.iter().map(|foot| foot.hold.position).collect(),
            balance: None,
            sensed: (rig.skeleton.rest().clone(), rig.skeleton.rest_model().clone(), Posture::new(&rig)),
            body,
        }
    }

    /// In cycles since it landed. The right hind leg is the first to lift.
    fn phase(&self, at: usize) -> f32 {
        let (figure, genes) = (&self.body.figure, &self.genes);
        let (leg, spacing) = (&figure.legs[at], genes.spacing * f32::from(figure.build == Build::Quadruped));
        (self.cycles - 0.5 * f32::from(leg.side < 0.0) - (0.5 - spacing / 4.0) * leg.pair as f32).rem_euclid(1.0)
    }

    /// In m/s.
    fn speed(&self, tempo: &Tempo) -> f32 {
        self.genes.speed * tempo.usual_speed(&Gait::default(), Vec3::Z) * smoothstep(self.cycles / STARTING)
    }

    fn carry_trunk(&mut self, actual: Vec3) {
        let (genes, tempo, facing) = (self.genes, self.body.stepper.tempo, self.body.stepper.facing());
        let (started, angle) = (smoothstep(self.cycles / STARTING), TAU * self.cycles);
        let sway = genes.sway * tempo.speed_unit * (angle + TAU * genes.sway_phase).cos();
        let lag = facing.conjugate() * (actual - self.hips) * Vec3::new(genes.side_yielding, 0.0, genes.yielding);
        self.hips += facing * (Vec3::new(sway, 0.0, self.speed(&tempo)) + lag) * STEP;
        self.hips.y = self.standing.hips.y - genes.crouch * self.body.figure.leg * started;

        let (goals, swing) = (&mut self.body.goals, genes.arm_swing * started * angle.cos());
        let turn = |yaw: f32, pitch: f32| facing * rotation(yaw, pitch, 0.0) * facing.conjugate();
        let twist = SWING_SHARES[0] * swing * f32::from(self.body.figure.build == Build::Person);
        goals.clone_from(&self.standing);
        goals.hips = self.hips;
        goals.pelvis = turn(-twist / 2.0, genes.lean * started) * goals.pelvis;
        goals.chest = turn(twist, genes.lean * started) * goals.chest;
        for (goal, arm) in goals.arms.iter_mut().zip(&self.body.figure.arms) {
            goal.angles.flexion -= arm.side * swing;
            goal.angles.elbow += SWING_SHARES[1] * (genes.arm_swing * started - arm.side * swing);
        }
    }

    /// `centre` is its centre of mass.
    fn place_foot(&mut self, at: usize, centre: Vec3) {
        let (genes, phase, figure, actual) = (self.genes, self.phase(at), &*self.body.figure, &self.sensed.2);
        let (rig, leg, facing, tempo) =
            (&*figure.rig, &figure.legs[at], self.body.stepper.facing(), self.body.stepper.tempo);
        let (floor, rolls) =
            (self.footholds[at].y, f32::from(leg.has_foot && !leg.is_sprawling) * smoothstep(self.cycles / STARTING));
        let goal = |ground: Vec3, pitch: f32| LegGoal {
            ankle: ground + facing * leg.sole.ankle(pitch),
            foot: facing * Quat::from_rotation_x(pitch),
            toe: leg.sole.toe_bend(pitch),
            knee: facing,
            floor: f32::MIN,
            ..LegGoal::default()
        };
        let swung = (phase - genes.duty) / (1.0 - genes.duty);
        // A foot that would be in mid-swing as it sets off waits for its next turn.
        let is_planted = swung < 0.0 || self.cycles < phase - genes.duty;
        let stood = if swung < 0.0 { phase / genes.duty } else { 0.5 };
        let pitch = rolls
            * match is_planted {
                true => genes.toe_off * ramp(stood, 0.55, 1.2) - genes.heel_strike * ramp(stood, 0.15, 0.0),
                false => genes.toe_off * ramp(swung, 0.7, 0.0) - genes.heel_strike * ramp(swung, 0.4, 0.9),
            };
        let under = (actual.bottom(rig, &rig.legs[at]) - facing * leg.sole.ankle(pitch)).with_y(floor);
        if is_planted {
            let rate = if stood < STEP * 2.0 / (genes.cycle * tempo.time_unit * genes.duty) {
                f32::MAX
            } else {
                SENSING_RATE[1]
            };
            self.footholds[at] = eased(self.footholds[at], under, rate);
            let bearing = if self.cycles < phase { 1.0 } else { ramp(stood, 0.0, HANDOVER[0]) };
            return self.aim(at, goal(self.footholds[at], pitch), 1.0 - bearing);
        }
        let (own, speed, lever) =
            (facing.conjugate() * self.velocity, self.speed(&tempo), ((centre.y - floor).max(0.0) / GRAVITY).sqrt());
        let middle = figure.legs.iter().map(|leg| leg.stance.z).sum::<f32>() / figure.legs.len() as f32;
        let ahead = genes.reach * speed * genes.duty * genes.cycle * tempo.time_unit / 2.0
            + genes.offset * figure.leg
            + genes.catch * lever * (own.z - speed);
        let place = Vec3::new(
            leg.stance.x * genes.width + genes.side_catch * lever * own.x,
            0.0,
            leg.stance.z - middle + ahead,
        );
        let target = (centre + self.balance.unwrap_or_default() + facing * place).with_y(floor);
        let lift = Vec3::Y * genes.lift * figure.leg * (PI * swung.powf(0.8)).sin();
        let wanted = goal(self.footholds[at].lerp(target, smoothstep(swung / ARRIVAL)) + lift, pitch);
        self.aim(at, wanted, ramp(swung, 0.0, HANDOVER[1]));
    }

    /// The muscles can only set a leg against the trunk, so a `share` of it is aimed from where that really is.
    fn aim(&mut self, at: usize, wanted: LegGoal, share: f32) {
        let (rig, leg, actual) = (&*self.body.figure.rig, &self.body.figure.legs[at], &self.sensed.2);
        let (attachment, goals) = (rig.plan.legs[at].attachment, &mut self.body.goals);
        let error = self.body.poser.posture.rotation(attachment) * actual.rotation(attachment).conjugate();
        let top = actual.point(rig, attachment, rig.legs[at].top());
        let ankle = goals.hips + goals.pelvis * leg.top + error * (wanted.ankle - top);
        goals.legs[at] = LegGoal {
            ankle: wanted.ankle.lerp(ankle, share),
            foot: wanted.foot.slerp(error * wanted.foot, share),
            ..wanted
        };
    }
}

impl Controller for PatternGenerator {
    fn update(&mut self, state: &FigureState, drive: &mut Drive) {
        let (figure, genes, centre) = (self.body.figure.clone(), self.genes, state.centre_of_mass());
        let ((pose, model, actual), rig) = (&mut self.sensed, &*figure.rig);
        state.pose_into(Placement::IDENTITY, pose);
        rig.skeleton.model_pose_into(pose, model);
        actual.read(rig, model);
        let hips = actual.pelvis(rig);
        // Two feet must be under the weight. More may keep the stance that they were modelled with.
        let middle = self.footholds.iter().sum::<Vec3>() / self.footholds.len() as f32;
        self.balance.get_or_insert((middle - centre) * (1.0 - genes.centring) * f32::from(figure.legs.len() > 2));
        self.velocity = eased(self.velocity, state.velocity(), SENSING_RATE[0]);
        self.cycles += STEP / (genes.cycle * self.body.stepper.tempo.time_unit);

        self.carry_trunk(hips);
        (0..figure.legs.len()).for_each(|at| self.place_foot(at, centre));
        self.body.fit();
        drive.go_limp();
        drive.relaxes_limits = true;
        self.sensed.0.clone_from(&drive.target);
        self.body.write(drive.placement, &mut drive.target);
        drive.target.blend(&self.sensed.0, 1.0 - ACTIVATION_RATE * STEP);
        for node in rig.skeleton.nodes() {
            drive.strengths[node] = match rig.plan.part(node) {
                BodyPart::Leg if rig.legs.iter().any(|leg| leg.end == Some(node)) => genes.ankle_strength,
                BodyPart::Leg => genes.leg_strength,
                BodyPart::Trunk | BodyPart::Head => genes.trunk_strength,
                BodyPart::Tail if matches!(figure.build, Build::LevelBiped | Build::ManyLegged) => genes.trunk_strength,
                _ => SLACK_STRENGTH,
            };
        }
    }
}
