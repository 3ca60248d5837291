//! From simulation to keys: baking, splicing, predicted frames and recording.

use glam::{Quat, Vec3};

use super::{Clock, Editor};
use crate::clip::{Clip, LATEST_TIME};
use crate::document::poses_of_steps;
use crate::error::{Error, Result, ensure};
use crate::math::geometry::smoothstep;
use crate::ragdoll::{Launch, Ragdoll, ensure_within};
use crate::skeleton::Pose;

/// Keys made by hand are this many seconds apart.
pub(crate) const FRAME: f32 = 1.0 / 30.0;
/// Seconds that a figure takes to get from where it lies back into its clip.
const RECOVERY: f32 = 0.6;

impl Editor {
    fn recorded_steps(&self, fps: f32) -> Result<&[Pose]> {
        ensure_within("the frame rate", fps, 1.0, 1000.0)?;
        ensure!(self.physical.recording.len() > 1, "there is nothing to bake yet: press R to let the model fall");
        Ok(&self.physical.recording)
    }

    /// Adds a clip made from the simulation, and shows it at `time`, which is where the body lies.
    fn take_over(&mut self, name: &str, (steps, fps): (&[Pose], f32), error: Option<f32>, time: f32) -> Result<String> {
        let document = &self.state.document;
        let mut clip = document.clip_of_steps(name, steps, fps)?;
        error.map_or(Ok(()), |error| document.reduce_keys(&mut clip, error))?;
        let (seconds, keys) = (clip.seconds(), clip.key_count());
        self.add_clip(clip)?;
        self.physical = Default::default();
        self.state.clock = Clock { time: time.min(seconds), is_playing: false, ..self.state.clock };
        Ok(format!("Baked \"{}\": {seconds:.2} s, {keys} keys", self.clip().map_or("", |clip| &clip.name)))
    }

    pub(super) fn bake(&mut self, fps: f32, error: Option<f32>) -> Result<String> {
        let steps = self.recorded_steps(fps)?.to_vec();
        self.take_over(if self.party().is_some() { "walk" } else { "fall" }, (&steps, fps), error, f32::INFINITY)
    }

    /// The clip and the time that the last simulation started from.
    pub fn fall_origin(&self) -> Option<(&Clip, f32)> {
        self.physical.origin.as_ref().map(|(clip, time)| (&**clip, *time))
    }

    pub(super) fn splice(&mut self, fps: f32, error: Option<f32>, resume: Option<f32>) -> Result<String> {
        let (fall, skeleton) = (self.recorded_steps(fps)?, &self.state.document.skeleton);
        let (clip, start) = self.fall_origin().ok_or_else(|| Error::new("the fall did not start from a clip"))?;
        self.state.document.ensure_room_for(f64::from((start + clip.seconds()) / Ragdoll::STEP))?;
        let steps = |seconds: f32| 1..=(seconds / Ragdoll::STEP).round() as usize;
        let leading_up = steps(start).rev().map(|back| clip.pose_at(skeleton, start - back as f32 * Ragdoll::STEP));
        let mut poses: Vec<_> = leading_up.collect();
        poses.extend_from_slice(fall);
        let (landed, lying) = ((poses.len() - 1) as f32 * Ragdoll::STEP, &fall[fall.len() - 1]);
        if let Some(resume) = resume {
            ensure_within("the time to go on from", resume, 0.0, clip.seconds())?;
            // It goes on from where it lies, and not from where the clip would have been.
            let middle = |pose: &Pose| self.state.document.bounds(pose).centre();
            let shift = (middle(lying) - middle(&clip.pose_at(skeleton, resume))).with_y(0.0);
            let onward = |seconds: f32| {
                let mut pose = clip.pose_at(skeleton, resume + seconds);
                skeleton.place(&mut pose, Vec3::ZERO, Quat::IDENTITY, shift);
                pose
            };
            for step in steps(RECOVERY) {
                let mut pose = lying.clone();
                pose.blend(&onward(0.0), smoothstep(step as f32 * Ragdoll::STEP / RECOVERY));
                self.state.keep_above_floor(&mut pose);
                poses.push(pose);
            }
            poses.extend(steps(clip.seconds() - resume).map(|step| onward(step as f32 * Ragdoll::STEP)));
        }
        self.take_over(&format!("{} fall", clip.name), (&poses, fps), error, landed)
    }

    /// Starts physics at the end of the chosen clip, with the motion of its last two keys.
    fn run_on(&mut self) -> Result<()> {
        self.physical = Default::default();
        if self.has_unkeyed_edits() || self.clip().is_none() {
            self.key(None)?;
        }
        let (clip, skeleton) = (self.state.document.clips[self.chosen_clip()?].clone(), &self.state.document.skeleton);
        let end = clip.seconds();
        let (pose, [before, _]) = (clip.pose_at(skeleton, end), clip.keys_around(end));
        let motion = before.map(|before| {
            let mut earlier = pose.clone();
            earlier.blend(&clip.pose_at(skeleton, before), Ragdoll::STEP / (end - before));
            [earlier, pose.clone()]
        });
        // Two keys give the velocity halfway between them. Without what gravity has added since,
        // a run of predicted frames would fall at half the rate.
        let push = Vec3::NEG_Y
            * self.state.document.physics.gravity
            * before.map_or(0.0, |before| (end - before).min(FRAME) / 2.0);
        let model = skeleton.model_pose(&pose);
        let mut session = self.launch(Launch { pose, motion, push, spin: Vec3::ZERO, seed: None })?;
        self.state.pins.keys().try_for_each(|&joint| session.pin(0, joint, model.position(joint)))?;
        self.state.clock = Clock { time: end, is_playing: false, ..self.state.clock };
        self.physical.session = Some(session);
        Ok(())
    }

    /// Keys what was simulated since [`run_on`](Self::run_on), and ends the simulation.
    fn key_on(&mut self) -> Result<()> {
        let (at, steps) = (self.chosen_clip()?, std::mem::take(&mut self.physical).recording);
        let (poses, document) = (poses_of_steps(&steps, FRAME.recip().round())?, self.edit());
        let end = document.clips[at].seconds();
        ensure!(end + poses.len() as f32 * FRAME < LATEST_TIME, "a clip can last {LATEST_TIME} s at most");
        self.state.clock.time = document.clips.edit(at, |clip| {
            for (frame, pose) in poses.iter().enumerate().skip(1) {
                clip.key_pose(&document.skeleton, end + frame as f32 * FRAME, pose);
            }
            clip.seconds()
        });
        Ok(())
    }

    pub(super) fn add_frame(&mut self) -> Result<()> {
        self.run_on()?;
        self.wait((FRAME / Ragdoll::STEP).round() as u32);
        self.key_on()
    }

    pub fn is_recording(&self) -> bool {
        self.physical.is_keying
    }

    pub(super) fn record(&mut self, is_on: bool) -> Result<()> {
        match (is_on, self.is_recording()) {
            (true, false) => self.run_on().map(|()| self.physical.is_keying = true),
            (false, true) => self.key_on(),
            _ => Ok(()),
        }
    }
}
