//! Making a figure walk, and baking that.

use glam::{Quat, Vec3};

use super::keys::{close_round, ensure_room_for, keys_of_round, poses_of_steps};
use super::recording::{MAX_SECONDS, Recording};
use super::touch_up::touch_up;
use crate::control::{Gait, Tempo};
use crate::error::{Result, ensure, ensure_within};
use crate::gait::{State, Walkers, walker, walker_mut};
use crate::progress::Progress;
use crate::ragdoll::{Placement, Ragdoll, RagdollWorld};
use crate::skeleton::Pose;
use crate::verlet::Solid;

/// Seconds that it stands before the clip starts, and that it walks before a loop does.
const SETTLING: [f32; 2] = [0.5, 5.0];
/// No cycle is longer, in seconds.
const MAX_CYCLE: f32 = 30.0;
/// On the spot it turns this many radians in each of its time units.
const TURN_RATE: f32 = 0.42;

/// Which way a figure goes, while it faces forward.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Direction {
    /// Straight ahead.
    #[default]
    Forward,
    /// It backs away.
    Backward,
    /// It strafes to its own left.
    Left,
    /// It strafes to its own right.
    Right,
    /// It turns on the spot, whatever the speed.
    TurnLeft,
    /// The same, the other way.
    TurnRight,
}

impl Direction {
    pub(crate) const ALL: [Self; 6] =
        [Self::Forward, Self::Backward, Self::Left, Self::Right, Self::TurnLeft, Self::TurnRight];

    /// In figure space, and the sign of its turn.
    pub(crate) fn motion(self) -> (Vec3, f32) {
        [(Vec3::Z, 0.0), (Vec3::NEG_Z, 0.0), (Vec3::X, 0.0), (Vec3::NEG_X, 0.0), (Vec3::ZERO, 1.0), (Vec3::ZERO, -1.0)]
            [self as usize]
    }
}

/// A walk or a run to bake.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Walk {
    /// In m/s. It runs if that is fast. [`Document::usual_speed`](crate::Document::usual_speed) gives one that suits it.
    pub speed: f32,
    /// The clip's length, from a standing start. None gives one seamless cycle, on level ground.
    pub seconds: Option<f32>,
    /// Whether it stays on the spot, as on a treadmill.
    pub is_in_place: bool,
    /// Keys a second.
    pub fps: f32,
    /// Its manner.
    pub gait: Gait,
    /// Which way it goes.
    pub direction: Direction,
}

impl Default for Walk {
    fn default() -> Self {
        Self {
            speed: 1.2,
            seconds: None,
            is_in_place: false,
            fps: 30.0,
            gait: Gait::default(),
            direction: Direction::Forward,
        }
    }
}

impl Walk {
    fn validate(&self, tempo: &Tempo) -> Result<()> {
        ensure_within("the speed in m/s", self.speed, 0.0, 100.0)?;
        ensure_within("the frame rate", self.fps, 1.0, 1000.0)?;
        self.seconds.map_or(Ok(()), |seconds| ensure_within("the length in seconds", seconds, 0.01, MAX_SECONDS))?;
        ensure!(
            self.speed > 0.0 || self.seconds.is_some() || self.direction.motion().1 != 0.0,
            "a loop needs a speed above 0"
        );
        let most = tempo.top_speed() * if self.direction == Direction::Forward { 1.0 } else { 0.5 };
        ensure!(self.speed <= most, "its legs go no faster than {most:.1} m/s");
        Ok(())
    }
}

/// The keys' poses, and how many there are a second.
pub(crate) fn bake_walk(walkers: Walkers, walk: &Walk, progress: &Progress) -> Result<(Vec<Pose>, f32)> {
    let steps = walk_steps(walkers, walk, progress)?;
    match walk.seconds {
        Some(_) => Ok((poses_of_steps(&steps, walk.fps)?, walk.fps)),
        None => keys_of_round(&steps, (steps.len() - 1) as f32 * Ragdoll::STEP, walk.fps),
    }
}

