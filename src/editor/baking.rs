//! From simulation to keys: baking, splicing, predicted frames and recording.

use glam::{Quat, Vec3};

use super::clips;
use super::clock::{Clock, FRAME};
use super::simulation::Simulation;
use super::state::State;
use super::text::Touch;
use crate::bake::{Handover, poses_of_steps};
use crate::error::{Error, Result, ensure, ensure_within};
use crate::keys::Keying;
use crate::keys::LATEST_TIME;
use crate::keys::ensure_room_for;
use crate::math::geometry::smoothstep;
use crate::ragdoll::RagdollWorld;
use crate::skeleton::Pose;

/// Seconds that a figure takes to get from where it lies back into its clip.
const RECOVERY: f32 = 0.6;

fn recorded_steps(simulation: &Simulation) -> Result<&[Pose]> {
    ensure!(simulation.recording.steps.len() > 1, "there is nothing to bake yet: press R to let the model fall");
    Ok(&simulation.recording.steps)
}

/// Adds a clip made from `steps`, and shows it at `time`, which is where the body lies.
fn add_baked(
    state: &mut State,
    name: &str,
    (steps, fps): (&[Pose], f32),
    error: Option<f32>,
    time: f32,
) -> Result<String> {
    let mut clip = state.document.record(name, steps, fps)?;
    error.map_or(Ok(()), |error| state.document.reduce_keys(&mut clip, error))?;
    let (seconds, keys) = (clip.seconds(), crate::error::counted(clip.key_count(), "key"));
    state.add_clip(clip)?;
    state.clock = Clock { time: time.min(seconds), is_playing: false, ..state.clock };
    Ok(format!("Baked \"{}\": {seconds:.2} s, {keys}", state.clip().map_or("", |clip| &clip.name)))
}

pub(super) fn bake(state: &mut State, simulation: &mut Simulation, fps: f32, error: Option<f32>) -> Result<String> {
    let name =
        if simulation.session.as_ref().is_some_and(|session| session.walking.is_some()) { "walk" } else { "fall" };
    add_baked(state, name, (recorded_steps(simulation)?, fps), error, f32::INFINITY)
        .inspect(|_| *simulation = Simulation::default())
}

pub(super) fn splice(
    state: &mut State,
    simulation: &mut Simulation,
    fps: f32,
    resume: Option<f32>,
    error: Option<f32>,
) -> Result<String> {
    let (fall, document, skeleton) = (recorded_steps(simulation)?, &state.document, &state.document.skeleton);
    let (clip, start) = simulation.origin.clone().ok_or_else(|| Error::new("the fall did not start from a clip"))?;
    ensure_room_for(skeleton, (start + clip.seconds()) / RagdollWorld::STEP)?;
    let steps = |seconds: f32| 1..=(seconds / RagdollWorld::STEP).round() as usize;
    let leading_up = steps(start).rev().map(|back| clip.pose_at(skeleton, start - back as f32 * RagdollWorld::STEP));
    let mut poses: Vec<_> = leading_up.chain(fall.iter().cloned()).collect();
    let (landed, lying) = ((poses.len() - 1) as f32 * RagdollWorld::STEP, &fall[fall.len() - 1]);
    if let Some(resume) = resume {
        ensure_within("the time to go on from", resume, 0.0, clip.seconds())?;
        // It goes on from where it lies, and not from where the clip would have been.
        let middle = |pose: &Pose| document.bounds(pose).centre();
        let shift = (middle(lying) - middle(&clip.pose_at(skeleton, resume))).with_y(0.0);
        let onward = |seconds: f32| {
            let mut pose = clip.pose_at(skeleton, resume + seconds);
            skeleton.place(&mut pose, Vec3::ZERO, Quat::IDENTITY, shift);
            pose
        };
        for step in steps(RECOVERY) {
            let mut pose = lying.clone();
            pose.blend(&onward(0.0), smoothstep(step as f32 * RagdollWorld::STEP / RECOVERY));
            let depth =
                document.physics.world.floor.unwrap_or(state.dimensions().origin().y) - document.bounds(&pose).min.y;
            skeleton.place(&mut pose, Vec3::ZERO, Quat::IDENTITY, Vec3::Y * depth.max(0.0));
            poses.push(pose);
        }
        poses.extend(steps(clip.seconds() - resume).map(|step| onward(step as f32 * RagdollWorld::STEP)));
    }
    add_baked(state, &format!("{} fall", clip.name), (&poses, fps), error, landed)
        .inspect(|_| *simulation = Simulation::default())
}

