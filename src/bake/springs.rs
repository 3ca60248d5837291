//! Baking springy chains into a clip.

use glam::Vec3;

use super::keys::{close_round, keys_of_round};
use crate::clip::{Clip, Property};
use crate::error::{Result, ensure};
use crate::keys::ensure_room_for;
use crate::ragdoll::RagdollWorld;
use crate::secondary::Springs;
use crate::skeleton::{Pose, Skeleton};

/// Seconds that the chains swing before the recording starts.
const WARM_UP: f32 = 5.0;

/// Lets `springs`, which are at rest in the first of `steps`, swing through all of them. A loop has its `travel`.
fn swing(mut springs: Springs, steps: &mut [Pose], travel: Option<Vec3>) {
    let (count, warm_up) = (steps.len() - 1, (WARM_UP / RagdollWorld::STEP) as usize);
    let (lead, mut pose) = (if travel.is_some() { warm_up.next_multiple_of(count) } else { warm_up }, steps[0].clone());
    for step in 0..lead {
        pose.clone_from(&steps[travel.map_or(0, |_| step % count + 1)]);
        springs.step(&mut pose);
        travel.filter(|_| (step + 1) % count == 0).into_iter().for_each(|travel| springs.carry(-travel));
    }
    springs.joints().for_each(|joint| steps[0][joint].rotation = pose[joint].rotation);
    steps[1..].iter_mut().for_each(|pose| springs.step(pose));
    close_round(steps, springs.joints().filter(|_| travel.is_some()));
}

/// A copy of `clip` in which `springs`, which are at rest in its first pose, swing.
pub(crate) fn bake_springs(skeleton: &Skeleton, clip: &Clip, springs: Springs, fps: f32) -> Result<Clip> {
    crate::keys::ensure_frame_rate(fps)?;
    let (seconds, travel) = (clip.seconds(), clip.loop_travel(skeleton));
    ensure!(seconds > 0.0, "\"{}\" is one pose, so nothing would swing", clip.name);
    ensure_room_for(skeleton, seconds * fps.max(RagdollWorld::STEP.recip()))?;
    let joints: Vec<_> = springs.joints().collect();
    ensure!(!joints.is_empty(), "no chain is springy");

    // A whole number of steps, so that each round of a loop is the same.
    let steps = (seconds / RagdollWorld::STEP).round().max(1.0) as usize;
    let mut poses: Vec<_> =
        (0..=steps).map(|step| clip.pose_at(skeleton, seconds * step as f32 / steps as f32)).collect();
    swing(springs, &mut poses, travel);
    let (keys, fps) = keys_of_round(&poses, seconds, fps)?;
    let swung = Clip::from_poses("", skeleton, &keys, fps, []);
    let is_swung = |track: &&crate::clip::Track| {
        track.property == Property::Rotation && joints.binary_search(&track.joint).is_ok()
    };
    let tracks = clip.tracks.iter().filter(|track| !is_swung(track)).chain(swung.tracks.iter().filter(is_swung));
    let name = format!("{} springy", clip.name);
    Ok(Clip { name, tracks: tracks.cloned().collect(), has_springs: true, ..clip.clone() })
}
