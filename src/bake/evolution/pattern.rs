//! A pattern generator with reflexes, which walks the real ragdoll by its muscles alone.
//!
//! One phase lifts each foot in turn. A standing leg is aimed at where the trunk should be, and a swinging one from where
//! the trunk is, toward a foothold that moves with the body's speed (after Coros et al. 2010). Its gains are a genome.

use glam::{Quat, Vec3};
use std::f32::consts::{PI, TAU};

use crate::body::{BodyPart, BodyType, Posture};
use crate::control::{Animator, Goals, LegGoal, Pace, Poser, eased};
use crate::math::EARTH_GRAVITY;
use crate::math::geometry::{ramp, smoothstep};
use crate::ragdoll::{Controller, Drive, FigureState, Placement, RagdollWorld};
use crate::skeleton::{ModelPose, Pose};

const STEP: f32 = RagdollWorld::STEP;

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
            fn new(body_type: BodyType, genome: &[f32]) -> Self {
                let mut genome = genome.iter();
                let mut next = |usual: f32, spread: f32, range: std::ops::RangeInclusive<f32>| {
                    (usual + spread * genome.next().unwrap_or(&0.0)).clamp(*range.start(), *range.end())
                };
                Self { $($name: next([$person, $level, $four, $more][(body_type as usize).min(3)], $spread, $range),)* }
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
const SPEED_SENSING_RATE: f32 = 30.0;
const FOOT_SENSING_RATE: f32 = 20.0;
/// Its muscles follow a new aim at this share a second. A sudden one would kick it off the ground.
const ACTIVATION_RATE: f32 = 20.0;
/// A leg takes the weight over this share of its time down, and gives it up over that share of its swing.
const LOADING: f32 = 0.3;
const UNLOADING: f32 = 0.2;
/// A foot is over its foothold by this share of its swing.
const ARRIVAL: f32 = 0.9;
/// The hips and the chest turn against each other by this share of an arm's swing, and the elbow bends by that share.
const TWIST_SHARE: f32 = 0.2;
const ELBOW_SHARE: f32 = 0.6;

/// How a figure stands before it sets off.
#[derive(Debug, Clone)]
pub(super) struct Stance {
    pub poser: Poser,
    /// It stays where the figure stood, and the goals go away from it.
    pub anchor: Placement,
    goals: Goals,
    /// Of a walk that suits its legs, in m/s.
    pub usual_speed: f32,
}

impl Stance {
    /// Square, with the arms of `animator`'s idle. Two feet are put under its `weight`, which is a point in the world: a
    /// dinosaur's is well ahead of its hips.
    pub fn new(animator: &Animator, weight: Vec3) -> Self {
        let (rig, anchor, mut poser) = (animator.rig(), animator.anchor(), animator.poser.clone());
        let mut goals = Goals { arms: animator.goals.arms, wings: animator.goals.wings, ..Goals::new(rig) };
        for (goal, leg) in goals.legs.iter_mut().zip(&rig.legs).filter(|_| rig.body_type == BodyType::LevelBiped) {
            goal.set_place(rig, leg, leg.stance.with_z(anchor.to_local(weight).z - leg.sole.print.centre().z));
        }
        poser.pose(&goals, anchor, |_| anchor.position.y);
        Self { poser, anchor, goals, usual_speed: animator.usual_speed(Pace::Walk, Vec3::Z) }
    }

    /// In the world.
    pub fn pose(&self) -> Pose {
        let mut pose = Pose::default();
        self.poser.write(Placement::IDENTITY, &mut pose);
        pose
    }
}

/// All its places are in the space of its stance's anchor.
#[derive(Debug, Clone)]
pub(super) struct PatternGenerator {
    stance: Stance,
    genes: Genes,
    goals: Goals,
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
    pub fn new(stance: Stance, genome: &[f32]) -> Self {
        let rig = &*stance.poser.rig;
        Self {
            genes: Genes::new(rig.body_type, genome),
            goals: stance.goals.clone(),
            cycles: 0.0,
            hips: stance.anchor.to_local(stance.poser.posture.pelvis(rig)),
            velocity: Vec3::ZERO,
            footholds: stance.goals.legs.iter().zip(&rig.legs).map(|(goal, leg)| goal.place(rig, leg)).collect(),
            balance: None,
            sensed: (rig.skeleton.rest().clone(), rig.skeleton.rest_model().clone(), Posture::new(rig)),
            stance,
        }
    }

    /// In cycles since it landed. The right hind leg is the first to lift.
    fn phase(&self, at: usize) -> f32 {
        let rig = &self.stance.poser.rig;
        let (leg, spacing) = (&rig.legs[at], self.genes.spacing * f32::from(rig.body_type == BodyType::Quadruped));
        (self.cycles - 0.5 * f32::from(leg.side < 0.0) - (0.5 - spacing / 4.0) * leg.pair as f32).rem_euclid(1.0)
    }

    /// In m/s.
    fn speed(&self) -> f32 {
        self.genes.speed * self.stance.usual_speed * smoothstep(self.cycles / STARTING)
    }

    fn carry_trunk(&mut self, actual: Vec3) {
        let (genes, rig) = (self.genes, &*self.stance.poser.rig);
        let (started, angle) = (smoothstep(self.cycles / STARTING), TAU * self.cycles);
        let sway = genes.sway * rig.speed_unit * (angle + TAU * genes.sway_phase).cos();
        let lag = (actual - self.hips) * Vec3::new(genes.side_yielding, 0.0, genes.yielding);
        self.hips += (Vec3::new(sway, 0.0, self.speed()) + lag) * STEP;

        let (goals, amplitude) = (&mut self.goals, (genes.arm_swing * started).to_degrees());
        let twist = TWIST_SHARE * amplitude * angle.cos() * f32::from(rig.is_person());
        goals.clone_from(&self.stance.goals);
        (goals.hips.left, goals.hips.ahead) = (self.hips.x / rig.leg_length, self.hips.z / rig.leg_length);
        goals.hips.up = (self.hips.y - genes.crouch * rig.leg_length * started) / rig.hip_height - 1.0;
        (goals.hips.turn, goals.hips.pitch) = (-twist / 2.0, (genes.lean * started).to_degrees());
        (goals.chest.turn, goals.head.steady) = (1.5 * twist, 1.0);
        for (goal, side) in goals.arms.iter_mut().zip([1.0, -1.0]) {
            goal.swing -= side * amplitude * angle.cos();
            goal.elbow += ELBOW_SHARE * amplitude * (1.0 - side * angle.cos());
        }
    }

    /// `centre` is its centre of mass.
    fn place_foot(&mut self, at: usize, centre: Vec3) {
        let (genes, phase, rig, actual) = (self.genes, self.phase(at), &*self.stance.poser.rig, &self.sensed.2);
        let (leg, rolls) = (&rig.legs[at], f32::from(rig.legs[at].rolls()) * smoothstep(self.cycles / STARTING));
        let swung = (phase - genes.duty) / (1.0 - genes.duty);
        // A foot that would be in mid-swing as it sets off waits for its next turn.
        let is_planted = swung < 0.0 || self.cycles < phase - genes.duty;
        let stood = if swung < 0.0 { phase / genes.duty } else { 0.5 };
        let pitch = rolls
            * match is_planted {
                true => genes.toe_off * ramp(stood, 0.55, 1.2) - genes.heel_strike * ramp(stood, 0.15, 0.0),
                false => genes.toe_off * ramp(swung, 0.7, 0.0) - genes.heel_strike * ramp(swung, 0.4, 0.9),
            };
        if is_planted {
            let under = (self.stance.anchor.to_local(actual.bottom(rig, leg)) - leg.sole.ankle(pitch)).with_y(0.0);
            let has_just_landed = stood < STEP * 2.0 / (genes.cycle * rig.time_unit * genes.duty);
            self.footholds[at] =
                eased(self.footholds[at], under, if has_just_landed { f32::MAX } else { FOOT_SENSING_RATE });
            let bearing = if self.cycles < phase { 1.0 } else { ramp(stood, 0.0, LOADING) };
            return self.aim(at, self.footholds[at], pitch, 1.0 - bearing);
        }
        let (speed, lever) = (self.speed(), (centre.y.max(0.0) / EARTH_GRAVITY).sqrt());
        let middle = rig.legs.iter().map(|leg| leg.stance.z).sum::<f32>() / rig.legs.len() as f32;
        let ahead = genes.reach * speed * genes.duty * genes.cycle * rig.time_unit / 2.0
            + genes.offset * rig.leg_length
            + genes.catch * lever * (self.velocity.z - speed);
        let place = Vec3::new(
            leg.stance.x * genes.width + genes.side_catch * lever * self.velocity.x,
            0.0,
            leg.stance.z - middle + ahead,
        );
        let target = (centre + self.balance.unwrap_or_default() + place).with_y(0.0);
        let lift = Vec3::Y * genes.lift * rig.leg_length * (PI * swung.powf(0.8)).sin();
        self.aim(
            at,
            self.footholds[at].lerp(target, smoothstep(swung / ARRIVAL)) + lift,
            pitch,
            ramp(swung, 0.0, UNLOADING),
        );
    }

    /// The muscles can only set a leg against the trunk, so a `share` of it is aimed from where the trunk really is.
    fn aim(&mut self, at: usize, place: Vec3, pitch: f32, share: f32) {
        let (Stance { poser, anchor, .. }, actual) = (&self.stance, &self.sensed.2);
        let (rig, leg, attachment) = (&*poser.rig, &poser.rig.legs[at], poser.rig.plan.legs[at].attachment);
        let error = anchor.rotation.conjugate()
            * poser.posture.rotation(attachment)
            * actual.rotation(attachment).conjugate()
            * anchor.rotation;
        let (ankle, top) = (place + leg.sole.ankle(pitch), anchor.to_local(actual.point(rig, attachment, leg.top())));
        let wanted_top =
            crate::control::pelvis_placement(rig, &self.goals, Placement::IDENTITY).to_world(leg.top() - rig.pelvis);
        let tilt = crate::math::rotation_vector(Quat::IDENTITY.slerp(error, share)).map(f32::to_degrees);
        let mut goal = LegGoal { pitch: pitch.to_degrees() + tilt.x, roll: leg.side * tilt.z, ..LegGoal::default() };
        let aimed = ankle.lerp(wanted_top + error * (ankle - top), share);
        goal.set_place(rig, leg, aimed - leg.sole.ankle(goal.pitch.to_radians() * f32::from(leg.rolls())));
        self.goals.legs[at] = goal;
    }
}

impl Controller for PatternGenerator {
    fn update(&mut self, state: &FigureState, drive: &mut Drive) {
        let (rig, anchor, genes) = (&*self.stance.poser.rig.clone(), self.stance.anchor, self.genes);
        let ((pose, model, actual), centre) = (&mut self.sensed, anchor.to_local(state.centre_of_mass()));
        state.pose_into(Placement::IDENTITY, pose);
        rig.skeleton.model_pose_into(pose, model);
        actual.read(rig, model);
        let hips = anchor.to_local(actual.pelvis(rig));
        // Two feet must be under the weight. More may keep the stance that they were modelled with.
        let middle = self.footholds.iter().sum::<Vec3>() / self.footholds.len() as f32;
        self.balance.get_or_insert((middle - centre) * (1.0 - genes.centring) * f32::from(rig.legs.len() > 2));
        self.velocity = eased(self.velocity, anchor.rotation.conjugate() * state.velocity(), SPEED_SENSING_RATE);
        self.cycles += STEP / (genes.cycle * rig.time_unit);

        self.carry_trunk(hips);
        (0..rig.legs.len()).for_each(|at| self.place_foot(at, centre));
        self.stance.poser.pose(&self.goals, anchor, |_| f32::MIN);
        drive.go_limp();
        drive.relaxes_limits = true;
        self.sensed.0.clone_from(&drive.target);
        self.stance.poser.write(drive.placement, &mut drive.target);
        drive.target.blend(&self.sensed.0, 1.0 - ACTIVATION_RATE * STEP);
        for node in rig.skeleton.nodes() {
            drive.strengths[node] = match rig.plan.part(node) {
                BodyPart::Leg if rig.legs.iter().any(|leg| leg.end == Some(node)) => genes.ankle_strength,
                BodyPart::Leg => genes.leg_strength,
                BodyPart::Trunk | BodyPart::Head => genes.trunk_strength,
                BodyPart::Tail if matches!(rig.body_type, BodyType::LevelBiped | BodyType::ManyLegged) => {
                    genes.trunk_strength
                }
                _ => SLACK_STRENGTH,
            };
        }
    }
}