/// The pose at the start and after each step.
pub(super) fn walk_steps(mut walkers: Walkers, walk: &Walk, progress: &Progress) -> Result<Vec<Pose>> {
    let (skeleton, tempo, figure) =
        (walkers.ragdoll.asset.skeleton.clone(), *walker(&walkers.ragdoll, 0).tempo(), walkers.ragdoll.ids[0]);
    walk.validate(&tempo)?;
    ensure_room_for(&skeleton, walk.seconds.unwrap_or(1.0) * walk.fps.max(Ragdoll::STEP.recip()))?;
    walkers.set_gait(walk.gait)?;
    (0..(SETTLING[0] / Ragdoll::STEP) as usize).for_each(|_| walkers.step());
    let (own, (direction, turn), steps_a_key) =
        (walker_mut(&mut walkers.ragdoll, 0), walk.direction.motion(), (Ragdoll::STEP * walk.fps).recip());
    let (origin, facing) = (own.placement(), own.body.stepper.facing());
    own.steer(facing * direction * walk.speed);
    own.face(Some(facing * Vec3::Z));
    own.body.intent.spin = turn * TURN_RATE / tempo.time_unit;
    own.body.intent.beat =
        walk.seconds.is_none().then_some(if steps_a_key < 4.5 { (steps_a_key.round() as u32).max(1) } else { 1 });
    let mut seconds = walk.seconds.unwrap_or(0.0);
    if walk.seconds.is_none() {
        (0..(SETTLING[1] / Ragdoll::STEP) as usize).for_each(|_| walkers.step());
        seconds = walker(&walkers.ragdoll, 0).body.stepper.cycle;
        ensure!(walkers.state(0) != State::Standing && seconds < MAX_CYCLE, "it takes no steps at that speed");
        // A loop starts as the left hind foot lands.
        let left = (1.0 - walker(&walkers.ragdoll, 0).body.stepper.phase) * seconds;
        (0..(left / Ragdoll::STEP).round() as usize).for_each(|_| walkers.step());
    }
    // The model space in which the figure is where it stood at first.
    let space = |walkers: &Walkers| {
        let now = walker(&walkers.ragdoll, 0).placement();
        let rotation = if turn == 0.0 { Quat::IDENTITY } else { now.rotation * origin.rotation.conjugate() };
        Placement { position: now.position - rotation * origin.position, rotation }
    };
    let (mut recording, count) = (Recording::default(), (seconds / Ragdoll::STEP - 1e-3).ceil() as usize);
    recording.space = space(&walkers);
    recording.keep(&walkers.ragdoll.world, figure)?;
    for step in 0..count {
        progress.report("Walking", step as f32 / count as f32)?;
        walkers.step();
        recording.space = if walk.is_in_place { space(&walkers) } else { recording.space };
        recording.keep(&walkers.ragdoll.world, figure)?;
        ensure!(walkers.state(0) != State::Limp, "it fell over after {:.1} s; try a lower speed", recording.seconds());
    }
    let mut poses = recording.steps;
    // Only a clip that goes where the figure went meets the ground that it met.
    let is_in_world = walk.seconds.is_some() && !walk.is_in_place;
    let mut level = RagdollWorld::new();
    level.add_collider(Solid::floor(walkers.ragdoll.asset.rig.home.y + origin.position.y));
    let ground = if is_in_world { &walkers.ragdoll.world } else { &level };
    touch_up(&walkers.ragdoll.asset, ground.surroundings(), &mut poses, None);
    if walk.seconds.is_some() {
        return Ok(poses);
    }
    if turn == 0.0 || walk.is_in_place {
        close_round(&mut poses, skeleton.joints());
    }
    if walk.is_in_place {
        poses[count] = poses[0].clone();
    }
    Ok(poses)
}
