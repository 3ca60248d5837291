//! One figure on its strings: standing or stepping, knocked limp, or getting up.

use glam::{Quat, Vec3};

use super::build::Build;
use super::posture::Posture;
use super::stepper::{Intent, Stepper};
use super::terrain::Terrain;
use super::{GRAVITY, Gait, STEP, State};
use crate::math::geometry::smoothstep;
use crate::ragdoll::{Anatomy, BodyEdit, Hold, Physics, Ragdoll, Strings};
use crate::skeleton::{Pose, Skeleton};

// The strength of the muscles.
const TRUNK: f32 = 0.75;
const LEGS: f32 = 0.6;
/// Weak enough for the arms to swing as damped springs.
const ARMS: f32 = 0.55;
/// A blow of this many times its natural speed knocks it down, and so does being pulled this many
/// leg lengths from where it wants its hips.
const KNOCKOUT: [f32; 2] = [0.62, 0.45];
/// In m/s² for each metre of error, metre-second and m/s. The string on the hips is stiffer, and
/// this does the rest: it alone would not carry a figure whose hips are light.
const PID: [f32; 3] = [90.0, 150.0, 12.0];
/// It lies for at least this many seconds, and at most this many.
const LYING: [f32; 2] = [1.3, 4.0];

#[derive(Debug, Clone)]
enum Mode {
    Up,
    /// With the seconds so far.
    Limp(f32),
    /// From this pose, over so many seconds, with those so far.
    Rising {
        from: Pose,
        length: f32,
        seconds: f32,
    },
}

#[derive(Debug, Clone)]
pub(super) struct Walker {
    pub stepper: Stepper,
    pub posture: Posture,
    pub intent: Intent,
    /// Where it is going, in metres, and how fast.
    pub destination: Option<(Vec3, f32)>,
    mode: Mode,
    /// The hips' last error in metres, and its sum over time.
    errors: [Vec3; 2],
    /// What their controller makes of those: an acceleration of the whole figure, beside its weight.
    support: Vec3,
}

/// Where the pelvis is in `pose`, in metres, and how it is turned from facing +Z.
fn pelvis_in(skeleton: &Skeleton, anatomy: &Anatomy, build: &Build, pose: &Pose) -> (Vec3, Quat) {
    let (model, trunk) = (skeleton.model_pose(pose), anatomy.bodies[anatomy.order[0]].joint);
    let carrier = anatomy.body_of[build.biped.hips.index()].map_or(trunk, |body| anatomy.bodies[body].joint);
    (
        skeleton.motion(&model, carrier).transform_point3(build.pelvis) / anatomy.metre,
        skeleton.turn(&model, carrier) * build.biped.facing,
    )
}

impl Walker {
    pub fn standing(stepper: Stepper) -> Self {
        let (errors, support) = ([Vec3::ZERO; 2], Vec3::ZERO);
        Self {
            stepper,
            posture: Posture::default(),
            intent: Intent::default(),
            destination: None,
            mode: Mode::Up,
            errors,
            support,
        }
    }

    /// Stands up from wherever the figure is.
    pub fn rising(ragdoll: &Ragdoll, figure: usize, build: &Build, terrain: &Terrain) -> Self {
        let from = ragdoll.pose(figure);
        let (pelvis, turn) = pelvis_in(&ragdoll.skeleton, &ragdoll.anatomy, build, &from);
        let (up, front) = (turn * Vec3::Y, turn * Vec3::Z);
        // From its front it gets up toward its head, and from its back toward its feet.
        let forward = (front * up.y.max(0.0) - up * front.y + 0.01 * front).with_y(0.0).normalize_or(Vec3::Z);
        let is_lying = up.y < 0.7 || pelvis.y - terrain.under(pelvis).0.y < 0.5 * build.height;
        let place = pelvis + forward * build.leg * if is_lying { 0.3 * front.y } else { 0.0 };
        let mut stepper =
            Stepper::new(build, terrain, place - Vec3::Y * 0.5 * terrain.headroom, forward.x.atan2(forward.z));
        stepper.sink[0] = if is_lying { 0.55 * build.leg } else { 0.0 };
        Self {
            mode: Mode::Rising { from, length: if is_lying { 1.1 } else { 0.5 }, seconds: 0.0 },
            ..Self::standing(stepper)
        }
    }

