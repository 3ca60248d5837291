//! Sparse keys that lie over a clip's own.

use glam::{Quat, Vec3};

use super::{Channel, Clip, Interpolation, Property, Track};
use crate::error::{Result, ensure, ensure_within};
use crate::math::Transform;
use crate::math::geometry::ramp;
use crate::skeleton::{JointId, Pose, Skeleton};

/// Seconds over which a new layer fades in before its first key, and out after its last.
const USUAL_FALLOFF: f32 = 0.4;

/// How a layer mixes with what is below it.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Mix {
    /// Whether its keys are offsets from that, and do not replace it.
    pub is_additive: bool,
    pub weight: f32,
    /// Seconds over which it fades on either side of each joint's keys. With none it lasts for the whole clip.
    pub falloff: Option<f32>,
    /// It moves only these joints and those below them. With none it moves all.
    pub mask: Vec<JointId>,
}

impl Default for Mix {
    fn default() -> Self {
        Self { is_additive: true, weight: 1.0, falloff: Some(USUAL_FALLOFF), mask: Vec::new() }
    }
}

impl Mix {
    pub fn validate(&self, skeleton: &Skeleton) -> Result<()> {
        ensure!(
            self.mask.iter().all(|joint| joint.index() < skeleton.len()),
            "the mask's joint is not in the skeleton"
        );
        self.falloff.map_or(Ok(()), |falloff| ensure_within("the falloff in seconds", falloff, 0.01, 60.0))?;
        ensure_within("a layer's weight", self.weight, 0.0, 1.0)
    }

    pub fn covers(&self, skeleton: &Skeleton, joint: JointId) -> bool {
        self.mask.is_empty() || skeleton.ancestry(joint).any(|above| self.mask.contains(&above))
    }
}

#[derive(Debug, Clone, PartialEq, Default, serde::Serialize, serde::Deserialize)]
pub struct Layer {
    /// Its name, and its rotations and translations. It has no layers of its own.
    pub keys: Clip,
    pub mix: Mix,
}

/// Of a layer, which keys nothing else.
pub fn part_of(local: &Transform, property: Property) -> &[f32] {
    if property == Property::Rotation { local.rotation.as_ref() } else { local.translation.as_ref() }
}

impl Layer {
    pub fn new(name: &str) -> Self {
        Self { keys: Clip::new(name), mix: Mix::default() }
    }

    pub fn can_key(property: Property) -> bool {
        matches!(property, Property::Rotation | Property::Translation)
    }

    /// How much of `track` shows at this time.
    fn share(&self, track: &Track, seconds: f32) -> f32 {
        let outside = (track.times[0] - seconds).max(seconds - track.times[track.times.len() - 1]);
        self.mix.weight * self.mix.falloff.map_or(1.0, |falloff| 1.0 - ramp(outside, 0.0, falloff))
    }

    pub fn mix_in(&self, track: &Track, seconds: f32, share: f32, local: &mut Transform) {
        let mut parts = [0.0; 4];
        track.sample(seconds, &mut parts[..track.width()]);
        match (track.property, self.mix.is_additive) {
            (Property::Rotation, true) => {
                local.rotation = (local.rotation * Quat::IDENTITY.slerp(super::unit(&parts), share)).normalize()
            }
            (Property::Rotation, false) => {
                local.rotation = local.rotation.slerp(super::unit(&parts), share).normalize()
            }
            (_, true) => local.translation += Vec3::from_slice(&parts) * share,
            (_, false) => local.translation = local.translation.lerp(Vec3::from_slice(&parts), share),
        }
    }

    pub fn apply(&self, skeleton: &Skeleton, seconds: f32, pose: &mut Pose) {
        for track in self.keys.tracks.iter().filter(|track| self.mix.covers(skeleton, track.joint)) {
            let share = self.share(track, seconds);
            if share > 0.0 {
                self.mix_in(track, seconds, share, &mut pose[track.joint]);
            }
        }
    }
}

impl Clip {
    /// Whether it has layers or pins over its own [`tracks`](Self::tracks).
    pub fn is_layered(&self) -> bool {
        !(self.layers.is_empty() && self.pins.is_empty())
    }

    /// What its layers and pins move, in order.
    #[doc(hidden)]
    pub fn layered_channels(&self) -> Vec<Channel> {
        let keyed = self.layers.iter().flat_map(|layer| &layer.keys.tracks).map(|track| (track.joint, track.property));
        let mut channels: Vec<_> = keyed.chain(self.pins.iter().flat_map(super::Pin::channels)).collect();
        channels.sort_unstable();
        channels.dedup();
        channels
    }

    /// The same motion in plain [`tracks`](Self::tracks), with no layers or pins, as an engine gets it.
    #[must_use]
    pub fn flattened(&self, skeleton: &Skeleton) -> Self {
        /// Keys a second on what they move.
        const FPS: f32 = 60.0;
        let (channels, mut flat) =
            (self.layered_channels(), Self { layers: Vec::new(), pins: Vec::new(), ..self.clone() });
        let is_moved = |track: &Track| channels.binary_search(&(track.joint, track.property)).is_ok();
        if channels.is_empty() {
            return flat;
        }
        let (times, mut pose) = (self.sample_times(FPS, is_moved), skeleton.rest().clone());
        let mut values = vec![Vec::new(); channels.len()];
        for &time in &times {
            pose.clone_from(skeleton.rest());
            self.sample(skeleton, time, &mut pose);
            values
                .iter_mut()
                .zip(&channels)
                .for_each(|(own, &(joint, property))| own.extend(part_of(&pose[joint], property)));
        }
        flat.tracks.retain(|track| !is_moved(track));
        for (channel, mut values) in channels.iter().copied().zip(values) {
            if channel.1 == Property::Rotation {
                super::keep_rotations_on_one_side(&mut values);
            }
            flat.tracks.push(Track::unchecked(channel, Interpolation::Linear, times.clone(), values));
        }
        flat
    }
}
