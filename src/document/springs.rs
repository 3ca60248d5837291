//! Baking springy chains into a clip.

use std::sync::Arc;

use glam::Vec3;

use super::Document;
use super::fall::{close_round, keys_of_round};
use crate::clip::{Clip, Property};
use crate::error::{Error, Result, ensure};
use crate::ragdoll::{Ragdoll, Springs, ensure_within};
use crate::skeleton::Pose;

/// Seconds that the chains swing before the recording starts.
const WARM_UP: f32 = 5.0;
/// A clip is a loop if it ends this near its start, as a share of the model's size.
const LOOP_GAP: f32 = 0.02;

impl Document {
    /// How far a clip travels in one round, if it is a loop.
    fn loop_travel(&self, clip: &Clip) -> Option<Vec3> {
        let [first, last] =
            [0.0, clip.seconds()].map(|time| self.skeleton.model_pose(&clip.pose_at(&self.skeleton, time)));
        let moves: Vec<_> = self.skeleton.joints().map(|joint| last.position(joint) - first.position(joint)).collect();
        // A root or a helper may stay behind, so most joints speak for all.
        let (near, travel) = (LOOP_GAP * self.skeleton.bounds().size(), *moves.get(moves.len() / 2)?);
        let agreeing = moves.iter().filter(|moved| moved.distance(travel) < near).count();
        (10 * agreeing >= 9 * moves.len()).then_some(if travel.length() < near { Vec3::ZERO } else { travel })
    }

    /// A copy of a clip in which the [springy chains](crate::ragdoll::Physics::springs) swing, with
    /// about `fps` keys a second on them. Other joints keep their keys, and a loop stays seamless.
    pub fn bake_springs(&self, clip: usize, fps: f32) -> Result<Clip> {
        ensure_within("the frame rate", fps, 1.0, 1000.0)?;
        let (skeleton, clip) =
            (&self.skeleton, self.clips.get(clip).ok_or_else(|| Error::new("there is no such clip"))?);
        let (seconds, travel) = (clip.seconds(), self.loop_travel(clip));
        ensure!(seconds > 0.0, "\"{}\" is one pose, so nothing would swing", clip.name);
        self.ensure_room_for(f64::from(seconds * fps.max(60.0)))?;
        let start = clip.pose_at(skeleton, 0.0);
        let anatomy = self.anatomy()?;
        let mut springs = Springs::new(self.limited(&anatomy), Arc::new(anatomy), &self.physics, &start);
        let joints: Vec<_> = springs.joints().collect();
        ensure!(!joints.is_empty(), "no chain is springy");

        // A whole number of steps, so that each round of a loop is the same.
        let steps = (seconds / Ragdoll::STEP).round().max(1.0) as usize;
        let (mut poses, warm_up) = (Vec::<Pose>::new(), (WARM_UP / Ragdoll::STEP) as usize);
        let lead = if travel.is_some() { warm_up.next_multiple_of(steps) } else { warm_up };
        for step in 1..=lead + steps {
            let within = if travel.is_some() { (step - 1) % steps + 1 } else { step.saturating_sub(lead) };
            if within == 1 && step > 1 && travel.is_some_and(|travel| travel != Vec3::ZERO) {
                springs.carry(-travel.unwrap_or_default());
            }
            let mut pose = clip.pose_at(skeleton, seconds * within as f32 / steps as f32);
            springs.step(&mut pose);
            poses.extend((step >= lead).then_some(pose));
        }
        close_round(&mut poses, joints.iter().copied().filter(|_| travel.is_some()));
        let (keys, fps) = keys_of_round(&poses, seconds, fps)?;
        let swung = Clip::from_poses("", skeleton, &keys, fps, []);
        let is_swung = |track: &&crate::clip::Track| {
            track.property == Property::Rotation && joints.binary_search(&track.joint).is_ok()
        };
        let tracks = clip.tracks.iter().filter(|track| !is_swung(track)).chain(swung.tracks.iter().filter(is_swung));
        let name = format!("{} springy", clip.name);
        Ok(Clip { name, tracks: tracks.cloned().collect(), has_springs: true, ..(**clip).clone() })
    }
}