pub(super) fn bake_springs(state: &mut State, fps: f32) -> Result<Option<String>> {
    state.add_clip(state.document.bake_springs(state.chosen_clip()?, fps)?)?;
    Ok(state.clip().map(|clip| format!("Baked the springs into \"{}\"", clip.name)))
}

/// Starts physics at the end of the chosen clip, with the motion of its last two keys.
fn run_on(state: &mut State, simulation: &mut Simulation) -> Result<()> {
    *simulation = Simulation::default();
    if state.has_unkeyed_edits() || state.clip().is_none() {
        clips::key(state, state.keyed_pose(), None)?;
    }
    let (clip, skeleton) = (&state.document.clips[state.chosen_clip()?], &state.document.skeleton);
    let end = clip.seconds();
    let (pose, [before, _]) = (clip.pose_at(skeleton, end), clip.keys_around(end));
    let previous = before.map(|before| {
        let mut earlier = pose.clone();
        earlier.blend(&clip.pose_at(skeleton, before), RagdollWorld::STEP / (end - before));
        (earlier, RagdollWorld::STEP)
    });
    // Two keys give the velocity halfway between them. Without what gravity has added since,
    // a run of predicted frames would fall at half the rate.
    let velocity = Vec3::NEG_Y
        * state.document.physics.world.gravity
        * before.map_or(0.0, |before| (end - before).min(FRAME) / 2.0);
    // With no motion of its own it would topple like a plank on locked joints.
    let seed = previous.as_ref().is_none_or(|earlier| earlier.0 == pose).then_some(0);
    let model = skeleton.model_pose(&pose);
    state.clock = Clock { time: end, is_playing: false, ..state.clock };
    let session = simulation.launch(state, Handover { previous, velocity, seed, ..Handover::still(pose) })?;
    state.pins.keys().try_for_each(|&joint| {
        session
            .handle(|hand, figures| hand.nail(figures, Touch { figure: 0, joint, place: model.position(joint) }, None))
    })
}

/// Keys what was simulated since [`run_on`], and ends the simulation.
fn key_on(state: &mut State, simulation: &mut Simulation) -> Result<()> {
    state.chosen_clip()?;
    let poses = poses_of_steps(&std::mem::take(simulation).recording.steps, FRAME.recip().round())?;
    state.clock.time = state.edit_merged(|clip, skeleton| {
        let end = clip.seconds();
        ensure!(end + poses.len() as f32 * FRAME < LATEST_TIME, LimitExceeded: "a clip can last {LATEST_TIME} s at most");
        for (frame, pose) in poses.iter().enumerate().skip(1) {
            clip.key_pose(skeleton, end + frame as f32 * FRAME, pose);
        }
        (clip.stride, clip.loops) = (None, clip.loops.and(Some(false)));
Ok(clip.seconds())
    })?;
    Ok(())
}

pub(super) fn add_frame(state: &mut State, simulation: &mut Simulation) -> Result<()> {
    run_on(state, simulation)?;
    (0..(FRAME / RagdollWorld::STEP).round() as u32).try_for_each(|_| simulation.step(state))?;
    key_on(state, simulation)
}

pub(super) fn record(state: &mut State, simulation: &mut Simulation, is_on: bool) -> Result<()> {
    match (is_on, simulation.is_keying) {
        (true, false) => run_on(state, simulation).map(|()| simulation.is_keying = true),
        (false, true) => key_on(state, simulation),
        _ => Ok(()),
    }
}
