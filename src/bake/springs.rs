//! Baking springy chains into a clip.

use glam::Vec3;

use super::keys::{close_round, ensure_room_for, keys_of_round};
use crate::clip::{Clip, Property};
use crate::error::{Result, ensure, ensure_within};
use crate::ragdoll::Ragdoll;
use crate::secondary::Springs;
use crate::skeleton::{Pose, Skeleton};

/// Seconds that the chains swing before the recording starts.
const WARM_UP: f32 = 5.0;

/// A copy of `clip` in which `springs`, which are at rest in its first pose, swing.
pub(crate) fn bake_springs(skeleton: &Skeleton, clip: &Clip, mut springs: Springs, fps: f32) -> Result<Clip> {
    ensure_within("the frame rate", fps, 1.0, 1000.0)?;
    let (seconds, travel) = (clip.seconds(), clip.loop_travel(skeleton));
    ensure!(seconds > 0.0, "\"{}\" is one pose, so nothing would swing", clip.name);
    ensure_room_for(skeleton, seconds * fps.max(Ragdoll::STEP.recip()))?;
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
    Ok(Clip { name, tracks: tracks.cloned().collect(), has_springs: true, ..clip.clone() })
}