    pub fn state(&self) -> State {
        match self.mode {
            Mode::Up => self.stepper.state,
            Mode::Limp(_) => State::Limp,
            Mode::Rising { .. } => State::GettingUp,
        }
    }

    /// Sets the figure's muscles and strings for the next step.
    pub fn drive(&mut self, ragdoll: &mut Ragdoll, figure: usize, build: &Build, terrain: &Terrain, gait: &Gait) {
        let (skeleton, anatomy, blow) = (ragdoll.skeleton.clone(), ragdoll.anatomy.clone(), ragdoll.take_blow(figure));
        if let Mode::Limp(seconds) = &mut self.mode {
            *seconds += STEP;
            let is_settled = ragdoll.top_speed(figure) < 0.15 * build.natural_speed() && *seconds > LYING[0];
            let (is_due, pose) = (is_settled || *seconds > LYING[1], ragdoll.pose(figure));
            let pelvis = pelvis_in(&skeleton, &anatomy, build, &pose).0;
            self.stepper.root = terrain.under(pelvis - Vec3::Y * 0.5 * terrain.headroom).0;
            if !is_due || pelvis.y > self.stepper.root.y + 1.2 * build.height {
                ragdoll.puppet(figure, &pose, &muscles(&ragdoll.physics, build, 0.0), &Strings::default());
                return;
            }
            *self = Self {
                intent: self.intent,
                destination: self.destination,
                ..Self::rising(ragdoll, figure, build, terrain)
            };
        }
        let mut grip = 1.0;
        let target = if let Mode::Rising { from, length, seconds } = &mut self.mode {
            *seconds += STEP;
            let (depth, mut crouch) = (self.stepper.sink[0], Intent::default());
            self.stepper.step(build, terrain, gait, &mut crouch);
            self.stepper.sink = [depth, 0.0];
            self.posture.step(build, &self.stepper, gait);
            let to = self.posture.pose(&skeleton, &anatomy, build, &mut self.stepper);
            let (share, pose) =
                (*seconds / *length, blended(&skeleton, &anatomy, from, &to, smoothstep(*seconds / *length)));
            grip = share.min(1.0);
            self.mode = if share >= 1.0 { Mode::Up } else { self.mode.clone() };
            pose
        } else {
            self.head_for_destination(build);
            self.stepper.stagger += blow.with_y(0.0);
            self.stepper.step(build, terrain, gait, &mut self.intent);
            self.posture.step(build, &self.stepper, gait);
            self.posture.pose(&skeleton, &anatomy, build, &mut self.stepper)
        };
        let strings = self.strings(&anatomy, build, gait, (grip, ragdoll.physics.gravity));
        let [error, ..] = ragdoll.puppet(figure, &target, &muscles(&ragdoll.physics, build, 1.0), &strings);
        let [before, sum] = self.errors;
        self.errors = [error, (sum + error * STEP).clamp_length_max(0.02 * build.size)];
        let terms = error * PID[0] + self.errors[1] * PID[1] + (error - before) * (PID[2] / STEP);
        self.support = (terms * gait.posture.sqrt()).clamp_length_max(GRAVITY);
        let is_struck = self.stepper.stagger.length() > KNOCKOUT[0] * build.natural_speed() * gait.balance;
        if grip == 1.0 && (is_struck || error.length() > KNOCKOUT[1] * build.leg.max(0.25 * build.size)) {
            self.mode = Mode::Limp(0.0);
        }
    }

    fn head_for_destination(&mut self, build: &Build) {
        if let Some((place, speed)) = self.destination {
            let (way, distance) = (place - self.stepper.root).with_y(0.0).normalize_and_length();
            let has_arrived = distance < 0.12 * build.leg + self.stepper.velocity.length_squared() / 6.0;
            self.intent.velocity = if has_arrived { Vec3::ZERO } else { way * speed.min((3.0 * distance).sqrt()) };
            self.destination = self.destination.filter(|_| !has_arrived);
        }
    }

