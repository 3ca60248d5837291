//! Carrying a clip, with its layers and pins, through a change of the skeleton.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};

use crate::clip::{Clip, Pin, Pivot, Property, Track};
use crate::error::Result;
use crate::math::{Transform, rotation_of, safe_inverse};
use crate::skeleton::{JointId, Skeleton};

pub(super) struct Change<'a> {
    pub old: &'a Skeleton,
    pub new: &'a Skeleton,
    /// For each old node: its new id, unless it is gone.
    pub ids: &'a [Option<JointId>],
    /// For each old node whose local transform changes: the way from its old parent's space to its new one's.
    pub spaces: &'a [Option<Affine3A>],
}

impl Change<'_> {
    /// A clip is flattened only if a limb that it pins is taken apart, or a joint that masks one of its layers is gone.
    pub fn carry(&self, clip: &mut Clip) -> Result<()> {
        let pins: Option<Vec<_>> = clip.pins.iter().map(|pin| self.pin(pin)).collect();
        let has_masks =
            clip.layers.iter().flat_map(|layer| &layer.mix.mask).all(|joint| self.ids[joint.index()].is_some());
        match pins.filter(|_| has_masks) {
            Some(pins) => clip.pins = pins,
            None => *clip = clip.flattened(self.old),
        }
        // An event of a joint that is gone passes to the nearest joint above it.
        clip.events.retain_mut(|event| {
            let mut above = std::iter::successors(Some(event.joint), |&joint| self.old[joint].parent);
            above.find_map(|joint| self.ids[joint.index()]).map(|joint| event.joint = joint).is_some()
        });
        let seconds = clip.seconds();
        self.carry_tracks(&mut clip.tracks, false)?;
        for layer in &mut clip.layers {
            self.carry_tracks(&mut layer.keys.tracks, layer.mix.is_additive)?;
            layer.mix.mask = layer.mix.mask.iter().filter_map(|joint| self.ids[joint.index()]).collect();
        }
        if !clip.is_layered() || clip.seconds() < seconds {
            clip.hold_until(self.new, seconds);
        }
        Ok(())
    }

    /// The keys of an additive layer `are_offsets`, which hold whatever the rest pose is.
    fn carry_tracks(&self, tracks: &mut Vec<Track>, are_offsets: bool) -> Result<()> {
        tracks.retain_mut(|track| {
            let Some(id) = self.ids[track.joint.index()] else { return false };
            let rests =
                if are_offsets { [Transform::IDENTITY; 2] } else { [self.old[track.joint].rest, self.new[id].rest] };
            self.spaces[track.joint.index()].iter().for_each(|space| follow(track, space, rests));
            track.joint = id;
            true
        });
        tracks.iter().try_for_each(|track| track.validate(self.new))
    }

    /// It holds the same point of the skin, if its limb is still one chain.
    fn pin(&self, pin: &Pin) -> Option<Pin> {
        let joint = self.ids[pin.joint.index()]?;
        let bones: Vec<_> = pin.bones.iter().map(|bone| self.ids[bone.index()]).collect::<Option<_>>()?;
        let hangs = |below: JointId, above: JointId| self.new.ancestry(below).any(|other| other == above);
        let is_chain = bones.windows(2).all(|pair| hangs(pair[1], pair[0])) && !self.new[joint].is_plain;
        let [was, is] = [self.old.rest_model()[pin.joint], self.new.rest_model()[joint]];
        let is_alike = pin.is_detached != hangs(joint, bones[bones.len() - 1])
            && rotation_of(&was).abs_diff_eq(rotation_of(&is), 1e-4);
        let moved = |point: Vec3| if was == is { point } else { (safe_inverse(&is) * was).transform_point3(point) };
        let pivots = pin.pivots.iter().map(|&pivot| Pivot { point: moved(pivot.point), ..pivot }).collect();
        (is_chain && is_alike).then(|| Pin { joint, bones, point: moved(pin.point), pivots, ..pin.clone() })
    }
}

/// Keeps each key as far from the new rest transform as it was from the old.
fn follow(track: &mut Track, space: &Affine3A, [before, after]: [Transform; 2]) {
    let (rows, width) = (track.rows(), track.width());
    let is_unchanged = match track.property {
        Property::Translation => false,
        Property::Rotation => before.rotation == after.rotation,
        Property::Scale => before.scale == after.scale || before.scale.abs().min_element() == 0.0,
        Property::Morphs => true,
    };
    if is_unchanged {
        return;
    }
    for (row, value) in Arc::make_mut(&mut track.values).chunks_exact_mut(width).enumerate() {
        match track.property {
            Property::Translation if row % rows == rows / 2 => {
                (space.transform_vector3(Vec3::from_slice(value) - before.translation) + after.translation)
                    .write_to_slice(value);
            }
            Property::Translation => space.transform_vector3(Vec3::from_slice(value)).write_to_slice(value),
            Property::Rotation => {
                (after.rotation * before.rotation.inverse() * Quat::from_slice(value)).write_to_slice(value);
            }
            _ => (Vec3::from_slice(value) * after.scale / before.scale).write_to_slice(value),
        }
    }
}
