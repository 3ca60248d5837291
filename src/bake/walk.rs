//! Making a figure walk, and baking that.

use std::sync::Arc;

use glam::Vec3;

use super::keys::Keys;
use super::recording::{MAX_SECONDS, Recording, Space};
use crate::control::{Gait, Repertoire, State, Walker, top_speed};
use crate::error::{Result, ensure, ensure_within, named_choices};
use crate::keys::ensure_room_for;
use crate::progress::Progress;
use crate::ragdoll::{FigureId, Placement, RagdollAsset, RagdollWorld, Spawn};

/// A figure goes for so many of a person's seconds before its loop is recorded.
const SETTLING_S: f32 = 4.0;
const MAX_CYCLE_S: f32 = 30.0;
/// On the spot it turns this many radians in each of its time units.
const TURN_RATE: f32 = 0.42;
/// A cycle is rounded to whole keys only while those are fewer than so many steps apart.
const MAX_BEAT: f32 = 4.5;

named_choices! {
    /// Which way a figure goes, while it faces forward.
    Direction, "direction" {
        /// Straight ahead.
        Forward = "forward",
        /// It backs away.
        Backward = "backward",
        /// It strafes to its own left.
        Left = "left",
        /// It strafes to its own right.
        Right = "right",
        /// It turns on the spot, whatever the speed.
        TurnLeft = "turn-left",
        /// The same, the other way.
        TurnRight = "turn-right",
    }
}

impl Direction {
    /// In figure space. It is zero for a turn.
    pub(crate) fn vector(self) -> Vec3 {
        [Vec3::Z, Vec3::NEG_Z, Vec3::X, Vec3::NEG_X, Vec3::ZERO, Vec3::ZERO][self as usize]
    }

    /// 1 to the left, and −1 to the right.
    fn turn(self) -> f32 {
        f32::from(self == Self::TurnLeft) - f32::from(self == Self::TurnRight)
    }
}

/// A walk or a run to bake.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Walk {
    /// In m/s. It runs if that is fast.
    pub speed: f32,
    /// The clip's length, from a standing start. None gives one seamless cycle, on level ground.
    pub seconds: Option<f32>,
    /// Whether it stays on the spot, as on a treadmill.
    pub is_in_place: bool,
    /// Keys a second.
    pub fps: f32,
    pub gait: Gait,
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

/// A walker that stands where the model does, on the ground of `world`.
pub(crate) fn stand_at_home(moves: &Arc<Repertoire>, world: &RagdollWorld) -> Result<Walker> {
    let forward = moves.rig.home_placement().rotation * Vec3::Z;
    // The floor may be set anywhere, so it is looked for from far above.
    let from = moves.rig.home + Vec3::Y * moves.rig.hip_height;
    let floors =
        [Vec3::NEG_Y, Vec3::Y].map(|way| world.surroundings().cast_ray(from, way * crate::math::MAX_COORDINATE));
    Walker::with_moves(
        moves,
        world.surroundings(),
        floors[0].or(floors[1]).map_or(moves.rig.home, |hit| hit.position),
        forward,
    )
}

/// Adds a figure in the pose that `walker` has, and gives it to that.
pub(super) fn spawn_walker(world: &mut RagdollWorld, asset: &Arc<RagdollAsset>, walker: Walker) -> Result<FigureId> {
    let figure = world.spawn(asset, &Spawn::new(&walker.pose()).at(walker.placement()))?;
    world.set_controller(figure, walker).map(|()| figure)
}

/// The model space in which a figure that stood at `home`, and now is at `now`, starts where it stood.
pub(super) fn space(home: Placement, now: Placement, is_in_place: bool) -> Space {
    if is_in_place { Space::Following(home.inverse()) } else { Space::Fixed(now * home.inverse()) }
}

/// Records one cycle of a `walker` that has been steered, from the landing of its left hind foot.
pub(super) fn bake_cycle(
    mut world: RagdollWorld,
    asset: &Arc<RagdollAsset>,
    mut walker: Walker,
    is_in_place: bool,
    fps: f32,
) -> Result<Keys> {
    let (home, steps_a_key) = (walker.placement(), (RagdollWorld::STEP * fps).recip());
    walker.animator.intent.beat = Some(if steps_a_key < MAX_BEAT { (steps_a_key.round() as u32).max(1) } else { 1 });
    let settling = (SETTLING_S / walker.animator.rig().quickness().min(1.0) / RagdollWorld::STEP) as usize;
    (0..settling).for_each(|_| walker.rehearse(world.surroundings()));
    let seconds = walker.animator.stepper.cycle;
    ensure!(walker.state() != State::Standing && seconds < MAX_CYCLE_S, "it takes no steps at that speed");
    let left = (1.0 - walker.animator.stepper.phase) * seconds / RagdollWorld::STEP;
    (0..left.ceil() as usize).for_each(|_| walker.rehearse(world.surroundings()));
    let (speed, space) = (walker.animator.stepper.velocity.length(), space(home, walker.placement(), is_in_place));
    let figure = spawn_walker(&mut world, asset, walker)?;
    let mut recording =
        Recording::run((&mut world, figure), space, seconds, ("", &Progress::default()), |_| Ok(false))?;
    // The landing that ends the cycle is the one that starts it.
    let end = recording.seconds() - RagdollWorld::STEP / 2.0;
    recording.events.iter_mut().filter(|event| event.time > end).for_each(|event| event.time = 0.0);
    recording.events.sort_by(|a, b| a.time.total_cmp(&b.time));
    let ground_speed = (speed > 0.0).then_some(speed * asset.units_per_metre());
    Ok(Keys { loops: true, ground_speed, ..Keys::of(recording, fps)? })
}

pub(crate) fn bake_walk(
    mut world: RagdollWorld,
    asset: &Arc<RagdollAsset>,
    moves: &Arc<Repertoire>,
    walk: &Walk,
    progress: &Progress,
) -> Result<Keys> {
    ensure_within("the speed in m/s", walk.speed, 0.0, 100.0).and(crate::keys::ensure_frame_rate(walk.fps))?;
    walk.seconds.map_or(Ok(()), |seconds| ensure_within("the length in seconds", seconds, 0.01, MAX_SECONDS))?;
    ensure!(walk.speed > 0.0 || walk.seconds.is_some() || walk.direction.turn() != 0.0, "a loop needs a speed above 0");
    let most = top_speed(&moves.rig) * if walk.direction == Direction::Forward { 1.0 } else { 0.5 };
    ensure!(walk.speed <= most, "its legs go no faster than {most:.1} m/s");
    ensure_room_for(asset.skeleton(), walk.seconds.unwrap_or(1.0) * walk.fps)?;

    let mut walker = stand_at_home(moves, &world)?;
    let facing = walker.animator.stepper.facing();
    walker.set_gait(walk.gait)?;
    walker.steer(facing * walk.direction.vector() * walk.speed);
    walker.face(Some(facing * Vec3::Z));
    walker.animator.intent.spin = walk.direction.turn() * TURN_RATE / moves.rig.time_unit;
    let Some(seconds) = walk.seconds else { return bake_cycle(world, asset, walker, walk.is_in_place, walk.fps) };
    let space = space(walker.placement(), walker.placement(), walk.is_in_place);
    let figure = spawn_walker(&mut world, asset, walker)?;
    let recording = Recording::run((&mut world, figure), space, seconds, ("Walking", progress), |world| {
        let has_fallen = world.controller::<Walker>(figure).is_some_and(|walker| walker.state() == State::Limp);
        ensure!(!has_fallen, "it fell over; try a lower speed");
        Ok(false)
    })?;
    Keys::of(recording, walk.fps)
}