    /// `grip` grows to 1 as it gets up.
    fn strings(&self, anatomy: &Anatomy, build: &Build, gait: &Gait, (grip, gravity): (f32, f32)) -> Strings {
        let (mass, rate) = (anatomy.mass(), hold_rate(build, gait));
        let weight = mass * GRAVITY;
        let hips = Hold {
            joint: build.biped.hips,
            point: build.pelvis,
            rate,
            mass,
            lever: 0.3 * build.size,

            most_force: 4.5 * weight,
            most_torque: 1.5 * weight * build.size,
            leg: None,
        };
        let head = build.biped.head.map(|joint| {
            let body = &anatomy.bodies[anatomy.body_of[joint.index()].unwrap_or(anatomy.order[0])];
            let (point, mass) = (body.centre, body.mass + 0.15 * mass);
            Hold {
                joint,
                point,
                rate: 0.7 * rate,
                mass,
                lever: body.spread.sqrt() / anatomy.metre,
                most_force: 3.0 * mass * GRAVITY,
                most_torque: 0.3 * weight * build.size,
                leg: None,
            }
        });
        // A planted foot stands firm. One in the air gives way to what it meets.
        let foot = |side: usize| {
            let (leg, is_planted) =
                (&build.legs[side], self.stepper.feet[side].swing.is_none() && !self.stepper.is_flying());
            let (rate, most_force) = if is_planted { (9.0 * rate, 6.0 * weight) } else { (4.0 * rate, 4.0 * weight) };
            // An ankle at its limit must tilt the foot, and not topple the body.
            let most_torque = 0.1 * weight * build.size;
            let lever = if leg.limb.end.is_some() { (0.15 * build.leg).max(0.6 * leg.sole[1]) } else { 0.0 };
            Hold {
                joint: leg.limb.last(),
                point: leg.end,
                rate,
                mass: 0.25 * mass * grip * grip,
                lever,
                most_force,
                most_torque,
                leg: Some((leg.limb, build.biped.facing * Vec3::X)),
            }
        };
        Strings {
            holds: [Some(hips), head, Some(foot(0)), Some(foot(1))],
            lift: (self.support + Vec3::Y * gravity) * grip,
        }
    }
}

/// How quickly the hips are brought to where they are wanted, in rad/s.
fn hold_rate(build: &Build, gait: &Gait) -> f32 {
    (7.0 * (GRAVITY / build.leg).sqrt() * gait.posture).min(70.0)
}

fn muscles(physics: &Physics, build: &Build, tone: f32) -> Physics {
    let mut muscles =
        Physics { strength: TRUNK * tone, stays_up: false, bodies: Default::default(), ..physics.clone() };
    let limbs = build.biped.limbs().zip([LEGS, LEGS, ARMS, ARMS]);
    muscles.bodies.extend(
        limbs.map(|(limb, strength)| (limb.top, BodyEdit { strength: Some(strength * tone), ..BodyEdit::default() })),
    );
    // A limb that the user has weakened stays so.
    let own = physics.bodies.iter().filter(|(_, edit)| edit.strength.is_some() && tone > 0.0);
    muscles.bodies.extend(own.map(|(&joint, &edit)| (joint, edit)));
    muscles
}

/// The trunk goes straight from one place to the other, wherever the roots of the two poses are.
fn blended(skeleton: &Skeleton, anatomy: &Anatomy, from: &Pose, to: &Pose, share: f32) -> Pose {
    let ([a, b], mut pose) = ([from, to].map(|pose| skeleton.model_pose(pose)), from.clone());
    pose.blend(to, share);
    let mut pose = skeleton.pose_with(pose, |joint| match anatomy.is_loose(skeleton, joint) {
        true => (
            Some(skeleton.turn(&a, joint).slerp(skeleton.turn(&b, joint), share)),
            Some(a.position(joint).lerp(b.position(joint), share)),
        ),
        false => (None, None),
    });
    anatomy.reattach(skeleton, &mut pose);
    pose
}
