//! One figure on its strings: standing or stepping, knocked limp, or getting up.

use glam::{Quat, Vec3};

use super::build::Build;
use super::posture::Posture;
use super::stepper::{Intent, Stepper};
use super::terrain::Terrain;
use super::{Gait, STEP, State};
use crate::math::geometry::smoothstep;
use crate::ragdoll::{Anatomy, Controller, Drive, FigureState, Placement};
use crate::skeleton::{Pose, Skeleton};

// The strength of the muscles.
const TRUNK: f32 = 0.75;

/// Weak enough for the arms to swing as damped springs.
const ARMS: f32 = 0.55;
/// A blow of this many times its natural speed knocks it down, and so does being pulled this many
/// leg lengths from where it wants its hips.
const KNOCKOUT: [f32; 2] = [0.62, 0.45];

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

/// Stands, walks and runs.
#[derive(Debug, Clone)]
pub struct Walker {
    pub(crate) build: Build,
    pub(crate) gait: Gait,
    pub(crate) stepper: Stepper,
    pub(crate) posture: Posture,
    pub(crate) intent: Intent,
    /// Where it is going, in metres, and how fast.
    pub(crate) destination: Option<(Vec3, f32)>,
    mode: Mode,
}

pub(crate) fn terrain<'a>(surroundings: crate::ragdoll::Surroundings<'a>, build: &Build) -> Terrain<'a> {
    Terrain { surroundings, headroom: build.height + 0.3 * build.leg }
}

fn pose_of(figure: &FigureState) -> Pose {
    let mut pose = Pose::default();
    figure.pose_into(Placement::IDENTITY, &mut pose);
    pose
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
    fn standing(build: &Build, stepper: Stepper) -> Self {
        let (gait, posture, intent) = Default::default();
        Self { build: build.clone(), gait, stepper, posture, intent, destination: None, mode: Mode::Up }
    }

    pub(crate) fn at(
        asset: &crate::ragdoll::RagdollAsset,
        build: &Build,
        around: crate::ragdoll::Surroundings,
        place: Vec3,
        heading: f32,
    ) -> (Self, Pose) {
        let mut walker = Self::standing(build, Stepper::new(build, &terrain(around, build), place, heading));
        (0..30).for_each(|_| walker.posture.step(build, &walker.stepper, &walker.gait));
        let pose = walker.posture.pose(&asset.skeleton, &asset.anatomy, build, &mut walker.stepper);
        (walker, pose)
    }

    /// Stands up from wherever the figure is.
    pub(crate) fn rising(figure: &FigureState, build: &Build) -> Self {
        let (from, terrain) = (pose_of(figure), &terrain(figure.surroundings(), build));
        let (pelvis, turn) = pelvis_in(&figure.asset().skeleton, &figure.asset().anatomy, build, &from);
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
            ..Self::standing(build, stepper)
        }
    }

    pub(crate) fn state(&self) -> State {
        match self.mode {
            Mode::Up => self.stepper.state,
            Mode::Limp(_) => State::Limp,
            Mode::Rising { .. } => State::GettingUp,
        }
    }

    fn drive(&mut self, figure: &FigureState, drive: &mut Drive) {
        let (skeleton, anatomy) = (figure.asset().skeleton.clone(), figure.asset().anatomy.clone());
        let (build, gait) = (&self.build.clone(), &self.gait.clone());
        let (blow, terrain) = (
            figure.hits().iter().map(|hit| hit.impulse).sum::<Vec3>() / anatomy.mass(),
            &terrain(figure.surroundings(), build),
        );
        drive.go_limp();
        if let Mode::Limp(seconds) = &mut self.mode {
            *seconds += STEP;
            let is_settled = figure.top_speed() < 0.15 * build.natural_speed() && *seconds > LYING[0];
            let (is_due, pose) = (is_settled || *seconds > LYING[1], pose_of(figure));
            let pelvis = pelvis_in(&skeleton, &anatomy, build, &pose).0;
            self.stepper.root = terrain.under(pelvis - Vec3::Y * 0.5 * terrain.headroom).0;
            if !is_due || pelvis.y > self.stepper.root.y + 1.2 * build.height {
                return;
            }
            *self = Self {
                intent: self.intent,
                destination: self.destination,
                gait: self.gait,
                ..Self::rising(figure, build)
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
        let is_struck = self.stepper.stagger.length() > KNOCKOUT[0] * build.natural_speed() * gait.balance;
        (drive.target, drive.placement) = (target, Placement::IDENTITY);
        drive.strengths.fill(1.0);
        build.chest.into_iter().for_each(|chest| drive.strengths.set_below(&skeleton, chest, TRUNK));
        build.biped.arms.iter().flatten().for_each(|arm| drive.strengths.set_below(&skeleton, arm.top, ARMS));
        build.biped.legs.iter().for_each(|leg| drive.strengths.set_below(&skeleton, leg.top, 1.0));
        drive.strengths[build.biped.hips] = 1.0;
        (drive.is_kinematic, drive.relaxes_limits, drive.gravity_compensation) = (true, true, 1.0);
        if grip == 1.0 && (is_struck || figure.strain() > KNOCKOUT[1] * build.leg.max(0.25 * build.size)) {
            drive.go_limp();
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
}

impl Controller for Walker {
    fn update(&mut self, figure: &FigureState, drive: &mut Drive) {
        self.drive(figure, drive);
    }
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
